//! Archives of arrays, and SciPy's sparse matrices.

use super::*;

fn array(shape: &str, values: &[i64]) -> Vec<u8> {
    npy("<i8", "False", shape, &values.iter().flat_map(|v| v.to_le_bytes()).collect::<Vec<_>>())
}

fn list(values: &[i64]) -> Vec<u8> {
    array(&format!("({},)", values.len()), values)
}

fn npz(arrays: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let paths: Vec<String> = arrays.iter().map(|(name, _)| format!("{name}.npy")).collect();
    zip(&paths.iter().zip(arrays).map(|(path, (_, bytes))| (&**path, &**bytes)).collect::<Vec<_>>())
}

/// A matrix of 2 rows and 4 columns.
fn sparse(format: &str, data: Vec<u8>, indices: &[(&str, &[i64])]) -> Vec<u8> {
    let mut arrays = vec![("shape", list(&[2, 4])), ("data", data)];
    arrays.extend(indices.iter().map(|&(name, values)| (name, list(values))));
    arrays.extend(
        (!format.is_empty()).then(|| ("format", npy("|S3", "False", "()", format.as_bytes()))),
    );
    npz(&arrays)
}

/// `[[5, 0, 0, 6], [0, 7, 0, 0]]`.
pub(super) fn csr() -> Vec<u8> {
    sparse("csr", list(&[6, 5, 7, 0]), &[("indptr", &[0, 2, 4]), ("indices", &[3, 0, 1, 2])])
}

#[test]
fn every_sparse_format_gives_the_same_matrix() {
    let by_column: &[(&str, &[i64])] = &[("indptr", &[0, 1, 2, 2, 3]), ("indices", &[0, 1, 0])];
    let blocks = array("(2, 2, 2)", &[5, 0, 0, 7, 0, 6, 0, 0]);
    for file in [
        csr(),
        sparse("csc", list(&[5, 7, 6]), by_column),
        sparse("", list(&[5, 7, 6]), by_column),
        sparse("", list(&[5, 6, 7]), &[("indptr", &[0, 2, 3]), ("indices", &[0, 3, 1])]),
        sparse("coo", list(&[7, 2, 6, 3]), &[("row", &[1, 0, 0, 0]), ("col", &[1, 0, 3, 0])]),
        sparse("coo", list(&[5, 6, 7]), &[("coords", &[0, 0, 1, 0, 3, 1])]),
        sparse("bsr", blocks, &[("indptr", &[0, 2]), ("indices", &[0, 1])]),
        sparse("dia", array("(2, 4)", &[5, 7, 9, 9, 9, 9, 9, 6]), &[("offsets", &[0, 3])]),
    ] {
        let (starts, indices, values) = (vec![0, 2, 3], vec![0, 3, 1], vec![5.0, 6.0, 7.0]);
        assert_eq!(matrix(file), Matrix::new(2, 4, Storage::Sparse { starts, indices, values }));
    }
}

#[test]
fn an_inconsistent_sparse_matrix_is_refused() {
    let csr =
        |data, indptr, indices| sparse("csr", data, &[("indptr", indptr), ("indices", indices)]);
    refused(csr(list(&[1]), &[0, 1, 1], &[4]), "outside its shape");
    refused(csr(list(&[1]), &[0, 1, 1], &[-1]), "outside its shape");
    refused(csr(list(&[1]), &[0, 2, 1], &[0]), "`indptr` does not fit");
    refused(csr(list(&[1]), &[0, 1], &[0]), "`indptr` does not fit");
    let nan = npy("<f4", "False", "(1,)", &f32::NAN.to_le_bytes());
    refused(csr(nan, &[0, 0, 1], &[2]), "row 2, column 3 (from 1) is NaN");
    refused(sparse("lil", list(&[1]), &[("row", &[0])]), "its format is not");
    let vast = [("shape", list(&[1 << 30, 2])), ("data", list(&[])), ("row", list(&[]))];
    refused(npz(&vast), "past the limit");
}

#[test]
fn an_array_is_chosen_by_shape_or_asked_for() {
    let (small, tall) = (array("(1, 2)", &[1, 2]), array("(2, 2)", &[1, 2, 3, 4]));
    let long = list(&[9; 50]);
    assert_eq!(matrix(npz(&[("ids", long.clone()), ("X", small.clone())])).columns, 2);
    assert_eq!(matrix(npz(&[("test", small.clone()), ("train", tall.clone())])).rows, 2);
    let unlike = npz(&[("X", tall.clone()), ("onehot", array("(2, 3)", &[0; 6]))]);
    refused(&unlike, "`X.npy` [2, 2], `onehot.npy` [2, 3] is the data; name it with `member`");
    assert_eq!(matrix_with(&unlike, |o| o.member = Some("X".into())).columns, 2);
    refused(npz(&[("X", npy("|O", "False", "(2, 2)", b"")), ("y", long)]), "(not numbers)");

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, npz(&[("X", tall), ("y", list(&[3, 1]))])).unwrap();
    assert_eq!(crate::read::label_file::labels(file.path()).unwrap(), ["3", "1"]);
}

/// A checksum stops damaged bytes early, so here the arrays themselves are wrong.
#[test]
fn sparse_arrays_of_any_numbers_are_read_or_refused() {
    let mut state = 3_u64;
    let mut draw = |count: usize| -> Vec<i64> {
        let number = |_| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            [0, 0, 0, 1, 1, 2, 2, 3, 4, -1, i64::MAX, i64::MIN][(state >> 33) as usize % 12]
        };
        (0..count).map(number).collect()
    };
    let mut accepted = 0;
    for round in 0..500 {
        let shape = ["(2,)", "(2, 1)", "(1, 2, 1)", "(2, 1, 1)"][round % 4];
        let format = ["csr", "csc", "bsr", "coo", "dia"][round % 5];
        let (starts, places) = ([vec![0], draw(1 + round % 7 % 4)].concat(), draw(4));
        let (down, across) = places.split_at(2);
        let indices = [
            ("indptr", &starts[..]),
            ("indices", down),
            ("row", down),
            ("col", across),
            ("offsets", down),
        ];
        let file = sparse(format, array(shape, &draw(2)), &indices);
        if let Ok(Input::Matrix(matrix)) = read_bytes("data", &file, &ReadOptions::default()) {
            matrix.check().unwrap();
            accepted += 1;
        }
    }
    assert!(accepted > 20, "only {accepted} reached a matrix");
}
