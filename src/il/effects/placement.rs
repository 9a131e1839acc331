//! The instructions and prefixes that are valid only in certain places.

use super::*;
use crate::il::regions::RegionRole;

impl Effect<'_> {
    fn require_empty_stack(&self, place: &'static str) -> Outcome {
        match self.body.stacks.depth(self.stack) {
            0 => Ok(()),
            count => Err(Flaw::LeftOnStack { count, place }),
        }
    }

    fn require_no_region(&self, exit: &'static str) -> Outcome {
        let regions = &self.body.regions;
        match self.instruction.region {
            None => Ok(()),
            Some(id) => Err(Flaw::ExitInsideRegion { exit, region: regions.role(&regions[id]) }),
        }
    }

    pub(super) fn ret(&mut self) -> Outcome {
        self.require_no_region("ret")?;
        if self.types.storage(self.body.result) == Storage::Void {
            return self.require_empty_stack("at ret, and the method returns void");
        }
        self.pop_into(self.body.result)?;
        self.require_empty_stack("under the result")
    }

    pub(super) fn jmp(&mut self, method: MethodId) -> Outcome {
        self.require_no_region("jmp")?;
        self.require_empty_stack("at jmp")?;
        let types = self.types;
        let shape = |method| {
            let all =
                types.argument_types(method).into_iter().chain([types.signature(method).result]);
            all.map(|ty| (types.storage(ty).is_float(), types.size_of(ty).max(8)))
                .collect::<Vec<_>>()
        };
        if shape(method) != shape(self.body.method) {
            return Err(Flaw::JumpToOtherSignature(self.method_name(method)));
        }
        Ok(())
    }

    pub(super) fn handler_exit(&mut self) -> Outcome {
        let regions = &self.body.regions;
        let mut around = regions.outward(self.instruction.region);
        let way_out = around.clone().next().map(|region| regions.role(region).way_out());
        match self.instruction.op {
            Op::Rethrow if around.any(|it| regions.role(it) == RegionRole::Catch) => Ok(()),
            Op::Rethrow => Err(Flaw::RethrowOutsideCatch),
            Op::EndFinally if way_out == Some(Opcode::Endfinally) => Ok(()),
            Op::EndFinally => Err(Flaw::MisplacedEndFinally),
            _ if way_out == Some(Opcode::Endfilter) => {
                if around.next().is_some_and(|filter| filter.range.end != self.at.next()) {
                    return Err(Flaw::EndFilterNotLast);
                }
                self.pop_where("an int32", |ty| ty == Int32)?;
                self.require_empty_stack("under the filter's verdict")
            }
            _ => Err(Flaw::MisplacedEndFilter),
        }
    }

    pub(super) fn local_alloc(&mut self) -> Outcome<StackType> {
        let regions = &self.body.regions;
        if let Some(handler) = regions.enclosing_handler(self.instruction.region) {
            return Err(Flaw::LocalAllocInside(regions.role(handler)));
        }
        self.pop_where("a size", StackType::is_integer)?;
        self.require_empty_stack("under the size of localloc").map(|()| NativeInt)
    }

    pub(super) fn check_prefixes(&mut self) -> Outcome {
        let Instruction { prefixes, op, .. } = self.instruction;
        let misplaced = |prefix, before| Err(Flaw::MisplacedPrefix { prefix, before });
        if prefixes.tail {
            if !matches!(op, Op::Call(_) | Op::CallIndirect(_)) {
                return misplaced(Opcode::Tail, "call, callvirt or calli");
            }
            self.require_no_region("a tail call")?;
            let next = self.body.instructions.get(self.at.next().index());
            if !next.is_some_and(|next| next.op == Op::Return) {
                return Err(Flaw::TailCallWithoutReturn);
            }
        }
        if prefixes.constrained.is_some()
            && !matches!(op, Op::Call(_) | Op::FunctionPointer(_) | Op::Invalid(_))
        {
            return misplaced(Opcode::Constrained, "callvirt, call or ldftn");
        }
        let is_plain_static = |method| {
            !self.types.signature(method).has_this
                && !self.types.method(method).is_virtual()
                && !self.types.method(method).is_unresolved()
        };
        if prefixes.constrained.is_some() && op.method().is_some_and(is_plain_static) {
            return Err(Flaw::ConstrainedPlainStatic);
        }
        let is_indirect = matches!(
            op,
            Op::LoadIndirect(_)
                | Op::StoreIndirect(_)
                | Op::LoadField(_)
                | Op::StoreField(_)
                | Op::CopyBlock
                | Op::InitBlock
                | Op::Invalid(_)
        );
        if prefixes.unaligned && !is_indirect {
            return misplaced(Opcode::Unaligned, "a load or a store through an address");
        }
        if prefixes.volatile
            && !is_indirect
            && !matches!(op, Op::LoadStatic(_) | Op::StoreStatic(_))
        {
            return misplaced(
                Opcode::Volatile,
                "a load or a store of a field or through an address",
            );
        }
        if prefixes.no_checks {
            self.warning = Some(Flaw::NoPrefix);
        }
        if prefixes.readonly && !matches!(op, Op::ElementAddress(_) | Op::Call(_) | Op::Invalid(_))
        {
            return misplaced(Opcode::Readonly, "ldelema or an array's Address");
        }
        Ok(())
    }
}
