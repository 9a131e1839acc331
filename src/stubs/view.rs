//! The listing of the stubs that one call passes through.
//!
//! The stubs are laid out in an [`Image`] as the native engine would before a first call. What the
//! listing says of each precode, its kind, its method and its data, is read back from there.

use rustc_hash::FxHashMap;

use super::image::Image;
use super::reader::Descriptor;
use super::{CODE_PAGE_SIZE, PrecodeKind, StubData, dispatch_stub, swap_worker};
use crate::asm::Register;
use crate::listing::comment::{Name, StubNote};
use crate::listing::{
    Callee, Group, GroupId, IlLine, Instruction, Listing, MethodKey, Route, Target,
};
use crate::target::convention::{Convention, Returning};
use crate::target::{Isa, Platform, System};
use crate::types::{MethodId, Types};
use crate::{il, jit};

/// One instruction of a stub.
struct Step {
    /// The label that it begins a group with.
    label: Option<&'static str>,
    /// The data slot or label that it refers to.
    referent: Option<&'static str>,
    note: StubNote,
}

impl StubNote {
    fn step(self) -> Step {
        Step { label: None, referent: None, note: self }
    }

    fn with(self, referent: &'static str) -> Step {
        Step { referent: Some(referent), ..self.step() }
    }
}

struct View {
    image: Image,
    convention: &'static Convention,
    /// What is at each address that data may hold.
    meanings: FxHashMap<u64, Name>,
    /// Where the last jump leads, if that is known and has IL.
    destination: Option<Callee>,
    listing: Listing,
}

/// What a call to `method` passes through, with comments.
pub(crate) fn listing(
    types: &Types,
    method: MethodId,
    route: Route,
    target: Target,
    system: System,
) -> Listing {
    let convention = Convention::of(target, system);
    let (name, has_body) = (types.method_name(method), il::has_body(types, method));
    let header = vec![
        format!("Stubs on the way to {name}"),
        "as jitview's runtime makes them; the addresses are made up".into(),
    ];
    let il = vec![IlLine { text: "// Stubs have no IL.".into(), ..IlLine::default() }];
    let mut view = View {
        image: Image::new(target),
        convention,
        meanings: FxHashMap::default(),
        destination: has_body.then(|| Callee::new(MethodKey(method.0), name.clone())),
        listing: Listing {
            name: format!("stubs to {name}"),
            platform: Platform::new(target, system),
            header,
            il,
            ..Listing::default()
        },
    };
    match route {
        Route::Direct => {
            view.say("A direct call reads Target itself, and skips the precode's first jump.");
            let method_desc = view.fixup_precode(name);
            if types.method(method).is_internal_call() && !has_body {
                view.say("After the first call, Target holds the StubPrecode.");
                view.entry_to_runtime(PrecodeKind::Stub, method_desc);
            }
        }
        Route::Virtual => {
            view.say("A vtable slot holds its override's precode, and then the code itself.");
            view.fixup_precode(&if has_body { name.clone() } else { "the override".into() });
        }
        Route::Interface => {
            view.say(
                "The first call asks the runtime, which fills in the cell and chooses this stub.",
            );
            view.interface_dispatch(name);
        }
        Route::PInvoke => {
            view.say("Until the first call, the cell that is called holds this precode.");
            let method_desc = view.place(name);
            view.entry_to_runtime(PrecodeKind::PInvokeImport, method_desc);
        }
        Route::Delegate => {
            view.destination = None;
            view.say("A closed delegate's _methodPtr holds a precode. An open or multicast");
            view.say("delegate's leads to a stub that is compiled from IL, as any method is.");
            view.delegate(
                &"the delegate's method".into(),
                returns_in_buffer(types, method, convention),
            );
        }
        Route::ClosedStatic => view.delegate(name, returns_in_buffer(types, method, convention)),
    }
    view.listing
}

