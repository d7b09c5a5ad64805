//! What a new model stores for a screen: labels, which columns a test can measure, and which were left out.

use std::collections::{HashMap, HashSet};

use nrbm_core::encode::{Column, ColumnKind, Encoder, Label};

use super::Notes;
use super::inputs::columns;
use super::matching::source_name;
use crate::guess::names_no_test;

pub(super) fn of<'a>(encoder: &'a Encoder<'a>, notes: &'a Notes) -> Vec<Label<'a>> {
    let said: HashMap<_, _> = notes.described.iter().map(|own| (&*own.name, own)).collect();
    let (mut labels, mut used) = (Vec::new(), HashSet::new());
    for (index, column) in columns(encoder).enumerate() {
        let Some(name) = source_name(&column) else { continue };
        let said = said.get(name);
        used.insert(name);
        labels
            .extend(said.and_then(|own| own.label.as_deref()).map(|own| Label::Column(index, own)));
        for (level, text) in said.iter().flat_map(|own| &own.levels) {
            labels.extend(column.find_level(level).map(|level| Label::Level(index, level, text)));
        }
        let is_measurable = (said.and_then(|own| own.is_measurable))
            .unwrap_or_else(|| encoder.scaling().is_some() || may_be_test(&column, name));
        labels.extend((!is_measurable).then_some(Label::Unmeasurable(index)));
    }
    let all = notes.source.columns.iter().filter(|_| !used.is_empty());
    for name in all.filter(|name| !used.contains(name.as_str())) {
        let aliases = said.get(name.as_str()).into_iter().flat_map(|own| &own.aliases);
        labels.extend([name].into_iter().chain(aliases).map(|name| Label::Unused(name)));
    }
    labels
}

fn may_be_test(column: &Column<'_>, name: &str) -> bool {
    column.kind() != ColumnKind::Words && column.separator().is_none() && !names_no_test(name)
}
