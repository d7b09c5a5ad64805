//! Finding the columns that are only known once the outcome is.

use std::collections::HashMap;

use super::giveaway::Ranks;
use super::{CellTexts, Dataset, Labels, Times};
use crate::base::{Message, Rank, caution, message};
use crate::guess::{Profile, is_among, words};
use crate::table::{Kind, Parsed, Table};

/// Units of time, and their days.
const UNITS: [(&str, f64); 5] = [
    ("h hr hrs hour hours", 1.0 / 24.0),
    ("d day days", 1.0),
    ("w wk wks week weeks", 7.0),
    ("m mo mos month months", 30.0),
    ("y yr yrs year years", 365.0),
];
/// Words that say nothing of which outcome a name is about.
const FILLERS: &str = "in at by within after of to until till is has any the flag status";
const DEATHS: &str = "death died dead die deceased mortality mort expired";
/// Words for what ends a follow-up. `OS`, `PFS` and the like are kinds of survival.
const ENDINGS: &str = "event events outcome censor censoring censored failure relapse recurrence progression readmission endpoint";
const SURVIVALS: &str =
    "fu fup follow followup followed surv survival os pfs dfs rfs efs dss pfi dfi";
/// Names that mean a follow-up time by themselves.
const FOLLOW_UP_TIMES: &str = "tte ttd ttp pyears pyrs personyears lenfol";
/// A time has more values than a grade does.
const FEWEST_TIMES: usize = 6;
/// A plain `time` must be shorter before the event by so many standard errors.
const LEAST_GAP: f64 = 2.5;
/// If so many values would be past the follow-up by chance, it is no luck that none is.
const FEWEST_PAST_BY_CHANCE: f64 = 8.0;
/// Slips aside, every event within a period is one within a longer period too.
const EVENTS_PER_SLIP: usize = 20;

/// Why a column holds the outcome.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Leak {
    Label,
    OtherPeriod,
    Cause,
    FollowUp,
    Ending,
}

/// How the follow-ups that were left out could be used.
pub(super) enum Way<'a> {
    /// The outcome has its own already.
    None,
    WithTheLabel,
    /// With this column, as `features` writes it.
    WithEnding(&'a str),
}

pub(super) fn way_to_use<'a>(data: &Dataset, table: &'a Table, found: &[(usize, Leak)]) -> Way<'a> {
    let mut endings =
        found.iter().filter(|own| own.1 == Leak::Ending).map(|own| &table.columns()[own.0]);
    match endings.find(|own| {
        ["readmitted", "died"].iter().all(|value| own.levels().any(|own| own == *value))
    }) {
        _ if data.times().is_some() => Way::None,
        Some(column) => Way::WithEnding(column.name()),
        None => Way::WithTheLabel,
    }
}

impl Leak {
    fn what(self) -> &'static str {
        match self {
            Self::Label => "the label itself",
            Self::OtherPeriod => "the same outcome over another period",
            Self::Cause => "the cause of the outcome, which is only known afterwards",
            Self::Ending => "what ended a follow-up, which is only known afterwards",
            Self::FollowUp => "a follow-up time, which is only known afterwards",
        }
    }

    /// Tells that the column of this name is left out.
    pub(super) fn note(self, name: &str, way: Way<'_>) -> Message {
        let note = caution!(
            "is left out as {}; if it is known at the time of prediction, use it with [keep]",
            self.what()
        );
        match (self, way) {
            (Self::FollowUp, Way::WithTheLabel) => note.with_remedy(message!("[time {}] predicts the risk by a time, and allows for those who were lost", name)),
            (Self::FollowUp, Way::WithEnding(ending)) => note.with_remedy(message!("[label {}] [time {}] [competing died] predicts the risk by a time, and allows for those who were lost", ending, name)),
            _ => note,
        }
    }

    /// Tells of a column that is used because its kind was declared.
    pub(super) fn warning(self) -> Message {
        message!("looks like {}, and is an input because it was declared; leave it out with [ignore]; or confirm it with [keep]", self.what()).ranked(Rank::Leak)
    }
}

