//! `.class` and the directives inside it, apart from fields and methods.

use super::keywords::{ENUM_CLASS, VALUE_CLASS};
use super::*;
use crate::metadata::flags::type_def;

const DIRECTIVES: &[&str] = &[
    ".method",
    ".field",
    ".class",
    ".property",
    ".event",
    ".custom",
    ".pack",
    ".size",
    ".data",
    ".override",
    ".param",
    ".interfaceimpl",
];

/// How long a class's namespace and enclosing names may be, as every class repeats them.
const MAX_PREFIX: usize = 2048;
const MAX_GENERIC_PARAMS: usize = 1024;

const PROPERTY_ACCESSORS: &[(&str, u16)] = &[(".get", 2), (".set", 1), (".other", 4)];
const EVENT_ACCESSORS: &[(&str, u16)] =
    &[(".addon", 8), (".removeon", 16), (".fire", 32), (".other", 4)];

impl<'a> Parser<'a> {
    /// The class of this name, made now unless it is being reopened.
    pub(super) fn open_class(
        &mut self,
        name: Name<'a>,
        enclosing: Option<ClassIndex>,
    ) -> ClassIndex {
        let classes = &mut self.module.classes;
        let mut path = enclosing.map(|outer| classes[outer].path.clone()).unwrap_or_default();
        path.push(name);
        *self.class_indexes.entry(path).or_insert_with_key(|path| {
            classes.push(Class { path: path.clone(), enclosing, ..Class::default() });
            classes.len() - 1
        })
    }

    pub(super) fn class(&mut self) -> Result<()> {
        let outer = self.class;
        let start = self.position;
        if let Err(fault) = self.class_header() {
            self.recover_in_header(*fault, start, &[keywords::CLASS])?;
        }
        let result = self.block(Self::class_item);
        self.class = outer;
        result
    }

    /// Reports a fault in a header and goes on at its `{`, so that the faults inside are found too.
    pub(super) fn recover_in_header(
        &mut self,
        fault: Fault,
        start: usize,
        tables: &[&keywords::Keywords],
    ) -> Result<()> {
        let fault = self.blame_misspelt_keyword(fault, start, tables);
        while self.peek() != "{" {
            if self.kind() == Kind::End || self.peek() == "}" || DIRECTIVES.contains(&self.peek()) {
                return Err(fault.into());
            }
            self.advance();
        }
        self.is_whole = false;
        self.report(fault);
        Ok(())
    }

    /// A misspelt keyword reads as a name, and the fault shows only later in the declaration.
    pub(super) fn blame_misspelt_keyword(
        &self,
        fault: Fault,
        start: usize,
        tables: &[&keywords::Keywords],
    ) -> Fault {
        let is_keyword = |word| {
            keywords::words(tables).flat_map(|known| known.split(' ')).any(|known| known == word)
        };
        let text = |token: &Lexeme| &self.text[token.range()];
        let read = self.tokens.get(start + 1..self.position).unwrap_or_default();
        // Past a parenthesis the leading words have all made sense.
        let leading =
            read.iter().find(|token| token.kind == Kind::Word && !is_keyword(text(token)));
        let leading = leading.filter(|_| read.iter().all(|token| text(token) != "("));
        let misspelt = leading.copied().into_iter().chain([self.token(0)]).find_map(|token| {
            let word = Some(text(&token)).filter(|&word| word.len() < 32 && !is_keyword(word))?;
            let is_near =
                |known: &&str| strsim::damerau_levenshtein(word, known) <= known.len() / 4;
            let likely = keywords::words(tables).find(is_near)?;
            Some(
                Fault::new(token.at, format!("unknown keyword `{word}`"))
                    .noting(format!("did you mean `{likely}`?")),
            )
        });
        misspelt.unwrap_or(fault)
    }

