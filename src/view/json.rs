//! Listings as JSON. Fields may be added to this format, but none changed or removed.

use serde::Serialize;

use super::Section;
use crate::listing::{
    Comment, CommentKind, CommentLevel, Compiler, FindingKind, IlLine, IrLine, LinkBasis, Listing,
    Opt, Part, Run,
};
use crate::target::System;

/// The version of the JSON formats.
pub(crate) const JSON_SCHEMA: u32 = 1;

#[derive(Serialize)]
pub(crate) struct JsonMethod<'a> {
    name: &'a str,
    compiler: Compiler,
    target: &'a str,
    os: Option<System>,
    opt: Opt,
    tier: Option<&'a str>,
    size: Option<u32>,
    header: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
    il: Vec<JsonIl<'a>>,
    nodes: Vec<JsonNode<'a>>,
    locals: Vec<JsonLocal<'a>>,
    instructions: Vec<JsonInstruction<'a>>,
    groups: Vec<JsonGroup<'a>>,
    inlinees: Vec<JsonInlinee<'a>>,
    frame: Vec<JsonSlot>,
    findings: Vec<JsonFinding<'a>>,
    data: &'a [String],
    phase: &'a str,
    verdicts: Vec<JsonVerdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    profile: Option<JsonProfile<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    ir: &'a [IrLine],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    stubs: Vec<JsonMethod<'a>>,
}

#[derive(Serialize)]
struct JsonIl<'a> {
    offset: u32,
    text: String,
    stack: Option<Vec<&'a str>>,
    line: Option<u32>,
}

#[derive(Serialize)]
struct JsonNode<'a> {
    id: u32,
    op: &'a str,
    #[serde(rename = "type")]
    ty: &'a str,
    detail: &'a str,
    parent: Option<u32>,
    il_offset: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    inlinee: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    no_code: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    changed: bool,
    comments: Vec<JsonComment>,
}

#[derive(Serialize)]
struct JsonLocal<'a> {
    number: &'a str,
    role: &'a str,
    #[serde(rename = "type")]
    ty: &'a str,
    home: &'a str,
    remark: &'a str,
}

#[derive(Serialize)]
struct JsonInstruction<'a> {
    offset: Option<u32>,
    bytes: Option<String>,
    text: String,
    group: Option<&'a str>,
    node: Option<u32>,
    il_offset: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    link: Option<LinkBasis>,
    part: Option<Part>,
    reading: Option<String>,
    sp: Option<i32>,
    source: Option<JsonSource<'a>>,
    inlinee: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    samples: Option<u32>,
    comments: Vec<JsonComment>,
}

#[derive(Serialize)]
struct JsonProfile<'a> {
    blocks: Vec<JsonBlock>,
    calls: Vec<JsonCall<'a>>,
}

#[derive(Serialize)]
struct JsonBlock {
    il_offset: u32,
    count: Option<u64>,
}

#[derive(Serialize)]
struct JsonCall<'a> {
    inlinee: Option<u32>,
    il_offset: u32,
    samples: u32,
    seen: Vec<JsonSeen<'a>>,
}

#[derive(Serialize)]
struct JsonSeen<'a> {
    name: &'a str,
    samples: u32,
}

#[derive(Serialize)]
struct JsonSource<'a> {
    file: &'a str,
    line: u32,
}

#[derive(Serialize)]
struct JsonGroup<'a> {
    name: &'a str,
    offset: Option<u32>,
    caption: Option<String>,
}

#[derive(Serialize)]
struct JsonInlinee<'a> {
    id: u32,
    parent: Option<u32>,
    name: &'a str,
    il_offset: Option<u32>,
}

#[derive(Serialize)]
struct JsonSlot {
    offset: i32,
    size: u32,
    holds: String,
}

#[derive(Serialize)]
struct JsonFinding<'a> {
    kind: FindingKind,
    text: String,
    offset: Option<u32>,
    in_loop: bool,
    /// An index into `instructions`, for listings that have no offsets.
    instruction: usize,
    source: Option<JsonSource<'a>>,
}

#[derive(Serialize)]
struct JsonVerdict {
    text: String,
    node: Option<u32>,
    il_offset: Option<u32>,
    inlinee: Option<u32>,
}

#[derive(Serialize)]
struct JsonComment {
    kind: CommentKind,
    text: String,
}

