//! What the readers of labels share: counting them, and spelling them one way.

use crate::base::{Result, input};

/// Counts a file's labels, to check them against the rows.
#[derive(Default)]
pub(crate) struct LabelCount {
    labels: usize,
    /// The first label, while it could still be a header.
    header: Option<String>,
}

impl LabelCount {
    pub(crate) fn add(&mut self, label: &str) {
        // A number is never taken for a header, though pandas may write `0` as one. Dropping a real
        // label would shift every row.
        if self.labels == 0 && label.parse::<f64>().is_err() {
            self.header = Some(label.to_owned());
        } else if self.header.as_deref() == Some(label) {
            self.header = None;
        }
        self.labels += 1;
    }

    /// The number of header lines, 0 or 1, if the count of labels fits this many rows.
    pub(crate) fn headers(&self, rows: usize) -> Result<usize> {
        let remedy = match self.labels.checked_sub(rows) {
            Some(0) => return Ok(0),
            Some(1) if self.header.is_some() => return Ok(1),
            Some(1) => "if its first line is a header, delete it or make it a word",
            _ => "check that the two files belong together",
        };
        Err(input!("it holds {} labels for {} rows; {}", self.labels, rows, remedy))
    }
}

/// Spells `+1`, `1.0` and `1e+00` alike. Codes such as `007` and `250.80` keep their form.
pub(super) fn plain_label(label: &str) -> String {
    let is_whole = |value: &f64| value.fract() == 0.0 && value.abs() < 1e15;
    let value =
        label.parse().ok().filter(|value| is_whole(value) && label.contains(['.', '+', '-']));
    value.map_or_else(|| label.to_owned(), |value| (value + 0.0).to_string())
}
