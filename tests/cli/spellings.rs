//! Values as people write them: every spelling of a table gives the clean one's answers.

use crate::sandbox::{Sandbox, number, uniform};

const HEADER: &str = "age,weight (kg),smoker,main drug,dx,y";
const QUICK: &str = "--label y --hidden 10 --epochs 10";

/// Synthetic patients. `spell` rewrites each cell, given its row and column.
pub fn cohort(spell: impl Fn(usize, usize, &str) -> String) -> String {
    let mut random = uniform(3);
    let line = |row: usize| {
        let (age, weight, smoker) =
            (20 + row * 7 % 61, 50 + (random() * 70.0) as usize, random() < 0.4);
        let (drug, code) = ((random() * 3.0) as usize, (random() * 3.0) as usize);
        let risk =
            (age + weight) as f64 / 200.0 + 0.3 * f64::from(smoker) + 0.2 * (drug + code) as f64;
        let cells = [
            &age.to_string(),
            &weight.to_string(),
            ["no", "yes"][usize::from(smoker)],
            ["aspirin", "low-dose heparin", "warfarin"][drug],
            ["E11.9", "I50.9", "N18.3"][code],
            ["no", "yes"][usize::from(risk + random() > 1.7)],
        ];
        let spelt = cells.iter().enumerate().map(|(column, cell)| spell(row, column, cell));
        Vec::from_iter(spelt).join(",") + "\n"
    };
    format!("{HEADER}\n{}", (0..200).map(line).collect::<String>())
}

pub fn with_column(at: usize, spell: impl Fn(usize, &str) -> String) -> String {
    cohort(|row, column, cell| if column == at { spell(row, cell) } else { cell.to_owned() })
}

pub fn clean() -> Sandbox {
    let sandbox = Sandbox::new();
    train(&sandbox, "clean", &cohort(|_, _, cell| cell.to_owned()), "");
    sandbox
}

/// Writes `NAME.csv`, trains `NAME.nrbm` on it, and returns the warnings.
fn train(sandbox: &Sandbox, name: &str, table: &str, flags: &str) -> String {
    sandbox.write(&format!("{name}.csv"), table);
    sandbox.both(format!("train {name}.csv {QUICK} -o {name}.nrbm {flags}").trim()).1
}

fn risks(sandbox: &Sandbox, model: &str, data: &str) -> Vec<Vec<String>> {
    sandbox.rows(&format!("predict {model} {data}")).iter().map(|row| row[1..].to_vec()).collect()
}

