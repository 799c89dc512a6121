//! `ask`: ids, blocks, references, replicates, the budget, and the sheet's safety.

use std::collections::BTreeSet;

use runner::batch::AskRequest;
use runner::campaign::Campaign;
use runner::config::Settings;

use crate::lab::{CONFIG, JOURNAL, Lab, MAXIMIZE_YIELD, Row};

const LINE: &str = "[variables]\nx = { min = 0, max = 100, step = 0.5 }\n";
const BLOCKS: &str = r#"[variables]
    T = { values = [60, 80, 120], shared = true }
    ligand = { choices = ["PPh3", "dppf", "X-Phos"] }
    x = { min = 0, max = 100, step = 1 }
    [constraints]
    fragile = "if T == 120 then ligand != 'dppf'"
    [budget]
    batch = 48
    block = 24
    "#;

fn values(rows: &[Row], column: &str) -> BTreeSet<String> {
    rows.iter().map(|row| row.text(column).to_owned()).collect()
}

fn blocks(rows: &[Row]) -> Vec<&[Row]> {
    rows.chunk_by(|a, b| a.text("block") == b.text("block")).collect()
}

#[test]
fn the_sheet_has_ids_then_inputs_in_the_files_order_then_empty_results() {
    let lab = Lab::new(
        r#"name = "hcn"
        [objectives]
        yield = { goal = "maximize" }
        cost = { at_most = 5 }
        [mixtures.metals]
        components = ["Pt", "Ir"]
        [variables]
        z = { values = [1] }
        a = { choices = ["only"] }"#,
    );
    lab.ask("--count 1");
    let sheet = lab.read("batch.csv");
    assert!(
        sheet.starts_with("id,z,a,Pt,Ir,yield,cost\nhcn-0001,1,only,") && sheet.ends_with(",,\n"),
        "{sheet}"
    );
}

#[test]
fn the_seed_decides_the_recipes_and_the_thread_count_does_not() {
    let campaign = |seed: u64, threads: usize| {
        let lab =
            Lab::new(&format!("seed = {seed}\n{MAXIMIZE_YIELD}{LINE}y = {{ min = 0, max = 1 }}"));
        let round = |_| {
            let mut ask = lab.command("ask --count 1 --force");
            crate::lab::Outcome::of(ask.env("RAYON_NUM_THREADS", threads.to_string())).succeeds();
            let rows = lab.rows("batch.csv");
            lab.answer(&rows, |row| row.number("y") - (row.number("x") / 30.0 - 1.0).powi(2));
            rows[0].cells(&["x", "y"])
        };
        (0..10).map(round).collect::<Vec<_>>()
    };
    let recipes = campaign(7, 1);
    assert_eq!(recipes.iter().collect::<BTreeSet<_>>().len(), 10);
    assert_eq!(recipes, campaign(7, 3));
    assert_ne!(recipes, campaign(8, 1));
}

#[test]
fn pending_recipes_are_not_repeated_and_cancelled_ones_come_back_under_new_ids() {
    let lab = Lab::maximizing("[variables]\nx = { values = [1, 2, 3, 4] }");
    let first = lab.ask("--count 2");
    lab.run("ask --count 2 --out second.csv").succeeds().warns("Still pending: 2");
    assert!(values(&first, "x").is_disjoint(&values(&lab.rows("second.csv"), "x")));
    lab.run("cancel lab-0001").succeeds();
    assert_eq!(lab.ask("")[0].cells(&["id", "x"]), format!("lab-0005,{}", first[0].text("x")));
}

#[test]
fn a_sheet_is_replaced_only_by_force() {
    let lab = Lab::maximizing(LINE);
    lab.write("batch.csv", "results");
    lab.run("ask --out batch.csv").refuses("--force");
    assert_eq!(lab.read("batch.csv"), "results");
    assert!(!lab.path("lab.run").exists());
    lab.run("ask --out batch.csv --force").succeeds().prints("lab-0001 to lab-0008");
}

#[test]
fn nothing_is_recorded_if_the_sheet_cannot_be_written() {
    let lab = Lab::maximizing(LINE);
    lab.run("ask --out missing/batch.csv").refuses("missing");
    lab.run("ask --out batch.pdf").refuses(".csv");
    #[cfg(unix)]
    lab.run_after("trap '' XFSZ; ulimit -f 1", "ask --count 200").exits(1).warns("batch.csv");
    assert!(!lab.path("batch.csv").exists() && !lab.path(JOURNAL).exists());
}

#[test]
fn a_lost_sheet_is_written_again_as_it_was() {
    let lab = Lab::maximizing(BLOCKS);
    lab.ask("");
    lab.run("export --pending --out again.csv").succeeds();
    assert_eq!(lab.read("again.csv"), lab.read("batch.csv"));
}

#[test]
fn the_budget_caps_a_batch_and_imports_and_cancellations_are_free() {
    let lab = Lab::maximizing(&format!("{LINE}[budget]\nbatch = 4\nevaluations = 6"));
    lab.tell("x,yield\n1,1\n2,2\n3,3\n").succeeds();
    assert_eq!(lab.ask("").len(), 4);
    lab.run("ask --force").succeeds().warns("Only 2 recipes").warns("budget of 6");
    lab.run("ask --out none.csv").succeeds().warns("budget of 6").prints("not written");
    lab.run("cancel 4").succeeds();
    assert_eq!(lab.ask("").len(), 1);
    assert_eq!(lab.status()["budget_left"], 0);
}

