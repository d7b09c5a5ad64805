//! Names from the data, as C identifiers and comments that can do no harm.

use std::collections::HashMap;
use std::fmt::Write as _;

use nrbm_core::Pipeline;
use nrbm_core::encode::Column;
use serde::Serialize;

use crate::model::inputs::columns;

/// A macro takes no more than this of a name.
const LONGEST_NAME: usize = 40;

/// A name for a position.
#[derive(Serialize)]
pub(super) struct Macro {
    pub(super) name: String,
    pub(super) value: usize,
    /// For a level, the position of its column.
    pub(super) column: Option<usize>,
    pub(super) comment: String,
}

/// Upper-case runs of ASCII letters and digits, with one underscore between them.
fn identifier(name: &str) -> String {
    let runs = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|run| !run.is_empty());
    let mut identifier = runs.collect::<Vec<_>>().join("_").to_ascii_uppercase();
    identifier.truncate(LONGEST_NAME);
    identifier.trim_end_matches('_').to_owned()
}

/// It must start with a letter, and stay clear of the library's own names.
pub(super) fn prefix(name: &str) -> String {
    let name = identifier(name);
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.split('_').next() != Some("NRBM")
    {
        name
    } else {
        identifier(&format!("model {name}"))
    }
}

/// Text for a comment, as the C string that spells it. Nothing in it can end the comment, start
/// another, continue the line or form a trigraph.
pub(super) fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for byte in text.bytes() {
        if (b' '..=b'~').contains(&byte) && !b"\"\\*?".contains(&byte) {
            quoted.push(byte.into());
        } else {
            let _ = write!(quoted, "\\{byte:03o}");
        }
    }
    quoted + "\""
}

/// A macro for each name. Names that give the same one, such as `<5` and `>5`, all get their
/// position added, so that none can be mistaken for another.
pub(super) fn named<'a>(kind: &str, names: impl Iterator<Item = &'a str>) -> Vec<Macro> {
    let make = |(value, name)| {
        let name_part = Some(identifier(name)).filter(|part| !part.is_empty());
        let name_part = name_part.unwrap_or_else(|| format!("AT_{value}"));
        Macro { name: format!("{kind}_{name_part}"), value, column: None, comment: quoted(name) }
    };
    let mut macros: Vec<Macro> = names.enumerate().map(make).collect();
    while rename_repeats(&mut macros, |_, item| item.value) {}
    macros
}

/// Returns whether there were any.
fn rename_repeats(macros: &mut [Macro], position: impl Fn(usize, &Macro) -> usize) -> bool {
    let mut uses: HashMap<String, usize> = HashMap::new();
    macros.iter().for_each(|item| *uses.entry(item.name.clone()).or_default() += 1);
    for (index, item) in macros.iter_mut().enumerate().filter(|(_, item)| uses[&item.name] > 1) {
        item.name = format!("{}_AT_{}", item.name, position(index, item));
    }
    uses.len() < macros.len()
}

/// The macros of the classes, then of each column, followed by its levels if it `has_levels`.
pub(super) fn macros(pipeline: &Pipeline<'_>, has_levels: fn(&Column<'_>) -> bool) -> Vec<Macro> {
    let classes = pipeline.decision().map(|decision| decision.classes).unwrap_or_default();
    let mut macros = named("CLASS", classes.iter());
    let columns = || columns(pipeline.encoder());
    let column_macros = named("COLUMN", columns().filter_map(|column| column.name()));
    for (column_macro, column) in column_macros.into_iter().zip(columns()) {
        let (kind, at) = (column_macro.name.replacen("COLUMN", "LEVEL", 1), column_macro.value);
        macros.push(column_macro);
        if has_levels(&column) {
            let levels = named(&kind, column.levels().iter());
            macros.extend(levels.into_iter().map(|level| Macro { column: Some(at), ..level }));
        }
    }
    make_distinct(&mut macros);
    macros
}

/// Level `b c` of column `a` and level `c` of column `a b` would have one name.
pub(super) fn make_distinct(macros: &mut [Macro]) {
    while rename_repeats(macros, |index, _| index) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_collide_all_get_their_position() {
        let macros = named("L", ["<5", ">5", "5 at 0", "é", "ok"].into_iter());
        let names: Vec<&str> = macros.iter().map(|item| item.name.as_str()).collect();
        assert_eq!(names, ["L_5_AT_0_AT_0", "L_5_AT_1", "L_5_AT_0_AT_2", "L_AT_3", "L_OK"]);
    }

    #[test]
    fn text_cannot_leave_its_comment() {
        assert_eq!(quoted("*/ ??/\"\\\né"), r#""\052/ \077\077/\042\134\012\303\251""#);
    }

    #[test]
    fn the_prefix_is_an_identifier_that_the_library_does_not_use() {
        let prefixes = ["sick-v2", "30 day", "nrbm", "__x", ""].map(prefix);
        assert_eq!(prefixes, ["SICK_V2", "MODEL_30_DAY", "MODEL_NRBM", "X", "MODEL"]);
    }
}
