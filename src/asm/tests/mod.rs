#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod machine;
mod meaning;
mod syntax;

use super::{Effect, Expr, Instruction, Label, Op, Syntax, operands};

/// Labels are RyuJIT's, or GNU's `9f`.
fn instruction(line: &str) -> Instruction {
    let label = |word: &str| {
        let number = word.split_once("_IG").map(|it| it.1).or(word.strip_suffix('f'))?;
        number.parse().ok().map(Label)
    };
    let (mnemonic, rest) = line.trim().split_once([' ', '\t']).unwrap_or((line.trim(), ""));
    let operands = operands(mnemonic, rest, Syntax { radix: 10, label });
    Instruction { mnemonic: mnemonic.into(), operands }
}

/// Whether nothing is known of what it writes, nor of the flags.
fn is_fallback(effects: &[Effect]) -> bool {
    let is_unknown = |value: &Expr| matches!(value, Expr::Apply { op: Op::Unknown, .. });

    matches!(effects.last(), Some(Effect::Flags(super::Flags::Unknown, _)))
        && effects.iter().all(|effect| match effect {
            Effect::Set(_, value) | Effect::Store { value, .. } => is_unknown(value),
            _ => true,
        })
}
