//! Casts, unboxing, and the checks that array covariance needs.

use super::{Address, Fault, Object, Runtime, Table, Thrown};

impl Runtime<'_> {
    /// Whether an object whose table is `from` is an instance of `to`.
    #[inline]
    pub fn is_assignable(&self, from: Table, to: Table) -> bool {
        if to.class.is_plain_class {
            return std::iter::successors(Some(from), |table| table.parent).any(|base| base.is(to));
        }
        from.is(to) || self.is_assignable_by_rule(from, to)
    }

    #[inline(never)]
    fn is_assignable_by_rule(&self, from: Table, to: Table) -> bool {
        let to = to.class.nullable.map_or(to, |(value, _)| value);
        let mut known = self.casts.borrow_mut();
        *known.entry((from.ty, to.ty)).or_insert_with(|| self.types.is_assignable(from.ty, to.ty))
    }

    /// `isinst`
    #[inline]
    pub fn as_instance(&self, to: Table, object: Option<Object>) -> Option<Object> {
        object.filter(|object| self.is_assignable(object.table(), to))
    }

    /// `castclass`
    #[inline]
    pub fn cast(&self, to: Table, object: Option<Object>) -> Result<Option<Object>, Thrown> {
        match object.map(Object::table) {
            Some(from) if !self.is_assignable(from, to) => Err(self.invalid_cast(from, to)),
            _ => Ok(object),
        }
    }

    #[cold]
    fn invalid_cast(&self, from: Table, to: Table) -> Thrown {
        let from = self.name_in_cast(from);
        let to = self.name_in_cast(to);
        let message = format!("Unable to cast object of type '{from}' to type '{to}'.");
        self.fault_with(Fault::InvalidCast, &message)
    }

    /// Here .NET leaves out the types that enclose a nested one.
    fn name_in_cast(&self, table: Table) -> String {
        let types = self.types;
        if let Some(def) = types.def(table.ty)
            && types.type_arguments(table.ty).is_empty()
            && types.image(def.module).enclosing_type(def.token).is_some()
        {
            return types.image(def.module).name_of(def.token).into();
        }
        self.type_name(table.ty)
    }

    /// The address of a box's value. For a Nullable, that of a copy.
    pub fn unbox(&self, to: Table, object: Option<Object>) -> Result<Address, Thrown> {
        if to.class.nullable.is_some() {
            let copy = self.new_object(to)?.value();
            // SAFETY: the new box holds a variable of that type.
            return unsafe { self.unbox_into(copy, to, object) }.map(|()| copy);
        }
        let object = object.ok_or_else(|| self.fault(Fault::NullReference))?;
        let from = object.table();
        // An enum and its underlying type unbox as each other.
        let underlying = |table: Table| self.types.underlying(table.ty);
        if from.is(to) || underlying(from).is_some() && underlying(from) == underlying(to) {
            return Ok(object.value());
        }
        Err(self.invalid_cast(from, to))
    }

    /// `unbox.any`, for a type of any kind.
    ///
    /// # Safety
    /// `result` is a variable of that type.
    pub unsafe fn unbox_into(
        &self,
        result: Address,
        to: Table,
        object: Option<Object>,
    ) -> Result<(), Thrown> {
        // SAFETY: the caller's promise, and a box is read only once its type is known to fit.
        unsafe {
            match (to.class.nullable, object) {
                _ if !to.class.is_value_type => result.write(self.cast(to, object)?),
                (None, _) => result.copy_from(self.unbox(to, object)?, to.class.value_size),
                (Some(_), None) => result.fill(0, to.class.value_size),
                (Some((inner, offset)), Some(boxed)) if boxed.table().is(inner) => {
                    result.write(1u8);
                    result.plus(offset).copy_from(boxed.value(), inner.class.value_size);
                }
                (Some(_), Some(boxed)) => return Err(self.invalid_cast(boxed.table(), to)),
            }
        }
        Ok(())
    }

    /// Whether `stelem.ref` may put this value in this array.
    #[inline]
    pub fn can_store(&self, array: Object, value: Option<Object>) -> bool {
        let pair = value.zip(array.table().element);
        pair.is_none_or(|(value, element)| self.is_assignable(value.table(), element))
    }
}
