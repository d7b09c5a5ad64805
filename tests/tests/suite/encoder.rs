//! Raw values become the right inputs, with the right flags.

use nrbm_core::Error;
use nrbm_core::encode::Value::{Missing, Number, Text, Unreadable};
use nrbm_core::encode::{
    Categories, Coding, ColumnSpec, Encoder, Flags, Level, MatrixSpec, Numbers, Scaling, Value,
};
use nrbm_tests::pipelines::{COLUMNS, ROW, every_kind, table_encoder};

const NONE: Flags = Flags::NONE;
const MISSING: Flags = Flags::MISSING;
const UNSEEN: Flags = Flags::UNSEEN;
const OUTSIDE: Flags = Flags::OUT_OF_RANGE;

fn encode(encoder: &Encoder<'_>, row: &[Value<'_>]) -> Result<(Vec<f32>, Flags), Error> {
    let mut inputs = vec![f32::NAN; encoder.inputs()];
    encoder.encode(row.iter().copied(), &mut inputs).map(|flags| (inputs, flags))
}

#[track_caller]
fn check<const N: usize>(column: ColumnSpec<'_>, cases: &[(Value<'_>, [f32; N], Flags)]) {
    let mut storage = Vec::new();
    let encoder = table_encoder(&[column], &mut storage).unwrap();
    for (value, inputs, flags) in cases {
        assert_eq!(encode(&encoder, &[*value]), Ok((inputs.to_vec(), *flags)), "{value:?}");
    }
}

#[test]
fn ramps_rise_between_their_knots_and_flag_what_lies_outside() {
    check(
        COLUMNS[0],
        &[
            (Number(20.0), [0.0, 0.0, 0.0], NONE),
            (Number(25.0), [0.25, 0.0, 0.0], NONE),
            (Number(40f32.next_down().into()), [1.0 - 0.5f32.powi(18) / 20.0, 0.0, 0.0], NONE),
            (Number(40.0), [1.0, 0.0, 0.0], NONE),
            (Number(40f32.next_up().into()), [1.0, 0.5f32.powi(18) / 40.0, 0.0], NONE),
            (Number(80.0), [1.0, 1.0, 0.0], NONE),
            (Number(120.0), [1.0, 1.0, 0.0], OUTSIDE),
            (Number(1e300), [1.0, 1.0, 0.0], OUTSIDE),
            (Number(0.0), [0.0, 0.0, 0.0], OUTSIDE),
        ],
    );
}

#[test]
fn a_value_on_a_cut_point_is_in_the_upper_bin() {
    let (low, middle, high) = ([1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]);
    check(
        COLUMNS[1],
        &[
            (Number(6.1f32.next_down().into()), middle, NONE),
            (Number(6.1f32.into()), high, NONE),
            (Number(6.1f32.next_up().into()), high, NONE),
            // Text is parsed to `f64` and firmware passes `f32`. They must agree.
            (Number(6.1), high, NONE),
            (Number(f64::from(6.1f32).next_down()), high, NONE),
            (Number(0f32.next_down().into()), low, NONE),
            (Number(-0.0), middle, NONE),
            (Number(-2.0), low, OUTSIDE),
        ],
    );
}

#[test]
fn a_missing_number_reads_as_a_typical_one() {
    for value in [Missing, Number(f64::NAN), Text(""), Text(" ? "), Text("na")] {
        check(COLUMNS[0], &[(value, [1.0, 0.25, 1.0], MISSING)]);
        check(COLUMNS[1], &[(value, [0.0, 1.0, 0.0], MISSING)]);
    }
    check(COLUMNS[0], &[(Unreadable, [1.0, 0.25, 1.0], UNSEEN)]);
}

