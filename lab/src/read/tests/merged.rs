//! Merged cells.

use super::*;

/// A workbook of rows separated by ` / `, with `|` between their cells.
fn book(text: &str, ranges: &[&str]) -> Vec<u8> {
    let row = |(line, row): (usize, &str)| {
        let cell = |(column, cell): (char, &str)| {
            let kind = if cell.parse::<f64>().is_ok() { "n" } else { "str" };
            format!(r#"<c r="{column}{line}" t="{kind}"><v>{cell}</v></c>"#)
        };
        let cells = ('A'..).zip(row.split('|')).filter(|(_, cell)| !cell.is_empty());
        format!(r#"<row r="{line}">{}</row>"#, cells.map(cell).collect::<String>())
    };
    xlsx(&(1..).zip(text.split(" / ")).map(row).collect::<String>(), ranges)
}

#[test]
fn each_cell_of_a_range_has_its_value() {
    let found = table(book(
        "id|a|b / P1|1|2 / |3|4 / |5| / 7|6|8 / hidden|9|1 / |2|3",
        &["A2:A4", "B4:C4", "A5:A6"],
    ));
    assert_eq!(shown(&found), "id|a|b / P1|1|2 / P1|3|4 / P1|5|5 / 7|6|8 / 7|9|1 / |2|3");
    assert!(found.notes().iter().any(|note| note.to_string().starts_with("2 merged cell(s)")));
}

#[test]
fn titles_groups_and_sections_are_not_data() {
    let clean = "id|high|low|y / P1|120|80|1 / P1|130|85|0";
    for (text, ranges) in [
        ("Ward list / id|high|low|y / P1|120|80|1 / |130|85|0", &["A1:D1", "A3:A4"][..]),
        ("|Pressure / id|high|low|y / P1|120|80|1 / |130|85|0", &["B1:C1", "A3:A4"]),
        (
            "id|Pressure||y / |high|low / P1|120|80|1 / |130|85|0",
            &["A1:A2", "B1:C1", "D1:D2", "A3:A4"],
        ),
        (
            "id|high|low|y / North wing / P1|120|80|1 / |130|85|0 / Checked",
            &["A2:D2", "A3:A4", "A5:D5"],
        ),
        ("id|high||low|y / P1|120||80|1 / |130||85|0", &["B1:C1", "B2:C2", "B3:C3", "A2:A3"]),
    ] {
        assert_eq!(shown(&table(book(text, ranges))), clean, "{text}");
    }
    assert_eq!(
        shown(&table(book("bp||y / 120|80|1 / 130|85|0", &["A1:B1"]))),
        "bp|bp_2|y / 120|80|1 / 130|85|0"
    );
}

#[test]
fn merged_cells_are_filled_before_a_sheet_is_turned() {
    let sheet = book("Study / |s1|s2|s3 / class|ill||well / g|1|2|3", &["A1:D1", "B3:C3"]);
    let turned = table_with(sheet, |o| o.transpose = true);
    assert_eq!(shown(&turned), "sample|class|g / s1|ill|1 / s2|ill|2 / s3|well|3");
}

#[test]
fn a_range_cannot_multiply_text_without_limit() {
    let text = format!("a|b / {}|1 / |2", "x".repeat(30_000));
    refused(book(&text, &["A2:A1000000"]), "past the limit");
}

#[test]
fn ods_spans_are_counted_past_repeats() {
    let cell = |text: &str, more: &str| {
        format!(
            r#"<table:table-cell {more} office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#
        )
    };
    let margin = r#"<table:table-cell table:number-columns-repeated="2"/>"#;
    let row = |cells: [String; 2]| {
        format!("<table:table-row>{margin}{}</table:table-row>", cells.concat())
    };
    let rows = [
        r#"<table:table-row table:number-rows-repeated="3"><table:table-cell/></table:table-row>"#
            .to_owned(),
        row([cell("id", ""), cell("n", "")]),
        row([cell("P1", r#"table:number-rows-spanned="2""#), cell("1", "")]),
        row(["<table:covered-table-cell/>".to_owned(), cell("2", "")]),
        row(["<table:table-cell/>".to_owned(), cell("3", "")]),
        row([cell("P2", r#"table:number-rows-spanned="9""#), cell("4", "")]),
        row([cell("P3", ""), cell("5", "")]),
    ];
    let content = format!(
        r#"<office:document-content><table:table table:name="A">{}</table:table><table:table table:name="B">{}</table:table></office:document-content>"#,
        rows[2],
        rows.concat()
    );
    let book = zip(&[
        ("mimetype", b"application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", b"<manifest:manifest/>"),
        ("content.xml", content.as_bytes()),
    ]);
    assert_eq!(shown(&table(book)), "id|n / P1|1 / P1|2 / |3 / P2|4 / P3|5");
}
