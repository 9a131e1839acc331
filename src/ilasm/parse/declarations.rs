//! What stands at the top of a file: assemblies, namespaces, aliases, and methods on their own.

use super::*;
use crate::metadata::flags;

/// How many tokens one alias may stand for, so that aliases of aliases cannot double for ever.
const MAX_ALIAS_TOKENS: usize = 256;

const DIRECTIVES: &[&str] = &[
    ".class",
    ".method",
    ".assembly",
    ".module",
    ".namespace",
    ".field",
    ".data",
    ".custom",
    ".typedef",
];

/// Directives that are read and have no effect: they describe the PE file, resources, debug
/// information or code access security, which .NET no longer has.
pub(super) const IGNORED: &[&str] = &[
    ".imagebase",
    ".file",
    ".stackreserve",
    ".subsystem",
    ".corflags",
    ".language",
    ".line",
    "#line",
    ".mresource",
    ".manifestres",
    ".vtfixup",
    ".vtable",
    ".typelist",
    ".mscorlib",
    ".permission",
    ".permissionset",
    ".hash",
    ".locale",
    ".culture",
];

/// What `.typedef` gave a name to.
pub(super) enum Aliased<'a> {
    Operand(Operand<'a>),
    Attribute(Box<Attribute<'a>>),
}

pub(super) struct Alias<'a> {
    value: Aliased<'a>,
    tokens: usize,
}

impl<'a> Aliased<'a> {
    pub fn to_type(&self) -> Option<Type<'a>> {
        if let Self::Operand(Operand::Type(ty)) = self { Some(ty.clone()) } else { None }
    }

    pub fn to_method(&self) -> Option<MethodRef<'a>> {
        if let Self::Operand(Operand::Method(method)) = self { Some(*method.clone()) } else { None }
    }

    pub fn to_field(&self) -> Option<FieldRef<'a>> {
        if let Self::Operand(Operand::Field(field)) = self { Some(*field.clone()) } else { None }
    }

    pub fn to_member(&self) -> Option<Operand<'a>> {
        match self {
            Self::Operand(member @ (Operand::Method(_) | Operand::Field(_))) => {
                Some(member.clone())
            }
            _ => None,
        }
    }

    pub fn to_attribute(&self) -> Option<Attribute<'a>> {
        if let Self::Attribute(attribute) = self { Some(*attribute.clone()) } else { None }
    }
}

impl<'a> Parser<'a> {
    pub(super) fn file(&mut self) {
        self.open_class("<Module>".into(), None);
        if let Some(fault) = self.not_a_declaration() {
            self.last_straw = Some(fault);
            return;
        }
        loop {
            self.each_declaration(Self::declaration);
            if self.kind() == Kind::End {
                break;
            }
            self.report(Fault::new(self.at(), "this `}` closes nothing"));
            self.advance();
        }
        self.report_misspelt_primitives();
    }

    /// Text that is worth one message about its kind, rather than one for each line.
    fn not_a_declaration(&self) -> Option<Fault> {
        let has = |wanted: &[&str]| {
            self.tokens.iter().any(|token| wanted.contains(&&self.text[token.range()]))
        };
        if self.kind() == Kind::End {
            Some(Fault::new(self.at(), "there is no IL here: the text is empty or all comments"))
        } else if has(DIRECTIVES) {
            None
        } else if has(&[".maxstack", ".locals", "ret", "IL_0000"]) {
            let fault = Fault::new(self.at(), "this is a method's body without its signature");
            Some(fault.noting(
                "Roslyn's tests print IL this way; wrap it in `.method static int32 F(int32 x) { ... }` \
                 and write its operands in ILAsm syntax",
            ))
        } else {
            let fault = Fault::new(self.at(), "this is not IL: it has no `.method` or `.class`");
            Some(fault.noting("C# is recognised by the extension .cs"))
        }
    }

    fn declaration(&mut self) -> Result<()> {
        let mut attributes = Vec::new();
        if self.attribute_into(&mut attributes)? {
            self.module.attributes.append(&mut attributes);
            return Ok(());
        }
        match self.peek() {
            ".class" if self.ahead(1) == "extern" => self.forwarder(),
            ".class" => self.class(),
            ".method" => self.method_outside_classes(),
            ".field" => self.field(),
            ".assembly" => self.assembly(),
            ".namespace" => self.namespace(),
            ".typedef" => self.typedef(),
            _ if self.eat(".data") => self.data(),
            _ if self.eat(".module") => {
                let is_extern = self.eat("extern");
                let name = self.at_name().then(|| self.name()).transpose()?;
                if !is_extern {
                    self.module.name = name;
                }
                self.skip_to_declaration();
                Ok(())
            }
            _ => {
                self.ignored_directive("a file", DIRECTIVES)?;
                // The tail of `.file name .hash = (...) .entrypoint`.
                self.eat(".entrypoint");
                Ok(())
            }
        }
    }

    pub(super) fn ignored_directive(&mut self, place: &str, known: &[&str]) -> Result<()> {
        if !IGNORED.contains(&self.peek()) {
            return Err(self.unknown_directive(place, known));
        }
        self.advance();
        self.skip_to_declaration();
        Ok(())
    }

    fn namespace(&mut self) -> Result<()> {
        self.advance();
        let (outer, name) = (self.namespace.len(), self.name()?);
        if !name.is_empty() {
            self.namespace.extend([&name, "."]);
        }
        let result = self.block(Self::declaration);
        self.namespace.truncate(outer);
        result
    }

