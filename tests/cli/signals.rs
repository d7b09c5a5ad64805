//! Ctrl-C, SIGTERM and hang-ups. Each is sent once a file or a pipe shows where the job has got to.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use libc::{SIGCONT, SIGHUP, SIGINT, SIGSTOP, SIGTERM};

use crate::sandbox::{Sandbox, bars, idx, number, patients};

const ENDLESS: &str = "--epochs 1000000 --rate 0.1";

/// A running command, which is killed if its test fails.
struct Running(Child);

impl Running {
    #[allow(unsafe_code)]
    fn start(mut command: Command) -> Self {
        // Whatever started the tests may be ignoring these, and a child would inherit that.
        let usual = || {
            for signal in [SIGINT, SIGTERM, SIGHUP] {
                // SAFETY: restoring the default action involves no pointer and no handler.
                unsafe { libc::signal(signal, libc::SIG_DFL) };
            }
            Ok(())
        };
        // SAFETY: `signal` is async-signal-safe, and so may be called between `fork` and `exec`.
        unsafe { command.pre_exec(usual) };
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self(command.spawn().unwrap())
    }

    fn until(mut self, has_happened: impl Fn() -> bool) -> Self {
        while !has_happened() {
            assert_eq!(self.0.try_wait().unwrap(), None, "it ended too soon");
            std::thread::sleep(Duration::from_millis(2));
        }
        self
    }

