//! Which values of a status are the event, which compete with it, and which mean that nothing has happened yet.
//! How common a value is never decides this.

use nrbm_core::encode::spelling::{truth, value_key};
use serde::{Deserialize, Serialize};

use super::labels::{Rule, find_class, is_unknown};
use super::polarity::polarity;
use crate::base::{Result, input, list, quote, usage};
use crate::guess::{is_among, words};
use crate::metrics::End;

/// Values that mean a follow-up ended with no event, as a [`value_key`] has them.
const CENSORED: &str = "censored censor cens alive living survived survivor lost losttofollowup ltfu withdrawn withdrew \
    none noevent eventfree ongoing endofstudy endoffollowup";
/// Under a name with one of these words, 1 or yes means that there was no event.
const REVERSING: &str = "cnsr censored alive survived survivor";
/// Published data sets use these both ways.
const DOUBTFUL: &str = "cens censor censoring censorship survival surv";

/// What the user said of the status's values.
#[derive(Clone, Copy)]
pub(super) struct Said<'a> {
    pub(super) event: Option<&'a str>,
    pub(super) censored: Option<&'a str>,
    pub(super) competing: Option<&'a str>,
}

/// The values of a status column, by what they mean.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Endings {
    pub(crate) event: Vec<String>,
    pub(crate) censored: Vec<String>,
    pub(crate) competing: Vec<String>,
}

impl Endings {
    pub(super) fn end_of(&self, value: &str) -> Option<End> {
        let all = [
            (&self.event, End::Event),
            (&self.censored, End::Censored),
            (&self.competing, End::Competing),
        ];
        let values = Vec::from_iter(
            all.iter().flat_map(|&(values, end)| values.iter().map(move |value| (&**value, end))),
        );
        find_class(&Vec::from_iter(values.iter().map(|own| own.0)), value).map(|at| values[at].1)
    }

    fn add(&mut self, value: &str, end: End) {
        [&mut self.censored, &mut self.event, &mut self.competing][end as usize]
            .push(value.to_owned());
    }

    /// Reads the `values` of the column `name`. One that only says "not known" gets no meaning. If `earlier` rows
    /// had them all, they mean what they did there.
    pub(super) fn read(
        name: &str,
        values: &[&str],
        said: Said<'_>,
        earlier: Option<&Self>,
    ) -> Result<Self> {
        let (mut own, mut open) = (Self::default(), values.to_vec());
        let given = [
            ("positive", said.event, End::Event),
            ("censored", said.censored, End::Censored),
            ("competing", said.competing, End::Competing),
        ];
        for (role, text, end) in given {
            let Some(text) = text else { continue };
            for value in named(role, text, values, earlier)? {
                if !open.contains(&value) {
                    return Err(usage!(
                        "{} is in two of [positive], [censored] and [competing]",
                        quote(value)
                    ));
                }
                own.add(value, end);
                open.retain(|other| *other != value);
            }
        }
        open.retain(|value| {
            means_censored(value)
                || !is_unknown(value)
                || earlier.is_some_and(|own| own.end_of(value).is_some())
        });
        let agrees = |earlier: &&Self| {
            let is_alike = |value: &&str| {
                own.end_of(value).is_none_or(|end| earlier.end_of(value) == Some(end))
            };
            // With 0 and 1 here, and 2 as the earlier event, 1 is unlikely to compete still.
            let has = |end| values.iter().any(|value| earlier.end_of(value) == Some(end));
            (has(End::Event) || !has(End::Competing) || said.competing.is_some())
                && open.iter().all(|value| earlier.end_of(value).is_some())
                && values.iter().all(is_alike)
        };
        if let Some(earlier) = earlier.filter(agrees) {
            return Ok(earlier.clone());
        }
        let is_named = |list: &str| words(name).iter().any(|word| is_among(word, list));
        let is_settled = said.event.or(said.censored).is_some();
        let is_coded = open.iter().any(|value| answer(value, values).is_some());
        let is_reversed = is_named(REVERSING) && !is_named("not non no");
        let asked = |open: &[&str]| match list(open.iter().copied().take(12), ", ") {
            shown if open.len() > 12 => input!(
                "it has {} values, such as {}, which is too many for a status; [label] names what ended each follow-up, and [time] its length",
                values.len(),
                shown
            ),
            shown => input!(
                "nothing says how a follow-up ended where it is {}; name the event with [positive], no event yet with [censored], and what rules the event out with [competing]",
                shown
            ),
        };
        if !is_settled
            && is_coded
            && (is_named(DOUBTFUL)
                || is_reversed && values.contains(&"2") && !values.contains(&"0"))
        {
            return Err(asked(&open));
        }
        if said.censored.is_none() {
            let is_censored = |value: &&str| match answer(value, values) {
                Some(answer) => answer == is_reversed && !is_named(DOUBTFUL),
                None => means_censored(value) || polarity(value, "") < 0 && values.len() == 2,
            };
            open.extract_if(.., |value| is_censored(value))
                .for_each(|value| own.add(value, End::Censored));
        }
        match open[..] {
            [] => {}
            [only]
                if own.event.is_empty()
                    && (!own.censored.is_empty()
                        || answer(only, values).is_some()
                        || polarity(only, "") > 0) =>
            {
                own.add(only, End::Event)
            }
            // A word such as `death`, beside the event, is more likely to compete with it.
            [only]
                if own.censored.is_empty()
                    && !own.event.is_empty()
                    && (answer(only, values).is_some() || polarity(only, "") <= 0) =>
            {
                own.add(only, End::Censored)
            }
            _ => return Err(asked(&open)),
        }
        Ok(own)
    }
}

