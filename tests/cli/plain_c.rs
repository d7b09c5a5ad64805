//! `export --format c99`: the files are compiled, and must give the bits of `predict`.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;
use std::process::{Command, Output};

use crate::sandbox::{Sandbox, changed, frozen, number, patients, real_data, uniform};

const STRICT: &str = "-std=c99 -Wall -Wextra -pedantic -Werror";
const FLAGS: [&str; 6] = ["missing", "unseen", "out_of_range", "invalid", "unfamiliar", "empty"];
const HEADER: &str = "age,dose,ward,grade,codes";
const DICTIONARY: &str = "name,kind,unit,low,high,missing
age,number,years,0,120,999
grade,category,,,,
codes,codes,,,,
";

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn shell(sandbox: &Sandbox, line: &str) -> Output {
    let mut shell = Command::new("sh");
    shell.args(["-c", line]).current_dir(sandbox.path("")).env("ROOT", repository());
    shell.output().unwrap()
}

fn succeeds(sandbox: &Sandbox, line: &str) -> String {
    let output = shell(sandbox, line);
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// A synthetic cohort with every kind of column. `wild` is the share of cells that training's lack.
fn cohort(rows: usize, wild: f64) -> String {
    let (mut random, mut table) = (uniform(rows as u64), format!("{HEADER},two,three\n"));
    for _ in 0..rows {
        let mut pick = |usual: &[&str], unusual: &[&str]| {
            let from = if random() < wild { unusual } else { usual };
            from[(random() * from.len() as f64) as usize].to_owned()
        };
        let ward = pick(&["east", "west", "north"], &["south", ""]);
        let grade = pick(&["1", "2", "4", "-1"], &["3", "0", ""]);
        let codes = ["I10", "E11.9;I10", "I50.1", "I50.9;E11.9;N18", ""];
        let codes = pick(&codes, &["I50.3", "Z99;I10", "E11.2;I50.1"]);
        let age = pick(&["usual"], &["", "999", "130", "5", "-0", "3e38", "20", "80"]);
        let dose = pick(&["usual", "usual", "usual", ""], &["-3e38", "1e-40", "0"]);
        let (years, amount) =
            (20.0 + (61.0 * random()).floor(), (1000.0 * random()).floor() / 64.0);
        let risk = years / 40.0 + amount / 16.0 + f64::from(ward == "east") + random();
        let [age, dose] = [(age, years), (dose, amount)]
            .map(|(cell, usual)| cell.replace("usual", &usual.to_string()));
        let (two, three) = (["no", "yes"][usize::from(risk > 2.8)], (risk as usize).clamp(1, 3));
        writeln!(table, "{age},{dose},{ward},{grade},\"{codes}\",{two},c{three}").unwrap();
    }
    table
}

/// What a caller would make of a CSV file with only the header's macros, as `plain_rows.c` reads it.
fn rows_for_c(header: &str, table: &str) -> String {
    let macros: HashMap<&str, &str> = (header.lines())
        .filter_map(|line| line.strip_prefix("#define RISK_")?.split_once(' '))
        .map(|(name, rest)| (name, rest.split(' ').next().unwrap().trim_matches(['(', ')', 'f'])))
        .collect();
    // A macro's comment spells the name that it is for.
    let mut named = HashMap::<&str, Vec<&str>>::new();
    for line in header.lines().filter_map(|line| line.strip_prefix("#define RISK_")) {
        let name = line.split('"').nth(1).filter(|_| line.contains("/* \""));
        named.entry(name.unwrap_or("")).or_default().extend(line.split(' ').next());
    }
    let find = |kind: &str, name: &str| {
        let macro_name =
            *named.get(name)?.iter().find(|own| own.starts_with(&format!("{kind}_")))?;
        Some((macro_name, macros[macro_name]))
    };
    let mut lines = table.lines().map(|line| line.split(',').map(|cell| cell.trim_matches('"')));
    let names: Vec<&str> = lines.next().unwrap().collect();
    let mut text = String::new();
    for cells in lines {
        let (mut values, mut codes) = (vec!["nan"; macros["COLUMNS"].parse().unwrap()], Vec::new());
        for (name, cell) in names.iter().zip(cells).filter(|(_, cell)| !cell.is_empty()) {
            let Some((column, position)) = find("COLUMN", name) else { continue };
            let [levels, prefixes] = ["LEVEL", "PREFIX"].map(|kind| column.replace("COLUMN", kind));
            let value = |code: &'_ str| {
                let found = find(&levels, code).or_else(|| find(&prefixes, code.get(..3)?));
                found.map(|(_, value)| value)
            };
            if cell.contains(';') {
                let each = cell.split(';').map(|code| value(code).unwrap_or("inf"));
                codes.extend(each.map(|value| format!("{position} {value}")));
            } else {
                let otherwise = if cell.parse::<f32>().is_ok() { cell } else { "inf" };
                values[position.parse::<usize>().unwrap()] = value(cell).unwrap_or(otherwise);
            }
        }
        writeln!(text, "{} {} {}", values.join(" "), codes.len(), codes.join(" ")).unwrap();
    }
    text
}