    fn send(&self, signal: i32) -> &Self {
        let kill = format!("kill -{signal} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        self
    }

    /// Waits with every pipe still open, and returns the signal that ended it, and what it said.
    fn end(mut self) -> (Option<i32>, String) {
        let (_open, mut said) = (self.0.stdin.take(), String::new());
        let status = self.0.wait().unwrap();
        self.0.stderr.take().unwrap().read_to_string(&mut said).unwrap();
        (status.signal(), said)
    }

    fn ends_by(self, signal: i32) -> String {
        self.send(signal);
        let (ended_by, said) = self.end();
        assert_eq!(ended_by, Some(signal), "{said}");
        said
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn with_bars() -> Sandbox {
    Sandbox::with("x.idx", idx(&bars(3000, 6), 6))
}

fn make_pipe(sandbox: &Sandbox, name: &str) {
    assert!(Command::new("mkfifo").arg(sandbox.path(name)).status().unwrap().success());
}

/// An NRBM in training, which has written a checkpoint to `first`.
fn learning(sandbox: &Sandbox, flags: &str, first: &str) -> Running {
    let line = format!("train x.idx --hidden 20 {ENDLESS} --checkpoint-every 1 {flags}");
    Running::start(sandbox.command(&line)).until(|| sandbox.path(first).exists())
}

fn assert_resumes_exactly(sandbox: &Sandbox, name: &str, flags: &str) {
    let stopped = sandbox.json(&format!("inspect {name}"));
    let batches = 3000usize.div_ceil(number(&stopped["settings"]["batch"]) as usize);
    let epochs = number(&stopped["steps"]) as usize / batches + 2;
    let line = format!("x.idx {flags} --epochs {epochs} --rate 0.1");
    let resumed = sandbox.model(&format!("{line} --resume {name}"));
    assert!(resumed == sandbox.model(&format!("{line} --hidden 20")));
}

#[test]
fn each_signal_leaves_a_checkpoint_that_resumes_exactly() {
    for (signal, flags) in [(SIGINT, "--seed 1"), (SIGTERM, "--memory 16M"), (SIGHUP, "--seed 2")] {
        let sandbox = with_bars();
        let said = learning(&sandbox, &format!("{flags} -o m.nrbm"), "m.nrbm").ends_by(signal);
        assert!(said.contains("saved in m.nrbm; add --resume m.nrbm"), "{said}");
        assert_eq!(sandbox.names(), ["m.nrbm", "x.idx"]);
        assert_resumes_exactly(&sandbox, "m.nrbm", flags);
    }
}

#[test]
fn a_second_signal_loses_nothing() {
    let sandbox = with_bars();
    let running = learning(&sandbox, "-o m.nrbm", "m.nrbm");
    // While it is suspended, so that both come before it can save.
    running.send(SIGSTOP).send(SIGINT).send(SIGTERM).send(SIGCONT);
    let (signal, said) = running.end();
    assert!(matches!(signal, Some(SIGINT | SIGTERM)) && said.contains("saved in m.nrbm"), "{said}");
    assert_eq!(sandbox.names(), ["m.nrbm", "x.idx"]);
}

#[test]
fn an_earlier_model_stays_until_a_finished_one_replaces_it() {
    let sandbox = with_bars();
    let earlier = sandbox.model("x.idx --hidden 5 --epochs 1");
    let said = learning(&sandbox, "-o model.nrbm", "model.unfinished.nrbm").ends_by(SIGTERM);
    for phrase in ["checkpoints go to", "model.unfinished.nrbm, and model.nrbm is unchanged"] {
        assert!(said.contains(phrase), "{said}");
    }
    assert!(sandbox.read("model.nrbm") == earlier);
    assert_resumes_exactly(&sandbox, "model.unfinished.nrbm", "--seed 0");

    let names = sandbox.names();
    assert!(sandbox.model("x.idx --hidden 5 --epochs 3 --checkpoint-every 1") != earlier);
    assert_eq!(sandbox.names(), names);
}

#[test]
fn a_resumed_model_is_replaced_by_its_continuation() {
    let sandbox = with_bars();
    let earlier = sandbox.model("x.idx --hidden 20 --epochs 1");
    let running = learning(&sandbox, "--resume model.nrbm -o model.nrbm", "model.nrbm");
    running.until(|| sandbox.read("model.nrbm") != earlier).ends_by(SIGINT);
    assert_eq!(sandbox.names(), ["model.nrbm", "x.idx"]);
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let sandbox = Sandbox::new();
    make_pipe(&sandbox, "pipe");
    let running = Running::start(sandbox.after("trap '' HUP INT", "train pipe --epochs 1 -o m"));
    // Opening waits for the reader, which has set up its signals by then.
    let mut pipe = File::create(sandbox.path("pipe")).unwrap();
    running.send(SIGHUP).send(SIGINT);
    pipe.write_all(&idx(&bars(100, 6), 6)).unwrap();
    drop(pipe);
    assert_eq!(running.end(), (None, String::new()));
    assert_eq!(sandbox.json("inspect m")["training_rows"], 100);
}

#[test]
fn every_command_ends_while_it_waits_for_its_rows() {
    let sandbox = Sandbox::new();
    let earlier = sandbox.write("p.csv", patients(60, 1)).model("p.csv --label outcome --epochs 1");
    make_pipe(&sandbox, "pipe");
    let names = sandbox.write("out", &earlier).names();
    for line in [
        "train pipe",
        "train pipe --memory 16M",
        "evaluate pipe --label outcome",
        "stability pipe --label outcome",
        "dimension pipe",
        "predict model.nrbm pipe",
        "explain model.nrbm pipe --memory 16M",
    ] {
        let running = Running::start(sandbox.command(&format!("{line} -o out --force")));
        let mut pipe = File::create(sandbox.path("pipe")).unwrap();
        pipe.write_all(patients(60, 1).as_bytes()).unwrap();
        running.ends_by(SIGTERM);
        assert!(sandbox.read("out") == earlier && sandbox.names() == names, "{line}");
    }
}

/// Ctrl-C reaches a whole pipeline, so the rows also end early.
#[test]
fn rows_that_a_signal_cut_short_give_no_result() {
    let sandbox = Sandbox::new();
    sandbox.write("p.csv", patients(60, 1)).model("p.csv --label outcome --epochs 1");
    make_pipe(&sandbox, "pipe");
    for line in ["predict model.nrbm pipe -o out --force", "train pipe --epochs 1 -o out --force"] {
        let running = Running::start(sandbox.command(line));
        let mut pipe = File::create(sandbox.path("pipe")).unwrap();
        pipe.write_all(patients(20, 1).as_bytes()).unwrap();
        running.send(SIGSTOP).send(SIGINT);
        drop(pipe);
        running.send(SIGCONT);
        assert_eq!(running.end().0, Some(SIGINT));
        assert_eq!(sandbox.names(), ["model.nrbm", "p.csv", "pipe"]);
    }
}

#[test]
fn a_half_written_file_is_removed() {
    let sandbox = with_bars();
    sandbox.model("x.idx --hidden 20 --epochs 1");
    let names = sandbox.write("scores.csv", "earlier").names();
    // The estimate is made while the file is open, and this one is endless. The check of the output
    // also makes a file for a moment, but that is over before the rows are read.
    make_pipe(&sandbox, "pipe");
    let line = "score model.nrbm pipe --ais --steps 1000000000 -o scores.csv --force";
    let running = Running::start(sandbox.command(line));
    std::fs::write(sandbox.path("pipe"), sandbox.read("x.idx")).unwrap();
    std::fs::remove_file(sandbox.path("pipe")).unwrap();
    let said = running.until(|| sandbox.names() != names).ends_by(SIGINT);
    assert!(sandbox.names() == names && sandbox.read("scores.csv") == b"earlier", "{said}");
}

#[test]
fn a_pipe_that_nobody_reads_does_not_keep_it() {
    let sandbox = with_bars();
    sandbox.model("x.idx --hidden 100 --epochs 1");
    // Each of these writes much more than a pipe holds.
    for line in
        ["transform model.nrbm x.idx", "train x.idx --hidden 3000 --epochs 1 -o /dev/stdout"]
    {
        let mut running = Running::start(sandbox.command(line));
        running.0.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        running.ends_by(SIGTERM);
    }
}

/// These fits write nothing while they learn, so the signal waits for some work to have been done.
/// On a machine that leaves them no time to wind up, nothing is saved, and nothing must be claimed.
#[test]
#[cfg(target_os = "linux")]
fn a_fit_that_cannot_be_resumed_never_replaces_a_model() {
    let sandbox = Sandbox::new();
    let earlier =
        sandbox.write("p.csv", patients(300, 1)).model("p.csv --label outcome --epochs 1");
    for kind in ["classrbm", "nrbm+lasso"] {
        let line = format!("train p.csv --label outcome --model {kind} {ENDLESS} -o model.nrbm");
        let running = Running::start(sandbox.command(&line));
        let stat = format!("/proc/{}/stat", running.0.id());
        let user_ticks = || {
            let stat = std::fs::read_to_string(&stat).unwrap();
            stat.split(' ').nth(13).unwrap().parse::<u32>().unwrap()
        };
        let said = running.until(|| user_ticks() >= 30).ends_by(SIGTERM);
        assert!(sandbox.read("model.nrbm") == earlier && !said.contains("--resume"), "{said}");
        if said.contains("saved in model.unfinished.nrbm") {
            sandbox.ok("predict model.unfinished.nrbm p.csv");
            std::fs::remove_file(sandbox.path("model.unfinished.nrbm")).unwrap();
        }
        assert_eq!(sandbox.names(), ["model.nrbm", "p.csv"], "{said}");
    }
}

#[test]
fn an_evaluation_is_kept_when_its_last_fit_is_stopped() {
    let sandbox = Sandbox::with("p.csv", patients(100, 1));
    // With no reader, the model can never be written.
    make_pipe(&sandbox, "pipe");
    let line = "evaluate p.csv --label outcome --model lasso --repeats 1 --report r.html -o pipe";
    Running::start(sandbox.command(line)).until(|| sandbox.path("r.html").exists()).ends_by(SIGINT);
    assert_eq!(sandbox.names(), ["p.csv", "pipe", "r.html"]);
}
