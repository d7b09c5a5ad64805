//! The figures of docs/blanks.md, on held-out rows of five public tables. `--nocapture` prints them.

use nrbm::read::ReadOptions;
use nrbm::table::Column;
use nrbm::{Dataset, Model, ModelKind, Recipe, Roles};
use nrbm_tests::Random;
use nrbm_tests::hosted::runtime;

const FOLDS: usize = 5;
/// Each file, its label and its positive class.
const TABLES: [[&str; 3]; 5] = [
    ["heart.csv", "num", ">0"],
    ["pima.csv", "class", ""],
    ["ilpd.csv", "Selector", "1"],
    ["sick.arff", "Class", "sick"],
    ["breast-cancer.arff", "Class", "recurrence-events"],
];

#[derive(Clone)]
struct Cohort {
    /// Each column's name and cells. A blank is empty.
    columns: Vec<(String, Vec<String>)>,
    roles: Roles,
}

fn order(count: usize, random: &mut Random) -> Vec<usize> {
    let (keys, mut order) = (random.uniform(count, 0.0, 1.0), Vec::from_iter(0..count));
    order.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
    order
}

impl Cohort {
    fn open([file, label, positive]: [&str; 3]) -> Self {
        let path = format!("{}/medical/{file}", std::env::var("NRBM_DATA").unwrap());
        let mut roles = Roles::predicting(label);
        roles.positive = Some(positive.to_owned()).filter(|class| !class.is_empty());
        let data = Dataset::open(path.as_ref(), &ReadOptions::default(), &roles).unwrap();
        let cells = |column: &Column| {
            let cell = |row| Some(column.text(row)).filter(|&text| text != "?").unwrap_or_default();
            (column.name().to_owned(), (0..data.rows()).map(|row| cell(row).to_owned()).collect())
        };
        Self { columns: data.table().unwrap().columns().iter().map(cells).collect(), roles }
    }

    fn data(&self) -> Dataset {
        let column = |(name, cells): &(String, Vec<String>)| {
            Column::new(name, cells.iter().map(String::as_str))
        };
        Dataset::from_columns(self.columns.iter().map(column), &self.roles).unwrap()
    }

    fn features(&self) -> Vec<usize> {
        let label = self.roles.label.as_ref().unwrap();
        (0..self.columns.len()).filter(|&at| self.columns[at].0 != *label).collect()
    }

    fn blanked(&self, columns: &[usize]) -> Self {
        let mut blanked = self.clone();
        columns.iter().for_each(|&at| blanked.columns[at].1.fill(String::new()));
        blanked
    }

    fn truths(&self) -> Vec<bool> {
        let data = self.data();
        let labels = data.labels().unwrap();
        labels.values().iter().map(|&class| class == labels.positive()).collect()
    }

    /// For each fold, a model and the rows that it never saw.
    fn models(&self, kind: ModelKind) -> Folds {
        let data = self.data();
        let order = order(data.rows(), &mut Random::new(1));
        let fit = |fold: usize| {
            let (test, train): (Vec<u32>, Vec<u32>) =
                data.all_rows().into_iter().partition(|&row| order[row as usize] % FOLDS == fold);
            (nrbm::fit(&data, &train, &Recipe::new(kind), &runtime(), &()).unwrap().model, test)
        };
        Folds((0..FOLDS).map(fit).collect())
    }

    /// Random halves of the columns that have no blanks, each with the other half.
    fn halves(&self) -> Vec<Vec<usize>> {
        let (mut complete, mut random) = (self.features(), Random::new(2));
        complete.retain(|&at| self.columns[at].1.iter().all(|cell| !cell.is_empty()));
        let mut pair = || {
            let order = order(complete.len(), &mut random);
            let mut half: Vec<usize> = order.into_iter().map(|at| complete[at]).collect();
            [half.split_off(complete.len() / 2), half]
        };
        [pair(), pair()].concat()
    }
}

struct Folds(Vec<(Model, Vec<u32>)>);

impl Folds {
    /// Each row's answer from the model that never saw it.
    fn answers<T>(
        &self,
        cohort: &Cohort,
        ask: impl Fn(&Model, &Dataset, &[u32]) -> Vec<T>,
    ) -> Vec<T> {
        let data = cohort.data();
        let answers =
            self.0.iter().flat_map(|(model, rows)| rows.iter().zip(ask(model, &data, rows)));
        let mut answers: Vec<_> = answers.collect();
        answers.sort_by_key(|&(row, _)| row);
        answers.into_iter().map(|(_, answer)| answer).collect()
    }

