//! From what an instruction did to its reading.

use super::code::Code;
use super::flow::{Access, Done, Kind, ValueId};
use super::naming::{Named, Namer, Want};
use super::roles::{CallKind, Check, CheckKind, HelperKind};
use super::source::short_type;
use super::structure::Structure;
use super::words;
use crate::asm::{Control, FlagsPurpose, Op, Register};
use crate::listing::{
    Action, Binary, Chore, Destination, Failure, LaneShape, Part, Reading, Runtime, Scalar, Term,
    Unary,
};
use crate::target::convention::{Reg, Returning};
use crate::types::Storage;

/// A longer reading is made again from shorter operands.
const MAX_WIDTH: usize = 110;

pub(super) struct Reader<'a> {
    pub namer: &'a Namer<'a>,
    pub structure: &'a Structure<'a>,
    /// By a value's origin: whether any instruction is seen to read it.
    pub is_read: &'a [bool],
}

/// For [`Reader::is_read`].
pub(super) fn values_read(code: &Code) -> Vec<bool> {
    let values = code.values();
    let mut is_read = vec![false; values.len()];
    for at in code.all() {
        for register in &code.step(at).registers_read {
            is_read[values.origin(code.flow.value(at, register.id)).index()] = true;
        }
    }
    for join in values.ids().collect::<Vec<_>>().into_iter().rev() {
        if is_read[join.index()] {
            values
                .inputs(join)
                .iter()
                .for_each(|&(_, it)| is_read[values.origin(it).index()] = true);
        }
    }
    is_read
}

