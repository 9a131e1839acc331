//! The routines for ARM64.

use super::*;
use crate::runtime::allocation::END_PADDING;
use crate::target::convention::arm64::{LR, SP};

pub(super) type Relocation = dynasmrt::aarch64::Aarch64Relocation;

/// x19 to x30, and d8 to d15.
const HOST_SAVE_AREA: u32 = 20 * 8;

impl Writer {
    pub(super) fn switches(&mut self) {
        // Of each pair, the first. x16 and x17 are the switch's own.
        let integers = || (0..30).step_by(2).filter(|&number| number != 16).map(Reg);
        let vectors = || (0..16).step_by(2).map(Reg::vector);
        let host_integers = || (19..31u8).step_by(2).zip((0..).step_by(16));
        let host_vectors = || (8..16u8).step_by(2).zip((96..).step_by(16));
        self.begin(&[Entry::Resume]);
        code!(self; sub sp, sp, HOST_SAVE_AREA);
        host_integers().for_each(|(n, at)| code!(self; stp X(n), X(n + 1), [sp, at]));
        host_vectors().for_each(|(n, at)| code!(self; stp D(n), D(n + 1), [sp, at]));
        code!(self
            ; adr x16, ->start + THREAD
            ; mov x17, sp
            ; str x17, [x16, HOST_SP as u32]
            ; str x0, [x16, CONTEXT as u32]
            ; mov x16, x0
        );
        integers().for_each(|reg| code!(self; ldp X(reg.0), X(reg.0 + 1), [x16, saved(reg)]));
        for (n, at) in vectors().map(|reg| (reg.number(), saved(reg))) {
            code!(self; ldp D(n), D(n + 1), [x16, at]);
        }
        const _: () = assert!(saved(SP) == saved(LR) + 8);
        code!(self
            ; ldp x30, x17, [x16, saved(LR)]
            ; mov sp, x17
            ; ldr x16, [x16, Context::PC as u32]
            ; ret x16

            ; ->suspend:
            ; adr x16, ->start + THREAD
            ; str w17, [x16, REQUEST as u32]
            ; ldr x16, [x16, CONTEXT as u32]
            ; mov x17, sp
            ; stp x30, x17, [x16, saved(LR)]
            ; str x30, [x16, Context::PC as u32]
        );
        integers().for_each(|reg| code!(self; stp X(reg.0), X(reg.0 + 1), [x16, saved(reg)]));
        for (n, at) in vectors().map(|reg| (reg.number(), saved(reg))) {
            code!(self; stp D(n), D(n + 1), [x16, at]);
        }
        code!(self; ldr x17, ->start + thread(HOST_SP); mov sp, x17);
        host_integers().for_each(|(n, at)| code!(self; ldp X(n), X(n + 1), [sp, at]));
        host_vectors().for_each(|(n, at)| code!(self; ldp D(n), D(n + 1), [sp, at]));
        code!(self; add sp, sp, HOST_SAVE_AREA; br x30);
        for (number, service) in (0u32..).zip(Service::all()) {
            self.bind(Entry::Service(service));
            code!(self; movz w17, number; b ->suspend);
        }
    }

    /// Takes the size in x9 and the type in x0, and leaves the object in x0.
    fn bump(&mut self, slow: DynamicLabel) {
        code!(self
            ; cmp x9, QUICK_SIZE as u32
            ; b.hi =>slow
            ; add x9, x9, 15
            ; and x9, x9, 0xFFFF_FFFF_FFFF_FFF0
            ; ldr x10, ->start + thread(RUNS)
            ; add x10, x10, x9
            ; ldp x12, x13, [x10]
            ; cmp x12, x13
            ; b.hs =>slow
            ; add x9, x12, x9
            ; str x9, [x10]
            ; str x0, [x12]
            ; mov x0, x12
        );
    }

    pub(super) fn allocation(&mut self) {
        let slow = self.fast_path(&[Helper::NewObject]);
        code!(self; ldr w9, [x0, BASE_SIZE as u32]);
        self.bump(slow);
        code!(self; ret);

        let slow = self.fast_path(&[Helper::NewValueArray, Helper::NewReferenceArray]);
        code!(self
            ; cmp x1, QUICK_SIZE as u32
            ; b.hi =>slow
            ; ldr w9, [x0, COMPONENT_SIZE as u32]
            ; mul x9, x9, x1
            ; add x9, x9, object::ARRAY_ELEMENTS as u32 + END_PADDING as u32
        );
        self.bump(slow);
        code!(self; str w1, [x0, object::ARRAY_LENGTH as u32]; ret);
    }

    fn cast_failure(&mut self, throws: bool, slow: DynamicLabel) {
        match throws {
            true => code!(self; b =>slow),
            false => code!(self; mov x0, xzr; ret),
        }
    }

    pub(super) fn class_cast(&mut self, helper: Helper, throws: bool) {
        let slow = self.fast_path(&[helper]);
        code!(self
            ; cbz x1, >done
            ; ldr x9, [x1]
            ; next:
            ; cmp x9, x0
            ; b.ne >parent
            ; done:
            ; mov x0, x1
            ; ret
            ; parent:
            ; ldr x9, [x9, PARENT as u32]
            ; cbnz x9, <next
        );
        self.cast_failure(throws, slow);
    }

