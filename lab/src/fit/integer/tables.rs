//! A classifier's tables in whole numbers, at the finest scale at which no sum can overflow.

use nrbm_core::integer::{CERTAIN, Header, LINEAR, LOGISTIC, ONE, SOFTPLUS, SUM_LIMIT, Tables};
use nrbm_core::mixture::Mixture;
use nrbm_core::{Classifier, Kernel, Pipeline};

use super::lanes::{Bases, Lane, mean, softplus};
use crate::base::{Result, input};
use crate::metrics::sigmoid;
use crate::model::Model;

/// A unit that moves no score by this much is dropped.
const IDLE: f64 = 1e-5;
/// A score's sum over units is counted in these parts of 1.
const FINE: f64 = 65536.0;
/// The most bits of a weight that lie after its point.
const FINEST: u32 = 20;

/// What [`Tables`] borrows.
#[derive(Default)]
pub(super) struct Rounded {
    pub(super) header: Header,
    bias: Vec<i32>,
    score_weights: Vec<i32>,
    intercepts: Vec<i32>,
    empty_chances: Vec<i32>,
    pieces: Vec<[i32; 4]>,
    usual: Vec<u32>,
    rows: Vec<i16>,
    unknown_rows: Vec<i16>,
    fills: Vec<i16>,
}

/// A hidden unit, and its weight in each score.
type Unit = (Lane, Vec<f64>);

fn parts(value: f64) -> i32 {
    (value * f64::from(ONE)).round() as i32
}

impl Rounded {
    pub(super) fn of(pipeline: &Pipeline<'_>, input_shift: u32) -> Result<Self> {
        let bases = Bases::of(pipeline);
        let mut own = Self { usual: bases.usual.clone(), ..Self::default() };
        own.header.input_shift = input_shift;
        let mut lanes = own.add_learner(pipeline, &bases);
        (own.header.units, own.header.scores) = (lanes.len() as u32, own.intercepts.len() as u32);
        for piece in pipeline.hazards().map_or(&[][..], |hazards| hazards.pieces()) {
            let [_, base, slope, other_base, other_slope] = piece.map(f64::from);
            let log = |base: f64| parts(libm::log(base / 16.0).max(-4096.0));
            own.pieces.push([log(base), parts(slope), log(other_base), parts(other_slope)]);
        }
        own.header.pieces = own.pieces.len() as u32;
        own.empty_chances =
            vec![0; if own.pieces.is_empty() { own.intercepts.len() } else { own.pieces.len() }];
        if let Some(mixture) = pipeline.mixture() {
            let components = by_risk(pipeline, &mixture)?.into_iter();
            for skips_directed in
                [false].into_iter().chain(mixture.keeps_directions().then_some(true))
            {
                lanes.extend(
                    components.clone().map(|at| bases.evidence(&mixture, at, skips_directed)),
                );
            }
            own.fills = across(&Vec::from_iter(
                components.map(|at| bases.fills(&mixture, at, own.header.full())),
            ));
            own.header.components = mixture.components() as u32;
            own.header.evidence = lanes.len() as u32 - own.header.units;
            own.set_empty_row(pipeline)?;
        }
        own.header.passes = own.header.components.max(1);
        own.set_lanes(pipeline, &mut lanes);
        // Many rows can have exactly the threshold's familiarity, and rounding must not make them unfamiliar.
        let step = 1.0 / f64::from(1 << (own.header.evidence_shift + input_shift));
        let margin = 2.0 / f64::from(ONE) + step * (bases.columns.len() as f64).sqrt();
        own.header.familiar =
            pipeline.mixture().map_or(0, |own| parts(f64::from(own.threshold()) - margin));
        Ok(own)
    }

