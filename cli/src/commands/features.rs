//! `nrbm features`.

use nrbm::write::Listing;
use std::path::{Path, PathBuf};

use nrbm::dates::{self, DateOrder};
use nrbm::events::{self, Kernel, Options, Window};
use nrbm::fit::Preset;
use nrbm::report::Report;
use nrbm::write::Content;
use nrbm::{Error, Result, read};

use crate::flags::{self, ReadFlags};
use crate::invocation::{Invocation, OutputPath};
use crate::output::{self, AsFlags};

/// Turn dated events into one row per admission, with readmission labels
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm features encounters.csv conditions.csv medications.csv patients.csv -o rows.csv
  nrbm features omop/ -o rows.csv
  nrbm stability rows.csv --label readmitted_6m
  nrbm evaluate rows.csv --label follow_up_end --time follow_up_days --competing died --horizon 30,365

Nothing after a row's date reaches its features. A label is empty if follow-up is too short.")]
pub struct Features {
    /// Tables of admissions, events (patient, date, code, optional value) and patients, or their folder
    #[arg(required = true)]
    events: Vec<PathBuf>,
    /// Write the rows here, as CSV [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<OutputPath>,
    /// Print the account of what was read as JSON
    #[arg(long, requires = "output")]
    json: bool,
    /// The table of admissions; may be repeated [default: the one named like encounters, admissions or visits]
    #[arg(long, value_name = "FILE")]
    admissions: Vec<String>,
    /// The codes that count as an admission [default: all but death certificates; in OMOP, inpatient visits]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    admission_codes: Vec<String>,
    /// Months before the assessment [default: 0-3,3-6,6-12,12-24]
    #[arg(long, value_name = "A-B,C-D", value_delimiter = ',')]
    windows: Vec<Window>,
    /// How the events of a window are weighted [default: uniform]
    #[arg(long, value_name = "KIND", value_parser = flags::one_of(&[("uniform", Kernel::Uniform), ("half-gaussian", Kernel::HalfGaussian)]))]
    filter: Option<Kernel>,
    /// `paper` squeezes every count, reading and age between 0 and 1, as Nguyen et al. do [default: auto]
    #[arg(long, value_name = "NAME", value_parser = flags::one_of(&[("auto", Preset::Auto), ("paper", Preset::Paper)]))]
    preset: Option<Preset>,
    /// Patients who must have a code for it to be kept
    #[arg(long, value_name = "N", default_value_t = Options::default().min_patients, value_parser = flags::count)]
    min_patients: usize,
    /// The last day that the records cover [default: the last entry among the admissions]
    #[arg(long, value_name = "DATE")]
    end: Option<String>,
    /// dmy, mdy or ymd, where the dates do not show it
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    #[command(flatten)]
    columns: ColumnFlags,
    #[command(flatten)]
    read: ReadFlags,
}

/// Declares a flag for each field of `ColumnNames`.
macro_rules! column_flags {
    ($($field:ident: $flag:literal, $help:literal;)+) => {
        #[derive(clap::Args)]
        #[command(next_help_heading = "Columns (names to try in every file, before the usual ones)")]
        struct ColumnFlags {$(
            #[arg(long = $flag, value_name = "A,B", value_delimiter = ',', help = $help)]
            $field: Vec<String>,
        )+}

        impl ColumnFlags {
            fn fill(&self, names: &mut events::ColumnNames) {
                $(names.$field = self.$field.clone();)+
            }
        }
    };
}

column_flags! {
    patient: "patient-column", "The patient's identifier";
    date: "date-column", "The date of an event or admission";
    code: "code-column", "The code of an event";
    description: "description-column", "What the code means";
    value: "value-column", "The result of a test";
    discharge: "discharge-column", "The date of discharge";
    birth: "birth-column", "The date of birth";
    death: "death-column", "The date of death";
    sex: "sex-column", "The patient's sex";
}

impl Features {
    pub fn run(self, job: &mut Invocation) -> Result<()> {
        let options = self.options()?;
        let named = self.admissions.iter().map(Path::new).filter(|path| path.is_file());
        let paths: Vec<&Path> = self.events.iter().map(PathBuf::as_path).chain(named).collect();
        let tables = read::tables(&paths, &self.read.options())?;
        // A folder's files are known only now.
        paths
            .into_iter()
            .chain(tables.iter().map(|table| Path::new(table.name())))
            .for_each(|path| job.guard.reads(path));
        let file = job.guard.output(self.output.as_deref(), Content::Csv(Listing::Admissions))?;
        if self.json && file.path().is_none() {
            return Err(Error::usage(
                "--json takes standard output, so give -o a file for the rows",
            ));
        }
        let features = events::features(&tables, &options)?;
        output::write(&file, |out| features.write_csv(out))?;
        output::aside(&Report::of_events(features.summary(), &AsFlags), self.json)
    }

    fn options(&self) -> Result<Options> {
        let mut options = Options {
            admissions: self.admissions.clone(),
            admission_codes: self.admission_codes.clone(),
            kernel: self.filter.unwrap_or_default(),
            is_scaled: self.preset == Some(Preset::Paper),
            min_patients: self.min_patients,
            end: self.end.as_ref().map(|date| dates::day(date, self.date_order)).transpose()?,
            date_order: self.date_order,
            ..Options::default()
        };
        if !self.windows.is_empty() {
            options.windows = self.windows.clone();
        }
        self.columns.fill(&mut options.columns);
        Ok(options)
    }
}
