//! `completions` and `man`: the command line's grammar, for shells and for `man`.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use super::Failure;
use super::arguments::Arguments;

type Section = fn(&Man, &mut dyn Write) -> io::Result<()>;

pub(super) fn completions(shell: Shell) -> Result<(), Failure> {
    // The generator panics if it cannot write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut visible_grammar(), "jitview", &mut script);
    Ok(io::stdout().write_all(&script)?)
}

/// One page, with a part for each command.
pub(super) fn man() -> Result<(), Failure> {
    let mut grammar = visible_grammar().disable_help_subcommand(true);
    grammar.build();
    let (page, mut out) = (Man::new(grammar.clone()), Vec::new());
    page.render_title(&mut out)?;
    page.render_name_section(&mut out)?;
    page.render_synopsis_section(&mut out)?;
    page.render_description_section(&mut out)?;
    page.render_options_section(&mut out)?;
    write_examples(&grammar, &mut out)?;
    writeln!(out, ".SH COMMANDS")?;
    for command in grammar.get_subcommands() {
        writeln!(out, ".SS {}", command.get_name())?;
        let sections: [Section; 3] = [
            Man::render_synopsis_section,
            Man::render_description_section,
            Man::render_options_section,
        ];
        for render in sections {
            let mut section = Vec::new();
            render(&Man::new(command.clone()), &mut section)?;
            for line in String::from_utf8_lossy(&section).lines() {
                writeln!(out, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
            }
        }
        write_examples(command, &mut out)?;
    }
    Ok(io::stdout().write_all(&out)?)
}

/// Line for line, where the crate would fill them into a paragraph.
fn write_examples(command: &clap::Command, out: &mut Vec<u8>) -> io::Result<()> {
    let Some(examples) = command.get_after_help() else { return Ok(()) };
    let text = examples.to_string().replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq");
    writeln!(out, ".PP\n.nf\n{text}\n.fi")
}

/// The generators would offer hidden commands too.
fn visible_grammar() -> clap::Command {
    let all = Arguments::command();
    clap::Command::new("jitview")
        .version(env!("CARGO_PKG_VERSION"))
        .about(all.get_about().cloned().unwrap_or_default())
        .after_help(all.get_after_help().cloned().unwrap_or_default())
        .args(all.get_arguments())
        .subcommands(all.get_subcommands().filter(|command| !command.is_hide_set()))
}
