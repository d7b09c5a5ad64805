//! How a memory budget is shared out.

use super::shortfall::Shortfall;
use super::{Error, Result, message, usage};

/// The program itself, its stacks, and the buffers of files.
const PROGRAM_BYTES: usize = 12_000_000;
/// The address space that the program and its libraries take before any work.
const MAPPED_BYTES: usize = 16_000_000;
const COLUMN_BYTES: usize = 2_500;
const LEAST_BYTES: usize = 16_000_000;
/// A pool is filled from about this many places in the file, which undoes any order of its rows.
const CHUNKS_IN_A_POOL: usize = 256;
/// What listing one chunk costs: where it ends in the file, and its place in the shuffled order.
const LISTED_CHUNK_BYTES: usize = 12;

/// Encoding can make a file this many times larger.
const WHOLE_FILE_FACTOR: usize = 32;

/// The most that a job can ask of a budget.
#[derive(Clone, Copy, Default)]
pub(crate) struct Needs {
    /// The rows, if they are all kept in memory.
    pub(crate) whole_bytes: usize,
    /// A model with its working memory.
    pub(crate) model_bytes: usize,
    /// The rows that go to disk, and the size of one.
    pub(crate) spilled: [usize; 2],
}

/// The shares that are in use at one time add up to no more than the whole.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    /// What is taken whatever the rows, and what is left to share.
    fixed: usize,
    spare: usize,
}

impl Budget {
    pub(crate) const LEAST: Self =
        Self { fixed: PROGRAM_BYTES, spare: LEAST_BYTES - PROGRAM_BYTES };

    pub(crate) fn new(bytes: usize) -> Result<Self> {
        if bytes < LEAST_BYTES {
            return Err(usage!("[memory] must be at least {}", size(LEAST_BYTES)));
        }
        Ok(Self { fixed: PROGRAM_BYTES, spare: bytes - PROGRAM_BYTES })
    }

    /// The largest budget that is safe where the system limits address space to so many bytes. That
    /// also counts the program's code, and what is reserved but never touched.
    pub(crate) fn within(limit: usize) -> Option<usize> {
        Some(limit.saturating_sub(MAPPED_BYTES) / 2).filter(|&bytes| bytes >= LEAST_BYTES)
    }

    /// Takes a table's names, dictionaries and plans out of the budget. If they need over half of
    /// it, this also returns a refusal, and the budget is then the least that would hold them.
    pub(crate) fn less_columns(self, columns: usize) -> (Self, Option<Error>) {
        let taken = columns * COLUMN_BYTES;
        let left = self.spare.saturating_sub(taken);
        let enough = Self { fixed: self.fixed + taken, spare: left.max(taken) };
        let what = || format!("a table of {columns} columns");
        (enough, (left < taken).then(|| enough.refusal(&what(), taken)))
    }

    pub(crate) fn bytes(self) -> usize {
        self.fixed + self.spare
    }

    /// The error for a part of the job that needs `spare` bytes. The budget that it names may still
    /// be too small for other parts, which [`Budget::restate`] corrects.
    fn refusal(self, what: &str, spare: usize) -> Error {
        let mut refusal = usage!("{} needs about [memory {}]", what, size(self.with_margin(spare)));
        refusal.shortfall = Some(Shortfall { what: what.to_owned(), spare }.into());
        refusal
    }

    /// The margin covers rounding, and counts that are estimates.
    fn with_margin(self, spare: usize) -> usize {
        (spare / 5).saturating_mul(6).saturating_add(self.fixed)
    }

    /// Whether an error is one part of a job being refused.
    pub(crate) fn is_refusal(error: &Error) -> bool {
        error.shortfall.is_some()
    }

    /// Makes a refusal name a budget in which no other part of the job will be refused.
    pub(crate) fn restate(self, refusal: Error, needs: Needs) -> Error {
        let spare = needs.spare().max(self.fixed - PROGRAM_BYTES);
        match &refusal.shortfall {
            Some(part) => self.refusal(&part.what, spare.max(part.spare)),
            None if self.with_margin(spare) <= LEAST_BYTES => refusal,
            None => refusal.with_remedy(message!(
                "this job needs about [memory {}]",
                size(self.with_margin(spare))
            )),
        }
    }

    /// The rows that stay in memory, as they were read.
    pub(crate) fn sample(self) -> usize {
        self.spare / 6
    }

    /// Rows as they are read, and the answers to them.
    pub(crate) fn block(self) -> usize {
        self.spare / 8
    }

