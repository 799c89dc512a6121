//! A command with everything that it starts: a session on Unix, and a job object on Windows.

use std::io;
use std::path::Path;
use std::process::{Command, ExitStatus};

use process_wrap::std::{ChildWrapper, CommandWrap};

/// The environment variable that holds an attempt's folder, and so marks its processes.
pub const MARK: &str = "EVOCAT_FOLDER";

pub struct Tree(Box<dyn ChildWrapper>);

impl Tree {
    pub fn spawn(command: Command) -> io::Result<Self> {
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessSession);
        #[cfg(windows)]
        command.wrap(process_wrap::std::KillOnDrop).wrap(process_wrap::std::JobObject);
        command.spawn().map(Self)
    }

    /// That of the command itself, whose children may go on.
    pub fn exit_status(&mut self) -> io::Result<Option<ExitStatus>> {
        self.0.inner_mut().try_wait()
    }

    /// Whether any process of it is left.
    pub fn lives(&mut self) -> bool {
        // A session's `try_wait` cannot tell, once its leader has been reaped.
        #[cfg(unix)]
        return super::strays::has_members(self.0.id());
        #[cfg(windows)]
        matches!(self.0.try_wait(), Ok(None))
    }

    /// On Unix this spares what has left the group, which may be a server that other attempts use.
    pub fn kill(mut self) {
        // A tree that is gone by now needs no killing.
        self.0.start_kill().and_then(|()| self.0.wait()).ok();
    }

    /// Ends all of it, with a warning first where the system has one.
    #[cfg_attr(windows, expect(unused_variables))]
    pub fn end(self, folder: &Path) {
        #[cfg(unix)]
        super::strays::end(folder, Some(self.0.id()));
        self.kill();
    }
}

/// Keeps a terminal's Ctrl-C, and the closing of its window, from reaching this process.
pub fn beyond_ctrl_c(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    return std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(command, CREATE_NO_WINDOW)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn nothing_lives_on_after_a_command_without_children() {
        let mut tree = Tree::spawn(Command::new("true")).unwrap();
        while tree.exit_status().unwrap().is_none() {
            std::thread::yield_now();
        }
        assert!(!tree.lives());
    }
}
