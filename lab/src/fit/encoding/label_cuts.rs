//! Cut points at which the classes change sharply, such as a laboratory's reference limit.
//!
//! They are the splits of small decision trees: one on each column alone, and one on all together,
//! which finds limits that matter only given another. A split is taken by information gain, and
//! only if it passes Fayyad and Irani's minimum description length test, so noise gives none. A smooth
//! effect passes that too, so a split becomes a step only if it passes again among the nearest rows alone.

use crate::base::spread;

const MOST_OF_A_CLASS: usize = 12_000;
/// The nearest rows on each side of a split are one part in so many of its node's, within these limits.
const NEAREST_PART: usize = 16;
const NEAREST: [usize; 2] = [20, 200];
const DEPTH_ALONE: usize = 3;
const DEPTH_TOGETHER: usize = 6;
/// The most knots that this adds to each column, and then to all together: two for each split.
pub(in crate::fit) const LABEL_KNOTS: [usize; 2] =
    [(2 << DEPTH_ALONE) - 2, (2 << DEPTH_TOGETHER) - 2];

/// For each column, the values on either side of each of its cuts. NaN is a missing value.
pub(super) fn find(columns: &[Vec<f32>], labels: &[u32]) -> Vec<Vec<f32>> {
    let sample = sample(labels);
    let x_log_x =
        (0..=sample.len()).map(|count| count as f64 * libm::log(count.max(1) as f64)).collect();
    let classes = labels.iter().max().map_or(0, |&last| last as usize + 1);
    let mut forest =
        Forest { columns, labels, classes, x_log_x, knots: vec![Vec::new(); columns.len()] };
    let rising = |(column, values): (usize, &Vec<f32>)| {
        let mut rows: Vec<u32> =
            sample.iter().copied().filter(|&row| !values[row as usize].is_nan()).collect();
        rows.sort_by(|&a, &b| values[a as usize].total_cmp(&values[b as usize]));
        Sorted { column, rows }
    };
    let sorted: Vec<Sorted> = columns.iter().enumerate().map(rising).collect();
    sorted.iter().for_each(|alone| forest.grow(vec![alone.clone()], DEPTH_ALONE));
    forest.grow(sorted, DEPTH_TOGETHER);
    forest.knots
}

/// The rows to grow the trees on. Of a large class there are only so many, evenly spread.
fn sample(labels: &[u32]) -> Vec<u32> {
    let mut by_class = vec![Vec::new(); labels.iter().max().map_or(0, |&last| last as usize + 1)];
    labels.iter().zip(0..).for_each(|(&class, row)| by_class[class as usize].push(row));
    let thinned = |rows: &Vec<u32>| {
        Vec::from_iter(
            spread(rows.len(), MOST_OF_A_CLASS)
                .into_iter()
                .filter_map(|at| rows.get(at as usize).copied()),
        )
    };
    let mut rows = Vec::from_iter(by_class.iter().flat_map(thinned));
    rows.sort_unstable();
    rows
}

/// A node's rows that have a value in one column, in the order of those values.
#[derive(Clone)]
struct Sorted {
    column: usize,
    rows: Vec<u32>,
}

struct Forest<'a> {
    columns: &'a [Vec<f32>],
    labels: &'a [u32],
    classes: usize,
    x_log_x: Vec<f64>,
    knots: Vec<Vec<f32>>,
}

struct Cut {
    column: usize,
    /// The last value below it, and the first above.
    between: [f32; 2],
    /// The nats that it saves, less those that it takes to describe.
    profit: f64,
    /// Whether it also pays for itself among the nearest rows.
    is_sharp: bool,
}

