//! The routines for x64.

use super::*;
use crate::target::convention::x64::{RAX, RSP};

pub(super) type Relocation = dynasmrt::x64::X64Relocation;

impl Writer {
    /// The numbers of the first four argument registers. No helper with a fast path takes a fourth,
    /// so that is spare, as are rax, r10 and r11.
    fn registers(&self) -> [u8; 4] {
        [0, 1, 2, 3].map(|position| self.convention.integer_arguments[position].0)
    }

    pub(super) fn switches(&mut self) {
        let integers = || (0..16).map(Reg).filter(|&reg| reg != RAX && reg != RSP);
        let convention = self.convention;
        let kept = convention.callee_saved.iter().filter(|reg| reg.is_vector());
        let vectors = || convention.float_arguments.iter().copied().chain(kept.clone());
        self.begin(&[Entry::Resume]);
        code!(self
            ; push rax; push rbx; push rbp; push r12; push r13; push r14; push r15
            ; mov [->start + thread(HOST_SP)], rsp
            ; mov [->start + thread(CONTEXT)], rdi
            ; mov rax, rdi
        );
        integers().for_each(|reg| code!(self; mov Rq(reg.0), [rax + saved(reg)]));
        vectors().for_each(|reg| code!(self; vmovq Rx(reg.number()), QWORD [rax + saved(reg)]));
        code!(self
            ; mov rsp, [rax + saved(RSP)]
            ; push QWORD [rax + Context::PC as i32]
            ; mov rax, [rax + saved(RAX)]
            ; ret

            ; ->suspend:
            ; push rax
            ; mov rax, [->start + thread(CONTEXT)]
            ; pop QWORD [rax + saved(RAX)]
            ; pop QWORD [rax + Context::PC as i32]
            ; mov [rax + saved(RSP)], rsp
        );
        integers().for_each(|reg| code!(self; mov [rax + saved(reg)], Rq(reg.0)));
        vectors().for_each(|reg| code!(self; vmovq QWORD [rax + saved(reg)], Rx(reg.number())));
        code!(self
            ; mov rsp, [->start + thread(HOST_SP)]
            ; pop r15; pop r14; pop r13; pop r12; pop rbp; pop rbx; pop rax
            ; jmp rax
        );
        for (number, service) in (0..).zip(Service::all()) {
            self.bind(Entry::Service(service));
            if service.is_returned_to() {
                code!(self; push rax);
            }
            code!(self
                ; mov DWORD [->start + thread(REQUEST)], number
                ; jmp ->suspend
            );
        }
    }

    /// Takes the size in `spare` and the type in `first`, and leaves the object in rax.
    fn bump(&mut self, slow: DynamicLabel) {
        let [first, _, third, spare] = self.registers();
        code!(self
            ; cmp Rq(spare), QUICK_SIZE as i32
            ; ja =>slow
            ; add Rd(spare), 15
            ; and Rd(spare), -16
            ; mov Rq(third), [->start + thread(RUNS)]
            ; mov rax, [Rq(third) + Rq(spare)]
            ; cmp rax, [Rq(third) + Rq(spare) + 8]
            ; jae =>slow
            ; lea r10, [rax + Rq(spare)]
            ; mov [Rq(third) + Rq(spare)], r10
            ; mov [rax], Rq(first)
        );
    }

    pub(super) fn allocation(&mut self) {
        let [first, second, _, spare] = self.registers();
        let slow = self.fast_path(&[Helper::NewObject]);
        code!(self; mov Rd(spare), [BYTE Rq(first) + BASE_SIZE as i8]);
        self.bump(slow);
        code!(self; ret);

        let slow = self.fast_path(&[Helper::NewValueArray, Helper::NewReferenceArray]);
        code!(self
            ; cmp Rq(second), QUICK_SIZE as i32
            ; ja =>slow
            ; mov Rd(spare), [BYTE Rq(first) + COMPONENT_SIZE as i8]
            ; imul Rq(spare), Rq(second)
            ; add Rq(spare), object::ARRAY_ELEMENTS + crate::runtime::allocation::END_PADDING as i32
        );
        self.bump(slow);
        code!(self
            ; mov [rax + object::ARRAY_LENGTH], Rd(second)
            ; ret
        );
    }

