//! Stubs laid out at made-up addresses, as a process would hold them.

use super::reader::Memory;
use super::{CODE_PAGE_SIZE, FixupData, PRECODE_SIZE, Shape, StubData};
use crate::listing::Target;

const PRECODE_PAGES: u64 = 0x7F00_2000_0000;
const OTHER_PLACES: u64 = 0x7F00_3000_0000;
/// Between two things that are not precodes.
const SPACING: u64 = 0x40;

pub(super) struct Image {
    pub target: Target,
    pieces: Vec<(u64, Vec<u8>)>,
}

impl Image {
    pub fn new(target: Target) -> Image {
        Image { target, pieces: Vec::new() }
    }

    /// With no bytes, only an address that nothing else has.
    pub fn add(&mut self, bytes: Vec<u8>) -> u64 {
        let address = OTHER_PLACES + SPACING * self.pieces.len() as u64;
        self.pieces.push((address, bytes));
        address
    }

    pub fn add_words(&mut self, words: &[u64]) -> u64 {
        self.add(bytes_of(words))
    }

    pub fn add_fixup(&mut self, method_desc: u64, prestub: u64) -> u64 {
        let target = self.target;
        self.add_precode(Shape::Fixup, |address| {
            let data = FixupData::new(target, address, method_desc, prestub);
            [data.target, data.method_desc, data.fixup_thunk]
        })
    }

    pub fn add_stub(&mut self, data: StubData) -> u64 {
        self.add_precode(Shape::Stub, |_| [data.secret_param, data.target, data.kind])
    }

    fn add_precode(&mut self, shape: Shape, data: impl FnOnce(u64) -> [u64; 3]) -> u64 {
        let offset = 2 * CODE_PAGE_SIZE * shape as usize + PRECODE_SIZE * self.pieces.len();
        let (address, mut code) =
            (PRECODE_PAGES + offset as u64, shape.code(self.target, CODE_PAGE_SIZE));
        code.resize(PRECODE_SIZE, 0);
        self.pieces.push((address, code));
        self.pieces.push((address + CODE_PAGE_SIZE as u64, bytes_of(&data(address))));
        address
    }

    /// All that was added at this address.
    pub fn piece(&self, address: u64) -> &[u8] {
        self.pieces.iter().find(|piece| piece.0 == address).map_or(&[], |piece| &piece.1)
    }
}

fn bytes_of(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

impl Memory for Image {
    fn bytes(&self, address: u64, length: usize) -> Option<&[u8]> {
        self.pieces.iter().find_map(|(start, bytes)| {
            bytes.get(address.checked_sub(*start)? as usize..)?.get(..length)
        })
    }
}