pub(super) fn find(
    data: &Dataset,
    (table, index): (&Table, usize),
    profile: &Profile,
    labels: &Labels,
) -> Option<Leak> {
    let (name, roles, times) = (table.columns()[index].name(), &data.roles, data.times());
    let (own, mut label) = (Name::new(name), Name::new(labels.name()));
    // A status such as `outcome` names the event in its values.
    let values =
        times.iter().flat_map(|times| times.endings.event.iter().chain(&times.endings.competing));
    label.stems.extend(values.flat_map(|value| Name::new(value).stems));
    let came_apart = roles.label_came_apart || roles.labels_file.is_some();
    let is_follow_up = || match naming(table.columns()[index].name(), &label) {
        Naming::Possible => is_shorter_with_event((table, index), profile, labels, &label),
        named => named == Naming::Certain,
    };
    if came_apart && profile.distinct <= labels.spellings().len() && is_copy(table, index, labels) {
        Some(Leak::Label)
    } else if profile.kind == Kind::Number
        && (profile.distinct >= FEWEST_TIMES && is_follow_up()
            || own.stems == ["follo", "up"]
            || times.is_some_and(|times| goes_with(table, index, times)))
    {
        Some(Leak::FollowUp)
    } else if own.stems == ["end", "follo", "up"]
        || profile.distinct == 2 && is_another_ending(table, &own, &label, times)
    {
        Some(Leak::Ending)
    } else if own.stems == ["cause", "death"] && label.stems.contains(&own.stems[1]) {
        Some(Leak::Cause)
    } else {
        // `death_6m` is about the same outcome as `hospital_death`.
        let is_same_outcome = !own.stems.is_empty()
            && own.stems.iter().all(|stem| label.stems.contains(stem))
            && (own.is_numbered
                || times.is_some()
                || label.is_numbered && own.stems == label.stems);
        let is_later = own.days.zip(label.days).is_some_and(|(own, label)| own > label);
        (is_same_outcome
            && (is_later
                || are_nested(table, index, labels, times.is_some() && own.days.is_some())))
        .then_some(Leak::OtherPeriod)
    }
}

/// A name such as `readmitted_30d`, taken apart.
struct Name {
    /// What it is about, such that `readmitted` and `readmission` agree, and `died` and `mortality`.
    stems: Vec<String>,
    is_numbered: bool,
    /// Its period, if it has a number and a unit of time.
    days: Option<f64>,
}

impl Name {
    fn new(name: &str) -> Self {
        let (words, digits) = (words(name), name.split(|c: char| !c.is_ascii_digit()));
        let number = digits.filter_map(|digits| digits.parse::<f64>().ok()).next_back();
        let about = words.iter().filter(|word| unit(word).is_none() && !is_among(word, FILLERS));
        let mut stems = Vec::from_iter(about.map(|word| stem(word)));
        stems.sort_unstable();
        let days = number
            .zip(words.iter().find_map(|word| unit(word)))
            .map(|(number, unit)| number * unit);
        Self { stems, is_numbered: number.is_some(), days }
    }
}

fn unit(word: &str) -> Option<f64> {
    UNITS.iter().find(|unit| is_among(word, unit.0)).map(|unit| unit.1)
}

fn stem(word: &str) -> String {
    if is_among(word, DEATHS) { "death".to_owned() } else { word.chars().take(5).collect() }
}

/// Whether a column has each row's label, in the label's own words.
fn is_copy(table: &Table, index: usize, labels: &Labels) -> bool {
    let cells = CellTexts::of_column(table, index);
    let same = |own: Labels| own.values() == labels.values();
    Labels::new(labels.name(), &cells, None, Some(labels), None).is_ok_and(same)
}

