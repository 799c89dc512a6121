//! Starter files pass `check` as written, and take the sheet that they came from.

use std::path::Path;

use crate::lab::{CONFIG, Lab};

/// The file that `init` draws from this sheet, after it has been checked and told the sheet.
#[track_caller]
fn starter(sheet: &str, words: &str) -> toml::Table {
    let lab = Lab::empty();
    lab.write("old.csv", sheet);
    lab.run(&format!("init old.csv {words}")).succeeds();
    lab.run("check").succeeds();
    lab.run("tell old.csv").succeeds();
    lab.read(CONFIG).parse().unwrap()
}

#[track_caller]
fn assert_tables(file: &toml::Table, expected: &str) {
    for (key, value) in expected.parse::<toml::Table>().unwrap() {
        assert_eq!(file.get(&key), Some(&value));
    }
}

#[test]
fn the_blank_starter_works_with_and_without_its_examples() {
    let lab = Lab::empty();
    lab.run("init").succeeds();
    assert_eq!(lab.ask("").len(), 12);
    lab.run("init").refuses("--force");
    let is_example =
        |line: &&str| line.split_once(" = ").is_some_and(|(key, _)| !key.contains(' '));
    let config = lab.read(CONFIG);
    let lines: Vec<_> = config
        .lines()
        .map(|line| line.strip_prefix("# ").filter(is_example).unwrap_or(line))
        .collect();
    let everything = Lab::new(&lines.join("\n"));
    everything.run("check").succeeds();
    assert!(everything.ask("")[0].0.contains_key("calcination"));
}

#[test]
fn columns_ranges_and_a_mixture_are_filled_in() {
    let sheet = "Screening, spring\n\nSample;Date;support;Pt;Pd;Ni;\"T\n(°C)\";p;gas;Yield (%);cost;Comment\n\
                 1;1.3.2027;007;0,5;0,5;;300;0,01;N2;12,5;3;\n\
                 2;2.3.2027;a \"b\";1;;;450;1;N2;20;4;odd colour\n\
                 3;2.3.2027;007;0,33;0,33;0,33;500;50;N2;failed;;\n\
                 4;3.3.2027;a \"b\";;0,25;0,75;350;2;N2;18;2;\n\
                 Mean;;;;;;;;;16,8;3;\n";
    let expected = r#"
        objectives = { "Yield (%)" = { goal = "maximize" }, cost = { goal = "minimize" } }
        mixtures.composition = { components = ["Pt", "Pd", "Ni"], total = 1, present = [1, 3], step = 0.01 }
        [variables]
        support = { choices = ["007", 'a "b"'] }
        "T (°C)" = { min = 300, max = 500, step = 1 }
        p = { min = 0.01, max = 50, scale = "log" }"#;
    assert_tables(&starter(sheet, ""), expected);
}

#[test]
fn objectives_can_be_named() {
    let sheet = "Size,a,b,x\n5,30,70,0.123456\n6,50,50,0.5\n4,100,0,0.7\n";
    let expected = r#"
        objectives.Size.goal = "minimize"
        variables.x = { min = 0.123456, max = 0.7 }
        mixtures.composition = { components = ["a", "b"], total = 100, present = [1, 2], step = 1 }"#;
    assert_tables(&starter(sheet, "--minimize size"), expected);
    assert_tables(&starter(sheet, ""), "objectives.x.goal = 'maximize'");
}

#[test]
fn a_column_that_looks_measured_is_no_input() {
    let inputs = |header: &str, row: fn(f64) -> String| {
        let rows: String =
            (0..16).map(|n| format!("{},{}\n", 5 * (n % 4), row((3 * n).into()))).collect();
        let file = starter(&format!("{header}\n{rows}"), "");
        file["variables"].as_table().unwrap().keys().cloned().collect::<Vec<_>>()
    };
    let short = |n: f64| format!("{n}.25,{n}.5,{n}.75");
    assert_eq!(inputs("T,p,yield,haze", short), ["T", "p"]);
    assert_eq!(inputs("yield,T,p,t", short), ["T", "p", "t"]);
    assert_eq!(inputs("T,uptake,yield", |n| format!("{},{n}.5", (n + 0.1).sqrt())), ["T"]);
}

