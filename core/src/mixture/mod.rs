//! A small mixture model of a table's inputs. Each component is a kind of patient, within which the
//! inputs are independent. It says what a blank column is likely to hold, and whether a row's
//! values are likely together.
//!
//! Component `k` has a share `w_k` and a mean `m_ki` for each input. Its evidence for a row is
//! `ln w_k + sum_i weight_i (x_i ln m_ki + (1 - x_i) ln(1 - m_ki))`, over the inputs that are
//! known. The weight, one for each column, allows for a column's inputs saying much the same.
//!
//! The lane after the last component holds all the patients as one. A row is *familiar* to the
//! extent that some component explains it better than that lane, which knows each column's values
//! but not how they go together.

mod fit;

pub use fit::Spec;

use core::ops::Range;

use crate::encode::Encoder;
use crate::error::{Result, malformed, well_formed};
use crate::kernel::{GROUP, Kernel};
use crate::layer::check_parameters;
use crate::rbm::expect_inputs;
use crate::slices::{at, cast, part, part_mut, rest};

/// The most components that a mixture has. With the lane of all patients, they fill one vector.
pub const MAX_COMPONENTS: usize = GROUP - 1;

/// A value for each component, then one for all patients together, then padding.
pub type Lanes = [f32; GROUP];

// The header's words. It is a whole group long, so that the table lies on cache lines.
const COMPONENTS: usize = 0;
const INPUTS: usize = 1;
const THRESHOLD: usize = 2;
const DIRECTED: usize = 3;
/// The header, then the biases.
const TABLE: usize = 2 * GROUP;

/// How a mixture treats one column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColumnRule {
    /// The factor on the evidence of its inputs.
    pub weight: f32,
    /// Whether a blank in it is unknown. If not, training had enough blanks to learn what one means.
    pub is_averaged: bool,
}

/// A borrowed, checked mixture.
#[derive(Clone, Copy, Debug)]
pub struct Mixture<'a>(pub(crate) &'a [u32]);

impl<'a> Mixture<'a> {
    /// The length of the storage that [`Mixture::fit`] needs.
    pub fn packed_len(encoder: &Encoder<'_>) -> usize {
        TABLE + GROUP * encoder.inputs() + 2 * encoder.columns()
    }

    pub(crate) fn check(&self, encoder: &Encoder<'_>) -> Result<()> {
        let fits = encoder.scaling().is_none()
            && self.0.len() == Self::packed_len(encoder)
            && self.word(INPUTS) as usize == encoder.inputs()
            && (1..=MAX_COMPONENTS).contains(&self.components());
        if !fits {
            return Err(malformed("the mixture does not fit the encoder"));
        }
        check_parameters(cast(part(self.0, GROUP, GROUP * (1 + encoder.inputs()))))?;
        let is_usable = |&[is_averaged, weight]: &[u32; 2]| {
            is_averaged <= 1 && (1e-3..=1e3).contains(&f32::from_bits(weight))
        };
        well_formed(
            !self.threshold().is_nan() && self.rules().iter().all(is_usable),
            "the mixture's threshold or weights are not valid",
        )
    }

    /// The number of components.
    pub fn components(&self) -> usize {
        self.word(COMPONENTS) as usize
    }

    /// A row is unfamiliar if its best component's evidence, less that of all patients together,
    /// is below this. It is minus infinity if there were too few patients to tell.
    pub fn threshold(&self) -> f32 {
        f32::from_bits(self.word(THRESHOLD))
    }

    /// Whether columns with a direction are left out of the evidence for the components' shares.
    /// Otherwise raising one would change what is expected of a blank, and could turn the risk back.
    pub fn keeps_directions(&self) -> bool {
        self.word(DIRECTED) != 0
    }

