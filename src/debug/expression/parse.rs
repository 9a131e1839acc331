//! Tokens to terms, with names looked up and sorts checked on the way.

use super::lex::{Token, tokens};
use super::{Expression, Location, Mistake, Operator, Route, Scalar, Sort, Term};
use crate::debug::memory::{collection, field_name};
use crate::debug::scope::Scope;
use crate::il::Var;
use crate::metadata::Primitive;
use crate::runtime::Address;
use crate::types::{FieldId, Storage, TypeId, TypeKind, Types};

/// Bounds how deep reading and evaluating go.
pub(super) const MAX_LENGTH: usize = 300;

/// C#'s, from the loosest to the tightest.
const LEVELS: [&[(&str, Operator)]; 10] = {
    use Operator::*;
    [
        &[("||", Or)],
        &[("&&", And)],
        &[("|", BitOr)],
        &[("^", BitXor)],
        &[("&", BitAnd)],
        &[("==", Equal), ("!=", Unequal)],
        &[("<", Less), ("<=", AtMost), (">", Greater), (">=", AtLeast)],
        &[("<<", ShiftLeft), (">>", ShiftRight)],
        &[("+", Add), ("-", Subtract)],
        &[("*", Multiply), ("/", Divide), ("%", Remainder)],
    ]
};

type Sorted = (Term, Sort);

impl Sort {
    fn name(self) -> &'static str {
        match self {
            Sort::Bool => "a bool",
            Sort::Integer => "an integer",
            Sort::Float => "a float",
            Sort::Text => "a string",
            Sort::Object => "a reference",
        }
    }

    fn must_be(self, wanted: Sort) -> Result<(), Mistake> {
        match self == wanted {
            true => Ok(()),
            false => Err(Mistake::Sort { wanted: wanted.name(), found: self.name() }),
        }
    }

    fn of(value: &Scalar) -> Sort {
        match value {
            Scalar::Bool(_) => Sort::Bool,
            Scalar::Integer(_) => Sort::Integer,
            Scalar::Single(_) | Scalar::Double(_) => Sort::Float,
            Scalar::Text(_) => Sort::Text,
            Scalar::Reference(_) => Sort::Object,
        }
    }
}

impl Operator {
    /// What it gives for such operands, if it takes them.
    fn sort(self, left: Sort, right: Sort) -> Option<Sort> {
        use {Operator::*, Sort::*};
        let are_numbers = matches!((left, right), (Integer | Float, Integer | Float));
        let are_references = matches!((left, right), (Text | Object, Text | Object));
        match (self, left, right) {
            (Or | And | BitOr | BitXor | BitAnd | Equal | Unequal, Bool, Bool) => Some(Bool),
            (Or | And, ..) => None,
            (Equal | Unequal, ..) => (are_numbers || are_references).then_some(Bool),
            (Less | AtMost | Greater | AtLeast, ..) => are_numbers.then_some(Bool),
            (_, Integer, Integer) => Some(Integer),
            (Add | Subtract | Multiply | Divide | Remainder, ..) => are_numbers.then_some(Float),
            _ => None,
        }
    }
}

impl Expression {
    /// A bare number stands for that hit.
    pub fn condition(types: &Types, scope: &Scope, text: &str) -> Result<Expression, Mistake> {
        let mut parser = Parser::new(types, scope, text)?;
        let term = match parser.binary(0)? {
            (count @ Term::Constant(_), Sort::Integer) => {
                parser.counts_hits = true;
                Term::Binary(Operator::Equal, Some(Sort::Integer), Box::new((Term::Hits, count)))
            }
            (term, sort) => sort.must_be(Sort::Bool).map(|()| term)?,
        };
        parser.finish(vec![term])
    }

    pub fn value(types: &Types, scope: &Scope, text: &str) -> Result<Expression, Mistake> {
        let mut parser = Parser::new(types, scope, text)?;
        let (term, _) = parser.binary(0)?;
        parser.finish(vec![term])
    }

    /// Integers, parted by commas.
    pub fn indices(types: &Types, scope: &Scope, text: &str) -> Result<Expression, Mistake> {
        let mut parser = Parser::new(types, scope, text)?;
        let terms = parser.indices()?;
        parser.finish(terms)
    }
}

struct Parser<'a> {
    types: &'a Types,
    scope: &'a Scope,
    /// Those that are left, the next one last.
    tokens: Vec<(Token<'a>, &'a str)>,
    counts_hits: bool,
}

fn constant(value: Scalar) -> Sorted {
    let sort = Sort::of(&value);
    (Term::Constant(value), sort)
}

fn nearest<'n>(name: &str, known: impl Iterator<Item = &'n str>) -> Option<String> {
    let distance =
        |known: &str| strsim::damerau_levenshtein(&known.to_lowercase(), &name.to_lowercase());
    let best = known.min_by_key(|known| distance(known))?;
    (distance(best) <= name.len() / 3).then(|| best.to_owned())
}