/// The values that a role's text names. One that these rows lack is a slip, unless `earlier` rows had it.
fn named<'a>(
    role: &str,
    text: &str,
    values: &[&'a str],
    earlier: Option<&Endings>,
) -> Result<Vec<&'a str>> {
    if let Some(at) = find_class(values, text) {
        return Ok(vec![values[at]]);
    }
    if let Some(rule) = Rule::comparison(text) {
        return Ok(values
            .iter()
            .copied()
            .filter(|value| rule.holds(value) == Some(true))
            .collect());
    }
    let find = |name: &str| match find_class(values, name) {
        None if earlier.is_some_and(|own| own.end_of(name).is_some()) => None,
        None => Some(Err(input!(
            "no row has {}; [{}] takes some of {}",
            quote(name),
            role,
            list(values.iter().copied().take(12), ", ")
        ))),
        Some(at) => Some(Ok(values[at])),
    };
    text.split(',').filter_map(find).collect()
}

fn means_censored(value: &str) -> bool {
    is_among(&String::from_iter(value_key(value)), CENSORED)
}

/// Whether a value says yes or no: as a word, as 1 and 0, or as R's 2 and 1.
fn answer(value: &str, values: &[&str]) -> Option<bool> {
    let is_rs = values.iter().filter(|own| !is_unknown(own)).eq(&["1", "2"]);
    match value {
        "1" | "2" if is_rs => Some(value == "2"),
        "0" => Some(false),
        "1" => values
            .iter()
            .all(|own| *own == "1" || is_unknown(own))
            .then_some(true)
            .or(values.contains(&"0").then_some(true)),
        _ => truth(value),
    }
}

#[test]
fn a_status_is_read_where_it_is_clear_and_asked_about_where_it_is_not() {
    let read = |name: &str, values: &str, said: [&str; 3]| {
        let [event, censored, competing] =
            said.map(|text| Some(text).filter(|text| !text.is_empty()));
        let found = Endings::read(
            name,
            &Vec::from_iter(values.split(',')),
            Said { event, censored, competing },
            None,
        );
        found.map_or("?".to_owned(), |own| {
            [own.event, own.censored, own.competing].map(|own| own.join(",")).join("/")
        })
    };
    for (name, values, said, expected) in [
        ("event", "0,1", ["", "", ""], "1/0/"),
        ("status", "1,2", ["", "", ""], "2/1/"),
        ("status", "1,2", ["1", "", ""], "1/2/"),
        ("status", "1", ["", "", ""], "1//"),
        ("status", "Alive,Dead,unknown", ["", "", ""], "Dead/Alive/"),
        ("status", "alive,lost,transplant", ["", "", ""], "transplant/alive,lost/"),
        ("status", "no relapse,relapse", ["", "", ""], "relapse/no relapse/"),
        ("died", "no,yes", ["", "", ""], "yes/no/"),
        ("CNSR", "0,1", ["", "", ""], "0/1/"),
        ("is_censored", "False,True", ["", "", ""], "False/True/"),
        ("cens", "0,1", ["", "", ""], "?"),
        ("cens", "0,1", ["1", "", ""], "1/0/"),
        ("censor", "0,1", ["", "1", ""], "0/1/"),
        ("status", "0,1,2", ["", "", ""], "?"),
        ("status", "0,1,2", ["2", "", ""], "?"),
        ("status", "0,1,2", ["", "", "1"], "2/0/1"),
        ("status", "0,1,2", ["2", "0,1", ""], "2/0,1/"),
        ("status", "1,2,3", ["2", "", "3"], "2/1/3"),
        ("status", "A,B", ["", "", ""], "?"),
        ("status", "dead,transplant", ["", "", ""], "?"),
        ("status", "death,relapse", ["relapse", "", ""], "?"),
        ("status", "censored,death,relapse", ["relapse", "", ""], "?"),
        ("status", "censored,death,relapse", ["relapse", "", "death"], "relapse/censored/death"),
        ("status", "0,1", ["1", "", "1"], "?"),
    ] {
        assert_eq!(read(name, values, said), expected, "{name} {values} {said:?}");
    }
}
