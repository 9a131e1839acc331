//! Vector operations: what they do to which lanes.

use super::{Named, Namer, Want};
use crate::asm::{Intrinsic, Lane, LaneKind, Notation, Op, Operation};
use crate::explain::flow::ValueId;
use crate::listing::{Binary, Term};

impl Namer<'_> {
    pub(super) fn intrinsic(
        &self,
        intrinsic: Intrinsic,
        operands: &[ValueId],
        want: Want,
    ) -> Option<Named> {
        let values = self.values();
        match (intrinsic.operation, operands) {
            // An integer constant is often loaded as floats, so only its user knows its lanes.
            (Operation::Broadcast, &[scalar]) if values[scalar].bytes <= 8 => {
                let lane = match want {
                    Want::Lanes(lane) if lane.bytes == values[scalar].bytes => Want::Lanes(lane),
                    _ if self.is_data(scalar) => return self.repeated_data(scalar, want),
                    _ => Want::Lanes(intrinsic.operand_lane(0)),
                };
                return Some(Named::untyped(Term::EveryLane(Box::new(
                    self.name(scalar, lane)?.term,
                ))));
            }
            // AVX-512 compares into a mask, and widens that to lanes again.
            (Operation::MaskToVector, &[mask]) => {
                if let Some((Op::Intrinsic(inner), &[compared])) =
                    values.operation(values.root(mask, 1))
                    && inner.operation == Operation::ExtractMostSignificantBits
                    && let Some(named) =
                        self.name(compared, want).filter(|it| super::conditions::is_test(&it.term))
                {
                    return Some(named);
                }
            }
            _ => {}
        }
        let operand = |(position, &value)| {
            Some(self.name(value, Want::Lanes(intrinsic.operand_lane(position)))?.term)
        };
        let mut terms: Vec<_> = operands.iter().enumerate().map(operand).collect::<Option<_>>()?;
        let term = match intrinsic.notation() {
            Notation::Infix(symbol) if terms.len() == 2 && Binary::written(symbol).is_some() => {
                let right = terms.pop()?;
                Term::binary(Binary::written(symbol)?, terms.pop()?, right)
            }
            Notation::Infix(name) | Notation::Function(name) => Term::function(name, terms),
        };
        Some(Named::untyped(term))
    }

    fn is_data(&self, value: ValueId) -> bool {
        self.data_of(value).is_some()
    }

    fn repeated_data(&self, scalar: ValueId, want: Want) -> Option<Named> {
        let bytes = self.data_of(scalar)?;
        Some(self.decoded(&bytes.repeat(16 / bytes.len()), want))
    }

    /// The lanes that a vector was last worked on as, or else those of its type.
    pub(super) fn lane_of(&self, vector: ValueId) -> Option<Lane> {
        let values = self.values();
        let mut value = values.origin(vector);
        while let Some((Op::And | Op::Or | Op::Xor | Op::Not, operands)) = values.operation(value) {
            value = values.origin(operands[0]);
        }
        if let Some((Op::Intrinsic(intrinsic), _)) = values.operation(value) {
            // A mask's bits mean more than the float that they would be.
            let lane = intrinsic.result_lane();
            return Some(Lane { kind: LaneKind::Integer, ..lane })
                .filter(|_| lane.kind != LaneKind::Float);
        }
        let types = self.types()?;
        let &[element] = types.type_arguments(self.name(vector, Want::Bits)?.own_type()?) else {
            return None;
        };
        types.underlying(element).filter(|_| !types.storage(element).is_float())?;
        Some(Lane { bytes: types.size_of(element) as u8, kind: LaneKind::Integer })
    }
}
