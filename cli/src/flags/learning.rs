//! A flag for each of the library's settings.

use std::ffi::OsString;

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use nrbm::fit::{Form, Setting};
use nrbm::table::Cell;
use nrbm::{ModelKind, Recipe, Result};

/// The settings that were given.
pub struct LearningFlags(Vec<(&'static Setting, OsString)>);

fn flag(setting: &'static Setting) -> Arg {
    let help = format!("{} [default: {}]", setting.help.trim_end_matches('.'), setting.default);
    let named = Arg::new(setting.name)
        .long(setting.name)
        .help(help)
        .help_heading(setting.heading)
        .hide_short_help(!setting.is_basic)
        .aliases(setting.aliases);
    match setting.form() {
        Form::Switch => named.action(ArgAction::Set).num_args(0).default_missing_value("1"),
        Form::Choice(names) => {
            named.value_name("NAME").value_parser(PossibleValuesParser::new(names))
        }
        Form::Words => named.value_name("FILE").value_parser(value_parser!(OsString)),
        Form::Count => named.value_name("N"),
        _ => named.value_name("VALUE").allow_negative_numbers(true),
    }
}

impl clap::Args for LearningFlags {
    fn augment_args(command: Command) -> Command {
        command
            .args(Setting::all().map(flag))
            .mut_arg("threshold", |flag| flag.conflicts_with("sensitivity"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for LearningFlags {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        let given = |setting: &'static Setting| {
            Some((setting, matches.get_raw(setting.name)?.next()?.to_owned()))
        };
        Ok(Self(Setting::all().filter_map(given).collect()))
    }

    fn update_from_arg_matches(
        &mut self,
        matches: &ArgMatches,
    ) -> std::result::Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

impl LearningFlags {
    /// The settings, as a recipe whose kind is still to be chosen.
    pub fn settings(&self) -> Result<Recipe> {
        let mut recipe = Recipe::default();
        for (setting, value) in &self.0 {
            let is_file = setting.form() == Form::Words && value != "none";
            let text = if is_file {
                nrbm::read::text(value.as_ref())?.into()
            } else {
                value.to_string_lossy()
            };
            setting.set(&mut recipe, Cell::Text(&text))?;
        }
        Ok(recipe)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn recipe(&self, kind: ModelKind) -> Result<Recipe> {
        Ok(self.settings()?.for_kinds(&[kind])?.swap_remove(0))
    }
}
