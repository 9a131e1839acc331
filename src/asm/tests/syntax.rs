use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{instruction, is_fallback};
use crate::asm::{Effect, Operand, effects};
use crate::target::Isa;

/// As printed, and then canonically where that differs.
const SPELLINGS: &[(&str, &str)] = &[
    ("mov      eax, dword ptr [rdi+4*rcx+0x10]", "mov eax, dword ptr [rdi+4*rcx+0x10]"),
    ("mov rax,[rcx+rdx*8-18h]", "mov rax, [rcx+8*rdx-0x18]"),
    ("mov gword ptr [rbp-0x08], rdi", ""),
    ("movzx    rax, byte  ptr [rdi]", "movzx rax, byte ptr [rdi]"),
    ("vmovsd xmm0, qword ptr [reloc @RWD08]", "vmovsd xmm0, qword ptr [@RWD08]"),
    ("mov rcx, qword ptr GS:[0x0058]", "mov rcx, qword ptr GS:[0x58]"),
    ("idiv edx:eax, ecx", ""),
    ("lock cmpxchg [rcx], edx", ""),
    ("call [List`1[int]:Add(int,int):this]", ""),
    ("vpaddd zmm0 {k1}{z}, zmm1, dword ptr [rax] {1to16}", ""),
    ("vmovups zmmword ptr [rax] {k2}, zmm1", ""),
    ("vaddps zmm0, zmm1, zmm2 {rd-sae}", "vaddps zmm0, zmm1, zmm2, {rd-sae}"),
    ("vpgatherdd ymm0, dword ptr [rax+4*ymm1], ymm2", ""),
    ("align [4 bytes for IG03]", "align 4"),
    ("movk x16, #0x1234 LSL #16", "movk xip0, 0x1234, LSL #16"),
    ("ldr w0, [x1, w2, uxtw #2]", "ldr w0, [x1, w2, UXTW #2]"),
    ("stp x29, x30, [sp, #-0x10]!", "stp fp, lr, [sp, #-0x10]!"),
    ("blo pc-16 (-4 instructions)", "blo -4 instr"),
    ("b.lo $-0xc", "b.lo -4 instr"),
    ("ins v0.s[1], v31.s[3]", ""),
    ("tbl v0.8b, {v31.16b, v0.16b}, v2.8b", ""),
    ("ld1 {v0.s}[1], [x0]", ""),
    ("ld1w { z0.s }, p0/z, [x0, #1, mul vl]", "ld1w {z0.s}, p0/z, [x0, #0x01, mul vl]"),
    ("fcmp d0, #0.0", ""),
    ("csel x0, xzr, x1, cc", "csel x0, xzr, x1, lo"),
];

#[test]
fn instructions_have_one_spelling_that_reads_back() {
    for &(printed, canonical) in SPELLINGS {
        let canonical = if canonical.is_empty() { printed } else { canonical };
        assert_eq!(instruction(printed).to_string(), canonical);
        assert_eq!(instruction(canonical).to_string(), canonical);
    }
}

#[test]
fn garbage_gives_no_panic_and_no_bad_expression() {
    #[rustfmt::skip]
    const ODD: &[&str] = &[
        "al", "ax", "eax", "rax", "xmm0", "ymm1", "zmm2", "k1", "zmm0 {k1}", "[rax]", "[xmm0]",
        "[al+ax]", "byte ptr [rax]", "zmmword ptr [rax]", "dword ptr [rax] {1to0}", "[rax] {1to3}",
        "0", "1", "63", "255", "-0x8000000000000000", "edx:eax", "w0", "x1", "wzr", "b0", "h0", "s0",
        "d1", "q2", "v0", "v0.16b", "v1.2s", "v2.2d", "v0.1q", "v0.2b", "v0.2h", "v0.d[9]", "v0.s[1]",
        "v0.q[0]", "{v0.16b, v1.16b}", "{v0.d}[200]", "{p0.b}", "[x0]", "[x0, #8]!", "[w0, q1, LSL #7]",
        "LSL #200", "LSL #3", "SXTX", "MSL #8", "eq", "nzc", "#1e400", "#NaN", "9f", "é", "{", "]",
        "pc-0x8000000000000000", "[@RWD00]", "v0.é", "{{", "",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let arm64 =
        crate::asm::arm64::SCALAR_RULES.keys().chain(crate::asm::arm64::VECTOR_RULES.keys());
    let x64 = crate::asm::x64::RULES.keys();
    let all = arm64.map(|it| (Isa::Arm64, it)).chain(x64.map(|it| (Isa::X64, it)));
    for (isa, mnemonic) in all {
        for _ in 0..10 {
            // Most rules turn away unlike operands at once, so some are repeated.
            let few = [0; 2].map(|_| *random.choice(ODD).unwrap());
            let operands: Vec<_> = (0..random.usize(..5)).map(|_| few[random.usize(..2)]).collect();
            let line = format!("{mnemonic} {}", operands.join(", "));
            let parsed = instruction(&line);
            assert!(parsed.to_string().starts_with(mnemonic));
            let effects = effects(isa, &parsed);
            assert!(effects.iter().all(Effect::is_well_sized), "{line}: {effects:?}");
        }
    }
}

#[test]
#[ignore = "needs JITVIEW_SHARED"]
fn real_listings_are_typed_and_modelled() {
    let shared =
        PathBuf::from(std::env::var_os("JITVIEW_SHARED").expect("JITVIEW_SHARED names a folder"));
    let folders = [
        "listings",
        "platform-listings/linux-arm64",
        "platform-listings/linux-x64",
        "platform-listings/windows-x64",
    ];
    let files = folders.iter().flat_map(|it| std::fs::read_dir(shared.join(it)).unwrap());
    let others =
        ["sve", "apx", "r2r-arm64"].map(|it| shared.join(format!("faults/listings/{it}.asm")));
    let mut count = 0;
    let mut untyped = Vec::new();
    let mut unmodelled = BTreeMap::new();
    for path in files.map(|it| it.unwrap().path()).chain(others) {
        if path.to_string_lossy().contains("mixed") {
            continue;
        }
        let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
        let isa = if text.contains("ARM64") || path.ends_with("r2r-arm64.asm") {
            Isa::Arm64
        } else {
            Isa::X64
        };
        for line in text.lines().filter(|line| line.starts_with(' ')) {
            let line = line.split(';').next().unwrap().split("//").next().unwrap();
            let line = line.trim_start_matches(|it: char| !it.is_ascii_lowercase());
            let parsed = instruction(line);
            if line.is_empty() || parsed.is(&["dd", "dq"]) {
                continue;
            }
            count += 1;
            if parsed.operands.contains(&Operand::Unknown) {
                untyped.push(line.to_owned());
            } else if is_fallback(&effects(isa, &parsed)) {
                unmodelled.entry(parsed.mnemonic).or_insert((0, line.to_owned())).0 += 1;
            }
        }
    }
    let missed: usize = unmodelled.values().map(|it| it.0).sum();
    println!("{missed} of {count} instructions are not modelled: {unmodelled:?}");
    assert!(untyped.is_empty(), "{untyped:#?}");
    assert!(count > 10_000 && missed * 1000 < count);
}
