//! A listing as text, in the manner of JitDisasm and JitDump.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Comment, CommentLevel, Instruction, Listing, Node, NodeId, Phase, Target};
use crate::printable::{printable, width, wrap};

/// The column of comments moves right to clear the code, but not past this.
const MAX_COMMENT_COLUMN: usize = 58;
const EXPLANATION_WIDTH: usize = 62;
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
        let has = |section: &&Section| match section {
            Section::Il => !self.il.is_empty() || self.error.is_some(),
            Section::Tree => !self.nodes.is_empty(),
            Section::Stubs => !self.stubs.is_empty(),
            Section::Ir => !self.ir.is_empty(),
            _ => self.error.is_none(),
        };
        for &section in sections.iter().filter(has) {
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
                Section::Asm => page.code(self),
                Section::Ir => page.ir(self),
                Section::Stubs => self.stubs.iter().for_each(|stubs| page.code(stubs)),
            }
        }
        if let Some(error) = &self.error {
            page.paragraph();
            page.line(&format!("; No code for method {}: {error}", self.name));
        }
        page.text
    }
}

impl Instruction {
    /// The mnemonic and operands, indented and spaced as JitDisasm has them.
    pub(crate) fn line(&self, target: Target) -> String {
        let (indent, field) = match target {
            Target::X64 => (7, 8),
            Target::Arm64 => (12, 7),
        };
        format!("{:indent$}{:field$} {}", "", self.mnemonic, self.operands).trim_end().to_owned()
    }
}

/// Text in the making.
pub(crate) struct Page {
    text: String,
    level: CommentLevel,
    explained: FxHashSet<String>,
}

impl Page {
    pub fn new(level: CommentLevel) -> Page {
        Page { text: String::new(), level, explained: FxHashSet::default() }
    }

    pub fn into_text(self) -> String {
        self.text
    }

    pub fn end_line(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }

    /// Adds text just as it is, for a filter that must keep its input.
    pub fn verbatim(&mut self, text: &str) {
        self.text.push_str(text);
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

    /// A line of code with its first label beside it, and all else under that label.
    pub fn commented(&mut self, code: &str, comments: &[Comment], marker: &str, column: usize) {
        let mut code = printable(code);
        let comments = if self.level == CommentLevel::Off { &[] } else { comments };
        for text in comments.iter().map(Comment::text) {
            let (label, explanation) = text.split_once('\n').unwrap_or((&text, ""));
            let padding = column.saturating_sub(width(&code)).max(2);
            self.line(
                &[&*std::mem::take(&mut code), &" ".repeat(padding), marker, " ", label].concat(),
            );
            if self.level == CommentLevel::Full && self.explained.insert(explanation.to_owned()) {
                for line in explanation
                    .lines()
                    .flat_map(|paragraph| wrap(paragraph, EXPLANATION_WIDTH, false))
                {
                    self.line(&[&" ".repeat(column), marker, "   ", &line].concat());
                }
            }
        }
        if comments.is_empty() {
            self.line(&code);
        }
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
        for line in &listing.il {
            let label = line.instruction.as_ref().map(|at| format!("IL_{:04x}:  ", at.offset));
            let indent = 2 + 2 * usize::from(line.depth);
            self.line(&format!("{:indent$}{}{}", "", label.unwrap_or_default(), line.text));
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
            self.commented(row, &node.comments, ";", column);
        }
    }

    fn code(&mut self, listing: &Listing) {
        self.remarks(&listing.header);
        self.locals(listing);
        self.verdicts(listing);
        let lines: Vec<_> =
            listing.instructions.iter().map(|it| (it, it.line(listing.target))).collect();
        let widths = lines.iter().map(|(_, line)| width(line) + 2);
        let column = widths.filter(|&it| it <= MAX_COMMENT_COLUMN).max().unwrap_or(0).max(40);
        let mut lines = lines.iter().peekable();
        for (id, group) in (0..).zip(&listing.groups) {
            self.paragraph();
            let offset = group.offset.map(|offset| format!(";; offset=0x{offset:04X}"));
            self.line(&format!(
                "{:27} {}",
                format!("{}:", group.label),
                offset.unwrap_or_default()
            ));
            while let Some((instruction, line)) = lines.next_if(|(it, _)| it.group.0 <= id) {
                self.commented(
                    line,
                    &instruction.comments,
                    listing.target.comment_marker(),
                    column,
                );
            }
        }
        if !listing.data.is_empty() {
            self.paragraph();
            listing.data.iter().for_each(|line| self.line(line));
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
            let (label, explanation) = text.split_once('\n').unwrap_or((&text, ""));
            let reason = explanation.split_once("because ").map_or("", |(_, reason)| reason);
            let colon = if reason.is_empty() { "" } else { ", because " };
            self.line(&format!(";  {place:7}  {label}{colon}{}", reason.trim_end_matches('.')));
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
            let (number, role, uses, ty) = (&local.number, &local.role, local.uses, &local.ty);
            let (home, remark) = (&local.home, &local.remark);
            self.line(&format!(
                ";  {number} {role:<7} ({uses:3})  {ty:>type_width$}  ->  {home:<11} {remark}"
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
        let register = node.register.map(|register| format!("REG {register}")).unwrap_or_default();
        let (id, flags, op, ty) = (node.id.0, &node.flags, node.op, node.ty);
        let tail = [&node.detail, &register].map(|part| part.as_str()).join(" ");
        let mark = if changed.contains(&node.id) { '*' } else { ' ' };
        let line =
            format!("[{id:06}]{mark}{flags:11}  {stems}{branch}*  {op:9} {ty:6} {}", tail.trim());
        (node, line.trim_end().to_owned())
    };
    listing.nodes.iter().map(row).collect()
}
