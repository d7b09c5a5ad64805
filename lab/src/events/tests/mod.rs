mod mistakes;
mod schemas;
mod visits;

use super::*;

/// Lines are separated by ` / `.
fn table(name: &str, text: &str) -> Table {
    let mut lines = text.split(" / ").map(|line| line.split(','));
    Table::from_rows(name, lines.next().unwrap(), lines).unwrap()
}

fn options(end: &str) -> Options {
    Options { min_patients: 1, end: Some(dates::day(end, None).unwrap()), ..Options::default() }
}

struct Output {
    text: String,
    summary: Summary,
}

impl Output {
    fn new(tables: &[Table], options: &Options) -> Self {
        let (features, mut bytes) = (features(tables, options).unwrap(), Vec::new());
        features.write_csv(&mut bytes).unwrap();
        Self { text: String::from_utf8(bytes).unwrap(), summary: features.summary().clone() }
    }

    fn column(&self, name: &str) -> Vec<String> {
        let mut reader = csv::Reader::from_reader(self.text.as_bytes());
        let index = reader.headers().unwrap().iter().position(|found| found == name).expect(name);
        reader.records().map(|row| row.unwrap()[index].to_owned()).collect()
    }

    fn first(&self, name: &str) -> f64 {
        self.column(name)[0].parse().unwrap()
    }

    /// Checks the first row's mean of a code's readings.
    #[track_caller]
    fn assert_mean(&self, code: &str, mean: f64) {
        let found = self.first(&format!("{code} [mean 0-3m]"));
        assert!((found - mean).abs() < 1e-6, "{code}");
    }

    #[track_caller]
    fn assert_note(&self, part: &str) {
        let notes = &self.summary.messages;
        assert!(notes.iter().any(|note| note.to_string().contains(part)), "{notes:?}");
    }
}

#[test]
fn windows_count_back_from_discharge_in_calendar_months() {
    let tables = [
        table("x/Admissions.csv", "Patient ID,Admit_Date,Discharge Date / p,2020-05-20,2020-05-31"),
        table(
            "dx.csv.gz",
            "patient,date,code,description / p,2020-05-31,I50,Heart failure / p,2020-05-31,I50, / p,2020-03-01,I50, \
             / p,2020-03-02,I50, / p,2020-02-29,I50, / p,2018-05-31,I50, / p,,I50,",
        ),
    ];
    let output = Output::new(&tables, &options("2022-01-01"));
    let counts = ["0-3", "3-6", "6-12", "12-24"]
        .map(|window| output.first(&format!("dx:I50 Heart failure [count {window}m]")));
    assert_eq!(counts, [3.0, 1.0, 0.0, 0.0]);
    assert_eq!(output.column("date"), ["2020-05-31"]);
    assert_eq!((output.summary.duplicate_events, output.summary.files[1].incomplete_rows), (1, 1));

    let gaussian =
        Output::new(&tables, &Options { kernel: Kernel::HalfGaussian, ..options("2022-01-01") });
    let sum: f64 =
        [0.0, 90.0, 91.0, 92.0].iter().map(|days: &f64| (-0.5 * (days / 92.0).powi(2)).exp()).sum();
    assert!((gaussian.first("dx:I50 Heart failure [count 0-3m]") - sum).abs() < 1e-6);
}

#[test]
fn later_events_change_nothing() {
    let visits = "patient,date,code / p,2020-01-10,a / q,2020-03-01,a";
    let labs =
        "patient,date,code,value / p,2020-01-10,k,4 / q,2019-01-01,k,5 / q,2020-02-01,rare,1";
    let later = format!(
        "{labs} / p,2020-01-11,k,900 / p,2020-01-11,rare,1 / p,2021-01-01,new, / q,2021-01-01,new,"
    );
    for kernel in [Kernel::Uniform, Kernel::HalfGaussian] {
        let options = Options { kernel, min_patients: 2, ..options("2023-01-01") };
        let run = |visits: &str, labs: &str| {
            Output::new(&[table("visits", visits), table("labs", labs)], &options)
        };
        let before = run(visits, labs);
        assert!(before.text.contains("labs:k") && !before.text.contains("rare"));
        assert_eq!(run(visits, &later).text, before.text);

        let readmitted = run(&format!("{visits} / q,2020-03-02,a"), labs);
        let unlabelled = |text: &str| -> Vec<String> {
            text.lines()
                .take(3)
                .map(|line| line.rsplitn(6, ',').last().unwrap().to_owned())
                .collect()
        };
        assert_eq!(unlabelled(&readmitted.text), unlabelled(&before.text));
        assert_eq!(readmitted.column("readmitted_1m"), ["0", "1", "0"]);
    }
}

