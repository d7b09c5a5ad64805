//! Splitting one cell into the fields of a date. Their order is decided later, from the whole column.

/// English, German, French, Spanish, Italian, Dutch and Portuguese. Three letters or more of a name will do.
const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero gennaio januari janeiro",
    "february februar février fevrier febrero febbraio februari fevereiro",
    "march märz mrz mars marzo maart mrt março",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro",
];
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
const FILLERS: [&str; 11] = ["st", "nd", "rd", "th", "er", "of", "de", "at", "年", "月", "日"];
/// Ways to say that there is no date, which are values in other columns.
const NO_DATE: [&str; 3] = ["", "-", "none"];
/// What databases hold in place of "never" and "not yet".
const PLACEHOLDERS: [&str; 6] =
    ["0000-00-00", "9999-12-31", "9999/12/31", "12/31/9999", "31/12/9999", "31.12.9999"];

/// A run of digits. Their count tells a year from a day.
#[derive(Clone, Copy, Debug)]
pub(super) struct Field {
    pub value: i16,
    pub digits: u8,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Spelling {
    /// No date, or a placeholder for one.
    Missing,
    /// Days as spreadsheets count them.
    Serial(i32),
    /// Year, month and day, whatever the column's order.
    Settled([Field; 3]),
    /// A month name, and the other two fields as written.
    Named { month: Field, first: Field, last: Field },
    /// Three numbers as written, the first of them short.
    Numbers { fields: [Field; 3], hyphens: bool },
}

#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    next: Option<char>,
}

impl Token<'_> {
    fn is_number(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit())
    }
}

pub(super) fn spelling(cell: &str) -> Option<Spelling> {
    let mut cell = cell.trim().to_lowercase();
    if !cell.is_ascii() {
        // Windows puts marks of direction between the fields of a date.
        cell.retain(|character| !nrbm_core::encode::spelling::is_invisible(character));
    }
    if NO_DATE.contains(&cell.as_str()) || PLACEHOLDERS.iter().any(|start| cell.starts_with(start))
    {
        return Some(Spelling::Missing);
    }
    let tokens = tokens(&cell).filter(|_| cell.starts_with(char::is_alphanumeric))?;
    let (first, rest) = tokens.split_first()?;
    let decimals =
        matches!(rest, [only] if only.is_number()) && matches!(first.next, Some('.' | ','));
    if first.is_number() && matches!(first.text.len(), 8 | 12 | 14) {
        let digits = |span: std::ops::Range<usize>| field(&first.text[span]);
        // No month is 19 or 20, so those are the century of a year that comes last.
        let packed = match digits(4..6)?.value {
            19 | 20 => Spelling::Numbers {
                fields: [digits(0..2)?, digits(2..4)?, digits(4..8)?],
                hyphens: false,
            },
            _ => Spelling::Settled([digits(0..4)?, digits(4..6)?, digits(6..8)?]),
        };
        return (decimals || first.text.len() > 8 || is_time(rest)).then_some(packed);
    }
    if first.is_number() && first.text.len() <= 5 && (rest.is_empty() || decimals) {
        return first.text.parse().ok().map(Spelling::Serial);
    }
    match *tokens.as_slice() {
        // As C prints them: "Jan 5 12:00:00 UTC 2020".
        [month, day, hour, .., year]
            if !month.is_number() && hour.next == Some(':') && hour.text.len() <= 2 =>
        {
            three_parts(month, day, year).filter(|_| year.text.len() == 4)
        }
        // Neither "Jan 5 10:30" nor "5/1 10:30" has a year; SAS's "05JAN20:10:30" has.
        [_, b, c, ..] if c.next == Some(':') && b.next == Some(' ') && c.text.len() <= 2 => None,
        [a, b, c, ref time @ ..] if is_time(time) => three_parts(a, b, c),
        _ => None,
    }
}

/// `9:30`, `21:05:00` or `9:30 pm`.
pub(crate) fn is_time_of_day(cell: &str) -> bool {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    cell.split_once(':').is_some_and(|(hour, rest)| {
        (1..=2).contains(&hour.len())
            && is_digits(hour)
            && rest.get(..2).is_some_and(is_digits)
            && !rest[2..].starts_with(|next: char| next.is_ascii_digit())
    })
}

