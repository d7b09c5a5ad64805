//! Rows that are answered as they come.

use std::io::{BufRead, BufReader, Write};
use std::process::{Output, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, bars, idx, patients};

fn trained() -> Sandbox {
    let sandbox = Sandbox::with("train.csv", patients(300, 1));
    sandbox.write("new.csv", patients(900, 2)).ok("train train.csv --label outcome -o m.nrbm");
    sandbox
}

fn piped(sandbox: &Sandbox, line: &str, input: impl AsRef<[u8]>) -> (String, String, Option<i32>) {
    sandbox.write("input", input);
    let file = std::fs::File::open(sandbox.path("input")).unwrap();
    let Output { status, stdout, stderr } = sandbox.command(line).stdin(file).output().unwrap();
    (String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap(), status.code())
}

/// Sends each line only once the one before has been answered. The limit only turns a hang into a failure.
fn converse(sandbox: &Sandbox, line: &str, lines: &[&str]) -> (Vec<String>, Option<i32>) {
    let mut command = sandbox.command(line);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let (sender, answers) = mpsc::channel();
    std::thread::spawn(move || {
        BufReader::new(output).lines().try_for_each(|line| sender.send(line.unwrap()))
    });
    let ask = |line: &&str| {
        input.write_all(format!("{line}\n").as_bytes()).unwrap();
        answers
            .recv_timeout(Duration::from_secs(120))
            .unwrap_or_else(|_| panic!("no answer to {line}"))
    };
    let all = lines.iter().map(ask).collect();
    drop(input);
    (all, child.wait().unwrap().code())
}

#[test]
fn a_pipe_gives_the_answers_of_its_file() {
    let sandbox = trained();
    let rows = sandbox.text("new.csv");
    let titled = format!(
        "\u{feff}Export of the ward\r\n\r\n{}",
        rows.replace(',', ";").replace('.', ",").replace('\n', "\r\n")
    );
    for job in [
        "predict m.nrbm @ --id id --range",
        "predict m.nrbm @ --json",
        "explain m.nrbm @ --values",
        "explain m.nrbm @ --top 2",
        "transform m.nrbm @",
    ] {
        let expected = sandbox.ok(&job.replace('@', "new.csv"));
        for input in [&rows, &titled] {
            let (found, errors, status) = piped(&sandbox, &job.replace('@', "-"), input);
            assert!(found == expected && status == Some(0), "{job}: {errors}");
        }
    }
}

#[test]
fn each_row_is_answered_before_the_next_and_a_faulty_one_stops_nothing() {
    let sandbox = trained();
    let lines = [
        "id,age,ward,chol",
        "a,70,B,5.5",
        "b,70",
        "oops",
        "c,70,\"B,5.5",
        "d,70,B,5.5,9",
        "é,,,",
        "f,70,B,5.5",
    ];
    let (answers, status) = converse(&sandbox, "predict m.nrbm - --id id", &lines);
    assert_eq!((&*answers[0], status), ("id,prediction,p_no,p_yes,flags", Some(1)));
    assert_eq!(answers[1][1..], answers[7][1..]);
    for (at, cause) in
        [(2, "2 cell(s)"), (3, "1 cell(s)"), (4, "never properly closed"), (5, "5 cell(s)")]
    {
        let start = format!("{},,,,", lines[at].split(',').next().unwrap());
        let (answer, line) = (&answers[at], format!("error: line {}: ", at + 1));
        assert!(
            answer.starts_with(&start) && answer.contains(&line) && answer.contains(cause),
            "{answer}"
        );
    }
    assert!(answers[6].starts_with("é,no,") && answers[6].ends_with(";empty\""));
    for job in ["explain", "transform"] {
        let (answers, status) = converse(&sandbox, &format!("{job} m.nrbm -"), &lines[..3]);
        assert!(
            status == Some(1)
                && answers[2].starts_with(",,")
                && answers[2].contains("error: line 3")
        );
    }

    // All at once, the answers are the same, and they are kept in a file too.
    let (_, errors, status) =
        piped(&sandbox, "predict m.nrbm - --id id -o out.csv", lines.join("\n"));
    assert!(status == Some(1) && errors.contains("4 of 7 rows could not be read"), "{errors}");
    assert_eq!(sandbox.text("out.csv"), answers.join("\n") + "\n");
    let (found, ..) = piped(&sandbox, "predict m.nrbm -", b"age,ward,chol\n7\x000,B,5\n70,B,5.5\n");
    assert!(found.contains("zero byte") && found.ends_with(&format!("{}\n", &answers[1][2..])));
    let (found, errors, status) = piped(&sandbox, "predict m.nrbm -", "age,wart,chol\n70,B,5\n");
    assert!(found.is_empty() && status == Some(1) && errors.contains("needs `ward`"), "{errors}");
}

