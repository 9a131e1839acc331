use super::*;
use crate::metadata::{
    Clause, ClauseKind, Image, MethodSig, Primitive, Table, Token, TypeSig, flags,
};

/// Has one include, and knows one external struct.
struct TestHost;

impl Host for TestHost {
    fn read_include(&self, path: &Path) -> io::Result<String> {
        match path.to_str() {
            Some("body.il") => Ok("ldc.i4 VALUE\nret".into()),
            Some("cycle.il") => Ok("#include \"cycle.il\"".into()),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn is_instance_method(&self, _path: &[&str], _name: &str, _parameters: usize) -> bool {
        false
    }

    fn find_type(&self, _assembly: Option<&str>, path: &[&str]) -> Option<ExternalType> {
        (path == ["System.Guid"]).then_some(ExternalType { assembly: None, is_value_type: true })
    }
}

fn outcome(text: &str) -> Result<(Vec<u8>, SourceMap), Vec<Diagnostic>> {
    assemble(Path::new("test.il"), text, &TestHost).outcome
}

fn errors(text: &str) -> Vec<Diagnostic> {
    let all = outcome(text).map_or_else(|all| all, |(_, map)| map.diagnostics());
    all.into_iter().filter(Diagnostic::is_error).collect()
}

/// The image of IL text that must have no error. A `.method` alone will do.
#[track_caller]
pub(crate) fn image(text: &str) -> Image {
    let errors: Vec<_> = errors(text).iter().map(Diagnostic::to_string).collect();
    assert!(errors.is_empty(), "{}", errors.join("\n"));
    Image::parse(outcome(text).ok().unwrap().0).unwrap()
}

fn body_with(statements: &str) -> String {
    format!(".method static void F(int32 a, int32 b) {{\n{statements}\n}}")
}

const FIRST_METHOD: Token = Token::new(Table::MethodDef, 1);

fn code(statements: &str) -> Vec<u8> {
    let image = image(&body_with(statements));
    image.method_body(image.method(FIRST_METHOD).rva).unwrap().code.to_vec()
}

/// Each error as `line: message (note)`.
fn report(text: &str) -> Vec<String> {
    let brief = |error: Diagnostic| {
        let notes: String = error.notes.iter().map(|note| format!(" ({note})")).collect();
        format!("{}: {}{notes}", error.location.unwrap().line, error.message)
    };
    errors(text).into_iter().map(brief).collect()
}

#[test]
fn a_bare_number_is_a_value_and_one_inside_a_float_keyword_is_bits() {
    let single =
        |operand| f32::from_le_bytes(code(&format!("ldc.r4 {operand}"))[1..].try_into().unwrap());
    assert_eq!(
        ["0x64", "1.", ".25", "-1e2", "float32(1.0)"].map(single),
        [100.0, 1.0, 0.25, -100.0, 1.0]
    );
    assert_eq!(single("float32(100)").to_bits(), 100);
    assert_eq!(["(00 00 80 7F)", "inf", "1.#INF", "Infinity"].map(single), [f32::INFINITY; 4]);
    assert!(single("-nan(ind)").is_nan() && single("-0.0").is_sign_negative());
}

#[test]
fn integers_may_be_spelt_unsigned_but_must_fit() {
    for minus_five in ["-5", "4294967291", "0xFFFFFFFFFFFFFFFB"] {
        assert_eq!(code(&format!("ldc.i4 {minus_five}")), [0x20, 0xFB, 0xFF, 0xFF, 0xFF]);
    }
    assert_eq!(code("ldc.i4.s 0xfffffffb ldc.i4.s 0xFB"), [0x1F, 0xFB, 0x1F, 0xFB]);
    assert_eq!(report(&body_with("ldc.i4.s 300")), ["2: 300 does not fit in 8 bits"]);
}

#[test]
fn branches_count_from_the_next_instruction() {
    assert_eq!(
        code("A: br.s A  br.s 1  switch (A, B) B: switch ()"),
        [
            0x2B, 0xFE, 0x2B, 1, 0x45, 2, 0, 0, 0, 0xEF, 0xFF, 0xFF, 0xFF, 0, 0, 0, 0, 0x45, 0, 0,
            0, 0
        ]
    );
}

#[test]
fn a_name_means_the_innermost_local_or_the_argument() {
    let statements =
        ".locals (int32 x) { .locals (int64 x) ldloc.s x } ldloc.s x ldarg.s b ldloc.s V_1";
    assert_eq!(code(statements), [0x11, 1, 0x11, 0, 0x0E, 1, 0x11, 1]);
}

#[test]
fn inner_clauses_come_first() {
    let image = image(&body_with(".try { .try { nop } fault { nop } } filter { nop } { nop } ret"));
    let clauses = image.method_body(image.method(FIRST_METHOD).rva).unwrap().clauses;
    assert_eq!(
        clauses,
        [
            Clause { kind: ClauseKind::Fault, protected: 0..1, handler: 1..2 },
            Clause { kind: ClauseKind::Filter(2), protected: 0..2, handler: 3..4 },
        ]
    );
}

#[test]
fn a_type_without_its_keyword_is_looked_up_and_framework_names_become_primitives() {
    let image = image(
        ".method static System.Int32 F([mscorlib]System.Guid, Unknown, class System.String) { ret }",
    );
    let signature = MethodSig::decode(image.method(FIRST_METHOD).signature).unwrap();
    assert_eq!(signature.result, TypeSig::Primitive(Primitive::Int32));
    assert!(matches!(
        signature.params[..],
        [
            TypeSig::Named { is_value_type: true, .. },
            TypeSig::Named { is_value_type: false, .. },
            TypeSig::Primitive(Primitive::String),
        ]
    ));
}

#[test]
fn a_method_cut_from_a_generic_class_gets_the_class_back() {
    let image =
        image(".method instance !T Same(!T x) { ldarg x ret } // end of method Box`1::Same");
    let class = image.owner_of(FIRST_METHOD);
    assert_eq!(image.type_def(class).name, "Box`1");
    assert_eq!(image.generic_params(class).map(|param| param.name).collect::<Vec<_>>(), ["T"]);
}

#[test]
fn a_reopened_class_keeps_its_members_together() {
    let image = image(
        ".namespace N { .class A { .field int32 x } .class B { .field int32 y } } .class N.A { .field int32 z }",
    );
    let fields =
        image.fields_of(Token::new(Table::TypeDef, 2)).map(|field| image.field(field).name);
    assert_eq!(fields.collect::<Vec<_>>(), ["x", "z"]);
}

#[test]
fn a_spelt_out_attribute_gives_the_bytes_of_its_value() {
    let image = image(&body_with(
        ".custom instance void A::.ctor(string) = { string('hi') property bool P = bool(true) } ret",
    ));
    assert_eq!(image.attribute(FIRST_METHOD, "A").unwrap(), b"\x01\0\x02hi\x01\0\x54\x02\x01P\x01");
}

#[test]
fn macros_conditions_includes_and_aliases() {
    let text = "#define VALUE \"7\"\n#ifdef VALUE\n#ifndef VALUE\nnonsense\n#endif\n.typedef int32 as I\n#else\nnonsense\n#endif
        .method static I F() {\n#include \"body.il\"\n}";
    let image = image(text);
    assert_eq!(
        image.method_body(image.method(FIRST_METHOD).rva).unwrap().code,
        [0x20, 7, 0, 0, 0, 0x2A]
    );
    assert_eq!(image.method(FIRST_METHOD).signature, [0, 0, Primitive::Int32 as u8]);
}

#[test]
fn notes_attach_to_the_instruction_beside_or_below_them() {
    let text = body_with(
        "nop //! beside\n//! above\n//! stacked\nL: //! label\nnop // plain\nret\n//! last",
    );
    let (_, map) = outcome(&text).ok().unwrap();
    let notes: Vec<_> =
        map.methods[0].notes.iter().map(|(offset, note)| (*offset, note.as_str())).collect();
    assert_eq!(notes, [(0, "beside"), (1, "above"), (1, "stacked"), (1, "label"), (2, "last")]);
}

#[test]
fn lines_are_counted_under_every_line_end() {
    for end in ["\n", "\r\n", "\r"] {
        assert_eq!(
            report(&body_with("// a comment\nnop\nbogus").replace('\n', end)),
            ["4: unknown instruction `bogus`"]
        );
    }
}

#[test]
fn every_fault_of_a_body_is_reported_and_costs_only_that_method() {
    let text = body_with(
        "lcd.i4 1\nldc.i4\nldarg c\nbr Nowhere\nldstr \"open\nldloc.7\ncall void G(\nret",
    ) + "\n.method static void G() { ret }";
    assert_eq!(
        report(&text),
        [
            "2: unknown instruction `lcd.i4` (did you mean `ldc.i4`?)",
            "3: expected an integer of at most 64 bits, found `ldarg`",
            "4: no argument is named `c` (the arguments are: a, b)",
            "5: no label is named `Nowhere`",
            "6: expected a string in double quotes, found a quotation that is never closed",
            "7: unknown instruction `ldloc.7` (did you mean `ldloc 7`?)",
            "8: expected `,` or `)`, found `}`",
        ]
    );
    let (_, map) = outcome(&text).ok().unwrap();
    assert_eq!(map.methods.iter().map(MethodSource::is_broken).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn a_fault_outside_a_body_refuses_the_file_but_the_rest_is_still_read() {
    let text = ".class pubic C {\n.feild int32 x\n.method statc void F() {\nbogus\n}\n.method static int G() { ret }\n}";
    assert!(outcome(text).is_err());
    assert_eq!(
        report(text),
        [
            "1: unknown keyword `pubic` (did you mean `public`?)",
            "2: `.feild` is not a directive of a class (did you mean `.field`?)",
            "3: unknown keyword `statc` (did you mean `static`?)",
            "4: unknown instruction `bogus`",
            "6: no type is named `int` (did you mean `int32`?)",
        ]
    );
}

#[test]
fn a_missing_brace_is_blamed_on_its_method() {
    let text = ".class C {\n.method static void F() {\nret\n.method static void G() { ret }\n}";
    assert_eq!(report(text), ["2: no `}` closes this `{`"]);
}

#[test]
fn text_of_another_kind_gets_one_message() {
    assert_eq!(
        report(" // nothing"),
        ["1: there is no IL here: the text is empty or all comments"]
    );
    assert!(
        report("{\n.maxstack 1\nIL_0000: ret\n}")[0]
            .starts_with("1: this is a method's body without its signature")
    );
    assert!(report("class C { }")[0].starts_with("1: this is not IL"));
}

#[test]
fn what_would_never_end_is_refused_with_its_limit() {
    let many = |text: &str| text.repeat(100_000);
    let doubling: String = (0..40).map(|n| format!("#define M{} \"M{n} M{n}\"\n", n + 1)).collect();
    let aliases: String =
        (0..40).map(|n| format!(".typedef class P<T{n}, T{n}> as T{}\n", n + 1)).collect();
    for (text, limit) in [
        (body_with(&many("{")), "nests more than 200 deep"),
        (body_with(&many(".try {")), "nests more than 200 deep"),
        (many(".class C {"), "nests more than 200 deep"),
        (body_with(&format!("box {}", many("class L<"))), "nests more than 200 deep"),
        (body_with(&format!("box {}", many("method "))), "nests more than 200 deep"),
        (body_with(&format!("box int32{}", many("[]"))), "nests more than 128 deep"),
        (body_with(&many("bogus\n.x\n")), "stopping after 500 errors"),
        ("#include \"cycle.il\"".into(), "includes nest more than 32 deep"),
        (doubling + "M30", "macros expand to more than"),
        (format!(".namespace {} {{ .class C {{}} }}", many("a")), "longer than 2048 bytes"),
        (format!(".class C<{}T> {{}}", many("T,")), "1024 generic parameters"),
        (body_with(".locals ([65000] int32)").repeat(16), "skip over"),
        (aliases, "an alias may stand for at most"),
        (".data int64 [999999999999]".into(), "the limit for static data"),
    ] {
        assert!(report(&text).iter().any(|error| error.contains(limit)), "{limit}");
    }
}

#[test]
fn damaged_text_never_panics_and_what_is_accepted_is_an_image() {
    let words: Vec<_> =
        include_str!("../../samples/dispatch.il").split_inclusive([' ', '(', ':']).collect();
    let strays = [
        "{", "}", "(", ")", "<", ">", "[", "]", "'", "\"", "\\", "-", "=", "!", "::", ".try ",
        ".custom ", "é",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let mut damaged = words.clone();
        for _ in 0..random.usize(1..6) {
            let replacements =
                [random.choice(strays), random.choice(words.iter().copied()), Some("")];
            damaged[random.usize(..words.len())] = random.choice(replacements).flatten().unwrap();
        }
        match outcome(&damaged.concat()) {
            Ok((bytes, _)) => assert!(Image::parse(bytes).is_ok()),
            Err(diagnostics) => assert!(diagnostics.iter().any(Diagnostic::is_error)),
        }
    }
}

#[test]
fn the_slips_of_monodis_are_taken_as_meant() {
    let image = image(
        ".class C<T> { .method instance !T Get() cil managed agressive-inlining { ret }
        .property !(null) P() { .get instance default !(null) C::Get() } }",
    );
    assert_eq!(image.method(FIRST_METHOD).impl_flags, flags::method_impl::AGGRESSIVE_INLINING);
}

#[test]
fn a_misspelt_type_in_a_body_costs_only_its_method() {
    let (_, map) = outcome(&body_with(".locals (long x) ret")).ok().unwrap();
    assert_eq!(map.methods[0].first_error().unwrap().notes, ["did you mean `int64`?"]);
}

#[test]
fn a_name_like_a_keyword_is_not_blamed_for_another_fault() {
    assert_eq!(
        report(".method void Final(int32 manager) cil manged { ret }"),
        ["1: unknown keyword `manged` (did you mean `managed`?)"]
    );
}