impl<'a> Parser<'a> {
    fn new(types: &'a Types, scope: &'a Scope, text: &'a str) -> Result<Self, Mistake> {
        if text.chars().count() > MAX_LENGTH {
            return Err(Mistake::TooLong);
        }
        let tokens = tokens(text)?.into_iter().rev().collect();
        Ok(Parser { types, scope, tokens, counts_hits: false })
    }

    fn finish(self, terms: Vec<Term>) -> Result<Expression, Mistake> {
        match self.tokens.is_empty() {
            true => Ok(Expression { terms, counts_hits: self.counts_hits }),
            false => Err(self.unexpected("an operator")),
        }
    }

    fn unexpected(&self, wanted: &'static str) -> Mistake {
        let found = self.tokens.last().map_or("the end".into(), |(_, text)| format!("`{text}`"));
        Mistake::Syntax { wanted, found }
    }

    fn is_at(&self, sign: &'static str) -> bool {
        self.tokens.last().is_some_and(|(token, _)| *token == Token::Sign(sign))
    }

    fn take(&mut self, sign: &'static str) -> bool {
        self.is_at(sign) && self.tokens.pop().is_some()
    }

    fn name(&mut self, wanted: &'static str) -> Result<&'a str, Mistake> {
        let Some(&(Token::Name(name), _)) = self.tokens.last() else {
            return Err(self.unexpected(wanted));
        };
        self.tokens.pop();
        if self.is_at("(") { Err(Mistake::Call) } else { Ok(name) }
    }

    /// With the operators of this level and the tighter ones.
    fn binary(&mut self, loosest: usize) -> Result<Sorted, Mistake> {
        let mut left = self.unary()?;
        loop {
            let mut operators = (loosest..LEVELS.len())
                .flat_map(|level| LEVELS[level].iter().map(move |&(sign, it)| (level, sign, it)));
            let Some((level, sign, operator)) = operators.find(|&(_, sign, _)| self.take(sign))
            else {
                return Ok(left);
            };
            left = combine(sign, operator, left, self.binary(level + 1)?)?;
        }
    }

    fn unary(&mut self) -> Result<Sorted, Mistake> {
        if self.take("!") {
            let (term, sort) = self.unary()?;
            return sort.must_be(Sort::Bool).map(|()| (Term::Not(Box::new(term)), sort));
        }
        if self.take("-") {
            return combine("-", Operator::Multiply, constant(Scalar::Integer(-1)), self.unary()?);
        }
        if self.take("(") {
            let inner = self.binary(0)?;
            return if self.take(")") { Ok(inner) } else { Err(self.unexpected("`)`")) };
        }
        if let Some((Token::Literal(value), _)) = self.tokens.last().cloned() {
            self.tokens.pop();
            return Ok(constant(value));
        }
        match self.name("a value")? {
            "true" => Ok(constant(Scalar::Bool(true))),
            "false" => Ok(constant(Scalar::Bool(false))),
            "null" => Ok(constant(Scalar::Reference(Address(0)))),
            "$hits" => {
                self.counts_hits = true;
                Ok((Term::Hits, Sort::Integer))
            }
            name => self.named(name),
        }
    }

    fn indices(&mut self) -> Result<Vec<Term>, Mistake> {
        let mut terms = Vec::new();
        while terms.is_empty() || self.take(",") {
            let (term, sort) = self.binary(0)?;
            sort.must_be(Sort::Integer)?;
            terms.push(term);
        }
        Ok(terms)
    }

    /// A variable, a field of the method's own class, or a class and one of its static fields.
    fn named(&mut self, name: &'a str) -> Result<Sorted, Mistake> {
        let (types, scope) = (self.types, self.scope);
        let variable = |index: usize| {
            let variable = &scope.variables[index];
            Location { ty: variable.ty, route: Route::Variable(variable.var) }
        };
        let numbered = |var| match var {
            Var::Arg(index) => format!("A_{index}"),
            Var::Local(index) => format!("V_{index}"),
        };
        let found =
            scope.variables.iter().position(|it| it.name == name || numbered(it.var) == name);
        if let Some(index) = found {
            return self.members(variable(index));
        }
        let owner = types.method(scope.method).owner;
        match self.field(owner, name) {
            Ok(field) if types.field(field).is_static() => return self.static_field(field),
            Ok(field) if types.signature(scope.method).has_this => {
                let this = Box::new(self.through_pointers(variable(0)));
                return self.members(Location {
                    ty: types.field(field).ty,
                    route: Route::Field(this, field),
                });
            }
            _ => {}
        }
        let (classes, mut path) = (scope.classes(types), name.to_owned());
        while self.take(".") {
            let member = self.name("a name")?;
            let is_meant = |&&class: &&TypeId| {
                let full = types.name(class).replace('+', ".");
                full == path || full.ends_with(&format!(".{path}"))
            };
            if let Some(&class) = classes.iter().find(is_meant)
                && !classes
                    .iter()
                    .any(|&inner| **types.name(inner) == format!("{}+{member}", types.name(class)))
            {
                let field = self.field(class, member)?;
                if types.field(field).is_static() {
                    return self.static_field(field);
                }
            }
            path = format!("{path}.{member}");
        }
        let variables = scope.variables.iter().map(|variable| &*variable.name);
        let known = variables.chain(self.fields(owner).map(|field| field_name(types, field)));
        Err(Mistake::Name { name: path, nearest: nearest(name, known.filter(|&it| it != name)) })
    }

    fn fields(&self, ty: TypeId) -> impl Iterator<Item = FieldId> + use<'a> {
        let types = self.types;
        types.ancestry(ty).flat_map(move |class| types.fields(class))
    }

