//! Running a study with C's options.

use std::ffi::CString;

use nrbm::report::Report;
use nrbm::stability::{self, stability};
use nrbm::{Comparison, Model, Questions, Validation};

use super::options::{Study, nrbm_fit_options, nrbm_study_options};
use super::report::{ReportHandle, nrbm_report};
use super::settings::{InC, settings};
use super::{Fitted, hosted, machine, table};
use crate::arguments::{grown, optional_text};
use crate::model::ModelHandle;

/// # Safety
/// The options, and any model, follow the header's rules for Handles, Structs, Pointers, Lengths and Strings.
pub(super) unsafe fn run(
    study: Study,
    options: *const nrbm_fit_options,
    asked: *const nrbm_study_options,
) -> Fitted<(*mut nrbm_report, String)> {
    // SAFETY: those rules. Every member of a study's options is a number or a raw pointer, so zero is valid.
    let (options, asked, model) = unsafe {
        let bytes = match study {
            Study::Validate(model) => Some(ModelHandle::get(model)?.model.bytes()),
            _ => None,
        };
        let asked = if asked.is_null() { std::mem::zeroed() } else { grown(asked)? };
        (grown(options)?, asked, bytes.map(Model::from_bytes).transpose().map_err(hosted)?)
    };
    let texts = [asked.split_date, asked.date_order, asked.by, asked.compare, asked.weights];
    // SAFETY: the same rules cover the pointers in the options. The rows are dropped before the call returns.
    let ((recipe, kinds), (runtime, watcher), mut data, test, [date, order, by, compare, weights]) = unsafe {
        let test = (!asked.test.is_null()).then(|| table::rows(&grown(asked.test)?)).transpose()?;
        let data = table::dataset(&options, model.as_ref())?;
        (settings(&options)?, machine(&options)?, data, test, texts.map(|own| optional_text(own)))
    };
    let (date, order, weights, mut questions) = (date?, order?, weights?, Questions::default());
    questions.by.extend(by?.map(str::to_owned));
    questions.compare.extend(compare?.map(str::to_owned));
    questions.describe = asked.page != 0;
    let given = |count: usize| (count != 0).then_some(count);
    let kept = |report: Report<'_>| {
        let mut handle = ReportHandle::new(&report);
        let page = (asked.page != 0).then(|| report.html(&InC)).transpose()?.flatten();
        handle.page = page.and_then(|page| CString::new(page.replace('\0', " ")).ok());
        nrbm::Result::Ok(handle)
    };
    let work = || {
        if let Some(model) = model {
            let model = match recipe.horizon.clone() {
                Some(horizons) => model.at_horizons(horizons)?,
                None => model,
            };
            return kept(Report::from(&nrbm::validate(&model, &data, &questions, &runtime)?));
        }
        questions.reserve(&mut data)?;
        let test = test
            .map(|(rows, _)| data.alike("the test rows", rows, &data.roles().without_lists()))
            .transpose()?;
        let held_out =
            Validation::held_out(test.as_ref(), date, order.map(str::parse).transpose()?)?;
        if let Study::Evaluate = study {
            let comparison =
                Comparison::new(&recipe, &kinds, asked.no_lasso == 0)?.asking(questions);
            let validation =
                Validation::choose(held_out, &data, given(asked.folds), given(asked.repeats))?;
            return kept(Report::from(
                &comparison.run(&data, validation, &runtime, &watcher)?.evaluation,
            ));
        }
        let usual = stability::Options::default();
        let options = stability::Options {
            bootstraps: given(asked.bootstraps).unwrap_or(usual.bootstraps),
            interval_bootstraps: given(asked.interval_bootstraps)
                .unwrap_or(usual.interval_bootstraps),
            shuffles: given(asked.shuffles).unwrap_or(usual.shuffles),
            top: given(asked.top).into_iter().collect(),
            weights: weights.map_or(Ok(usual.weights), str::parse)?,
            models: if kinds.is_empty() { usual.models } else { kinds },
        };
        options.check()?;
        let recipes = recipe.for_kinds(&options.models)?;
        let found = stability(&data, &recipes[0], &options, held_out, &runtime, &watcher)?;
        let mut handle = kept(Report::from(&found))?;
        handle.model = found.models[0].model.bytes().to_vec();
        Ok(handle)
    };
    Ok((work().map_err(hosted)?.leak(), String::new()))
}
