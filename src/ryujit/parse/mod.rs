//! Finds the methods in text that holds RyuJIT listings, whole or in part, among anything else.
//!
//! The JIT and the program share a stream, so the program's output may cut a line in two, and two
//! threads may print at once. The first leaves a gap, which no reasoning crosses. The second is
//! told by the order of headers, groups and footers, and such methods are not read at all.

mod line;
mod operand;

pub(super) use line::{Instruction, method_in};
pub(super) use operand::{Isa, Memory, Operand, Register, label};

const HEADER: &str = "; Assembly listing for method ";
const FOOTER: &str = "; Total bytes of code";

#[derive(Clone, Debug)]
pub(super) struct Method {
    /// Empty for a fragment.
    pub name: String,
    /// The zero-based line that it starts on.
    pub line: usize,
    pub isa: Isa,
    pub header: Vec<String>,
    pub groups: Vec<Group>,
    pub code: Vec<Instruction>,
    pub data: Vec<String>,
    pub footer: Vec<String>,
    /// Whether its lines are mixed with another method's.
    pub is_interleaved: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Group {
    /// `None` for code that has no label above it.
    pub number: Option<u32>,
    pub label: String,
    pub offset: Option<u32>,
    /// The index of its first instruction or, if it is empty, of the next.
    pub start: usize,
}

pub(super) fn methods(text: &str) -> Vec<Method> {
    let mut reader = Reader::default();
    text.lines().enumerate().for_each(|(number, line)| reader.read(number, line));
    let mut methods = reader.methods;
    methods.retain(|method| !method.code.is_empty() || !method.name.is_empty());
    methods.iter_mut().for_each(Method::finish);
    methods
}

#[derive(Default)]
struct Reader {
    methods: Vec<Method>,
    /// Whether the last method may go on.
    is_open: bool,
    /// The methods whose header has had no footer yet.
    unfinished: Vec<usize>,
    is_after_gap: bool,
}

impl Reader {
    fn read(&mut self, number: usize, line: &str) {
        let trimmed = line.trim();
        if let Some((_, title)) = line.split_once(HEADER) {
            self.unfinished.push(self.methods.len());
            let method = self.begin(number);
            method.name =
                title.trim().rsplit_once(" (").map_or(title.trim(), |(name, _)| name).into();
            method.header.push(format!("{}{}", &HEADER[2..], title.trim()));
        } else if let Some(at) = line.find(FOOTER) {
            self.end(line[at + 2..].trim());
        } else if let Some(group) = group_in(trimmed) {
            self.add_group(number, group);
            let run_on = line::run_on(trimmed).into_iter().filter_map(Instruction::parse);
            run_on.for_each(|it| {
                self.add_instruction(number, Instruction { shares_line: true, ..it })
            });
        } else if let Some(remark) = trimmed.strip_prefix(';') {
            let method = self.methods.last_mut().filter(|it| self.is_open && it.groups.is_empty());
            if let Some(method) = method.filter(|_| !remark.starts_with(" BEGIN METHOD")) {
                method.header.push(remark.strip_prefix(' ').unwrap_or(remark).into());
            }
        } else if let Some(method) =
            self.methods.last_mut().filter(|it| self.is_open && is_data(trimmed, it))
        {
            method.data.push(line.replace('\t', " ").trim_end().into());
        } else if let Some(instruction) = Instruction::parse(line) {
            self.add_instruction(number, instruction);
        } else if !trimmed.is_empty() {
            self.pass_over(number, line);
        }
    }

    fn add_instruction(&mut self, number: usize, instruction: Instruction) {
        let follows_gap = std::mem::take(&mut self.is_after_gap);
        let method = self.current(number);
        if method.groups.is_empty() {
            method.groups.push(Group::default());
        }
        let group = method.groups.len() - 1;
        method.code.push(Instruction { line: number, group, follows_gap, ..instruction });
    }

    /// A line that is no part of a listing, or the remains of one that was cut.
    fn pass_over(&mut self, number: usize, line: &str) {
        let is_elision = line.contains("...") || line.contains('…');
        let is_cut = line.starts_with("       ") || line.starts_with("G_M") || line.contains("_IG");
        self.is_after_gap |= is_elision || is_cut;
        // Digits printed straight after a number would have become part of it.
        let last = self.methods.last_mut().and_then(|method| method.code.last_mut());
        if let Some(last) = last.filter(|it| it.line + 1 == number && !is_elision)
            && last.remark.is_empty()
            && last.immediate().is_some()
        {
            last.operands.pop();
            last.operands.push(Operand::Other);
        }
    }

    fn begin(&mut self, line: usize) -> &mut Method {
        (self.is_open, self.is_after_gap) = (true, false);
        let (name, header, groups, code, data, footer) = Default::default();
        let isa = Isa::X64;
        self.methods.push(Method {
            name,
            line,
            isa,
            header,
            groups,
            code,
            data,
            footer,
            is_interleaved: false,
        });
        self.current(line)
    }