#[test]
fn each_block_has_one_temperature_and_the_model_chooses_it() {
    let lab = Lab::maximizing(BLOCKS);
    let earlier = (0..30).map(|at| (at, [60, 80, 120][at % 3], ["PPh3", "X-Phos"][at % 2]));
    let lines: String =
        earlier.map(|(at, t, ligand)| format!("{t},{ligand},{},{t}\n", at * 3)).collect();
    lab.tell(&format!("T,ligand,x,yield\n{lines}")).succeeds();
    let rows = lab.ask("");
    let blocks = blocks(&rows);
    assert!(
        blocks.iter().map(|block| (block[0].text("block"), block.len())).eq([("1", 24), ("2", 24)])
    );
    assert!(blocks.iter().all(|block| values(block, "T").len() == 1));
    assert!(values(&rows, "T").contains("120"));
    assert!(rows.iter().all(|row| row.cells(&["T", "ligand"]) != "120,dppf"));
}

#[test]
fn a_reference_is_in_every_block_at_a_varying_place() {
    let lab = Lab::maximizing(&format!(
        "{LINE}[references]\nstandard = {{ x = 50 }}\n[budget]\nbatch = 32\nblock = 4"
    ));
    let mut places = BTreeSet::new();
    for _ in 0..2 {
        let rows = lab.ask("");
        assert_eq!((rows.len(), values(&rows, "x").len()), (32, 25));
        places.extend(
            blocks(&rows)
                .iter()
                .map(|block| block.iter().position(|row| row.text("x") == "50").unwrap()),
        );
        lab.answer(&rows, |row| row.number("x"));
    }
    assert!(places.len() > 2, "{places:?}");
}

#[test]
fn a_reference_takes_its_blocks_shared_values_or_gives_way() {
    let lab = Lab::maximizing(&format!(
        "{BLOCKS}[references]\nstandard = {{ ligand = \"dppf\", x = 50 }}"
    ));
    let rows = lab.ask("");
    for block in blocks(&rows) {
        let references =
            block.iter().filter(|row| row.cells(&["ligand", "x"]) == "dppf,50").count();
        assert_eq!((block.len(), values(block, "T").len()), (24, 1));
        assert_eq!(references, usize::from(block[0].text("T") != "120"));
    }
    lab.edit("[60, 80, 120]", "[120]");
    lab.run("check").succeeds().warns("`standard` seems to be illegal");
    lab.run("ask --force")
        .succeeds()
        .warns("`standard` is left out of block 1")
        .prints("48 recipes");
}

#[test]
fn a_repeat_is_a_replicate_under_a_new_id() {
    let lab = Lab::maximizing(LINE);
    lab.tell("x,yield\n10,5\n20,1\n").succeeds();
    let rows = lab.ask("--count 3 --repeat lab-0001 --repeat lab-0001");
    let repeats: Vec<_> = rows.iter().filter(|row| row.text("x") == "10").cloned().collect();
    assert_eq!((rows.len(), repeats.len()), (3, 2));
    lab.answer(&repeats, |_| 8.0);
    lab.run("status").succeeds().prints("yield = 7 (mean, n = 3)");
    lab.run("ask --force --repeat lab-0099").refuses("lab-0001 to lab-0005");
    lab.run("ask --force --count 1 --repeat 1 2").refuses("no room");
    lab.edit("min = 0", "min = 15");
    lab.run("ask --force --repeat lab-0001").refuses("not legal today");
}

#[test]
fn a_repeat_sets_its_blocks_shared_values() {
    let lab = Lab::maximizing(BLOCKS);
    lab.tell("T,ligand,x,yield\n60,dppf,5,1\n80,dppf,7,2\n120,PPh3,9,30\n").succeeds();
    let rows = lab.ask("--repeat 1 2");
    for (block, repeat) in blocks(&rows).into_iter().zip(["60,dppf,5", "80,dppf,7"]) {
        assert_eq!((block.len(), values(block, "T").len()), (24, 1));
        assert_eq!(
            block.iter().filter(|row| row.cells(&["T", "ligand", "x"]) == repeat).count(),
            1
        );
    }
}

#[test]
fn dir_puts_the_state_elsewhere() {
    let lab = Lab::maximizing(LINE);
    lab.ask("--dir elsewhere/state");
    assert!(lab.path("elsewhere/state/journal.jsonl").exists() && !lab.path("lab.run").exists());
    lab.run("status --dir elsewhere/state").succeeds().prints("8 pending");
    assert_eq!(lab.status()["pending"], 0);
}

#[test]
fn a_block_that_runs_out_is_not_taken_for_the_end_of_the_space() {
    let lab = Lab::maximizing(
        "[variables]\nT = { values = [60, 80], shared = true }\nx = { values = [1, 2, 3] }",
    );
    lab.run("ask").succeeds().warns("Only 3 recipes").warns("Ask again");
    lab.run("ask --force").succeeds().warns("Only 3 recipes").warns("all 6 tried");
}

#[test]
fn a_batch_that_is_built_well_by_well_has_its_reference_once() {
    let lab = Lab::maximizing(&format!(
        "{LINE}[references]\nstandard = {{ x = 50 }}\n[budget]\nbatch = 3"
    ));
    let mut campaign = Campaign::open(Settings::load(&lab.path(CONFIG)).unwrap()).unwrap();
    let request = AskRequest { count: Some(1), top_up: true, ..AskRequest::default() };
    let wells =
        (0..6).map(|_| runner::batch::ask(&mut campaign, &request).unwrap().records.remove(0));
    let wells: Vec<_> = wells.map(|record| (record.batch, record.row == [50.0])).collect();
    assert_eq!(wells, [(1, true), (1, false), (1, false), (2, true), (2, false), (2, false)]);
}
