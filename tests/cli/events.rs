//! `nrbm features` on the folder of a database.

use crate::sandbox::Sandbox;

#[test]
fn a_folder_stands_for_its_tables_and_none_is_overwritten() {
    let sandbox = Sandbox::new();
    std::fs::create_dir_all(sandbox.path("cdm/clinical")).unwrap();
    sandbox
        .write("cdm/person.csv", "person_id,gender_concept_id,year_of_birth\n1,8532,1960\n")
        .write(
            "cdm/clinical/visit_occurrence.csv",
            "person_id,visit_concept_id,visit_start_date,visit_end_date\n1,9201,2020-06-28,2020-07-01\n",
        )
        .write("cdm/clinical/condition_occurrence.csv", "person_id,condition_concept_id,condition_start_date\n01,5,2020-06-28\n")
        .write("cdm/clinical/visit_detail.csv", "person_id,visit_detail_concept_id,visit_detail_start_date\n")
        .write("cdm/cost.csv", "cost_id,cost_event_id,total_cost\n")
        .write("cdm/note.csv", "")
        .write("cdm/LICENSE.txt", "Free, to a point\nand no further\n");
    let (rows, account) =
        sandbox.both("features cdm --min-patients 1 --windows 0-3 --end 2022-01-01");
    assert_eq!(
        rows,
        "patient,date,age in years,sex=female,any admission [count 0-3m],condition_occurrence:5 [count 0-3m],\
         visit_occurrence:9201 [count 0-3m],follow_up_days,follow_up_end,readmitted_1m,readmitted_6m,readmitted_12m\n\
         1,2020-07-01,60,1,1,1,1,549,censored,0,0,0\n"
    );
    assert!(account.contains("left out `cost`,"), "{account}");
    sandbox.refuses("features cdm -o cdm/person.csv", 2, &["person.csv"]);
}