    fn current(&mut self, line: usize) -> &mut Method {
        match self.methods.len().checked_sub(1).filter(|_| self.is_open) {
            Some(last) => &mut self.methods[last],
            None => self.begin(line),
        }
    }

    fn add_group(&mut self, line: usize, group: Group) {
        let is_overlapped = self.unfinished.len() > 1;
        let method = self.current(line);
        // Groups that the JIT adds late have high numbers, but none is used twice.
        let is_repeat = method.groups.iter().rev().take(4096).any(|it| it.number == group.number);
        let restarts = is_repeat || group.number == Some(1) && !method.groups.is_empty();
        let method = match restarts {
            true if is_overlapped => {
                method.is_interleaved = true;
                method
            }
            true => self.begin(line),
            false => method,
        };
        method.groups.push(Group { start: method.code.len(), ..group });
    }

    fn end(&mut self, footer: &str) {
        let Some(last) = self.methods.len().checked_sub(1) else { return };
        // A footer with no header of its own ends a method that others began inside of.
        let is_own = self.is_open
            && (self.unfinished.last() == Some(&last)
                || self.methods[last].groups.first().is_some_and(|it| it.number == Some(1)));
        if let Some(first) = self.unfinished.pop().filter(|_| !is_own) {
            let is_alone = first + 1 == last
                && self.methods[first].footer.is_empty()
                && self.methods[last].name.is_empty();
            self.methods[first..].iter_mut().for_each(|it| it.is_interleaved |= !is_alone);
        }
        self.methods[last].footer.push(footer.into());
        self.is_open = false;
    }
}

fn group_in(line: &str) -> Option<Group> {
    let (name, rest) = line.split_once(':')?;
    let offset = rest.split_once("offset=").or(rest.split_once("offs=")).and_then(|(_, offset)| {
        let digits = offset.split([' ', ',']).next()?;
        operand::number(digits).filter(|_| digits.len() >= 5)?.try_into().ok()
    });
    Some(Group { number: Some(label(name)?), label: name.into(), offset, start: 0 })
}

fn is_data(line: &str, method: &Method) -> bool {
    let word = line.split_whitespace().next().unwrap_or_default();
    word.starts_with("RWD") || !method.data.is_empty() && matches!(word, "db" | "dw" | "dd" | "dq")
}

impl Method {
    pub fn header_says(&self, words: &str) -> bool {
        self.header.iter().skip(1).any(|line| line.contains(words))
    }

    /// What the first line gives in brackets: `FullOpts`, `Tier1-OSR`.
    pub fn tier(&self) -> &str {
        self.header
            .first()
            .and_then(|title| title.rsplit_once(" ("))
            .map_or("", |(_, it)| it.trim_end_matches(')'))
    }

    pub fn size(&self) -> Option<u32> {
        self.footer.first()?[FOOTER.len() - 2..].split(',').next()?.trim().parse().ok()
    }

    /// The instructions of a group.
    pub fn span(&self, group: usize) -> std::ops::Range<usize> {
        self.groups[group].start
            ..self.groups.get(group + 1).map_or(self.code.len(), |next| next.start)
    }

    fn finish(&mut self) {
        let emitting = self
            .header
            .iter()
            .find(|line| line.starts_with("Emitting"))
            .map(|it| it.to_lowercase());
        let candidates = [("arm64", Isa::Arm64), ("x64", Isa::X64), ("x86", Isa::X86)];
        let stated = candidates
            .iter()
            .find(|(name, _)| emitting.as_ref().is_some_and(|it| it.contains(name)));
        let proven =
            || candidates.iter().find(|(_, isa)| self.code.iter().any(|it| it.isa() == Some(*isa)));
        self.isa = stated.or_else(proven).map_or(Isa::X64, |&(_, isa)| isa);

        for group in 0..self.groups.len() {
            let (mut next, span) = (self.groups[group].offset, self.span(group));
            for instruction in &mut self.code[span] {
                instruction.offset =
                    instruction.offset.or(next.filter(|_| !instruction.follows_gap));
                let size = match instruction.bytes.len() {
                    0 if instruction.is(&["align"]) => instruction.padding(),
                    0 => (self.isa == Isa::Arm64).then_some(4),
                    length => Some(length as u32),
                };
                next = instruction
                    .offset
                    .zip(size)
                    .and_then(|(offset, size)| offset.checked_add(size));
            }
        }
    }
}

impl Instruction {
    /// The size in `align [4 bytes for IG03]`.
    pub fn padding(&self) -> Option<u32> {
        self.text.strip_prefix('[')?.split(' ').next()?.parse().ok()
    }
}
