//! Samples in columns.

use super::*;

fn turned(text: &str) -> Table {
    table_with(text, |o| o.transpose = true)
}

#[test]
fn the_first_column_names_the_variables_and_the_header_the_samples() {
    let clean = "sample|g1|g2 / a|1.5|3 / b|2|4";
    for (text, cells) in [
        (",a,b\ng1,1.5,2\ng2,3,4\n", clean),
        ("a\tb\ng1\t1.5\t2\ng2\t3\t4\n", clean),
        ("Study 7\n\n# made by hand\n,a,b,\ng1,1.5,2,\ng2,3,4,\n", clean),
        ("!Series\tx\ty\nsample\ta\tb\ng1\t1.5\t2\ng2\t3\t4\n!series_matrix_table_end\n", clean),
        ("sample,about,a,b\ng1,kinase,1.5,2\ng2,ligase,3,4\n", clean),
        (",,a,b\n,g1,1.5,2\n,g2,3,4\n,Total,4.5,6\n", clean),
        ("gene,a,b\n7157,1,2\n672,3,4\n", "gene|7157|672 / a|1|3 / b|2|4"),
        ("a,b\n0.5,2\n0.1,4\n", "1|2|3 / a|0.5|0.1 / b|2|4"),
        ("g1,0.5,2\ng2,3,4\n", "g1|g2 / 0.5|3 / 2|4"),
        ("1,2,3\n4,5,6\n", "1|2 / 1|4 / 2|5 / 3|6"),
        (
            ",0,1\nsex,F,M\nclass,ill,well\nage,61,?\n",
            "sample|sex|class|age / 0|F|ill|61 / 1|M|well|?",
        ),
    ] {
        assert_eq!(shown(&turned(text)), cells, "{text:?}");
    }
    refused_with(",a,b\n", |o| o.transpose = true, "no rows of data");
    refused_with(",a,b\ng1,1,2\ng2,3\ng3,5,6\n", |o| o.transpose = true, "line 3: this row has 2");
}

#[test]
fn numbered_samples_are_no_feature() {
    let kind = |table: Table| table.columns()[0].meaning.kind;
    assert_eq!(kind(turned("gene,11,12\ng1,1,2\n")), Some(crate::table::Kind::Id));
    let told = |o: &mut ReadOptions| (o.transpose, o.header) = (true, Some(false));
    assert_eq!(kind(table_with("age,61,47\ndose,1,2\n", told)), None);
}

#[test]
fn matrices_are_turned_and_formats_that_name_their_rows_are_not() {
    let turn = |o: &mut ReadOptions| o.transpose = true;
    let dense = matrix_with(idx(0x08, &[2, 3], &[1, 2, 3, 4, 5, 6]), turn);
    assert_eq!(dense, Matrix::new(3, 2, Storage::Bytes(vec![1, 4, 2, 5, 3, 6])));
    let (starts, indices, values) = (vec![0, 1, 2, 2, 3], vec![0, 1, 0], vec![5.0, 7.0, 6.0]);
    let sparse = Matrix::new(4, 2, Storage::Sparse { starts, indices, values });
    assert_eq!(matrix_with(super::npz::csr(), turn), sparse);
    let pictures = idx(0x08, &[1, 1, 2], &[1, 2]);
    for file in [&b"1 1:2 3:4\n"[..], b"@attribute a real\n@data\n1\n", b"P5 1 1 255\n1", &pictures]
    {
        refused_with(file, turn, "leave out `transpose`");
    }
}
