//! The profile that instrumented code gathers, in the runtime's own encoding (`pgo_formatprocessing.h`).
//!
//! An event has each record's description followed by its values. Memory has all the descriptions,
//! and then the values that the probes write to.

use super::cursor::Cursor;

/// No method has a histogram as long as this.
const MAX_VALUES: i64 = 1024;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Record {
    pub kind: Kind,
    pub il_offset: i32,
    /// For an edge, the IL offset that it leads to.
    pub other: i32,
    pub values: Vec<u64>,
}

/// Bits 0 to 3 are the sort of value, 4 and 5 its alignment, and the rest what it means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Kind(i64);

impl Kind {
    pub const BLOCK_COUNTS: [Kind; 2] = [Kind(65), Kind(66)];
    pub const EDGE_COUNTS: [Kind; 2] = [Kind(385), Kind(386)];
    pub const CLASSES: Kind = Kind(195);
    pub const METHODS: Kind = Kind(196);

    fn value_size(self) -> usize {
        match self.0 & 0xF {
            0 => 0,
            1 => 4,
            _ => 8,
        }
    }

    fn alignment(self) -> usize {
        const WIDELY_ALIGNED: i64 = 0x20;
        if self.0 & WIDELY_ALIGNED != 0 { 8 } else { self.value_size().max(1) }
    }
}

/// `None` unless the data is whole.
pub(crate) fn in_event(data: &[u8]) -> Option<Vec<Record>> {
    // Numbers, types and methods: each value is a difference from the last of its sort.
    let mut latest = [0_i64; 3];
    records(data, |kind, cursor| {
        let latest = latest.get_mut((kind.0 as usize & 0xF).saturating_sub(2))?;
        *latest = latest.wrapping_add(number(cursor)?);
        Some(if kind.value_size() == 4 { (*latest as u32).into() } else { *latest as u64 })
    })
}

/// The values start `values_offset` bytes into the data. `None` unless the data has them all.
pub(crate) fn in_memory(data: &[u8], values_offset: usize) -> Option<Vec<Record>> {
    let mut values = Cursor::new(data);
    let descriptions = values.take(values_offset)?;
    records(descriptions, |kind, _| {
        values.align(kind.alignment())?;
        if kind.value_size() == 4 { values.u32().map(u64::from) } else { values.u64() }
    })
}

fn records(
    data: &[u8],
    mut value: impl FnMut(Kind, &mut Cursor) -> Option<u64>,
) -> Option<Vec<Record>> {
    let cursor = &mut Cursor::new(data);
    let mut records = Vec::new();
    let mut fields = [0_i64; 4];
    loop {
        let changed = number(cursor)?;
        for (bit, field) in fields.iter_mut().enumerate() {
            if changed >> bit & 1 != 0 {
                *field = field.wrapping_add(number(cursor)?);
            }
        }
        let [il_offset, kind, count, other] = fields;
        if kind == 0 {
            return Some(records);
        }
        let kind = Kind(kind);
        let count = if kind.value_size() == 0 { 0 } else { count };
        if count > MAX_VALUES {
            return None;
        }
        let values = (0..count).map(|_| value(kind, cursor)).collect::<Option<_>>()?;
        records.push(Record { kind, il_offset: il_offset as i32, other: other as i32, values });
    }
}

/// Big-endian. The short forms have the sign in their lowest bit.
fn number(cursor: &mut Cursor) -> Option<i64> {
    let signed = |bits: i64, range: i64| (bits >> 1) - (bits & 1) * range;
    Some(match cursor.u8()? {
        first @ ..0x80 => signed(first.into(), 1 << 6),
        first @ 0x80..0xC0 => {
            signed(i64::from(first & 0x3F) << 8 | i64::from(cursor.u8()?), 1 << 13)
        }
        0xC0 => (cursor.u32()?.swap_bytes() as i32).into(),
        0xC1 => cursor.u64()?.swap_bytes() as i64,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The descriptions of an edge from IL_0010 to IL_0021, a histogram's count and its two classes,
    /// and the end.
    const EDGE: &[u8] = &[30, 32, 0x83, 0x02, 2, 66];
    const COUNT: &[u8] = &[22, 12, 0xBE, 0x61, 63];
    const CLASSES: &[u8] = &[12, 36, 2];
    const END: &[u8] = &[4, 0xBE, 0x7B];

    fn expected() -> Vec<Record> {
        vec![
            Record { kind: Kind(385), il_offset: 0x10, other: 0x21, values: vec![8000] },
            Record { kind: Kind(177), il_offset: 0x16, other: 0, values: vec![2] },
            Record { kind: Kind::CLASSES, il_offset: 0x16, other: 0, values: vec![1 << 40; 2] },
        ]
    }

    #[test]
    fn an_event_has_differences_after_each_description() {
        let class = [&[0xC1][..], &(1_u64 << 40).to_be_bytes(), &[0]].concat();
        let data = [EDGE, &[0xBE, 0x80], COUNT, &[0x81, 0x85], CLASSES, &class, END].concat();
        assert_eq!(in_event(&data), Some(expected()));
        assert!((0..data.len()).all(|length| in_event(&data[..length]).is_none()));
    }

    #[test]
    fn memory_has_aligned_values_after_all_the_descriptions() {
        let mut data = [EDGE, COUNT, CLASSES, END].concat();
        data.resize(24, 0);
        data.extend([8000, 2, 1 << 40, 1 << 40].map(u64::to_le_bytes).concat());
        assert_eq!(in_memory(&data, 24), Some(expected()));
        assert_eq!(in_memory(&data[..50], 24), None);
    }
}
