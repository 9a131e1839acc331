//! The loaded assemblies, and finding a type in them by name.

use std::cell::{OnceCell, RefCell};
use std::hash::BuildHasher;
use std::sync::{Arc, LazyLock};

use elsa::{FrozenMap, FrozenVec};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Def, ModuleId, TypeId, TypeKind, Types};
use crate::metadata::{Image, Table, Token};

/// The longest chain of type forwarders that is followed.
const MAX_FORWARDS: usize = 8;
/// Up to this many members are searched faster than they are indexed.
const FEW_MEMBERS: usize = 64;

/// Supplies the assemblies that references name.
pub(crate) trait Resolver {
    /// Asked once for each name. A type that it cannot supply is looked for in the core library.
    fn find(&self, assembly: &str) -> Option<Arc<Image>>;

    /// Where else to look for a type that is not in the assembly its reference names.
    fn fallbacks(&self) -> Vec<Arc<Image>> {
        Vec::new()
    }
}

#[cfg(test)]
pub(crate) struct NoReferences;

#[cfg(test)]
impl Resolver for NoReferences {
    fn find(&self, _assembly: &str) -> Option<Arc<Image>> {
        None
    }
}

/// The core library that is compiled into jitview.
pub(crate) fn builtin_core() -> Arc<Image> {
    static CORE: LazyLock<Arc<Image>> = LazyLock::new(|| {
        let bytes = include_bytes!("../../corelib/System.Private.CoreLib.dll");
        Arc::new(Image::parse(&bytes[..]).expect("the embedded core library is an image"))
    });
    CORE.clone()
}

/// Rows sorted by the hash of their names.
struct NameIndex(Box<[(u64, Token)]>);

impl NameIndex {
    fn new(image: &Image, rows: impl Iterator<Item = Token>) -> NameIndex {
        let mut entries: Box<[_]> =
            rows.map(|row| (FxBuildHasher.hash_one(image.name_of(row)), row)).collect();
        entries.sort_unstable();
        NameIndex(entries)
    }

    fn find<'a>(&'a self, image: &'a Image, name: &'a str) -> impl Iterator<Item = Token> {
        let wanted = FxBuildHasher.hash_one(name);
        let from = &self.0[self.0.partition_point(|entry| entry.0 < wanted)..];
        let alike = from.iter().take_while(move |entry| entry.0 == wanted).map(|entry| entry.1);
        alike.filter(move |&row| image.is_named(row, name))
    }
}

struct Module {
    image: Arc<Image>,
    /// Definitions and forwarders.
    types: OnceCell<NameIndex>,
    /// The fields and methods of each large type.
    members: FrozenMap<Token, Box<NameIndex>, FxBuildHasher>,
}

impl Module {
    fn new(image: Arc<Image>) -> Box<Module> {
        Box::new(Module { image, types: OnceCell::new(), members: FrozenMap::default() })
    }

    fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Token> {
        let image = &self.image;
        let rows = image.tokens(Table::TypeDef).chain(image.tokens(Table::ExportedType));
        self.types.get_or_init(|| NameIndex::new(image, rows)).find(image, name)
    }

    fn defined(&self, namespace: &str, name: &str, enclosing: Option<Token>) -> Option<Token> {
        self.named(name).find(|&token| {
            token.table() == Some(Table::TypeDef)
                && self.image.type_def(token).namespace == namespace
                && self.image.enclosing_type(token) == enclosing
        })
    }

    fn forwarded_to(&self, namespace: &str, name: &str) -> Option<&str> {
        self.named(name)
            .filter(|token| token.table() == Some(Table::ExportedType))
            .map(|token| self.image.exported_type(token))
            .find(|row| row.namespace == namespace && row.scope.table() == Some(Table::AssemblyRef))
            .map(|row| self.image.assembly_ref_name(row.scope))
    }
}

pub(super) struct Modules {
    loaded: FrozenVec<Box<Module>>,
    by_assembly: RefCell<FxHashMap<String, Option<ModuleId>>>,
    fallbacks: OnceCell<Vec<ModuleId>>,
    core: ModuleId,
    resolver: Box<dyn Resolver>,
}

impl Modules {
    pub fn new(main: Arc<Image>, core: Arc<Image>, resolver: Box<dyn Resolver>) -> Modules {
        let mut modules = Modules {
            loaded: FrozenVec::new(),
            by_assembly: RefCell::default(),
            fallbacks: OnceCell::new(),
            core: Types::MAIN,
            resolver,
        };
        modules.add(main);
        if modules.loaded[0].defined("System", "Object", None).is_none() {
            modules.core = modules.add(core);
        }
        modules
    }

