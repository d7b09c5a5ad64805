//! gzip, zip, files that are not data, and limits.

use std::io::Read;

use super::*;
use crate::read::source::failure;

#[test]
fn gzip_members_are_joined_and_checked() {
    let joined = [gzip(b"a,b\n1,2\n"), gzip(b"3,4\n")].concat();
    assert_eq!(shown(&table(&joined)), "a|b / 1|2 / 3|4");
    refused(&joined[..joined.len() - 3], "damaged or cut short");
    let mut flipped = joined.clone();
    flipped[joined.len() - 6] ^= 1;
    refused(flipped, "damaged or cut short");
    refused(gzip(&gzip(&gzip(&joined))), "times over");
}

#[test]
fn zip_gives_its_largest_table_or_the_member_asked_for() {
    let litter = [b'x'; 99];
    let archive = zip(&[
        ("__MACOSX/d/._big.csv", &litter),
        ("d/README", &litter),
        ("d/small.csv", b"a\n1\n"),
        ("d/big.csv", b"a,b\n1,2\n"),
    ]);
    assert_eq!(shown(&table(&archive)), "a|b / 1|2");
    assert!(table(&archive).notes()[0].to_string().contains("`member"));
    assert_eq!(shown(&table_with(&archive, |o| o.member = Some("small.csv".into()))), "a / 1");
    refused_with(&archive, |o| o.member = Some("other".into()), "`d/small.csv`");
    refused(&archive[..archive.len() / 2], "zip archive cannot be read");
}

#[test]
fn other_files_are_named_for_what_they_are() {
    refused("\n<!DOCTYPE html>\n<html>Not found</html>\n", "HTML");
    refused(gzip(b"<html><body>1,2</body></html>"), "HTML");
    refused("{\n  \"a\": 1\n}\n", "JSON");
    refused("{\"a\": [1, 2]}\n", "more than one value");
    refused(b"\x01\x02\x03\x04\x05\x06", "neither text");
    refused("", "empty");
    refused("\n\n", "no rows");
    assert!(read_bytes("x.npy", b"404: Not Found", &ReadOptions::default()).is_err());
}

#[test]
fn a_decompression_bomb_stops_at_the_limit() {
    let bomb = gzip(&gzip(&vec![b'1'; 4 << 20]).repeat(100));
    let mut source = Source::new("data", &bomb[..]).unwrap();
    let error = failure(std::io::copy(source.by_ref(), &mut std::io::sink()).unwrap_err());
    assert!(error.to_string().contains("more than 256 MiB"), "{error}");
    refused(&bomb, "line 1: the line is longer than the limit");
}

#[test]
fn too_many_columns_are_refused() {
    let comma = |o: &mut ReadOptions| o.separator = Some(crate::read::Separator::Byte(b','));
    refused_with(",".repeat(crate::base::limits::COLUMNS + 9) + "1", comma, "columns, the limit");
}

#[test]
fn a_gzip_file_past_the_limit_is_refused_before_it_is_parsed() {
    let folder = tempfile::tempdir().unwrap();
    let (path, member) = (folder.path().join("data"), gzip(&vec![b'\n'; 1 << 22]));
    // Only the last member states a size, so one that claims too much is put there.
    let mut bytes = [gzip(b"a,b\n1,2\n3\n"), member.repeat(70)].concat();
    let end = bytes.len();
    bytes[end - 4..].fill(0xff);
    std::fs::write(&path, bytes).unwrap();
    let error = crate::read::read(&path, &ReadOptions::default()).unwrap_err().to_string();
    assert!(error.contains("unpacks to more than 256 MiB"), "{error}");
}

#[test]
fn statistics_packages_and_models_are_named_with_a_remedy() {
    let sas = [&[0; 12][..], b"\xc2\xea\x81\x60\xb3\x14\x11\xcf\xbd\x92\x08\0"].concat();
    let portable = format!("{}ASCII SPSS PORT FILE{}\r\n", "0".repeat(40), " ".repeat(20));
    for (start, expected) in [
        (&b"<stata_dta><header><release>118"[..], "Stata file; save it as CSV"),
        (b"\x72\x02\x01\0\x03\0", "Stata file"),
        (b"\x6e\x01\x01\0\0\x03", "Stata file"),
        (&sas, "SAS file; save it as CSV"),
        (b"HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!", "SAS file"),
        (b"HEADER RECORD*******LIBV8   HEADER RECORD!!!!!!!", "SAS file"),
        (b"$FL2@(#) SPSS DATA FILE", "SPSS file; save it as CSV"),
        (b"$FL3@(#) SPSS DATA FILE", "SPSS file"),
        (portable.as_bytes(), "SPSS file"),
        (b"X\n\0\0\0\x03", "R data file"),
        (b"\x89NRBM\r\n\x1a\x01\0\0\0", "a model, not data"),
    ] {
        refused(start, expected);
        refused(gzip(start), expected);
    }
}

#[test]
fn zeros_may_pad_gzip_members() {
    let padded = [gzip(b"a,b\n1,2\n"), vec![0; 70_000], gzip(b"3,4\n"), vec![0; 3]].concat();
    assert_eq!(shown(&table(&padded)), "a|b / 1|2 / 3|4");
    refused([&padded[..], b"5,6\n"].concat(), "damaged or cut short");
}

#[test]
fn a_zip_is_read_or_refused_by_its_method() {
    // Without long matches, a deflate stream is a deflate64 stream too.
    let marked = |field: usize, value: u8| {
        let mut archive = zip(&[("a.csv", b"a,b\n1,2\n")]);
        let directory = archive.windows(4).position(|found| found == b"PK\x01\x02").unwrap();
        (archive[field], archive[directory + 2 + field]) = (value, value);
        archive
    };
    let (flags, method) = (6, 8);
    assert_eq!(shown(&table(marked(method, 9))), "a|b / 1|2");
    refused(marked(method, 12), "compressed with Bzip2");
    refused(marked(method, 14), "compressed with Lzma");
    refused(marked(flags, 1), "has a password");
}

/// The file is nearly all a hole, which takes no room on a Unix disk.
#[cfg(unix)]
#[test]
fn a_zip_file_of_any_size_is_read_in_place() {
    use std::io::{Seek, SeekFrom};
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(b"PK\x03\x04").unwrap();
    file.seek(SeekFrom::Start(5 << 30)).unwrap();
    let mut writer = zip::ZipWriter::new(file.as_file());
    writer.start_file("a.csv", zip::write::SimpleFileOptions::default()).unwrap();
    writer.write_all(b"a,b\n1,2\n").unwrap();
    writer.finish().unwrap();
    let input = crate::read::read(file.path(), &ReadOptions::default()).unwrap();
    assert!(matches!(input, Input::Table(table) if shown(&table) == "a|b / 1|2"));
}

#[test]
fn svmlight_with_several_labels_is_refused_by_name() {
    for rows in ["1,3 2:1\n", "1, 3 2:1 4:1\n", "2 1:1\n0,2\t1:1 3:1\n", " 1:1 2:1\n1,3 2:1\n"] {
        refused(rows, "svmlight row has several labels");
    }
    assert_eq!(table("1, 3, 10:30\n2, 4, 11:30\n").columns().len(), 3);
}
