//! Reading a folder or archive in which each file is one example: an image or a document.

mod names;
mod walk;

use std::collections::HashMap;
use std::collections::HashSet;

use super::example::{Example, read_file};
use super::images::{self, Decoder};
use super::{Input, ReadOptions, corpus};
use crate::base::{Error, Message, Result, input, limits, list, message};
use crate::dataset::Reading;
use names::Kind;
use walk::Entry;

pub(super) use names::{holds_examples, is_hidden, natural_key};
pub(super) use walk::{Container, is_tar};

/// Reads the images, or the documents if there are more of those.
pub(super) fn read(container: Container, options: &ReadOptions) -> Result<Reading> {
    let name = container.name();
    read_named(&name, container, options).map_err(|error| error.in_file(&name))
}

fn read_named(name: &str, container: Container, options: &ReadOptions) -> Result<Reading> {
    super::transposed::refuse("a collection of files", options)?;
    let mut decoder = Decoder::new(options.resize)?;
    // These are keyed by path, because a later member of a tar replaces an earlier one of its name.
    let (mut pictures, mut documents) = (HashMap::new(), HashMap::new());
    let (mut skipped, mut held) = (Vec::new(), 0);
    container.walk(&mut |path, entry| {
        let kind = names::kind(&path);
        let is_example = kind.is_example();
        match entry {
            Entry::File(reader, packed) if is_example => {
                let place = |error: Error| error.in_file(format!("{name}/{path}"));
                let bytes = read_file(reader).map_err(place)?;
                if kind == Kind::Image || (kind == Kind::Unmarked && images::is_image(&bytes)) {
                    let picture = decoder.decode(&bytes, packed()).map_err(place)?;
                    held += 2 * picture.pixels.len() as u64;
                    pictures.insert(path, picture);
                } else if kind == Kind::Text || super::decode::document(&bytes, None)?.0.is_some() {
                    held += bytes.len() as u64;
                    documents.insert(path, bytes);
                } else {
                    skipped.push(path);
                }
            }
            Entry::SameAs(first) if is_example => {
                if let Some(picture) = pictures.get(&first).cloned() {
                    held += 2 * picture.pixels.len() as u64;
                    pictures.insert(path, picture);
                } else if let Some(bytes) = documents.get(&first).cloned() {
                    held += bytes.len() as u64;
                    documents.insert(path, bytes);
                } else {
                    skipped.push(path);
                }
            }
            _ => skipped.push(path),
        }
        if held > limits::IN_MEMORY_BYTES {
            let most = limits::IN_MEMORY_BYTES >> 30;
            return Err(input!(
                "it holds more than {} GiB; use fewer files, or [resize WxH]",
                most
            ));
        }
        Ok(())
    })?;
    if pictures.is_empty() && documents.is_empty() {
        let only = if skipped.is_empty() { "" } else { ", only " };
        let none = format!("it holds no PGM, PNG, JPEG or text files{only}{}", first_few(skipped));
        return Err(input!("{}; for a table, name its own file, unpacked", none));
    }
    // A text that is named after an image is its annotation or caption, and has no vote.
    let stem = |path: &'_ String| {
        let name = path.rsplit('/').next().unwrap_or(path);
        name.split('.').next().unwrap_or(name).to_owned()
    };
    let stems = HashSet::<String>::from_iter(pictures.keys().map(stem));
    if pictures.len() >= documents.keys().filter(|path| !stems.contains(&stem(path))).count().max(1)
    {
        skipped.extend(documents.into_keys());
        let examples = in_order(pictures);
        let notes = notes(skipped, "PGM, PNG or JPEG", &examples);
        decoder.stack(examples, notes)
    } else {
        skipped.extend(pictures.into_keys());
        let examples = in_order(documents);
        let notes = notes(skipped, "documents", &examples);
        corpus::table(name, examples, notes, options).map(Input::Table).map(Reading::new)
    }
}

/// Sorts the files and drops the folders that they all share, so that a folder, tar and zip agree.
fn in_order<T>(files: HashMap<String, T>) -> Vec<Example<T>> {
    let mut files: Vec<(String, T)> = files.into_iter().collect();
    files.sort_by_cached_key(|(path, _)| names::natural_key(path));
    let shared = names::shared_folder(files.iter().map(|(path, _)| path.as_str())).len();
    let example = |(path, content): (String, T)| Example { path: path[shared..].into(), content };
    files.into_iter().map(example).collect()
}

fn notes<T>(skipped: Vec<String>, wanted: &str, examples: &[Example<T>]) -> Vec<Message> {
    let mut notes = Vec::new();
    if !skipped.is_empty() {
        let (count, few) = (skipped.len(), first_few(skipped));
        notes.push(message!(
            "skipped {} file(s), hidden, linked or not {}: {}",
            count,
            wanted,
            few
        ));
    }
    let loose = examples.iter().filter(|example| example.label().is_empty()).count();
    if (1..examples.len()).contains(&loose) {
        notes.push(message!("{} file(s) lie outside the folders, and so have no label", loose));
    }
    notes
}

fn first_few(mut paths: Vec<String>) -> String {
    paths.sort_unstable();
    list(paths.iter().take(3).map(String::as_str), ", ")
        + if paths.len() > 3 { ", ..." } else { "" }
}
