//! Sheets as spreadsheets and people really save them.

use std::io::{Cursor, Write};

use calamine::{Data, Reader, Xlsx};
use indexmap::IndexMap;
use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook, Worksheet};

use crate::lab::{Lab, Outcome, Row};

const SPACE: &str = r#"
[variables]
"Träger" = { choices = ["Aktivkohle", "Kieselsäure", "1,4-Dioxan"] }
flow_rate = { min = -10, max = 5000, step = 0.5 }
[mixtures.metals]
components = ["Pt", "Co"]
step = 0.05
"#;
const COLUMNS: [&str; 5] = ["Träger", "flow_rate", "Pt", "Co", "yield"];
const CLEAN: &str = "Träger,flow_rate,Pt,Co,yield\nKieselsäure,1250.5,0.25,0.75,12.125\n\"1,4-Dioxan\",-2,1,0,7.5\n";
const EXPECTED: [&str; 2] = ["Kieselsäure,1250.5,0.25,0.75,12.125", "1,4-Dioxan,-2,1,0,7.5"];

#[track_caller]
fn recorded(contents: impl AsRef<[u8]>) -> Vec<String> {
    let lab = Lab::maximizing(SPACE);
    lab.write("results", contents);
    lab.run("tell results").succeeds();
    lab.export().iter().map(|row| row.cells(&COLUMNS)).collect()
}

fn one_input() -> Lab {
    Lab::maximizing("[variables]\nx = { min = 0, max = 5000 }")
}

#[track_caller]
fn yields(sheet: &str) -> Vec<f64> {
    let lab = one_input();
    lab.tell(sheet).succeeds();
    lab.export().iter().map(|row| row.number("yield")).collect()
}

fn utf16(text: &str) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

fn windows_1252(text: &str) -> Vec<u8> {
    encoding_rs::WINDOWS_1252.encode(text).0.into_owned()
}

/// Fills a worksheet from lines of cells between bars; those that are numbers are stored as such.
fn fill<'a>(workbook: &'a mut Workbook, name: &str, cells: &str) -> &'a mut Worksheet {
    let sheet = workbook.add_worksheet().set_name(name).unwrap();
    for (row, line) in (0..).zip(cells.lines()) {
        for (column, cell) in (0..).zip(line.split('|')) {
            match cell.parse::<f64>() {
                Ok(number) => sheet.write(row, column, number).unwrap(),
                Err(_) => sheet.write(row, column, cell).unwrap(),
            };
        }
    }
    sheet
}

/// A workbook with `x` and `yield` and one row, after `change`, as `results.xlsx`.
fn with_workbook(change: impl FnOnce(&mut Worksheet)) -> Lab {
    let (lab, mut workbook) = (one_input(), Workbook::new());
    change(fill(&mut workbook, "Data", "x|yield\n1|2"));
    workbook.save(lab.path("results.xlsx")).unwrap();
    lab
}

/// The name and text of each file inside a workbook.
fn parts(lab: &Lab, name: &str) -> Vec<(String, String)> {
    let mut archive = zip::ZipArchive::new(std::fs::File::open(lab.path(name)).unwrap()).unwrap();
    let count = archive.len();
    let part = |index| {
        let part = archive.by_index(index).unwrap();
        (
            part.enclosed_name().unwrap().display().to_string().replace('\\', "/"),
            std::io::read_to_string(part).unwrap(),
        )
    };
    (0..count).map(part).collect()
}

