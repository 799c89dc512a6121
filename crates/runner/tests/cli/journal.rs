//! The journal under crashes, damage, full disks and rival writers.

use std::fs;

use runner::campaign::{Answer, Campaign, Entry, Status};
use runner::config::Settings;

use crate::lab::{CONFIG, JOURNAL, Lab};

const SPACE: &str =
    "[variables]\nx = { min = 0, max = 100 }\n\"Träger\" = { choices = [\"α\", \"β\"] }\n";

/// Four lines of preamble and asking, then two tells of two results each.
fn campaign() -> Lab {
    let lab = Lab::maximizing(SPACE);
    let rows = lab.ask("--count 4");
    lab.answer(&rows[..2], |_| 11.0);
    lab.tell("x,Träger,yield\n1,α,22\n2,β,33\n").succeeds();
    lab
}

fn settings(lab: &Lab) -> Settings {
    Settings::load(&lab.path(CONFIG)).unwrap()
}

fn import(campaign: &mut Campaign, x: f64) -> runner::Result<()> {
    let row = Some(vec![x, 0.0].into());
    let answer = Answer {
        id: campaign.history().next_id(),
        row,
        outcomes: vec![x].into(),
        ..Answer::default()
    };
    campaign.record(Entry::Told { source: "memory".into(), answers: vec![answer] })
}

fn done(campaign: &Campaign) -> usize {
    campaign.history().with_status(Status::Done).count()
}

#[test]
fn a_torn_last_line_is_ignored_then_set_aside() {
    let lab = campaign();
    let whole = lab.read(JOURNAL);
    let cut = &whole[..whole.len() - 15];
    lab.write(JOURNAL, cut);
    lab.run("status").succeeds().warns("line 6").prints("2 done");
    assert_eq!(lab.read(JOURNAL), cut);
    lab.run("tell results.csv").succeeds().warns("set aside");
    // The last line has another time.
    let untimed = |text: &str| text.rsplit_once("\"time\"").unwrap().0.to_owned();
    assert_eq!(untimed(&lab.read(JOURNAL)), untimed(&whole));
    assert_eq!(lab.read("lab.run/torn-1.txt"), cut.lines().last().unwrap());
}

#[test]
fn a_journal_cut_at_any_byte_opens_with_whole_entries_and_goes_on() {
    let lab = campaign();
    let (whole, settings) = (fs::read(lab.path(JOURNAL)).unwrap(), settings(&lab));
    for length in 0..=whole.len() {
        lab.write(JOURNAL, &whole[..length]);
        // A line that lacks only its break is whole.
        let lines = whole.iter().take(length + 1).filter(|&&byte| byte == b'\n').count();
        let expected = 2 * lines.saturating_sub(4);
        let mut campaign = Campaign::open(settings.clone()).unwrap();
        assert_eq!(done(&campaign), expected, "cut at {length}");
        import(&mut campaign, 7.0).unwrap();
        let mut again = Campaign::read(settings.clone()).unwrap();
        assert_eq!((done(&again), again.take_notices()), (expected + 1, vec![]), "cut at {length}");
        fs::remove_file(lab.path("lab.run/torn-1.txt")).ok();
    }
}

#[test]
fn a_damaged_line_is_refused_by_number_and_left_as_it_is() {
    let lab = campaign();
    let whole = lab.read(JOURNAL);
    let line = |number: usize| whole.lines().nth(number - 1).unwrap();
    let damages = [
        (whole.replace(line(4), "\0\0garbage"), "line 4 of"),
        (whole.replacen("[11]", "[71]", 1), "line 5 of"),
        (whole.replace("[33]", "[3]"), "line 6 of"),
        (whole.replace(&format!("{}\n", line(4)), ""), "line 4 of"),
        (whole.replace(line(4), &format!("{0}\n{0}", line(4))), "line 5 of"),
        (whole.replace(line(1), "id,x,yield"), "line 1 of"),
    ];
    for (damaged, place) in damages {
        lab.write(JOURNAL, &damaged);
        for command in ["status", "ask --force", "ask --force --fresh", "undo"] {
            lab.run(command).refuses(place);
        }
        assert_eq!(lab.read(JOURNAL), damaged);
    }
}

#[test]
fn no_change_of_one_byte_alters_a_result_unnoticed() {
    let lab = campaign();
    let (whole, settings) = (fs::read(lab.path(JOURNAL)).unwrap(), settings(&lab));
    for at in 0..whole.len() {
        let mut damaged = whole.clone();
        damaged[at] ^= 1;
        lab.write(JOURNAL, damaged);
        let in_header = !whole[..at].contains(&b'\n');
        let noticed = Campaign::read(settings.clone()).map_or(true, |mut campaign| {
            !campaign.take_notices().is_empty() || (in_header && done(&campaign) == 4)
        });
        assert!(noticed, "byte {at}");
    }
}