    fn risks(&self, cohort: &Cohort) -> Vec<f64> {
        self.answers(cohort, |model, data, rows| {
            let found = model.predict(data, rows, &runtime()).unwrap().probabilities;
            let positive = model.pipeline().decision().unwrap().positive;
            found.chunks(2).map(|pair| pair[positive].into()).collect()
        })
    }

    fn unfamiliar(&self, cohort: &Cohort) -> f64 {
        let found = self.answers(cohort, |model, data, rows| {
            model.predict(data, rows, &runtime()).unwrap().unfamiliar
        });
        mean(found.into_iter().map(f64::from))
    }
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values = Vec::from_iter(values);
    values.iter().sum::<f64>() / values.len() as f64
}

/// The AUC, the Brier score, and how far the mean risk is from the share of positives.
fn measures(risks: &[f64], truths: &[bool]) -> [f64; 3] {
    let narrow = Vec::from_iter(risks.iter().map(|&risk| risk as f32));
    let scores = nrbm::metrics::Scores::new(&narrow, truths).unwrap();
    let bias = mean(risks.iter().zip(truths).map(|(risk, &truth)| risk - f64::from(truth)));
    [scores.auc().unwrap(), scores.brier().unwrap(), bias.abs()]
}

fn means<const N: usize>(rows: &[[f64; N]]) -> [f64; N] {
    std::array::from_fn(|at| mean(rows.iter().map(|row| row[at])))
}

fn shown<const N: usize>(name: &str, figures: [f64; N]) -> [f64; N] {
    println!("{name:32} {figures:.4?}");
    figures
}

fn check_against_retraining(kind: ModelKind) {
    println!("{kind}: AUC, Brier and bias when averaged; the same when retrained; all-blank bias");
    let tables = TABLES.map(|table| {
        let cohort = Cohort::open(table);
        let (models, truths) = (cohort.models(kind), cohort.truths());
        let empty = measures(&models.risks(&cohort.blanked(&cohort.features())), &truths)[2];
        let half = |half: Vec<usize>| {
            let blanked = cohort.blanked(&half);
            let [a, b, c] = measures(&models.risks(&blanked), &truths);
            let [d, e, f] = measures(&blanked.models(kind).risks(&blanked), &truths);
            [a, b, c, d, e, f, empty]
        };
        shown(table[0], means(&Vec::from_iter(cohort.halves().into_iter().map(half))))
    });
    let [auc, brier, _, retrained_auc, retrained_brier, ..] = shown("mean", means(&tables));
    assert!(auc > retrained_auc - 0.005 && brier < retrained_brier + 0.002);
    assert!(tables.iter().all(|table| table[2] < 0.02 && table[6] < 0.05));
}

#[test]
#[ignore = "needs NRBM_DATA"]
fn averaging_over_blanks_is_as_good_as_retraining_a_class_rbm() {
    check_against_retraining(ModelKind::ClassRbm);
}

#[test]
#[ignore = "needs NRBM_DATA"]
fn averaging_over_blanks_is_as_good_as_retraining_a_lasso() {
    check_against_retraining(ModelKind::Lasso);
}