    fn cast_failure(&mut self, throws: bool, slow: DynamicLabel) {
        match throws {
            true => code!(self; jmp =>slow),
            false => code!(self; xor eax, eax; ret),
        }
    }

    pub(super) fn class_cast(&mut self, helper: Helper, throws: bool) {
        let [first, second, _, spare] = self.registers();
        let slow = self.fast_path(&[helper]);
        code!(self
            ; mov rax, Rq(second)
            ; test Rq(second), Rq(second)
            ; jz BYTE >done
            ; mov Rq(spare), [Rq(second)]
            ; next:
            ; cmp Rq(spare), Rq(first)
            ; jne BYTE >parent
            ; done:
            ; ret
            ; parent:
            ; mov Rq(spare), [BYTE Rq(spare) + PARENT as i8]
            ; test Rq(spare), Rq(spare)
            ; jnz BYTE <next
        );
        self.cast_failure(throws, slow);
    }

    /// Looks up the MethodTable in rax with the key in a register, and leaves the answer in r10.
    fn probe(&mut self, key: u8, miss: DynamicLabel) {
        code!(self
            ; lea r10, [rax + Rq(key) * 4]
            ; add r10d, r10d
            ; and r10d, Cache::OFFSET_MASK as i32
            ; add r10, [->start + thread(CACHE)]
            ; cmp rax, [r10]
            ; jne =>miss
            ; cmp Rq(key), [r10 + 8]
            ; jne =>miss
            ; mov r10, [r10 + 16]
        );
    }

    pub(super) fn cached_cast(&mut self, helpers: &[Helper], throws: bool) {
        let [first, second, _, _] = self.registers();
        let slow = self.fast_path(helpers);
        code!(self
            ; test Rq(second), Rq(second)
            ; jz >done
            ; mov rax, [Rq(second)]
        );
        self.probe(first, slow);
        code!(self
            ; test r10d, r10d
            ; jz BYTE >refused
            ; done:
            ; mov rax, Rq(second)
            ; ret
            ; refused:
        );
        self.cast_failure(throws, slow);
    }

    /// Checks the array in `first` and the index in `second`, and leaves the elements' type in `spare`.
    fn check_index(&mut self) {
        let [first, second, _, spare] = self.registers();
        let out_of_range = self.label(Entry::Service(Service::Helper(Helper::RangeCheckFail)));
        code!(self
            ; mov eax, [Rq(first) + object::ARRAY_LENGTH]
            ; cmp Rq(second), rax
            ; jae =>out_of_range
            ; mov Rq(spare), [Rq(first)]
            ; mov Rq(spare), [BYTE Rq(spare) + ELEMENT as i8]
        );
    }

    pub(super) fn object_access(&mut self) {
        let [first, second, third, spare] = self.registers();
        // The collector has no generations, so there is nothing to record.
        self.fast_path(&[Helper::AssignRef, Helper::CheckedAssignRef]);
        code!(self; mov [Rq(first)], Rq(second); ret);

        let slow = self.fast_path(&[Helper::Unbox]);
        code!(self
            ; cmp Rq(first), [Rq(second)]
            ; jne =>slow
            ; lea rax, [Rq(second) + object::BOX_VALUE]
            ; ret
        );

        let slow = self.fast_path(&[Helper::ElementAddress]);
        self.check_index();
        code!(self
            ; cmp Rq(spare), Rq(third)
            ; jne =>slow
            ; lea rax, [Rq(first) + Rq(second) * 8 + object::ARRAY_ELEMENTS]
            ; ret
        );

        let slow = self.fast_path(&[Helper::ArrayStore]);
        self.check_index();
        code!(self
            ; test Rq(third), Rq(third)
            ; jz BYTE >store
            ; mov rax, [Rq(third)]
            ; cmp rax, Rq(spare)
            ; jne BYTE >derived
            ; store:
            ; mov [Rq(first) + Rq(second) * 8 + object::ARRAY_ELEMENTS], Rq(third)
            ; ret
            ; derived:
        );
        self.probe(spare, slow);
        code!(self
            ; test r10d, r10d
            ; jnz <store
            ; jmp =>slow
        );
    }

