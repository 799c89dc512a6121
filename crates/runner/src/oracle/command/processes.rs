//! Ending everything that an attempt has started.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Child;
use std::thread::sleep;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::{Pid, getpgid};

/// The environment variable that holds an attempt's folder, and so marks its processes.
pub const MARK: &str = "EVOCAT_FOLDER";
/// How long a program has to tidy up between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(2);

/// Ends the process group of `leader`, and every group that has split off from it.
pub fn end(folder: &Path, leader: Option<&Child>) {
    let own_group = leader.map(group_of);
    let signal_all = |signal: Signal| {
        let mut groups = marked_groups(folder);
        groups.extend(own_group);
        for group in groups {
            // A group that is gone by now needs no signal.
            let _ = killpg(group, signal);
        }
    };
    signal_all(Signal::SIGTERM);
    let asked = Instant::now();
    let may_live = || !cfg!(target_os = "linux") || !marked_groups(folder).is_empty();
    while may_live() && asked.elapsed() < GRACE {
        sleep(GRACE / 100);
    }
    signal_all(Signal::SIGKILL);
}

/// Kills the group of `leader` alone. What has left it may be a server that other attempts use.
pub fn kill_group(leader: &Child) {
    let _ = killpg(group_of(leader), Signal::SIGKILL);
}

fn group_of(leader: &Child) -> Pid {
    Pid::from_raw(leader.id() as i32)
}

/// Programs such as `mpirun` and `timeout` leave their group, but keep their environment.
/// Only Linux shows it.
fn marked_groups(folder: &Path) -> BTreeSet<Pid> {
    let mark = [OsStr::new(MARK), folder.as_os_str()].join(OsStr::new("="));
    let group_if_marked = |process: fs::DirEntry| {
        let pid = Pid::from_raw(process.file_name().to_str()?.parse().ok()?);
        let environment = fs::read(process.path().join("environ")).ok()?;
        environment.split(|&byte| byte == 0).find(|entry| *entry == mark.as_bytes())?;
        getpgid(Some(pid)).ok()
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(group_if_marked).collect()
}
