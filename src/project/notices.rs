//! What to know of an assembly before trusting the code that is shown for it.

use super::Project;
use crate::listing::MethodKey;
use crate::metadata::{Image, Table, Token};
use crate::types::MethodId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AssemblyNotice {
    DebugBuild,
    ReferenceAssembly,
}

impl AssemblyNotice {
    fn of(image: &Image) -> Option<AssemblyNotice> {
        let attribute = |name| image.attribute(Token::new(Table::Assembly, 1), name);
        if attribute("ReferenceAssemblyAttribute").is_some() {
            return Some(AssemblyNotice::ReferenceAssembly);
        }
        // Either constructor puts these two bytes after the prolog, and the runtime wants both.
        let [_, _, tracks, disables, ..] = *attribute("DebuggableAttribute")? else { return None };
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
    /// For the assembly that defines a method.
    pub(crate) fn assembly_notice(&self, key: MethodKey) -> Option<AssemblyNotice> {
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
