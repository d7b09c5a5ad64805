//! ARFF and spreadsheets.

use super::*;
use crate::table::Declared;

const HEAD: &str =
    "% note\n@RELATION r\n@attribute 'a b' real\n@attribute s { 'yes', 'no' }\n@data\n";

#[test]
fn arff_levels_are_the_same_quoted_or_not() {
    let table = table("@attribute s { 'yes', 'no' }\n@data\n'no'\nyes\n?\n");
    assert_eq!(
        table.columns()[0].declared(),
        Some(&Declared::Nominal(vec!["yes".into(), "no".into()]))
    );
    let profile = &profile(&table, &[0, 1, 2])[0];
    assert_eq!((profile.distinct, profile.missing), (2, 1));
}

#[test]
fn arff_rows() {
    let rows = format!("{HEAD}1.5, 'no' % why\n2\tyes\n{{0 3}}\n{{1 no}}, {{1}}\n%\n");
    assert_eq!(shown(&table(rows)), "a b|s / 1.5|no / 2|yes / 3|yes / 0|no");
    let text = table("@attribute t string\n@attribute k {NA,\n x}\n@data\n'it\\'s, 5%',NA\n");
    assert_eq!(
        (shown(&text).as_str(), text.missing_tokens()),
        ("t|k / it's, 5%|NA", &["?".to_owned()][..])
    );
}

#[test]
fn arff_follows_weka_on_spaces_tabs_marks_and_dates() {
    let spaced = table(
        "@attribute n real\n@attribute s {a 'x,y' '?'}\n@data\n1\t'x,y'\n2\ta, {1}\n3,'?'\n4,?\n",
    );
    assert_eq!(shown(&spaced), "n|s / 1|x,y / 2|a / 3|? / 4|");
    assert_eq!(profile(&spaced, &[0, 1, 2, 3])[1].missing, 1);
    let dated =
        table("@attribute a date \"yy/MM/dd\"\n@attribute b date 'MM.dd.yyyy HH:mm'\n@data\n?,?\n");
    let orders = dated.columns().iter().map(|column| column.date_order());
    assert!(orders.eq([Some(crate::dates::DateOrder::Ymd), Some(crate::dates::DateOrder::Mdy)]));
}

#[test]
fn arff_values_are_parted_as_weka_parts_them() {
    let head = "@attribute n real\n@attribute s {a b, c}\n@attribute t string\n@data\n";
    let rows = "1 a, x\n2,,b y {1}\n{0 3 1 c, 2 z}\nNaN,a,w\n4,a,two words\n";
    assert_eq!(
        shown(&table(format!("{head}{rows}"))),
        "n|s|t / 1|a|x / 2|b|y / 3|c|z / |a|w / 4|a|two words"
    );
    let unquoted =
        table("@attribute n real\n@attribute s {very high, low}\n@data\n1,very high\n,low\n");
    assert_eq!(shown(&unquoted), "n|s / 1|very high / |low");
}

#[test]
fn arff_takes_a_quoted_question_mark_as_a_value_and_refuses_weights() {
    let marks = table("@attribute t string\n@attribute n real\n@data\n?,?\n'?',1\nx,2\n");
    let profiles = profile(&marks, &[0, 1, 2]);
    assert_eq!((profiles[0].missing, profiles[0].distinct, profiles[1].missing), (1, 2, 1));
    refused(format!("{HEAD}1,'?'\n"), "`?` is in quotes");
    refused(format!("{HEAD}1,no\n2,yes {{3}}\n"), "line 7: the rows have different weights");
    refused(format!("{HEAD}{{0 1}}, {{0.5}}\n{{0 2}}\n"), "different weights");
    assert_eq!(table(format!("{HEAD}1,no,{{2}}\n2,yes,{{2.0}}\n")).rows(), 2);
}

#[test]
fn arff_faults_name_their_line() {
    for (row, expected) in [
        ("1,maybe", "line 6, column `s`: `maybe` is not a declared level"),
        ("x,no", "line 6, column `a b`"),
        ("1", "line 6: this row has 1 value"),
        ("1,no,2", "line 6: this row has more"),
        ("1,'no", "never closed"),
        ("{2 1}", "index below 2"),
        ("{0 1, 0 2}", "new index"),
        ("", "no rows"),
    ] {
        refused(format!("{HEAD}{row}\n"), expected);
    }
    refused("@relation r\n@attribute bag relational\n", "line 2");
}

#[test]
fn xlsx_has_titles_dates_errors_and_sheets() {
    let book = xlsx(SHEET, &[]);
    let data = table(&book);
    assert_eq!(shown(&data), "seen|dose / 2021-01-01|0.3 / 2021-01-02T12:00:00|#N/A");
    assert_eq!((data.line(0), data.line(1)), (4, 6));
    assert!(data.notes().iter().any(|note| note.to_string().contains("`sheet")));
    for sheet in ["notes", "1"] {
        assert_eq!(shown(&table_with(&book, |o| o.sheet = Some(sheet.into()))), "1 / 7");
    }
    refused_with(&book, |o| o.sheet = Some("3".into()), "`Notes`, `Data`");
}

#[test]
fn a_far_cell_does_not_fill_the_sheet() {
    let far = r#"<row r="1"><c r="A1"><v>1</v></c></row><row r="1048576"><c r="XFD1048576"><v>2</v></c></row>"#;
    let table = table(xlsx(far, &[]));
    assert_eq!((table.rows(), table.line(1)), (2, 1_048_576));
}

#[test]
fn ods() {
    let content = br#"<office:document-content><table:table table:name="S"><table:table-row><table:table-cell
        office:value-type="string"><text:p>dose</text:p></table:table-cell></table:table-row><table:table-row
        table:number-rows-repeated="2"><table:table-cell office:value-type="float"
        office:value="1.5"/></table:table-row><table:table-row><table:table-cell office:value-type="time"
        office:time-value="PT10H30M00S"/></table:table-row></table:table></office:document-content>"#;
    let book = zip(&[
        ("mimetype", b"application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", b"<manifest:manifest/>"),
        ("content.xml", content),
    ]);
    assert_eq!(shown(&table(book)), "dose / 1.5 / 1.5 / 10:30:00");
}

#[test]
fn too_many_sparse_rows_are_refused_before_they_are_filled_out() {
    let header: String = (0..20_000).map(|at| format!("@attribute a{at} real\n")).collect();
    // The first row is faulty, which would be the error if it were read.
    refused(format!("{header}@data\n{{x}}\n{}", "{}\n".repeat(14_000)), "past the limit");
}

#[test]
fn a_percentage_is_read_as_it_is_shown() {
    let row = r#"<row r="1"><c r="A1" s="2"><v>0.55</v></c><c r="B1"><v>0.55</v></c><c r="C1" s="2"><v>0.12345</v></c></row>"#;
    assert_eq!(shown(&table(xlsx(row, &[]))), "1|2|3 / 55%|0.55|12.3450%");
    let cell = |kind, more| {
        format!(r#"<table:table-cell office:value-type="{kind}" office:value="0.07" {more}/>"#)
    };
    let cells = cell("percentage", r#"table:number-columns-repeated="2""#) + &cell("float", "");
    let content = format!(
        r#"<office:document-content><table:table table:name="a"><table:table-row table:number-rows-repeated="2">{cells}</table:table-row></table:table></office:document-content>"#
    );
    let book = zip(&[
        ("mimetype", b"application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", b"<manifest:manifest/>"),
        ("content.xml", content.as_bytes()),
    ]);
    assert_eq!(shown(&table(book)), "1|2|3 / 7%|7%|0.07 / 7%|7%|0.07");
}
