//! The values of one call, as a tree of which only the open parts are read.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::memory::{Contents, Elements, Memory, Place, field_name};
use super::scope::{Scope, Scopes, stack_of, static_name, type_name};
use super::spelling::{MORE, Speller, TEXT_PIECE};
use super::{Fold, Path, Root, Value};
use crate::il::Var;
use crate::interp::Activation;
use crate::types::{FieldId, MethodId, Storage};

/// How many members of one value are listed at once.
const PAGE: usize = 100;
/// How many calls are searched for the variable that a byref points into.
const SEARCHED_CALLS: usize = 256;

/// The values that are open in each method, each with the member that its page lies around.
pub(super) type Folds = FxHashMap<(MethodId, Path), u32>;

/// A row of the tree.
pub(super) enum Node {
    Value(Place),
    Statics,
    /// Of a long string, from the character of this number.
    Piece(Elements, usize),
}

/// What a row opens to.
pub(super) enum Members {
    None,
    Fields(Place),
    Elements(Elements),
    Pieces(Elements),
    Target(Place),
    Statics(Rc<[FieldId]>),
}

pub(super) struct Tree<'a, 'i, 'r> {
    pub memory: Memory<'a, 'i, 'r>,
    pub scopes: &'a Scopes<'a>,
    pub scope: Rc<Scope>,
    pub call: Activation,
}

pub(super) fn root_of(var: Var) -> Root {
    match var {
        Var::Arg(index) => Root::Argument(index),
        Var::Local(index) => Root::Local(index),
    }
}

/// The members that are listed when the one of this number is wanted.
fn page(count: usize, around: usize) -> Range<usize> {
    let start = around.saturating_sub(PAGE / 2).min(count.saturating_sub(PAGE));
    start..count.min(start + PAGE)
}

