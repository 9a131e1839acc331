//! The rows of classes and of their members.

use super::*;
use crate::metadata::flags::type_def;

/// The bits by which a row says that another table has more about it.
struct ExtraFlags {
    marshal: u16,
    constant: u16,
}

const FIELD_EXTRAS: ExtraFlags = ExtraFlags { marshal: 0x1000, constant: 0x8000 };
const PARAM_EXTRAS: ExtraFlags = ExtraFlags { marshal: 0x2000, constant: 0x1000 };
const FIELD_HAS_DATA: u16 = 0x100;

impl ExtraFlags {
    fn of(&self, extras: &Extras) -> u16 {
        extras.marshal.as_ref().map_or(0, |_| self.marshal)
            | extras.constant.as_ref().map_or(0, |_| self.constant)
    }
}

/// A class or a method with generic parameters, and the class that it is or is in.
type GenericOwner<'m> = (Token, &'m [GenericParam<'m>], &'m Class<'m>);

impl<'m> Emitter<'m> {
    pub(super) fn define_classes(&mut self) {
        let mut generic_owners = Vec::new();
        for (index, class) in self.module.classes.iter().enumerate() {
            (self.class_generics, self.method_generics) = (&class.generics, &[]);
            let token = self.define_class(index, class);
            generic_owners.push((token, &class.generics[..], class));
            class.fields.iter().for_each(|field| self.define_field(token, field));
            for method in &class.methods {
                self.method_generics = &method.generics;
                generic_owners.push((self.define_method(token, method), &method.generics, class));
            }
        }
        self.define_generic_params(generic_owners);
    }

    fn define_class(&mut self, index: ClassIndex, class: &'m Class<'m>) -> Token {
        let is_root = index == GLOBAL_CLASS
            || class.flags & type_def::INTERFACE != 0
            || class.path[..] == ["System.Object"];
        let base = match &class.extends {
            _ if is_root => Token::NIL,
            Some(base) => self.type_token(base),
            None => self.type_token(&Type::top_level("System.Object")),
        };
        let (namespace, name) = split_namespace(class.path.last().map_or("", |name| name));
        let (fields, methods) = (self.image.next(Table::Field), self.image.next(Table::MethodDef));
        let cells = [
            Number(class.flags),
            Text(name),
            Text(namespace),
            Ref(base),
            Ref(fields),
            Ref(methods),
        ];
        let token = self.image.add(Table::TypeDef, &cells);
        self.attach(token, &class.attributes);
        if let Some(outer) = class.enclosing {
            self.image.add(Table::NestedClass, &[Ref(token), Ref(class_token(outer))]);
        }
        if class.pack.is_some() || class.size.is_some() {
            let (pack, size) = (class.pack.unwrap_or(0).into(), class.size.unwrap_or(0));
            self.image.add(Table::ClassLayout, &[Number(pack), Number(size), Ref(token)]);
        }
        for interface in &class.implements {
            let cells = [Ref(token), Ref(self.type_token(&interface.item))];
            let row = self.image.add(Table::InterfaceImpl, &cells);
            self.attach(row, &interface.attributes);
        }
        token
    }

    fn register(&mut self, key: Vec<u8>, token: Token, name: &str, at: Pos) {
        if *self.members.entry(key).or_insert(token) != token {
            self.faults.push(Fault::new(
                at,
                format!("the class already has a `{name}` with this signature"),
            ));
        }
    }

    fn define_field(&mut self, owner: Token, field: &'m Field<'m>) {
        let signature = self.type_sig(&field.ty).encode_field();
        let has_data = field.data_label.as_ref().map_or(0, |_| FIELD_HAS_DATA);
        let flags = field.flags | has_data | FIELD_EXTRAS.of(&field.extras);
        let token = self
            .image
            .add(Table::Field, &[Number(flags.into()), Text(&field.name), Blob(&signature)]);
        self.register(member_key(owner, &field.name, &signature), token, &field.name, field.at);
        self.define_extras(token, &field.extras);
        if let Some(offset) = field.offset {
            self.image.add(Table::FieldLayout, &[Number(offset), Ref(token)]);
        }
        let Some((label, at)) = &field.data_label else { return };
        if let Some(&offset) = self.data_labels.get(&**label) {
            self.image.add(Table::FieldRva, &[Number(offset), Ref(token)]);
        } else {
            let fault = Fault::new(*at, format!("no `.data` is labelled `{label}`"));
            self.faults.push(fault.suggesting(label, self.data_labels.keys().take(100).copied()));
        }
    }

    fn define_extras(&mut self, owner: Token, extras: &'m Extras<'m>) {
        if let Some(descriptor) = &extras.marshal {
            self.image.add(Table::FieldMarshal, &[Ref(owner), Blob(descriptor)]);
        }
        if let Some(Constant { element_type, bytes }) = &extras.constant {
            self.image
                .add(Table::Constant, &[Number((*element_type).into()), Ref(owner), Blob(bytes)]);
        }
        self.attach(owner, &extras.attributes);
    }

    fn define_method(&mut self, owner: Token, method: &'m Method<'m>) -> Token {
        let signature = self.method_sig(&method.signature).encode();
        let (impl_flags, flags) = (Number(method.impl_flags.into()), Number(method.flags.into()));
        let params = Ref(self.image.next(Table::Param));
        let cells = [Number(0), impl_flags, flags, Text(&method.name), Blob(&signature), params];
        let (token, at) = (self.image.add(Table::MethodDef, &cells), method.source.span.start);
        self.register(member_key(owner, &method.name, &signature), token, &method.name, at);
        self.attach(token, &method.attributes);
        for (param, sequence) in method.params.iter().zip(0..) {
            let flags = param.flags | PARAM_EXTRAS.of(&param.extras);
            if flags != 0 || !param.name.is_empty() || !param.extras.attributes.is_empty() {
                let row = self.image.add(
                    Table::Param,
                    &[Number(flags.into()), Number(sequence), Text(&param.name)],
                );
                self.define_extras(row, &param.extras);
            }
        }
        if let Some(pinvoke) = &method.pinvoke {
            let library = Ref(self.image.intern(Table::ModuleRef, &[Text(&pinvoke.library)]));
            let name = Text(pinvoke.entry_point.as_ref().unwrap_or(&method.name));
            self.image
                .add(Table::ImplMap, &[Number(pinvoke.flags.into()), Ref(token), name, library]);
        }
        if let Some(at) = method.entry_point {
            if !self.image.entry_point.is_nil() {
                self.faults.push(Fault::new(at, "another method is already the entry point"));
            }
            self.image.entry_point = token;
        }
        token
    }

    /// Their table is sorted by owner, with classes and methods interleaved by row number.
    fn define_generic_params(&mut self, mut owners: Vec<GenericOwner<'m>>) {
        owners.retain(|(_, params, _)| !params.is_empty());
        owners.sort_by_key(|&(owner, ..)| (owner.row(), owner));
        for (owner, params, class) in owners {
            (self.class_generics, self.method_generics) = (&class.generics, params);
            for (param, number) in params.iter().zip(0..) {
                let cells =
                    [Number(number), Number(param.flags.into()), Ref(owner), Text(&param.name)];
                let row = self.image.add(Table::GenericParam, &cells);
                self.attach(row, &param.attributes);
                for constraint in &param.constraints {
                    let cells = [Ref(row), Ref(self.type_token(constraint))];
                    self.image.add(Table::GenericParamConstraint, &cells);
                }
            }
        }
    }

    /// Adds what refers to methods. Returns the faults of each method's body.
    pub(super) fn complete_classes(&mut self) -> Vec<Vec<Fault>> {
        let mut body_faults = Vec::new();
        for (index, class) in self.module.classes.iter().enumerate() {
            let owner = class_token(index);
            (self.class_generics, self.method_generics) = (&class.generics, &[]);
            self.define_properties_and_events(owner, class);
            for (declaration, body) in &class.overrides {
                let body = self.method_token(body);
                self.define_override(owner, body, declaration);
            }
            for method in &class.methods {
                self.method_generics = &method.generics;
                let token = Token::new(Table::MethodDef, body_faults.len() as u32 + 1);
                method
                    .overrides
                    .iter()
                    .for_each(|declared| self.define_override(owner, token, declared));
                body_faults.push(self.write_body(token, method));
            }
        }
        body_faults
    }

    fn define_override(&mut self, owner: Token, body: Token, declaration: &MethodRef) {
        let cells = [Ref(owner), Ref(body), Ref(self.method_token(declaration))];
        self.image.add(Table::MethodImpl, &cells);
    }

    fn define_properties_and_events(&mut self, owner: Token, class: &'m Class<'m>) {
        if !class.properties.is_empty() {
            self.image
                .add(Table::PropertyMap, &[Ref(owner), Ref(self.image.next(Table::Property))]);
        }
        for property in &class.properties {
            let signature = self.method_sig(&property.ty).encode_property();
            self.define_association(Table::Property, owner, property, Blob(&signature));
        }
        if !class.events.is_empty() {
            self.image.add(Table::EventMap, &[Ref(owner), Ref(self.image.next(Table::Event))]);
        }
        for event in &class.events {
            let handler = event.ty.as_ref().map_or(Token::NIL, |handler| self.type_token(handler));
            self.define_association(Table::Event, owner, event, Ref(handler));
        }
    }

    fn define_association<T>(
        &mut self,
        table: Table,
        owner: Token,
        member: &'m Association<'m, T>,
        ty: Cell,
    ) {
        let token = self.image.add(table, &[Number(member.flags.into()), Text(&member.name), ty]);
        self.attach(token, &member.attributes);
        // An accessor is always the class's own, however the text spells the class.
        for (kind, accessor) in &member.accessors {
            let signature = self.method_sig(&accessor.signature).encode();
            if let Some(method) = self.definition(owner, &accessor.name, &signature) {
                self.image.add(
                    Table::MethodSemantics,
                    &[Number((*kind).into()), Ref(method), Ref(token)],
                );
            }
        }
    }
}
