//! One patient's history: stays in hospital and dated events. Days count from 1970-01-01.

#[derive(Debug, Default)]
pub(super) struct Patient {
    pub id: String,
    pub stays: Vec<Stay>,
    pub events: Vec<Event>,
    /// The first and last day of each period in which the patient was observed, if a table says.
    pub periods: Vec<[i32; 2]>,
    /// The day and the time of each discharge that has a time.
    pub departures: Vec<(i32, i64)>,
    pub birth: Option<i32>,
    pub death: Option<i32>,
    pub sex: Option<String>,
}

impl Patient {
    /// The first day whose row may use what became known at this time. What comes after the
    /// discharge waits for the next day.
    pub fn first_use(&self, day: i32, time: Option<i64>) -> i32 {
        let left = self.departures.iter().filter(|own| own.0 == day).map(|own| own.1).max();
        day + i32::from(time.zip(left).is_some_and(|(time, left)| time > left))
    }

    /// Days since birth, if the birth is known and has happened.
    pub fn age(&self, day: i32) -> Option<i32> {
        self.birth.map(|birth| day - birth).filter(|&age| age >= 0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Stay {
    pub admitted: i32,
    /// The day of discharge, or else of admission.
    pub assessed: i32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Event {
    /// When it became known.
    pub day: i32,
    /// When it happened, in seconds.
    pub moment: i64,
    pub code: usize,
    pub value: Option<f32>,
}
