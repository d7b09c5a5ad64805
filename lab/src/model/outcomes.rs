//! The outcomes of rows that a model is tested or updated on.

use std::collections::HashSet;

use super::Model;
use crate::base::{Result, input, usage};
use crate::dataset::{Dataset, Input, KnownClasses, Labels, Roles};

/// Inputs whose means all agree this closely come from the same rows.
const SAME_MEAN: f32 = 1e-5;

impl Model {
    /// The roles of rows to validate or update it on. Unless they are given, the label and any time are the
    /// columns that it was trained on, and a status's values mean what they did there.
    pub fn roles_for(&self, input: &Input, given: &Roles) -> Roles {
        let (mut roles, trained) = (given.clone(), &self.notes().source.columns);
        let Input::Table(table) = input else { return roles };
        let is_unlabelled = roles.labels_file.is_none() && !table.is_corpus();
        // A file with no header has the training file's columns, in their order.
        let is_by_position = !table.has_header() && table.columns().len() == trained.len();
        let own = |name: Option<&str>| {
            name.filter(|&name| is_unlabelled && (is_by_position || table.find(name).is_ok()))
                .map(str::to_owned)
        };
        roles.label = roles.label.or(own(self.label()));
        roles.time = roles.time.or(own(self.notes().source.time.as_deref()));
        // Under another name, as `censored` for `event`, the same values may mean the opposite.
        let is_same = |given: &String| {
            given.parse::<usize>().is_ok()
                || self
                    .label()
                    .is_some_and(|own| nrbm_core::encode::spelling::same_name(own, given))
        };
        roles.endings =
            self.notes().endings.clone().filter(|_| roles.label.as_ref().is_some_and(is_same));
        for name in [&mut roles.label, &mut roles.group, &mut roles.time].into_iter().flatten() {
            if let Some(at) = trained.iter().position(|own| is_by_position && own == name) {
                *name = (at + 1).to_string();
            }
        }
        roles
    }

    /// A model holds no row, but its counts and means can still show that these are the ones it was trained on.
    pub(crate) fn refuse_training_rows(&self, data: &Dataset, rows: &[u32]) -> Result<()> {
        let stored = self.pipeline().input_means();
        if self.training_rows() != Some(rows.len()) || stored.is_empty() {
            return Ok(());
        }
        if self.notes().is_weighted && data.weights().0.is_none() {
            let counts = self.outcomes(data)?.counts().into_iter().map(|count| count as u32);
            return match self.summary().is_some_and(|own| counts.eq(own.classes)) {
                true => Err(input!("it has as many rows of each class as the weighted sample that the model was trained on; give [row_weights], or use other patients").in_file(data.name())),
                false => Ok(()),
            };
        }
        let drawn =
            if self.notes().is_weighted { data.representative(rows) } else { rows.to_vec() };
        let means = super::inputs::means(&self.bind(data, rows)?.encode(&drawn)?.rows()?);
        if !means.iter().zip(stored).all(|(own, stored)| (own - stored).abs() < SAME_MEAN) {
            return Ok(());
        }
        Err(input!("all {} of its rows are those that the model was trained on, where it seems better than it is; use other patients; [:evaluate] tests on held-out rows of one table", rows.len()).in_file(data.name()))
    }

    /// The data's labels, as this model's classes.
    pub(crate) fn outcomes(&self, data: &Dataset) -> Result<Labels> {
        let decision = (self.pipeline().decision())
            .ok_or_else(|| input!("this {} model has no classifier", self.kind()))?;
        self.notes().weight_column.iter().try_for_each(|name| data.check_weighted_by(name))?;
        match (self.horizons(), data.times(), data.labels()) {
            (Some(_), Some(_), Some(labels)) => return Ok(labels.clone()),
            (Some(_), ..) => return Err(usage!("this model is of the time to an event; name the follow-up with [time COLUMN], and what ended it with [label COLUMN]").in_file(data.name())),
            (None, Some(_), _) => return Err(usage!("this model predicts a class, so it takes no [time]")),
            _ => {}
        }
        data.labels_as(&KnownClasses {
            names: self.class_names(),
            positive: (decision.classes.len() == 2).then_some(decision.positive as u32),
            rule: self.notes().positive.as_deref(),
            values: &self.notes().source.label_values,
        })
    }
}

/// The patients that each class has among these rows. One with rows of two classes counts in both.
pub(crate) fn patients_by_class(
    labels: &Labels,
    groups: Option<&[u32]>,
    rows: &[u32],
) -> Vec<usize> {
    let patient = |row: u32| groups.map_or(row, |groups| groups[row as usize]);
    let pairs: HashSet<(u32, u32)> = rows
        .iter()
        .filter_map(|&row| Some((labels.values()[row as usize]?, patient(row))))
        .collect();
    let mut counts = vec![0; labels.classes().len()];
    pairs.into_iter().for_each(|(class, _)| counts[class as usize] += 1);
    counts
}
