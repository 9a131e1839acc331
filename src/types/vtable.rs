//! Virtual slots, and which method a virtual, interface or constrained call reaches.

use rustc_hash::FxHashMap;

use super::{MethodId, TypeId, TypeKind, Types};
use crate::metadata::{Token, flags};

#[derive(Clone, Debug, Default)]
pub(crate) struct Vtable {
    /// The method that each slot holds, the base classes' slots first. A generic virtual method
    /// holds its slot without type arguments.
    pub slots: Vec<MethodId>,
    /// The slot of each virtual method that the type itself declares.
    declared: FxHashMap<Token, u32>,
}

/// What `constrained. T` does with the address of a `T`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Constrained {
    /// Calls this method of `T` on the address itself.
    Direct(MethodId),
    /// Boxes the value, because `T` inherits the method.
    Box,
    /// Loads the reference and makes an ordinary virtual call.
    Dereference,
}

impl Types {
    pub fn vtable(&self, ty: TypeId) -> &Vtable {
        self.nested_once(&self.entry(ty).vtable, || self.build_vtable(ty), Vtable::default)
    }

    fn build_vtable(&self, ty: TypeId) -> Vtable {
        let slots = self.parent(ty).map(|parent| self.vtable(parent).slots.clone());
        let mut vtable = Vtable { slots: slots.unwrap_or_default(), ..Vtable::default() };
        let Some(def) = self.def(ty) else { return vtable };
        let image = self.image(def.module);
        let inherited = vtable.slots.len();
        for token in image.methods_of(def.token) {
            let attributes = image.method_flags(token);
            if attributes & (flags::method::VIRTUAL | flags::method::STATIC)
                != flags::method::VIRTUAL
            {
                continue;
            }
            let method = self.method_of(ty, token);
            let overridden = match attributes & flags::method::NEW_SLOT {
                0 => self.find_inherited(ty, method),
                _ => None,
            };
            let slot = overridden.filter(|&slot| slot < inherited).unwrap_or(vtable.slots.len());
            vtable.put(slot, method, inherited);
            vtable.declared.insert(token, slot as u32);
        }
        for (body, declaration) in self.overrides(ty, None) {
            let owner = self.method(declaration).owner;
            if owner != ty
                && !self.is_interface(owner)
                && let Some(slot) =
                    self.slot(declaration).filter(|&slot| (slot as usize) < inherited)
            {
                vtable.put(slot as usize, body, inherited);
            }
        }
        vtable
    }

    /// The slot of the nearest base class's virtual method with the same name and signature.
    fn find_inherited(&self, ty: TypeId, method: MethodId) -> Option<usize> {
        let found =
            self.ancestry(ty).skip(1).find_map(|base| self.find_virtual_like(base, method))?;
        self.slot(found).map(|slot| slot as usize)
    }

    fn find_virtual_like(&self, owner: TypeId, model: MethodId) -> Option<MethodId> {
        let arity = |method| {
            let def = self.method(method).def();
            def.map(|def| self.image(def.module).generic_params(def.token).len())
        };
        self.methods_named(owner, &self.method(model).name).find(|&candidate| {
            self.method(candidate).is_virtual()
                && self.signature(candidate) == self.signature(model)
                && arity(candidate) == arity(model)
        })
    }

    /// `ty`'s `.override` pairs: the body, then the method that it implements. `name` picks by
    /// the second.
    fn overrides(
        &self,
        ty: TypeId,
        name: Option<&str>,
    ) -> impl Iterator<Item = (MethodId, MethodId)> {
        let context = self.type_context(ty);
        let pairs = self.def(ty).map(|def| self.image(def.module).overrides_of(def.token));
        pairs.into_iter().flatten().filter_map(move |(body, declaration)| {
            let image = self.image(context.module);
            name.is_none_or(|name| image.is_named(declaration, name)).then_some(())?;
            let mut body = self.resolve_method(body, context).ok()?;
            // A definition's token carries no type arguments.
            if self.def(self.method(body).owner) == self.def(ty) {
                body = self.method_of(ty, self.method(body).def()?.token);
            }
            Some((body, self.resolve_method(declaration, context).ok()?))
        })
    }

    /// A virtual method's slot in the vtable of its class, or of its interface.
    pub fn slot(&self, method: MethodId) -> Option<u32> {
        let method = self.method(method);
        self.vtable(method.owner).declared.get(&method.def()?.token).copied()
    }

