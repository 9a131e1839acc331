//! Any text as a condition, a new value and an index, in a program that is stopped.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::expression::{Evaluator, Expression, Mistake};
use super::memory::Memory;
use super::scope::Scopes;
use crate::il::{Body, InstrId};
use crate::interp::{Event, Interpreter, Observer};
use crate::project::{Input, LoadOptions, Project};
use crate::runtime::{Runtime, Start};

/// It has a variable of every kind that an expression can name.
const PROGRAM: &str = r#"
    .class sequential sealed Pair extends [System.Runtime]System.ValueType {
        .field public uint8 low  .field public float32 high }
    .class Node {
        .field public class Node next  .field public valuetype Pair pair
        .field static public int64 count  .field static literal int32 Most = int32(7)
        .method void .ctor() { ret }
        .method static void Main() {
            .entrypoint
            .locals init (int32 i, uint64 u, float64 d, bool b, string s, int32[] a, int32[,] m,
                class Node n, valuetype Pair p, int32& r, int32* w, object o)
            ldc.i4.3 stloc i   ldc.i8 -1 stloc u   ldc.r8 0.5 stloc d   ldstr "ab" stloc s
            ldc.i4.4 newarr int32 stloc a   ldloca i stloc r   ldc.i4.8 conv.u stloc w
            ldc.i4.2 ldc.i4.3 newobj instance void int32[,]::.ctor(int32, int32) stloc m
            newobj instance void Node::.ctor() stloc n
            ret } }"#;

struct Prober {
    scopes: Scopes<'static>,
    text: RefCell<String>,
    outcome: Cell<Option<Result<bool, Mistake>>>,
}

/// What the text gives as a condition at the program's last instruction.
pub(crate) fn condition(text: &str) -> Result<bool, Mistake> {
    thread_local! {
        static LOADED: (&'static Project, &'static Runtime<'static>, Rc<Prober>) = load();
    }
    LOADED.with(|(project, runtime, prober)| {
        prober.text.replace(text.into());
        let (main, _) = project.method_to_start(None).expect("it has an entry point");
        runtime.launch(main, Start::Program, &[]).expect("it starts");
        prober.outcome.take().expect("it stops")
    })
}

fn load() -> (&'static Project, &'static Runtime<'static>, Rc<Prober>) {
    let input = Input::Text { name: "probed.il".into(), text: PROGRAM.into() };
    let project = Project::load_to_run(&input, &LoadOptions::default()).expect("it assembles");
    let project = &*Box::leak(Box::new(project));
    let scopes = Scopes::new(project);
    let prober = Rc::new(Prober { scopes, text: RefCell::default(), outcome: Cell::default() });
    #[allow(unsafe_code)]
    // SAFETY: the program is the one above.
    let runtime = unsafe { project.runtime(Rc::new(Interpreter::observed_by(prober.clone())), 64) };
    (project, Box::leak(Box::new(runtime.expect("it has a heap"))), prober)
}

impl Observer for Prober {
    fn stops_in(&self, _: &Runtime, body: &Body) -> Vec<InstrId> {
        body.reachable().map(|(id, _)| id).last().into_iter().collect()
    }

    fn notify(&self, runtime: &Runtime, interpreter: &Interpreter, event: Event) {
        let Event::Step(call) = event else { return };
        let is_last = call.instruction == self.stops_in(runtime, call.body).pop();
        if !is_last || !call.body.args.is_empty() {
            return;
        }
        let (types, text) = (runtime.types, self.text.borrow());
        let scope = self.scopes.of(types, call.body);
        let evaluator = Evaluator { memory: Memory { runtime, interpreter }, call: &call, hits: 1 };
        if let Ok(value) = Expression::value(types, &scope, &text) {
            // A string would be kept for ever.
            let plain = scope.variables.iter().filter(|it| !matches!(&*it.name, "s" | "o"));
            plain.for_each(|it| drop(evaluator.bits_for(it.ty, &value)));
        }
        Expression::indices(types, &scope, &text).ok();
        let condition = Expression::condition(types, &scope, &text);
        self.outcome.set(Some(condition.and_then(|it| evaluator.holds(&it))));
    }
}

#[test]
fn conditions_are_evaluated_in_the_stopped_program() {
    assert_eq!(condition("r == 3 && a.Length > m[1, 2] && s == \"ab\" && Most > d"), Ok(true));
    assert_eq!(condition("n.next.pair.low == 0"), Err(Mistake::Null));
}