/// The answers of `predict`, as `plain_rows.c` prints them.
fn expected(sandbox: &Sandbox) -> String {
    let answers = sandbox.ok("predict model.nrbm rows.csv");
    let mut lines = answers.lines().map(|line| Vec::from_iter(line.split(',')));
    let names = lines.next().unwrap();
    // For the time to an event, they are the horizons.
    let classes = &names[1..names.len() - 1];
    let answer = |cells: Vec<&str>| {
        let class = classes.iter().position(|name| name.strip_prefix("p_") == Some(cells[0]));
        let class = class.unwrap_or(usize::from(!cells[0].starts_with("not ")));
        let raised = |bit: &usize| cells[1 + classes.len()].contains(FLAGS[*bit]);
        let flags: u32 = (0..FLAGS.len()).filter(raised).map(|bit| 1 << bit).sum();
        let bits = cells[1..=classes.len()].iter().map(|p| p.parse::<f32>().unwrap().to_bits());
        bits.fold(format!("0 {class} {flags}"), |line, bits| format!("{line} {bits}")) + "\n"
    };
    lines.map(answer).collect()
}

/// Exports `model.nrbm`, and compares its answers to `rows.csv` under each set of compiler options.
fn gives_the_same_bits(sandbox: &Sandbox, options: &[&str], what: &str) {
    sandbox.ok("export model.nrbm --format c99 -o risk.c");
    let text = |name| sandbox.text(name);
    sandbox.write("rows.txt", rows_for_c(&text("risk.h"), &text("rows.csv")));
    let expected = expected(sandbox);
    for options in options {
        let build = format!("cc {STRICT} {options} -I. risk.c \"$ROOT/tests/c/plain_rows.c\" -lm");
        let found = succeeds(sandbox, &format!("{build} -o rows && ./rows <rows.txt"));
        assert_eq!(found.lines().count(), text("rows.csv").lines().count() - 1);
        for (row, (found, expected)) in found.lines().zip(expected.lines()).enumerate() {
            assert_eq!(found, expected, "{what}, {options}, row {row}");
        }
    }
    if cfg!(target_os = "linux") {
        let symbols = succeeds(sandbox, "cc -O0 -c risk.c && nm -S -t d risk.o");
        let symbols = symbols.lines().map(|line| Vec::from_iter(line.split(' ')));
        let sized: Vec<_> = symbols.filter(|symbol| symbol.len() == 4).collect();
        assert!(sized.iter().all(|symbol| "rtT".contains(symbol[2])), "{what} has static RAM");
        let tables = sized.iter().filter(|symbol| symbol[2] == "r");
        let bytes: usize = tables.map(|symbol| symbol[1].parse::<usize>().unwrap()).sum();
        assert!(text("risk.h").contains(&format!("RISK_TABLE_BYTES {bytes}\n")), "{what}: {bytes}");
    }
}

/// GNU C lets the compiler fuse any product with a sum, where the processor can.
const EVERY_WAY: &[&str] = &["-O0", "-std=gnu99 -O3 -march=native -ffp-contract=fast"];

