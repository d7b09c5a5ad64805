//! Inverting a small positive definite matrix.

/// Gauss-Jordan elimination in place. A positive definite matrix needs no pivoting.
/// Returns false if its rows are so nearly collinear that the result means nothing.
pub(crate) fn invert(matrix: &mut [f64], size: usize) -> bool {
    let diagonal = Vec::from_iter(matrix.iter().copied().step_by(size + 1));
    let mut is_sound = true;
    for (pivot, entry) in diagonal.into_iter().enumerate() {
        let mut lead = matrix[pivot * size..][..size].to_vec();
        let divisor = std::mem::replace(&mut lead[pivot], 1.0);
        is_sound &= divisor > 1e-11 * entry;
        lead.iter_mut().for_each(|value| *value /= divisor);
        for row in matrix.chunks_mut(size) {
            let factor = std::mem::take(&mut row[pivot]);
            row.iter_mut().zip(&lead).for_each(|(value, lead)| *value -= factor * lead);
        }
        matrix[pivot * size..][..size].copy_from_slice(&lead);
    }
    is_sound
}
