//! Registers at each of their widths, and their names.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::target::Isa;
use crate::target::convention::Reg;

/// A register at one of its widths: `eax`, `ymm3`, `w20`, `d0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Register {
    pub id: Reg,
    pub bytes: u8,
    pub name: &'static str,
}

impl Register {
    /// The two families share no name but `sp`, which is taken as ARM64's.
    pub fn named(name: &str) -> Option<Register> {
        static BY_NAME: LazyLock<FxHashMap<&str, Register>> = LazyLock::new(|| {
            let spellings = X64.iter().chain(&*ARM64);
            spellings.map(|it| (it.name.as_str(), it.register())).collect()
        });
        BY_NAME.get(name).copied()
    }

    /// The low `bytes` of a register, under the narrowest name that covers them: a double in an
    /// x64 vector register is `xmm0`, and a byte on ARM64 is `w0`.
    pub fn of(isa: Isa, id: Reg, bytes: u8) -> Register {
        type Names = [Vec<&'static Spelling>; Reg::COUNT];
        fn by_id(spellings: &'static [Spelling]) -> Names {
            std::array::from_fn(|id| {
                spellings.iter().filter(|it| usize::from(it.id.0) == id).collect()
            })
        }
        static X64_NAMES: LazyLock<Names> = LazyLock::new(|| by_id(&X64));
        static ARM64_NAMES: LazyLock<Names> = LazyLock::new(|| by_id(&ARM64));
        let names = if isa == Isa::Arm64 { &ARM64_NAMES } else { &X64_NAMES };
        let names = &names[usize::from(id.0)];
        let fitting = names.iter().filter(|it| it.bytes >= bytes).min_by_key(|it| it.bytes);
        Register { id, bytes, name: fitting.or(names.first()).map_or("?", |it| &it.name) }
    }

    /// Whether its name is one of ARM64's.
    pub fn is_arm64(self) -> bool {
        ARM64.iter().any(|it| it.id == self.id && it.name == self.name)
    }
}

struct Spelling {
    name: String,
    id: Reg,
    bytes: u8,
}

impl Spelling {
    fn new(name: impl Into<String>, id: Reg, bytes: u8) -> Spelling {
        Spelling { name: name.into(), id, bytes }
    }

    fn register(&'static self) -> Register {
        Register { id: self.id, bytes: self.bytes, name: &self.name }
    }
}

static X64: LazyLock<Vec<Spelling>> = LazyLock::new(|| {
    const FIRST_EIGHT: [[&str; 4]; 8] = [
        ["rax", "eax", "ax", "al"],
        ["rcx", "ecx", "cx", "cl"],
        ["rdx", "edx", "dx", "dl"],
        ["rbx", "ebx", "bx", "bl"],
        ["rsp", "esp", "sp", "spl"],
        ["rbp", "ebp", "bp", "bpl"],
        ["rsi", "esi", "si", "sil"],
        ["rdi", "edi", "di", "dil"],
    ];
    let mut all = Vec::new();
    for (number, names) in (0..).zip(FIRST_EIGHT) {
        for (name, bytes) in names.into_iter().zip([8, 4, 2, 1]) {
            all.push(Spelling::new(name, Reg(number), bytes));
        }
        all.push(Spelling::new(format!("k{number}"), Reg::mask(number), 8));
    }
    // APX doubles the integer registers.
    for number in 8..32 {
        for (suffix, bytes) in [("", 8), ("d", 4), ("w", 2), ("b", 1)] {
            all.push(Spelling::new(format!("r{number}{suffix}"), Reg(number), bytes));
        }
    }
    for number in 0..32 {
        for (prefix, bytes) in [("xmm", 16), ("ymm", 32), ("zmm", 64)] {
            all.push(Spelling::new(format!("{prefix}{number}"), Reg::vector(number), bytes));
        }
    }
    all
});

/// Where a register has two names, RyuJIT's comes first.
static ARM64: LazyLock<Vec<Spelling>> = LazyLock::new(|| {
    const SPECIAL: [(&str, u8, u8); 10] = [
        ("xip0", 16, 8),
        ("wip0", 16, 4),
        ("xip1", 17, 8),
        ("wip1", 17, 4),
        ("xpr", 18, 8),
        ("wpr", 18, 4),
        ("fp", 29, 8),
        ("lr", 30, 8),
        ("sp", 31, 8),
        ("wsp", 31, 4),
    ];
    let mut all = Vec::from(SPECIAL.map(|(name, id, bytes)| Spelling::new(name, Reg(id), bytes)));
    for number in 0..31 {
        all.push(Spelling::new(format!("x{number}"), Reg(number), 8));
        all.push(Spelling::new(format!("w{number}"), Reg(number), 4));
    }
    for number in 0..32 {
        let widths = [("v", 16), ("q", 16), ("z", 16), ("d", 8), ("s", 4), ("h", 2), ("b", 1)];
        for (prefix, bytes) in widths {
            all.push(Spelling::new(format!("{prefix}{number}"), Reg::vector(number), bytes));
        }
    }
    all.extend((0..16).map(|number| Spelling::new(format!("p{number}"), Reg::mask(number), 8)));
    all
});
