//! The helpers that have no fast path, and the slow paths of the others.

use super::services::method_of;
use super::{Context, Native};
use crate::runtime::tables::field_of_handle;
use crate::runtime::{Address, Fault, MethodTable, Object, Runtime, Thrown};
use crate::target::Helper;
use crate::types::Storage;

fn word(object: impl Into<Option<Object>>) -> usize {
    object.into().map_or(0, |object| object.address().0)
}

impl Native<'_> {
    /// Gives the helper's result, or zero if it has none.
    ///
    /// # Safety
    /// The context holds the arguments that this helper takes.
    #[allow(unsafe_op_in_unsafe_fn, reason = "each arm takes only its own helper's arguments")]
    pub(super) unsafe fn help(
        &self,
        runtime: &Runtime,
        context: &Context,
        helper: Helper,
    ) -> Result<usize, Thrown> {
        use Helper::*;
        let argument = |index| context.argument(index).get();
        let table = |index| MethodTable::at(argument(index));
        let object = |index| Object::at(Address(argument(index)));
        let fail = |fault| Err(runtime.fault(fault));
        let required = |index| object(index).ok_or_else(|| runtime.fault(Fault::NullReference));
        let pointer = |index| match Address(argument(index)) {
            address if address.is_null() => Err(runtime.fault(Fault::NullReference)),
            address => Ok(address),
        };
        let truncate = |to: Storage| {
            let value = f64::from_bits(context[self.convention.float_arguments[0]].get() as u64);
            match value as i128 {
                whole if value.is_nan() || !to.range().contains(&whole) => fail(Fault::Overflow),
                whole if to.size() == Some(4) => Ok(whole as u32 as usize),
                whole => Ok(whole as usize),
            }
        };
        if matches!(helper, NewObject | NewValueArray | NewReferenceArray) {
            context.clear_dead_registers(2);
        }
        match helper {
            NewObject => runtime.new_object(table(0)).map(word),
            NewValueArray | NewReferenceArray => {
                runtime.new_array(table(0), argument(1) as i64).map(word)
            }
            NewMultiArray => {
                let bounds = Address(argument(2)).slice(argument(1) as u32 as usize);
                runtime.construct_array(table(0), bounds).map(word)
            }
            BoxNullable => runtime.box_value(table(0), pointer(1)?).map(word),
            Unbox => runtime.unbox(table(0), object(1)).map(|value| value.0),
            UnboxNullable => runtime.unbox_into(pointer(0)?, table(1), object(2)).map(|()| 0),
            ArrayStore => {
                let (array, value) = (required(0)?, object(2));
                array.table().element.inspect(|to| self.remember_cast(runtime, value, to));
                if !runtime.can_store(array, value) {
                    return fail(Fault::ArrayTypeMismatch);
                }
                array.element(argument(1)).write(value);
                Ok(0)
            }
            // The fast path takes every case but a wrong type.
            ElementAddress => fail(Fault::ArrayTypeMismatch),
            IsInstanceOfClass | IsInstanceOfInterface | IsInstanceOfArray | IsInstanceOfAny => {
                self.remember_cast(runtime, object(1), table(0));
                Ok(word(runtime.as_instance(table(0), object(1))))
            }
            CastToClass | CastToInterface | CastToArray | CastToAny => {
                self.remember_cast(runtime, object(1), table(0));
                runtime.cast(table(0), object(1)).map(word)
            }
            GetRefAny if argument(0) == argument(2) => Ok(argument(1)),
            GetRefAny => fail(Fault::InvalidCast),
            Throw => Err(Thrown(required(0)?)),
            RangeCheckFail => fail(Fault::IndexOutOfRange),
            Overflow => fail(Fault::Overflow),
            DivideByZero => fail(Fault::DivideByZero),
            FailFast => runtime.fatal("A localloc buffer was overrun: the GS cookie has changed."),
            InitClass => runtime.initialize(table(0)).map(|()| 0),
            // A program has one thread, whose copy is the only one.
            ThreadStaticAddress => {
                let field = field_of_handle(argument(0)).expect("compiled code passes a FieldDesc");
                Ok(runtime.static_address(field).0)
            }
            VirtualFunctionPointer => runtime.resolve_virtual(required(0)?, method_of(argument(2))),
            DoubleToIntChecked => truncate(Storage::I32),
            DoubleToUIntChecked => truncate(Storage::U32),
            DoubleToLongChecked => truncate(Storage::I64),
            DoubleToULongChecked => truncate(Storage::U64),
            // No debugger is attached, and no other thread can be collecting.
            UserBreakpoint | StopForGc | PollGc => Ok(context.result().get()),
            Rethrow | AssignRef | CheckedAssignRef | BulkWriteBarrier | FloatRemainder
            | DoubleRemainder | MemSet | MemZero | MemCopy | InitPInvokeFrame
            | DispatchTailCall | StackProbe => unreachable!("{helper:?} has no slow path"),
        }
    }
}
