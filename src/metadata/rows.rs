//! Typed views of table rows, and the look-ups that join tables.

use super::{Image, Table, Token};

pub(crate) struct TypeRefRow<'a> {
    pub scope: Token,
    pub name: &'a str,
    pub namespace: &'a str,
}

pub(crate) struct TypeDefRow<'a> {
    pub flags: u32,
    pub name: &'a str,
    pub namespace: &'a str,
    pub extends: Token,
}

pub(crate) struct FieldRow<'a> {
    pub flags: u16,
    pub name: &'a str,
    pub signature: &'a [u8],
}

pub(crate) struct MethodRow<'a> {
    pub rva: u32,
    pub impl_flags: u16,
    pub flags: u16,
    pub name: &'a str,
    pub signature: &'a [u8],
}

pub(crate) struct MemberRefRow<'a> {
    pub name: &'a str,
    pub signature: &'a [u8],
}

pub(crate) struct GenericParamRow<'a> {
    pub token: Token,
    pub flags: u16,
    pub name: &'a str,
}

#[derive(Clone, Copy)]
pub(crate) struct PInvokeRow<'a> {
    pub flags: u16,
    pub entry_point: &'a str,
    pub library: &'a str,
}

fn name_cell(token: Token) -> Option<(Table, usize)> {
    match token.table()? {
        table @ (Table::TypeDef | Table::TypeRef | Table::Field | Table::MemberRef) => {
            Some((table, 1))
        }
        table @ Table::ExportedType => Some((table, 2)),
        table @ Table::MethodDef => Some((table, 3)),
        _ => None,
    }
}

impl Image {
    pub fn tokens(&self, table: Table) -> impl Iterator<Item = Token> + use<> {
        (1..=self.row_count(table)).map(move |row| Token::new(table, row))
    }

    /// The assembly's name, or for a bare module the module's.
    pub fn assembly_name(&self) -> &str {
        match self.row_count(Table::Assembly) {
            0 => self.string_cell(Table::Module, 1, 1),
            _ => self.string_cell(Table::Assembly, 1, 7),
        }
    }

    pub fn assembly_ref_name(&self, reference: Token) -> &str {
        self.string_cell(Table::AssemblyRef, reference.row(), 6)
    }

