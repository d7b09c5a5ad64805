//! Model files, whole and damaged. Offsets are those of `docs/format.md`.

use nrbm_core::{Annex, Error, Kernel, Model};
use nrbm_tests::fuzz::repaired;
use nrbm_tests::pipelines::{ROW, every_kind, with_mixture};
use nrbm_tests::reference::Machine;
use nrbm_tests::{Random, Stored, file_of, predict};

fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap())
}

fn set_word(bytes: &mut [u8], at: usize, value: u32) {
    bytes[at..at + 4].copy_from_slice(&value.to_le_bytes());
}

fn entries(bytes: &[u8]) -> Vec<usize> {
    (0..word(bytes, 20) as usize).map(|index| 32 + 16 * index).collect()
}

fn entry(bytes: &[u8], tag: &[u8; 4]) -> usize {
    entries(bytes).into_iter().find(|&at| bytes[at..].starts_with(tag)).unwrap()
}

fn section(bytes: &[u8], tag: &[u8; 4]) -> usize {
    word(bytes, entry(bytes, tag) + 8) as usize
}

fn sample() -> Vec<u8> {
    every_kind(2, 3)[0].1.bytes().to_vec()
}

fn refusal(file: &Stored) -> Option<Error> {
    Model::open(file.bytes()).err()
}

#[test]
fn every_kind_of_file_passes_its_self_test_and_is_rewritten_unchanged() {
    for (kind, file) in every_kind(3, 70) {
        let padded = Stored::new(&[file.bytes(), &[0xff; 99]].concat());
        let model = Model::open(padded.bytes()).unwrap();
        assert!([model.bytes(), file_of(model.pipeline()).bytes()] == [file.bytes(); 2], "{kind}");
        assert!(repaired(file.bytes().to_vec()).bytes() == file.bytes(), "{kind}");
        assert_eq!((model.version(), model.pipeline().notes()), (1, &b"notes"[..]));
        for kernel in Kernel::available() {
            let mut scratch = vec![f32::NAN; model.pipeline().file_scratch_len()];
            assert_eq!(model.self_test(kernel, &mut scratch), Ok(()));
        }
    }
}

#[test]
fn parameters_lie_where_the_specification_says() {
    let machine = Machine::random(5, 70, 3, 1.0, 1);
    let file = Stored::of_machine(&machine);
    let (bytes, start) = (file.bytes(), section(file.bytes(), b"CRBM"));
    assert!(bytes.starts_with(b"\x89NRBM\r\n\x1a") && word(bytes, 12) as usize == bytes.len());
    assert_eq!([0, 4, 8, 12].map(|at| word(bytes, start + at)), [5, 70, 3, 1f32.to_bits()]);
    let [hidden_bias, visible_bias, class_weights, class_bias] = [400, 480, 496, 736];
    for (position, at) in [
        (2 * 64 + 63, machine.w(2, 63)),
        (5 * 64 + 4 * 16 + 1, machine.w(4, 65)),
        (hidden_bias + 69, machine.b(69)),
        (visible_bias + 4, machine.a(4)),
        (class_weights + 3 * 64 + 2 * 16 + 5, machine.u(2, 69)),
        (class_bias + 2, machine.d(2)),
    ] {
        let stored = f32::from_bits(word(bytes, start + 64 + 4 * position));
        assert_eq!(f64::from(stored), machine.values[at]);
    }
}

#[test]
fn a_file_cut_anywhere_is_truncated() {
    let bytes = sample();
    for length in 1..bytes.len() {
        assert_eq!(refusal(&Stored::new(&bytes[..length])), Some(Error::Truncated), "{length}");
    }
    assert_eq!(refusal(&Stored::new(b"")), Some(Error::NotAModel));
    assert_eq!(refusal(&Stored::new(b"<!doctype html>")), Some(Error::NotAModel));
    let shifted = Stored::new(&[&[0], &bytes[..]].concat());
    assert_eq!(Model::open(&shifted.bytes()[1..]).err(), Some(Error::Misaligned));
}

