//! A new baseline hazard for a model of the time to an event, from another hospital's rows.

use nrbm_core::hazards::Hazards;

use super::baseline::{Baseline, CAUSES};
use super::decision::LEAST_FOR_SLOPE;
use crate::base::{LEAST_PATIENTS, Message, Result, Runtime, caution, input, message, usage};
use crate::dataset::Dataset;
use crate::metrics::cox::Slope;
use crate::metrics::{End, mean};
use crate::model::Model;

/// The baseline, and what the event's slope was multiplied by, if there were events enough to fit that.
pub(super) fn new_baseline<'s>(
    model: &Model,
    (data, rows): (&Dataset, &[u32]),
    runtime: &Runtime,
    messages: &mut Vec<Message>,
    storage: &'s mut Vec<u32>,
) -> Result<(Hazards<'s>, Option<f32>)> {
    let (old, (times, own)) = (
        model.hazards()?,
        data.times().zip(model.horizons()).ok_or_else(|| usage!("this needs [time]"))?,
    );
    if times.count(End::Event) < LEAST_PATIENTS {
        return Err(input!(
            "a new baseline needs at least {} events, and there are {}",
            LEAST_PATIENTS,
            times.count(End::Event)
        )
        .in_file(data.name()));
    }
    let horizons = own.up_to(times.end());
    messages.extend((horizons != *own).then(|| {
        message!(
            "the follow-up here ends at {}, so the new model keeps only the horizons {}",
            times.end(),
            horizons
        )
    }));
    if old.pieces().iter().any(|piece| piece[3] > 0.0) && times.count(End::Competing) == 0 {
        messages.push(caution!("the model allowed for a competing event, and no row here has one, so its new risks do not; name it with [competing]"));
    }
    let (timeline, found) =
        (times.timeline(data.weights(), rows), model.scores(data, rows, runtime)?);
    let mut baseline = Baseline::new(
        times.timeline(data.weights(), rows),
        &data.patients_of(&data.all_rows()),
        &horizons,
    );
    let mut slopes = [None; 2];
    for (at, cause) in CAUSES.into_iter().enumerate() {
        let usual = mean(old.pieces().iter().map(|piece| f64::from(piece[2 + 2 * at])))
            .unwrap_or(1.0)
            .max(0.01);
        let mut scores = vec![0.0; data.rows()];
        rows.iter()
            .zip(&found)
            .for_each(|(&row, own)| scores[row as usize] = own[at] * usual as f32);
        // A linear model keeps hazard ratios that hold at every time.
        let may_change = model.pipeline().features() > 0;
        slopes[at] = (times.count(cause) >= LEAST_FOR_SLOPE)
            .then(|| baseline.slope(cause, &timeline, &scores, may_change));
        if at == 0
            && slopes[0].is_some()
            && timeline.best_slope(cause, &scores, [-2.0, 2.0], &|_| 0.0).0.middle <= 0.0
        {
            let error = input!(
                "the model ranks these rows no better than chance, which recalibration cannot mend; if the status is coded in reverse here, name the event with [positive]; check the columns with [:validate]"
            );
            return Err(error.in_file(data.name()));
        }
        baseline.fit(cause, &scores, slopes[at].unwrap_or(Slope::ONE), 1.0 / usual);
    }
    messages.extend(slopes[0].is_none().then(|| {
        message!(
            "there are only {} events, and a slope needs {}, so the baseline alone was fitted",
            times.count(End::Event),
            LEAST_FOR_SLOPE
        )
    }));
    Ok((baseline.pack(storage)?, slopes[0].map(|own| own.middle as f32)))
}
