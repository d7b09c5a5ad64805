//! Reading new labels as the classes of a trained model.

use super::labels::{Rule, find_class, is_unknown};
use super::{Dataset, Labels};
use crate::base::{Result, input, list, quote, usage};

/// What a model remembers of its label.
pub(crate) struct KnownClasses<'a> {
    pub(crate) names: Vec<&'a str>,
    pub(crate) positive: Option<u32>,
    /// What made two classes of several values, such as `>0`.
    pub(crate) rule: Option<&'a str>,
    /// The values in training, if there were few.
    pub(crate) values: &'a [String],
}

impl KnownClasses<'_> {
    /// `None` for an outcome that is not known.
    fn class_of(&self, text: &str) -> Result<Option<u32>> {
        if let Some(class) = find_class(&self.names, text) {
            return Ok(Some(class as u32));
        }
        let was_seen = find_class(self.values, text).is_some();
        // Where a model did not record the rule, the name of its positive class is the rule.
        let rule = self.positive.map(|class| self.rule.unwrap_or(self.names[class as usize]));
        let holds = rule.and_then(|rule| {
            let named: Vec<&str> = rule.split(',').chain([rule]).map(str::trim).collect();
            let compared =
                Rule::comparison(rule).filter(|_| find_class(self.values, rule).is_none());
            let has_others =
                self.values.is_empty() && self.names.contains(&&*format!("not {rule}"));
            (find_class(&named, text).map(|_| true))
                .or_else(|| compared?.holds(text))
                .or((was_seen || has_others && !is_unknown(text)).then_some(false))
        });
        match holds.zip(self.positive) {
            Some((holds, positive)) => Ok(Some(if holds { positive } else { 1 - positive })),
            None if is_unknown(text) => Ok(None),
            None => Err(input!(
                "the label {} is none of the model's classes, which are {}; name the positive values with [positive], or list this one in [missing]",
                quote(text),
                list(self.names.iter().copied().take(12), ", ")
            )),
        }
    }
}

impl Dataset {
    /// The labels, as a model's classes. If the user named the positive values, those are its positive class.
    pub(crate) fn labels_as(&self, known: &KnownClasses<'_>) -> Result<Labels> {
        let own = self.labels().ok_or_else(|| usage!("this needs labels; give [label COLUMN]"))?;
        let class_of = |(class, name): (u32, &String)| match (&self.roles.positive, known.positive)
        {
            (None, _) => known.class_of(name),
            (Some(_), Some(positive)) => {
                Ok(Some(if own.positive() == Some(class) { positive } else { 1 - positive }))
            }
            (Some(_), None) => {
                Err(usage!("[positive] makes two classes, and the model has {}", known.names.len()))
            }
        };
        let recode = || {
            let classes = (0..).zip(own.classes()).map(class_of).collect::<Result<Vec<_>>>()?;
            let labels = own.recoded(&known.names, known.positive, &classes);
            let has_any = labels.values().iter().any(Option::is_some);
            has_any.then_some(labels).ok_or_else(|| input!("no row has a label"))
        };
        recode().map_err(|error| error.in_file(self.name()).at_column(quote(own.name())))
    }
}
