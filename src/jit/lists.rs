//! Many short lists in one allocation.

/// A list for each number below a count. Each gives its items from the latest to the first.
pub(super) struct Lists<T> {
    /// By list: one more than the index of its latest item, or zero.
    heads: Vec<u32>,
    /// Each item, with what its list's head was before it.
    items: Vec<(T, u32)>,
}

impl<T> Lists<T> {
    pub fn new(count: usize) -> Self {
        Lists { heads: vec![0; count], items: Vec::new() }
    }

    /// How many lists there are.
    pub fn count(&self) -> usize {
        self.heads.len()
    }

    pub fn push(&mut self, list: usize, item: T) {
        if self.items.is_empty() {
            self.items.reserve(2 * self.heads.len());
        }
        let earlier = std::mem::replace(&mut self.heads[list], self.items.len() as u32 + 1);
        self.items.push((item, earlier));
    }

    pub fn latest(&self, list: usize) -> Option<&T> {
        self.iter(list).next()
    }

    pub fn latest_mut(&mut self, list: usize) -> Option<&mut T> {
        self.items.get_mut((self.heads[list] as usize).wrapping_sub(1)).map(|(item, _)| item)
    }

    pub fn iter(&self, list: usize) -> impl Iterator<Item = &T> {
        let mut head = self.heads[list];
        std::iter::from_fn(move || {
            let (item, earlier) = self.items.get((head as usize).wrapping_sub(1))?;
            head = *earlier;
            Some(item)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_interleaved_lists_apart() {
        let mut lists = Lists::new(3);
        [(0, 'a'), (2, 'b'), (0, 'c')].into_iter().for_each(|(list, item)| lists.push(list, item));
        *lists.latest_mut(2).unwrap() = 'd';
        let all = [0, 1, 2].map(|list| lists.iter(list).collect::<String>());
        assert_eq!(all, ["ca", "", "d"]);
        assert_eq!((lists.latest(0), lists.latest(1)), (Some(&'c'), None));
    }
}
