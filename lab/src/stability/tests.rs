//! Every table here is synthetic.

use super::*;
use crate::base::Random;
use crate::core::Kernel;
use crate::dataset::Roles;
use crate::model::{Model, ModelKind};
use crate::read::{ReadOptions, read_bytes};
use crate::table::{Column, Meaning};

/// Five groups of five codes that occur together, and fifteen unrelated codes. Group `a` raises
/// the log-odds by `effect`, and group `b` lowers them. Each patient has `visits` equal rows.
fn records(patients: usize, visits: usize, effect: f64, seed: u64) -> String {
    let mut random = Random::new(seed, 0);
    let grouped =
        "abcde".chars().flat_map(|group| (1..=5).map(move |code| format!("{group}{code}")));
    let names: Vec<String> = grouped.chain((1..=15).map(|code| format!("x{code}"))).collect();
    let mut text = format!("patient,day,{},outcome\n", names.join(","));
    for patient in 0..patients {
        let causes = [(); 5].map(|()| random.uniform() < 0.3);
        let chance =
            |code: usize| causes.get(code / 5).map_or(0.2, |&on| if on { 0.8 } else { 0.05 });
        let codes: Vec<&str> =
            (0..40).map(|code| if random.uniform() < chance(code) { "1" } else { "0" }).collect();
        let log_odds = effect * (f64::from(causes[0]) - f64::from(causes[1]));
        let outcome =
            if random.uniform() < 1.0 / (1.0 + (-log_odds).exp()) { "ill" } else { "well" };
        for visit in 0..visits {
            let year = 2010 + patient % 4 + visit;
            text += &format!("p{patient},{year}-01-15,{},{outcome}\n", codes.join(","));
        }
    }
    text
}

fn dataset(text: &str) -> Dataset {
    let [label, group, date, positive] =
        ["outcome", "patient", "day", "ill"].map(|x| Some(x.to_owned()));
    let roles = Roles { label, group, date, positive, ..Roles::default() };
    let input = read_bytes("synthetic.csv", text.as_bytes(), &ReadOptions::default()).unwrap();
    Dataset::new("synthetic.csv", input, &roles).unwrap()
}

fn quick(
    data: &Dataset,
    models: &[ModelKind],
    validation: Option<Validation<'_>>,
    threads: usize,
) -> Result<Stability> {
    let options = Options {
        models: models.to_vec(),
        bootstraps: 4,
        interval_bootstraps: 9,
        shuffles: 19,
        top: vec![10],
        ..Options::default()
    };
    let recipe = Recipe { hidden: Some(16), ..Recipe::default() };
    stability(data, &recipe, &options, validation, &Runtime::of_threads(threads), &())
}

#[test]
fn the_defaults_find_planted_groups_and_nothing_else() {
    let models = vec![ModelKind::NrbmLasso, ModelKind::NrbmNet];
    let options = Options { models, top: vec![10], ..Options::default() };
    let data = dataset(&records(800, 1, 2.0, 1));
    let study =
        stability(&data, &Recipe::default(), &options, None, &Runtime::default(), &()).unwrap();
    study.models.iter().for_each(|model| check_planted(&study, model));
}

fn check_planted(study: &Stability, model: &ModelStability) {
    assert_eq!(model.standing_out(), 10, "{study}");
    for (group, direction) in [("a", Direction::Higher), ("b", Direction::Lower)] {
        let planted =
            |factor: &&Factor| factor.column.starts_with(group) && factor.direction == direction;
        let planted = model.factors.iter().filter(planted);
        assert_eq!(planted.filter(|x| x.stands_out && x.frequency > 0.8).count(), 5);
        let found = model.groups[..2].iter().find(|found| found.direction == direction).unwrap();
        assert_eq!(found.members.len(), 5, "{found:?}");
        assert!(found.members.iter().all(|x| x.starts_with(group)), "{found:?}");
        assert!(found.frequency > 0.8 && found.standing_out.len() == 5, "{found:?}");
    }
    assert!(model.column_consistency_less_shuffled[&10].unwrap() > 0.3, "{study}");
    assert!(model.measures.mean.auc.unwrap() > 0.7);
}

