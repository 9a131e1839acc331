//! The tools that print listings, and the lines by which each starts a method.

use super::name;

pub(super) const HEADER: &str = "; Assembly listing for method ";
pub(super) const FOOTER: &str = "; Total bytes of code";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Dialect {
    /// The JIT's own, also under crossgen2 and NativeAOT. A fragment is taken for it.
    #[default]
    RyuJit,
    /// RyuJIT's lines under a title of its own.
    Disasmo,
    /// RyuJIT's lines without a footer, or the labels that nothing jumps to.
    CompilerExplorer,
    /// A disassembler's lines. Numbers are hexadecimal.
    BenchmarkDotNet,
    /// A disassembler's lines, each with its offset as a label.
    SharpLab,
}

impl Dialect {
    pub fn is_disassembled(self) -> bool {
        matches!(self, Dialect::BenchmarkDotNet | Dialect::SharpLab)
    }

    /// Whether its title could be nothing else. The others count only if code follows.
    pub fn has_sure_title(self) -> bool {
        matches!(self, Dialect::RyuJit | Dialect::Disasmo)
    }
}

/// If a line may start a method: its dialect, and the method's name with any tier.
pub(super) fn title(line: &str) -> Option<(Dialect, &str)> {
    // The program's unfinished line may stand before it.
    if let Some((_, title)) = line.split_once(HEADER) {
        return Some((Dialect::RyuJit, title.trim()));
    }
    if let Some(title) = line.strip_prefix("; Method ") {
        return is_jit_name(title).then_some((Dialect::Disasmo, title));
    }
    if let Some(title) = line.strip_prefix("; ") {
        return name::dotted_method(title).map(|_| (Dialect::BenchmarkDotNet, title));
    }
    if let Some(title) = line.strip_suffix(':') {
        return is_jit_name(title).then_some((Dialect::CompilerExplorer, title));
    }
    name::dotted_method(line).map(|_| (Dialect::SharpLab, line))
}

fn is_jit_name(title: &str) -> bool {
    name::method(title).is_some_and(|it| !it.class.contains(' ') && !it.name.contains(' '))
}

/// The line that names the runtime and the machine for the methods after it.
pub(super) fn banner(line: &str) -> Option<&str> {
    let starts = ["## .NET", "; Core CLR", "; Desktop CLR"];
    starts.iter().any(|it| line.starts_with(it)).then(|| line.trim_start_matches(['#', ';', ' ']))
}

/// Whether no listing goes on past it: a fence of Markdown, or the next file of a diff.
pub(super) fn is_boundary(line: &str) -> bool {
    ["```", "~~~", "diff --git ", "+++ "].iter().any(|it| line.starts_with(it))
}
