//! The `uclass` command, with the built-in classes only.

#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    uclass_cli::run(std::env::args_os(), uclass::Objects::new)
}