fn answers(words: [&'static str; 2]) -> impl Fn(usize, &str) -> String {
    move |_, cell| words[usize::from(cell == "yes")].to_owned()
}

#[test]
fn another_spelling_gives_the_same_risks_in_training_and_in_prediction() {
    let sandbox = clean();
    let expected = risks(&sandbox, "clean.nrbm", "clean.csv");
    let mixed = |row: usize, column: usize, cell: &str| match (row % 3, column) {
        (0, _) => cell.to_uppercase(),
        (1, 2 | 5) => answers(["False", "True"])(row, cell),
        (1, _) => cell.to_lowercase().replace('.', "").replace('-', " "),
        _ => cell.to_owned(),
    };
    for (found, trains_alike) in [
        (cohort(|_, _, cell| cell.to_uppercase()), true),
        (cohort(mixed), true),
        (with_column(2, answers(["nein", "ja"])), true),
        (with_column(2, answers(["Unchecked", "Checked"])), true),
        (with_column(2, answers(["0", "1"])), false),
        (with_column(1, |_, cell| format!("{cell} kg")), true),
        (sandbox.text("clean.csv").replace(HEADER, "AGE,weight..kg.,smoker,main.drug,Dx,y"), true),
    ] {
        sandbox.write("found.csv", &found);
        assert_eq!(risks(&sandbox, "clean.nrbm", "found.csv"), expected, "{found:.120}");
        if trains_alike {
            sandbox.ok(&format!("train found.csv {QUICK} -o found.nrbm"));
            assert_eq!(risks(&sandbox, "found.nrbm", "clean.csv"), expected, "{found:.120}");
        }
    }
    let warnings = train(&sandbox, "found", &cohort(mixed), "");
    assert!(["`smoker`", "`dx`", "`y`"].iter().all(|name| warnings.contains(name)), "{warnings}");
}

#[test]
fn truth_words_fill_a_column_of_zeros_and_ones() {
    let sandbox = clean();
    train(&sandbox, "bits", &with_column(2, answers(["0", "1"])), "");
    assert_eq!(risks(&sandbox, "bits.nrbm", "clean.csv"), risks(&sandbox, "bits.nrbm", "bits.csv"));
}

#[test]
fn levels_that_differ_in_meaning_or_are_declared_stay_apart() {
    let sandbox = Sandbox::new();
    let distinct = |file: &str, flags: &str| {
        number(&sandbox.json(&format!("inspect {file}{flags}"))["columns"][3]["distinct"])
    };
    sandbox.write("genes.csv", with_column(3, |row, _| ["AA", "Aa", "aa"][row % 3].into()));
    sandbox
        .write("case.csv", with_column(3, |row, _| ["Ab", "AB", "c"][row % 3].into()))
        .write("columns.csv", "name,kind\nmain drug,category\n");
    assert_eq!([distinct("genes.csv", ""), distinct("case.csv", "")], [3.0, 2.0]);
    assert_eq!(distinct("case.csv", " --columns columns.csv"), 3.0);
    let header = "@relation r\n@attribute x numeric\n@attribute y {1.1,1.10,a,A}\n@data\n";
    sandbox.write("a.arff", header.to_owned() + &"1,1.1\n2,1.10\n3,a\n4,A\n".repeat(5));
    assert_eq!(sandbox.json("inspect a.arff --label y")["classes"].as_array().unwrap().len(), 4);
    // `F` is a sex here, and no answer.
    train(&sandbox, "sex", &with_column(2, answers(["F", "M"])), "");
    sandbox.write("words.csv", with_column(2, |_, _| "false".into()));
    assert_eq!(sandbox.rows("predict sex.nrbm words.csv")[0][3], "unseen:smoker");
}

#[test]
fn names_are_tried_whole_and_a_missing_one_names_the_nearest() {
    let sandbox = clean();
    let table = sandbox.text("clean.csv");
    sandbox
        .write("comma.csv", table.replacen("age", "\"age,years\"", 1))
        .write("slip.csv", table.replacen("smoker", "smokr", 1));
    let columns = &sandbox.json("inspect comma.csv --ignore dx,age,years")["columns"];
    assert_eq!(
        [0, 1, 4].map(|at| columns[at]["read_as"].as_str().unwrap()),
        ["left out", "number", "left out"]
    );
    sandbox.refuses("predict clean.nrbm slip.csv", 1, &["needs `smoker`", "`smokr`"]);
}

#[test]
fn missing_numbers_match_by_value_and_a_lost_default_is_named() {
    let sandbox = Sandbox::new();
    let gaps = |gap: &'static str| {
        with_column(1, move |row, cell| if row % 9 == 0 { gap } else { cell }.to_owned())
    };
    train(&sandbox, "blank", &gaps(""), "");
    let expected = risks(&sandbox, "blank.nrbm", "blank.csv");
    for gap in ["999.0", "#DIV/0!"] {
        train(&sandbox, "coded", &gaps(gap), "--missing 999");
        assert!(risks(&sandbox, "coded.nrbm", "coded.csv") == expected, "{gap}");
    }
    sandbox.write("na.csv", gaps("NA"));
    assert!(sandbox.ok("inspect na.csv --missing 999").contains("`NA` usually mean missing"));
}

#[test]
fn outcomes_that_are_not_known_are_never_negative() {
    let sandbox = Sandbox::new();
    let unknown = ["Unknown", "lost to follow-up", "#VALUE!", "maybe"];
    let outcome = |row: usize, cell: &str| unknown.get(row % 20).unwrap_or(&cell).to_string();
    let (summary, warnings) = sandbox
        .write("y.csv", with_column(5, outcome))
        .both(&format!("train y.csv {QUICK} --positive yes -o m.nrbm --json"));
    let summary: serde_json::Value = serde_json::from_str(&summary).unwrap();
    assert_eq!(summary["training_rows"], 170);
    assert_eq!(summary["settings"]["negative"], serde_json::json!(["maybe", "no"]));
    assert!(warnings.contains("`Unknown` or `lost to follow-up` in 20 row(s)"), "{warnings}");
    sandbox.write("days.csv", with_column(5, |row, _| (3 + row * 7 % 60).to_string()));
    sandbox.refuses("train days.csv --label y -o m.nrbm", 1, &["a measurement", "--positive '>"]);
}

