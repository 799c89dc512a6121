//! A campaign whose oracle is a shell script, and `runner` in the background.

use std::fs::{self, File};
use std::process::{Child, Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::lab::{Lab, Outcome, wait_until};

/// A line of a script: the answer, a parabola in `x`.
pub const ANSWER: &str = r#"echo "{\"yield\": $((x * (700 - x)))}""#;
/// A line of a script: wait until the file `go` is there, or the test is over.
pub const WAIT: &str = r#"while [ -d "$home" ] && [ ! -e "$home/go" ]; do sleep 0.05; done"#;

/// Labels that a shell, a batch script or a placeholder would damage.
pub const ODD_LABELS: [&str; 8] = [
    "a; touch x",
    "it's \"so\"",
    "$HOME `id` $(id)",
    "two  spaces",
    "{x} %j *",
    "-n",
    "back\\slash\\",
    "α-Al₂O₃ #1",
];

impl Lab {
    /// One variable `x`, and a script that knows `$x` and `$home`. `oracle` is the rest of its section.
    pub fn scripted(batch: usize, evaluations: usize, oracle: &str, script: &str) -> Self {
        let lab = Self::maximizing(&format!(
            "[variables]\nx = {{ min = 0, max = 1000, step = 1 }}\n\
             [budget]\nbatch = {batch}\nevaluations = {evaluations}\n\
             [oracle]\ncommand = [\"sh\", \"{{home}}/sim.sh\", \"{{home}}\", \"{{x}}\"]\n{oracle}\n"
        ));
        lab.script(script);
        lab
    }

    pub fn script(&self, script: &str) {
        self.write(
            "sim.sh",
            format!("home=$1 x=$2 EVOCAT_ID=${{EVOCAT_ID%-*}}\necho $EVOCAT_ID >>\"$home/calls\"\n{script}\n"),
        );
    }

    /// The id of each start of the script, sorted.
    pub fn calls(&self) -> Vec<String> {
        let mut calls = self.lines("calls");
        calls.sort();
        calls
    }

    /// The lines of a file that may not be there yet.
    pub fn lines(&self, name: &str) -> Vec<String> {
        fs::read_to_string(self.path(name)).unwrap_or_default().lines().map(String::from).collect()
    }

    /// Checks that the campaign has this many results, each from one start of the script.
    #[track_caller]
    pub fn assert_done_once_each(&self, count: usize) {
        assert_eq!(self.counts(["done", "pending"]), [count, 0]);
        let ids: Vec<_> = (1..=count).map(|id| format!("lab-{id:04}")).collect();
        assert_eq!(self.calls(), ids);
    }

    #[track_caller]
    pub fn counts<const N: usize>(&self, statuses: [&str; N]) -> [usize; N] {
        let status = self.status();
        statuses.map(|name| status[name].as_u64().unwrap() as usize)
    }

    /// Runs a campaign over [`ODD_LABELS`], and checks each way in which a command gets them.
    pub fn assert_odd_labels_arrive(oracle: &str) {
        let script = format!("printf %s \"$x\" >argument; cat >input; x=1; {ANSWER}");
        let lab = Self::scripted(8, 8, oracle, &script);
        lab.edit(
            "min = 0, max = 1000, step = 1",
            &format!("choices = {}", serde_json::json!(ODD_LABELS)),
        );
        let state = "it's $a%j;b";
        Outcome::of(lab.command("").args(["--dir", state])).succeeds();
        let mut labels = Vec::new();
        for id in lab.calls() {
            let folders = fs::read_dir(lab.path(state).join("evaluations"))
                .unwrap()
                .map(|it| it.unwrap().path());
            let folder = folders
                .into_iter()
                .find(|it| it.to_string_lossy().contains(&id.to_string()))
                .unwrap();
            let file = |name| std::fs::read_to_string(folder.join("1").join(name)).unwrap();
            let recipe: serde_json::Value = serde_json::from_str(&file("input")).unwrap();
            assert_eq!(recipe["x"], file("argument"));
            assert_eq!(file("input"), file("params.json"));
            labels.push(file("argument"));
        }
        assert_eq!(labels.len(), ODD_LABELS.len());
        assert!(ODD_LABELS.iter().all(|label| labels.contains(&label.to_string())), "{labels:?}");
    }

    pub fn start(&self) -> Background<'_> {
        self.start_command(self.command(""))
    }

    /// Its standard error goes to the file `stderr`.
    pub fn start_command(&self, mut command: Command) -> Background<'_> {
        let stderr = File::create(self.path("stderr")).unwrap();
        Background {
            child: command.stdout(Stdio::null()).stderr(stderr).spawn().unwrap(),
            lab: self,
        }
    }
}

/// A running `runner`. Dropping it is a `kill -9`.
pub struct Background<'a> {
    pub child: Child,
    lab: &'a Lab,
}

impl Background<'_> {
    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.child.id() as i32), signal).unwrap();
    }

    #[track_caller]
    pub fn finish(mut self) -> Outcome {
        wait_until(|| self.child.try_wait().unwrap().is_some());
        Outcome {
            code: self.child.wait().unwrap().code(),
            stdout: String::new(),
            stderr: self.lab.read("stderr"),
        }
    }
}

impl Drop for Background<'_> {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
