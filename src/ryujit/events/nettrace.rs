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
    let mut stream = Stream::default();
    stream.read(trace, visit);
    stream.is_whole()
}

/// A trace that comes in pieces.
#[derive(Default)]
pub(crate) struct Stream {
    /// The provider and event number for each metadata id.
    kinds: FxHashMap<u64, (String, u32)>,
    /// It starts at a multiple of four bytes into the trace, since blocks are aligned so.
    buffer: Vec<u8>,
    /// How much of that has been read.
    position: usize,
    state: State,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Start,
    Objects,
    Ended,
    Damaged,
}

/// Each event's header gives only the fields that differ from the one before.
#[derive(Default)]
struct Header {
    metadata_id: u64,
    thread: u64,
    time: u64,
    size: u64,
}

impl Stream {
    /// Visits the events of each block that these bytes complete.
    pub fn read(&mut self, bytes: &[u8], mut visit: impl FnMut(Event)) {
        let mut buffer = std::mem::take(&mut self.buffer);
        buffer.extend(bytes);
        let file = &mut Cursor::new(&buffer);
        file.take(self.position);
        while let Some(state) = self.step(file, &mut visit) {
            self.state = state;
            self.position = file.position();
        }
        if self.state != State::Damaged {
            buffer.drain(..self.position & !3);
            self.position &= 3;
            self.buffer = buffer;
        }
    }

    pub fn is_whole(&self) -> bool {
        self.state == State::Ended
    }

    /// `None` if there is not enough to read.
    fn step(&mut self, file: &mut Cursor, visit: &mut impl FnMut(Event)) -> Option<State> {
        const MAGIC: &[u8] = b"Nettrace\x14\0\0\0!FastSerialization.1";
        match self.state {
            State::Start if file.take(MAGIC.len())? == MAGIC => Some(State::Objects),
            State::Start => Some(State::Damaged),
            State::Objects => match file.u8()? {
                BEGIN_OBJECT => self.object(file, visit),
                END_OF_TRACE => Some(State::Ended),
                _ => Some(State::Damaged),
            },
            State::Ended | State::Damaged => None,
        }
    }

    fn object(&mut self, file: &mut Cursor, visit: &mut impl FnMut(Event)) -> Option<State> {
        const TRACE_OBJECT_SIZE: usize = 48;
        // The object's type is itself an object: two tags, two versions, a name and a tag.
        file.take(10)?;
        let kind = file.sized()?;
        file.u8()?;
        let mut size = TRACE_OBJECT_SIZE;
        if kind != b"Trace" {
            size = file.u32()? as usize;
            file.align(4)?;
        }
        let block = &mut Cursor::new(file.take(size)?);
        file.u8()?;
        let has_events = kind == b"MetadataBlock" || kind == b"EventBlock";
        let is_sound = !has_events || self.block(block, kind == b"MetadataBlock", visit).is_some();
        Some(if is_sound { State::Objects } else { State::Damaged })
    }

    fn block(
        &mut self,
        block: &mut Cursor,
        is_metadata: bool,
        visit: &mut impl FnMut(Event),
    ) -> Option<()> {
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
                visit(Event { provider, number, thread, time, payload });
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
