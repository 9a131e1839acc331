//! The listing's data. IL links to nodes by IL offset, and nodes to instructions by [`NodeId`].

use std::sync::Arc;

use super::{
    Comment, Compiler, Data, Finding, Group, Holding, Home, InlinedVariable, Inlinee, InlineeId,
    InliningDecision, Instruction, MethodName, Opt, Phase, ReportedSlot, Run, SourceLine,
    SourceText, Stack, Tier, Variable,
};
use crate::target::{Platform, Symbol, Target};

/// One method: its IL, its node trees and its machine code.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// As JitDisasm spells it: `Cases:PInvoke(int):int`.
    pub(crate) name: String,
    /// The same in parts, if the name has them.
    pub(crate) method: Option<Arc<MethodName>>,
    pub(crate) compiler: Compiler,
    pub(crate) platform: Platform,
    pub(crate) opt: Opt,
    /// `None` if a listing does not say.
    pub(crate) tier: Option<Tier>,
    /// Of the code, in bytes. `None` if a listing does not say.
    pub(crate) size: Option<u32>,
    pub(crate) traits: Traits,
    /// The lines above the code, without their leading `; `. They are only for showing.
    pub(crate) header: Vec<String>,
    /// Whether .NET would use vector or hardware intrinsics where this code does without.
    pub(crate) is_software_fallback: bool,
    pub(crate) il: Vec<IlLine>,
    /// Empty unless `Project::add_ir` filled it.
    pub(crate) ir: Vec<IrLine>,
    /// Empty unless `Project::add_stubs` filled it.
    pub(crate) stubs: Vec<Listing>,
    /// In the order of the machine code. Each node belongs to one.
    pub(crate) blocks: Vec<Block>,
    /// Block by block, each parent before its operands.
    pub(crate) nodes: Vec<Node>,
    pub(crate) removed: Vec<RemovedNode>,
    /// The point in the compiler at which the trees are shown. The machine code is always final.
    pub(crate) phase: Phase,
    /// The nodes that this phase made or altered. Filled only if the phase was asked for.
    pub(crate) changed: Vec<NodeId>,
    /// What the optimiser decided, by rising IL offset. Those on an inlinee's code follow the one
    /// that inlined it.
    pub(crate) verdicts: Vec<Verdict>,
    /// What costs time. Those in loops come first.
    pub(crate) findings: Vec<Finding>,
    /// By rising IL offset.
    pub(crate) sources: Vec<SourceLine>,
    pub(crate) source_text: SourceText,
    pub(crate) locals: Vec<LocalHome>,
    /// What the built-in compiler says of its frame. `stack` has that and all the rest.
    pub(crate) reported_slots: Vec<ReportedSlot>,
    pub(crate) stack: Stack,
    /// Empty unless it was asked for.
    pub(crate) holdings: Vec<Holding>,
    /// Where the variables are, as far as the compiler says.
    pub(crate) homes: Vec<Home>,
    /// A parent comes before its children.
    pub(crate) inlinees: Vec<Inlinee>,
    pub(crate) inlined_variables: Vec<InlinedVariable>,
    /// What RyuJIT reports of each call. The built-in compiler gives verdicts instead.
    pub(crate) inlining: Vec<InliningDecision>,
    /// The addresses in the code that are known, with ids of the types that it was compiled with.
    pub(crate) symbols: Vec<(u64, Symbol)>,
    /// `None` unless the code is from a program that ran.
    pub(crate) run: Option<Arc<Run>>,
    pub(crate) groups: Vec<Group>,
    /// In address order.
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) data: Data,
    /// The lines under the code, without their leading `; `.
    pub(crate) footer: Vec<String>,
    /// Why there is no machine code. The IL is still there.
    pub(crate) error: Option<String>,
}

impl Listing {
    /// The target whose syntax the code has.
    pub(crate) fn target(&self) -> Target {
        self.platform.isa.family()
    }
}

/// What a listing's header and layout tell of its code.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Traits {
    /// `None` if the header does not say.
    pub has_frame_pointer: Option<bool>,
    /// Whether the first group is the method's prolog, whole and with nothing else in it.
    pub starts_with_prolog: bool,
    /// In bytes, if the prolog goes on past its first group, as one with a loop may.
    pub prolog_size: Option<u32>,
    /// Whether its first instruction is the method's first.
    pub starts_at_entry: bool,
    /// ReadyToRun or NativeAOT code, which reaches everything through cells.
    pub is_precompiled: bool,
    /// Whether the runtime's structures have their usual layout. A checked build's are longer.
    pub is_for_release_runtime: bool,
    /// Whether another thread's lines are mixed with its own.
    pub is_mixed: bool,
}

/// A node of one listing. Ids are never reused, so they need not be consecutive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub(crate) u32);

