//! How the cells of a table reach a model.

use crate::sandbox::{Sandbox, edited, patients};

const TRAIN: &str = "p.csv --label outcome --hidden 10 --epochs 10 --decay 0.001";

fn trained_on(table: &str, flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("p.csv", table).model(format!("{TRAIN} {flags}").trim());
    sandbox
}

/// 120 rows whose outcome is `yes` exactly when `x` is one of the first half of these cells.
fn cycling(cells: &[&str]) -> String {
    (0..120).fold("x,outcome\n".to_owned(), |table, row| {
        let index = row % cells.len();
        format!("{table}{},{}\n", cells[index], if 2 * index < cells.len() { "yes" } else { "no" })
    })
}

/// The probability of `yes`, and the flags, for each of these values of `x`.
fn ask(sandbox: &Sandbox, cells: &[&str]) -> Vec<(f32, String)> {
    sandbox.write("new.csv", format!("x,other\n{},1\n", cells.join(",1\n")));
    let rows = sandbox.rows("predict model.nrbm new.csv");
    rows.iter().map(|row| (row[2].parse().unwrap(), row[3].clone())).collect()
}

#[test]
fn unusual_values_are_flagged_and_an_unseen_ward_is_no_other_ward() {
    let sandbox = trained_on(&patients(300, 1), "");
    sandbox.write("new.csv", "ward,chol,who,age\nA,5,a,50\nB,5,b,50\nC,5,c,50\nA,5,d,120\nA,5,e,80\nA,,f,50\nA,5,g,old\n");
    let rows = sandbox.rows("predict model.nrbm new.csv --id who");
    let flags: Vec<&str> = rows.iter().map(|row| row[4].as_str()).collect();
    assert_eq!(
        flags,
        ["", "", "unseen:ward", "out_of_range:age", "", "missing:chol", "unseen:age"]
    );
    assert_eq!(rows.iter().map(|row| row[0].as_str()).collect::<String>(), "abcdefg");
    assert!(rows[2][3] != rows[0][3] && rows[2][3] != rows[1][3]);
    assert_eq!(rows[3][3], rows[4][3]);
    sandbox.write("less.csv", "age,ward\n50,A\n");
    sandbox.refuses("predict model.nrbm less.csv", 1, &["less.csv", "`chol`"]);
}

#[test]
fn columns_that_the_model_does_not_take_change_no_answer_and_can_still_be_named() {
    let sandbox = trained_on(&patients(300, 1), "");
    sandbox.write("bare.csv", "age,ward,chol\n50,A,5\n70,B,1.25\n");
    // Only the weight shows that the comma of `1,250` is a decimal mark.
    sandbox
        .write("more.csv", "stay;age;ward;chol;kg\n0071;50;A;5;80\n1234567890;70;B;1,250;61,5\n");
    let bare = sandbox.rows("predict model.nrbm bare.csv");
    assert_eq!(sandbox.rows("predict model.nrbm more.csv"), bare);
    for id in ["stay", "STAY", "1"] {
        let rows = sandbox.rows(&format!("predict model.nrbm more.csv --id {id}"));
        assert_eq!([&rows[0][0], &rows[1][0]], ["0071", "1234567890"], "{id}");
    }
    sandbox.write("loud.csv", "AGE,ward,chol\n50,A,5\n70,B,1.25\n");
    assert_eq!(sandbox.rows("predict model.nrbm loud.csv"), bare);
}

#[test]
fn an_id_is_left_out_and_none_of_it_enters_the_model() {
    let sandbox = Sandbox::new();
    let (_, warnings) =
        sandbox.write("p.csv", patients(100, 1)).both(&format!("train {TRAIN} -o model.nrbm"));
    assert!(warnings.contains("`id`"), "{warnings}");
    assert!(!sandbox.read("model.nrbm").windows(4).any(|bytes| bytes == b"P1x0"));
}

