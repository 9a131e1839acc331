//! The other methods that hold a method's code: what the C# compiler split off, and its instances.

use super::spelling::Generated;
use super::{MethodSummary, Project};
use crate::listing::MethodKey;
use crate::metadata::{Image, Token};
use crate::types::{Def, MethodId};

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
    /// Its parts, then the instances of it that the input uses. Those take a look at all the IL.
    pub(crate) fn related(&self, key: MethodKey) -> Vec<MethodSummary> {
        let declared = self.declared(key);
        let instances = self.used_instances(&[declared]).remove(&declared).unwrap_or_default();
        let mut related = self.parts(declared);
        related.extend(instances.into_iter().map(|it| (Relation::Instance, it)));
        let summary =
            |(relation, key)| MethodSummary { relation: Some(relation), ..self.summary(key) };
        related.into_iter().map(summary).collect()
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