/// A month, quarter or week without a day: `2020-03`, `03/2020`, `Mar-20`, `2020Q1`, `2020-W05`.
pub(super) fn is_period(cell: &str) -> bool {
    let cell = cell.to_lowercase();
    let within = |token: &Token, most| {
        token.text.len() <= 2
            && token.text.parse().is_ok_and(|number: u8| (1..=most).contains(&number))
    };
    let is_year =
        |token: &Token| token.text.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
    let is_part = |mark: &Token, number: &Token| {
        mark.text == "q" && within(number, 4) || mark.text == "w" && within(number, 53)
    };
    let is_month = |one: &Token, between: Option<char>| {
        month(one.text).is_some() || within(one, 12) && matches!(between, Some('-' | '/'))
    };
    match &tokens(&cell).unwrap_or_default()[..] {
        [a, b] => {
            is_year(a) && is_month(b, a.next)
                || is_year(b) && is_month(a, a.next)
                || month(a.text).is_some() && b.is_number() && b.text.len() == 2
        }
        [a, b, c] => is_year(a) && is_part(b, c) || is_year(c) && is_part(a, b),
        _ => false,
    }
}

fn three_parts(a: Token, b: Token, c: Token) -> Option<Spelling> {
    let last = field(c.text)?;
    match (field(a.text), field(b.text)) {
        _ if a.next == Some(':') || b.next == Some(':') => None,
        (Some(a), Some(b)) if a.digits == 4 => Some(Spelling::Settled([a, b, last])),
        (Some(x), Some(y)) => {
            Some(Spelling::Numbers { fields: [x, y, last], hyphens: a.next == Some('-') })
        }
        (Some(first), None) => Some(Spelling::Named { month: month(b.text)?, first, last }),
        (None, Some(day)) => Some(Spelling::Settled([last, month(a.text)?, day])),
        (None, None) => None,
    }
}

/// Splits a cell into runs of digits or letters, leaving out weekdays and the "th" of "5th".
fn tokens(cell: &str) -> Option<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    let mut rest = cell;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || "-/.,:+()".contains(c));
        let digits = rest.starts_with(|c: char| c.is_ascii_digit());
        let length =
            rest.find(|c: char| if digits { !c.is_ascii_digit() } else { !c.is_alphabetic() });
        let (text, after) = rest.split_at(length.unwrap_or(rest.len()));
        if text.is_empty() {
            return rest.is_empty().then_some(tokens);
        }
        if digits || !(FILLERS.contains(&text) || abbreviates(text, WEEKDAYS)) {
            tokens.push(Token { text, next: after.chars().next() });
        }
        rest = after;
    }
}

/// Whether what follows a date is nothing, or a time of day and a zone.
fn is_time(tokens: &[Token]) -> bool {
    let is_zone = |token: &Token| token.is_number() || token.text.len() <= 5;
    match tokens {
        [] | [Token { text: "z" | "utc" | "gmt", .. }] => true,
        [Token { text: "t", .. }, hour, rest @ ..] => hour.is_number() && rest.iter().all(is_zone),
        [hour, rest @ ..] => {
            let compact = matches!(hour.text.len(), 4 | 6) && hour.is_number() && rest.is_empty();
            let clock = field(hour.text).is_some_and(|hour| hour.value <= 24)
                && (matches!(hour.next, Some(':' | 'h')) || !rest.is_empty());
            // A second date, as in a range, is not a time.
            compact || (clock && !matches!(hour.next, Some('/' | '-')) && rest.iter().all(is_zone))
        }
    }
}

fn field(text: &str) -> Option<Field> {
    let digits = matches!(text.len(), 1 | 2 | 4).then_some(text.len() as u8)?;
    Some(Field { value: text.parse().ok()?, digits })
}

fn month(word: &str) -> Option<Field> {
    let mut matching = (1..).zip(MONTHS).filter(|(_, names)| abbreviates(word, names));
    let (value, _) = matching.next()?;
    matching.next().is_none().then_some(Field { value, digits: 2 })
}

fn abbreviates(word: &str, names: &str) -> bool {
    word.chars().count() >= 3 && names.split(' ').any(|name| name.starts_with(word))
}
