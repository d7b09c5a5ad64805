//! No damage to a valid file makes a reader panic or return an inconsistent result.

use super::*;

/// What damage may insert, with `|` between the pieces.
const INSERTS: &str = "\"|'|,|;|\t| |\n|\r|#|%|{|}|:|-|.|\\|é|\0|0|4294967296|1e999|(|=\"|\n\n|１";

fn mutate(original: &[u8], state: &mut u64) -> Vec<u8> {
    let mut below = |bound: usize| {
        *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (*state >> 33) as usize % bound
    };
    let (mut bytes, inserts) = (original.to_vec(), Vec::from_iter(INSERTS.split('|')));
    for _ in 0..=below(4) {
        let at = below(bytes.len() + 1);
        match below(8) {
            0 => bytes.truncate(at),
            1 | 2 if at < bytes.len() => bytes[at] ^= 1 << below(8),
            3 | 4 => drop(bytes.drain(at..bytes.len().min(at + 1 + below(6)))),
            _ => drop(bytes.splice(at..at, inserts[below(inserts.len())].bytes())),
        }
    }
    bytes
}

/// Whether the file was accepted.
pub(super) fn check(bytes: &[u8]) -> bool {
    check_with(bytes, &options(|o| o.transpose = true));
    check_with(bytes, &ReadOptions::default())
}

fn check_with(bytes: &[u8], options: &ReadOptions) -> bool {
    match read_bytes("data", bytes, options) {
        Ok(Input::Table(table)) => {
            let rows: Vec<u32> = (0..table.rows() as u32).collect();
            let all: Vec<usize> = (0..table.columns().len()).collect();
            assert!(!rows.is_empty() && !all.is_empty());
            assert_eq!(profile(&table, &rows).len(), all.len());
            let is_settled = all.iter().all(|&column| table.check_decimal_mark(column).is_ok());
            let (survey, is_matrix) = (table.survey(&all), table.to_matrix(&all).is_ok());
            // NaN is a blank and infinity is not, and the survey counts both as not finite.
            assert!(is_matrix == (is_settled && !survey.text) || survey.non_finite && !is_matrix);
        }
        Ok(Input::Matrix(Matrix { rows, columns, storage, .. })) => match storage {
            Storage::Bytes(values) => assert_eq!(values.len(), rows * columns),
            Storage::Floats(values) => {
                assert!(values.len() == rows * columns && values.iter().all(|v| v.is_finite()));
            }
            Storage::Lent(_) => unreachable!("a reader owns what it read"),
            Storage::Sparse { starts, indices, values } => {
                assert_eq!((starts.len(), starts[rows]), (rows + 1, values.len()));
                assert!(indices.iter().all(|&index| (index as usize) < columns));
            }
        },
        Err(error) => {
            assert!(error.to_string().starts_with("data"), "{error}");
            return false;
        }
    }
    true
}

#[test]
fn damaged_files_are_read_or_refused() {
    let csv = b"Title\n\nid,seen,x,dx\n1,2020-01-02 10:30,\"1,5\",V57\n2,01JAN2020,<0.1,\"a\nb\"\n";
    let arff = b"@relation r\n@attribute a real\n@attribute 'b' {x,'y'}\n@data\n1,x\n{0 2,1 y}\n";
    let originals = [
        csv.to_vec(),
        b"# a b\n1 2\n3.5 4\n".to_vec(),
        b"sep=;\n;0;1\n0;1.234,5;7%\n".to_vec(),
        b"a\tb\n\"1\"\t2\t3\n\"2\"\t\"x\t4\n".to_vec(),
        "\u{feff}a,b\n1,2\n".encode_utf16().flat_map(u16::to_le_bytes).collect(),
        arff.to_vec(),
        b"1 qid:1 1:2 5:0.5 # c\n-1 0:1\n".to_vec(),
        idx(0x0d, &[1, 1, 2], &[0; 8]),
        npy("<f2", "True", "(2, 2)", &[1; 8]),
        gzip(csv),
        zip(&[("a.csv", csv)]),
        b"id,BP,,y\n,high,low,\nId,How high?,How low?,Ill?\n1,2,3,0\n4,5,6,1\n".to_vec(),
        super::npz::csr(),
    ];
    let (mut state, mut accepted) = (1, 0);
    for original in &originals {
        assert!(check(original));
        accepted += (0..ROUNDS).filter(|_| check(&mutate(original, &mut state))).count();
    }
    assert!(accepted > ROUNDS, "the damage leaves too few files that reach the later stages");
}

#[test]
fn damaged_sheets_are_read_or_refused() {
    let mut state = 2;
    let mut damaged = || {
        let [rows, range] = [SHEET, "B4:C6"].map(|part| mutate(part.as_bytes(), &mut state));
        let range = String::from_utf8_lossy(&range);
        let ranges = ["A1:C1", "C3:C4", &range];
        xlsx(&String::from_utf8_lossy(&rows), &ranges[..2 + rows.len() % 2])
    };
    assert!((0..ROUNDS / 4).filter(|_| check(&damaged())).count() > 0);
}

const ROUNDS: usize = 600;
