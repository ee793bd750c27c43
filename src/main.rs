//! The `tfmend` program.

/// With glibc's allocator, the threads that plan cannot reuse what a loading thread freed, which
/// costs a large fleet hundreds of MiB.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    tfmend::main()
}
