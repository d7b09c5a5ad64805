//! The declaration of the settings, against the docs and the trainers.

use nrbm::core::{class_rbm, rbm};
use nrbm::fit::{Form, Setting};
use nrbm::{ModelKind, Recipe};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/settings.md");

fn line(setting: &Setting) -> String {
    let kinds = || ModelKind::all().filter(|&kind| kind != ModelKind::Univariate);
    let takers: Vec<&str> =
        kinds().filter(|&kind| setting.applies_to(kind)).map(|kind| kind.name()).collect();
    // A pipeline takes the settings of its stages, so only the stages are listed.
    let stages: Vec<&str> = takers.iter().copied().filter(|name| !name.contains('+')).collect();
    let takers = if takers.len() == kinds().count() { "all".to_owned() } else { stages.join(", ") };
    let aliases: String =
        setting.aliases.iter().map(|alias| format!(", `{}`", alias.replace('-', "_"))).collect();
    let cells = [
        format!("`{}`{aliases}", setting.key()),
        setting.help.into(),
        setting.accepts(),
        setting.default.into(),
        takers,
    ];
    format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
}

#[test]
fn the_docs_table_is_the_declaration() {
    let page = std::fs::read_to_string(PAGE).unwrap();
    let mut expected = page[..page.find("\n## Learning").unwrap()].to_owned();
    for group in Setting::all().collect::<Vec<_>>().chunk_by(|a, b| a.heading == b.heading) {
        expected += &format!(
            "\n## {}\n\n| Name | Meaning | Values | Default | Models |\n",
            group[0].heading
        );
        expected += "| --- | --- | --- | --- | --- |\n";
        expected.extend(group.iter().map(|setting| line(setting)));
    }
    if std::env::var_os("NRBM_UPDATE_DOCS").is_some() {
        return std::fs::write(PAGE, expected).unwrap();
    }
    assert!(page == expected, "run this test with NRBM_UPDATE_DOCS=1");
}

#[test]
fn every_choice_is_recorded_under_the_name_that_set_it() {
    for setting in Setting::all() {
        let Form::Choice(names) = setting.form() else { continue };
        for &name in names.iter().filter(|&&name| name != "auto") {
            let mut recipe = Recipe::default();
            recipe.set(setting.name, name).unwrap();
            assert_eq!(setting.get(&recipe), Some(name.into()));
        }
    }
}

#[test]
fn ranges_are_those_of_the_trainers() {
    macro_rules! agree {
        ($settings:ty, $type:ty: $($field:ident),+) => {$(
            for value in [-101.0, -1.0, 0.0, 0.5, 1.0, 100.0, 101.0, 65_536.0, 65_537.0, f64::INFINITY, f64::NAN] {
                let (mut recipe, mut settings) = (Recipe::default(), <$settings>::new(1));
                settings.$field = value as $type;
                recipe.$field = Some(settings.$field);
                assert_eq!(recipe.check().is_ok(), settings.check().is_ok(), "{} {value}", stringify!($field));
            }
        )+};
    }
    agree!(rbm::Settings, usize: hidden, batch, gibbs_steps);
    agree!(rbm::Settings, f32: rate, alpha, momentum, decay, hidden_bias);
    agree!(class_rbm::Settings, f32: l1, dropout, sparsity, sparsity_target);
}

#[test]
fn fixed_defaults_are_those_of_the_trainers() {
    let stated = |name| Setting::find(name).unwrap().default.parse::<f32>().unwrap();
    let (rbm, class_rbm) = (rbm::Settings::new(1), class_rbm::Settings::new(1));
    let names = ["gibbs_steps", "hidden_bias", "sparsity", "sparsity_target"];
    let own =
        [rbm.gibbs_steps as f32, rbm.hidden_bias, class_rbm.sparsity, class_rbm.sparsity_target];
    assert_eq!(names.map(stated), own);
}
