//! Jobs that do not fit: in the budget that was given, or in what the system allows.

use std::fmt::Write;

use crate::sandbox::{Sandbox, bars, idx, patients, uniform};

/// The figure that a message gives for `--memory`.
fn suggested(said: &str) -> &str {
    let (_, rest) = said.rsplit_once("--memory").unwrap();
    let figure = rest.split([' ', ';', '\n']).find(|word| word.ends_with('M'));
    figure.unwrap_or_else(|| panic!("no figure in: {said}"))
}

/// The job is refused for this reason, and then runs in the budget that the refusal names.
fn assert_suggestion_works(sandbox: &Sandbox, line: &str, budget: &str, reason: &str) {
    let output = sandbox.command(&format!("{line} --memory {budget}")).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(2) && said.contains(reason), "nrbm {line}: {said}");
    sandbox.ok(&format!("{line} --memory {}", suggested(&said)));
}

/// A synthetic table with an outcome `y`, and columns whose cells are made from a number in [0, 1).
fn table(rows: usize, columns: usize, cell: impl Fn(f64) -> String) -> String {
    let mut random = uniform(1);
    let mut text: String = (0..columns).map(|column| format!("c{column},")).collect();
    text += "y\n";
    for row in 0..rows {
        (0..columns).for_each(|_| write!(text, "{},", cell(random())).unwrap());
        text += ["no\n", "yes\n"][row % 2];
    }
    text
}

#[test]
fn the_budget_suggested_for_a_model_works() {
    let sandbox = Sandbox::with("x.idx", idx(&bars(50, 28), 28));
    sandbox.write("many.idx", idx(&bars(400, 28), 28)).write("many.txt", "a\nb\n".repeat(200));
    let large = "a model of this size";
    for (line, budget, reason) in [
        ("train x.idx --hidden 1000 --epochs 1 --momentum 0.5 -o m.nrbm", "16M", large),
        ("train x.idx --resume m.nrbm --epochs 2 -o n.nrbm", "16M", large),
        ("transform m.nrbm x.idx", "16M", large),
        ("transform m.nrbm x.idx", "1M", "at least 16M"),
        ("train x.idx --hidden 1000 --epochs 1 -o n.nrbm", "1M", "at least 16M"),
        ("train many.idx --labels many.txt --hidden 300 --epochs 1 -o n.nrbm", "16M", large),
    ] {
        assert_suggestion_works(&sandbox, line, budget, reason);
    }
    // The least budget is enough for this one, and so is the only figure.
    sandbox.write("small.idx", idx(&bars(50, 6), 6));
    sandbox.refuses("train small.idx --memory 1M -o n.nrbm", 2, &["at least 16M\n"]);
}

#[test]
fn the_budget_suggested_allows_for_the_levels_of_a_larger_sample() {
    // In the least budget's sample, few of these levels occur often enough to get an input.
    let level = |draw| format!("level-of-a-drug-{}", (draw * 500.0) as usize);
    let sandbox = Sandbox::with("t.csv", table(2500, 8, level));
    for flags in ["--ignore y", "--label y --decay 0.001"] {
        let line = format!("train t.csv {flags} --hidden 384 --epochs 1 -o m.nrbm");
        assert_suggestion_works(&sandbox, &line, "16M", "a model of this size");
    }
}

#[test]
fn the_budget_suggested_for_a_wide_table_has_room_for_the_rest_of_the_job() {
    let sandbox = Sandbox::with("t.csv", table(12, 900, |draw| format!("{:.2}", 90.0 * draw)));
    for line in [
        "train t.csv --label y --model lasso --beta 0.05 -o m.nrbm",
        "train t.csv --label y --model nrbm --hidden 200 --epochs 1 -o m.nrbm",
        "train t.csv --label y --hidden 200 --members 1 --decay 0.001 --epochs 1 -o m.nrbm",
        "predict m.nrbm t.csv",
    ] {
        assert_suggestion_works(&sandbox, line, "16M", "a table of 901 columns");
    }
}

#[test]
fn the_budget_suggested_for_a_whole_file_works() {
    let sandbox = Sandbox::with("p.csv", patients(4000, 1));
    for flags in ["--label outcome --model lasso --beta 0.01", "--model nmf --epochs 2"] {
        let line = format!("train p.csv {flags} -o m.nrbm");
        assert_suggestion_works(&sandbox, &line, "16M", "keeps all its rows in memory");
    }
}

