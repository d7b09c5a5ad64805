use super::*;
use crate::base::ImageShape;
use crate::read::{label_file, labels_for};

#[test]
fn idx_plain_gzipped_and_damaged() {
    let file = idx(0x08, &[2, 1, 3], &[1, 2, 3, 4, 5, 255]);
    let plain = matrix(&file);
    assert_eq!(plain.storage, Storage::Bytes(vec![1, 2, 3, 4, 5, 255]));
    assert_eq!((plain.rows, plain.image), (2, Some(ImageShape { width: 3, height: 1 })));
    assert_eq!(matrix(gzip(&file)), plain);
    refused(&file[..file.len() - 1], "promises 6 bytes of data, but 5");
    refused(&file[..9], "cut short");
    refused([&file[..], &[0]].concat(), "more follows");
    refused(idx(0x0e, &[1 << 20, 1 << 12], &[0; 8]), "cut short");
    refused(idx(0x08, &[u32::MAX; 3], &[]), "past the limit");
    refused(idx(0x08, &[0, 4], &[]), "shape");
}

#[test]
fn every_element_type() {
    let minus_two = [
        idx(0x09, &[1], &(-2_i8).to_be_bytes()),
        idx(0x0b, &[1], &(-2_i16).to_be_bytes()),
        idx(0x0c, &[1], &(-2_i32).to_be_bytes()),
        idx(0x0d, &[1], &(-2_f32).to_be_bytes()),
        idx(0x0e, &[1], &(-2_f64).to_be_bytes()),
        npy("<i8", "False", "(1,)", &(-2_i64).to_le_bytes()),
        npy(">i2", "False", "(1,)", &(-2_i16).to_be_bytes()),
        npy("<f2", "False", "(1,)", &[0x00, 0xc0]),
        npy("<f4", "False", "(1,)", &(-2_f32).to_le_bytes()),
        npy(">f8", "False", "(1,)", &(-2_f64).to_be_bytes()),
    ];
    for file in minus_two {
        assert_eq!(matrix(file).storage, Storage::Floats(vec![-2.0]));
    }
    let unsigned = matrix(npy("<u2", "False", "(1,)", &[0, 255]));
    assert_eq!(unsigned.storage, Storage::Floats(vec![65280.0]));
    assert_eq!(matrix(npy("|b1", "False", "(2,)", &[0, 1])).storage, Storage::Bytes(vec![0, 1]));
}

#[test]
fn fortran_order() {
    let flat = matrix(npy("|u1", "True", "(2, 3)", &[1, 4, 2, 5, 3, 6]));
    assert_eq!(flat.storage, Storage::Bytes(vec![1, 2, 3, 4, 5, 6]));
    let deep = matrix(npy("|u1", "True", "(2, 2, 3)", &[0, 6, 3, 9, 1, 7, 4, 10, 2, 8, 5, 11]));
    assert_eq!(deep.storage, Storage::Bytes((0..12).collect()));
}

#[test]
fn npy_refusals() {
    for (value, expected) in [(f64::INFINITY, "is infinite"), (1e39, "too large")] {
        let body = [0.0, 0.0, value, 0.0].map(f64::to_le_bytes).concat();
        refused(npy("<f8", "False", "(2, 2)", &body), expected);
        refused(npy("<f8", "True", "(2, 2)", &body), "row 1, column 2");
    }
    refused(npy("|O", "False", "(1,)", &[]), "not plain numbers");
    refused(npy("<f4", "False", "()", &[0; 4]), "shape");
    refused(npy("<f4", "False", "(4294967296, 4294967296, 2)", &[]), "impossible");
    refused(npy("<f4", "False", &"(".repeat(9000), &[]), "not plain numbers");
    refused(b"\x93NUMPY\x02\0\xff\xff\xff\xff{", "too long");
}

#[test]
fn svmlight_stays_sparse() {
    let read = matrix("# made up\n-1\n+1 qid:4 3:2 1:0.5 # first\r\n\n1.0 2:0 4:1e1\n");
    let (starts, indices, values) = (vec![0, 0, 2, 3], vec![0, 2, 3], vec![0.5, 2.0, 10.0]);
    assert_eq!((read.columns, read.storage), (4, Storage::Sparse { starts, indices, values }));
    assert_eq!(read.labels.unwrap(), ["-1", "1", "1"]);
    assert_eq!(matrix("1 3:1\n1 0:1\n").columns, 4);
    assert_eq!(matrix_with("1 3:1\n", |o| o.zero_based = Some(true)).columns, 4);
    assert_eq!(matrix("1:2 3:4\n").labels, None);
    refused("1 1:1\n1 2:1 2:3\n", "line 2: index 2 occurs twice");
    refused("1 1:1\n1 2:nan\n", "line 2, column 2");
    refused("1 1:1\n1 2\n", "line 2: `2` is not an index:value");
    refused("1 99999999999:1\n", "past the limit");
}

#[test]
fn svmlight_is_padded_to_the_model_but_never_cut() {
    let width = |o: &mut ReadOptions| o.width = Some(784);
    assert_eq!(matrix_with("0 5:1\n", width).columns, 784);
    assert_eq!(matrix_with("0 784:1\n", width).columns, 784);
    refused_with("0 5:1\n0 900:1\n", width, "line 2: index 900 is past the model's 784");
    refused_with("0 784:1\n0 0:1\n", width, "line 1: index 784");
}

#[test]
fn label_files() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("labels");
    let saved = |bytes: &[u8]| std::fs::write(&path, bytes).map(|()| path.as_path()).unwrap();
    let floats = npy("<f8", "False", "(2,)", &[7.0, 0.0].map(f64::to_le_bytes).concat());
    for file in [&gzip(&idx(0x08, &[2], &[7, 0]))[..], &floats, b"7\r\n0.0\r\n", b",y\n0,7\n1,0\n"]
    {
        assert_eq!(label_file::labels(saved(file)).unwrap(), ["7", "0"]);
    }
    let two = Input::Matrix(Matrix::new(2, 1, Storage::Bytes(vec![0; 2])));
    assert_eq!(labels_for(saved(b"class\ntype 1\ntype 2\n"), &two).unwrap(), ["type 1", "type 2"]);
    for (file, expected) in
        [("1\n0\n0\n", "3 labels for 2 rows"), ("a\n?\n", "line 2"), ("1,2\n3,4\n", "2 columns")]
    {
        let error = labels_for(saved(file.as_bytes()), &two).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn npy_sizes_may_be_python_2_longs() {
    assert_eq!(matrix(npy("|u1", "False", "(1L, 2L)", &[1, 2])).columns, 2);
}

#[test]
fn a_guessed_base_is_noted_when_a_model_cannot_settle_it() {
    let notes = |zero_based| {
        let options = options(|o| (o.width, o.zero_based) = (Some(9), zero_based));
        explained(b"0 5:1\n", &options).unwrap().notes
    };
    assert!(notes(None)[0].to_string().contains("`zero_based`") && notes(Some(false)).is_empty());
}