impl Reader<'_> {
    fn code(&self) -> &Code<'_> {
        self.namer.study.code
    }

    /// `None` for a step of a prolog or an epilog, whose comment says it all.
    pub fn read(&self) -> Option<Reading> {
        let read = || self.namer.unless_lost(|| self.read_at_any_length());
        let reading = read()?;
        if words::width(&reading) <= MAX_WIDTH { Some(reading) } else { self.namer.tersely(read) }
    }

    fn read_at_any_length(&self) -> Option<Reading> {
        let at = self.namer.at;
        let code = self.code();
        let roles = self.namer.study.roles;
        let action = match code.asm(at).control() {
            Control::Return => self.returning(),
            _ if roles.calls.contains_key(&at) && roles.parts[at] != Part::Prolog => {
                self.calling()?
            }
            _ if roles.parts[at] != Part::Body => {
                // The types of what a prolog moves are still wanted.
                self.computing();
                return None;
            }
            Control::Branch => self.branching(),
            Control::Jump => self.jumping(),
            Control::Trap if at > 0 && code.asm(at - 1).is_call() => {
                Action::Chore(Chore::NeverReached)
            }
            Control::Trap => Action::Chore(Chore::Break),
            Control::Next | Control::Call => return self.computing(),
        };
        Some(Reading::of(action))
    }

    fn returning(&self) -> Action {
        let code = self.code();
        let at = self.namer.at;
        if self.namer.study.roles.funclet_of(at).is_some() {
            return Action::Return(None);
        }
        let value = match self.namer.study.il {
            Some(il) if il.types.storage(il.body.result) == Storage::Void => None,
            Some(_) => self.namer.returned(),
            None => {
                let result = code.listing.method.as_ref().and_then(|it| it.result);
                let register = result.and_then(|it| self.result_register(it));
                let value = register.map(|it| code.flow.value(at, it.id));
                let named =
                    value.and_then(|it| self.namer.name(it, Want::Number)).map(|it| it.term);
                named
                    .filter(|it| it.registers() == 0)
                    .or(register.map(|it| Term::Register(it.name)))
            }
        };
        Action::Return(value)
    }

    fn result_register(&self, result: Scalar) -> Option<Register> {
        let platform = self.code().platform;
        let (registers, bytes) = match result {
            Scalar::Void => return None,
            Scalar::Int => (platform.integer_results(), 4),
            Scalar::Long | Scalar::Pointer => (platform.integer_results(), platform.isa.word()),
            Scalar::Float => (platform.float_results(), 4),
            Scalar::Double => (platform.float_results(), 8),
        };
        Some(Register::of(platform.isa, registers[0], bytes))
    }

    fn branching(&self) -> Action {
        let at = self.namer.at;
        let check = self.namer.study.roles.checks.get(&at).and_then(|check| self.checked(check));
        let test = || Some(self.namer.name(self.code().step(at).test()?, Want::Number)?.term);
        let condition = check.or_else(test).unwrap_or(Term::Runtime(Runtime::Flags));
        Action::Go { condition: Some(condition), to: self.structure.destination(at) }
    }

    fn checked(&self, check: &Check) -> Option<Term> {
        match check.kind {
            CheckKind::Bounds { index, length } => {
                let [index, bounds] = self.namer.bounds(index, length)?.map(Box::new);
                Some(Term::IsWithin { index, bounds, is_negated: check.fails_if_taken })
            }
            CheckKind::StaticInit { .. } => {
                Some(Term::Runtime(Runtime::IsInitialised(!check.fails_if_taken)))
            }
            _ => None,
        }
    }

    fn jumping(&self) -> Action {
        let at = self.namer.at;
        let code = self.code();
        let Some(target) = code.step(at).target() else {
            return Action::Go { condition: None, to: self.structure.destination(at) };
        };
        if code.instructions[at].targets.is_empty() {
            let address = self.namer.operand(target, Want::Number).term;
            return Action::Go { condition: None, to: Destination::Address(address) };
        }
        // The address is the method's start plus the case's entry in the table.
        let parts = code
            .values()
            .operation(code.values().origin(target))
            .map_or(&[][..], |(_, parts)| parts);
        let index =
            parts.iter().find_map(|&part| match self.namer.name(part, Want::Number)?.term {
                Term::Element(table, mut index) if *table == Term::Runtime(Runtime::JumpTable) => {
                    index.pop()
                }
                _ => None,
            });
        Action::Switch(index)
    }

    fn calling(&self) -> Option<Action> {
        let namer = self.namer;
        let at = namer.at;
        match *namer.study.roles.calls.get(&at)? {
            CallKind::Finally => return Some(Action::Chore(Chore::RunFinally)),
            CallKind::Helper(kind) => {
                if let Some(action) = self.helping(kind) {
                    return Some(action);
                }
            }
            _ => {}
        }
        if let Some(call) =
            self.code().method(at).filter(|it| &*it.name == ".ctor").and(namer.call_in_parts(at))
        {
            let owner = namer.study.callees.get(&at).zip(namer.types());
            let class = owner.map(|(&it, types)| short_type(types, types.method(it).owner));
            let class = class
                .unwrap_or_else(|| call.class.rsplit(['.', '+']).next().unwrap_or_default().into());
            return Some(Action::Construct {
                object: call.receiver,
                class,
                arguments: call.arguments,
            });
        }
        let call = namer.call(at)?;
        if self.code().asm(at).is_jump() {
            return Some(Action::Return(Some(call.term)));
        }
        Some(match self.result_destination(&call) {
            Some(to) => Action::Assign { to, value: call.term },
            None => Action::Evaluate(call.term),
        })
    }

    /// Where a call's result goes. `None` if it has none, or none that is known to be used.
    fn result_destination(&self, call: &Named) -> Option<Term> {
        let namer = self.namer;
        let code = self.code();
        let at = namer.at;
        let results = &code.step(at).results;
        let keep = |register: Register, ty| {
            let &(_, value) = results.iter().find(|(id, _)| *id == register.id)?;
            namer.study.learn_type(value, ty);
            Some(self.destination(register, value).term)
        };
        if let Some((_, layout)) = namer.callee(at) {
            let register = |id: Reg, size: u32| Register::of(code.isa(), id, size.max(4) as u8);
            return match layout.result {
                Returning::Buffer(buffer) => {
                    Some(namer.place(code.flow.value(at, buffer), None)?.named.term)
                }
                Returning::Registers(pieces) if pieces.len() == 1 => {
                    keep(register(pieces[0].reg, pieces[0].size), call.ty)
                }
                Returning::Registers(pieces) => {
                    let names =
                        pieces.iter().map(|it| Term::Register(register(it.reg, it.size).name));
                    Some(Term::Tuple(names.collect())).filter(|_| !pieces.is_empty())
                }
            };
        }
        let gives_pointer = namer.study.roles.helper(at).is_some_and(HelperKind::gives_pointer);
        let stated =
            code.method(at).and_then(|it| it.result).or(gives_pointer.then_some(Scalar::Pointer));
        let read = || {
            let &(id, _) = results.iter().find(|(_, value)| self.is_read[value.index()])?;
            Some(Register::of(code.isa(), id, code.isa().word()))
        };
        keep(stated.map_or_else(read, |it| self.result_register(it))?, call.ty)
    }

    /// What a helper does, where that is not to give a value.
    fn helping(&self, kind: HelperKind) -> Option<Action> {
        let namer = self.namer;
        let at = namer.at;
        let code = self.code();
        let argument = |position| namer.argument(at, position, Want::Number).map(|it| it.term);
        let pointee = |position| Some(namer.place(code.argument(at, position)?, None)?.named.term);
        let is_used = code.result_of(at).is_some_and(|it| self.is_read[it.index()]);
        Some(match kind {
            HelperKind::Barrier { .. } => self.storing(code.step(at).store()?),
            HelperKind::ArrayStore => {
                Action::Assign { to: namer.element_argument(at)?.term, value: argument(2)? }
            }
            HelperKind::Copy => {
                self.copying(code.argument(at, 0)?, code.argument(at, 1)?, argument(2)?)
            }
            HelperKind::Zero => {
                Action::Fill { to: pointee(0)?, value: Term::Integer(0), bytes: argument(1)? }
            }
            HelperKind::Fill => {
                Action::Fill { to: pointee(0)?, value: argument(1)?, bytes: argument(2)? }
            }
            HelperKind::Throw => {
                Action::Throw(argument(0).map_or(Failure::Unknown, Failure::Exception))
            }
            HelperKind::Rethrow => Action::Throw(Failure::Again),
            HelperKind::Fail(thrown) => Action::Throw(Failure::Check(thrown)),
            HelperKind::CountBlock => Action::Chore(Chore::CountBlock),
            HelperKind::Sample => {
                Action::Evaluate(Term::function("SampleForProfile", vec![argument(0)?]))
            }
            HelperKind::Unbox if !is_used => {
                let class =
                    code.argument(at, 0).and_then(|it| namer.study.class_at(it)).zip(namer.types());
                let name = class
                    .map_or("some value type".into(), |(class, types)| short_type(types, class));
                Action::Evaluate(Term::Cast(name, Box::new(argument(1)?)))
            }
            HelperKind::Patchpoint => Action::Chore(Chore::Patchpoint),
            HelperKind::Statics { runs_constructor: true, .. } if !is_used => {
                Action::Chore(Chore::RunStaticConstructor)
            }
            _ => return None,
        })
    }

    /// Any instruction after which the next one runs.
    fn computing(&self) -> Option<Reading> {
        let at = self.namer.at;
        let code = self.code();
        let step = code.step(at);
        if let Some(&pointer) = self.namer.study.roles.null_checks.get(&at) {
            return Some(Reading::of(Action::CheckNull(
                self.namer.operand(pointer, Want::Number).term,
            )));
        }
        let mut reading = Reading { actions: Vec::new(), lanes: None, ordering: None };
        // Of several results, as of a division, only those that are used are worth a word.
        let is_read = |value: ValueId| self.is_read[code.values().origin(value).index()];
        let has_used = step.store().is_some()
            || step.done.iter().any(|it| matches!(*it, Done::Set(_, value) if is_read(value)));
        let is_block =
            step.done.iter().any(|it| matches!(it, Done::Copy { .. } | Done::Fill { .. }));
        for &done in &step.done {
            let action = match done {
                Done::Set(register, value) => {
                    let is_loaded = step
                        .loads
                        .iter()
                        .any(|it| it.value == code.values().root(value, 1) || it.value == value);
                    let is_first = reading.actions.is_empty() && !has_used;
                    let is_pushed =
                        register.id == code.platform.stack_pointer() && !reading.actions.is_empty();
                    if is_block || is_pushed || !(is_read(value) || is_loaded || is_first) {
                        continue;
                    }
                    reading.lanes = reading.lanes.or(self.lanes(value));
                    self.setting(register, value)
                }
                Done::Store(store) => self.storing(store),
                Done::Flags(flags) if reading.actions.is_empty() => self.comparing(flags),
                Done::Copy { to, from, bytes } => {
                    self.copying(to, from, self.namer.operand(bytes, Want::Number).term)
                }
                Done::Fill { to, value, count } => {
                    let size = Term::Integer(code.values()[value].bytes.into());
                    let bytes = match self.namer.operand(count, Want::Number).term {
                        Term::Integer(count) => {
                            Term::Integer(count * i128::from(code.values()[value].bytes))
                        }
                        count => Term::binary(Binary::Multiply, count, size),
                    };
                    Action::Fill {
                        to: self.pointee(to),
                        value: self.namer.operand(value, Want::Number).term,
                        bytes,
                    }
                }
                Done::Touch { may_fault: true, .. } => Action::Chore(Chore::ProbeStack),
                Done::Touch { address, .. } => Action::Prefetch(self.pointee(address)),
                Done::Order(ordering) => {
                    reading.ordering = Some(ordering);
                    continue;
                }
                Done::Flags(_) | Done::Test(_) | Done::Target(_) => continue,
            };
            reading.actions.push(action);
        }
        if reading.actions.is_empty() {
            let it = code.asm(at);
            reading.actions.push(Action::Chore(match it.mnemonic.as_str() {
                _ if reading.ordering.is_some() => Chore::Fence,
                "align" if it.padding() != Some(0) => Chore::Padding,
                "vzeroupper" => Chore::ClearUpperVectors,
                "nop" | "align" => Chore::Nothing,
                _ => return None,
            }));
        }
        Some(reading)
    }

    fn copying(&self, to: ValueId, from: ValueId, bytes: Term) -> Action {
        let count = if let Term::Integer(count) = bytes { u32::try_from(count).ok() } else { None };
        let whole = |address| self.namer.block(address, Some(count?)).map(|it| it.named.term);
        match (whole(to), whole(from)) {
            (
                Some(Term::Bytes { of: to, offset: start, .. }),
                Some(Term::Bytes { of: from, offset, .. }),
            ) if start == offset => {
                Action::Copy { to: *to, from: *from, bytes: Some((offset, bytes)) }
            }
            (_, Some(Term::Bytes { of, offset, .. })) => {
                Action::Copy { to: self.pointee(to), from: *of, bytes: Some((offset, bytes)) }
            }
            _ => Action::Copy {
                to: self.pointee(to),
                from: self.pointee(from),
                bytes: Some((0, bytes)),
            },
        }
    }

    fn pointee(&self, address: ValueId) -> Term {
        let place = self.namer.place(address, None).map(|it| it.named.term);
        place.unwrap_or_else(|| {
            Term::Memory(Box::new(self.namer.operand(address, Want::Number).term))
        })
    }

    fn lanes(&self, value: ValueId) -> Option<LaneShape> {
        let values = self.code().values();
        let (Op::Intrinsic(intrinsic), operands) =
            values.operation(value).filter(|_| self.namer.is_made_here(value))?
        else {
            return None;
        };
        let first = operands.first().map(|&it| (intrinsic.operand_lane(0), values[it].bytes));
        let shapes = first.into_iter().chain([(intrinsic.result_lane(), values[value].bytes)]);
        let mut shapes =
            shapes.filter(|&(lane, bytes)| bytes >= 8 && lane.bytes > 0 && bytes > lane.bytes);
        let is_vector = self.code().asm(self.namer.at).registers().any(|it| it.id.is_vector());
        shapes
            .next()
            .filter(|_| is_vector)
            .map(|(lane, bytes)| LaneShape { lane, count: bytes / lane.bytes })
    }

    /// The variable that a register now holds, or else the register.
    fn destination(&self, register: Register, value: ValueId) -> Named {
        let piece = self.namer.assigned(register.id, value);
        let variable = piece.and_then(|it| self.namer.piece(it, 64));
        self.namer.study.learn_type(
            value,
            variable.as_ref().filter(|_| self.namer.is_made_here(value)).and_then(Named::own_type),
        );
        variable.unwrap_or(Named { term: Term::Register(register.name), ty: None })
    }

    fn setting(&self, register: Register, value: ValueId) -> Action {
        let namer = self.namer;
        let code = self.code();
        let at = namer.at;
        let own = Term::Register(register.name);
        let before = code
            .values()
            .slot(code.flow.value(at, register.id))
            .filter(|_| code.is_frame_register(register.id));
        if let Some(moved) =
            code.values().slot(value).zip(before).and_then(|(now, before)| now.above(before))
        {
            let op = if moved < 0 { Binary::Subtract } else { Binary::Add };
            return Action::Assign {
                to: own.clone(),
                value: Term::binary(op, own, Term::Integer(moved.unsigned_abs().into())),
            };
        }
        if namer.is_count_down(value) && namer.assigned(register.id, value).is_none() {
            return Action::Chore(Chore::CountDown);
        }
        // The parts of an ARM64 constant.
        let parts = code
            .run_from(at + 1)
            .take_while(|&it| code.asm(it).is(&["movk"]) && code.step(it).sets(register.id));
        if let Some((_, whole)) = parts.last().and_then(|it| code.step(it).set()) {
            return Action::Toward(
                namer.goal_of(whole).unwrap_or_else(|| namer.operand(whole, Want::Number).term),
            );
        }
        let goal = namer.goal_of(value);
        let is_variable = namer.assigned(register.id, value).is_some();
        if let Some(goal) = goal.filter(|_| !is_variable) {
            return Action::Toward(goal);
        }
        let variable = namer.assigned(register.id, value).and_then(|it| namer.piece(it, 64));
        let fallback =
            if register.id.is_vector() && register.bytes <= 8 { Want::Float } else { Want::Number };
        let want = variable
            .as_ref()
            .and_then(Named::own_type)
            .filter(|_| register.bytes <= 8)
            .map_or(fallback, Want::Type);
        let source = self.moved_or_made(value, want);
        if namer.is_made_here(value) {
            namer.study.learn_type(
                value,
                source
                    .own_type()
                    .filter(|_| variable.is_none() || code.values().constant(value).is_none()),
            );
        }
        let to = self.destination(register, value).term;
        match (to == source.term, code.slot_accessed(at)) {
            (true, Some(_)) => Action::Reload(to),
            // Writing a register's low half to itself clears the rest.
            (true, None) if to == own && register.bytes == 4 && register.id.is_integer() => {
                let whole =
                    Term::Register(Register::of(code.isa(), register.id, code.isa().word()).name);
                Action::Assign { to: whole, value: Term::Cast("uint".into(), Box::new(own)) }
            }
            (true, None) => Action::Assign { to: own, value: to },
            (false, _) => Action::Assign { to, value: source.term },
        }
    }

    /// A load from a variable's slot reads as that variable, whatever was stored there.
    fn moved_or_made(&self, value: ValueId, want: Want) -> Named {
        let namer = self.namer;
        let named = namer.result(value, want);
        let load = self.code().step(namer.at).loads.iter().find(|it| it.value == value);
        let is_poor = match named.term {
            Term::Of(..) => false,
            Term::Old(_) => true,
            _ => named.term.registers() > 0,
        };
        let place = load
            .filter(|_| is_poor)
            .and_then(|it| namer.place(it.address, Some(namer.values()[value].bytes)));
        place.map_or(named, |it| it.named)
    }

    fn storing(&self, store: Access) -> Action {
        let namer = self.namer;
        let bytes = namer.values()[store.value].bytes;
        let special =
            namer.study.roles.places.get(&namer.at).map(|it| Named { term: it.clone(), ty: None });
        let place = special.or_else(|| Some(namer.place(store.address, Some(bytes))?.named));
        let to = place.unwrap_or_else(|| Named { term: self.pointee(store.address), ty: None });
        let source = namer.result(store.value, to.own_type().map_or(Want::Number, Want::Type));
        let is_slot = namer.values().slot(store.address).is_some();
        match (to.term, source.term) {
            (to, from) if to == from && is_slot && self.code().is_optimised() => Action::Spill(to),
            (
                Term::Bytes { of: to, offset, count },
                Term::Bytes { of: from, offset: start, .. },
            ) if offset == start => Action::Copy {
                to: *to,
                from: *from,
                bytes: Some((offset, Term::Integer(count.into()))),
            },
            // A narrow store needs no cast to say that it narrows.
            (to, Term::Cast(_, value))
                if matches!(namer.values().operation(store.value), Some((Op::Truncate, _)))
                    && !matches!(to, Term::Memory(_)) =>
            {
                Action::Assign { to, value: *value }
            }
            (to, value) => Action::Assign { to, value },
        }
    }

    fn comparing(&self, flags: ValueId) -> Action {
        let namer = self.namer;
        let described = || {
            let Kind::Flags(kind, inputs) = &namer.values()[flags].kind else { return None };
            let [&left, &right] = [inputs.first()?, inputs.get(1)?];
            let named = |value, want| namer.operand(value, want).term;
            Some(match kind.purpose()? {
                FlagsPurpose::Compare { is_float, is_negated, is_guarded } => {
                    let [left, right] = namer
                        .compared(left, right, if is_float { Want::Float } else { Want::Number })?
                        .map(|it| it.term);
                    let only_if =
                        inputs.get(2).filter(|_| is_guarded).map(|&it| named(it, Want::Number));
                    match (right, is_negated) {
                        (Term::Bool(_), _) if !is_guarded => Action::Test(left),
                        (Term::Integer(value), true) => {
                            Action::Compare { left, right: Term::Integer(-value), only_if }
                        }
                        (right, true) => Action::Compare {
                            left,
                            right: Term::Unary(Unary::Negate, Box::new(right)),
                            only_if,
                        },
                        (right, false) => Action::Compare { left, right, only_if },
                    }
                }
                FlagsPurpose::CommonBits => match [left, right].map(|it| named(it, Want::Bits)) {
                    [flag @ Term::Runtime(Runtime::InitFlag(_)), _] => Action::Test(flag),
                    [left, right] if left == right => Action::Test(left),
                    [_, mask] => {
                        let masked = namer.under_mask(namer.operand(left, Want::Bits), left, &mask);
                        Action::Test(Term::binary(Binary::And, masked.term, mask))
                    }
                },
                FlagsPurpose::OneBit => {
                    let bit = Term::binary(
                        Binary::ShiftLeft,
                        Term::Integer(1),
                        named(right, Want::Number),
                    );
                    Action::Test(Term::binary(Binary::And, named(left, Want::Bits), bit))
                }
            })
        };
        described().unwrap_or_else(|| Action::Test(namer.lost().term))
    }
}