/// What stands between an IL instruction and the name of its variable.
pub(crate) const REMARK: &str = "  // ";

/// A line of the IL pane: an instruction, or a directive or brace around instructions.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct IlLine {
    /// How many exception blocks enclose the line.
    pub depth: u16,
    /// For an instruction, without its `IL_xxxx:` label.
    pub text: String,
    /// Whether it is a source line, a `//!` comment or a label over the next instruction.
    pub is_heading: bool,
    pub instruction: Option<IlInstruction>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct IlInstruction {
    pub offset: u32,
    /// Empty if it cannot be decoded.
    pub opcode: &'static str,
    /// The types on the evaluation stack before it, bottom first. `None` if it is never reached.
    pub stack: Option<Vec<Arc<str>>>,
    /// The IL offsets that it may branch to.
    pub targets: Vec<u32>,
    /// What IL text calls it.
    pub label: Option<Arc<str>>,
    pub callee: Option<Callee>,
    /// The one-based line of the source file that it came from.
    pub source_line: Option<u32>,
}

/// An instruction of the interpreter's IR.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub(crate) struct IrLine {
    /// Its place in the method's words. The lines are in this order.
    pub position: u32,
    /// `None` in the prolog.
    pub il_offset: Option<u32>,
    pub opcode: String,
    pub operands: String,
    /// The positions that it may jump to.
    pub targets: Vec<u32>,
}

impl IrLine {
    pub fn label(position: u32) -> String {
        format!("IR_{position:04}")
    }

    pub fn text(&self) -> String {
        format!("{}:  {:15} {}", Self::label(self.position), self.opcode, self.operands)
            .trim_end()
            .to_owned()
    }
}

/// A method that a listing refers to, and that the project which made the listing can open.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Callee {
    pub key: MethodKey,
    pub name: Arc<str>,
    /// Which stubs lie between the instruction and the method, if any are known to.
    pub route: Option<Route>,
}

impl Callee {
    pub fn new(key: MethodKey, name: Arc<str>) -> Callee {
        Callee { key, name, route: None }
    }
}

/// How a call finds its method's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Route {
    Direct,
    Virtual,
    Interface,
    PInvoke,
    /// The method is the delegate's `Invoke`.
    Delegate,
    /// The method is a static one that a delegate is closed over.
    ClosedStatic,
}

/// Identifies a method within one load of a project. Across reloads, go by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MethodKey(pub(crate) u32);

/// A basic block, or a prolog, epilog or throw block.
#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    /// For example `BB02 [006..010) -> BB03`.
    pub title: String,
    /// Its statements: the nodes without a parent.
    pub roots: Vec<NodeId>,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub id: NodeId,
    /// RyuJIT's name without `GT_`: `STORE_LCL_VAR`.
    pub op: &'static str,
    /// `int`, `ref`, `void` and so on.
    pub ty: &'static str,
    /// What follows the type in a tree dump: `V01 loc0`, a constant, a method's name.
    pub detail: String,
    /// RyuJIT's flag columns: `DA-XG------`.
    pub flags: String,
    /// Where the allocator put its value.
    pub register: Option<&'static str>,
    pub parent: Option<NodeId>,
    /// For inlined code, the offset of the call in the listing's own method.
    pub il_offset: Option<u32>,
    /// The method that it was inlined from.
    pub inlinee: Option<Arc<str>>,
    pub comments: Vec<Comment>,
    /// Why it has no instruction of its own. `None` if it has one.
    pub no_code: Option<String>,
}

/// A node that a phase took out of the trees.
#[derive(Clone, Debug)]
pub(crate) struct RemovedNode {
    pub id: NodeId,
    pub op: &'static str,
    pub il_offset: Option<u32>,
    pub reason: &'static str,
    /// The node of the listing that does its work now, if any does.
    pub successor: Option<NodeId>,
}

/// One decision of the optimiser, and where to see it.
#[derive(Clone, Debug)]
pub(crate) struct Verdict {
    pub comment: Comment,
    pub node: Option<NodeId>,
    pub il_offset: Option<u32>,
    /// The inlinee whose own IL it is about.
    pub inlinee: Option<InlineeId>,
}

/// A row of the table of locals.
#[derive(Clone, Debug)]
pub(crate) struct LocalHome {
    /// `None` for a temporary.
    pub variable: Option<Variable>,
    /// `V01`
    pub number: String,
    /// `arg0`, `loc1` or `tmp2`.
    pub role: String,
    pub ty: String,
    /// `None` if the compiler does not say.
    pub uses: Option<u32>,
    /// `rbx`, `[rbp-0x08]` or `zero-ref`.
    pub home: String,
    /// Its name in the source, or why the compiler made it; then why it is in the frame.
    pub remark: String,
}
