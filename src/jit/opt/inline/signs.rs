//! The signs in a callee's IL that its code will shrink once it is inlined, as RyuJIT looks for them.
//!
//! It does not follow the stack. It remembers only the last two things that were pushed, whether or
//! not they have been popped since, and so does this.

use crate::il::intrinsics::Intrinsic;
use crate::il::{BinaryOp, Body, Op, Var};
use crate::types::{MethodId, Types};

/// Each counts instructions.
#[derive(Clone, Copy, Default)]
pub(super) struct Signs {
    pub foldable_branches: u32,
    pub foldable_switches: u32,
    pub switches: u32,
    pub foldable_binaries: u32,
    pub foldable_unaries: u32,
    pub foldable_intrinsics: u32,
    pub foldable_boxes: u32,
    pub intrinsics: u32,
    pub constant_divisors: u32,
    pub binaries_with_constant: u32,
    pub tests_of_constant_argument: u32,
    pub tests_of_argument: u32,
    pub range_checks_of_argument: u32,
    pub fields_of_argument: u32,
    pub backward_jumps: u32,
    /// Calls that a `ret` follows.
    pub last_calls: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Pushed {
    Unknown,
    Constant,
    Length,
    Argument,
    ConstantArgument,
}

use Pushed::*;

impl Pushed {
    fn is_constant(self) -> bool {
        matches!(self, Constant | ConstantArgument)
    }

    fn is_argument(self) -> bool {
        matches!(self, Argument | ConstantArgument)
    }
}

struct Scan {
    signs: Signs,
    top: Pushed,
    under: Pushed,
}

/// `constants` has a bit for each argument that the call gives a constant.
pub(super) fn find(types: &Types, body: &Body, constants: u32) -> Signs {
    let mut scan = Scan { signs: Signs::default(), top: Unknown, under: Unknown };
    let op_at = |index: usize| body.instructions.get(index).map(|it| &it.op);
    for (index, instruction) in body.instructions.iter().enumerate() {
        let (op, next) = (&instruction.op, op_at(index + 1));
        let (top, under) = (scan.top, scan.under);
        let signs = &mut scan.signs;
        signs.backward_jumps += u32::from(op.targets().iter().any(|it| it.index() <= index));
        let pushed = match *op {
            Op::Int32(_) | Op::Int64(_) | Op::Float32(_) | Op::Float64(_) | Op::Null => Constant,
            Op::String(_) | Op::Token(_) | Op::SizeOf(_) => Constant,
            Op::Load(Var::Arg(number)) | Op::AddressOf(Var::Arg(number)) => {
                let is_constant =
                    constants.checked_shr(number.into()).is_some_and(|it| it & 1 != 0);
                if is_constant { ConstantArgument } else { Argument }
            }
            // A store and a load of one local are taken to pass the value on.
            Op::Load(local) if op_at(index.wrapping_sub(1)) == Some(&Op::Store(local)) => under,
            Op::Dup => top,
            Op::Length => Length,
            Op::Convert(_) | Op::Not | Op::Negate | Op::Cast(_) | Op::IsInstance(_) => {
                signs.foldable_unaries += u32::from(top == ConstantArgument);
                if top.is_argument() || top == Constant {
                    continue;
                }
                Unknown
            }
            Op::LoadIndirect(_) if top.is_argument() => continue,
            Op::LoadField(_) | Op::StoreField(_) | Op::FieldAddress(_) if top.is_argument() => {
                signs.fields_of_argument += 1;
                continue;
            }
            Op::LoadElement(_) | Op::StoreElement(_) | Op::ElementAddress(_) => {
                signs.range_checks_of_argument +=
                    u32::from(top.is_argument() || under.is_argument());
                Unknown
            }
            Op::Box(_) => {
                let folds =
                    matches!(next, Some(Op::BranchIf(..) | Op::UnboxAny(_) | Op::IsInstance(_)));
                signs.foldable_boxes += u32::from(folds);
                Unknown
            }
            Op::Binary(_) | Op::Compare(_) => scan.binary(op),
            Op::BranchCompare(..) => scan.comparison(),
            Op::BranchIf(..) => {
                signs.foldable_branches += u32::from(top.is_constant());
                signs.tests_of_argument += u32::from(top == Argument);
                Unknown
            }
            Op::Switch(_) => {
                signs.switches += 1;
                signs.foldable_switches += u32::from(top.is_constant());
                Unknown
            }
            Op::Call(ref call) => {
                signs.last_calls += u32::from(next == Some(&Op::Return));
                match scan.call(types, call.method) {
                    Some(result) => result,
                    None => continue,
                }
            }
            _ => Unknown,
        };
        (scan.top, scan.under) = (pushed, top);
    }
    scan.signs
}

impl Scan {
    fn binary(&mut self, op: &Op) -> Pushed {
        use BinaryOp::{Div, DivUnsigned, Rem, RemUnsigned};
        let (left, right, signs) = (self.under, self.top, &mut self.signs);
        let divides = matches!(op, Op::Binary(Div | DivUnsigned | Rem | RemUnsigned));
        signs.constant_divisors += u32::from(divides && right == ConstantArgument);
        match (left, right) {
            (Constant, Constant) => Constant,
            _ if left.is_constant() && right.is_constant() => {
                signs.foldable_binaries += 1;
                ConstantArgument
            }
            (Argument, Constant | ConstantArgument) | (Constant | ConstantArgument, Argument) => {
                signs.binaries_with_constant += 1;
                Argument
            }
            _ => Unknown,
        }
    }

