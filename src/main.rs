//! The `tfmend` program.

fn main() -> std::process::ExitCode {
    tfmend::main()
}
