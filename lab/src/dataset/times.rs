//! An outcome that is the time to an event: each row's follow-up, and what ended it.

use std::collections::BTreeMap;

use super::endings::{Endings, Said};
use super::{Horizons, Labels, Roles};
use crate::base::{LEAST_PATIENTS, Message, Result, caution, input, note, quote};
use crate::guess::{is_among, words};
use crate::metrics::{End, FollowUp, Timeline, Weights};
use crate::table::{Parsed, Table, seconds};

/// Each row's follow-up.
#[derive(Clone, Debug)]
pub struct Times {
    /// Whether each row's follow-up ended in the event, which is class 1. A row that is left out has no label.
    pub(super) labels: Labels,
    pub(crate) follow_ups: Vec<FollowUp>,
    /// The name of the column of times.
    pub(crate) name: String,
    pub(crate) endings: Endings,
}

impl Times {
    /// From the column of `times`, and the `status` of each row with its values as classes.
    pub(super) fn read(
        table: &Table,
        times: usize,
        status: &Labels,
        roles: &Roles,
    ) -> Result<Self> {
        let said = Said {
            event: roles.positive.as_deref(),
            censored: roles.censored.as_deref(),
            competing: roles.competing.as_deref(),
        };
        let values = Vec::from_iter(status.classes().iter().map(String::as_str));
        let endings = Endings::read(status.name(), &values, said, roles.endings.as_ref())
            .map_err(|error| error.at_column(quote(status.name())))?;
        let ends = Vec::from_iter(values.iter().map(|value| endings.end_of(value)));
        let (lengths, name) = (lengths(table, times)?, table.columns()[times].name().to_owned());
        refuse_late_entry(table, times)?;

        let (mut follow_ups, mut untimed) =
            (vec![FollowUp::default(); table.rows()], BTreeMap::<&str, usize>::new());
        for (row, class) in status.values().iter().enumerate() {
            match class
                .and_then(|class| Some((class as usize, ends[class as usize]?, lengths[row])))
            {
                Some((_, end, Some(time))) => follow_ups[row] = FollowUp { time, end },
                Some((class, _, None)) => *untimed.entry(values[class]).or_default() += 1,
                None => {}
            }
        }
        let event =
            if endings.event.is_empty() { "the event".to_owned() } else { endings.event.join(",") };
        let other = match (&endings.censored[..], &endings.competing[..]) {
            ([only], [])
                if only.parse::<f64>().is_ok()
                    || nrbm_core::encode::spelling::truth(only).is_some() =>
            {
                only.clone()
            }
            _ => format!("not {event}"),
        };
        let classes =
            Vec::from_iter(ends.iter().map(|end| end.map(|end| u32::from(end == End::Event))));
        let mut labels = status.recoded(&[&other, &event], Some(1), &classes).certain();
        labels.leave_out(|row| lengths[row].is_none());
        let counts = Vec::from_iter(
            untimed.iter().map(|(value, rows)| format!("{rows} that are {}", quote(value))),
        );
        // Times are often recorded only for those who had the event, and the rest would then be missing from every risk set.
        let untimed = (!counts.is_empty()).then(|| caution!("has no time in {} for {}, so those rows are left out; if that goes with the status, the risks are wrong, so give each its time of last contact", quote(&name), counts.join(" and ")));
        let censored = if endings.censored.is_empty() {
            "nothing".to_owned()
        } else {
            quote(&endings.censored.join(","))
        };
        let reading = said.event.is_none().then(|| match &endings.competing[..] {
            [] => note!("is read with {} as the event, and {} as no event yet; [positive] and [censored] say otherwise", quote(&event), censored),
            competing => note!("is read with {} as the event, {} as competing, and {} as no event yet; [positive], [competing] and [censored] say otherwise", quote(&event), quote(&competing.join(",")), censored),
        });
        Ok(Self { labels: labels.noting(untimed).noting(reading), follow_ups, name, endings })
    }

    /// Those of these rows that have an outcome.
    pub(crate) fn timeline<'a>(&'a self, weights: Weights<'a>, rows: &[u32]) -> Timeline<'a> {
        let known =
            rows.iter().copied().filter(|&row| self.labels.values()[row as usize].is_some());
        Timeline::new(&self.follow_ups, weights, known)
    }

    fn known(&self) -> impl Iterator<Item = FollowUp> {
        self.follow_ups
            .iter()
            .zip(self.labels.values())
            .filter_map(|(&own, class)| class.map(|_| own))
    }

    /// The longest follow-up.
    pub(crate) fn end(&self) -> f32 {
        self.known().fold(0.0, |most, own| own.time.max(most))
    }

    /// The rows that are followed past a time.
    pub(crate) fn followed_past(&self, time: f32) -> usize {
        self.known().filter(|own| own.time > time).count()
    }

    /// The rows that ended in this way.
    pub(crate) fn count(&self, end: End) -> usize {
        self.known().filter(|own| own.end == end).count()
    }

