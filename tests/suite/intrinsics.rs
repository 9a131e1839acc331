//! The intrinsics of an installed core library, whose IL is often only a placeholder.

use serde_json::Value;

use crate::corpus::json_methods;
use crate::support::Folder;

const SOURCE: &str = "
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;
static class C {
    static int Search(ReadOnlySpan<char> text) => text.IndexOf(';') + 7;
    static bool Accelerated() => Vector256.IsHardwareAccelerated || Popcnt.X64.IsSupported;
    static bool Holds() => Vector128<int>.IsSupported;
    static Vector4 Scale(Vector4 v, float by) => v * by;
    static uint Checksum(uint sum, uint next) => Sse42.Crc32(sum, next) + 7;
    static double Estimate(double x) => Math.ReciprocalEstimate(x) + 7;
    static short Swap(ref short s) => Interlocked.CompareExchange(ref s, -1, 2);
    static int Clear(ref byte b) { Unsafe.InitBlock(ref b, 0, 16); return 7; }
    static int Order(long a, long b) => Comparer<long>.Default.Compare(a, b);
}";

fn texts(list: &Value, field: &str) -> String {
    let items = list.as_array().unwrap().iter();
    items.map(|item| format!("{}\n", item.get(field).unwrap_or(item).as_str().unwrap())).collect()
}

#[test]
#[ignore = "needs .NET"]
fn each_is_expanded_or_stays_a_call_and_a_fallback_says_so() {
    let folder = Folder::with(&[("a.cs", SOURCE)]);
    let methods = json_methods(&folder.path("a.cs"), &["--verify", "--target", "x64"]).unwrap();
    // The method, what its code must have and must lack, and whether it is a software fallback.
    for (name, present, absent, is_fallback) in [
        ("Search", "add eax, 7", "IsBitwiseEquatable", None),
        ("Accelerated", "xor eax, eax", "get_Is", Some(true)),
        ("Holds", "mov eax, 1", "get_Is", None),
        ("Scale", "ret", "int3", Some(true)),
        ("Checksum", "add eax, 7", "int3", Some(true)),
        ("Estimate", "vaddsd", "int3", Some(false)),
        ("Swap", "cmpxchg", "Interlocked", Some(false)),
        ("Clear", "mov eax, 7", "Unsafe", Some(false)),
        ("Order", "cmp", "Comparer", Some(false)),
    ] {
        let is_named =
            |it: &&Value| it["name"].as_str().unwrap().starts_with(&format!("C:{name}("));
        let method = methods.iter().find(is_named).unwrap();
        let code = texts(&method["instructions"], "text");
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        assert!(squeezed(&code).contains(&squeezed(present)), "{name}:\n{code}");
        assert!(!code.contains(absent), "{name}:\n{code}");
        let says_so = texts(&method["header"], "text").contains("software fallback");
        assert!(is_fallback.is_none_or(|expected| says_so == expected), "{name}");
    }
}