#[test]
fn an_unseen_category_is_never_read_as_a_seen_one() {
    check(
        COLUMNS[2],
        &[
            (Text("A"), [1.0, 0.0, 0.0, 0.0], NONE),
            (Text(" B "), [0.0, 1.0, 0.0, 0.0], NONE),
            (Value::Level(1), [0.0, 1.0, 0.0, 0.0], NONE),
            (Text("None"), [0.0, 0.0, 1.0, 0.0], NONE),
            (Text("Na"), [0.0, 0.0, 1.0, 0.0], NONE),
            (Text("rare"), [0.0; 4], NONE),
            (Text("C"), [0.0; 4], UNSEEN),
            (Text("a"), [1.0, 0.0, 0.0, 0.0], NONE),
            (Text("A+"), [0.0; 4], UNSEEN),
            (Text("A.0"), [0.0; 4], UNSEEN),
            (Text("A;B"), [0.0; 4], UNSEEN),
            (Number(0.0), [0.0; 4], UNSEEN),
            (Unreadable, [0.0; 4], UNSEEN),
            (Text("NA"), [0.0, 0.0, 0.0, 1.0], MISSING),
            (Number(f64::NAN), [0.0, 0.0, 0.0, 1.0], MISSING),
        ],
    );
}

#[test]
fn a_numeric_category_is_the_same_however_it_is_written() {
    let ones = [Text("1"), Text("1.0"), Text("1.00"), Number(1.0)];
    check(COLUMNS[3], &ones.map(|one| (one, [0.0, 1.0], NONE)));
    let others = [Text("1.5"), Text("10"), Number(2.0)];
    check(COLUMNS[3], &others.map(|other| (other, [0.0; 2], UNSEEN)));
    check(COLUMNS[3], &[(Number(-0.0), [1.0, 0.0], NONE), (Missing, [0.0; 2], MISSING)]);
}

fn numeric_level(name: &str, input: u32) -> Level<'_> {
    Level { name, number: name.parse().ok(), input: Some(input) }
}

