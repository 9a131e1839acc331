//! Reads the memory of a process that is being recorded, for what no event has.
//!
//! None of these layouts is a contract, so each reading is checked against what the events say.

use std::ops::Range;

use super::host::{MemoryReader, Pid};
use crate::dotnet::Release;
use crate::ryujit::events::profile::{self, Record};
use crate::ryujit::events::trace::Compilation;
use crate::ryujit::events::{Cursor, homes};

/// For data whose length is known only once it is decoded.
const ATTEMPTS: [usize; 3] = [1 << 11, 1 << 15, 1 << 20];

/// Every reading gives `None` once the process has ended, or if the system forbids it.
pub(super) struct Memory(Option<MemoryReader>);

/// Where the runtime keeps a method's profile.
#[derive(Clone, Copy)]
pub(super) struct ProfilePlace {
    data: u64,
    values_offset: usize,
}

impl Memory {
    pub fn of(pid: Pid) -> Memory {
        Memory(MemoryReader::open(pid).ok())
    }

    pub fn is_forbidden(&self) -> bool {
        self.0.is_none()
    }

    /// Fewer bytes, if what is mapped ends first.
    fn up_to(&self, address: u64, length: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![0; length];
        let count = self.0.as_ref()?.read_at(&mut bytes, address).ok()?;
        bytes.truncate(count);
        Some(bytes)
    }

    pub fn bytes(&self, address: u64, length: usize) -> Option<Vec<u8>> {
        self.up_to(address, length).filter(|it| it.len() == length)
    }

    pub fn word(&self, address: u64) -> Option<u64> {
        Cursor::new(&self.up_to(address, 8)?).u64()
    }

    /// The table of a compilation's variables. The word before the code leads to its header.
    pub fn variables(&self, compilation: &Compilation, release: Release) -> Option<Vec<u8>> {
        const METHOD_IN_HEADER: u64 = 24;
        let header = self.word(compilation.address.checked_sub(8)?)?;
        if self.word(header.checked_add(METHOD_IN_HEADER)?)? != compilation.method_id {
            return None;
        }
        let info = self.word(header)?;
        let read =
            |length| Some(homes::variables_in(&self.up_to(info, length)?, release)?.to_vec());
        ATTEMPTS.into_iter().find_map(read)
    }

    /// The text of the string object at an address.
    pub fn string(&self, address: u64) -> Option<String> {
        const MAX_LENGTH: u32 = 1 << 12;
        let length =
            Cursor::new(&self.bytes(address + 8, 4)?).u32().filter(|&it| it < MAX_LENGTH)?;
        let bytes = self.bytes(address + 12, 2 * length as usize)?;
        Some(encoding_rs::UTF_16LE.decode_without_bom_handling(&bytes).0.into_owned())
    }

    /// If the address is of a precode, its MethodDesc. It is beside the target that the precode loads.
    pub fn method_of_precode(&self, address: u64) -> Option<u64> {
        let code = self.bytes(address, 6)?;
        let target = if cfg!(target_arch = "aarch64") {
            const LDR_LITERAL: u32 = 0x58;
            let load = Cursor::new(&code).u32().filter(|it| it >> 24 == LDR_LITERAL)?;
            address + u64::from(load >> 5 & 0x7_FFFF) * 4
        } else {
            const JMP_THROUGH_SLOT: &[u8] = &[0xFF, 0x25];
            address + 6 + u64::from(Cursor::new(code.strip_prefix(JMP_THROUGH_SLOT)?).u32()?)
        };
        self.word(target + 8)
    }

    /// From the lowest address that a method's probes write to.
    ///
    /// ```text
    /// MethodDesc | two hashes | IL size | offset of the values | descriptions | values
    /// ```
    pub fn find_profile(&self, method_id: u64, first_probe: u64) -> Option<ProfilePlace> {
        const HEADER_SIZE: u64 = 24;
        const PAGE: u64 = 1 << 12;
        const MAX_PAGES: u64 = 16;
        let check = |header: u64| {
            let values_offset = Cursor::new(&self.bytes(header + 20, 4)?).u32()? as usize;
            let place = ProfilePlace { data: header + HEADER_SIZE, values_offset };
            let is_before = place.data + values_offset as u64 <= first_probe;
            (is_before && self.profile(place).is_some()).then_some(place)
        };
        let search = |span: Range<u64>| {
            let bytes = self.bytes(span.start, (span.end - span.start) as usize)?;
            let words = bytes.chunks_exact(8).enumerate().rev();
            let mut found = words.filter(|(_, word)| *word == method_id.to_le_bytes());
            found.find_map(|(index, _)| check(span.start + 8 * index as u64))
        };
        let starts = (0..MAX_PAGES).filter_map(|it| (first_probe / PAGE).checked_sub(it));
        starts.map(|page| page * PAGE).find_map(|it| search(it..first_probe.min(it + PAGE)))
    }

    pub fn profile(&self, place: ProfilePlace) -> Option<Vec<Record>> {
        let read =
            |length| profile::in_memory(&self.up_to(place.data, length)?, place.values_offset);
        ATTEMPTS.into_iter().find_map(read)
    }
}