/// Trains a model in floats and then in whole numbers, and compares each with its export.
fn in_both_arithmetics(sandbox: &Sandbox, arguments: &str) {
    sandbox.model(arguments);
    gives_the_same_bits(sandbox, EVERY_WAY, arguments);
    if !arguments.contains("nmf") {
        let arguments = format!("{arguments} --integer");
        sandbox.model(&arguments);
        gives_the_same_bits(sandbox, &["-O1 -ftrapv", "-O3 -ffast-math"], &arguments);
    }
}

#[test]
fn every_kind_of_classifier_and_column_gives_the_same_bits() {
    let sandbox = Sandbox::with("train.csv", cohort(300, 0.0));
    sandbox.write("columns.csv", DICTIONARY).write("rows.csv", cohort(200, 0.25) + ",,,,,no,c1\n");
    for recipe in [
        "--label two --ignore three --hidden 73 --epochs 3 --code-prefix 3",
        "--label two --ignore three --hidden 8 --epochs 3 --increasing dose",
        "--label two --ignore three,codes --model lasso --beta 0.001 --increasing age,dose",
        "--label two --ignore three --positive no --hidden 7 --epochs 3 --numbers ranks",
        "--label three --ignore two,codes --hidden 12 --epochs 3 --numbers bins --components 1",
        "--label two --ignore three --model lasso --beta 0.001 --knots 12 --components 0",
        "--label three --ignore two,age,dose --model lasso --beta 0.001",
        "--label three --ignore two --model nrbm+lasso --hidden 21 --epochs 3 --beta 0.0001",
        "--label two --ignore three,ward,grade,codes --model nmf+lasso --hidden 3 --beta 0.0001",
    ] {
        in_both_arithmetics(
            &sandbox,
            &format!("train.csv --columns columns.csv --threads 1 {recipe}"),
        );
    }
}

#[test]
fn risks_by_each_horizon_give_the_same_bits() {
    let days = |row: usize, _: &str| (1 + row * 37 % 101).to_string();
    let table = changed(&cohort(400, 0.0), 5, days).replacen("two", "days", 1);
    let sandbox = Sandbox::with("train.csv", table);
    sandbox.write("columns.csv", DICTIONARY).write("rows.csv", cohort(200, 0.25) + ",,,,,no,c1\n");
    for recipe in [
        "--censored c1 --competing c2 --horizon 50,7,101 --hidden 9 --epochs 3",
        "--censored c1,c2 --horizon 30 --ignore codes --hidden 9 --epochs 3 --increasing dose",
        "--censored c1 --competing c2 --horizon 20,80.5 --model net",
    ] {
        let roles = "--columns columns.csv --label three --positive c3 --time days";
        in_both_arithmetics(&sandbox, &format!("train.csv {roles} --threads 1 {recipe}"));
    }
}

#[test]
fn a_table_that_is_scaled_as_a_matrix_gives_the_same_bits() {
    let (sandbox, mut random) = (Sandbox::new(), uniform(3));
    let mut table = |rows: usize, low: f64, span: f64| {
        (0..rows).fold("a,b,same,c,y\n".to_owned(), |table, _| {
            let [a, b, c] = [(); 3].map(|()| (low + span * random()).floor());
            table + &format!("{a},{b},3,{c},{}\n", u8::from(a > b))
        })
    };
    sandbox.write("train.csv", table(100, 0.0, 9.0)).write("rows.csv", table(50, -2.0, 14.0));
    for scale in ["range", "presence", "saturating"] {
        in_both_arithmetics(
            &sandbox,
            &format!("train.csv --label y --model lasso --beta 0.001 --scale {scale}"),
        );
    }
}

#[test]
#[ignore = "needs NRBM_DATA"]
fn a_wide_table_in_whole_numbers_has_coarser_inputs() {
    let sandbox = Sandbox::new();
    succeeds(
        &sandbox,
        &format!("gzip -dc '{}' >rows.csv", real_data("highdim/alon_colon.csv.gz").display()),
    );
    sandbox.model("rows.csv --label class --integer");
    gives_the_same_bits(&sandbox, &["-O1 -ftrapv"], "wide");
    assert!(!sandbox.text("risk.c").contains("FULL ((int32_t)4096)"));
}

