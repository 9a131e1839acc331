//! A value in one line.

use super::memory::{Contents, Elements, Memory, Place, field_name, integer_of};
use super::scope::type_name;
use crate::metadata::Primitive;
use crate::runtime::format_float;
use crate::types::{Storage, TypeKind};

/// The most fields or elements that a line names.
const MEMBERS_IN_LINE: usize = 8;
/// How many levels of members it goes down.
const LEVELS: usize = 2;
/// How much of a string it holds. A longer one is also listed in pieces of this size.
pub(super) const TEXT_PIECE: usize = 64;
/// Stands for what does not fit.
pub(super) const MORE: &str = "…";
/// Stands for what lies in native memory.
const UNREADABLE: &str = "?";

#[derive(Clone, Copy)]
pub(super) struct Speller<'a, 'i, 'r> {
    pub memory: Memory<'a, 'i, 'r>,
    pub is_hex: bool,
}

impl Speller<'_, '_, '_> {
    pub fn line(&self, place: Place) -> String {
        self.spell(place, LEVELS)
    }

    pub fn piece_of_text(&self, text: &Elements, start: usize) -> String {
        format!(
            "{:?}",
            String::from_utf16_lossy(&self.memory.units(text, start..start + TEXT_PIECE))
        )
    }

    fn spell(&self, place: Place, levels: usize) -> String {
        let types = self.memory.types();
        let Some(contents) = self.memory.contents(place) else { return UNREADABLE.into() };
        match (contents, levels.checked_sub(1)) {
            (Contents::Null, _) => "null".into(),
            (Contents::Number(place), _) => self.number(place).unwrap_or(UNREADABLE.into()),
            (Contents::Text(text), _) if text.count <= TEXT_PIECE => self.piece_of_text(&text, 0),
            (Contents::Text(text), _) => {
                format!("{}{MORE} {} more", self.piece_of_text(&text, 0), text.count - TEXT_PIECE)
            }
            (Contents::Target(target), _)
                if matches!(types.kind(place.ty), TypeKind::Pointer(_)) =>
            {
                format!("{:#x}", target.address.0)
            }
            (Contents::Target(target), _) => format!("&{}", self.spell(target, levels)),
            (Contents::Elements(_), None) => format!("[{MORE}]"),
            (Contents::Elements(elements), Some(levels)) => {
                let element = |number| brief(self.spell(elements.get(number), levels));
                format!("[{}]", list(elements.count, element))
            }
            (Contents::Fields(record), levels) => {
                let (name, fields) = (type_name(types, record.ty), &types.layout(record.ty).fields);
                let field = |levels, id| {
                    let text = brief(self.spell(record.field(types, id), levels));
                    format!("{} = {text}", field_name(types, id))
                };
                match levels {
                    _ if fields.is_empty() => format!("{name} {{}}"),
                    None => format!("{name} {{{MORE}}}"),
                    Some(levels) => {
                        format!(
                            "{name} {{ {} }}",
                            list(fields.len(), |at| field(levels, fields[at]))
                        )
                    }
                }
            }
        }
    }

    fn number(&self, Place { ty, address }: Place) -> Option<String> {
        let (types, storage) = (self.memory.types(), self.memory.types().storage(ty));
        let size = storage.size()? as usize;
        let bits = self.memory.bits(address, size)?;
        let number = integer_of(bits, storage);
        let digits = match self.is_hex {
            true => format!("{bits:#0width$x}", width = 2 + 2 * size),
            false => number.to_string(),
        };
        Some(match (storage, types.as_primitive(ty)) {
            (Storage::F32, _) => format_float(f32::from_bits(bits as u32).into(), true, "")?,
            (Storage::F64, _) => format_float(f64::from_bits(bits), false, "")?,
            (_, Some(Primitive::Boolean)) if bits < 2 => (bits == 1).to_string(),
            (_, Some(Primitive::Char)) if !self.is_hex => {
                char::from_u32(bits as u32).map_or(format!("'\\u{bits:04x}'"), |c| format!("{c:?}"))
            }
            // A native int this large is most likely an address.
            (Storage::NativeInt | Storage::NativeUInt, _) if number > u32::MAX.into() => {
                format!("{bits:#x}")
            }
            _ if types.is_enum(ty) => {
                let members = self.memory.runtime.enum_members(ty);
                match members.iter().find(|&&(value, _)| value == number as u64) {
                    Some((_, name)) => format!("{name} ({digits})"),
                    None => digits,
                }
            }
            _ => digits,
        })
    }
}

fn list(count: usize, spell: impl Fn(usize) -> String) -> String {
    let mut parts: Vec<_> = (0..count.min(MEMBERS_IN_LINE)).map(spell).collect();
    if parts.len() < count {
        parts.push(format!("{MORE} {} more", count - parts.len()));
    }
    parts.join(", ")
}

/// A value within another's line.
fn brief(text: String) -> String {
    const LONGEST: usize = 40;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}{MORE}", &text[..end]),
        None => text,
    }
}
