//! The key table. Dispatch, the help screen, the hints and the settings file all read it.

use std::fmt;
use std::str::FromStr;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

pub(super) struct Binding {
    pub action: Action,
    /// Its name in the settings file.
    pub name: &'static str,
    pub section: &'static str,
    pub help: &'static str,
    pub keys: Vec<Key>,
}

macro_rules! key_table {
    ($($section:literal { $($action:ident $name:literal $keys:literal $help:literal,)* })*) => {
        /// What the user can ask for.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Action { $($($action,)*)* }

        fn default_bindings() -> Vec<Binding> {
            let parse = |keys: &str| {
                keys.split(' ').map(|key| key.parse().expect("a key of the table")).collect()
            };
            vec![$($(Binding {
                action: Action::$action,
                name: $name,
                section: $section,
                help: $help,
                keys: parse($keys),
            },)*)*]
        }
    };
}

key_table! {
    "Move" {
        Down "down" "down j" "next row",
        Up "up" "up k" "previous row",
        PageDown "page-down" "pgdn ctrl-d" "page down",
        PageUp "page-up" "pgup ctrl-u" "page up",
        First "first" "home g" "first row",
        Last "last" "end G" "last row",
        NextPane "next-pane" "tab right l" "next pane",
        PreviousPane "previous-pane" "shift-tab left h" "previous pane",
        ScrollRight "scroll-right" "L shift-right" "scroll right",
        ScrollLeft "scroll-left" "H shift-left" "scroll left",
        ExplanationDown "explanation-down" "J shift-down" "scroll explanation down",
        ExplanationUp "explanation-up" "K shift-up" "scroll explanation up",
    }
    "Go" {
        Follow "follow" "enter" "follow a call or branch",
        Back "back" "backspace ctrl-o" "come back",
        Methods "methods" "m ctrl-p" "pick a method",
        Related "related" "M" "its lambdas and instances",
        NextMethod "next-method" "]" "next method",
        PreviousMethod "previous-method" "[" "previous method",
        NextVersion "next-version" "}" "next version of it",
        PreviousVersion "previous-version" "{" "previous version of it",
        Verdicts "verdicts" "V" "list costs and verdicts",
        NextHot "next-hot" "%" "next hottest place",
        PreviousHot "previous-hot" "^" "previous hottest place",
        NextFault "next-fault" "w" "next warning or error",
        Search "search" "/" "search code and comments",
        NextMatch "next-match" "n" "next match or lesson",
        PreviousMatch "previous-match" "N" "previous match or lesson",
    }
    "Show" {
        Opt "opt" "o" "optimise: min, full",
        Target "target" "t" "target: x64, arm64",
        System "system" "O" "OS: Linux, Windows, macOS",
        Compiler "compiler" "C" "compiler: built-in, RyuJIT",
        Isa "isa" "I" "RyuJIT: all, AVX2, SSE4",
        RunToTier1 "run-to-tier1" "!" "run the program for Tier-1",
        Comments "comments" "c" "comments: short, full, off",
        Compare "compare" "d" "compare side by side",
        Bytes "bytes" "x" "offsets and code bytes",
        SourceLines "source-lines" "a" "source among the code",
        Frame "frame" "F" "stack frame, registers",
        Ir "ir" "i" "trees or interpreter IR",
        PreviousPhase "previous-phase" "(" "trees of an earlier phase",
        NextPhase "next-phase" ")" "trees of a later phase",
        Fold "fold" "space" "fold or unfold",
        Theme "theme" "T" "next theme",
    }
    "Panes" {
        Zoom "zoom" "z" "zoom the pane",
        Explain "explain" "e" "zoom the explanation",
        Grow "grow" "+ =" "make the pane larger",
        Shrink "shrink" "-" "make the pane smaller",
        SourcePane "source-pane" "1" "hide or show the source",
        IlPane "il-pane" "2" "hide or show the IL",
        TreePane "tree-pane" "3" "hide or show the trees",
        CodePane "code-pane" "4" "hide or show the code",
        WhyPane "why-pane" "5" "hide or show Why",
    }
    "Step" {
        StepInto "step-into" "s f11" "start, or step into",
        StepOver "step-over" "S f10" "step over",
        StepOut "step-out" "f shift-f11" "step out",
        StepIntoLine "step-into-line" "| f7" "step a line, into calls",
        StepOverLine "step-over-line" "_ f8" "step a line, over calls",
        RunToCursor "run-to-cursor" "Z" "run to the selection",
        Continue "continue" "r f5" "run, or continue",
        Pause "pause" "p f6" "pause",
        Breakpoint "breakpoint" "b f9" "set or clear a breakpoint",
        Condition "condition" "B" "break on a condition",
        StopAtThrow "stop-at-throw" "E" "stop at throws, or not",
        Restart "restart" "R" "restart",
        Stop "stop" "X shift-f5" "end the run",
    }
    "Look back" {
        LookBack "look-back" "," "look a step back",
        LookForward "look-forward" "." "look a step forward",
        LookFarBack "look-far-back" "<" "look 100 steps back",
        LookFarForward "look-far-forward" ">" "look 100 steps forward",
        PreviousBreakpoint "previous-breakpoint" "ctrl-b f4" "back to a breakpoint",
        Origin "last-write" ";" "back to the value's write",
    }
    "Values" {
        Values "values" "v" "focus the values",
        Output "output" "\"" "focus the output",
        Caller "caller" "u" "up the call stack",
        Callee "callee" "U" "down the call stack",
        Index "index" "#" "go to an index",
        Change "change" ":" "change the value",
        Watch "watch" "D" "stop when it changes",
        Hex "hex" "'" "integers in hex, or not",
    }
    "Other" {
        Copy "copy" "y" "copy the pane's listing",
        CopyMarkdown "copy-markdown" "Y" "copy as Markdown",
        WritePage "write-page" "P" "write an HTML page",
        Edit "edit" "W" "open your editor here",
        Reload "reload" "ctrl-r" "reload the files",
        Help "help" "? f1" "this help",
        Cancel "cancel" "esc" "close, or clear the search",
        Suspend "suspend" "ctrl-z" "suspend to the shell",
        Quit "quit" "q ctrl-c" "quit",
    }
}

