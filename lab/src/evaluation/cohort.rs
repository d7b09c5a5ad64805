//! What was evaluated, and how it was divided.

use std::collections::HashSet;
use std::fmt;

use serde::Serialize;

use crate::base::Result;
use crate::base::figures::{count, counted};
use crate::dataset::split::TemporalCounts;
use crate::dataset::{ColumnReading, Dataset, Labels};
use crate::guess::Profile;
use crate::metrics::End;

/// The data of an evaluation. With a test file, it describes the training file.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Cohort {
    /// The name of the data, such as its file name.
    pub name: String,
    /// Rows that have a label.
    pub rows: usize,
    /// Distinct patients, if a column names them.
    pub patients: Option<usize>,
    /// The label column.
    pub label: String,
    /// The classes, in the order of their indices.
    pub classes: Vec<ClassCount>,
    /// The positive class, if there are two classes.
    pub positive: Option<String>,
    /// Rows left out because their label is missing.
    pub unlabelled_rows: usize,
    /// Whether the rows have sampling weights. Counts of rows and patients are without them.
    pub is_weighted: bool,
    /// For the time to an event. The classes then say whether a row's follow-up ended in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub follow_up: Option<FollowUpSummary>,
    /// The other columns.
    pub columns: Vec<ColumnSummary>,
}

/// How a cohort's follow-ups ended.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FollowUpSummary {
    /// The column of times.
    pub column: String,
    /// The rows that had the event.
    pub events: usize,
    /// Those that had a competing one.
    pub competing: usize,
    /// Those that had neither yet.
    pub censored: usize,
}

/// A class and its size.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ClassCount {
    /// The value of the label.
    pub name: String,
    /// Rows with that value.
    pub rows: usize,
}

/// One column of the data.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ColumnSummary {
    /// The column's name.
    pub name: String,
    /// How it was read, such as `number` or `left out`.
    pub read_as: String,
    /// Labelled rows in which it has no value.
    pub missing: usize,
    /// A few words on its values. Reports are shared, so this must quote no identifier.
    pub summary: String,
}

/// How rows were divided into training and test sets. It displays as a short phrase.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Design {
    /// Repeated stratified cross-validation.
    Folds {
        /// Folds in one pass over the cohort.
        folds: usize,
        /// Passes over the cohort.
        repeats: usize,
        /// Whether each patient's rows were kept together.
        by_patient: bool,
    },
    /// Each site in turn, tested by a model of the others.
    Sites {
        /// The sites tested.
        sites: usize,
    },
    /// Training on one file and testing on another.
    TestFile {
        /// The name of the test file.
        name: String,
        /// Rows tested.
        rows: usize,
    },
    /// Training before a date and testing from that date on.
    Temporal {
        /// The first date tested.
        cutoff: String,
        /// Where the rows went.
        #[serde(flatten)]
        counts: TemporalCounts,
    },
    /// Each row predicted by the bootstraps that left its patient out.
    OutOfBag {
        /// Rows that some bootstrap left out.
        rows: usize,
    },
    /// A saved model, tested on the cohort as it stands.
    SavedModel {
        /// Rows tested.
        rows: usize,
    },
}

impl fmt::Display for Design {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folds { folds, repeats, by_patient } => {
                let unit = if *by_patient { ", by patient" } else { "" };
                write!(f, "{folds} stratified folds x {}{unit}", counted(*repeats, "repeat"))
            }
            Self::Sites { sites } => write!(f, "each of {sites} sites held out in turn"),
            Self::TestFile { name, rows } => {
                write!(f, "tested on {} of {name}", counted(*rows, "row"))
            }
            Self::SavedModel { rows } => {
                write!(f, "a saved model, tested on {}", counted(*rows, "row"))
            }
            Self::OutOfBag { rows } => write!(
                f,
                "tested on {}, each by the bootstraps that left it out",
                counted(*rows, "row")
            ),
            Self::Temporal { cutoff, counts } => write!(
                f,
                "trained on {} before {cutoff}, tested on {} from then on; {} dropped from the \
                 test set because the patient was seen in training",
                counted(counts.train_rows, "row"),
                count(counts.test_rows),
                counted(counts.dropped_rows, "row"),
            ),
        }
    }
}

impl Dataset {
    /// The cohort, as a report describes it.
    pub(crate) fn cohort(&self) -> Result<Cohort> {
        self.cohort_of(self.classes()?)
    }

    pub(crate) fn cohort_of(&self, labels: &Labels) -> Result<Cohort> {
        let (rows, _) = labels.labelled(&self.all_rows());
        let patients =
            |groups: &[u32]| HashSet::<_>::from_iter(rows.iter().map(|&row| groups[row as usize]));
        let patients = self.groups().map(|groups| patients(groups).len());
        let class = |(name, rows): (&String, usize)| ClassCount { name: name.clone(), rows };
        let summary = |(column, profile): (ColumnReading, &Profile)| {
            let ColumnReading { name, read_as, summary, .. } = column;
            let (read_as, missing) = (read_as.to_owned(), profile.missing);
            (!["label", "time"].contains(&&*read_as)).then_some(ColumnSummary {
                name,
                read_as,
                missing,
                summary,
            })
        };
        let columns =
            self.columns()?.into_iter().zip(&*self.profile(&rows)?).filter_map(summary).collect();
        Ok(Cohort {
            name: self.short_name().to_owned(),
            rows: rows.len(),
            patients,
            label: labels.name().to_owned(),
            classes: labels.classes().iter().zip(labels.counts()).map(class).collect(),
            positive: labels.positive().map(|class| labels.classes()[class as usize].clone()),
            unlabelled_rows: self.rows() - rows.len(),
            is_weighted: self.weights().0.is_some(),
            follow_up: self.times().map(|times| FollowUpSummary {
                column: times.name.clone(),
                events: times.count(End::Event),
                competing: times.count(End::Competing),
                censored: times.count(End::Censored),
            }),
            columns,
        })
    }
}
