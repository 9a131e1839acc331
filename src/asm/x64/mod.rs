use super::{Effects, Instruction};
use crate::target::Isa;

pub(super) fn effects(_isa: Isa, _instruction: &Instruction) -> Effects {
    Effects::new()
}
