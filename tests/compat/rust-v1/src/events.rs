// Generated from the released commit d116c99, and frozen. Never edit it: see lib.rs.

use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::str::FromStr;

use nrbm::dates::DateOrder;
use nrbm::events::{
    ColumnNames, Features, FileSummary, Kernel, LabelSummary, Options, Summary, Window,
};
use nrbm::table::Table;
use nrbm::{Error, Result};
use serde::Serialize;

use crate::Auto;

fn column_names(value: ColumnNames) {
    implements!(ColumnNames: Clone + Debug + Default + Auto);
    let ColumnNames {
        patient, date, code, description, value, discharge, birth, death, sex, ..
    } = value;
    let _: Vec<String> = patient;
    let _: Vec<String> = date;
    let _: Vec<String> = code;
    let _: Vec<String> = description;
    let _: Vec<String> = value;
    let _: Vec<String> = discharge;
    let _: Vec<String> = birth;
    let _: Vec<String> = death;
    let _: Vec<String> = sex;
}

fn features() {
    implements!(Features: Debug + Auto);
    let _: fn(&Features) -> &Summary = Features::summary;
    let _: fn(&Features, &mut dyn std::io::Write) -> Result<()> = Features::write_csv;
}

fn file_summary(value: FileSummary) {
    implements!(FileSummary: Clone + Debug + Eq + PartialEq + Serialize + Auto);
    let FileSummary {
        name,
        content,
        columns,
        rows,
        incomplete_rows,
        rows_of_patients_never_admitted,
        ..
    } = value;
    let _: String = name;
    let _: &'static str = content;
    let _: BTreeMap<&'static str, String> = columns;
    let _: usize = rows;
    let _: usize = incomplete_rows;
    let _: usize = rows_of_patients_never_admitted;
}

fn kernel(value: Kernel) {
    implements! {
        Kernel: Clone + Copy + Debug + Default + Eq + FromStr<Err = Error> + PartialEq + Auto
    }
    match value {
        Kernel::Uniform | Kernel::HalfGaussian => {}
        _ => {}
    }
}

fn label_summary(value: LabelSummary) {
    implements!(LabelSummary: Clone + Debug + Default + Eq + PartialEq + Serialize + Auto);
    let LabelSummary { name, readmitted, not_readmitted, died, records_end, .. } = value;
    let _: String = name;
    let _: usize = readmitted;
    let _: usize = not_readmitted;
    let _: usize = died;
    let _: usize = records_end;
}

fn options(value: Options) {
    implements!(Options: Clone + Debug + Default + Auto);
    let Options {
        admissions,
        admission_codes,
        windows,
        kernel,
        min_patients,
        end,
        date_order,
        columns,
        ..
    } = value;
    let _: Vec<String> = admissions;
    let _: Vec<String> = admission_codes;
    let _: Vec<Window> = windows;
    let _: Kernel = kernel;
    let _: usize = min_patients;
    let _: Option<i32> = end;
    let _: Option<DateOrder> = date_order;
    let _: ColumnNames = columns;
}

fn summary(value: Summary) {
    implements!(Summary: Clone + Debug + Default + Eq + PartialEq + Serialize + Auto);
    let Summary {
        files,
        patients,
        rows,
        features,
        admissions,
        admissions_without_discharge,
        admissions_merged,
        admissions_after_death,
        admissions_after_end,
        duplicate_events,
        codes_kept,
        codes_dropped,
        end,
        labels,
        notes,
        ..
    } = value;
    let _: Vec<FileSummary> = files;
    let _: usize = patients;
    let _: usize = rows;
    let _: usize = features;
    let _: usize = admissions;
    let _: usize = admissions_without_discharge;
    let _: usize = admissions_merged;
    let _: usize = admissions_after_death;
    let _: usize = admissions_after_end;
    let _: usize = duplicate_events;
    let _: usize = codes_kept;
    let _: usize = codes_dropped;
    let _: String = end;
    let _: Vec<LabelSummary> = labels;
    let _: Vec<String> = notes;
}

fn window() {
    implements! {
        Window: Clone + Copy + Debug + Display + Eq + FromStr<Err = Error> + PartialEq + Auto
    }
    let _: fn(u16, u16) -> Result<Window> = Window::new;
}

fn functions() {
    let _: fn(&[Table], &Options) -> Result<Features> = nrbm::events::features;
}
