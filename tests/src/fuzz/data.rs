//! A data file is refused, or else a model can be trained on it and asked about it.

use nrbm::read::{ReadOptions, read_bytes};
use nrbm::{Dataset, ModelKind, Recipe, Roles};

use crate::hosted::runtime;

/// A valid but vast file would only make the search slow.
const MOST_CELLS: usize = 20_000;

/// Returns whether a model was trained.
pub fn data_file(bytes: &[u8]) -> bool {
    if let Ok(text) = str::from_utf8(bytes) {
        let _ = nrbm::dates::day(text, None);
    }
    let mut turned = ReadOptions::default();
    turned.transpose = true;
    if let Ok(input) = read_bytes("data", bytes, &turned) {
        Dataset::new("data", input, &Roles::default()).expect("what was turned is consistent");
    }
    let Ok(input) = read_bytes("data", bytes, &ReadOptions::default()) else { return false };
    let data = Dataset::new("data", input, &Roles::default()).expect("what was read is consistent");
    let columns = data.table().map(|table| table.columns().len());
    if data.rows() * columns.or(data.matrix().map(|matrix| matrix.columns)).unwrap() > MOST_CELLS {
        return false;
    }
    data.messages().unwrap();
    if let Some(table) = data.table() {
        let mut roles = Roles::predicting(&table.columns().len().to_string());
        roles.group = Some("id".to_owned()).filter(|id| table.find(id).is_ok());
        roles.positive = bytes.len().is_multiple_of(2).then(|| "yes".to_owned());
        // Labels and patients may be refused, but never by a panic.
        let labelled = Dataset::from_table(table.clone(), &roles);
        drop(labelled.map(|labelled| (labelled.messages(), labelled.meanings())));
    }
    let (mut recipe, rows) = (Recipe::new(ModelKind::Nrbm), data.all_rows());
    (recipe.hidden, recipe.epochs) = (Some(1), Some(1));
    let Ok(fit) = nrbm::fit(&data, &rows, &recipe, &runtime(), &()) else { return false };
    let features = fit.model.transform(&data, &rows, &runtime()).expect("it takes its own rows");
    assert!(features.len() == rows.len() && features.iter().all(|p| (0.0..=1.0).contains(p)));
    true
}
