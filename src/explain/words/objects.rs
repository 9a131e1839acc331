//! Objects and types: handles, strings, statics, fields, allocation, barriers and casts.

use super::offset;
use crate::listing::comment::*;
use crate::printable::quoted;

impl ObjectNote {
    pub(super) fn kind(&self) -> CommentKind {
        use ObjectNote::*;
        match self {
            Handle { .. } => CommentKind::Handle,
            String { .. } => CommentKind::String,
            Static { .. }
            | StaticData { .. }
            | ThreadStatic { .. }
            | InitCheck { .. }
            | InitCall { .. } => CommentKind::Static,
            Field { .. }
            | Fence { .. }
            | Thread(_)
            | UnknownField { .. }
            | Length { .. }
            | Element { .. }
            | BoxedValue { .. } => CommentKind::Field,
            NewObject { .. } | NewArray { .. } | Box { .. } => CommentKind::Alloc,
            Barrier { .. } | BarrierSlot | BarrierValue | BulkBarrier { .. } | NoBarrier { .. } => {
                CommentKind::Barrier
            }
            ArrayStore
            | ElementAddress { .. }
            | Cast { .. }
            | ExactCast { .. }
            | Unbox { .. }
            | UnboxInLine { .. }
            | TypedRefValue { .. }
            | Conversion(_) => CommentKind::Cast,
        }
    }

    pub(super) fn text(&self) -> String {
        match self {
            Self::Handle { kind: HandleKind::Type, name } => format!(
                "MethodTable of {name}\nThe runtime's description of the type. Every instance begins \
                 with this address."
            ),
            Self::Handle { kind: HandleKind::TypeObject, name } => format!(
                "typeof({name})\nA type has one System.Type object, which never moves, so its \
                 address is a constant."
            ),
            Self::Handle { kind: HandleKind::Method, name } => format!("MethodDesc of {name}"),
            Self::Handle { kind: HandleKind::Field, name } => format!("FieldDesc of {name}"),
            Self::Handle { kind: HandleKind::EntryPoint, name } => format!(
                "entry point of {name}\nThe address of its precode, a small stub that stays valid \
                 whether or not the method is compiled yet."
            ),
            Self::Handle { kind: HandleKind::VarargCookie, name } => format!(
                "vararg cookie for {name}\nA hidden argument that describes the call. .NET runs \
                 vararg methods only on Windows."
            ),
            Self::String { text } => format!(
                "{}\nA string literal is allocated once and never moves, so its address is a constant.",
                quoted(text)
            ),
            Self::Fence { after_load: true } => "volatile read: no later access may pass it\nThis \
                processor reorders memory accesses. So the load is one that acquires, or else \
                a barrier follows it."
                .into(),
            Self::Fence { after_load: false } => {
                "volatile write: earlier accesses come first\nThis \
                processor reorders memory accesses. So the store is one that releases, or else \
                a barrier precedes it."
                    .into()
            }
            Self::StaticData { field } => format!("the static {field}"),
            Self::Thread(note) => note.text().into(),
            Self::ThreadStatic { field } => format!(
                "this thread's address of {field}\nEach thread has a copy of a [ThreadStatic] field, \
                 so its address is looked up. RyuJIT does most of that in line, through the \
                 system's thread-local storage."
            ),
            Self::Static { field } => {
                format!(
                    "address of the static {field}\nA static field never moves, so its address is a constant."
                )
            }
            Self::InitCheck { class, before_field_init } => format!(
                "has the static constructor of {class} run?\n{}",
                match before_field_init {
                    true =>
                        "The class is beforefieldinit, so it is due by the first use of a static field.",
                    false =>
                        "The class is not beforefieldinit, so it is due exactly at the first \
                        use of a static member or a constructor.",
                }
            ),
            Self::InitCall { class } => {
                format!(
                    "run the static constructor of {class}\nIt sets the flag, so this path is rarely taken."
                )
            }
            Self::Field { field, offset: at, in_object: true } => format!(
                "field {field} at {}\nThe offset counts from the object's MethodTable pointer, which \
                 takes the first 8 bytes.",
                offset(*at)
            ),
            Self::Field { field, offset: at, .. } => format!("field {field} at {}", offset(*at)),
            Self::UnknownField { field } => format!(
                "field {field} (unresolved)\nNo loaded assembly defines it, so the offset is made \
                 up. Pass its assembly with -r to see the real one."
            ),
            Self::Length { of_string } => {
                format!("{} length at +0x08", if *of_string { "string" } else { "array" })
            }
            Self::Element { size } => format!(
                "array element at +0x10 + {size}*index\nThe elements follow the MethodTable pointer \
                 and the length."
            ),
            Self::BoxedValue { ty } => format!("the boxed {ty} at +0x08"),
            Self::NewObject { class, bytes } => format!(
                "allocate {class}\nThe helper returns {} zeroed, with its MethodTable set. The \
                 constructor is a separate step.",
                bytes.map_or("the object".into(), |bytes| format!("an object of {bytes} bytes,"))
            ),
            Self::NewArray { array } => format!(
                "allocate {array}\nThe helper checks the length, and returns the array with its \
                 elements zeroed."
            ),
            Self::Box { ty } => {
                format!("box {ty}\nAllocates an object on the heap for a copy of the value.")
            }
            Self::Barrier { checked } => format!(
                "store a reference, with a write barrier\nA generational collector must learn when \
                 an old object comes to point at a young one, so reference stores go through a helper.{}",
                if *checked {
                    " This address may not be on the heap, so the checked helper tests that first."
                } else {
                    ""
                }
            ),
            Self::BarrierSlot => "address of the slot, for the write barrier".into(),
            Self::BarrierValue => "the reference to store, for the write barrier".into(),
            Self::BulkBarrier { ty } => {
                format!(
                    "copy {ty}, with write barriers\nIt holds too many references to store one by one, \
                     or may overlap its copy."
                )
            }
            Self::NoBarrier { because } => {
                format!("no write barrier\nThe collector need not know: {because}.")
            }
            Self::ArrayStore => "store into an array of references\n\
                Arrays are covariant: an object[] may really be a string[]. The helper checks the \
                index and the value's type, then stores with a write barrier."
                .into(),
            Self::ElementAddress { element } => format!(
                "address of an element of {element}[]\nA store through the address would escape the \
                 covariance check, so the helper demands exactly this element type. It checks the \
                 index too."
            ),
            Self::Cast { ty, throws } => format!(
                "{} {ty}\nThe helper returns the object if it is null or an instance of {ty}, and otherwise {}.",
                if *throws { "cast to" } else { "type test for" },
                if *throws { "throws InvalidCastException" } else { "null" }
            ),
            Self::ExactCast { ty, step } => step.text(ty),
            Self::Unbox { ty } => format!(
                "unbox {ty}\nThe helper checks that the object is a boxed {ty}. If not, it throws \
                 InvalidCastException."
            ),
            Self::UnboxInLine { ty, step: UnboxStep::Compare } => format!(
                "unbox {ty}\nIf the object has this MethodTable, it needs no helper. If it is null, \
                 reading its MethodTable faults, which becomes a NullReferenceException."
            ),
            Self::UnboxInLine { ty, step: UnboxStep::OtherType } => format!(
                "it is not exactly a boxed {ty}\nThe helper returns if the types differ only as an \
                 enum does from its underlying type. If not, it throws InvalidCastException."
            ),
            Self::TypedRefValue { ty } => format!("check that the typedref points at type {ty}"),
            Self::Conversion(step) => step.text().into(),
        }
    }
}

