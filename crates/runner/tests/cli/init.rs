//! Starter files pass `check` as written, and take the sheet that they came from.

use std::path::Path;

use std::process::Command;

use crate::lab::{CONFIG, Lab, Outcome, RUNNER};

/// Runs the commands that an output ends with, as pasted into a shell.
#[track_caller]
fn paste(lab: &Lab, output: &str) -> Outcome {
    let commands: Vec<_> = output.lines().filter(|line| line.starts_with("  runner ")).collect();
    let folders = Path::new(RUNNER).parent().into_iter().map(Path::to_owned);
    let path = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths(folders.chain(std::env::split_paths(&path))).unwrap();
    let mut shell = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
    #[cfg(unix)]
    shell.arg("-c").arg(commands.join(" && "));
    #[cfg(windows)]
    std::os::windows::process::CommandExt::raw_arg(shell.arg("/c"), commands.join(" && "));
    Outcome::of(shell.current_dir(lab.folder()).env("PATH", path)).succeeds()
}

/// The file that `init` draws, after any doubts were settled as proposed and its commands were run.
#[track_caller]
fn drafted(lab: &Lab, words: &str) -> toml::Table {
    let mut outcome = lab.run(&format!("init {words}"));
    if outcome.code == Some(2) {
        outcome = paste(lab, &outcome.warns("only you know").stderr);
    }
    paste(lab, &outcome.succeeds().stdout);
    lab.read(CONFIG).parse().unwrap()
}

#[track_caller]
fn starter(sheet: &str, words: &str) -> toml::Table {
    let lab = Lab::empty();
    lab.write("old.csv", sheet);
    drafted(&lab, &format!("old.csv {words}"))
}

/// The variables and then the components of a file.
fn inputs(file: &toml::Table) -> String {
    let mut names: Vec<String> = file["variables"].as_table().unwrap().keys().cloned().collect();
    names.sort();
    let mixtures =
        file.get("mixtures").and_then(|it| it.as_table()).into_iter().flat_map(|it| it.values());
    names.extend(mixtures.map(|mixture| mixture["components"].to_string().replace('"', "")));
    names.join(" ")
}

#[test]
fn logs_of_real_kinds_get_their_inputs() {
    for (name, words, expected) in [
        ("catalyst-screen", "--maximize C3y", "M1 Temp [M1_mol%, M2_mol%, M3_mol%]"),
        ("pending", "--maximize yield --maximize ee", "T ligand solvent"),
        ("empty-grid", "", "u v"),
        ("flow-log", "", "Loading mol% Reagent 2 ID Temperature"),
        ("robot-log", "--maximize conductivity", "fraction salt"),
        ("vial-volume", "--maximize rate", "[scavenger, base, salt, dye]"),
    ] {
        let path = format!("{}/tests/fixtures/init/{name}.csv", env!("CARGO_MANIFEST_DIR"));
        let file = starter(&std::fs::read_to_string(path).unwrap(), words);
        assert_eq!(inputs(&file), expected, "{name}");
        match name {
            "pending" => assert!(file["variables"]["ligand"].get("descriptors").is_some()),
            "empty-grid" => assert_eq!(file["variables"]["v"]["step"].as_float(), Some(0.5)),
            "vial-volume" => assert!(
                file["mixtures"]["composition"]["total"][1].to_string().parse::<f64>().unwrap()
                    <= 5.0
            ),
            _ => {}
        }
    }
}

#[test]
fn a_goal_is_never_guessed() {
    let lab = Lab::empty();
    lab.write("old.csv", "T,yield\n1,2\n2,3\n");
    lab.run("init old.csv")
        .refuses("runner init old.csv --config lab.toml --maximize yield --inputs T");
    assert!(!lab.path(CONFIG).exists());
}

#[test]
fn roles_are_named_by_titles_and_runs() {
    let sheet = "a,\"b, c\",d,e,f,y\n1,2,3,4,5,6\n2,1,5,3,3,7\n4,4,4,9,1,8\n";
    assert_eq!(inputs(&starter(sheet, "--minimize y --inputs a,d:f --ignore e")), "a d f");
    assert_eq!(inputs(&starter(sheet, "--minimize y --inputs b,c,E:F")), "b, c e f");
}

