//! A listing as text, in the manner of JitDisasm and JitDump.

use rustc_hash::{FxHashMap, FxHashSet};

use super::frame::Moment;
use crate::listing::{
    Comment, CommentLevel, Heat, InlineeId, Instruction, Listing, Node, NodeId, Phase, Reading,
    Target,
};
use crate::printable::{printable, width, wrap};

/// The column of comments moves right to clear the code, but not past this.
const MAX_COMMENT_COLUMN: usize = 58;
const EXPLANATION_WIDTH: usize = 62;
/// Heat goes in the indent of an instruction.
const HEAT_WIDTH: usize = 5;
/// Trees deeper than this are not indented further.
const MAX_TREE_INDENT: usize = 64;

/// A part of a listing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Section {
    /// The method's IL.
    Il,
    /// The final node trees.
    Tree,
    /// The machine code.
    Asm,
    /// The interpreter's IR.
    Ir,
    /// The precodes and other stubs that lead to the method, and that its calls pass through.
    Stubs,
    /// The machine code, with the source's lines among its instructions.
    Source,
    /// The stack frame.
    Frame,
    /// The tree of inlined calls.
    Inlinees,
}

impl Section {
    /// The three panes of the inspector, in order.
    pub const DEFAULT: &[Section] = &[Section::Il, Section::Tree, Section::Asm];
}

impl Listing {
    /// The sections in the given order, with a blank line between them. Control characters
    /// appear as escapes. An explanation that would repeat is printed only the first time.
    pub fn to_text(&self, sections: &[Section], comments: CommentLevel) -> String {
        let mut page = Page::new(comments);
        // The source comes with the machine code, so that is printed once.
        let is_repeat = |it: &Section| *it == Section::Source && sections.contains(&Section::Asm);
        for section in sections.iter().copied().filter(|it| self.has(*it) && !is_repeat(it)) {
            page.paragraph();
            page.level = comments;
            match section {
                Section::Il => page.il(self),
                Section::Tree => {
                    // The machine code is the better place for an explanation.
                    if comments == CommentLevel::Full && sections.contains(&Section::Asm) {
                        page.level = CommentLevel::Short;
                    }
                    page.trees(self);
                }
                Section::Asm | Section::Source => {
                    page.code(self, sections.contains(&Section::Source))
                }
                Section::Frame => page.frames(self),
                Section::Inlinees => page.inlinees(self),
                Section::Ir => page.ir(self),
                Section::Stubs => self.stubs.iter().for_each(|stubs| page.code(stubs, false)),
            }
        }
        if let Some(error) = &self.error {
            page.paragraph();
            page.line(&format!("; No code for method {}: {error}", self.name));
        }
        page.text
    }

    pub(super) fn has(&self, section: Section) -> bool {
        match section {
            Section::Il => !self.il.is_empty() || self.error.is_some(),
            Section::Tree => !self.nodes.is_empty(),
            Section::Stubs => !self.stubs.is_empty(),
            Section::Ir => !self.ir.is_empty(),
            _ => self.error.is_none(),
        }
    }
}

impl Instruction {
    /// The mnemonic and operands, indented and spaced as JitDisasm has them.
    pub(crate) fn line(&self, target: Target) -> String {
        let (indent, field) = match target {
            Target::X64 => (7, 8),
            Target::Arm64 => (12, 7),
        };
        let mnemonic = self.asm.mnemonic.as_str();
        let mut line =
            [spaces(indent), mnemonic, pad(mnemonic, field), " ", &self.spelling].concat();
        line.truncate(line.trim_end().len());
        line
    }
}

/// `format!` pads a character at a time, which took a fifth of the time of a `dump`.
fn spaces(count: usize) -> &'static str {
    const SPACES: &str = "                ";
    &SPACES[..count]
}

/// What fills ASCII text up to a width of at most 16.
fn pad(text: &str, width: usize) -> &'static str {
    spaces(width.saturating_sub(text.len()))
}

/// Empty if the listing has no samples.
fn gutter(heat: Option<&Heat>, samples: u64) -> String {
    match heat {
        Some(heat) if heat.sum > 0 => format!("{:>HEAT_WIDTH$}", heat.percent(samples)),
        _ => String::new(),
    }
}

/// Text in the making.
pub(super) struct Page {
    text: String,
    level: CommentLevel,
    explained: FxHashSet<String>,
}

impl Page {
    pub fn new(level: CommentLevel) -> Page {
        Page { text: String::new(), level, explained: FxHashSet::default() }
    }

