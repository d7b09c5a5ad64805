//! The most that a fit in blocks can need, whichever sample of the file its encoder is fitted to.
//!
//! A larger budget draws a larger sample, which may give more inputs. So the budget that a refusal
//! names cannot come from the sample that was refused.

use nrbm_core::Capacity;

use super::encoding::{self, DEFAULT_BINS, DEFAULT_WORDS, LABEL_KNOTS, Preference};
use super::{Job, Numbers, Preset, class_rbm, rbm};
use crate::base::Result;
use crate::model::{Model, ModelKind};
use crate::table::Kind;

const LEVELS: usize = encoding::MOST_LEVELS[1];
/// A column's inputs for a missing value, and for its rare levels.
const EXTRA_INPUTS: usize = 2;

/// What is known of the whole file that a job's rows are a sample of.
#[derive(Clone, Copy)]
pub(crate) struct Whole<'a> {
    pub(crate) rows: usize,
    /// About how many different cells each column of a table has.
    pub(crate) distinct: &'a [usize],
}

/// The most inputs, and the most bytes that a model of them takes to train on one thread.
pub(crate) fn of(job: Job<'_>, earlier: Option<&Model>, file: Whole<'_>) -> Result<[usize; 2]> {
    let (inputs, is_matrix) = match earlier {
        Some(model) => (model.pipeline().encoder().inputs(), false),
        None => most_inputs(job, file)?,
    };
    let capacity = Capacity::new(inputs.min(Capacity::MAX_INPUTS));
    let bytes = match job.recipe.kind {
        ModelKind::ClassRbm => class_rbm::most_bytes(job, file.rows, is_matrix, capacity),
        _ => rbm::most_bytes(job.recipe, earlier, capacity),
    };
    Ok([inputs, bytes?])
}

/// Also says whether the rows are encoded as a matrix, whose inputs no sample changes.
fn most_inputs(job: Job<'_>, file: Whole<'_>) -> Result<(usize, bool)> {
    let (data, asked) = (job.data, &job.recipe.encoding);
    let by_column = job.recipe.kind == ModelKind::ClassRbm;
    let fitted = encoding::fit(
        data,
        job.rows,
        asked,
        if by_column { Preference::CLASSIFIER } else { Preference::MACHINE },
    )?;
    if fitted.encoder().scaling().is_some() {
        return Ok((fitted.encoder().inputs(), true));
    } else if data.text_column().is_some() {
        return Ok((asked.words.unwrap_or(DEFAULT_WORDS), false));
    }

    // The different cells of each column of numbers, and the inputs of all the other columns.
    let mut numbers = vec![file.rows; data.matrix().map_or(0, |matrix| matrix.columns)];
    let (mut others, ignored) = (0, data.ignored()?);
    let is_whole = data.rows() == file.rows;
    for (index, (profile, &distinct)) in
        data.profile(job.rows)?.iter().zip(file.distinct).enumerate()
    {
        let levels = if profile.separator.is_some() { LEVELS } else { distinct.min(LEVELS) };
        let with_prefixes = levels * (1 + usize::from(asked.code_prefix.is_some()));
        match profile.kind {
            _ if data.is_reserved(index) || ignored.contains(&index) => {}
            Kind::Number => numbers.extend(profile.notation.parts().iter().map(|_| distinct)),
            Kind::Category | Kind::Codes => others += with_prefixes + EXTRA_INPUTS,
            // What a sample leaves out may prove to be a category, unless it seldom repeats.
            _ if is_whole || profile.kind == Kind::Date || 3 * distinct > 2 * file.rows => {}
            _ => others += with_prefixes + EXTRA_INPUTS,
        }
    }
    let has_ramps = by_column && job.recipe.preset == Preset::Auto;
    let usual = if has_ramps { Numbers::Ramps } else { Numbers::Bins };
    let (ramps, has_room) = encoding::usual_ramps(file.rows, numbers.len(), usize::MAX);
    let (parts, [each, together]) = match asked.numbers.unwrap_or(usual) {
        Numbers::Scaled | Numbers::Ranks => (1, [0; 2]),
        Numbers::Bins => (asked.knots.unwrap_or(DEFAULT_BINS), [0; 2]),
        Numbers::Ramps => {
            let parts = asked.knots.unwrap_or(ramps);
            (parts, if has_ramps && has_room { LABEL_KNOTS } else { [0; 2] })
        }
    };
    let with = |more: usize| -> usize {
        numbers.iter().map(|&distinct| distinct.min(parts + more) + 1).sum()
    };
    Ok((others + with(each + together).min(with(each) + together), false))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Random, Runtime};
    use crate::dataset::{Dataset, Roles};
    use crate::fit::{Recipe, fit};
    use crate::table::Column;

    /// The first rows of one synthetic table, with columns of every kind, or with many numbers.
    fn synthetic(rows: usize, numbers: usize) -> Dataset {
        let draws = |stream: usize| {
            let mut random = Random::new(1, stream as u64);
            (0..rows).map(move |_| random.uniform())
        };
        let words = |name: &str, levels: f64| {
            let cells: Vec<String> = draws(levels as usize)
                .map(|draw| format!("{name}-{}", (draw * levels) as usize))
                .collect();
            Column::new(name, cells.iter().map(String::as_str))
        };
        let measured = |at: usize| {
            Column::new(&format!("m{at}"), draws(at).map(|draw| (draw > 0.02).then_some(draw)))
        };
        let label = draws(0).map(|draw| ["no", "yes"][(draw * 7.0) as usize % 2]);
        let others =
            [words("ward", 5.0), words("drug", 150.0), words("note", 1e9), Column::new("y", label)];
        Dataset::from_columns((0..numbers).map(measured).chain(others), &Roles::predicting("y"))
            .unwrap()
    }

    #[test]
    fn a_small_sample_gives_a_ceiling_for_the_whole_table_and_not_a_wild_one() {
        let runtime = &Runtime::default();
        for (rows, numbers) in [(4000, 6), (600, 700)] {
            let (sample, whole) = (&synthetic(40, numbers), synthetic(rows, numbers));
            let columns = whole.table().unwrap().columns();
            let distinct: Vec<usize> = columns.iter().map(Column::distinct).collect();
            for (kind, setting) in [
                (ModelKind::Nrbm, None),
                (ModelKind::Nrbm, Some(("numbers", "ramps"))),
                (ModelKind::ClassRbm, None),
                (ModelKind::ClassRbm, Some(("preset", "paper"))),
            ] {
                let mut recipe = Recipe { hidden: Some(1), epochs: Some(1), ..Recipe::new(kind) };
                if let Some((name, value)) = setting {
                    recipe.set(name, value).unwrap();
                }
                let model = fit(&whole, &whole.all_rows(), &recipe, runtime, &()).unwrap().model;
                let all = sample.all_rows();
                let job = Job::new(sample, &all, &recipe, runtime, &()).unwrap();
                let [most, _] = of(job, None, Whole { rows, distinct: &distinct }).unwrap();
                let inputs = model.pipeline().encoder().inputs();
                let is_near = (inputs..3 * inputs).contains(&most);
                assert!(is_near, "{kind} {setting:?}: {inputs}, {most}");
            }
        }
    }
}