impl Forest<'_> {
    fn grow(&mut self, node: Vec<Sorted>, depth: usize) {
        let best = node
            .iter()
            .filter_map(|sorted| self.best_cut(sorted))
            .max_by(|a, b| a.profit.total_cmp(&b.profit));
        let Some(Cut { column, between, is_sharp, .. }) = best.filter(|cut| cut.profit > 0.0)
        else {
            return;
        };
        self.knots[column].extend(between.into_iter().filter(|_| is_sharp));
        if depth == 1 {
            return;
        }
        // Rows that lack the value go to neither side.
        let values = &self.columns[column];
        let side = |low: f32, high: f32| -> Vec<Sorted> {
            let narrowed = |sorted: &Sorted| {
                // A filter would branch on each row, unpredictably.
                let (mut rows, mut count) = (vec![0; sorted.rows.len()], 0);
                for &row in &sorted.rows {
                    rows[count] = row;
                    count +=
                        usize::from((low <= values[row as usize]) & (values[row as usize] <= high));
                }
                rows.truncate(count);
                rows.shrink_to_fit();
                Sorted { column: sorted.column, rows }
            };
            node.iter().map(narrowed).collect()
        };
        let sides = [side(f32::NEG_INFINITY, between[0]), side(between[1], f32::INFINITY)];
        drop(node);
        sides.into_iter().for_each(|side| self.grow(side, depth - 1));
    }

    fn best_cut(&self, Sorted { column, rows }: &Sorted) -> Option<Cut> {
        let value = |row: u32| self.columns[*column][row as usize];
        let (mut below, mut above) = (Tally::new(self.classes), Tally::new(self.classes));
        let mut run = Run { counts: vec![0; self.classes], classes: Vec::new() };
        rows.iter().for_each(|&row| run.add(self.labels[row as usize]));
        run.drain(|class, count| above.change(class, count, &self.x_log_x));
        let whole = above.entropy(&self.x_log_x);
        let mut best: Option<([f32; 2], [Entropy; 2])> = None;
        let mut candidates = 0usize;
        for pair in rows.windows(2) {
            run.add(self.labels[pair[0] as usize]);
            if value(pair[0]) < value(pair[1]) {
                run.drain(|class, count| {
                    below.change(class, count, &self.x_log_x);
                    above.change(class, -count, &self.x_log_x);
                });
                candidates += 1;
                let sides = [below.entropy(&self.x_log_x), above.entropy(&self.x_log_x)];
                if best.is_none_or(|(_, [a, b])| sides[0].nats + sides[1].nats < a.nats + b.nats) {
                    best = Some(([value(pair[0]), value(pair[1])], sides));
                }
            }
        }
        let (between, [lower, upper]) = best?;
        let description = libm::log(candidates as f64) + whole.classes * libm::log(3.0)
            - (whole.spread() - lower.spread() - upper.spread());
        let (place, reach) =
            (lower.rows as usize, (rows.len() / NEAREST_PART).clamp(NEAREST[0], NEAREST[1]));
        let near = [place.saturating_sub(reach), place, rows.len().min(place + reach)];
        let nats = |from: usize, to: usize| {
            let mut tally = Tally::new(self.classes);
            rows[near[from]..near[to]]
                .iter()
                .for_each(|&row| tally.change(self.labels[row as usize], 1, &self.x_log_x));
            tally.entropy(&self.x_log_x).nats
        };
        Some(Cut {
            is_sharp: nats(0, 2) - nats(0, 1) - nats(1, 2)
                > description.max(libm::log(candidates as f64) + 2.0),
            column: *column,
            between,
            profit: whole.nats - lower.nats - upper.nats - description,
        })
    }
}

/// The classes of rows that have one value, and so cross a cut together.
struct Run {
    counts: Vec<isize>,
    /// Those with a count.
    classes: Vec<u32>,
}

impl Run {
    fn add(&mut self, class: u32) {
        if self.counts[class as usize] == 0 {
            self.classes.push(class);
        }
        self.counts[class as usize] += 1;
    }

    fn drain(&mut self, mut visit: impl FnMut(u32, isize)) {
        for class in self.classes.drain(..) {
            visit(class, std::mem::take(&mut self.counts[class as usize]));
        }
    }
}

/// Class counts, with their entropy kept up to date as rows come and go.
struct Tally {
    counts: Vec<usize>,
    rows: usize,
    classes: usize,
    count_logs: f64,
}

#[derive(Clone, Copy)]
struct Entropy {
    rows: f64,
    classes: f64,
    /// The rows times their entropy.
    nats: f64,
}

impl Entropy {
    fn spread(self) -> f64 {
        self.classes * self.nats / self.rows
    }
}

impl Tally {
    fn new(classes: usize) -> Self {
        Self { counts: vec![0; classes], rows: 0, classes: 0, count_logs: 0.0 }
    }

    fn change(&mut self, class: u32, by: isize, x_log_x: &[f64]) {
        let old = self.counts[class as usize];
        let new = old.wrapping_add_signed(by);
        self.counts[class as usize] = new;
        self.rows = self.rows.wrapping_add_signed(by);
        self.classes = self.classes + usize::from(new > 0) - usize::from(old > 0);
        self.count_logs += x_log_x[new] - x_log_x[old];
    }

    fn entropy(&self, x_log_x: &[f64]) -> Entropy {
        Entropy {
            rows: self.rows as f64,
            classes: self.classes as f64,
            nats: x_log_x[self.rows] - self.count_logs,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::find;
    use crate::base::Random;

    #[test]
    fn a_step_is_cut_and_noise_is_not() {
        let mut random = Random::new(1, 0);
        let columns = [
            (0..500).map(|row| row as f32).collect(),
            (0..500).map(|_| random.uniform() as f32).collect(),
        ];
        let knots = find(&columns, &(0..500).map(|row| u32::from(row < 37)).collect::<Vec<_>>());
        assert!(
            knots[0].chunks(2).all(|cut| cut == [36.0, 37.0])
                && !knots[0].is_empty()
                && knots[1].is_empty(),
            "{knots:?}"
        );
    }

    #[test]
    fn a_limit_that_matters_only_given_another_is_found() {
        // Below 5 in the first column, the class is whether the second is 3 or more. Above it,
        // the rows lean the other way just enough to hide that.
        let rows = || (0..2000).map(|row| (row % 50, row / 50 % 10));
        let labels: Vec<u32> = rows()
            .map(|(a, b)| u32::from(if a < 5 { b >= 3 } else { b < 3 && a % 9 == b }))
            .collect();
        let columns =
            [rows().map(|row| row.0 as f32).collect(), rows().map(|row| row.1 as f32).collect()];
        assert!(find(&columns[1..], &labels)[0].is_empty());
        assert!(find(&columns, &labels)[1].starts_with(&[2.0, 3.0]));
    }
}
