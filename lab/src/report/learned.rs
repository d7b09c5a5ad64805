//! What a model has learned, in the JSON that describes it.

use serde_json::{Map, Value, json};

use super::Report;
use crate::model::{Model, short};
use crate::parts::{Parts, Unit};

/// The inputs that are listed for each unit.
const TOP_INPUTS: usize = 10;

/// What a hidden unit or factor is called, given its position from 0.
pub(super) fn unit_name(unit: usize) -> String {
    format!("h{}", unit + 1)
}

/// A unit's measures and name, and its `top` inputs with their weights.
pub(super) fn unit_facts(unit: &Unit, top: &[(usize, f32)], names: &[String]) -> Value {
    let mut facts = json!(unit);
    facts["name"] = unit_name(unit.index).into();
    let input = |&(at, weight): &(usize, f32)| json!({"input": names[at], "weight": short(weight)});
    facts["top"] = top.iter().map(input).collect();
    facts
}

impl Report<'_> {
    pub(super) fn add_learned(&mut self, model: &Model) {
        let (names, mut shapes) = (model.input_names(), Map::new());
        model.pipeline().for_each_array(&mut |array| {
            shapes.insert(array.name.to_owned(), array.shape.into());
        });
        self.put("arrays", shapes);
        self.put("input_names", &names);
        if let Ok(parts) = Parts::of(model) {
            self.state("used", parts.live().len());
            let facts = |unit| unit_facts(unit, &parts.top(unit, TOP_INPUTS), &names);
            self.put("parts", Vec::from_iter(parts.live().iter().map(facts)));
        }
        self.put("odds_ratios", model.odds_ratios());
        if model.horizons().is_some() {
            self.speak_of_hazards();
        }
    }
}