    pub(super) fn cached_dispatch(&mut self) {
        let [first, _, _, _] = self.registers();
        let miss = self.label(Entry::Service(Service::ResolveInterface));
        self.begin(&[Entry::CachedDispatch]);
        // The arguments leave only two registers free, so the key is read twice.
        code!(self
            ; mov rax, [Rq(first)]
            ; mov r10, [BYTE r11 + CELL_METHOD as i8]
            ; lea r10, [rax + r10 * 4]
            ; add r10d, r10d
            ; and r10d, Cache::OFFSET_MASK as i32
            ; add r10, [->start + thread(CACHE)]
            ; cmp rax, [r10]
            ; jne =>miss
            ; mov rax, [BYTE r11 + CELL_METHOD as i8]
            ; cmp rax, [r10 + 8]
            ; jne =>miss
            ; jmp QWORD [r10 + 16]
        );
    }

    pub(super) fn jump_far(&mut self, function: *const ()) {
        code!(self; mov rax, QWORD function as i64; jmp rax);
    }

    /// A null address must fault here, not in the C library.
    pub(super) fn blocks(&mut self) {
        let [first, second, third, _] = self.registers();
        self.fast_path(&[Helper::MemZero]);
        code!(self; mov Rq(third), Rq(second); xor Rd(second), Rd(second));
        self.bind(Entry::FastPath(Helper::MemSet));
        code!(self; test Rq(third), Rq(third); jz >empty; cmp [Rq(first)], al);
        self.jump_far(self.library().fill);

        self.fast_path(&[Helper::MemCopy, Helper::BulkWriteBarrier]);
        code!(self; test Rq(third), Rq(third); jz >empty; cmp [Rq(first)], al; cmp [Rq(second)], al);
        self.jump_far(self.library().copy);
        code!(self; empty:; ret);
    }

    pub(super) fn frames(&mut self) {
        let [first, _, _, spare] = self.registers();
        self.fast_path(&[Helper::InitPInvokeFrame]);
        code!(self
            ; lea rax, [->start + THREAD]
            ; mov QWORD [Rq(first)], INLINED_CALL_FRAME_ID
            ; mov Rq(spare), [rax + FRAME as i32]
            ; mov [Rq(first) + inlined_call_frame::NEXT], Rq(spare)
            ; ret
        );

        self.fast_path(&[Helper::StackProbe]);
        code!(self
            ; push rax
            ; mov rax, rsp
            ; next:
            ; test [rax], al
            ; sub rax, 0x1000
            ; cmp rax, r11
            ; ja BYTE <next
            ; test [r11], al
            ; pop rax
            ; ret
        );

        self.fast_path(&[Helper::DispatchTailCall]);
        let vector = self.convention.spare_vector().number();
        code!(self
            ; push rbp
            ; mov rbp, rsp
            ; sub rsp, TAIL_CALL_AREA as i32
            ; next:
            ; sub r10d, 8
            ; jb BYTE >copied
            ; vmovq Rx(vector), QWORD [rbp + r10 + 16]
            ; vmovq QWORD [rsp + r10], Rx(vector)
            ; jmp BYTE <next
            ; copied:
            ; call rax
        );
        self.bind(Entry::TailCallReturn);
        code!(self; mov rsp, rbp; pop rbp; ret);
    }
}
