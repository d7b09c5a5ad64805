//! Headers of more than one row.

use super::*;

const NAMES: &str = "age,drug,y\n";
const ROWS: &str = "61,heparin,1\n47,warfarin,0\n55,heparin,0\n70,warfarin,1\n";

#[test]
fn questions_labels_and_types_under_the_header_are_left_out() {
    let import = |quote: &str| {
        let cell = format!("\"{{{quote}ImportId{quote}: {quote}QID1{quote}}}\"");
        format!("{cell},{cell},{cell}\n")
    };
    let questions = "How old are you?,\"Which drug,\nif any?\",y\n";
    let long = format!("Age in years,{},Outcome\n", "Which drug? ".repeat(40));
    for headings in [
        format!("{questions}{}", import("\"\"")),
        format!("1,drug,y\n{}", import("'")),
        import("\"\""),
        questions.to_owned(),
        long,
        "Age at entry,Drug given,Outcome\ncontinuous,text,discrete\n".to_owned(),
        "Age at entry,Drug given,Outcome\nyears,,\n".to_owned(),
    ] {
        let found = table(format!("{NAMES}{headings}{ROWS}"));
        assert_eq!(shown(&found), shown(&table(format!("{NAMES}{ROWS}"))), "{headings}");
        assert_note(&found, "left out line 2");
    }
    let export = format!("{NAMES}{questions}{}61,heparin,1\n", import("\"\""));
    assert_eq!(shown(&table(export.repeat(2))), "age|drug|y / 61|heparin|1 / 61|heparin|1");
    assert_eq!(table_with(&export, |o| o.header = Some(false)).rows(), 4);
}

#[test]
fn a_survey_of_words_alone_loses_its_questions_too() {
    let answers = "Agree,No\nDisagree,Yes\n".repeat(3);
    assert_eq!(table(format!("Q1,Q2\nIs it good?,Do you smoke?\n{answers}")).rows(), 6);
    assert_eq!(table(format!("Q1,Q2\nNeutral,Maybe\n{answers}")).rows(), 7);
}

#[test]
fn a_first_row_with_stray_words_is_data() {
    for row in
        ["unknown,heparin,lost", "unknown,aspirin,unknown", "unknown,aspirin,1", "?,aspirin,?"]
    {
        assert_eq!(table(format!("{NAMES}{row}\n{ROWS}")).rows(), 5, "{row}");
    }
}

#[test]
fn two_tiers_name_the_columns_together() {
    let survey = table(
        "Respondent ID,Age,Symptoms,,,Rank,,Smoker\n\
         ,Open-Ended Response,Cough,Fever,Rash,1,2,Response\n\
         101,61,Cough,,Rash,a,b,Yes\n102,47,,Fever,,b,a,No\n",
    );
    assert_eq!(
        shown(&survey),
        "Respondent ID|Age|Symptoms - Cough|Symptoms - Fever|Symptoms - Rash|Rank - 1|Rank - 2|Smoker \
         / 101|61|Cough||Rash|a|b|Yes / 102|47||Fever||b|a|No"
    );
    let unkeyed = table("Signs,,Smoker\nCough,Rash,Response\nCough,,Yes\n,Rash,No\n");
    assert_eq!(shown(&unkeyed), "Signs - Cough|Signs - Rash|Smoker / Cough||Yes / |Rash|No");
    let rows = "1,2,3,4,5,0\n6,7,8,9,10,1\n";
    for (tiers, names) in [
        ("id,Pressure,,Blood,,y\n,high,low,sodium,urea,", "id|high|low|sodium|urea|y /"),
        ("id,Before,,After,,y\n,high,low,high,low,", "id|Before - high|Before - low|After - high|"),
        (",A,A,B,B,y\n,min,max,min,max,\nid,,,,,", "1|A - min|A - max|B - min|B - max|y / 1|"),
    ] {
        for title in ["", "Ward list\n\n"] {
            let found = table(format!("{title}{tiers}\n{rows}"));
            assert!(shown(&found).starts_with(names) && found.rows() == 2, "{}", shown(&found));
        }
    }
}
