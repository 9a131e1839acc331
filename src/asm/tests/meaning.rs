//! What running the instructions cannot show: that the expressions are the plain ones.

use super::{instruction, is_fallback};
use crate::asm::{Condition, Effect, Expr, Notation, Op, effects};
use crate::target::Isa;

fn show(expr: &Expr) -> String {
    match expr {
        Expr::Constant { bits, .. } => format!("{}", *bits as i64),
        Expr::Register(register) => format!("{}:{}", register.name, register.bytes),
        Expr::Load { bytes, address } => format!("[{}]:{bytes}", show(address)),
        Expr::Apply { op, operands, .. } => {
            let name = match op {
                Op::Intrinsic(intrinsic) => match intrinsic.notation() {
                    Notation::Infix(name) | Notation::Function(name) => name.to_owned(),
                },
                _ => format!("{op:?}").split(" {").next().unwrap().to_owned(),
            };
            format!("{name}({})", operands.iter().map(show).collect::<Vec<_>>().join(", "))
        }
        _ => format!("{expr:?}"),
    }
}

/// Leaves out the flags.
fn check(isa: Isa, cases: &[(&str, &str)]) {
    for (line, expected) in cases {
        let mut shown = Vec::new();
        for effect in effects(isa, &instruction(line)) {
            shown.push(match effect {
                Effect::Set(register, value) => format!("{} = {}", register.name, show(&value)),
                Effect::Store { address, value } => {
                    format!("[{}] = {}", show(&address), show(&value))
                }
                Effect::Test(truth) => format!("if {}", show(&truth)),
                Effect::Target(address) => format!("to {}", show(&address)),
                Effect::Touch { address, .. } => format!("touch {}", show(&address)),
                Effect::Flags(..) => continue,
                other => format!("{other:?}"),
            });
        }
        assert_eq!(shown.join("; "), *expected, "{line}");
    }
}

#[test]
fn x64_expressions_are_as_plain_as_their_intent() {
    check(
        Isa::X64,
        &[
            ("xor eax, eax", "eax = 0"),
            ("vxorps xmm0, xmm1, xmm1", "xmm0 = 0"),
            ("vpcmpeqd ymm0, ymm1, ymm1", "ymm0 = Not(0)"),
            ("movzx rax, al", "rax = Extend(al:1)"),
            ("lea eax, [rdi+rsi]", "eax = Add(edi:4, esi:4)"),
            ("lea rcx, [reloc @RWD16]", "rcx = Data(16)"),
            ("mov rax, qword ptr [(reloc)]", "rax = [Unknown()]:8"),
            ("vaddsd xmm0, xmm1, qword ptr [rax]", "xmm0 = Float(Add)(xmm1:8, [rax:8]:8)"),
            ("call [rax+0x20]I:M():this", "to [Add(rax:8, 32)]:8"),
            ("call [C:M()]", ""),
            ("vinsertf128 ymm0, ymm1, xmm2", "ymm0 = InsertVector128(ymm1:32, xmm2:16)"),
            ("lock", "Order(Atomic)"),
            ("vpsrld xmm0, xmm1, 4", "xmm0 = >>>(xmm1:16, 4)"),
            ("vroundsd xmm0, xmm0, xmm1, 9", "xmm0 = Math.Floor(xmm1:8)"),
            (
                "vpternlogd xmm0, xmm1, xmm2, -54",
                "xmm0 = ConditionalSelect(xmm0:16, xmm1:16, xmm2:16)",
            ),
            ("vpternlogd xmm0, xmm1, xmm2, 85", "xmm0 = Not(xmm2:16)"),
            ("vpternlogd xmm0, xmm1, xmm2, -8", "xmm0 = Or(xmm0:16, And(xmm1:16, xmm2:16))"),
        ],
    );
}

#[test]
fn x86_has_pointers_of_four_bytes() {
    check(
        Isa::X86,
        &[
            ("push ebp", "[Add(esp:4, 4294967292)] = ebp:4; esp = Add(esp:4, 4294967292)"),
            ("mov gword ptr [ecx], 0", "[ecx:4] = 0"),
            ("mov eax, bword ptr [ecx]", "eax = [ecx:4]:4"),
        ],
    );
}

#[test]
fn arm64_expressions_are_as_plain_as_their_intent() {
    check(
        Isa::Arm64,
        &[
            ("mov w0, wzr", "w0 = 0"),
            ("movn x0, #0", "x0 = -1"),
            ("movi v16.4s, #0", "v16 = 0"),
            ("ubfiz x0, x1, #2, #32", "x0 = ShiftLeft(Extend(w1:4), 2)"),
            ("ldrsb wzr, [x0]", "touch x0:8"),
            ("ldr x0, [x1], #0x08", "x0 = [x1:8]:8; x1 = Add(x1:8, 8)"),
            ("tbnz w0, #31, G_M1_IG03", "if Compare(Less, Signed)(w0:4, 0)"),
            ("adr x0, [G_M1_IG02]", "x0 = Label(Label(2))"),
            ("add x0, x0, [LOW RELOC #0x10]", "x0 = Add(x0:8, Unknown())"),
            ("blr x1", "to x1:8"),
            ("cmhi v0.8h, v1.8h, v2.8h", "v0 = >(v1:16, v2:16)"),
        ],
    );
}

#[test]
fn conditions_speak_of_what_was_compared() {
    let meaning = |isa, line, condition| {
        let effects = effects(isa, &instruction(line));
        let Some(Effect::Flags(flags, inputs)) = effects.last() else {
            panic!("{line} sets no flags")
        };
        let Expr::Apply { op, operands, .. } = flags.condition(condition, 4)? else { return None };
        let shown = operands.iter().map(|operand| match operand {
            Expr::Input(number) => show(&inputs[usize::from(*number)]),
            _ => show(operand),
        });
        Some(format!("{op:?} {}", shown.collect::<Vec<_>>().join(" ")))
    };
    let cases = [
        (Isa::X64, "test eax, eax", Condition::Negative, Some("Compare(Less, Signed) eax:4 0")),
        (Isa::X64, "dec eax", Condition::NotEqual, Some("Compare(NotEqual, Signed) Result 0")),
        (Isa::X64, "dec eax", Condition::Below, None),
        (Isa::Arm64, "cmn x0, #1", Condition::Equal, Some("Compare(Equal, Signed) x0:8 -1")),
    ];
    for (isa, line, condition, expected) in cases {
        assert_eq!(meaning(isa, line, condition).as_deref(), expected, "{line}");
    }
}

#[test]
fn what_makes_no_sense_or_is_not_known_gets_the_fallback() {
    for line in
        ["add al, xmm0", "mov eax, cl", "add r16, rax, rcx", "vaddps xmm0, eax, xmm1", "frob rax"]
    {
        assert!(is_fallback(&effects(Isa::X64, &instruction(line))), "{line}");
    }
    check(Isa::X64, &[("add r16, rax, rcx", "r16 = Unknown(r16:8, rax:8, rcx:8)")]);
    check(Isa::Arm64, &[("ptrue p0.s", "p0 = Unknown(p0:8)")]);
}