#[test]
fn a_flipped_bit_anywhere_is_noticed() {
    let bytes = sample();
    for bit in (0..256).chain((256..8 * bytes.len()).step_by(7)) {
        let mut damaged = bytes.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        let expected = match bit / 8 {
            0..8 => Error::NotAModel,
            8..12 if word(&damaged, 8) > 1 => Error::FutureVersion,
            12..16 if word(&damaged, 12) as usize > bytes.len() => Error::Truncated,
            _ => Error::Checksum,
        };
        assert_eq!(refusal(&Stored::new(&damaged)), Some(expected), "bit {bit}");
    }
}

#[test]
fn only_what_a_later_release_marks_optional_is_skipped() {
    let bytes = sample();
    let notes = entry(&bytes, b"NOTE");
    let edited = |edits: &[(usize, u32)]| {
        let mut bytes = bytes.clone();
        edits.iter().for_each(|&(at, value)| set_word(&mut bytes, at, value));
        repaired(bytes)
    };
    let unknown = (notes, u32::from_le_bytes(*b"XTRA"));
    assert_eq!(refusal(&edited(&[(8, 2)])), Some(Error::FutureVersion));
    assert_eq!(refusal(&edited(&[unknown, (notes + 4, 1)])), Some(Error::FutureVersion));
    let optional = edited(&[unknown]);
    assert!(file_of(&optional.pipeline().with_notes(b"notes")).bytes() == bytes);
    assert_eq!(optional.pipeline().notes(), b"");

    let weights = section(&bytes, b"CRBM") + 64;
    let twice = (notes, u32::from_le_bytes(*b"MEAN"));
    let (padding, threshold) =
        ((weights + 4 * 3, 1f32.to_bits()), (section(&bytes, b"DECI") + 8, 2f32.to_bits()));
    for edit in [
        (8, 0),
        twice,
        (notes + 8, 4),
        (notes + 12, u32::MAX),
        (weights, f32::NAN.to_bits()),
        padding,
        threshold,
    ] {
        assert!(matches!(refusal(&edited(&[edit])), Some(Error::Malformed(_))), "{edit:?}");
    }

    let answer = section(&bytes, b"TEST") + 4 * ROW.len();
    let wrong = edited(&[(answer, word(&bytes, answer) ^ 1)]);
    let outcome = Model::open(wrong.bytes()).unwrap().self_test(Kernel::detect(), &mut [0.0; 99]);
    assert_eq!(outcome, Err(Error::SelfTest));
}

/// Changes a few words of the sections that have these `entries`.
fn mutate(original: &[u8], entries: &[usize], random: &mut Random) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..=random.below(3) {
        // Counts and offsets are in the table and near the start of a section, so favour those.
        let entry = entries[random.below(entries.len())];
        let (start, words) =
            (word(original, entry + 8) as usize, word(original, entry + 12) as usize / 4);
        let at = match random.below(8) {
            0 => [20, entry, entry + 4, entry + 8, entry + 12][random.below(5)],
            1 | 2 => start + 4 * random.below(words.min(20)),
            _ => start + 4 * random.below(words),
        };
        let old = word(&bytes, at);
        let new = match random.below(6) {
            0 => old ^ 1 << random.below(32),
            1 => old.wrapping_add(random.below(5) as u32).wrapping_sub(2),
            2 => [0, 1, 2, 3, 4, 64, 1 << 24, 1 << 31, u32::MAX][random.below(9)],
            3 => [1e12, -1e12, 1e-12, 2e-12, 1e37, -1e37, f32::MAX, f32::NAN][random.below(8)]
                .to_bits(),
            4 => word(original, 4 * random.below(original.len() / 4)),
            _ => random.bits() as u32,
        };
        set_word(&mut bytes, at, new);
    }
    bytes
}

fn mutants_are_refused_or_safe(kind: &str, file: &[u8], entries: &[usize]) {
    let rounds = std::env::var("NRBM_MUTATIONS").map_or(1000, |rounds| rounds.parse().unwrap());
    let mut opened = 0;
    for seed in 0..rounds {
        let mutant = mutate(file, entries, &mut Random::new(seed));
        let outcome = std::panic::catch_unwind(|| nrbm_tests::fuzz::model_file(&mutant));
        opened += u64::from(outcome.unwrap_or_else(|_| panic!("{kind}, seed {seed}")));
    }
    assert!((rounds / 10..rounds * 9 / 10).contains(&opened), "{kind}: {opened} opened");
}

