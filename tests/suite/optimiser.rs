//! Optimised code gives what the plain operation gives, at the values where it is likeliest not to.

use std::fmt::Write;

use crate::support::{Folder, run};

#[track_caller]
fn assert_exits_with_100(program: &str) {
    let folder = Folder::with(&[("program.il", program)]);
    for engine in ["interp", "jit"] {
        let outcome =
            run(folder.jitview().args(["run", "--verify", "--engine", engine, "program.il"]));
        assert_eq!(outcome.status, Some(100), "{engine}: {}", outcome.stderr);
    }
}

/// Each division by a constant beside the same division by an argument, which is a real one.
fn division_program() -> String {
    let (mut methods, mut checks) = (String::new(), String::new());
    for (ty, constant, most) in
        [("int32", "ldc.i4", i64::from(i32::MAX)), ("int64", "ldc.i8", i64::MAX)]
    {
        for op in ["div", "rem", "div.un", "rem.un"] {
            let plain = format!("{ty} 'plain {op}'({ty}, {ty})");
            writeln!(methods, ".method static {plain} noinlining {{ ldarg.0 ldarg.1 {op} ret }}")
                .unwrap();
            for divisor in
                [2, 3, 5, 6, 7, 8, 10, 641, 1 << 20, (1 << 30) + 1, most / 2 + 1, most - 1, most]
            {
                let check = format!("void 'check {op} {divisor}'({ty})");
                let compare = format!(
                    "ldarg.0 {constant} {divisor} {op} ldarg.0 {constant} {divisor} call {plain}"
                );
                let method = format!(
                    ".method static {check} noinlining {{ {compare} beq Same ldnull throw Same: ret }}\n"
                );
                if !methods.contains(&method) {
                    methods += &method;
                }
                let last_multiple = most / divisor * divisor;
                for dividend in [0, 1, divisor - 1, divisor, last_multiple - 1, last_multiple, most]
                {
                    for signed in [dividend, -dividend, -dividend - 1] {
                        writeln!(checks, "{constant} {signed} call {check}").unwrap();
                    }
                }
            }
        }
    }
    format!(
        "{methods} .method static int32 Main() nooptimization {{ .entrypoint {checks} ldc.i4 100 ret }}"
    )
}

#[test]
fn division_by_a_constant_is_exact_at_the_edges() {
    assert_exits_with_100(&division_program());
}

#[test]
fn a_caught_exception_gives_back_the_registers_that_the_dropped_frames_saved() {
    assert_exits_with_100(
        ".method static int32 Id(int32) noinlining { ldarg.0 ret }
        .method static void Throws(int32 a, int32 b) noinlining {
            ldarg a call int32 Id(int32) ldarg b call int32 Id(int32) add ldarg a add
            brfalse Done ldnull throw Done: ret }
        .method static void Catches() noinlining {
            .try { ldc.i4.1 ldc.i4.2 call void Throws(int32, int32) leave Done }
            catch object { pop leave Done } Done: ret }
        .method static int32 Main() { .entrypoint
            ldc.i4 60 call int32 Id(int32) ldc.i4 40 call int32 Id(int32)
            call void Catches() add ret }",
    );
}

#[test]
fn the_first_field_of_a_new_struct_is_stored_without_the_rest() {
    assert_exits_with_100(
        ".class value Pair { .field int64 A .field int64 B
            .method instance void .ctor(int64, int64) {
                ldarg.0 ldarg.1 stfld int64 Pair::A ldarg.0 ldarg.2 stfld int64 Pair::B ret } }
        .method static int32 Main() { .entrypoint .locals init (valuetype Pair p)
            ldloca p ldc.i8 99 stfld int64 Pair::B
            ldloca p ldc.i8 1 ldc.i8 2 newobj instance void Pair::.ctor(int64, int64)
            ldfld int64 Pair::A stfld int64 Pair::A
            ldloc p ldfld int64 Pair::A ldloc p ldfld int64 Pair::B add conv.i4 ret }",
    );
}

