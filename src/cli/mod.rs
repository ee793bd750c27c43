//! The commands: flags, prompts, progress and exit codes. Only this module touches the terminal.
