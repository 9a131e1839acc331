//! Listings of each kind. After `<=` on a line is a part of its reading or of a label.

use std::path::Path;

use crate::listing::{CommentLevel, Listing};
use crate::{explain, ryujit, view};

fn found_in(text: &str) -> Vec<ryujit::Found> {
    let mut found = ryujit::listings_in(text);
    found
        .iter_mut()
        .for_each(|it| explain::explain(&mut it.listing, None, explain::Depth::Comments));
    found
}

fn listings(text: &str) -> Vec<Listing> {
    found_in(text).into_iter().map(|it| it.listing).collect()
}

fn annotated(text: &str, level: CommentLevel) -> String {
    view::annotated(text, &found_in(text), level)
}

/// An instruction without `<=` must get no comment.
#[track_caller]
fn check(marked: &str) -> Vec<Listing> {
    let lines = || marked.lines().map(|line| line.split_once(" <= ").unwrap_or((line, "")));
    let text: String = lines().map(|(code, _)| format!("{code}\n")).collect();
    let found = listings(&text);
    let mut lines = lines();
    for it in found.iter().flat_map(|it| &it.instructions) {
        let is_own =
            |(code, _): &(&str, &str)| code.split_whitespace().any(|word| word == it.asm.mnemonic);
        let (code, label) = lines.find(is_own).unwrap();
        let mut said = it
            .comments
            .iter()
            .map(|it| it.text().lines().take(1).collect::<String>())
            .chain(it.reading.as_ref().map(ToString::to_string));
        let is_right = if label.is_empty() {
            it.comments.is_empty()
        } else {
            said.any(|it| it.contains(label))
        };
        assert!(is_right, "{code} <= {label}\n{}", annotated(&text, CommentLevel::Short));
    }
    assert_eq!(lines.find(|(_, label)| !label.is_empty()), None, "this was not read as code");
    found
}

#[test]
fn windows_x64_of_dotnet_7_with_a_funclet() {
    check(
        "; Assembly listing for method C:M(System.Object):int
; Emitting BLENDED_CODE for X64 CPU with AVX - Windows
; rbp based frame
G_M000_IG01:                ;; offset=0000H
       push     rbp <= save the caller's frame pointer
       push     rsi <= save rsi
       sub      rsp, 72 <= allocate 72 bytes
       vmovaps  xmmword ptr [rsp+30H], xmm6 <= save xmm6
       lea      rbp, [rsp+50H] <= set the frame pointer
       mov      qword ptr [rbp-30H], rsp <= PSPSym
       mov      rsi, rcx <= keep what the caller passed in rcx
G_M000_IG02:                ;; offset=0018H
       mov      rcx, 0x7FFA12345678 <= rcx = a MethodTable
       call     CORINFO_HELP_NEWSFAST <= allocate a small object
       lea      rcx, bword ptr [rsi+08H] <= rcx = rsi + 8
       mov      rdx, rax <= rdx = a new object
       call     CORINFO_HELP_ASSIGN_REF <= write barrier
       call     CORINFO_HELP_NOT_YET_INVENTED <= runtime helper CORINFO_HELP_NOT_YET_INVENTED
G_M000_IG03:
       vmovaps  xmm6, xmmword ptr [rsp+30H] <= restore xmm6
       add      rsp, 72 <= free 72 bytes
       pop      rsi <= restore rsi
       pop      rbp <= restore the caller's frame pointer
       ret <= return eax
G_M000_IG04:
       push     rbp <= funclet: catch
       sub      rsp, 48 <= allocate 48 bytes
       mov      rbp, qword ptr [rcx+20H] <= find the method's frame
       mov      qword ptr [rsp+20H], rbp <= PSPSym
       lea      rbp, [rbp+50H] <= find the method's frame
G_M000_IG05:
       lea      rax, G_M000_IG03 <= the address to resume at
G_M000_IG06:
       add      rsp, 48 <= free 48 bytes
       pop      rbp <= restore the caller's frame pointer
       ret <= end of the funclet
; Total bytes of code 90",
    );
}

