//! Nearest neighbours by cosine similarity: a judge of representations that has nothing to train.

use crate::base::{Error, Result, Runtime, input, usage};
use nrbm_core::Rows;

// Blocks have fixed bounds, so every similarity is the same whichever thread computes it.
const TEST_BLOCK: usize = 256;
const TRAIN_BLOCK: usize = 1024;
/// Rows with fewer non-zeros than one in so many are never written out in full.
const SPARSE: usize = 16;

/// Labelled rows to search.
#[derive(Clone, Debug)]
pub struct Neighbours<'a> {
    rows: Rows<'a>,
    /// If the rows are mostly zeros, the row and value of each column's non-zeros.
    by_column: Option<Vec<Vec<(u32, f32)>>>,
    labels: &'a [usize],
    classes: usize,
    inverse_lengths: Vec<f64>,
    class_shares: Vec<f32>,
}

/// How the neighbours of each test row voted.
#[derive(Clone, Debug, PartialEq)]
pub struct Votes {
    /// Row after row, the share of the votes that went to each class.
    pub shares: Vec<f32>,
    /// Each row's class with most votes; among tied classes, that of the nearest neighbour.
    pub predicted: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Candidate {
    similarity: f64,
    row: usize,
}

impl<'a> Neighbours<'a> {
    /// Borrows the training `rows`, and one label below `classes` for each.
    pub fn new(rows: Rows<'a>, labels: &'a [usize], classes: usize) -> Result<Self> {
        if rows.is_empty() || labels.len() != rows.len() {
            return Err(Error::usage(
                "nearest neighbours need at least one training row, and one label for each",
            ));
        }
        if let Some(label) = labels.iter().find(|&&label| label >= classes) {
            return Err(Error::usage(format!("label {label} is not one of the {classes} classes")));
        }
        check_values(&rows, "training")?;
        let mut counts = vec![0usize; classes];
        labels.iter().for_each(|&label| counts[label] += 1);
        let class_shares = counts.iter().map(|&count| count as f32 / labels.len() as f32).collect();
        let (inverse_lengths, mut nonzeros) =
            ((0..rows.len()).map(|row| inverse_length(&rows, row)).collect(), 0);
        (0..rows.len()).for_each(|row| rows.for_each_nonzero(row, |_, _| nonzeros += 1));
        let by_column = (SPARSE * nonzeros < rows.len() * rows.width()).then(|| {
            let mut lists = vec![Vec::new(); rows.width()];
            (0..rows.len()).for_each(|row| {
                rows.for_each_nonzero(row, |column, value| lists[column].push((row as u32, value)))
            });
            lists
        });
        Ok(Self { rows, by_column, labels, classes, inverse_lengths, class_shares })
    }

    /// Lets the `k` most similar training rows (or all, if fewer) vote on each row of `test`.
    ///
    /// Of equally similar rows, the earlier is nearer. A training row of zeros has similarity 0 to
    /// everything. A test row of zeros has no direction, so it gets the training set's class shares.
    /// The result does not depend on `threads`.
    pub fn classify(&self, test: Rows<'_>, k: usize, threads: usize) -> Result<Votes> {
        if k == 0 {
            return Err(Error::usage("the number of neighbours must be at least 1"));
        }
        if test.width() != self.rows.width() {
            return Err(usage!(
                "test rows must have {} columns, as in training",
                self.rows.width()
            ));
        }
        check_values(&test, "test")?;
        let rows = test.len();
        let mut votes = Votes { shares: vec![0.0; rows * self.classes], predicted: vec![0; rows] };
        let each = rows.div_ceil(TEST_BLOCK).div_ceil(threads.max(1)).max(1) * TEST_BLOCK;
        let k = k.min(self.labels.len());
        let outputs =
            votes.shares.chunks_mut(each * self.classes).zip(votes.predicted.chunks_mut(each));
        let jobs = blocks(test, each).zip(outputs);
        Runtime::of_threads(threads).map(jobs, |(test, (shares, predicted)), _| {
            self.classify_serially(test, k, shares, predicted);
            Ok(())
        })?;
        Ok(votes)
    }