    /// Sets all that makes scores of the learner's lanes, and returns those.
    fn add_learner(&mut self, pipeline: &Pipeline<'_>, bases: &Bases<'_>) -> Vec<Lane> {
        let layer = pipeline.hidden_layer();
        let lane = |unit: usize, bias: f64| {
            bases.lane(bias, |input| layer.map_or(0.0, |own| own.weight(input, unit).into()))
        };
        match (pipeline.classifier(), pipeline.representation()) {
            (Some(Classifier::ClassRbm(model)), _) => {
                let others = 1..model.classes();
                let unit = |at: usize| {
                    let weight = |class| f64::from(model.class_weight(class, at));
                    let own = lane(at, f64::from(model.rbm().hidden_bias()[at]) + weight(0));
                    (own, Vec::from_iter(others.clone().map(|class| weight(class) - weight(0))))
                };
                let bias = |class: usize| f64::from(model.class_bias()[class]);
                let intercepts = others.clone().map(|class| bias(class) - bias(0)).collect();
                let units = (0..pipeline.features()).map(unit).collect();
                self.add_units(SOFTPLUS, units, intercepts, model.scale().into())
            }
            (Some(Classifier::Linear(model)), representation) => {
                // The intercept is the weight after the last.
                let logit = |class: usize, at: usize| {
                    let own =
                        model.score(class).map(|(weights, last)| *weights.get(at).unwrap_or(&last));
                    f64::from(own.unwrap_or(0.0))
                };
                let (others, last) = (1..model.classes(), model.inputs());
                let weight = |class: usize, at: usize| logit(class, at) - logit(0, at);
                let scores =
                    |at: usize| Vec::from_iter(others.clone().map(|class| weight(class, at)));
                if let Some(nrbm_core::Representation::Rbm(rbm)) = representation {
                    let unit = |at: usize| (lane(at, rbm.hidden_bias()[at].into()), scores(at));
                    return self.add_units(
                        LOGISTIC,
                        (0..last).map(unit).collect(),
                        scores(last),
                        1.0,
                    );
                }
                (self.header.learner, self.intercepts) = (LINEAR, vec![0; others.len()]);
                others
                    .map(|class| bases.lane(weight(class, last), |at| weight(class, at)))
                    .collect()
            }
            (None, _) => Vec::new(),
        }
    }

    /// Returns the lanes of the units that are not idle.
    fn add_units(
        &mut self,
        learner: u32,
        mut units: Vec<Unit>,
        mut intercepts: Vec<f64>,
        scale: f64,
    ) -> Vec<Lane> {
        let is_idle = |(lane, weights): &mut Unit| {
            // Neither kind of unit has a slope above a quarter of its weight.
            let swing = (lane.rows.iter().map(|own| own.abs()).sum::<f64>() / 4.0).min(1.0);
            weights.iter().all(|weight| (scale * weight * swing).abs() < IDLE)
        };
        // C has no empty array, so the first unit always stays.
        for (Lane { bias, .. }, weights) in units.extract_if(1.., is_idle) {
            for (intercept, weight) in intercepts.iter_mut().zip(weights) {
                *intercept += scale
                    * match learner {
                        SOFTPLUS => softplus(bias + weight) - softplus(bias),
                        _ => weight * sigmoid(bias),
                    };
            }
        }
        let gain = if learner == SOFTPLUS { 1.0 } else { FINE / f64::from(ONE) };
        let of_unit =
            |(_, weights): &Unit| Vec::from_iter(weights.iter().map(|own| parts(gain * own)));
        self.score_weights = across(&Vec::from_iter(units.iter().map(of_unit)));
        self.intercepts = intercepts.into_iter().map(parts).collect();
        let factor =
            |shift: u32| (scale * f64::from(ONE) / FINE * f64::from(1 << shift) * 32768.0).round();
        let shift = (0..30).rev().find(|&shift| factor(shift) <= 32768.0).unwrap_or(0);
        (self.header.learner, self.header.scale, self.header.scale_shift) =
            (learner, factor(shift) as u32, shift);
        units.into_iter().map(|unit| unit.0).collect()
    }

