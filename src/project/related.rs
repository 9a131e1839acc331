//! The other methods that hold a method's code: what the C# compiler split off, and its instances.

use super::spelling::Generated;
use super::{MethodSummary, Project};
use crate::listing::MethodKey;
use crate::metadata::{Image, Table, Token};
use crate::types::{Def, MethodId};

/// Finding instances takes a look at all the IL. In a larger input that waits until it is asked for.
const MOST_METHODS_SEARCHED: u32 = 5000;
/// How many instances a header names.
const NAMED: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Lambda,
    LocalFunction,
    StateMachine,
    Instance,
}

impl Relation {
    pub fn name(self) -> &'static str {
        match self {
            Relation::Lambda => "lambda",
            Relation::LocalFunction => "local function",
            Relation::StateMachine => "state machine",
            Relation::Instance => "instance in use",
        }
    }
}

impl Project {
    /// Its parts, then the instances of it that the input uses.
    pub(crate) fn related(&self, key: MethodKey) -> Vec<MethodSummary> {
        let declared = self.declared(key);
        let mut related = self.parts(declared);
        related.extend(self.instances_of(declared).iter().map(|&it| (Relation::Instance, it)));
        let summary =
            |(relation, key)| MethodSummary { relation: Some(relation), ..self.summary(key) };
        related.into_iter().map(summary).collect()
    }

    /// A line for the header of an open generic method that was compiled from source.
    pub(super) fn offer_instances(&self, key: MethodKey) -> Option<String> {
        let size: u32 = self.members().map(|it| it.image.row_count(Table::MethodDef)).sum();
        if self.opened.symbols().is_none() || size > MOST_METHODS_SEARCHED {
            return None;
        }
        let instances = self.instances_of(key);
        let names: Vec<_> = instances.iter().take(NAMED).map(|&it| &**self.name(it)).collect();
        let more = if instances.len() > NAMED { " and others" } else { "" };
        (!names.is_empty())
            .then(|| format!("the input uses {}{more}; -m takes each", names.join(", ")))
    }

    fn instances_of(&self, declared: MethodKey) -> &[MethodKey] {
        if self.method_id(declared).0 == declared.0 {
            return &[];
        }
        let search = || self.used_instances(&self.keys().collect::<Vec<_>>());
        self.instances.get_or_init(search).get(&declared).map_or(&[], |it| it)
    }

    /// A method's state machine, lambdas and local functions, and the state machines of those.
    pub(super) fn parts(&self, key: MethodKey) -> Vec<(Relation, MethodKey)> {
        let Some(def) = self.own_def(MethodId(key.0)) else { return Vec::new() };
        let machine = |key| self.real_body(key).map(|it| (Relation::StateMachine, it));
        let mut parts: Vec<_> = machine(key).into_iter().collect();
        let image = self.types.image(def.module);
        let (class, name) = (image.owner_of(def.token), image.name_of(def.token));
        let mut candidates = Vec::new();
        for token in image.methods_of(class).chain(closure_methods(image, class)) {
            let generated = Generated::parse(image.name_of(token)).filter(|it| it.parent == name);
            let relation = generated.and_then(|it| match it.local_function() {
                Some(_) => Some(Relation::LocalFunction),
                None => it.is_lambda().then_some(Relation::Lambda),
            });
            candidates.extend(relation.map(|it| (it, token)));
        }
        if !candidates.is_empty()
            && image.methods_of(class).filter(|&it| image.is_named(it, name)).count() > 1
        {
            self.keep_those_reached(def, &mut candidates);
        }
        for (relation, token) in candidates {
            let part = self.key_for(Def { token, ..def });
            parts.push((relation, part));
            parts.extend(machine(part));
        }
        parts
    }

    /// The parts of overloads have like names, so only the IL tells whose they are.
    fn keep_those_reached(&self, method: Def, candidates: &mut Vec<(Relation, Token)>) {
        let mut reached = vec![method.token];
        let mut next = 0;
        while let Some(&token) = reached.get(next) {
            next += 1;
            let key = self.key_for(Def { token, ..method });
            let analysed = self.analyze(self.real_body(key).unwrap_or(key));
            let instructions = analysed.body().into_iter().flat_map(|body| body.reachable());
            for callee in
                instructions.filter_map(|(_, it)| analysed.types.method(it.op.method()?).def())
            {
                let is_candidate = candidates.iter().any(|it| it.1 == callee.token);
                if callee.module == method.module
                    && is_candidate
                    && !reached.contains(&callee.token)
                {
                    reached.push(callee.token);
                }
            }
        }
        candidates.retain(|it| reached.contains(&it.1));
    }
}

/// Those of the classes inside `class` that hold lambdas and their variables.
fn closure_methods(image: &Image, class: Token) -> impl Iterator<Item = Token> {
    let nested = image.nested_types(class);
    nested.filter(|&it| image.name_of(it).starts_with("<>c")).flat_map(|it| image.methods_of(it))
}
