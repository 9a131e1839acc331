//! Tests of the `jitview` binary. Those marked `#[ignore]` need something besides Rust.

mod arm64;
mod cli;
mod corpus;
mod dotnet;
#[cfg(unix)]
mod inspector;
#[cfg(unix)]
mod stepping;
mod support;
#[cfg(unix)]
mod terminal;
