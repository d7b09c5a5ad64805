//! Stop words: common words that are left out of a vocabulary.

use std::collections::HashSet;

use super::negation::DENIED;
use super::{Cutting, words};

// Function words only: "back", "left", "down" and "ill" carry meaning in medicine.
const ENGLISH: &str = "
    a an the this that these those each every either neither some any all both few many much more most less
    other others another such own same several enough no nor not none
    i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself
    she her hers herself it its itself they them their theirs themselves one
    who whom whose which what whatever whoever when whenever where wherever why how
    anyone anybody anything someone somebody something everyone everybody everything nobody nothing
    am is are was were be been being have has had having do does did doing done
    can cannot could may might must shall should will would ought get gets got said say says
    i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he's he'd he'll she's she'd she'll
    it's it'll they're they've they'd they'll that's there's here's what's who's let's
    isn't aren't wasn't weren't hasn't haven't hadn't don't doesn't didn't can't couldn't won't wouldn't
    shouldn't mustn't
    about above across after against along among amongst around as at before behind below beside besides
    between beyond by despite during except for from in inside into of off on onto out outside over per since
    through throughout to toward towards under until up upon via with within without
    and but or so yet if unless because although though while whilst whereas whether than then therefore thus
    hence however otherwise instead
    again almost already also always ever even here there just never now often once only perhaps quite rather
    really still too very else etc e.g i.e mr mrs
";

/// Words to leave out of a vocabulary.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StopWords {
    /// The list split in both ways: by the usual rule, and at the author's spaces.
    cuts: [HashSet<String>; 2],
}

impl StopWords {
    /// English articles, pronouns, auxiliaries, prepositions and conjunctions, negations among them.
    pub fn english() -> Self {
        Self::from_text(ENGLISH)
    }

    /// No words at all.
    pub fn none() -> Self {
        Self::from_text("")
    }

    /// Every word of `text`, in any case.
    pub fn from_text(text: &str) -> Self {
        let plain = words::plain(text);
        let cut = |spaced| words::cut(&plain, spaced).into_iter().map(str::to_owned).collect();
        Self { cuts: [false, true].map(cut) }
    }

    pub(super) fn contains(&self, word: &str, cutting: Cutting) -> bool {
        self.cuts[usize::from(cutting.spaced)].contains(word.strip_prefix(DENIED).unwrap_or(word))
    }
}
