//! Every table here is synthetic.

use super::*;
use crate::base::{Backend, Random};
use crate::core::Kernel;
use crate::data::Roles;
use crate::files::read::{ReadOptions, read_bytes};
use crate::model::Model;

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
            text += &format!(
                "p{patient},{}-01-15,{},{outcome}\n",
                2010 + patient % 4 + visit,
                codes.join(",")
            );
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
        shuffles: 19,
        top: vec![10],
        ..Options::default()
    };
    let recipe = Recipe { hidden: Some(16), ..Recipe::default() };
    stability(
        data,
        &recipe,
        &options,
        validation,
        &Runtime::new(Kernel::detect(), Backend::Builtin, threads)?,
        &(),
    )
}

#[test]
fn the_defaults_find_planted_groups_and_nothing_else() {
    let options =
        Options { models: vec![ModelKind::NrbmLasso], top: vec![10], ..Options::default() };
    let data = dataset(&records(800, 1, 2.0, 1));
    let study =
        stability(&data, &Recipe::default(), &options, None, &Runtime::default(), &()).unwrap();
    let model = &study.models[0];
    assert_eq!(model.standing_out(), 10, "{study}");
    for (group, direction) in [("a", Direction::Higher), ("b", Direction::Lower)] {
        let planted =
            |factor: &&Factor| factor.column.starts_with(group) && factor.direction == direction;
        assert_eq!(
            model
                .factors
                .iter()
                .filter(planted)
                .filter(|x| x.stands_out && x.frequency > 0.8)
                .count(),
            5
        );
        let found = model.groups[..2].iter().find(|found| found.direction == direction).unwrap();
        assert!(
            found.members.len() == 5 && found.members.iter().all(|x| x.starts_with(group)),
            "{found:?}"
        );
        assert!(found.frequency > 0.8 && found.standing_out.len() == 5, "{found:?}");
    }
    assert!(
        model.consistency[&10].unwrap() > model.shuffled_consistency[&10].unwrap() + 0.3,
        "{study}"
    );
    assert!(model.measures.mean.auc.unwrap() > 0.7);
}

#[test]
fn in_pure_noise_nothing_stands_out() {
    let study = quick(&dataset(&records(300, 1, 0.0, 2)), &PIPELINES, None, 1).unwrap();
    assert!(study.models.iter().all(|model| model.standing_out() == 0), "{study}");
    assert!(study.to_string().contains("nothing stands out"));
    assert!(crate::study::report::stability_html(&study).unwrap().contains("Nothing stands out"));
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
    let (data, text) = (dataset(&records(200, 1, 2.0, 3)), records(200, 1, 2.0, 4));
    let flipped = text.replace(",ill", ",was").replace(",well", ",ill").replace(",was", ",well");
    let [first, second] = [(&text, 1), (&flipped, 3)].map(|(text, threads)| {
        quick(&data, &PIPELINES, Some(Validation::Test(&dataset(text))), threads).unwrap()
    });
    for ((first, second), kind) in first.models.iter().zip(&second.models).zip(PIPELINES) {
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
    let (rows, options) = (data.all_rows(), Options { shuffles: 19, ..Options::default() });
    let recipe = Recipe { hidden: Some(20), ..Recipe::new(ModelKind::NrbmLasso) };
    let job = crate::fit::Job {
        data: &data,
        rows: &rows,
        recipe: &recipe,
        runtime: &runtime,
        observer: &(),
    };
    let labelled = crate::fit::decision::Labelled::new(&job).unwrap();
    let fitted = crate::fit::stacked::encoder(&job, &rows).unwrap();
    let inputs = fitted.encode(&data, &rows).unwrap();
    let study = Study::new(job, &options, &labelled, &fitted, inputs.rows().unwrap()).unwrap();
    let settings = [crate::fit::lasso::settings(&recipe, 2)];
    let members =
        [0, 1, 2].map(|index| member::Member::fit(&study, job, index, &settings).unwrap());
    let parts =
        members.each_ref().map(|member| (member.learned.representation(), member.score.clone()));
    let model = average::join(&study, &job, &parts, 0.5, &mut crate::model::Notes::new(&data, 200))
        .unwrap();
    let mut rest = model.predict(&data, &rows, &runtime).unwrap().log_odds;
    assert!(rest.iter().any(|log_odds| log_odds.abs() > 1.0));
    for member in &members {
        let features =
            member.learned.model.as_ref().unwrap().transform(&data, &rows, &runtime).unwrap();
        let own = member.score.log_odds(&crate::core::Rows::dense(&features, 20).unwrap());
        rest.iter_mut().zip(own).for_each(|(rest, own)| *rest -= own as f32 / 3.0);
    }
    assert!(rest.iter().all(|rest| rest.abs() < 1e-4));
}

#[test]
fn a_temporal_split_drops_known_patients_and_the_outputs_keep_names_as_text() {
    let data = dataset(&records(400, 2, 2.0, 6).replacen("a1", "=<b>a1", 1));
    let split = Validation::Temporal {
        cutoff: crate::data::dates::day("2012-01-01", None).unwrap(),
        order: None,
    };
    let study = quick(&data, &PIPELINES[..2], Some(split), 1).unwrap();
    let json = serde_json::to_value(&study).unwrap();
    assert_eq!(
        ["train_rows", "test_rows", "dropped_rows"].map(|key| &json["design"][key]),
        [300, 400, 100]
    );
    let first = &json["models"][0];
    assert!(first["name"] == "nrbm+lasso" && first["auc"].is_f64() && first["kappa"].is_f64());
    assert!(
        ["consistency", "jaccard", "shuffled_consistency"]
            .iter()
            .all(|key| first[key]["10"].is_f64())
    );
    let html = crate::study::report::stability_html(&study).unwrap();
    assert!(html.contains("=&lt;b&gt;a1") && !html.contains("<b>a1"));
    let mut csv = Vec::new();
    study.write_csv(&mut csv).unwrap();
    let csv = String::from_utf8(csv).unwrap();
    assert_eq!(
        csv.lines().count(),
        1 + study.models.iter().map(|x| x.factors.len()).sum::<usize>()
    );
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
