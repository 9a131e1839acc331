//! Cuts the JIT's output into listings, and tells which are whole.
//!
//! All threads print to one stream, and their text mixes even within a line. But a title and a
//! footer are each printed in one go. So a listing is whole if, from its title to its footer, no
//! other is open.

const TITLE: &str = "; Assembly listing for method ";
const FOOTER: &str = "; Total bytes of code ";

#[derive(Debug, PartialEq)]
pub(super) struct Printed {
    /// The method and its tier.
    pub title: String,
    /// `None` if it was mixed with another, or cut short.
    pub text: Option<String>,
}

pub(super) struct Tapped {
    pub printed: Printed,
    /// Its end was printed after this time, by the events' clock.
    pub not_before: u64,
}

#[derive(Default)]
pub(super) struct Unmixer {
    /// The start of a line.
    unread: Vec<u8>,
    /// How many titles have had no footer yet.
    open: usize,
    /// The only open listing, as long as it is whole.
    current: Option<Printed>,
}

impl Unmixer {
    pub fn read(&mut self, bytes: &[u8], deliver: &mut impl FnMut(Printed)) {
        for piece in bytes.split_inclusive(|&it| it == b'\n') {
            self.unread.extend(piece);
            if piece.ends_with(b"\n") {
                let line = std::mem::take(&mut self.unread);
                self.line(&String::from_utf8_lossy(&line), deliver);
            }
        }
    }

    pub fn finish(mut self, deliver: &mut impl FnMut(Printed)) {
        self.abandon(deliver);
    }

    fn line(&mut self, line: &str, deliver: &mut impl FnMut(Printed)) {
        let (before, title) = match line.split_once(TITLE) {
            Some((before, title)) => (before, Some(title.trim_end())),
            None => (line, None),
        };
        if let Some(Printed { text: Some(text), .. }) = &mut self.current {
            text.push_str(before);
        }
        if before.contains(FOOTER) {
            self.open = self.open.saturating_sub(1);
            if let Some(Printed { title, text }) = self.current.take() {
                deliver(Printed { title, text: text.filter(|it| !has_broken_line(it)) });
            }
        }
        let Some(title) = title else { return };
        self.abandon(deliver);
        let is_alone = self.open == 0;
        self.open += 1;
        let text = is_alone.then(|| format!("{TITLE}{title}\n"));
        self.current = Some(Printed { title: title.into(), text });
    }

    fn abandon(&mut self, deliver: &mut impl FnMut(Printed)) {
        if let Some(Printed { title, .. }) = self.current.take() {
            deliver(Printed { title, text: None });
        }
    }
}

/// The empty line after a footer is printed apart from it, and may land in a later listing. A
/// listing's own empty lines come only before a label, its data or a remark.
fn has_broken_line(text: &str) -> bool {
    let starts_part = |line: &str| {
        line.starts_with(';')
            || line.starts_with("RWD")
            || line.starts_with("G_M") && line.contains(':')
    };
    let mut after_gaps =
        text.split("\n\n").skip(1).filter_map(|it| it.lines().find(|it| !it.trim().is_empty()));
    !after_gaps.all(starts_part)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The pieces that a thread prints, each in one go.
    fn pieces(name: &str) -> Vec<String> {
        let title = format!("{TITLE}{name} (Tier0)\n");
        let footer = format!("\n{FOOTER}7");
        [&title, "  mov ", name, ", 1", "\n", "  ret\n", &footer, "\n\n"].map(Into::into).into()
    }

    fn unmixed(text: &str) -> Vec<Printed> {
        let mut all = Vec::new();
        let mut unmixer = Unmixer::default();
        text.as_bytes().chunks(5).for_each(|it| unmixer.read(it, &mut |it| all.push(it)));
        unmixer.finish(&mut |it| all.push(it));
        all
    }

    #[test]
    fn however_threads_take_turns_what_is_called_whole_is_whole() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut whole = 0;
        for _ in 0..3000 {
            let of_thread = |thread| (0..3).flat_map(move |it| pieces(&format!("m{thread}{it}")));
            let mut threads = [0, 1, 2].map(of_thread);
            let mut text = String::new();
            let mut turn = 0;
            while text.matches(FOOTER).count() < 9 {
                if random.u8(..8) == 0 {
                    turn = random.usize(..3);
                }
                text.extend(threads[turn].next());
            }
            let all = unmixed(&text);
            assert_eq!(all.len(), 9, "{text}");
            for Printed { title, text: found } in all {
                let Some(found) = found else { continue };
                let lines = |text: &str| {
                    Vec::from_iter(text.lines().filter(|it| !it.is_empty()).map(String::from))
                };
                assert_eq!(lines(&found), lines(&pieces(&title[..3]).concat()), "{text}");
                whole += 1;
            }
        }
        assert!(whole > 3000, "{whole}");
    }

    #[test]
    fn a_listing_that_a_crash_cut_short_is_not_whole() {
        let all = unmixed(&[pieces("a").concat(), pieces("b")[..6].concat()].concat());
        assert_eq!(all.iter().map(|it| it.text.is_some()).collect::<Vec<_>>(), [true, false]);
    }
}
