//! Errors and warnings, with settings spelled as keywords.

use nrbm::dataset::{Role, RoleForm};
use nrbm::fit::Setting;
use nrbm::{ErrorKind, Message, Spelling};
use pyo3::PyErr;
use pyo3::exceptions::{PyOSError, PyValueError};

/// Keywords that are not settings of a fit. Those of reading files have no place here.
const KEYWORDS: &str = "columns missing format \
    split_date date_order test model folds repeats bootstraps shuffles top weights by compare \
     recalibrate prevalence card shape admissions admission_codes windows filter \
    min_patients end interval_bootstraps";
const JOBS: &str =
    "predict explain transform export inspect evaluate stability features validate update parts";

pub(crate) struct AsKeywords;

impl Spelling for AsKeywords {
    fn setting(&self, name: &str, value: Option<&str>) -> Option<String> {
        let is_known = KEYWORDS.split(' ').any(|keyword| keyword == name)
            || name.ends_with("_column")
            || Role::find(name).is_some_and(|role| role.form != RoleForm::File)
            || Setting::find(name).is_some();
        let keyword = match name {
            "range" => return Some("`predict_range()`".to_owned()),
            "label" => "y",
            "group" => "groups",
            "row_weights" => "sample_weight",
            "seed" => "random_state",
            "threads" => "n_jobs",
            _ => is_known.then_some(name)?,
        };
        let value = match value.unwrap_or_default().trim_matches('`') {
            "" | "COLUMN" | "FILE" => "".to_owned(),
            "true" => "True".to_owned(),
            "false" => "False".to_owned(),
            number if number.parse::<f64>().is_ok() => number.to_owned(),
            text => format!("{text:?}"),
        };
        Some(format!("`{keyword}={value}`"))
    }

    fn job(&self, name: &str) -> Option<String> {
        JOBS.split(' ').any(|job| job == name).then(|| format!("`{name}()`"))
    }
}

fn spell(message: &Message) -> String {
    let text = message.spell(&AsKeywords);
    // A table in memory has rows where a file has lines.
    match message.place().filter(|place| place.starts_with("X, ") || place.starts_with("test, ")) {
        Some(_) => text.replacen(", line ", ", row ", 1),
        None => text,
    }
}

pub(crate) fn spelt(messages: &[Message]) -> Vec<String> {
    Message::in_order(messages).into_iter().map(spell).collect()
}

pub(crate) fn raise(error: nrbm::Error) -> PyErr {
    let text = spell(error.message());
    if !matches!(error.kind(), ErrorKind::Io | ErrorKind::ClosedPipe) {
        return PyValueError::new_err(text);
    }
    // Given the system's number, Python picks a class such as `FileNotFoundError`.
    let number = text
        .rsplit_once("(os error ")
        .and_then(|(_, rest)| rest.split(')').next()?.parse::<i32>().ok());
    match number.filter(|_| cfg!(unix)) {
        Some(number) => PyOSError::new_err((number, text)),
        None => PyOSError::new_err(text),
    }
}

pub(crate) fn json(value: &impl serde::Serialize) -> nrbm::Result<String> {
    serde_json::to_string(value).map_err(|error| nrbm::Error::input(error.to_string()))
}

pub(crate) fn from_json<T: serde::de::DeserializeOwned>(text: &str) -> nrbm::Result<T> {
    serde_json::from_str(text).map_err(|error| nrbm::Error::usage(error.to_string()))
}

/// The items of several JSON lists.
pub(crate) fn joined<T: serde::de::DeserializeOwned>(lists: &[String]) -> nrbm::Result<Vec<T>> {
    let lists = lists.iter().map(|list| from_json::<Vec<T>>(list));
    Ok(lists.collect::<nrbm::Result<Vec<_>>>()?.into_iter().flatten().collect())
}
