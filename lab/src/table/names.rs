//! Finding a column by what the user calls it.

use nrbm_core::encode::spelling::same_name;

use super::{Column, Kind, Meaning, Table, nearest};
use crate::base::{Result, input, list, message, quote, usage};

impl Table {
    /// Finds a column by exact name, then ignoring case, then by alias or whatever its punctuation
    /// and spacing, then by number from 1.
    pub fn find(&self, wanted: &str) -> Result<usize> {
        let (alike, count) = (self.alike(wanted), self.columns.len());
        let remedy = match (&alike[..], wanted.trim().parse::<usize>()) {
            (&[only], _) => return Ok(only),
            ([], Ok(number)) if (1..=count).contains(&number) => {
                // A name would have shown that there is a header. A number suggests that there is none.
                let Some(line) = self.doubtful_header else { return Ok(number - 1) };
                let error =
                    input!("this row could be names or data; pass [header true] or [header false]");
                return Err(error.in_file(&self.name).at_line(line));
            }
            ([], _) if !self.has_header => message!(
                "the file was read without a header, so give a number from 1 to {}, or pass [header true]",
                count
            ),
            ([], _) if self.nearest(wanted).is_empty() => {
                let more = if count > 20 { ", ..." } else { "" };
                message!(
                    "the columns are {}{}",
                    list(self.columns.iter().map(Column::name).take(20), ", "),
                    more
                )
            }
            ([], _) => message!("did you mean {}?", list(self.nearest(wanted), " or ")),
            _ => message!(
                "did you mean {}?",
                list(alike.iter().map(|&at| self.columns[at].name()), " or ")
            ),
        };
        Err(input!("there is no column {}", quote(wanted)).with_remedy(remedy).in_file(&self.name))
    }

    /// Finds the columns of a list with commas in it. A whole name is tried before it is split.
    pub(crate) fn find_all(&self, wanted: &str) -> Result<Vec<usize>> {
        let (mut rest, mut found) = (wanted, Vec::new());
        while !rest.is_empty() {
            let ends = || rest.match_indices(',').map(|(at, _)| at).chain([rest.len()]);
            // Only a name with a comma of its own can span one.
            let is_whole = |&end: &usize| {
                self.alike(&rest[..end]).iter().any(|&at| self.columns[at].name().contains(','))
            };
            let end = ends().skip(1).filter(is_whole).last().or(ends().next()).unwrap_or_default();
            found.push(self.find(&rest[..end])?);
            rest = rest.get(end + 1..).unwrap_or_default();
        }
        Ok(found)
    }

    /// The columns that fit a name by the strictest rule that any does.
    pub(crate) fn alike(&self, wanted: &str) -> Vec<usize> {
        let (trimmed, is_number) = (wanted.trim(), wanted.trim().parse::<usize>().is_ok());
        let lower = trimmed.to_lowercase();
        let rules: [&dyn Fn(&Meaning) -> bool; 4] = [
            &|known| known.name == wanted,
            &|known| known.name.chars().flat_map(char::to_lowercase).eq(lower.chars()),
            &|known| {
                known.aliases.iter().any(|alias| alias == trimmed || same_name(alias, trimmed))
            },
            &|known| !is_number && same_name(&known.name, trimmed),
        ];
        let fitting = |rule: &dyn Fn(&Meaning) -> bool| {
            Vec::from_iter((0..self.columns.len()).filter(|&at| rule(&self.columns[at].meaning)))
        };
        rules.into_iter().map(fitting).find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// Up to three names that a slip of the keys, or a shortening, could turn into this one.
    pub(crate) fn nearest(&self, wanted: &str) -> Vec<&str> {
        nearest(wanted, self.columns.iter().map(Column::name))
    }

    /// Records what the user says of a column, which may go by any of its names.
    /// Leaving it out outranks any other kind.
    pub(crate) fn declare(&mut self, said: &Meaning) -> Result<()> {
        let by_alias =
            |error| said.aliases.iter().find_map(|alias| self.find(alias).ok()).ok_or(error);
        let index = self.find(&said.name).or_else(by_alias)?;
        let has_label = |cell: &str| {
            super::is_missing(cell, &self.missing) || said.levels.iter().any(|own| own.0 == cell)
        };
        // Codes such as 1 and 2 are a category, if each of them has a label.
        let is_coded = !said.levels.is_empty()
            && !said.is_measured()
            && self.columns[index].levels().all(has_label);
        let known = &mut self.columns[index].meaning;
        known.kind = match (known.kind, said.kind.or(is_coded.then_some(Kind::Category))) {
            (Some(Kind::Ignore), _) | (_, Some(Kind::Ignore)) => Some(Kind::Ignore),
            (Some(one), Some(other)) if one != other => {
                return Err(usage!(
                    "column {} is in more than one of [categorical], [numeric] and [codes], or has another kind in [columns]; keep one",
                    quote(&said.name)
                ));
            }
            (one, other) => one.or(other),
        };
        if known.direction.zip(said.direction).is_some_and(|(one, other)| one != other) {
            return Err(usage!(
                "column {} is said to be both increasing and decreasing; keep one",
                quote(&said.name)
            ));
        }
        known.add(said);
        Ok(())
    }
}