#[test]
fn a_batch_comes_back_from_a_german_excel() {
    for encode in [windows_1252, utf16] {
        let (lab, clean) = (Lab::maximizing(SPACE), Lab::maximizing(SPACE));
        let mut batch = lab.ask("--count 12");
        clean.answer(&clean.ask("--count 12"), |row| row.number("Pt") + 12.125);
        batch.sort_by(|a, b| a.number("flow_rate").total_cmp(&b.number("flow_rate")));
        let mut sheet = "Versuchsplan März, Reaktor 2;;;;;;\r\n;;;;;;\r\nID;TRÄGER;FLOW RATE;PT;CO;YIELD;Bemerkung\r\n".to_owned();
        for row in &batch {
            let numbers = format!("{},{}", row.cells(&COLUMNS[1..4]), row.number("Pt") + 12.125);
            let numbers = numbers.replace(',', ";").replace('.', ",");
            sheet += &format!(
                "{};{};{numbers};\"grün; trüb\"\r\n;;;;;;\r\n",
                row.text("id"),
                row.text("Träger")
            );
        }
        lab.write("zurück.csv", encode(&lab.lettered(&sheet)));
        lab.run("tell zurück.csv").succeeds().prints("12 answered");
        let all =
            |lab: &Lab| lab.export().iter().map(|row| row.cells(&COLUMNS)).collect::<Vec<_>>();
        assert_eq!(all(&lab), all(&clean));
        assert_eq!(lab.export()[0].text("Bemerkung"), "grün; trüb");
    }
}

