//! A row is judged by its shape.

use super::*;

const ROWS: &str = "id,age,ward,dose\nP1,61,north,1.5\nP2,47,south,2\nP3,55,north,3\n";

fn ids(table: &Table) -> String {
    Vec::from_iter((0..table.rows()).map(|row| table.columns()[0].text(row))).join("|")
}

#[test]
fn notes_under_a_table_are_no_rows() {
    for notes in [
        "\nCollected on two wards\nChecked by the office\n",
        ",,,\nDraft,,,\n,,,\n",
        "Source: ward records,,,\n",
        "* doses in mg\n",
        "\nCollected in spring, on two wards, by nurses, twice\n",
        ",,,\nExported:,2024-01-31,,\nn = 3,,,\n",
        ",,,\n,Ages are at admission,,\n",
        "Total,163,,6.5\nMean,54.3,,2.2\nSD,7,,0.8\n\nNotes:\n1 = yes\n",
    ] {
        let table = table(format!("{ROWS}{notes}"));
        assert_eq!(ids(&table), "P1|P2|P3", "{notes:?}");
        assert_note(&table, "left out");
    }
}

#[test]
fn a_last_row_with_little_in_it_is_still_a_row() {
    for row in ["P4,,,", "\nP4,,,", ",70,,", ",,east,", "P4,not measured,,", "unknown,70,,"] {
        assert_eq!(table(format!("{ROWS}{row}\n")).rows(), 4, "{row:?}");
    }
    assert_eq!(table("name,age\nAnn,4\nBob,5\nMax,6\n").rows(), 3);
    assert_eq!(
        table("y,text\n1,no pain at all\n0,brief\n,a much longer note than any above\n").rows(),
        3
    );
    refused(format!("{ROWS}P4,70\n"), "line 5: this row has 2");
    refused(format!("{ROWS}A note in the middle\nP4,70,north,1\n"), "line 5: this row has 1");
}

#[test]
fn a_full_row_may_have_an_id_that_starts_with_a_hash() {
    for id in ["#4", "# 4", "##4", "# P4", "#N/A"] {
        assert_eq!(ids(&table(format!("{ROWS}{id},70,south,1\n"))), format!("P1|P2|P3|{id}"));
    }
    assert_eq!(ids(&table("case;age\n# 1;61\n# 2;47\n")), "# 1|# 2");
    assert_eq!(ids(&table("id,age\n1,61\n# 2,47\n3,55\n")), "1|# 2|3");
    for comment in ["# one, two, three, four", "# checked,,,", "#checked,,,", "#no commas", "#"] {
        assert_eq!(ids(&table(ROWS.replace("P2", &format!("{comment}\nP2")))), "P1|P2|P3");
    }
    // Where the first column is a measurement, the row was commented out.
    assert_eq!(ids(&table("age,dose\n61,1\n# 47,2\n55,3\n")), "61|55");
}

#[test]
fn a_blank_row_is_answered_and_an_empty_line_is_not() {
    let rows = |text: &str, width| {
        let answering = |o: &mut ReadOptions| (o.blank_rows, o.width) = (Some(true), Some(width));
        ids(&table_with(text, answering))
    };
    assert_eq!(rows("a,b\n,\n1,2\n\n,\n,\n3,4\n,\n\n", 2), "|1|||3|");
    assert_eq!(rows("a\tb\n1\t2\n\t\n3\t4\n", 2), "1||3");
    assert_eq!(rows("id,a,b\n1,1,2\n,,\n2,3,4\n,,\n,,\n", 2), "1||2");
    assert_eq!(rows("a,b\n1,2\n,\nChecked by the office,\n", 2), "1");
    assert_eq!(ids(&table("a,b\n1,2\n,\n3,4\n")), "1|3");

    let row = |at: u32, cell: &str| {
        format!(r#"<row r="{at}"><c r="A{at}"{cell}<c r="B{at}"{cell}</row>"#)
    };
    let cells = [(1, "><v>1</v></c>"), (2, "/>"), (4, "><v>4</v></c>"), (6, "><v>6</v></c>")];
    let sheet = xlsx(&cells.map(|(at, cell)| row(at, cell)).concat(), &[]);
    assert_eq!(ids(&table_with(sheet, |o| o.blank_rows = Some(true))), "1||4|6");
}

#[test]
fn a_cell_far_to_one_side_is_no_column() {
    let row = |at: u32| {
        let far = if at == 7 { r#"<c r="XFC7"><v>9</v></c>"# } else { "" };
        format!(r#"<row r="{at}"><c r="A{at}"><v>{at}</v></c><c r="C{at}"><v>1</v></c>{far}</row>"#)
    };
    // With every empty cell, these rows would be past the limit.
    let table = table(xlsx(&String::from_iter((1..=20_000).map(row)), &[]));
    assert_eq!((table.rows(), table.columns().len()), (20_000, 3));
    assert!(table.notes()[1].to_string().ends_with("the first in row 7, column 16383"));
}

#[test]
fn a_zip_is_refused_by_the_size_that_it_states() {
    for (path, content) in [("a.csv", "a,b\n1,2\n3\n"), ("xl/workbook.xml", ""), ("a/1.png", "")] {
        let mut bytes = zip(&[(path, content.as_bytes())]);
        let entry = bytes.windows(4).rposition(|start| start == b"PK\x01\x02").unwrap();
        bytes[entry + 24..][..4].copy_from_slice(&(1_u32 << 30).to_le_bytes());
        refused(bytes, "it unpacks to more than 256 MiB");
    }
}
