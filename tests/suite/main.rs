//! Tests of the `jitview` binary. Those marked `#[ignore]` need something besides Rust.

mod support;