    /// The method that `callvirt method` reaches on an object of exactly this type. Also finds
    /// the implementation of an interface's static virtual method.
    pub fn resolve_virtual(&self, object: TypeId, method: MethodId) -> Option<MethodId> {
        let called = self.method(method);
        if !called.is_virtual() {
            return Some(method);
        }
        let definition = self.instantiate(method, &[]);
        let found = match self.is_interface(called.owner) {
            true => self.find_implementation(object, definition)?,
            false => self.through_vtable(object, definition)?,
        };
        match self.method(found) {
            found if found.is_abstract() => None,
            _ if called.arguments.is_empty() => Some(found),
            _ => Some(self.instantiate(found, &called.arguments)),
        }
    }

    fn through_vtable(&self, object: TypeId, method: MethodId) -> Option<MethodId> {
        self.vtable(object).slots.get(self.slot(method)? as usize).copied()
    }

    fn find_implementation(&self, object: TypeId, method: MethodId) -> Option<MethodId> {
        let def = self.method(method).def()?;
        let wanted = self.method(method).owner;
        if matches!(self.kind(object), TypeKind::Vector(_))
            && !self.type_arguments(wanted).is_empty()
        {
            // As in CoreCLR, generic methods of one class implement these for every vector.
            let helper = self.core_type("System", "SZArrayHelper");
            let generic = self.methods_named(helper, &self.method(method).name).next()?;
            return Some(self.instantiate(generic, self.type_arguments(wanted)));
        }
        let by_variance = self.interfaces(object).iter().copied().filter(|&interface| {
            interface != wanted
                && self.def(interface) == self.def(wanted)
                && self.is_assignable(interface, wanted)
        });
        let candidates: Vec<_> = (std::iter::once(wanted).chain(by_variance))
            .map(|interface| self.method_of(interface, def.token))
            .collect();
        let in_class = |class| candidates.iter().find_map(|&c| self.implementation_in(class, c));
        match self.ancestry(object).find_map(in_class) {
            Some(found) => Some(self.through_vtable(object, found).unwrap_or(found)),
            None => candidates.iter().find_map(|&c| self.default_implementation(object, c)),
        }
    }

    fn explicit_implementation(&self, ty: TypeId, method: MethodId) -> Option<MethodId> {
        // Resolving a declaration is slow, and most have another name.
        let named = self.overrides(ty, Some(&self.method(method).name));
        named.filter(|pair| pair.1 == method).map(|pair| pair.0).next()
    }

    fn implementation_in(&self, class: TypeId, method: MethodId) -> Option<MethodId> {
        let interface = self.method(method).owner;
        let implements = |ty| ty == interface || self.interfaces(ty).contains(&interface);
        let by_name = || {
            if self.is_interface(class) || !self.declared_interfaces(class).any(implements) {
                return None;
            }
            // A class that names its base's interface again changes only what it declares itself.
            let depth = if self.parent(class).is_some_and(implements) { 1 } else { usize::MAX };
            self.ancestry(class).take(depth).find_map(|owner| {
                self.find_virtual_like(owner, method).filter(|&found| {
                    self.method(found).flags & flags::method::ACCESS_MASK == flags::method::PUBLIC
                })
            })
        };
        self.explicit_implementation(class, method).or_else(by_name)
    }

    /// The body in the most specific interface that has one.
    fn default_implementation(&self, object: TypeId, method: MethodId) -> Option<MethodId> {
        let interfaces = self.interfaces(object);
        let overriding =
            interfaces.iter().filter_map(|&ty| self.explicit_implementation(ty, method));
        let owner = self.method(method).owner;
        overriding
            .max_by_key(|&body| self.interfaces(self.method(body).owner).len())
            .or((object == owner || interfaces.contains(&owner)).then_some(method))
    }

    pub fn resolve_constrained(&self, ty: TypeId, method: MethodId) -> Constrained {
        if !self.signature(method).has_this {
            return Constrained::Direct(self.resolve_virtual(ty, method).unwrap_or(method));
        }
        if !self.is_value_type(ty) {
            return Constrained::Dereference;
        }
        match self.resolve_virtual(ty, method) {
            Some(found) if self.method(found).owner == ty => Constrained::Direct(found),
            _ => Constrained::Box,
        }
    }
}

impl Vtable {
    /// An earlier `.override` may have put the old method in other slots; they follow.
    fn put(&mut self, slot: usize, method: MethodId, inherited: usize) {
        match self.slots.get(slot).copied() {
            Some(old) => {
                let holders = self.slots[..inherited].iter_mut().take(slot + 1);
                holders.filter(|held| **held == old).for_each(|held| *held = method);
            }
            None => self.slots.push(method),
        }
    }
}
