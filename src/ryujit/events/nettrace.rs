//! The container of an event trace: `.nettrace`, versions 4 and 5.

use rustc_hash::FxHashMap;

use super::cursor::Cursor;

const END_OF_TRACE: u8 = 1;
const BEGIN_OBJECT: u8 = 5;

/// The runtime's own events carry no schema, so they are known by provider and number.
pub(crate) struct Event<'a> {
    pub provider: &'a str,
    pub number: u32,
    pub thread: u64,
    /// By the clock that `Stopwatch` reads.
    pub time: u64,
    pub payload: &'a [u8],
}

/// Visits the events, which are in order within each thread. Returns whether the trace was whole;
/// if not, the events before the damage were visited.
pub(crate) fn read(trace: &[u8], visit: impl FnMut(Event)) -> bool {
    Reader { kinds: FxHashMap::default(), visit }.objects(&mut Cursor::new(trace)).is_some()
}

struct Reader<Visit> {
    /// The provider and event number for each metadata id.
    kinds: FxHashMap<u64, (String, u32)>,
    visit: Visit,
}

/// Each event's header gives only the fields that differ from the one before.
#[derive(Default)]
struct Header {
    metadata_id: u64,
    thread: u64,
    time: u64,
    size: u64,
}

impl<Visit: FnMut(Event)> Reader<Visit> {
    fn objects(&mut self, file: &mut Cursor) -> Option<()> {
        const TRACE_OBJECT_SIZE: usize = 48;
        file.take(8).filter(|magic| magic == b"Nettrace")?;
        file.sized().filter(|format| format == b"!FastSerialization.1")?;
        loop {
            match file.u8()? {
                BEGIN_OBJECT => {}
                END_OF_TRACE => return Some(()),
                _ => return None,
            }
            // The object's type is itself an object: two tags, two versions, a name and a tag.
            file.take(10)?;
            let kind = file.sized()?;
            file.u8()?;
            if kind == b"Trace" {
                file.take(TRACE_OBJECT_SIZE)?;
            } else {
                let size = file.u32()?;
                file.align(4)?;
                let mut block = Cursor::new(file.take(size as usize)?);
                if kind == b"MetadataBlock" || kind == b"EventBlock" {
                    self.block(&mut block, kind == b"MetadataBlock")?;
                }
            }
            file.u8()?;
        }
    }

    fn block(&mut self, block: &mut Cursor, is_metadata: bool) -> Option<()> {
        let header_size = usize::from(block.u16()?);
        block.take(header_size.checked_sub(2)?)?;
        let mut header = Header::default();
        while !block.rest().is_empty() {
            header.update(block)?;
            let payload = block.take(header.size as usize)?;
            if is_metadata {
                let mut payload = Cursor::new(payload);
                let id = payload.u32()?;
                self.kinds.insert(id.into(), (payload.string()?, payload.u32()?));
            } else if let Some(&(ref provider, number)) = self.kinds.get(&header.metadata_id) {
                let Header { thread, time, .. } = header;
                (self.visit)(Event { provider, number, thread, time, payload });
            }
        }
        Some(())
    }
}

impl Header {
    fn update(&mut self, block: &mut Cursor) -> Option<()> {
        let flags = block.u8()?;
        let mut field = |bit: u8, old| if flags & bit == 0 { Some(old) } else { block.varint() };
        self.metadata_id = field(1, self.metadata_id)?;
        let _sequence_capturer_and_processor = (field(2, 0)?, field(2, 0)?, field(2, 0)?);
        self.thread = field(4, self.thread)?;
        let _stack = field(8, 0)?;
        self.time = self.time.wrapping_add(block.varint()?);
        let _activities = block.take(16 * (flags & 0x30).count_ones() as usize)?;
        if flags & 0x80 != 0 {
            self.size = block.varint()?;
        }
        Some(())
    }
}
