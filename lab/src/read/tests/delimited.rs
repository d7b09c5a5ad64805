use super::*;
use crate::read::Separator;
use crate::table::{DecimalMark, Parsed};

const CLEAN: &str = "age,ward,dose\n61,Süd,1.5\n47,Nord,2\n55,Süd,?\n";
const CELLS: &str = "age|ward|dose / 61|Süd|1.5 / 47|Nord|2 / 55|Süd|?";

#[test]
fn however_it_was_saved_it_reads_as_the_clean_file() {
    for text in [
        CLEAN.to_owned(),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\r\r\n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', ",\n").replacen(",\n", "\n", 1),
        CLEAN.replacen('\n', ",\n", 1),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " | "),
        CLEAN.replace(',', ", "),
        CLEAN.replace(',', "   "),
        CLEAN.replace("Süd", "\"Süd\"").replace("61", "=\"61\""),
        CLEAN.replace("47", "\n,,\n# it's \"odd, this\n47"),
        CLEAN.replace("47", "age,ward,dose\n47"),
        CLEAN.replace("61", "-----,-----,-----\n61"),
        CLEAN.replace("61", "years,,mg/kg\n61"),
        format!("\u{feff}{CLEAN}\x1a"),
        format!("sep=:\n{}", CLEAN.replace(',', ":")),
        format!("Ward list\nExported, 2024\n\n{CLEAN}"),
        format!("Ward list,,\nExported:,2024-01-01,\n,,\n{CLEAN}"),
        format!("Ward list\nof the\nsouth\nand north\nwings\n{CLEAN}"),
        CLEAN.replace("61", "-,,-\n61"),
        format!("Patient,,Drug\n{CLEAN}"),
        format!("# made by hand\n{CLEAN}"),
        format!("# {CLEAN}"),
        format!("{CLEAN}Total,,3.5\n"),
    ] {
        assert_eq!(shown(&table(&text)), CELLS, "{text:?}");
    }
}

#[test]
fn encodings() {
    let little = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let big = |text: &str| text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>();
    let marked = format!("\u{feff}{CLEAN}");
    let legacy = encoding_rs::WINDOWS_1252.encode(CLEAN).0.into_owned();
    for bytes in [little(&marked), big(&marked), legacy.clone()] {
        assert_eq!(shown(&table(bytes)), CELLS);
    }
    for (bytes, name) in [(little(CLEAN), "utf-16le"), (big(CLEAN), "utf-16be")] {
        assert_eq!(shown(&table_with(&bytes, |o| o.encoding = Some(name.into()))), CELLS);
        refused(bytes, "`encoding = utf-16le`");
    }
    assert!(table(&legacy).notes()[0].to_string().contains("`encoding"));
    refused_with(&legacy, |o| o.encoding = Some("utf-8".into()), "line 2: this line is not valid");
    let polish = table_with(b"city,n\n\xa3\xf3d\x9f,1\n", |o| o.encoding = Some("cp1250".into()));
    assert_eq!(shown(&polish), "city|n / Łódź|1");
}

#[test]
fn an_encoding_is_guessed_however_late_it_shows() {
    for (cell, encoding) in [
        ("µg/l µl µm", encoding_rs::WINDOWS_1252),
        ("±2 naïve", encoding_rs::WINDOWS_1252),
        ("£5", encoding_rs::WINDOWS_1252),
        ("5\u{a0}€", encoding_rs::WINDOWS_1252),
        ("боль в груди", encoding_rs::WINDOWS_1251),
        ("発熱があります", encoding_rs::SHIFT_JIS),
        ("発熱があります", encoding_rs::UTF_8),
    ] {
        let text = format!("a,b\n{}{}", "1,x\n".repeat(20_000), format!("2,{cell}\n").repeat(5000));
        assert_eq!(table(encoding.encode(&text).0).columns()[1].text(24_999), cell);
        assert_eq!(crate::read::decode(&encoding.encode(cell).0), cell);
    }
}

