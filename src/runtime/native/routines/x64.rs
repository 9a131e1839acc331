//! The routines for x64.

use super::*;
use crate::target::convention::x64::{RAX, RSP};

pub(super) type Relocation = dynasmrt::x64::X64Relocation;

impl Writer {
    pub(super) fn switches(&mut self) {
        let integers = || (0..16).map(Reg).filter(|&reg| reg != RAX && reg != RSP);
        let vectors = || (0..8).map(Reg::vector);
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

    /// Takes the size in ecx and the type in rdi, and leaves the object in rax.
    fn bump(&mut self, slow: DynamicLabel) {
        code!(self
            ; cmp rcx, QUICK_SIZE as i32
            ; ja =>slow
            ; add ecx, 15
            ; and ecx, -16
            ; mov rdx, [->start + thread(RUNS)]
            ; mov rax, [rdx + rcx]
            ; cmp rax, [rdx + rcx + 8]
            ; jae =>slow
            ; lea r8, [rax + rcx]
            ; mov [rdx + rcx], r8
            ; mov [rax], rdi
        );
    }

    pub(super) fn allocation(&mut self) {
        let slow = self.fast_path(&[Helper::NewObject]);
        code!(self; mov ecx, [BYTE rdi + BASE_SIZE as i8]);
        self.bump(slow);
        code!(self; ret);

        let slow = self.fast_path(&[Helper::NewValueArray, Helper::NewReferenceArray]);
        code!(self
            ; cmp rsi, QUICK_SIZE as i32
            ; ja =>slow
            ; mov ecx, [BYTE rdi + COMPONENT_SIZE as i8]
            ; imul rcx, rsi
            ; add rcx, object::ARRAY_ELEMENTS + crate::runtime::allocation::END_PADDING as i32
        );
        self.bump(slow);
        code!(self
            ; mov [rax + object::ARRAY_LENGTH], esi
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
        let slow = self.fast_path(&[helper]);
        code!(self
            ; mov rax, rsi
            ; test rsi, rsi
            ; jz BYTE >done
            ; mov rcx, [rsi]
            ; next:
            ; cmp rcx, rdi
            ; jne BYTE >parent
            ; done:
            ; ret
            ; parent:
            ; mov rcx, [BYTE rcx + PARENT as i8]
            ; test rcx, rcx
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
        let slow = self.fast_path(helpers);
        code!(self
            ; test rsi, rsi
            ; jz >done
            ; mov rax, [rsi]
        );
        self.probe(7, slow);
        code!(self
            ; test r10d, r10d
            ; jz BYTE >refused
            ; done:
            ; mov rax, rsi
            ; ret
            ; refused:
        );
        self.cast_failure(throws, slow);
    }

    /// Checks the array in rdi and the index in rsi, and leaves the type of the elements in rcx.
    fn check_index(&mut self) {
        let out_of_range = self.label(Entry::Service(Service::Helper(Helper::RangeCheckFail)));
        code!(self
            ; mov eax, [rdi + object::ARRAY_LENGTH]
            ; cmp rsi, rax
            ; jae =>out_of_range
            ; mov rcx, [rdi]
            ; mov rcx, [BYTE rcx + ELEMENT as i8]
        );
    }

    pub(super) fn object_access(&mut self) {
        // The collector has no generations, so there is nothing to record.
        self.fast_path(&[Helper::AssignRef, Helper::CheckedAssignRef]);
        code!(self; mov [rdi], rsi; ret);

        let slow = self.fast_path(&[Helper::Unbox]);
        code!(self
            ; cmp rdi, [rsi]
            ; jne =>slow
            ; lea rax, [rsi + object::BOX_VALUE]
            ; ret
        );

        let slow = self.fast_path(&[Helper::ElementAddress]);
        self.check_index();
        code!(self
            ; cmp rcx, rdx
            ; jne =>slow
            ; lea rax, [rdi + rsi * 8 + object::ARRAY_ELEMENTS]
            ; ret
        );

        let slow = self.fast_path(&[Helper::ArrayStore]);
        self.check_index();
        code!(self
            ; test rdx, rdx
            ; jz BYTE >store
            ; mov rax, [rdx]
            ; cmp rax, rcx
            ; jne BYTE >derived
            ; store:
            ; mov [rdi + rsi * 8 + object::ARRAY_ELEMENTS], rdx
            ; ret
            ; derived:
        );
        self.probe(1, slow);
        code!(self
            ; test r10d, r10d
            ; jnz <store
            ; jmp =>slow
        );
    }

    pub(super) fn cached_dispatch(&mut self) {
        let miss = self.label(Entry::Service(Service::ResolveInterface));
        self.begin(&[Entry::CachedDispatch]);
        // The arguments leave only two registers free, so the key is read twice.
        code!(self
            ; mov rax, [rdi]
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
        self.fast_path(&[Helper::MemZero]);
        code!(self; mov rdx, rsi; xor esi, esi);
        self.bind(Entry::FastPath(Helper::MemSet));
        code!(self; test rdx, rdx; jz >empty; cmp [rdi], al);
        self.jump_far(libc::memset as *const ());

        self.fast_path(&[Helper::MemCopy, Helper::BulkWriteBarrier]);
        code!(self; test rdx, rdx; jz >empty; cmp [rdi], al; cmp [rsi], al);
        self.jump_far(libc::memmove as *const ());
        code!(self; empty:; ret);
    }

    pub(super) fn frames(&mut self) {
        self.fast_path(&[Helper::InitPInvokeFrame]);
        code!(self
            ; lea rax, [->start + THREAD]
            ; mov QWORD [rdi], INLINED_CALL_FRAME_ID
            ; mov rcx, [rax + FRAME as i32]
            ; mov [rdi + inlined_call_frame::NEXT], rcx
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
        code!(self
            ; push rbp
            ; mov rbp, rsp
            ; sub rsp, TAIL_CALL_AREA as i32
            ; next:
            ; sub r10d, 8
            ; jb BYTE >copied
            ; vmovq xmm8, QWORD [rbp + r10 + 16]
            ; vmovq QWORD [rsp + r10], xmm8
            ; jmp BYTE <next
            ; copied:
            ; call rax
        );
        self.bind(Entry::TailCallReturn);
        code!(self; mov rsp, rbp; pop rbp; ret);
    }
}
