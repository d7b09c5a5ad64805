//! The memory limit of a Linux control group, such as a container's.
//!
//! Under such a limit no request is refused. The process is killed when it uses too much, so it has
//! to watch its own use in order to end with a message.

use std::fs::read_to_string;
use std::path::Path;
use std::time::Duration;

/// The most that a job is taken to touch in a second.
const GROWTH: f64 = 8e9;
const SHORTEST_WAIT: f64 = 0.0005;

/// The bytes of memory and swap that the process's group and those above it allow, if that is less
/// than the machine has. `root` holds `proc` and `sys`.
pub fn limit(root: &Path) -> Option<usize> {
    let groups = read_to_string(root.join("proc/self/cgroup")).ok()?;
    // Version 2 lists no controller, and version 1 has a folder for each.
    let least = |controller: &str, file: &str| {
        let own = groups.lines().find_map(|line| {
            let (controllers, path) = line.split_once(':')?.1.split_once(":/")?;
            controllers.split(',').any(|name| name == controller).then_some(Path::new(path))
        });
        // A container may see only its own group, at the top, whatever its path is said to be.
        let top = root.join("sys/fs/cgroup").join(controller);
        let read = |group| read_to_string(top.join(group).join(file)).ok()?.trim().parse().ok();
        own.into_iter().flat_map(Path::ancestors).filter_map(read).min().unwrap_or(usize::MAX)
    };
    let machine = read_to_string(root.join("proc/meminfo")).ok()?;
    let memory = least("", "memory.max").min(least("memory", "memory.limit_in_bytes"));
    let swap = least("", "memory.swap.max").min(field(&machine, "SwapFree:")?);
    (memory < field(&machine, "MemTotal:")?)
        .then(|| (memory + swap).min(least("memory", "memory.memsw.limit_in_bytes")))
}

/// Returns `true` once the process is about to reach a limit, or `false` if its use cannot be read.
/// Pages of files do not count, since the system can take them back.
pub fn wait_until_near(limit: usize) -> bool {
    let most = limit.saturating_sub(limit / 64 + (limit / 4).min(8_000_000));
    let used = || {
        let status = read_to_string("/proc/self/status").ok()?;
        Some(field(&status, "RssAnon:")? + field(&status, "VmSwap:")?)
    };
    while let Some(used) = used() {
        let Some(left) = most.checked_sub(used) else { return true };
        std::thread::sleep(Duration::from_secs_f64((left as f64 / GROWTH).max(SHORTEST_WAIT)));
    }
    false
}

/// The bytes of a line such as `MemTotal:  8000 kB`.
fn field(text: &str, name: &str) -> Option<usize> {
    let value = text.lines().find_map(|line| line.strip_prefix(name))?;
    Some(value.trim_end_matches("kB").trim().parse::<usize>().ok()?.saturating_mul(1024))
}

#[test]
fn the_limit_is_the_least_on_the_way_up_with_the_swap_that_is_allowed() {
    let (unlimited, v1) = ("9223372036854771712", "5:cpu:/x\n4:hugetlb,memory:/docker/a\n0::/");
    for (groups, files, expected) in [
        ("0::/", &[("memory.max", "64000"), ("memory.swap.max", "0")][..], Some(64_000)),
        ("0::/a/b", &[("a/b/memory.max", "max"), ("a/memory.max", "5000")], Some(7048)),
        ("0::/a", &[("a/memory.max", "max"), ("other/memory.max", "5000")], None),
        (
            v1,
            &[
                ("memory/memory.limit_in_bytes", "5000"),
                ("memory/memory.memsw.limit_in_bytes", "6000"),
            ],
            Some(6000),
        ),
        (v1, &[("memory/docker/a/memory.limit_in_bytes", unlimited)], None),
    ] {
        let root = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, format!("{text}\n")).unwrap();
        };
        write("proc/self/cgroup", groups);
        write("proc/meminfo", "MemTotal:    1000 kB\nSwapFree:       2 kB");
        files.iter().for_each(|(name, text)| write(&format!("sys/fs/cgroup/{name}"), text));
        assert_eq!(limit(root.path()), expected, "{files:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn memory_counts_once_it_is_touched() {
    let watcher = std::thread::spawn(|| wait_until_near(100_000_000));
    let mut block = std::hint::black_box(vec![0_u8; 100_000_000]);
    std::thread::sleep(Duration::from_millis(50));
    assert!(!watcher.is_finished());
    std::hint::black_box(&mut block).fill(1);
    assert!(watcher.join().unwrap());
    drop(block);
}