#[test]
fn units_are_stored_and_never_put_on_one_scale() {
    let sandbox = clean();
    train(&sandbox, "kg", &with_column(1, |_, cell| format!("{cell} kg")), "");
    assert_eq!(sandbox.json("inspect kg.nrbm")["columns"][1]["unit"], "kg");
    let mixed = with_column(1, |row, cell| format!("{cell} {}", ["lb", "kg", "kg"][row % 3]));
    sandbox.write("mixed.csv", mixed);
    let (answers, warnings) = sandbox.both("predict kg.nrbm mixed.csv");
    assert!(answers.lines().nth(1).unwrap().ends_with("unseen:weight (kg)"));
    assert!(warnings.contains("67 values are unseen"));
    // The header says kilograms, so a model of bare numbers reads them too.
    assert_eq!(sandbox.ok("predict clean.nrbm mixed.csv"), answers);
    let account = sandbox.ok("inspect mixed.csv");
    assert!(account.contains("is left out, as it mixes the units `kg` and `lb`"));
}

#[test]
fn a_pair_is_two_numbers() {
    let sandbox = Sandbox::new();
    let pairs = with_column(1, |row, cell| format!("{cell}/{}", 60 + row % 31));
    train(&sandbox, "pair", &pairs, "");
    train(&sandbox, "two", &pairs.replace('/', ",").replace("(kg)", "(kg),second"), "");
    assert_eq!(risks(&sandbox, "pair.nrbm", "pair.csv"), risks(&sandbox, "two.nrbm", "two.csv"));
}

#[test]
fn names_of_rows_leave_a_matrix_as_it_is() {
    let sandbox = Sandbox::new();
    let rows = |name: fn(usize) -> String| {
        let line = |row| format!("{}{},{},{}\n", name(row), row % 7, row % 5, row % 3);
        String::from_iter((0..40).map(line))
    };
    sandbox
        .write("clean.csv", format!("a,b,c\n{}", rows(|_| String::new())))
        .write("named.csv", format!(",a,b,c\n{}", rows(|row| format!("sample{row},"))));
    let features = |name: &str| {
        sandbox.ok(&format!("train {name} --epochs 2 --hidden 3 -o m.nrbm"));
        sandbox.ok(&format!("transform m.nrbm {name}"))
    };
    assert_eq!(features("named.csv"), features("clean.csv"));
}

#[test]
fn copies_and_respelt_patients_share_a_fold() {
    let (sandbox, mut random) = (Sandbox::new(), uniform(5));
    let mut cells = || String::from_iter((0..6).map(|_| format!("{:.2},", random())));
    let originals = Vec::from_iter((0..60).map(|row| format!("{}{}\n", cells(), row % 2)));
    sandbox.write("copies.csv", format!("a,b,c,d,e,f,y\n{}", originals.concat().repeat(4)));
    let spelt = |copy: usize, row: usize| {
        [format!("{row}"), format!("{row:03}"), format!("{row}.0"), String::new()][copy].clone()
    };
    let line = |at: usize| format!("{},{}", spelt(at / 60, at % 60), originals[at % 60]);
    let named = String::from_iter((0..240).map(line));
    sandbox.write("named.csv", format!("patient,a,b,c,d,e,f,y\n{named}"));
    let (_, warnings) = sandbox
        .both("evaluate copies.csv --label y --model lasso --repeats 1 --predictions folds.csv");
    assert!(warnings.contains("180 of 240 rows are duplicates"), "{warnings}");
    let folds = sandbox.text("folds.csv");
    let place = |line: &str| {
        line.split(',').skip(2).take(2).map(|cell| cell.parse().unwrap()).collect::<Vec<usize>>()
    };
    let places: std::collections::HashSet<_> =
        folds.lines().skip(1).map(place).map(|place| (place[0], place[1] % 60)).collect();
    assert_eq!(places.len(), 60);
    let result =
        sandbox.json("evaluate named.csv --label y --group patient --model lasso --repeats 1");
    assert_eq!(result["cohort"]["patients"], 120);
    assert!(result["warnings"].to_string().contains("is blank in 60 of 240 rows"));
}

#[test]
fn a_bad_value_of_a_matrix_is_named_by_its_place() {
    let sandbox = Sandbox::new();
    let rows = "0,1,0.5\n1,0,0.2\n".repeat(10);
    sandbox
        .write("unit.csv", &rows)
        .write("far.csv", rows.clone() + "1,7,0\n")
        .write("near.csv", rows + "1,0,1.1\n");
    sandbox.ok("train unit.csv --epochs 1 --hidden 2 -o m.nrbm");
    assert!(sandbox.both("transform m.nrbm far.csv").1.contains("row 21, column `2`"));
    assert!(sandbox.both("transform m.nrbm near.csv").1.contains("row 21, column `3`"));
}
