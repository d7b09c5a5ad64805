//! Settling whether `1,234` and `1.234` are fractions or thousands.

use nrbm_core::encode::Measure;

use super::codes::is_lettered_code;
use super::number::{Context, Style};
use super::{Cell, Column, DecimalMark, GIVEN, Guess, Table, is_missing};
use crate::base::{message, quote};

/// What a column's cells show about its decimal mark.
#[derive(Clone, Debug, Default)]
pub(super) struct Evidence {
    /// How many levels can be read with one mark only, and the first, for point and for comma.
    only: [(usize, String); 2],
    /// The first level whose value depends on the mark.
    doubtful: Option<String>,
    /// The column holds codes such as `V57`, whose dots say nothing of other columns.
    coded: bool,
    /// Counts of levels. One that occurs in several blocks counts in each.
    levels: usize,
    numbers: usize,
    words: usize,
}

impl Evidence {
    pub(super) fn gather(&mut self, column: &Column, missing: &[String], native: bool) {
        self.levels += column.distinct();
        for level in column.cells().map(Cell::text) {
            if level.bytes().all(|byte| byte.is_ascii_digit())
                || is_missing(level, missing)
                || native && level.parse::<f64>().is_ok()
            {
                continue;
            }
            let only = match (read(level, DecimalMark::Point), read(level, DecimalMark::Comma)) {
                (None, None) => {
                    self.words += 1;
                    self.coded |= is_lettered_code(level);
                    continue;
                }
                (_, None) => Some(0),
                (None, _) => Some(1),
                (point, comma) => {
                    if point != comma {
                        self.doubtful.get_or_insert_with(|| level.to_owned());
                    }
                    None
                }
            };
            self.numbers += 1;
            if let Some((count, first)) = only.map(|side| &mut self.only[side]) {
                if *count == 0 {
                    level.clone_into(first);
                }
                *count += 1;
            }
        }
    }

    /// A column of words with the odd number among them says nothing about the file.
    fn is_wordy(&self) -> bool {
        self.words > self.numbers.max(self.levels / 2).max(3)
    }

    /// The mark that most levels need, and one of them.
    fn verdict(&self) -> Option<(DecimalMark, &str)> {
        match &self.only {
            _ if self.is_wordy() => None,
            [(0, _), (0, _)] => None,
            [(points, _), (commas, level)] if commas > points => Some((DecimalMark::Comma, level)),
            [(_, level), _] => Some((DecimalMark::Point, level)),
        }
    }
}

fn read(level: &str, mark: DecimalMark) -> Option<f64> {
    Measure::read(level, mark.character()).map(|measure| measure.value)
}

/// Gives each column a mark: the user's, else its own cells', else the rest of the file's.
pub(super) fn settle(table: &mut Table, evidence: &[&Evidence]) {
    let Context { asked, semicolons, native } = table.decimal;
    let word = |mark| if mark == DecimalMark::Point { "point" } else { "comma" };
    if let Some(mark) = asked {
        let style = Style { mark, strict: true, native };
        table.columns.iter_mut().for_each(|column| column.style = style);
        table.dialect.push(Guess::new("decimal", word(mark), GIVEN));
        return;
    }
    let witness = |mark| {
        table.columns.iter().zip(evidence).find_map(|(column, evidence)| {
            let (_, level) =
                evidence.verdict().filter(|&(found, _)| found == mark && !evidence.coded)?;
            Some(format!("column {} holds {}", quote(column.name()), quote(level)))
        })
    };
    let (shown, value, reason) = match (witness(DecimalMark::Point), witness(DecimalMark::Comma)) {
        (Some(why), None) => (Some(DecimalMark::Point), "point", why),
        (None, Some(why)) => (Some(DecimalMark::Comma), "comma", why),
        (Some(one), Some(other)) => (None, "by column", format!("{one}, but {other}")),
        (None, None) => (None, "point", "no number in the file shows the mark".to_owned()),
    };
    let mut guess = Guess::new("decimal", value, reason);
    let mut doubts = Vec::new();
    for (column, evidence) in table.columns.iter_mut().zip(evidence) {
        let own = evidence.verdict().map(|(mark, _)| mark);
        let doubtful = evidence.doubtful.as_deref().filter(|_| !evidence.is_wordy());
        let has_comma = doubtful.is_some_and(|level| level.contains(','));
        let usual = if has_comma && semicolons { DecimalMark::Comma } else { DecimalMark::Point };
        let mark = own.or(shown).unwrap_or(usual);
        column.style = Style { mark, strict: false, native };
        let mixed = evidence.only.iter().all(|(count, _)| *count > 0);
        let unsure = match shown {
            _ if own.is_some() => mixed,
            None => has_comma || semicolons,
            Some(mark) => mark == DecimalMark::Comma && !has_comma && !semicolons,
        };
        if let Some(level) = doubtful.filter(|_| unsure)
            && let Some(value) = read(level, mark)
        {
            if mark == DecimalMark::Comma && guess.value == "point" {
                guess = Guess::new("decimal", "comma", "usual in files parted by semicolons");
            }
            doubts.push(message!(
                "{} in column {} could be a fraction or thousands, and was read as {}; \
                 pass [decimal {}] if that is wrong",
                quote(level),
                quote(column.name()),
                value,
                word(mark.other()),
            ));
        }
    }
    table.dialect.push(guess);
    table.notes.extend(doubts.into_iter().take(5));
}