#[test]
fn frozen_models_give_the_same_bits() {
    let sandbox =
        Sandbox::with("rows.csv", "age,sex,tsh,ward,grade,diagnoses\n34,F,0.8,1,,I10\n81,M,,7,,\n");
    for name in ["v1/classrbm", "v1/nrbm-lasso", "sections/meanings"] {
        sandbox.write("model.nrbm", frozen(&format!("{name}.nrbm")));
        gives_the_same_bits(&sandbox, &["-O1"], name);
    }
}

#[test]
fn a_limit_on_bytes_is_kept_and_its_cost_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.write("train.csv", cohort(300, 0.0)).write("rows.csv", cohort(50, 0.25));
    let train = "train train.csv --label two --ignore three --epochs 5 --threads 1 -o model.nrbm";
    let small = sandbox.json(&format!("{train} --max-bytes 3K"));
    gives_the_same_bits(&sandbox, &["-O2"], "3K");
    let bytes = number(&small["table_bytes"]);
    assert!((2500.0..=3000.0).contains(&bytes) && number(&small["unlimited_table_bytes"]) > 3000.0);
    let header = sandbox.text("risk.h");
    assert!(header.contains(&format!("RISK_TABLE_BYTES {bytes}\n")));
    assert!(number(&small["held_out_auc"]) > number(&small["unlimited_held_out_auc"]) - 0.05);

    // The least size that a refusal names is enough, and one byte less is not.
    let refusal = sandbox.fails(&format!("{train} --max-bytes 100"));
    let least = refusal.split(" takes ").nth(1).unwrap().split(' ').next().unwrap();
    let least: usize = least.parse().unwrap();
    assert_eq!(sandbox.json(&format!("{train} --max-bytes {least}"))["table_bytes"], least);
    sandbox.refuses(&format!("{train} --max-bytes {}", least - 1), 1, &["--max-bytes"]);

    let linear = "train.csv --label two --ignore three --model lasso --beta 0.01";
    assert_eq!(sandbox.model(&format!("{linear} --max-bytes 1MiB")), sandbox.model(linear));
    let small = sandbox.json(&format!("train {linear} --max-bytes 1.2K -o model.nrbm"));
    assert!(number(&small["table_bytes"]) <= 1200.0);
    sandbox.refuses(&format!("{train} --max-bytes 12X"), 2, &["12K"]);
    sandbox.refuses("train train.csv --max-bytes 12K -o model.nrbm", 2, &["does not apply"]);
}

#[test]
fn the_smallest_model_still_finds_rows_unfamiliar() {
    let (mut random, mut table) = (uniform(5), "a,b,c,d,y\n".to_owned());
    for _ in 0..400 {
        let severity = random();
        let [a, b, c, d] = [(); 4].map(|()| severity + 0.1 * random());
        writeln!(table, "{a:.2},{b:.2},{c:.2},{d:.2},{}", u8::from(a + random() > 1.0)).unwrap();
    }
    let sandbox = Sandbox::with("train.csv", table);
    sandbox.write("rows.csv", "a,b,c,d\n0.1,1,0.1,1\n0.9,0.9,0.9,0.9\n");
    for (components, flags) in [("", ["unfamiliar", ""]), (" --components 1", ["", ""])] {
        let train =
            format!("train.csv --label y --model lasso --beta 0.01{components} --max-bytes");
        let refusal = sandbox.fails(&format!("train {train} 10 -o model.nrbm"));
        let least = refusal.split(" takes ").nth(1).unwrap().split(' ').next().unwrap();
        sandbox.model(&format!("{train} {least}"));
        let rows = sandbox.rows("predict model.nrbm rows.csv");
        assert_eq!([&rows[0][3], &rows[1][3]], flags);
        gives_the_same_bits(&sandbox, &["-O1"], &train);
        assert_eq!(sandbox.text("risk.h").contains("never sets it"), flags[0].is_empty());
    }
}

#[test]
fn a_value_that_is_no_level_is_refused_and_nothing_is_written() {
    let sandbox = Sandbox::new();
    sandbox.write("train.csv", patients(200, 1)).write("rows.csv", "age,ward,chol\n50,A,4\n");
    sandbox.model("train.csv --label outcome --model lasso");
    gives_the_same_bits(&sandbox, &["-O1"], "lasso");
    sandbox.write("rows.txt", "50 2 4 0\n50 0.5 4 0\n50 -1 4 0\n50 3e38 4 0\n");
    assert_eq!(succeeds(&sandbox, "./rows <rows.txt"), "2 0 0 0 0\n".repeat(4));
}