    fn class_header(&mut self) -> Result<()> {
        const VISIBILITY: u32 = 7;
        self.advance();
        let mut flags = self.flags(0, &[keywords::CLASS])?;
        let enclosing = Some(self.class).filter(|&outer| outer != GLOBAL_CLASS);
        let outer_names = &self.module.classes[self.class].path;
        if self.namespace.len() + outer_names.iter().map(|name| name.len()).sum::<usize>()
            > MAX_PREFIX
        {
            return Err(self.give_up(format!(
                "the names around this class are longer than {MAX_PREFIX} bytes"
            )));
        }
        let mut name = self.name()?;
        if enclosing.is_none() && !self.namespace.is_empty() {
            name = format!("{}{name}", self.namespace).into();
        }
        // A visibility of the wrong family becomes the nearest of the right one.
        let visibility = match (enclosing, flags & VISIBILITY) {
            (Some(_), 0) => 3,
            (Some(_), 1) => 2,
            (None, nested @ 2..) => u32::from(nested == 2),
            (_, stated) => stated,
        };
        flags = flags & !VISIBILITY | visibility;
        self.class = self.open_class(name, enclosing);

        let generics = self.generic_params()?;
        let implied = [(ENUM_CLASS, "System.Enum"), (VALUE_CLASS, "System.ValueType")];
        let implied = implied.iter().find(|(bit, _)| flags & bit != 0);
        let extends = match self.eat("extends") {
            true => Some(self.ty()?),
            false => implied.map(|&(_, base)| Type::top_level(base)),
        };
        let mut implements = Vec::new();
        while self.eat(if implements.is_empty() { "implements" } else { "," }) {
            implements.push(Attributed { item: self.ty()?, attributes: Vec::new() });
        }
        if self.peek() != "{" {
            let known = ["extends", "implements"];
            return Err(self.expected("`{`").suggesting(self.peek(), known).into());
        }

        let class = self.current_class();
        // A reopened class keeps what it first said, and may add what it left out.
        if class.flags == 0 {
            class.flags = flags & !(VALUE_CLASS | ENUM_CLASS);
        }
        class.extends = class.extends.take().or(extends);
        if !generics.is_empty() {
            class.generics = generics;
        }
        if class.implements.is_empty() {
            class.implements = implements;
        }
        if class.is_value_type() {
            class.flags |= type_def::SEALED;
        }
        Ok(())
    }