impl Tree<'_, '_, '_> {
    /// Only the call that is running has an evaluation stack.
    pub fn is_running(&self) -> bool {
        self.memory.interpreter.running().is_some_and(|top| top.depth == self.call.depth)
    }

    /// With their names. A value on the stack has its type's name instead.
    fn roots(&self) -> Vec<(Root, String, Node)> {
        let types = self.memory.types();
        let stack = if self.is_running() { stack_of(types, &self.call) } else { Vec::new() };
        let mut roots = Vec::new();
        for (index, (ty, place)) in stack.into_iter().enumerate().rev() {
            roots.push((Root::Stack(index as u32), ty, Node::Value(place)));
        }
        for variable in &self.scope.variables {
            let node = Node::Value(variable.place_in(&self.call));
            roots.push((root_of(variable.var), variable.name.clone(), node));
        }
        if !self.scopes.statics(types, &self.scope).is_empty() {
            roots.push((Root::Statics, "statics".into(), Node::Statics));
        }
        roots
    }

    pub fn members(&self, node: &Node) -> Members {
        let place = match *node {
            Node::Value(place) => place,
            Node::Piece(..) => return Members::None,
            Node::Statics => {
                return Members::Statics(self.scopes.statics(self.memory.types(), &self.scope));
            }
        };
        match self.memory.contents(place) {
            Some(Contents::Fields(record)) => Members::Fields(record),
            Some(Contents::Elements(elements)) => Members::Elements(elements),
            Some(Contents::Text(text)) if text.count > TEXT_PIECE => Members::Pieces(text),
            Some(Contents::Target(target)) => match self.memory.types().storage(target.ty) {
                Storage::Struct => self.members(&Node::Value(target)),
                Storage::Void => Members::None,
                _ => Members::Target(target),
            },
            _ => Members::None,
        }
    }

    fn count(&self, members: &Members) -> usize {
        match members {
            Members::None => 0,
            Members::Fields(record) => self.memory.types().layout(record.ty).fields.len(),
            Members::Elements(elements) => elements.count,
            Members::Pieces(text) => text.count.div_ceil(TEXT_PIECE),
            Members::Target(_) => 1,
            Members::Statics(fields) => fields.len(),
        }
    }

    fn member(&self, members: &Members, number: usize) -> Option<(String, Node)> {
        let types = self.memory.types();
        Some(match members {
            _ if number >= self.count(members) => return None,
            Members::None => return None,
            Members::Fields(record) => {
                let field = types.layout(record.ty).fields[number];
                (field_name(types, field).into(), Node::Value(record.field(types, field)))
            }
            Members::Elements(elements) => {
                (elements.name_of(number), Node::Value(elements.get(number)))
            }
            Members::Pieces(text) => {
                let start = number * TEXT_PIECE;
                (format!("[{start}..]"), Node::Piece(text.clone(), start))
            }
            &Members::Target(target) => ("value".into(), Node::Value(target)),
            Members::Statics(fields) => {
                (static_name(types, fields[number]), Node::Value(self.static_place(fields[number])))
            }
        })
    }

    fn static_place(&self, field: FieldId) -> Place {
        let ty = self.memory.types().field(field).ty;
        Place { ty, address: self.memory.runtime.static_address(field) }
    }

    /// The row at a path, and its name in full: `accounts[37].Balance`.
    pub fn find(&self, path: &Path) -> Option<(String, Node)> {
        let (_, mut name, mut node) =
            self.roots().into_iter().find(|(root, ..)| *root == path.root)?;
        for &number in &path.members {
            let (member, inner) = self.member(&self.members(&node), number as usize)?;
            name = if matches!(node, Node::Statics) { member } else { joined(name, &member) };
            node = inner;
        }
        Some((name, node))
    }

    /// Each open row, and its place if it has one.
    pub fn rows(&self, folds: &Folds, is_hex: bool) -> Vec<(Value, Option<Place>)> {
        let (mut rows, speller) = (Vec::new(), Speller { memory: self.memory, is_hex });
        for (root, name, node) in self.roots() {
            let first = rows.len();
            self.add_rows(&mut rows, folds, speller, Path::of(root), (name, node));
            if let Root::Stack(_) = root {
                let value = &mut rows[first].0;
                value.ty = std::mem::take(&mut value.name);
            }
        }
        rows
    }

    fn add_rows(
        &self,
        rows: &mut Vec<(Value, Option<Place>)>,
        folds: &Folds,
        speller: Speller,
        path: Path,
        (name, node): (String, Node),
    ) {
        let members = self.members(&node);
        let (count, around) = (self.count(&members), folds.get(&(self.scope.method, path.clone())));
        let fold = match around {
            _ if count == 0 => Fold::Leaf,
            Some(_) => Fold::Open,
            None => Fold::Closed,
        };
        let mut value = Value { name, ..blank(path.clone(), fold) };
        value.is_indexed = matches!(members, Members::Elements(_) | Members::Pieces(_));
        let mut place = None;
        match node {
            Node::Value(at) => {
                value.ty = type_name(self.memory.types(), at.ty);
                (value.text, value.target, place) = (speller.line(at), self.target(at), Some(at));
            }
            Node::Piece(text, start) => value.text = speller.piece_of_text(&text, start),
            Node::Statics => {}
        }
        rows.push((value, place));

        let Some(&around) = around else { return };
        let listed = page(count, around as usize);
        let unlisted = |nearest: usize, count: usize| {
            let text = format!("{MORE} {count} more");
            (Value { text, ..blank(path.member(nearest as u32), Fold::Unlisted) }, None)
        };
        if listed.start > 0 {
            rows.push(unlisted(listed.start - 1, listed.start));
        }
        for number in listed.clone() {
            if let Some(member) = self.member(&members, number) {
                self.add_rows(rows, folds, speller, path.member(number as u32), member);
            }
        }
        if listed.end < count {
            rows.push(unlisted(listed.end, count - listed.end));
        }
    }

    /// What a byref, a pointer or a span points into, by the nearest name that leads there.
    fn target(&self, place: Place) -> Option<String> {
        let types = self.memory.types();
        let target = match self.memory.contents(place)? {
            Contents::Target(target) => target,
            Contents::Elements(elements) if types.storage(place.ty) == Storage::Struct => {
                let is_span = elements.count > 0 && elements.first.address != place.address;
                is_span.then_some(elements.first)?
            }
            _ => return None,
        };
        if !self.memory.interpreter.owns(self.memory.runtime, target.address, 1) {
            return Some("native memory".into());
        }
        let holds_it = |place: Place| place.bytes(types).contains(&target.address);
        if let Some((name, place, call)) = self.find_variable(holds_it) {
            return Some(self.name_within(name, place, target) + &call);
        }
        if let Some(object) = self.memory.object_around(target.address) {
            let refers_to_it = |place: Place| {
                types.storage(place.ty) == Storage::Ref
                    && self.memory.pointer(place.address) == Some(object)
            };
            let (name, call) = match self.find_variable(refers_to_it) {
                Some((name, _, call)) => (name, call),
                None => (
                    format!("({})", type_name(types, self.memory.table_of(object)?.ty)),
                    String::new(),
                ),
            };
            return Some(self.name_among(name, self.memory.object(object)?, target) + &call);
        }
        if !self.memory.runtime.owns(target.address, 1) {
            return Some("the stack".into());
        }
        let statics = self.scopes.statics(types, &self.scope);
        let &field = statics.iter().find(|&&field| holds_it(self.static_place(field)))?;
        Some(self.name_within(static_name(types, field), self.static_place(field), target))
    }

    /// The nearest variable of this call or a caller: its name and place, and words for its call.
    fn find_variable(&self, is_wanted: impl Fn(Place) -> bool) -> Option<(String, Place, String)> {
        let (types, calls) = (self.memory.types(), self.memory.interpreter.activations());
        for call in calls.skip_while(|call| call.depth > self.call.depth).take(SEARCHED_CALLS) {
            for variable in &self.scopes.of(types, call.body).variables {
                if is_wanted(variable.place_in(&call)) {
                    let method = types.method_name(call.method()).split('(').next()?;
                    let is_own = call.variables == self.call.variables;
                    let words = if is_own { String::new() } else { format!(" in {method}") };
                    return Some((variable.name.clone(), variable.place_in(&call), words));
                }
            }
        }
        None
    }

    /// Goes on from the name of a place that holds the target to the name of the target.
    fn name_within(&self, name: String, place: Place, target: Place) -> String {
        let is_inline = self.memory.types().storage(place.ty) == Storage::Struct;
        match self.memory.contents(place) {
            Some(contents) if is_inline && place != target => {
                self.name_among(name, contents, target)
            }
            _ => name,
        }
    }

    fn name_among(&self, name: String, contents: Contents, target: Place) -> String {
        let types = self.memory.types();
        let member = match contents {
            Contents::Fields(record) => types.layout(record.ty).fields.iter().find_map(|&field| {
                let place = record.field(types, field);
                let holds_it = place.bytes(types).contains(&target.address);
                holds_it.then(|| (field_name(types, field).into(), place))
            }),
            Contents::Elements(elements) | Contents::Text(elements) => {
                let offset = target.address.0.checked_sub(elements.first.address.0);
                let number = offset.map(|offset| offset / elements.size.max(1));
                let number = number.filter(|&number| number < elements.count);
                number.map(|number| (elements.name_of(number), elements.get(number)))
            }
            _ => None,
        };
        match member {
            Some((member, place)) => self.name_within(joined(name, &member), place, target),
            None => name,
        }
    }
}

fn joined(name: String, member: &str) -> String {
    name + if member.starts_with('[') { "" } else { "." } + member
}

fn blank(path: Path, fold: Fold) -> Value {
    let (name, ty, text, target, is_indexed, has_changed, is_watched) = Default::default();
    Value { path, fold, name, ty, text, target, is_indexed, has_changed, is_watched }
}
