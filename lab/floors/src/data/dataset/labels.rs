//! From label cells to classes.

use std::collections::BTreeMap;

use crate::base::{Error, Message, Result, input, list, message, quote};
use crate::data::table::{Cell, DEFAULT_MISSING, Parsed, Table};

/// A label with more values than this is a measurement or an id.
pub(crate) const MOST_CLASSES: usize = 1000;
/// Class names that say which of two is the event.
const AFFIRMATIVE: [&str; 9] =
    ["yes", "y", "true", "positive", "pos", "present", "case", "ja", "oui"];

/// Each row's class.
#[derive(Clone, Debug)]
pub struct Labels {
    name: String,
    classes: Vec<String>,
    values: Vec<Option<u32>>,
    positive: Option<u32>,
    /// Set when several values were merged into a positive and a negative class.
    rule: Option<Rule>,
    /// The values as the file has them, before any were merged.
    spellings: Vec<String>,
    /// Whether the positive class was picked only for being the rarer.
    guessed: bool,
}

/// Which values are positive.
#[derive(Clone, Debug)]
enum Rule {
    Among(Vec<String>),
    /// Whether numbers below, at and above the limit are.
    Compared(f64, [bool; 3]),
}

impl Rule {
    fn parse(text: &str, values: &[&str]) -> Result<Self> {
        let find = |wanted: &str| {
            values
                .iter()
                .find(|value| value.eq_ignore_ascii_case(&canonical(wanted)))
                .map(|&value| value.to_owned())
        };
        // A class may itself be called `<30` or `a,b`, so names come first.
        if let Some(names) =
            find(text).map(|name| vec![name]).or_else(|| text.split(',').map(find).collect())
        {
            return Ok(Self::Among(names));
        }
        let signs = [
            (">=", [false, true, true]),
            ("<=", [true, true, false]),
            ("!=", [true, false, true]),
            (">", [false, false, true]),
            ("<", [true, false, false]),
        ];
        let compared = signs.into_iter().find_map(|(sign, holds)| {
            Some(Self::Compared(number(text.trim().strip_prefix(sign)?)?, holds))
        });
        compared.filter(|_| values.iter().all(|value| number(value).is_some())).ok_or_else(|| {
            let shown = list(values.iter().copied().take(12), ", ");
            input!("no label is {}; [positive] takes some of {}, or for numbers a comparison such as `>0`", quote(text), shown)
        })
    }

    fn holds(&self, value: &str) -> Option<bool> {
        match self {
            Self::Among(names) => Some(names.iter().any(|name| name.eq_ignore_ascii_case(value))),
            Self::Compared(limit, holds) => {
                Some(holds[(number(value)?.partial_cmp(limit)? as isize + 1) as usize])
            }
        }
    }
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// `1.0` and `+1` are `1`.
fn canonical(text: &str) -> String {
    let text = text.trim();
    let spelt_as_code = text.contains(['e', 'E'])
        || text.starts_with('0') && text[1..].starts_with(|next: char| next.is_ascii_digit());
    number(text)
        .filter(|number| !spelt_as_code && number.abs() < 1e15)
        .map_or_else(|| text.to_owned(), |number| (number + 0.0).to_string())
}

pub(super) fn canonical_cells(texts: &[String]) -> Vec<Option<String>> {
    let is_missing =
        |text: &str| DEFAULT_MISSING.iter().any(|token| token.eq_ignore_ascii_case(text));
    texts.iter().map(|text| (!is_missing(text)).then(|| canonical(text))).collect()
}

pub(crate) fn column_cells(table: &Table, column: usize) -> Vec<Option<String>> {
    let (parsed, column) = (table.parse_column(column), &table.columns()[column]);
    let cell = |(parsed, cell): (&Parsed, Cell<'_>)| match (parsed, cell) {
        (Parsed::Missing, _) => None,
        (Parsed::Number(value), _) if cell.text().contains(',') => Some(value.to_string()),
        (_, Cell::Number(number)) => Some(number.to_string()),
        (_, Cell::Text(text)) => Some(canonical(text)),
    };
    let cells: Vec<Option<String>> = parsed.iter().zip(column.cells()).map(cell).collect();
    (0..table.rows()).map(|row| cells[column.code(row) as usize].clone()).collect()
}

impl Labels {
    /// Finds the classes of these cells, or reads them as those of `known`.
    pub(super) fn new(
        name: &str,
        cells: &[Option<String>],
        positive: Option<&str>,
        known: Option<&Self>,
    ) -> Result<Self> {
        let mut labels = match known {
            Some(known) => Self { name: name.to_owned(), values: vec![], ..known.clone() },
            None => Self::classes_of(name, cells, positive)
                .map_err(|error| error.at_column(quote(name)))?,
        };
        let index: BTreeMap<String, u32> =
            labels.classes.iter().map(|class| class.to_ascii_lowercase()).zip(0..).collect();
        let class_of = |cell: &String| {
            let class = labels.rule.as_ref().map_or_else(
                || index.get(&cell.to_ascii_lowercase()).copied(),
                |rule| rule.holds(cell).map(u32::from),
            );
            class.ok_or_else(|| {
                Error::input(format!(
                    "the label {} does not occur in the training data",
                    quote(cell)
                ))
            })
        };
        labels.values = cells
            .iter()
            .map(|cell| cell.as_ref().map(class_of).transpose())
            .collect::<Result<_>>()?;
        Ok(labels)
    }

