//! The memory budget.

#[derive(clap::Args)]
pub struct MemoryFlag {
    /// Read the file in blocks, and stay within this much memory, such as 64M or 2G
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Machine")]
    pub memory: Option<usize>,
}

/// `M` and `MB` are a million bytes, and `Mi` and `MiB` are 2^20.
fn size(text: &str) -> Result<usize, &'static str> {
    let text = text.to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = match unit.trim_end_matches('b') {
        "m" => 1e6,
        "g" => 1e9,
        "mi" => f64::from(1 << 20),
        "gi" => f64::from(1 << 30),
        _ => f64::NAN,
    };
    let bytes = number.trim().parse::<f64>().unwrap_or(f64::NAN) * unit;
    if bytes > 0.0 {
        Ok(bytes as usize)
    } else {
        Err("give a size with its unit, such as 64M or 2G")
    }
}

#[cfg(test)]
mod tests {
    use super::size;

    #[test]
    fn sizes_need_a_unit() {
        let sizes = ["64M", "64 mb", "1.5G", "64MiB"].map(|text| size(text).unwrap());
        assert_eq!(sizes, [64_000_000, 64_000_000, 1_500_000_000, 64 << 20]);
        assert!(["64", "M", "-1G", "64X"].iter().all(|text| size(text).is_err()));
    }
}
