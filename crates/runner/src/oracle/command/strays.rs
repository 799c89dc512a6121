//! Unix alone lets a process leave its tree, and outlive its supervisor. These are found by their
//! mark.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::{Pid, getpgid};

use super::tree::MARK;

/// How long a program has to tidy up between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(2);

/// Ends the process group of `leader`, and every group that has the folder's mark.
pub fn end(folder: &Path, leader: Option<u32>) {
    let signal_all = |signal: Signal| {
        let mut groups = marked_groups(folder);
        groups.extend(leader.map(group_of));
        for group in groups {
            // A group that is gone by now needs no signal.
            killpg(group, signal).ok();
        }
    };
    signal_all(Signal::SIGTERM);
    let asked = Instant::now();
    let may_live = || match cfg!(target_os = "linux") {
        true => !marked_groups(folder).is_empty(),
        false => leader.is_some(),
    };
    while may_live() && asked.elapsed() < GRACE {
        sleep(GRACE / 100);
    }
    signal_all(Signal::SIGKILL);
}

pub fn has_members(leader: u32) -> bool {
    killpg(group_of(leader), None).is_ok()
}

fn group_of(leader: u32) -> Pid {
    Pid::from_raw(leader as i32)
}

/// Programs such as `mpirun` and `timeout` leave their group, but keep their environment.
/// Only Linux shows it.
fn marked_groups(folder: &Path) -> BTreeSet<Pid> {
    let mark = [OsStr::new(MARK), folder.as_os_str()].join(OsStr::new("="));
    let group_if_marked = |process: fs::DirEntry| {
        let pid = Pid::from_raw(process.file_name().to_str()?.parse().ok()?);
        let environment = fs::read(process.path().join("environ")).ok()?;
        environment.split(|&byte| byte == 0).find(|entry| *entry == mark.as_encoded_bytes())?;
        getpgid(Some(pid)).ok()
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(group_if_marked).collect()
}
