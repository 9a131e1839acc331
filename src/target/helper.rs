//! The runtime's helpers that compiled code calls.

/// A method that [`Helper::DispatchTailCall`] called may use this much room above its return
/// address for the arguments of a further tail call.
pub(crate) const TAIL_CALL_AREA: u32 = 2048;

macro_rules! helpers {
    ($($(#[$doc:meta])* $variant:ident $name:literal;)*) => {
        /// Helpers follow the managed calling convention unless they say otherwise. A "type" is
        /// a MethodTable pointer. Each throws NullReferenceException for a null address.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Helper {
            $($(#[$doc])* $variant,)*
        }

        impl Helper {
            pub const ALL: &[Helper] = &[$(Helper::$variant),*];

            /// As RyuJIT prints it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Helper::$variant => concat!("CORINFO_HELP_", $name),)*
                }
            }
        }
    };
}

helpers! {
    /// `(type) -> object`. For a value type, an empty box.
    NewObject "NEWSFAST";
    /// `(array type, native int length) -> array`
    NewValueArray "NEWARR_1_VC";
    /// `(array type, native int length) -> array`
    NewReferenceArray "NEWARR_1_PTR";
    /// `(array type, int32 count, int32* arguments) -> array`, for any array's constructor.
    NewMultiArray "NEW_MDARR";
    /// `(Nullable type, address of the value) -> object`
    BoxNullable "BOX_NULLABLE";
    /// `(type, object) -> address of the value`
    Unbox "UNBOX";
    /// `(address of the result, Nullable type, object)`
    UnboxNullable "UNBOX_NULLABLE";
    /// `(slot, object)` in the write barrier's registers; see [`super::convention`].
    AssignRef "ASSIGN_REF";
    /// The same, for a slot that may lie outside the heap.
    CheckedAssignRef "CHECKED_ASSIGN_REF";
    /// `(destination, source, size)`, for a struct that holds references.
    BulkWriteBarrier "BULK_WRITEBARRIER";
    /// `(array, native int index, object)`
    ArrayStore "ARRADDR_ST";
    /// `(array, native int index, element type) -> address`
    ElementAddress "LDELEMA_REF";
    /// `(type, object) -> object or null`, like the next three.
    IsInstanceOfClass "ISINSTANCEOFCLASS";
    IsInstanceOfInterface "ISINSTANCEOFINTERFACE";
    IsInstanceOfArray "ISINSTANCEOFARRAY";
    IsInstanceOfAny "ISINSTANCEOFANY";
    /// `(type, object) -> object`, like the next three.
    CastToClass "CHKCASTCLASS";
    CastToInterface "CHKCASTINTERFACE";
    CastToArray "CHKCASTARRAY";
    CastToAny "CHKCASTANY";
    /// `(type, the typedref's address part, its type part) -> address`
    GetRefAny "GETREFANY";
    /// `(object)`
    Throw "THROW";
    /// `()`: throws again the exception of the innermost catch handler that is running.
    Rethrow "RETHROW";
    RangeCheckFail "RNGCHKFAIL";
    Overflow "OVERFLOW";
    DivideByZero "THROWDIVZERO";
    /// `()`: the GS cookie was overwritten.
    FailFast "FAIL_FAST";
    /// `()`: the `break` instruction.
    UserBreakpoint "USER_BREAKPOINT";
    /// `(type)`: runs the static constructor unless it has run or is running.
    InitClass "INITCLASS";
    /// `(field handle) -> address`: where the calling thread has a `[ThreadStatic]` field.
    ThreadStaticAddress "GETSTATICFIELDADDR_TLS";
    /// `(object, declaring type, method handle) -> entry point`
    VirtualFunctionPointer "VIRTUAL_FUNC_PTR";
    /// `(float32, float32) -> float32`
    FloatRemainder "FLTREM";
    /// `(float64, float64) -> float64`
    DoubleRemainder "DBLREM";
    /// `(float64) -> int32`
    DoubleToIntChecked "DBL2INT_OVF";
    /// `(float64) -> uint32`
    DoubleToUIntChecked "DBL2UINT_OVF";
    /// `(float64) -> int64`
    DoubleToLongChecked "DBL2LNG_OVF";
    /// `(float64) -> uint64`
    DoubleToULongChecked "DBL2ULNG_OVF";
    /// `(destination, int32 byte, size)`
    MemSet "MEMSET";
    /// `(destination, size)`
    MemZero "MEMZERO";
    /// `(destination, source, size)`; the two may overlap.
    MemCopy "MEMCPY";
    /// `(InlinedCallFrame*) -> Thread*`: fills in the frame's identifier and its next link.
    InitPInvokeFrame "INIT_PINVOKE_FRAME";
    /// `()`: waits out a collection. Keeps every register.
    StopForGc "STOP_FOR_GC";
    /// `()`: the same, before a native call that does not switch GC mode.
    PollGc "POLL_GC";
    /// Calls a method, with the arguments that it was given itself, from a frame that has
    /// [`TAIL_CALL_AREA`] bytes for stack arguments. The method and the size of its stack
    /// arguments are in the convention's `tail_call_arguments`.
    DispatchTailCall "DISPATCH_TAILCALLS";
    /// x64 only: touches each page from rsp down to r11. Keeps every register.
    StackProbe "STACK_PROBE";
}
