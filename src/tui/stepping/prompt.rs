//! The lines that stepping asks the user for.

use super::Start;
use crate::debug::Path;

pub(in crate::tui) struct Prompt {
    pub purpose: Purpose,
    pub title: String,
    pub line: String,
}

#[derive(Clone)]
pub(in crate::tui) enum Purpose {
    Arguments(Start),
    /// Of the breakpoint at this offset in the shown method.
    Condition(u32),
    NewValue(Path),
    Index(Path),
    Input,
    SearchOutput,
}

impl Purpose {
    pub fn help(&self) -> &'static str {
        match self {
            Purpose::Arguments(_) => {
                "For example: 5 -2.5 true \"two words\" [1,2,3] null\n\
                Enter runs the method, with your rights. Esc cancels."
            }
            Purpose::Condition(_) => {
                "For example: i == 37, this.Balance < 0 or $hits % 100 == 0\n\
                A number stops at that hit, and an empty line at every one."
            }
            Purpose::NewValue(_) => "For example: 42, -2.5, true, \"text\", null or i + 1",
            Purpose::Index(_) => "For example: 37, i - 1, or 2,3 for two dimensions",
            Purpose::Input => {
                "Enter sends the line. Ctrl-D ends the input. Esc lets you look around."
            }
            Purpose::SearchOutput => "Enter finds the latest match.",
        }
    }
}
