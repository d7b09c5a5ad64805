//! Flags that come from the library's own lists: one for each setting of a fit, and for each role of a column.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use nrbm::dataset::{Role, RoleForm};
use nrbm::fit::{Form, Setting};
use nrbm::{Recipe, Result, Roles};

/// An entry of such a list.
pub trait Declaration: 'static {
    /// Each entry, with its flag.
    fn flags() -> impl Iterator<Item = (&'static Self, Arg)>;
}

/// The entries that were given, each with its value.
pub struct Given<T: Declaration>(Vec<(&'static T, OsString)>);

pub type LearningFlags = Given<Setting>;

impl Declaration for Setting {
    fn flags() -> impl Iterator<Item = (&'static Self, Arg)> {
        Self::all().map(|setting| {
            let help =
                format!("{} [default: {}]", setting.help.trim_end_matches('.'), setting.default);
            let named = Arg::new(setting.name)
                .long(setting.name)
                .help(help)
                .help_heading(setting.heading)
                .hide_short_help(!setting.is_basic)
                .aliases(setting.aliases);
            let flag = match setting.form() {
                Form::Switch => switch(named),
                Form::Choice(names) => {
                    named.value_name("NAME").value_parser(PossibleValuesParser::new(names))
                }
                Form::Words => file(named),
                Form::Count => named.value_name("N"),
                _ => named.value_name("VALUE").allow_negative_numbers(true),
            };
            (setting, flag)
        })
    }
}

impl Declaration for Role {
    fn flags() -> impl Iterator<Item = (&'static Self, Arg)> {
        Self::all().iter().map(|role| {
            let named = Arg::new(role.name)
                .long(role.name)
                .help(role.help.trim_end_matches('.'))
                .help_heading("Data");
            let flag = match role.form {
                RoleForm::Column => named.value_name("COL"),
                RoleForm::Columns => named.value_name("A,B").action(ArgAction::Append),
                RoleForm::Value => named.value_name("VALUE").allow_negative_numbers(true),
                RoleForm::File => file(named).conflicts_with("label"),
                RoleForm::Switch => switch(named).hide_short_help(true),
            };
            (role, flag)
        })
    }
}

fn switch(flag: Arg) -> Arg {
    flag.action(ArgAction::Set).num_args(0).default_missing_value("1")
}

fn file(flag: Arg) -> Arg {
    flag.value_name("FILE").value_parser(value_parser!(PathBuf))
}

impl<T: Declaration> clap::Args for Given<T> {
    fn augment_args(command: Command) -> Command {
        command.args(T::flags().map(|(_, flag)| flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<T: Declaration> clap::FromArgMatches for Given<T> {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        let values = |(entry, flag): (&'static T, Arg)| {
            matches
                .get_raw(flag.get_id().as_str())
                .into_iter()
                .flatten()
                .map(move |value| (entry, value.to_owned()))
        };
        Ok(Self(T::flags().flat_map(values).collect()))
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
        let text = |(setting, value): &(&Setting, OsString)| match setting.form() == Form::Words
            && value != "none"
        {
            true => nrbm::read::text(value.as_ref()),
            false => Ok(value.to_string_lossy().into()),
        };
        let texts = self.0.iter().map(text).collect::<Result<Vec<String>>>()?;
        Recipe::of_settings(
            self.0.iter().zip(&texts).map(|((setting, _), text)| (setting.name, text.into())),
        )
    }

    /// Each setting that was given, with its value, in the order of the help.
    pub fn words(&self) -> Vec<String> {
        let word = |(setting, value): &(&Setting, OsString)| {
            format!("{} {}", setting.name, nrbm::base::file_name(&value.to_string_lossy()))
        };
        self.0.iter().map(word).collect()
    }
}

impl Given<Role> {
    pub fn roles(&self) -> Result<Roles> {
        let mut roles = Roles::default();
        self.0.iter().try_for_each(|(role, value)| roles.set(role.name, value)).map(|()| roles)
    }
}
