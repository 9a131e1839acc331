//! The `#:` lines of a file-based app, for when it is compiled without the SDK's build.

use std::path::Path;

use super::files;
use crate::diagnostic::{Diagnostic, Location, Severity};

/// Properties that are a switch of the compiler's.
const SWITCHES: &[(&str, &str)] = &[
    ("AllowUnsafeBlocks", "unsafe"),
    ("CheckForOverflowUnderflow", "checked"),
    ("Optimize", "optimize"),
    ("TreatWarningsAsErrors", "warnaserror"),
];
/// Properties whose value is an option's.
const VALUES: &[(&str, &str)] = &[
    ("DefineConstants", "define"),
    ("Features", "features"),
    ("LangVersion", "langversion"),
    ("NoWarn", "nowarn"),
    ("Nullable", "nullable"),
    ("StartupObject", "main"),
    ("WarningLevel", "warn"),
    ("WarningsAsErrors", "warnaserror+"),
];
/// Properties that have no bearing on the IL.
const WITHOUT_EFFECT: &[&str] =
    &["PublishAot", "PublishTrimmed", "PackAsTool", "InvariantGlobalization", "OutputType"];

#[derive(Default)]
pub(super) struct Directives {
    /// For the compiler.
    pub options: Vec<String>,
    pub drops_implicit_usings: bool,
    /// One for each directive that is not honoured.
    pub warnings: Vec<Diagnostic>,
}

/// Each with its line's number. They stand before the first token of the code.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    let mut is_in_comment = false;
    let head = (1..).zip(files::lines(text)).take_while(move |(_, line)| {
        let line = line.trim();
        let is_comment = is_in_comment || line.starts_with("/*");
        is_in_comment = is_comment && !line.contains("*/");
        is_comment || line.is_empty() || line.starts_with('#') || line.starts_with("//")
    });
    head.filter(|(_, line)| line.trim_start().starts_with("#:"))
}

impl Directives {
    pub fn read(file: &Path, text: &str) -> Directives {
        let mut directives = Directives::default();
        for (number, line) in lines(text) {
            let (kind, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line, ""));
            let is_honoured = match (kind, rest.split_once('=')) {
                ("#:property", Some((name, value))) => directives.set(name.trim(), value.trim()),
                ("#:sdk", _) => rest.trim() == "Microsoft.NET.Sdk",
                _ => false,
            };
            if !is_honoured {
                let column = (line.chars().take_while(|it| it.is_whitespace()).count() + 1) as u32;
                let message = "this directive is ignored; with --build the SDK honours it";
                directives.warnings.push(Diagnostic {
                    location: Some(Location { file: file.to_owned(), line: number, column }),
                    excerpt: Some(line.into()),
                    ..Diagnostic::new(Severity::Warning, message)
                });
            }
        }
        directives
    }

    /// False if it takes MSBuild to do what the property says.
    fn set(&mut self, name: &str, value: &str) -> bool {
        let is = |known: &str| known.eq_ignore_ascii_case(name);
        let option_in =
            |table: &[(&str, &'static str)]| table.iter().find(|it| is(it.0)).map(|it| it.1);
        // Each option adds to the earlier ones, which is what `$(Name);more` asks for.
        let value = value.replace(&format!("$({name})"), "");
        let value = value.trim_matches(';');
        let is_plain = value.chars().all(|it| it.is_alphanumeric() || "_-.,;= ".contains(it));
        let is_on = ["true", "enable"].iter().any(|it| value.eq_ignore_ascii_case(it));
        if !is_plain {
            return false;
        } else if let Some(switch) = option_in(SWITCHES) {
            self.options.push(format!("-{switch}{}", if is_on { '+' } else { '-' }));
        } else if let Some(option) = option_in(VALUES) {
            let values = value.split([';', ' ']).filter(|it| !it.is_empty());
            self.options.extend(values.map(|it| format!("-{option}:{it}")));
        } else if is("ImplicitUsings") {
            self.drops_implicit_usings = !is_on;
        } else {
            return WITHOUT_EFFECT.iter().any(|it| is(it));
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compiler_options_are_honoured_and_each_other_directive_is_warned_of() {
        let text = "#!/usr/bin/env dotnet
            /* a
               comment */
            #:property checkForOverflowUnderflow = True
            #:property DefineConstants=$(DefineConstants);A;B
            #:property PublishAot=false
            #:package Units@1.2.0
            #:property LangVersion=$(Other)
            #:property TargetFramework=net8.0
            var text = \"\"\"
            #:package Quoted@1";
        let Directives { options, warnings, .. } =
            Directives::read(Path::new("a.cs"), &text.replacen('\n', "\r", 4));
        assert_eq!(options, ["-checked+", "-define:A", "-define:B"]);
        let lines: Vec<_> = warnings.iter().map(|it| it.location.as_ref().unwrap().line).collect();
        assert_eq!(lines, [7, 8, 9]);
        assert!(warnings[0].message.contains("--build"));
    }
}
