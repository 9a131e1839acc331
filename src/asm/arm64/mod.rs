use super::{Effects, Instruction};

pub(super) fn effects(_instruction: &Instruction) -> Effects {
    Effects::new()
}
