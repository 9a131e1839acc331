use super::*;
use crate::listing::CommentLevel;
use crate::view::Section;

/// A project over IL text, with the built-in core library.
#[track_caller]
pub(crate) fn project(text: &str) -> Project {
    let options = LoadOptions { core: Some(Core::Builtin), ..LoadOptions::default() };
    let input = Input::Text { name: "test.il".into(), text: text.into() };
    Project::load(&input, &options).unwrap_or_else(|failure| panic!("{failure}"))
}

fn il_of(text: &str) -> String {
    let project = project(text);
    let mut listing = project.listing(project.find("F")[0], &ViewOptions::default());
    listing.error = None;
    listing.to_text(&[Section::Il], CommentLevel::Off)
}

const SHAPES: &str = "
    .class Geo.Shape {
        .method instance void .ctor() { ret }
        .method static int32 Area(int32) { ldarg.0 ret }
        .method static float64 Area(float64, float64) { ldarg.0 ret }
        .class nested public Part { .method static void '<Area>b__0'() { ret } }
    }
    .class Bag`1<T> {
        .method instance void Add(!T) { ret }
        .method static void Map<U>() { ret }
    }";

#[test]
fn patterns_take_each_common_spelling() {
    let project = project(SHAPES);
    let found = |pattern: &str| {
        project.find(pattern).iter().map(|&key| project.name(key).to_string()).collect::<Vec<_>>()
    };
    let areas = ["Geo.Shape:Area(int):int", "Geo.Shape:Area(double,double):double"];
    for pattern in
        ["Area", "Shape:Area", "Geo.Shape::Area", "Geo.Shape.Area", "Geo*:A?ea", "test!*:Area(*)"]
    {
        assert_eq!(found(pattern), areas, "{pattern}");
    }
    assert_eq!(found("Area(double, double)"), areas[1..]);
    assert_eq!(
        found("Shape..ctor Shape/Part:*"),
        ["Geo.Shape:.ctor():this", "Geo.Shape+Part:<Area>b__0()"]
    );
    assert!(found("hape:Area Are area Bag<int,int>:Add Area<int>").is_empty());
    for method in project.methods() {
        assert_eq!(project.find(&method.name), [method.key], "{}", method.name);
    }
}

#[test]
fn type_arguments_choose_an_instance_and_an_open_method_is_shown_at_a_default() {
    let project = project(SHAPES);
    let shown = |pattern| {
        project.types.method_name(project.method_id(project.find(pattern)[0])).to_string()
    };
    assert_eq!(shown("Bag:Add"), "Bag`1[int]:Add(int):this");
    assert_eq!(
        shown("Bag<Bag<string[]>>:Add"),
        "Bag`1[Bag`1[System.String[]]]:Add(Bag`1[System.String[]]):this"
    );
    assert_eq!(shown("Bag`1[long]:Map[Shape]"), "Bag`1[long]:Map[Geo.Shape]()");
}

#[test]
fn the_nearest_name_comes_first() {
    let project = project(SHAPES);
    assert_eq!(&**project.name(project.nearest("Shape:Aera")[0]), "Geo.Shape:Area(int):int");
}

