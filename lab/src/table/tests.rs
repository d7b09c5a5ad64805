use super::*;
use crate::base::Storage;

pub(crate) fn column<T: AsRef<str>>(name: &str, cells: impl IntoIterator<Item = T>) -> Table {
    Table::from_rows("data", [name], cells.into_iter().map(|cell| [cell])).unwrap()
}

#[test]
fn codes_widen_without_changing_a_cell() {
    let table = column("x", (0..70_000).chain([5]).map(|n| format!(" {n} ")));
    let column = &table.columns()[0];
    assert_eq!((column.distinct(), column.code(70_000)), (70_000, 5));
    assert!((0..70_000).all(|row| column.text(row) == row.to_string()));
}

#[test]
fn numbers_as_people_write_them() {
    use Parsed::{Bounded, Missing, Number, Text};
    let parse = |cell| {
        let table = column("x", [cell]);
        table.parse_column(0)[0]
    };
    for cell in [
        "1234.5",
        "1,234.5",
        "1.234,5",
        "1\u{a0}234,5",
        "1'234.5",
        "+1.2345E3",
        "1,2345e3",
        "$1,234.50",
        "1234,5 %",
        "１２３４．５",
    ] {
        assert_eq!(parse(cell), Number(1234.5), "{cell}");
    }
    for cell in [
        "None",
        "inf",
        "-Infinity",
        "1e39",
        "1,2,3",
        "20-50",
        "V57",
        "-",
        "12 34",
        "1.2.3",
        "0x10",
        "e5",
        "5e",
    ] {
        assert_eq!(parse(cell), Text, "{cell}");
    }
    assert_eq!(["\u{2212}2", "0,123"].map(parse), [Number(-2.0), Number(0.123)]);
    assert_eq!(["< 0.1", "≥8", "90+"].map(parse), [Bounded(0.1), Bounded(8.0), Bounded(90.0)]);
    assert_eq!(["", "?", "n/a", "nan", "NULL", ".", "#N/A"].map(parse), [Missing; 7]);
}

#[test]
fn columns_are_found_by_name_or_number() {
    let table = Table::from_rows("data", ["Age", "outcome", "1"], [["1", "2", "3"]]).unwrap();
    assert_eq!([" age", "outcome", "2", "1"].map(|name| table.find(name).unwrap()), [0, 1, 1, 2]);
    assert!(table.find("outcme").unwrap_err().to_string().contains("did you mean `outcome`"));
    assert!(table.find("0").is_err() && table.find("4").is_err());
}

#[test]
fn matrices() {
    let rows = [["1", "0.5", "1", "x"], ["255", "2", "NaN", "y"]];
    let table = Table::from_rows("data", ["a", "b", "c", "d"], rows).unwrap();
    assert_eq!(table.to_matrix(&[0]).unwrap().storage, Storage::Bytes(vec![1, 255]));
    let floats = table.to_matrix(&[1, 0]).unwrap();
    assert_eq!(floats.storage, Storage::Floats(vec![0.5, 1.0, 2.0, 255.0]));
    assert_eq!(floats.names.unwrap(), ["b", "a"]);
    let error = |columns| table.to_matrix(columns).unwrap_err().to_string();
    assert!(table.to_matrix(&[0, 2]).unwrap().has_blanks());
    assert!(error(&[2, 3]).starts_with("data, line 2, column `d`"));
    assert_eq!(table.survey(&[2]), numeric::Survey { holes: true, non_finite: true, text: false });
}