    fn add(&self, image: Arc<Image>) -> ModuleId {
        let known = self.loaded.iter().position(|module| Arc::ptr_eq(&module.image, &image));
        if let Some(index) = known {
            return ModuleId(index as u32);
        }
        let id = ModuleId(self.loaded.len() as u32);
        let name = image.assembly_name().to_lowercase();
        self.by_assembly.borrow_mut().entry(name).or_insert(Some(id));
        self.loaded.push(Module::new(image));
        id
    }

    fn by_assembly(&self, assembly: &str) -> Option<ModuleId> {
        let key = assembly.to_lowercase();
        if let Some(&known) = self.by_assembly.borrow().get(&key) {
            return known;
        }
        let found = self.resolver.find(assembly).map(|image| self.add(image));
        self.by_assembly.borrow_mut().insert(key, found);
        found
    }

    fn find_in(&self, mut module: ModuleId, namespace: &str, name: &str) -> Option<Def> {
        for _ in 0..MAX_FORWARDS {
            let loaded = &self.loaded[module.index()];
            if let Some(token) = loaded.defined(namespace, name, None) {
                return Some(Def { module, token });
            }
            module = self.by_assembly(loaded.forwarded_to(namespace, name)?)?;
        }
        None
    }
}

impl Types {
    /// The module that the user opened.
    pub const MAIN: ModuleId = ModuleId(0);

    /// Loads an assembly, whether or not another refers to it.
    pub fn include(&self, image: Arc<Image>) -> ModuleId {
        self.modules.add(image)
    }

    pub fn core_module(&self) -> ModuleId {
        self.modules.core
    }

    pub fn has_builtin_core(&self) -> bool {
        Arc::ptr_eq(&self.modules.loaded[self.core_module().index()].image, &builtin_core())
    }

    /// Those that have been needed so far.
    pub fn loaded_modules(&self) -> impl Iterator<Item = ModuleId> + use<> {
        (0..self.modules.loaded.len() as u32).map(ModuleId)
    }

    pub fn image(&self, module: ModuleId) -> &Image {
        &self.modules.loaded[module.index()].image
    }

    pub fn find_core_type(&self, namespace: &str, name: &str) -> Option<Def> {
        self.modules.find_in(self.core_module(), namespace, name)
    }

    /// A non-generic type of the core library, or a placeholder if it lacks one.
    pub fn core_type(&self, namespace: &str, name: &str) -> TypeId {
        match self.find_core_type(namespace, name) {
            Some(def) => self.named(def, &[]),
            None => self.intern(TypeKind::Unresolved {
                name: format!("{namespace}.{name}").into(),
                assembly: "System.Private.CoreLib".into(),
                is_value_type: false,
                arguments: Box::default(),
            }),
        }
    }

    /// Looks in the named assembly (or `from`, if none is named), the fallbacks, then the core.
    pub fn find_type(
        &self,
        from: ModuleId,
        assembly: Option<&str>,
        namespace: &str,
        name: &str,
    ) -> Option<Def> {
        let modules = &self.modules;
        let find = |module| modules.find_in(module, namespace, name);
        let fallbacks = || {
            let load = || modules.resolver.fallbacks().into_iter().map(|image| modules.add(image));
            modules.fallbacks.get_or_init(|| load().collect()).iter().copied().find_map(find)
        };
        let named = assembly.map_or(Some(from), |assembly| modules.by_assembly(assembly));
        named.and_then(find).or_else(fallbacks).or_else(|| find(modules.core))
    }

    /// The methods or the fields, as `table` says, that a type itself declares with this name.
    pub fn members_named<'a>(
        &'a self,
        owner: Def,
        table: Table,
        name: &'a str,
    ) -> impl Iterator<Item = Token> {
        let Module { image, members, .. } = &self.modules.loaded[owner.module.index()];
        let rows = |table| image.members_of(owner.token, table);
        let index = (rows(table).len() > FEW_MEMBERS).then(|| {
            members.get(&owner.token).unwrap_or_else(|| {
                let all = rows(Table::Field).chain(rows(Table::MethodDef));
                members.insert(owner.token, Box::new(NameIndex::new(image, all)))
            })
        });
        let few = rows(table).take(if index.is_some() { 0 } else { FEW_MEMBERS });
        let indexed = index.into_iter().flat_map(move |index| index.find(image, name));
        let of_kind = indexed.filter(move |row| row.table() == Some(table));
        few.filter(move |&row| image.is_named(row, name)).chain(of_kind)
    }

    pub fn find_nested_type(&self, enclosing: Def, namespace: &str, name: &str) -> Option<Def> {
        let module = &self.modules.loaded[enclosing.module.index()];
        let token = module.defined(namespace, name, Some(enclosing.token))?;
        Some(Def { token, ..enclosing })
    }
}
