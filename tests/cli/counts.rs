//! Counts of uneven depth, and the files that they come in.

use crate::matrices::{Matrix, floats, mapped, npy};
use crate::sandbox::{Sandbox, uniform};

const GENES: usize = 80;

/// Poisson counts. Cell `c` is of kind `c % 4`, which raises its own quarter of the genes.
fn cells(count: usize) -> Matrix {
    let mut random = uniform(7);
    let mut cell = |at: usize| {
        let depth = 0.3 * (3.0 * random()).exp();
        let mut poisson = |mean: f64| {
            let mut time = 0.0;
            std::iter::repeat_with(|| {
                time -= random().ln();
                time
            })
            .take_while(|&time| time < mean)
            .count() as f64
        };
        Vec::from_iter(
            (0..GENES).map(|gene| poisson(depth * if gene / 20 == at % 4 { 3.0 } else { 0.5 })),
        )
    };
    (0..count).map(&mut cell).collect()
}

/// Writes a 10x folder with these genes, in this order.
fn ten_x(sandbox: &Sandbox, folder: &str, cells: &Matrix, genes: &[usize]) {
    let entry = |(place, &gene): (usize, &usize)| {
        let counts = (1..).zip(cells).filter(move |cell| cell.1[gene] > 0.0);
        counts.map(move |(at, cell)| format!("{place} {at} {}\n", cell[gene]))
    };
    let entries = Vec::from_iter((1..).zip(genes).flat_map(entry));
    let head = format!(
        "%%MatrixMarket matrix coordinate integer general\n%\n{} {} {}\n",
        genes.len() + 1,
        cells.len(),
        entries.len()
    );
    let features =
        genes.iter().map(|gene| format!("E{gene}\tG{}\tGene Expression\n", gene.max(&1)));
    std::fs::create_dir(sandbox.path(folder)).unwrap();
    sandbox
        .write(&format!("{folder}/s1_matrix.mtx"), head + &entries.concat())
        .write(
            &format!("{folder}/s1_features.tsv"),
            String::from_iter(features) + "A\tCD3\tAntibody Capture\n",
        )
        .write(
            &format!("{folder}/s1_barcodes.tsv"),
            String::from_iter((0..cells.len()).map(|at| format!("C{at}-1\n"))),
        );
}

#[test]
fn kinds_of_cell_are_found_whatever_their_depth() {
    let x = cells(200);
    let sandbox = Sandbox::with("x.npy", floats(&x, &[]));
    assert_eq!(sandbox.json("train x.npy --hidden 4 -o model.nrbm")["scaling"], "counts");
    assert_eq!(sandbox.runs_found(20), 4);
    let features = sandbox.numbers("transform model.nrbm x.npy");
    let strongest = |row: &Vec<f64>| (0..4).max_by(|&a, &b| row[a].total_cmp(&row[b]));
    assert!(
        (0..200).filter(|&at| strongest(&features[at]) == strongest(&features[at % 4])).count()
            >= 196
    );
    sandbox.write("deep.npy", floats(&mapped(&x, |count| 8.0 * count), &[]));
    assert_eq!(sandbox.numbers("transform model.nrbm deep.npy"), features);
}

#[test]
fn a_10x_folder_is_matched_by_its_genes() {
    let (sandbox, x, mut genes) = (Sandbox::new(), cells(60), Vec::from_iter(0..GENES));
    ten_x(&sandbox, "a", &x, &genes);
    genes.reverse();
    ten_x(&sandbox, "b", &x, &genes);
    ten_x(&sandbox, "c", &x, &genes[1..]);
    sandbox.model("a --hidden 4");
    let rows = sandbox.rows("transform model.nrbm a --id cell");
    assert_eq!((rows.len(), &*rows[59][0]), (60, "C59-1"));
    assert_eq!(rows, sandbox.rows("transform model.nrbm b/s1_matrix.mtx --id cell"));
    assert!(sandbox.ok("reconstruct model.nrbm a").starts_with("G1 (E0),G1 (E1),G2,"));
    sandbox.refuses("transform model.nrbm c", 1, &["lacks 1 of", "`G79`"]);
    sandbox.write("a/s1_barcodes.tsv", "C0-1\n").refuses(
        "inspect a",
        1,
        &["1 cells, but the matrix has 60"],
    );
}

#[test]
fn each_form_of_matrix_market_gives_the_same_rows() {
    let sandbox = Sandbox::with(
        "x.npy",
        floats(&[vec![1.0, 1.0, 0.0], vec![1.0, 0.0, 1.0], vec![0.0, 1.0, 0.0]], &[]),
    );
    sandbox.model("x.npy --hidden 2 --epochs 9");
    let read = |text: &str| {
        sandbox.write("m.mtx", format!("%%MatrixMarket matrix {}\n", text.replace(';', "\r\n")))
    };
    for text in [
        "coordinate real general;% a comment;;3 3 5;3 2 1e0;1 1 1;1 2 1.0;2 1 1;2 3 1",
        "Coordinate Pattern Symmetric;3 3 3;1 1;2 1;3 2",
        "array integer general;3 3;1;1;0;1;0;1;0;1;0",
        "array real symmetric;3 3;1;1;0;0;1;0",
    ] {
        assert_eq!(
            read(text).ok("transform model.nrbm m.mtx"),
            sandbox.ok("transform model.nrbm x.npy"),
            "{text}"
        );
    }
    for (text, cause) in [
        ("coordinate complex general;1 1 1;1 1 1 1", "real numbers"),
        ("coordinate real general;3 3 2;1 1 1", "promises 2 entries, but has 1"),
        ("coordinate real general;3 3 1;0 1 1", "counted from 1"),
        ("coordinate real general;2000000000 3 1;1 1 1", "past the limit"),
        ("array real symmetric;2 3;1", "square"),
    ] {
        read(text).refuses("inspect m.mtx", 1, &[cause]);
    }
}

#[test]
fn labels_may_be_strings_and_svmlight_may_state_its_base() {
    let letters = ["ré", "no\0", "ré"].map(|name| format!("{name:\0<3}")).concat();
    let sandbox = Sandbox::with(
        "y.npy",
        npy(
            "<U3",
            &[3],
            &Vec::from_iter(letters.chars().flat_map(|letter| (letter as u32).to_le_bytes())),
        ),
    );
    sandbox.write("x.svm", "# Generated by dump_svmlight_file\n# Column indices are zero-based\n#\n# mine\n0 3:1\n1 2:1\n0 1:1\n");
    let said = sandbox.ok("inspect x.svm --labels y.npy");
    assert!(said.contains("no (1), ré (2)"), "{said}");
    assert_eq!(sandbox.json("inspect x.svm")["width"], 4);
    sandbox.refuses("inspect y.npy", 1, &["holds text"]);
}