    fn field(&self, ty: TypeId, name: &str) -> Result<FieldId, Mistake> {
        let types = self.types;
        self.fields(ty).find(|&field| field_name(types, field) == name).ok_or_else(|| {
            let nearest = nearest(name, self.fields(ty).map(|field| field_name(types, field)));
            Mistake::Field { ty: types.il_name(ty).clone(), name: name.into(), nearest }
        })
    }

    fn static_field(&mut self, id: FieldId) -> Result<Sorted, Mistake> {
        let (types, field) = (self.types, self.types.field(id));
        if !field.is_literal() {
            return self.members(Location { ty: field.ty, route: Route::Static(id) });
        }
        let bytes = field.def.and_then(|def| types.image(def.module).constant(def.token));
        let bytes = bytes.unwrap_or_default();
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        Ok(constant(match self.sort_of(field.ty)? {
            Sort::Text => {
                Scalar::Text(bytes.as_chunks().0.iter().map(|&it| u16::from_le_bytes(it)).collect())
            }
            _ => Scalar::of_bits(types, field.ty, bits),
        }))
    }

    /// A byref stands for what it points to, as in C#.
    fn through_pointers(&self, location: Location) -> Location {
        match *self.types.kind(location.ty) {
            TypeKind::ByRef(ty) => Location { ty, route: Route::Target(Box::new(location)) },
            _ => location,
        }
    }

    fn element_type(&self, ty: TypeId) -> Option<TypeId> {
        let types = self.types;
        let is_string = types.as_primitive(ty) == Some(Primitive::String);
        let unit = is_string.then(|| types.primitive(Primitive::Char));
        unit.or(types.element(ty)).or_else(|| Some(collection(types, ty)?.0))
    }

    /// Any fields and indices that follow.
    fn members(&mut self, mut location: Location) -> Result<Sorted, Mistake> {
        let types = self.types;
        loop {
            location = self.through_pointers(location);
            let (outer, element) = (location.ty, self.element_type(location.ty));
            location = if self.take(".") {
                let name = self.name("a field's name")?;
                if element.is_some() && matches!(name, "Length" | "Count") {
                    return Ok((Term::Length(location), Sort::Integer));
                }
                let field = self.field(outer, name)?;
                if types.field(field).is_static() {
                    return self.static_field(field);
                }
                Location {
                    ty: types.field(field).ty,
                    route: Route::Field(Box::new(location), field),
                }
            } else if self.take("[") {
                let ty =
                    element.ok_or_else(|| Mistake::NoElements(types.il_name(outer).clone()))?;
                let indices = self.indices()?;
                if !self.take("]") {
                    return Err(self.unexpected("`]`"));
                }
                Location { ty, route: Route::Element(Box::new(location), indices) }
            } else {
                return Ok((Term::Load(location, types.storage(outer)), self.sort_of(outer)?));
            };
        }
    }

    fn sort_of(&self, ty: TypeId) -> Result<Sort, Mistake> {
        match self.types.storage(ty) {
            Storage::Struct => Err(Mistake::Struct(self.types.il_name(ty).clone())),
            _ if self.types.as_primitive(ty) == Some(Primitive::String) => Ok(Sort::Text),
            _ => Ok(Sort::of(&Scalar::of_bits(self.types, ty, 0))),
        }
    }
}

fn combine(
    sign: &'static str,
    operator: Operator,
    left: Sorted,
    right: Sorted,
) -> Result<Sorted, Mistake> {
    let sort = operator.sort(left.1, right.1).ok_or_else(|| Mistake::Operands {
        operator: sign,
        operands: format!("{} and {}", left.1.name(), right.1.name()),
    })?;
    let shared = Some(left.1).filter(|&sort| sort == right.1);
    Ok((Term::Binary(operator, shared, Box::new((left.0, right.0))), sort))
}
