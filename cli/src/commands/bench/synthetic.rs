//! Rows to time when the user gives none.

use nrbm::base::{Matrix, Storage};
use nrbm::read::Input;
use nrbm::{Dataset, Result, Roles};

const PICTURES: (usize, usize) = (20_000, 784);
const TABLE: (usize, usize) = (10_000, 20);

fn scramble(seed: usize) -> u64 {
    let mixed = (seed as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32
}

/// Rows made of bright runs of eight pixels, so that there is something to learn.
pub fn pictures(density: u8) -> Result<Dataset> {
    let (rows, columns) = PICTURES;
    let pixel = |at: usize| {
        if scramble(at / 8) % 100 < u64::from(density) {
            255 - (scramble(at) % 64) as u8
        } else {
            0
        }
    };
    let matrix =
        Matrix::new(rows, columns, Storage::Bytes((0..rows * columns).map(pixel).collect()));
    Dataset::new("synthetic pictures", Input::Matrix(matrix), &Roles::default())
}

/// CSV of measurements, of which the first three and some noise decide the outcome.
pub fn csv() -> String {
    let (rows, width) = TABLE;
    let value =
        |row: usize, column: usize| (scramble(row * (width + 1) + column) % 1000) as f64 / 10.0;
    let is_positive =
        |row| [0, 1, 2, width].map(|column| value(row, column)).iter().sum::<f64>() > 220.0;
    let line = |row| {
        let cells = String::from_iter((0..width).map(|column| format!("{},", value(row, column))));
        format!("{cells}{}\n", u8::from(is_positive(row)))
    };
    let header = String::from_iter((0..width).map(|column| format!("x{column},")));
    header + "outcome\n" + &String::from_iter((0..rows).map(line))
}

/// Reads that CSV.
pub fn table(csv: &str) -> Result<Dataset> {
    const NAME: &str = "synthetic table";
    let input = nrbm::read::read_bytes(NAME, csv.as_bytes(), &Default::default())?;
    Dataset::new(NAME, input, &Roles::predicting("outcome"))
}
