//! Labels from a file of their own, kept on disk so that they can be read in step with the rows.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Seek, Write};
use std::path::Path;

use super::sample::MOST_LABELS;
use crate::base::Result;
use crate::read::temporary::{self, failure};
use crate::read::{LabelCount, for_each_label};

/// Ends each label. It is never part of UTF-8.
const END: u8 = 0xff;

pub(super) struct LabelFile {
    name: String,
    file: File,
    count: LabelCount,
    /// The rows that may be the first of their class, whether or not the file has a header.
    pub(super) first_rows: HashSet<usize>,
}

impl LabelFile {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let (file, mut count) = (temporary::create()?, LabelCount::default());
        let (mut seen, mut first_rows, mut line) = (HashSet::new(), HashSet::new(), 0_usize);
        let mut out = BufWriter::new(&file);
        for_each_label(path, true, &mut |label| {
            count.add(&label);
            out.write_all(label.as_bytes())
                .and_then(|()| out.write_all(&[END]))
                .map_err(failure)?;
            if seen.len() < MOST_LABELS && seen.insert(label) {
                first_rows.extend([line, line.saturating_sub(1)]);
            }
            line += 1;
            Ok(())
        })?;
        out.flush().map_err(failure)?;
        drop(out);
        Ok(Self { name: path.display().to_string(), file, count, first_rows })
    }

    /// The label of each row in turn, if the data has so many.
    pub(super) fn labels(&self, rows: usize) -> Result<impl Iterator<Item = Result<String>>> {
        let headers = self.count.headers(rows).map_err(|error| error.in_file(&self.name))?;
        (&self.file).rewind().map_err(failure)?;
        let labels = BufReader::new(&self.file).split(END).skip(headers);
        Ok(labels.map(|bytes| Ok(String::from_utf8_lossy(&bytes.map_err(failure)?).into_owned())))
    }
}
