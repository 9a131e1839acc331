//! The metadata tables and their columns (ECMA-335 II.22), shared by the reader and the writer.

use std::fmt;

/// A table number in the top byte and a one-based row below it. Row 0 means "none".
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Token(pub u32);

impl Token {
    pub const NIL: Token = Token(0);
    /// The top byte of an `ldstr` operand, which points into the `#US` heap.
    pub const USER_STRING: u32 = 0x70;

    pub const fn new(table: Table, row: u32) -> Self {
        Self((table as u32) << 24 | row & 0x00FF_FFFF)
    }

    pub fn table(self) -> Option<Table> {
        Table::from_number((self.0 >> 24) as u8)
    }

    pub const fn row(self) -> u32 {
        self.0 & 0x00FF_FFFF
    }

    pub const fn is_nil(self) -> bool {
        self.row() == 0
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "0x{:08X}", self.0)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Column {
    U16,
    U32,
    String,
    Guid,
    Blob,
    Row(Table),
    Coded(Coded),
}

/// A reference to a row of one of several tables, with the table's tag in the low bits.
#[derive(Clone, Copy)]
pub(crate) struct Coded(&'static [Option<Table>]);

impl Coded {
    pub fn tag_bits(self) -> u32 {
        self.0.len().next_power_of_two().trailing_zeros()
    }

    pub fn decode(self, value: u32) -> Token {
        let tag = value & ((1 << self.tag_bits()) - 1);
        match self.0.get(tag as usize) {
            Some(&Some(table)) => Token::new(table, value >> self.tag_bits()),
            _ => Token::NIL,
        }
    }

    pub fn encode(self, token: Token) -> u32 {
        let tag = self.0.iter().position(|&table| table == token.table()).unwrap_or(0);
        token.row() << self.tag_bits() | tag as u32
    }
}

macro_rules! coded_indexes {
    ($($name:ident = [$($table:tt)*];)*) => {
        $(pub(crate) const $name: Coded = Coded(&[$(coded_indexes!(@table $table)),*]);)*
    };
    (@table _) => { None };
    (@table $table:ident) => { Some(Table::$table) };
}

coded_indexes! {
    TYPE_DEF_OR_REF = [TypeDef TypeRef TypeSpec];
    HAS_CONSTANT = [Field Param Property];
    HAS_CUSTOM_ATTRIBUTE = [MethodDef Field TypeRef TypeDef Param InterfaceImpl MemberRef Module
        DeclSecurity Property Event StandAloneSig ModuleRef TypeSpec Assembly AssemblyRef File
        ExportedType ManifestResource GenericParam GenericParamConstraint MethodSpec];
    HAS_CUSTOM_DEBUG_INFORMATION = [MethodDef Field TypeRef TypeDef Param InterfaceImpl MemberRef
        Module DeclSecurity Property Event StandAloneSig ModuleRef TypeSpec Assembly AssemblyRef
        File ExportedType ManifestResource GenericParam GenericParamConstraint MethodSpec Document
        LocalScope LocalVariable LocalConstant ImportScope];
    HAS_FIELD_MARSHAL = [Field Param];
    HAS_DECL_SECURITY = [TypeDef MethodDef Assembly];
    MEMBER_REF_PARENT = [TypeDef TypeRef ModuleRef MethodDef TypeSpec];
    HAS_SEMANTICS = [Event Property];
    METHOD_DEF_OR_REF = [MethodDef MemberRef];
    MEMBER_FORWARDED = [Field MethodDef];
    IMPLEMENTATION = [File AssemblyRef ExportedType];
    CUSTOM_ATTRIBUTE_TYPE = [_ _ MethodDef MemberRef _];
    RESOLUTION_SCOPE = [Module ModuleRef AssemblyRef TypeRef];
    TYPE_OR_METHOD_DEF = [TypeDef MethodDef];
}

macro_rules! tables {
    ($($number:literal $name:ident [$($column:expr),*];)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Table {
            $($name = $number,)*
        }

        impl Table {
            pub const ALL: &[Table] = &[$(Table::$name),*];

            pub fn from_number(number: u8) -> Option<Table> {
                match number {
                    $($number => Some(Table::$name),)*
                    _ => None,
                }
            }

            pub fn columns(self) -> &'static [Column] {
                use Column::*;
                use Table::*;
                match self {
                    $($name => &[$($column),*],)*
                }
            }
        }
    };
}

tables! {
    0x00 Module [U16, String, Guid, Guid, Guid];
    0x01 TypeRef [Coded(RESOLUTION_SCOPE), String, String];
    0x02 TypeDef [U32, String, String, Coded(TYPE_DEF_OR_REF), Row(Field), Row(MethodDef)];
    0x03 FieldPtr [Row(Field)];
    0x04 Field [U16, String, Blob];
    0x05 MethodPtr [Row(MethodDef)];
    0x06 MethodDef [U32, U16, U16, String, Blob, Row(Param)];
    0x07 ParamPtr [Row(Param)];
    0x08 Param [U16, U16, String];
    0x09 InterfaceImpl [Row(TypeDef), Coded(TYPE_DEF_OR_REF)];
    0x0A MemberRef [Coded(MEMBER_REF_PARENT), String, Blob];
    0x0B Constant [U16, Coded(HAS_CONSTANT), Blob];
    0x0C CustomAttribute [Coded(HAS_CUSTOM_ATTRIBUTE), Coded(CUSTOM_ATTRIBUTE_TYPE), Blob];
    0x0D FieldMarshal [Coded(HAS_FIELD_MARSHAL), Blob];
    0x0E DeclSecurity [U16, Coded(HAS_DECL_SECURITY), Blob];
    0x0F ClassLayout [U16, U32, Row(TypeDef)];
    0x10 FieldLayout [U32, Row(Field)];
    0x11 StandAloneSig [Blob];
    0x12 EventMap [Row(TypeDef), Row(Event)];
    0x13 EventPtr [Row(Event)];
    0x14 Event [U16, String, Coded(TYPE_DEF_OR_REF)];
    0x15 PropertyMap [Row(TypeDef), Row(Property)];
    0x16 PropertyPtr [Row(Property)];
    0x17 Property [U16, String, Blob];
    0x18 MethodSemantics [U16, Row(MethodDef), Coded(HAS_SEMANTICS)];
    0x19 MethodImpl [Row(TypeDef), Coded(METHOD_DEF_OR_REF), Coded(METHOD_DEF_OR_REF)];
    0x1A ModuleRef [String];
    0x1B TypeSpec [Blob];
    0x1C ImplMap [U16, Coded(MEMBER_FORWARDED), String, Row(ModuleRef)];
    0x1D FieldRva [U32, Row(Field)];
    0x1E EncLog [U32, U32];
    0x1F EncMap [U32];
    0x20 Assembly [U32, U16, U16, U16, U16, U32, Blob, String, String];
    0x21 AssemblyProcessor [U32];
    0x22 AssemblyOs [U32, U32, U32];
    0x23 AssemblyRef [U16, U16, U16, U16, U32, Blob, String, String, Blob];
    0x24 AssemblyRefProcessor [U32, Row(AssemblyRef)];
    0x25 AssemblyRefOs [U32, U32, U32, Row(AssemblyRef)];
    0x26 File [U32, String, Blob];
    0x27 ExportedType [U32, U32, String, String, Coded(IMPLEMENTATION)];
    0x28 ManifestResource [U32, U32, String, Coded(IMPLEMENTATION)];
    0x29 NestedClass [Row(TypeDef), Row(TypeDef)];
    0x2A GenericParam [U16, U16, Coded(TYPE_OR_METHOD_DEF), String];
    0x2B MethodSpec [Coded(METHOD_DEF_OR_REF), Blob];
    0x2C GenericParamConstraint [Row(GenericParam), Coded(TYPE_DEF_OR_REF)];
    // The tables of a portable PDB.
    0x30 Document [Blob, Guid, Blob, Guid];
    0x31 MethodDebugInformation [Row(Document), Blob];
    0x32 LocalScope [Row(MethodDef), Row(ImportScope), Row(LocalVariable), Row(LocalConstant), U32, U32];
    0x33 LocalVariable [U16, U16, String];
    0x34 LocalConstant [String, Blob];
    0x35 ImportScope [Row(ImportScope), Blob];
    0x36 StateMachineMethod [Row(MethodDef), Row(MethodDef)];
    0x37 CustomDebugInformation [Coded(HAS_CUSTOM_DEBUG_INFORMATION), Guid, Blob];
}

/// The counts that decide whether each column takes two bytes or four.
#[derive(Clone)]
pub(crate) struct Sizes {
    pub rows: [u32; 64],
    /// Bits 0, 1 and 2: the string, GUID and blob heaps need wide indexes.
    pub wide_heaps: u8,
}

impl Sizes {
    pub fn width(&self, column: Column) -> usize {
        let rows = |table: Table| self.rows[table as usize];
        let wide = match column {
            Column::U16 => false,
            Column::U32 => true,
            Column::String => self.wide_heaps & 1 != 0,
            Column::Guid => self.wide_heaps & 2 != 0,
            Column::Blob => self.wide_heaps & 4 != 0,
            Column::Row(table) => rows(table) > 0xFFFF,
            Column::Coded(coded) => {
                coded.0.iter().flatten().any(|&table| rows(table) >= 1 << (16 - coded.tag_bits()))
            }
        };
        if wide { 4 } else { 2 }
    }
}
