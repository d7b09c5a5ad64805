//! CSV that a spreadsheet opens without running anything in it.

use std::io::Write;

use crate::base::{Result, Runtime};
use crate::events::Features;

/// Threads format so many rows at a time, and so many such runs between two writes.
const RUN_ROWS: usize = 512;
const RUNS_PER_THREAD: usize = 16;

/// Writes CSV a cell at a time.
///
/// Text that a spreadsheet would run as a formula gets a leading apostrophe.
/// Numbers such as `-1`, grades such as `++` and words such as `+ve` can do nothing, and are left alone.
pub struct CsvWriter<'a> {
    out: &'a mut dyn Write,
    line: Vec<u8>,
    cells: usize,
}

impl<'a> CsvWriter<'a> {
    /// A writer that passes each finished row to `out`.
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out, line: Vec::new(), cells: 0 }
    }

    /// Adds a cell of text to the current row.
    pub fn text(&mut self, cell: &str) {
        self.separate();
        // Spreadsheets in other locales split at semicolons and tabs, and readers skip comments.
        let is_special = |byte: u8| matches!(byte, b',' | b';' | b'\t' | b'"' | b'\n' | b'\r');
        let quoted = cell.bytes().any(is_special) || self.cells == 1 && cell.starts_with("# ");
        self.line.extend(quoted.then_some(b'"'));
        self.line.extend(is_formula(cell).then_some(b'\''));
        if quoted && cell.contains('"') {
            self.line.extend(cell.replace('"', "\"\"").as_bytes());
        } else {
            self.line.extend(cell.as_bytes());
        }
        self.line.extend(quoted.then_some(b'"'));
    }

    /// Adds a number, in the fewest digits that read back as the same `f32`. NaN is an empty cell.
    pub fn number(&mut self, value: f32) {
        self.separate();
        if !value.is_nan() {
            push_number(&mut self.line, value);
        }
    }

    /// Writes out the current row.
    pub(crate) fn end_row(&mut self) -> Result<()> {
        if self.line.is_empty() {
            // Readers skip a blank line, which would lose the row.
            self.line.extend(b"\"\"");
        }
        self.line.push(b'\n');
        self.out.write_all(&self.line)?;
        self.line.clear();
        self.cells = 0;
        Ok(())
    }

    /// Adds cells of text and ends the row.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        cells.into_iter().for_each(|cell| self.text(cell.as_ref()));
        self.end_row()
    }

    /// Writes so many rows in order, sharing the work among threads. `write` adds the row at a position.
    pub fn rows(
        &mut self,
        count: usize,
        runtime: &Runtime,
        write: impl Fn(&mut CsvWriter<'_>, usize) -> Result<()> + Sync,
    ) -> Result<()> {
        let firsts: Vec<usize> = (0..count).step_by(RUN_ROWS).collect();
        for round in firsts.chunks(RUNS_PER_THREAD * runtime.threads()) {
            let runs = runtime.map(round, |&first, _| {
                let mut text = Vec::new();
                let mut csv = CsvWriter::new(&mut text);
                (first..count.min(first + RUN_ROWS)).try_for_each(|row| write(&mut csv, row))?;
                Ok(text)
            })?;
            runs.iter().try_for_each(|text| self.out.write_all(text))?;
        }
        Ok(())
    }

    fn separate(&mut self) {
        self.line.extend((self.cells > 0).then_some(b','));
        self.cells += 1;
    }
}

impl Features {
    /// Writes `patient`, `date`, the features and the three labels, in order of patient and date.
    pub fn write_csv(&self, out: &mut dyn Write) -> Result<()> {
        let mut csv = CsvWriter::new(out);
        let ending = self.header().iter().skip(2).position(|name| name == Self::FOLLOW_UP[1]);
        csv.row(self.header())?;
        self.for_each_row(|keys, numbers| {
            keys.iter().for_each(|key| csv.text(key));
            for (at, &number) in numbers.iter().enumerate() {
                if Some(at) == ending && !number.is_nan() {
                    csv.text(Self::ENDINGS[number as usize])
                } else {
                    csv.number(number)
                }
            }
            csv.end_row()
        })
    }
}

pub(super) fn push_number(line: &mut Vec<u8>, value: f32) {
    if value == 0.0 {
        line.push(b'0');
    } else {
        let mut buffer = zmij::Buffer::new();
        let digits = buffer.format(value);
        line.extend(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
    }
}

fn is_formula(cell: &str) -> bool {
    let cell = cell.trim();
    if cell.starts_with(['+', '-', '＋', '－']) {
        let figure = cell.strip_suffix('%').unwrap_or(cell).replace(',', ".");
        let number = figure.parse::<f64>().is_ok_and(f64::is_finite);
        let grade = cell.chars().all(|c| matches!(c, '+' | '-' | '/'));
        return !(number || grade || are_words(cell.trim_start_matches(['+', '-'])));
    }
    cell.starts_with(['=', '@', '＝', '＠'])
}

/// Whether a text is only words. A formula needs other signs to call a function or a program, and
/// a word such as `B2` to read a cell.
fn are_words(text: &str) -> bool {
    let is_address = |word: &str| {
        let digits = word.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        (1..=3).contains(&(word.len() - digits.len())) && digits.parse::<u32>().is_ok()
    };
    let is_word = |word: &str| word.chars().all(char::is_alphanumeric) && !is_address(word);
    text.contains(char::is_alphabetic) && text.split([' ', '_', '-', '+', '/']).all(is_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(cells: &[&str]) -> String {
        let mut bytes = Vec::new();
        CsvWriter::new(&mut bytes).row(cells).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    #[test]
    fn formulas_become_text() {
        for cell in
            ["=1+1", "@a", "+cmd|' /C calc'!A0", "-1+2", " =1", "-B2", "+SUM(1)", "-a&b", "=a"]
        {
            assert_eq!(line(&[cell]), format!("'{cell}\n"));
        }
        assert_eq!(line(&["\t=1", "a;=1"]), "\"'\t=1\",\"a;=1\"\n");
    }

    #[test]
    fn numbers_and_labels_are_left_alone() {
        let cells = ["-1", "+2.5", "-1e-3", "-5%", "-", "++", "+/-", "<30", "a=b", "<script>", "é"];
        assert_eq!(line(&cells), cells.join(",") + "\n");
        assert_eq!(
            line(&["+ve", "-ve", "+ve culture", "-ve/+ve"]),
            "+ve,-ve,+ve culture,-ve/+ve\n"
        );
    }

    #[test]
    fn quotes_separators_and_lone_empty_cells_survive() {
        assert_eq!(line(&["a,b", "\"", "x\ny", ""]), "\"a,b\",\"\"\"\",\"x\ny\",\n");
        assert_eq!(line(&[""]), "\"\"\n");
    }

    #[test]
    fn numbers_read_back_exactly() {
        for value in
            (1..u32::MAX).step_by(400_009).map(f32::from_bits).filter(|value| value.is_finite())
        {
            let mut digits = Vec::new();
            push_number(&mut digits, value);
            assert_eq!(str::from_utf8(&digits).unwrap().parse(), Ok(value));
        }
    }
}
