//! The screen's side of stepping: breakpoints, and what is known of the program being run.
//! The program itself is in a child process, which `debug` talks to.

mod breakpoints;
mod console;
mod output;
mod position;
mod prompt;
mod run;
mod values;

pub(super) use breakpoints::Breakpoints;
pub(super) use output::Output;
pub(super) use position::{instructions_of, row_at};
pub(super) use prompt::{Prompt, Purpose};
pub(super) use run::{Part, Phase, Run, Start};
pub(super) use values::is_stacked;
