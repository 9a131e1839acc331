//! Whether a call is worth inlining, by RyuJIT's rule for a method without a profile: the callee's
//! code may be larger than the call's by a factor, to which each benefit adds.

use std::fmt;

use smallvec::SmallVec;

use super::candidate::Inlinee;
use super::signs::{self, Signs};
use super::size;
use crate::il::Op;
use crate::il::intrinsics::is_vector;
use crate::types::{MethodId, Storage, Types};

/// RyuJIT's `JitExtDefaultPolicyMaxBB`. Each branch that will fold allows one more.
const MAX_BLOCKS: u32 = 7;
/// The factor where nothing speaks for inlining, and the only one where code seldom runs.
const PLAIN_FACTOR: f32 = 1.3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Frequency {
    Rare,
    Plain,
    InLoop,
}

/// What matters of a call.
pub(super) struct Site {
    pub frequency: Frequency,
    /// A bit for each argument that is a constant, or the address of a local.
    pub invariants: u32,
    pub passes_constant: bool,
    pub passes_box: bool,
    /// Whether some argument's exact class is known here, but not in the callee.
    pub passes_exact_class: bool,
    /// The method being compiled.
    pub root: MethodId,
    pub local_count: usize,
}

/// Sizes are in tenths of a byte.
pub(super) struct Estimate {
    size: i32,
    allowed: i32,
    /// What added most to the factor.
    benefit: Option<&'static str>,
}

/// Gives why it is out of the question, if it is.
pub(super) fn estimate(
    types: &Types,
    inlinee: &Inlinee,
    site: &Site,
) -> Result<Estimate, &'static str> {
    let body = &inlinee.body;
    let find_signs = |invariants| signs::find(types, body, invariants);
    let (size, usual_signs) =
        *inlinee.measures.get_or_init(|| (size::of_callee(types, body), find_signs(0)));
    let signs = if site.invariants == 0 { usual_signs } else { find_signs(site.invariants) };
    if inlinee.blocks > MAX_BLOCKS + signs.foldable_branches + 10 * signs.foldable_switches {
        return Err("it has more than 7 blocks, beside those that constants would remove");
    }
    if signs.switches > 0 && signs.foldable_switches == 0 {
        return Err("it has a switch that no constant decides");
    }

    let mut benefits = Benefits::default();
    if site.frequency != Frequency::Rare {
        benefits.of_callee(types, inlinee, &signs, site);
        benefits.of_constants(&signs, site);
    }
    let mut factor = PLAIN_FACTOR + benefits.0.iter().map(|it| it.0).sum::<f32>();
    // RyuJIT tracks 1,024 locals, and grows wary as their table fills.
    if site.local_count > 64 {
        factor *= 1.0 - (site.local_count as f32 / 1024.0).min(1.0);
    }
    if signs.backward_jumps > 0 {
        factor *= 0.7;
    }
    let allowed = (size::of_call(types, body.method) as f32 * factor) as i32;
    let benefit = benefits.0.iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1);
    Ok(Estimate { size, allowed, benefit })
}

impl Estimate {
    pub fn pays(&self) -> bool {
        self.size <= self.allowed
    }
}

/// Completes "because ...".
impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [size, allowed] = [self.size, self.allowed].map(|it| it.max(0) as f32 / 10.0);
        write!(f, "its code is put at {size:.1} bytes, and this call is worth ")?;
        match (self.pays(), self.benefit) {
            (true, Some(benefit)) => write!(f, "{allowed:.1}, most of all since {benefit}"),
            (true, None) => write!(f, "{allowed:.1}"),
            (false, _) => write!(f, "only {allowed:.1}"),
        }
    }
}