#[test]
#[ignore = "needs NRBM_DATA"]
fn ranges_hold_the_measured_risk_and_the_next_test_beats_another() {
    println!(
        "coverage with and without the ends; Brier half blank, after another test, after the chosen one, after all"
    );
    let tables = TABLES.map(|table| {
        let cohort = Cohort::open(table);
        let (models, truths) = (cohort.models(ModelKind::ClassRbm), cohort.truths());
        // Only a row that was measured in full shows what its range should have held.
        let (features, full) = (cohort.features(), models.risks(&cohort));
        let is_used = |at: &&usize| cohort.columns[**at].1.iter().any(|cell| !cell.is_empty());
        let is_whole = |row: &usize| {
            features.iter().filter(is_used).all(|&at| !cohort.columns[at].1[*row].is_empty())
        };
        let half = |half: Vec<usize>| {
            let blanked = cohort.blanked(&half);
            let ranges = models.answers(&blanked, |model, data, rows| {
                let (names, ranges) = (model.column_names(), model.ranges(data, rows, &runtime()));
                let named = |range: nrbm_core::RiskRange| {
                    ([range.low, range.high], range.next_test.map(|at| names[at].clone()))
                };
                ranges.unwrap().into_iter().map(named).collect()
            });
            let holds = |row: usize| {
                let [low, high] = ranges[row].0.map(f64::from);
                [low <= full[row] && full[row] <= high, low < full[row] && full[row] < high]
                    .map(f64::from)
            };
            let (mut chosen, mut another) = (blanked.clone(), blanked.clone());
            for (row, (_, name)) in ranges.iter().enumerate() {
                let own = cohort.columns.iter().position(|column| Some(&column.0) == name.as_ref());
                let measure = |after: &mut Cohort, at: usize| {
                    after.columns[at].1[row].clone_from(&cohort.columns[at].1[row])
                };
                own.into_iter().for_each(|at| measure(&mut chosen, at));
                measure(&mut another, half[row % half.len()]);
            }
            let [a, b, c, d] = [&blanked, &another, &chosen, &cohort]
                .map(|cohort| measures(&models.risks(cohort), &truths)[1]);
            let [within, inside] =
                means(&Vec::from_iter((0..full.len()).filter(is_whole).map(holds)));
            [within, inside, a, b, c, d]
        };
        shown(table[0], means(&Vec::from_iter(cohort.halves().into_iter().map(half))))
    });
    let [coverage, _, _, another, chosen, _] = shown("mean", means(&tables));
    // Ranges hold more than the nominal 80%: a category has few possible risks, so many rows lie
    // exactly on an end.
    assert!(tables.iter().all(|table| table[0] >= 0.75) && coverage < 0.87 && chosen < another);
}

#[test]
#[ignore = "needs NRBM_DATA"]
fn one_held_out_row_in_a_hundred_is_unfamiliar_and_more_that_are_scrambled() {
    println!("unfamiliar: held out; half blank; each column shuffled; half from another patient");
    let tables = TABLES.map(|table| {
        let cohort = Cohort::open(table);
        let (models, mut random) = (cohort.models(ModelKind::ClassRbm), Random::new(3));
        let (mut shuffled, mut spliced) = (cohort.clone(), cohort.clone());
        let rows = cohort.columns[0].1.len();
        let other = order(rows, &mut random);
        for at in cohort.features() {
            let cells = |order: &[usize]| {
                order.iter().map(|&row| cohort.columns[at].1[row].clone()).collect()
            };
            shuffled.columns[at].1 = cells(&order(rows, &mut random));
            if at % 2 == 0 {
                spliced.columns[at].1 = cells(&other);
            }
        }
        let blanked = cohort.blanked(&cohort.halves()[0]);
        let all = [&cohort, &blanked, &shuffled, &spliced];
        shown(table[0], all.map(|rows| models.unfamiliar(rows)))
    });
    let [held_out, blanked, shuffled, _] = shown("mean", means(&tables));
    assert!((0.005..0.015).contains(&held_out) && blanked < 0.015 && shuffled > 0.15);
    assert!(tables.iter().all(|table| table[0] < 0.025));
}

#[test]
#[ignore = "needs NRBM_DATA"]
fn cleveland_with_six_columns_blank_keeps_its_mean_risk() {
    let all = Cohort::open(TABLES[0]);
    let mut cleveland = all.clone();
    cleveland.columns.iter_mut().for_each(|(_, cells)| cells.truncate(303));
    let (models, truths) = (cleveland.models(ModelKind::ClassRbm), cleveland.truths());
    let exercise_and_imaging = cleveland.blanked(&[7, 8, 9, 10, 11, 12]);
    let empty = cleveland.blanked(&cleveland.features());
    let risks = [&cleveland, &exercise_and_imaging, &empty].map(|rows| mean(models.risks(rows)));
    let base_rate = mean(truths.into_iter().map(f64::from));
    assert!(shown("mean risk", risks).iter().all(|risk| (risk - base_rate).abs() < 0.02));

    let (data, recipe) = (all.data(), Recipe::new(ModelKind::ClassRbm));
    let model = nrbm::fit(&data, &Vec::from_iter(0..303), &recipe, &runtime(), &()).unwrap().model;
    let hungary = model.predict(&data, &Vec::from_iter(303..597), &runtime()).unwrap();
    shown("unfamiliar in Hungary", [mean(hungary.unfamiliar.into_iter().map(f64::from))]);
}
