/// The compiler makes many small, short-lived allocations, which glibc serves a tenth slower.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    jitview::main()
}