#[test]
fn a_large_frame_with_a_zeroing_loop_and_a_cookie() {
    check(
        "; Assembly listing for method C:M() (FullOpts)
; Emitting BLENDED_CODE for generic X64 + VEX on Unix
; rbp based frame
G_M000_IG01:
       push     rbp <= save the caller's frame pointer
       lea      r11, [rsp-0x2000] <= 8192-byte frame
       call     CORINFO_HELP_STACK_PROBE <= probe the stack
       mov      rsp, r11 <= allocate 8192 bytes
       lea      rbp, [rsp+0x2000] <= set the frame pointer
       vxorps   xmm8, xmm8, xmm8 <= prepare to zero
       mov      rax, -0x1FE0 <= zeroing loop: 8160 bytes
       vmovdqa  xmmword ptr [rbp+rax-0x10], xmm8 <= zero 16 bytes
       add      rax, 48 <= count
       jne      SHORT  -5 instr <= go round again
       mov      rax, 0x9ABCDEF012345678 <= load the GS cookie
       mov      qword ptr [rbp-0x08], rax <= store the GS cookie
       xor      ebx, ebx <= zero a local in ebx
G_M000_IG02:
       cmp      byte  ptr [rdi], dil <= null check
       cmp      dword ptr [rsi], esi
       sete     al
       mov      rcx, 0x9ABCDEF012345678 <= right value
       cmp      qword ptr [rbp-0x08], rcx <= check the GS cookie
       je       SHORT G_M000_IG03 <= unchanged
       call     CORINFO_HELP_FAIL_FAST <= end the process
G_M000_IG03:
       nop      ",
    );
}

