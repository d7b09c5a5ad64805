//! Reading svmlight (libsvm) files into a sparse matrix.

use super::blocks::Blocks;
use super::lines::Lines;
use super::{Input, ReadOptions};
use crate::base::{Error, Matrix, Result, Storage, input, limits, message, quote};
use crate::dataset::Reading;
use crate::table::{GIVEN, Guess};

fn tokens(line: &str) -> impl Iterator<Item = &str> {
    line.split('#').next().unwrap_or_default().split_whitespace()
}

/// Whether a line is an svmlight row; `None` for a lone number, which may be a label.
pub(super) fn is_row(line: &str) -> Option<bool> {
    let is_pair = |token: &&str| {
        token.split_once(':').is_some_and(|(index, value)| {
            (index == "qid" || index.parse::<i128>().is_ok()) && !value.contains([':', ';', ','])
        })
    };
    if several_labels(line).is_some() && tokens(line).any(|token| is_pair(&token)) {
        return Some(true);
    }
    let first: Vec<&str> = tokens(line).take(3).collect();
    match &first[..] {
        [label] if label.parse::<f64>().is_ok() => None,
        [label, pair] => Some((label.parse::<f64>().is_ok() || is_pair(label)) && is_pair(pair)),
        [label, pairs @ ..] if pairs.len() == 2 => {
            Some(is_pair(&pairs[0]) && (is_pair(&pairs[1]) || label.parse::<f64>().is_ok()))
        }
        _ => Some(false),
    }
}

/// The list of classes, such as `1,3`, that starts a row of a multi-label file.
fn several_labels(line: &str) -> Option<&str> {
    let (labels, _) = line.split_once(':')?.0.trim().rsplit_once([' ', '\t'])?;
    let is_class = |label: &str| label.trim().parse::<i64>().is_ok();
    (labels.contains(',') && labels.split(',').all(is_class)).then_some(labels)
}

/// Why indices are taken to start at 1, which only the whole file can show.
pub(crate) const NO_ZERO_INDEX: &str = "no index is 0";

/// The memory that a row takes apart from its pairs, mostly for its label.
const ROW_BYTES: usize = 128;

/// Rows with the file's own indices.
#[derive(Default)]
struct Block {
    ends: Vec<usize>,
    indices: Vec<u32>,
    values: Vec<f32>,
    labels: Vec<String>,
}

impl Block {
    fn into_matrix(mut self, base: u32, columns: usize) -> Matrix {
        self.indices.iter_mut().for_each(|index| *index -= base);
        let Self { ends, indices, values, labels } = self;
        let (rows, starts) = (ends.len(), [0].into_iter().chain(ends).collect());
        let mut matrix = Matrix::new(rows, columns, Storage::Sparse { starts, indices, values });
        matrix.labels = (!labels.is_empty()).then_some(labels);
        matrix
    }
}

