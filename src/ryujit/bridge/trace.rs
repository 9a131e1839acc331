//! What the runtime's event trace (`.nettrace`, versions 4 and 5) says of each compilation.
//!
//! The runtime's own events carry no schema, so they are known by number.

use rustc_hash::FxHashMap;

/// The JIT, its inlining, and its IL maps, at the verbose level.
pub(super) const CONFIGURATION: &str = "Microsoft-Windows-DotNETRuntime:0x21010:5";
const PROVIDER: &str = "Microsoft-Windows-DotNETRuntime";

const METHOD_LOADED: u32 = 143;
const JITTING_STARTED: u32 = 145;
const INLINING_SUCCEEDED: u32 = 185;
const IL_TO_NATIVE_MAP: u32 = 190;
const INLINING_FAILED: u32 = 192;
/// The runtime cuts a map off at this many entries.
const MAX_MAP_ENTRIES: usize = 7000;

#[derive(Clone, Debug, Default)]
pub(crate) struct Compilation {
    pub method_id: u64,
    pub token: u32,
    pub name: String,
    pub size: u32,
    pub inlining: Vec<Inlining>,
    /// Native offsets, each with the IL offset of the statement that starts there, if one does.
    /// Empty if the runtime gave only part of the map.
    pub map: Vec<(u32, Option<u32>)>,
}

/// The call may be in the method's own IL or in an inlinee's: the event does not say.
#[derive(Clone, Debug)]
pub(crate) struct Inlining {
    /// The callee's class, as reflection spells it.
    pub class: String,
    pub name: String,
    /// RyuJIT's reason. `None` if the call was inlined.
    pub refusal: Option<String>,
}

/// The finished compilations, in order. A damaged trace gives those before the damage.
pub(crate) fn compilations(trace: &[u8]) -> Vec<Compilation> {
    let mut reader = Reader::default();
    reader.read_objects(&mut Cursor::new(trace));
    reader.finished
}

#[derive(Default)]
struct Reader {
    /// The event number for each of the runtime's metadata ids.
    events: FxHashMap<u64, u32>,
    /// For each thread, the compilations under way. One may cause another.
    started: FxHashMap<u64, Vec<Compilation>>,
    finished: Vec<Compilation>,
}

impl Reader {
    fn read_objects(&mut self, file: &mut Cursor) -> Option<()> {
        const BEGIN_OBJECT: u8 = 5;
        file.take("Nettrace".len() + 4 + "!FastSerialization.1".len())?;
        while file.take(1)? == [BEGIN_OBJECT] {
            // The object's type is itself an object: two tags, two versions, a name and a tag.
            file.take(10)?;
            let length = file.u32()? as usize;
            let kind = file.take(length)?;
            file.take(1)?;
            let size = if kind == b"Trace" { 48 } else { file.u32()? as usize };
            if kind != b"Trace" {
                file.take(file.position.next_multiple_of(4) - file.position)?;
            }
            let mut block = Cursor::new(file.take(size)?);
            if kind == b"MetadataBlock" || kind == b"EventBlock" {
                self.read_block(&mut block, kind == b"MetadataBlock");
            }
            file.take(1)?;
        }
        Some(())
    }

    /// Each header gives only the fields that differ from the one before.
    fn read_block(&mut self, block: &mut Cursor, is_metadata: bool) -> Option<()> {
        let header_size = usize::from(block.u16()?);
        block.take(header_size.checked_sub(2)?)?;
        let (mut metadata_id, mut thread, mut size) = (0, 0, 0);
        loop {
            let flags = block.take(1)?[0];
            let mut field =
                |bit: u8, old: u64| if flags & bit == 0 { Some(old) } else { block.varint() };
            metadata_id = field(1, metadata_id)?;
            let _sequence_capturer_and_processor = (field(2, 0)?, field(2, 0)?, field(2, 0)?);
            thread = field(4, thread)?;
            let _stack_and_time = (field(8, 0)?, block.varint()?);
            let _activities = block.take(16 * (flags & 0x30).count_ones() as usize)?;
            size = if flags & 0x80 == 0 { size } else { block.varint()? };
            let mut payload = Cursor::new(block.take(size as usize)?);
            if is_metadata {
                let (id, provider, event) = (payload.u32()?, payload.string()?, payload.u32()?);
                self.events.extend((provider == PROVIDER).then_some((id.into(), event)));
            } else if let Some(&event) = self.events.get(&metadata_id) {
                self.read_event(event, thread, &mut payload);
            }
        }
    }

    fn read_event(&mut self, event: u32, thread: u64, payload: &mut Cursor) -> Option<()> {
        let started = self.started.entry(thread).or_default();
        match event {
            JITTING_STARTED => {
                started.push(Compilation { method_id: payload.u64()?, ..Compilation::default() })
            }
            INLINING_SUCCEEDED | INLINING_FAILED => {
                let mut method = || Some([payload.string()?, payload.string()?, payload.string()?]);
                let (_root, _inliner, [class, name, _]) = (method()?, method()?, method()?);
                let refusal = if event == INLINING_FAILED {
                    Some(payload.u32().and_then(|_| payload.string())?)
                } else {
                    None
                };
                started.last_mut()?.inlining.push(Inlining { class, name, refusal });
            }
            METHOD_LOADED => {
                let (method_id, _module_and_address) = (payload.u64()?, payload.take(16)?);
                let (size, token, _flags, _class) =
                    (payload.u32()?, payload.u32()?, payload.u32()?, payload.string()?);
                let own = started.iter().rposition(|it| it.method_id == method_id)?;
                let compilation = started.drain(own..).next()?;
                self.finished.push(Compilation {
                    size,
                    token,
                    name: payload.string()?,
                    ..compilation
                });
            }
            IL_TO_NATIVE_MAP => {
                let (method_id, _version_and_extent) = (payload.u64()?, payload.take(9)?);
                let count = usize::from(payload.u16()?);
                let mut column = || (0..count).map(|_| payload.u32()).collect::<Option<Vec<_>>>();
                let (il, native) = (column()?, column()?);
                let compilation = self.finished.iter_mut().rfind(|it| it.method_id == method_id)?;
                // Negative offsets stand for the prolog, an epilog, and no IL at all.
                let entries =
                    native.into_iter().zip(il.into_iter().map(|it| (it as i32 >= 0).then_some(it)));
                compilation.map = entries.filter(|_| count < MAX_MAP_ENTRIES).collect();
                compilation.map.sort_unstable();
            }
            _ => {}
        }
        Some(())
    }
}

/// Reads little-endian values. Each read gives `None` past the end.
pub(super) struct Cursor<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Cursor { bytes, position: 0 }
    }

    pub fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        let taken = self.bytes[self.position..].get(..count)?;
        self.position += count;
        Some(taken)
    }

    fn u16(&mut self) -> Option<u16> {
        Some(u16::from_le_bytes(*self.take(2)?.first_chunk()?))
    }

    fn u32(&mut self) -> Option<u32> {
        Some(u32::from_le_bytes(*self.take(4)?.first_chunk()?))
    }

    pub fn u64(&mut self) -> Option<u64> {
        Some(u64::from_le_bytes(*self.take(8)?.first_chunk()?))
    }

    /// Seven bits a byte, lowest first.
    pub fn varint(&mut self) -> Option<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.take(1)?[0];
            value |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        None
    }

    /// UTF-16, up to a zero.
    fn string(&mut self) -> Option<String> {
        let units: Vec<_> = std::iter::from_fn(|| self.u16().filter(|&unit| unit != 0)).collect();
        Some(String::from_utf16_lossy(&units))
    }
}