#[test]
fn ordinary_variants_read_as_the_clean_sheet_does() {
    let (header, rows) = CLEAN.split_once('\n').unwrap();
    let variants = [
        CLEAN.to_owned(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r")),
        format!("sep=,\nYield, by run\n# exported today\n\n{CLEAN}"),
        format!("Inputs,,,,Results\n{header}\n,ml/min,-,-,%\n{rows},,,,\nMean,624.25,0.6,0.4,9.8\n"),
        CLEAN.replace("\n\"", &format!("\n{header}\n\"")),
        CLEAN.replace("\n\"", &format!("\n{}\n\"", header.to_ascii_uppercase())),
        CLEAN.replace('ä', "a\u{308}").replace("-2", "−2").replace("1250.5", "\"1,250.5\""),
        "Träger,flow_rate,metals,,yield\n,,Pt,Co,\n".to_owned() + rows,
        "yield, Co, Pt, Flow Rate, Träger\n12.125, 75%, 25%, 1250.5, Kieselsäure\n7.5, , 100%, -2, \"1,4-Dioxan\"".to_owned(),
        ";Träger;flow_rate;Pt;Co;yield;\n;Kieselsäure;1.250,5;0,25;0,75;12,125;\n;1,4-Dioxan;-2;1;-;7,5;\n".to_owned(),
        "Träger\tflow_rate\tPt\tCo\tyield\nKieselsäure\t1\u{a0}250,5\t2,5E-01\t,75\t12,125 %\n1,4-Dioxan\t-2\t1\t0\t7,5 %".to_owned(),
    ];
    for variant in variants {
        assert_eq!(recorded(&variant), EXPECTED, "{variant}");
    }
}

#[test]
fn three_digits_after_a_mark_are_settled_by_evidence_or_refused() {
    assert_eq!(yields("x,yield\n1,1.234\n"), [1.234]);
    assert_eq!(yields("x;yield\n1;1,234\n"), [1.234]);
    assert_eq!(yields("x;yield\n1;1.234\n2;0.5\n"), [1.234, 0.5]);
    assert_eq!(yields("x;yield\n1;1.234\n2;0,5\n"), [1234.0, 0.5]);
    assert_eq!(yields("x\tyield\n0,5\t1.234\n"), [1234.0]);
    assert_eq!(yields("x,yield\n0.5,\"1,234\"\n"), [1234.0]);
    for doubtful in [
        "x;yield\n1;1.234\n",
        "x\tyield\n1\t1,234\n",
        "x,yield\n1,\"1,234\"\n",
        "x;yield\n0.5;1,234\n",
    ] {
        one_input().tell(doubtful).refuses("row 2, column B").warns("1.234 or 1234");
    }
    let lab = Lab::maximizing("[variables]\nT = { min = 900, max = 1500 }");
    lab.tell("T;yield\n1.200;5\n").succeeds();
    assert_eq!(lab.export()[0].text("T"), "1200");
}

#[test]
fn percent_cells_are_read_as_shown_unless_results_are_shares() {
    let lab = with_workbook(|sheet| {
        sheet.write_with_format(1, 1, 0.07, &Format::new().set_num_format("0.0%")).unwrap();
        sheet
            .write(2, 0, 2)
            .unwrap()
            .write_with_format(2, 1, 8, &Format::new().set_num_format("0\" %\""))
            .unwrap();
        sheet
            .write(3, 0, 3)
            .unwrap()
            .write_with_format(3, 1, 0.09, &Format::new().set_num_format_index(9))
            .unwrap();
    });
    lab.run("tell results.xlsx").succeeds().warns("7% as 7");
    assert_eq!(
        lab.export().iter().map(|row| row.number("yield")).collect::<Vec<_>>(),
        [7.0, 8.0, 9.0]
    );
    let lab = one_input();
    lab.tell("x,yield\n1,0.4\n").succeeds();
    lab.tell("x,yield\n2,45%\n").refuses("45 or 0.45");
}

#[test]
fn a_code_page_is_guessed_and_named_when_in_doubt() {
    let lab = Lab::maximizing("[variables]\n'd (µm)' = { min = 0, max = 9 }");
    lab.write("western.csv", windows_1252("d (µm),yield\n1,2\n"));
    lab.run("tell western.csv").succeeds();
    lab.write("dos.csv", b"d (\xe6m),yield\n1,2\n");
    lab.run("tell dos.csv").refuses("CSV UTF-8");
    lab.write("joined.csv", ["\u{feff}d (µm),yield,note\n".as_bytes(), b"1,2,tr\xfcb\n"].concat());
    lab.run("tell joined.csv").refuses("line 2 is not in UTF-8");
    lab.run("init western.csv --force --maximize yield").refuses("`d (µm)` does not vary");
    lab.write("noted.csv", windows_1252("d (µm),yield,note\n3,2,trüb\n"));
    lab.run("tell noted.csv").succeeds().warns("`trüb`: the file was taken to be in windows-1252");
    let late = Lab::maximizing("[variables]\nx = { min = 0, max = 9 }");
    let plain = format!("1,2,{}\n", "clear ".repeat(200)).repeat(1000);
    late.write("late.csv", windows_1252(&format!("x,yield,note\n{plain}3,2,trüb\n")));
    late.run("tell late.csv").succeeds();
    let russian = Lab::maximizing("[variables]\n'носитель' = { choices = ['уголь', 'b'] }");
    russian.write("results.csv", encoding_rs::WINDOWS_1251.encode("носитель,yield\nуголь,2\n").0);
    russian.run("tell results.csv").succeeds();
    let polish = Lab::maximizing("[variables]\n'ciśnienie' = { min = 0, max = 9 }");
    polish.write("results.csv", encoding_rs::WINDOWS_1250.encode("ciśnienie,yield\n1,2\n").0);
    polish.run("tell results.csv").refuses("taken to be in windows-1252").warns("CSV UTF-8");
}

#[test]
fn earlier_results_settle_a_doubtful_one() {
    let lab = one_input();
    lab.tell("x,yield\n1,8\n").succeeds();
    lab.tell("x\tyield\n2\t12.345\n").succeeds();
    assert_eq!(lab.export()[1].text("yield"), "12.345");
}

#[test]
fn a_percent_input_goes_by_its_range_and_its_column() {
    let lab =
        Lab::maximizing("[variables]\nshare = { min = 0, max = 1 }\nwt = { min = 0, max = 5 }");
    lab.tell("share,wt,yield\n0.5%,0.5%,1\n").refuses("0.5 or 0.005");
    lab.tell("share,wt,yield\n0.5%,0.5%,1\n30%,3%,2\n").succeeds();
    assert_eq!(lab.export()[0].cells(&["share", "wt"]), "0.005,0.5");
}

#[test]
fn data_is_not_taken_for_a_summary_or_a_header() {
    assert_eq!(yields("who,x,yield\nMax,1,2\nMax,2,3\nAnn,3,4\nstd,4,5\n"), [2.0, 3.0, 4.0, 5.0]);
    assert_eq!(yields("who,x,yield\nAnn,3,4\nMin,3,4\nMax,3,4\n"), [4.0]);
    assert_eq!(yields(",x,yield,mode\n0,1,2,batch\n1,2,3,flow\n"), [2.0, 3.0]);
}

#[test]
fn data_above_the_header_is_not_passed_over() {
    let lab = Lab::maximizing(&format!("purity = {{ at_least = 1 }}{SPACE}"));
    lab.ask("");
    let (header, rows) = CLEAN.split_once('\n').unwrap();
    let sorted = rows.replacen('\n', &format!("\n{header}\n"), 1);
    lab.tell(&sorted).refuses("row 1: it looks like data, but the header is below it, in row 2");
    lab.tell("id,yield\nlab-0001,5\n\nid,yield,purity\nlab-0002,6,7\n").refuses("row 2: it looks");
    lab.tell(&format!("id,yield\nlab-0001,5\n\n{CLEAN}")).refuses("row 2: it looks like data");
    for above in ["Batch,3", "1,2", "2027-01-02,4"] {
        lab.tell(&format!("{above}\nid,yield\nlab-0001,5\n")).succeeds();
    }
    lab.tell(&format!("g/mol,,195.08,58.93,\n{CLEAN}")).succeeds().prints("2 imported");
}

#[test]
fn a_table_of_another_shape_is_refused_with_the_remedy() {
    let lab = one_input();
    lab.tell("id,A,B\nx,1,2\nyield,5,6\n").refuses("transpose");
    lab.tell("\"id,x,yield\";\n\"lab-0001,1,\";5\n").refuses("Text to Columns");
    let two = Lab::maximizing("ee = { at_least = 1 }\n[variables]\nx = { min = 0, max = 9 }");
    two.tell("x,% yield,ee\n1,2,3\n").refuses("if `% yield` is `yield`");
}

#[test]
fn ids_are_found_in_any_column_where_nothing_else_names_the_recipe() {
    let lab = one_input();
    lab.ask("");
    lab.tell("vial,run,yield\nA1,lab-0002,5\n").succeeds().prints("1 answered");
    lab.tell("x,follows,yield\n7,lab-0001,5\n").succeeds().prints("1 imported");
}

#[test]
fn a_merged_cell_holds_for_all_its_rows() {
    let (lab, mut workbook) = (Lab::maximizing(SPACE), Workbook::new());
    let cells =
        "Träger|flow_rate|Pt|Co|yield\n|ml/min|||%\n|1||0.5|7\n|2||0.5|8\nKieselsäure|3||1|9";
    let sheet = fill(&mut workbook, "Data", cells);
    for (first, column, text) in [(0, 0, "Träger"), (2, 0, "Aktivkohle"), (2, 2, "0.5")] {
        sheet.merge_range(first, column, first + 1, column, text, &Format::new()).unwrap();
    }
    workbook.save(lab.path("merged.xlsx")).unwrap();
    lab.run("tell merged.xlsx").succeeds();
    assert_eq!(
        lab.export().iter().map(|row| row.cells(&COLUMNS)).collect::<Vec<_>>(),
        ["Aktivkohle,1,0.5,0.5,7", "Aktivkohle,2,0.5,0.5,8", "Kieselsäure,3,0,1,9"]
    );
}

#[test]
fn broken_text_files_are_refused_by_row() {
    let lab = one_input();
    lab.tell("x,yield\r\n\r\n1,2\r\n\r\n\r\n2,12,5\r\n").refuses("row 6").warns("decimal comma");
    lab.tell("x,yield,note\n1,2,\n2,12,5,\n").refuses("row 3");
    lab.tell("x,yield,note\n1,2,\"two\nlines\"\n2,3,\"open\n3,4,\n")
        .refuses("row 3 opens a quotation mark");
    lab.tell("x,yield,yield\n1,2,3\n").refuses("columns B and C are both `yield`");
    lab.tell("1,2\n3,4\n").refuses("no header");
    lab.tell("").refuses("empty");
    lab.tell("\0\u{1}\u{2}").refuses("neither text nor a workbook");
    lab.tell("PK\u{3}\u{4}cut short").refuses("such as .ods; save it as .xlsx");
    lab.run("tell absent.csv").refuses("no such file");
    let gases =
        Lab::maximizing("[variables]\nCo = { min = 0, max = 9 }\nCO = { min = 0, max = 9 }");
    gases.tell("co,yield\n1,2\n").refuses("`Co` or `CO`");
}

#[test]
fn the_worksheet_with_the_results_is_found() {
    let (lab, mut workbook) = (one_input(), Workbook::new());
    fill(&mut workbook, "Read me", "yield|is in percent\nsee|the|next|worksheet|for|all|of|it");
    fill(&mut workbook, "Monday", "\n|Screening\n|x|Yield\n|1|1.234\n|Total|1.234");
    workbook.save(lab.path("one.xlsx")).unwrap();
    lab.run("tell one.xlsx").succeeds().warns("`Monday`").warns("row 5 (Total)");
    fill(&mut workbook, "Tuesday", "x|yield\n2|3");
    workbook.save(lab.path("two.xlsx")).unwrap();
    lab.run("tell two.xlsx").refuses("`Monday`, `Tuesday`").warns("--sheet");
    lab.run("tell two.xlsx --sheet Friday").refuses("Tuesday");
    lab.run("tell two.xlsx --sheet tuesday").succeeds();
    assert_eq!(
        lab.export().iter().map(|row| row.number("yield")).collect::<Vec<_>>(),
        [1.234, 3.0]
    );
}

#[test]
fn workbook_cells_that_are_no_numbers_are_refused() {
    let error = with_workbook(|sheet| {
        _ = sheet.write(1, 1, Formula::new("=1/0").set_result("#DIV/0!")).unwrap()
    });
    error.run("tell results.xlsx").refuses("row 2, column B").warns("#DIV/0!");
    let (day, format) =
        (ExcelDateTime::from_ymd(2027, 5, 12).unwrap(), Format::new().set_num_format("d. mmm"));
    let date = with_workbook(|sheet| _ = sheet.write_with_format(1, 1, &day, &format).unwrap());
    date.run("tell results.xlsx").refuses("is a date");
}

#[test]
fn a_formula_without_a_value_is_not_an_empty_cell() {
    let lab = with_workbook(|sheet| _ = sheet.write(1, 1, Formula::new("=A2")).unwrap());
    let mut script_made = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in parts(&lab, "results.xlsx") {
        script_made.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        script_made.write_all(xml.replace("</f><v>0</v>", "</f><v></v>").as_bytes()).unwrap();
    }
    lab.write("results.xlsx", script_made.finish().unwrap().into_inner());
    lab.run("tell results.xlsx").refuses("row 2, column B has a formula that was never calculated");
}

#[test]
fn odd_labels_stay_text_and_come_back() {
    let labels = [
        "=1+1",
        "<b>x</b>",
        "a; rm x",
        "007",
        "1-2",
        "-OMe",
        "@A1",
        "TRUE",
        "say \"hi\"",
        "Total",
        "'=x",
    ];
    let config = format!("[variables]\nlabel = {{ choices = {labels:?} }}");
    let source = Lab::maximizing(&config);
    source.run("ask --count 11 --out batch.xlsx").succeeds();
    let mut workbook: Xlsx<_> = calamine::open_workbook(source.path("batch.xlsx")).unwrap();
    let cells = workbook.worksheet_range_at(0).unwrap().unwrap();
    assert!(
        labels.iter().all(|label| {
            cells.cells().any(|(.., cell)| *cell == Data::String(label.to_string()))
        })
    );

    source
        .tell(
            &(1..=11).fold("id,yield\n".to_owned(), |sheet, n| format!("{sheet}lab-{n:04},{n}\n")),
        )
        .succeeds();
    let exported = source.export();
    assert!(exported.iter().all(|row| !row.text("label").starts_with(['=', '-', '@'])));
    for name in ["out.csv", "out.tsv", "out.xlsx"] {
        source.run(&format!("export --out {name}")).succeeds();
        let copy = Lab::maximizing(&config);
        Outcome::of(copy.command("tell").arg(source.path(name))).succeeds().prints("11 imported");
        assert!(
            copy.export().iter().zip(&exported).all(|(a, b)| a.text("label") == b.text("label"))
        );
    }
}

#[test]
fn a_label_that_a_spreadsheet_converted_is_known_by_its_id_only() {
    let converted = IndexMap::from([
        ("007", "7"),
        ("1-2", "02-Jan"),
        ("1:2", "01:02:00"),
        ("2:1", "2:01"),
        ("50%", "50,00 %"),
        ("1e3", "1,00E+03"),
        ("(5)", "-5"),
    ]);
    let lab =
        Lab::maximizing(&format!("[variables]\nlabel = {{ choices = {:?} }}", converted.keys()));
    let batch = lab.ask("--count 7");
    let line = |row: &Row| format!("{};{};1\n", row.text("id"), converted[row.text("label")]);
    let sheet = format!("id;label;yield\n{}", batch.iter().map(line).collect::<String>());
    lab.tell("label,yield\n7,1\n").refuses("made it from `007`");
    lab.tell(&sheet.replace("01:02:00", "02:01:00")).refuses("made it from `2:1`");
    lab.tell(&sheet).succeeds().prints("7 answered");
}

#[test]
fn a_guarded_label_comes_back_in_a_workbook() {
    let lab = Lab::maximizing("[variables]\ngroup = { choices = ['-OMe', '-Cl'] }");
    let mut workbook = Workbook::new();
    fill(&mut workbook, "batch", "group|yield\n'-OMe|1");
    workbook.save(lab.path("batch.xlsx")).unwrap();
    lab.run("tell batch.xlsx").succeeds();
    assert_eq!(lab.status()["best"][0]["group"], "-OMe");
}

#[test]
fn a_point_that_was_taken_for_thousands_is_put_back_if_nobody_could_have_made_that() {
    for (values, is_read) in [("[1.125, 2]", true), ("[1.125, 2000]", false)] {
        let lab = Lab::maximizing(&format!("[variables]\nx = {{ values = {values} }}"));
        let line = |row: &Row| format!("{};{};1\n", row.text("id"), row.text("x").replace('.', ""));
        let rows: String = lab.ask("--count 2").iter().map(line).collect();
        let told = lab.tell(&format!("id;x;yield\n{rows}"));
        if is_read {
            told.succeeds()
        } else {
            told.refuses("the sheet has 1125")
        };
    }
}

#[test]
fn the_batch_workbook_is_fit_for_the_bench() {
    let lab = Lab::maximizing(SPACE);
    lab.run("ask --out batch.xlsx").succeeds();
    let xml: String = parts(&lab, "batch.xlsx").into_iter().map(|(_, xml)| xml).collect();
    for feature in [
        "state=\"frozen\"",
        "customWidth",
        "formatCode=\"0.0;-0.0;0\"",
        "numFmtId=\"49\"",
        "FFF6D0",
    ] {
        assert!(xml.contains(feature), "{feature}");
    }
    lab.run("tell batch.xlsx").succeeds().prints("8 without a result");
}

#[test]
fn sheets_past_a_limit_are_refused_under_a_cap() {
    let lab = one_input();
    let refused = |limit| lab.run_capped("tell big").refuses(limit);
    lab.write("big", format!("x,yield{}\n", ",a".repeat(1999)));
    refused("2,000 columns");
    lab.write("big", format!("x,yield\n{}", ",".repeat(5_000_000)));
    refused("2,000 columns");
    lab.write("big", format!("x,yield\n{}", "1\n".repeat(1_000_200)));
    refused("1,000,000 rows");
    std::fs::File::create(lab.path("big")).unwrap().set_len(201 << 20).unwrap();
    refused("200 MB");

    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("xl/sharedStrings.xml", zip::write::SimpleFileOptions::default()).unwrap();
    (0..201).for_each(|_| archive.write_all(&vec![b' '; 1 << 20]).unwrap());
    lab.write("big", archive.finish().unwrap().into_inner());
    refused("200 MB");
}

#[test]
fn a_far_away_cell_costs_nothing() {
    let far = with_workbook(|sheet| _ = sheet.write(1_048_575, 16_383, "x").unwrap());
    far.run_capped("tell results.xlsx").refuses("row 1048576, column XFD");
    let within = with_workbook(|sheet| _ = sheet.write(900_000, 1_900, "x").unwrap());
    within.run_capped("tell results.xlsx").succeeds().prints("1 imported");
}

#[test]
fn descriptors_are_read_by_label() {
    let lab = Lab::maximizing(
        "[variables]\nligand = { choices = ['a', 'b'], descriptors = 'ligands.csv' }",
    );
    lab.write("ligands.csv", "smiles;name;size;charge\nCC;b;1,5;0\nCO;c;;\nCN;a;2;-1\n");
    lab.run("status").succeeds();
    lab.write("ligands.csv", "name,size\na,1\n");
    lab.run("status").refuses("no row for `b`");
    lab.write("ligands.csv", "name,size\na,1\nb,big\n");
    lab.run("status").refuses("row 3, column B");
}

#[test]
fn a_formula_that_was_saved_as_zero_is_no_measurement() {
    let with_result = |result: &str| {
        let formula = rust_xlsxwriter::Formula::new("=A2*2").set_result(result);
        with_workbook(|sheet| _ = sheet.write_formula(1, 1, formula).unwrap())
    };
    with_result("0")
        .run("tell results.xlsx")
        .refuses("row 2, column B has a formula that was never");
    with_result("2").run("tell results.xlsx").succeeds();
}

#[test]
fn hidden_results_are_not_recorded() {
    let lab = with_workbook(|sheet| _ = sheet.set_row_hidden(1).unwrap());
    lab.run("tell results.xlsx").refuses("row 2: it is hidden or filtered out");
    lab.run("init results.xlsx --maximize yield --force").refuses("hidden");
    lab.tell("x,yield\n1,2\n").succeeds();
    lab.run("tell results.xlsx").succeeds().prints("Nothing new");
    let lab = with_workbook(|sheet| _ = sheet.set_column_hidden(1).unwrap());
    lab.run("tell results.xlsx").refuses("column B (`yield`): the column is hidden");
}

#[test]
fn quoted_text_keeps_its_spaces() {
    let lab = one_input();
    lab.tell("x,yield,lot\n1,2,\"old, \"\"dry\"\" lot\"\n3,4, \"new\"\n").succeeds();
    let lots: Vec<_> = lab.export().iter().map(|row| row.cells(&["lot"])).collect();
    assert_eq!(lots, ["old, \"dry\" lot", "new"]);
}

#[test]
fn an_equal_result_from_another_file_can_be_a_replicate() {
    let lab = one_input();
    lab.tell("x,yield\n1,2\n").succeeds();
    lab.write("tuesday.csv", "x,yield\n1,2\n");
    lab.run("tell tuesday.csv").succeeds().warns("--replicates");
    lab.run("tell tuesday.csv --replicates").succeeds().prints("1 imported");
    lab.run("tell tuesday.csv --replicates").succeeds().prints("Nothing new");
}
