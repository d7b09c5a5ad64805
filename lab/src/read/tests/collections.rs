//! Folders and archives of images or documents.

use super::*;
use crate::base::ImageShape;
use crate::read::{images, read_explained};

type Files<'a> = [(&'a str, &'a [u8])];

fn tar(files: &Files) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (path, bytes) in files.iter().rev() {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, format!("top/{path}"), *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

/// The files read as a folder, a tar, a gzipped tar and a zip.
fn every_way(files: &Files, options: &ReadOptions) -> [Result<Reading>; 4] {
    let folder = tempfile::tempdir().unwrap();
    for (path, bytes) in files {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    let [tar, gzipped, zip] =
        [tar(files), gzip(&tar(files)), zip(files)].map(|archive| explained(&archive, options));
    [read_explained(folder.path(), options), tar, gzipped, zip]
}

fn matrix_of(reading: Result<Reading>) -> Matrix {
    let Input::Matrix(matrix) = reading.unwrap().input else { panic!("not a matrix") };
    matrix
}

/// A PNG of one line.
fn png(width: u32, colour: png::ColorType, depth: png::BitDepth, samples: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, 1);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    bytes
}

#[test]
fn images_come_in_natural_order_however_they_are_packed() {
    let files: &Files = &[
        ("s10/1.pgm", b"P5 2 1 255\n\n "),
        ("s2/10.PGM", b"P5\n# note\n2 1\n255\n#\x01"),
        ("s2/9.pgm", b"P2 2 1 15 0 15\n"),
        ("s2/._9.pgm", b"litter"),
        ("__MACOSX/s2/9.pgm", b"litter"),
        ("README", b"faces"),
    ];
    for reading in every_way(files, &ReadOptions::default()) {
        assert!(reading.as_ref().unwrap().notes[0].to_string().starts_with("skipped 3 "));
        let faces = matrix_of(reading);
        assert_eq!(faces.storage, Storage::Bytes(vec![0, 255, b'#', 1, b'\n', b' ']));
        assert_eq!(faces.labels.unwrap(), ["s2", "s2", "s10"]);
        assert_eq!(faces.image, Some(ImageShape { width: 2, height: 1 }));
    }
}

#[test]
fn mixed_sizes_need_resizing() {
    let files: &Files = &[("a.pgm", b"P5 1 1 255\n\x07"), ("b.pgm", b"P5 2 1 255\n\x10\x20")];
    for refusal in every_way(files, &ReadOptions::default()) {
        let refusal = refusal.unwrap_err().to_string();
        assert!(refusal.contains("`a.pgm` is 1x1 but `b.pgm` is 2x1; bring"), "{refusal}");
        assert!(refusal.contains("`resize"), "{refusal}");
    }
    let options = ReadOptions { resize: Some("1x1".parse().unwrap()), ..ReadOptions::default() };
    for small in every_way(files, &options).map(matrix_of) {
        assert_eq!((small.storage, small.labels), (Storage::Bytes(vec![7, 0x18]), None));
    }
    assert!(["0x4", "4", "99999x99999"].iter().all(|text| text.parse::<ImageShape>().is_err()));
}

#[test]
fn colour_depth_and_transparency_become_grey() {
    use png::{BitDepth::*, ColorType::*};
    for (file, grey) in [
        (&png(3, Rgba, Eight, &[255, 0, 0, 255, 9, 9, 9, 255, 0, 0, 0, 0])[..], &[76, 9, 255][..]),
        (&png(2, Rgba, Eight, &[255, 255, 255, 200, 255, 255, 255, 0]), &[200, 0]),
        (b"P1 3 1 10 1", &[0, 255, 0]),
        (b"P4 2 2\n\x80\x40", &[0, 255, 255, 0]),
        (b"P3 1 1 1 1 0 0", &[76]),
        (b"P6 1 1 255\n\xff\0\0", &[76]),
    ] {
        assert_eq!(matrix(file).storage, Storage::Bytes(grey.to_vec()));
    }
    for (file, levels) in [
        (&png(2, Grayscale, Sixteen, &[255, 255, 10, 11])[..], &[65535.0, 2571.0][..]),
        (b"P5 1 1 4095\n\x0f\xff", &[65535.0]),
        (b"P2 2 1 1000 1000 200", &[65535.0, 13107.0]),
    ] {
        assert_eq!(matrix(file).storage, Storage::Floats(levels.to_vec()));
    }
}

#[test]
fn a_photograph_is_turned_upright_and_must_be_whole() {
    // 16x8 pixels, black on the left and white on the right, with EXIF orientation 6.
    let bytes = include_bytes!("../../../fixtures/turned.jpg");
    let upright = matrix(bytes);
    assert_eq!((upright.rows, upright.image), (1, Some(ImageShape { width: 8, height: 16 })));
    assert!(
        matches!(upright.storage, Storage::Bytes(pixels) if pixels[7] < 5 && pixels[120] > 250)
    );
    refused(&bytes[..bytes.len() - 4], "cut short");
}

#[test]
fn damage_and_false_headers_are_refused() {
    refused(b"P5 60000 60000 255\nx", "limit");
    refused(b"P5 4000 4000 255\nx", "cut short");
    for refusal in
        every_way(&[("a.pgm", b"P5 1 1 255\nx"), ("b.png", b"<html>")], &ReadOptions::default())
    {
        assert!(refusal.unwrap_err().to_string().contains("b.png"));
    }
    let whole = tar(&[("a.txt", b"one"), ("b.txt", b"two")]);
    for length in [514, 1024, 1100, 1538] {
        refused(&whole[..length], "cut short");
    }
    assert!(!images::is_image(b"P1 34 120\nP2 51 140\n"));
}

#[test]
fn documents_read_alike_in_any_common_encoding() {
    let files: &Files = &[
        ("a/1.txt", "café\nau lait".as_bytes()),
        ("a/2.txt", b"\xef\xbb\xbfcaf\xc3\xa9\r\nau lait"),
        ("b/3", b"caf\xe9\nau lait"),
        ("b/4.txt", b"\xff\xfec\0a\0f\0\xe9\0\n\0a\0u\0 \0l\0a\0i\0t\0"),
        ("b/5.txt", b"\xfe\xff\0c\0a\0f\0\xe9\0\n\0a\0u\0 \0l\0a\0i\0t"),
        ("b/core", b"\0\0\0\0"),
    ];
    for reading in every_way(files, &ReadOptions::default()) {
        let Input::Table(table) = reading.unwrap().input else { panic!("not a table") };
        let rows = ["a/1.txt|a", "a/2.txt|a", "b/3|b", "b/4.txt|b", "b/5.txt|b"];
        let rows = rows.map(|row| format!(" / {row}|café\nau lait")).concat();
        assert_eq!(shown(&table), format!("file|label|text{rows}"));
        assert!(table.is_corpus() && table.notes().len() == 2);
    }
}

#[test]
#[ignore = "needs NRBM_DATA"]
fn both_face_archives_match_their_raw_bytes() {
    let folder = data_path("faces");
    // The sums weight each file's last width x height bytes by its row, from 1.
    for (name, rows, width, height, sum) in [
        ("orl_faces.tar.gz", 400, 92, 112, 90_589_067_268),
        ("cbcl_train_faces.tar.gz", 2429, 19, 19, 145_266_445_401),
    ] {
        let faces = matrix_of(read_explained(&folder.join(name), &ReadOptions::default()));
        assert_eq!((faces.rows, faces.image), (rows, Some(ImageShape { width, height })));
        let label = faces.labels.as_ref().map(|labels| labels[10].as_str());
        assert_eq!(label, (rows == 400).then_some("s2"));
        let Storage::Bytes(pixels) = faces.storage else { panic!("not bytes") };
        let total = |row: &[u8]| row.iter().copied().map(u64::from).sum::<u64>();
        let weighted = (1..).zip(pixels.chunks(faces.columns)).map(|(at, row)| at * total(row));
        assert_eq!(weighted.sum::<u64>(), sum);
    }
}

#[test]
fn a_first_pixel_may_be_the_letter_p() {
    let files: &Files = &[("a/1.pgm", b"P5 2 1 255\nP\x01"), ("a/2.pgm", b"P5 2 1 255\nP1")];
    for reading in every_way(files, &ReadOptions::default()) {
        assert_eq!(matrix_of(reading).storage, Storage::Bytes(b"P\x01P1".to_vec()));
    }
    assert_eq!(matrix(files[0].1).columns, 2);
    table(b"P1 2 1\nP2 5 0\n");
}

#[test]
fn a_zipped_table_is_not_hidden_by_its_notes() {
    let files: &Files =
        &[("data.csv", b"a,b\n1,2\n3,4\n"), ("codebook.txt", b"words"), ("notes.txt", b"more")];
    let [.., zipped] = every_way(files, &ReadOptions::default());
    assert!(matches!(zipped.unwrap().input, Input::Table(table) if !table.is_corpus()));
}

#[test]
fn a_tar_may_have_hard_links_and_the_oldest_headers() {
    for new_header in [tar::Header::new_gnu, tar::Header::new_old] {
        let mut archive = tar::Builder::new(Vec::new());
        for (path, bytes) in [("a/", &b""[..]), ("a/1.pgm", b"P5 2 1 255\n\x01\x02")] {
            let mut header = new_header();
            header.set_size(bytes.len() as u64);
            archive.append_data(&mut header, path, bytes).unwrap();
        }
        let mut link = new_header();
        link.set_entry_type(tar::EntryType::Link);
        link.set_size(0);
        archive.append_link(&mut link, "b/1.pgm", "./a/1.pgm").unwrap();
        let reading = explained(&archive.into_inner().unwrap(), &ReadOptions::default()).unwrap();
        assert_eq!(reading.notes, []);
        let found = matrix_of(Ok(reading));
        assert_eq!(found.storage, Storage::Bytes(vec![1, 2, 1, 2]));
        assert_eq!(found.labels.unwrap(), ["a", "b"]);
    }
}

#[test]
fn tabs_may_part_a_pgm_header() {
    for picture in
        [&b"P5\t2\t1\t255\n\x01\x02"[..], b"P5\t2 1 255\t\x01\x02", b"P2\t2\t1\n255\n1\t2\n"]
    {
        assert_eq!(matrix(picture).storage, Storage::Bytes(vec![1, 2]));
    }
    for rows in [&b"P5\t34\t120\nQ7\t51\t140\n"[..], b"P5\t34\t120\n"] {
        table(rows);
    }
    for reading in every_way(&[("1.pgm", b"P2\t2\t1\t255\t1\t2\n")], &ReadOptions::default()) {
        assert_eq!(matrix_of(reading).storage, Storage::Bytes(vec![1, 2]));
    }
}
