//! A model, an export and a report hold nothing that rests on under five patients.

use crate::cohort::{Cohort, LASSO};
use crate::sandbox::Sandbox;

#[test]
fn a_level_needs_five_patients_and_the_rest_share_the_input_of_the_unseen() {
    // `Kestrel` has eight rows, but of two patients.
    let source = |row: usize, _| match row {
        0..8 => "Kestrel".to_owned(),
        8..48 => format!("Dr Own{}", row / 4),
        _ => ["clinic", "home"][row / 4 % 2].to_owned(),
    };
    let cohort = Cohort::new(600, 1).with("patient", |row, _| row / 4).with("source", source);
    let sandbox = cohort.with("ill", |row, ill| u8::from(ill || row < 48)).saved();
    sandbox.lasso("--label ill");
    sandbox.ok("export model.nrbm --format c99 -o risk.c");
    for name in ["model.nrbm", "risk.h", "risk.c"] {
        assert!(!sandbox.holds(name, "kestrel") && !sandbox.holds(name, "own3"), "{name}");
    }
    sandbox.write(
        "q.csv",
        "age,pulse,sodium,source\n".to_owned()
            + &["Kestrel", "new", "home"].map(|level| format!("30,70,140,{level}\n")).concat(),
    );
    let (answers, risks) =
        (sandbox.rows("predict model.nrbm q.csv"), sandbox.risks("model.nrbm q.csv"));
    assert!(
        answers[0] == answers[1]
            && answers[0][3].starts_with("unseen:source")
            && risks[0] > risks[2] + 0.2
    );
    for flags in ["--min-count 1", "--keep source"] {
        sandbox.lasso(&format!("--label ill {flags}"));
        assert!(sandbox.holds("model.nrbm", "kestrel"), "{flags}");
    }
}

#[test]
fn a_word_needs_five_patients() {
    let note = |row: usize, ill| {
        format!(
            "{} seen today{}",
            if ill { "fever" } else { "calm" },
            if row < 6 { " Zebedee" } else { "" }
        )
    };
    let sandbox = Cohort::new(120, 2).with("mrn", |row, _| row / 3).with("note", note).saved();
    sandbox.lasso("--label ill --text note");
    assert!(sandbox.holds("model.nrbm", "fever") && !sandbox.holds("model.nrbm", "zebedee"));
}

#[test]
fn one_patients_extreme_or_label_is_not_stored() {
    let cohort = Cohort::new(300, 3).changing("age", |row| (row == 7).then_some("107"));
    let sandbox = cohort
        .with("ill", |row, ill| {
            if row == 9 {
                "ask Mrs Quill"
            } else if ill {
                "yes"
            } else {
                "no"
            }
        })
        .saved();
    assert!(sandbox.lasso("--label ill").contains("`ask Mrs Quill`, whose rows are left out"));
    let model = sandbox.json("inspect model.nrbm");
    assert!(
        !sandbox.holds("model.nrbm", "quill")
            && !sandbox.read("model.nrbm").windows(4).any(|word| word == 107_f32.to_le_bytes())
    );
    assert!(model.to_string().contains("110"), "{model}");
}

#[test]
fn a_report_gives_rows_and_file_names_and_no_cell_or_folder() {
    let cohort = Cohort::new(300, 4)
        .changing("pulse", |row| (row == 11).then_some("ring `Mr` Quill"))
        .with("team", |row, _| if row < 3 { "Quillon" } else { ["red", "blue"][row % 2] });
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("hidden-folder")).unwrap();
    sandbox.write("hidden-folder/p.csv", "Export for Quillfeather\n\n".to_owned() + &cohort.csv());
    for job in [
        format!("evaluate {LASSO} --by team"),
        "stability --model lasso --bootstraps 2 --shuffles 19".to_owned(),
    ] {
        let result = sandbox.ok(&format!(
            "{job} hidden-folder/p.csv --label ill --report=hidden-folder/r.html --json"
        ));
        assert!(!result.contains("Quill") && !result.contains("hidden-folder"), "{result}");
        let holds = |text| sandbox.holds("hidden-folder/r.html", text);
        assert!(
            !holds("quill")
                && !holds("hidden-folder")
                && holds("the one in row 12")
                && holds("p.csv --label ill --report=r.html")
        );
    }
    assert!(sandbox.ok("inspect hidden-folder/p.csv").contains("Quill"));
}