fn returns_in_buffer(types: &Types, method: MethodId, convention: &Convention) -> bool {
    let layout = convention.lay_out(types, false, &[], types.signature(method).result);
    matches!(layout.result, Returning::Buffer(_))
}

impl View {
    fn say(&mut self, line: &str) {
        self.listing.header.push(line.into());
    }

    fn place(&mut self, meaning: &str) -> u64 {
        let address = self.image.add(Vec::new());
        self.meanings.insert(address, meaning.into());
        address
    }

    fn add_fixup(&mut self, method: &Name) -> (u64, u64) {
        let (method_desc, prestub) = (self.place(method), self.place("the prestub"));
        let precode = self.image.add_fixup(method_desc, prestub);
        self.meanings.insert(precode, "the FixupPrecode, and then the code itself".into());
        (precode, method_desc)
    }

    /// Gives the MethodDesc.
    fn fixup_precode(&mut self, method: &Name) -> u64 {
        let (precode, method_desc) = self.add_fixup(method);
        self.show_precode(precode);
        method_desc
    }

    fn entry_to_runtime(&mut self, kind: PrecodeKind, method_desc: u64) {
        let routine = self.place("a routine that saves the registers and enters the runtime");
        let precode = self.image.add_stub(StubData::new(kind, method_desc, routine));
        self.show_precode(precode);
    }

    fn delegate(&mut self, method: &Name, has_buffer: bool) {
        let (fixup, method_desc) = self.add_fixup(method);
        if has_buffer && self.image.target == Target::Arm64 {
            self.say("ARM64 needs no ThisPtrRetBufPrecode: the return buffer has x8 to itself, so");
            self.say("the delegate's target is in x0 for an instance and a static method alike.");
        } else if has_buffer {
            self.say(
                "The result needs a return buffer, so a delegate that is closed over a static",
            );
            self.say("method holds a ThisPtrRetBufPrecode, which swaps that and the target.");
            let (worker, data) = (
                self.image.add(swap_worker(self.convention)),
                self.image.add_words(&[fixup, method_desc]),
            );
            self.meanings.insert(worker, "ThisPtrRetBufPrecodeWorker".into());
            self.meanings.insert(data, "ThisPtrRetBufPrecodeData".into());
            let swapping =
                self.image.add_stub(StubData::new(PrecodeKind::ThisPtrRetBuf, data, worker));
            self.show_precode(swapping);
            let jump = StubNote::JumpFromWorker { method: method.clone() };
            use StubNote::{KeepBuffer, LoadRealTarget, MoveBuffer, MoveTarget};
            let [target, buffer] = [0, 1]
                .map(|at| Register::of(Isa::X64, self.convention.integer_arguments[at], 8).name);
            let steps =
                [LoadRealTarget, KeepBuffer { target, buffer }, MoveTarget, MoveBuffer, jump];
            self.show_code("ThisPtrRetBufPrecodeWorker", worker, steps.map(StubNote::step));
            self.show_data("ThisPtrRetBufPrecodeData", data, &["Target", "MethodDesc"]);
        }
        self.show_precode(fixup);
    }

    fn interface_dispatch(&mut self, method: &Name) {
        use StubNote::*;
        const OTHER: &str = "OtherClass";
        let target = self.image.target;
        let stub = self.image.add(dispatch_stub(target, self.convention));
        self.meanings.insert(stub, "DispatchStub".into());
        let [table, code, method_desc, resolver] =
            ["the first class that came by", "its implementation", method, "the runtime"]
                .map(|meaning| self.place(meaning));
        let cell = self.image.add_words(&[stub, table, code, method_desc, resolver]);
        let mut steps = vec![LoadMethodTable.step()];
        steps.extend((target == Target::Arm64).then(|| LoadCell.step()));
        steps.extend([CompareClass.step(), OtherClass.with(OTHER), JumpToRemembered.step()]);
        let miss = steps.len();
        steps.extend((target == Target::Arm64).then(|| LoadAddress { slot: "Resolver" }.step()));
        steps.push(JumpToResolver.step());
        steps[miss].label = Some(OTHER);
        self.show_code("DispatchStub", stub, steps);
        let slots = ["Dispatcher", "MethodTable", "Target", "MethodDesc", "Resolver"];
        self.show_data("InterfaceCell", cell, &slots);
    }

