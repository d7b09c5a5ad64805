//! A data dictionary: written from the guesses, edited, and handed back.

use crate::spellings::{clean, with_column};

const TRAIN: &str = "--label y --hidden 10 --epochs 10";

#[test]
fn the_guesses_handed_back_change_nothing() {
    let sandbox = clean();
    sandbox.ok("inspect clean.csv --label y --dictionary guesses.csv");
    let start = "name,kind,unit,low,high,missing,direction,aliases,label,levels,measurable\nage,number,,,,,,,,,\n";
    assert!(sandbox.text("guesses.csv").starts_with(start));
    let model = sandbox.model(&format!("clean.csv {TRAIN} --columns guesses.csv"));
    assert_eq!(model, sandbox.read("clean.nrbm"));
}

#[test]
fn what_is_declared_beats_the_guesses_and_travels_with_the_model() {
    let sandbox = clean();
    let ages = |cells: [&'static str; 2]| {
        with_column(0, move |row, cell| cells.get(row % 25).unwrap_or(&cell).to_string())
    };
    sandbox.write("odd.csv", ages(["455", "-1"])).write("blank.csv", ages(["", ""]));
    sandbox.write(
        "columns.csv",
        "Name;Unit;Low;High;Missing;Aliases;Notes\nage;years;0;120,5;-1|NK;Alter;at admission\n",
    );
    let (_, warnings) =
        sandbox.both(&format!("train odd.csv {TRAIN} --columns columns.csv -o odd.nrbm"));
    assert!(warnings.contains("8 cell(s) such as `455` are outside the valid range"), "{warnings}");
    sandbox.ok(&format!("train blank.csv {TRAIN} -o blank.nrbm"));

    sandbox.write("renamed.csv", sandbox.text("odd.csv").replacen("age", "ALTER", 1));
    let found = sandbox.rows("predict odd.nrbm renamed.csv");
    let expected = sandbox.rows("predict blank.nrbm blank.csv");
    assert!(found.iter().zip(&expected).all(|(found, expected)| found[..3] == expected[..3]));
    assert_eq!([&found[0][3], &found[1][3]], ["invalid:age", "missing:age"]);

    sandbox.ok("inspect odd.nrbm --dictionary stored.csv");
    assert!(
        sandbox.text("stored.csv").contains("\nage,number,years,0,120.5,\"'-1;NK\",,Alter,,,no\n")
    );
    sandbox.ok(&format!("train odd.csv {TRAIN} --columns stored.csv -o again.nrbm"));
    assert_eq!(sandbox.rows("predict again.nrbm odd.csv"), found);
    // A dictionary also describes a file for a model that knew none of it.
    assert_eq!(sandbox.rows("predict blank.nrbm renamed.csv --columns columns.csv"), found);
}

#[test]
fn slips_in_a_dictionary_are_named() {
    let sandbox = clean();
    for (dictionary, phrase) in [
        ("name,kind\nsmokr,category\n", "did you mean `smoker`"),
        ("name,kind\nage,colour\n", "line 2: the kind of `age` is `colour`"),
        ("name,hihg\nage,9\n", "did you mean `high`"),
        ("name,low,high\nage,9,1\n", "swap them"),
        ("name,unit\nage,y\nage,d\n", "occurs twice"),
    ] {
        sandbox.write("columns.csv", dictionary);
        sandbox.refuses("train clean.csv --label y --columns columns.csv -o m.nrbm", 1, &[phrase]);
        sandbox.refuses("predict clean.nrbm clean.csv --columns columns.csv", 1, &[phrase]);
    }
}
