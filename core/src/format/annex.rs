//! Optional sections about a model. No prediction reads them, so they are looked up only on request.

use core::ffi::CStr;

use super::{HEADER, Model, SECTION_COUNT, Tag};

/// An optional section that describes a model. `docs/format.md` gives the contents of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Annex {
    /// The model card: see [`Card`].
    Card,
    /// A summary of the training rows.
    Summary,
    /// What was done to the model after training.
    Updates,
}

impl Annex {
    pub(super) fn tag(self) -> Tag {
        match self {
            Self::Card => *b"CARD",
            Self::Summary => *b"SUMM",
            Self::Updates => *b"UPDT",
        }
    }
}

/// What a model's makers say that it is, and is for. A field that they left out is empty.
///
/// In the file, a zero byte follows each text, so a pointer to one is also a C string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Card<'a>([&'a str; 6]);

impl<'a> Card<'a> {
    /// The names of the fields, in the order of the file.
    pub const FIELDS: [&'static str; 6] =
        ["name", "version", "intended_use", "population", "outcome", "contact"];

    fn read(mut bytes: &'a [u8]) -> Option<Self> {
        let mut texts = [""; 6];
        for text in &mut texts {
            *text = CStr::from_bytes_until_nul(bytes).ok()?.to_str().ok()?;
            bytes = bytes.get(text.len() + 1..)?;
        }
        Some(Self(texts))
    }

    /// The text of each of [`Card::FIELDS`].
    pub fn texts(&self) -> [&'a str; 6] {
        self.0
    }
}

impl<'a> Model<'a> {
    /// The bytes of an optional section, or none if the file lacks it.
    pub fn annex(&self, annex: Annex) -> &'a [u8] {
        self.section(annex.tag())
    }

    pub(super) fn section(&self, wanted: Tag) -> &'a [u8] {
        let table = crate::slices::rest(self.words, HEADER).as_chunks().0.iter();
        let mut table =
            table.take(self.words.get(SECTION_COUNT).map_or(0, |&count| count as usize));
        let found = table.find(|[tag, ..]: &&[u32; 4]| tag.to_le_bytes() == wanted);
        let section = |&[_, _, offset, length]: &[u32; 4]| {
            self.bytes().get(offset as usize..)?.get(..length as usize)
        };
        found.and_then(section).unwrap_or_default()
    }

    /// The model card, if the file has a whole one.
    pub fn card(&self) -> Option<Card<'a>> {
        Card::read(self.annex(Annex::Card))
    }

    /// If it was made by updating another model, that one's [identity](Model::identity) in hexadecimal.
    pub fn parent(&self) -> Option<&'a str> {
        // The records are JSON with no free text in them, so the last such key is the last record's.
        const KEY: &[u8] = br#""parent":""#;
        let records = self.annex(Annex::Updates);
        let start = records.windows(KEY.len()).rposition(|text| text == KEY)? + KEY.len();
        let digits = records.get(start..start + 64)?;
        str::from_utf8(digits).ok().filter(|_| digits.iter().all(u8::is_ascii_hexdigit))
    }

    /// The SHA-256 of [`Model::bytes`], as `sha256sum` gives it for the file. Each call reads the whole file.
    pub fn identity(&self) -> [u8; 32] {
        super::sha256::digest(self.bytes())
    }
}
