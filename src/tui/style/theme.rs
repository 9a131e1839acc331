//! `.tmTheme` files, built in or the user's, and the styles that the screen takes from one.

use std::cell::RefCell;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use ratatui::buffer::Buffer;
use ratatui::style::{Modifier, Style};
use ratatui::text::Line;
use rustc_hash::FxHashMap;
use syntect::highlighting::{self as tm, Color as Rgb, FontStyle, Highlighter, ThemeSet};
use syntect::parsing::Scope;

use super::contrast::Contrast;
use super::{ColorDepth, Grammar};
use crate::listing::CommentKind;
use crate::project::files;

const BUILT_IN: [(&str, &str); 3] = [
    ("dark", include_str!("../../../themes/dark.tmTheme")),
    ("light", include_str!("../../../themes/light.tmTheme")),
    ("high-contrast", include_str!("../../../themes/high-contrast.tmTheme")),
];

/// The cache of highlighted lines starts afresh at this size.
const CACHED_LINES: usize = 4096;

/// The hues that statements take in turn, and how much of each shows over the background.
/// None is blue, which themes use for the selection.
const BANDS: [[u8; 3]; 3] = [[0x3F, 0xBF, 0x6F], [0xFF, 0xB0, 0x3A], [0xD0, 0x70, 0xE0]];
const BAND_ALPHA: u8 = 13;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::tui) enum ThemeSource {
    BuiltIn(usize),
    File(PathBuf),
}

#[derive(Debug, thiserror::Error)]
pub(in crate::tui) enum ThemeError {
    #[error(
        "cannot read the theme {name}: {cause}; the built-in themes are {}",
        BUILT_IN.map(|it| it.0).join(", ")
    )]
    Unreadable { name: String, cause: std::io::Error },
    #[error("{name} is not a .tmTheme file: {cause}")]
    Malformed { name: String, cause: syntect::LoadingError },
}

impl ThemeSource {
    pub fn built_in() -> impl Iterator<Item = ThemeSource> {
        (0..BUILT_IN.len()).map(ThemeSource::BuiltIn)
    }

    /// A built-in theme's name, or else a path.
    pub fn named(name: &Path) -> ThemeSource {
        let index = BUILT_IN.iter().position(|(known, _)| name == Path::new(known));
        index.map_or_else(|| ThemeSource::File(name.into()), ThemeSource::BuiltIn)
    }

    pub fn name(&self) -> String {
        match self {
            ThemeSource::BuiltIn(index) => BUILT_IN[*index].0.to_owned(),
            ThemeSource::File(path) => path.display().to_string(),
        }
    }

    pub fn path(&self) -> Option<PathBuf> {
        let ThemeSource::File(path) = self else { return None };
        Some(path.clone())
    }

    pub fn load(&self, depth: ColorDepth) -> Result<Theme, ThemeError> {
        let text: String = match self {
            ThemeSource::BuiltIn(index) => BUILT_IN[*index].1.into(),
            ThemeSource::File(path) => files::read_text(path)
                .map_err(|cause| ThemeError::Unreadable { name: self.name(), cause })?,
        };
        let parsed = ThemeSet::load_from_reader(&mut Cursor::new(text))
            .map_err(|cause| ThemeError::Malformed { name: self.name(), cause })?;
        Ok(Theme::new(parsed, depth))
    }
}

pub(in crate::tui) struct Theme {
    pub text: Style,
    /// The bars, and boxes drawn over the panes.
    pub panel: Style,
    pub faint: Style,
    pub rule: Style,
    /// What an instruction does. Comments are coloured, and this is the one plain, strong text.
    pub reading: Style,
    pub accent: Style,
    /// Reversed accent, for the title of the pane that has the focus.
    pub badge: Style,
    pub cursor: Style,
    pub own: Style,
    pub subtree: Style,
    pub found: Style,
    pub added: Style,
    pub altered: Style,
    pub error: Style,
    scopes: Scopes,
    contrast: RefCell<Contrast>,
    lines: RefCell<FxHashMap<(Grammar, String), Line<'static>>>,
}

/// The theme's rules for scopes such as `keyword.control`.
struct Scopes {
    theme: tm::Theme,
    depth: ColorDepth,
    background: Rgb,
}

