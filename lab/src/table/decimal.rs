//! Settling whether `1,234` and `1.234` are fractions or thousands.

use super::number::{Style, parse};
use super::shapes::is_lettered_code;
use super::{Column, DecimalMark, Guess, Parsed, Table, is_missing, quote};

/// What is known about the decimal mark before looking at the cells.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Context {
    /// The user's choice.
    pub(crate) asked: Option<DecimalMark>,
    /// Semicolons part the cells, as they do where the decimal mark is a comma.
    pub(crate) semicolons: bool,
    /// Plain numbers come from the format itself, and use a point.
    pub(crate) native: bool,
}

/// The codes of a column's levels that bear on the question.
#[derive(Default)]
struct Evidence {
    /// How many levels can be read with one mark only, and the first, for point and for comma.
    only: [(usize, u32); 2],
    /// The first level whose value depends on the mark.
    doubtful: Option<u32>,
    /// The column holds codes such as `V57`, whose dots say nothing of other columns.
    coded: bool,
}

impl Evidence {
    fn gather(column: &Column, missing: &[String], native: bool) -> Self {
        let mut evidence = Self::default();
        let (mut numbers, mut words) = (0, 0);
        for (code, level) in (0..).zip(column.levels()) {
            if level.bytes().all(|byte| byte.is_ascii_digit()) || is_missing(level, missing) {
                continue;
            }
            if native && level.parse::<f64>().is_ok() {
                continue;
            }
            let only = match (parse(level, DecimalMark::Point), parse(level, DecimalMark::Comma)) {
                (Parsed::Text, Parsed::Text) => {
                    words += 1;
                    evidence.coded |= is_lettered_code(level);
                    continue;
                }
                (_, Parsed::Text) => Some(0),
                (Parsed::Text, _) => Some(1),
                (point, comma) => {
                    evidence.doubtful = evidence.doubtful.or((point != comma).then_some(code));
                    None
                }
            };
            numbers += 1;
            if let Some((count, first)) = only.map(|side| &mut evidence.only[side]) {
                *first = if *count == 0 { code } else { *first };
                *count += 1;
            }
        }
        // A column of words with the odd number among them says nothing about the file.
        if words > numbers.max(column.distinct() / 2).max(3) { Self::default() } else { evidence }
    }

    /// The mark that most levels need, and one of them.
    fn verdict(&self) -> Option<(DecimalMark, u32)> {
        match self.only {
            [(0, _), (0, _)] => None,
            [(points, _), (commas, code)] if commas > points => Some((DecimalMark::Comma, code)),
            [(_, code), _] => Some((DecimalMark::Point, code)),
        }
    }
}

/// Gives each column a mark: the user's, else its own cells', else the rest of the file's.
pub(super) fn settle(table: &mut Table, context: Context) {
    let Context { asked, semicolons, native } = context;
    let word = |mark| if mark == DecimalMark::Point { "point" } else { "comma" };
    if let Some(mark) = asked {
        let style = Style { mark, strict: true, native };
        table.columns.iter_mut().for_each(|column| column.style = style);
        table.dialect.push(Guess::new("decimal", word(mark), "set by --decimal"));
        return;
    }
    let evidence: Vec<Evidence> =
        table.columns.iter().map(|c| Evidence::gather(c, &table.missing, native)).collect();
    let witness = |mark| {
        table.columns.iter().zip(&evidence).find_map(|(column, evidence)| {
            let (_, code) =
                evidence.verdict().filter(|&(found, _)| found == mark && !evidence.coded)?;
            Some(format!("column {} holds {}", quote(column.name()), quote(column.level(code))))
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
    for (column, evidence) in table.columns.iter_mut().zip(&evidence) {
        let own = evidence.verdict().map(|(mark, _)| mark);
        let doubtful = evidence.doubtful.map(|code| column.levels.get(code));
        let has_comma = doubtful.is_some_and(|level| level.contains(','));
        let usual = if has_comma && semicolons { DecimalMark::Comma } else { DecimalMark::Point };
        let mark = own.or(shown).unwrap_or(usual);
        column.style = Style { mark, strict: false, native };
        let mixed = evidence.only.iter().all(|&(count, _)| count > 0);
        let unsure = match shown {
            _ if own.is_some() => mixed,
            None => has_comma || semicolons,
            Some(mark) => mark == DecimalMark::Comma && !has_comma && !semicolons,
        };
        if let Some(level) = doubtful.filter(|_| unsure)
            && let Parsed::Number(value) | Parsed::Bounded(value) = parse(level, mark)
        {
            if mark == DecimalMark::Comma && guess.value == "point" {
                guess = Guess::new("decimal", "comma", "usual in files parted by semicolons");
            }
            doubts.push(format!(
                "{} in column {} could be a fraction or thousands, and was read as {value}; \
                 pass --decimal {} if that is wrong",
                quote(level),
                quote(&column.name),
                word(mark.other()),
            ));
        }
    }
    table.dialect.push(guess);
    table.notes.extend(doubts.into_iter().take(5));
}
