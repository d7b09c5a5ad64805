//! Rows laid out in two dimensions by t-SNE, from the `bhtsne` crate.

use bhtsne::{Neighbor, tSNE};
use nrbm_core::Rows;
use std::collections::HashMap;

use crate::base::{Error, Random, Result, Runtime, input};
use crate::dataset::Dataset;
use crate::metrics::voting::nearest_others;
use crate::model::Model;
use crate::plot::{self, Axes};

pub use crate::plot::MAX_CLASSES;

/// The Barnes-Hut trade of accuracy for speed, at its usual value.
const THETA: f32 = 0.5;
const FEWEST_ROWS: usize = 7;
const MOST_PERPLEXITY: f32 = 1_000.0;

/// How a map is made.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The most rows to place. Of more, this many are chosen at random.
    pub rows: usize,
    /// About how many neighbours a row attends to. It is lowered to a third of the other rows.
    pub perplexity: f32,
    /// The steps of gradient descent.
    pub steps: usize,
    /// The seed of the choice of rows and of their starting places.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { rows: 10_000, perplexity: 30.0, steps: 1_000, seed: 0 }
    }
}

/// Rows and their places.
#[derive(Clone, Debug)]
pub struct Map {
    /// The rows placed, rising.
    pub rows: Vec<u32>,
    /// The place of each.
    pub points: Vec<[f64; 2]>,
}

/// Places rows so that those with similar features, by cosine, lie close. Labels play no part.
pub fn map(model: &Model, data: &Dataset, settings: Settings, runtime: &Runtime) -> Result<Map> {
    if !(2.0..=MOST_PERPLEXITY).contains(&settings.perplexity) || settings.steps == 0 {
        return Err(Error::usage(format!(
            "the perplexity must be from 2 to {MOST_PERPLEXITY}, and the steps 1 or more"
        )));
    }
    let (mut rows, mut random) = (data.all_rows(), Random::new(settings.seed, 0));
    random.shuffle(&mut rows);
    rows.truncate(settings.rows);
    rows.sort_unstable();
    if rows.len() < FEWEST_ROWS {
        return Err(
            Error::input(format!("a map needs at least {FEWEST_ROWS} rows")).in_file(data.name())
        );
    }
    let (features, width) = (model.transform(data, &rows, runtime)?, model.pipeline().features());
    // Identical rows share one place. Left to t-SNE, each would see only a few of its twins.
    let (mut seen, mut distinct) = (HashMap::new(), Vec::new());
    let mut place_of = |(row, features): (u32, &[f32])| {
        *seen.entry(Vec::from_iter(features.iter().map(|value| value.to_bits()))).or_insert_with(
            || {
                distinct.push(row);
                distinct.len() - 1
            },
        )
    };
    let shared = Vec::from_iter((0..).zip(features.chunks_exact(width)).map(&mut place_of));
    let places = match distinct.len() {
        count @ ..FEWEST_ROWS => Vec::from_iter(
            (0..count)
                .map(|at| std::f64::consts::TAU * at as f64 / count as f64)
                .map(|angle| [angle.cos(), angle.sin()]),
        ),
        _ => lay_out(Rows::dense(&features, width)?.select(&distinct)?, settings, random)?,
    };
    Ok(Map { rows, points: shared.into_iter().map(|at| places[at]).collect() })
}

fn lay_out(features: Rows<'_>, settings: Settings, mut random: Random) -> Result<Vec<[f64; 2]>> {
    let rows = Vec::from_iter(0..features.len() as u32);
    let perplexity = settings.perplexity.min(((rows.len() - 1) / 3) as f32);
    // We find the neighbours, since the crate's search breaks ties at random and takes no seed.
    let nearest = nearest_others(features, (3.0 * perplexity) as usize)?;
    let neighbour = |(index, similarity): (usize, f64)| Neighbor {
        index,
        distance: (2.0 - 2.0 * similarity).max(0.0).sqrt() as f32,
    };
    let nearest: Vec<Vec<_>> =
        nearest.into_iter().map(|list| list.into_iter().map(neighbour).collect()).collect();
    let start: Vec<f32> =
        (0..2 * rows.len()).map(|_| (random.uniform() - 0.5) as f32 * 4e-4).collect();

    // The crate's sums depend on how its work is divided, so it gets one thread.
    crate::base::memory::need_room_for_a_thread()?;
    let threads = rayon::ThreadPoolBuilder::new().num_threads(1).build();
    let threads =
        threads.map_err(|error| Error::input(format!("cannot start a thread: {error}")))?;
    let places = threads.install(|| {
        let exaggerated = (settings.steps / 4).min(250);
        tSNE::<f32, u32>::new(&rows)
            .perplexity(perplexity)
            .epochs(settings.steps)
            .stop_lying_epoch(exaggerated)
            .momentum_switch_epoch(exaggerated)
            .initial_embedding(start)
            .barnes_hut_with_neighbors(THETA, &nearest)
            .embedding()
    });
    if places.iter().any(|place| !place.is_finite()) {
        return Err(input!("t-SNE did not settle; try another [perplexity]"));
    }
    Ok(places.chunks_exact(2).map(|place| [place[0].into(), place[1].into()]).collect())
}

impl Map {
    /// The points as SVG, marked by the labels of the data that was mapped.
    pub fn chart(&self, data: &Dataset) -> Result<String> {
        data.check_rows(&self.rows)?;
        let (mut marks, mut classes) = (Vec::new(), Vec::new());
        if let Some(labels) = data.labels() {
            classes.extend(labels.classes().iter().map(String::as_str));
            let unlabelled = classes.len() as u32;
            marks.extend(
                self.rows.iter().map(|&row| labels.values()[row as usize].unwrap_or(unlabelled)),
            );
            classes.extend(marks.contains(&unlabelled).then_some("(no label)"));
        }
        plot::scatter(&Axes::new("t-SNE of the features", "", ""), &self.points, &marks, &classes)
    }
}
