//! Errors and warnings as data: a place, a cause and remedies.
//!
//! The library does not know whether a setting is a flag, a keyword or a member of a C struct. A
//! message holds the setting's name, and the front end's [`Spelling`] writes it out.

use std::fmt::{self, Display, Write};

use serde::{Deserialize, Serialize};

/// How one front end writes the names in a message.
pub trait Spelling {
    /// A setting such as `skip_rows`, perhaps with a value. `None` means that this front end lacks
    /// it, and a remedy that needs it is then left out.
    fn setting(&self, name: &str, value: Option<&str>) -> Option<String>;

    /// A job such as `inspect` or `predict`, or `None` as for a setting.
    fn job(&self, name: &str) -> Option<String>;
}

/// The spelling of Rust callers, and of [`Display`].
impl Spelling for () {
    fn setting(&self, name: &str, value: Option<&str>) -> Option<String> {
        Some(value.map_or_else(|| format!("`{name}`"), |value| format!("`{name} = {value}`")))
    }

    fn job(&self, name: &str) -> Option<String> {
        self.setting(name, None)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Part {
    Words(String),
    Setting(String, Option<String>),
    Job(String),
}

/// Words, with the names of settings and jobs among them.
type Phrase = Vec<Part>;

fn spell(phrase: &Phrase, spelling: &dyn Spelling) -> Option<String> {
    let spelt = |part: &Part| match part {
        Part::Words(words) => Some(words.clone()),
        Part::Setting(name, value) => spelling.setting(name, value.as_deref()),
        Part::Job(name) => spelling.job(name),
    };
    phrase.iter().map(spelt).collect()
}

/// How much a message matters. Messages are shown in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Rank {
    /// The figures may rest on the answer itself. A report opens with it.
    Leak,
    /// It can overturn what a user would conclude, so it is never cut from a list.
    Caution,
    /// Something is doubtful, and the user should look into it.
    #[default]
    Warning,
    /// It only tells what was done.
    Note,
}

/// What is wrong or doubtful, where, and what to do about it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Message {
    rank: Rank,
    /// A file, or else the model that the message is about.
    pub(super) source: Option<String>,
    pub(super) line: Option<u64>,
    pub(super) column: Option<String>,
    /// Whether the cause reads on from the column's name, as in "column `id` is left out".
    reads_on: bool,
    cause: Phrase,
    remedies: Vec<Phrase>,
}

/// A [`Message`] from a template. Each `; ` starts a remedy, `{}` takes the next argument, `[name]`
/// or `[name value]` is a setting, and `[:name]` is a job. Arguments are only ever text.
macro_rules! message {
    ($template:literal $(, $argument:expr)* $(,)?) => {{
        const { assert!($crate::base::Message::slots($template) == 0 $(+ { stringify!($argument); 1 })*) };
        $crate::base::Message::new($template, &[$(&$argument),*])
    }};
}

/// A [`message!`] of [`Rank::Note`].
macro_rules! note {
    ($($template:tt)+) => { $crate::base::message!($($template)+).ranked($crate::base::Rank::Note) };
}

/// A [`message!`] of [`Rank::Caution`].
macro_rules! caution {
    ($($template:tt)+) => { $crate::base::message!($($template)+).ranked($crate::base::Rank::Caution) };
}
pub(crate) use {caution, message, note};

impl Message {
    pub(crate) fn new(template: &str, arguments: &[&dyn Display]) -> Self {
        let mut arguments = arguments.iter();
        let mut fill = |text: &str| {
            let (mut pieces, mut filled) = (text.split("{}"), String::new());
            filled.extend(pieces.next());
            for (piece, argument) in pieces.zip(&mut arguments) {
                let _ = write!(filled, "{argument}{piece}");
            }
            filled
        };
        let mut phrases = template.split("; ").map(|clause| {
            let part =
                |(index, text): (usize, &str)| match (text.strip_prefix(':'), text.split_once(' '))
                {
                    _ if index % 2 == 0 => Part::Words(fill(text)),
                    (Some(job), _) => Part::Job(job.to_owned()),
                    (None, Some((name, value))) => Part::Setting(fill(name), Some(fill(value))),
                    (None, None) => Part::Setting(fill(text), None),
                };
            clause.split(['[', ']']).enumerate().map(part).collect()
        });
        let cause = phrases.next().unwrap_or_default();
        Self { cause, remedies: phrases.collect(), ..Self::default() }
    }

    /// The arguments that a template takes, so that the compiler can check their number.
    pub(crate) const fn slots(template: &str) -> usize {
        let (mut rest, mut slots) = (template.as_bytes(), 0);
        while let [first, after @ ..] = rest {
            (rest, slots) = (after, slots + (*first == b'{') as usize);
        }
        slots
    }

    /// Names the file or model that it is about, unless a deeper call already has.
    pub(crate) fn within(mut self, source: impl Display) -> Self {
        self.source.get_or_insert_with(|| source.to_string());
        self
    }

