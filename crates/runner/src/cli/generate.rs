//! `runner schema` and `runner completions`, both generated from the types that do the parsing.

use clap::CommandFactory;

use super::Cli;
use crate::Result;
use crate::config::Settings;

#[derive(clap::Args)]
pub struct CompletionsArgs {
    /// The shell that will read the script
    shell: clap_complete::Shell,
}

pub fn schema() -> Result<()> {
    say!("{:#}", Settings::schema());
    Ok(())
}

pub fn completions(args: CompletionsArgs) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "runner", &mut script);
    say!("{}", String::from_utf8_lossy(&script).trim_end());
    Ok(())
}