#[test]
fn a_mutated_file_with_a_good_checksum_is_refused_or_safe_to_use() {
    let mixed = vec![("mixture", with_mixture(&every_kind(2, 3)[1].1))];
    for (kind, file) in [every_kind(2, 3), every_kind(3, 17), mixed].into_iter().flatten() {
        mutants_are_refused_or_safe(kind, file.bytes(), &entries(file.bytes()));
    }
}

/// Tests check every sum for overflow, so this also tries the proof that is made when a file is opened.
#[test]
fn damaged_integers_and_hazards_are_refused_or_safe_to_use() {
    let samples = ["integer", "integer-classes", "integer-net", "integer-hazards"]
        .map(|name| (name, b"INTS"));
    for (name, tag) in samples.into_iter().chain([("hazards", b"HAZD")]) {
        let file =
            std::fs::read(format!("{}/compat/sections/{name}.nrbm", env!("CARGO_MANIFEST_DIR")))
                .unwrap();
        mutants_are_refused_or_safe(name, &file, &[entry(&file, tag)]);
    }
}

#[test]
fn integers_whose_sum_could_overflow_are_refused() {
    let mut file = include_bytes!("../../compat/sections/integer.nrbm").to_vec();
    let first_bias = section(&file, b"INTS") + 64;
    // The bias alone is within the limit, and passes it only with the weights of some row.
    set_word(&mut file, first_bias, (1 << 30) - 1);
    let refusal = Model::open(repaired(file).bytes()).map(drop).unwrap_err();
    assert!(refusal.to_string().contains("overflow"), "{refusal}");
}

#[test]
fn a_card_is_read_in_place_and_one_cut_short_is_ignored() {
    let plain = Stored::new(&sample());
    let pipeline = plain.pipeline();
    let with = |card: &[u8]| {
        let annexes = [(Annex::Updates, &b"[]"[..]), (Annex::Card, card)];
        let mut bytes = vec![0; pipeline.annexed_len(&annexes).unwrap()];
        let scratch = &mut vec![0.0; pipeline.file_scratch_len()];
        pipeline.write_annexed(&annexes, Kernel::detect(), scratch, &mut bytes).unwrap();
        Stored::new(&bytes)
    };
    let file = with("Größe\0v2\0\0adults\0\0me\0".as_bytes());
    let (model, plain) = (Model::open(file.bytes()).unwrap(), Model::open(plain.bytes()).unwrap());
    assert_eq!(model.card().unwrap().texts(), ["Größe", "v2", "", "adults", "", "me"]);
    assert_eq!([Annex::Updates, Annex::Summary].map(|annex| model.annex(annex)), [&b"[]"[..], &[]]);
    assert!(plain.card().is_none() && plain.identity() != model.identity());
    for broken in [&b"name\0v2\0"[..], b"\xff\0\0\0\0\0\0"] {
        assert!(Model::open(with(broken).bytes()).unwrap().card().is_none());
    }
}

#[test]
fn recalibration_is_a_straight_line_in_the_log_odds() {
    for (kind, file) in every_kind(2, 5) {
        let trained = file.pipeline();
        let Some((classifier, mut decision)) = trained.classifier().zip(trained.decision()) else {
            assert!(trained.recalibrated(1.0, 0.0, &mut []).is_err());
            continue;
        };
        let log_odds = |pipeline: &nrbm_core::Pipeline<'_>| {
            let inputs = vec![0.25; pipeline.encoder().inputs()];
            predict(pipeline, Kernel::detect(), &inputs).0.log_odds
        };
        for positive in 0..2 {
            decision.positive = positive;
            let stages = Some((classifier, decision));
            let old =
                nrbm_core::Pipeline::new(*trained.encoder(), trained.representation(), stages);
            let (old, mut storage) = (old.unwrap(), vec![0.0; trained.recalibrated_len()]);
            assert!(old.recalibrated(-0.5, 0.0, &mut storage).is_err());
            let new = old.recalibrated(0.6, -0.8, &mut storage).unwrap();
            assert!((log_odds(&new) - (0.6 * log_odds(&old) - 0.8)).abs() < 1e-4, "{kind}");
        }
    }
}