#[test]
fn however_it_was_saved_it_gives_the_same_model() {
    let clean = patients(120, 1);
    let sandbox = trained_on(&clean, "");
    let expected = sandbox.read("model.nrbm");
    let utf16: Vec<u8> = format!("\u{feff}{}", clean.replace(',', "\t"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let german = format!(
        "\u{feff}Export vom Montag\r\n\r\n{}",
        clean.replace(',', ";").replace('.', ",").replace('\n', "\r\n")
    );
    // A decimal comma is recorded in a section of its own, so that file differs in this alone.
    let with_commas = sandbox.write("p.csv", &german).model(TRAIN);
    let sections = |file: &[u8]| {
        let word = |at: usize| u32::from_le_bytes(file[at..][..4].try_into().unwrap()) as usize;
        let entries =
            (0..word(20)).map(|at| 32 + 16 * at).filter(|&at| !file[at..].starts_with(b"MARK"));
        Vec::from_iter(entries.map(|at| (word(at), file[word(at + 8)..][..word(at + 12)].to_vec())))
    };
    assert!(with_commas != expected && sections(&with_commas) == sections(&expected));
    for saved in [
        utf16,
        german.replace(',', ".").into_bytes(),
        clean.replace('\n', "\n\n").into_bytes(),
        clean.replace(",,", ",NA,").into_bytes(),
    ] {
        assert!(sandbox.write("p.csv", saved).model(TRAIN) == expected);
    }
    let input = std::fs::File::open(sandbox.write("p.csv", &clean).path("p.csv")).unwrap();
    let mut command =
        sandbox.command(&format!("train {} -o piped.nrbm", TRAIN.replace("p.csv", "-")));
    assert!(command.stdin(input).output().unwrap().status.success());
    assert!(sandbox.read("piped.nrbm") == expected);
}

#[test]
fn a_file_with_no_header_is_matched_by_position_with_or_without_its_label() {
    let table = patients(100, 1);
    let sandbox = trained_on(&table, "");
    let expected = sandbox.ok("predict model.nrbm p.csv");
    let body: Vec<&str> = table.lines().skip(1).collect();
    let unlabelled = edited(&body.join("\n"), |_, cells| cells.truncate(4));
    sandbox.write("bare.csv", body.join("\n")).write("unlabelled.csv", unlabelled);
    assert_eq!(sandbox.ok("predict model.nrbm bare.csv"), expected);
    assert_eq!(sandbox.ok("predict model.nrbm unlabelled.csv"), expected);
    sandbox.write("two.csv", "50,A\n60,B\n");
    sandbox.refuses("predict model.nrbm two.csv", 1, &["2 columns"]);
}

#[test]
fn none_is_a_value_and_missing_tokens_are_stored() {
    let answers =
        ask(&trained_on(&cycling(&["None", ">8", "Norm", "?"]), ""), &["None", ">8", "?", ""]);
    assert!(answers[0].0 > 0.5 && answers[1].0 > 0.5 && answers[2].0 < 0.5);
    assert!(answers.iter().map(|answer| &answer.1).eq(["", "", "missing:x", "missing:x"]));
    let sandbox = trained_on(&cycling(&["1.5", "2.5", "7.5", "-99"]), "--missing -99");
    let answers = ask(&sandbox, &["-99", "", "0"]);
    assert_eq!(answers[0], answers[1]);
    assert_eq!([&answers[0].1, &answers[2].1], ["missing:x", "out_of_range:x"]);
}

#[test]
fn one_and_one_point_zero_are_one_category() {
    let sandbox = trained_on(&cycling(&["1", "1.0", "2", "3.0"]), "--categorical x");
    let answers = ask(&sandbox, &["1", "1.00", "3", "4"]);
    assert_eq!(answers[0], answers[1]);
    assert_eq!((answers[2].1.as_str(), answers[3].1.as_str()), ("", "unseen:x"));
}

#[test]
fn codes_stay_text_and_roll_up_to_their_prefix() {
    let table = cycling(&["250.1", "250.83", "250.10", "V57", "401.9", "401.1"]);
    let sandbox = trained_on(&table, "--codes x --code-prefix 3");
    let column = &sandbox.json("inspect model.nrbm")["columns"][0];
    assert_eq!(column["levels"].as_array().unwrap().len(), 6);
    let answers = ask(&sandbox, &["250.4", "401.4", "999"]);
    assert!(answers[0].0 > answers[2].0 && answers[2].0 > answers[1].0, "{answers:?}");
    assert!(answers.iter().all(|answer| answer.1 == "unseen:x"), "{answers:?}");
}

#[test]
fn a_cell_may_hold_several_codes_in_any_order() {
    let table = cycling(&["I50|E11", "I50", "N18|I50", "E11", "N18|E11", "J44"]);
    let answers = ask(&trained_on(&table, "--codes x"), &["I50|J44", "J44|I50|I50", "J44|N18"]);
    assert_eq!(answers[0], answers[1]);
    assert!(answers[0].0 > answers[2].0 && answers[0].1.is_empty(), "{answers:?}");
}

#[test]
fn a_lab_value_below_its_limit_stays_a_number() {
    let table = (0..120).fold("x,outcome\n".to_owned(), |table, row| {
        let outcome = if row % 40 > 20 { "yes" } else { "no" };
        format!("{table}{:.1},{outcome}\n", 0.1 + f64::from(row % 40) / 10.0)
    });
    let sandbox = trained_on(&(table + "<0.1,no\nn/a,no\n"), "");
    assert_eq!(sandbox.json("inspect model.nrbm")["columns"][0]["read_as"], "ramps");
    let answers = ask(&sandbox, &["<0.1", "0.1"]);
    assert_eq!(answers[0], answers[1]);
}

#[test]
fn a_column_that_gives_the_label_away_is_named() {
    let leak = |outcome: &str| match outcome {
        "outcome" => "discharge",
        "yes" => "morgue",
        _ => "home",
    };
    let table = edited(&patients(200, 1), |_, cells| cells.push(leak(&cells[4]).into()));
    let account = Sandbox::with("p.csv", table).ok("inspect p.csv --label outcome");
    let leaks = Vec::from_iter(account.lines().filter(|line| line.contains("give the label away")));
    assert!(leaks.len() == 1 && leaks[0].contains("`discharge`"), "{leaks:?}");
}

#[test]
fn hostile_names_stay_text() {
    let table = patients(100, 1).replace("age", "<script>").replace("ward", "\"a\"\"*/\"");
    let sandbox = Sandbox::with("p.csv", table.replace("yes", "=1+1"));
    sandbox.ok("evaluate p.csv --label outcome --repeats 1 --epochs 3 --report r.html -o m.nrbm");
    let page = sandbox.text("r.html");
    assert!(!page.contains("<script") && page.contains("&lt;script&gt;"));
    let output = sandbox.ok("predict m.nrbm p.csv") + &sandbox.ok("explain m.nrbm p.csv");
    assert!(output.contains("=1+1"));
    assert!(output.split([',', '\n']).all(|cell| !cell.trim_start_matches('"').starts_with('=')));
}

#[test]
fn a_stray_id_cannot_shift_nameless_columns() {
    let sandbox = trained_on(&cycling(&["1.5", "2.5", "7.5", "8.5"]), "");
    sandbox.write("shifted.csv", "1001,1.5\n1002,8.5\n").write("bare.csv", "1.5\n8.5\n");
    let phrases = ["column 2", "should be the label", "`1.5`"];
    sandbox.refuses("predict model.nrbm shifted.csv", 1, &phrases);
    assert_eq!(
        sandbox.ok("predict model.nrbm shifted.csv --ignore 1"),
        sandbox.ok("predict model.nrbm bare.csv")
    );
    sandbox.refuses("predict model.nrbm p.csv --ignore x", 2, &["uses `x`"]);
    sandbox.refuses("predict p.csv model.nrbm", 2, &["model comes first"]);
    sandbox.refuses("predict model.nrbm p.csv -o out.xlsx", 2, &["not .xlsx"]);
}

#[test]
fn a_guessed_class_and_skipped_rows_are_mentioned() {
    let sandbox = Sandbox::new();
    let row = |row: usize| format!("{},{},{}\n", row % 7, row % 3, ["1", "1", "2", ""][row % 4]);
    sandbox
        .write("p.csv", "x,died_1m,died_6m\n".to_owned() + &(0..80).map(row).collect::<String>());
    let (_, warnings) = sandbox.both("train p.csv --label died_6m --epochs 1 -o m.nrbm");
    for phrase in ["`2` is taken as the positive", "missing in 20 of 80 rows"] {
        assert!(warnings.contains(phrase), "{warnings}");
    }
}

#[test]
fn a_test_file_needs_no_header() {
    let (sandbox, test) = (Sandbox::new(), patients(80, 2));
    sandbox
        .write("p.csv", patients(100, 1))
        .write("named.csv", &test)
        .write("bare.csv", test.split_once('\n').unwrap().1);
    let result = |name: &str| {
        sandbox.json(&format!("evaluate p.csv --label outcome --test {name}"))["models"].clone()
    };
    assert_eq!(result("named.csv"), result("bare.csv"));
}
