//! Calls, with their arguments, and what they give.

use super::fields::part_of;
use super::homes::layout_of;
use super::{MAX_WIDTH, Named, Namer, Want};
use crate::asm::Register;
use crate::explain::flow::ValueId;
use crate::explain::roles::{CallKind, HelperKind};
use crate::explain::source::{call_term, short_type};
use crate::listing::comment::Name;
use crate::listing::{Runtime, Term};
use crate::target::convention::{CallLayout, Location, Passing, Piece, Reg, Returning};
use crate::types::{MethodId, Storage, TypeId, Types};

/// A call's own reading has more room for arguments than a use of its result.
const MAX_CALL_WIDTH: usize = 72;

/// A call in parts.
pub(in crate::explain) struct Call {
    pub receiver: Option<Term>,
    /// With its namespace.
    pub class: Name,
    pub name: Name,
    pub arguments: Option<Vec<Term>>,
}

impl Namer<'_> {
    pub fn callee(&self, call: usize) -> Option<(MethodId, CallLayout)> {
        let method = *self.study.callees.get(&call)?;
        Some((method, layout_of(self.study.code, self.study.il?, method)?))
    }

    /// The whole of what a call gives.
    pub fn call(&self, at: usize) -> Option<Named> {
        let now = self.memory_at.replace(at);
        let named = self.call_as_made(at);
        self.memory_at.set(now);
        named
    }

    fn call_as_made(&self, at: usize) -> Option<Named> {
        let code = self.study.code;
        if let Some(kind) = self.study.roles.helper(at) {
            return self.helper_call(at, kind);
        }
        let ty = self
            .study
            .callees
            .get(&at)
            .zip(self.types())
            .map(|(&it, types)| types.signature(it).result);
        let Some(mut call) = self.call_in_parts(at) else {
            return self.unnamed_call(at).map(Named::untyped);
        };
        let own_class = code.listing.method.as_ref().map(|it| &it.class);
        let is_qualified = call.receiver.is_none() && own_class != Some(&call.class);
        let class = is_qualified.then_some(&*call.class);
        let term = call_term(call.receiver.clone(), class, &call.name, call.arguments.take());
        let room = if at == self.at { MAX_CALL_WIDTH } else { MAX_WIDTH };
        let is_clumsy = (term.width() > room || at != self.at && term.registers() > 0)
            && matches!(term, Term::Call { .. });
        let receiver = call
            .receiver
            .filter(|it| at == self.at || it.registers() == 0 && it.width() < MAX_WIDTH / 2);
        Some(Named {
            term: if is_clumsy { call_term(receiver, class, &call.name, None) } else { term },
            ty,
        })
    }

    /// Such calls are numbered, so that their results can be told apart.
    fn unnamed_call(&self, at: usize) -> Option<Term> {
        let code = self.study.code;
        let named = |value| self.name(value, Want::Number).map(|it| it.term);
        let numbered = |kind: &str| {
            Name::from(format!(
                "{kind}{}",
                self.study.unnamed_calls.partition_point(|&it| it <= at)
            ))
        };
        let (receiver, name) = match *self.study.roles.calls.get(&at)? {
            _ if self.study.statics.finds_thread_storage(at) => {
                return Some(Term::Runtime(Runtime::ThreadStorage));
            }
            CallKind::Delegate(delegate) => (named(delegate), "Invoke".into()),
            CallKind::Virtual { receiver, .. } => (named(receiver), numbered("virtualCallee")),
            CallKind::Interface => {
                (code.argument(at, 0).and_then(named), numbered("interfaceCallee"))
            }
            CallKind::Pointer => match code.step(at).target().and_then(named) {
                Some(pointer) if at == self.at || pointer.registers() == 0 => {
                    return Some(Term::CallThrough(Box::new(pointer)));
                }
                _ => (None, numbered("callee")),
            },
            _ => (None, numbered("callee")),
        };
        let receiver = receiver.filter(|it| at == self.at || it.registers() == 0).map(Box::new);
        Some(Term::Call { receiver, name, arguments: None })
    }

    /// `None` if the listing does not name the callee.
    pub fn call_in_parts(&self, at: usize) -> Option<Call> {
        let name = self.study.code.method(at)?;
        let mut call = Call {
            receiver: None,
            class: name.class.clone(),
            name: name.name.clone(),
            arguments: None,
        };
        if let Some(((method, layout), types)) = self.callee(at).zip(self.types()) {
            let pairs = layout.arguments.iter().zip(types.argument_types(method));
            let mut given = pairs.map(|(passing, ty)| self.passed(at, types, passing, ty));
            call.receiver = name.has_this.then(|| given.next()).flatten().flatten();
            call.arguments = given.collect();
        } else {
            // `this` comes first under every convention, but an unknown result may come before it.
            let is_sure = name.has_this
                && (name.result.is_some() || self.study.code.platform.convention().is_some());
            call.receiver =
                is_sure.then(|| self.argument(at, 0, Want::Number)).flatten().map(|it| it.term);
            call.receiver.take_if(|it| matches!(it, Term::Integer(_)));
            call.arguments = (name.parameter_count == 0).then(Vec::new);
        }
        if let Some(CallKind::Delegate(delegate)) = self.study.roles.calls.get(&at) {
            call.receiver = self.name(*delegate, Want::Number).map(|it| it.term);
        }
        Some(call)
    }

    pub fn argument(&self, call: usize, position: usize, want: Want) -> Option<Named> {
        self.name(self.study.code.argument(call, position)?, want)
    }

    /// An argument that a helper takes as an int, whatever lies above it in the register.
    pub fn int_argument(&self, call: usize, position: usize) -> Option<Term> {
        Some(self.unwidened(self.study.code.argument(call, position)?)?.term)
    }

    fn passed(&self, call: usize, types: &Types, passing: &Passing, ty: TypeId) -> Option<Term> {
        let code = self.study.code;
        let value = |piece: &Piece| {
            Some(code.flow.value(call, piece.reg)).filter(|&it| it != ValueId::NONE)
        };
        let named = |value, want| match types.storage(ty) {
            Storage::Struct => self.name(value, want),
            _ => self.scalar(value, want),
        };
        // A register is named at the size of what it carries.
        let sized = |piece: &Piece, want| match named(value(piece)?, want)?.term {
            Term::Register(_) if call == self.at => Some(Term::Register(
                Register::of(code.isa(), piece.reg, piece.size.max(4) as u8).name,
            )),
            term => Some(term),
        };
        let term = match &passing.location {
            Location::Registers(pieces)
                if types.storage(ty) == Storage::Struct && !passing.by_reference =>
            {
                let parts = pieces.iter().map(|piece| sized(piece, Want::Number));
                return Some(reassembled(parts.collect::<Option<_>>()?));
            }
            Location::Registers(pieces) => sized(pieces.first()?, Want::Type(ty))?,
            // Only at the call itself is it known what the stack holds.
            Location::Stack(offset) => {
                let stack =
                    self.values().slot(code.flow.value(call, code.platform.stack_pointer()))?;
                let slot = stack.plus((*offset).into());
                let stored = self
                    .scope
                    .slots
                    .iter()
                    .find(|it| it.slot == slot)
                    .filter(|_| call == self.at)?;
                match self.name(stored.value, Want::Type(ty))?.term {
                    Term::Bytes { of, offset: 0, .. } => *of,
                    term if u32::from(stored.bytes) >= types.size_of(ty)
                        || passing.by_reference =>
                    {
                        term
                    }
                    _ => return None,
                }
            }
        };
        Some(if passing.by_reference { term.pointee() } else { term })
    }

    /// What a call left in one register.
    pub(super) fn call_result(&self, call: usize, register: Reg) -> Option<Named> {
        let code = self.study.code;
        let Some(((_, layout), types)) = self.callee(call).zip(self.types()) else {
            let is_first = register == code.platform.integer_results()[0]
                || register == code.platform.float_results()[0];
            return self.call(call).filter(|_| is_first);
        };
        match layout.result {
            Returning::Registers(pieces) => {
                let piece = pieces.iter().find(|it| it.reg == register)?;
                let whole = self.call(call)?;
                Some(if pieces.len() == 1 {
                    whole
                } else {
                    part_of(types, whole, piece.offset, Some(piece.size)).named
                })
            }
            Returning::Buffer(buffer) if register == code.platform.integer_results()[0] => {
                self.name(code.flow.value(call, buffer), Want::Number)
            }
            Returning::Buffer(_) => None,
        }
    }

    /// What the method returns at a `ret`.
    pub fn returned(&self) -> Option<Term> {
        let code = self.study.code;
        let il = self.study.il?;
        let Returning::Registers(pieces) = layout_of(code, il, il.body.method)?.result else {
            return Some(Term::Runtime(Runtime::Result));
        };
        let passing = Passing { location: Location::Registers(pieces), by_reference: false };
        self.passed(self.at, il.types, &passing, il.body.result)
    }

    fn helper_call(&self, at: usize, kind: HelperKind) -> Option<Named> {
        let code = self.study.code;
        let types = self.types();
        let class = code.argument(at, 0).and_then(|it| self.study.class_at(it));
        let name_of = |ty: Option<TypeId>| types.zip(ty).map(|(types, ty)| short_type(types, ty));
        let object = || self.argument(at, 1, Want::Number).map(|it| Box::new(it.term));
        let unknown = || Name::from("some type");
        let is_value = types.zip(class).is_some_and(|(types, class)| types.is_value_type(class));
        let ty = if is_value { types.map(Types::object) } else { class };
        let term = match kind {
            HelperKind::NewObject | HelperKind::Box => Term::New {
                ty: name_of(class),
                length: None,
                is_box: is_value || kind == HelperKind::Box,
            },
            HelperKind::NewArray => {
                let element = types.zip(class).and_then(|(types, array)| types.element(array));
                let length =
                    self.int_argument(at, 1).filter(|it| at == self.at || it.registers() == 0);
                match length {
                    Some(length) => Term::New {
                        ty: name_of(element),
                        length: Some(Box::new(length)),
                        is_box: false,
                    },
                    None => Term::New {
                        ty: name_of(class).or(Some("array".into())),
                        length: None,
                        is_box: false,
                    },
                }
            }
            HelperKind::Cast => Term::Cast(name_of(class).unwrap_or_else(unknown), object()?),
            HelperKind::TypeTest => Term::As(object()?, name_of(class).unwrap_or_else(unknown)),
            HelperKind::Unbox => {
                let ty = types.zip(class).map(|(types, class)| types.byref_to(class));
                return Some(Named {
                    term: Term::Of(crate::listing::Belonging::Contents, object()?).address(),
                    ty,
                });
            }
            HelperKind::ElementAddress => {
                let element = self.element_argument(at)?;
                let ty = types.zip(element.ty).map(|(types, ty)| types.byref_to(ty));
                return Some(Named { term: element.term.address(), ty });
            }
            _ => return Some(Named::untyped(self.untyped_helper_call(at, kind)?)),
        };
        Some(Named { term, ty })
    }

    fn untyped_helper_call(&self, at: usize, kind: HelperKind) -> Option<Term> {
        Some(match kind {
            HelperKind::Statics { is_per_thread: true, .. } => {
                Term::Runtime(Runtime::ThreadStatics)
            }
            HelperKind::Statics { .. } => Term::Runtime(Runtime::Statics),
            HelperKind::GenericLookup => Term::Runtime(Runtime::DictionaryEntry(None)),
            HelperKind::StringLiteral => Term::Runtime(Runtime::StringLiteral),
            HelperKind::TypeObject => match self.argument(at, 0, Want::Number)?.term {
                Term::Runtime(Runtime::MethodTable(Some(name))) => {
                    Term::Runtime(Runtime::TypeObject(name))
                }
                handle => Term::function("GetTypeFromHandle", vec![handle]),
            },
            _ => Term::Call {
                receiver: None,
                name: self.study.code.helper(at)?.into(),
                arguments: None,
            },
        })
    }

    /// The element that a helper's first two arguments give.
    pub fn element_argument(&self, call: usize) -> Option<Named> {
        let array = self.argument(call, 0, Want::Number)?;
        let ty = self.types().zip(array.own_type()).and_then(|(types, array)| types.element(array));
        Some(Named {
            term: Term::Element(Box::new(array.term), vec![self.int_argument(call, 1)?]),
            ty,
        })
    }
}

/// A struct from what each of its registers holds. If they are all parts of one thing, it is that.
fn reassembled(mut parts: Vec<Term>) -> Term {
    let owner = |part: &Term| match part {
        Term::Member(of, _) | Term::Bytes { of, .. } => Some((**of).clone()),
        _ => None,
    };
    let is_distinct = parts.windows(2).all(|pair| pair[0] != pair[1]);
    let is_span = matches!(&parts[..], [Term::Member(_, first), Term::Member(_, second)] if (&**first, &**second) == ("_reference", "Length"));
    let is_bytes = parts.iter().all(|it| matches!(it, Term::Bytes { .. }));
    match parts.first().and_then(owner) {
        _ if parts.len() == 1 => parts.remove(0),
        Some(whole)
            if is_distinct
                && (is_span || is_bytes)
                && parts.iter().all(|it| owner(it).as_ref() == Some(&whole)) =>
        {
            whole
        }
        _ => Term::Tuple(parts),
    }
}
