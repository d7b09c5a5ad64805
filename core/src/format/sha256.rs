//! SHA-256, as FIPS 180-4 defines it, written for size rather than speed.

/// The first 32 bits of the fractions of the `degree`th roots of the first primes.
const fn root_fractions<const COUNT: usize>(degree: u32) -> [u32; COUNT] {
    let (mut fractions, mut found, mut candidate) = ([0; COUNT], 0, 2_u128);
    while found < COUNT {
        let mut divisor = 2;
        while candidate % divisor != 0 {
            divisor += 1;
        }
        if divisor == candidate {
            let (mut root, mut bit) = (0_u128, 1 << 36);
            while bit != 0 {
                if (root | bit).pow(degree) <= candidate << (32 * degree) {
                    root |= bit;
                }
                bit >>= 1;
            }
            fractions[found] = root as u32;
            found += 1;
        }
        candidate += 1;
    }
    fractions
}

const START: [u32; 8] = root_fractions(2);
static ROUND_CONSTANTS: [u32; 64] = root_fractions(3);

pub(super) fn digest(bytes: &[u8]) -> [u8; 32] {
    let (blocks, rest) = bytes.as_chunks();
    let mut tail = [0; 128];
    let tail = &mut tail[..(rest.len() + 9).next_multiple_of(64)];
    tail[..rest.len()].copy_from_slice(rest);
    tail[rest.len()] = 0x80;
    if let Some(length) = tail.last_chunk_mut() {
        *length = (8 * bytes.len() as u64).to_be_bytes();
    }
    let state = blocks.iter().chain(tail.as_chunks().0).fold(START, compress);
    core::array::from_fn(|byte| state[byte / 4].to_be_bytes()[byte % 4])
}

fn compress(state: [u32; 8], block: &[u8; 64]) -> [u32; 8] {
    // The message schedule needs only its last sixteen words.
    let mut words: [u32; 16] =
        core::array::from_fn(|at| u32::from_be_bytes(block.as_chunks().0[at]));
    let mix = |x: u32, one: u32, other: u32| x.rotate_right(one) ^ x.rotate_right(other);
    let mut working = state;
    for (round, &constant) in ROUND_CONSTANTS.iter().enumerate() {
        if round >= 16 {
            let [far, near, nearest] = [15, 7, 2].map(|back| words[(round - back) % 16]);
            words[round % 16] = (words[round % 16].wrapping_add(near))
                .wrapping_add(mix(far, 7, 18) ^ (far >> 3))
                .wrapping_add(mix(nearest, 17, 19) ^ (nearest >> 10));
        }
        let [a, b, c, d, e, f, g, h] = working;
        let first = (h.wrapping_add(constant).wrapping_add(words[round % 16]))
            .wrapping_add(mix(e, 6, 11) ^ e.rotate_right(25))
            .wrapping_add((e & f) ^ (!e & g));
        let second = (mix(a, 2, 13) ^ a.rotate_right(22)).wrapping_add((a & b) ^ (a & c) ^ (b & c));
        working = [first.wrapping_add(second), a, b, c, d.wrapping_add(first), e, f, g];
    }
    core::array::from_fn(|at| state[at].wrapping_add(working[at]))
}

#[test]
fn matches_sha256sum_on_each_side_of_a_block() {
    // Of so many letters `a`.
    for (length, expected) in [
        (0, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"),
        (55, "9f4390f8d30c2dd92ec9f095b65e2b9ae9b0a925a5258e241c9f1e910f734318"),
        (56, "b35439a4ac6f0948b6d6f9e3c6af0f5f590ce20f1bde7090ef7970686ec6738a"),
        (64, "ffe054fe7ae0cb6dc65c3af9b61d5209f439851db43d0ba5997337df154668eb"),
        (1000, "41edece42d63e8d9bf515a9ba6932e1c20cbc9f5a5d134645adb5db1b9737ea3"),
    ] {
        let found = digest(&vec![b'a'; length]).map(|byte| format!("{byte:02x}")).concat();
        assert_eq!(found, expected, "{length}");
    }
}