    /// The horizons that were `asked` for, checked. If none were, it is a round time near the median follow-up, or later if few events come before that.
    pub(crate) fn horizons(&self, asked: Option<&Horizons>) -> Result<Horizons> {
        let sorted = |end: Option<End>| {
            let mut times = Vec::from_iter(
                self.known().filter(|own| end.is_none_or(|end| own.end == end)).map(|own| own.time),
            );
            times.sort_unstable_by(f32::total_cmp);
            times
        };
        let (all, events) = (sorted(None), sorted(Some(End::Event)));
        let horizons = asked.cloned().unwrap_or_else(|| {
            let early = events.get(events.len() / 3).copied().unwrap_or(0.0);
            let middle = all.get(all.len() / 2).copied().unwrap_or(0.0).max(early);
            let mut rounded =
                (0..8).filter_map(|digits| format!("{middle:.digits$e}").parse::<f32>().ok());
            let fitting =
                rounded.find(|&time| (early..=self.end()).contains(&time) && time <= 1.2 * middle);
            Horizons::of(&[Some(fitting.unwrap_or(middle))
                .filter(|&time| time > 0.0)
                .unwrap_or(self.end())])
        });
        horizons.check_within(self.end(), "the longest")?;
        if self.end() == 0.0 {
            return Err(input!("every time is 0").at_column(quote(&self.name)));
        }
        match horizons
            .times
            .iter()
            .position(|&time| events.first().is_some_and(|&first| time < first))
        {
            Some(at) => Err(input!(
                "no event comes by the horizon {}, since the first is at {}; give a later [horizon], in the unit of the times",
                horizons.names[at],
                events[0]
            )),
            None => Ok(horizons),
        }
    }

    /// Refuses rows from which no hazard can be learned.
    pub(super) fn check_learnable(&self) -> Result<()> {
        let events = self.count(End::Event);
        let error = input!(
            "{} row(s) have the event and a time, and a model needs {}; name the event with [positive]",
            events,
            LEAST_PATIENTS
        );
        if events < LEAST_PATIENTS {
            Err(error.at_column(quote(self.labels.name())))
        } else {
            Ok(())
        }
    }

    /// Says which horizon was chosen.
    pub(crate) fn note_on(&self, horizons: &Horizons) -> Message {
        note!("risks are for {} {}; [horizon] names other times", quote(&self.name), horizons)
    }
}

/// Each row's time, if it has one. A length such as a frame holds is taken in days.
fn lengths(table: &Table, index: usize) -> Result<Vec<Option<f32>>> {
    table.check_decimal_mark(index)?;
    let (parsed, column) = (table.parse_column(index), &table.columns()[index]);
    let length = |row: usize| {
        let value = match parsed[column.code(row) as usize] {
            Parsed::Missing => return Ok(None),
            Parsed::Number(value) => Some(value),
            _ => seconds(column.text(row)).map(|seconds| seconds / 86_400.0),
        };
        let fault = || {
            input!(
                "a follow-up must be a number from 0 up, and this is {}",
                quote(column.text(row))
            )
            .at_line(table.line(row))
            .at_column(quote(column.name()))
        };
        value
            .map(|value| value as f32 + 0.0)
            .filter(|time| (0.0..1e30).contains(time))
            .map(Some)
            .ok_or_else(fault)
    };
    let all: Vec<Option<f32>> = (0..table.rows()).map(length).collect::<Result<_>>()?;
    let longest =
        |below: f32| all.iter().flatten().copied().filter(|&own| own < below).fold(0.0, f32::max);
    let (top, next) = (longest(f32::MAX), longest(longest(f32::MAX)));
    let is_code = top >= 99.0
        && next > 0.0
        && top > 3.0 * next
        && top.to_string().bytes().all(|digit| digit == b'9');
    match all.iter().position(|&own| is_code && own == Some(top)) {
        Some(row) => Err(input!("{} looks like a code for an unknown follow-up, since the next longest is {}; leave such cells blank; or name the code with [missing]", top, next).at_line(table.line(row)).at_column(quote(column.name()))),
        None => Ok(all),
    }
}

/// Rows with a start and a stop join the risk sets late, or are several periods of one patient. Read as plain follow-ups, they would give wrong risks.
fn refuse_late_entry(table: &Table, index: usize) -> Result<()> {
    let own = table.columns()[index].name().to_lowercase();
    let is_stop = words(&own).iter().any(|word| is_among(word, "stop tstop exit end"))
        || is_among(&own, "t1 t2 time2");
    let is_start = |at: &usize| {
        let (column, name) = (&table.columns()[*at], table.columns()[*at].name().to_lowercase());
        let is_named = words(&name).iter().any(|word| is_among(word, "start tstart entry enter"))
            || is_among(&name, "t0 time1");
        is_named
            && *at != index
            && !column.meaning.is_kept
            && column.meaning.kind.is_none()
            && table.parse_column(*at).iter().any(|own| own.number().is_some_and(|time| time > 0.0))
    };
    match (0..table.columns().len()).filter(|_| is_stop).find(is_start) {
        Some(at) => {
            let error = input!(
                "this looks like the start of each row's time at risk, and late entry is not supported; give one row for each patient, with [time] counted from when the risk is predicted; or [keep] says that it is an input"
            );
            Err(error.at_column(quote(table.columns()[at].name())))
        }
        None => Ok(()),
    }
}