    /// Its line, column and cause, without the file or any remedy.
    #[cfg(feature = "files")]
    pub(crate) fn brief(&self) -> String {
        Self { source: None, remedies: Vec::new(), ..self.clone() }.spell(&())
    }

    /// Names the column, which is the subject of a cause that starts with a verb.
    pub(crate) fn about_column(self, name: &str) -> Self {
        let reads_on = self.cause(&()).starts_with(char::is_lowercase);
        Self { column: Some(super::quote(name)), reads_on, ..self }
    }

    pub(crate) fn ranked(self, rank: Rank) -> Self {
        Self { rank, ..self }
    }

    /// How much it matters.
    pub fn rank(&self) -> Rank {
        self.rank
    }

    /// The column that it is about, as it is quoted.
    #[cfg(feature = "analysis")]
    pub(crate) fn column(&self) -> Option<&str> {
        self.column.as_deref()
    }

    /// The same without its file's folders, and with each quoted text replaced by what `hide` gives for it, if anything.
    #[cfg(feature = "analysis")]
    pub(crate) fn hiding(mut self, hide: impl Fn(&str) -> Option<String>) -> Self {
        self.source = self.source.map(|source| super::file_name(&source).to_owned());
        for part in self.cause.iter_mut().chain(self.remedies.iter_mut().flatten()) {
            let Part::Words(words) = part else { continue };
            let shown = |(at, text): (usize, &str)| match at % 2 {
                0 => text.to_owned(),
                _ => hide(text).unwrap_or_else(|| format!("`{text}`")),
            };
            *words = words.split('`').enumerate().map(shown).collect();
        }
        self
    }

    /// Adds another message's clauses as further remedies.
    pub(crate) fn with_remedy(mut self, other: Self) -> Self {
        self.remedies.extend([other.cause].into_iter().chain(other.remedies));
        self
    }

    /// The file, line and column, as far as they are known.
    pub fn place(&self) -> Option<String> {
        let line = self.line.map(|line| format!("line {line}"));
        let column = self.column.as_ref().map(|column| format!("column {column}"));
        let known: Vec<String> =
            [self.source.clone(), line, column].into_iter().flatten().collect();
        (!known.is_empty()).then(|| known.join(", "))
    }

    /// What is wrong or doubtful.
    pub fn cause(&self, spelling: &dyn Spelling) -> String {
        spell(&self.cause, spelling).or_else(|| spell(&self.cause, &())).unwrap_or_default()
    }

    /// What a user of this front end can do about it.
    pub fn remedies(&self, spelling: &dyn Spelling) -> Vec<String> {
        self.remedies.iter().filter_map(|remedy| spell(remedy, spelling)).collect()
    }

    /// The whole message, for a user of this front end.
    pub fn spell(&self, spelling: &dyn Spelling) -> String {
        let place = self.place().map(|place| place + if self.reads_on { " " } else { ": " });
        let clauses = [vec![self.cause(spelling)], self.remedies(spelling)].concat();
        place.unwrap_or_default() + &clauses.join("; ")
    }

    /// These messages, with those that matter most first.
    pub fn in_order(messages: &[Self]) -> Vec<&Self> {
        let mut ordered = Vec::from_iter(messages);
        ordered.sort_by_key(|message| message.rank);
        ordered
    }

    /// Each of these messages, in that order, for a user of this front end.
    pub fn spell_all(messages: &[Self], spelling: &dyn Spelling) -> Vec<String> {
        Self::in_order(messages).into_iter().map(|message| message.spell(spelling)).collect()
    }

    /// The whole message as a line of a terminal, which starts with `warning` or `note`.
    pub fn line(&self, spelling: &dyn Spelling) -> String {
        let kind = if self.rank == Rank::Note { "note" } else { "warning" };
        format!("{kind}: {}", self.spell(spelling))
    }
}

/// A cause in plain words, with no remedy.
impl From<String> for Message {
    fn from(cause: String) -> Self {
        Self { cause: vec![Part::Words(cause)], ..Self::default() }
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spell(&()))
    }
}

#[test]
fn a_front_end_spells_settings_and_never_a_users_text() {
    struct OnlyRate;
    impl Spelling for OnlyRate {
        fn setting(&self, name: &str, value: Option<&str>) -> Option<String> {
            (name == "rate").then(|| format!("RATE={}", value.unwrap_or("?")))
        }
        fn job(&self, _: &str) -> Option<String> {
            None
        }
    }
    let message = message!("{} diverged; try [rate {}]; see [:inspect]", "[rate]; {}", 0.5);
    assert_eq!(message.spell(&OnlyRate), "[rate]; {} diverged; try RATE=0.5");
    assert_eq!(message.remedies(&()), ["try `rate = 0.5`", "see `inspect`"]);
}
