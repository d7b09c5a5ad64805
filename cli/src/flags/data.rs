//! How a file is read, and what its columns are for.

use std::path::{Path, PathBuf};

use nrbm::base::ImageShape;
use nrbm::dataset::Role;
use nrbm::read::{Format, ReadOptions, Separator};
use nrbm::table::DecimalMark;
use nrbm::{Dataset, Feed, Model, Result, Roles, Runtime};

use super::declared::Given;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading (each is worked out from the file unless given)")]
pub struct ReadFlags {
    /// csv, jsonl, parquet, arff, xlsx, idx, npy, mtx or svmlight
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    format: Option<Format>,
    /// comma, semicolon, tab, pipe, space or one character
    #[arg(long, value_name = "SEP", hide_short_help = true)]
    separator: Option<Separator>,
    /// The first row names the columns
    #[arg(long, conflicts_with = "no_header", hide_short_help = true)]
    header: bool,
    /// The first row is data; columns are named 1, 2, ...
    #[arg(long, hide_short_help = true)]
    no_header: bool,
    /// Text encoding, such as utf-8 or windows-1250
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    encoding: Option<String>,
    /// Decimal mark: point or comma
    #[arg(long, value_name = "MARK", hide_short_help = true)]
    decimal: Option<DecimalMark>,
    /// Lines above the table
    #[arg(long, value_name = "N", hide_short_help = true)]
    skip_rows: Option<usize>,
    /// The sheet of a workbook, by name or number
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    sheet: Option<String>,
    /// The file to read inside a zip archive, or the array inside an npz
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    member: Option<String>,
    /// Cells that mean "no value", in place of NA, ?, null and the like
    #[arg(
        long,
        value_name = "A,B",
        value_delimiter = ',',
        allow_hyphen_values = true,
        hide_short_help = true
    )]
    missing: Option<Vec<String>>,
    /// svmlight indices start at 0
    #[arg(long, hide_short_help = true)]
    zero_based: bool,
    /// Stretch or shrink every image to this size
    #[arg(long, value_name = "WxH", hide_short_help = true)]
    resize: Option<ImageShape>,
    /// The samples are the file's columns, as in gene expression
    #[arg(long, hide_short_help = true)]
    transpose: bool,
}

impl ReadFlags {
    pub fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.format = self.format;
        options.separator = self.separator;
        options.header = (self.header || self.no_header).then_some(self.header);
        options.encoding = self.encoding.clone();
        options.decimal = self.decimal;
        options.skip_rows = self.skip_rows;
        options.sheet = self.sheet.clone();
        options.member = self.member.clone();
        options.missing = self.missing.clone();
        options.zero_based = self.zero_based.then_some(true);
        options.resize = self.resize;
        options.transpose = self.transpose;
        options
    }
}

#[derive(clap::Args)]
pub struct DataFlags {
    #[command(flatten)]
    roles: Given<Role>,
    /// A data dictionary: a table of name, and any of kind, unit, low, high, missing, direction and aliases
    #[arg(long, value_name = "FILE", help_heading = "Data")]
    columns: Option<PathBuf>,

    #[command(flatten)]
    pub read: ReadFlags,
}

impl DataFlags {
    pub fn has_labels(&self) -> bool {
        self.roles.roles().is_ok_and(|roles| roles.has_labels())
    }

    pub fn open(&self, path: &Path) -> Result<Dataset> {
        Dataset::open(path, &self.read.options(), &self.roles()?)
    }

    /// Reads a file to validate or update a model on.
    pub fn open_for(&self, model: &Model, path: &Path) -> Result<Dataset> {
        Dataset::open_for(model, path, &self.read.options(), &self.roles()?)
    }

    /// Reads a file to train on or to apply a model to, and tells the user what they should know.
    pub fn feed(
        &self,
        model: Option<&Model>,
        path: &Path,
        memory: Option<usize>,
        runtime: &Runtime,
    ) -> Result<Feed> {
        self.feed_with(self.read.options(), model, path, memory, runtime)
    }

    /// As [`Self::feed`], but the rows are those of a first run even if a model is carried on.
    pub fn training_feed(
        &self,
        earlier: Option<&Model>,
        path: &Path,
        memory: Option<usize>,
        runtime: &Runtime,
    ) -> Result<Feed> {
        let mut options = self.read.options();
        options.blank_rows = Some(false);
        self.feed_with(options, earlier, path, memory, runtime)
    }

    pub fn feed_with(
        &self,
        mut options: ReadOptions,
        model: Option<&Model>,
        path: &Path,
        memory: Option<usize>,
        runtime: &Runtime,
    ) -> Result<Feed> {
        options.threads = runtime.threads();
        let feed = Feed::open(path, &options, &self.roles()?, model, memory)?;
        crate::output::warn(&feed.messages(model)?);
        Ok(feed)
    }

    pub fn roles(&self) -> Result<Roles> {
        let mut roles = self.roles.roles()?;
        roles.columns = self
            .columns
            .as_deref()
            .map(nrbm::read::dictionary::read)
            .transpose()?
            .unwrap_or_default();
        Ok(roles)
    }
}