    fn comparison(&mut self) -> Pushed {
        let (both, signs) = ([self.under, self.top], &mut self.signs);
        let either_way = |first: fn(Pushed) -> bool, second: fn(Pushed) -> bool| {
            first(both[0]) && second(both[1]) || first(both[1]) && second(both[0])
        };
        signs.foldable_branches += u32::from(both.iter().all(|it| it.is_constant()));
        signs.tests_of_constant_argument += u32::from(both.contains(&ConstantArgument));
        if either_way(Pushed::is_argument, |it| it == Length) {
            signs.range_checks_of_argument += 1;
        } else if either_way(Pushed::is_argument, Pushed::is_constant) {
            signs.tests_of_argument += 1;
        } else if both.contains(&Constant) {
            signs.binaries_with_constant += 1;
        }
        Unknown
    }

    /// `None` if what was pushed last is taken to be the result too.
    fn call(&mut self, types: &Types, method: MethodId) -> Option<Pushed> {
        use Intrinsic::*;
        let (top, under, signs) = (self.top, self.under, &mut self.signs);
        let Some(intrinsic) = Intrinsic::of(types, method) else {
            return (!top.is_argument()).then_some(Unknown);
        };
        let result = match intrinsic {
            // RyuJIT inlines these as it would any method.
            SpanLength | ComparerCall(_) | AtomicSum | AtomicStep(_) => {
                return (!top.is_argument()).then_some(Unknown);
            }
            HasHardware | SizeOf | NullRef => Some(Constant),
            DefaultComparer | HasFlag => Some(Unknown),
            Reinterpret | SkipInit => None,
            CompareTypes(_) | StringChar if top.is_constant() && under.is_constant() => {
                Some(Constant)
            }
            TypeFromHandle | IsValueType | IsEnum | IsPrimitive | StringLength | Function(_)
            | Log2
                if top.is_constant() =>
            {
                None
            }
            _ => {
                let indexes = intrinsic == SpanItem && (top.is_argument() || under.is_argument());
                signs.range_checks_of_argument += u32::from(indexes);
                signs.intrinsics += 1;
                return Some(Unknown);
            }
        };
        signs.foldable_intrinsics += 1;
        result
    }
}
