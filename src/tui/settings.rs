//! The user's settings file: theme, target and keys.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use super::keys::{Key, Keymap, NotAKey};
use super::style::ThemeSource;
use crate::diagnostic::likely_word;
use crate::listing::{Compiler, Target};
use crate::project::files;

#[derive(Default)]
pub(super) struct Settings {
    pub theme: Option<ThemeSource>,
    pub target: Option<Target>,
    pub poll: bool,
    pub compiler: Option<Compiler>,
    pub keymap: Keymap,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum SettingsError {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{}:{line}: {message}", path.display())]
    Invalid { path: PathBuf, line: usize, message: String },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    theme: Option<PathBuf>,
    target: Option<Spanned<String>>,
    compiler: Option<Spanned<String>>,
    #[serde(default)]
    poll: bool,
    #[serde(default)]
    keys: BTreeMap<Spanned<String>, Vec<Spanned<String>>>,
}

impl Settings {
    /// Reads the file that `JITVIEW_SETTINGS` names, or else the one in the platform's usual place.
    pub fn load() -> Result<Settings, SettingsError> {
        let usual = || Some(dirs::config_dir()?.join("jitview").join("settings.toml"));
        let Some(path) = std::env::var_os("JITVIEW_SETTINGS").map(PathBuf::from).or_else(usual)
        else {
            return Ok(Settings::default());
        };
        match files::read_text(&path) {
            Ok(text) => Settings::parse(&text, &path),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Settings::default()),
            Err(cause) => Err(SettingsError::Unreadable { path, cause }),
        }
    }

    fn parse(text: &str, path: &Path) -> Result<Settings, SettingsError> {
        let fault = |at: usize, message: &str| {
            let line = text.bytes().take(at).filter(|&byte| byte == b'\n').count() + 1;
            SettingsError::Invalid { path: path.into(), line, message: message.into() }
        };
        let file: File = toml::from_str(text)
            .map_err(|error| fault(error.span().map_or(0, |span| span.start), error.message()))?;

        let target = file.target.map(|name| {
            let known =
                [Target::X64, Target::Arm64].into_iter().find(|it| it.name() == name.as_ref());
            known.ok_or_else(|| fault(name.span().start, "the target is `x64` or `arm64`"))
        });
        let compiler = file.compiler.map(|name| match name.as_ref().as_str() {
            "builtin" => Ok(Compiler::Builtin),
            "ryujit" => Ok(Compiler::RyuJit),
            _ => Err(fault(name.span().start, "the compiler is `builtin` or `ryujit`")),
        });
        let theme = file.theme.map(|name| match ThemeSource::named(&name) {
            ThemeSource::File(name) => ThemeSource::File(path.with_file_name("").join(name)),
            built_in => built_in,
        });

        let mut keymap = Keymap::default();
        for (name, keys) in &file.keys {
            let parse = |key: &Spanned<String>| {
                key.as_ref()
                    .parse()
                    .map_err(|error: NotAKey| fault(key.span().start, &error.to_string()))
            };
            let keys: Vec<Key> = keys.iter().map(parse).collect::<Result<_, _>>()?;
            let Some(index) = keymap.bindings.iter().position(|it| it.name == name.as_ref()) else {
                let likely = likely_word(name.as_ref(), keymap.bindings.iter().map(|it| it.name));
                let hint = likely.map(|it| format!("; did you mean `{it}`?")).unwrap_or_default();
                return Err(fault(
                    name.span().start,
                    &format!("there is no action `{name}`{hint}"),
                ));
            };
            for binding in &mut keymap.bindings {
                binding.keys.retain(|key| !keys.contains(key));
            }
            keymap.bindings[index].keys = keys;
        }
        Ok(Settings {
            theme,
            target: target.transpose()?,
            compiler: compiler.transpose()?,
            poll: file.poll,
            keymap,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::keys::Action;

    fn parse(text: &str) -> Result<Settings, SettingsError> {
        Settings::parse(text, Path::new("config/settings.toml"))
    }

    #[test]
    fn settings_choose_the_theme_the_target_and_keys() {
        let text = "theme = 'mine.tmTheme'\ntarget = 'arm64'\n[keys]\nzoom = ['o', 'ctrl-f']";
        let Settings { theme, target, keymap, .. } = parse(text).unwrap();
        assert_eq!(theme, Some(ThemeSource::File("config/mine.tmTheme".into())));
        assert_eq!(target, Some(Target::Arm64));
        let action = |key: &str| keymap.action(key.parse().unwrap());
        assert_eq!([action("o"), action("ctrl-f")], [Some(Action::Zoom); 2]);
        assert_eq!((action("z"), keymap.key(Action::Opt)), (None, None));
    }

    #[test]
    fn a_fault_names_its_line_and_its_cause() {
        for (text, expected) in [
            ("\ntarget = 'x86'", ":2: the target is `x64` or `arm64`"),
            ("compiler = 'mono'", ":1: the compiler is `builtin` or `ryujit`"),
            ("[keys]\n\nzom = ['z']", ":3: there is no action `zom`; did you mean `zoom`?"),
            ("[keys]\nzoom = ['meta-z']", ":2: `meta-z` is not a key"),
            ("\n\ncolour = 1", ":3: unknown field `colour`"),
        ] {
            let error = parse(text).err().unwrap().to_string();
            assert!(error.starts_with(&format!("config/settings.toml{expected}")), "{error}");
        }
    }

    #[test]
    fn the_manual_lists_every_action_with_its_keys() {
        let manual = include_str!("../../docs/inspector.md");
        for binding in Keymap::default().bindings {
            let keys: Vec<_> = binding.keys.iter().map(|key| format!("`{key}`")).collect();
            let keys = keys.join(" ").replace('|', "\\|");
            let row = format!("| {keys} | {} | `{}` |", binding.help, binding.name);
            assert!(manual.contains(&row), "docs/inspector.md lacks the row\n{row}");
        }
    }
}
