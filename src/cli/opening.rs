//! Opening an input for a command, with the build's progress and the warnings on standard error.

use std::cell::OnceCell;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use indicatif::ProgressBar;

use super::{Failure, Reporter};
use crate::printable::printable;
use crate::project::{Input, LoadOptions, Opened, files};

/// The file, or for `-` the text on standard input.
pub(super) fn input(file: &Path, reporter: &mut Reporter) -> Result<Input, Failure> {
    if file != Path::new("-") {
        return Ok(Input::File(file.to_owned()));
    }
    let bytes = files::read_all(io::stdin(), 0)
        .map_err(|error| Failure::new(format!("standard input: {error}")))?;
    let (text, warning) = files::decode_saved(Path::new("stdin"), &bytes);
    reporter.report(warning.filter(|_| !files::is_binary(&text)));
    Ok(Input::Text { name: "stdin".into(), text })
}

pub(super) fn open(
    input: &Input,
    options: &LoadOptions,
    reporter: &mut Reporter,
) -> Result<Arc<Opened>, Failure> {
    // Only a build reports progress, and only a terminal shows it.
    let spinner = OnceCell::new();
    let progress = |step: &str| {
        let spinner = spinner.get_or_init(ProgressBar::new_spinner);
        spinner.set_message(printable(step).into_owned());
        spinner.enable_steady_tick(Duration::from_millis(100));
    };
    let outcome = Opened::open(input, options, &progress);
    spinner.get().inspect(|it| it.finish_and_clear());
    let opened = outcome?;
    reporter.report(opened.warnings.clone());
    Ok(opened)
}
