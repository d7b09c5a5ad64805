//! A folder to run the binary in, and synthetic files to give it.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;

pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder that holds one file.
    pub fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        let sandbox = Self::new();
        sandbox.write(name, content);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// Words are parted by spaces. `$DATA` stands for the folder of real data sets.
    pub fn command(&self, line: &str) -> Command {
        let word = |word: &str| word.strip_prefix("$DATA/").map_or_else(|| word.into(), real_data);
        let mut command = Command::new(env!("CARGO_BIN_EXE_nrbm"));
        command.args(line.split(' ').map(word));
        command.current_dir(self.0.path());
        command
    }

    /// As [`Sandbox::command`], from a shell that first runs `setup`, such as `ulimit -v 50000`.
    #[cfg(unix)]
    pub fn after(&self, setup: &str, line: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{setup}; exec \"$0\" {line}"), env!("CARGO_BIN_EXE_nrbm")]);
        shell.current_dir(self.0.path());
        shell
    }

    /// The names in the folder, hidden ones included, in order.
    pub fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Standard output and standard error of a command that must succeed.
    pub fn both(&self, line: &str) -> (String, String) {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        let stderr = String::from_utf8(stderr).unwrap();
        assert!(status.success(), "nrbm {line}: {status}: {stderr}");
        (String::from_utf8(stdout).unwrap(), stderr)
    }

    pub fn ok(&self, line: &str) -> String {
        self.both(line).0
    }

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --json"))).unwrap()
    }

    /// The results of the first model that a command measures.
    pub fn measures(&self, line: &str) -> Value {
        self.json(line)["models"][0].take()
    }

    /// The rows of a command's CSV output, without the header. No cell may hold a comma.
    pub fn rows(&self, line: &str) -> Vec<Vec<String>> {
        let cells =
            |row: &str| row.split(',').map(|cell| cell.trim_matches('"').to_owned()).collect();
        self.ok(line).lines().skip(1).map(cells).collect()
    }

    /// The probability of the second class for each row, given a model and a file.
    pub fn risks(&self, files: &str) -> Vec<f64> {
        self.rows(&format!("predict {files}")).iter().map(|row| row[2].parse().unwrap()).collect()
    }

    /// Standard error of a command that must fail.
    pub fn fails(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(!output.status.success(), "nrbm {line} succeeded");
        String::from_utf8(output.stderr).unwrap()
    }

    /// Asserts the exit status, that nothing was printed, and that the error mentions each phrase.
    pub fn refuses(&self, line: &str, status: i32, phrases: &[&str]) {
        let output = self.command(line).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "nrbm {line}: {stderr}");
        assert!(output.stdout.is_empty(), "nrbm {line} printed a result");
        assert!(phrases.iter().all(|phrase| stderr.contains(phrase)), "nrbm {line}: {stderr}");
    }

    /// The bytes of the model that `train` makes with these arguments.
    pub fn model(&self, arguments: &str) -> Vec<u8> {
        self.ok(&format!("train {arguments} -o model.nrbm"));
        self.read("model.nrbm")
    }
}

pub fn real_data(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("NRBM_DATA").expect("NRBM_DATA must be set")).join(name)
}

/// A file of `tests/compat`.
pub fn frozen(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../tests/compat/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// A table with the cells of each row changed. The header is row 0.
pub fn edited(table: &str, mut edit: impl FnMut(usize, &mut Vec<String>)) -> String {
    let line = |(row, line): (usize, &str)| {
        let mut cells = line.split(',').map(str::to_owned).collect();
        edit(row, &mut cells);
        cells.join(",") + "\n"
    };
    table.lines().enumerate().map(line).collect()
}

/// A table with each cell of one column changed, given its row.
pub fn changed(
    table: &str,
    column: usize,
    mut change: impl FnMut(usize, &str) -> String,
) -> String {
    edited(table, |row, cells| {
        if row > 0 {
            cells[column] = change(row, &cells[column]);
        }
    })
}

/// Seeded numbers in [0, 1).
pub fn uniform(seed: u64) -> impl FnMut() -> f64 {
    let mut state = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1;
    move || {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) as f64 / (1u64 << 53) as f64
    }
}

/// Square pictures, each the union of a few rows and columns.
pub fn bars(count: usize, side: usize) -> Vec<u8> {
    let mut random = uniform(1);
    let picture = |_| {
        let lit: Vec<bool> = (0..2 * side).map(|_| random() < 0.12).collect();
        (0..side * side)
            .map(move |at| if lit[at / side] || lit[side + at % side] { 255 } else { 0 })
    };
    (0..count).flat_map(picture).collect()
}

pub fn idx(pixels: &[u8], side: usize) -> Vec<u8> {
    let header =
        [0x803, pixels.len() / (side * side), side, side].map(|field| (field as u32).to_be_bytes());
    [header.as_flattened(), pixels].concat()
}

/// Synthetic patients aged 20 to 80 on wards A and B, whose risk rises with age and on ward B.
pub fn patients(count: usize, seed: u64) -> String {
    let (mut random, mut table) = (uniform(seed), "id,age,ward,chol,outcome\n".to_owned());
    for row in 0..count {
        let (age, on_b) = (20 + row * 7 % 61, random() < 0.4);
        let chol =
            if random() < 0.1 { String::new() } else { format!("{:.1}", 3.0 + 4.0 * random()) };
        let risk = 1.0 / (1.0 + ((60.0 - age as f64) / 8.0 - 1.5 * f64::from(on_b)).exp());
        let (ward, outcome) =
            (if on_b { "B" } else { "A" }, if random() < risk { "yes" } else { "no" });
        writeln!(table, "P{seed}x{row:05},{age},{ward},{chol},{outcome}").unwrap();
    }
    table
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}
