//! Copies of assemblies from which the runtime can start no code.
//!
//! Nothing calls a method that is compiled, and the driver opens no native library. What is left
//! is type initializers. The runtime runs `<Module>`'s on loading, and a class's when the JIT binds
//! one of its P/Invokes, as it does for those that suppress the GC transition. Rather than count on
//! that being all, every initializer gets an empty body. Its class still has one, so checks for it
//! are compiled as before.

use super::failure::BridgeError;
use crate::dotnet::Release;
use crate::metadata::flags::{method, method_impl};
use crate::metadata::{Image, Table, Token};

pub(super) const INITIALIZER: &str = ".cctor";
/// A tiny method header, and `ret`.
const EMPTY_BODY: [u8; 2] = [0x06, 0x2A];
const SPECIAL_NAME_FLAGS: u16 = 0x1800;

/// The columns of a method's row.
const RVA: usize = 0;
const IMPL_FLAGS: usize = 1;
const FLAGS: usize = 2;
const NAME: usize = 3;
/// The columns of an assembly reference's version.
const VERSION: std::ops::Range<usize> = 0..4;

/// The initializers among `shown` keep their bodies, so that they can be compiled.
pub(super) fn disarmed(
    image: &Image,
    shown: &[Token],
    release: Option<Release>,
) -> Result<Vec<u8>, BridgeError> {
    let refusal = || BridgeError::CannotDisarm(image.assembly_name().into());
    let mut copy = image.editable_copy().ok_or_else(refusal)?;
    // Precompiled code would run in place of the empty bodies, and would not be compiled again.
    copy.disown_native_code();
    // The IL was read against whatever has the name, so that is what the runtime must bind to, even
    // if the input was built for a later version.
    for reference in image.tokens(Table::AssemblyRef) {
        VERSION.for_each(|column| copy.set(reference, column, 0));
    }
    let empty_body = copy.stow(EMPTY_BODY).ok_or_else(refusal)?;
    for token in image.tokens(Table::MethodDef).filter(|&it| image.is_named(it, INITIALIZER)) {
        let row = image.method(token);
        let is_shown = shown.contains(&token);
        if is_global(image, token) || is_shown && may_start_while_compiling(image, token) {
            // Without its dot it is an ordinary method.
            copy.set(token, NAME, copy.get(token, NAME) + 1);
            copy.set(token, FLAGS, (row.flags & !SPECIAL_NAME_FLAGS).into());
            // Later versions optimise an initializer like any other method.
            if release == Some(Release::Net8) {
                copy.set(token, IMPL_FLAGS, (row.impl_flags | method_impl::NO_OPTIMIZATION).into());
            }
        } else if !is_shown {
            copy.set(token, RVA, empty_body);
            copy.set(token, FLAGS, (row.flags & !method::PINVOKE).into());
            copy.set(token, IMPL_FLAGS, 0);
        }
    }
    Ok(copy.into_bytes())
}

fn is_global(image: &Image, method: Token) -> bool {
    image.owner_of(method).row() == 1
}

/// An attribute or a calling convention can ask for the early binding, so any P/Invoke is suspect
/// in an image that has the word anywhere.
fn may_start_while_compiling(image: &Image, initializer: Token) -> bool {
    const WORD: &[u8] = b"SuppressGCTransition";
    let mut siblings = image.methods_of(image.owner_of(initializer));
    siblings.any(|it| image.method_flags(it) & method::PINVOKE != 0)
        && image.bytes().windows(WORD.len()).any(|it| it == WORD)
}
