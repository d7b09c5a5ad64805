// Generated from the released commit d116c99, and frozen. Never edit it: see lib.rs.

use std::fmt::Debug;
use std::ops::{BitOrAssign, Range};

use nrbm_core::Result;
use nrbm_core::encode::{
    Categories, Coding, Column, ColumnKind, ColumnSpec, Encoder, Flags, Level, MatrixSpec, Names,
    Numbers, Scaling, Value,
};

use crate::Auto;

fn categories<'a>(value: Categories<'a>) {
    implements!(Categories<'a>: Clone + Copy + Debug + Auto);
    let Categories { levels, prefixes, prefix_length, separator } = value;
    let _: &'a [Level<'a>] = levels;
    let _: &'a [Level<'a>] = prefixes;
    let _: u32 = prefix_length;
    let _: Option<char> = separator;
    let _ = Categories { levels, prefixes, prefix_length, separator };
    let _: fn(Categories<'static>) -> Categories<'a> = |longer| longer;
}

fn coding<'a>(value: Coding<'a>) {
    implements!(Coding<'a>: Clone + Copy + Debug + Auto);
    match value {
        Coding::Ramps(_) | Coding::Bins(_) | Coding::Category(_) | Coding::Words(_) => {}
        _ => {}
    }
    let _: fn(Numbers<'a>) -> Coding<'a> = Coding::Ramps;
    let _: fn(Numbers<'a>) -> Coding<'a> = Coding::Bins;
    let _: fn(Categories<'a>) -> Coding<'a> = Coding::Category;
    let _: fn(&'a [Level<'a>]) -> Coding<'a> = Coding::Words;
    let _: fn(Coding<'static>) -> Coding<'a> = |longer| longer;
}

fn column<'a>() {
    implements!(Column<'a>: Clone + Copy + Debug + Auto);
    let _: fn(Column<'static>) -> Column<'a> = |longer| longer;
    let _: fn(&Column<'a>) -> Option<&'a str> = Column::name;
    let _: fn(&Column<'a>) -> ColumnKind = Column::kind;
    let _: fn(&Column<'a>) -> Range<usize> = Column::inputs;
    let _: fn(&Column<'a>) -> Option<usize> = Column::missing_input;
    let _: fn(&Column<'a>) -> Option<[f32; 2]> = Column::range;
    let _: fn(&Column<'a>) -> &'a [f32] = Column::knots;
    let _: fn(&Column<'a>) -> Names<'a> = Column::levels;
    let _: fn(&Column<'a>) -> Names<'a> = Column::prefixes;
    let _: fn(&Column<'a>, usize) -> Option<usize> = Column::level_input;
    let _: fn(&Column<'a>) -> bool = Column::has_numeric_levels;
    let _: fn(&Column<'a>) -> Option<char> = Column::separator;
    let _: fn(&Column<'a>, &str) -> Option<usize> = Column::find_level;
    let _: fn(&Column<'a>, u32) -> Value<'static> = Column::synthetic_value;
    let _: fn(&str, usize) -> &str = Column::prefix_of;
}

fn column_encode<'a>(
    this: &Column<'a>,
    value: Value<'_>,
    set: impl FnMut(usize, f32),
) -> Result<Flags> {
    Column::encode(this, value, set)
}

fn column_kind(value: ColumnKind) {
    implements!(ColumnKind: Clone + Copy + Debug + Eq + PartialEq + Auto);
    match value {
        ColumnKind::Ramps | ColumnKind::Bins | ColumnKind::Category | ColumnKind::Words => {}
        _ => {}
    }
}

fn column_spec<'a>(value: ColumnSpec<'a>) {
    implements!(ColumnSpec<'a>: Clone + Copy + Debug + Auto);
    let ColumnSpec { name, coding, missing_input } = value;
    let _: &'a str = name;
    let _: Coding<'a> = coding;
    let _: bool = missing_input;
    let _ = ColumnSpec { name, coding, missing_input };
    let _: fn(ColumnSpec<'static>) -> ColumnSpec<'a> = |longer| longer;
}

fn encoder<'a>() {
    implements!(Encoder<'a>: Clone + Copy + Debug + Auto);
    let _: fn(Encoder<'static>) -> Encoder<'a> = |longer| longer;
    let _: fn(&[ColumnSpec<'_>], &[&str]) -> usize = Encoder::packed_table_len;
    let _: fn(&[ColumnSpec<'_>], &[&str], &'a mut [u32]) -> Result<Encoder<'a>> =
        Encoder::pack_table;
    let _: fn(&MatrixSpec<'_>) -> usize = Encoder::packed_matrix_len;
    let _: fn(&MatrixSpec<'_>, &'a mut [u32]) -> Result<Encoder<'a>> = Encoder::pack_matrix;
    let _: fn(usize) -> Result<Encoder<'a>> = Encoder::unit;
    let _: fn(&Encoder<'a>) -> usize = Encoder::columns;
    let _: fn(&Encoder<'a>) -> usize = Encoder::inputs;
    let _: fn(&Encoder<'a>) -> Option<Scaling> = Encoder::scaling;
    let _: fn(&Encoder<'a>) -> Option<(usize, usize)> = Encoder::image;
    let _: fn(&Encoder<'a>) -> bool = Encoder::has_names;
    let _: fn(&Encoder<'a>) -> Names<'a> = Encoder::missing_tokens;
    let _: for<'s> fn(&'s Encoder<'a>, usize) -> Option<Column<'s>> = Encoder::column;
    let _: fn(&Encoder<'a>, &str) -> Option<usize> = Encoder::find_column;
}

fn encoder_encode<'a, 'v>(
    this: &Encoder<'a>,
    values: impl ExactSizeIterator<Item = Value<'v>>,
    inputs: &mut [f32],
) -> Result<Flags> {
    Encoder::encode(this, values, inputs)
}

fn flags() {
    implements!(Flags: BitOrAssign + Clone + Copy + Debug + Default + Eq + PartialEq + Auto);
    let _: Flags = Flags::NONE;
    let _: Flags = Flags::MISSING;
    let _: Flags = Flags::UNSEEN;
    let _: Flags = Flags::OUT_OF_RANGE;
    let _: fn(Flags, Flags) -> bool = Flags::contains;
    let _: fn(Flags) -> u32 = Flags::bits;
}

fn level<'a>(value: Level<'a>) {
    implements!(Level<'a>: Clone + Copy + Debug + Auto);
    let Level { name, number, input } = value;
    let _: &'a str = name;
    let _: Option<f32> = number;
    let _: Option<u32> = input;
    let _ = Level { name, number, input };
    let _: fn(Level<'static>) -> Level<'a> = |longer| longer;
}

fn matrix_spec<'a>(value: MatrixSpec<'a>) {
    implements!(MatrixSpec<'a>: Clone + Copy + Debug + Auto);
    let MatrixSpec { columns, scaling, kept, ranges, names, image, .. } = value;
    let _: usize = columns;
    let _: Scaling = scaling;
    let _: &'a [u32] = kept;
    let _: &'a [[f32; 2]] = ranges;
    let _: &'a [&'a str] = names;
    let _: Option<(usize, usize)> = image;
    let _: fn(MatrixSpec<'static>) -> MatrixSpec<'a> = |longer| longer;
    let _: fn(usize, Scaling) -> MatrixSpec<'a> = MatrixSpec::new;
}

fn names<'a>() {
    implements!(Names<'a>: Clone + Copy + Debug + Default + Auto);
    let _: fn(Names<'static>) -> Names<'a> = |longer| longer;
    let _: fn(&Names<'a>) -> usize = Names::len;
    let _: fn(&Names<'a>) -> bool = Names::is_empty;
    let _: fn(&Names<'a>, usize) -> Option<&'a str> = Names::get;
}

fn names_packed_len<'n>(names: impl Iterator<Item = &'n str>) -> usize {
    Names::packed_len(names)
}

fn names_pack<'a, 'n>(
    names: impl Iterator<Item = &'n str> + Clone,
    storage: &'a mut [u32],
) -> Result<Names<'a>> {
    Names::pack(names, storage)
}

fn names_iter<'a>(
    this: &Names<'a>,
) -> impl ExactSizeIterator<Item = &'a str> + Clone + Send + Sync + use<'a> {
    Names::iter(this)
}

fn numbers<'a>(value: Numbers<'a>) {
    implements!(Numbers<'a>: Clone + Copy + Debug + Auto);
    let Numbers { knots, range, fill } = value;
    let _: &'a [f32] = knots;
    let _: [f32; 2] = range;
    let _: f32 = fill;
    let _ = Numbers { knots, range, fill };
    let _: fn(Numbers<'static>) -> Numbers<'a> = |longer| longer;
}

fn scaling(value: Scaling) {
    implements!(Scaling: Clone + Copy + Debug + Eq + PartialEq + Auto);
    match value {
        Scaling::Unit | Scaling::Pixels | Scaling::Range | Scaling::Presence => {}
        _ => {}
    }
    const _: () = assert!(Scaling::Unit as isize == 1);
    const _: () = assert!(Scaling::Pixels as isize == 2);
    const _: () = assert!(Scaling::Range as isize == 3);
    const _: () = assert!(Scaling::Presence as isize == 4);
}

fn value<'a>(value: Value<'a>) {
    implements!(Value<'a>: Clone + Copy + Debug + PartialEq + Auto);
    match value {
        Value::Missing
        | Value::Number(_)
        | Value::Text(_)
        | Value::Level(_)
        | Value::Unreadable => {}
        _ => {}
    }
    let _: fn(f64) -> Value<'a> = Value::Number;
    let _: fn(&'a str) -> Value<'a> = Value::Text;
    let _: fn(usize) -> Value<'a> = Value::Level;
    let _: fn(Value<'static>) -> Value<'a> = |longer| longer;
}

fn functions() {
    let _: fn(f64) -> f32 = nrbm_core::encode::narrow;
    let _: fn(f64) -> f32 = nrbm::core::encode::narrow;
}