#[test]
fn a_doubtful_separator_is_settled_by_naming_a_result() {
    let (lab, sheet) = (Lab::empty(), "T, C;p, bar;yield,%\n1,5;2,5;3,5\n2,5;3,5;4,5\n");
    lab.write("old.csv", sheet);
    lab.run("init old.csv").refuses("`C;p` may be one column or several").warns("--maximize");
    assert!(starter(sheet, "--maximize yield,%")["variables"].get("p, bar").is_some());
}

#[test]
fn labels_that_look_alike_are_pointed_out() {
    let lab = Lab::empty();
    lab.write("old.csv", "support,yield\nAlumina,1\nSilica,2\nalumina.,3\n");
    lab.run("init old.csv").succeeds().warns("both `Alumina` and `alumina.`");
}

#[test]
fn a_steady_condition_makes_no_mixture() {
    let rows: String =
        (0..20).map(|n| format!("{},{},{n}.5\n", if n == 0 { 80 } else { 100 }, n % 2)).collect();
    assert!(!starter(&format!("T,flag,yield\n{rows}"), "").contains_key("mixtures"));
}

#[test]
fn a_sheet_that_gives_no_campaign_is_refused() {
    let lab = Lab::empty();
    for (sheet, words, cause) in [
        ("a,b\nx,y\nz,w\n", "", "no column of numbers"),
        ("a,yield\n1,2\n1,3\n", "", "`a` does not vary"),
        ("a,a,yield\n1,2,3\n", "", "columns A and B"),
        ("a,yield\n1,2\n2,3\n", "--maximize yeld", "if `yield` is `yeld`"),
    ] {
        lab.write("old.csv", sheet);
        lab.run(&format!("init old.csv {words}")).refuses(cause);
    }
    assert!(!lab.path(CONFIG).exists());
}

/// A lab with a file of the public data sets as `data`, which has been through `init` and `tell`.
fn told_public(name: &str, rows: usize) -> (Lab, toml::Table) {
    let lab = Lab::empty();
    std::fs::copy(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data").join(name),
        lab.path("data"),
    )
    .unwrap();
    lab.run("init data").succeeds();
    lab.run("check").succeeds();
    lab.run("tell data").succeeds().prints(&format!("{rows} imported"));
    lab.run("tell data").succeeds().prints("Nothing new");
    let file = lab.read(CONFIG).parse().unwrap();
    (lab, file)
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_water_gas_shift_table_goes_through_every_command() {
    let (lab, file) = told_public("wgs.csv", 4360);
    assert_tables(&file, "objectives.CO_conversion.goal = 'maximize'");
    let supports = file["mixtures"]["composition"]["components"].as_array().unwrap();
    assert!(
        supports.len() == 22
            && supports.iter().all(|name| name.as_str().unwrap().starts_with("support_"))
    );
    lab.run("predict data --out predicted.csv").succeeds();
    let rows = lab.rows("predicted.csv");
    let misses: f64 = rows
        .iter()
        .map(|row| (row.number("CO_conversion") - row.number("CO_conversion_mean")).abs())
        .sum();
    assert!(rows.len() == 4360 && misses / 4360.0 < 10.0, "{misses}");
    assert_eq!(lab.ask("").len(), 12);
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_water_gas_shift_workbook_reads_as_its_tidy_copy() {
    let (workbook, _) = told_public("raw/WGS.xlsx", 4360);
    let (tidy, _) = told_public("wgs.csv", 4360);
    let pairs = [
        ("CO Conversion", "CO_conversion"),
        ("Reaction Temperture (℃)", "temperature_C"),
        ("CeO2", "support_CeO2"),
    ];
    for (ours, theirs) in workbook.export().iter().zip(tidy.export()) {
        assert!(
            pairs.iter().all(|(a, b)| (ours.number(a) - theirs.number(b)).abs() < 1e-6),
            "{ours:?}"
        );
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_nanoparticle_workbook_has_three_objectives_and_a_mixture() {
    let (lab, file) = told_public("raw/LNP_Automation_Dataset_three_objectives.xlsx", 128);
    assert_eq!(file["objectives"].as_table().unwrap().len(), 3);
    assert_eq!(file["mixtures"]["composition"]["total"].as_integer(), Some(120));
    let (tidy, _) = told_public("multi_lnp.csv", 128);
    for (ours, theirs) in lab.export().iter().zip(tidy.export()) {
        assert!(
            (ours.number("Particle_diameter_(nm)") - theirs.number("particle_diameter_nm")).abs()
                < 1e-4
        );
    }
}
