//! The instructions and prefixes that are valid only in certain places.

use super::*;

impl Effect<'_> {
    fn require_empty_stack(&self, after: &str) -> Outcome {
        match self.body.stacks.depth(self.stack) {
            0 => Ok(()),
            1 => Err(format!("a value is left on the stack {after}")),
            count => Err(format!("{count} values are left on the stack {after}")),
        }
    }

    fn require_no_region(&self, what: &str) -> Outcome {
        let regions = &self.body.regions;
        regions.outward(self.instruction.region).next().map_or(Ok(()), |region| {
            let (kind, way_out) = (regions.describe(region), regions.way_out(region));
            Err(format!("{what} inside {kind}, which only {way_out} may exit"))
        })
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
        match shape(method) == shape(self.body.method) {
            true => Ok(()),
            false => {
                Err(format!("{} has another signature than this method", types.method_name(method)))
            }
        }
    }

    pub(super) fn handler_exit(&mut self) -> Outcome {
        let regions = &self.body.regions;
        let mut around = regions.outward(self.instruction.region);
        let way_out = around.clone().next().map(|region| regions.way_out(region));
        match self.instruction.op {
            Op::Rethrow => around
                .any(|region| {
                    region.kind == RegionKind::Handler && regions[region.clause].kind.catches()
                })
                .then_some(())
                .ok_or_else(|| "rethrow outside a catch handler".into()),
            Op::EndFinally if way_out == Some("endfinally") => Ok(()),
            Op::EndFinally => {
                Err("endfinally is not directly inside a finally or fault handler".into())
            }
            _ if way_out == Some("endfilter") => {
                if around.next().is_some_and(|filter| filter.range.end != self.at.next()) {
                    return Err("endfilter must be the last instruction of its filter".into());
                }
                self.pop_where("an int32", |ty| ty == Int32)?;
                self.require_empty_stack("under the filter's verdict")
            }
            _ => Err("endfilter is not directly inside a filter".into()),
        }
    }

    pub(super) fn local_alloc(&mut self) -> Outcome<StackType> {
        let regions = &self.body.regions;
        if let Some(handler) = regions.enclosing_handler(self.instruction.region) {
            return Err(format!("localloc inside {}", regions.describe(handler)));
        }
        self.pop_where("a size", StackType::is_integer)?;
        self.require_empty_stack("under the size of localloc").map(|()| NativeInt)
    }

    pub(super) fn check_prefixes(&mut self) -> Outcome {
        let Instruction { prefixes, op, .. } = self.instruction;
        if prefixes.tail {
            if !matches!(op, Op::Call(_) | Op::CallIndirect(_)) {
                return Err("tail. must stand before call, callvirt or calli".into());
            }
            self.require_no_region("a tail call")?;
            let next = self.body.instructions.get(self.at.next().index());
            if !next.is_some_and(|next| next.op == Op::Return) {
                return Err("a tail call must be followed by ret".into());
            }
        }
        if prefixes.constrained.is_some()
            && !matches!(op, Op::Call(_) | Op::FunctionPointer(_) | Op::Invalid(_))
        {
            return Err("constrained. must stand before callvirt, call or ldftn".into());
        }
        let is_plain_static = |method| {
            !self.types.signature(method).has_this
                && !self.types.method(method).is_virtual()
                && !self.types.method(method).is_unresolved()
        };
        if prefixes.constrained.is_some() && op.method().is_some_and(is_plain_static) {
            return Err(
                "constrained. has no meaning for a static method that is not virtual".into()
            );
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
            return Err("unaligned. must stand before a load or a store through an address".into());
        }
        if prefixes.volatile
            && !is_indirect
            && !matches!(op, Op::LoadStatic(_) | Op::StoreStatic(_))
        {
            return Err(
                "volatile. must stand before a load or a store of a field or through an address"
                    .into(),
            );
        }
        if prefixes.no_checks {
            self.warning =
                Some("no. has no effect here, and .NET refuses a method that has it".into());
        }
        if prefixes.readonly && !matches!(op, Op::ElementAddress(_) | Op::Call(_) | Op::Invalid(_))
        {
            return Err("readonly. must stand before ldelema or an array's Address".into());
        }
        Ok(())
    }
}
