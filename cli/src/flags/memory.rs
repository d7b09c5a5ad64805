//! The memory budget.

#[derive(clap::Args)]
pub struct MemoryFlag {
    /// Read the file in blocks, and stay within this much memory, such as 64M or 2G
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Machine")]
    pub memory: Option<usize>,
}

/// A bare number is refused, since it is likelier to mean megabytes than bytes.
fn size(text: &str) -> Result<usize, &'static str> {
    let size = nrbm::fit::Bytes::read(text).filter(|_| text.contains(['M', 'm', 'G', 'g']));
    size.map(|size| size.0).ok_or("give a size with its unit, such as 64M or 2G")
}

#[test]
fn sizes_need_a_unit() {
    let sizes = ["64M", "64 mb", "1.5G", "64MiB"].map(|text| size(text).unwrap());
    assert_eq!(sizes, [64_000_000, 64_000_000, 1_500_000_000, 64 << 20]);
    assert!(["64", "M", "-1G", "64X"].iter().all(|text| size(text).is_err()));
}