pub(super) fn read(
    lines: &mut Lines,
    options: &ReadOptions,
    blocks: &mut Blocks,
) -> Result<Reading> {
    let (mut block, mut rows, mut labelled) = (Block::default(), 0, None);
    // scikit-learn says where its indices start, if it is given any comment to write.
    let mut options = options.clone();
    let stated = lines
        .peek(1)?
        .and_then(|line| line.trim().strip_prefix("# Column indices are ")?.strip_suffix("-based"))
        .map(|base| base == "zero");
    options.zero_based = stated.or(options.zero_based);
    let known_base = u32::from(options.zero_based == Some(false));
    let mut row = Vec::new();
    let mut first_zero = None;
    // Each new highest index and its line, to report one that is too large once the base is known.
    let mut peaks: Vec<(u32, u64)> = Vec::new();
    while let Some((number, line)) = lines.next()? {
        let mut tokens = tokens(&line).peekable();
        if tokens.peek().is_none() {
            continue;
        }
        if let Some(labels) = several_labels(&line) {
            return Err(input!(
                "this svmlight row has several labels, {}, but a row can be of one class only; \
                 keep one label in each row, or none",
                quote(labels)
            )
            .at_line(number));
        }
        let label = tokens.next_if(|token| !token.contains(':'));
        if *labelled.get_or_insert(label.is_some()) != label.is_some() {
            let message = "some rows have a label and some do not; give every row one";
            return Err(Error::input(message).at_line(number));
        }
        if blocks.is_full(block.ends.len(), 16 * block.values.len() + ROW_BYTES * block.ends.len())
        {
            let columns = options.width.unwrap_or(limits::MATRIX_COLUMNS + 1);
            let full = std::mem::take(&mut block).into_matrix(known_base, columns);
            blocks.send(Input::Matrix(full))?;
        }
        block.labels.extend(label.map(super::labels::plain_label));
        parse_row(tokens, &mut row).map_err(|error| error.at_line(number))?;
        if row.first().is_some_and(|&(index, _)| index == 0) {
            if known_base == 1 {
                return Err(input!(
                    "there is an index 0, but indices were to start at 1; pass [zero_based]"
                )
                .at_line(number));
            }
            first_zero.get_or_insert(number);
        }
        if let Some(&(last, _)) = row.last()
            && peaks.last().is_none_or(|&(peak, _)| last > peak)
        {
            peaks.push((last, number));
        }
        for &(index, value) in row.iter().filter(|(_, value)| *value != 0.0) {
            block.indices.push(index);
            block.values.push(value);
        }
        block.ends.push(block.values.len());
        rows += 1;
        limits::check_shape(rows, 1)?;
    }

    let (base, reason) = match (options.zero_based, first_zero) {
        (Some(zero_based), _) => {
            (u32::from(!zero_based), stated.map_or(GIVEN, |_| "its comment says so").to_owned())
        }
        (None, Some(line)) => (0, format!("line {line} has an index 0")),
        (None, None) => (1, NO_ZERO_INDEX.to_owned()),
    };
    let needed = |peak: u32| (peak + 1 - base) as usize;
    let columns = options.width.or(peaks.last().map(|&(peak, _)| needed(peak))).unwrap_or(0);
    if let Some((index, line)) = peaks.iter().find(|&&(peak, _)| needed(peak) > columns) {
        return Err(input!(
            "index {} is past the model's {} inputs (counted from {}); use the \
             numbering that the model was trained on",
            index,
            columns,
            base
        )
        .at_line(*line));
    }
    if rows == 0 || columns == 0 {
        return Err(input!("there is no index:value pair in the file; check its [format]"));
    }
    let matrix = block.into_matrix(if blocks.is_whole() { base } else { known_base }, columns);
    let guess = Guess::new("zero-based", if base == 0 { "yes" } else { "no" }, reason);
    let doubt = message!(
        "indices were counted from 1; pass [zero_based] if they start at 0, as scikit-learn's do"
    );
    let is_doubtful = options.width.is_some() && options.zero_based.is_none() && base == 1;
    Ok(Reading::new(Input::Matrix(matrix)).after(guess, is_doubtful.then_some(doubt)))
}

/// Fills `row` with a line's pairs, in order of index.
fn parse_row<'a>(tokens: impl Iterator<Item = &'a str>, row: &mut Vec<(u32, f32)>) -> Result<()> {
    row.clear();
    for token in tokens.filter(|token| !token.starts_with("qid:")) {
        let pair = token.split_once(':').and_then(|(index, value)| {
            Some((index.parse::<u128>().ok()?, value.parse::<f64>().ok()? as f32))
        });
        let Some((index, value)) = pair else {
            let token = quote(token);
            return Err(Error::input(format!("{token} is not an index:value pair such as 12:0.5")));
        };
        if index > limits::MATRIX_COLUMNS as u128 {
            let most = limits::MATRIX_COLUMNS;
            return Err(input!(
                "index {} is past the limit of {}; renumber the columns",
                index,
                most
            ));
        }
        if !value.is_finite() {
            return Err(input!("{} is not a finite 32-bit number; correct it", quote(token))
                .at_column(index));
        }
        row.push((index as u32, value));
    }
    row.sort_unstable_by_key(|&(index, _)| index);
    match row.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(pair) => Err(input!("index {} occurs twice; keep one", pair[0].0)),
        None => Ok(()),
    }
}