/// Whether a name is that of another outcome's status, such as `death` in a table with a follow-up for each outcome.
fn is_another_ending(table: &Table, own: &Name, label: &Name, times: Option<&Times>) -> bool {
    let [only] = &own.stems[..] else { return false };
    let is_time = |name: &str| {
        times.is_some_and(|times| times.name == name) || naming(name, label) != Naming::Other
    };
    // Nobody whose risk is asked for is dead already.
    only == "death" && times.is_some()
        || (only == "death" || ENDINGS.split(' ').any(|word| stem(word) == *only))
            && table.columns().iter().filter(|column| is_time(column.name())).count() >= 2
}

/// Whether a column is the follow-up again: in another unit, or to another event, which ends with it in every censored row.
/// The time of something that happened on the way is never past the follow-up, where chance would often put it there.
fn goes_with(table: &Table, index: usize, times: &Times) -> bool {
    let (parsed, column) = (table.parse_column(index), &table.columns()[index]);
    let pair = |(row, own): (usize, &crate::metrics::FollowUp)| {
        times.labels.values()[row]?;
        Some([parsed[column.code(row) as usize].number()?, own.time.into()])
    };
    let pairs = Vec::from_iter(times.follow_ups.iter().enumerate().filter_map(pair));
    let mean =
        |of: &dyn Fn(&[f64; 2]) -> f64| crate::metrics::mean(pairs.iter().map(of)).unwrap_or(0.0);
    let means = [mean(&|own| own[0]), mean(&|own| own[1])];
    let covariance = |a: usize, b: usize| mean(&|own| (own[a] - means[a]) * (own[b] - means[b]));
    let is_often_equal = column.distinct() >= 4 * FEWEST_TIMES
        && mean(&|own| f64::from(own[0] as f32 == own[1] as f32)) > 0.3;
    let mut ends = Vec::from_iter(pairs.iter().map(|own| own[1]));
    ends.sort_unstable_by(f64::total_cmp);
    let by_chance = mean(&|own| ends.partition_point(|&end| end < own[0]) as f64);
    let past = pairs.iter().filter(|own| own[1] < own[0]).count();
    let is_within = column.distinct() >= 4 * FEWEST_TIMES
        && by_chance >= FEWEST_PAST_BY_CHANCE.max((past * EVENTS_PER_SLIP) as f64);
    pairs.len() >= 4 * FEWEST_TIMES
        && (is_often_equal
            || is_within
            || covariance(0, 1) > 0.98 * (covariance(0, 0) * covariance(1, 1)).sqrt())
}

/// Whether one of the column's events and the label's all but implies the other. If that `is_likely` by
/// their names, it need not be beyond chance.
fn are_nested(table: &Table, index: usize, labels: &Labels, is_likely: bool) -> bool {
    let (column, mut counts) = (&table.columns()[index], HashMap::<u32, [usize; 2]>::new());
    let Some(positive) = labels.positive() else { return false };
    let parsed = table.parse_column(index);
    // A count of events is an event or none.
    let key = |code: u32| {
        parsed[code as usize].number().map_or(code + 2, |number| u32::from(number > 0.0))
    };
    let two_valued = parsed.iter().filter(|&&own| own != Parsed::Missing).count() <= 2;
    for (row, class) in labels.values().iter().enumerate() {
        let code = column.code(row);
        if let Some(class) = class.filter(|_| parsed[code as usize] != Parsed::Missing) {
            counts.entry(if two_valued { code } else { key(code) }).or_default()
                [usize::from(class == positive)] += 1;
        }
    }
    // Then one corner of their two-by-two table is empty, where chance would fill it.
    let [one, other] = Vec::from_iter(counts.into_values())[..] else { return false };
    let is_empty = |own: [usize; 2], rest: [usize; 2], class: usize| {
        let (rows, of_class) = (own[0] + own[1], own[class] + rest[class]);
        let expected = rows * of_class / (rows + rest[0] + rest[1]);
        (expected >= 3 || is_likely) && own[class] * EVENTS_PER_SLIP <= expected
    };
    (0..2).any(|class| is_empty(one, other, class) || is_empty(other, one, class))
}