impl Theme {
    fn new(theme: tm::Theme, depth: ColorDepth) -> Theme {
        let settings = theme.settings.clone();
        let background = settings.background.unwrap_or(Rgb::WHITE);
        let foreground = settings.foreground.unwrap_or(Rgb::BLACK);
        let scopes = Scopes { theme, depth, background };

        // Few themes set every colour, so each has a fallback made from those that all themes set.
        let ink = |a| Rgb { a, ..foreground };
        let accent = settings.accent.or(scopes.color_of("entity.name.function"));
        let accent = accent.unwrap_or(foreground);
        let selection = settings.selection.unwrap_or(ink(70));
        let fg = |rgb| Style::new().fg(scopes.color(rgb));
        let bg = |rgb| Style::new().bg(scopes.color(rgb));
        let signal = |scope, r, g, b| fg(scopes.color_of(scope).unwrap_or(Rgb { r, g, b, a: 255 }));
        let or_plain = |style, plain| match depth {
            ColorDepth::None => Style::new().add_modifier(plain),
            _ => style,
        };
        let found = bg(settings.find_highlight.unwrap_or(accent))
            .patch(fg(settings.find_highlight_foreground.unwrap_or(background)));

        Theme {
            text: fg(foreground).patch(bg(background)),
            panel: fg(foreground).patch(bg(settings.gutter.unwrap_or(ink(16)))),
            faint: or_plain(fg(settings.gutter_foreground.unwrap_or(ink(150))), Modifier::DIM),
            rule: or_plain(fg(settings.guide.unwrap_or(ink(80))), Modifier::DIM),
            reading: fg(scopes.color_of("meta.reading").unwrap_or(foreground)).bold(),
            accent: fg(accent).bold(),
            badge: or_plain(fg(background).patch(bg(accent)).bold(), Modifier::REVERSED),
            cursor: or_plain(bg(selection).bold(), Modifier::REVERSED),
            own: or_plain(bg(settings.inactive_selection.unwrap_or(ink(40))), Modifier::BOLD),
            subtree: or_plain(bg(settings.line_highlight.unwrap_or(ink(16))), Modifier::empty()),
            found: or_plain(found, Modifier::UNDERLINED | Modifier::BOLD),
            added: signal("markup.inserted", 0x2e, 0xa0, 0x43).bold(),
            altered: signal("markup.changed", 0xc6, 0x90, 0x26).bold(),
            error: signal("markup.deleted", 0xe5, 0x48, 0x4d).bold(),
            scopes,
            contrast: RefCell::default(),
            lines: RefCell::default(),
        }
    }

    /// The background of a statement's rows. 256 colours have none that is quiet enough.
    pub fn band(&self, statement: usize) -> Style {
        let [r, g, b] = BANDS[statement % BANDS.len()];
        let color = self.scopes.color(Rgb { r, g, b, a: BAND_ALPHA });
        if self.scopes.depth == ColorDepth::True { Style::new().bg(color) } else { Style::new() }
    }

    /// Call last, since any text may have come to lie on any highlight.
    pub fn keep_readable(&self, buffer: &mut Buffer) {
        self.contrast.borrow_mut().raise(buffer, self.scopes.depth);
    }

    /// The style of a comment's label: that of the scope `comment.line.KIND`.
    pub fn comment(&self, kind: CommentKind) -> Style {
        let kind = serde_json::to_value(kind).unwrap_or_default();
        let scope = Scope::new(&format!("comment.line.{}", kind.as_str().unwrap_or_default()));
        self.scopes.style(&Highlighter::new(&self.scopes.theme), scope.ok().as_slice())
    }

    pub fn highlight(&self, grammar: Grammar, text: &str) -> Line<'static> {
        let mut lines = self.lines.borrow_mut();
        if lines.len() >= CACHED_LINES {
            lines.clear();
        }
        let line = lines.entry((grammar, text.to_owned())).or_insert_with(|| {
            let highlighter = Highlighter::new(&self.scopes.theme);
            grammar.highlight(text, |stack| self.scopes.style(&highlighter, stack))
        });
        line.clone()
    }
}

impl Scopes {
    /// The terminal's colour for `rgb` laid over the background.
    fn color(&self, rgb: Rgb) -> ratatui::style::Color {
        let mix = |over: u8, under: u8| {
            let alpha = u32::from(rgb.a);
            ((u32::from(over) * alpha + u32::from(under) * (255 - alpha)) / 255) as u8
        };
        let Rgb { r, g, b, .. } = self.background;
        self.depth.color(Rgb { r: mix(rgb.r, r), g: mix(rgb.g, g), b: mix(rgb.b, b), a: 255 })
    }

    fn color_of(&self, scope: &str) -> Option<Rgb> {
        Highlighter::new(&self.theme).style_mod_for_stack(&[Scope::new(scope).ok()?]).foreground
    }

    fn style(&self, highlighter: &Highlighter, stack: &[Scope]) -> Style {
        let rule = highlighter.style_mod_for_stack(stack);
        let mut style = Style { fg: rule.foreground.map(|rgb| self.color(rgb)), ..Style::new() };
        for (font, modifier) in [
            (FontStyle::BOLD, Modifier::BOLD),
            (FontStyle::ITALIC, Modifier::ITALIC),
            (FontStyle::UNDERLINE, Modifier::UNDERLINED),
        ] {
            if rule.font_style.is_some_and(|it| it.contains(font)) {
                style = style.add_modifier(modifier);
            }
        }
        style
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn built_in_themes_keep_their_backgrounds_apart_in_256_colours() {
        for source in ThemeSource::built_in() {
            let theme = source.load(ColorDepth::Indexed).unwrap();
            let styles = [theme.text, theme.subtree, theme.own, theme.cursor];
            let distinct: std::collections::HashSet<_> = styles.map(|style| style.bg).into();
            assert_eq!(distinct.len(), styles.len(), "{}", source.name());
        }
    }

    #[test]
    fn a_theme_with_only_two_colours_gets_the_rest_from_them() {
        let mut bare = tm::Theme::default();
        (bare.settings.foreground, bare.settings.background) = (Some(Rgb::WHITE), Some(Rgb::BLACK));
        let theme = Theme::new(bare, ColorDepth::True);
        assert_eq!(theme.own.bg, Some(ratatui::style::Color::Rgb(40, 40, 40)));
    }

    #[test]
    fn a_missing_theme_names_the_built_in_ones() {
        let error = ThemeSource::named(Path::new("drak")).load(ColorDepth::True).err().unwrap();
        let error = error.to_string();
        assert!(error.contains("drak") && error.contains("dark, light, high-contrast"), "{error}");
    }
}
