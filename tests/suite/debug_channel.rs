//! What the child process that steps a program does for each command.

use std::path::Path;

use serde_json::{Value, json};

use crate::debuggee::{Debuggee, request};

const PROGRAM: &str = r#".class Counter {
  .field public int32 count
  .field public static int32 Made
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
  .method static int32 Sum(int32[] values, string name, float32 scale, bool flag, uint8 small) {
    .locals init (int32 total, int32 i)
    br.s test
  body:
    ldloc.0 ldarg.0 ldloc.1 ldelem.i4 add stloc.0
    ldloc.1 ldc.i4.1 add stloc.1
  test:
    ldloc.1 ldarg.0 ldlen conv.i4 blt.s body
    ldloc.0 ret
  }
  .method static void Lend(int32 length) {
    .locals init (int32[] values, int32 local)
    ldarg.0 newarr int32 stloc.0
    ldloca.s 1 ldloc.0 ldc.i4.3 ldelema int32 ldsflda int32 Counter::Made
    newobj instance void Counter::.ctor() ldflda int32 Counter::count
    call void Counter::Borrow(int32&, int32&, int32&, int32&)
    ret
  }
  .method static void Borrow(int32& a, int32& b, int32& c, int32& d) {
    ldarg.0 ldc.i4.7 stind.i4 ldarg.1 ldc.i4.8 stind.i4 ret
  }
  .method static int32 Lines(int32 n) {
    ldarg.0 call int32 Counter::Twice(int32) starg.s 0
    ldarg.0 call int32 Counter::Twice(int32)
    ret
  }
}"#;

const COUNT: &str = "Counter:Count(int):int";
const SUM: &str = "Counter:Sum(int[],System.String,float,bool,byte):int";
const SUM_ARGUMENTS: &str = "[5,0,7,9] ann 0.1 true 200";

fn request_for(method: &str, arguments: &str) -> Value {
    let mut request = request(Path::new("a.il"));
    (request["text"], request["method"]) = (PROGRAM.into(), method.into());
    request["arguments"] = arguments.into();
    request
}

/// Gives the first event too.
fn start(method: &str, arguments: &str) -> (Debuggee, Value) {
    Debuggee::start(request_for(method, arguments))
}

fn set_breakpoint(debuggee: &mut Debuggee, method: &str, offset: u32, condition: Option<&str>) {
    let breakpoint = json!({"method": method, "il_offset": offset, "condition": condition});
    debuggee.send(json!({"SetBreakpoints": [breakpoint]}));
}

fn view(event: &Value) -> &Value {
    let view = if event["Shown"].is_null() { &event["Stopped"][1] } else { &event["Shown"] };
    assert!(view.is_object(), "{event}");
    view
}

/// Why it stopped, the innermost method and IL offset, and the evaluation stack from its top.
fn place(event: &Value) -> String {
    let (call, values) = (&view(event)["calls"][0], view(event)["values"].as_array().unwrap());
    let stacked = values.iter().filter(|value| value["path"]["root"]["Stack"].is_number());
    let stack: Vec<_> = stacked.map(|value| &value["text"]).collect();
    let name = call["method"].as_str().unwrap().split([':', '(']).nth(1).unwrap();
    format!("{} {name} {} {}", event["Stopped"][0], call["il_offset"], json!(stack))
        .replace(['"', '\\'], "")
}

fn value<'a>(event: &'a Value, name: &str) -> &'a Value {
    let found = view(event)["values"].as_array().unwrap().iter().find(|it| it["name"] == name);
    found.unwrap_or_else(|| panic!("no {name} in {event}"))
}

#[test]
fn it_steps_over_into_and_out_and_stops_at_a_breakpoint() {
    let (mut debuggee, _) = start("Count", "3");
    assert_eq!(place(&debuggee.resume("Over")), "Step Count 5 [Counter { count = 0 }]");
    set_breakpoint(&mut debuggee, COUNT, 30, None);
    assert_eq!(place(&debuggee.resume("Continue")), "Breakpoint Count 30 [3]");
    assert_eq!(place(&debuggee.resume("Into")), "Step Twice 0 []");
    assert_eq!(place(&debuggee.resume("Out")), "Step Count 35 [6]");
    assert_eq!(debuggee.resume("Continue")["Ended"], json!({"Returned": "6"}));
}

