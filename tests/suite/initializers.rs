//! When `run` calls the module initializers of a program and of its references.

use crate::running::ENGINES;
use crate::support::{Folder, dotnet, stdout_of};

const PRINT: &str = "call void [System.Console]System.Console::WriteLine(string)";
const HEADER: &str = ".assembly extern System.Runtime {} .assembly extern System.Console {}";

/// A library's name, how a method of the program uses it, and whether that runs its initializer.
const USES: [(&str, &str, bool); 9] = [
    ("Untaken", "ldsfld bool P::no brfalse over call void [Untaken]C::M() over:", true),
    ("Static", "ldsfld int32 [Static]C::shared pop", true),
    ("Field", "ldsfld bool P::no brfalse over ldnull ldfld int32 [Field]C::own pop over:", false),
    ("Token", "ldtoken [Token]C pop", true),
    ("Cast", "ldnull isinst [Cast]C pop", false),
    ("Array", "ldc.i4.1 newarr [Array]C pop", false),
    ("Base", "call void Derived::M()", true),
    ("Argument", "call void P::Generic<class [Argument]C>()", true),
    ("Failing", "call void [Failing]C::M()", true),
];

fn library(name: &str) -> String {
    let end = if name == "Failing" { "ldnull throw" } else { "ret" };
    format!(
        r#"{HEADER} .assembly {name} {{}}
        .method static specialname rtspecialname void .cctor() {{ ldstr "init {name}" {PRINT} {end} }}
        .class public C extends [System.Runtime]System.Object {{
          .field public static int32 shared
          .field public int32 own
          .method public static void M() {{ ret }}
        }}"#
    )
}

/// Leaves `main.dll` and its references in a folder, and gives what the program should print.
fn build() -> (Folder, String) {
    let folder = Folder::with(&[]);
    let assemble = |name: &str, il: String| {
        let source = format!("{name}.il");
        std::fs::write(folder.path(&source), il).unwrap();
        stdout_of(folder.jitview().args(["assemble", &source, "-o", &format!("{name}.dll")]));
    };
    let mut references = String::new();
    let mut methods = String::new();
    let mut calls = String::new();
    let mut expected = String::from("init main\n");
    for (name, il, initializes) in USES {
        assemble(name, library(name));
        references += &format!(".assembly extern {name} {{}}\n");
        methods += &format!(
            ".method static void {name}() noinlining {{ ldstr \"{name}\" {PRINT} {il} ret }}\n"
        );
        if initializes {
            expected += &format!("init {name}\n");
        }
        // The second call runs no initializer, but fails again if the first did.
        for turn in 0..2 {
            calls += &format!(
                r#".try {{ call void P::{name}() leave {name}{turn} }}
                catch [System.Runtime]System.TypeInitializationException {{
                  pop ldstr "failed" {PRINT} leave {name}{turn}
                }}
                {name}{turn}: "#
            );
            expected += if name == "Failing" { "failed" } else { name };
            expected += "\n";
        }
    }
    let main = format!(
        r#"{HEADER} {references} .assembly main {{}}
        .method static specialname rtspecialname void .cctor() {{ ldstr "init main" {PRINT} ret }}
        .class Derived extends [Base]C {{ .method public static void M() noinlining {{ ret }} }}
        .class P extends [System.Runtime]System.Object {{
          .field static bool no
          .method static void Generic<T>() {{ ret }}
          {methods}
          .method static void Main() {{ .entrypoint {calls} ret }}
        }}"#
    );
    assemble("main", main);
    (folder, expected)
}

#[test]
fn a_module_is_initialised_before_the_first_method_that_needs_it() {
    let (folder, expected) = build();
    for engine in ENGINES {
        let output = stdout_of(folder.jitview().args(["run", "main.dll"]).args(*engine));
        assert_eq!(output, expected, "{engine:?}");
    }
}

#[test]
#[ignore = "needs DOTNET_ROOT"]
fn dotnet_initialises_modules_in_that_order_too() {
    let (folder, expected) = build();
    assert_eq!(stdout_of(dotnet().arg(folder.path("main.dll"))), expected);
}

#[test]
fn a_module_that_only_an_inlined_method_needs_is_initialised() {
    let main = format!(
        r#"{HEADER} .assembly extern Lib {{}}
        .method static int32 Small() {{ ldsfld int32 [Lib]C::shared ret }}
        .method static int32 Main() {{ .entrypoint call int32 Small() ret }}"#
    );
    let folder = Folder::with(&[("Lib.il", &library("Lib")), ("main.il", &main)]);
    stdout_of(folder.jitview().args(["assemble", "Lib.il", "-o", "Lib.dll"]));
    for engine in ENGINES {
        let output = stdout_of(folder.jitview().args(["run", "main.il"]).args(*engine));
        assert_eq!(output, "init Lib\n", "{engine:?}");
    }
}