    /// The text so far. An endless stream has ever new explanations, so they may come again.
    pub fn take_text(&mut self) -> String {
        const MAX_REMEMBERED: usize = 10_000;
        if self.explained.len() > MAX_REMEMBERED {
            self.explained.clear();
        }
        std::mem::take(&mut self.text)
    }

    fn line(&mut self, line: &str) {
        self.text.extend([printable(line).trim_end(), "\n"]);
    }

    fn paragraph(&mut self) {
        if !self.text.is_empty() {
            self.line("");
        }
    }

    fn remarks(&mut self, lines: &[String]) {
        lines.iter().for_each(|line| self.line(&["; ", line].concat()));
    }

    /// A line of code with its reading or else its first label beside it, and all else under that.
    pub fn commented(
        &mut self,
        code: &str,
        reading: Option<&Reading>,
        comments: &[Comment],
        marker: &str,
        column: usize,
    ) {
        let mut code = Some(printable(code));
        let mut beside = |page: &mut Page, label: &str| {
            let code = code.take().unwrap_or_default();
            let padding = column.saturating_sub(width(&code)).max(2);
            page.line(&[&*code, &" ".repeat(padding), marker, " ", label].concat());
        };
        if self.level != CommentLevel::Off {
            reading.iter().for_each(|reading| beside(self, &reading.to_string()));
            for comment in comments {
                let text = comment.text();
                let (label, explanation) = text.split_once('\n').unwrap_or((&text, ""));
                let is_new = self.level == CommentLevel::Full
                    && !explanation.is_empty()
                    && self.explained.insert(explanation.to_owned());
                // What only repeats the reading is there for its explanation.
                if reading.is_some() && comment.is_background() && !is_new {
                    continue;
                }
                beside(self, label);
                let paragraphs = explanation.lines().filter(|_| is_new);
                for line in paragraphs.flat_map(|it| wrap(it, EXPLANATION_WIDTH, false)) {
                    self.line(&[&" ".repeat(column), marker, "   ", &line].concat());
                }
            }
        }
        code.into_iter().for_each(|code| self.line(&code));
    }

    fn ir(&mut self, listing: &Listing) {
        self.line(&format!("; Interpreter IR for method {}", listing.name));
        for line in &listing.ir {
            let origin =
                line.il_offset.map_or("prolog".into(), |offset| format!("IL_{offset:04x}"));
            self.line(&format!("{origin:9}{}", line.text()));
        }
    }

    fn il(&mut self, listing: &Listing) {
        self.line(&format!("; IL for method {}", listing.name));
        self.line("{");
        let mut samples = FxHashMap::<u32, u64>::default();
        for (instruction, &count) in
            listing.instructions.iter().zip(listing.heat().iter().flat_map(|it| &it.samples))
        {
            if let Some(offset) = instruction.il_offset {
                *samples.entry(offset).or_default() += u64::from(count);
            }
        }
        for line in &listing.il {
            let own = line.instruction.as_ref().and_then(|it| samples.get(&it.offset));
            let heat = gutter(listing.heat(), own.copied().unwrap_or(0));
            let label = line.instruction.as_ref().map(|at| format!("IL_{:04x}:  ", at.offset));
            let indent = 2 + 2 * usize::from(line.depth);
            self.line(
                &[&heat, &" ".repeat(indent), label.as_deref().unwrap_or(""), &line.text].concat(),
            );
        }
        self.line("}");
    }

    fn trees(&mut self, listing: &Listing) {
        self.line(&format!("; Trees for method {}", listing.name));
        if listing.phase != Phase::Lir || !listing.changed.is_empty() {
            self.line(&format!(
                "; After the {} phase; * marks what it changed",
                listing.phase.name()
            ));
        }
        let rows = tree_rows(listing);
        let commented = rows.iter().filter(|(node, _)| !node.comments.is_empty());
        let column = commented
            .map(|(_, row)| width(row) + 2)
            .max()
            .unwrap_or(0)
            .min(MAX_COMMENT_COLUMN + 14);
        let titles: FxHashMap<_, _> = listing
            .blocks
            .iter()
            .filter_map(|block| Some((*block.roots.first()?, &block.title)))
            .collect();
        for (node, row) in &rows {
            if let Some(title) = titles.get(&node.id) {
                self.paragraph();
                self.line(&format!("------------ {title}"));
            }
            self.commented(row, None, &node.comments, ";", column);
        }
    }

