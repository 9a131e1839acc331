//! The child process that the inspector steps a program in, driven over its channel.

#![cfg(unix)]

use std::io::{BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::jitview;

const PROGRAM: &str = ".class Counter {
  .field public int32 count
  .method instance void .ctor() { ret }
  .method static int32 Twice(int32 n) { ldarg.0 ldc.i4.2 mul ret }
  .method static int32 Count(int32 limit) {
    .locals init (class Counter counter)
    newobj instance void Counter::.ctor() stloc.0
  again:
    ldloc.0 dup ldfld int32 Counter::count ldc.i4.1 add stfld int32 Counter::count
    ldloc.0 ldfld int32 Counter::count ldarg.0 bne.un.s again
    ldarg.0 call int32 Counter::Twice(int32)
    ret
  }
  .method static void Throw(string[] texts) { ldarg.0 ldc.i4.5 ldelem.ref pop ret }
}";

struct Debuggee {
    child: Child,
    channel: BufReader<UnixStream>,
}

impl Debuggee {
    /// Gives the first event too.
    fn start(method: &str, arguments: &str) -> (Debuggee, Value) {
        let (ours, theirs) = UnixStream::pair().unwrap();
        ours.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let child = jitview()
            .arg("debug-child")
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let mut debuggee = Debuggee { child, channel: BufReader::new(ours) };
        let first = debuggee.ask(json!({
            "file": "a.il", "text": PROGRAM, "references": [], "method": method, "arguments": arguments,
            "breakpoints": [], "stop_at_throw": false, "stop_at_entry": true,
        }));
        (debuggee, first)
    }

    fn send(&mut self, message: Value) {
        writeln!(self.channel.get_ref(), "{message}").unwrap();
    }

    fn ask(&mut self, message: Value) -> Value {
        self.send(message);
        let mut line = String::new();
        self.channel.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    /// Why it stopped, the innermost method and IL offset, and the evaluation stack.
    fn step(&mut self, command: &str) -> String {
        let event = self.ask(json!(command));
        let (reason, call) = (&event["Stopped"][0], &event["Stopped"][1]["calls"][0]);
        let stack: Vec<_> =
            call["stack"].as_array().unwrap().iter().map(|value| &value["text"]).collect();
        format!("{reason} {} {} {}", call["method"], call["il_offset"], json!(stack))
            .replace(['"', '\\'], "")
    }
}

impl Drop for Debuggee {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

#[test]
fn it_steps_over_into_and_out_and_stops_at_a_breakpoint() {
    let (mut debuggee, _) = Debuggee::start("Count", "3");
    assert_eq!(debuggee.step("StepOver"), "Step Counter:Count(int):int 5 [Counter { count = 0 }]");
    debuggee
        .send(json!({"SetBreakpoints": [{"method": "Counter:Count(int):int", "il_offset": 30}]}));
    assert_eq!(debuggee.step("Continue"), "Breakpoint Counter:Count(int):int 30 [3]");
    assert_eq!(debuggee.step("StepInto"), "Step Counter:Twice(int):int 0 []");
    assert_eq!(debuggee.step("StepOut"), "Step Counter:Count(int):int 35 [6]");
    assert_eq!(debuggee.ask(json!("Continue"))["Ended"][0], json!({"Returned": "6"}));
}

#[test]
fn ten_thousand_steps_back_an_object_shows_as_it_was() {
    let (mut debuggee, _) = Debuggee::start("Count", "2000");
    let last = debuggee.ask(json!("Continue"))["Ended"][1].as_u64().unwrap();
    let view = debuggee.ask(json!({"Show": 0}))["Shown"].take();
    assert_eq!([&view["step"], &view["first_step"]], [last - 10_000; 2]);
    let counter = &view["calls"][0]["locals"][0];
    assert_eq!([&counter["name"], &counter["fields"][0]["text"]], ["counter", "1001"]);
}

#[test]
fn an_endless_loop_can_be_paused() {
    let (mut debuggee, _) = Debuggee::start("Count", "0");
    debuggee.send(json!("Continue"));
    assert!(debuggee.step("Pause").starts_with("Paused Counter:"));
}

#[test]
fn a_throw_stops_with_its_operands_and_again_when_nothing_handles_it() {
    let (mut debuggee, _) = Debuggee::start("Throw", r#"["a b", c]"#);
    debuggee.send(json!({"StopAtThrow": true}));
    let thrown = debuggee.step("Continue");
    assert!(
        thrown.starts_with("{Thrown:System.IndexOutOfRange") && thrown.ends_with("2 [[a b, c],5]"),
        "{thrown}"
    );
    assert!(debuggee.step("StepInto").starts_with("{Unhandled:"));
    assert!(debuggee.ask(json!("Continue"))["Ended"][0]["Failed"].is_string());
}

#[test]
fn wrong_arguments_are_refused() {
    let (_, event) = Debuggee::start("Count", "three");
    assert!(event["Refused"].as_str().unwrap().contains("`three` is not a value of type int32"));
}
