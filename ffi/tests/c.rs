//! Builds the static library, then compiles and runs the programs in the repository's `tests/c`.
//! `.ci/c` runs them again on the installed library, under valgrind and on other targets.
#![cfg(all(feature = "analysis", target_os = "linux", target_env = "gnu"))]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use nrbm::table::Table;
use nrbm::{Dataset, Model, ModelKind, Recipe, Roles, Runtime};
use nrbm_core::rbm::Rbm;
use nrbm_core::{Annex, Kernel, Representation};

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn frozen() -> PathBuf {
    repository().join("tests/compat/v1")
}

/// The committed models, by name.
fn models() -> Vec<String> {
    let names = fs::read_dir(frozen()).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<String> = names.map(|name| name.into_string().unwrap()).collect();
    names.retain(|name| name.ends_with(".nrbm"));
    names.sort();
    names
}

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [out, errors] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(output.status.success(), "{command:?}: {}\n{errors}\n{out}", output.status);
    out.into_owned()
}

/// `cargo test --workspace` has already built this, so Cargo only checks that it is up to date.
static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "-q", "--offline", "--workspace", "--example", "static_library"]);
    output_of(cargo.arg("--target-dir").arg(target).current_dir(repository()));
    target.join("debug/examples/libstatic_library.a")
});

/// Compiles a program as strict C99, and runs it among the committed models.
fn run(source: &str, header: Option<&[u8]>, arguments: &[String]) -> String {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    fs::write(folder.path().join("model.h"), header.unwrap_or_default()).unwrap();
    let program = folder.path().join("program");
    output_of(
        Command::new(env::var_os("CC").unwrap_or("cc".into()))
            .current_dir(repository())
            .args(["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"])
            .args(["-Iinclude", "-Iexamples/firmware", "-I"])
            .args([folder.path(), Path::new(source), Path::new("examples/firmware/host/board.c")])
            .args([&*LIBRARY, Path::new("-o"), &program])
            .args(["-Wl,--gc-sections,--strip-debug", "-pthread", "-ldl", "-lm"]),
    );
    output_of(Command::new(program).args(arguments).current_dir(frozen()))
}

#[test]
fn values_mean_what_the_header_says() {
    run("tests/c/inference.c", None, &models());
}

/// Declares a test for each program that takes no arguments and checks its own results.
macro_rules! programs {
    ($($test:ident: $name:literal,)+) => {$(
        #[test]
        fn $test() {
            run(concat!("tests/c/", $name), None, &[]);
        }
    )+};
}

programs! {
    mistakes_are_refused_and_leave_outputs_untouched: "refusals.c",
    a_fit_takes_every_setting_and_names_no_flag: "fitting.c",
    a_model_is_recalibrated_and_given_a_threshold: "updating.c",
    a_model_of_times_is_fitted_and_gives_risks: "risks.c",
    every_learner_trains_in_the_callers_memory: "training.c",
    prediction_and_stepwise_training_do_not_allocate: "no_heap.c",
    a_screen_has_labels_bands_and_no_empty_alert: "screen.c",
    the_library_is_a_good_guest: "guest.c",
}