#[test]
fn it_steps_by_line_and_runs_to_an_instruction_once() {
    let (mut debuggee, _) = start("Lines", "3");
    assert_eq!(place(&debuggee.resume("OverLine")), "Step Lines 8 []");
    assert_eq!(place(&debuggee.resume("IntoLine")), "Step Twice 0 []");
    assert_eq!(place(&debuggee.resume("IntoLine")), "Step Lines 14 [12]");

    let (mut debuggee, _) = start("Count", "3");
    let to = json!({"Resume": {"To": {"method": COUNT, "il_offset": 14, "condition": null}}});
    assert_eq!(place(&debuggee.exchange(to)), "Step Count 14 [1,0,Counter { count = 0 }]");
    assert!(debuggee.resume("Continue")["Ended"].is_object());
}

#[test]
fn a_hundred_thousand_steps_back_an_object_shows_as_it_was() {
    let (mut debuggee, _) = start("Count", "20000");
    debuggee.resume("Continue");
    let event = debuggee.ask(json!({"Look": -100_000}));
    assert_eq!(value(&event, "counter")["text"], "Counter { count = 10001 }");
}

#[test]
fn a_long_run_keeps_its_latest_steps() {
    let (mut debuggee, _) = start("Count", "3000000");
    debuggee.resume("Continue");
    let event = debuggee.ask(json!({"Look": -i64::MAX}));
    let (step, ago) = (view(&event)["step"].as_u64().unwrap(), &view(&event)["ago"]);
    assert!(step > 0 && ago.as_u64() > Some(10_000_000), "{step} {ago}");
    // Three steps come before the loop, and a turn takes ten.
    let expected = format!("Counter {{ count = {} }}", (step - 3) / 10);
    assert_eq!(value(&event, "counter")["text"], expected);
}

#[test]
fn an_endless_loop_can_be_paused() {
    let (mut debuggee, _) = start("Count", "0");
    debuggee.send(json!({"Resume": "Continue"}));
    assert!(place(&debuggee.exchange(json!("Pause"))).starts_with("Paused "));
}

