//! The `runner` command.

fn main() -> std::process::ExitCode {
    runner::oracle::supervise_with(std::env::current_exe());
    runner::cli::main(std::env::args_os()).into()
}
