//! Settling whether `1,234` and `1.234` are fractions or thousands.

use nrbm_core::encode::Measure;

use super::codes::is_lettered_code;
use super::number::{Basis, Context, Style};
use super::{Cell, Column, DecimalMark, Declared, GIVEN, Guess, Table, is_missing};
use crate::base::{Error, Result, input, quote};

/// What a column's cells show about its decimal mark.
#[derive(Clone, Debug, Default)]
pub(super) struct Evidence {
    /// How many levels can be read with one mark only, and the first, for point and for comma.
    only: [(usize, String); 2],
    /// Whether some level's value depends on the mark: one with a point, and one with a comma.
    doubtful: [bool; 2],
    /// The levels that are bare numbers of three digits, and of more.
    bare: [usize; 2],
    /// The column holds codes such as `V57`, whose dots say nothing of other columns.
    coded: bool,
    /// Counts of levels. One that occurs in several blocks counts in each.
    levels: usize,
    numbers: usize,
    words: usize,
}

impl Evidence {
    pub(super) fn gather(&mut self, column: &Column, missing: &[String], native: bool) {
        if matches!(column.declared, Some(Declared::Duration { .. })) {
            return;
        }
        self.levels += column.distinct();
        for cell in column.cells() {
            let level = match cell {
                Cell::Text(level) => level,
                Cell::Number(number) => {
                    self.bare[0] += usize::from(
                        (100.0..1000.0).contains(&number) && f64::from(number as u16) == number,
                    );
                    continue;
                }
            };
            if level.bytes().all(|byte| byte.is_ascii_digit()) {
                self.bare[usize::from(level.len() > 3)] += usize::from(level.len() >= 3);
                continue;
            } else if is_missing(level, missing) || native && level.parse::<f64>().is_ok() {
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
                        self.doubtful[usize::from(level.contains(','))] = true;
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

    /// Its mark, and why, if the rest of the file `shows` one, and does so in more than one cell.
    fn settle(&self, shows: Option<(DecimalMark, bool)>, semicolons: bool) -> (DecimalMark, Basis) {
        use DecimalMark::{Comma, Point};
        let [dots, commas] = self.doubtful.map(|has| has && !self.is_wordy());
        let is_mixed = self.only.iter().all(|(count, _)| *count > 0);
        // Where 950 stands beside 1,234, a fraction would sometimes have fewer than three places.
        let groups = self.bare[0] > 1 && self.bare[1] == 0;
        match (self.verdict().map(|(mark, _)| mark), shows) {
            (Some(mark), _) if is_mixed && [commas, dots][mark as usize] => (mark, Basis::Open),
            (Some(mark), _) => (mark, Basis::Sure),
            (None, _) if !dots && !commas => (shows.map_or(Point, |shown| shown.0), Basis::Sure),
            (None, Some((Comma, false))) if dots && !semicolons => (Comma, Basis::Open),
            (None, Some((mark, _))) => (mark, Basis::Shown),
            _ if !commas && !semicolons => (Point, Basis::Usual),
            _ if groups && dots != commas => (if dots { Comma } else { Point }, Basis::Shown),
            _ if semicolons && commas => (Comma, Basis::Hinted),
            _ => (Point, Basis::Open),
        }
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
        let style = Style { mark, strict: true, native, basis: Basis::Sure };
        let is_written =
            |column: &&mut Column| !matches!(column.declared, Some(Declared::Duration { .. }));
        table.columns.iter_mut().filter(is_written).for_each(|column| column.style = style);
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
    let commas: usize = evidence.iter().map(|evidence| evidence.only[1].0).sum();
    for (column, evidence) in table.columns.iter_mut().zip(evidence) {
        let (mark, basis) = evidence.settle(shown.map(|mark| (mark, commas > 1)), semicolons);
        column.style = Style { mark, strict: false, native, basis };
        if matches!(basis, Basis::Hinted | Basis::Open) {
            let reason = format!("nothing shows the mark of column {}", quote(column.name()));
            guess = Guess::new("decimal", "not settled", reason);
        } else if mark == DecimalMark::Comma && guess.value == "point" {
            let reason = format!("column {} parts its thousands with points", quote(column.name()));
            guess = Guess::new("decimal", "by column", reason);
        }
    }
    table.dialect.push(guess);
}

/// Whether a text is one number with a point for its mark, and another with a comma.
pub(crate) fn is_doubtful(text: &str) -> bool {
    let readings = || read(text, DecimalMark::Point).zip(read(text, DecimalMark::Comma));
    text.contains(['.', ',']) && readings().is_some_and(|(point, comma)| point != comma)
}

impl Column {
    /// Its decimal mark, and why.
    pub(crate) fn decimal(&self) -> (DecimalMark, Basis) {
        (self.style.mark, self.style.basis)
    }

    /// Whether its numbers are written, and with a comma.
    pub(crate) fn has_decimal_comma(&self) -> bool {
        self.style.mark == DecimalMark::Comma
            && !matches!(self.declared, Some(Declared::Duration { .. }))
            && self.cells().any(|cell| !cell.text().is_empty())
    }
}

impl Table {
    /// Refuses a column of numbers whose decimal mark is only a guess.
    pub(crate) fn check_decimal_mark(&self, index: usize) -> Result<()> {
        let column = &self.columns[index];
        let mut levels = (0..column.distinct() as u32)
            .take_while(|_| matches!(column.style.basis, Basis::Hinted | Basis::Open));
        let doubtful = levels.find(|&code| is_doubtful(column.cell(code).text()));
        doubtful.map_or(Ok(()), |code| Err(self.unsettled(index, code)))
    }

    /// The error for a level that nothing shows to be a fraction or thousands.
    pub(crate) fn unsettled(&self, index: usize, code: u32) -> Error {
        let column = &self.columns[index];
        let [point, comma] = [DecimalMark::Point, DecimalMark::Comma]
            .map(|mark| read(column.level(code), mark).unwrap_or_default());
        let row = (0..self.rows).find(|&row| column.code(row) == code).unwrap_or_default();
        input!(
            "{} could be {} or {}; pass [decimal point] for the first, or [decimal comma] for the second; or write the numbers without grouping",
            quote(column.level(code)),
            point,
            comma
        )
        .in_file(&self.name)
        .at_line(self.line(row))
        .at_column(quote(column.name()))
    }
}

impl Table {
    /// The rows of a pipe, whose marks cannot depend on the other rows. A cell such as `1,234` is left
    /// to the model, which may have been trained `with_commas`.
    #[cfg(feature = "files")]
    pub(crate) fn piped(mut self, with_commas: bool) -> Self {
        let Context { asked, semicolons, native } = self.decimal;
        let (mark, basis) = match asked {
            Some(mark) => (mark, Basis::Sure),
            None if semicolons => (DecimalMark::Comma, Basis::Hinted),
            None => (DecimalMark::Point, if with_commas { Basis::Open } else { Basis::Usual }),
        };
        let style = Style { mark, strict: asked.is_some(), native, basis };
        self.columns.iter_mut().for_each(|column| column.style = style);
        Self { is_piped: true, ..self }
    }
}
