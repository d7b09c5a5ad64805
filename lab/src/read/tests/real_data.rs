//! Public data sets, as their publishers left them.

use super::*;
use crate::read::{label_file, read};
use crate::table::Kind;

fn open(file: &str) -> Table {
    match read(&data_path(file), &ReadOptions::default()).unwrap() {
        Input::Table(table) => table,
        Input::Matrix(_) => panic!("{file} was read as a matrix"),
    }
}

#[test]
#[ignore = "needs NRBM_DATA"]
fn tables_have_their_published_shapes() {
    for (file, rows, columns, header) in [
        ("medical/processed.cleveland.data", 303, 14, false),
        ("medical/processed.hungarian.data", 294, 14, false),
        ("medical/heart.csv", 597, 14, true),
        ("medical/pima-indians-diabetes.data", 768, 9, false),
        ("medical/pima.csv", 768, 9, true),
        ("medical/diabetes.arff", 768, 9, true),
        ("medical/Indian Liver Patient Dataset (ILPD).csv", 583, 11, false),
        ("medical/ilpd.csv", 583, 11, true),
        ("medical/sick.arff", 3772, 30, true),
        ("medical/breast-cancer.arff", 286, 10, true),
        ("medical/GBSG2.arff", 686, 10, true),
        ("medical/rotterdam.csv", 2982, 15, true),
        ("emr/hf_readmission_train.csv", 1362, 50, true),
        ("emr/hf_readmission_test.csv", 5301, 50, true),
        ("emr/heart_failure_clinical_records_dataset.csv", 299, 13, true),
        ("emr/synthea/patients.csv", 1462, 17, true),
        ("emr/synthea/encounters.csv", 20524, 7, true),
        ("emr/synthea/conditions.csv", 7040, 6, true),
        ("emr/synthea/procedures.csv", 10184, 7, true),
        ("emr/synthea/medications.csv", 6048, 8, true),
        ("highdim/alon_colon.csv.gz", 62, 2001, true),
        ("highdim/golub_leukemia.csv.gz", 72, 7130, true),
        ("text/bbc_news.tsv.gz", 2225, 2, false),
    ] {
        let table = open(file);
        let found = (table.rows(), table.columns().len(), table.has_header(), table.notes());
        assert_eq!(found, (rows, columns, header, &[][..]), "{file}");
    }
}

#[test]
#[ignore = "needs NRBM_DATA"]
fn the_diabetes_export_is_profiled() {
    let table = open("emr/dataset_diabetes.zip");
    assert_eq!((table.rows(), table.columns().len()), (101_766, 50));
    let profiles = profile(&table, &Vec::from_iter(0..101_766));
    for (name, kind) in [
        ("encounter_id", Kind::Id),
        ("patient_nbr", Kind::Id),
        ("examide", Kind::Ignore),
        ("admission_type_id", Kind::Category),
        ("A1Cresult", Kind::Category),
        ("diag_1", Kind::Codes),
        ("number_diagnoses", Kind::Number),
    ] {
        assert_eq!(profiles[table.find(name).unwrap()].kind, kind, "{name}");
    }
    assert_eq!(profiles[table.find("patient_nbr").unwrap()].distinct, 71_518);
}

#[test]
#[ignore = "needs NRBM_DATA"]
fn mnist_and_tdt2() {
    let open = |file| matrix(std::fs::read(data_path(file)).unwrap());
    let digits = open("mnist/t10k-images-idx3-ubyte.gz");
    assert!(matches!(digits.storage, Storage::Bytes(pixels) if pixels.len() == 10_000 * 784));
    let classes = label_file::labels(&data_path("mnist/t10k-labels-idx1-ubyte.gz")).unwrap();
    assert_eq!(classes.iter().filter(|label| *label == "1").count(), 1135);
    let news = open("text/tdt2_top30.svm.gz");
    assert_eq!((news.rows, news.columns), (9394, 36_771));
    assert!(matches!(news.storage, Storage::Sparse { values, .. } if values.len() == 1_224_135));
}
