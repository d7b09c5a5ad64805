use super::*;
use crate::base::figures;
use crate::base::share as percent;
use crate::evaluation::synthetic::evaluation as synthetic;
use crate::evaluation::{Design, Evaluation, FoldPredictions, ModelResult};

/// The page with its white space collapsed, as a browser shows it.
fn page(evaluation: &Evaluation) -> String {
    evaluation_html(evaluation).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn the_page_shows_the_figures_and_needs_nothing_else() {
    let evaluation = synthetic(400, &["no", "yes"], &["classrbm", "lasso"], 20);
    let (html, model) = (page(&evaluation), &evaluation.models[0]);
    assert!(html.contains(&figures::span(model.auc_interval, figures::figure)));
    assert!(html.contains(&format!("found {} of", percent(model.mean.sensitivity.unwrap()))));
    assert!(html.contains(&format!(">{} <small>missed", model.confusion.counts()[1][0])));
    assert!(html.contains("not a clinical validation"));
    assert_eq!(html.matches("<svg").count(), 5);
    for outside in ["<script", "<link", "src=", "href=", "url(", "@import"] {
        assert!(!html.contains(outside), "{outside}");
    }
}

#[test]
fn a_difference_is_claimed_only_when_its_interval_excludes_zero() {
    let mut evaluation = synthetic(200, &["no", "yes"], &["a", "b"], 5);
    for (interval, words) in [
        ([0.01, 0.2], "ranked rows better than"),
        ([-0.2, -0.01], "ranked rows worse than"),
        ([-0.01, 0.2], "cannot be told from"),
    ] {
        evaluation.models[1].difference.as_mut().unwrap().auc_interval = Some(interval);
        assert!(page(&evaluation).contains(&format!("<b>b</b> {words} a")), "{words}");
    }
}

#[test]
fn names_stay_text() {
    let name = "<script>\"{{1}}";
    let mut evaluation = synthetic(100, &["</td><script>", name], &[name, name], 1);
    let (cohort, text) = (&mut evaluation.cohort, || name.to_string());
    (cohort.name, cohort.label) = (text(), text());
    let column = &mut cohort.columns[0];
    (column.name, column.read_as, column.summary) = (text(), text(), text());
    evaluation.design = Design::TestFile { name: text(), rows: 20 };
    evaluation.warnings.push(text().into());
    evaluation.models[0].folds[0].settings = serde_json::json!({name: name});
    let mut report = Report::from(&evaluation);
    report.put("command", name);
    let html = report.html(&()).unwrap().unwrap();
    assert!(!html.contains("<script") && !html.contains("&amp;lt;"));
    assert!(html.matches("&lt;script&gt;&quot;{{1}}").count() > 20);
}

#[test]
fn charts_that_do_not_apply_are_left_out() {
    let charts = |evaluation| page(&evaluation).matches("<svg").count();
    assert_eq!(charts(synthetic(200, &["no", "yes"], &["a"], 1)), 4);
    assert_eq!(charts(synthetic(200, &["x", "y", "z"], &["a"], 5)), 3);
    let many = page(&synthetic(600, &["class"; 20], &["a"], 1));
    assert!(many.contains("commonest mistakes") && !many.contains("Decision curve"));
}

#[test]
fn a_temporal_test_with_one_class_reports_its_counts_and_no_auc() {
    let (_, counts) = crate::dataset::split::temporal(&[0, 9, 9], Some(&[1, 1, 2]), 5).unwrap();
    let fold = FoldPredictions {
        rows: vec![0],
        probabilities: vec![0.9, 0.1],
        predicted: vec![0],
        ..FoldPredictions::default()
    };
    let model =
        ModelResult::from_folds("a", &[0], Default::default(), 2, None, vec![fold]).unwrap();
    let cohort = synthetic(100, &["no", "yes"], &["a"], 1).cohort;
    let design = Design::Temporal { cutoff: "2020-01-01".into(), counts };
    let html = page(&Evaluation::new(cohort, design, 0, vec![model.clone(), model]).unwrap());
    assert!(html.contains("1 later row of patients seen in training"));
    assert!(html.contains("AUC cannot be computed") && !html.contains("NaN"));
}

#[test]
fn a_wide_table_lists_the_columns_with_most_missing() {
    let mut evaluation = synthetic(100, &["no", "yes"], &["a"], 1);
    let columns = &mut evaluation.cohort.columns;
    columns.splice(0..0, vec![columns[0].clone(); 2000]);
    let html = page(&evaluation);
    assert!(html.contains("missing values: 2 of 2,003") && html.contains("creatinine"));
    assert_eq!(html.matches("class=\"meter\"").count(), 20);
}

#[test]
fn a_percentage_never_rounds_to_all_or_nothing() {
    assert_eq!([0.0, 0.004, 0.25, 0.996, 1.0].map(percent), ["0%", "<1%", "25%", ">99%", "100%"]);
}
