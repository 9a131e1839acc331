//! Tests of the `jitview` binary. Those marked `#[ignore]` need something besides Rust.
#![cfg_attr(not(target_os = "linux"), allow(unused, reason = "some tests are for Linux alone"))]

mod architecture;
mod arm64;
mod bridge;
mod checks;
mod cli;
mod corpus;
mod debug_channel;
mod debuggee;
mod dialects;
mod diff;
mod dotnet;
mod everyday;
mod golden;
mod hostile;
mod initializers;
mod inputs;
#[cfg(unix)]
mod inspector;
mod intrinsics;
mod layout;
mod looking_back;
mod native;
#[cfg(target_os = "linux")]
mod optimiser;
mod projects;
mod random;
mod readings;
#[cfg(target_os = "linux")]
mod recording;
mod refusals;
mod running;
mod ryujit;
mod sharing;
#[cfg(unix)]
mod stepping;
mod stubs;
mod support;
mod systems;
#[cfg(unix)]
mod teaching;
mod terminal;
mod windows;
