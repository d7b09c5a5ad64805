//! One patient's history: stays in hospital and dated events. Days count from 1970-01-01.

#[derive(Debug, Default)]
pub(super) struct Patient {
    pub id: String,
    pub stays: Vec<Stay>,
    pub events: Vec<Event>,
    pub birth: Option<i32>,
    pub death: Option<i32>,
    pub sex: Option<String>,
}

impl Patient {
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
    pub day: i32,
    pub code: usize,
    pub value: Option<f32>,
}