    /// Looks up the MethodTable in x9 with the key in x10, and leaves the answer in x12.
    fn probe(&mut self, miss: DynamicLabel) {
        code!(self
            ; add x12, x9, x10, lsl 2
            ; lsl x12, x12, 1
            ; and x12, x12, Cache::OFFSET_MASK as u64
            ; ldr x13, ->start + thread(CACHE)
            ; add x12, x13, x12
            ; ldp x13, x14, [x12]
            ; cmp x13, x9
            ; ccmp x14, x10, 0, eq
            ; b.ne =>miss
            ; ldr x12, [x12, 16]
        );
    }

    pub(super) fn cached_cast(&mut self, helpers: &[Helper], throws: bool) {
        let slow = self.fast_path(helpers);
        code!(self; cbz x1, >done; ldr x9, [x1]; mov x10, x0);
        self.probe(slow);
        code!(self
            ; cbz x12, >refused
            ; done:
            ; mov x0, x1
            ; ret
            ; refused:
        );
        self.cast_failure(throws, slow);
    }

    /// Checks the array in x0 and the index in x1. Leaves the type of the elements in x10, and the
    /// element's address in x15.
    fn check_index(&mut self) {
        let out_of_range = self.label(Entry::Service(Service::Helper(Helper::RangeCheckFail)));
        code!(self
            ; ldr w9, [x0, object::ARRAY_LENGTH as u32]
            ; cmp x1, x9
            ; b.hs =>out_of_range
            ; ldr x10, [x0]
            ; ldr x10, [x10, ELEMENT as u32]
            ; add x15, x0, x1, lsl 3
            ; add x15, x15, object::ARRAY_ELEMENTS as u32
        );
    }

    pub(super) fn object_access(&mut self) {
        // The collector has no generations, so there is nothing to record.
        self.fast_path(&[Helper::AssignRef, Helper::CheckedAssignRef]);
        code!(self; str x15, [x14]; ret);

        let slow = self.fast_path(&[Helper::Unbox]);
        code!(self
            ; ldr x9, [x1]
            ; cmp x9, x0
            ; b.ne =>slow
            ; add x0, x1, object::BOX_VALUE as u32
            ; ret
        );

        let slow = self.fast_path(&[Helper::ElementAddress]);
        self.check_index();
        code!(self; cmp x10, x2; b.ne =>slow; mov x0, x15; ret);

        let slow = self.fast_path(&[Helper::ArrayStore]);
        self.check_index();
        code!(self
            ; cbz x2, >store
            ; ldr x9, [x2]
            ; cmp x9, x10
            ; b.ne >derived
            ; store:
            ; str x2, [x15]
            ; ret
            ; derived:
        );
        self.probe(slow);
        code!(self; cbnz x12, <store; b =>slow);
    }

    pub(super) fn cached_dispatch(&mut self) {
        let miss = self.label(Entry::Service(Service::ResolveInterface));
        self.begin(&[Entry::CachedDispatch]);
        code!(self; ldr x9, [x0]; ldr x10, [x11, CELL_METHOD as u32]);
        self.probe(miss);
        code!(self; br x12);
    }

    pub(super) fn jump_far(&mut self, function: *const ()) {
        code!(self; ldr x16, >address; br x16; address:; .u64 function as u64);
    }

    /// A null address must fault here, not in the C library.
    pub(super) fn blocks(&mut self) {
        self.fast_path(&[Helper::MemZero]);
        code!(self; mov x2, x1; mov x1, xzr);
        self.bind(Entry::FastPath(Helper::MemSet));
        code!(self; cbz x2, >empty; ldrb wzr, [x0]);
        self.jump_far(self.library().fill);

        self.fast_path(&[Helper::MemCopy, Helper::BulkWriteBarrier]);
        code!(self; cbz x2, >empty; ldrb wzr, [x0]; ldrb wzr, [x1]);
        self.jump_far(self.library().copy);
        code!(self; empty:; ret);
    }

    pub(super) fn frames(&mut self) {
        const _: () = assert!(inlined_call_frame::NEXT == 8);
        self.fast_path(&[Helper::InitPInvokeFrame]);
        code!(self
            ; movz x9, INLINED_CALL_FRAME_ID as u32
            ; ldr x10, ->start + thread(FRAME)
            ; stp x9, x10, [x0]
            ; adr x0, ->start + THREAD
            ; ret
        );

        self.fast_path(&[Helper::DispatchTailCall]);
        code!(self
            ; stp x29, x30, [sp, -16]!
            ; mov x29, sp
            ; sub sp, sp, TAIL_CALL_AREA
            ; add x17, x29, 16
            ; next:
            ; subs w10, w10, 8
            ; b.lo >copied
            ; ldr x16, [x17, x10]
            ; str x16, [sp, x10]
            ; b <next
            ; copied:
            ; blr x9
        );
        self.bind(Entry::TailCallReturn);
        code!(self; mov sp, x29; ldp x29, x30, [sp], 16; ret);
    }
}
