//! Testing on another file, or on later rows.

use std::path::PathBuf;

use nrbm::dates::DateOrder;
use nrbm::{Dataset, Result, Validation};

use super::DataFlags;

#[derive(clap::Args)]
#[command(next_help_heading = "Validation")]
pub struct HoldOutFlags {
    /// Train on all of DATA, and test on this file
    #[arg(long, value_name = "FILE")]
    pub test: Option<PathBuf>,
    /// The labels of the test file, if it does not hold them
    #[arg(long, value_name = "FILE", requires = "test")]
    pub test_labels: Option<PathBuf>,
    /// Train before this date, and test from it on, without the patients seen in training
    #[arg(long, value_name = "DATE", requires = "date", conflicts_with = "test")]
    split_date: Option<String>,
    /// dmy, mdy or ymd, where the dates do not show it
    #[arg(long, value_name = "ORDER", requires = "split_date")]
    date_order: Option<DateOrder>,
}

impl HoldOutFlags {
    /// Reads the test file, if there is one.
    pub fn open(&self, data: &Dataset, flags: &DataFlags) -> Result<Option<Dataset>> {
        let test = self
            .test
            .as_ref()
            .map(|path| data.open_alike(path, &flags.read.options(), self.test_labels.as_deref()))
            .transpose()?;
        test.iter().for_each(|test| crate::output::warn(test.notes()));
        Ok(test)
    }

    /// The design that these flags ask for, if any.
    pub fn validation<'a>(&self, test: Option<&'a Dataset>) -> Result<Option<Validation<'a>>> {
        Validation::held_out(test, self.split_date.as_deref(), self.date_order)
    }
}