    /// Each lane's evidence for a row of zeros.
    pub fn bias(&self) -> &'a Lanes {
        cast(part(self.0, GROUP, GROUP)).first().unwrap_or(&[0.0; GROUP])
    }

    /// For each input, what it adds to each lane's evidence: `weight * ln(m / (1 - m))`.
    pub fn table(&self) -> &'a [Lanes] {
        cast(part(self.0, TABLE, GROUP * self.word(INPUTS) as usize))
    }

    /// How a column is treated.
    pub fn rule(&self, column: usize) -> Option<ColumnRule> {
        self.rules().get(column).map(|&[is_averaged, weight]| ColumnRule {
            weight: f32::from_bits(weight),
            is_averaged: is_averaged != 0,
        })
    }

    fn rules(&self) -> &'a [[u32; 2]] {
        cast(rest(self.0, TABLE + GROUP * self.word(INPUTS) as usize))
    }

    fn word(&self, index: usize) -> u32 {
        *self.0.get(index).unwrap_or(&0)
    }

    /// Each lane's evidence for a row with no unknown input.
    #[inline]
    pub(crate) fn evidence(&self, kernel: Kernel, inputs: &[f32]) -> Lanes {
        let mut evidence = *self.bias();
        kernel.row_product(inputs, self.table().as_flattened(), &mut evidence);
        evidence
    }

    #[inline]
    fn familiarity(&self, evidence: &Lanes) -> f32 {
        let own = part(evidence, 0, self.components()).iter();
        own.fold(evidence[0], |best, &lane| if lane > best { lane } else { best })
            - at(evidence, self.components())
    }

    #[inline]
    pub(crate) fn is_unfamiliar(&self, evidence: &Lanes) -> bool {
        self.familiarity(evidence) < self.threshold()
    }

    /// Each component's probability given the inputs that are not NaN, and whether they are
    /// unfamiliar. Those inputs are copied to `known`, with zeros for the rest.
    pub(crate) fn posterior(
        &self,
        kernel: Kernel,
        encoder: &Encoder<'_>,
        inputs: &[f32],
        known: &mut [f32],
    ) -> Result<(Lanes, bool)> {
        copy_known(inputs, known);
        expect_inputs(known, encoder.inputs())?;
        let is_unknown = |_, input| at(inputs, input).is_nan();
        let mut evidence = self.evidence_without(kernel, encoder, known, is_unknown);
        let is_unfamiliar = self.is_unfamiliar(&evidence);
        if self.keeps_directions() {
            let is_left_out =
                |column, input| is_unknown(column, input) || has_direction(encoder, column);
            self.for_each_input(encoder, is_left_out, &mut |input, _, _| {
                part_mut(known, input, 1).fill(0.0)
            });
            evidence = self.evidence_without(kernel, encoder, known, is_left_out);
            copy_known(inputs, known);
        }
        kernel.softmax(part_mut(&mut evidence, 0, self.components()));
        part_mut(&mut evidence, self.components(), GROUP - self.components()).fill(0.0);
        Ok((evidence, is_unfamiliar))
    }

    /// Each lane's evidence for a row, but for some of its inputs, which are zero.
    fn evidence_without(
        &self,
        kernel: Kernel,
        encoder: &Encoder<'_>,
        row: &[f32],
        is_left_out: impl Fn(usize, usize) -> bool,
    ) -> Lanes {
        let mut evidence = self.evidence(kernel, row);
        // The biases count every input as a zero, so take that back.
        self.for_each_input(encoder, is_left_out, &mut |_, log_odds, weight| {
            kernel.softplus(log_odds);
            evidence.iter_mut().zip(log_odds).for_each(|(lane, zero)| *lane += weight * *zero);
        });
        evidence
    }

    /// Sets the unknown inputs' places in `filled` to their means in one component.
    pub(crate) fn fill(
        &self,
        kernel: Kernel,
        encoder: &Encoder<'_>,
        component: usize,
        inputs: &[f32],
        filled: &mut [f32],
    ) {
        self.for_each_input(
            encoder,
            |_, input| at(inputs, input).is_nan(),
            &mut |input, log_odds, _| {
                part_mut(filled, input, 1).fill(kernel.sigmoid_one(at(log_odds, component)));
            },
        );
    }

    /// As [`Mixture::fill`] for one column, with the same bits, and faster if it has many inputs.
    pub(crate) fn fill_column(
        &self,
        kernel: Kernel,
        column: usize,
        component: usize,
        inputs: Range<usize>,
        filled: &mut [f32],
    ) {
        let (weight, own) =
            (self.rule(column).map_or(1.0, |rule| rule.weight), &mut filled[inputs.clone()]);
        own.iter_mut()
            .zip(&self.table()[inputs])
            .for_each(|(mean, lanes)| *mean = lanes[component] / weight);
        kernel.sigmoid(own);
    }

    /// As [`Mixture::fill`], with the mean over components that have these shares.
    pub(crate) fn fill_expected(
        &self,
        kernel: Kernel,
        encoder: &Encoder<'_>,
        shares: &Lanes,
        inputs: &[f32],
        filled: &mut [f32],
    ) {
        self.for_each_input(
            encoder,
            |_, input| at(inputs, input).is_nan(),
            &mut |input, means, _| {
                kernel.sigmoid(means);
                filled[input] = kernel.dot(means, shares).min(1.0);
            },
        );
    }

    /// Calls `visit` with each input that `is_chosen(column, input)`, the log-odds of its means, and its weight.
    fn for_each_input(
        &self,
        encoder: &Encoder<'_>,
        is_chosen: impl Fn(usize, usize) -> bool,
        visit: &mut dyn FnMut(usize, &mut Lanes, f32),
    ) {
        let table = self.table();
        for (index, &[_, weight]) in self.rules().iter().enumerate() {
            let (span, weight) = (encoder.inputs_of(index), f32::from_bits(weight));
            for input in span.filter(|&input| is_chosen(index, input)) {
                let Some(&(mut log_odds)) = table.get(input) else { return };
                log_odds.iter_mut().for_each(|entry| *entry /= weight);
                visit(input, &mut log_odds, weight);
            }
        }
    }
}

/// Copies a row, with zeros for the inputs that are NaN.
fn copy_known(inputs: &[f32], known: &mut [f32]) {
    for (known, &input) in known.iter_mut().zip(inputs) {
        *known = if input.is_nan() { 0.0 } else { input };
    }
}

fn has_direction(encoder: &Encoder<'_>, column: usize) -> bool {
    encoder.column(column).is_some_and(|column| column.meaning().direction().is_some())
}
