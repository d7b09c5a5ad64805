//! Synthetic matrices, as files and as results.

use crate::sandbox::{Sandbox, uniform};

pub type Matrix = Vec<Vec<f64>>;

/// Rows in which each of some causes switches on its own run of `run` columns.
pub fn blocks(rows: usize, causes: usize, run: usize) -> Matrix {
    let mut random = uniform(5);
    let mut row = || (0..causes).flat_map(|_| vec![f64::from(random() < 0.3); run]).collect();
    (0..rows).map(|_| row()).collect()
}

pub fn mapped(matrix: &Matrix, mut change: impl FnMut(f64) -> f64) -> Matrix {
    matrix.iter().map(|row| row.iter().map(|&value| change(value)).collect()).collect()
}

/// An npy file of this element type and shape.
pub fn npy(element: &str, shape: &[usize], values: &[u8]) -> Vec<u8> {
    let sizes = String::from_iter(shape.iter().map(|size| format!("{size},")));
    let header = format!("{{'descr':'{element}','fortran_order':False,'shape':({sizes})}}\n");
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), values]
        .concat()
}

/// Floats, with each row in this shape, or else flat.
pub fn floats(matrix: &[Vec<f64>], picture: &[usize]) -> Vec<u8> {
    let values =
        Vec::from_iter(matrix.iter().flatten().flat_map(|&value| (value as f32).to_le_bytes()));
    let row = if picture.is_empty() { vec![matrix[0].len()] } else { picture.to_vec() };
    npy("<f4", &[vec![matrix.len()], row].concat(), &values)
}

pub fn svmlight(matrix: &Matrix) -> String {
    let pairs = |row: &Vec<f64>| {
        String::from_iter(
            (1..).zip(row).filter(|own| *own.1 != 0.0).map(|(at, value)| format!(" {at}:{value}")),
        )
    };
    matrix.iter().map(|row| format!("0{}\n", pairs(row))).collect()
}

impl Sandbox {
    /// The numbers of a command's CSV.
    pub fn numbers(&self, line: &str) -> Matrix {
        self.rows(line)
            .iter()
            .map(|row| row.iter().map(|cell| cell.parse().unwrap()).collect())
            .collect()
    }

    /// The runs of `run` columns that are the top inputs of a unit of `model.nrbm`.
    pub fn runs_found(&self, run: usize) -> usize {
        let result = self.json(&format!("parts model.nrbm --top {run}"));
        let mut found = std::collections::BTreeSet::new();
        for unit in result["units"].as_array().unwrap().iter().filter(|unit| unit["live"] == true) {
            let inputs =
                unit["top"].as_array().unwrap().iter().map(|own| own["input"].as_str().unwrap());
            let runs =
                Vec::from_iter(inputs.map(|name| (name.parse::<usize>().unwrap() - 1) / run));
            found.extend(runs.iter().all(|&own| own == runs[0]).then_some(runs[0]));
        }
        found.len()
    }
}