/// How to get a sequence's length, and an element whose index comes between the two halves.
const SEQUENCES: [(&str, &str, [&str; 2]); 3] = [
    ("int32[]", "ldarg s ldlen conv.i4", ["ldarg s", "ldelem.i4"]),
    (
        "string",
        "ldarg s call instance int32 string::get_Length()",
        ["ldarg s", "call instance char string::get_Chars(int32)"],
    ),
    (
        "valuetype System.Span`1<int32>",
        "ldarga s call instance int32 valuetype System.Span`1<int32>::get_Length()",
        ["ldarga s", "call instance !0& valuetype System.Span`1<int32>::get_Item(int32) ldind.i4"],
    ),
];

/// Loops that stay in range, and ones that just fail to. Each gives how many turns it completed,
/// which must be the same as without optimisation.
fn neighbours_program((ty, length, [before, after]): (&str, &str, [&str; 2])) -> String {
    let less_one = format!("{length} ldc.i4.1 sub");
    let upward = ["ldc.i4.0", "ldc.i4.1", "ldarg n"].into_iter().flat_map(|start| {
        let tests = [(length, "blt"), (length, "ble"), (&less_one, "blt"), (&less_one, "ble")];
        tests.map(|(limit, branch)| (start, limit, branch, 1))
    });
    let downward = [length, &less_one]
        .into_iter()
        .flat_map(|start| ["bge", "bgt"].map(|branch| (start, "ldc.i4.0", branch, -1)));
    let (mut methods, mut checks) = (String::new(), String::new());
    for (number, (start, limit, branch, step)) in upward.chain(downward).enumerate() {
        for offset in -2..=2 {
            let name = |how| format!("int32 '{how} {number} {offset}'({ty} s, int32 n)");
            for how in ["nooptimization", "noinlining"] {
                writeln!(
                    methods,
                    ".method static {} {how} {{ .locals init (int32 i, int32 turns)
                        .try {{ {start} stloc i br Test
                        Body: {before} ldloc i ldc.i4 {offset} add {after} pop
                            ldloc turns ldc.i4.1 add stloc turns ldloc i ldc.i4 {step} add stloc i
                        Test: ldloc i {limit} {branch} Body leave Done }}
                        catch System.IndexOutOfRangeException {{ pop ldloc turns not stloc turns leave Done }}
                        Done: ldloc turns ret }}",
                    name(how)
                )
                .unwrap();
            }
            let [plain, optimised] = ["nooptimization", "noinlining"].map(name);
            let both = format!("ldarg s ldarg n call {plain} ldarg s ldarg n call {optimised}");
            writeln!(checks, "{both} bne.un Wrong").unwrap();
        }
    }
    let make = match ty {
        "int32[]" => "newarr int32".into(),
        "string" => "newarr char newobj instance void string::.ctor(char[])".into(),
        _ => format!("newarr int32 newobj instance void {ty}::.ctor(!0[])"),
    };
    let calls = [0, 1, 2, 5].into_iter().flat_map(|size| {
        [i32::MIN, -1, 0, 2, i32::MAX]
            .map(|n| format!("ldc.i4 {size} {make} ldc.i4 {n} call void Check({ty}, int32)\n"))
    });
    format!(
        "{methods} .method static void Check({ty} s, int32 n) nooptimization {{ {checks} ret Wrong: ldnull throw }}
        .method static int32 Main() nooptimization {{ .entrypoint {} ldc.i4 100 ret }}",
        calls.collect::<String>()
    )
}

#[test]
fn an_index_beside_a_loops_counter_throws_exactly_when_it_is_out_of_range() {
    SEQUENCES.into_iter().for_each(|sequence| assert_exits_with_100(&neighbours_program(sequence)));
}