#[test]
#[cfg(unix)]
fn at_a_terminal_the_user_corrects_the_roles() {
    let lab = Lab::empty();
    lab.write("old.csv", "T,voltage,size\n1,2,3\n2,3,5\n");
    let terminal = nix::pty::openpty(None, None).unwrap();
    let mut command = lab.command("init old.csv");
    command.stdin(terminal.slave.try_clone().unwrap()).stderr(terminal.slave);
    nix::unistd::write(&terminal.master, b"\nignore volts\nignore voltage\nminimise size\n\n")
        .unwrap();
    Outcome::of(&mut command).succeeds();
    let file = lab.read(CONFIG).parse().unwrap();
    assert_tables(&file, "objectives.size.goal = 'minimize'");
    assert_eq!(inputs(&file), "T");
}

#[test]
fn flags_become_a_choice_and_slots_a_mixture() {
    let flags = "base_K,base_Cs,base_Na,T,y\n1,0,0,20,1\n0,1,0,40,2\n0,0,1,20,3\n1,0,0,60,4\n";
    assert_eq!(inputs(&starter(flags, "--maximize y")), "T base");
    let lab = Lab::empty();
    lab.write("old.csv", "M1,M2,M1_wt,M2_wt,y\nPt,Na,60,40,1\nNi,none,100,0,2\nNa,Pt,20,80,3\n");
    assert_eq!(inputs(&drafted(&lab, "old.csv --maximize y")), "[Na, Ni, Pt]");
    assert_eq!(lab.export()[2].cells(&["Na", "Ni", "Pt"]), "20,0,80");
    assert!(
        lab.rows("all.csv").iter().all(|row| row.number("Na") <= 40.0 && row.number("Pt") <= 80.0)
    );
    let bare = "M1,M2,M3,y\nPt,Ni,Co,1\nNi,Co,,2\nCo,Pt,Pt,3\n";
    assert_eq!(inputs(&starter(bare, "--maximize y")), "[Co, Ni, Pt]");
}

#[test]
fn a_row_of_types_and_a_wide_sheet_are_read() {
    let types = "NAME,catalyst,T,y,batch no\nTYPE,DATA,DATA,DATA,METADATA\n0,A,30,1,7\n1,B,50,2,8\n2,A,70,3,7\n";
    assert_eq!(inputs(&starter(types, "--maximize y --ignore NAME")), "T catalyst");
    let line =
        |cell: &dyn Fn(i32) -> String| (0..110).map(cell).collect::<Vec<_>>().join(",") + "\n";
    let rows =
        (1..30).map(|row| line(&|at| format!("{:.3}", f64::from(row * row * (at + 7)).sin())));
    let sheet = line(&|at| format!("c{at}")) + &rows.collect::<String>();
    assert_eq!(
        starter(&sheet, "--maximize c109 --inputs c0:c108")["variables"].as_table().unwrap().len(),
        109
    );
}

#[test]
fn the_printed_commands_name_the_worksheet() {
    let (lab, mut workbook) = (Lab::empty(), rust_xlsxwriter::Workbook::new());
    for name in ["first run", "it's second"] {
        let sheet = workbook.add_worksheet().set_name(name).unwrap();
        sheet
            .write_row(0, 0, ["T", "y"])
            .unwrap()
            .write_row_matrix(1, 0, [[1, 2], [2, 5], [4, 3]])
            .unwrap();
    }
    workbook.save(lab.path("my data.xlsx")).unwrap();
    let asked = Outcome::of(lab.command("init").arg("my data.xlsx")).exits(2);
    paste(&lab, &paste(&lab, &asked.stderr).stdout).prints("3 imported");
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
        mixtures.composition = { components = ["Pt", "Pd", "Ni"], total = 1, present = [1, 3], step = 0.01, min = { Pt = 0.33, Pd = 0.25, Ni = 0.33 }, max = { Pt = 1, Pd = 0.5, Ni = 0.75 } }
        [variables]
        support = { choices = ["007", 'a "b"'] }
        "T (°C)" = { min = 300, max = 500, step = 50 }
        p = { min = 0.01, max = 50, scale = "log" }"#;
    assert_tables(&starter(sheet, "--maximize Yield(%) --minimize cost"), expected);
}

#[test]
fn objectives_can_be_named() {
    let sheet = "Size,a,b,x\n5,30,70,0.123456\n6,50,50,0.5\n4,100,0,0.7\n";
    let expected = r#"
        objectives.Size.goal = "minimize"
        variables.x = { min = 0.123456, max = 0.7 }
        mixtures.composition = { components = ["a", "b"], total = 100, present = [1, 2], step = 10, min = { a = 30, b = 50 }, max = { a = 100, b = 70 } }"#;
    assert_tables(&starter(sheet, "--minimize size"), expected);
}