/// What each adds to the factor.
#[derive(Default)]
struct Benefits(SmallVec<[(f32, &'static str); 8]>);

impl Benefits {
    fn add(&mut self, applies: bool, gain: f32, reason: &'static str) {
        if applies {
            self.0.push((gain, reason));
        }
    }

    /// A gain for having any, and another for each.
    fn add_counted(&mut self, count: u32, for_any: f32, for_each: f32, reason: &'static str) {
        self.add(count > 0, for_any + for_each * count as f32, reason);
    }

    fn of_callee(&mut self, types: &Types, inlinee: &Inlinee, signs: &Signs, site: &Site) {
        let body = &inlinee.body;
        let method = types.method(body.method);
        let is_struct = |ty| types.storage(ty) == Storage::Struct;
        let is_generic = |id| {
            let method = types.method(id);
            !method.arguments.is_empty() || !types.type_arguments(method.owner).is_empty()
        };
        let is_specialised = is_generic(body.method) && !is_generic(site.root);
        let mut in_signature = body.args.iter().copied().chain([body.result]);

        self.add(site.frequency == Frequency::InLoop, 1.7, "it is in a loop");
        self.add(&*method.name == ".ctor", 1.5, "it calls a constructor");
        self.add(types.is_value_type(method.owner), 3.0, "it calls a method of a struct");
        if in_signature.clone().any(is_struct) {
            self.add(true, 2.0, "a struct is passed or returned");
        } else {
            self.add(signs.fields_of_argument > 0, 1.0, "the callee uses an argument's fields");
        }
        self.add(
            in_signature.any(|ty| is_vector(types, ty)),
            3.0,
            "a vector is passed or returned",
        );
        self.add(signs.last_calls > 0, 1.0, "the callee ends in another call");
        self.add(mostly_moves(inlinee), 3.0, "the callee does little but load and store");
        self.add(signs.range_checks_of_argument > 0, 1.0, "an argument meets a bounds check");
        self.add(is_specialised, 2.0, "it gives the callee its type arguments");
        self.add(is_specialised && signs.foldable_boxes > 0, 3.0, "a box in the callee may go");
        self.add_counted(signs.intrinsics, 1.0, 0.3, "the callee uses intrinsics");
        self.add(site.passes_box, 0.5, "an argument is boxed for it");
        self.add(site.passes_exact_class, 2.5, "an argument's class is known here");
        self.add(signs.tests_of_argument > 0, 1.0, "an argument is compared with a constant");
        self.add_counted(signs.binaries_with_constant, 0.0, 0.5, "the callee works with constants");
    }

    fn of_constants(&mut self, signs: &Signs, site: &Site) {
        const FOLDS: &str = "constants decide some of the callee's work";
        if signs.foldable_branches > 0 {
            self.add_counted(signs.foldable_branches, 3.0, 1.0, "constants decide a branch");
        } else if signs.tests_of_constant_argument > 0 {
            self.add(true, 3.0, "a constant argument is tested");
        } else {
            self.add(
                site.passes_constant && signs.foldable_binaries == 0,
                3.0,
                "it passes a constant",
            );
        }
        self.add(signs.foldable_switches > 0, 6.0, "a constant decides a switch");
        self.add(signs.constant_divisors > 0, 3.0, "a divisor becomes a constant");
        self.add_counted(
            signs.foldable_intrinsics,
            1.0,
            1.0,
            "an intrinsic in the callee folds away",
        );
        self.add_counted(signs.foldable_binaries, 1.0, 1.0, FOLDS);
        self.add_counted(signs.foldable_unaries, 0.0, 1.0, FOLDS);
    }
}

/// All but a call, a `ret` and one more instruction, or nine in ten.
fn mostly_moves(inlinee: &Inlinee) -> bool {
    use Op::*;
    let is_move = |op: &Op| {
        let is_constant = matches!(op, Int32(_) | Int64(_) | Float32(_) | Float64(_) | Null);
        let is_element = matches!(op, LoadElement(_) | StoreElement(_) | ElementAddress(_));
        let is_other = matches!(
            op,
            Load(_) | Store(_) | AddressOf(_) | LoadIndirect(_) | StoreIndirect(_) | Pop
        );
        is_constant || is_element || is_other || op.field().is_some()
    };
    let all = &inlinee.body.instructions;
    let others = all.iter().filter(|it| !is_move(&it.op)).count();
    others < 4 || 10 * others < all.len()
}