pub(super) struct Keymap {
    pub bindings: Vec<Binding>,
}

impl Default for Keymap {
    fn default() -> Keymap {
        Keymap { bindings: default_bindings() }
    }
}

impl Keymap {
    pub fn action(&self, key: Key) -> Option<Action> {
        let bound = |key| self.bindings.iter().find(|it| it.keys.contains(&key));
        let typed = Key { modifiers: KeyModifiers::NONE, ..key };
        // A letter with control and alt is meant as that, and was not typed with AltGr.
        let is_symbol = key.character().is_some_and(|it| !it.is_ascii_alphanumeric());
        bound(key).or_else(|| bound(typed).filter(|_| is_symbol)).map(|it| it.action)
    }

    /// The first key of `action`, for hints.
    pub fn key(&self, action: Action) -> Option<Key> {
        self.bindings.iter().find(|it| it.action == action)?.keys.first().copied()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Key {
    pub code: KeyCode,
    pub modifiers: KeyModifiers,
}

const MODIFIER_NAMES: [(&str, KeyModifiers); 3] = [
    ("ctrl-", KeyModifiers::CONTROL),
    ("alt-", KeyModifiers::ALT),
    ("shift-", KeyModifiers::SHIFT),
];

const KEY_NAMES: [(&str, KeyCode); 15] = [
    ("up", KeyCode::Up),
    ("down", KeyCode::Down),
    ("left", KeyCode::Left),
    ("right", KeyCode::Right),
    ("pgup", KeyCode::PageUp),
    ("pgdn", KeyCode::PageDown),
    ("home", KeyCode::Home),
    ("end", KeyCode::End),
    ("tab", KeyCode::Tab),
    ("enter", KeyCode::Enter),
    ("esc", KeyCode::Esc),
    ("backspace", KeyCode::Backspace),
    ("delete", KeyCode::Delete),
    ("insert", KeyCode::Insert),
    ("space", KeyCode::Char(' ')),
];

/// How Windows reports the key that many keyboards need for `[`, `]`, `\` and `|`.
const ALT_GR: KeyModifiers = KeyModifiers::CONTROL.union(KeyModifiers::ALT);

impl Key {
    /// The character that it types, if it types one.
    pub fn character(self) -> Option<char> {
        self.code.as_char().filter(|_| self.modifiers.is_empty() || self.modifiers == ALT_GR)
    }
}

impl From<KeyEvent> for Key {
    fn from(KeyEvent { code, modifiers, .. }: KeyEvent) -> Key {
        match code {
            KeyCode::BackTab => Key { code: KeyCode::Tab, modifiers: KeyModifiers::SHIFT },
            // Terminals disagree on whether `?` comes with shift. The character says it all.
            KeyCode::Char(character) if modifiers.contains(KeyModifiers::SHIFT) => Key {
                code: KeyCode::Char(character.to_ascii_uppercase()),
                modifiers: modifiers - KeyModifiers::SHIFT,
            },
            _ => Key { code, modifiers },
        }
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("`{0}` is not a key; write one like `x`, `ctrl-x`, `f5` or `pgdn`")]
pub(super) struct NotAKey(String);

impl FromStr for Key {
    type Err = NotAKey;

    fn from_str(spelling: &str) -> Result<Key, NotAKey> {
        let mut modifiers = KeyModifiers::NONE;
        let mut name = spelling;
        for (prefix, modifier) in MODIFIER_NAMES {
            if let Some(rest) = name.strip_prefix(prefix) {
                (name, modifiers) = (rest, modifiers | modifier);
            }
        }
        let named = KEY_NAMES.iter().find(|(known, _)| *known == name).map(|(_, code)| *code);
        let code = named
            .or_else(|| name.parse().ok().map(KeyCode::Char))
            .or_else(|| name.strip_prefix('f')?.parse().ok().map(KeyCode::F))
            .ok_or_else(|| NotAKey(spelling.into()))?;
        Ok(KeyEvent::new(code, modifiers).into())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (prefix, _) in MODIFIER_NAMES.iter().filter(|(_, it)| self.modifiers.contains(*it)) {
            f.write_str(prefix)?;
        }
        match (KEY_NAMES.iter().find(|(_, code)| *code == self.code), self.code) {
            (Some((name, _)), _) => f.write_str(name),
            (None, KeyCode::F(number)) => write!(f, "f{number}"),
            (None, code) => write!(f, "{code}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_has_one_action_and_reads_back_from_its_name() {
        let keymap = Keymap::default();
        for binding in &keymap.bindings {
            for &key in &binding.keys {
                assert_eq!(keymap.action(key), Some(binding.action), "{key}");
                assert_eq!(key.to_string().parse(), Ok(key));
            }
        }
    }

    #[test]
    fn a_symbol_typed_with_alt_gr_is_that_symbol() {
        let action = |character, modifiers| {
            Keymap::default().action(KeyEvent::new(KeyCode::Char(character), modifiers).into())
        };
        assert!(action('[', ALT_GR).is_some());
        assert_eq!(action('[', ALT_GR), action('[', KeyModifiers::NONE));
        assert_eq!(action('[', KeyModifiers::ALT), None);
        assert_eq!(action('q', ALT_GR), None);
    }

    #[test]
    fn shift_is_part_of_a_character() {
        let question = KeyEvent::new(KeyCode::Char('?'), KeyModifiers::SHIFT);
        assert_eq!(Keymap::default().action(question.into()), Some(Action::Help));
        assert_eq!("shift-g".parse::<Key>(), "G".parse());
    }
}
