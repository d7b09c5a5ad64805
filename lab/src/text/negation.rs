//! Finding the negated words of a text. Saved vocabularies depend on these rules.

/// What a denied word starts with. No plain word has a colon.
pub(super) const DENIED: &str = "no:";

/// The most words in a row that one cue negates. Clinical notes often lack punctuation to end it.
const REACH: usize = 6;

/// What a cue denies.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cue {
    /// One word: "non-smoker".
    Word,
    /// A thing, but not its time or place: "no fever on arrival".
    Thing,
    /// A list of things: "denies fever, cough and pain".
    List,
    /// A whole statement: "not been on warfarin".
    Statement,
}

/// The cue that these words start with, and its length.
fn cue(words: &[&str]) -> Option<(Cue, usize)> {
    Some(match words {
        ["not", "only", ..] => return None,
        ["negative" | "neg", "for", ..] | ["free" | "absence", "of", ..] => (Cue::List, 2),
        ["w", "o", ..] => (Cue::Thing, 2),
        ["deny" | "denies" | "denied" | "denying", ..] => (Cue::List, 1),
        ["non", ..] => (Cue::Word, 1),
        ["no" | "nil" | "without" | "neither" | "nor", ..] => (Cue::Thing, 1),
        ["not" | "never" | "cannot", ..] => (Cue::Statement, 1),
        [word, ..] if word.ends_with("n't") => (Cue::Statement, 1),
        [word, ..] if OTHER_LANGUAGES.contains(word) => (Cue::Thing, 1),
        _ => return None,
    })
}

/// German, Dutch, French, Spanish, Italian, Portuguese, Russian, and Chinese that is cut into words.
const OTHER_LANGUAGES: &[&str] = &[
    "kein", "keine", "keinen", "keiner", "nicht", "ohne", "geen", "niet", "zonder", "pas", "sans",
    "aucun", "aucune", "sin", "senza", "não", "sem", "не", "нет", "без", "无", "没有", "否认",
    "未见",
];
/// Words that end a negation: "no rash but fever".
#[rustfmt::skip]
const CONTRASTS: &[&str] = &[
    "but", "however", "although", "though", "except", "apart", "yet", "just", "only", "because",
    "which", "who", "reports", "complains", "presents", "aber", "maar", "mais", "pero", "ma", "mas",
];
/// Words that end the name of a thing.
const AFTER_THING: &[&str] =
    &["on", "at", "in", "since", "after", "during", "with", "has", "had", "is", "was", "now"];
/// Answers that deny what stands before them, if they end their clause: "fever: no".
#[rustfmt::skip]
const ANSWERS: &[&[&str]] = &[
    &["not", "present"], &["not", "seen"], &["ruled", "out"], &["absent"], &["denied"], &["denies"],
    &["excluded"], &["negative"], &["nil"], &["no"], &["none"],
];

/// A run of words between punctuation marks, and whether a comma follows it.
struct Clause<'a> {
    words: &'a [&'a str],
    before_comma: bool,
}

/// The `words`, which are slices of `text`, with each that it denies marked.
pub(super) fn marked(text: &str, words: &[&str]) -> Vec<String> {
    let clauses = clauses(text, words);
    // "No fever, cough or rash" denies three things, and "no fever, cough" only one.
    let mut leads_to_or = vec![false; clauses.len() + 1];
    for (at, clause) in clauses.iter().enumerate().rev() {
        let uncued = (0..clause.words.len()).take_while(|&at| cue(&clause.words[at..]).is_none());
        let has_or = uncued.map(|at| clause.words[at]).any(|word| word == "or");
        let is_item = clause.before_comma && cue(clause.words).is_none();
        leads_to_or[at] = has_or || is_item && leads_to_or[at + 1];
    }
    let (mut marked, mut open) = (Vec::with_capacity(words.len()), None);
    for (at, clause) in clauses.iter().enumerate() {
        let denied = deny(clause.words, &mut open);
        let mark =
            |(word, denied): (&&str, bool)| format!("{}{word}", if denied { DENIED } else { "" });
        marked.extend(clause.words.iter().zip(denied).map(mark));
        open = open.filter(|&cue| clause.before_comma && (cue == Cue::List || leads_to_or[at + 1]));
    }
    marked
}

/// Whether each word of a clause is denied. `open` is the cue in force, and is updated.
fn deny(words: &[&str], open: &mut Option<Cue>) -> Vec<bool> {
    let mut denied = vec![false; words.len()];
    if let Some(answer) = ANSWERS.iter().find(|answer| words.ends_with(answer)) {
        let subject = words.len() - answer.len();
        // "Not ruled out" denies nothing.
        if (0..subject).all(|at| cue(&words[at..]).is_none()) {
            let contrast = words[..subject].iter().rposition(|word| CONTRASTS.contains(word));
            denied[contrast.map_or(0, |at| at + 1).max(subject.saturating_sub(REACH))..subject]
                .fill(true);
            *open = None;
            return denied;
        }
    }
    let (mut at, mut reached) = (0, 0);
    while let Some(word) = words.get(at) {
        if let Some((cue, length)) = cue(&words[at..]) {
            (*open, at, reached) = (Some(cue), at + length, 0);
            continue;
        }
        let ends = |cue: Cue| {
            CONTRASTS.contains(word)
                || reached >= if cue == Cue::Word { 1 } else { REACH }
                || cue != Cue::List && *word == "and"
                || cue != Cue::Statement && reached > 0 && AFTER_THING.contains(word)
        };
        *open = open.filter(|&cue| !ends(cue));
        denied[at] = open.is_some();
        (at, reached) = (at + 1, reached + 1);
    }
    denied
}

fn clauses<'a>(text: &str, words: &'a [&'a str]) -> Vec<Clause<'a>> {
    let start = |word: &str| word.as_ptr().addr() - text.as_ptr().addr();
    let (mut clauses, mut first) = (Vec::new(), 0);
    for (at, word) in words.iter().enumerate() {
        let next = words.get(at + 1).map(|next| start(next));
        let gap = next.map_or(".", |next| &text[start(word) + word.len()..next]);
        // A point or comma inside a number, as in 38.5, does not end a clause.
        let has_break = |marks: &[char]| {
            gap.match_indices(marks)
                .any(|(at, mark)| !gap[at + mark.len()..].starts_with(|c: char| c.is_ascii_digit()))
        };
        let ends_sentence =
            has_break(&['.', '。']) || gap.contains([';', '!', '?', '\n', '(', ')']);
        if ends_sentence || has_break(&[',', '、']) {
            clauses.push(Clause { words: &words[first..=at], before_comma: !ends_sentence });
            first = at + 1;
        }
    }
    clauses
}