#[test]
fn blanks_give_the_hosted_librarys_risks_and_ranges() {
    let model = Model::load(&repository().join("tests/compat/sections/mixture.nrbm")).unwrap();
    let cells = [("age", "60"), ("sex", "F"), ("tsh", "5.5"), ("ward", "2"), ("diagnoses", "I10")];
    let column = |(at, (name, cell)): (usize, (&str, &'static str))| {
        let cells = (0..32).map(|pattern| if pattern >> at & 1 == 1 { "NA" } else { cell });
        nrbm::table::Column::new(name, cells)
    };
    let data = Dataset::from_columns(cells.into_iter().enumerate().map(column), &Roles::default());
    let ranges = model.ranges(&data.unwrap(), &Vec::from_iter(0..32), &Runtime::default()).unwrap();
    let line = |range: &nrbm::core::RiskRange| {
        let [risk, low, high] = [range.risk, range.low, range.high].map(f32::to_bits);
        let next_test = range.next_test.map_or(-1, |at| at as i64);
        format!("{risk} {low} {high} {next_test} {}\n", u8::from(range.unfamiliar))
    };
    assert_eq!(run("tests/c/blanks.c", None, &[]), String::from_iter(ranges.iter().map(line)));
    assert!(ranges[0].low == ranges[0].high && ranges[31].low + 0.5 < ranges[31].high);
}

/// Trains a lasso on one column, whose odd rows are positive. Each text, sent from C, must then get
/// the risk that the hosted library gives to the cell beside it.
fn check_texts(training: [&str; 4], is_prose: bool, texts: &[[&str; 2]]) -> Model {
    let mut roles = Roles::predicting("y");
    roles.text = is_prose.then(|| "x".to_owned());
    let rows =
        (0..200).map(|row| [training[row % 4], ["0", "1"][(row + usize::from(row % 11 == 0)) % 2]]);
    let data =
        Dataset::from_table(Table::from_rows("a", ["x", "y"], rows).unwrap(), &roles).unwrap();
    let (recipe, runtime) = (Recipe::new(ModelKind::Lasso), Runtime::default());
    let model =
        nrbm::fit(&data, &data.all_rows(), &recipe, &runtime, &()).unwrap().finished().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.nrbm");
    model.save(&path).unwrap();

    let cells = Table::from_rows("b", ["x"], texts.iter().map(|[_, cell]| [cell])).unwrap();
    let cells = Dataset::from_table(cells, &Roles::default()).unwrap();
    let risks = model.predict_all(&cells, &runtime).unwrap().probabilities;
    let expected = Vec::from_iter(risks.chunks(2).map(|row| format!("{}\n", row[1].to_bits())));
    assert_ne!(expected[0], expected[1]);
    let arguments = [path.to_str().unwrap()].into_iter().chain(texts.iter().map(|[text, _]| *text));
    assert_eq!(
        run("tests/c/texts.c", None, &Vec::from_iter(arguments.map(String::from))),
        expected.concat()
    );
    model
}

#[test]
fn prose_is_cut_as_in_training() {
    let raw = [
        "FEVER, and a rash!",
        "No fever.",
        "denies fever",
        "fever absent",
        "Mé\u{ad}nière’s",
        "isn't fever",
        "发热咳嗽",
    ];
    let mut texts = Vec::from(raw.map(|text| [text; 2]));
    texts.extend([["no:fever cough", "No fever, but cough"], ["fever 2.5mg x", "Fever"]]);
    let model = check_texts(["No fever.", "Fever", "Cough", "Ménière's 发热"], true, &texts);
    // This is all that a build without the hosted library goes by.
    let column = model.pipeline().encoder().column(0).unwrap();
    assert!(raw.iter().all(|text| !column.is_cut(text)));
    assert!(
        ["no no:fever", "b.i.d crohn's боль", "gram negative rods", "发 咳", ""]
            .iter()
            .all(|text| column.is_cut(text))
    );
}

#[test]
fn text_is_read_by_the_stored_decimal_mark_and_without_what_is_invisible() {
    let texts = [
        ["0,6", "0.6"],
        ["1,234", "1.2340"],
        ["1.234", "1.2340"],
        ["1,\u{200b}234", "1.2340"],
        ["\u{a0}NA\u{200e}", ""],
    ];
    check_texts(["0,5", "1,8", "0,75", "2,25"], false, &texts);
    let texts =
        [["\u{feff}A\u{ad}a", "Aa"], ["a\u{200b}a", "aa"], ["AA\u{2060}", "AA"], ["aa", "aa"]];
    check_texts(["AA", "aa", "Aa", "aa"], false, &texts);
}

#[test]
fn a_host_gets_the_results_of_the_commands() {
    use nrbm::report::Report;
    use nrbm::{Comparison, Questions, Validation, stability};
    let path = "../sections/annexes.nrbm";
    let found: serde_json::Value =
        serde_json::from_str(&run("tests/c/hosting.c", None, &[path.into()])).unwrap();
    let (model, runtime) = (Model::load(&frozen().join(path)).unwrap(), Runtime::default());
    assert_eq!(found[0], env!("CARGO_PKG_VERSION"));
    // Each front end words its messages in its own way.
    let check = |found: &serde_json::Value, report: Report<'_>| {
        let mut expected = report.json(&());
        expected["warnings"] = found["warnings"].clone();
        assert_eq!(*found, expected);
    };
    check(&found[1], Report::of_file(&model));
    let (layer, units) = (model.pipeline().hidden_layer().unwrap(), model.pipeline().features());
    let weights = (0..model.pipeline().encoder().inputs() * units)
        .map(|at| layer.weight(at / units, at % units));
    assert!(
        weights.eq(found[2].as_array().unwrap().iter().map(|own| own.as_f64().unwrap() as f32))
    );

    let row = |at: usize| {
        let codes = ["I10", "E03.9;I50.1", "N18.3; I10", "E11.9"][at / 2 % 4];
        let outcome = if at % 67 + at * 7919 % 40 > 60 { "sick" } else { "well" };
        let tsh = 4.5 + (at % 41) as f64 / 8.0;
        format!(
            "{},{},{tsh},{},{codes},{outcome}",
            20 + at % 67,
            ["F", "M"][at % 2],
            [1, 2, 7][at % 3]
        )
    };
    let lines = Vec::from_iter((0..240).map(row));
    let names = ["age", "sex", "tsh", "ward", "diagnoses", "outcome"];
    let table =
        Table::from_rows("the table", names, lines.iter().map(|line| line.split(','))).unwrap();
    let data = Dataset::from_table(table, &Roles::predicting("outcome")).unwrap();
    let mut questions = Questions::default();
    (questions.by, questions.describe) = (vec!["sex".into()], true);
    let validated = nrbm::validate(&model, &data, &questions, &runtime).unwrap();
    check(&found[3], Report::from(&validated));
    let (recipe, folds) = (Recipe::new(ModelKind::Net), Validation::Folds { folds: 3, repeats: 1 });
    let comparison = Comparison::new(&recipe, &[ModelKind::Net], false).unwrap();
    check(
        &found[4],
        Report::from(&comparison.run(&data, folds, &runtime, &()).unwrap().evaluation),
    );
    let options = stability::Options {
        models: vec![ModelKind::Net],
        bootstraps: 3,
        interval_bootstraps: 3,
        shuffles: 19,
        ..Default::default()
    };
    check(
        &found[5],
        Report::from(&stability::stability(&data, &recipe, &options, None, &runtime, &()).unwrap()),
    );

    assert!(validated.shift[2].shifted && !validated.shift[0].shifted);
    for (own, shift) in found[6].as_array().unwrap().iter().zip(&validated.shift) {
        assert_eq!(own[0] != 0, shift.shifted);
        assert!((own[1].as_f64().unwrap() - shift.mean.unwrap_or(0.0)).abs() < 1e-9);
    }

    let pixel = |at: usize| at % 36 / 6 == at / 36 % 6 || at % 6 == at / 216 % 6;
    let storage =
        nrbm::base::Storage::Floats((0..120 * 36).map(|at| f32::from(pixel(at))).collect());
    let bars =
        Dataset::from_matrix(nrbm::base::Matrix::new(120, 36, storage), &Roles::default()).unwrap();
    let mut recipe = Recipe::new(ModelKind::Nrbm);
    recipe.hidden = Some(12);
    let parts = nrbm::fit(&bars, &bars.all_rows(), &recipe, &runtime, &()).unwrap().model;
    assert_eq!([&found[7], &found[8]], [parts.file().checksum(); 2]);
}

