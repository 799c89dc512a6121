//! The search spends its wells sensibly on awkward responses.

use crate::lab::{Lab, Row};

const SQUARE: &str =
    "[variables]\nx = { min = 0, max = 1 }\nz = { min = 0, max = 1 }\n[budget]\nbatch = 12\n";

/// Asks and tells this many batches; `response` also gets the number of the well.
fn rounds(lab: &Lab, count: usize, response: impl Fn(f64, f64, usize) -> String) -> Vec<Vec<Row>> {
    let round = |round: usize| {
        let rows = lab.ask("");
        let line = |(well, row): (usize, &Row)| {
            format!(
                "{},{}\n",
                row.text("id"),
                response(row.number("x"), row.number("z"), 12 * round + well)
            )
        };
        lab.tell(&format!("id,yield\n{}", rows.iter().enumerate().map(line).collect::<String>()))
            .succeeds();
        rows
    };
    (0..count).map(round).collect()
}

fn distance(row: &Row, x: f64, z: f64) -> f64 {
    (row.number("x") - x).hypot(row.number("z") - z)
}

fn hill(x: f64, z: f64) -> f64 {
    100.0 - 100.0 * ((x - 0.3).powi(2) + (z - 0.6).powi(2))
}

fn noisy_slope(x: f64, z: f64, well: usize) -> String {
    (x + z + 0.02 * (well as f64 * 7.7).sin()).to_string()
}

#[test]
fn a_batch_does_not_pile_up_on_a_known_optimum() {
    let last = rounds(&Lab::maximizing(SQUARE), 4, noisy_slope).pop().unwrap();
    for (index, row) in last.iter().enumerate() {
        assert!(last[..index].iter().all(|other| distance(
            other,
            row.number("x"),
            row.number("z")
        ) > 0.01));
    }
}

#[test]
fn no_batch_all_but_repeats_an_earlier_result() {
    let all = rounds(&Lab::maximizing(SQUARE), 6, noisy_slope).concat();
    for (index, row) in all.iter().enumerate() {
        let (x, z) = (row.number("x"), row.number("z"));
        assert!(all[..index].iter().all(|other| distance(other, x, z) > 0.0009), "{row:?}");
    }
}

#[test]
fn a_harmful_component_is_left_out_rather_than_dosed_as_a_trace() {
    let names = ["a", "b", "c", "d", "e", "f", "g", "h"];
    let lab =
        Lab::maximizing(&format!("[mixtures.m]\ncomponents = {names:?}\n[budget]\nbatch = 12\n"));
    let mut amounts = Vec::new();
    for _ in 0..5 {
        let rows = lab.ask("");
        let line =
            |row: &Row| format!("{},{}\n", row.text("id"), row.number("a") * row.number("b"));
        lab.tell(&format!("id,yield\n{}", rows.iter().map(line).collect::<String>())).succeeds();
        amounts.extend(rows.iter().flat_map(|row| names.map(|name| row.number(name))));
    }
    amounts.retain(|&amount| amount > 0.0 && amount < 1e-4);
    assert_eq!(amounts, [0.0; 0]);
}

#[test]
fn blends_are_expected_to_do_well_in_either_direction_unless_that_is_switched_off() {
    let above_mean = |goal: &str, control: &str| {
        let lab = Lab::new(&format!(
            "[objectives]\ny = {{ goal = '{goal}' }}\n[mixtures.m]\ncomponents = ['a', 'b', 'c']\n{control}"
        ));
        lab.tell("a,b,c,y\n1,0,0,10\n0,1,0,20\n0,0,1,30\n").succeeds();
        lab.write("new.csv", "a,b,c\n0.3,0.4,0.3\n");
        lab.run("predict new.csv --out p.csv").succeeds();
        lab.rows("p.csv")[0].number("y_mean") - 20.0
    };
    assert!(above_mean("maximize", "") > 3.0);
    assert!(above_mean("minimize", "") < -3.0);
    assert!(above_mean("maximize", "[control]\nsynergy = false").abs() < 1.0);
}

#[test]
fn no_batch_is_staked_on_the_edge_of_a_failing_region() {
    let cliff = |x: f64, z: f64, _| {
        if x > 0.67 { "failed".into() } else { (5.0 * x - (z - 0.5).powi(2)).to_string() }
    };
    for batch in &rounds(&Lab::maximizing(SQUARE), 6, cliff)[1..] {
        assert!(batch.iter().filter(|row| row.number("x") > 0.67).count() <= 4, "{batch:?}");
    }
}

#[test]
fn neither_a_wild_result_elsewhere_nor_random_failures_hide_the_optimum() {
    let wild = |x, z, well| if well == 2 { "-1000000".into() } else { hill(x, z).to_string() };
    let flaky =
        |x, z, well: usize| if well % 4 == 1 { "failed".into() } else { hill(x, z).to_string() };
    for batches in
        [rounds(&Lab::maximizing(SQUARE), 4, wild), rounds(&Lab::maximizing(SQUARE), 4, flaky)]
    {
        assert!(batches.concat().iter().any(|row| distance(row, 0.3, 0.6) < 0.04));
    }
}

#[test]
fn asks_on_when_every_recipe_failed_after_giving_one_outcome() {
    let lab = Lab::maximizing(&format!("purity = {{ at_least = 9 }}\n{SQUARE}"));
    lab.tell("x,z,yield,purity\n0,0,2,failed\n0,1,3,failed\n1,0,5,failed\n1,1,1,failed\n")
        .succeeds();
    lab.run("status").prints("No recipe has worked yet.");
    assert_eq!(lab.ask("").len(), 12);
}