    fn assembly(&mut self) -> Result<()> {
        const ATTRIBUTES: &[&str] = &[
            "retargetable",
            "windowsruntime",
            "legacy",
            "library",
            "noplatform",
            "cil",
            "x86",
            "amd64",
            "arm",
            "arm64",
            "ia64",
        ];
        self.advance();
        let is_extern = self.eat("extern");
        while ATTRIBUTES.contains(&self.peek()) && !matches!(self.ahead(1), "{" | "as") {
            self.advance();
        }
        let name = if self.kind() == Kind::Number { self.name_part() } else { self.name()? };
        let mut assembly = Assembly { name, ..Assembly::default() };
        if self.eat("as") {
            assembly.alias = Some(self.name()?);
        }
        self.block(|this| this.assembly_item(&mut assembly))?;
        match is_extern {
            true => self.module.references.push(assembly),
            false => self.module.assembly = Some(assembly),
        }
        Ok(())
    }

    fn assembly_item(&mut self, assembly: &mut Assembly<'a>) -> Result<()> {
        if self.eat(".ver") {
            for (index, part) in assembly.version.iter_mut().enumerate() {
                if index == 0 || self.eat(":") {
                    *part = if self.eat("*") { 0 } else { self.integer_of(16)? as u16 };
                }
            }
        } else if matches!(self.peek(), ".publickey" | ".publickeytoken" | ".originator") {
            assembly.has_full_key = self.advance() == ".publickey";
            self.expect("=")?;
            assembly.key = self.byte_list()?;
        } else if !self.eat("auto") && !self.attribute_into(&mut assembly.attributes)? {
            self.ignored_directive(
                "an assembly",
                &[".ver", ".publickeytoken", ".custom", ".hash"],
            )?;
        }
        Ok(())
    }

    /// `.class extern`. Only a forwarder to another assembly has an effect.
    fn forwarder(&mut self) -> Result<()> {
        self.eat_phrase(".class extern");
        self.eat("forwarder");
        self.flags(0, &[keywords::CLASS])?;
        let name = self.name()?;
        self.block(|this| {
            if this.eat_phrase(".assembly extern") {
                let forwarder = Forwarder { name: name.clone(), assembly: this.name()? };
                this.module.forwarders.push(forwarder);
            } else {
                this.advance();
                this.skip_to_declaration();
            }
            Ok(())
        })
    }

    fn typedef(&mut self) -> Result<()> {
        let (at, start) = (self.at(), self.position + self.alias_tokens);
        self.advance();
        let value = match self.attribute()? {
            Some(attribute) => Aliased::Attribute(Box::new(attribute)),
            None => Aliased::Operand(self.member_or_type()?),
        };
        let tokens = self.position + self.alias_tokens - start;
        if tokens > MAX_ALIAS_TOKENS && matches!(value, Aliased::Operand(_)) {
            let message = format!("an alias may stand for at most {MAX_ALIAS_TOKENS} tokens");
            return Err(Fault::new(at, message).into());
        }
        self.expect("as")?;
        let name = self.name()?;
        self.aliases.insert(name, Alias { value, tokens });
        Ok(())
    }

    /// Takes the next word if it is an alias for the kind of thing that `select` accepts.
    pub(super) fn alias<T>(&mut self, select: impl FnOnce(&Aliased<'a>) -> Option<T>) -> Option<T> {
        if self.aliases.is_empty() {
            return None;
        }
        let alias = self.aliases.get(self.peek().trim_matches('\''))?;
        let value = select(&alias.value)?;
        self.alias_tokens += alias.tokens;
        self.advance();
        Some(value)
    }

    /// A static method is global. One that was cut out of its class gets a class again, named by
    /// the disassembler's closing comment if that came along.
    fn method_outside_classes(&mut self) -> Result<()> {
        let method = self.method()?;
        let is_static = method.flags & flags::method::STATIC != 0;
        let closing = self.comments.first().filter(|comment| comment.next_token == self.position);
        let stated = closing.and_then(|comment| {
            let member = self.text[comment.text.clone()].trim().strip_prefix("end of method ")?;
            Some(member.split_once("::")?.0.trim_matches('\''))
        });
        let is_pasted = self.module.assembly.is_none();
        let class_name = match stated.filter(|&name| is_pasted && name != "Global Functions") {
            Some(name) => name,
            None if is_static && self.loose_type_params.is_empty() => "<Module>",
            None => "Pasted",
        };
        let index = self.open_class(class_name.into(), None);
        let class = &mut self.module.classes[index];
        for name in self.loose_type_params.drain(..) {
            if class.generics.iter().all(|param| param.name != name) {
                class.generics.push(GenericParam { name, ..GenericParam::default() });
            }
        }
        if method.flags & flags::method::ABSTRACT != 0 {
            class.flags |= flags::type_def::ABSTRACT;
        }
        class.methods.push(method);
        Ok(())
    }

    /// Any word may name a class, so `int` or `in32` is a fault only once no class has that name.
    fn report_misspelt_primitives(&mut self) {
        let mut verdicts = FxHashMap::default();
        for (at, word) in std::mem::take(&mut self.bare_words) {
            let likely = *verdicts.entry(word).or_insert_with(|| {
                let is_class = self.class_indexes.contains_key(&vec![word.into()]);
                types::likely_primitive(word).filter(|_| !is_class)
            });
            let Some(likely) = likely.filter(|_| self.last_straw.is_none()) else { continue };
            let fault = Fault::new(at, format!("no type is named `{word}`"));
            self.report(fault.noting(format!("did you mean `{likely}`?")));
            let mut methods = self.module.classes.iter_mut().flat_map(|class| &mut class.methods);
            if let Some(method) =
                methods.find(|it| (it.body.start..it.source.span.end).contains(&at))
            {
                method.body.faults.extend(self.faults.pop_if(|fault| fault.at == at));
            }
        }
    }
}