    /// Refuses a file that is too large to train on whole.
    pub(crate) fn admit_whole(self, what: &str, bytes: usize) -> Result<()> {
        let needed = bytes.saturating_mul(WHOLE_FILE_FACTOR);
        if needed <= self.spare { Ok(()) } else { Err(self.refusal(what, needed)) }
    }

    /// Encoded rows that judge a model.
    pub(crate) fn held_out(self) -> usize {
        self.spare / 10
    }

    /// Encoded rows that are shuffled together.
    pub(crate) fn pool(self) -> usize {
        self.spare / 4
    }

    /// The NMF that an NRBM starts from, with its rows. It is gone before there is a pool or a model.
    pub(crate) fn start(self) -> usize {
        self.spare / 2
    }

    /// The different cells of a file's categories. They are counted before there is a pool or a model.
    pub(crate) fn census(self) -> usize {
        self.spare / 4
    }

    /// The rows in a chunk. A very long file has larger chunks, because their list must fit too.
    pub(crate) fn chunk_rows(self, file_rows: usize, row_bytes: usize) -> Result<usize> {
        let least = file_rows / (self.spare / 20 / LISTED_CHUNK_BYTES) + 1;
        let excess = (least - 1) as f64 * row_bytes as f64 / self.largest_chunk() as f64;
        if excess > 1.0 {
            let needs = Needs { spilled: [file_rows, row_bytes], ..Needs::default() };
            return Err(self.refusal("a file of this length", needs.spare()));
        }
        Ok(least.max(self.pool() / CHUNKS_IN_A_POOL / row_bytes))
    }

    pub(crate) fn largest_chunk(self) -> usize {
        self.pool() / 16
    }

    fn model(self) -> usize {
        self.spare / 5 * 2
    }

    /// Refuses a model, with its working memory, that is past its share.
    pub(crate) fn admit_model(self, bytes: usize) -> Result<()> {
        let needs = Needs { model_bytes: bytes, ..Needs::default() };
        let refusal = || self.refusal("a model of this size", needs.spare());
        if bytes <= self.model() { Ok(()) } else { Err(refusal()) }
    }

    /// The most threads, up to `most`, for which a trainer that `needs` so many bytes fits.
    pub(crate) fn threads(
        self,
        most: usize,
        needs: impl Fn(usize) -> Result<usize>,
    ) -> Result<usize> {
        self.admit_model(needs(1)?)?;
        let fits = |&threads: &usize| needs(threads).is_ok_and(|bytes| bytes <= self.model());
        Ok((1..=most).rev().find(fits).unwrap_or(1))
    }
}

impl Needs {
    /// The bytes to spare that give each part its share: the inverse of the shares above.
    fn spare(self) -> usize {
        let [rows, row_bytes] = self.spilled.map(|count| count as f64);
        // The list of chunks has a twentieth, and one chunk a sixty-fourth.
        let listed = (rows * row_bytes * (20 * LISTED_CHUNK_BYTES * 64) as f64).sqrt() as usize;
        let model = (self.model_bytes / 2).saturating_mul(5);
        self.whole_bytes.saturating_mul(WHOLE_FILE_FACTOR).max(model).max(listed)
    }
}

fn size(bytes: usize) -> String {
    format!("{}M", bytes.div_ceil(1_000_000))
}

#[test]
fn the_budget_that_a_refusal_names_admits_every_part() {
    let refusal = |bytes: usize, columns: usize, needs: Needs| {
        let (budget, too_wide) = Budget::new(bytes).unwrap().less_columns(columns);
        let first = (too_wide.or(budget.admit_whole("it", needs.whole_bytes).err()))
            .or(budget.chunk_rows(needs.spilled[0], needs.spilled[1]).err())
            .or(budget.admit_model(needs.model_bytes).err());
        first.map(|first| budget.restate(first, needs).to_string())
    };
    let (mut random, mut refused) = (super::Random::new(1, 0), 0);
    let mut up_to = |digits: f64| 10_f64.powf(digits * random.uniform()) as usize;
    for _ in 0..2000 {
        let (columns, spilled) = (up_to(5.0), [up_to(9.0), up_to(6.0)]);
        let needs = Needs { whole_bytes: up_to(7.0), model_bytes: up_to(9.0), spilled };
        if let Some(text) = refusal(LEAST_BYTES, columns, needs) {
            let named: usize =
                text.rsplit(' ').next().unwrap().trim_end_matches(['M', '`']).parse().unwrap();
            assert_eq!(refusal(named * 1_000_000, columns, needs), None, "{text}");
            refused += 1;
        }
    }
    assert!(refused > 1000);
}