#[test]
fn the_frozen_client_and_its_models_give_their_answers() {
    let expected = fs::read_to_string(frozen().join("expected.txt")).unwrap();
    let found = run("tests/compat/v1/client.c", None, &models());
    expected.lines().zip(found.lines()).for_each(|(expected, found)| assert_eq!(expected, found));
    assert_eq!(expected.lines().count(), found.lines().count());
}

/// Constants, prototypes and each struct's members, without comments or layout.
fn declarations(header: &Path) -> Vec<String> {
    let text = fs::read_to_string(header).unwrap();
    let code: String = text.split("/*").filter_map(|part| Some(part.split_once("*/")?.1)).collect();
    let (directives, rest): (Vec<_>, Vec<_>) = code.lines().partition(|line| line.starts_with('#'));
    let tidy = |item: &str| item.split_whitespace().collect::<Vec<_>>().join(" ");
    let may_grow = |line: &str| line.contains("NRBM_VERSION") || line.contains("NRBM_MODEL_WORDS");
    let constants = directives.into_iter().filter(|line| !may_grow(line));
    let (rest, mut members) = (rest.join(" ").replace("extern \"C\" {", ""), Vec::new());
    let mut declarations: Vec<String> = constants.map(tidy).collect();
    for item in rest.split(';').map(tidy) {
        if item.starts_with("typedef struct {") || !members.is_empty() && !item.starts_with('}') {
            members.push(item);
        } else if members.is_empty() {
            declarations.push(item);
        } else {
            let members = members.drain(..).enumerate();
            declarations.extend(members.map(|(at, member)| format!("{item} {at}: {member}")));
        }
    }
    declarations
}

