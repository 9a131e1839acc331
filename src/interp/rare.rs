//! The instructions that are slow or seldom, and the slow paths of some others.
//!
//! The functions here have the contract of [`super::dispatch`].

#![allow(unsafe_op_in_unsafe_fn, reason = "see `dispatch`")]

use super::Interpreter;
use super::code::Pc;
use super::dispatch::Slotted;
use super::ir::{CHECKED_TARGETS, Ir, record};
use super::journal::Kind;
use crate::runtime::{Address, Fault, Object, Runtime, Table, Thrown};
use crate::target::object::TYPED_REFERENCE_TYPE;
use crate::types::Storage;

impl Interpreter<'_> {
    /// Gives the next instruction.
    pub(super) unsafe fn execute_rare(
        &self,
        runtime: &Runtime,
        pc: Pc,
        fp: Address,
    ) -> Result<Pc, Thrown> {
        let frame = self.top.get();
        frame.set_pc(pc.skip(1));
        let slot = |word| fp.plus(pc.number(word));
        let pointer = |word| {
            let pointer = Some(slot(word).read::<Address>()).filter(|pointer| !pointer.is_null());
            pointer.ok_or_else(|| runtime.fault(Fault::NullReference))
        };
        let convert = |value: Option<i128>| {
            let target = CHECKED_TARGETS[pc.number(3)].0;
            let value = value.filter(|value| target.range().contains(value));
            let value = value.ok_or_else(|| runtime.fault(Fault::Overflow))? as i64;
            if target == Storage::U32 {
                (value as u32).put(slot(1))
            } else {
                value.put(slot(1))
            }
            Ok(())
        };
        let block_size = || slot(3).read::<usize>();
        let block = || pointer(1).inspect(|&start| self.save(Kind::Store, start, block_size()));
        match pc.opcode() {
            Ir::conv_ovf_i8 => convert(Some(slot(2).read::<i64>().into()))?,
            Ir::conv_ovf_u8 => convert(Some(slot(2).read::<u64>().into()))?,
            Ir::conv_ovf_r8 => {
                convert(Some(slot(2).read::<f64>()).filter(|x| !x.is_nan()).map(|x| x as i128))?
            }
            Ir::cpblk | Ir::initblk if block_size() == 0 => {}
            Ir::cpblk => block()?.copy_from(pointer(2)?, block_size()),
            Ir::initblk => block()?.fill(slot(2).read(), block_size()),
            Ir::mark_localloc => slot(1).write(self.localloc_top.get()),
            Ir::free_localloc => self.localloc_top.set(slot(1).read()),
            Ir::localloc => self.allocate_local(runtime, slot(2).read()).put(slot(1)),

            Ir::call_interface => {
                let receiver: Object = slot(1).read();
                pc.skip(5).0.write(runtime.resolve_virtual(receiver, pc.operand(2))?);
                pc.skip(3).0.write(receiver.table());
                return Ok(pc);
            }
            Ir::newobj => runtime.new_object(pc.operand(2))?.put(slot(1)),
            Ir::newarr => runtime.new_array(pc.operand(3), slot(2).read())?.put(slot(1)),
            Ir::newarr_md => {
                let slots: &[i64] = slot(1).slice(pc.number(2));
                let arguments: Vec<_> = slots.iter().map(|&slot| slot as i32).collect();
                runtime.construct_array(pc.operand(3), &arguments)?.put(slot(1));
            }
            Ir::box_vt => runtime.box_value(pc.operand(3), slot(2))?.put(slot(1)),
            Ir::box_at => runtime.box_value(pc.operand(3), pointer(2)?)?.put(slot(1)),
            Ir::unbox => runtime.unbox(pc.operand(3), slot(2).read())?.put(slot(1)),
            Ir::unbox_any => runtime.unbox_into(slot(1), pc.operand(3), slot(2).read())?,
            Ir::refanyval => {
                if slot(2).plus(TYPED_REFERENCE_TYPE as usize).read::<usize>()
                    != pc.operand::<usize>(3)
                {
                    return Err(runtime.fault(Fault::InvalidCast));
                }
                slot(2).read::<Address>().put(slot(1));
            }
            Ir::init_class => runtime.initialize(pc.operand::<Table>(1))?,
            Ir::ldvirtftn => {
                pointer(2)?;
                runtime.resolve_virtual(slot(2).read(), pc.operand(3))?.put(slot(1));
            }
            Ir::call_native => {
                if let Some(code) = frame.get().code() {
                    // The function's address lies just above the arguments.
                    self.save_for_native_code(runtime, slot(1)..slot(2));
                    code.native_calls[pc.number(3)].call(runtime, pointer(2)?, slot(1))?;
                }
            }
            Ir::save_exit => self.journal().save_exit(frame, pc.number(1)),
            Ir::save_library_exit => self.journal().save_exit(frame, 0),
            opcode if record::OPCODES.contains(&opcode) => {
                return Ok(self.record_slowly(runtime, pc));
            }
            opcode if opcode.records() => return Ok(self.save_slowly(runtime, pc, fp)),
            Ir::fail => {
                if let Some((fault, message)) =
                    frame.get().code().and_then(|code| code.failure.as_ref())
                {
                    return Err(runtime.fault_with(*fault, message));
                }
            }
            other => unreachable!("{other:?} has no slow path"),
        }
        Ok(pc.skip(pc.opcode().words()))
    }

    fn allocate_local(&self, runtime: &Runtime, size: usize) -> Address {
        let start = self.localloc_top.get();
        if !self.localloc.contains(start, size) {
            runtime.stack_overflow();
        }
        self.localloc_top.set(start.plus(size.next_multiple_of(16)));
        // SAFETY: it lies in the region, above all that is in use.
        unsafe {
            self.save(Kind::Reuse, start, size);
            start.fill(0, size);
        }
        if size == 0 { Address(0) } else { start }
    }
}
