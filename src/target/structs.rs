//! How each calling convention splits a struct over registers, by CoreCLR's reading of it.

use smallvec::SmallVec;

use crate::types::{Storage, TypeId, Types};

/// What would go in one register.
pub(super) struct Part {
    pub is_float: bool,
    pub offset: u32,
    pub size: u32,
}

pub(super) type Parts = SmallVec<[Part; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StructRule {
    /// Up to 16 bytes go in registers, each eight by what they hold; larger ones on the stack.
    SystemV,
    /// Up to four like floats or vectors go in vector registers, and up to 16 bytes in integer
    /// ones; a larger struct goes by the address of a copy.
    Aapcs64,
    /// A struct of 1, 2, 4 or 8 bytes goes as an integer, whatever it holds; any other goes by the
    /// address of a copy.
    WindowsX64,
}

impl StructRule {
    /// `None` if the struct does not go in registers.
    pub fn split(self, types: &Types, ty: TypeId) -> Option<Parts> {
        let size = types.size_of(ty);
        match self {
            StructRule::SystemV if size <= 16 => {
                let mut contents = Contents::default();
                contents.add(types, ty, 0)?;
                Some(cut(size, 8, |offset| contents.is_float_at(offset)))
            }
            StructRule::WindowsX64 if matches!(size, 1 | 2 | 4 | 8) => {
                Some(cut(size, 8, |_| false))
            }
            StructRule::SystemV | StructRule::WindowsX64 => None,
            StructRule::Aapcs64 => match homogeneous_element(types, ty) {
                Some(element) => Some(cut(size, element.size(), |_| true)),
                None if size <= 16 => Some(cut(size, 8, |_| false)),
                None => None,
            },
        }
    }
}

fn cut(size: u32, step: u32, is_float: impl Fn(u32) -> bool) -> Parts {
    let part = |offset| Part { is_float: is_float(offset), offset, size: step.min(size - offset) };
    (0..size).step_by(step as usize).map(part).collect()
}

/// What System V needs to know of a struct of up to 16 bytes. Each mask has a bit for each offset
/// at which something starts.
#[derive(Default)]
struct Contents {
    integers: u16,
    floats: u16,
    /// Where the last scalar or empty struct starts.
    last: u32,
    /// The structs that have been added, and where. Unions of unions repeat them without bound.
    seen: SmallVec<[(TypeId, u32); 8]>,
}

impl Contents {
    /// `None` if the value keeps the whole struct out of registers.
    fn add(&mut self, types: &Types, ty: TypeId, offset: u32) -> Option<()> {
        let storage = types.storage(ty);
        if let Some(size) = storage.size() {
            if size == 0 || !offset.is_multiple_of(size) {
                return None;
            }
            // The runtime merges overlapping fields only up to `last`, which an empty struct may
            // have moved back. Past it, the later field replaces the earlier.
            if offset > self.last {
                self.integers &= !(1 << offset);
                self.floats &= !(1 << offset);
            }
            if storage.is_float() {
                self.floats |= 1 << offset;
            } else {
                self.integers |= 1 << offset;
            }
            self.last = self.last.max(offset);
            return Some(());
        }
        // C would pass a vector in one register. .NET never has, at any depth.
        if types.is_simd(ty) {
            return None;
        }
        if self.seen.contains(&(ty, offset)) {
            return Some(());
        }
        self.seen.push((ty, offset));
        if let Some((element, count)) = types.as_buffer(ty) {
            let stride = types.size_of(element);
            return (0..count).try_for_each(|it| self.add(types, element, offset + it * stride));
        }
        let fields = &types.layout(ty).fields;
        if fields.is_empty() {
            self.last = offset;
        }
        for &field in fields {
            self.add(types, types.field(field).ty, offset + types.field_offset(field))?;
        }
        Some(())
    }

    /// Whether the eight bytes from `start` go in a vector register.
    fn is_float_at(&self, start: u32) -> bool {
        let inside = 0xFF << start;
        if (self.integers | self.floats) & inside != 0 {
            return self.integers & inside == 0;
        }
        // Padding at the end is taken for more of the last field, and other padding for integers.
        self.last < start && (self.floats & !self.integers) >> self.last & 1 != 0
    }
}

/// What all the fields of a homogeneous aggregate (an HFA or an HVA) are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Element {
    Float,
    Double,
    Vector64,
    Vector128,
}

impl Element {
    fn size(self) -> u32 {
        match self {
            Element::Float => 4,
            Element::Double | Element::Vector64 => 8,
            Element::Vector128 => 16,
        }
    }
}

/// The size decides how many elements there are, so padding and fixed buffers count as more.
fn homogeneous_element(types: &Types, ty: TypeId) -> Option<Element> {
    let size = types.size_of(ty);
    match types.storage(ty) {
        Storage::F32 => return Some(Element::Float),
        Storage::F64 => return Some(Element::Double),
        Storage::Struct if size <= 4 * Element::Vector128.size() => {}
        _ => return None,
    }
    // The wider vectors are structs of these.
    match size {
        8 if types.is_simd_of_numbers(ty) => return Some(Element::Vector64),
        16 if types.is_simd_of_numbers(ty) => return Some(Element::Vector128),
        _ => {}
    }
    let mut has_field_at_start = false;
    let mut field_types = SmallVec::<[TypeId; 4]>::new();
    for &field in &types.layout(ty).fields {
        let offset = types.field_offset(field);
        let field_type = types.field(field).ty;
        if !offset.is_multiple_of(types.storage(field_type).size().unwrap_or(1)) {
            return None;
        }
        has_field_at_start |= offset == 0;
        field_types.push(field_type);
    }
    field_types.sort_unstable();
    field_types.dedup();
    let (&first, others) = field_types.split_first()?;
    let element = homogeneous_element(types, first)?;
    let is_uniform = others.iter().all(|&it| homogeneous_element(types, it) == Some(element));
    let fits = size.is_multiple_of(element.size()) && size / element.size() <= 4;
    (has_field_at_start && is_uniform && fits).then_some(element)
}
