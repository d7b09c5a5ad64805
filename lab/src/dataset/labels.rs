//! From label cells to classes.

use std::collections::HashMap;

use nrbm_core::encode::spelling::{same_value, truth, value_key};

use super::cell_texts::{CellTexts, canonical, number};
use crate::base::{
    Error, LEAST_PATIENTS, Message, Result, caution, input, list, message, quote, usage,
};
use crate::table::Column;
use crate::table::spellings::Spellings;

/// A label with more values than this is a measurement or an id.
pub(crate) const MOST_CLASSES: usize = 1000;

/// Outcomes that are not known, as a [`value_key`] has them.
const UNKNOWN: &str = "unknown unk u notknown missing notrecorded notavailable unavailable notreported notstated notdocumented \
    notdone nottested notassessed notapplicable na n/a nd nk dk null nan pending tbd lost losttofollowup ltfu withdrawn refused declined \
    prefernottosay dontknow don'tknow unsure uncertain unclear undetermined indeterminate inconclusive equivocal unspecified nodata \
    unbekannt inconnu desconocido onbekend ? - -- .";
/// Up to this many different numbers are always taken for classes. With more, each needs this many
/// rows, unless they simply count up from 0 or 1.
const LONGEST_SCALE: usize = 10;
const ROWS_PER_CLASS: usize = 20;
/// A label that occurs once is a slip if there are so many rows for each such one.
const ROWS_PER_STRAY: usize = 50;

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
    /// The texts among those that few rows have.
    rare: Vec<String>,
    /// Whether the positive class was picked only for being the rarer.
    guessed: bool,
    /// Whether they come from a table's column of no stated kind, and so could be a measurement.
    is_judged: bool,
    /// The rows whose label was taken away because their weight is 0, or they have no time.
    left_out: usize,
    /// What was merged or left out.
    notes: Vec<Message>,
}

/// Which values are positive.
#[derive(Clone, Debug)]
pub(super) enum Rule {
    Among(Vec<String>),
    /// Whether numbers below, at and above the limit are.
    Compared(f64, [bool; 3]),
}

impl Rule {
    fn parse(text: &str, values: &[&str]) -> Result<Self> {
        let find = |wanted: &str| find_class(values, wanted).map(|at| values[at].to_owned());
        // A class may itself be called `<30` or `a,b`, so names come first.
        if let Some(names) =
            find(text).map(|name| vec![name]).or_else(|| text.split(',').map(find).collect())
        {
            return Ok(Self::Among(names));
        }
        Self::comparison(text).filter(|_| values.iter().all(|value| number(value).is_some())).ok_or_else(|| {
            let shown = list(values.iter().copied().take(12), ", ");
            input!("no label is {}; [positive] takes some of {}, or for numbers a comparison such as `>0`", quote(text), shown)
        })
    }

    pub(super) fn comparison(text: &str) -> Option<Self> {
        let signs = [
            (">=", [false, true, true]),
            ("<=", [true, true, false]),
            ("!=", [true, false, true]),
            (">", [false, false, true]),
            ("<", [true, false, false]),
        ];
        signs.into_iter().find_map(|(sign, holds)| {
            Some(Self::Compared(number(text.trim().strip_prefix(sign)?)?, holds))
        })
    }

    pub(super) fn holds(&self, value: &str) -> Option<bool> {
        match self {
            Self::Among(names) => Some(names.iter().any(|name| name == value)),
            Self::Compared(limit, holds) => {
                Some(holds[(number(value)?.partial_cmp(limit)? as isize + 1) as usize])
            }
        }
    }
}

/// The class that a text names: exactly, or else in another spelling.
pub(crate) fn find_class(classes: &[impl AsRef<str>], text: &str) -> Option<usize> {
    let (text, tidy) = (text.trim(), canonical(text));
    let rules: [&dyn Fn(&str) -> bool; 3] =
        [&|class| class == text, &|class| same_value(class, &tidy), &|class| {
            truth(class).is_some()
                && truth(class) == truth(text)
                && classes
                    .iter()
                    .all(|class| truth(class.as_ref()).is_some() || is_unknown(class.as_ref()))
        }];
    rules.into_iter().find_map(|rule| classes.iter().position(|class| rule(class.as_ref())))
}

