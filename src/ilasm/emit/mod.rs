//! Turns the parsed module into an image.
//!
//! Every definition gets its row first, so that any body or attribute can then refer to any.

mod bodies;
mod definitions;
mod references;

use rustc_hash::FxHashMap;

use super::ast::*;
use super::source::{Fault, Pos};
use super::{ExternalType, Host, MethodSource};
use crate::metadata::Cell::{Blob, Number, Ref, Text};
use crate::metadata::{Cell, ImageBuilder, Table, Token, is_core_library_name};

pub(super) struct Emitted {
    pub image: Vec<u8>,
    /// In the order of the `MethodDef` table, each with the faults of its body.
    pub methods: Vec<(MethodSource, Vec<Fault>)>,
    /// The faults outside method bodies.
    pub faults: Vec<Fault>,
}

pub(super) fn emit(mut module: Module, default_name: &str, host: &dyn Host) -> Emitted {
    let data = std::mem::take(&mut module.data);
    let assembly_name = module.assembly.as_ref().map_or(default_name, |assembly| &assembly.name);
    let module_name = module.name.clone().unwrap_or_else(|| format!("{assembly_name}.dll").into());
    let paths = module.classes.iter().map(|class| class.path.iter().map(|part| &**part).collect());
    let mut emitter = Emitter {
        module: &module,
        host,
        assembly_name,
        image: ImageBuilder::new(&module_name),
        classes: paths.zip(0..).collect(),
        members: FxHashMap::default(),
        assembly_refs: FxHashMap::default(),
        core_label: core_label(&module.references),
        aliased_assemblies: module
            .references
            .iter()
            .filter_map(|it| Some((it.alias.as_deref()?, &*it.name)))
            .collect(),
        externals: FxHashMap::default(),
        data_labels: module.data_labels.iter().map(|(label, offset)| (&**label, *offset)).collect(),
        pending_attributes: Vec::new(),
        class_generics: &[],
        method_generics: &[],
        faults: Vec::new(),
    };
    emitter.image.data = data;
    emitter.define_assembly();
    emitter.define_classes();
    let body_faults = emitter.complete_classes();
    emitter.write_attributes();
    let Emitter { image, faults, .. } = emitter;
    let sources =
        module.classes.into_iter().flat_map(|class| class.methods).map(|method| method.source);
    Emitted { image: image.finish(), methods: sources.zip(body_faults).collect(), faults }
}

struct Emitter<'m> {
    module: &'m Module<'m>,
    host: &'m dyn Host,
    assembly_name: &'m str,
    image: ImageBuilder,

    classes: FxHashMap<Vec<&'m str>, ClassIndex>,
    /// The file's own fields and methods, by [`member_key`].
    members: FxHashMap<Vec<u8>, Token>,
    /// By the name that `[...]` uses.
    assembly_refs: FxHashMap<String, Token>,
    core_label: &'m str,
    /// The real name behind each `.assembly extern ... as`.
    aliased_assemblies: FxHashMap<&'m str, &'m str>,
    /// The host's answers so far.
    externals: FxHashMap<String, Option<ExternalType>>,
    data_labels: FxHashMap<&'m str, u32>,
    /// Attributes wait until their constructors have rows.
    pending_attributes: Vec<(Token, &'m [Attribute<'m>])>,

    /// What `!T` and `!!T` are looked up in.
    class_generics: &'m [GenericParam<'m>],
    method_generics: &'m [GenericParam<'m>],
    faults: Vec<Fault>,
}

impl<'m> Emitter<'m> {
    fn define_assembly(&mut self) {
        const SHA1: u32 = 0x8004;
        const FORWARDER: u32 = 0x20_0000;
        let module = self.module;
        let (version, key) =
            module.assembly.as_ref().map_or(([0; 4], &[][..]), |own| (own.version, &own.key));
        let [major, minor, build, revision] = version.map(|part| Number(part.into()));
        let (flags, name) = (Number((!key.is_empty()).into()), Text(self.assembly_name));
        let cells = [Number(SHA1), major, minor, build, revision, flags, Blob(key), name, Text("")];
        let token = self.image.add(Table::Assembly, &cells);
        if let Some(assembly) = &module.assembly {
            self.attach(token, &assembly.attributes);
        }
        self.attach(Token::new(Table::Module, 1), &module.attributes);
        for reference in &module.references {
            self.declare_reference(reference);
        }
        for forwarder in &module.forwarders {
            let (namespace, name) = split_namespace(&forwarder.name);
            let home = Ref(self.assembly_ref(&forwarder.assembly));
            let cells = [Number(FORWARDER), Number(0), Text(name), Text(namespace), home];
            self.image.add(Table::ExportedType, &cells);
        }
    }

    fn attach(&mut self, owner: Token, attributes: &'m [Attribute<'m>]) {
        if !attributes.is_empty() {
            self.pending_attributes.push((owner, attributes));
        }
    }

    fn write_attributes(&mut self) {
        for (owner, attributes) in std::mem::take(&mut self.pending_attributes) {
            for attribute in attributes {
                let constructor = self.method_token(&attribute.constructor);
                self.image.add(
                    Table::CustomAttribute,
                    &[Ref(owner), Ref(constructor), Blob(&attribute.value)],
                );
            }
        }
    }
}

/// What the text calls the core library. `mscorlib` is preferred, as it forwards the most types.
fn core_label<'m>(references: &'m [Assembly]) -> &'m str {
    let declared = || references.iter().filter(|assembly| is_core_library_name(&assembly.name));
    let core = declared().find(|assembly| assembly.name == "mscorlib").or(declared().next());
    core.map_or("mscorlib", |core| core.alias.as_ref().unwrap_or(&core.name))
}

fn class_token(index: ClassIndex) -> Token {
    Token::new(Table::TypeDef, index as u32 + 1)
}

fn member_key(owner: Token, name: &str, signature: &[u8]) -> Vec<u8> {
    [&owner.0.to_le_bytes(), name.as_bytes(), &[0], signature].concat()
}

/// The namespace and the simple name. A dot inside `<...>` belongs to a compiler-made name.
fn split_namespace(full_name: &str) -> (&str, &str) {
    let plain = &full_name[..full_name.find('<').unwrap_or(full_name.len())];
    match plain.rfind('.') {
        Some(dot) if dot > 0 && dot + 1 < full_name.len() => {
            (&full_name[..dot], &full_name[dot + 1..])
        }
        _ => ("", full_name),
    }
}
