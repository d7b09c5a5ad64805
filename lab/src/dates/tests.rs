use super::*;

fn read(cells: &[&str], order: Option<DateOrder>) -> std::result::Result<Vec<String>, String> {
    let dates =
        column((2..).zip(cells.iter().copied()), order).map_err(|error| error.to_string())?;
    Ok(dates.days.into_iter().map(|day| day.map(iso).unwrap_or_default()).collect())
}

#[test]
fn common_spellings_agree() {
    let spellings = "2020-01-31| 2020/1/31 |2020.01.31|2020-01-31T23:59:59Z|2020-01-31 23:30:00.123456-05:00|\
        2020-01-31 09:00 UTC|31/01/2020|1/31/2020 9:05 PM|31.1.2020|31. 1. 2020 10.30|31-01-2020|31/01/20|1/31/20|\
        31-Jan-20|31JAN2020:10:00:00|31JAN20:10:00:00|31-JAN-20 10.00.00.000000 AM|January 31st, 2020|\
        Friday, 31 January 2020|Fri, 31 Jan 2020 10:00:00 +0100|Fri Jan 31 10:00:00 UTC 2020|31. Januar 2020|\
        31 janv. 2020|31 de enero de 2020|2020-Jan-31|2020年1月31日|20200131|20200131.0|20200131T101500Z|\
        202001311015|20200131101500+0100|43861|43861.99|43861,5";
    for text in spellings.split('|') {
        assert_eq!(day(text, None).map_err(|error| error.to_string()), Ok(18_292), "{text}");
        assert_eq!(read(&[text], None).unwrap(), ["2020-01-31"]);
    }
}

#[test]
fn other_things_are_not_dates() {
    let texts = "2020|2020-01|Jan 2020|2021-02-29|2020-13-01|31/31/2020|12|-43861|200131|31132020|1580428800|soon|\
        10:11:12|Jan 5 10:30|13/1 10:30|1.2.3|2020-01-31 to 2020-02-03|13/01/2020 - 14/01/2020|5 jui 2020|é|\
        0001-01-01|31/02/20";
    for text in texts.split('|') {
        assert!(read(&[text], None).is_err_and(|error| error.starts_with("line 2")), "{text}");
        assert!(day(text, None).is_err(), "{text}");
    }
}

#[test]
fn the_whole_column_settles_the_order() {
    assert_eq!(
        read(&["01/02/2020", "", "13/02/2020"], None).unwrap(),
        ["2020-02-01", "", "2020-02-13"]
    );
    assert_eq!(read(&["01/02/2020", "02/13/2020"], None).unwrap(), ["2020-01-02", "2020-02-13"]);
    assert_eq!(read(&["01/01/2020", "2020-03-04"], None).unwrap(), ["2020-01-01", "2020-03-04"]);
    assert_eq!(read(&["01/02/03", "98/02/03"], None).unwrap(), ["2001-02-03", "1998-02-03"]);
    assert_eq!(read(&["01/02/2020"], Some(DateOrder::Mdy)).unwrap(), ["2020-01-02"]);
}

#[test]
fn doubt_and_conflict_are_errors() {
    let doubt = read(&["01/01/2020", "01/02/2020"], None).unwrap_err();
    assert_eq!(
        doubt,
        "line 3: \"01/02/2020\" may be 2020-02-01 or 2020-01-02; say which with `date_order = dmy|mdy`"
    );
    assert!(read(&["20-01-31"], None).unwrap_err().contains("dmy|ymd"));
    for mixed in [["13/02/2020", "02/13/2020"], ["13/02/20", "02/13/20"]] {
        assert!(read(&mixed, None).unwrap_err().contains("different orders"));
    }
    assert!(
        read(&["02/13/2020"], Some(DateOrder::Dmy)).unwrap_err().contains("`date_order = dmy`")
    );
}

#[test]
fn conventions_are_noted() {
    let dates = column((1..).zip(["31/12/68", "01/01/69", "25569", "3654"]), None).unwrap();
    let days: Vec<String> = dates.days.iter().flatten().map(|&day| iso(day)).collect();
    assert_eq!(days, ["2068-12-31", "1969-01-01", "1970-01-01", "1910-01-01"]);
    assert_eq!((dates.two_digit_years, dates.notes.len()), (true, 2));
}

#[test]
fn months_follow_the_calendar() {
    let start = day("2020-01-31", None).unwrap();
    assert_eq!(
        [1, 13, -2].map(|months| iso(add_months(start, months))),
        ["2020-02-29", "2021-02-28", "2019-11-30"]
    );
}