fn coded<'a>(levels: &'a [Level<'a>], prefixes: &'a [Level<'a>]) -> ColumnSpec<'a> {
    let categories = Categories { levels, prefixes, prefix_length: 3, separator: None };
    ColumnSpec { name: "code", coding: Coding::Category(categories), missing_input: false }
}

#[test]
fn long_codes_that_share_an_f32_stay_apart() {
    let levels = [numeric_level("44054006", 0), numeric_level("44054007", 1)];
    check(
        coded(&levels, &[]),
        &[
            (Number(44_054_006.0), [1.0, 0.0], NONE),
            (Number(44_054_007.0), [0.0, 1.0], NONE),
            (Number(44_054_008.0), [0.0, 0.0], UNSEEN),
        ],
    );
}

#[test]
fn a_seen_code_sets_its_prefix_however_it_is_given() {
    let levels = [numeric_level("42", 0), numeric_level("4280", 1)];
    let prefixes = [numeric_level("42", 2), numeric_level("428", 3)];
    let column = coded(&levels, &prefixes);
    let long = [Text("4280"), Number(4280.0), Value::Level(1)];
    check(column, &long.map(|code| (code, [0.0, 1.0, 0.0, 1.0], NONE)));
    check(column, &[Text("42"), Text("42.0")].map(|code| (code, [1.0, 0.0, 1.0, 0.0], NONE)));
}

#[test]
fn a_cell_can_hold_several_codes_and_each_rolls_up() {
    check(
        COLUMNS[4],
        &[
            (Text("E11.9"), [1.0, 0.0, 1.0, 0.0, 0.0], NONE),
            (Value::Level(2), [0.0, 0.0, 0.0, 1.0, 0.0], NONE),
            (Text(" I50.1 ;;E11.9;I50.9; E11.9;"), [1.0, 1.0, 1.0, 1.0, 0.0], NONE),
            (Text("I50.4"), [0.0, 0.0, 0.0, 1.0, 0.0], UNSEEN),
            (Text("J18;E11.9"), [1.0, 0.0, 1.0, 0.0, 0.0], UNSEEN),
            (Text("Äö12"), [0.0, 0.0, 0.0, 0.0, 1.0], UNSEEN),
            (Text("I5"), [0.0; 5], UNSEEN),
            (Text("?"), [0.0; 5], MISSING),
        ],
    );
}

#[test]
fn words_outside_the_vocabulary_are_not_flagged() {
    check(
        COLUMNS[5],
        &[
            (Text("dry  cough cough"), [1.0, 0.0], NONE),
            (Text("na"), [0.0, 1.0], NONE),
            (Text(""), [0.0, 0.0], NONE),
            (Missing, [0.0, 0.0], MISSING),
        ],
    );
}

#[test]
fn a_saved_encoder_reads_whole_rows_and_names_a_refused_column() {
    let (_, file) = every_kind(2, 3).remove(0);
    let pipeline = file.pipeline();
    let encoder = pipeline.encoder();
    let (inputs, flags) = encode(encoder, &ROW).unwrap();
    let expected: [&[f32]; 6] = [
        &[1.0, 0.525, 0.0],
        &[0.0, 0.0, 1.0],
        &[0.0, 0.0, 0.0, 1.0],
        &[0.0, 1.0],
        &[0.0, 1.0, 1.0, 1.0, 0.0],
        &[1.0, 0.0],
    ];
    assert_eq!((inputs, flags.bits()), (expected.concat(), MISSING.bits() | UNSEEN.bits()));
    assert_eq!((encoder.find_column("codes"), encoder.find_column("A")), (Some(4), None));
    assert!(encoder.missing_tokens().iter().eq(["?", "NA"]));
    for (column, value) in [
        (0, Number(f64::INFINITY)),
        (1, Text("high")),
        (1, Value::Level(0)),
        (2, Value::Level(5)),
        (3, Number(f64::NEG_INFINITY)),
        (4, Value::Level(3)),
    ] {
        let mut row = ROW;
        row[column] = value;
        assert_eq!(encode(encoder, &row), Err(Error::Value { row: 0, column }), "{value:?}");
    }
    assert!(matches!(encode(encoder, &ROW[1..]), Err(Error::Size { .. })));
}

#[test]
fn matrices_are_scaled_and_their_columns_chosen() {
    let row = [51.0, 0.5, 1e9, -1.0].map(Number);
    for (scaling, ranges, expected) in [
        (Scaling::Unit, &[][..], [1.0, 0.5, 0.0]),
        (Scaling::Pixels, &[], [0.2, 0.5 / 255.0, 0.0]),
        (Scaling::Presence, &[], [1.0, 1.0, 0.0]),
        (Scaling::Range, &[[1.0, 101.0], [0.0, 0.0], [-2.0, 2.0]], [0.5, 0.0, 0.25]),
    ] {
        let mut spec = MatrixSpec::new(4, scaling);
        (spec.kept, spec.ranges) = (&[0, 1, 3], ranges);
        let mut storage = vec![0; Encoder::packed_matrix_len(&spec)];
        let encoder = Encoder::pack_matrix(&spec, &mut storage).unwrap();
        assert_eq!(encode(&encoder, &row), Ok((expected.to_vec(), OUTSIDE)), "{scaling:?}");
    }
}

#[test]
fn an_encoder_that_could_misread_is_refused() {
    let ramps = |knots, fill| ColumnSpec {
        coding: Coding::Ramps(Numbers { knots, range: [0.0, 2.0], fill }),
        ..COLUMNS[0]
    };
    let unsorted = [numeric_level("2", 0), numeric_level("1", 1)];
    let nul = ColumnSpec { name: "a\0b", ..COLUMNS[0] };
    for column in [
        ramps(&[1.0, 1.0], 1.0),
        ramps(&[0.0, f32::INFINITY], 1.0),
        ramps(&[0.0, 1.0], f32::NAN),
        coded(&unsorted, &[]),
        nul,
    ] {
        let refusal = table_encoder(&[column], &mut Vec::new()).err();
        assert!(matches!(refusal, Some(Error::Malformed(_))), "{column:?}");
    }
}