#[test]
fn headers() {
    for (text, cells) in [
        ("1,2\n3,4\n", "1|2 / 1|2 / 3|4"),
        ("5,F\n", "1|2 / 5|F"),
        ("7\n", "1 / 7"),
        ("0,1,2\n3,4,5\n", "1|2|3 / 0|1|2 / 3|4|5"),
        ("0,1,2\n0.5,0.1,0.2\n", "0|1|2 / 0.5|0.1|0.2"),
        (",0,1\n0,5,6\n1,7,8\n", "_1|0|1 / 0|5|6 / 1|7|8"),
        (",a\n0,5\n1,7\n", "1|a / 0|5 / 1|7"),
        ("\"a\" \"b\"\n\"1\" 5 6\n\"2\" 7 8\n", "1|a|b / 1|5|6 / 2|7|8"),
        ("a,a,,a_2\n1,2,3,4\n", "a|a_3|3|a_2 / 1|2|3|4"),
        ("Na,K\n140,4\n", "Na|K / 140|4"),
        ("town,2019,2020\nUlm,5,6\n", "town|2019|2020 / Ulm|5|6"),
        ("F,yes\nM,no\nF,no\nM,yes\n", "1|2 / F|yes / M|no / F|no / M|yes"),
        ("?,?,3\n1,2,3\n", "1|2|3 / ?|?|3 / 1|2|3"),
        ("Ann,,\nBob,1,2\nCy,3,4\n", "1|2|3 / Ann|| / Bob|1|2 / Cy|3|4"),
        ("#,age\n1,50\n#2,60\n", "#|age / 1|50 / #2|60"),
        ("name\nAnn Lee\nBob Ray\n", "name / Ann Lee / Bob Ray"),
        ("weight\n71,5\n66,2\n", "weight / 71,5 / 66,2"),
        ("1,5;2,5\n3,5;4\n", "1|2 / 1,5|2,5 / 3,5|4"),
        ("Site,North\nBy,Lab\n\na,b\n1,2\n3,4\n", "a|b / 1|2 / 3|4"),
        ("who,age\nAnn,1\n\nBob,lost\nCy,3\n", "who|age / Ann|1 / Bob|lost / Cy|3"),
        ("op,n\nTotal,1\nPart,2\nTotal,3\n", "op|n / Total|1 / Part|2 / Total|3"),
    ] {
        assert_eq!(shown(&table(text)), cells, "{text:?}");
    }
}

#[test]
fn a_models_names_settle_a_tiny_file() {
    let hint = |o: &mut ReadOptions| o.column_hint = Some(vec!["sex".into(), "ward".into()]);
    assert_eq!(shown(&table_with("F,A\n", hint)), "1|2 / F|A");
    assert_eq!(shown(&table_with("Ward,Sex\nA,F\n", hint)), "Ward|Sex / A|F");
    let numbered =
        |o: &mut ReadOptions| o.column_hint = Some(["1", "2", "3"].map(Into::into).into());
    assert_eq!(shown(&table_with("1,2,\n", numbered)), "1|2|3 / 1|2|");
}

#[test]
fn guesses_are_recorded_and_can_be_overridden() {
    let settings: Vec<_> =
        table(CLEAN).dialect().iter().map(|g| format!("{}={}", g.setting, g.value)).collect();
    assert_eq!(
        settings.join(" "),
        "format=csv encoding=UTF-8 separator=comma skip-rows=0 header=yes decimal=point"
    );
    assert_eq!(table_with(CLEAN, |o| o.header = Some(false)).rows(), 4);
    assert_eq!(shown(&table_with("5,6\n7,8\n", |o| o.header = Some(true))), "5|6 / 7|8");
    assert_eq!(shown(&table_with("x,y\na,b\n1,2\n", |o| o.skip_rows = Some(1))), "a|b / 1|2");
    let colon = |o: &mut ReadOptions| o.separator = Some(Separator::Byte(b':'));
    assert_eq!(shown(&table_with("a:b\n1:2\n", colon)), "a|b / 1|2");
}

#[test]
fn a_second_header_is_refused_until_it_is_settled() {
    let text = "a,b\nweight,sex\n70,F\n80,F\n";
    refused(text, "line 2: this row has only words, above numbers; pass `skip_rows = 1`");
    assert_eq!(table_with(text, |o| o.header = Some(true)).rows(), 3);
    assert_eq!(table_with(text, |o| o.skip_rows = Some(1)).rows(), 2);
    assert_eq!(table("id,a,b\nP1,unknown,pending\nP2,1,2\nP3,3,4\n").rows(), 3);
}

#[test]
fn a_header_that_could_be_data_is_settled_by_a_name_and_not_by_a_number() {
    let table = table("who,note\nAnn,well\nBob,sick\n");
    assert_eq!((table.find("note").unwrap(), table.notes().len()), (1, 0));
    assert!(table.find("2").unwrap_err().to_string().contains("`header = false`"));
}

#[test]
fn quotes() {
    let quoted = table("n,note\n1,\"a, \"\"b\"\"\r\nc\"\n\n2,5'3\" tall\n3,\"Hi\" he said\n");
    assert_eq!(shown(&quoted), "n|note / 1|a, \"b\"\nc / 2|5'3\" tall / 3|\"Hi\" he said");
    assert_eq!([0, 1, 2].map(|row| quoted.line(row)), [2, 5, 6]);
    assert_eq!(shown(&table("1\t\"open\n2\tshut\"\n")), "1|2 / 1|\"open / 2|shut\"");
    let broken = table("id\tnote\ty\n1\t\"a\nb\"\t5\n2\tc\t6\n");
    assert_eq!(shown(&broken), "id|note|y / 1|a\nb|5 / 2|c|6");
    refused("a,b\n1,\"open\n2,x\n", "line 2: a quoted cell");
    refused("a,b\n1,\"open\n2,\"x\"\n", "line 2: a quoted cell");
}