/// What a name says of its column being a follow-up time.
#[derive(PartialEq)]
enum Naming {
    /// `futime`, `os_months`, `days_to_event`.
    Certain,
    /// `time`, `days`, `stime`, or `stroke_days` beside the label `stroke`.
    Possible,
    /// `time_in_hospital`, `days_to_surgery`, `days_since_last_event`.
    Other,
}

fn naming(name: &str, label: &Name) -> Naming {
    let split = |word: String| match ["time", "days", "months", "years"]
        .iter()
        .find_map(|end| Some((word.strip_suffix(end)?, end)))
    {
        Some((start, end)) if !start.is_empty() && !is_among(&word, FOLLOW_UP_TIMES) => {
            vec![start.to_owned(), (*end).to_owned()]
        }
        _ => vec![word],
    };
    let words = Vec::from_iter(words(name).into_iter().flat_map(split));
    let any = |list: &str| words.iter().any(|word| is_among(word, list));
    let is_time = |word: &str| {
        is_among(word, "time duration length period") || word.len() > 1 && unit(word).is_some()
    };
    let is_filler = |word: &str| {
        is_time(word) || is_among(word, FILLERS) || is_among(word, "up last total overall")
    };
    let others = Vec::from_iter(words.iter().filter(|word| !is_filler(word)));
    let is_ending =
        |word: &&String| [ENDINGS, DEATHS, SURVIVALS].iter().any(|list| is_among(word, list));
    let is_label = |word: &&String| label.stems.contains(&stem(word));
    let is_vague = |word: &&String| {
        word.len() == 1
            || is_label(word)
            || is_among(word, "obs observation observed study alive contact seen")
    };
    let has_time = words.iter().any(|word| is_time(word));

    match () {
        () if any(FOLLOW_UP_TIMES) || is_among(&words.concat(), FOLLOW_UP_TIMES) => Naming::Certain,
        // A `time` beside a label such as `event` is how survival data is laid out.
        () if words == ["time"]
            && label.stems.iter().any(|stem| is_among(stem, "event delta cens censo")) =>
        {
            Naming::Certain
        }
        () if is_among(&name.to_lowercase(), "t stop tstop ttr os pfs dfs rfs efs dss") => {
            Naming::Possible
        }
        () if words == ["duration"] && label.stems == ["event"] => Naming::Possible,
        () if any("since prior previous past before ago") => Naming::Other,
        () if has_time
            && any("to until")
            && others.iter().any(|word| is_ending(word) || is_label(word)) =>
        {
            Naming::Certain
        }
        // `events_12_months` is a count.
        () if name.contains(|c: char| c.is_ascii_digit()) && !any("time") => Naming::Other,
        () if has_time && any(SURVIVALS) => Naming::Certain,
        () if (has_time || any("follow followup survival"))
            && !others.is_empty()
            && others.iter().all(is_ending) =>
        {
            Naming::Certain
        }
        // `years` alone is an age.
        () if any("time days weeks months") && others.iter().all(is_vague) => Naming::Possible,
        () => Naming::Other,
    }
}

/// Whether a column's numbers are clearly lower where the event came, as a follow-up that it ends is.
fn is_shorter_with_event(
    (table, index): (&Table, usize),
    profile: &Profile,
    labels: &Labels,
    label: &Name,
) -> bool {
    let (rows, classes) = labels.labelled(&Vec::from_iter(0..table.rows() as u32));
    let mut codes = Vec::new();
    table.columns()[index].add_codes(&rows, &mut codes);
    let ranks = Ranks::new((table, index), &profile.notation, &codes);
    // Under a label such as `survived` or `censored`, the event is the other class.
    let is_reversed = label.stems.iter().any(|stem| is_among(stem, "survi surv alive censo cens"));
    let event = labels.positive().filter(|_| !labels.is_guessed() && !is_reversed);
    let is_shorter = |class: u32| {
        ranks.auc(&codes, &classes, class).is_some_and(|(auc, error)| 0.5 - auc > LEAST_GAP * error)
    };
    event.map_or_else(|| (0..labels.classes().len().min(10) as u32).any(is_shorter), is_shorter)
}
