#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| jitview::fuzzing::debug_info(bytes));