#[test]
fn in_pure_noise_nothing_stands_out() {
    let study = quick(&dataset(&records(300, 1, 0.0, 2)), ALL_PIPELINES, None, 1).unwrap();
    assert!(study.models.iter().all(|model| model.standing_out() == 0), "{study}");
    assert!(study.to_string().contains("nothing stands out"));
    assert!(crate::report::stability_html(&study).unwrap().contains("Nothing stands out"));
}

/// At the stated 5%, five or more alarms in twenty would happen 3 times in 1,000.
#[test]
fn false_alarms_stay_rare_when_a_patients_rows_repeat() {
    let alarm = |seed: &u64| {
        let study = quick(&dataset(&records(60, 4, 0.0, *seed)), &[ModelKind::Lasso], None, 1);
        study.unwrap().models[0].standing_out() > 0
    };
    assert!((0..20).filter(alarm).count() < 5);
}

#[test]
fn threads_and_test_labels_change_nothing_that_is_learned() {
    let (data, text) =
        (dataset(&records(200, 1, 2.0, 3)), records(200, 1, 2.0, 4).replace("\np", "\nq"));
    let flipped = text.replace(",ill", ",was").replace(",well", ",ill").replace(",was", ",well");
    let [first, second] = [(&text, 1), (&flipped, 3)].map(|(text, threads)| {
        quick(&data, ALL_PIPELINES, Some(Validation::Test(&dataset(text))), threads).unwrap()
    });
    for ((first, second), &kind) in first.models.iter().zip(&second.models).zip(ALL_PIPELINES) {
        assert_eq!(first.model.bytes(), second.model.bytes());
        assert_eq!(format!("{:?}", first.factors), format!("{:?}", second.factors));
        let aucs = [first, second].map(|model| model.measures.mean.auc.unwrap());
        assert!(aucs[0] > 0.7 && (aucs[0] + aucs[1] - 1.0).abs() < 1e-9, "{kind} {aucs:?}");
        assert_eq!(Model::from_bytes(first.model.bytes()).unwrap().kind(), kind);
    }
}

#[test]
fn the_averaged_model_has_the_mean_log_odds_of_its_members() {
    let (data, runtime) = (dataset(&records(200, 1, 2.0, 5)), Runtime::serial(Kernel::detect()));
    let recipe = &Recipe { hidden: Some(20), ..Recipe::new(ModelKind::NrbmLasso) };
    let options = Options { models: vec![recipe.kind], shuffles: 19, ..Options::default() };
    let (study, rows) = (&Study::new(&data, recipe, &options, None).unwrap(), &data.all_rows());
    let job = crate::fit::Job { data: &data, rows, recipe, runtime: &runtime, observer: &() };
    let encoded = study.encoded(recipe.kind);
    let pipeline =
        member::Candidate { study, job, encoded, inputs: encoded.inputs.rows().unwrap() };
    let members = [0, 1, 2].map(|index| pipeline.member(index, &[0.001]).unwrap());
    let parts = members.each_ref().map(|x| (x.learned.basis.representation(), &x.scores[0]));
    let mut left_out = left_out::LeftOut::new(200);
    left_out.add(
        parts[0].1,
        &members[0].learned.basis.features(&job, pipeline.inputs).unwrap().rows().unwrap(),
        rows,
    );
    let held = (&members[0].learned.basis, &left_out::OutOfBag::new(&[&left_out]));
    let model = join::join(&pipeline, &parts, held, &mut crate::model::Notes::new(&data, 200));
    let mut rest = model.unwrap().0.predict(&data, rows, &runtime).unwrap().log_odds;
    assert!(rest.iter().any(|log_odds| log_odds.abs() > 1.0));
    for member in &members {
        let features = member.learned.basis.features(&job, pipeline.inputs).unwrap();
        let features = features.rows().unwrap();
        let own = |row| member.scores[0].log_odds(&features, row) as f32;
        rest.iter_mut().enumerate().for_each(|(row, rest)| *rest -= own(row) / 3.0);
    }
    assert!(rest.iter().all(|rest| rest.abs() < 1e-4));
}