    fn show_precode(&mut self, address: u64) {
        use StubNote::*;
        let target = self.image.target;
        let descriptor = Descriptor::new(Descriptor::CURRENT_VERSION, target, CODE_PAGE_SIZE);
        let precode = descriptor.read(&self.image, address).expect("a precode was put there");
        let method = self.meanings[&precode.method_desc].clone();
        let register = if target == Target::X64 { "r10" } else { "x12" };
        let jump_through = |slot, note: StubNote| match target {
            Target::X64 => vec![note.with(slot)],
            Target::Arm64 => vec![LoadAddress { slot }.with(slot), note.step()],
        };
        let (title, jump) = match precode.kind {
            PrecodeKind::Fixup => {
                const SLOTS: [&str; 3] = ["Target", "MethodDesc", "PrecodeFixupThunk"];
                let mut steps = jump_through(SLOTS[0], JumpToCode { method });
                steps.push(Step {
                    label: Some("FirstCall"),
                    ..PassMethodDesc { register }.with(SLOTS[1])
                });
                steps.extend(jump_through(SLOTS[2], JumpToPrestub));
                self.show_code("FixupPrecode", address, steps);
                return self.show_data("FixupPrecodeData", precode.data, &SLOTS);
            }
            PrecodeKind::Stub => ("StubPrecode", JumpToHost { method }),
            PrecodeKind::PInvokeImport => ("PInvokeImportPrecode", JumpToImport),
            PrecodeKind::ThisPtrRetBuf => ("ThisPtrRetBufPrecode", JumpToWorker),
        };
        let (mut steps, is_method_desc) =
            (jump_through("Target", jump), precode.kind != PrecodeKind::ThisPtrRetBuf);
        steps.insert(
            steps.len() - 1,
            PassSecretParam { register, is_method_desc }.with("SecretParam"),
        );
        self.show_code(title, address, steps);
        self.meanings.insert(precode.kind.type_byte().into(), title.into());
        self.show_data("StubPrecodeData", precode.data, &["SecretParam", "Target", "Type"]);
    }

    fn show_code(
        &mut self,
        title: &'static str,
        address: u64,
        steps: impl IntoIterator<Item = Step>,
    ) {
        let (listing, mut offset) = (&mut self.listing, 0);
        for Step { label, referent, note } in steps {
            if let Some(label) = label.or((offset == 0).then_some(title)) {
                listing.groups.push(Group {
                    name: label.into(),
                    label: label.into(),
                    ..Group::default()
                });
                self.meanings.entry(address + offset as u64).or_insert(label.into());
            }
            let bytes = &self.image.piece(address)[offset..];
            let (group, is_branch) =
                (listing.groups.len() as u32 - 1, note == StubNote::OtherClass);
            let instruction = Instruction {
                offset: Some(offset as u32),
                group: GroupId(group),
                targets: is_branch.then_some(GroupId(group + 1)).into_iter().collect(),
                callee: self.destination.clone().filter(|_| !is_branch),
                comments: vec![note.into()],
                ..jit::disassemble(listing.target(), bytes, referent)
            };
            offset += instruction.bytes.len();
            listing.instructions.push(instruction);
        }
    }

    fn show_data(&mut self, title: &str, address: u64, slots: &[&str]) {
        let (data, marker) = (&mut self.listing.data.lines, self.image.target.comment_marker());
        data.push(format!("{marker} {title} at {address:#X}"));
        for (slot, &bytes) in slots.iter().zip(self.image.piece(address).as_chunks().0) {
            let value = u64::from_le_bytes(bytes);
            data.push(format!("{slot:17} dq  {value:016X}h  {marker} {}", self.meanings[&value]));
        }
    }
}
