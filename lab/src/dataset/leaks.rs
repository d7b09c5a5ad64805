//! Finding a column that gives the label away.

use super::Labels;
use crate::base::{Message, message};
use crate::metrics::{Confusion, Scores};
use crate::table::{Notation, Table};

/// With fewer rows, an honest column can separate the classes by luck.
const FEWEST_ROWS: usize = 20;
const GIVEAWAY_KAPPA: f64 = 0.9;
const GIVEAWAY_AUC: f64 = 0.99;
/// A follow-up time is suspect well before it predicts perfectly.
const FOLLOW_UP_AUC: f64 = 0.7;
/// Numbers with more distinct values than this are put in as many equal groups.
const GROUPS: usize = 50;

/// Why a column is suspect, if it is. One of numbers has a `notation`.
pub(super) fn suspicion(
    table: &Table,
    index: usize,
    notation: Option<&Notation>,
    labels: &Labels,
) -> Option<Message> {
    let column = &table.columns()[index];
    let (rows, classes) = labels.labelled(&(0..table.rows() as u32).collect::<Vec<_>>());
    if rows.len() < FEWEST_ROWS {
        return None;
    }
    let mut buckets: Vec<usize> =
        rows.iter().map(|&row| column.code(row as usize) as usize).collect();
    let mut auc = None;
    if let Some(notation) = notation {
        let numbers = table.level_numbers(index, notation, notation.parts()[0]);
        let value = |code: usize| numbers[code];
        let mut sorted: Vec<f64> = buckets.iter().filter_map(|&code| value(code)).collect();
        sorted.sort_by(f64::total_cmp);
        let below = |number: f64| sorted.partition_point(|&other| other < number);
        let ranks: Vec<Option<usize>> = numbers.iter().map(|number| number.map(below)).collect();
        let rank = |code: usize| ranks[code];
        if let Some(positive) = labels.positive() {
            let ranked = buckets.iter().zip(&classes).filter_map(|(&code, &class)| {
                Some((rank(code)? as f32 / sorted.len() as f32, class == positive))
            });
            let (shares, truths): (Vec<f32>, Vec<bool>) = ranked.unzip();
            auc = Scores::new(&shares, &truths)
                .ok()
                .and_then(|scores| scores.auc())
                .map(|auc| auc.max(1.0 - auc))
                .filter(|_| 2 * sorted.len() > rows.len());
        }
        if column.distinct() > GROUPS {
            buckets.iter_mut().for_each(|code| {
                *code = rank(*code).map_or(GROUPS, |rank| rank * GROUPS / sorted.len())
            });
        }
    }
    let name = column.name().to_ascii_lowercase();
    let is_duration = name.ends_with("time") || name.contains("follow") || name.contains("surviv");
    let label = labels.name().to_ascii_lowercase();
    let stem = |name: &str| {
        name.rsplit_once('_')
            .filter(|(_, end)| end.starts_with(|c: char| c.is_ascii_digit()))
            .map(|(stem, _)| stem.to_owned())
    };
    let is_sibling = stem(&name).is_some_and(|own| own == label || Some(own) == stem(&label));
    let finding = match (held_out_kappa(&buckets, &classes, labels.classes().len()), auc) {
        (Some(kappa), _) if kappa >= GIVEAWAY_KAPPA => {
            format!("predicts the label on its own (Kappa {kappa:.2})")
        }
        (_, Some(auc)) if auc >= GIVEAWAY_AUC => {
            format!("predicts the label on its own (AUC {auc:.3})")
        }
        (_, Some(auc)) if is_duration && auc >= FOLLOW_UP_AUC => {
            format!("looks like a follow-up time, and predicts the label (AUC {auc:.2})")
        }
        _ if is_sibling => "is named like the same outcome over another period".to_owned(),
        _ => return None,
    };
    Some(message!(
        "{}, so it may give the label away; if it is not known at the time of prediction, leave it out with [ignore]",
        finding
    ))
}

/// The Kappa of predicting each row by the commonest class among the other rows of its bucket.
fn held_out_kappa(buckets: &[usize], labels: &[u32], classes: usize) -> Option<f64> {
    let mut next = vec![0; buckets.iter().max()? + 2];
    buckets.iter().for_each(|&bucket| next[bucket + 1] += 1);
    (1..next.len()).for_each(|bucket| next[bucket] += next[bucket - 1]);
    let mut order = vec![0; buckets.len()];
    for (row, &bucket) in buckets.iter().enumerate() {
        order[next[bucket]] = row;
        next[bucket] += 1;
    }
    let tally = |rows: &[usize]| {
        let mut counts = vec![0usize; classes];
        rows.iter().for_each(|&row| counts[labels[row] as usize] += 1);
        counts
    };
    let (overall, mut predicted) = (tally(&order), vec![0; labels.len()]);
    for rows in order.chunk_by(|&a, &b| buckets[a] == buckets[b]) {
        let counts = tally(rows);
        for &row in rows {
            let others = |&class: &usize| {
                (counts[class] - usize::from(class == labels[row] as usize), overall[class])
            };
            predicted[row] = (0..classes).max_by_key(others)? as u32;
        }
    }
    Confusion::new(labels, &predicted, classes).ok()?.kappa()
}