#[test]
fn labels_respect_horizons_transfers_death_and_the_end() {
    let admissions = table(
        "admissions",
        "patient,start,stop / a,2020-01-20,2020-01-31 / a,2020-02-29, / b,2020-01-31, / b,2020-03-01, \
         / c,2020-01-01,2020-01-05 / c,2020-01-05,2020-01-09 / c,2020-01-01,2020-01-02 \
         / d,2020-01-01, / d,2020-03-01, / d,2020-06-01, / e,2021-03-01, / e,2021-03-05, / e,2022-01-01,",
    );
    let output = Output::new(
        &[admissions, table("people", "id,dod / d,2020-05-01")],
        &options("2021-06-30"),
    );
    assert_eq!(output.column("patient"), ["a", "a", "b", "b", "c", "d", "d", "e", "e"]);
    assert_eq!(output.column("date")[4], "2020-01-09");
    assert_eq!(output.column("readmitted_1m"), ["1", "0", "0", "0", "0", "0", "0", "1", "0"]);
    assert_eq!(output.column("readmitted_6m"), ["1", "0", "1", "0", "0", "1", "0", "", ""]);
    let Summary { admissions_merged, admissions_after_death, admissions_after_end, labels, .. } =
        output.summary;
    assert_eq!((admissions_merged, admissions_after_death, admissions_after_end), (2, 1, 1));
    assert_eq!((labels[1].readmitted, labels[1].died, labels[1].records_end), (3, 1, 2));
}

#[test]
fn values_are_averaged_and_words_join_the_code() {
    let labs = "patient,date,code,value / p,2020-01-01,be,-4 / p,2020-01-01,be,2 / p,2020-01-01,flu,Positive \
 / p,2020-01-01,Na,NA";
    let tables = [table("visits", "patient,date / p,2020-01-02"), table("labs", labs)];
    let output = Output::new(&tables, &options("2020-01-02"));
    assert_eq!(
        (output.first("labs:be [count 0-3m]"), output.first("labs:flu=positive [count 0-3m]")),
        (1.0, 1.0)
    );
    assert_eq!(output.first("labs:be [mean 0-3m]"), -1.0);
    assert_eq!(output.column("labs:be [mean 3-6m]"), [""]);
    assert_eq!(output.first("labs:Na [count 0-3m]"), 1.0);

    let paper = Output::new(&tables, &Options { is_scaled: true, ..options("2020-01-02") });
    assert!((paper.first("labs:be [mean value 0-3m]") - 0.5 / (1.0 + 1f64.asinh())).abs() < 1e-6);
    assert_eq!(
        [paper.first("labs:be [mean value 3-6m]"), paper.first("labs:Na [0-3m]")],
        [0.0, 0.5]
    );
    assert!(!paper.text.contains("last"));
}

#[test]
fn the_last_reading_is_the_latest_that_was_known_at_the_discharge() {
    let stays = table(
        "admissions",
        "subject_id,hadm_id,admittime,dischtime / 1,11,2150-01-01 10:00:00,2150-01-05 12:00:00",
    );
    let labs = table(
        "labevents",
        "subject_id,hadm_id,itemid,charttime,storetime,valuenum / 1,11,7,2150-01-04 18:00:00,2150-01-04 19:00:00,131 \
         / 1,11,7,2150-01-04 06:00:00,2150-01-05 08:00:00,141 / 1,11,7,2150-01-05 09:00:00,2150-01-05 13:00:00,999",
    );
    let output = Output::new(&[stays, labs], &options("2151-01-01"));
    let read = |measure: &str| output.first(&format!("labevents:7 [{measure} 0-3m]"));
    assert_eq!(["mean", "last"].map(read), [136.0, 131.0]);
}