    fn classify_serially(
        &self,
        test: Rows<'_>,
        k: usize,
        shares: &mut [f32],
        predicted: &mut [usize],
    ) {
        let nearest = blocks(test, TEST_BLOCK).flat_map(|block| self.nearest(block, k));
        let outputs = shares.chunks_mut(self.classes).zip(predicted);
        for ((row, nearest), (shares, predicted)) in (0..test.len()).zip(nearest).zip(outputs) {
            *predicted = if length(&test, row) == 0.0 {
                shares.copy_from_slice(&self.class_shares);
                first_best(0..self.classes, shares)
            } else {
                let voters = nearest.iter().map(|candidate| self.labels[candidate.row]);
                voters.clone().for_each(|class| shares[class] += 1.0);
                shares.iter_mut().for_each(|share| *share /= k as f32);
                first_best(voters, shares)
            };
        }
    }

    /// The `k` nearest training rows of each row in `block`, nearest first.
    fn nearest(&self, block: Rows<'_>, k: usize) -> Vec<Vec<Candidate>> {
        let (mut lists, mut products) = (vec![Vec::new(); block.len()], Vec::new());
        let offer = |list: &mut Vec<Candidate>, first: usize, products: &[f32]| {
            for (row, (&product, scale)) in
                (first..).zip(products.iter().zip(&self.inverse_lengths[first..]))
            {
                let similarity = f64::from(product) * scale;
                if list.len() < k || similarity > list[k - 1].similarity {
                    list.truncate(k - 1);
                    let place = list.partition_point(|other| other.similarity >= similarity);
                    list.insert(place, Candidate { similarity, row });
                }
            }
        };
        let direction = |row: usize, visit: &mut dyn FnMut(usize, f32)| {
            let scale = inverse_length(&block, row);
            block.for_each_nonzero(row, |column, value| {
                visit(column, (f64::from(value) * scale) as f32)
            });
        };
        if let Some(by_column) = &self.by_column {
            for (row, list) in lists.iter_mut().enumerate() {
                products.clear();
                products.resize(self.rows.len(), 0.0);
                direction(row, &mut |column, value| {
                    by_column[column]
                        .iter()
                        .for_each(|&(other, own)| products[other as usize] += value * own)
                });
                offer(list, 0, &products);
            }
            return lists;
        }
        let (width, mut train) = (self.rows.width(), Vec::new());
        let mut directions = vec![0.0; block.len() * width];
        for (row, out) in directions.chunks_exact_mut(width).enumerate() {
            direction(row, &mut |column, value| out[column] = value);
        }
        for (index, rows) in blocks(self.rows, TRAIN_BLOCK).enumerate() {
            train.resize(rows.len() * width, 0.0);
            train.chunks_exact_mut(width).zip(0..).for_each(|(out, row)| rows.copy_row(row, out));
            dot_products(&directions, &train, width, &mut products);
            lists
                .iter_mut()
                .zip(products.chunks(rows.len()))
                .for_each(|(list, products)| offer(list, index * TRAIN_BLOCK, products));
        }
        lists
    }
}

/// For each row, the positions and similarities of its `k` nearest other rows, nearest first.
pub(crate) fn nearest_others(rows: Rows<'_>, k: usize) -> Result<Vec<Vec<(usize, f64)>>> {
    let labels = vec![0; rows.len()];
    let search = Neighbours::new(rows, &labels, 1)?;
    let lists = blocks(rows, TEST_BLOCK).flat_map(|block| search.nearest(block, k + 1));
    let others = |(own, list): (usize, Vec<Candidate>)| {
        let others = list.into_iter().filter(|other| other.row != own);
        others.take(k).map(|other| (other.row, other.similarity)).collect()
    };
    Ok(lists.enumerate().map(others).collect())
}

fn first_best(classes: impl Iterator<Item = usize>, shares: &[f32]) -> usize {
    classes
        .reduce(|best, class| if shares[class] > shares[best] { class } else { best })
        .unwrap_or(0)
}

fn blocks(rows: Rows<'_>, height: usize) -> impl Iterator<Item = Rows<'_>> {
    (0..rows.len()).step_by(height).map(move |first| rows.slice(first..first + height))
}

fn check_values(rows: &Rows<'_>, which: &str) -> Result<()> {
    // Half the range, so that no product with a unit vector can overflow.
    match (0..rows.len()).find(|&row| length(rows, row) >= f64::from(f32::MAX) / 2.0) {
        Some(row) => Err(input!("{} row {} holds a vast number", which, row + 1)),
        None => Ok(()),
    }
}

fn length(rows: &Rows<'_>, row: usize) -> f64 {
    let mut sum = 0.0;
    rows.for_each_nonzero(row, |_, value| sum += f64::from(value) * f64::from(value));
    sum.sqrt()
}

fn inverse_length(rows: &Rows<'_>, row: usize) -> f64 {
    let length = length(rows, row);
    if length > 0.0 { 1.0 / length } else { 0.0 }
}

/// Fills `out` with the dot product of each row of `a` with each row of `b`.
#[allow(unsafe_code)]
pub(crate) fn dot_products(a: &[f32], b: &[f32], columns: usize, out: &mut Vec<f32>) {
    let (m, n, stride) = (a.len() / columns, b.len() / columns, columns as isize);
    out.resize(m * n, 0.0);
    let (a, b, c) = (a.as_ptr(), b.as_ptr(), out.as_mut_ptr());
    // SAFETY: `a` holds m rows and `b` n rows of `columns` values, by the divisions above, and `out`
    // holds m rows of n. The strides describe just those layouts, and `out` is borrowed exclusively.
    unsafe {
        matrixmultiply::sgemm(m, columns, n, 1.0, a, stride, 1, b, 1, stride, 0.0, c, n as isize, 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(values: &[f32], width: usize) -> Rows<'_> {
        Rows::dense(values, width).unwrap()
    }

    #[test]
    fn dense_and_sparse_rows_agree_with_sorting_at_any_thread_count() {
        for (width, density) in [(7, 1.0), (200, 0.04)] {
            let mut random = crate::base::Random::new(1, 0);
            let mut value =
                || if random.uniform() < density { random.uniform() as f32 - 0.5 } else { 0.0 };
            let [train, test] = [TRAIN_BLOCK + 300, 2 * TEST_BLOCK + 3]
                .map(|count| Vec::from_iter((0..count * width).map(|_| value())));
            let labels: Vec<usize> = (0..train.len() / width).map(|row| row % 3).collect();
            let neighbours = Neighbours::new(rows(&train, width), &labels, 3).unwrap();
            assert_eq!(neighbours.by_column.is_some(), density < 1.0);
            let [votes, by_two, by_nine] = [1, 2, 9]
                .map(|threads| neighbours.classify(rows(&test, width), 4, threads).unwrap());
            assert!(votes == by_two && votes == by_nine);
            for (row, shares) in test.chunks(width).zip(votes.shares.chunks(3)).step_by(39) {
                let dot = |other: &[f32]| {
                    row.iter().zip(other).map(|(&a, &b)| f64::from(a * b)).sum::<f64>()
                };
                let cosine = |other: &[f32]| dot(other) * inverse_length(&rows(other, width), 0);
                let mut all: Vec<_> = train.chunks(width).map(cosine).zip(&labels).collect();
                all.sort_by(|a, b| b.0.total_cmp(&a.0));
                let mut expected = [0.0; 3];
                all[..4].iter().for_each(|&(_, &class)| expected[class] += 0.25);
                assert_eq!(shares, expected);
            }
        }
    }

    #[test]
    fn a_tied_vote_goes_to_the_nearest_by_angle() {
        let neighbours = Neighbours::new(rows(&[100.0, 100.0, 1e-30, 0.0], 2), &[0, 1], 2).unwrap();
        let votes = neighbours.classify(rows(&[9.0, 1.0, 1.0, 2.0], 2), 5, 1).unwrap();
        assert_eq!((votes.predicted, votes.shares), (vec![1, 0], vec![0.5; 4]));
    }

    #[test]
    fn zero_rows_have_no_direction() {
        let neighbours =
            Neighbours::new(rows(&[0.0, 1.0, 2.0, -1.0], 1), &[0, 1, 1, 1], 2).unwrap();
        let votes = neighbours.classify(rows(&[0.0, 3.0], 1), 1, 1).unwrap();
        assert_eq!((votes.predicted, votes.shares), (vec![1, 1], vec![0.25, 0.75, 0.0, 1.0]));
    }

    #[test]
    fn bad_input_is_refused() {
        assert!(Neighbours::new(rows(&[], 1), &[], 1).is_err());
        assert!(Neighbours::new(rows(&[1.0], 1), &[1], 1).is_err());
        let neighbours = Neighbours::new(rows(&[1.0, 2.0], 2), &[0], 1).unwrap();
        assert!(neighbours.classify(rows(&[f32::MAX, 1.0], 2), 1, 1).is_err());
        assert!(neighbours.classify(rows(&[1.0], 1), 1, 1).is_err());
        assert!(neighbours.classify(rows(&[1.0, 1.0], 2), 0, 1).is_err());
        assert!(neighbours.classify(rows(&[], 2), 1, 0).unwrap().predicted.is_empty());
    }
}