    fn frames(&mut self, listing: &Listing) {
        self.line(&format!("; Frame for method {}", listing.name));
        if listing.stack.frames.is_empty() {
            return self.line("; It is not known, since the listing lacks the method's start.");
        }
        self.line("; as its prolog leaves it, by offset from the stack pointer on entry");
        for (index, frame) in listing.stack.frames.iter().enumerate() {
            let mut rows = listing.frame_rows(Moment::Whole(index));
            if index > 0 {
                let group = &listing.groups[listing.instructions[frame.start].group.index()];
                self.paragraph();
                self.line(&format!("; The funclet at {} has a frame of its own", group.name));
                rows.drain(..rows.len() - frame.slots.len() - 1);
            }
            let widest = rows.iter().map(|it| width(&printable(&it.holds))).max().unwrap_or(0);
            for row in rows {
                let holds = printable(&row.holds);
                let padding = " ".repeat(widest - width(&holds));
                let (offset, wall) = (row.offset_text(), row.state.wall());
                let size = if row.size > 0 { format!("{} B", row.size) } else { String::new() };
                let arrow = if row.pointers.is_empty() { "" } else { "◂" };
                let pointers = row.pointers;
                self.line(&format!(
                    "{offset:>9} {wall} {holds}{padding} {wall} {size:>6} {arrow} {pointers}"
                ));
            }
        }
    }

    fn inlinees(&mut self, listing: &Listing) {
        self.line(&format!("; Inlinees of method {}", listing.name));
        if listing.inlinees.is_empty() {
            return self.line("; None is known.");
        }
        let mut counts = vec![0; listing.inlinees.len()];
        for id in listing.instructions.iter().filter_map(|it| it.inlinee) {
            counts.get_mut(id.index()).into_iter().for_each(|count| *count += 1);
        }
        let mut children = FxHashMap::<_, Vec<_>>::default();
        for (id, inlinee) in
            (0..listing.inlinees.len() as u32).map(InlineeId).zip(&listing.inlinees).rev()
        {
            children.entry(inlinee.parent).or_default().push(id);
        }
        let samples = listing.samples_of_inlinees();
        let mut pending = children.remove(&None).unwrap_or_default();
        while let Some(id) = pending.pop() {
            let inlinee = &listing.inlinees[id.index()];
            let indent = "  ".repeat(listing.inlinee_chain(inlinee.parent).count());
            let place = inlinee.il_offset.map(|it| format!("IL_{it:04x}")).unwrap_or_default();
            let own = match counts[id.index()] {
                0 => String::new(),
                1 => ", 1 instruction".into(),
                count => format!(", {count} instructions"),
            };
            let heat = gutter(listing.heat(), samples.get(id.index()).copied().unwrap_or(0));
            self.line(&format!("{heat}  {place:7}  {indent}{}{own}", inlinee.name));
            pending.extend(children.remove(&Some(id)).unwrap_or_default());
        }
    }

    fn code(&mut self, listing: &Listing, has_source: bool) {
        let headings = if has_source { listing.source_headings() } else { Vec::new() };
        let mut headings = headings.into_iter();
        self.remarks(&listing.header);
        if has_source && listing.source_text.excerpts.is_empty() {
            self.line("; there is no source to show: it needs IL text, or a PDB and its files");
        }
        self.findings(listing);
        self.locals(listing);
        self.verdicts(listing);
        let mut lines: Vec<_> =
            listing.instructions.iter().map(|it| (it, it.line(listing.target()))).collect();
        if let Some(heat) = listing.heat().filter(|it| it.sum > 0) {
            for ((_, line), &samples) in lines.iter_mut().zip(&heat.samples) {
                line.replace_range(..HEAT_WIDTH, &gutter(Some(heat), samples.into()));
            }
        }
        let widths = lines.iter().map(|(_, line)| width(line) + 2);
        let column = widths.filter(|&it| it <= MAX_COMMENT_COLUMN).max().unwrap_or(0).max(40);
        let mut lines = lines.iter().peekable();
        for (id, group) in (0..).zip(&listing.groups) {
            self.paragraph();
            let offset = group.offset.map(|offset| format!(";; offset=0x{offset:04X}"));
            let label =
                format!("{:27} {}", format!("{}:", group.label), offset.unwrap_or_default());
            match group.caption.as_ref().filter(|_| self.level != CommentLevel::Off) {
                Some(caption) => {
                    let marker = listing.target().comment_marker();
                    self.line(&format!("{label:0$}  {marker} {caption}", column - 2));
                }
                None => self.line(&label),
            }
            while let Some((instruction, line)) = lines.next_if(|(it, _)| it.group.0 <= id) {
                if let Some(heading) = headings.next().flatten() {
                    let (place, text) = listing.source_heading(heading);
                    self.line(&format!("; {place} {text}"));
                }
                self.commented(
                    line,
                    instruction.reading.as_ref(),
                    &instruction.comments,
                    listing.target().comment_marker(),
                    column,
                );
            }
        }
        if !listing.data.lines.is_empty() {
            self.paragraph();
            listing.data.lines.iter().for_each(|line| self.line(line));
        }
        self.paragraph();
        self.remarks(&listing.footer);
    }