#[test]
fn json_lines_go_in_and_out() {
    let sandbox = trained();
    sandbox.write("two.csv", "id,age,ward,chol\n7,70,B,5.5\n12345678901234567890,45,A,\n");
    let expected = sandbox.json("predict m.nrbm two.csv --id id")["rows"].take();
    let lines = [
        r#"{"chol": 5.5, "Ward": "b", "age": 70, "id": 7, "outcome": null, "extra": {"a": 1}}"#,
        r#"{"id": 12345678901234567890, "age": "45", "ward": "A"}"#,
        r#"{"id": "x", "age": 45, "ward": "A", "chl": 5}"#,
        r#"{"age": 45, "age": 46}"#,
        r#"{"age": NaN}"#,
        r#"{"age": [1, 2]}"#,
        r#"{"id": 1, "name": "nobody"}"#,
    ];
    let (answers, status) = converse(&sandbox, "predict m.nrbm - --jsonl --id id", &lines);
    let parsed =
        Vec::from_iter(answers.iter().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    assert_eq!((json!(parsed[..2]), status), (expected, Some(1)));
    let causes = [
        "lacks `chol`",
        "given twice",
        "not one JSON object",
        "more than one value",
        "none of the model's",
    ];
    for (line, (answer, cause)) in (3..).zip(parsed[2..].iter().zip(causes)) {
        assert!(
            answer["error"].as_str().unwrap().contains(cause) && answer["line"] == line,
            "{answer}"
        );
        assert!(answer.get("probabilities").is_none());
    }
    assert_eq!(parsed[2]["id"]["id"], "x");

    let whole = answers[..2].join("\n") + "\n";
    sandbox.write("two.jsonl", lines[..2].join("\n"));
    assert_eq!(sandbox.ok("predict m.nrbm two.jsonl --id id"), whole);
    for _ in 0..2 {
        sandbox.ok("predict m.nrbm two.csv --id id -o out.jsonl");
    }
    assert_eq!(sandbox.text("out.jsonl"), whole);
    sandbox.refuses("predict m.nrbm two.csv -o two.jsonl", 2, &["--force"]);
    assert_eq!(
        sandbox.ok("transform m.nrbm two.jsonl --to csv"),
        sandbox.ok("transform m.nrbm two.csv")
    );
}

#[test]
fn json_lines_train_as_their_csv_does() {
    let sandbox = trained();
    let object = |line: &str| {
        let cells = Vec::from_iter(line.split(','));
        let [age, chol] = [1, 3].map(|at| cells[at].parse::<f64>().ok());
        json!({"id": cells[0], "age": age, "ward": cells[2], "chol": chol, "outcome": cells[4]})
            .to_string()
            + "\n"
    };
    sandbox.write(
        "train.jsonl",
        String::from_iter(sandbox.text("train.csv").lines().skip(1).map(object)),
    );
    assert!(sandbox.model("train.jsonl --label outcome") == sandbox.read("m.nrbm"));
}

#[test]
fn pictures_come_as_lines_or_as_a_whole_file() {
    let pixels = bars(60, 4);
    let sandbox = Sandbox::with("bars.idx", idx(&pixels, 4));
    sandbox.ok("train bars.idx --hidden 4 --epochs 2 -o m.nrbm");
    let expected = sandbox.ok("transform m.nrbm bars.idx");
    let lines = Vec::from_iter(pixels.chunks(16).map(|row| json!(row).to_string()));
    let csv = lines.join("\n").replace(['[', ']'], "");
    assert_eq!(piped(&sandbox, "transform m.nrbm -", csv).0, expected);
    for flags in ["", " --memory 64M"] {
        assert_eq!(
            piped(&sandbox, &format!("transform m.nrbm -{flags}"), sandbox.read("bars.idx")).0,
            expected
        );
    }
    let (answers, status) = converse(&sandbox, "transform m.nrbm -", &[&lines[0], "[1, 2]"]);
    let features = format!("[{}]", expected.lines().nth(1).unwrap());
    assert!(
        status == Some(1)
            && answers[0].contains(&features)
            && answers[1].contains("lists 2 values")
    );
}

#[test]
fn a_number_that_only_a_comma_explains_and_a_row_without_its_id_are_faults() {
    let rows = (0..200).map(|row| format!("{},{},{}\n", 1 + row % 14, row % 7, row % 14 / 9));
    let sandbox = Sandbox::with("t.csv", "stay,visits,y\n".to_owned() + &String::from_iter(rows));
    sandbox.ok("train t.csv --label y --model lasso -o m.nrbm");
    let (out, _, status) =
        piped(&sandbox, "predict m.nrbm -", "stay,visits\n\"2,500\",1\n2.500,1\n");
    assert!(status == Some(1) && out.matches("could be 2500 or 2.5").count() == 1, "{out}");
    let (out, _, status) =
        piped(&sandbox, "predict m.nrbm - --id case", r#"{"case_id": 7, "stay": 2}"#);
    assert!(status == Some(1) && out.contains("lacks `case`"), "{out}");
}
