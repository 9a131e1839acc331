//! Runs emitted code in this process, optimised and not, and with few registers.

use std::fs;

use super::*;
use crate::jit::Request;
use crate::listing::Opt;
use crate::project::{BuiltinCompiler, Input, LoadOptions, Project};
use crate::runtime::Ending;
use crate::stubs::reader::Memory;
use crate::target::System;
use crate::target::convention::{Reg, RegSet};

/// The one whose convention for this processor differs from Linux's.
const OTHER_SYSTEM: System =
    if cfg!(target_arch = "aarch64") { System::MacOs } else { System::Windows };
const PROGRAM: &str = include_str!("tests.il");

fn requests() -> impl Iterator<Item = Request<'static>> {
    let withheld =
        RegSet::span(Reg(8), Reg(28)).union(RegSet::span(Reg::vector(4), Reg::vector(31)));
    [System::Linux, OTHER_SYSTEM].into_iter().flat_map(move |system| {
        let full = Request { system, ..Request::default() };
        [Request { opt: Opt::Min, ..full }, full, Request { withheld, ..full }]
    })
}

/// Native functions can be called only by this system's convention.
fn own_system() -> impl Iterator<Item = Request<'static>> {
    requests().filter(|it| it.system == System::Linux)
}

struct Session<'a> {
    project: &'a Project,
    native: Rc<Native<'a>>,
    runtime: Runtime<'a>,
}

impl Session<'_> {
    fn method(&self, name: &str) -> MethodId {
        self.project.method_to_start(Some(name)).unwrap().0
    }

    /// The result of a call such as `Add 1 2`, or the name of what it throws.
    fn run(&self, call: &str) -> String {
        let words: Vec<_> = call.split(' ').map(String::from).collect();
        let (method, start) = self.project.method_to_start(Some(&words[0])).unwrap();
        match self.runtime.launch(method, start, &words[1..]).unwrap() {
            Ending::Returned(Some(result)) => result,
            Ending::Failed(message) => message.split([' ', ':']).nth(2).unwrap().into(),
            other => panic!("{call}: {other:?}"),
        }
    }
}

fn in_each_session(test: impl Fn(&Session)) {
    in_sessions(requests(), test);
}

fn in_sessions(requests: impl Iterator<Item = Request<'static>>, test: impl Fn(&Session)) {
    let input = Input::Text { name: "tests.il".into(), text: PROGRAM.into() };
    let project = &Project::load_to_run(&input, &LoadOptions::default()).unwrap();
    for request in requests {
        let native = Rc::new(Native::new(Box::new(BuiltinCompiler::new(request))).unwrap());
        // SAFETY: the program is the one beside this file.
        let runtime = unsafe { project.runtime(native.clone(), 16) }.unwrap();
        test(&Session { project, runtime, native });
    }
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    in_each_session(|session| {
        let results: Vec<_> = cases.iter().map(|&(call, _)| session.run(call)).collect();
        let results: Vec<_> =
            cases.iter().zip(&results).map(|(case, it)| (case.0, &**it)).collect();
        assert_eq!(results, cases);
    });
}

#[test]
fn arithmetic_and_its_faults() {
    check(&[
        ("Divide -7 2", "-3"),
        ("Divide 1 0", "System.DivideByZeroException"),
        ("Divide -2147483648 0", "System.DivideByZeroException"),
        ("Divide -2147483648 -1", "System.OverflowException"),
        ("Remainder [9,4]", "1"),
        ("Remainder [9,4294967296]", "9"),
        ("Remainder [9,0]", "System.DivideByZeroException"),
        ("Remainder [-9223372036854775808,-1]", "System.OverflowException"),
        ("Remainder [9]", "System.IndexOutOfRangeException"),
        ("Remainder null", "System.NullReferenceException"),
        ("Wrap 7.5 2", "1"),
        ("Wrap -3e9 1e10", "System.OverflowException"),
    ]);
}

#[test]
fn branches_and_loops() {
    check(&[("Collatz 1", "0"), ("Collatz 27", "111")]);
}

#[test]
fn more_values_than_registers_survive_a_call() {
    // The sum of x + i for i in 1..=12, and of x * i / 2 for i in 1..=6.
    check(&[("Crowded 100", "2328"), ("Crowded -2", "33")]);
}

#[test]
fn structs_and_stack_arguments_arrive() {
    check(&[("Structs 3", "33"), ("Many 1 2 3 4 5 6 7 8 9 10", "-1")]);
}