#[test]
fn hostile_names_stay_text_and_two_models_link() {
    let sandbox = Sandbox::new();
    let names = r#"id,"*/ #error x /*","a\","??/ {{ name }}",outcome"#;
    let table = patients(200, 1).replacen("id,age,ward,chol,outcome", names, 1);
    sandbox.write("train.csv", table.replace(",A,", ",<5,").replace(",B,", ",>5,"));
    sandbox.model("train.csv --label outcome --hidden 5 --epochs 2");
    sandbox.ok("export model.nrbm --format c99 -o 30-day.c");
    sandbox.model("train.csv --label outcome --model lasso");
    sandbox.ok("export model.nrbm --format c99 -o risk.h");
    let main = "#include \"30-day.h\"\n#include \"risk.h\"\n\
        int main(void) { return model_30_day_self_test() + risk_self_test(); }\n";
    sandbox.write("main.c", main);
    succeeds(&sandbox, &format!("cc {STRICT} -O2 main.c 30-day.c risk.c -lm -o both && ./both"));

    for option in ["-ffast-math", "-Ofast", "-ffinite-math-only"] {
        let refusal = shell(&sandbox, &format!("cc {option} -c risk.c"));
        assert!(String::from_utf8_lossy(&refusal.stderr).contains("fast-math"), "{option}");
    }
    // Linking with fast-math makes the processor flush small numbers to zero.
    succeeds(&sandbox, "cc -c main.c 30-day.c risk.c && cc -ffast-math *.o -lm -o both");
    assert_eq!(shell(&sandbox, "./both").status.code(), Some(6));
    // In Microsoft's headers, NAN is a call.
    sandbox.write(
        "math.h",
        "#include_next <math.h>\n#undef NAN\n#define NAN nanf(nothing)\nchar nothing[1];\n",
    );
    succeeds(&sandbox, "cc -I. -c risk.c && rm math.h");
    // The self-test notices a number that has changed.
    let source = sandbox.text("risk.c");
    sandbox.write("risk.c", source.replace("0.16666667f", "0.1667f"));
    succeeds(&sandbox, "cc main.c 30-day.c risk.c -lm -o both");
    assert_eq!(shell(&sandbox, "./both").status.code(), Some(3));
}

#[test]
fn what_cannot_be_exported_is_refused_and_leaves_no_file() {
    let sandbox = Sandbox::with("train.csv", patients(100, 1));
    sandbox.model("train.csv --model nrbm --hidden 4 --epochs 1");
    sandbox.refuses("export model.nrbm --format c99 -o risk.c", 2, &["classifier", "--format c"]);
    sandbox.model("train.csv --label outcome --model lasso");
    sandbox.refuses("export model.nrbm --format c99 -o -", 2, &["two files"]);
    sandbox.refuses("export model.nrbm --format c99 -o a\"b.c", 2, &["include"]);
    std::fs::create_dir(sandbox.path("risk.h")).unwrap();
    sandbox.fails("export model.nrbm --format c99 -o risk.c");
    assert_eq!(sandbox.names(), ["model.nrbm", "risk.h", "train.csv"]);
}

#[test]
fn rare_and_unseen_levels_share_an_input_there_too() {
    let rare = (0..9).map(|row| format!("50,1,w{row},{},Q{row}0.1,yes,c1\n", 10 + row));
    let sandbox = Sandbox::with("train.csv", cohort(300, 0.0) + &String::from_iter(rare));
    sandbox.write("columns.csv", DICTIONARY).write("rows.csv", cohort(200, 0.25));
    for recipe in ["--hidden 9 --epochs 3 --code-prefix 3", "--model lasso --beta 0.001"] {
        in_both_arithmetics(
            &sandbox,
            &format!("train.csv --columns columns.csv --label two --ignore three {recipe}"),
        );
        assert!(sandbox.text("risk.c").contains("pool_input"));
    }
}
