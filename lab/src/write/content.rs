//! The kinds of output: the names that promise each, and how an earlier one is recognised.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use crate::base::{Result, usage};

/// What an output holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Content {
    /// A model file.
    Model,
    /// A table of results, as CSV.
    Csv(Listing),
    /// The same as one JSON object a line.
    JsonLines(Listing),
    /// A matrix for NumPy.
    Npy,
    /// A matrix in svmlight's format.
    Svmlight,
    /// A model's parameters for NumPy.
    Npz,
    /// A page.
    Html,
    /// A summary for programs.
    Json,
    /// A summary for people.
    Text,
    /// A chart.
    Svg,
    /// A picture.
    Png,
    /// A header that holds a model for the C library.
    Header,
    /// A model as plain C, or its header.
    PlainC,
    /// A copy of a file of any kind.
    Copy,
}

/// What a table of results lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Listing {
    /// Each row's class and probabilities.
    Predictions,
    /// Those of the test rows of each fold.
    HeldOut,
    /// Each row's contributions, or each column's importance.
    Explanations,
    /// Each row's hidden features.
    Features,
    /// Each row's reconstruction error and likelihoods.
    Scores,
    /// Each row's place on a map.
    Places,
    /// The factors of a study.
    Factors,
    /// Each hidden unit's strongest inputs.
    Units,
    /// Admissions with their histories and labels.
    Admissions,
    /// Samples, or a dictionary. Nothing tells these from a user's own or edited table.
    Other,
}

/// What a PNG that was made here says of its maker.
pub(super) const SOFTWARE: [&str; 2] = ["Software", "nrbm"];
/// Endings that promise a format which nothing here writes.
const FOREIGN: [&str; 8] = ["pdf", "docx", "xlsx", "xls", "ods", "jpg", "jpeg", "parquet"];
/// The kinds that an ending can promise.
const KNOWN: [Content; 11] = {
    use Content::*;
    [
        Model,
        Csv(Listing::Other),
        JsonLines(Listing::Other),
        Npy,
        Svmlight,
        Npz,
        Html,
        Json,
        Svg,
        Png,
        PlainC,
    ]
};
/// The most of a file that is read to recognise it.
const MOST_READ: u64 = 64 << 20;

fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

