//! Colours: themes, what the terminal can show of them, and syntax highlighting.

mod contrast;
mod depth;
mod highlight;
mod theme;

pub(super) use depth::ColorDepth;
pub(super) use highlight::Grammar;
pub(super) use theme::{Theme, ThemeSource};

#[cfg(test)]
pub(super) use contrast::contrast;
