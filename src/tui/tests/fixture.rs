//! Listings made by hand, so that these tests do not move when the compiler does.

use crate::listing::*;

#[derive(Default)]
pub struct Builder {
    pub listing: Listing,
}

impl Builder {
    pub fn new(name: &str) -> Builder {
        let header = vec![format!("Assembly listing for method {name}"), "rbp based frame".into()];
        let listing = Listing {
            name: name.into(),
            platform: Target::X64.into(),
            header,
            ..Listing::default()
        };
        Builder { listing }
    }

    pub fn il(&mut self, offset: u32, text: &str, stack: &[&str]) -> &mut IlInstruction {
        let stack = Some(stack.iter().map(|&ty| ty.into()).collect());
        let line = IlLine { text: text.into(), ..IlLine::default() };
        self.listing.il.push(line);
        let line = self.listing.il.last_mut().unwrap();
        line.instruction.insert(IlInstruction { offset, stack, ..IlInstruction::default() })
    }

    /// Starts a block and an instruction group.
    pub fn block(&mut self) {
        let number = self.listing.blocks.len() + 1;
        self.listing.blocks.push(Block { title: format!("BB{number:02}"), ..Block::default() });
        self.listing
            .groups
            .push(Group { label: format!("G_M000_IG{number:02}"), ..Group::default() });
    }

    /// `text` is the operator, the type and the detail.
    pub fn node(&mut self, parent: Option<NodeId>, il_offset: u32, text: &'static str) -> NodeId {
        let id = NodeId(self.listing.nodes.len() as u32);
        let mut parts = text.splitn(3, ' ');
        self.listing.nodes.push(Node {
            id,
            op: parts.next().unwrap(),
            ty: parts.next().unwrap(),
            detail: parts.next().unwrap_or_default().into(),
            flags: String::new(),
            register: None,
            parent,
            il_offset: Some(il_offset),
            inlinee: None,
            comments: Vec::new(),
            no_code: Some("it is part of its user's instruction".into()),
        });
        self.listing.blocks.last_mut().unwrap().roots.extend(parent.is_none().then_some(id));
        id
    }

    /// `text` may end with ` ; ` and a comment.
    pub fn code(&mut self, node: NodeId, text: &str) -> &mut Instruction {
        let (text, comment) = text.split_once(" ; ").map_or((text, None), |(a, b)| (a, Some(b)));
        let (mnemonic, operands) = text.split_once(' ').unwrap_or((text, ""));
        let owner = &mut self.listing.nodes[node.0 as usize];
        owner.no_code = None;
        self.listing.instructions.push(Instruction {
            offset: Some(self.listing.instructions.len() as u32 * 2),
            bytes: vec![0x90; 2],
            asm: crate::asm::Instruction { mnemonic: mnemonic.into(), operands: Vec::new() },
            spelling: operands.into(),
            group: GroupId(self.listing.groups.len() as u32 - 1),
            node: Some(node),
            il_offset: owner.il_offset,
            comments: comment.map(|text| Comment::User(text.into())).into_iter().collect(),
            ..Instruction::default()
        });
        self.listing.instructions.last_mut().unwrap()
    }
}

/// `do Use(array[0] + step); while (true)`, where `Use` is method 1.
pub fn looping(step: &str) -> Listing {
    let callee = Some(Callee::new(MethodKey(1), "C:Use(int)".into()));
    let mut b = Builder::new("C:Loop(int[])");
    b.il(0, "ldarg.0", &[]);
    b.il(1, "ldc.i4.0", &["int32[]"]);
    b.il(2, "ldelem.i4", &["int32[]", "int32"]);
    b.il(3, &format!("ldc.i4.s {step}"), &["int32"]);
    b.il(5, "add", &["int32", "int32"]);
    b.il(6, "call void C::Use(int32)", &["int32"]).callee = callee.clone();
    b.il(11, "br.s IL_0000", &[]).targets = vec![0];
    b.il(13, "ret", &[]).stack = None;

    b.block();
    let call = b.node(None, 6, "CALL void C:Use(int)");
    let add = b.node(Some(call), 5, "ADD int");
    let load = b.node(Some(add), 2, "IND int");
    b.node(Some(load), 0, "LCL_VAR ref V00 arg0");
    b.node(Some(load), 1, "CNS_INT int 0");
    b.node(Some(add), 3, "CNS_INT int step");
    let jump = b.node(None, 11, "JMP void");
    b.code(load, "cmp dword ptr [rbx+0x08], 0 ; bounds check\nThe length is at offset 8.");
    b.code(load, "jbe SHORT G_M000_IG02").targets = vec![GroupId(1)];
    b.code(load, "mov edi, dword ptr [rbx+0x10] ; element 0");
    b.code(add, &format!("add edi, {step}"));
    b.code(call, "call [C:Use(int)]").callee = callee;
    b.code(jump, "jmp SHORT G_M000_IG01").targets = vec![GroupId(0)];
    b.block();
    let throw = b.node(None, 0, "THROW void");
    b.listing.nodes.last_mut().unwrap().il_offset = None;
    b.code(throw, "call CORINFO_HELP_RNGCHKFAIL ; throw");
    b.listing
}

/// A method of `length` negations, each the operand of the next.
pub fn chain(name: &str, length: u32) -> Listing {
    let mut b = Builder::new(name);
    b.block();
    let mut parent = None;
    for offset in 0..length {
        b.il(offset, "neg", &["int32"]);
        parent = Some(b.node(parent, length - 1 - offset, "NEG int"));
    }
    for id in (0..length).rev() {
        b.code(NodeId(id), "neg eax");
    }
    b.listing
}
