//! Tests of the `jitview` binary. Those marked `#[ignore]` need something besides Rust.

mod cli;
mod corpus;
mod dotnet;
mod support;