#[test]
fn the_header_keeps_all_that_the_frozen_ones_declare() {
    let current = declarations(&repository().join("include/nrbm.h"));
    let first =
        ["nrbm.h", "../second/nrbm.h"].map(|name| declarations(&frozen().join(name))).concat();
    assert!(first.contains(&"} nrbm_value 2: double number".to_owned()));
    let lost: Vec<_> = first.iter().filter(|item| !current.contains(item)).collect();
    assert!(lost.is_empty(), "{lost:#?}");
}

fn check_export(model: &Model) {
    let mut header = Vec::new();
    nrbm::export::c(model, "model", &mut header).unwrap();
    assert!(header.is_ascii());
    run("tests/c/exported.c", Some(&header), &[]);
}

#[test]
fn every_kind_of_model_is_exported_with_true_sizes_and_vectors() {
    let later = ["net.nrbm", "nrbm-net.nrbm"].map(|name| frozen().join("../sections").join(name));
    let paths = models().into_iter().map(|name| frozen().join(name)).chain(later);
    let models = paths.map(|path| Model::load(&path).unwrap());
    let kinds: Vec<ModelKind> = models.inspect(check_export).map(|model| model.kind()).collect();
    assert!(
        ModelKind::all().all(|kind| kinds.contains(&kind) || !kind.can_be_saved()),
        "{kinds:?}"
    );
}

#[test]
fn awkward_names_stay_text_in_an_export() {
    let names =
        ["a*/b", "a/*b", "say \"x\"", "what??/", "größe", "年齢", "a", "a b", "end\\", "#if"];
    let levels = ["<5 mg", ">5 mg", "*/ error /*", "??=", "é", "b c", "c", "{{ x }}\\"];
    let cell = |row: usize, column| match names[column] {
        "#if" => ["*/", "??/"][row % 2],
        _ => levels[(row + row / 8 * column) % levels.len()],
    };
    let rows = (0..96).map(|row| (0..names.len()).map(move |column| cell(row, column)));
    let table = Table::from_rows("synthetic", names, rows).unwrap();
    let data = Dataset::from_table(table, &Roles::predicting("#if")).unwrap();
    let mut recipe = Recipe::new(ModelKind::ClassRbm);
    (recipe.hidden, recipe.epochs) = (Some(4), Some(1));
    let runtime = Runtime::serial(Kernel::detect());
    let model = nrbm::fit(&data, &data.all_rows(), &recipe, &runtime, &()).unwrap().model;
    assert_eq!(model.pipeline().encoder().columns(), names.len() - 1);
    check_export(&model);
}

#[test]
fn c_has_a_models_identity_card_and_meanings_and_an_rbms_scores() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let paths = ["carded.nrbm", "checkpoint.nrbm"].map(|name| folder.path().join(name));
    let plain = Model::load(&repository().join("tests/compat/sections/meanings.nrbm")).unwrap();
    let (pipeline, card) = (plain.pipeline(), [(Annex::Card, &b"Thyroid\0\0\0\0\0lab\0"[..])]);
    let mut file = vec![0; pipeline.annexed_len(&card).unwrap()];
    let mut scratch = vec![0.0; pipeline.file_scratch_len()];
    pipeline.write_annexed(&card, Kernel::detect(), &mut scratch, &mut file).unwrap();
    fs::write(&paths[0], file).unwrap();

    let said =
        run("tests/c/describing.c", None, &paths.clone().map(|path| path.display().to_string()));
    let (identity, numbers) = said.split_once('\n').unwrap();
    assert_eq!(output_of(Command::new("sha256sum").arg(&paths[0]))[..64], *identity);

    let trained = Model::load(&paths[1]).unwrap();
    let settings = nrbm::report::Report::of_file(&trained).text(&());
    assert!(
        ["hidden 70", "batch 8", "rate 0.25"].iter().all(|one| settings.contains(one)),
        "{settings}"
    );
    let Some(Representation::Rbm(rbm)) = trained.pipeline().representation() else { panic!() };
    let expected = plain_scores(&rbm, [1.0, 0.25, 1.0, 0.0, 0.75, 0.0]);
    assert_eq!(numbers.lines().count(), expected.len());
    for (found, expected) in numbers.lines().zip(expected) {
        assert!((found.parse::<f64>().unwrap() - expected).abs() < 1e-4, "{found} for {expected}");
    }
}