#[test]
fn jobs_give_the_same_results_in_any_order_and_through_json() {
    let (data, runtime) = (dataset(&records(120, 1, 2.0, 8)), Runtime::serial(Kernel::detect()));
    let options =
        Options { bootstraps: 2, interval_bootstraps: 5, shuffles: 19, ..Options::default() };
    let recipe = Recipe { hidden: Some(8), epochs: Some(20), ..Recipe::default() };
    let study = Study::new(&data, &recipe, &options, None).unwrap();
    let sent = |job: usize, earlier: &[JobResult]| -> JobResult {
        let outcome = study.run(job, earlier, &runtime, &()).unwrap();
        serde_json::from_slice(&serde_json::to_vec(&outcome).unwrap()).unwrap()
    };
    let mut outcomes = Vec::new();
    for round in study.rounds() {
        // Every third job is told nothing of the rounds before it.
        let run = |job| sent(job, if job % 3 == 0 { &[] } else { &outcomes });
        let done: Vec<JobResult> = round.rev().map(run).collect();
        outcomes.extend(done);
    }
    assert_eq!(outcomes.len(), study.jobs());
    let joined = study.finish(&outcomes, &runtime, &()).unwrap();
    let whole = stability(&data, &recipe, &options, None, &runtime, &()).unwrap();
    assert_eq!(serde_json::to_string(&joined).unwrap(), serde_json::to_string(&whole).unwrap());
    assert!(
        joined.models.iter().zip(&whole.models).all(|(a, b)| a.model.bytes() == b.model.bytes())
    );

    outcomes.pop();
    assert!(study.finish(&outcomes, &runtime, &()).unwrap_err().to_string().contains("is missing"));
    assert!(study.run(study.jobs(), &[], &runtime, &()).is_err());
}

/// The log-odds rise by 0.05 for each year of `age`, and by 1 for a smoker and on ward C.
fn clinic(meanings: Vec<Meaning>) -> Dataset {
    let (mut random, mut text) =
        (Random::new(9, 0), "age,smoker,ward,visits,noise,outcome\n".to_owned());
    for row in 0..1500 {
        let (age, smoker, ward) = (30 + row % 61, random.uniform() < 0.3, random.below(3));
        let log_odds = 0.05 * f64::from(age - 70) + f64::from(smoker) + f64::from(ward == 2);
        let is_ill = random.uniform() < 1.0 / (1.0 + (-log_odds).exp());
        let visits = if random.uniform() < 0.15 { 1 + random.below(5) } else { 0 };
        let (smoker, ward) = (["no", "yes"][usize::from(smoker)], ["A", "B", "C"][ward]);
        let (noise, outcome) = (random.uniform(), ["well", "ill"][usize::from(is_ill)]);
        text += &format!("{age},{smoker},{ward},{visits},{noise:.3},{outcome}\n");
    }
    let input = read_bytes("synthetic.csv", text.as_bytes(), &ReadOptions::default()).unwrap();
    let positive = Some("ill".to_owned());
    let roles = Roles { positive, columns: meanings, ..Roles::predicting("outcome") };
    Dataset::new("synthetic.csv", input, &roles).unwrap()
}

#[test]
fn each_column_has_one_line_with_the_odds_ratio_of_the_saved_model() {
    let (models, runtime) = (vec![ModelKind::NrbmNet, ModelKind::Lasso], Runtime::of_threads(1));
    let options =
        Options { models, bootstraps: 4, shuffles: 19, top: vec![6], ..Options::default() };
    let study =
        stability(&clinic(Vec::new()), &Recipe::default(), &options, None, &runtime, &()).unwrap();
    for model in &study.models {
        let factor = |name: &str| model.factors.iter().find(|factor| factor.name == name).unwrap();
        let (age, smoker) = (factor("age"), factor("smoker = yes"));
        let ages = model.factors.iter().filter(|x| x.column == "age").count();
        assert_eq!((model.columns, ages), (7, 1));
        assert_eq!([&age.contrast, &smoker.contrast], ["75 vs 44", "yes vs no"]);
        assert!(age.stands_out && smoker.stands_out && factor("ward = C").stands_out, "{study}");
        let patients = [
            Column::new("age", [44, 75, 44]),
            Column::new("smoker", ["no", "no", "yes"]),
            Column::new("ward", ["A"; 3]),
            Column::new("visits", [0; 3]),
            Column::new("noise", [0.5; 3]),
        ];
        let patients = Dataset::from_columns(patients, &Roles::default()).unwrap();
        let found = model.model.predict(&patients, &[0, 1, 2], &runtime).unwrap().log_odds;
        for (factor, row, truth) in [(age, 1, 1.55), (smoker, 2, 1.0)] {
            let log_ratio = factor.odds_ratio.unwrap().ln();
            assert!((log_ratio - f64::from(found[row] - found[0])).abs() < 1e-4);
            assert!((log_ratio - truth).abs() < 0.3, "{factor:?}");
        }
    }
    let [net, lasso] = [0, 1].map(|model| &study.models[model].factors[0]);
    let ([low, high], ratio) = (net.odds_ratio_interval.unwrap(), net.odds_ratio.unwrap());
    // It reaches from the bootstraps' lower end to the upper end of Wald's, whose error is about 0.1.
    assert!((low.ln()..high.ln()).contains(&1.55));
    assert!(low < ratio && ratio < high && (0.4..0.7).contains(&(high / low).ln()), "{net:?}");
    assert!(lasso.odds_ratio_interval.is_none() && study.models[1].inputs > 20);
    let html = crate::report::stability_html(&study).unwrap();
    assert!(
        html.contains("75 vs 44") && html.contains("Forest plot") && !html.contains("rising from")
    );
}