/// Every pair of tests of one value, the second of which the first may seem to decide.
#[test]
fn a_test_is_decided_by_an_earlier_one_only_where_it_follows() {
    let branches = ["beq", "bne.un", "blt", "bge", "ble.un", "bgt.un"];
    let tests: Vec<_> = (branches.iter())
        .flat_map(|branch| {
            [i32::MIN, -1, 0, 7].map(|constant| format!("ldarg x ldc.i4 {constant} {branch}"))
        })
        .collect();
    let (mut methods, mut checks) = (String::new(), String::new());
    for (number, first) in tests.iter().enumerate() {
        let seconds = tests.iter().enumerate().map(|(bit, second)| {
            format!("{second} Skip{bit} ldloc.0 ldc.i4 {} add stloc.0 Skip{bit}: ", 1 << bit)
        });
        let body = format!(
            ".locals init (int32) {first} Taken ldc.i4.m1 ret
            Taken: {} ldloc.0 ldarg x ldc.i4.3 div ldarg x ldc.i4.4 rem add xor ret",
            seconds.collect::<String>()
        );
        for how in ["nooptimization", "noinlining"] {
            let name = format!("int32 {how}{number}(int32 x)");
            writeln!(methods, ".method static {name} {how} {{ {body} }}").unwrap();
            write!(checks, "ldarg.0 call {name} ").unwrap();
        }
        checks += "bne.un Wrong\n";
    }
    let calls = [i32::MIN, i32::MIN + 1, -2, -1, 0, 1, 6, 7, 8, i32::MAX]
        .map(|x| format!("ldc.i4 {x} call void Check(int32)\n"));
    assert_exits_with_100(&format!(
        "{methods} .method static void Check(int32) nooptimization {{ {checks} ret Wrong: ldnull throw }}
        .method static int32 Main() nooptimization {{ .entrypoint {} ldc.i4 100 ret }}",
        calls.concat()
    ));
}

/// Each way of making -1, taken as a uint32 and added to a pointer that lies that far too low.
#[test]
fn an_unsigned_offset_with_its_top_bit_set_is_not_sign_extended() {
    let values = [
        "ldarg wide conv.i4",
        "ldarg wide conv.i4 ldarg zero add",
        "ldarg zero ldc.i4.1 sub",
        "ldarg ones ldind.i1",
        "ldarg ones ldind.i2",
        "ldarg ones ldind.i4",
        "ldc.i4.m1 stloc i ldarg zero brfalse Set ldc.i4.0 stloc i Set: ldloc i",
    ];
    let (mut methods, mut checks) = (String::new(), String::new());
    for (number, value) in values.iter().enumerate() {
        let name = format!("int32 F{number}(uint8* low, int32* ones, int64 wide, int32 zero)");
        let load = "stloc i ldarg low ldloc i conv.u add ldind.u1 ldloc i add ret";
        writeln!(
            methods,
            ".method static {name} noinlining {{ .locals init (int32 i) {value} {load} }}"
        )
        .unwrap();
        let low = "ldloca target conv.u ldc.i8 0xFFFFFFFF conv.u sub";
        writeln!(
            checks,
            "{low} ldloca ones conv.u ldc.i8 -1 ldc.i4.0 call {name} ldc.i4 41 bne.un Wrong"
        )
        .unwrap();
    }
    assert_exits_with_100(&format!(
        "{methods} .method static int32 Main() nooptimization {{ .entrypoint
            .locals init (int32 target, int32 ones) ldc.i4 42 stloc target ldc.i4.m1 stloc ones
            {checks} ldc.i4 100 ret Wrong: ldnull throw }}"
    ));
}

/// The receiver's box is not what the instruction after the call takes.
#[test]
fn a_constrained_call_boxes_its_receiver_whatever_follows() {
    let followers = [
        "brtrue Right ldc.i4.1 ret Right: ldc.i4 100 ret",
        "brfalse Wrong ldc.i4 100 ret Wrong: ldc.i4.1 ret",
        "ldc.i4 100 mul ret",
    ];
    for follower in followers {
        assert_exits_with_100(&format!(
            ".class sealed Mood extends System.Enum {{ .field specialname rtspecialname int16 value__ }}
            .method static int32 Main() {{ .entrypoint .locals init (valuetype Mood mood)
                ldc.i4.7 stloc mood ldloca mood ldc.i4.7 box Mood
                constrained. Mood callvirt instance bool object::Equals(object) {follower} }}"
        ));
    }
}

#[test]
fn an_empty_struct_inside_another_is_copied_passed_and_checked_for_null() {
    assert_exits_with_100(
        ".class value Nothing { }
        .class value Entry { .field valuetype Nothing Tag .field int32 Number }
        .method static void Take(valuetype Nothing) noinlining { ret }
        .method static int32 Read(valuetype Nothing* source) noinlining {
            .locals init (valuetype Entry entry)
            ldloca entry ldc.i4 60 stfld int32 Entry::Number
            ldloca entry ldarg source ldobj Nothing stfld valuetype Nothing Entry::Tag
            ldloca entry ldfld valuetype Nothing Entry::Tag call void Take(valuetype Nothing)
            ldloca entry ldfld int32 Entry::Number ret }
        .method static int32 Main() { .entrypoint .locals init (valuetype Nothing some, int32 sum)
            ldloca some conv.u call int32 Read(valuetype Nothing*) stloc sum
            .try { ldc.i4.0 conv.u call int32 Read(valuetype Nothing*) pop leave Done }
            catch System.NullReferenceException { pop ldloc sum ldc.i4 40 add stloc sum leave Done }
            Done: ldloc sum ret }",
    );
}