#[test]
fn tail_calls_that_need_more_arguments_take_no_more_stack() {
    check(&[("Narrow 3000000", "7"), ("Narrow -1", "System.DivideByZeroException")]);
}

#[test]
fn an_interface_call_follows_the_class_as_it_changes() {
    check(&[
        ("Sides [0,0,0]", "333"),
        ("Sides [0,1,0,1,1]", "34344"),
        ("Sides [1,2]", "System.NullReferenceException"),
    ]);
}

#[test]
fn an_interface_call_on_null_throws_before_and_after_it_has_seen_a_class() {
    let null = "System.NullReferenceException";
    check(&[("Sides [2]", null), ("Sides [0,2]", null), ("Sides [0,1,2]", null)]);
}

#[test]
fn casts_and_array_stores_answer_alike_from_the_cache() {
    let mismatch = "System.ArrayTypeMismatchException";
    check(&[("Store 0", "3"), ("Store 0", "3"), ("Store 3", mismatch), ("Store 3", mismatch)]);
    let invalid = "System.InvalidCastException";
    check(&[("Cast 1", "4"), ("Cast 1", "4"), ("Cast 3", invalid), ("Cast 3", invalid)]);
}

#[test]
fn delegates_that_return_large_structs_get_their_buffer() {
    check(&[("ClosedStatic", "4"), ("OpenInstance", "3")]);
}

#[test]
fn filters_run_before_finallys_and_a_catch_does_not_see_its_sibling_throw() {
    check(&[("TwoPasses", "12345")]);
}

#[test]
fn a_null_slot_or_block_throws_in_the_caller_of_the_helper() {
    check(&[("NullHelpers", "2")]);
}

#[test]
fn methods_that_cannot_run_throw_when_called() {
    check(&[
        ("CallsInvalid 0", "0"),
        ("CallsInvalid 1", "System.InvalidProgramException"),
        ("CallsInvalid 2", "System.MissingMethodException"),
    ]);
    in_sessions(own_system(), |session| {
        assert_eq!(session.run("CallsInvalid 3"), "System.DllNotFoundException");
    });
}

#[test]
fn the_collector_keeps_what_only_registers_and_frames_hold() {
    in_each_session(|session| {
        assert_eq!(session.run("Churn 50"), "1275");
        assert!(session.runtime.heap.collections() > 1);
    });
}

#[test]
fn what_an_earlier_frame_left_in_a_number_does_not_exhaust_the_heap() {
    check(&[("TwoArrays", "10000000")]);
}

#[test]
fn a_native_call_is_linked_and_preemptive_only_while_it_lasts() {
    extern "C" fn caller_of_native_code(native: &Native) -> usize {
        native.thread().native_caller(&native.stack).map_or(0, |frame| frame.pc)
    }
    in_sessions(own_system(), |session @ Session { native, .. }| {
        let (thread, function) = (native.thread(), caller_of_native_code as *const () as usize);
        let idle = (thread.frame.get(), thread.preemptive_gc_disabled.get());
        let pc = session.run(&format!("CallNative {} {function}", Rc::as_ptr(native) as usize));
        let caller = native.code_at(pc.parse().unwrap()).unwrap();
        assert_eq!(caller.method, session.method("CallNative"));
        assert_eq!((thread.frame.get(), thread.preemptive_gc_disabled.get()), idle);
        session.run("CallsInvalid 3");
        assert_eq!((thread.frame.get(), thread.preemptive_gc_disabled.get()), idle);
    });
}

#[test]
fn a_first_call_changes_data_and_no_precode_and_no_page_is_writable_code() {
    in_each_session(|session @ Session { native, runtime, .. }| {
        let method = session.method("Collatz");
        let precode = native.fixup_precode(runtime, method);
        let bytes = || session.native.space.bytes(precode.0 as u64, 24).unwrap().to_vec();
        let before = bytes();
        assert_eq!(native.code_behind(precode), None);
        session.run("Collatz 3");
        let code = native.code_at(native.code_behind(precode).unwrap()).unwrap();
        assert_eq!((code.method, bytes()), (method, before));
        assert_eq!(native.method_behind(precode.0), Some(method));
        let maps = fs::read_to_string("/proc/self/maps").unwrap();
        assert!(!maps.contains(" rwx"), "{maps}");
    });
}
