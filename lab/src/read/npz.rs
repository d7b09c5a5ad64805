//! Choosing an array from NumPy's `.npz`, which is a zip archive of `.npy` files.

use super::zipped::{Member, Zipped};
use super::{Input, npy};
use crate::base::{Matrix, Message, Result, Storage, input, message, quote};
use crate::dataset::Reading;
use crate::table::Guess;

/// A message lists no more arrays than this.
const MOST_LISTED: usize = 20;

pub(super) fn is_npz(zipped: &Zipped) -> bool {
    zipped.members.len() > 1 && zipped.members.iter().all(|member| member.path.ends_with(".npy"))
}

/// Chooses the array of data or of labels by its shape. The largest array may be only a list of ids.
pub(super) fn choose(
    zipped: &mut Zipped,
    wants_labels: bool,
) -> Result<(usize, Guess, Option<Message>)> {
    let count = zipped.members.len();
    let shape = |at| {
        zipped
            .open(at)
            .and_then(|mut member| npy::header(&mut member))
            .ok()
            .filter(|array| wants_labels || !array.holds_text())
    };
    let shapes: Vec<Option<Vec<u64>>> =
        (0..count).map(shape).map(|array| array.map(|array| array.shape)).collect();
    let described = |(member, shape): (&Member, &Option<Vec<u64>>)| {
        let shape = shape.as_ref().map_or("(not numbers)".to_owned(), |shape| format!("{shape:?}"));
        format!("{} {shape}", quote(&member.path))
    };
    let all: Vec<_> = zipped.members.iter().zip(&shapes).take(MOST_LISTED).map(described).collect();
    let all = all.join(", ");

    let mut fitting: Vec<(usize, &[u64])> = (shapes.iter().enumerate())
        .filter_map(|(at, shape)| Some((at, shape.as_deref()?)))
        .filter(|(_, shape)| match shape {
            [] => false,
            [_, rest @ ..] => rest.iter().any(|&size| size > 1) != wants_labels,
        })
        .collect();
    fitting.sort_by_key(|(_, shape)| std::cmp::Reverse(shape[0]));
    let (at, reason) = match fitting[..] {
        [(only, _)] => (only, "it is the only array of a fitting shape"),
        // Such arrays are the training and test rows of one data set.
        [(first, most), (_, next), ..]
            if !wants_labels
                && most[0] > next[0]
                && fitting.iter().all(|(_, shape)| shape[1..] == most[1..]) =>
        {
            (first, "it has the most rows of matrices that are otherwise alike")
        }
        _ => {
            return Err(match wants_labels {
                true => {
                    input!("it is not clear which of {} holds the labels; save them as npy", all)
                }
                false => {
                    input!("it is not clear which of {} is the data; name it with [member]", all)
                }
            });
        }
    };
    let path = &zipped.members[at].path;
    let note = message!("read {} of {}; pass [member] for another", quote(path), all);
    Ok((at, Guess::new("member", path, reason), Some(note)))
}

/// Reads one array of labels. They are returned in a matrix that has no columns.
pub(super) fn labels(zipped: &mut Zipped, at: usize) -> Result<Reading> {
    let (mut member, mut labels) = (zipped.open(at)?, Vec::new());
    npy::header(&mut member)?.read_labels(&mut member, &mut |label| {
        labels.push(label);
        Ok(())
    })?;
    let empty = Matrix::new(labels.len(), 0, Storage::Bytes(Vec::new()));
    Ok(Reading::new(Input::Matrix(Matrix { labels: Some(labels), ..empty })))
}