#[test]
fn a_throw_stops_with_its_operands_and_again_when_nothing_handles_it() {
    let (mut debuggee, _) = start("Throw", r#"["a b", c]"#);
    debuggee.send(json!({"StopAtThrow": true}));
    let thrown = place(&debuggee.resume("Continue"));
    assert!(
        thrown.starts_with("{Thrown:System.IndexOutOfRange") && thrown.ends_with("2 [5,[a b, c]]"),
        "{thrown}"
    );
    assert!(place(&debuggee.resume("Into")).starts_with("{Unhandled:"));
    assert!(debuggee.resume("Continue")["Ended"]["Failed"].is_string());
    assert_eq!(place(&debuggee.ask(json!({"Look": -1}))), "null Throw 2 [5,[a b, c]]");
}

#[test]
fn a_hit_counts_once_though_a_fault_has_its_instructions_run_again() {
    let mut request = request_for("Throw", "[a]");
    let method = "Counter:Throw(System.String[])";
    for (condition, reason) in [("1", "Breakpoint"), ("2", "{Unhandled")] {
        request["breakpoints"] =
            json!([{"method": method, "il_offset": 0, "condition": condition}]);
        request["motion"] = "Continue".into();
        assert!(place(&Debuggee::start(request.clone()).1).starts_with(reason), "{condition}");
    }
}

#[test]
fn wrong_arguments_are_refused() {
    let (_, event) = start("Count", "three");
    assert!(event["Refused"].as_str().unwrap().contains("`three` is not a value of type int32"));
}

/// The value of `i` at the first stop on the loop's first instruction, or else why it stopped.
fn first_stop(condition: &str) -> String {
    let (mut debuggee, _) = start("Sum", SUM_ARGUMENTS);
    set_breakpoint(&mut debuggee, SUM, 2, Some(condition));
    let event = debuggee.resume("Continue");
    let text = match &event["Stopped"][0] {
        Value::Null => return "never".into(),
        reason if reason == "Breakpoint" => &value(&event, "i")["text"],
        reason => &reason["BadCondition"],
    };
    text.as_str().unwrap().trim_start_matches(&format!("`{condition}`: ")).to_owned()
}

#[test]
fn a_condition_stops_where_it_holds_or_says_what_is_wrong_with_it() {
    let deep = "(".repeat(299);
    for (condition, expected) in [
        ("i == 2", "2"),
        ("3", "2"),
        ("$hits % 2 == 0 && V_0 > 5", "3"),
        ("values[i] > 1 + 2 * 3 || i >= values.Length", "3"),
        (r#"name == "ann" && name[i] == 'n' && name != null"#, "1"),
        ("scale == 0.1 && flag && small == 0xC8 && -i < -1 && Counter.Made == 0", "2"),
        ("!flag", "never"),
        ("i = 2", "`=` would assign; `==` compares"),
        ("totl > 1", "nothing here is named `totl`; did you mean `total`?"),
        (
            "name.Trim() == null",
            "a method cannot be called here, since none of the program's code is run",
        ),
        ("name > 1", "`>` cannot take a string and an integer"),
        ("i + 1", "expected a bool, but it is an integer"),
        ("i == 2 2", "expected an operator, but found `2`"),
        ("values[i - 1] == 0", "there is no element [-1]: they go from [0] to [3]"),
        ("1 / i == 0", "it divides by zero"),
        (&deep, "expected a value, but found the end"),
    ] {
        assert_eq!(first_stop(condition), expected, "{condition}");
    }
}

#[test]
fn a_breakpoint_that_is_set_before_its_method_runs_leaves_every_step_as_it_was() {
    let last_step = |breakpoints: Value| {
        let mut request = request_for("Sum", SUM_ARGUMENTS);
        (request["breakpoints"], request["motion"]) = (breakpoints, "Continue".into());
        let (mut debuggee, mut event) = Debuggee::start(request);
        let mut stops = Vec::new();
        while event["Ended"].is_null() {
            stops.extend([place(&event), place(&debuggee.resume("Into"))]);
            event = debuggee.resume("Continue");
        }
        (view(&debuggee.ask(json!({"Look": -1})))["step"].clone(), stops)
    };
    let at = |offset| json!({"method": SUM, "il_offset": offset, "condition": "(i == 2) != false"});
    let (step, stops) = last_step(json!([at(6), at(14)]));
    assert_eq!(step, last_step(json!([])).0);
    let expected = [
        "Breakpoint Sum 14 [[5, 0, 7, 9],2]",
        "Step Sum 15 [4,2]",
        "Breakpoint Sum 6 [7,5]",
        "Step Sum 7 [12]",
    ];
    assert_eq!(stops, expected);
}

#[test]
fn looking_back_finds_the_last_breakpoint_that_held() {
    let (mut debuggee, _) = start("Sum", SUM_ARGUMENTS);
    debuggee.resume("Continue");
    set_breakpoint(&mut debuggee, SUM, 7, Some("values[i] < 6"));
    for index in ["1", "0"] {
        let event = debuggee.ask(json!("LookForBreakpoint"));
        assert_eq!(place(&event), "null Sum 7 [5]");
        assert_eq!(value(&event, "i")["text"], index);
    }
    assert!(debuggee.ask(json!("LookForBreakpoint"))["Declined"].is_string());
}

#[test]
fn a_watch_stops_just_after_each_change_and_ends_with_its_frame() {
    let (mut debuggee, event) = start("Sum", SUM_ARGUMENTS);
    debuggee.ask(json!({"Watch": value(&event, "total")["path"]}));
    for change in ["0, and is 5", "5, and is 12", "12, and is 21"] {
        let expected = format!("{{Changed:total was {change}}} Sum 8 []");
        assert_eq!(place(&debuggee.resume("Continue")), expected);
    }

    let (mut debuggee, _) = start("Count", "2");
    debuggee.resume("Over");
    debuggee.resume("Over");
    debuggee.ask(json!({"Watch": {"root": {"Local": 0}, "members": [0]}}));
    for change in ["0, and is 1", "1, and is 2"] {
        let expected = format!("{{Changed:counter.count was {change}}} Count 20 []");
        assert_eq!(place(&debuggee.resume("Continue")), expected);
    }

    let (mut debuggee, _) = start("Lines", "3");
    let event = debuggee.resume("IntoLine");
    debuggee.ask(json!({"Watch": value(&event, "n")["path"]}));
    assert!(debuggee.resume("Continue")["Ended"].is_object());
}

#[test]
fn a_value_is_traced_back_through_stores_loads_and_calls() {
    let (mut debuggee, _) = start("Lines", "3");
    set_breakpoint(&mut debuggee, "Counter:Lines(int):int", 9, None);
    debuggee.resume("Continue");
    let mut focus = json!({"root": {"Stack": 0}, "members": []});
    for expected in ["Lines 8 []", "Lines 6 [6]", "Twice 3 [6]", "Twice 2 [2,3]", "Twice 1 [3]"] {
        let event = debuggee.ask(json!({"LookForOrigin": focus}));
        assert_eq!(place(&event), format!("null {expected}"));
        focus = view(&event)["focus"].clone();
    }
    let event = debuggee.ask(json!({"LookForOrigin": {"root": {"Argument": 0}, "members": []}}));
    assert_eq!(place(&event), "null Lines 1 [3]");
    assert_eq!(view(&event)["focus"]["root"], json!({"Stack": 0}));
}

#[test]
fn a_byref_says_what_it_points_into_and_a_write_through_it_is_found() {
    let (mut debuggee, _) = start("Lend", "1000000");
    set_breakpoint(&mut debuggee, "Counter:Borrow(byref,byref,byref,byref)", 6, None);
    let event = debuggee.resume("Continue");
    let targets = ["a", "b", "c", "d"].map(|name| value(&event, name)["target"].clone());
    let expected =
        ["local in Counter:Lend", "values[3] in Counter:Lend", "Counter.Made", "(Counter).count"];
    assert_eq!(targets, expected);

    let values = value(&debuggee.ask(json!({"ShowCall": 1})), "values")["path"].clone();
    let event = debuggee.ask(json!({"Reveal": [values, "length - 1"]}));
    assert_eq!(view(&event)["focus"], value(&event, "[999999]")["path"]);
    assert!(view(&event)["values"].as_array().unwrap().len() < 200);
    let element = value(&debuggee.ask(json!({"Reveal": [values, "3"]})), "[3]")["path"].clone();
    let event = debuggee.ask(json!({"LookForOrigin": element}));
    assert_eq!(place(&event), "null Borrow 5 [8,&0]");
}

#[test]
fn a_value_can_be_changed_to_one_that_fits_it_and_only_at_present() {
    let (mut debuggee, event) = start("Sum", SUM_ARGUMENTS);
    let mut change = |name: &str, text: &str| {
        let answer = debuggee.ask(json!({"Change": [value(&event, name)["path"], text]}));
        answer.get("Declined").unwrap_or_else(|| &value(&answer, name)["text"]).clone()
    };
    assert_eq!(change("name", r#""two\twords""#), r#""two\twords""#);
    assert_eq!(change("flag", "!flag"), "false");
    assert_eq!(change("scale", "2"), "2");
    assert_eq!(change("small", "256"), "256 is not a value of type uint8");
    assert_eq!(change("values", "name"), "an object of type string is not a value of type int32[]");
    assert_eq!(change("i", "1.5"), "1.5 is not a value of type int32");
    assert_eq!(change("total", "-100"), "-100");
    assert_eq!(value(&debuggee.ask(json!({"Hex": true})), "total")["text"], "0xffffff9c");
    assert_eq!(debuggee.resume("Continue")["Ended"], json!({"Returned": "-79"}));
    debuggee.ask(json!({"Look": -1}));
    let answer = debuggee.ask(json!({"Change": [value(&event, "i")["path"], "0"]}));
    assert_eq!(answer["Declined"], "the past is read-only");
}