pub(super) fn is_unknown(text: &str) -> bool {
    let key: String = value_key(text).collect();
    UNKNOWN.split_whitespace().any(|word| word == key)
}

/// Whether a label is a number that stands for "not known" beside a short scale.
fn is_code(text: &str) -> bool {
    matches!(text.trim_start_matches('-'), "99" | "999" | "9999")
}

impl Labels {
    /// Finds the classes of these cells, which may be those of a `column`, or reads them as those of `known`.
    pub(super) fn new(
        name: &str,
        cells: &CellTexts,
        positive: Option<&str>,
        known: Option<&Self>,
        column: Option<&Column>,
    ) -> Result<Self> {
        let counts = cells.counts();
        let mut labels = match known {
            Some(known) => {
                Self { name: name.to_owned(), values: vec![], left_out: 0, ..known.clone() }
            }
            None => Self::classes_of(name, &Vec::from_iter(counts.clone()), positive, column)
                .map_err(|error| error.at_column(quote(name)))?,
        };
        let index: HashMap<&str, usize> =
            labels.spellings.iter().map(|value| &**value).zip(0..).collect();
        let class_of = |cell: &str| {
            let value = index.get(cell).copied().or_else(|| find_class(&labels.spellings, cell));
            let class = match &labels.rule {
                _ if value.is_none()
                    && (is_unknown(cell)
                        || is_code(cell)
                            && !matches!(labels.rule, Some(Rule::Compared(..)) if labels.spellings.len() > LONGEST_SCALE + 1)) =>
                {
                    return Ok(None);
                }
                Some(rule) => {
                    let holds = rule.holds(value.map_or(cell, |at| &labels.spellings[at]));
                    holds.map(|holds| u32::from(holds == (labels.positive == Some(1))))
                }
                None => value.map(|at| at as u32),
            };
            class.map(Some).ok_or_else(|| {
                Error::input(format!(
                    "the label {} does not occur in the training data",
                    quote(cell)
                ))
            })
        };
        let classes = counts
            .into_keys()
            .map(|cell| Ok((cell, class_of(cell)?)))
            .collect::<Result<HashMap<_, _>>>()?;
        labels.values = cells.map(|cell| *classes.get(cell)?);
        Ok(labels)
    }

