use super::*;

fn of_class(rows: &[u32], labels: &[u32], class: u32) -> usize {
    rows.iter().filter(|&&row| labels[row as usize] == class).count()
}

fn share_a_patient(split: &Split, groups: &[u32]) -> bool {
    let seen: HashSet<u32> = split.train.iter().map(|&row| groups[row as usize]).collect();
    split.test.iter().any(|&row| seen.contains(&groups[row as usize]))
}

/// Synthetic labels and patients, with records of 1 to `longest` rows.
fn records(patients: u32, longest: usize, rate: f64, seed: u64) -> (Vec<u32>, Vec<u32>) {
    let mut random = Random::new(seed, 0);
    let mut rows = Vec::new();
    for patient in 0..patients {
        for _ in 0..=random.below(longest) {
            rows.push((u32::from(random.uniform() < rate), u32::MAX - patient * 7));
        }
    }
    random.shuffle(&mut rows);
    rows.into_iter().unzip()
}

#[test]
fn each_repeat_tests_every_row_once_with_classes_in_proportion() {
    let labels: Vec<u32> = [vec![0; 61], vec![5; 7], vec![2; 33]].concat();
    let splits = folds(&labels, None, 5, 2, 9).unwrap();
    for (repeat, pass) in splits.chunks(5).enumerate() {
        let mut tested: Vec<u32> = pass.iter().flat_map(|split| split.test.clone()).collect();
        tested.sort_unstable();
        assert_eq!(tested, (0..101).collect::<Vec<_>>());
        for split in pass {
            assert_eq!((split.repeat, split.train.len() + split.test.len()), (repeat, 101));
            assert!((20..=21).contains(&split.test.len()));
            for (class, least) in [(0, 12), (5, 1), (2, 6)] {
                assert!((least..=least + 1).contains(&of_class(&split.test, &labels, class)));
            }
        }
    }
    assert_ne!(splits[0].test, splits[5].test);
    assert_eq!(splits, folds(&labels, None, 5, 2, 9).unwrap());
    assert_ne!(splits, folds(&labels, None, 5, 2, 10).unwrap());
}

#[test]
fn seventy_thousand_patients_stay_whole_and_stratified() {
    let (labels, groups) = records(70_000, 2, 0.11, 1);
    let positives = labels.iter().sum::<u32>() as usize;
    for split in folds(&labels, Some(&groups), 5, 1, 0).unwrap() {
        assert!(!share_a_patient(&split, &groups));
        assert!(of_class(&split.test, &labels, 1).abs_diff(positives / 5) <= 2);
        assert!(split.test.len().abs_diff(labels.len() / 5) <= 4);
    }
}

#[test]
fn every_fold_of_a_small_cohort_has_both_classes() {
    let mut accepted = 0;
    for seed in 0..300 {
        let (labels, groups) = records(7, 6, 0.4, seed);
        let Ok(splits) = folds(&labels, Some(&groups), 5, 1, seed) else { continue };
        accepted += 1;
        for split in splits {
            assert!((0..2).all(|class| of_class(&split.test, &labels, class) > 0), "seed {seed}");
        }
    }
    assert!(accepted > 100);
}

#[test]
fn too_few_rows_or_patients_are_refused() {
    let labels = [0, 0, 0, 0, 1, 1, 1];
    let message = |groups, count| folds(&labels, groups, count, 1, 0).unwrap_err().to_string();
    assert!(message(None, 4).contains("3 rows, too few for 4 folds; use 3 folds"));
    assert!(message(Some(&[0, 1, 2, 3, 4, 4, 4]), 2).contains("1 patient, too few"));
    assert!(message(Some(&[0, 1]), 2).contains("one for each row"));
    assert!(message(None, 1).contains("at least 2 folds"));
    assert!(folds(&[], None, 2, 1, 0).is_err());
}

#[test]
fn a_bootstrap_draws_whole_patients() {
    let groups: Vec<u32> = (0..3000).map(|row| row % 1000).collect();
    let split = bootstrap(3000, Some(&groups), 1, 0).unwrap();
    let mut times = vec![0; 3000];
    split.train.iter().for_each(|&row| times[row as usize] += 1);
    assert_eq!(split.train.len(), 3000);
    assert!(times[..1000] == times[1000..2000] && times[..1000] == times[2000..]);
    assert!((1000..1200).contains(&split.test.len()), "about 1/e are never drawn");
    assert!(!share_a_patient(&split, &groups));
    assert_ne!(split.train, bootstrap(3000, Some(&groups), 1, 1).unwrap().train);
}

#[test]
fn a_patient_seen_before_the_cut_off_is_not_tested() {
    let (p, q) = (8, 3);
    let (split, counts) = temporal(&[5, 20, 10], Some(&[p, p, q]), 10).unwrap();
    assert_eq!((split.train, split.test), (vec![0], vec![2]));
    assert_eq!((counts.dropped_rows, counts.train_patients, counts.test_patients), (1, 1, 1));
    assert!(temporal(&[5, 20], Some(&[p, p]), 10).is_err());
    assert!(temporal(&[5, 20], None, 5).is_err());
    assert!(temporal(&[5, 20], None, 21).is_err());
}