#[test]
fn a_direction_binds_the_linear_pipelines_and_rules_out_the_rest() {
    let direction = Some(crate::table::Direction::Decreasing);
    let data = clinic(vec![Meaning { direction, ..Meaning::new("age") }]);
    let study = quick(&data, ALL_PIPELINES, None, 1).unwrap();
    assert_eq!(study.models.len(), 4);
    assert!(study.warnings.iter().any(|x| x.to_string().contains("are left out")));
    let mut factors = study.models.iter().flat_map(|model| &model.factors);
    assert!(!factors.any(|x| x.name == "age" && x.direction == Direction::Higher), "{study}");
    let refusal = quick(&data, &[ModelKind::Net, ModelKind::NmfLasso], None, 1).unwrap_err();
    assert!(refusal.to_string().contains("nmf+lasso cannot promise"));
}

#[test]
fn a_temporal_split_drops_known_patients_and_the_outputs_keep_names_as_text() {
    let data = dataset(&records(400, 2, 2.0, 6).replacen("a1", "=<b>a1", 1));
    let split = Validation::held_out(None, Some("2012-01-01"), None).unwrap();
    let study = quick(&data, &ALL_PIPELINES[..4], split, 1).unwrap();
    let json = serde_json::to_value(&study).unwrap();
    let counts = ["train_rows", "test_rows", "dropped_rows"].map(|key| &json["design"][key]);
    assert_eq!(counts, [300, 400, 100]);
    let first = &json["models"][0];
    assert!(first["name"] == "nrbm+net" && first["auc"].is_f64() && first["kappa"].is_f64());
    let shuffled = ["shuffled_consistency", "shuffled_column_consistency"];
    for key in ["consistency", "jaccard", "column_consistency"].into_iter().chain(shuffled) {
        assert!(first[key]["10"].is_f64(), "{key}");
    }
    let html = crate::report::stability_html(&study).unwrap();
    assert!(html.contains("=&lt;b&gt;a1") && !html.contains("<b>a1"));
    let mut csv = Vec::new();
    let report = crate::report::Report::from(&study);
    report.table("factors").unwrap().write_csv(&mut csv, &Runtime::default()).unwrap();
    let csv = String::from_utf8(csv).unwrap();
    let factors: usize = study.models.iter().map(|x| x.factors.len()).sum();
    assert_eq!(csv.lines().count(), 1 + factors);
    assert!(csv.contains("<b>a1") && !csv.contains(",=<b>"));
}

#[test]
fn what_cannot_be_studied_is_refused() {
    let refusal =
        |text: &str, kind| quick(&dataset(text), &[kind], None, 1).unwrap_err().to_string();
    assert!(
        refusal(&records(8, 5, 0.0, 7), ModelKind::Lasso).contains("resampling needs at least 5")
    );
    assert!(refusal(&records(50, 1, 0.0, 7), ModelKind::ClassRbm).contains("nrbm+lasso"));
    assert!(Options { shuffles: 18, ..Options::default() }.check().is_err());
}
