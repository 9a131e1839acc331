use super::encode::{self, Cond, Mode, word};
use super::{print, relative};
use crate::jit::ir::{Arith, Ty};
use crate::target::convention::Reg;
use crate::target::convention::arm64::{FP, SP};

fn spelled(bytes: &[u8]) -> String {
    let line = |word| {
        let printed = print::instruction(word, None, false);
        format!("{} {}", printed.asm.mnemonic, printed.spelling)
    };
    bytes.chunks(4).map(line).collect::<Vec<_>>().join("; ")
}

fn text(words: impl IntoIterator<Item = u32>) -> String {
    spelled(&words.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>())
}

#[test]
fn a_constant_takes_the_fewest_instructions() {
    let made = |ty, value| text(encode::constant(ty, Reg(0), value));
    assert_eq!(made(Ty::Int, 0), "mov w0, wzr");
    assert_eq!(made(Ty::Int, 999), "mov w0, #999");
    assert_eq!(made(Ty::Int, -1), "movn w0, #0");
    assert_eq!(made(Ty::Int, i32::MIN.into()), "movz w0, #0x8000 LSL #16");
    assert_eq!(made(Ty::Int, 0x5555_5555), "mov w0, #0x55555555");
    assert_eq!(made(Ty::Long, -0x1_0002), "movn x0, #1; movk x0, #0xFFFE LSL #16");
    assert_eq!(made(Ty::Long, 0x1234_0000_5678), "mov x0, #0x5678; movk x0, #0x1234 LSL #32");
}

#[test]
fn an_immediate_that_does_not_fit_is_refused() {
    let add = |value| text(encode::add_immediate(Ty::Long, SP, FP, value, false));
    assert_eq!(add(-4095), "sub sp, fp, #0xFFF");
    assert_eq!(add(0x3000), "add sp, fp, #3, LSL #12");
    assert_eq!([add(0x1001), add(1 << 24), add(i64::MIN)], ["", "", ""]);
    let and = |value| text(encode::logical_immediate(Arith::And, Ty::Int, Reg(0), Reg(1), value));
    assert_eq!([and(0xFF), and(5), and(0), and(-1)], ["and w0, w1, #255", "", "", ""]);
    let float = |value: f64| text(encode::float_immediate(Ty::Double, Reg(32), value.to_bits()));
    assert_eq!(float(-1.5), "fmov d0, #-1.5");
    assert_eq!([float(0.1), float(1.0 + f64::EPSILON), float(-0.0), float(f64::NAN)], [""; 4]);
    let load = |offset| {
        text(Mode::offset(Ty::Long, FP, offset).map(|mode| encode::load(Ty::Long, Reg(17), mode)))
    };
    assert_eq!([load(8), load(-8)], ["ldr xip1, [fp, #0x08]", "ldr xip1, [fp, #-0x08]"]);
    assert_eq!([load(32768), load(-257), load(260)], ["", "", ""]);
}

#[test]
fn a_branch_out_of_reach_hops_over_a_plain_one() {
    let jump = |word, distance, long| relative::jump(word, distance, long).map(|it| spelled(&it));
    let on_bit = word!(tbz x0, 40, 0);
    assert_eq!(jump(on_bit, -0x8000, false).unwrap(), "tbz x0, #40, pc-0x8000");
    assert_eq!(jump(on_bit, 0x8000, false), None);
    assert_eq!(jump(on_bit, 0x8000, true).unwrap(), "tbnz x0, #40, pc+0x8; b pc+0x7ffc");
    assert_eq!(jump(Cond::Hs.branch(), 1 << 20, false), None);
    assert_eq!(jump(Cond::Hs.branch(), 1 << 20, true).unwrap(), "blo pc+0x8; b pc+0xffffc");
    assert_eq!(jump(word!(cbnz w1, 0), -4, true).unwrap(), "cbz w1, pc+0x8; b pc-0x8");
    assert_eq!(jump(word!(b 0), 1 << 27, true), None);
}

#[test]
fn a_far_address_is_patched_whole() {
    let mut bytes = relative::far_address(Reg(3), 0).unwrap();
    relative::patch(&mut bytes, relative::FAR_FIELD, -0x20_0010).unwrap();
    assert_eq!(spelled(&bytes), "adr x3, pc+0x0; sub x3, x3, #512, LSL #12; sub x3, x3, #16");
}
