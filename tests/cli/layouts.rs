//! Files that are laid out otherwise than a row for each sample under one header.

use crate::sandbox::{Sandbox, patients, uniform};

#[test]
fn a_survey_export_gives_the_clean_files_model() {
    let (sandbox, clean) = (Sandbox::new(), patients(80, 1));
    let import = [r#""{""ImportId"":""QID1""}""#; 5].join(",");
    let headings = format!("\nResponse ID,Your age,Your ward,Cholesterol,Readmitted?\n{import}\n");
    sandbox.write("clean.csv", &clean).write("found.csv", clean.replacen('\n', &headings, 1));
    let model = |file| sandbox.model(&format!("{file} --label outcome --model lasso"));
    assert_eq!(model("found.csv"), model("clean.csv"));
}

#[test]
fn genes_in_rows_are_suggested_and_read_with_transpose() {
    let (sandbox, mut random) = (Sandbox::new(), uniform(3));
    let mut cells = vec![(0..=40).map(|gene| format!("g{gene}")).collect::<Vec<_>>()];
    cells[0][0] = "sample".to_owned();
    for sample in 0..30 {
        let values = (0..40).map(|_| format!("{:.3}", random() + f64::from(sample % 2) / 2.0));
        cells.push([format!("s{sample}")].into_iter().chain(values).collect());
    }
    let turned = (0..=40).map(|at| cells.iter().map(|row| row[at].clone()).collect()).collect();
    let text =
        |rows: &Vec<Vec<String>>| rows.iter().map(|row| row.join(",") + "\n").collect::<String>();
    sandbox.write("clean.csv", text(&cells)).write("labels.txt", "a\nb\n".repeat(15));
    sandbox.write("genes.csv", text(&turned).replacen("sample", "", 1));

    let flags = "--labels labels.txt --model lasso";
    let unturned = format!("train genes.csv {flags} -o x.nrbm");
    sandbox.refuses(&unturned, 1, &["30 labels for 40 rows", "--transpose"]);
    let clean = sandbox.model(&format!("clean.csv {flags} --ignore sample"));
    assert_eq!(sandbox.model(&format!("genes.csv {flags} --transpose")), clean);
    assert_eq!(
        sandbox.ok("predict model.nrbm genes.csv --transpose --id sample"),
        sandbox.ok("predict model.nrbm clean.csv --id sample")
    );
    sandbox.refuses("predict model.nrbm genes.csv --transpose --memory 64M", 2, &["in blocks"]);
    sandbox.refuses("predict model.nrbm model.nrbm", 1, &["a model, not data"]);
}