#[test]
fn blocks_nest_by_their_ranges_and_a_filter_comes_before_its_handler() {
    let text = il_of(
        ".method static void F(int32 n) {
            .locals init (float64 x, int32& pinned)
            ldc.r8 -0.0  stloc.0  ldarg n  switch (A, End)
            A: .try { .try { leave.s End } filter { pop ldc.i4.1 endfilter } { pop leave.s End } }
            finally { ldstr \"a\\n\\033\" pop endfinally }
            End: ret .emitbyte 0xA6 .emitbyte 0x20
        }",
    );
    insta::assert_snapshot!(text, @r#"
    ; IL for method <Module>:F(int)
    {
      // Code size       46 (0x2e)
      .maxstack  8
      .locals init (float64 V_0, //x
                    int32& pinned V_1)
      IL_0000:  ldc.r8     -0.0
      IL_0009:  stloc.0    // x
      IL_000a:  ldarg      n
      IL_000e:  switch     (
                  IL_001b, // 0
                  IL_002b) // 1
      .try
      {
        .try
        {
          A:
          IL_001b:  leave.s    IL_002b
        }
        filter
        {
          IL_001d:  pop
          IL_001e:  ldc.i4.1
          IL_001f:  endfilter
        }  // end filter
        {  // handler
          IL_0021:  pop
          IL_0022:  leave.s    IL_002b
        }
      }
      finally
      {
        IL_0024:  ldstr      "a\n\u001b"
        IL_0029:  pop
        IL_002a:  endfinally
      }
      End:
      IL_002b:  ret
      IL_002c:  <unknown 0xA6>
      IL_002d:  ldc.i4     <cut short>
    }
    "#);
}

#[test]
fn printed_operands_assemble_to_the_same_text() {
    let operands = [
        "call       instance !0 C`1<int32[0...,2...5]>::'<Get>'<!!U>(!!0&, native uint*)",
        "ldtoken    field int32 modreq(System.Volatile) C`1<string>::x",
        "calli      unmanaged cdecl void (method instance bool *(object))",
        "call       vararg void Print(string, ..., float64)",
    ];
    let text = il_of(&format!(".method static void F<U>() {{ {} }}", operands.join("\n")));
    for operand in operands {
        assert!(text.contains(operand), "{operand}\n{text}");
    }
}

#[test]
fn a_body_that_does_not_assemble_is_shown_as_written_with_its_reason() {
    let project = project(".method static void F() {\n  bogus 1\n}");
    let listing = project.listing(project.find("F")[0], &ViewOptions::default());
    assert_eq!(listing.error(), Some("line 2: unknown instruction `bogus`"));
    assert_eq!(listing.il[1].text, "  bogus 1");
}

#[test]
fn an_invalid_method_keeps_its_stack_types_and_a_bad_join_names_both_paths() {
    let project =
        project(".method static void F(bool b) {\nldarg.0\nbrtrue J\nldstr \"s\"\nJ: ret\n}");
    let key = project.find("F")[0];
    let listing = project.listing(key, &ViewOptions::default());
    let branch = listing.il.iter().flat_map(|line| &line.instruction).nth(1).unwrap();
    assert_eq!((branch.stack.clone(), branch.source_line), (Some(vec!["int32".into()]), Some(3)));
    let notes = &project.method_diagnostics(key)[0].notes;
    assert_eq!(
        *notes,
        ["stack on the path from line 3: empty", "stack on the path from line 4: [string]"]
    );
}

#[test]
fn a_misspelt_member_or_class_is_a_warning_with_the_likely_word() {
    let project = project(
        ".class Tool { .method static void Run() { call void Tool::Rnu() call void Tooll::Run() 
        ldnull call void Tool::Run(bool[]) ret } }",
    );
    let diagnostics = project.method_diagnostics(project.find("Run")[0]);
    let brief: Vec<_> = diagnostics
        .iter()
        .map(|it| format!("{}: {}; {}", it.severity, it.message, it.notes[0]))
        .collect();
    assert_eq!(
        brief,
        [
            "warning: Tool has no method `Rnu`; did you mean `Run`?",
            "warning: no assembly defines the class Tooll; did you mean `Tool`?",
            "warning: Tool has no method `Run` with this signature; it has Tool:Run()",
        ]
    );
}

#[test]
fn cecil_names_generic_parameters_bare_and_never_says_instance() {
    let text = il_of(
        ".method static string F<T>(T x) { ldarg.0 box T call System.String System.Object::ToString() ret }",
    );
    assert!(
        text.contains("box        !!T")
            && text.contains("call       instance string System.Object::ToString()"),
        "{text}"
    );
}