impl Content {
    /// Its name in messages, and the endings of a file's name that promise it.
    fn described(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Model => ("a model", &["nrbm"]),
            Self::Csv(_) => ("CSV", &["csv"]),
            Self::JsonLines(_) => ("JSON lines", &["jsonl", "ndjson"]),
            Self::Npy => ("an npy array", &["npy"]),
            Self::Svmlight => ("svmlight", &["svm", "svmlight", "libsvm"]),
            Self::Npz => ("npz arrays", &["npz"]),
            Self::Html => ("HTML", &["html", "htm"]),
            Self::Json => ("JSON", &["json"]),
            Self::Text => ("text", &[]),
            Self::Svg => ("SVG", &["svg"]),
            Self::Png => ("PNG", &["png"]),
            Self::Header | Self::PlainC => ("C", &["c", "h"]),
            Self::Copy => ("a copy", &[]),
        }
    }

    pub(super) fn name(self) -> &'static str {
        self.described().0
    }

    fn is_promised_by(self, path: &Path) -> bool {
        self.described().1.contains(&&*ending(path))
    }

    /// The one of these choices that a file's name asks for, or else the first.
    pub fn chosen_by(path: Option<&Path>, choices: &[Self]) -> Self {
        let is_asked = |own: &&Self| path.is_some_and(|path| own.is_promised_by(path));
        *choices.iter().find(is_asked).unwrap_or(&choices[0])
    }

    pub(super) fn check_name(self, path: &Path) -> Result<()> {
        let promises =
            KNOWN.iter().any(|own| own.is_promised_by(path)) || FOREIGN.contains(&&*ending(path));
        if promises && !self.is_promised_by(path) && self != Self::Copy {
            return Err(usage!(
                "this writes {}, not .{}; give it another name",
                self.name(),
                ending(path)
            ));
        }
        Ok(())
    }

    /// Whether a file is an earlier result of this kind. It is `None` for a kind that bears no mark.
    pub(super) fn is_in(self, path: &Path) -> io::Result<Option<bool>> {
        let (mut file, mut bytes) = (BufReader::new(File::open(path)?.take(MOST_READ)), Vec::new());
        match self {
            Self::Csv(Listing::Other) | Self::Svmlight | Self::Text | Self::Copy => {
                return Ok(None);
            }
            Self::Html | Self::Json => file.read_to_end(&mut bytes)?,
            Self::Csv(_) | Self::JsonLines(_) | Self::Header | Self::PlainC => {
                file.read_until(b'\n', &mut bytes)?
            }
            _ => file.take(512).read_to_end(&mut bytes)?,
        };
        let text = String::from_utf8_lossy(&bytes);
        Ok(Some(match self {
            Self::Model => nrbm_core::Model::has_magic(&bytes),
            Self::Csv(listing) => listing.has_header(text.trim_end()),
            Self::JsonLines(listing) => listing.has_keys(&text),
            // NumPy itself ends the shape with `), }`.
            Self::Npy => bytes.starts_with(b"\x93NUMPY") && text.contains(",)}"),
            Self::Npz => bytes.starts_with(b"PK") && text.contains(",)}"),
            Self::Html => text.contains(">Made by nrbm "),
            Self::Json => text.starts_with('{') && text.contains("\n  \"warnings\": ["),
            Self::Svg => {
                text.starts_with("<svg ")
                    && text.contains(r#"role="img" stroke-linejoin="round"><title>"#)
            }
            Self::Png => text.contains(&SOFTWARE.join("\0")),
            Self::Header => text.contains("written by `nrbm export --format c`"),
            _ => text.contains("written by `nrbm export --format c99`"),
        }))
    }
}

impl Listing {
    /// Whether a line of JSON has just the keys of such a result, or of a row that could not be read.
    fn has_keys(self, line: &str) -> bool {
        let row: serde_json::Map<_, _> = serde_json::from_str(line).unwrap_or_default();
        let keys = Vec::from_iter(row.keys().map(String::as_str));
        matches!(
            (self, &keys[..]),
            (_, ["id", "line", "error"])
                | (Self::Predictions, ["id", "prediction", .., "flags"])
                | (Self::Explanations, ["row", "id", "class", "versus", .., "flags"])
                | (Self::Features, ["id", "features"])
        )
    }

    /// Ids may stand before a result's own columns. If any stand after them, a user has added them.
    fn has_header(self, header: &str) -> bool {
        let header = format!(",{header}");
        let (has, last) =
            (|names: &str| header.contains(names), header.rsplit(',').next().unwrap_or_default());
        match self {
            Self::Predictions => {
                has(",prediction") && (has("p_") || has(",risk_")) && last.starts_with("flags")
            }
            Self::HeldOut => header.starts_with(",model,repeat,fold,row,label,prediction,"),
            Self::Explanations => {
                has(",log_odds,baseline,") || header.starts_with(",rank,column,importance,share,")
            }
            Self::Features => {
                has(",h1") && last.strip_prefix('h').is_some_and(|unit| unit.parse::<u32>().is_ok())
            }
            Self::Scores => {
                has(",reconstruction_error")
                    && (last.ends_with("error") || last.ends_with("likelihood"))
            }
            Self::Places => has(",row,x,y") && ["y", "label"].contains(&last),
            Self::Factors => header.starts_with(",model,rank,factor,") && last == "contrast",
            Self::Units => header == ",unit,input,weight",
            Self::Admissions => {
                header.starts_with(",patient,date,")
                    && has(",readmitted_1m,readmitted_6m,")
                    && last == "readmitted_12m"
            }
            Self::Other => false,
        }
    }
}
