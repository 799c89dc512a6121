//! The program to double-click: it opens the page.

fn main() -> std::process::ExitCode {
    runner::cli::desktop::main().into()
}
