//! Jump arrows: which lane of the margin each runs in.
//!
//! All jumps to one target share an arrow. Short arrows take the lanes nearest the text, so loops
//! nest as they do in the source. An arrow that finds no free lane shows only while it is selected.

use std::collections::BTreeMap;
use std::ops::Range;

const MAX_LANES: usize = 4;

#[derive(Debug, Default)]
pub(crate) struct Arrows {
    arrows: Vec<Arrow>,
    lanes: usize,
}

#[derive(Debug)]
struct Arrow {
    target: usize,
    /// In ascending order.
    sources: Vec<usize>,
    first: usize,
    last: usize,
    /// Lane 0 is nearest the text.
    lane: Option<usize>,
}

/// One character of the margin.
#[derive(Clone, Copy, Default)]
pub(crate) struct ArrowCell {
    up: bool,
    down: bool,
    left: bool,
    right: bool,
    is_head: bool,
    pub is_selected: bool,
}

impl Arrows {
    /// `jumps` are pairs of source and target rows, in the order of their sources.
    pub fn new(jumps: Vec<(usize, usize)>) -> Arrows {
        let mut by_target: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (source, target) in jumps {
            by_target.entry(target).or_default().push(source);
        }
        let arrow = |(target, sources): (usize, Vec<usize>)| Arrow {
            first: sources[0].min(target),
            last: sources[sources.len() - 1].max(target),
            target,
            sources,
            lane: None,
        };
        let mut arrows: Vec<Arrow> = by_target.into_iter().map(arrow).collect();
        arrows.sort_by_key(|arrow| arrow.last - arrow.first);

        // For each lane, the first and last rows of the arrows in it.
        let mut taken: [BTreeMap<usize, usize>; MAX_LANES] = Default::default();
        for arrow in &mut arrows {
            arrow.lane = taken.iter().position(|lane| {
                lane.range(..=arrow.last).next_back().is_none_or(|(_, &last)| last < arrow.first)
            });
            if let Some(lane) = arrow.lane {
                taken[lane].insert(arrow.first, arrow.last);
            }
        }
        Arrows { arrows, lanes: taken.iter().filter(|lane| !lane.is_empty()).count() }
    }

    /// The columns of the margin: the lanes and the arrowheads.
    pub fn width(&self) -> usize {
        if self.lanes == 0 { 0 } else { self.lanes + 1 }
    }

    /// The rows that `row` may jump to.
    pub fn targets_of(&self, row: usize) -> impl Iterator<Item = usize> {
        self.arrows.iter().filter(move |it| it.starts_in(&(row..row + 1))).map(|it| it.target)
    }

    /// The margin beside a line of the screen. The line stands for `rows`: several if they are
    /// folded, and none if it continues the row before `rows.start`.
    pub fn margin(&self, rows: Range<usize>, selected: Option<usize>) -> Vec<ArrowCell> {
        let mut cells = vec![ArrowCell::default(); self.width()];
        for arrow in self.arrows.iter().filter(|it| it.first < rows.end && rows.start <= it.last) {
            let is_selected =
                selected.is_some_and(|row| arrow.target == row || arrow.starts_in(&(row..row + 1)));
            let Some(lane) = arrow.lane.or(is_selected.then_some(self.lanes - 1)) else { continue };
            let (up, down) = (arrow.first < rows.start, arrow.last >= rows.end);
            if !up && !down && rows.len() > 1 {
                continue;
            }
            let is_target = rows.contains(&arrow.target);
            let turns = is_target || arrow.starts_in(&rows);
            let (corner, shaft) = cells[self.lanes - 1 - lane..].split_at_mut(1);
            corner[0].up |= up;
            corner[0].down |= down;
            corner[0].right |= turns;
            corner[0].is_selected |= is_selected;
            if turns {
                for cell in &mut *shaft {
                    (cell.left, cell.right) = (true, true);
                    cell.is_selected |= is_selected;
                }
                shaft[lane].is_head |= is_target;
            }
        }
        cells
    }
}

impl Arrow {
    fn starts_in(&self, rows: &Range<usize>) -> bool {
        let next = self.sources.partition_point(|&source| source < rows.start);
        self.sources.get(next).is_some_and(|source| rows.contains(source))
    }
}

impl ArrowCell {
    pub fn symbol(self) -> &'static str {
        match (self.up, self.down, self.left, self.right) {
            _ if self.is_head => "▸",
            (false, false, false, false) => " ",
            (false, false, _, _) => "─",
            (_, _, _, false) => "│",
            (false, true, false, true) => "╭",
            (true, false, false, true) => "╰",
            (true, true, false, true) => "├",
            (false, true, true, true) => "┬",
            (true, false, true, true) => "┴",
            (true, true, true, true) => "┼",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draw(arrows: &Arrows, rows: Range<usize>, cursor: usize) -> Vec<String> {
        let line =
            |row| arrows.margin(row..row + 1, Some(cursor)).iter().map(|c| c.symbol()).collect();
        rows.map(line).collect()
    }

    #[test]
    fn short_arrows_nest_inside_long_ones_and_a_target_has_one_arrow() {
        let arrows = Arrows::new(vec![(0, 5), (2, 5), (3, 1)]);
        assert_eq!(draw(&arrows, 0..6, 9), ["╭──", "│╭▸", "├┼─", "│╰─", "│  ", "╰─▸"]);
    }

    #[test]
    fn an_arrow_without_a_lane_shows_only_when_selected() {
        let arrows = Arrows::new((0..5).map(|row| (row, 10 - row)).collect());
        assert_eq!(draw(&arrows, 0..1, 20), ["     "]);
        assert_eq!(draw(&arrows, 0..1, 0), ["╭────"]);
    }
}
