//! What a column means, whoever said so: a guess, a flag, a dictionary or a program.

use nrbm_core::encode::spelling::truth;

use super::number::Style;
use super::{Cell, Direction, nearest};
use crate::base::{Result, input, list, quote};

/// How a column is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A quantity. A limit such as `<0.1` is read as its number, and a stray word as missing.
    Number,
    /// One of several levels.
    Category,
    /// Codes such as `250.83`, `V57` or `I50.9`, one or several to a cell.
    Codes,
    /// It identifies rows or people. This and the kinds below are left out of a model.
    Id,
    /// Dates or times.
    Date,
    /// Sentences.
    Text,
    /// Anything else that is left out.
    Ignore,
}

/// Each kind's name in a dictionary, and then the other words that people use for it.
const KINDS: [(Kind, &str); 7] = [
    (Kind::Number, "number numeric continuous integer int float real"),
    (Kind::Category, "category categorical nominal factor binary boolean"),
    (Kind::Codes, "codes code"),
    (Kind::Id, "id identifier"),
    (Kind::Date, "date datetime time"),
    (Kind::Text, "text"),
    (Kind::Ignore, "ignore ignored drop skip"),
];

impl Kind {
    /// Its name in a dictionary.
    pub fn name(self) -> &'static str {
        KINDS[self as usize].1.split(' ').next().unwrap_or_default()
    }

    /// Whether a model learns from it.
    pub(crate) fn is_feature(self) -> bool {
        matches!(self, Self::Number | Self::Category | Self::Codes)
    }
}

/// What one column means. Whatever is not said is guessed from the training rows.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Meaning {
    /// The column's name, or its number from 1.
    pub name: String,
    /// How it is read.
    pub kind: Option<Kind>,
    /// Cells that mean "no value" in this column, besides those of the whole table.
    pub missing: Vec<String>,
    /// The unit of its numbers. A cell in another is unreadable.
    pub unit: Option<String>,
    /// The lowest number that can be true.
    pub low: Option<f64>,
    /// The highest number that can be true.
    pub high: Option<f64>,
    /// The way in which it may move the risk.
    pub direction: Option<Direction>,
    /// Its names in other files.
    pub aliases: Vec<String>,
    /// What a screen calls it.
    pub label: Option<String>,
    /// What a screen calls its levels: each one as it is written, and its label.
    pub levels: Vec<(String, String)>,
    /// Whether a test can measure it, so that it may be named as the next one to do.
    pub is_measurable: Option<bool>,
    /// Whether its levels are as written, so that `aa` is not `AA`, nor `1.10` `1.1`.
    pub exact: bool,
    /// Whether it is an input as it stands, though it looks like a leak, or some of its values like codes for missing.
    pub is_kept: bool,
}

impl Meaning {
    /// A column of which only the name is known.
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    /// A column of this kind.
    pub(crate) fn of_kind(name: &str, kind: Kind) -> Self {
        Self { kind: Some(kind), ..Self::new(name) }
    }

    /// The headers of a data dictionary.
    pub const FIELDS: [&str; 11] = [
        "name",
        "kind",
        "unit",
        "low",
        "high",
        "missing",
        "direction",
        "aliases",
        "label",
        "levels",
        "measurable",
    ];
    /// The first so many of those change how values are read.
    pub(crate) const READING_FIELDS: usize = 8;

