//! Counting the causes of some rows, from the eigenvalues of their inputs' correlations.
//!
//! An eigenvalue counts if it is above the largest of a control, in which each column is shuffled by
//! itself (Horn, 1965). That misses weak causes where many share few inputs. So the inputs are then
//! weighted by how little noise they have left, and a clear gap in the new eigenvalues settles the count.

use nrbm_core::Rows;

use crate::base::Random;
use crate::metrics::moments::Moments;
use crate::metrics::voting::dot_products;

/// Of wider rows, the inputs that vary most are taken.
const MOST_INPUTS: usize = 1000;
const SHUFFLES: usize = 2;
/// An eigenvalue must pass the control's by this factor.
const MARGIN: f32 = 1.05;
/// An input is taken to have at least this share of noise.
const LEAST_NOISE: f32 = 0.1;
/// A gap is clear if an eigenvalue is so many times the next.
const CLEAR_GAP: f32 = 1.3;
const ITERATIONS: usize = 20;

/// Up to the `most` that are looked for. Inputs of one of the `columns` are shuffled together.
pub(super) fn count(rows: &Rows<'_>, columns: &[usize], most: usize) -> usize {
    let (moments, height) = (Moments::of(rows), rows.len());
    let mut inputs =
        Vec::from_iter((0..rows.width()).filter(|&input| moments.spreads[input] > 0.0));
    inputs.sort_by(|&a, &b| moments.spreads[b].total_cmp(&moments.spreads[a]));
    inputs.truncate(MOST_INPUTS);
    let (width, mut row) = (inputs.len(), vec![0.0; rows.width()]);
    if width < 2 {
        return 0;
    }
    // One line for each input, with a mean of 0 and a length of 1.
    let mut lines = vec![0.0; width * height];
    for position in 0..height {
        rows.copy_row(position, &mut row);
        for (line, &input) in lines.chunks_exact_mut(height).zip(&inputs) {
            line[position] = ((f64::from(row[input]) - moments.means[input])
                / moments.spreads[input]
                / (height as f64).sqrt()) as f32;
        }
    }
    let (mut correlations, mut control, mut chance) = (Vec::new(), Vec::new(), 0f32);
    dot_products(&lines, &lines, height, &mut correlations);
    for shuffle in 0..SHUFFLES {
        for (line, &input) in lines.chunks_exact_mut(height).zip(&inputs) {
            Random::new(shuffle as u64, columns[input] as u64).shuffle(line);
        }
        dot_products(&lines, &lines, height, &mut control);
        chance = chance.max(MARGIN * leading(&control, width, 8, 4 * ITERATIONS)[0].0);
    }

    let components = leading(&correlations, width, most + 1, ITERATIONS);
    let above = components.iter().take_while(|own| own.0 > chance).count();
    if above == 0 || above > most {
        return above.min(most);
    }
    let shared = |input: usize| {
        components[..above].iter().map(|(value, vector)| value * vector[input].powi(2)).sum::<f32>()
    };
    let weights = Vec::from_iter(
        (0..width).map(|input| (1.0 - shared(input)).max(LEAST_NOISE).sqrt().recip()),
    );
    for (line, own) in correlations.chunks_exact_mut(width).zip(&weights) {
        line.iter_mut().zip(&weights).for_each(|(value, other)| *value *= own * other);
    }
    let values = Vec::from_iter(
        leading(&correlations, width, (3 * above + 8).min(most + 1), ITERATIONS)
            .iter()
            .map(|own| own.0.max(chance)),
    );
    let gaps = (1..)
        .zip(values.windows(2))
        .map(|(count, pair)| (count, pair[0] / pair[1]))
        .skip(above - above / 4 - 1);
    gaps.filter(|gap| gap.1 >= CLEAR_GAP)
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(above, |gap| gap.0)
}

/// The largest eigenvalues of a symmetric matrix, falling, with their vectors. It is orthogonal iteration.
fn leading(matrix: &[f32], width: usize, count: usize, iterations: usize) -> Vec<(f32, Vec<f32>)> {
    let mut random = Random::new(0, 0);
    let mut vectors =
        Vec::from_iter((0..count.min(width) * width).map(|_| random.uniform() as f32 - 0.5));
    let (mut images, mut values) = (Vec::new(), vec![0.0; count.min(width)]);
    for _ in 0..iterations {
        dot_products(&vectors, matrix, width, &mut images);
        // The shift keeps the vectors apart where the matrix has fewer dimensions than they.
        images.iter_mut().zip(&vectors).for_each(|(image, own)| *image += 0.1 * own);
        for (at, value) in values.iter_mut().enumerate() {
            let (earlier, own) = images[..(at + 1) * width].split_at_mut(at * width);
            for other in earlier.chunks_exact(width) {
                let shared = dot(own, other);
                own.iter_mut().zip(other).for_each(|(own, other)| *own -= shared * other);
            }
            let length = dot(own, own).sqrt().max(f32::MIN_POSITIVE);
            own.iter_mut().for_each(|own| *own /= length);
            *value = length - 0.1;
        }
        std::mem::swap(&mut vectors, &mut images);
    }
    let mut components =
        Vec::from_iter(values.into_iter().zip(vectors.chunks_exact(width).map(<[f32]>::to_vec)));
    components.sort_by(|a, b| b.0.total_cmp(&a.0));
    components
}

/// In sixteen interleaved sums, which the compiler can keep in registers.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((whole_a, rest_a), (whole_b, rest_b), mut sums) =
        (a.as_chunks::<16>(), b.as_chunks::<16>(), [0.0; 16]);
    for (a, b) in whole_a.iter().zip(whole_b) {
        (0..16).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum::<f32>() + rest_a.iter().zip(rest_b).map(|(a, b)| a * b).sum::<f32>()
}

#[test]
fn eigenvalues_are_those_of_a_known_matrix() {
    let found = leading(&[2.0, 1.0, 0.0, 1.0, 2.0, 0.0, 0.0, 0.0, 0.0], 3, 5, 30);
    assert!(found.iter().zip([3.0, 1.0, 0.0]).all(|(own, known)| (own.0 - known).abs() < 1e-4));
    assert!((found[0].1[0] * found[0].1[1] - 0.5).abs() < 1e-4);
}
