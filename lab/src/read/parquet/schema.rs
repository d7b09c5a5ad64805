//! What Arrow, pandas and Spark record in a file's footer, of types that Parquet itself lacks.

use std::collections::HashMap;

use base64::Engine;
use parquet::file::metadata::FileMetaData;
use polars_arrow_format::ipc::planus::ReadAsRoot;
use polars_arrow_format::ipc::{FieldRef, MessageHeaderRef, MessageRef, TimeUnit, TypeRef};
use serde_json::Value;

use super::damage::damaged;
use crate::base::Result;
use crate::read::decode::composed;

/// A twelfth of 365.25 days, in nanoseconds.
pub(super) const MONTH: i64 = 2_629_800 * 1_000_000_000;

type Fallible<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Structs are followed this deep. A damaged schema could hold itself.
const DEEPEST: usize = 16;

/// What is recorded of one column.
#[derive(Clone, Default)]
pub(super) struct Recorded {
    /// For a length of time, the nanoseconds in a tick.
    pub tick: Option<i64>,
    pub zone: Option<String>,
    /// For one of pandas' periods, its frequency, such as `M` or `Q-DEC`.
    pub period: Option<String>,
    pub is_categorical: bool,
    pub is_index: bool,
}

/// A named index that counts, which pandas records in place of its values.
pub(super) struct Counter {
    pub name: String,
    pub start: i64,
    pub step: i64,
}

#[derive(Default)]
pub(super) struct Schema {
    /// By name. A struct's field has its parent's name and a dot in front.
    pub columns: HashMap<String, Recorded>,
    pub counter: Option<Counter>,
}

impl Schema {
    pub fn of(file: &FileMetaData) -> Result<Self> {
        let mut schema = Self::default();
        for entry in file.key_value_metadata().into_iter().flatten() {
            let text = entry.value.as_deref().unwrap_or_default();
            let json = || serde_json::from_str(text).unwrap_or(Value::Null);
            match &*entry.key {
                "ARROW:schema" => schema.add_arrow(text).map_err(damaged)?,
                "pandas" => schema.add_pandas(&json(), file.num_rows()),
                "org.apache.spark.sql.parquet.row.metadata" => schema.add_spark(&json()),
                _ => {}
            }
        }
        Ok(schema)
    }

    fn column(&mut self, name: &str) -> &mut Recorded {
        self.columns.entry(composed(name)).or_default()
    }

    fn add_arrow(&mut self, text: &str) -> Fallible<()> {
        let bytes = base64::engine::general_purpose::STANDARD.decode(text)?;
        // A marker and a length come first. The oldest writers have no marker.
        let message = bytes.strip_prefix(&[0xff; 4]).unwrap_or(&bytes).get(4..).unwrap_or_default();
        let Some(MessageHeaderRef::Schema(schema)) = MessageRef::read_as_root(message)?.header()?
        else {
            return Err("its Arrow schema is another message".into());
        };
        // Every field takes some bytes, unless damage makes it its own child.
        let mut fields_left = message.len();
        let mut pending = Vec::from_iter(schema.fields()?.map(|fields| (fields, String::new(), 0)));
        while let Some((fields, parent, depth)) = pending.pop() {
            for field in fields {
                fields_left = fields_left.checked_sub(1).ok_or("its Arrow schema has no end")?;
                let field = field?;
                let name = format!("{parent}{}", field.name()?.unwrap_or_default());
                // A type that is newer than this reader says no more than Parquet's own.
                if let Ok(Some(TypeRef::Struct(_))) = field.type_() {
                    let children = field.children()?.filter(|_| depth < DEEPEST);
                    pending.extend(children.map(|children| (children, name + ".", depth + 1)));
                } else {
                    self.add_field(&name, field)?;
                }
            }
        }
        Ok(())
    }

    fn add_field(&mut self, name: &str, field: FieldRef<'_>) -> Fallible<()> {
        let column = self.column(name);
        column.is_categorical |= field.dictionary()?.is_some();
        match field.type_() {
            Ok(Some(TypeRef::Duration(duration))) => {
                column.tick = Some(match duration.unit()? {
                    TimeUnit::Second => 1_000_000_000,
                    TimeUnit::Millisecond => 1_000_000,
                    TimeUnit::Microsecond => 1_000,
                    TimeUnit::Nanosecond => 1,
                });
            }
            Ok(Some(TypeRef::Timestamp(time))) => {
                column.zone = time.timezone()?.map(str::to_owned).or(column.zone.take());
            }
            _ => {}
        }
        for entry in field.custom_metadata()?.into_iter().flatten() {
            let about: Option<Value> =
                entry?.value()?.and_then(|text| serde_json::from_str(text).ok());
            let frequency = about.as_ref().and_then(|about| about["freq"].as_str());
            column.period = frequency.map(str::to_owned).or(column.period.take());
        }
        Ok(())
    }

    fn add_pandas(&mut self, about: &Value, rows: i64) {
        for entry in about["columns"].as_array().into_iter().flatten() {
            let Some(name) = entry["field_name"].as_str().or(entry["name"].as_str()) else {
                continue;
            };
            let column = self.column(name);
            column.is_categorical |= entry["pandas_type"] == "categorical";
            // fastparquet records no Arrow schema, and stores a length of time as a time of day.
            if entry["numpy_type"].as_str().is_some_and(|own| own.starts_with("timedelta64")) {
                column.tick = column.tick.or(Some(1_000));
            }
            let zone = entry["metadata"]["timezone"].as_str();
            column.zone = column.zone.take().or(zone.map(str::to_owned));
        }
        for index in about["index_columns"].as_array().into_iter().flatten() {
            if let Some(name) = index.as_str() {
                self.column(name).is_index = true;
            }
            let counter = || {
                let [start, stop, step] = ["start", "stop", "step"].map(|key| index[key].as_i64());
                let (start, step, name) = (start?, step?, composed(index["name"].as_str()?));
                // A part of a larger table may still record the whole one's index.
                let past = start.checked_add(step.checked_mul(rows)?)?.abs_diff(stop?);
                (past < step.unsigned_abs()).then_some(Counter { name, start, step })
            };
            self.counter = counter().or(self.counter.take());
        }
    }

    fn add_spark(&mut self, about: &Value) {
        for field in about["fields"].as_array().into_iter().flatten() {
            let unit = field["type"].as_str().and_then(|own| own.strip_prefix("interval "));
            if let Some((name, unit)) = field["name"].as_str().zip(unit) {
                let is_months = unit.starts_with("year") || unit.starts_with("month");
                self.column(name).tick = Some(if is_months { MONTH } else { 1_000 });
            }
        }
    }
}