/// In a local and behind a pointer, of numbers and of references, up and down.
#[test]
fn a_struct_is_copied_whole_onto_one_that_it_overlaps() {
    for (ty, boxing, unboxing) in
        [("int64", "conv.i8", "conv.i4"), ("object", "box int32", "unbox.any int32")]
    {
        let set = |row, field, value| {
            format!(
                "ldarg.0 ldflda valuetype Row Both::{row} ldc.i4 {value} {boxing} stfld {ty} Row::{field}\n"
            )
        };
        let fill = set("Low", "A", 10) + &set("Low", "B", 20) + &set("Low", "C", 30);
        let copy = |both, from, to, field| {
            format!(
                "{both} call void Fill(valuetype Both&)
                {both} {both} ldfld valuetype Row Both::{from} stfld valuetype Row Both::{to}
                {both} ldflda valuetype Row Both::{to} ldfld {ty} Row::{field} {unboxing}\n"
            )
        };
        let copies = |both| copy(both, "Low", "High", "C") + &copy(both, "High", "Low", "A");
        assert_exits_with_100(&format!(
            ".class sequential value Row {{ .field {ty} A .field {ty} B .field {ty} C }}
            .class explicit value Both {{ .field [0] valuetype Row Low .field [8] valuetype Row High }}
            .method static void Fill(valuetype Both&) noinlining {{ {fill} ret }}
            .method static int32 Behind(valuetype Both&) noinlining {{ {} add ret }}
            .method static int32 Main() {{ .entrypoint .locals init (valuetype Both both)
                {} add ldloca both call int32 Behind(valuetype Both&) add ret }}",
            copies("ldarg.0"),
            copies("ldloca both"),
        ));
    }
}

#[test]
fn a_load_that_stands_in_for_a_null_check_throws_even_if_it_is_unused() {
    for usage in ["pop ldc.i4.1", ""] {
        assert_exits_with_100(&format!(
            ".class Node {{ .field int32 Size
                .method instance int32 Get() {{ ldarg.0 ldfld int32 Node::Size ret }} }}
            .method static int32 F(class Node) noinlining {{
                ldarg.0 callvirt instance int32 Node::Get() {usage} ret }}
            .method static int32 Main() {{ .entrypoint .locals init (int32)
                .try {{ ldnull call int32 F(class Node) stloc.0 leave Done }}
                catch System.NullReferenceException {{ pop ldc.i4 100 stloc.0 leave Done }}
                Done: ldloc.0 ret }}"
        ));
    }
}

#[test]
fn atomic_exchanges_touch_only_their_own_bytes() {
    let mut checks = String::new();
    for (ty, old, mask) in
        [("int8", -1, 0xFF), ("uint8", 0xFF, 0xFF), ("int16", -1, 0xFFFF), ("int32", -1, -1)]
    {
        let class = "System.Threading.Interlocked";
        checks += &format!(
            "ldc.i8 -1 stloc.0
            ldloca 0 ldc.i4.5 call !!0 {class}::Exchange<{ty}>(!!0&, !!0) ldc.i4 {old} bne.un Wrong
            ldloc.0 ldc.i4 {mask} conv.u8 not ldc.i8 5 or bne.un Wrong\n"
        );
    }
    let compare = "call int64 System.Threading.Interlocked::CompareExchange(int64&, int64, int64)";
    assert_exits_with_100(&format!(
        ".method static int32 Main() {{ .entrypoint .locals init (int64) {checks}
            ldc.i8 1 stloc.0 ldloca 0 ldc.i8 9 ldc.i8 2 {compare} ldloca 0 ldc.i8 98 ldc.i8 1 {compare}
            add ldloc.0 add conv.i4 ret
            Wrong: ldc.i4.1 ret }}"
    ));
}
