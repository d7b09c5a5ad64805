//! Finding a column that predicts the label on its own. It may be real, so it is only pointed out.

use super::Labels;
use crate::base::{Message, Rank, message};
use crate::guess::Profile;
use crate::metrics::{Confusion, Weights};
use crate::table::{Kind, Notation, Table};

/// With fewer rows, an honest column can separate the classes by luck.
const FEWEST_ROWS: usize = 20;
const GIVEAWAY_KAPPA: f64 = 0.9;
const GIVEAWAY_AUC: f64 = 0.99;
/// Numbers with more distinct values than this are put in as many equal groups.
const GROUPS: usize = 50;
/// A column with more pairs of a value and a class than this has too many values to learn from.
const MOST_CELLS: usize = 1 << 24;

/// A table's labelled rows, against which its columns are tried.
pub(super) struct Trial<'a> {
    table: &'a Table,
    labels: &'a Labels,
    rows: Vec<u32>,
    classes: Vec<u32>,
}

impl<'a> Trial<'a> {
    /// There is none if, among so many columns, one could part so few rows by luck.
    pub(super) fn new(table: &'a Table, labels: &'a Labels) -> Option<Self> {
        let (rows, classes) = labels.labelled(&Vec::from_iter(0..table.rows() as u32));
        let surprise =
            |&count: &usize| count as f64 * libm::log(rows.len() as f64 / count.max(1) as f64);
        // One column matches the labels exactly with a chance of about exp(-information). A near match is easier.
        let information: f64 = labels.counts().iter().map(surprise).sum();
        let is_beyond_luck = 0.75 * information >= libm::log(20.0 * table.columns().len() as f64);
        (rows.len() >= FEWEST_ROWS && is_beyond_luck && labels.check_learnable().is_ok())
            .then_some(Self { table, labels, rows, classes })
    }

    /// The warning for a column, if it gives the label away.
    pub(super) fn warning(&self, index: usize, profile: &Profile) -> Option<Message> {
        let Self { table, labels, rows, classes } = self;
        let column = &table.columns()[index];
        let (mut buckets, mut count, mut auc) = (Vec::new(), column.distinct(), None);
        column.add_codes(rows, &mut buckets);
        if profile.kind == Kind::Number {
            let ranks = Ranks::new((table, index), &profile.notation, &buckets);
            auc = labels
                .positive()
                .and_then(|positive| ranks.auc(&buckets, classes, positive))
                .map(|(auc, _)| auc.max(1.0 - auc));
            if count > GROUPS {
                let group = |rank: f64| (rank * GROUPS as f64) as u32;
                let of_code = |code: u32| ranks.of_code[code as usize].map_or(GROUPS as u32, group);
                buckets.iter_mut().for_each(|code| *code = of_code(*code));
                count = GROUPS + 1;
            }
        }
        let kappa = held_out_kappa((&buckets, count), (classes, labels.classes().len()));
        let figure = match (kappa, auc) {
            (Some(kappa), _) if kappa >= GIVEAWAY_KAPPA => format!("Kappa {kappa:.2}"),
            (_, Some(auc)) if auc >= GIVEAWAY_AUC => format!("AUC {auc:.3}"),
            _ => return None,
        };
        let warning = message!(
            "predicts the label on its own ({}), so it may give the label away; if it is not known at the time of prediction, leave it out with [ignore]",
            figure
        );
        Some(warning.ranked(Rank::Leak))
    }
}

/// Where some rows stand in a column of numbers.
pub(super) struct Ranks {
    /// The share of the numbers that are below each distinct cell's, counting half of those equal to it.
    of_code: Vec<Option<f64>>,
}

impl Ranks {
    /// `codes` are those of the rows.
    pub(super) fn new((table, index): (&Table, usize), notation: &Notation, codes: &[u32]) -> Self {
        let numbers = table.level_numbers(index, notation, notation.parts()[0]);
        let mut counts = vec![0_usize; numbers.len()];
        codes.iter().for_each(|&code| counts[code as usize] += 1);
        let mut sorted = Vec::from_iter(
            numbers.iter().enumerate().filter_map(|(code, number)| Some(((*number)?, code))),
        );
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let rows_of = |levels: &[(f64, usize)]| {
            levels.iter().map(|level| counts[level.1]).sum::<usize>() as f64
        };
        let (total, mut below, mut ranks) = (rows_of(&sorted), 0.0, vec![None; numbers.len()]);
        for equal in sorted.chunk_by(|a, b| a.0 == b.0) {
            let own = rows_of(equal);
            equal.iter().for_each(|level| ranks[level.1] = Some((below + own / 2.0) / total));
            below += own;
        }
        Self { of_code: ranks }
    }

    /// The AUC of the numbers for one class, and its standard error if they said nothing of it. Most rows must have a number.
    pub(super) fn auc(&self, codes: &[u32], classes: &[u32], class: u32) -> Option<(f64, f64)> {
        let mut rows = vec![[0_u32; 2]; self.of_code.len()];
        for (&code, &own) in codes.iter().zip(classes) {
            rows[code as usize][usize::from(own == class)] += 1;
        }
        let (mut sum, mut counts) = (0.0, [0.0; 2]);
        for (rank, rows) in self.of_code.iter().zip(rows) {
            let (Some(rank), [others, own]) = (rank, rows.map(f64::from)) else { continue };
            (sum, counts) = (sum + own * rank, [counts[0] + others, counts[1] + own]);
        }
        let ([others, own], total) = (counts, counts[0] + counts[1]);
        (own * others > 0.0 && 2.0 * total > classes.len() as f64).then(|| {
            (
                (sum * total / own - own / 2.0) / others,
                ((total + 1.0) / (12.0 * own * others)).sqrt(),
            )
        })
    }
}

/// The Kappa of predicting each row by the commonest class among the other rows of its bucket.
/// The rows' buckets and classes each come with the number that there can be.
fn held_out_kappa(
    (buckets, count): (&[u32], usize),
    (labels, classes): (&[u32], usize),
) -> Option<f64> {
    // For each bucket, the count of each class.
    let mut counts = vec![0_u32; count.checked_mul(classes).filter(|&cells| cells <= MOST_CELLS)?];
    for (&bucket, &label) in buckets.iter().zip(labels) {
        counts[bucket as usize * classes + label as usize] += 1;
    }
    let mut overall = vec![0; classes];
    counts.iter().zip((0..classes).cycle()).for_each(|(rows, class)| overall[class] += rows);
    let (mut truths, mut calls, mut rows) = (Vec::new(), Vec::new(), Vec::new());
    for counts in counts.chunks_exact(classes) {
        for own in (0..classes).filter(|&own| counts[own] > 0) {
            let others = |&class: &usize| (counts[class] - u32::from(class == own), overall[class]);
            truths.push(own as u32);
            calls.push((0..classes).max_by_key(others)? as u32);
            rows.push(counts[own] as f32);
        }
    }
    Confusion::weighted(&truths, &calls, classes, Weights(Some(&rows))).ok()?.kappa()
}