#[test]
fn a_line_mended_by_hand_and_saved_by_windows_is_read() {
    let lab = campaign();
    let whole = lab.read(JOURNAL).replace("[33]", "[44]");
    let (mended, _checksum) = whole.rsplit_once(",\"crc\"").unwrap();
    lab.write(JOURNAL, format!("\u{feff}{mended}}}\n\n").replace('\n', "\r\n"));
    lab.ask("");
    assert_eq!(lab.status()["best"][0]["yield"], 44.0);
}

#[test]
fn a_newer_format_is_refused() {
    let lab = campaign();
    let newer = lab.read(JOURNAL).replace("\"format\":2", "\"format\":3");
    lab.write(JOURNAL, &newer);
    lab.run("ask --force").refuses("newer format 3");
    assert_eq!(lab.read(JOURNAL), newer);
}

#[test]
fn a_journal_of_format_1_reads_as_it_did() {
    let lab = Lab::new(include_str!("../fixtures/format-1.toml"));
    lab.write(JOURNAL, include_str!("../fixtures/format-1.jsonl"));
    let columns = ["id", "batch", "status", "support", "T", "Pt", "Ir", "yield", "cost"];
    let rows: Vec<_> = lab.export().iter().map(|row| row.cells(&columns)).collect();
    let expected = [
        "hcn-0001,1,done,TiO2,500,0.5,0.5,41.5,3",
        "hcn-0002,1,failed,SiO2,,1,0,,",
        "hcn-0003,1,cancelled,TiO2,400,0,1,,",
        "hcn-0004,1,error,TiO2,600,0.2,0.8,,",
        "hcn-0005,1,pending,TiO2,500,0.5,0.5,,",
        "hcn-0006,0,excluded,TiO2,650,0.9,0.1,99,",
    ];
    assert_eq!(rows, expected);
    assert_eq!(lab.ask("--count 1")[0].text("id"), "hcn-0008");
}

#[test]
fn a_second_writer_is_turned_away_but_a_reader_is_not() {
    let lab = campaign();
    let first = Campaign::open(settings(&lab)).unwrap();
    lab.run("undo").exits(1).warns("another runner");
    assert_eq!(lab.status()["done"], 4);
    drop(first);
    lab.run("undo").succeeds();
}

#[test]
fn of_two_writers_that_found_no_journal_only_the_first_writes() {
    let lab = Lab::maximizing(SPACE);
    let [mut first, mut second] = [(); 2].map(|()| Campaign::open(settings(&lab)).unwrap());
    import(&mut first, 1.0).unwrap();
    assert!(import(&mut second, 2.0).unwrap_err().to_string().contains("another runner"));
    drop(first);
    assert!(import(&mut second, 2.0).unwrap_err().to_string().contains("changed it since"));
    assert_eq!(lab.status()["best"][0]["yield"], 1.0);
}

#[test]
#[cfg(unix)]
fn a_full_disk_records_nothing_and_loses_nothing() {
    let lab = campaign();
    let before = lab.read(JOURNAL);
    let lines: String = (10..100).map(|x| format!("{x},α,1\n{x},β,2\n")).collect();
    lab.write("more.csv", format!("x,Träger,yield\n{lines}"));
    // A limit on the size of files makes a write fail part way, as a full disk does.
    lab.run_after("trap '' XFSZ; ulimit -f 4", "tell more.csv")
        .exits(1)
        .warns("is full")
        .warns("Nothing was recorded");
    assert_eq!(lab.read(JOURNAL), before);
    lab.run("tell more.csv").succeeds();
}

#[cfg(unix)]
#[test]
fn a_read_only_campaign_can_be_read_but_not_changed() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    use crate::lab::{Outcome, RUNNER};

    let lab = campaign();
    // Permissions do not bind root, who runs a copy of the binary as `nobody` instead.
    let is_root = fs::metadata(lab.folder()).unwrap().uid() == 0;
    Outcome::of(std::process::Command::new("cp").arg(RUNNER).arg(lab.path("runner"))).succeeds();
    let allow =
        |name, mode| fs::set_permissions(lab.path(name), fs::Permissions::from_mode(mode)).unwrap();
    for (name, mode) in [
        (".", 0o755),
        (CONFIG, 0o444),
        (JOURNAL, 0o444),
        ("lab.run/lock", 0o444),
        ("lab.run", 0o555),
    ] {
        allow(name, mode);
    }
    let run = |verb| {
        let mut command = std::process::Command::new(lab.path("runner"));
        if is_root {
            command.uid(65534);
        }
        Outcome::of(command.current_dir(lab.folder()).args([verb, "--config", CONFIG]))
    };
    run("undo").exits(1).warns("read-only");
    run("status").succeeds().prints("4 done");
    allow("lab.run", 0o755);
}
