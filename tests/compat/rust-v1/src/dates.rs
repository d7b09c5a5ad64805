// Generated from the released commit d116c99, and frozen. Never edit it: see lib.rs.

use std::fmt::Debug;
use std::str::FromStr;

use nrbm::dates::DateOrder;
use nrbm::{Error, Result};

use crate::Auto;

fn date_order(value: DateOrder) {
    implements!(DateOrder: Clone + Copy + Debug + Eq + FromStr<Err = Error> + PartialEq + Auto);
    match value {
        DateOrder::Dmy | DateOrder::Mdy | DateOrder::Ymd => {}
        _ => {}
    }
}

fn functions() {
    let _: fn(&str, Option<DateOrder>) -> Result<i32> = nrbm::dates::day;
}
