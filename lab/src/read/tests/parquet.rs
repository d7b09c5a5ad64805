//! Parquet, as pyarrow writes it: see `tests/oracles/parquet_types.py`.

use super::*;
use crate::table::{Cell, Kind};

const TYPES: &[u8] = include_bytes!("../../../fixtures/types.parquet");
const SPARK: &[u8] = include_bytes!("../../../fixtures/spark.parquet");

#[test]
fn each_type_keeps_its_value() {
    let table = table(TYPES);
    let rows = [
        "id|count|age|dose|half|cost|sick|ward|born|seen|at|dx|bp.high|bp.low|key",
        "9223372036854775809|4294967295|-3|0.1|0.5|-1.1|True|Café|1931-05-06|1969-12-31T23:59:58|08:30:00|I50;E11|120|80|00000000-0000-0000-0000-000000000041",
        "9007199254740992||45||-2|1234567.89||NA|||||||",
        "|0|||3||False||9999-12-31|2024-02-29|00:00:00|||70|",
    ];
    assert_eq!(shown(&table), rows.join(" / "));
    assert_eq!(table.columns()[3].cell(0), Cell::Number(0.1));
    assert_eq!(
        crate::Message::spell_all(table.notes(), &()),
        ["left out `labs`, whose cells are maps or nested lists"]
    );
}

#[test]
fn groups_of_rows_are_joined_in_any_wrapping() {
    let expected = "seen|cost|ward / 1969-12-31T23:59:58|2.5|a / ||b / 2024-02-29|3|a";
    for bytes in [SPARK.to_vec(), gzip(SPARK), zip(&[("a.parquet", SPARK)])] {
        assert_eq!(shown(&table(bytes)), expected);
    }
}

#[test]
fn blocks_hold_the_same_rows() {
    let mut rows = Vec::new();
    let mut keep = |block| {
        let Input::Table(block) = block else { panic!("not a table") };
        assert_eq!(block.rows(), 1);
        rows.push(shown(&block).split(" / ").nth(1).unwrap().to_owned());
        Ok(())
    };
    // So small a budget also sends the spool to disk.
    let (source, mut blocks) = (Source::new("data", TYPES).unwrap(), Blocks::new(8, 0, &mut keep));
    let last = read_blocks(source, &ReadOptions::default(), &mut blocks).unwrap();
    keep(last.input).unwrap();
    assert_eq!(rows, Vec::from_iter(shown(&table(TYPES)).split(" / ").skip(1)));
}

#[test]
fn damaged_files_are_read_or_refused() {
    refused(&TYPES[..TYPES.len() - 9], "cannot be read as Parquet");
    let mut accepted = 0;
    for at in 0..SPARK.len() {
        let mut bytes = SPARK.to_vec();
        bytes[at] ^= 1 << (at % 8);
        accepted += usize::from(super::mutation::check(&bytes));
    }
    assert!((1..SPARK.len()).contains(&accepted));
}

#[test]
fn what_arrow_and_pandas_record_is_followed() {
    let table = table(include_bytes!("../../../fixtures/pandas.parquet"));
    let rows = [
        "stay|wait|seen|sent|month|quarter|week|pain|ward|code|wide|bed",
        "3 days 04:00:00|3 days 04:00:00|2024-02-01T00:30:00|2024-01-31T18:00:00|2024-01|2024Q1|2024-01-29/2024-02-04|3|a|250.83|-1.5|10",
        "|||||||1|b|38.9|18446744073709551617|12",
        "-1 days +18:00:00|-1 days +18:00:00|2024-07-01|2024-06-30T16:30:00|2024-06|2024Q2|2024-06-24/2024-06-30||a|428||14",
    ];
    assert_eq!(shown(&table), rows.join(" / "));
    let kinds = Vec::from_iter(profile(&table, &[0, 1, 2]).iter().map(|profile| profile.kind));
    assert_eq!(
        [0, 4, 6, 7, 11].map(|at| kinds[at]),
        [Kind::Number, Kind::Date, Kind::Date, Kind::Category, Kind::Id]
    );
}

#[test]
fn a_dictionary_at_offset_zero_is_found() {
    assert_eq!(
        shown(&table(include_bytes!("../../../fixtures/offset-zero.parquet"))),
        "n / 7 / 7 / 8"
    );
}

fn folder(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (path, bytes) in files {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    folder
}

#[test]
fn a_folder_of_parts_is_one_table() {
    let folder = folder(&[
        ("labs/site=S%C3%BCd%2F2/000000_0", SPARK),
        ("labs/site=__HIVE_DEFAULT_PARTITION__/part-0.parquet", SPARK),
        ("labs/_SUCCESS", b"done"),
        ("visits/part-10.csv", b"b,a\n4,3\n"),
        ("visits/part-2.csv", b"a,b\n1,2\n"),
        ("hosp/diagnoses_icd9.csv", b"a,b\n5,6\n"),
        ("hosp/procedures_icd9.csv", b"a,c\n7,8\n"),
    ]);
    let tables = crate::read::tables(&[folder.path()], &ReadOptions::default()).unwrap();
    let names =
        Vec::from_iter(tables.iter().map(|table| table.name().rsplit(['/', '\\']).next().unwrap()));
    assert_eq!(names, ["diagnoses_icd9.csv", "procedures_icd9.csv", "labs", "visits"]);
    let site = &tables[2].columns()[3];
    assert_eq!((site.name(), site.text(2), site.text(3)), ("site", "", "Süd/2"));
    assert_eq!(shown(&tables[3]), "a|b / 1|2 / 3|4");
    refused(zip(&[("a/part-0.parquet", SPARK), ("a/part-1.parquet", SPARK)]), "several parts");
    let error =
        crate::read::read(&folder.path().join("hosp"), &ReadOptions::default()).unwrap_err();
    assert!(
        error.to_string().contains("have the column `b`, so they are not one table"),
        "{error}"
    );
}