    /// `texts` are the distinct cells, each with its count of rows.
    fn classes_of(
        name: &str,
        texts: &[(&str, usize)],
        positive: Option<&str>,
        column: Option<&Column>,
    ) -> Result<Self> {
        // Making two classes would count an outcome that nobody knows as negative.
        let is_named = |text: &str| {
            positive.is_some_and(|names| names.split(',').any(|name| same_value(name.trim(), text)))
        };
        let is_small =
            |text: &str| number(text).is_some_and(|number| number.abs() <= LONGEST_SCALE as f64);
        let has_codes = column.is_some_and(|column| !column.meaning.is_kept)
            && texts.iter().filter(|own| is_small(own.0)).count() >= 2
            && texts.iter().all(|own| is_small(own.0) || is_code(own.0));
        let (unknown, texts): (Vec<(&str, usize)>, Vec<_>) =
            texts.iter().partition(|&&(text, _)| {
                texts.len() > 2
                    && !is_named(text)
                    && (positive.is_some() && is_unknown(text) || has_codes && is_code(text))
            });
        let spellings = Spellings::of(&texts, column.is_some_and(Column::is_exact));
        let mut notes = Vec::from_iter(spellings.note(&texts));
        notes.extend((!unknown.is_empty()).then(|| {
            message!(
                "says {} in {} row(s), which are left out as not known",
                list(unknown.iter().map(|one| one.0), " or "),
                unknown.iter().map(|one| one.1).sum::<usize>()
            )
        }));
        let mut totals = vec![0; texts.len()];
        texts.iter().enumerate().for_each(|(at, (_, rows))| totals[spellings.name(at)] += rows);
        let mut counted: Vec<(&str, usize)> = texts
            .iter()
            .zip(totals)
            .filter(|(_, rows)| *rows > 0)
            .map(|(text, rows)| (text.0, rows))
            .collect();
        // This is how Python sorts them too, so a class has one position everywhere.
        counted.sort_unstable();
        if counted.iter().all(|(value, _)| number(value).is_some()) {
            counted
                .sort_by(|a, b| number(a.0).unwrap_or(0.0).total_cmp(&number(b.0).unwrap_or(0.0)));
        }
        let values: Vec<&str> = counted.iter().map(|&(value, _)| value).collect();
        let classes: Vec<String> = values.iter().map(|&value| value.to_owned()).collect();
        let named = super::polarity::condition(&values);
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
            rare: counted
                .iter()
                .filter(|(text, rows)| *rows < LEAST_PATIENTS && number(text).is_none())
                .map(|own| own.0.to_owned())
                .collect(),
            guessed,
            notes,
            left_out: 0,
            is_judged: column
                .is_some_and(|column| column.meaning.kind.is_none() && !column.is_exact()),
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
                if negatives.len() > 1
                    && (matches!(rule, Rule::Among(_)) || negatives.len() <= LONGEST_SCALE)
                {
                    labels.notes.push(message!("has {} as its negative values; leave out any row whose outcome is not known", list(negatives.iter().copied().take(2 * LONGEST_SCALE), ", ")));
                }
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

    /// Refuses a `setting` that would aim at the wrong class if the guess were wrong.
    pub(crate) fn check_positive_for(&self, setting: &str) -> Result<()> {
        if !self.guessed {
            return Ok(());
        }
        let classes = list(self.classes.iter().map(String::as_str), " or ");
        Err(usage!("{} needs to know the positive class, and nothing says whether that is {}; name it with [positive]", setting, classes).at_column(quote(&self.name)))
    }

    /// The rows whose class is a text that no other row has, in a table long enough for that to be a slip or a note.
    pub(super) fn strays(&self) -> Vec<usize> {
        let counts = self.counts();
        let is_lone = |class: usize| counts[class] == 1 && number(&self.classes[class]).is_none();
        let lone = (0..counts.len()).filter(|&class| is_lone(class)).count();
        let are_strays =
            self.values.len() >= ROWS_PER_STRAY * lone.max(1) && counts.len() >= lone + 2;
        (0..self.values.len())
            .filter(|&row| {
                are_strays && self.values[row].is_some_and(|class| is_lone(class as usize))
            })
            .collect()
    }

    /// Takes the label from some rows, which are then not reported as missing one.
    pub(super) fn leave_out(&mut self, is_left_out: impl Fn(usize) -> bool) {
        let chosen = self.values.iter_mut().enumerate().filter(|(row, _)| is_left_out(*row));
        self.left_out += chosen.filter_map(|(_, class)| class.take()).count();
    }

    /// The same, where the positive class is known.
    pub(super) fn certain(self) -> Self {
        Self { guessed: false, ..self }
    }

    pub(super) fn noting(mut self, note: Option<Message>) -> Self {
        self.notes.extend(note);
        self
    }

    /// Whether a model may store one of the [`Labels::spellings`].
    pub(crate) fn is_common(&self, spelling: &str) -> bool {
        self.classes.iter().any(|class| class == spelling)
            || !self.rare.iter().any(|rare| rare == spelling)
    }

    /// Whether nothing but its being the rarer says which class is positive.
    pub(crate) fn is_guessed(&self) -> bool {
        self.guessed
    }

    /// The values that count as negative, if there are two classes.
    pub(crate) fn negative_values(&self) -> Vec<&str> {
        let is_negative = |&(at, value): &(usize, &String)| {
            self.rule
                .as_ref()
                .map_or(self.positive.is_some_and(|positive| positive as usize != at), |rule| {
                    rule.holds(value) == Some(false)
                })
        };
        self.spellings.iter().enumerate().filter(is_negative).map(|(_, value)| &**value).collect()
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
        self.classes.len() > MOST_CLASSES && self.are_numbers()
    }

    pub(crate) fn spellings(&self) -> &[String] {
        &self.spellings
    }

    /// What the user should know before trusting a classifier of these labels.
    pub(crate) fn warnings(&self) -> impl Iterator<Item = Message> {
        let guess = self.positive.filter(|_| self.guessed).map(|class| {
            caution!("{} is taken as the positive class, because it is the rarer; [positive] names another", quote(&self.classes[class as usize]))
        });
        let skipped = self.warning_of_unlabelled();
        let counts = self.counts();
        let lone = self.classes.iter().zip(&counts).find(|(_, rows)| **rows == 1);
        let stray = lone.filter(|_| self.values.len() >= 5 * counts.len()).map(|(class, _)| {
            message!("the class {} has only one row; check that it is not a slip", quote(class))
        });
        let unknown = self.classes.iter().find(|class| self.classes.len() > 2 && is_unknown(class));
        let unknown = unknown.map(|class| {
            message!(
                "has {} as a class; if that means not known, list it in [missing]",
                quote(class)
            )
        });
        let scale = (self.is_judged && self.classes.len() > LONGEST_SCALE && self.are_numbers()).then(|| message!("has {} different numbers, and looks like a measurement; make two classes with [positive >{}] or the like", self.classes.len(), self.middle()));
        let own = self
            .notes
            .iter()
            .cloned()
            .chain(unknown)
            .chain(scale)
            .map(|note| note.about_column(&self.name));
        guess.into_iter().chain(skipped).chain(stray).chain(own)
    }

    pub(crate) fn warning_of_unlabelled(&self) -> Option<Message> {
        let unlabelled = self.values.iter().filter(|class| class.is_none()).count() - self.left_out;
        (unlabelled > 0).then(|| {
            message!(
                "the label is missing in {} of {} rows, which classifiers leave out",
                unlabelled,
                self.values.len()
            )
        })
    }

    /// The same rows in other classes, given the new class of each of these.
    pub(super) fn recoded(
        &self,
        names: &[&str],
        positive: Option<u32>,
        new: &[Option<u32>],
    ) -> Self {
        let classes: Vec<String> = names.iter().map(|&name| name.to_owned()).collect();
        let values = self.values.iter().map(|&class| new[class? as usize]).collect();
        Self { spellings: classes.clone(), classes, values, positive, rule: None, ..self.clone() }
    }

    /// Puts the classes in the order of their names as text, if they `are_text` or were merged.
    pub(super) fn sort_as_text(&mut self, are_text: bool) {
        if !are_text && self.rule.is_none() {
            return;
        }
        let before = self.classes.clone();
        self.classes.sort_unstable();
        let moved =
            |class: u32| self.classes.partition_point(|own| *own < before[class as usize]) as u32;
        self.values.iter_mut().for_each(|class| *class = class.map(moved));
        self.positive = self.positive.map(moved);
        if self.rule.is_none() {
            self.spellings.clone_from(&self.classes);
        }
    }

    fn are_numbers(&self) -> bool {
        self.classes.iter().all(|class| number(class).is_some())
    }

    /// The class of the middle row, if they are numbers.
    fn middle(&self) -> &str {
        let mut classes: Vec<u32> = self.values.iter().flatten().copied().collect();
        classes.sort_unstable();
        classes
            .get(classes.len() / 2)
            .filter(|_| self.are_numbers())
            .map_or("0", |&class| &self.classes[class as usize])
    }

    pub(super) fn check_learnable(&self) -> Result<()> {
        let (classes, rows) = (self.classes.len(), self.values.iter().flatten().count());
        let fractional = self.are_numbers() && self.classes.iter().any(|class| class.contains('.'));
        let is_numbered = (0..2).any(|first| {
            self.classes.iter().zip(first..).all(|(class, at)| number(class) == Some(at.into()))
        });
        let is_sparse =
            self.is_judged && self.are_numbers() && !is_numbered && rows < ROWS_PER_CLASS * classes;
        let fault = match classes {
            0 => input!("every label is missing"),
            1 => {
                input!("every label is {}; a classifier needs two classes", quote(&self.classes[0]))
            }
            _ if classes > MOST_CLASSES
                || (classes > LONGEST_SCALE && (2 * classes > rows || fractional || is_sparse)) =>
            {
                input!(
                    "{} rows have {} different labels, which looks like a measurement or an id; choose another column, or make two classes with [positive >{}] or the like",
                    rows,
                    classes,
                    self.middle()
                )
            }
            _ => return Ok(()),
        };
        Err(fault.at_column(quote(&self.name)))
    }
}