    fn verdicts(&mut self, listing: &Listing) {
        if listing.verdicts.is_empty() || self.level == CommentLevel::Off {
            return;
        }
        self.remarks(&["", "Optimisation verdicts", ""].map(String::from));
        for verdict in &listing.verdicts {
            let place =
                verdict.il_offset.map_or(String::new(), |offset| format!("IL_{offset:04x}"));
            let text = verdict.comment.text();
            let label = text.lines().next().unwrap_or_default();
            let reason = verdict.comment.reason().map(|reason| format!(", because {reason}"));
            let indent = 2 * listing.inlinee_chain(verdict.inlinee).count();
            self.line(&format!(
                ";  {place:7}  {:indent$}{label}{}",
                "",
                reason.unwrap_or_default()
            ));
        }
    }

    fn findings(&mut self, listing: &Listing) {
        if listing.findings.is_empty() || self.level == CommentLevel::Off {
            return;
        }
        self.remarks(&["", "What costs time", ""].map(String::from));
        for finding in &listing.findings {
            let instruction = &listing.instructions[finding.instruction];
            let group = &listing.groups[instruction.group.index()].name;
            let place = if finding.depth > 0 { "in a loop" } else { "" };
            let source = instruction.il_offset.and_then(|offset| listing.source_at(offset));
            let line = source.map(|(_, line)| format!(" (line {line})")).unwrap_or_default();
            let heat = gutter(
                listing.heat(),
                listing.heat().map_or(0, |it| it.around(finding.instruction)),
            );
            self.line(&format!(";{heat}  {group:5} {place:9}  {finding}{line}"));
        }
    }

    fn locals(&mut self, listing: &Listing) {
        if listing.locals.is_empty() {
            return;
        }
        self.remarks(&["", "Final local variable assignments", ""].map(String::from));
        let type_width =
            listing.locals.iter().map(|local| width(&local.ty)).max().unwrap_or(0).min(24);
        for local in &listing.locals {
            let crate::listing::LocalHome { number, role, ty, home, remark, .. } = local;
            let uses = local.uses.map(|uses| format!("({uses:3})")).unwrap_or_default();
            self.line(&format!(
                ";  {number} {role:<7} {uses}  {ty:>type_width$}  ->  {home:<11} {remark}"
            ));
        }
    }
}

/// Each node with its line: parent first, and operands hanging under it.
fn tree_rows(listing: &Listing) -> Vec<(&Node, String)> {
    let last_children: FxHashMap<_, _> =
        listing.nodes.iter().map(|node| (node.parent, node.id)).collect();
    let changed: FxHashSet<_> = listing.changed.iter().collect();
    // The ancestors of the current node, each with the stem that passes below it.
    let mut path: Vec<(NodeId, &str)> = Vec::new();
    let row = |node| {
        let node: &Node = node;
        while path.pop_if(|(id, _)| Some(*id) != node.parent).is_some() {}
        let stems: String = path.iter().take(MAX_TREE_INDENT).map(|&(_, stem)| stem).collect();
        let (branch, stem) = match node.parent {
            None => ("", ""),
            parent if last_children[&parent] == node.id => ("\\--", "   "),
            _ => ("+--", "|  "),
        };
        path.push((node.id, stem));
        let mut line = String::with_capacity(128);
        let mark = if changed.contains(&node.id) { "*" } else { " " };
        line.extend([&format!("[{:06}]", node.id.0), mark, &node.flags, pad(&node.flags, 11)]);
        line.extend(["  ", &stems, branch, "*  ", node.op, pad(node.op, 9), " "]);
        line.extend([node.ty, pad(node.ty, 6), " ", &node.detail]);
        if let Some(register) = node.register {
            line.extend([if node.detail.is_empty() { "" } else { " " }, "REG ", register]);
        }
        line.truncate(line.trim_end().len());
        (node, line)
    };
    listing.nodes.iter().map(row).collect()
}
