//! The types that the runtime knows by name and lays out to suit the processor.

use crate::metadata::Primitive;
use crate::types::{TypeId, Types};

/// The vector unit that types are laid out for. Nothing else about a 64-bit target moves a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum VectorUnit {
    /// ARM64's.
    Neon,
    /// x64 without AVX2.
    Sse,
    /// What .NET uses on x64 wherever it can, even if there is AVX-512.
    Avx2,
    /// x64, if `DOTNET_MaxVectorTBitWidth` asks for it.
    Avx512,
}

impl VectorUnit {
    pub(in crate::types) const COUNT: usize = 4;

    /// That of a typical machine with the host's instruction set.
    pub const USUAL: VectorUnit =
        if cfg!(target_arch = "aarch64") { VectorUnit::Neon } else { VectorUnit::Avx2 };

    /// That of a .NET process on this machine in which `Vector<T>` has this many bytes.
    pub fn of_host(width: u32) -> VectorUnit {
        match width {
            16 if cfg!(target_arch = "x86_64") => VectorUnit::Sse,
            64 => VectorUnit::Avx512,
            _ => VectorUnit::USUAL,
        }
    }

    /// The size of `Vector<T>`.
    pub fn width(self) -> u32 {
        match self {
            VectorUnit::Neon | VectorUnit::Sse => 16,
            VectorUnit::Avx2 => 32,
            VectorUnit::Avx512 => 64,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Vector {
    /// `Vector64<T>` to `Vector512<T>`, with the size in bytes.
    Fixed(u32),
    /// `Vector<T>`, whose fields cover only its first 16 bytes.
    Variable,
}

impl Types {
    /// Chooses what all later sizes and offsets are for. Each unit's layouts are kept apart, so a
    /// change costs nothing, but an answer from before it must not be mixed with one from after.
    pub fn lay_out_for(&self, unit: VectorUnit) {
        self.vector_unit.set(unit);
    }

    /// Whether it is a SIMD type. `Vector2` to `Vector4` are not: to the runtime they are floats.
    pub fn is_simd(&self, ty: TypeId) -> bool {
        self.as_vector(ty).is_some()
    }

    /// Whether it is a SIMD type with elements that the hardware has.
    pub fn is_simd_of_numbers(&self, ty: TypeId) -> bool {
        use Primitive::{Boolean, Char, Object, String, TypedReference, Void};
        let element = self.type_arguments(ty).first().and_then(|&it| self.as_primitive(it));
        let is_number =
            |it| !matches!(it, Boolean | Char | Object | String | TypedReference | Void);
        self.is_simd(ty) && element.is_some_and(is_number)
    }

    pub(super) fn as_vector(&self, ty: TypeId) -> Option<Vector> {
        match self.core_name(ty)? {
            ("System.Numerics", "Vector`1") => Some(Vector::Variable),
            ("System.Runtime.Intrinsics", "Vector64`1") => Some(Vector::Fixed(8)),
            ("System.Runtime.Intrinsics", "Vector128`1") => Some(Vector::Fixed(16)),
            ("System.Runtime.Intrinsics", "Vector256`1") => Some(Vector::Fixed(32)),
            ("System.Runtime.Intrinsics", "Vector512`1") => Some(Vector::Fixed(64)),
            _ => None,
        }
    }

    /// The alignment that C gives a type, where that is more than its fields ask for.
    pub(super) fn imposed_alignment(&self, ty: TypeId) -> Option<u32> {
        match self.as_vector(ty) {
            Some(Vector::Fixed(size)) if self.vector_unit.get() == VectorUnit::Neon => {
                Some(size.min(16))
            }
            Some(Vector::Fixed(size)) => Some(size),
            _ if self.is_system(ty, "Int128") || self.is_system(ty, "UInt128") => Some(16),
            _ => None,
        }
    }
}