#[test]
fn checked_arm64_with_bytes_dispatch_and_a_pinvoke() {
    let found = check(
        "; Assembly listing for method C:M(int[]) (FullOpts)
; Emitting BLENDED_CODE for generic ARM64 - Unix
;  V00 arg0         [V00,T00] (  3,  3   )     ref  ->  x19         class-hnd
G_M27646_IG01:  ;; offset=0x0000
        A9B97BFD          stp     fp, lr, [sp, #-0x70]! <= allocating 112 bytes
        A90653F3          stp     x19, x20, [sp, #0x60] <= save x19 and x20
        910003FD          mov     fp, sp <= set the frame pointer
        F9000BBF          str     xzr, [fp, #0x10]\t// [V01 loc0] <= zero 8 bytes
        AA0003F3          mov     x19, x0 <= passed in x0
\t\t\t\t\t\t;; size=20 bbWeight=1 PerfScore 4.00
G_M27646_IG02:  ;; offset=0x0014
            add     x0, fp, #24\t// [V03 PInvokeFrame] <= = &InlinedCallFrame
            bl      CORINFO_HELP_INIT_PINVOKE_FRAME <= initialise
            mov     x20, x0 <= keep the Thread
            mov     x0, sp <= the stack pointer
            str     x0, [fp, #0x30] <= m_pCallSiteSP
            adr     x1, [G_M27646_IG03] <= address after the native call
            str     x1, [fp, #0x38] <= m_pCallerReturnAddress
            add     x1, fp, #24 <= = &InlinedCallFrame
            str     x1, [x20, #0x10] <= Thread.m_pFrame = &InlinedCallFrame
            strb    wzr, [x20, #0x0C] <= Disabled = 0
            blr     x2 <= native call
G_M27646_IG03:
            mov     w1, #1
            strb    w1, [x20, #0x0C] <= Disabled = 1
            movz    x1, #0x1234
            ldr     w1, [x1] <= g_TrapReturningThreads
            cmp     w1, #0
            beq     G_M27646_IG04 <= carry on
            bl      CORINFO_HELP_STOP_FOR_GC <= wait for the collection
G_M27646_IG04:
            movz    x1, #0xD8D8      // code for C:Callee():int
            movk    x1, #0xCA44 LSL #16
            ldr     x1, [x1] <= the entry point of Callee
            blr     x1 <= code for C:Callee():int
            blr     x1
            mov     x0, x19
            ldr     x1, [x19] <= MethodTable
            ldr     x1, [x1, #0x48] <= x1 = a vtable chunk of x0
            ldr     x1, [x1, #0x20] <= x1 = the override for x0
            blr     x1 <= virtual call
            ldr     wzr, [x19] <= null check
            cmp     w0, w1 <= bounds check
            bhs     G_M27646_IG06 <= throw IndexOutOfRangeException
G_M27646_IG05:
            ldp     x19, x20, [sp, #0x60] <= restore x19 and x20
            ldp     fp, lr, [sp], #0x70 <= freeing 112 bytes
            ret     lr <= return
G_M27646_IG06:
            bl      CORINFO_HELP_RNGCHKFAIL <= throw IndexOutOfRangeException
            brk     #0 <= never reached",
    );
    assert_eq!(found[0].instructions[0].bytes, [0xFD, 0x7B, 0xB9, 0xA9]);
    assert_eq!(found[0].instructions[1].offset, Some(4));
}

#[test]
fn an_x86_fragment_with_ids_and_elisions() {
    let found = check(
        "IN0003: 000010 lea      edi, [V07+0x4 ebp-0x30] <= = &InlinedCallFrame
IN0004: 000013 call     CORINFO_HELP_INIT_PINVOKE_FRAME <= initialise
...
IN0008: 000020 mov      byte  ptr [esi+0x08], 0 <= Disabled = 0
IN0009: 000024 call     [Native:Tick():int] <= native call
IN000a: 00002A mov      byte  ptr [esi+0x08], 1 <= Disabled = 1
IN000b: 00002E cmp      dword ptr [0x10203040], 0 <= g_TrapReturningThreads
IN000c: 000035 je       SHORT G_M101_IG05 <= carry on
IN000d: 000037 call     CORINFO_HELP_STOP_FOR_GC <= wait
...
IN0010: 000040 mov      byte  ptr [ebx+0x08], 1
IN0011: 000044 mov      edx, dword ptr [V07+0x8 ebp-0x2C] <= m_Next
IN0012: 000047 mov      dword ptr [esi+0x0C], edx <= Thread.m_pFrame = InlinedCallFrame.m_Next",
    );
    assert_eq!(found[0].platform.isa, crate::target::Isa::X86);
}

#[test]
fn a_constant_names_a_call_only_if_every_path_brings_it() {
    check(
        "G_M1_IG02:
            movz    x1, #0x10      // code for C:A()
            cbz     w0, G_M1_IG04
G_M1_IG03:
            movz    x1, #0x20      // code for C:B()
G_M1_IG04:
            blr     x1",
    );
}

#[test]
fn a_fragment_that_lost_its_line_breaks() {
    let found = listings(
        "G_M7_IG02: ;; offset=0x0008 movz x3, #0x10 // code for C:A():int ldr x3, [x3] blr x3",
    );
    assert_eq!(found[0].instructions[2].comments[0].text(), "code for C:A():int");
}

const SMALL: &str = "; Assembly listing for method C:M() (Tier0)
G_M000_IG01:
       sub      rsp, 16
G_M000_IG02:
       add      rsp, 16
       ret      
; Total bytes of code 9
";

#[test]
fn program_output_is_kept_and_never_read_as_code() {
    let text = format!(
        "call me\nmov it, move it\r\n{}push 3",
        SMALL.replacen("rsp, 16\n", "rsp, 142\n6\n", 1)
    );
    let found = listings(&text);
    assert_eq!((found.len(), found[0].instructions.len()), (1, 3));
    assert_eq!(found[0].instructions[0].comments, [], "the 142 may be 1, and output");
    assert_eq!(annotated(&text, CommentLevel::Off), text);
}

#[test]
fn interleaved_listings_get_a_warning_and_no_comments() {
    let (start, end) = SMALL.split_at(SMALL.find("G_M000_IG02").unwrap());
    let text = [SMALL, start, SMALL, end, SMALL].concat();
    let warnings = ryujit::warnings(&found_in(&text), Path::new("a.asm"));
    assert_eq!(
        warnings.iter().map(|it| it.location.as_ref().unwrap().line).collect::<Vec<_>>(),
        [8]
    );
    let is_explained = |it: &Listing| it.instructions.iter().any(|it| !it.comments.is_empty());
    assert_eq!(
        listings(&text).iter().map(is_explained).collect::<Vec<_>>(),
        [true, false, false, false, true]
    );
    assert_eq!(ryujit::warnings(&found_in(&[start, SMALL].concat()), Path::new("a.asm")), []);
}

#[test]
fn shuffled_and_cut_lines_are_all_kept() {
    let lines: Vec<_> =
        include_str!("tests.rs").lines().map(|it| it.split(" <= ").next().unwrap()).collect();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..300 {
        let start = random.usize(..lines.len());
        let mut chosen: Vec<_> = lines[start..].iter().take(60).copied().collect();
        for _ in 0..random.usize(..12) {
            let (at, other) = (random.usize(..chosen.len()), lines[random.usize(..lines.len())]);
            chosen[at] = if random.bool() {
                other
            } else {
                &chosen[at][..random.usize(..=chosen[at].len())]
            };
        }
        let output = annotated(&chosen.join("\n"), CommentLevel::Full);
        let mut rest = output.lines();
        assert!(
            chosen.iter().all(|line| line.is_empty()
                || rest
                    .any(|it| it.starts_with(line.replace('\t', " ").trim_end()) || it == *line)),
            "{output}"
        );
    }
}
