//! Command oracles on every system. This program is also the simulator, so that no shell is needed.

#[allow(dead_code)]
#[path = "cli/lab.rs"]
mod lab;

use std::env;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::atomic::AtomicBool;

use lab::{Lab, wait_until};
use libtest_mimic::{Arguments, Trial};
use serde_json::{Value, json};

fn main() -> ExitCode {
    let words = Vec::from_iter(env::args().skip(1));
    match Vec::from_iter(words.iter().map(String::as_str))[..] {
        ["simulate", home, x] => return simulate(Path::new(home), x),
        ["linger", home] => linger(Path::new(home)),
        #[cfg(windows)]
        ["press", process] => press_ctrl_c(process.parse().unwrap()),
        _ => {
            macro_rules! trials {
                ($($test:ident),*) => {
                    vec![$(Trial::test(stringify!($test), || { $test(); Ok(()) })),*]
                };
            }
            let trials = trials![
                workers_run_at_once_and_labels_arrive_unchanged,
                a_crash_is_retried_and_shown,
                a_time_out_ends_the_whole_tree,
                a_child_does_not_outlive_its_command,
                ctrl_c_ends_the_whole_tree_and_the_next_run_goes_on,
                commands_outlive_a_killed_run_and_are_taken_over,
                a_program_that_embeds_runner_needs_no_binary
            ];
            return libtest_mimic::run(&Arguments::from_args(), trials).exit_code();
        }
    }
    ExitCode::SUCCESS
}

/// Does what the words in the file `mode` say, and answers.
fn simulate(home: &Path, x: &str) -> ExitCode {
    let recipe = io::read_to_string(io::stdin()).unwrap();
    assert!(recipe.is_ascii());
    let told = &serde_json::from_str::<Value>(&recipe).unwrap()["x"];
    assert_eq!(told.as_str().map_or_else(|| told.to_string(), String::from), x);
    let mode = fs::read_to_string(home.join("mode")).unwrap();
    if mode.contains("fork") {
        let mut child = Command::new(env::current_exe().unwrap());
        #[expect(clippy::zombie_processes, reason = "it is left for the supervisor to end")]
        let child = child.arg("linger").arg(home).stdout(Stdio::piped()).spawn().unwrap();
        io::Read::read(&mut child.stdout.unwrap(), &mut [0]).unwrap();
    }
    let call = format!("{} {}", env::var("EVOCAT_ID").unwrap(), std::process::id());
    fs::write(home.join("calls").join(call), x).unwrap();
    if mode.contains("wait") {
        wait_until(|| home.join("go").exists() || !home.exists());
    }
    if mode.contains("crash") {
        eprintln!("no licence");
        return 3.into();
    }
    let answer = json!({ "yield": x.len() }).to_string();
    if mode.contains("utf-16") {
        // As PowerShell's `>` writes it.
        let units = [0xfeff].into_iter().chain(answer.encode_utf16());
        fs::write("results.json", Vec::from_iter(units.flat_map(u16::to_le_bytes))).unwrap();
    } else {
        print!("working\r\n{answer}\r\n");
    }
    ExitCode::SUCCESS
}

/// A child that holds a lock for as long as it lives.
fn linger(home: &Path) {
    let file = File::open(home.join("alive")).unwrap();
    file.lock_shared().unwrap();
    io::stdout().write_all(b"\n").unwrap();
    wait_until(|| !home.exists());
}

fn simulated(mode: &str, evaluations: usize, oracle: &str) -> Lab {
    let command = json!([env::current_exe().unwrap(), "simulate", "{home}", "{x}"]);
    let lab = Lab::maximizing(&format!(
        "[variables]\nx = {{ min = 0, max = 1000, step = 1 }}\n\
         [budget]\nbatch = {evaluations}\nevaluations = {evaluations}\n\
         [oracle]\ncommand = {command}\n{oracle}\n"
    ));
    lab.write("mode", mode);
    lab.write("alive", "");
    fs::create_dir(lab.path("calls")).unwrap();
    lab
}

