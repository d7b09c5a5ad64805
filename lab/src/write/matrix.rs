//! Streaming rows of numbers as CSV, `.npy` or svmlight.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use super::cells::{CsvWriter, push_number};
use super::numpy;
use crate::base::{Error, Result, usage};

/// A file format for matrices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatrixFormat {
    /// Comma-separated, under a header.
    Csv,
    /// NumPy's format, as `float32`.
    Npy,
    /// LIBSVM's sparse text: a label, then `column:value` with columns counted from 1.
    Svmlight,
}

impl MatrixFormat {
    /// The format that a file name asks for: `.npy`; `.svm`, `.svmlight` or `.libsvm`; otherwise CSV.
    pub fn of_path(path: &Path) -> Self {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("npy") => Self::Npy,
            Some("svm" | "svmlight" | "libsvm") => Self::Svmlight,
            _ => Self::Csv,
        }
    }
}

/// Writes a matrix a block of rows at a time.
pub struct MatrixWriter<'a> {
    out: &'a mut dyn Write,
    format: MatrixFormat,
    columns: usize,
    promised_rows: usize,
    written_rows: usize,
}

impl<'a> MatrixWriter<'a> {
    /// Starts a matrix with one column for each of `names`. `.npy` states `rows` in its header.
    pub fn new(
        out: &'a mut dyn Write,
        format: MatrixFormat,
        rows: usize,
        names: &[String],
    ) -> Result<Self> {
        if names.is_empty() {
            return Err(Error::usage("there are no columns to write"));
        }
        match format {
            MatrixFormat::Csv => CsvWriter::new(out).row(names)?,
            MatrixFormat::Npy => numpy::write_header(out, &[rows, names.len()])?,
            MatrixFormat::Svmlight => {}
        }
        Ok(Self { out, format, columns: names.len(), promised_rows: rows, written_rows: 0 })
    }

    /// Writes whole rows. Only svmlight uses `labels`, one a row, and writes 0 without them.
    pub fn write_rows(&mut self, values: &[f32], labels: Option<&[f64]>) -> Result<()> {
        let rows = values.len() / self.columns;
        let is_labelled = labels.is_none_or(|labels| labels.len() == rows);
        if rows * self.columns != values.len() || !is_labelled {
            return Err(usage!(
                "a block must hold whole rows of {}, and one label each",
                self.columns
            ));
        }
        match self.format {
            MatrixFormat::Csv => self.write_csv(values)?,
            MatrixFormat::Npy => numpy::write_values(self.out, values)?,
            MatrixFormat::Svmlight => self.write_svmlight(values, labels)?,
        }
        self.written_rows += rows;
        Ok(())
    }

    /// Checks that the promised rows were written, and flushes.
    pub fn finish(self) -> Result<()> {
        let (promised, written) = (self.promised_rows, self.written_rows);
        if promised != written {
            return Err(usage!("{} rows were promised, but {} written", promised, written));
        }
        Ok(self.out.flush()?)
    }

    fn write_csv(&mut self, values: &[f32]) -> Result<()> {
        let mut csv = CsvWriter::new(self.out);
        values.chunks(self.columns).try_for_each(|row| {
            row.iter().for_each(|&value| csv.number(value));
            csv.end_row()
        })
    }

    fn write_svmlight(&mut self, values: &[f32], labels: Option<&[f64]>) -> Result<()> {
        let keys: Vec<String> = (1..=self.columns).map(|column| format!(" {column}:")).collect();
        let mut line = Vec::new();
        for (index, row) in values.chunks(self.columns).enumerate() {
            line.clear();
            write!(line, "{}", labels.map_or(0.0, |labels| labels[index]))?;
            for (column, (key, &value)) in keys.iter().zip(row).enumerate() {
                // svmlight does not state the number of columns, so the first row always lists the
                // last one.
                let shows_width = self.written_rows + index == 0 && column + 1 == self.columns;
                if value != 0.0 || shows_width {
                    line.extend(key.as_bytes());
                    push_number(&mut line, value);
                }
            }
            line.push(b'\n');
            self.out.write_all(&line)?;
        }
        Ok(())
    }
}

/// Turns labels into the numbers that svmlight needs.
///
/// Labels that are all different numbers stay as they are. Otherwise the classes are sorted and numbered
/// from 1, and returned in that order so that the user can be told.
pub(crate) fn svmlight_labels(labels: &[String]) -> (Vec<f64>, Option<Vec<String>>) {
    let number =
        |label: &String| label.trim().parse::<f64>().ok().filter(|number| number.is_finite());
    let classes: Vec<String> =
        labels.iter().collect::<BTreeSet<_>>().into_iter().cloned().collect();
    // Codes such as `007` and `7` are two classes, but one number.
    let distinct: BTreeSet<u64> =
        classes.iter().filter_map(number).map(|one| (one + 0.0).to_bits()).collect();
    if distinct.len() == classes.len() {
        return (labels.iter().filter_map(number).collect(), None);
    }
    let numbers =
        labels.iter().map(|label| classes.partition_point(|class| class <= label) as f64).collect();
    (numbers, Some(classes))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(name: &str) -> Vec<u8> {
        let (mut bytes, names) = (Vec::new(), ["=a", "b"].map(String::from));
        let format = MatrixFormat::of_path(name.as_ref());
        let mut writer = MatrixWriter::new(&mut bytes, format, 3, &names).unwrap();
        writer.write_rows(&[0.1, 0.0, 0.0, 0.0], Some(&[1.0, -1.0])).unwrap();
        writer.write_rows(&[1e-30, 2.0], None).unwrap();
        writer.finish().unwrap();
        bytes
    }

    #[test]
    fn each_format_holds_the_same_rows() {
        assert_eq!(written("x.csv"), b"'=a,b\n0.1,0\n0,0\n1e-30,2\n");
        assert_eq!(written("x.svm"), b"1 1:0.1 2:0\n-1\n0 1:1e-30 2:2\n");
        let bytes = written("x.NPY");
        assert_eq!((bytes.len() - 24) % 64, 0);
        let read = crate::read::read_bytes("x", &bytes, &Default::default());
        let Ok(crate::read::Input::Matrix(matrix)) = read else { panic!("{read:?}") };
        let values = crate::base::Storage::Floats(vec![0.1, 0.0, 0.0, 0.0, 1e-30, 2.0]);
        assert_eq!((matrix.rows, matrix.columns, matrix.storage), (3, 2, values));
    }

    #[test]
    fn ragged_blocks_and_missing_rows_are_refused() {
        let (mut bytes, names) = (Vec::new(), ["a", "b"].map(String::from));
        let mut writer = MatrixWriter::new(&mut bytes, MatrixFormat::Npy, 1, &names).unwrap();
        assert!(writer.write_rows(&[1.0], None).is_err());
        assert!(writer.finish().is_err());
    }

    #[test]
    fn text_labels_are_numbered() {
        assert_eq!(svmlight_labels(&["-1".into(), "7".into()]), (vec![-1.0, 7.0], None));
        assert_eq!(svmlight_labels(&["007".into(), "7".into()]).0, [1.0, 2.0]);
        let (numbers, classes) = svmlight_labels(&["b", "a", "b"].map(String::from));
        assert_eq!((numbers, classes.unwrap().join(" ")), (vec![2.0, 1.0, 2.0], "a b".into()));
    }
}
