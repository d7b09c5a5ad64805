//! Which of two classes is the condition, going by their names.

use nrbm_core::encode::spelling::truth;

use crate::guess::{is_among, words};

const CONDITIONS: &str = "positive pos present case event events dead died death deceased expired fatal malignant cancer \
    tumor tumour disease diseased sick ill abnormal pathological affected infected demented diabetic relapse relapsed \
    recurrence recurred recurrent progressed progression readmitted failed failure poor bad severe unfavorable unfavourable";
const THEIR_ABSENCE: &str = "negative neg absent control controls alive living survived survivor survivors censored benign \
    healthy normal well stable cured recovered remission good favorable favourable";
const NEGATIONS: &str = "no not non none never without free";

/// The position of the condition among the names of two classes, if they show it.
pub(super) fn condition(names: &[&str]) -> Option<u32> {
    let &[first, second] = names else { return None };
    match [polarity(first, second), polarity(second, first)] {
        _ if matches!([first, second], ["0" | "-1", "1"]) => Some(1),
        _ if [first, second].map(truth) == [Some(false), Some(true)] => Some(1),
        _ if [first, second].map(truth) == [Some(true), Some(false)] => Some(0),
        [one, other] => (one != other).then_some(u32::from(other > one)),
    }
}

/// 1 for a condition, -1 for its absence, and otherwise 0. A negation reverses it, so that
/// `non-survivor` is a condition, and `non-smoker` the absence of one.
pub(super) fn polarity(name: &str, other: &str) -> i8 {
    let (mut words, others) = (words(name), words(other));
    let mut is_negated = words.iter().any(|word| is_among(word, NEGATIONS));
    for word in &mut words {
        let is_known = |rest: &&str| others.iter().any(|own| own == rest);
        if let Some(rest) = ["non", "not", "no", "un"]
            .iter()
            .filter_map(|start| word.strip_prefix(start))
            .find(is_known)
        {
            (*word, is_negated) = (rest.to_owned(), true);
        }
    }
    let any = |list: &str| words.iter().any(|word| is_among(word, list));
    let sign = |sign: &str| {
        name == sign || name.strip_prefix(sign).is_some_and(|rest| rest.eq_ignore_ascii_case("ve"))
    };
    let answer = truth(name).filter(|_| name.len() > 1).or(any("yes y true").then_some(true));
    let own = match answer {
        Some(answer) => return if answer { 1 } else { -1 },
        None if any(THEIR_ABSENCE) || sign("-") => -1,
        None if any(CONDITIONS) || sign("+") || name == "M" && other == "B" => 1,
        None => i8::from(is_negated),
    };
    if is_negated { -own } else { own }
}

#[test]
fn the_condition_is_positive_whichever_comes_first() {
    let pairs = "malignant/benign, sick/healthy, ill/well, case/control, Dead/Alive, smoker/non-smoker, smoker/nonsmoker, \
        recurrence-events/no-recurrence-events, non-survivor/survivor, unstable/stable, Abnormal/Normal, asthma/healthy, \
        tested_positive/tested_negative, +ve/-ve, M/B, stroke/no stroke, relapse/disease-free, low/normal, ckd/notckd, YES/NO";
    for (sick, well) in pairs.split(", ").map(|pair| pair.trim().split_once('/').unwrap()) {
        assert_eq!(
            [condition(&[sick, well]), condition(&[well, sick])],
            [Some(0), Some(1)],
            "{sick}"
        );
    }
    for names in [
        ["1", "2"],
        ["F", "M"],
        ["high", "low"],
        ["ALL", "AML"],
        ["inpatient", "outpatient"],
        ["north", "south"],
    ] {
        assert_eq!(condition(&names), None, "{names:?}");
    }
}