/// A row's reconstruction, its error, the free energy and the pseudo-log-likelihood, by their definitions.
fn plain_scores(rbm: &Rbm<'_>, row: [f64; 6]) -> Vec<f64> {
    let (weight, units) = (|at, unit| f64::from(rbm.weight(at, unit)), || 0..rbm.hidden());
    let (bias, sigmoid) =
        (|at: usize| f64::from(rbm.visible_bias()[at]), |x: f64| 1.0 / (1.0 + (-x).exp()));
    let sum = |row: [f64; 6], unit: usize| {
        (0..6).fold(f64::from(rbm.hidden_bias()[unit]), |sum, at| sum + row[at] * weight(at, unit))
    };
    let energy = |row: [f64; 6]| {
        let evidence: f64 = units().map(|unit| sum(row, unit).exp().ln_1p()).sum();
        (0..6).fold(-evidence, |energy, at| energy - row[at] * bias(at))
    };
    let down =
        |at| units().fold(bias(at), |all, unit| all + sigmoid(sum(row, unit)) * weight(at, unit));
    let mut scores: Vec<f64> = (0..6).map(|at| sigmoid(down(at))).collect();
    let error = (0..6).map(|at| (scores[at] - row[at]).powi(2) / 6.0).sum();
    let rounded = row.map(f64::round);
    let given_the_rest = |at: usize| {
        let mut flipped = rounded;
        flipped[at] = 1.0 - rounded[at];
        sigmoid(energy(flipped) - energy(rounded)).ln()
    };
    scores.extend([error, energy(rounded), (0..6).map(given_the_rest).sum()]);
    scores
}

#[test]
#[ignore = "needs NRBM_DATA"]
fn a_model_recalibrated_to_hungary_gives_the_same_ranges_from_c() {
    let heart = fs::read_to_string(env::var("NRBM_DATA").unwrap() + "/medical/heart.csv").unwrap();
    let (lines, folder) = (Vec::from_iter(heart.lines()), tempfile::tempdir().unwrap());
    let [cleveland, hungary, saved] =
        ["cleveland.csv", "hungary.csv", "model.nrbm"].map(|name| folder.path().join(name));
    fs::write(&cleveland, lines[..304].join("\n")).unwrap();
    fs::write(&hungary, [&lines[..1], &lines[304..]].concat().join("\n")).unwrap();
    let (mut roles, options) = (Roles::predicting("num"), Default::default());
    (roles.positive, roles.categorical) = (Some(">0".into()), vec!["cp,restecg,slope,thal".into()]);
    let data = Dataset::open(&cleveland, &options, &roles).unwrap();
    let (recipe, runtime) = (Recipe::new(ModelKind::ClassRbm), Runtime::serial(Kernel::detect()));
    let model = nrbm::fit(&data, &data.all_rows(), &recipe, &runtime, &()).unwrap().model;

    let data = Dataset::open_for(&model, &hungary, &options, &Roles::default()).unwrap();
    let mut update = nrbm::fit::Update::default();
    update.recalibrate = true;
    let model = nrbm::update(&model, Some(&data), &update, &runtime).unwrap().model;
    model.save(&saved).unwrap();
    let printed =
        run("examples/c/ranges.c", None, &[saved, hungary].map(|path| path.display().to_string()));
    let (ranges, names) =
        (model.ranges(&data, &data.all_rows(), &runtime).unwrap(), model.column_names());
    assert_eq!(printed.lines().count(), 294);
    for (line, range) in printed.lines().zip(&ranges) {
        let cells: Vec<&str> = line.split(',').collect();
        let found = [0, 1, 2].map(|at| cells[at].parse::<f32>().unwrap());
        assert_eq!(found, [range.risk, range.low, range.high]);
        assert_eq!(cells[3], range.next_test.map_or("", |at| &names[at]));
    }
    assert!(ranges.iter().filter(|range| range.high - range.low > 0.05).count() > 200);
}

#[test]
fn counts_with_blanks_give_the_features_that_the_command_does() {
    let line = |name: &str| {
        fs::read_to_string(frozen().join("../scales").join(name))
            .unwrap()
            .lines()
            .nth(6)
            .unwrap()
            .to_owned()
    };
    let numbers = |text: &str, between| {
        Vec::from_iter(
            text.trim().split(between).map(|number: &str| number.parse::<f32>().unwrap()),
        )
    };
    let row = line("rows.csv");
    let cells = row.split(',').map(|cell| if cell.is_empty() { "?" } else { cell }.to_owned());
    assert_eq!(cells.clone().filter(|cell| cell == "?").count(), 2);
    for name in ["counts", "saturating"] {
        let arguments =
            Vec::from_iter([format!("../scales/{name}.nrbm")].into_iter().chain(cells.clone()));
        assert_eq!(
            numbers(&run("tests/c/scales.c", None, &arguments), ' '),
            numbers(&line(&format!("{name}.expected.csv")), ',')
        );
    }
}