impl ExactCastStep {
    fn text(self, ty: &str) -> String {
        match self {
            Self::Null => "null stays null\nIt has no MethodTable to look at.".into(),
            Self::Compare { throws } => format!(
                "{} {ty}\nNothing can derive from {ty}, so one comparison of the object's \
                 MethodTable decides.",
                if throws { "cast to" } else { "type test for" }
            ),
            Self::GiveNull => format!("it is not of type {ty}: the result is null"),
            Self::Throw => format!(
                "throw InvalidCastException\nThe object is not of type {ty}, so the helper throws."
            ),
        }
    }
}

impl ConversionStep {
    fn text(self) -> &'static str {
        match self {
            Self::Truncate => {
                "float to integer, toward zero\nFor NaN and for values out of range x64 gives \
                 MinValue. .NET saturates instead, so the next instructions put that right."
            }
            Self::UpperHalf => {
                "values from 2^63 up are converted less 2^63, and get the top bit back"
            }
            Self::SaturateHigh => "too large: saturate to MaxValue",
            Self::SaturateLow => "NaN, or negative for an unsigned type: the result is 0",
            Self::RoundDown => "round down\nThe last operand is the rounding mode.",
            Self::RoundUp => "round up\nThe last operand is the rounding mode.",
            Self::RoundTowardZero => "round toward zero\nThe last operand is the rounding mode.",
            Self::RoundToNearest => {
                "round to nearest\nMode 4 is the processor's current one, which .NET leaves at the \
                 nearest whole number, and from halfway the even one."
            }
            Self::Halve => {
                "uint64 to float\nx64 converts only signed integers. A value with its top bit set \
                 is halved, keeping the lowest bit so that it rounds the same, and doubled afterwards."
            }
            Self::Dividend => {
                "widen the dividend\nx64 divides a number of twice the width, whose upper half is in rdx."
            }
            Self::Double => "double the halved value",
            Self::Index => {
                "widen the index to 64 bits\nIt is known not to be negative, so zero-extending will do."
            }
        }
    }
}
