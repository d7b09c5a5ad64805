//! Splitting a file into records on one thread while another thread stores them.

use std::sync::mpsc::{channel, sync_channel};
use std::sync::{Mutex, PoisonError};
use std::thread;

use super::record::Record;
use crate::base::Result;
use crate::base::memory::has_room_for_a_thread;

/// Records cross between the threads in batches of about this much text, and this many at most.
const BATCH_BYTES: usize = 1 << 16;
const BATCH_RECORDS: usize = 1024;
const WAITING_BATCHES: usize = 4;

/// Calls `visit` with each record that `next` fills, until that gives false. `visit` runs on a
/// thread of its own if the system grants one.
pub(super) fn for_each_record(
    mut next: impl FnMut(&mut Record) -> Result<bool>,
    visit: impl FnMut(&Record) -> Result<()> + Send,
) -> Result<()> {
    let visit = Mutex::new(visit);
    let visitor = || visit.lock().unwrap_or_else(PoisonError::into_inner);
    let ((send, full), (send_back, spare)) =
        (sync_channel::<Vec<Record>>(WAITING_BATCHES), channel());
    let store = move || {
        full.into_iter().try_for_each(|batch| {
            // The records are in the other core's cache, and fetching them all at once is faster.
            batch.iter().for_each(Record::prefetch);
            batch.iter().try_for_each(&mut *visitor())?;
            // The records' buffers are used again, unless the file has ended.
            send_back.send(batch).ok();
            Ok(())
        })
    };
    thread::scope(|scope| {
        let start = || thread::Builder::new().spawn_scoped(scope, store).ok();
        let Some(storing) = has_room_for_a_thread().then(start).flatten() else {
            let mut record = Record::default();
            while next(&mut record)? {
                visitor()(&record)?;
            }
            return Ok(());
        };
        let mut has_more = Ok(true);
        while matches!(has_more, Ok(true)) {
            let mut batch = spare.try_recv().unwrap_or_default();
            has_more = fill(&mut batch, &mut next);
            if send.send(batch).is_err() {
                break;
            }
        }
        drop(send);
        // An error in storing is reported first, since it is on an earlier line than one in splitting.
        let stored: Result<()> =
            storing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        stored.and(has_more.map(drop))
    })
}

/// Fills `batch` with the next records, and returns whether more may follow.
fn fill(
    batch: &mut Vec<Record>,
    next: &mut impl FnMut(&mut Record) -> Result<bool>,
) -> Result<bool> {
    let (mut count, mut bytes, mut has_more) = (0, 0, Ok(true));
    while count < BATCH_RECORDS && bytes < BATCH_BYTES {
        batch.resize_with(batch.len().max(count + 1), Record::default);
        has_more = next(&mut batch[count]);
        if !matches!(has_more, Ok(true)) {
            break;
        }
        (bytes, count) = (bytes + batch[count].bytes(), count + 1);
    }
    batch.truncate(count);
    has_more
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Error;

    /// Passes on the lines from 1 to 5,000, and gives those that arrived, or the fault.
    fn stored([unsplit, unstored]: [u64; 2]) -> Result<Vec<u64>> {
        let (mut line, mut lines) = (0, Vec::new());
        let next = |record: &mut Record| {
            line += 1;
            record.reset(line);
            if line == unsplit { Err(Error::input("split")) } else { Ok(line <= 5000) }
        };
        let store = |record: &Record| {
            lines.push(record.line);
            if record.line == unstored { Err(Error::input("store")) } else { Ok(()) }
        };
        for_each_record(next, store).map(|()| lines)
    }

    #[test]
    fn records_arrive_in_order_and_the_earliest_fault_wins() {
        assert_eq!(stored([0, 0]).unwrap(), Vec::from_iter(1..=5000));
        assert_eq!(stored([3001, 3000]).unwrap_err().to_string(), "store");
        assert_eq!(stored([3000, 3001]).unwrap_err().to_string(), "split");
    }
}