#[test]
fn grades_are_not_rules_and_times_are_not_pairs() {
    assert_eq!(table("protein,glucose\n+,-\n-,++++\n++,+\n").rows(), 3);
    let stay = "P1,2020-01-01 10:30,2020-01-02 11:30,5\n";
    assert_eq!(table_with(stay.repeat(3), |o| o.header = Some(false)).columns().len(), 4);
}

#[test]
fn a_database_footer_is_left_out_and_accents_are_composed() {
    let export = table(
        "ward,n\nMe\u{301}decine,1\nB,2\n\n(2 rows affected)\n\nCompletion time: 2026-01-02\n",
    );
    assert_eq!(shown(&export), "ward|n / M\u{e9}decine|1 / B|2");
}

#[test]
fn a_ragged_row_is_an_error_with_its_line() {
    refused("a,b,c\n1,2,3\n4,5\n6,7,8\n", "line 3: this row has 2");
    refused("a,b\n1,2\n3,4,5\n6,7\n", "line 3: this row has 3");
    refused("a,b,c\n1,2,3\n4,5\n6,7\n8,9\n", "line 3: this row has 2");
    refused("1,2\n3,4,5\n6,7,8\n", "line 2");
    refused("a,b,c\n1,2\n", "line 2");
    refused("a,b\n5,2,3\n4,5,6\n", "line 2");
    refused("a,b\n", "no row of data");
    refused(format!("1,2,\n{}7,8\n", "4,5,6\n".repeat(300)), "line 302");
    refused("who,age\nAnn,1\nLee, Bob,\nCy,3\n", "line 3: this row has one separator too many");
    refused(format!("a,b\n{}1,234,\n", "5,\n6,7\n".repeat(20)), "line 42: this row has one");
    assert_eq!(shown(&table("a,b\n1,2\n3,4,\n5,6\n")), "a|b / 1|2 / 3|4 / 5|6");
}

#[test]
fn an_ambiguous_number_is_settled_by_the_file_or_refused() {
    let first = |table: &Table| table.to_matrix(&[0]).map(|_| table.parse_column(0)[0]);
    for (text, value) in [
        ("a;b\n1.234;0,5\n", Some(1234.0)),
        ("a;b\n1,234;0,5\n", Some(1.234)),
        ("a\tb\n1,234\t0.5\n", Some(1234.0)),
        ("a,b\n1.234,5\n", Some(1.234)),
        ("a;b\n1.234;5\n1.234,5;6\n", Some(1234.0)),
        ("a;b;c\n1.234;0,5;250.83\n2;1;V57\n", Some(1234.0)),
        ("a\tb\n1,234\t5\n950\t6\n800\t7\n", Some(1234.0)),
        ("a;b\n1.234;5\n950;6\n800;7\n", Some(1234.0)),
        ("a\tb\n1.234\t5\n0.5\t6\n0.7\t6\n2,5\t7\n", Some(1.234)),
        ("a\tb\n1,234\t5\n0.5\t6\n0.7\t6\n2,5\t7\n", None),
        ("a;b\n1,234;5\n", None),
        ("a;b\n1.234;5\n", None),
        ("a\tb\n1,234\t5\n", None),
    ] {
        let table = table(text);
        assert!(table.notes().is_empty());
        match first(&table) {
            Ok(found) => assert_eq!(Some(found), value.map(Parsed::Number), "{text:?}"),
            Err(error) => assert!(
                value.is_none() && error.to_string().contains("`decimal = comma`"),
                "{text:?}"
            ),
        }
    }
    let told = table_with("a;b\n1.234;5\n", |o| o.decimal = Some(DecimalMark::Comma));
    assert_eq!(first(&told).unwrap(), Parsed::Number(1234.0));
}

#[test]
fn none_is_a_value_and_missing_tokens_can_be_set() {
    let text = "a1c\nNone\n>8\n?\n\"\"\n";
    let parsed = |table: Table| table.parse_column(0);
    use Parsed::{Bounded, Missing, Text};
    assert_eq!(parsed(table(text)), [Text, Bounded(8.0), Missing, Missing]);
    let told = table_with(text, |o| o.missing = Some(vec!["none".into()]));
    assert_eq!(parsed(told), [Missing, Bounded(8.0), Text, Missing]);
}
