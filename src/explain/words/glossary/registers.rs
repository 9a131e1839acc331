//! A register's size, and its role in the calling convention.

use crate::asm::Register;
use crate::target::convention::{Reg, arm64};
use crate::target::{Isa, Platform};

const ORDINALS: [&str; 8] =
    ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"];

/// One or two sentences, to follow the register's name.
pub(crate) fn about_register(
    platform: Platform,
    register: Register,
    is_frame_pointer: bool,
) -> String {
    let whole = Register::of(platform.isa, register.id, platform.isa.word());
    let bits = u32::from(register.bytes) * 8;
    let size = if register.id.is_vector() {
        format!("{bits} bits of vector register {}, for floats too. ", register.id.number())
    } else if register.id.is_integer() && register.bytes < whole.bytes {
        format!("The low {bits} bits of {}. ", whole.name)
    } else {
        String::new()
    };
    size + &role(platform, register, is_frame_pointer)
}

fn role(platform: Platform, register: Register, is_frame_pointer: bool) -> String {
    let id = register.id;
    let is_arm64 = platform.isa == Isa::Arm64;
    let special = match id {
        _ if id == platform.stack_pointer() => {
            "The stack pointer: the lowest address of the frame."
        }
        _ if id == platform.frame_pointer() && is_frame_pointer => {
            "The frame pointer: a fixed base for the locals. The caller expects it back unchanged."
        }
        arm64::LR if is_arm64 => "The link register: a call leaves the return address in it.",
        Reg(16 | 17) if is_arm64 => "Scratch for stubs and long offsets. Any call may change it.",
        Reg(18) if is_arm64 => "Kept for the operating system, so the JIT gives it no values.",
        _ if !id.is_integer() && !id.is_vector() => {
            "A mask, with one bit for each lane of a vector."
        }
        _ => "",
    };
    if !special.is_empty() {
        return special.into();
    }
    if platform.preserved().contains(id) {
        let part = if is_arm64 && id.is_vector() { "its low 64 bits" } else { "it" };
        return format!(
            "Callee-saved: calls leave {part} alone, so a method must save it to use it."
        );
    }
    if platform.may_be_callee_saved().contains(id) {
        return "Callee-saved on Windows, but not on Unix.".into();
    }
    let (kind, arguments, results) = if id.is_vector() {
        let arguments = platform.convention().map_or(&[][..], |it| it.float_arguments);
        ("float", arguments, platform.float_results())
    } else {
        ("integer", platform.integer_arguments(), platform.integer_results())
    };
    let mut uses = Vec::new();
    let position = arguments.iter().position(|&it| it == id);
    uses.extend(
        position.and_then(|it| ORDINALS.get(it)).map(|it| format!("the {it} {kind} argument")),
    );
    uses.extend((results.first() == Some(&id)).then(|| "the result".to_owned()));
    uses.extend((is_arm64 && id == Reg(8)).then(|| "the address for a large result".to_owned()));
    uses.extend(
        (platform.interface_cell() == Some(id)).then(|| "an interface call's cell".to_owned()),
    );
    if uses.is_empty() {
        return "Scratch: any call may change it.".into();
    }
    format!("Carries {}, and any call may change it.", uses.join(" and "))
}
