fn main() -> std::process::ExitCode {
    jitview::main()
}
