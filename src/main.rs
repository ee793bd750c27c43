//! The `tfmend` program.

/// With glibc's allocator, the threads that plan cannot reuse what a loading thread freed, which
/// costs a large fleet hundreds of MiB.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    #[cfg(target_os = "linux")]
    fit_address_limit();
    tfmend::main()
}

/// Under `ulimit -v`, starts the program again with settings that reserve little address space.
///
/// mimalloc reserves 1 GiB, glibc 64 MiB for each thread, and tokio a stack for each core. Safe
/// code cannot change glibc's setting once the process runs.
#[cfg(target_os = "linux")]
fn fit_address_limit() {
    use std::env;
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    use rustix::process::{Resource, getrlimit};

    let settings = [
        ("MIMALLOC_ARENA_RESERVE", "64MiB"),
        ("MALLOC_ARENA_MAX", "1"),
        ("TOKIO_WORKER_THREADS", "4"),
    ];
    let unset =
        Vec::from_iter(settings.into_iter().filter(|(name, _)| env::var_os(name).is_none()));
    let mut arguments = env::args_os();
    if getrlimit(Resource::As).current.is_some()
        && !unset.is_empty()
        && let (Ok(program), Some(name)) = (env::current_exe(), arguments.next())
    {
        // It returns only if it fails, and the limit may still be wide enough.
        let _ = Command::new(program).arg0(name).args(arguments).envs(unset).exec();
    }
}
