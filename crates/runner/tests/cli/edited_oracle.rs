//! An oracle whose script or table has been edited is another oracle.

use crate::lab::Lab;

const SPACE: &str =
    "[variables]\nx = { min = 0, max = 9, step = 1 }\n[budget]\nbatch = 2\nevaluations = 2\n";

#[test]
fn a_table_may_gain_rows_and_change_its_spelling() {
    let lab = Lab::maximizing(&format!("{SPACE}[oracle]\ntable = \"t.csv\""));
    lab.write("t.csv", "x,yield\n1,2.5\n3,4\n5,6\n");
    lab.run("").succeeds();
    lab.write("t.csv", "Yield;x\r\n6;5\r\n8;7\r\n2,50;1\r\n4;3\r\n");
    lab.edit("evaluations = 2", "evaluations = 3");
    lab.run("").succeeds();
    lab.write("t.csv", "x,yield\n1,2.5\n3,4\n5,6\n7,9\n");
    lab.run("").refuses("before t.csv was edited");
    lab.run("--keep-results").succeeds();
    lab.run("model").succeeds();
}

#[test]
fn an_edited_script_is_noticed_and_its_own_log_is_not() {
    let oracle = r#"command = ["sh", "{home}/sim.sh", "{home}/calls.txt", "--data={home}/k.txt"]"#;
    let lab = Lab::maximizing(&format!("{SPACE}[oracle]\n{oracle}\nuses = [\"lib.sh\"]"));
    let script = "echo call >> \"$1\"; echo '{\"yield\": 1}'\n";
    let files = [("sim.sh", script), ("calls.txt", ""), ("k.txt", "1"), ("lib.sh", "")];
    files.iter().for_each(|(name, text)| lab.write(name, text));
    lab.run("").succeeds();
    lab.run("").succeeds();
    for (name, text) in [files[0], files[2], files[3]] {
        lab.write(name, format!("{text}# more"));
        lab.run("").refuses(&format!("before {name} was edited"));
        lab.run("status").succeeds().warns("another oracle");
        lab.write(name, text);
    }
    lab.run("").succeeds();
}

#[test]
fn a_script_that_is_edited_during_a_run_stops_it() {
    let lab = Lab::maximizing(&format!("{SPACE}[oracle]\ncommand = [\"sh\", \"{{home}}/sim.sh\"]"));
    lab.write("sim.sh", "echo '# more' >> \"$0\"; echo '{\"yield\": 1}'\n");
    lab.run("").exits(1).warns("sim.sh was edited during the run");
    assert_eq!(lab.status()["done"], 0);
}
