/// The compiler makes many small, short-lived allocations, which glibc serves a tenth slower.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[cfg(not(windows))]
fn main() -> std::process::ExitCode {
    jitview::main()
}

/// The limits on nesting count on the stack that Linux and macOS give a main thread, and Windows
/// gives an eighth of that.
#[cfg(windows)]
fn main() -> std::process::ExitCode {
    let thread = std::thread::Builder::new().name("main".into()).stack_size(8 << 20);
    let running = thread.spawn(jitview::main).expect("a new process can start a thread");
    running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
