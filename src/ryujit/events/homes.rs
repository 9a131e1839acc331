//! Where RyuJIT keeps a method's arguments and locals, from the debug info in the runtime's memory.
//!
//! ```text
//! flags | patchpoint info? | rich info? | two sizes | IL map | variables
//! ```
//!
//! The layout is no contract: it is that of `debuginfostore.cpp` in each known [`Release`].

use super::cursor::Cursor;
use crate::dotnet::Release;
use crate::il::Var;
use crate::listing::{Base, Home, Place, Target, Variable};
use crate::target::convention::Reg;

const HAS_PATCHPOINT_INFO: u8 = 1;
const HAS_RICH_INFO: u8 = 2;

/// Where patchpoint info has its count of locals. Five more 32-bit fields follow it, and then one
/// for each local.
pub(crate) fn patchpoint_count_offset(release: Release) -> u32 {
    // .NET 10 adds the address of the Tier-0 code.
    if release >= Release::Net10 { 16 } else { 8 }
}

/// `info` may run on past its end. `arguments` is how many the IL has, `this` included. Damaged
/// info gives nothing, since what comes before the damage may be wrong too.
pub(crate) fn decode(info: &[u8], release: Release, target: Target, arguments: u16) -> Vec<Home> {
    decode_table(variables_in(info, release).unwrap_or_default(), release, target, arguments)
}

/// For what [`variables_in`] gives.
pub(crate) fn decode_table(
    table: &[u8],
    release: Release,
    target: Target,
    arguments: u16,
) -> Vec<Home> {
    Decoder { nibbles: Nibbles::new(table), release, target, arguments }.homes().unwrap_or_default()
}

pub(crate) fn variables_in(info: &[u8], release: Release) -> Option<&[u8]> {
    let mut cursor = Cursor::new(info);
    let flags = cursor.u8()?;
    if flags & !(HAS_PATCHPOINT_INFO | HAS_RICH_INFO) != 0 {
        return None;
    }
    if flags & HAS_PATCHPOINT_INFO != 0 {
        cursor.take(patchpoint_count_offset(release) as usize)?;
        let locals = cursor.u32()? as usize;
        cursor.take(locals.checked_add(5)?.checked_mul(4)?)?;
    }
    if flags & HAS_RICH_INFO != 0 {
        cursor.sized()?;
    }
    let mut sizes = Nibbles::new(cursor.rest());
    let map_size = sizes.unsigned()?;
    let variables_size = sizes.unsigned()?;
    cursor.take(sizes.position.div_ceil(2))?;
    cursor.take(map_size as usize)?;
    cursor.take(variables_size as usize)
}

struct Decoder<'a> {
    nibbles: Nibbles<'a>,
    release: Release,
    target: Target,
    arguments: u16,
}

impl Decoder<'_> {
    fn homes(&mut self) -> Option<Vec<Home>> {
        let mut homes = Vec::new();
        for _ in 0..self.nibbles.unsigned()? {
            let start = self.nibbles.unsigned()?;
            let range = start..start.checked_add(self.nibbles.unsigned()?)?;
            let number = self.nibbles.unsigned()?;
            let kind = self.nibbles.unsigned()?;
            let place = self.place(kind)?;
            if let (Some(variable), Some(place)) = (self.variable(number), place) {
                homes.push(Home {
                    field: None,
                    variable,
                    range,
                    place,
                    is_by_address: matches!(kind, 1 | 4),
                });
            }
        }
        Some(homes)
    }

    fn variable(&self, number: u32) -> Option<Variable> {
        Some(match number {
            0 => return None,
            1 => Variable::GenericContext,
            2 => Variable::ReturnBuffer,
            3 => Variable::VarargsHandle,
            _ => match (number - 4).checked_sub(self.arguments.into()) {
                Some(local) => Variable::Il(Var::Local(local.try_into().ok()?)),
                None => Variable::Il(Var::Arg((number - 4) as u16)),
            },
        })
    }

    /// The inner `None` is a well-formed place that names no register. Kinds above 5 are those of
    /// 32-bit targets.
    fn place(&mut self, kind: u32) -> Option<Option<Place>> {
        let first = self.nibbles.unsigned()?;
        match kind {
            0..=2 => Some(self.register(first).map(Place::Register)),
            3 | 4 => {
                let offset = self.nibbles.signed()?;
                Some(self.base(first).map(|base| Place::Slot { base, offset }))
            }
            5 => {
                let second = self.nibbles.unsigned()?;
                let both = self.register(first).zip(self.register(second));
                Some(both.map(|(low, high)| Place::Registers(low, high)))
            }
            _ => None,
        }
    }

    /// From the JIT's own numbering, in which .NET 10 made room for APX's r16 to r31.
    fn register(&self, number: u32) -> Option<Reg> {
        let is_before_apx = self.target == Target::X64 && self.release < Release::Net10;
        let first_vector = if is_before_apx { 16 } else { 32 };
        match number.checked_sub(first_vector) {
            None => Some(Reg(number as u8)),
            Some(vector @ 0..32) => Some(Reg::vector(vector as u8)),
            Some(_) => None,
        }
    }

    /// The JIT's numbers for the frame and stack pointers, and the debugger's for the "ambient" one.
    fn base(&self, number: u32) -> Option<Base> {
        match (self.target, number) {
            (Target::X64, 5) | (Target::Arm64, 29) => Some(Base::Register(Reg(number as u8))),
            (Target::X64, 17) | (Target::Arm64, 34) => Some(Base::StackAfterProlog),
            (Target::X64, 4) => Some(Base::StackOnEntry),
            _ => None,
        }
    }
}

