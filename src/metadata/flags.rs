//! Attribute bits of metadata rows (ECMA-335 II.23.1).

pub(crate) mod type_def {
    pub const SEQUENTIAL_LAYOUT: u32 = 0x08;
    pub const EXPLICIT_LAYOUT: u32 = 0x10;
    pub const INTERFACE: u32 = 0x20;
    pub const ABSTRACT: u32 = 0x80;
    pub const SEALED: u32 = 0x100;
    pub const BEFORE_FIELD_INIT: u32 = 0x10_0000;
}

pub(crate) mod field {
    pub const STATIC: u16 = 0x10;
    pub const INIT_ONLY: u16 = 0x20;
    pub const LITERAL: u16 = 0x40;
}

pub(crate) mod method {
    pub const ACCESS_MASK: u16 = 0x07;
    pub const PUBLIC: u16 = 0x06;
    pub const STATIC: u16 = 0x10;
    pub const FINAL: u16 = 0x20;
    pub const VIRTUAL: u16 = 0x40;
    pub const NEW_SLOT: u16 = 0x100;
    pub const ABSTRACT: u16 = 0x400;
    pub const PINVOKE: u16 = 0x2000;
}

pub(crate) mod method_impl {
    pub const CODE_TYPE_MASK: u16 = 0x03;
    pub const RUNTIME: u16 = 0x03;
    pub const NO_INLINING: u16 = 0x08;
    pub const SYNCHRONIZED: u16 = 0x20;
    pub const NO_OPTIMIZATION: u16 = 0x40;
    pub const AGGRESSIVE_INLINING: u16 = 0x100;
    pub const INTERNAL_CALL: u16 = 0x1000;
    /// The runtime makes the state machine, and the IL returns the task's result.
    pub const ASYNC: u16 = 0x2000;
}

pub(crate) mod generic_param {
    pub const COVARIANT: u16 = 0x01;
    pub const CONTRAVARIANT: u16 = 0x02;
    pub const REFERENCE_TYPE: u16 = 0x04;
    pub const VALUE_TYPE: u16 = 0x08;
    pub const DEFAULT_CONSTRUCTOR: u16 = 0x10;
    pub const ALLOW_BY_REF_LIKE: u16 = 0x20;
}
