//! Nearest neighbours by cosine similarity: a judge of representations that has nothing to train.

use crate::base::{Error, Result, Runtime, input, usage};

// Blocks have fixed bounds, so every similarity is the same whichever thread computes it.
const TEST_BLOCK: usize = 256;
const TRAIN_BLOCK: usize = 1024;

/// Labelled rows to search.
#[derive(Clone, Debug)]
pub struct Neighbours<'a> {
    rows: &'a [f32],
    columns: usize,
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
    /// Borrows row-major training `rows`, and one label below `classes` for each.
    pub fn new(
        rows: &'a [f32],
        columns: usize,
        labels: &'a [usize],
        classes: usize,
    ) -> Result<Self> {
        if rows.is_empty() || labels.len().checked_mul(columns) != Some(rows.len()) {
            return Err(Error::usage(
                "nearest neighbours need at least one training row, and one label for each",
            ));
        }
        if let Some(label) = labels.iter().find(|&&label| label >= classes) {
            return Err(Error::usage(format!("label {label} is not one of the {classes} classes")));
        }
        check_values(rows, columns, "training")?;
        let mut counts = vec![0usize; classes];
        labels.iter().for_each(|&label| counts[label] += 1);
        let class_shares = counts.iter().map(|&count| count as f32 / labels.len() as f32).collect();
        let inverse_lengths = rows.chunks(columns).map(inverse_length).collect();
        Ok(Self { rows, columns, labels, classes, inverse_lengths, class_shares })
    }

    /// Lets the `k` most similar training rows (or all, if fewer) vote on each row of `test`.
    ///
    /// Of equally similar rows, the earlier is nearer. A training row of zeros has similarity 0 to
    /// everything. A test row of zeros has no direction, so it gets the training set's class shares.
    /// The result does not depend on `threads`.
    pub fn classify(&self, test: &[f32], k: usize, threads: usize) -> Result<Votes> {
        if k == 0 {
            return Err(Error::usage("the number of neighbours must be at least 1"));
        }
        if !test.len().is_multiple_of(self.columns) {
            return Err(usage!("test rows must have {} columns, as in training", self.columns));
        }
        check_values(test, self.columns, "test")?;
        let rows = test.len() / self.columns;
        let mut votes = Votes { shares: vec![0.0; rows * self.classes], predicted: vec![0; rows] };
        let each = rows.div_ceil(TEST_BLOCK).div_ceil(threads.max(1)).max(1) * TEST_BLOCK;
        let k = k.min(self.labels.len());
        let outputs =
            votes.shares.chunks_mut(each * self.classes).zip(votes.predicted.chunks_mut(each));
        let jobs = test.chunks(each * self.columns).zip(outputs);
        Runtime::of_threads(threads).map(jobs, |(test, (shares, predicted)), _| {
            self.classify_serially(test, k, shares, predicted);
            Ok(())
        })?;
        Ok(votes)
    }

    fn classify_serially(
        &self,
        test: &[f32],
        k: usize,
        shares: &mut [f32],
        predicted: &mut [usize],
    ) {
        let nearest =
            test.chunks(TEST_BLOCK * self.columns).flat_map(|block| self.nearest(block, k));
        let outputs = shares.chunks_mut(self.classes).zip(predicted);
        for ((row, nearest), (shares, predicted)) in
            test.chunks(self.columns).zip(nearest).zip(outputs)
        {
            *predicted = if row.iter().all(|&value| value == 0.0) {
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
    fn nearest(&self, block: &[f32], k: usize) -> Vec<Vec<Candidate>> {
        let mut directions = Vec::with_capacity(block.len());
        for row in block.chunks(self.columns) {
            let scale = inverse_length(row);
            directions.extend(row.iter().map(|&value| (f64::from(value) * scale) as f32));
        }
        let mut lists: Vec<Vec<Candidate>> = vec![Vec::new(); block.len() / self.columns];
        let mut products = Vec::new();
        let blocks = self
            .rows
            .chunks(TRAIN_BLOCK * self.columns)
            .zip(self.inverse_lengths.chunks(TRAIN_BLOCK));
        for (index, (train, scales)) in blocks.enumerate() {
            dot_products(&directions, train, self.columns, &mut products);
            for (list, products) in lists.iter_mut().zip(products.chunks(scales.len())) {
                for (offset, (&product, scale)) in products.iter().zip(scales).enumerate() {
                    let similarity = f64::from(product) * scale;
                    if list.len() < k || similarity > list[k - 1].similarity {
                        list.truncate(k - 1);
                        let place = list.partition_point(|other| other.similarity >= similarity);
                        let row = index * TRAIN_BLOCK + offset;
                        list.insert(place, Candidate { similarity, row });
                    }
                }
            }
        }
        lists
    }
}

/// For each row, the positions and similarities of its `k` nearest other rows, nearest first.
pub(crate) fn nearest_others(
    rows: &[f32],
    columns: usize,
    k: usize,
) -> Result<Vec<Vec<(usize, f64)>>> {
    let labels = vec![0; rows.len() / columns];
    let search = Neighbours::new(rows, columns, &labels, 1)?;
    let lists = rows.chunks(TEST_BLOCK * columns).flat_map(|block| search.nearest(block, k + 1));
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

fn check_values(values: &[f32], columns: usize, which: &str) -> Result<()> {
    // Half the range, so that no product with a unit vector can overflow.
    let longest = f64::from(f32::MAX) / 2.0;
    match values.chunks(columns).position(|row| !(0.0..longest).contains(&length(row))) {
        Some(row) => Err(input!("{} row {} holds NaN, infinity or a vast number", which, row + 1)),
        None => Ok(()),
    }
}

fn length(row: &[f32]) -> f64 {
    row.iter().map(|&value| f64::from(value) * f64::from(value)).sum::<f64>().sqrt()
}

fn inverse_length(row: &[f32]) -> f64 {
    let length = length(row);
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

    #[test]
    fn blocks_agree_with_sorting_at_any_thread_count() {
        let mut random = crate::base::Random::new(1, 0);
        let mut draw = |count| Vec::from_iter((0..count).map(|_| random.uniform() as f32 - 0.5));
        let (train, test) = (draw((TRAIN_BLOCK + 300) * 7), draw((2 * TEST_BLOCK + 3) * 7));
        let labels: Vec<usize> = (0..train.len() / 7).map(|row| row % 3).collect();
        let neighbours = Neighbours::new(&train, 7, &labels, 3).unwrap();
        let votes = neighbours.classify(&test, 4, 1).unwrap();
        assert_eq!(votes, neighbours.classify(&test, 4, 2).unwrap());
        assert_eq!(votes, neighbours.classify(&test, 4, 9).unwrap());
        for (row, shares) in test.chunks(7).zip(votes.shares.chunks(3)).step_by(9) {
            let dot =
                |other: &[f32]| row.iter().zip(other).map(|(&a, &b)| f64::from(a * b)).sum::<f64>();
            let mut all: Vec<_> =
                train.chunks(7).map(|other| dot(other) / length(other)).zip(&labels).collect();
            all.sort_by(|a, b| b.0.total_cmp(&a.0));
            let mut expected = [0.0; 3];
            all[..4].iter().for_each(|&(_, &class)| expected[class] += 0.25);
            assert_eq!(shares, expected);
        }
    }

    #[test]
    fn a_tied_vote_goes_to_the_nearest_by_angle() {
        let neighbours = Neighbours::new(&[100.0, 100.0, 1e-30, 0.0], 2, &[0, 1], 2).unwrap();
        let votes = neighbours.classify(&[9.0, 1.0, 1.0, 2.0], 5, 1).unwrap();
        assert_eq!((votes.predicted, votes.shares), (vec![1, 0], vec![0.5; 4]));
    }

    #[test]
    fn zero_rows_have_no_direction() {
        let neighbours = Neighbours::new(&[0.0, 1.0, 2.0, -1.0], 1, &[0, 1, 1, 1], 2).unwrap();
        let votes = neighbours.classify(&[0.0, 3.0], 1, 1).unwrap();
        assert_eq!((votes.predicted, votes.shares), (vec![1, 1], vec![0.25, 0.75, 0.0, 1.0]));
    }

    #[test]
    fn bad_input_is_refused() {
        assert!(Neighbours::new(&[], 0, &[], 1).is_err());
        assert!(Neighbours::new(&[1.0], 1, &[1], 1).is_err());
        let neighbours = Neighbours::new(&[1.0, 2.0], 2, &[0], 1).unwrap();
        assert!(neighbours.classify(&[1.0, f32::NAN], 1, 1).is_err());
        assert!(neighbours.classify(&[1.0], 1, 1).is_err());
        assert!(neighbours.classify(&[1.0, 1.0], 0, 1).is_err());
        assert!(neighbours.classify(&[], 1, 0).unwrap().predicted.is_empty());
    }
}