impl Listing {
    /// One element of `methods`. A section that is not asked for is an empty list.
    pub(crate) fn to_json(&self, sections: &[Section], level: CommentLevel) -> JsonMethod<'_> {
        fn part<T>(items: &[T], is_wanted: bool) -> &[T] {
            if is_wanted { items } else { &[] }
        }
        let [il, tree, asm] =
            [Section::Il, Section::Tree, Section::Asm].map(|it| sections.contains(&it));
        let asm = asm || sections.contains(&Section::Source);
        let comments = |comments: &[Comment]| {
            let shown = part(comments, level != CommentLevel::Off).iter();
            shown.map(|comment| json_comment(comment, level)).collect()
        };
        let has_comments = level != CommentLevel::Off;
        let source = |il_offset: Option<u32>| {
            let (file, line) = self.source_at(il_offset?)?;
            Some(JsonSource { file, line: *line })
        };
        let changed: rustc_hash::FxHashSet<_> = self.changed.iter().collect();
        let nodes = part(&self.nodes, tree).iter().map(|node| JsonNode {
            id: node.id.0,
            op: node.op,
            ty: node.ty,
            detail: &node.detail,
            parent: node.parent.map(|parent| parent.0),
            il_offset: node.il_offset,
            inlinee: node.inlinee.as_deref(),
            changed: changed.contains(&node.id),
            no_code: node.no_code.as_deref(),
            comments: comments(&node.comments),
        });
        let locals = part(&self.locals, asm).iter().map(|local| JsonLocal {
            number: &local.number,
            role: &local.role,
            ty: &local.ty,
            home: &local.home,
            remark: &local.remark,
        });
        let instructions = part(&self.instructions, asm).iter().enumerate();
        let instructions = instructions.map(|(at, it)| JsonInstruction {
            samples: self.heat().map(|heat| heat.samples[at]),
            offset: it.offset,
            bytes: (!it.bytes.is_empty())
                .then(|| it.bytes.iter().map(|byte| format!("{byte:02X}")).collect()),
            text: format!("{} {}", it.asm.mnemonic, it.spelling).trim_end().to_owned(),
            group: self.groups.get(it.group.0 as usize).map(|group| group.name.as_str()),
            node: it.node.map(|node| node.0),
            il_offset: it.il_offset,
            link: Some(it.link).filter(|&link| link != LinkBasis::Recorded),
            part: has_comments.then_some(it.part),
            reading: it.reading.as_ref().filter(|_| has_comments).map(ToString::to_string),
            sp: it.sp,
            source: source(it.il_offset),
            inlinee: it.inlinee.map(|id| id.0),
            comments: comments(&it.comments),
        });
        let groups = part(&self.groups, asm).iter().map(|it| JsonGroup {
            name: &it.name,
            offset: it.offset,
            caption: it.caption.as_ref().filter(|_| has_comments).map(ToString::to_string),
        });
        let inlinees = (0..).zip(&self.inlinees).map(|(id, it)| JsonInlinee {
            id,
            parent: it.parent.map(|parent| parent.0),
            name: &it.name,
            il_offset: it.il_offset,
        });
        let slots = self.stack.frames.first().into_iter().flat_map(|it| &it.slots);
        let frame = slots.map(|it| JsonSlot {
            offset: it.offset,
            size: it.size,
            holds: it.holds.to_string(),
        });
        let findings = part(&self.findings, has_comments).iter().map(|it| JsonFinding {
            kind: it.cost.kind(),
            text: it.to_string(),
            offset: self.instructions[it.instruction].offset,
            in_loop: it.depth > 0,
            instruction: it.instruction,
            source: source(self.instructions[it.instruction].il_offset),
        });
        let verdicts =
            part(&self.verdicts, level != CommentLevel::Off).iter().map(|verdict| JsonVerdict {
                text: json_comment(&verdict.comment, level).text,
                node: verdict.node.map(|node| node.0),
                il_offset: verdict.il_offset,
                inlinee: verdict.inlinee.map(|id| id.0),
            });
        let stubs = part(&self.stubs, sections.contains(&Section::Stubs)).iter();
        JsonMethod {
            name: &self.name,
            compiler: self.compiler,
            target: self.platform.isa.name(),
            os: self.platform.system,
            opt: self.opt,
            tier: self.tier.as_ref().map(|tier| &*tier.title),
            size: self.size,
            header: &self.header,
            error: self.error.as_deref(),
            il: part(&self.il, il).iter().filter_map(json_il).collect(),
            nodes: nodes.collect(),
            locals: locals.collect(),
            instructions: instructions.collect(),
            ir: part(&self.ir, sections.contains(&Section::Ir)),
            stubs: stubs.map(|stubs| stubs.to_json(&[Section::Asm], level)).collect(),
            groups: groups.collect(),
            inlinees: inlinees.collect(),
            frame: frame.collect(),
            findings: findings.collect(),
            data: part(&self.data.lines, asm),
            phase: self.phase.name(),
            verdicts: verdicts.collect(),
            profile: self.run.as_deref().map(json_profile),
        }
    }
}

fn json_profile(run: &Run) -> JsonProfile<'_> {
    let blocks = run.counts.iter().map(|&(il_offset, count)| JsonBlock { il_offset, count });
    let calls = run.sites.iter().map(|site| JsonCall {
        inlinee: site.inlinee.map(|id| id.0),
        il_offset: site.il_offset,
        samples: site.samples,
        seen: site
            .seen
            .iter()
            .map(|(name, samples)| JsonSeen { name, samples: *samples })
            .collect(),
    });
    JsonProfile { blocks: blocks.collect(), calls: calls.collect() }
}

fn json_comment(comment: &Comment, level: CommentLevel) -> JsonComment {
    let mut text = comment.text();
    if level == CommentLevel::Short {
        text.truncate(text.find('\n').unwrap_or(text.len()));
    }
    JsonComment { kind: comment.kind(), text }
}

/// The instruction on one line, without padding or remark.
fn json_il(line: &IlLine) -> Option<JsonIl<'_>> {
    let instruction = line.instruction.as_ref()?;
    let (opcode, rest) = line.text.split_once(' ').unwrap_or((&line.text, ""));
    let text = match opcode {
        "switch" => {
            let labels: Vec<_> =
                instruction.targets.iter().map(|at| format!("IL_{at:04x}")).collect();
            format!("switch ({})", labels.join(", "))
        }
        "ldstr" => format!("ldstr {}", rest.trim_start()),
        _ => {
            let code = line.text.split(crate::listing::REMARK).next().unwrap_or_default();
            format!("{opcode} {}", code[opcode.len()..].trim()).trim_end().to_owned()
        }
    };
    let stack = instruction.stack.as_ref().map(|stack| stack.iter().map(|ty| &**ty).collect());
    Some(JsonIl { offset: instruction.offset, text, stack, line: instruction.source_line })
}
