//! The screen's side of stepping: breakpoints, and what is known of the program being run.
//! The program itself is in a child process, which `debug` talks to.

mod breakpoints;
mod output;
mod run;

pub(super) use breakpoints::Breakpoints;
pub(super) use output::Output;
pub(super) use run::{Phase, Run, Start};
