//! IL text that is as large or as deep as asked. The benchmark of limits uses it too.

pub struct Shape {
    pub name: &'static str,
    /// The size at which the benchmark tries it, beside a tenth of that.
    pub size: usize,
    pub text: fn(usize) -> String,
}

fn each(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(", ")
}

fn main_with(body: &str) -> String {
    format!(
        ".method static int32 Next(int32) noinlining {{ ldarg.0 ret }}
        .method static int32 Same(int32) {{ ldarg.0 ret }}
        .method static int32 F(int32 n, int32[] a) {{ .maxstack 65535\n{body} }}"
    )
}

/// `count` locals that stay live while `step` runs twice as many times.
fn live_across(count: usize, step: &str) -> String {
    main_with(&format!(
        ".locals init ({}) {} {} ldarg.0 {} ret",
        list(count, |_| "int32".into()),
        each(count, |i| format!("ldarg.0 call int32 Next(int32) stloc {i}\n")),
        step.repeat(2 * count),
        each(count, |i| format!("ldloc {i} add\n")),
    ))
}

const fn shape(name: &'static str, size: usize, text: fn(usize) -> String) -> Shape {
    Shape { name, size, text }
}

/// Each is past a limit, or has no meaning, and must be refused with these words.
pub const REFUSED: &[(Shape, &str)] = &[
    (
        shape("nested scopes", 100_000, |n| {
            main_with(&format!("{} ldarg.0 ret {}", "{".repeat(n), "}".repeat(n)))
        }),
        "200",
    ),
    (
        shape("nested classes", 100_000, |n| ".class nested public C {".repeat(n) + &"}".repeat(n)),
        "200",
    ),
    (
        shape("nested type arguments", 100_000, |n| {
            format!(
                ".class G`1<T> {{}} .method static void F({}int32{}) {{ ret }}",
                "class G`1<".repeat(n),
                ">".repeat(n)
            )
        }),
        "nest",
    ),
    (
        shape("arrays of arrays", 100_000, |n| {
            format!(".method static void F(int32{}) {{ ret }}", "[]".repeat(n))
        }),
        "128",
    ),
    (
        shape("thousands of instructions in one method", 2_000, |n| {
            main_with(&("nop\n".repeat(1000 * n) + "ldarg.0 ret"))
        }),
        "limit",
    ),
    (
        shape("a struct that contains itself", 1, |_| {
            ".class value S { .field valuetype S s } .method static void F(valuetype S) { ret }"
                .into()
        }),
        "contains or extends itself",
    ),
    (
        shape("a class that extends itself", 1, |_| {
            ".class A extends B { .field int32 x } .class B extends A {}
        .method static int32 F(class A) { ldarg.0 ldfld int32 A::x ret }"
                .into()
        }),
        "contains or extends itself",
    ),
    (
        shape("a generic struct that expands for ever", 1, |_| {
            ".class value S`1<T> { .field valuetype S`1<valuetype S`1<!T>> next }
        .method static void F(valuetype S`1<int32>) { ret }"
                .into()
        }),
        "nests more than",
    ),
    (
        shape("a chain of base classes", 100_000, |n| {
            each(n, |i| format!(".class C{i} extends C{} {{ .field int32 x }}\n", i + 1))
                + &format!(
                    ".class C{n} {{}} .method static int32 F(class C0) {{ ldarg.0 ldfld int32 C0::x ret }}"
                )
        }),
        "nests more than",
    ),
    (
        shape("structs that double at each level", 200, |n| {
            each(n, |i| {
                format!(
                    ".class value S{i} {{ .field valuetype S{0} a .field valuetype S{0} b }}\n",
                    i + 1
                )
            }) + &format!(
                ".class value S{n} {{ .field object o }} .method static void F(valuetype S0) {{ ret }}"
            )
        }),
        "references",
    ),
    (
        shape("macros that double at each level", 30, |n| {
            each(n, |i| format!("#define M{i} \"M{0} M{0}\"\n", i + 1))
                + &format!("#define M{n} \"nop\"\n.method static void F() {{ M0 ret }}")
        }),
        "macro",
    ),
    (
        shape("a deep stack through many blocks", 50_000, |n| {
            main_with(
                &("ldarg.0\n".repeat(n)
                    + &each(n, |i| format!("br L{i} L{i}:\n"))
                    + &"add\n".repeat(n - 1)
                    + "ret"),
            )
        }),
        "limit",
    ),
    (
        shape("pairs of overloads in a generic class", 15_000, |n| {
            let overload = |i: usize| format!(".method static void M(class T{i}) {{ ret }}\n");
            format!(
                ".method static void F() {{ ldnull call void class C`1<int32>::M(class T0) ret }} .class C`1<T> {{ {} }}",
                each(2 * n, overload)
            )
        }),
        "1000 overloads",
    ),
    (shape("an include cycle", 1, |_| "#include \"input.il\"\n".into()), "include"),
    (shape("an empty file", 1, |_| String::new()), "no IL"),
];

/// Each is large but within the limits, and must compile.
pub const ACCEPTED: &[Shape] = &[
    shape("calls in one expression", 200_000, |n| {
        main_with(&format!("ldarg.0 {} ret", "call int32 Next(int32)\n".repeat(n)))
    }),
    shape("inlined calls in one expression", 200_000, |n| {
        main_with(&format!("ldarg.0 {} ret", "call int32 Same(int32)\n".repeat(n)))
    }),
    shape("additions in one expression", 140_000, |n| {
        main_with(&format!("ldarg.0 {} ret", "ldarg.0 add\n".repeat(n)))
    }),
    shape("values on the stack", 60_000, |n| {
        main_with(&format!(
            "{} {} ret",
            "ldarg.0 call int32 Next(int32)\n".repeat(n),
            "add\n".repeat(n - 1)
        ))
    }),
    shape("branches", 45_000, |n| {
        main_with(
            &(each(n, |i| {
                format!(
                    "ldarg.0 ldc.i4 {i} bne.un L{i} ldarg.0 call int32 Next(int32) starg 0 L{i}:\n"
                )
            }) + "ldarg.0 ret"),
        )
    }),
    shape("branches to one place", 50_000, |n| {
        main_with(
            &(each(n, |i| format!("ldarg.0 ldc.i4 {i} beq End\n"))
                + "ldc.i4.0 starg 0 End: ldarg.0 ret"),
        )
    }),
    shape("cases of a switch", 50_000, |n| {
        main_with(&format!(
            "ldarg.0 switch ({}) {}",
            list(n, |i| format!("L{i}")),
            each(n, |i| format!("L{i}: ldc.i4 {i} ret\n"))
        ))
    }),
    shape("loops in a row", 20_000, |n| {
        main_with(
            &(each(n, |i| format!("L{i}: ldarg.1 ldarg.0 ldelem.i4 dup starg 0 brtrue L{i}\n"))
                + "ldarg.0 ret"),
        )
    }),
    shape("loops inside loops", 20_000, |n| {
        main_with(
            &(each(n, |i| format!("L{i}: ldarg.0 call int32 Next(int32) starg 0\n"))
                + &each(n, |i| format!("ldarg.0 ldc.i4 {i} beq L{}\n", n - 1 - i))
                + "ldarg.0 ret"),
        )
    }),
    shape("loops that overlap", 20_000, |n| {
        let jump = |i: usize| {
            format!("L{i}: ldarg.0 ldc.i4 {i} beq L{} ldarg.0 ldc.i4.1 add starg 0\n", i * 7919 % n)
        };
        main_with(&(each(n, jump) + "ldarg.0 ret"))
    }),
    shape("try blocks in a row", 20_000, |n| {
        main_with(
            &(each(n, |i| {
                format!(
                    ".try {{ ldarg.0 call int32 Next(int32) starg 0 leave L{i} }} catch object {{ pop leave L{i} }} L{i}:\n"
                )
            }) + "ldarg.0 ret"),
        )
    }),
    shape("finally blocks in a row", 20_000, |n| {
        main_with(
            &(each(n, |i| {
                format!(
                    ".try {{ leave L{i} }} finally {{ ldarg.0 call int32 Next(int32) starg 0 endfinally }} L{i}:\n"
                )
            }) + "ldarg.0 ret"),
        )
    }),
    shape("locals, all live at once", 50_000, |n| {
        main_with(&format!(
            ".locals init ({}) {} ldarg.0 {} ret",
            list(n, |_| "int32".into()),
            each(n, |i| format!("ldarg.0 call int32 Next(int32) stloc {i}\n")),
            each(n, |i| format!("ldloc {i} add\n"))
        ))
    }),
    shape("locals and casts", 20_000, |n| live_across(n, "ldarg.1 castclass string starg 1\n")),
    shape("locals and inlined branches", 20_000, |n| {
        live_across(n, "ldarg.0 call int32 Sign(int32) starg 0\n")
            + ".method static int32 Sign(int32) { ldarg.0 brtrue.s set ldarg.0 ret set: ldc.i4.1 ret }"
    }),
    shape("locals and branches", 20_000, |n| {
        main_with(&format!(
            ".locals init ({}) {} ldarg.0 {} ret",
            list(n, |_| "int32".into()),
            each(n, |i| format!("ldarg.0 ldc.i4 {i} beq L{i} ldarg.0 stloc {i} L{i}:\n")),
            each(n, |i| format!("ldloc {i} add\n"))
        ))
    }),
    shape("arguments", 50_000, |n| {
        let signature = format!("int32 G({})", list(n, |_| "int32".into()));
        format!(".method static {signature} {{ ldarg {} ret }}\n", n - 1)
            + &main_with(&format!("{} call {signature} ret", "ldarg.0\n".repeat(n)))
    }),
    shape("methods that call each other", 50_000, |n| {
        each(n, |i| {
            format!(
                ".method static void M{i}() noinlining {{ call void M{}() ret }}\n",
                (i + 1) % n
            )
        })
    }),
    shape("classes", 50_000, |n| {
        each(n, |i| {
            format!(
                ".class C{i} {{ .method static object M(object) {{ ldarg.0 isinst C{} ret }} }}\n",
                (i + 1) % n
            )
        })
    }),
    shape("fields of one class", 50_000, |n| {
        format!(
            ".class C {{ {} .method instance void M() {{ {} ret }} }}",
            each(n, |i| format!(".field int32 f{i}\n")),
            each(n, |i| format!("ldarg.0 ldc.i4.1 stfld int32 C::f{i}\n"))
        )
    }),
    shape("overridden methods of one class", 20_000, |n| {
        let methods =
            each(n, |i| format!(".method public virtual instance void M{i}() {{ ret }}\n"));
        format!(
            ".class A {{ {methods} }} .class B extends A {{ {methods} }} .method static void F(class B) {{ ldarg.0 callvirt instance void B::M0() ret }}"
        )
    }),
    shape("blocks in a RyuJIT listing", 50_000, |n| {
        let block = |i: usize| {
            format!(
                "G_M000_IG{i:02}:\n  mov rax, 0x7F00{i:08X}\n  call [rax]\n  jne G_M000_IG{:02}\n",
                i * 7919 % n
            )
        };
        "; Assembly listing for method C:M() (FullOpts)\n".to_owned() + &each(n, block)
    }),
    shape("methods in a RyuJIT listing", 50_000, |n| {
        "; Assembly listing for method C:M() (FullOpts)\nG_M000_IG01:\n  ret\n; Total bytes of code 1\n".repeat(n)
    }),
    shape("characters in a string", 4_000_000, |n| {
        format!(".method static string F() {{ ldstr \"{}\" ret }}", "x".repeat(n))
    }),
    shape("a generic method that calls a larger instance", 1, |_| {
        ".class value W`1<T> { .field !T x } .method static void F<T>() { call void F<valuetype W`1<!!T>>() ret }".into()
    }),
    shape("an interface that extends a larger instance", 1, |_| {
        ".class interface abstract I`1<+T> implements class I`1<class I`1<!T>>, class I`1<!T[]> {} .class sealed C implements class I`1<object> {}
        .method static object F(class C) { ldarg.0 castclass class I`1<string> ret }".into()
    }),
];