/// Numbers of three bits a nibble, highest first, with the top bit set where more follow. A byte's
/// low nibble comes first.
struct Nibbles<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl Nibbles<'_> {
    fn new(bytes: &[u8]) -> Nibbles<'_> {
        Nibbles { bytes, position: 0 }
    }

    fn unsigned(&mut self) -> Option<u32> {
        let mut value = 0_u32;
        loop {
            let nibble = self.bytes.get(self.position / 2)? >> (self.position % 2 * 4) & 0xF;
            self.position += 1;
            value = value.checked_mul(8)? | u32::from(nibble & 7);
            if nibble < 8 {
                return Some(value);
            }
        }
    }

    /// The lowest bit is the sign.
    fn signed(&mut self) -> Option<i32> {
        let value = self.unsigned()?;
        let magnitude = (value >> 1) as i32;
        Some(if value & 1 == 0 { magnitude } else { -magnitude })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::target::convention::x64::{RBP, RDI, RSI};

    fn encode(numbers: &[u32]) -> Vec<u8> {
        let mut nibbles = Vec::new();
        for number in numbers {
            let octal = format!("{number:o}");
            nibbles.extend(octal.bytes().map(|digit| (digit - b'0') | 8));
            *nibbles.last_mut().unwrap() &= 7;
        }
        nibbles.chunks(2).map(|pair| pair[0] | pair.get(1).unwrap_or(&0) << 4).collect()
    }

    /// Each variable is its start, length, number, kind and place.
    fn info(head: &[u8], variables: &[&[u32]]) -> Vec<u8> {
        let variables = encode(&[&[variables.len() as u32], &variables.concat()[..]].concat());
        let map = [0xFF; 9];
        [head, &encode(&[map.len() as u32, variables.len() as u32]), &map, &variables].concat()
    }

    #[test]
    fn every_kind_of_variable_and_place_is_read() {
        let bytes = info(
            &[0],
            &[
                &[0, 300, 4, 5, 7, 6],
                &[2, 3, 5, 3, 5, 2 * 24 + 1],
                &[0, 1, 2, 1, 7],
                &[0, 1, 0, 0, 1],
                &[9, 1, 1, 4, 17, 2 * 8],
            ],
        );
        let home = |variable, range, place, is_by_address| Home {
            field: None,
            variable,
            range,
            place,
            is_by_address,
        };
        let slot = |base, offset| Place::Slot { base, offset };
        assert_eq!(
            decode(&bytes, Release::Net10, Target::X64, 1),
            [
                home(Variable::Il(Var::Arg(0)), 0..300, Place::Registers(RDI, RSI), false),
                home(Variable::Il(Var::Local(0)), 2..5, slot(Base::Register(RBP), -24), false),
                home(Variable::ReturnBuffer, 0..1, Place::Register(RDI), true),
                home(Variable::GenericContext, 9..10, slot(Base::StackAfterProlog, 8), true),
            ]
        );
    }

    #[test]
    fn vector_registers_have_one_numbering() {
        for (release, target, number) in [
            (Release::Net8, Target::X64, 17),
            (Release::Net9, Target::X64, 17),
            (Release::Net10, Target::X64, 33),
            (Release::Net8, Target::Arm64, 33),
        ] {
            let homes = decode(&info(&[0], &[&[0, 1, 4, 2, number]]), release, target, 1);
            assert_eq!(homes[0].place, Place::Register(Reg::vector(1)));
        }
    }

    #[test]
    fn patchpoint_and_rich_info_are_passed_over() {
        for (release, before_count) in [(Release::Net9, 8), (Release::Net10, 16)] {
            let patchpoints = [&vec![0xEE; before_count][..], &[2, 0, 0, 0], &[0xEE; 28]].concat();
            let head = [&[3], &patchpoints[..], &[1, 0, 0, 0, 0xEE]].concat();
            let homes = decode(&info(&head, &[&[0, 1, 4, 0, 7]]), release, Target::X64, 1);
            assert_eq!(homes[0].place, Place::Register(RDI));
        }
    }

    #[test]
    fn damage_gives_nothing_or_sound_ranges() {
        let whole = info(&[0], &[&[0, 300, 4, 5, 7, 6], &[2, 3, 5, 3, 5, 49]]);
        for length in 0..whole.len() {
            assert_eq!(decode(&whole[..length], Release::Net8, Target::X64, 1), []);
        }
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let mut bytes = whole.clone();
            (0..3).for_each(|_| bytes[random.usize(..whole.len())] = random.u8(..));
            let homes = decode(&bytes, Release::Net8, Target::X64, 1);
            assert!(homes.iter().all(|it| it.range.start <= it.range.end));
        }
    }
}
