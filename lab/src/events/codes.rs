//! Numbering and naming the codes that become features.

use std::collections::HashMap;

use super::columns::{File, RawCode, source};
use super::roles::Role;

/// The code of one event for each stay, on the day of its assessment.
pub(super) const ANY_ADMISSION: usize = 0;

#[derive(Debug)]
pub(super) struct Code {
    /// Source and code.
    pub name: String,
    /// The earliest description, and its day.
    pub description: Option<(i32, String)>,
    /// False for the second number of a pair, which occurs whenever the first does.
    pub is_counted: bool,
}

/// What splits one code into several features.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    /// A result that is a word.
    pub word: Option<String>,
    /// A unit other than that of the code's first reading.
    pub unit: Option<String>,
    /// Which number of a pair, from 0.
    pub side: Option<usize>,
}

pub(super) struct Codes<'a> {
    pub all: Vec<Code>,
    /// The index in `all` of each table's name, code and variant.
    numbers: HashMap<(&'a str, RawCode<'a>, Variant), usize>,
    /// The same by the name in lower case, so that `I50` and `i50` are one.
    folded: HashMap<String, usize>,
}

impl<'a> Codes<'a> {
    pub fn new() -> Self {
        let any = Code { name: "any admission".into(), description: None, is_counted: true };
        Self { all: vec![any], numbers: HashMap::new(), folded: HashMap::new() }
    }

    /// The number of a code, which is added if it is new.
    pub fn number(&mut self, source: &'a str, code: RawCode<'a>, variant: Variant) -> usize {
        *self.numbers.entry((source, code, variant)).or_insert_with_key(|(_, _, variant)| {
            let (mut name, system) = (format!("{source}:{}", code.0), code.1);
            name.extend(variant.word.iter().map(|word| format!("={word}")));
            // MIMIC gives the list of a diagnosis as the bare number of ICD's version.
            let prefix =
                if system.is_some_and(|own| own.parse::<u8>().is_ok()) { "ICD-" } else { "" };
            name.extend(system.map(|system| format!(" ({prefix}{system})")));
            name.extend(variant.unit.iter().map(|unit| format!(" (unit {unit})")));
            name.extend(variant.side.map(|side| [" (first)", " (second)"][side]));
            let number = *self.folded.entry(name.to_lowercase()).or_insert(self.all.len());
            match self.all.get_mut(number) {
                // The name is the first in byte order, whichever row came first.
                Some(known) => known.name = name.min(std::mem::take(&mut known.name)),
                None => self.all.push(Code {
                    name,
                    description: None,
                    is_counted: variant.side != Some(1),
                }),
            }
            number
        })
    }

    /// Keeps a code's earliest description, so that later rows cannot rename a feature.
    pub fn describe(&mut self, number: usize, day: i32, text: &str) {
        let known = &mut self.all[number].description;
        if known.as_ref().is_none_or(|(first, known)| (day, text) < (*first, known)) {
            *known = Some((day, text.to_owned()));
        }
    }

    /// Describes codes from a table of names, such as OMOP's `concept` or MIMIC's `d_labitems`.
    pub fn look_up(&mut self, names: &File<'a>, files: &[File<'a>]) {
        let named = files.iter().filter(|file| names.names_codes_of(file));
        let sources: Vec<&str> = named.map(|file| source(file.table.name())).collect();
        let mut wanted: HashMap<RawCode, Vec<usize>> = HashMap::new();
        let numbers = self.numbers.iter().filter(|(key, _)| sources.contains(&key.0));
        for ((_, code, _), &number) in numbers {
            wanted.entry(*code).or_default().push(number);
        }
        for row in 0..names.table.rows() {
            let Some((code, text)) = names.code(row).zip(names.text(Role::Description, row)) else {
                continue;
            };
            for &number in wanted.get(&code).into_iter().flatten() {
                self.all[number].description.get_or_insert_with(|| (0, text.to_owned()));
            }
        }
    }
}
