//! Parquet, as pyarrow writes it: see `tests/oracles/parquet_types.py`.

use super::*;
use crate::table::Cell;

const TYPES: &[u8] = include_bytes!("../../../fixtures/types.parquet");
const SPARK: &[u8] = include_bytes!("../../../fixtures/spark.parquet");

#[test]
fn each_type_keeps_its_value() {
    let table = table(TYPES);
    let rows = [
        "id|count|age|dose|half|cost|sick|ward|born|seen|at|dx|bp.high|bp.low|key",
        "9223372036854775809|4294967295|-3|0.1|0.5|-1.1|True|Café|1931-05-06|1969-12-31T23:59:58|08:30:00|I50;E11|120|80|0x00000000000000000000000000000041",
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