    /// Sets one of the [`Meaning::FIELDS`], as a dictionary's cell does. An empty value says nothing.
    pub fn set<'a>(&mut self, field: &str, value: impl Into<Cell<'a>>) -> Result<()> {
        let value = value.into().tidy();
        let text = value.to_string();
        let refuse = |accepted: &str| {
            input!("the {} of {} is {}; give {}", field, quote(&self.name), quote(&text), accepted)
        };
        let number = || match value {
            Cell::Number(number) => Ok(number),
            Cell::Text(text) => {
                Style::default().parse(text).number().ok_or_else(|| refuse("a number"))
            }
        };
        let is = |names: &str| names.split(' ').any(|name| name.eq_ignore_ascii_case(&text));
        let separators = if text.contains([';', '|']) { &[';', '|'][..] } else { &[','] };
        let items = || {
            text.split(separators).map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned)
        };
        match field {
            _ if Self::FIELDS.contains(&field) && text.is_empty() => {}
            _ if text.contains('\0') => return Err(refuse("a text without a zero byte")),
            "name" => self.name.clone_from(&text),
            "kind" => {
                let found = KINDS.iter().find(|(_, names)| is(names));
                self.kind = Some(
                    found.ok_or_else(|| refuse(&KINDS.map(|(kind, _)| kind.name()).join(", ")))?.0,
                );
                self.exact = self.kind == Some(Kind::Category);
            }
            "unit" => self.unit = Some(text.clone()),
            "low" => self.low = Some(number()?).filter(|low| low.is_finite()),
            "high" => self.high = Some(number()?).filter(|high| high.is_finite()),
            "missing" => self.missing = items().collect(),
            "direction" if is("increasing up + 1") => self.direction = Some(Direction::Increasing),
            "direction" if is("decreasing down - -1") => {
                self.direction = Some(Direction::Decreasing)
            }
            "direction" => return Err(refuse("increasing or decreasing")),
            "aliases" => self.aliases = items().collect(),
            "label" => self.label = Some(text.clone()),
            "levels" => self.levels = items().filter_map(|item| labelled(&item)).collect(),
            "measurable" => {
                self.is_measurable = Some(truth(&text).ok_or_else(|| refuse("yes or no"))?)
            }
            _ => {
                let near =
                    Some(nearest(field, Self::FIELDS.into_iter())).filter(|near| !near.is_empty());
                return Err(input!(
                    "a column has no {}; give {}",
                    quote(field),
                    list(near.unwrap_or(Self::FIELDS.to_vec()), " or ")
                ));
            }
        }
        match self.low.zip(self.high) {
            Some((low, high)) if low > high => Err(input!(
                "{} has a low of {} above its high of {}; swap them",
                quote(&self.name),
                low,
                high
            )),
            _ => Ok(()),
        }
    }

    /// Each of the [`Meaning::FIELDS`], as [`Meaning::set`] reads it.
    pub fn fields(&self) -> [String; 11] {
        let [low, high] =
            [self.low, self.high].map(|end| end.map(|end| end.to_string()).unwrap_or_default());
        let direction = self.direction.map(|way| format!("{way:?}").to_lowercase());
        // The mark at the end keeps a lone item whole if it has a comma.
        let levels =
            Vec::from_iter(self.levels.iter().map(|(level, label)| format!("{level}={label}")));
        let [missing, aliases, levels] = [&self.missing, &self.aliases, &levels].map(|items| {
            items.join(";")
                + if matches!(&items[..], [only] if only.contains(',')) { ";" } else { "" }
        });
        [
            self.name.clone(),
            self.kind.map_or("", Kind::name).to_owned(),
            self.unit.clone().unwrap_or_default(),
            low,
            high,
            missing,
            direction.unwrap_or_default(),
            aliases,
            self.label.clone().unwrap_or_default(),
            levels,
            self.is_measurable.map_or("", |is| if is { "yes" } else { "no" }).to_owned(),
        ]
    }

    /// Whether a number is within the valid range, as a model compares it.
    pub(crate) fn allows(&self, number: f64) -> bool {
        let [low, high] = self.valid();
        (low..=high).contains(&(number as f32))
    }

    pub(crate) fn valid(&self) -> [f32; 2] {
        [
            self.low.map_or(f32::NEG_INFINITY, |low| low as f32),
            self.high.map_or(f32::INFINITY, |high| high as f32),
        ]
    }

    /// Whether anything is said that only holds of numbers.
    pub(crate) fn is_measured(&self) -> bool {
        self.unit.is_some() || self.low.is_some() || self.high.is_some() || self.direction.is_some()
    }

    /// Takes in all but the kind of what is said of the same column.
    pub(super) fn add(&mut self, said: &Self) {
        self.missing.extend_from_slice(&said.missing);
        self.is_kept |= said.is_kept;
        self.label = said.label.clone().or(self.label.take());
        self.levels.extend_from_slice(&said.levels);
        self.is_measurable = said.is_measurable.or(self.is_measurable);
        self.unit = said.unit.clone().or(self.unit.take());
        (self.low, self.high) = (said.low.or(self.low), said.high.or(self.high));
        (self.direction, self.exact) =
            (said.direction.or(self.direction), self.exact || said.exact);
        // A name that only differs in spelling, or is a position, finds the column anyway.
        let names =
            [&said.name].into_iter().filter(|_| !said.aliases.is_empty()).chain(&said.aliases);
        self.aliases.extend(names.filter(|&name| *name != self.name).cloned());
    }
}

/// The level and label of `1=Male`. The `=` of `>=65` is part of the level.
fn labelled(item: &str) -> Option<(String, String)> {
    let (at, _) = item.match_indices('=').find(|&(at, _)| !item[..at].ends_with(['<', '>']))?;
    Some((item[..at].trim().to_owned(), item[at + 1..].trim().to_owned()))
}