#[test]
fn codes_are_not_known_on_admission() {
    let stays = table("admissions", "patient,hadm_id,date / p,1,2020-01-01 / p,2,2020-02-01");
    let output = Output::new(&[stays, table("dx", "hadm_id,code / 1,I50")], &options("2022-01-01"));
    assert_eq!(output.column("dx:I50 [count 0-3m]"), ["0", "1"]);
}

#[test]
fn a_patients_file_gives_age_and_sex_alone() {
    let tables = [
        table(
            "patients",
            "Id,BIRTHDATE,GENDER,LAST,SSN / p,13/01/60,F,Surname,999-00 / q,,M,Surname,999-01",
        ),
        table("encounters", "Id,PATIENT,START / 1,p,2020-01-13 / 2,q,2020-01-13"),
    ];
    let output = Output::new(&tables, &Options::default());
    assert_eq!(output.column("age in years"), ["60", ""]);
    assert_eq!(output.column("sex=female"), ["1", "0"]);
    assert!(!output.text.contains("Surname") && !output.text.contains("999-"));
}

#[test]
fn what_cannot_be_guessed_names_its_flag() {
    let tables = [table("log.csv", "who,date,code / p,01/02/2020,in / p,02/02/2020,out")];
    let mut options = Options::default();
    let refusal = |options: &Options| features(&tables, options).unwrap_err().to_string();
    assert!(refusal(&options).contains("`admissions`"));
    options.admissions = vec!["log".into()];
    assert!(refusal(&options).contains("`patient_column`"));
    options.columns.patient = vec!["WHO".into()];
    assert!(refusal(&options).starts_with("log.csv, line 2, column date: "));
    options.date_order = Some(dates::DateOrder::Dmy);
    options.admission_codes = vec!["none".into()];
    assert!(refusal(&options).contains("`admission_codes`"));
    options.admission_codes = vec!["in".into()];
    let output = Output::new(&tables, &options);
    assert_eq!(
        (output.column("date"), output.summary.end),
        (vec!["2020-02-01".into()], "2020-02-02".into())
    );
    assert!(["3-3", "-1-3", "0-9999", "3"].iter().all(|text| text.parse::<Window>().is_err()));
}

#[test]
#[ignore = "needs NRBM_DATA"]
fn synthea_gives_one_row_for_each_day_with_an_encounter() {
    let folder =
        std::path::Path::new(&std::env::var("NRBM_DATA").expect("NRBM_DATA")).join("emr/synthea");
    let names = ["patients", "encounters", "conditions", "procedures", "medications"];
    let paths = names.map(|name| folder.join(format!("{name}.csv")));
    let tables =
        crate::read::tables(&paths.each_ref().map(|path| &**path), &Default::default()).unwrap();
    let features = features(&tables, &Options::default()).unwrap();
    let summary = features.summary();
    // Counted independently, with pandas.
    assert_eq!(
        (summary.admissions, summary.rows, summary.end.as_str()),
        (20_063, 19_962, "2017-11-01")
    );
    let labels = summary
        .labels
        .iter()
        .map(|label| [label.readmitted, label.not_readmitted, label.died + label.died_in_stay]);
    assert_eq!(
        labels.collect::<Vec<_>>(),
        [[4972, 14_759, 51], [11_645, 7156, 86], [14_807, 2959, 114]]
    );

    let inpatient = ["183452005", "32485007", "183460006"].map(String::from).to_vec();
    let output =
        Output::new(&tables, &Options { admission_codes: inpatient, ..Options::default() });
    let reader = csv::Reader::from_reader(output.text.as_bytes());
    let rows = Vec::from_iter(reader.into_records().map(|row| row.unwrap()));
    assert_eq!((rows.len(), rows[0].len()), (output.summary.rows, output.summary.features + 7));
    for row in &rows {
        let mut cells = row.iter().skip(2).take(output.summary.features);
        assert!(cells.all(|cell| (0.0..=120.0).contains(&cell.parse::<f32>().unwrap())));
    }
}