#[test]
fn explanations_keep_their_rows_and_flags_from_one_block_to_the_next() {
    let sandbox = Sandbox::new();
    sandbox.write("few.csv", patients(200, 1)).write("p.csv", patients(9000, 2));
    sandbox.model("few.csv --label outcome --hidden 5 --epochs 1");
    let all = sandbox.rows("explain model.nrbm p.csv --id id");
    let predicted = sandbox.rows("predict model.nrbm p.csv --id id");
    let ends = |rows: &[Vec<String>]| -> Vec<[String; 2]> {
        rows.iter().map(|row| [row[0].clone(), row[row.len() - 1].clone()]).collect()
    };
    assert!(all.len() == 9000 && ends(&all) == ends(&predicted));
    let chosen = sandbox.rows("explain model.nrbm p.csv --id id --rows 9000,4097,1");
    assert_eq!(chosen, [8999, 4096, 0].map(|row| all[row].clone()));
}

/// Only Linux enforces `ulimit -v`.
#[cfg(target_os = "linux")]
mod under_a_limit {
    use super::*;

    /// The shell's words for a limit that leaves so much beyond what this build needs to start.
    fn leaving(sandbox: &Sandbox, megabytes: usize) -> String {
        static TO_START: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
        let limit = |megabytes: usize| format!("ulimit -c 0; ulimit -v {}", megabytes * 1000);
        let starts = |&megabytes: &usize| {
            sandbox.after(&limit(megabytes), "--version").output().unwrap().status.success()
        };
        limit(TO_START.get_or_init(|| (4..400).step_by(4).find(starts).unwrap()) + megabytes)
    }

    /// What the command said if it ran out of memory, or nothing if it succeeded.
    fn run(sandbox: &Sandbox, megabytes: usize, line: &str) -> Option<String> {
        let names = sandbox.write("out", "earlier").names();
        let setup = leaving(sandbox, megabytes);
        let output = sandbox.after(&setup, &format!("{line} -o out --force")).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        let context = format!("nrbm {line} with {megabytes} MB: {}: {said}", output.status);
        assert_eq!(sandbox.names(), names, "{context}");
        assert_eq!(output.status.success(), sandbox.read("out") != b"earlier", "{context}");
        (!output.status.success()).then(|| {
            assert!(output.status.code() == Some(1) && said.contains("--memory"), "{context}");
            said
        })
    }

    #[test]
    fn a_file_that_does_not_fit_is_read_in_the_budget_that_is_suggested() {
        let sandbox = Sandbox::new();
        sandbox.write("x.idx", idx(&bars(100, 100).repeat(50), 100));
        let line = "train x.idx --hidden 1 --epochs 1 --batch 20 --threads 8";
        let said = run(&sandbox, 40, line).unwrap();
        let budget = suggested(&said);
        assert_eq!(run(&sandbox, 40, &format!("{line} --memory {budget}")), None);
        assert_eq!(suggested(&run(&sandbox, 40, &format!("{line} --memory 4G")).unwrap()), budget);
        assert!(run(&sandbox, 40, "dimension x.idx").unwrap().contains("has no --memory"));
    }

    #[test]
    fn every_limit_gives_a_result_or_a_message() {
        let sandbox = Sandbox::new();
        sandbox.write("x.idx", idx(&bars(1500, 4), 4)).write("p.csv", patients(100, 1));
        sandbox.model("x.idx --hidden 4000 --epochs 1 --batch 1500");
        // The first runs out of memory with its file half written, and the others start threads.
        for line in [
            "transform model.nrbm x.idx --to npy --threads 16",
            "train x.idx --hidden 4000 --epochs 1 --batch 500 --threads 64",
            "evaluate p.csv --label outcome --model lasso,knn --repeats 1 --threads 64",
        ] {
            let failures = (10..140).step_by(29).filter_map(|limit| run(&sandbox, limit, line));
            assert!(failures.count() < 5, "nrbm {line} never fitted");
        }
    }

    #[test]
    fn explaining_holds_no_value_for_each_row_and_column() {
        let sandbox = Sandbox::new();
        // Sparse rows, whose contributions would take 160 MB.
        let rows = |count| -> String {
            (0..count).map(|row| format!("{} {}:1 4000:1\n", row % 2, 1 + row % 2)).collect()
        };
        sandbox.write("few.svm", rows(40)).write("many.svm", rows(10_000));
        sandbox.model("few.svm --model lasso --beta 0.01");
        // A reader that takes only the start ends it, which spares writing all those values.
        let mut command =
            sandbox.after(&leaving(&sandbox, 80), "explain model.nrbm many.svm --threads 2");
        let mut child = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
        std::io::Read::read_exact(&mut child.stdout.take().unwrap(), &mut vec![0; 200_000])
            .unwrap();
        assert!(child.wait().unwrap().success());
    }
}
