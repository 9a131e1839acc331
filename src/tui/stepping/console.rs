//! The user's place in what the program has printed.

use super::Output;
use crate::tui::text;

#[derive(Default)]
pub(in crate::tui) struct Console {
    /// How many bytes were printed up to the end of the last line in the window. `None` follows the end.
    bottom: Option<u64>,
    pub search: String,
}

impl Console {
    pub fn is_scrolled(&self) -> bool {
        self.bottom.is_some()
    }

    /// Where a window of `height` lines ends, within the first `written` bytes.
    pub fn window_end(&self, output: &Output, written: u64, height: usize) -> u64 {
        let Some(bottom) = self.bottom else { return written };
        let first_page =
            output.with_lines(written, |lines| lines.take(height).last().map(|it| it.0));
        bottom.max(first_page.unwrap_or(0)).min(written)
    }

    pub fn scroll(&mut self, output: &Output, written: u64, height: usize, rows: isize) {
        let here = self.window_end(output, written, height);
        self.bottom = output.with_lines(written, |lines| {
            let ends: Vec<_> = lines.map(|(end, _)| end).collect();
            let last = ends.len().checked_sub(1)?;
            let line =
                ends.partition_point(|&end| end < here).min(last).saturating_add_signed(rows);
            (line < last).then(|| ends[line])
        });
    }

    /// Ends the window with the next or the previous line that matches, going round at the ends.
    /// Returns its number among the matching lines, and how many there are.
    pub fn find(
        &mut self,
        output: &Output,
        written: u64,
        is_forward: bool,
    ) -> Option<(usize, usize)> {
        let ends: Vec<_> = output.with_lines(written, |lines| {
            let found = lines.filter(|(_, line)| !text::find_all(line, &self.search).is_empty());
            found.map(|(end, _)| end).collect()
        });
        let (here, count) = (self.bottom.unwrap_or(u64::MAX), ends.len());
        let index = match is_forward {
            true => ends.partition_point(|&end| end <= here),
            false => (ends.partition_point(|&end| end < here) + count).checked_sub(1)?,
        };
        let index = index.checked_rem(count)?;
        self.bottom = Some(ends[index]);
        Some((index + 1, count))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_stays_on_its_lines_as_more_is_printed() {
        let (output, mut console) = (Output::default(), Console::default());
        output.append("one\ntwo\nthree\nfour\nfive");
        let window = |console: &Console| output.tail(console.window_end(&output, u64::MAX, 2), 99);
        console.scroll(&output, u64::MAX, 2, -2);
        output.append("\nsix\n");
        assert_eq!(window(&console), "one\ntwo\nthree\n");
        console.scroll(&output, u64::MAX, 2, -isize::MAX);
        assert_eq!(window(&console), "one\ntwo\n");
        console.scroll(&output, u64::MAX, 2, 1);
        assert_eq!(window(&console), "one\ntwo\nthree\n");

        console.search = "f".into();
        assert_eq!(console.find(&output, u64::MAX, true), Some((1, 2)));
        assert_eq!(console.find(&output, u64::MAX, false), Some((2, 2)));
        assert!(window(&console).ends_with("five\n"));
        assert_eq!(console.find(&output, 10, true), None);
        console.scroll(&output, u64::MAX, 2, isize::MAX);
        assert!(!console.is_scrolled());
    }
}
