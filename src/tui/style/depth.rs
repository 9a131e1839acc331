//! How many colours the terminal shows, and the nearest one to a theme's.

use ratatui::style::Color;
use syntect::highlighting::Color as Rgb;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::tui) enum ColorDepth {
    /// Bold, underline and reverse only.
    None,
    Indexed,
    True,
}

impl ColorDepth {
    /// What the terminal says that it can do.
    pub fn of_terminal() -> ColorDepth {
        match std::env::var("COLORTERM").as_deref() {
            Ok("truecolor" | "24bit") => ColorDepth::True,
            _ => ColorDepth::Indexed,
        }
    }

    pub(super) fn color(self, rgb: Rgb) -> Color {
        match self {
            ColorDepth::None => Color::Reset,
            ColorDepth::Indexed => Color::Indexed(nearest_index(rgb)),
            ColorDepth::True => Color::Rgb(rgb.r, rgb.g, rgb.b),
        }
    }
}

/// `None` for a colour that the terminal chooses.
pub(super) fn rgb_of(color: Color) -> Option<Rgb> {
    let [r, g, b] = match color {
        Color::Rgb(r, g, b) => [r, g, b],
        Color::Indexed(index @ 16..) => channels(index),
        _ => return None,
    };
    Some(Rgb { r, g, b, a: 255 })
}

/// Of xterm's colour cube and grey ramp. The first 16 colours vary, so they are unused.
fn channels(index: u8) -> [u8; 3] {
    let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    match index {
        232.. => [8 + 10 * (index - 232); 3],
        _ => [(index - 16) / 36, (index - 16) / 6 % 6, (index - 16) % 6].map(level),
    }
}

fn nearest_index(rgb: Rgb) -> u8 {
    let distance = |&index: &u8| -> u32 {
        let pairs = channels(index).into_iter().zip([rgb.r, rgb.g, rgb.b]);
        pairs.map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
    };
    (16..=255).min_by_key(distance).unwrap_or(16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_of_the_palette_map_to_themselves() {
        let index = |r, g, b| nearest_index(Rgb { r, g, b, a: 255 });
        assert_eq!([index(0, 0, 0), index(255, 255, 255)], [16, 231]);
        assert_eq!([index(0x5f, 0x87, 0xd7), index(0x1c, 0x1c, 0x1c)], [68, 234]);
    }
}