    pub fn type_ref(&self, token: Token) -> TypeRefRow<'_> {
        let (table, row) = (Table::TypeRef, token.row());
        TypeRefRow {
            scope: self.token_cell(table, row, 0),
            name: self.string_cell(table, row, 1),
            namespace: self.string_cell(table, row, 2),
        }
    }

    /// A forwarded type. Its `scope` is where it went.
    pub fn exported_type(&self, token: Token) -> TypeRefRow<'_> {
        let (table, row) = (Table::ExportedType, token.row());
        TypeRefRow {
            name: self.string_cell(table, row, 2),
            namespace: self.string_cell(table, row, 3),
            scope: self.token_cell(table, row, 4),
        }
    }

    pub fn type_def(&self, token: Token) -> TypeDefRow<'_> {
        let (table, row) = (Table::TypeDef, token.row());
        TypeDefRow {
            flags: self.cell(table, row, 0),
            name: self.string_cell(table, row, 1),
            namespace: self.string_cell(table, row, 2),
            extends: self.token_cell(table, row, 3),
        }
    }

    pub fn field(&self, token: Token) -> FieldRow<'_> {
        let (table, row) = (Table::Field, token.row());
        FieldRow {
            flags: self.cell(table, row, 0) as u16,
            name: self.string_cell(table, row, 1),
            signature: self.blob_cell(table, row, 2),
        }
    }

    pub fn method(&self, token: Token) -> MethodRow<'_> {
        let (table, row) = (Table::MethodDef, token.row());
        MethodRow {
            rva: self.cell(table, row, 0),
            impl_flags: self.cell(table, row, 1) as u16,
            flags: self.cell(table, row, 2) as u16,
            name: self.string_cell(table, row, 3),
            signature: self.blob_cell(table, row, 4),
        }
    }

    /// The simple name of a type, a method or a field, without reading the rest of its row.
    pub fn name_of(&self, token: Token) -> &str {
        name_cell(token).map_or("", |(table, column)| self.string_cell(table, token.row(), column))
    }

    pub fn is_named(&self, token: Token, name: &str) -> bool {
        name_cell(token)
            .is_some_and(|(table, column)| self.string_cell_is(table, token.row(), column, name))
    }

    pub fn member_ref(&self, token: Token) -> MemberRefRow<'_> {
        let (table, row) = (Table::MemberRef, token.row());
        MemberRefRow {
            name: self.string_cell(table, row, 1),
            signature: self.blob_cell(table, row, 2),
        }
    }

    /// The type, or for a vararg call the method, that a member reference belongs to.
    pub fn member_parent(&self, token: Token) -> Token {
        self.token_cell(Table::MemberRef, token.row(), 0)
    }

    pub fn method_rva(&self, token: Token) -> u32 {
        self.cell(Table::MethodDef, token.row(), 0)
    }

    pub fn method_signature(&self, token: Token) -> &[u8] {
        self.blob_cell(Table::MethodDef, token.row(), 4)
    }

    pub fn method_flags(&self, token: Token) -> u16 {
        self.cell(Table::MethodDef, token.row(), 2) as u16
    }

    /// The generic method, and the blob of its type arguments.
    pub fn method_spec(&self, token: Token) -> (Token, &[u8]) {
        let (table, row) = (Table::MethodSpec, token.row());
        (self.token_cell(table, row, 0), self.blob_cell(table, row, 1))
    }

    pub fn type_spec(&self, token: Token) -> &[u8] {
        self.blob_cell(Table::TypeSpec, token.row(), 0)
    }

    pub fn stand_alone_sig(&self, token: Token) -> &[u8] {
        self.blob_cell(Table::StandAloneSig, token.row(), 0)
    }

    /// A type's fields or methods, as `table` says.
    pub fn members_of(
        &self,
        ty: Token,
        table: Table,
    ) -> impl ExactSizeIterator<Item = Token> + use<> {
        let column = if table == Table::Field { 4 } else { 5 };
        self.list(Table::TypeDef, ty.row(), column, table).map(move |row| Token::new(table, row))
    }

    pub fn fields_of(&self, ty: Token) -> impl Iterator<Item = Token> + use<> {
        self.members_of(ty, Table::Field)
    }

    pub fn methods_of(&self, ty: Token) -> impl Iterator<Item = Token> + use<> {
        self.members_of(ty, Table::MethodDef)
    }

    /// The type that declares a field or a method.
    pub fn owner_of(&self, member: Token) -> Token {
        let list_column = if member.table() == Some(Table::Field) { 4 } else { 5 };
        let next = self.first_row_above(Table::TypeDef, list_column, member.row());
        Token::new(Table::TypeDef, next - 1)
    }

    /// The name of a method's parameter, counted from 1 and without `this`.
    pub fn parameter_name(&self, method: Token, sequence: u32) -> Option<&str> {
        let rows = self.list(Table::MethodDef, method.row(), 5, Table::Param);
        // Most often every parameter has a row, perhaps after one for the result.
        let likely = rows.clone().skip(sequence.saturating_sub(1) as usize).take(2);
        likely
            .chain(rows)
            .find(|&row| self.cell(Table::Param, row, 1) == sequence)
            .map(|row| self.string_cell(Table::Param, row, 2))
            .filter(|name| !name.is_empty())
    }

    /// A parameter's row, counted from 1, or at sequence 0 the result's.
    pub fn parameter(&self, method: Token, sequence: u32) -> Option<Token> {
        let mut params = self.list(Table::MethodDef, method.row(), 5, Table::Param);
        let param = params.find(|&row| self.cell(Table::Param, row, 1) == sequence)?;
        Some(Token::new(Table::Param, param))
    }

    /// The blob of `marshal(...)` on a field or a parameter.
    pub fn marshalling(&self, owner: Token) -> Option<&[u8]> {
        let row = self.rows_of(Table::FieldMarshal, 0, owner).next()?;
        Some(self.blob_cell(Table::FieldMarshal, row, 1))
    }

    /// The native type in `marshal(...)` on a parameter, or at sequence 0 on the result.
    pub fn native_type(&self, method: Token, sequence: u32) -> Option<u8> {
        self.marshalling(self.parameter(method, sequence)?)?.first().copied()
    }

    pub fn enclosing_type(&self, ty: Token) -> Option<Token> {
        let row = self.rows_of(Table::NestedClass, 0, ty).next()?;
        Some(self.token_cell(Table::NestedClass, row, 1))
    }

    /// The table is sorted the other way, so this reads all of it.
    pub fn nested_types(&self, enclosing: Token) -> impl Iterator<Item = Token> {
        let table = Table::NestedClass;
        let rows = (1..=self.row_count(table))
            .filter(move |&row| self.cell(table, row, 1) == enclosing.row());
        rows.map(move |row| self.token_cell(table, row, 0))
    }

    pub fn interfaces_of(&self, ty: Token) -> impl Iterator<Item = Token> {
        let table = Table::InterfaceImpl;
        self.rows_of(table, 0, ty).map(move |row| self.token_cell(table, row, 1))
    }

    /// A type's `.override` pairs: the body, then the method that it implements.
    pub fn overrides_of(&self, ty: Token) -> impl Iterator<Item = (Token, Token)> {
        let table = Table::MethodImpl;
        self.rows_of(table, 0, ty)
            .map(move |row| (self.token_cell(table, row, 1), self.token_cell(table, row, 2)))
    }

    /// `.pack` and `.size`; zero where not given.
    pub fn class_layout(&self, ty: Token) -> (u32, u32) {
        let table = Table::ClassLayout;
        let row = self.rows_of(table, 2, ty).next().unwrap_or(0);
        (self.cell(table, row, 0), self.cell(table, row, 1))
    }

    pub fn field_offset(&self, field: Token) -> Option<u32> {
        let row = self.rows_of(Table::FieldLayout, 1, field).next()?;
        Some(self.cell(Table::FieldLayout, row, 0))
    }

    pub fn field_rva(&self, field: Token) -> Option<u32> {
        let row = self.rows_of(Table::FieldRva, 1, field).next()?;
        Some(self.cell(Table::FieldRva, row, 0))
    }

    /// The little-endian bytes of a literal field.
    pub fn constant(&self, field: Token) -> Option<&[u8]> {
        let row = self.rows_of(Table::Constant, 1, field).next()?;
        Some(self.blob_cell(Table::Constant, row, 2))
    }

    pub fn pinvoke(&self, method: Token) -> Option<PInvokeRow<'_>> {
        let table = Table::ImplMap;
        let row = self.rows_of(table, 1, method).next()?;
        Some(PInvokeRow {
            flags: self.cell(table, row, 0) as u16,
            entry_point: self.string_cell(table, row, 2),
            library: self.string_cell(Table::ModuleRef, self.cell(table, row, 3), 0),
        })
    }

    pub fn generic_params(
        &self,
        owner: Token,
    ) -> impl ExactSizeIterator<Item = GenericParamRow<'_>> {
        let table = Table::GenericParam;
        self.rows_of(table, 2, owner).map(move |row| GenericParamRow {
            token: Token::new(table, row),
            flags: self.cell(table, row, 1) as u16,
            name: self.string_cell(table, row, 3),
        })
    }

    pub fn constraints_of(&self, generic_param: Token) -> impl Iterator<Item = Token> {
        let table = Table::GenericParamConstraint;
        self.rows_of(table, 0, generic_param).map(move |row| self.token_cell(table, row, 1))
    }

    /// The value blob of `owner`'s custom attribute whose type has this simple name.
    pub fn attribute(&self, owner: Token, type_name: &str) -> Option<&[u8]> {
        let table = Table::CustomAttribute;
        self.rows_of(table, 0, owner)
            .find(|&row| self.is_of_type(self.token_cell(table, row, 1), type_name))
            .map(|row| self.blob_cell(table, row, 2))
    }

    fn is_of_type(&self, constructor: Token, name: &str) -> bool {
        let ty = match constructor.table() {
            Some(Table::MethodDef) => self.owner_of(constructor),
            _ => self.member_parent(constructor),
        };
        self.is_named(ty, name)
    }
}