fn calls(lab: &Lab) -> Vec<PathBuf> {
    fs::read_dir(lab.path("calls")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn has_children(lab: &Lab) -> bool {
    File::options().write(true).open(lab.path("alive")).unwrap().try_lock().is_err()
}

fn start(lab: &Lab) -> Child {
    let mut command = lab.command("");
    // A hidden console of its own, in which Ctrl-C can be pressed.
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, 0x0800_0000);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

#[cfg(unix)]
fn interrupt(runner: &Child) {
    let group = nix::unistd::Pid::from_raw(runner.id() as i32);
    nix::sys::signal::killpg(group, nix::sys::signal::SIGINT).unwrap();
}

#[cfg(windows)]
fn interrupt(runner: &Child) {
    let mut helper = Command::new(env::current_exe().unwrap());
    helper.args(["press", &runner.id().to_string()]).status().unwrap();
}

/// Only a process of the same console can do this, and it is ended by it too.
#[cfg(windows)]
fn press_ctrl_c(process: u32) {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn FreeConsole() -> i32;
        safe fn AttachConsole(process: u32) -> i32;
        safe fn GenerateConsoleCtrlEvent(event: u32, group: u32) -> i32;
    }
    FreeConsole();
    assert!(AttachConsole(process) != 0 && GenerateConsoleCtrlEvent(0, 0) != 0);
}

fn workers_run_at_once_and_labels_arrive_unchanged() {
    let labels =
        ["a & echo x", "it's \"so\"", "%PATH% $HOME !x!", "--", "back\\ slash\\", "α-Al₂O₃ 🜂"];
    let lab = simulated("wait utf-16", 6, "workers = 6");
    lab.edit("min = 0, max = 1000, step = 1", &format!("choices = {}", json!(labels)));
    let mut runner = start(&lab);
    wait_until(|| calls(&lab).len() == 6);
    lab.write("go", "");
    assert!(runner.wait().unwrap().success());
    assert_eq!(lab.status()["done"], 6);
    let arrived = Vec::from_iter(calls(&lab).iter().map(|it| fs::read_to_string(it).unwrap()));
    assert!(labels.iter().all(|label| arrived.contains(&label.to_string())), "{arrived:?}");
}

fn a_crash_is_retried_and_shown() {
    let lab = simulated("crash", 1, "max_errors = 1");
    lab.run("").exits(1).warns("status 3").warns("| no licence");
    assert_eq!(calls(&lab).len(), 2);
    lab.write("mode", "");
    lab.run("").succeeds().prints("1 done");
}

fn a_time_out_ends_the_whole_tree() {
    let lab = simulated("fork wait", 1, "retries = 0\nmax_errors = 1");
    // The time-out is set once the tree stands, however slow the machine.
    let mut runner = start(&lab);
    wait_until(|| calls(&lab).len() == 1);
    runner.kill().and_then(|()| runner.wait()).unwrap();
    assert!(has_children(&lab));
    lab.edit("retries", "timeout = 0.01\nretries");
    lab.run("").exits(1).warns("timed out");
    wait_until(|| !has_children(&lab));
}

fn a_child_does_not_outlive_its_command() {
    let lab = simulated("fork", 1, "");
    lab.run("").succeeds().prints("1 done");
    wait_until(|| !has_children(&lab));
}

fn ctrl_c_ends_the_whole_tree_and_the_next_run_goes_on() {
    let lab = simulated("fork wait", 3, "workers = 2");
    let mut runner = start(&lab);
    wait_until(|| calls(&lab).len() == 2);
    interrupt(&runner);
    wait_until(|| runner.try_wait().unwrap().is_some());
    assert_eq!(runner.wait().unwrap().code(), Some(1));
    wait_until(|| !has_children(&lab));
    assert_eq!(lab.status()["pending"], 3);
    lab.write("mode", "");
    lab.run("").succeeds().prints("3 done");
}

fn commands_outlive_a_killed_run_and_are_taken_over() {
    let lab = simulated("wait", 3, "workers = 2");
    let mut runner = start(&lab);
    wait_until(|| calls(&lab).len() == 2);
    runner.kill().and_then(|()| runner.wait()).unwrap();
    // A third worker shows that the new run is under way while the two are still waiting.
    lab.edit("workers = 2", "workers = 3");
    let mut runner = start(&lab);
    wait_until(|| calls(&lab).len() == 3);
    lab.write("go", "");
    assert!(runner.wait().unwrap().success());
    assert_eq!((lab.status()["done"].as_u64(), calls(&lab).len()), (Some(3), 3));
}

fn a_program_that_embeds_runner_needs_no_binary() {
    let lab = simulated("", 2, "");
    let settings = runner::config::Settings::load(&lab.path(lab::CONFIG)).unwrap();
    let oracle = runner::oracle::Oracle::of(&settings).unwrap().unwrap();
    let mut campaign = runner::campaign::Campaign::open(settings).unwrap();
    runner::run::run(&mut campaign, oracle, &AtomicBool::new(false), |_| ()).unwrap();
    assert_eq!(lab.status()["done"], 2);
}
