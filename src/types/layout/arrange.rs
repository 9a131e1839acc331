//! The three ways in which CoreCLR places the fields that a type declares.
//!
//! Offsets here count from the first byte that a field could have: in an object, the one after the
//! MethodTable pointer. So a field that asks for 16 bytes of alignment lies at 8, 24, ... in it.

use std::cmp::Reverse;

use crate::types::Storage;

const WORD: u64 = super::POINTER_SIZE as u64;

/// An instance field that is to be placed.
pub(super) struct Member {
    pub storage: Storage,
    pub size: u64,
    pub align: u64,
    /// Whether it is or holds an object reference. Byrefs do not count.
    pub has_objects: bool,
    /// From the metadata, for explicit layout.
    pub declared_offset: Option<u64>,
}

/// What the metadata and the base class ask of a type.
pub(super) struct Demands {
    pub is_value_type: bool,
    /// Where the base class's fields end.
    pub start: u64,
    /// The same, but with the byte that a sequential class has even if there is nothing in it.
    pub base_size: u64,
    /// The alignment that the base class passes on.
    pub base_align: u64,
    /// No field is aligned to more than this.
    pub pack: u64,
    /// Zero if none is declared.
    pub declared_size: u64,
}

pub(super) struct Arranged {
    /// By member.
    pub offsets: Vec<u64>,
    /// Zero if there is nothing in it.
    pub size: u64,
    pub align: u64,
    /// Whether the runtime keeps no alignment for it, and goes by its size up to a word. That
    /// gives another answer only for an inline array.
    pub is_aligned_by_size: bool,
}

/// In the order of declaration, as C would.
pub(super) fn sequentially(members: &[Member], demands: &Demands) -> Arranged {
    let mut offsets = Vec::with_capacity(members.len());
    let mut end = demands.start;
    for member in members {
        let offset = end.next_multiple_of(member.align.min(demands.pack));
        offsets.push(offset);
        end = offset + member.size;
    }
    let align = packed_alignment(members, demands);
    // A declared size is taken as it is, even if the next element of an array is then misaligned.
    let size = match demands.declared_size {
        0 => end.next_multiple_of(align),
        declared => end.max(demands.start + declared),
    };
    Arranged { offsets, size, align, is_aligned_by_size: false }
}

/// Where the metadata says. .NET refuses a field without an offset; here it goes last.
pub(super) fn explicitly(members: &[Member], demands: &Demands) -> Arranged {
    let has_objects = members.iter().any(|member| member.has_objects);
    let mut end = demands.base_size;
    if has_objects {
        end = end.next_multiple_of(WORD);
    }
    // .NET 10 adds the size of the base class to each offset twice.
    let start = end + demands.start;
    let mut offsets = Vec::with_capacity(members.len());
    for member in members {
        let offset = match member.declared_offset {
            Some(declared) => start + declared,
            None => end.next_multiple_of(member.align),
        };
        offsets.push(offset);
        end = end.max(offset + member.size);
    }
    let align = packed_alignment(members, demands);
    let mut size = match demands.declared_size {
        _ if !demands.is_value_type => end,
        0 => end.next_multiple_of(align),
        declared => end.max(declared),
    };
    if has_objects {
        size = size.next_multiple_of(WORD);
    }
    Arranged { offsets, size, align, is_aligned_by_size: false }
}

fn packed_alignment(members: &[Member], demands: &Demands) -> u64 {
    let widest = members.iter().map(|member| member.align).fold(demands.base_align, u64::max);
    widest.min(demands.pack)
}

/// References first, then the other scalars by falling size, then structs as they were declared.
pub(super) fn automatically(members: &[Member], demands: &Demands) -> Arranged {
    let mut waiting: Vec<usize> = (0..members.len()).collect();
    waiting.sort_by_key(|&index| match members[index].storage {
        Storage::Ref => (0, Reverse(0)),
        Storage::Struct => (2, Reverse(0)),
        _ => (1, Reverse(members[index].size)),
    });
    let mut offsets = vec![0; members.len()];
    let mut end = demands.start;
    while let Some(position) = gap_filler(members, &waiting, end) {
        let index = waiting.remove(position);
        offsets[index] = end;
        end += members[index].size;
    }
    for index in waiting {
        offsets[index] = end.next_multiple_of(members[index].align);
        end = offsets[index] + members[index].size;
    }
    if !demands.is_value_type {
        return Arranged { offsets, size: end, align: WORD, is_aligned_by_size: false };
    }
    // The JIT likes to copy whole registers, so a small struct grows to a power of two. In a larger
    // one any scalar asks for a word, and references keep it from asking for more.
    let wish =
        |member: &Member| if member.storage == Storage::Struct { member.align } else { WORD };
    let align = if end <= WORD {
        end.next_power_of_two()
    } else if members.iter().any(|member| member.has_objects) {
        WORD
    } else {
        members.iter().map(wish).fold(1, u64::max)
    };
    let is_aligned_by_size = align == end.clamp(1, WORD);
    Arranged { offsets, size: end.next_multiple_of(align), align, is_aligned_by_size }
}

/// Which of the waiting members goes into the gap that a base class left before the next word:
/// the largest that is aligned at `end`.
fn gap_filler(members: &[Member], waiting: &[usize], end: u64) -> Option<usize> {
    if end.is_multiple_of(WORD) {
        return None;
    }
    let room = 1 << end.trailing_zeros();
    let fits = |member: &Member| member.storage != Storage::Struct && member.size <= room;
    waiting.iter().position(|&index| fits(&members[index]))
}
