//! The names that the user may have meant.

/// Comparing longer names letter by letter would take long, and find nothing.
const LONGEST_COMPARED: usize = 64;

/// Up to three of these names that a slip of the keys, or a shortening, could turn into the one wanted.
pub(crate) fn nearest<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let fold =
        |name: &str| name.trim().to_lowercase().chars().take(LONGEST_COMPARED).collect::<String>();
    let wanted = fold(wanted);
    let judge = |name| {
        let (own, slips) = (fold(name), (wanted.len() / 3).clamp(1, 3));
        let distance = strsim::osa_distance(&own, &wanted);
        let overlaps =
            wanted.len().min(own.len()) > 2 && (own.contains(&wanted) || wanted.contains(&own));
        (distance <= slips || overlaps).then_some((distance, name))
    };
    let mut near: Vec<(usize, &str)> = names.filter_map(judge).collect();
    near.sort_unstable();
    near.into_iter().take(3).map(|(_, name)| name).collect()
}
