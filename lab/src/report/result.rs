//! The result of a job, in the one form that every front end renders.

use std::fmt::Display;

use serde::Serialize;
use serde_json::{Map, Value};

#[cfg(feature = "analysis")]
use super::{Frame, page::Notices};
use crate::base::figures::aligned;
use crate::base::{Message, Result, Spelling};

/// Draws a page, given the messages and the command that repeats the job.
#[cfg(feature = "analysis")]
type Page<'a> = Box<dyn Fn(&Notices, Option<&str>) -> Result<String> + 'a>;

/// A summary, named tables of typed columns, and messages. It renders as text, JSON or a page.
#[derive(Default)]
pub struct Report<'a> {
    /// The keys of its JSON.
    summary: Map<String, Value>,
    /// Its text: a list of facts with their names lined up, and then paragraphs.
    pub(super) facts: Vec<Vec<String>>,
    paragraphs: Vec<Message>,
    #[cfg(feature = "analysis")]
    pub(super) page: Option<Page<'a>>,
    /// Its tables, by name.
    #[cfg(feature = "analysis")]
    pub tables: Vec<(&'static str, Frame<'a>)>,
    #[cfg(not(feature = "analysis"))]
    borrowed: std::marker::PhantomData<&'a ()>,
    /// What the user should know before trusting it.
    pub warnings: Vec<Message>,
    /// Remarks for whoever is watching, which are no part of the result.
    pub remarks: Vec<Message>,
}

impl<'a> Report<'a> {
    /// The report of a result that has its own JSON object and text.
    pub(super) fn of(result: &(impl Serialize + Display), warnings: &[Message]) -> Self {
        let mut report = Self::warning(warnings.to_vec());
        report.put_all(result);
        report.say(result.to_string());
        report
    }

    pub(super) fn warning(warnings: Vec<Message>) -> Self {
        Self { warnings, ..Self::default() }
    }

    /// Adds a fact, as JSON has it and as a reader does.
    pub fn add(&mut self, key: &str, value: impl Serialize, text: impl Display) {
        self.put(key, value);
        self.facts.push(vec![key.replace('_', " "), text.to_string()]);
    }

    /// Adds a fact that reads the same both ways.
    pub fn state(&mut self, key: &str, value: impl Serialize + Display) {
        self.add(key, &value, &value);
    }

    /// Adds a key to the JSON alone.
    pub fn put(&mut self, key: &str, value: impl Serialize) {
        self.summary.insert(key.to_owned(), to_json(&value));
    }

    /// Adds each field of a struct to the JSON.
    pub(crate) fn put_all(&mut self, fields: impl Serialize) {
        if let Value::Object(fields) = to_json(&fields) {
            self.summary.extend(fields);
        }
    }

    /// For the time to an event, what are odds ratios elsewhere are hazard ratios, and their keys say so.
    pub(super) fn speak_of_hazards(&mut self) {
        fn rename(object: &mut Map<String, Value>) {
            let named = |key: String| {
                key.strip_prefix("odds_ratio")
                    .map_or(key.clone(), |rest| format!("hazard_ratio{rest}"))
            };
            *object = std::mem::take(object)
                .into_iter()
                .map(|(key, value)| (named(key), value))
                .collect();
            object
                .values_mut()
                .filter_map(Value::as_array_mut)
                .flatten()
                .filter_map(Value::as_object_mut)
                .for_each(rename);
        }
        rename(&mut self.summary);
    }

    /// Adds a paragraph to the text.
    pub fn say(&mut self, paragraph: impl Into<Message>) {
        self.paragraphs.push(paragraph.into());
    }

    /// The table of this name, if it has one.
    #[cfg(feature = "analysis")]
    pub fn table(&self, name: &str) -> Option<&Frame<'a>> {
        self.tables.iter().find(|table| table.0 == name).map(|table| &table.1)
    }

    /// What a terminal shows, apart from the messages.
    pub fn text(&self, spelling: &dyn Spelling) -> String {
        let facts = (!self.facts.is_empty()).then(|| aligned(&self.facts));
        Vec::from_iter(facts.into_iter().chain(Message::spell_all(&self.paragraphs, spelling)))
            .join("\n\n")
    }

    /// The summary, with the warnings under that key.
    pub fn json(&self, spelling: &dyn Spelling) -> Value {
        let mut summary = self.summary.clone();
        summary.insert("warnings".to_owned(), Message::spell_all(&self.warnings, spelling).into());
        summary.into()
    }

    /// Its page, if it has one: a single HTML file with no script and nothing from outside.
    #[cfg(feature = "analysis")]
    pub fn html(&self, spelling: &dyn Spelling) -> Result<Option<String>> {
        let notices = Notices::of(&self.warnings, spelling);
        let command = self.summary.get("command").and_then(Value::as_str);
        self.page.as_ref().map(|draw| draw(&notices, command)).transpose()
    }
}

/// It goes through text, so that an `f32` keeps its short form.
fn to_json(value: &impl Serialize) -> Value {
    let text = serde_json::to_string(value);
    text.and_then(|text| serde_json::from_str(&text)).expect("every key of a result is text")
}
