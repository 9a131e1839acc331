//! Keeps text readable on every background, whatever the theme.

use ratatui::buffer::Buffer;
use ratatui::style::Color;
use rustc_hash::FxHashMap;
use syntect::highlighting::Color as Rgb;

use super::ColorDepth;
use super::depth::rgb_of;

/// WCAG's least ratio for body text.
const LEAST_CONTRAST: f32 = 4.5;
/// A colour goes toward white or black in so many steps, and stops at the first that is enough.
const STEPS: u16 = 20;

/// The colour that each pair of a foreground and a background is drawn in.
#[derive(Default)]
pub(super) struct Contrast(FxHashMap<(Color, Color), Color>);

impl Contrast {
    pub fn raise(&mut self, buffer: &mut Buffer, depth: ColorDepth) {
        for cell in &mut buffer.content {
            // Rules and guides are meant to be faint.
            let is_text = cell.symbol().starts_with(|it| !matches!(it, ' ' | '─'..='╿'));
            if is_text {
                let (fg, bg) = (cell.fg, cell.bg);
                cell.fg = *self
                    .0
                    .entry((fg, bg))
                    .or_insert_with(|| readable(fg, bg, depth).unwrap_or(fg));
            }
        }
    }
}

fn readable(text: Color, background: Color, depth: ColorDepth) -> Option<Color> {
    let from = rgb_of(text)?;
    let is_dark = ratio(Rgb::WHITE, rgb_of(background)?) > ratio(Rgb::BLACK, rgb_of(background)?);
    let goal = if is_dark { u16::from(u8::MAX) } else { 0 };
    let step = |step: u16| {
        let mix = |from: u8| ((u16::from(from) * (STEPS - step) + goal * step) / STEPS) as u8;
        depth.color(Rgb { r: mix(from.r), g: mix(from.g), b: mix(from.b), a: 255 })
    };
    (0..=STEPS)
        .map(step)
        .find(|&it| contrast(it, background).is_some_and(|it| it >= LEAST_CONTRAST))
}

/// `None` if either is the terminal's own.
pub(in crate::tui) fn contrast(a: Color, b: Color) -> Option<f32> {
    Some(ratio(rgb_of(a)?, rgb_of(b)?))
}

fn ratio(a: Rgb, b: Rgb) -> f32 {
    let [a, b] = [a, b].map(|it| luminance(it) + 0.05);
    a.max(b) / a.min(b)
}

fn luminance(color: Rgb) -> f32 {
    let linear = |channel: u8| match f32::from(channel) / 255.0 {
        level if level <= 0.04045 => level / 12.92,
        level => ((level + 0.055) / 1.055).powf(2.4),
    };
    0.2126 * linear(color.r) + 0.7152 * linear(color.g) + 0.0722 * linear(color.b)
}
