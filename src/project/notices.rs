//! What to know of an assembly before trusting the code that is shown for it.

use super::{Project, ViewOptions};
use crate::dotnet::Installation;
use crate::listing::{Compiler, MethodKey};
use crate::metadata::{Image, Table, Token};
use crate::types::MethodId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AssemblyNotice {
    DebugBuild,
    ReferenceAssembly,
}

/// What the inspector keeps in sight, since a listing's header scrolls away.
#[derive(Clone, Copy, Default)]
pub(crate) struct Notices {
    pub assembly: Option<AssemblyNotice>,
    /// Whether the code is the built-in compiler's, though it will run as the installed RyuJIT's.
    pub has_real_code: bool,
}

impl AssemblyNotice {
    fn of(image: &Image) -> Option<AssemblyNotice> {
        if image.is_reference_assembly() {
            return Some(AssemblyNotice::ReferenceAssembly);
        }
        // Either constructor puts these two bytes after the prolog, and the runtime wants both.
        let debuggable = image.attribute(Token::new(Table::Assembly, 1), "DebuggableAttribute")?;
        let [_, _, tracks, disables, ..] = *debuggable else { return None };
        (tracks & 1 != 0 && disables != 0).then_some(AssemblyNotice::DebugBuild)
    }

    pub fn label(self) -> &'static str {
        match self {
            AssemblyNotice::DebugBuild => "Debug build",
            AssemblyNotice::ReferenceAssembly => "reference assembly",
        }
    }

    fn consequence(self) -> &'static str {
        match self {
            AssemblyNotice::DebugBuild => ".NET will not optimise it; build with -c Release",
            AssemblyNotice::ReferenceAssembly => {
                "its bodies are placeholders, and .NET will not load it; open the one under bin or lib"
            }
        }
    }
}

impl Project {
    pub(crate) fn notices(&self, key: MethodKey, options: &ViewOptions) -> Notices {
        let is_compiled = self.opened.symbols().is_some() && options.compiler == Compiler::Builtin;
        let has_real_code = is_compiled && options.suits_ryujit() && Installation::find().is_some();
        Notices { assembly: self.assembly_notice(key), has_real_code }
    }

    /// For the assembly that defines a method.
    fn assembly_notice(&self, key: MethodKey) -> Option<AssemblyNotice> {
        if self.is_listing() {
            return None;
        }
        AssemblyNotice::of(self.types.image(self.types.method(MethodId(key.0)).def()?.module))
    }

    /// The same as a line of a listing's header.
    pub(super) fn assembly_notice_line(&self, key: MethodKey) -> Option<String> {
        let notice = self.assembly_notice(key)?;
        Some(format!("this is a {}: {}", notice.label(), notice.consequence()))
    }
}
