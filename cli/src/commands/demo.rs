//! `nrbm demo`.

use std::path::PathBuf;

use nrbm::write::Content;
use nrbm::{Error, Result};

use crate::invocation::Invocation;
use crate::output;

/// The built-in data, and the names that it is written under.
const FILES: [(&str, &[u8]); 3] = [
    ("digits-idx3-ubyte.gz", include_bytes!("../../data/digits-idx3-ubyte.gz")),
    ("breast-cancer.csv", include_bytes!("../../data/breast-cancer.csv")),
    ("CREDITS.md", include_bytes!("../../data/README.md")),
];

/// Each job's heading and commands. A word that starts with `@` is a file in the demo's folder.
const JOBS: &[(&str, &[&str])] = &[
    (
        "Parts of handwritten digits (UCI; Alpaydin and Kaynak; CC BY 4.0)",
        &[
            "train @digits-idx3-ubyte.gz --hidden 16 -o @digits.nrbm",
            "parts @digits.nrbm -o @parts.png",
            "transform @digits.nrbm @digits-idx3-ubyte.gz -o @features.csv",
        ],
    ),
    (
        "A classifier for the Wisconsin breast-cancer table (UCI; Wolberg, Street and Mangasarian; CC BY 4.0)",
        &[
            "evaluate @breast-cancer.csv --label diagnosis --positive malignant --repeats 2 --report @report.html -o @breast-cancer.nrbm",
            "predict @breast-cancer.nrbm @breast-cancer.csv -o @predictions.csv",
            "explain @breast-cancer.nrbm @breast-cancer.csv --rows 1 --top 4",
        ],
    ),
    (
        "Which of its measurements stay important when the patients are resampled",
        &[
            "stability @breast-cancer.csv --label diagnosis --positive malignant --model nrbm+net,lasso --bootstraps 5 --shuffles 19 --top 8,4,12 --report @factors.html",
        ],
    ),
];

/// Run the main jobs on built-in data, printing each command
#[derive(clap::Args)]
#[command(after_help = "Example:\n  nrbm demo -o my-demo")]
pub struct Demo {
    /// The folder to write the data and results into
    #[arg(short, long, value_name = "FOLDER", default_value = "nrbm-demo")]
    output: String,
}

impl Demo {
    pub fn run(self, job: &mut Invocation) -> Result<()> {
        // Commands are built from this path, and must not mistake it for a flag.
        let folder = if self.output.starts_with('-') {
            PathBuf::from(".").join(&self.output)
        } else {
            PathBuf::from(&self.output)
        };
        std::fs::create_dir_all(&folder)
            .map_err(|error| Error::from(error).in_file(folder.display()))?;
        for (name, bytes) in FILES {
            job.guard.file(&folder.join(name), Content::Copy)?.save(bytes)?;
        }
        let place = |word: &str| {
            word.strip_prefix('@')
                .map_or_else(|| word.to_owned(), |name| folder.join(name).display().to_string())
        };
        for (heading, commands) in JOBS {
            output::say(format_args!("# {heading}\n"))?;
            for command in *commands {
                let words: Vec<String> = command.split(' ').map(place).collect();
                output::say(format_args!("$ {}", output::command_line(&words)))?;
                let parsed = crate::parse(&Vec::from_iter(words.into_iter().map(Into::into)));
                let (command, mut own, _) =
                    parsed.map_err(|error| Error::usage(error.to_string()))?;
                command.run(&mut own)?;
                output::say("")?;
            }
        }
        output::say(format_args!(
            "Look at {}, {} and {}.",
            place("@parts.png"),
            place("@report.html"),
            place("@factors.html")
        ))
    }
}