#[test]
fn a_column_that_may_be_measured_is_asked_about() {
    let rows: String =
        (0..16).map(|n| format!("{},{},{}\n", 5 * (n % 4), n * 7 % 17, n * 5 % 16)).collect();
    let lab = Lab::empty();
    lab.write("old.csv", format!("T,voltage,y\n{rows}"));
    lab.run("init old.csv --maximize y").refuses("`voltage` may be chosen or measured");
    assert_eq!(inputs(&starter(&format!("T,y,haze\n{rows}"), "--maximize y")), "T");
}

#[test]
fn the_separator_is_the_one_that_leaves_numbers() {
    let sheet = "T, C;p, bar;yield,%\n1,5;2,5;3,5\n2,5;3,5;4,5\n3,5;2,5;4,5\n";
    assert_eq!(inputs(&starter(sheet, "")), "T, C p, bar");
}

#[test]
fn labels_that_look_alike_are_pointed_out() {
    let lab = Lab::empty();
    lab.write("old.csv", "support,yield\nAlumina,1\nSilica,2\nalumina.,3\n");
    lab.run("init old.csv --maximize yield").succeeds().warns("both `Alumina` and `alumina.`");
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
        ("a,yield\n1,2\n1,3\n", "--maximize yield", "`a` does not vary"),
        ("a,a,yield\n1,2,3\n", "", "columns A and B"),
        ("a,yield\n1,2\n2,3\n", "--maximize yeld", "if `yield` is `yeld`"),
    ] {
        lab.write("old.csv", sheet);
        lab.run(&format!("init old.csv {words}")).refuses(cause);
    }
    assert!(!lab.path(CONFIG).exists());
}

/// A lab with a file of the public data sets as `data`, which has been through `init` and `tell`.
fn told_public(name: &str, goals: &str, rows: usize) -> (Lab, toml::Table) {
    let lab = Lab::empty();
    std::fs::copy(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data").join(name),
        lab.path("data"),
    )
    .unwrap();
    let file = drafted(&lab, &format!("data {goals}"));
    lab.run("cancel --all").succeeds();
    assert_eq!(lab.status()["done"], rows);
    lab.run("tell data").succeeds().prints("Nothing new");
    (lab, file)
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_water_gas_shift_table_goes_through_every_command() {
    let (lab, file) = told_public("wgs.csv", "", 4360);
    assert_tables(&file, "objectives.CO_conversion.goal = 'maximize'");
    let supports = file["mixtures"]["composition"]["components"].as_array().unwrap();
    assert!(
        supports.len() == 22
            && supports.iter().all(|name| name.as_str().unwrap().starts_with("support_"))
    );
    // Every tenth row is kept from the model, and then predicted.
    let unseen: Vec<_> = (1..=436).map(|row| (10 * row).to_string()).collect();
    lab.run(&format!("exclude {}", unseen.join(" "))).succeeds();
    lab.run("predict data --out predicted.csv").succeeds();
    let miss = |row: &crate::lab::Row| {
        (row.number("CO_conversion") - row.number("CO_conversion_mean")).abs()
    };
    let misses: f64 = lab.rows("predicted.csv").iter().skip(9).step_by(10).map(miss).sum();
    assert!(misses / 436.0 < 10.0, "{misses}");
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_water_gas_shift_workbook_reads_as_its_tidy_copy() {
    let (workbook, _) = told_public("raw/WGS.xlsx", "", 4360);
    let (tidy, _) = told_public("wgs.csv", "", 4360);
    let pairs = [
        ("CO Conversion", "CO_conversion"),
        ("Reaction Temperture (℃)", "temperature_C"),
        ("CeO2", "support_CeO2"),
    ];
    for (ours, theirs) in workbook.export().iter().zip(tidy.export()).take(4360) {
        assert!(
            pairs.iter().all(|(a, b)| (ours.number(a) - theirs.number(b)).abs() < 1e-6),
            "{ours:?}"
        );
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_nanoparticle_workbook_has_three_objectives_and_a_mixture() {
    let goals =
        "--maximize Drug_loading,Encapsulation_efficiency --minimize Particle_diameter_(nm)";
    let (lab, file) = told_public("raw/LNP_Automation_Dataset_three_objectives.xlsx", goals, 128);
    assert_eq!(file["objectives"].as_table().unwrap().len(), 3);
    assert_eq!(file["mixtures"]["composition"]["total"].as_integer(), Some(120));
    let (tidy, _) = told_public("multi_lnp.csv", "--minimize particle_diameter_nm", 128);
    for (ours, theirs) in lab.export().iter().zip(tidy.export()).take(128) {
        assert!(
            (ours.number("Particle_diameter_(nm)") - theirs.number("particle_diameter_nm")).abs()
                < 1e-4
        );
    }
}