    /// `<+ class (Constraint) T, U>`, if that comes next.
    pub(super) fn generic_params(&mut self) -> Result<Vec<GenericParam<'a>>> {
        if !self.eat("<") {
            return Ok(Vec::new());
        }
        let mut room = 0..MAX_GENERIC_PARAMS;
        self.list(">", |this| {
            if room.next().is_none() {
                return Err(
                    this.give_up(format!("the limit is {MAX_GENERIC_PARAMS} generic parameters"))
                );
            }
            let flags = this.flags(0, &[keywords::GENERIC_PARAM])? as u16;
            let constraints = if this.eat("(") { this.list(")", Self::ty)? } else { Vec::new() };
            Ok(GenericParam { flags, constraints, name: this.name()?, attributes: Vec::new() })
        })
    }

    fn class_item(&mut self) -> Result<()> {
        let mut attributes = Vec::new();
        if self.attribute_into(&mut attributes)? {
            self.current_class().attributes.append(&mut attributes);
            return Ok(());
        }
        match self.peek() {
            ".method" => {
                let method = self.method()?;
                self.current_class().methods.push(method);
            }
            ".field" => self.field()?,
            ".class" => self.class()?,
            ".property" | ".event" => {
                self.in_association = true;
                let result =
                    if self.advance() == ".event" { self.event() } else { self.property() };
                self.in_association = false;
                result?;
            }
            _ if self.eat(".data") => self.data()?,
            _ if self.eat(".pack") => self.current_class().pack = Some(self.unsigned()?),
            _ if self.eat(".size") => self.current_class().size = Some(self.unsigned()?),
            _ if self.eat(".override") => self.class_override()?,
            _ if self.eat(".param") => {
                let mut generics = std::mem::take(&mut self.current_class().generics);
                let result = self.generic_param_attributes(&mut generics);
                self.current_class().generics = generics;
                result?;
            }
            _ if self.eat_phrase(".interfaceimpl type") => self.interface_attributes()?,
            _ => self.ignored_directive("a class", DIRECTIVES)?,
        }
        Ok(())
    }

    /// What follows `.param`: `type T` or `constraint T, Type`, and the attributes under it.
    pub(super) fn generic_param_attributes(
        &mut self,
        generics: &mut [GenericParam<'a>],
    ) -> Result<()> {
        let is_constraint = self.eat("constraint");
        if !is_constraint {
            self.expect("type")?;
        }
        let at = self.at();
        let param = if self.peek() == "[" {
            let number: usize = self.in_brackets(Self::unsigned)?;
            generics.get_mut(number.wrapping_sub(1))
        } else {
            let name = self.name()?;
            generics.iter_mut().find(|param| param.name == name)
        };
        let param =
            param.ok_or_else(|| Fault::new(at, "there is no such generic parameter here"))?;
        if is_constraint {
            // Only compilers read these, for nullability.
            self.expect(",")?;
            self.ty()?;
            return self.attributes().map(drop);
        }
        param.attributes.extend(self.attributes()?);
        Ok(())
    }

    fn interface_attributes(&mut self) -> Result<()> {
        let (interface, attributes) = (self.ty()?, self.attributes()?);
        let is_same = |known: &&mut Attributed<Type>| match (&known.item, &interface) {
            (Type::Named { name: a, .. }, Type::Named { name: b, .. }) => a == b,
            _ => false,
        };
        if let Some(known) = self.current_class().implements.iter_mut().find(is_same) {
            known.attributes.extend(attributes);
        }
        Ok(())
    }

    /// `.override Type::Name with body`, or with `method` before two full references.
    fn class_override(&mut self) -> Result<()> {
        let declared = self.overridden()?;
        self.expect("with")?;
        self.eat("method");
        let body = self.method_ref()?;
        let declaration = declared(&body.signature);
        self.current_class().overrides.push((declaration, body));
        Ok(())
    }

    /// What follows `.override`. The short form takes the signature of the overriding method.
    pub(super) fn overridden(
        &mut self,
    ) -> Result<impl FnOnce(&Signature<'a>) -> MethodRef<'a> + use<'a>> {
        let (owner, name, signature) = if self.eat("method") {
            let method = self.method_ref()?;
            (method.owner, method.name, Some(method.signature))
        } else {
            let owner = self.ty()?;
            self.expect("::")?;
            (Some(owner), self.method_name()?, None)
        };
        Ok(move |own: &Signature<'a>| {
            let signature = signature.unwrap_or_else(|| own.clone());
            MethodRef { owner, name, signature, type_arguments: Vec::new() }
        })
    }

    fn property(&mut self) -> Result<()> {
        let flags = self.flags(0, &[keywords::ASSOCIATION])? as u16;
        let (convention, result, name) = (self.convention(), self.ty()?, self.name()?);
        let (signature, _) = self.parameters(convention, result)?;
        self.constant()?;
        let property = self.association(name, flags, signature, PROPERTY_ACCESSORS)?;
        self.current_class().properties.push(property);
        Ok(())
    }

    fn event(&mut self) -> Result<()> {
        let flags = self.flags(0, &[keywords::ASSOCIATION])? as u16;
        let handler = (self.ahead(1) != "{").then(|| self.ty()).transpose()?;
        let name = self.name()?;
        let event = self.association(name, flags, handler, EVENT_ACCESSORS)?;
        self.current_class().events.push(event);
        Ok(())
    }

    fn association<T>(
        &mut self,
        name: Name<'a>,
        flags: u16,
        ty: T,
        kinds: &[(&str, u16)],
    ) -> Result<Association<'a, T>> {
        let (mut accessors, mut attributes) = (Vec::new(), Vec::new());
        self.block(|this| {
            if let Some(kind) = this.eat_one_of(kinds) {
                accessors.push((kind, this.method_ref()?));
            } else if !this.attribute_into(&mut attributes)? {
                let known: Vec<_> = kinds.iter().map(|&(directive, _)| directive).collect();
                this.ignored_directive("a property or an event", &known)?;
            }
            Ok(())
        })?;
        Ok(Association { name, flags, ty, accessors, attributes })
    }
}
