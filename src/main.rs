//! The `tfmend` program.

fn main() -> std::process::ExitCode {
    tfmend::cli::main()
}