    fn classes_of(name: &str, cells: &[Option<String>], positive: Option<&str>) -> Result<Self> {
        // Spellings that differ only in case are one class, named by the first in byte order.
        let mut counts: BTreeMap<String, (&str, usize)> = BTreeMap::new();
        for cell in cells.iter().flatten() {
            let entry = counts.entry(cell.to_ascii_lowercase()).or_insert((cell, 0));
            *entry = (entry.0.min(cell), entry.1 + 1);
        }
        let mut counted: Vec<(&str, usize)> = counts.into_values().collect();
        if counted.iter().all(|(value, _)| number(value).is_some()) {
            counted
                .sort_by(|a, b| number(a.0).unwrap_or(0.0).total_cmp(&number(b.0).unwrap_or(0.0)));
        }
        let values: Vec<&str> = counted.iter().map(|&(value, _)| value).collect();
        let classes: Vec<String> = values.iter().map(|&value| value.to_owned()).collect();
        let named = named_positive(&values);
        let rarer = if let [(_, first), (_, second)] = counted[..] {
            Some(u32::from(second <= first))
        } else {
            None
        };
        let (spellings, guessed) =
            (classes.clone(), positive.is_none() && named.is_none() && rarer.is_some());
        let mut labels = Self {
            name: name.to_owned(),
            classes,
            values: vec![],
            positive: named.or(rarer),
            rule: None,
            spellings,
            guessed,
        };
        let Some(text) = positive else { return Ok(labels) };

        let rule = Rule::parse(text, &values)?;
        match values.iter().partition::<Vec<&str>, _>(|value| rule.holds(value) == Some(true)) {
            (positives, negatives) if positives.is_empty() || negatives.is_empty() => {
                return Err(input!("[positive {}] puts every row in one class", quote(text)));
            }
            (positives, _) if values.len() == 2 => {
                labels.positive = Some(u32::from(positives[0] == values[1]))
            }
            (positives, negatives) => {
                let positive = if let [only] = positives[..] {
                    only.to_owned()
                } else {
                    text.trim().to_owned()
                };
                let negative = if let [only] = negatives[..] {
                    only.to_owned()
                } else {
                    format!("not {positive}")
                };
                (labels.classes, labels.positive, labels.rule) =
                    (vec![negative, positive], Some(1), Some(rule));
            }
        }
        Ok(labels)
    }

    /// The label column's name, or `label`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The names of the classes.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// Each row's class, or `None` where the label is missing.
    pub fn values(&self) -> &[Option<u32>] {
        &self.values
    }

    /// The class that counts as the event, if there are two.
    pub fn positive(&self) -> Option<u32> {
        self.positive
    }

    /// The number of rows in each class.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.classes.len()];
        self.values.iter().flatten().for_each(|&class| counts[class as usize] += 1);
        counts
    }

    /// Those of `rows` that have a label, and their classes.
    pub(crate) fn labelled(&self, rows: &[u32]) -> (Vec<u32>, Vec<u32>) {
        rows.iter().filter_map(|&row| Some((row, self.values[row as usize]?))).unzip()
    }

    /// Whether they are numbers, and too many for any sample to hold them all.
    pub(super) fn is_measurement(&self) -> bool {
        self.classes.len() > MOST_CLASSES
            && self.classes.iter().all(|class| number(class).is_some())
    }

    pub(crate) fn spellings(&self) -> &[String] {
        &self.spellings
    }

    /// What the user should know before trusting a classifier of these labels.
    pub(super) fn warnings(&self) -> impl Iterator<Item = Message> {
        let guess = self.positive.filter(|_| self.guessed).map(|class| {
            message!("{} is taken as the positive class, because it is the rarer; [positive] names another", quote(&self.classes[class as usize]))
        });
        let unlabelled = self.values.iter().filter(|class| class.is_none()).count();
        let skipped = (unlabelled > 0).then(|| {
            message!(
                "the label is missing in {} of {} rows, which classifiers leave out",
                unlabelled,
                self.values.len()
            )
        });
        let counts = self.counts();
        let lone = self.classes.iter().zip(&counts).find(|(_, rows)| **rows == 1);
        let stray = lone.filter(|_| self.values.len() >= 5 * counts.len()).map(|(class, _)| {
            message!("the class {} has only one row; check that it is not a slip", quote(class))
        });
        guess.into_iter().chain(skipped).chain(stray)
    }

    pub(super) fn check_learnable(&self) -> Result<()> {
        let (classes, rows) = (self.classes.len(), self.values.iter().flatten().count());
        let fractional = self.classes.iter().all(|class| number(class).is_some())
            && self.classes.iter().any(|class| class.contains('.'));
        let fault = match classes {
            0 => input!("every label is missing"),
            1 => {
                input!("every label is {}; a classifier needs two classes", quote(&self.classes[0]))
            }
            _ if classes > MOST_CLASSES || (classes > 10 && (2 * classes > rows || fractional)) => {
                input!(
                    "{} rows have {} different labels, which looks like a measurement or an id; choose another column, or make two classes with [positive >0] or the like",
                    rows,
                    classes
                )
            }
            _ => return Ok(()),
        };
        Err(fault.at_column(quote(&self.name)))
    }
}

/// Of two classes, 1 against 0 or -1, or a word such as `yes`.
fn named_positive(values: &[&str]) -> Option<u32> {
    let affirms = |name: &str| {
        name.to_ascii_lowercase()
            .split(|c: char| !c.is_alphanumeric())
            .any(|word| AFFIRMATIVE.contains(&word))
    };
    match *values {
        ["0" | "-1", "1"] => Some(1),
        [first, second] if affirms(first) != affirms(second) => Some(u32::from(affirms(second))),
        _ => None,
    }
}