    /// Rounds the lanes. The learner's share one scale, and those of evidence another.
    fn set_lanes(&mut self, pipeline: &Pipeline<'_>, lanes: &mut [Lane]) {
        let units = self.header.units as usize;
        lanes[..units].iter_mut().for_each(|lane| lane.unknown.clear());
        let spared = self.header.input_shift;
        let finest = |lanes: &[Lane]| {
            let weights = lanes.iter().flat_map(|lane| lane.rows.iter().chain(&lane.unknown));
            let largest = weights.fold(0.0, |most, own| own.abs().max(most));
            (0..=FINEST)
                .rev()
                .find(|&shift| largest * f64::from(1 << shift) <= 32767.0)
                .map_or(0, |shift| shift.saturating_sub(spared))
        };
        let mut shifts = [finest(&lanes[..units]), finest(&lanes[units..])];
        loop {
            let scale = |at: usize| f64::from(1 << shifts[usize::from(at >= units)]);
            let rounded = |at: usize, weights: &[f64]| {
                Vec::from_iter(
                    weights
                        .iter()
                        .map(|own| (own * scale(at) * f64::from(1 << spared)).round() as i16),
                )
            };
            let all = || lanes.iter().enumerate();
            // With half of what is dropped added here, a shift rounds to the nearest.
            let bias =
                |(at, lane): (usize, &Lane)| parts((lane.bias + 0.5 / f64::from(ONE)) * scale(at));
            self.bias = all().map(bias).collect();
            self.rows = across(&Vec::from_iter(all().map(|(at, lane)| rounded(at, &lane.rows))));
            self.unknown_rows = across(&Vec::from_iter(
                all().skip(units).map(|(at, lane)| rounded(at, &lane.unknown)),
            ));
            [self.header.unit_shift, self.header.evidence_shift] = shifts;

            let overflows =
                |at: &usize| self.tables().reach(pipeline.encoder(), *at) >= SUM_LIMIT.into();
            match (0..lanes.len()).find(overflows).map(|at| &mut shifts[usize::from(at >= units)]) {
                Some(shift) if *shift > 0 => *shift -= 1,
                _ => return,
            }
        }
    }

    /// A row with nothing known would need a pass for every component, so its answer is stored.
    fn set_empty_row(&mut self, pipeline: &Pipeline<'_>) -> Result<()> {
        let pieces = pipeline.hazards().map_or(&[][..], |own| own.pieces());
        let ends = Vec::from_iter(pieces.iter().map(|piece| piece[0]));
        let (chances, is_unfamiliar) = crate::model::blanks::of_empty_row(pipeline, &ends)?;
        // The probabilities of classes may add up to a little over 1.
        let total =
            if ends.is_empty() { chances.iter().copied().map(f64::from).sum() } else { 0.0 };
        let whole =
            |&own: &f32| (f64::from(own) / f64::max(total, 1.0) * f64::from(CERTAIN)) as i32;
        self.empty_chances = chances.iter().map(whole).collect();
        self.header.is_empty_unfamiliar = is_unfamiliar.into();
        Ok(())
    }

    fn tables(&self) -> Tables<'_> {
        Tables {
            header: self.header,
            bias: &self.bias,
            score_weights: &self.score_weights,
            intercepts: &self.intercepts,
            empty_chances: &self.empty_chances,
            pieces: &self.pieces,
            usual: &self.usual,
            rows: &self.rows,
            unknown_rows: &self.unknown_rows,
            fills: &self.fills,
        }
    }

    /// The model that predicts from these tables.
    pub(super) fn model(&self, floats: Pipeline<'_>) -> Result<Model> {
        let mut storage = vec![0; self.tables().packed_len()];
        let pipeline = floats.with_integers(&self.tables(), &mut storage).map_err(|_| {
            input!("this model's weights are too large for whole numbers; leave out [integer]")
        })?;
        Model::from_pipeline(&pipeline)
    }
}

/// The components, by what their means in the averaged columns do to an otherwise average row.
fn by_risk(pipeline: &Pipeline<'_>, mixture: &Mixture<'_>) -> Result<Vec<usize>> {
    let (mut row, mut order) = (pipeline.input_means().to_vec(), Vec::new());
    row.resize(pipeline.encoder().inputs(), 0.0);
    let (mut scratch, mut chances) =
        (vec![0.0; pipeline.scratch_len()], vec![0.0; pipeline.classes()]);
    for component in 0..mixture.components() {
        for (index, column) in pipeline.encoder().each_column().enumerate() {
            if mixture.rule(index).is_some_and(|rule| rule.is_averaged) {
                column
                    .inputs()
                    .for_each(|input| row[input] = mean(mixture, component, index, input) as f32);
            }
        }
        pipeline.predict(Kernel::detect(), &row, &mut scratch, &mut chances)?;
        order.push((chances[1], component));
    }
    order.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(order.into_iter().map(|own| own.1).collect())
}

/// The first of each list, then the second of each, and so on.
fn across<T: Copy>(lists: &[Vec<T>]) -> Vec<T> {
    let length = lists.first().map_or(0, Vec::len);
    (0..length).flat_map(|at| lists.iter().map(move |own| own[at])).collect()
}
