//! The operations on words that an instruction set must supply.

use crate::kernel::register::Register;

/// The same register, read as twice as many words. Its `LANES` may also hold `i32`s. What
/// [`Register`] says about safety and inlining holds here too.
pub(super) trait Words: Register {
    const WORDS: usize = 2 * Self::LANES;

    fn splat_word(value: i16) -> Self;
    /// Sign-extends `LANES` words.
    ///
    /// # Safety
    /// `from` must be readable for that many.
    unsafe fn read_widened(from: *const i16) -> Self;
    /// Zero-extends `WORDS` bytes.
    ///
    /// # Safety
    /// `from` must be readable for that many.
    unsafe fn read_bytes(from: *const u8) -> Self;

    // These wrap.
    fn add_words(self, other: Self) -> Self;
    fn sub_words(self, other: Self) -> Self;
    fn mul_words(self, other: Self) -> Self;
    fn abs_words(self) -> Self;
    /// `self * other / 32768`, rounded half up. They must not both be -32768.
    fn mul_fraction(self, other: Self) -> Self;
    /// All ones in each negative word, and zero in the rest.
    fn spread_signs(self) -> Self;
    /// One bit for each negative word.
    fn signs(self) -> u64;

    // These read the words as unsigned.
    fn min_words(self, other: Self) -> Self;
    fn saturating_add(self, other: Self) -> Self;
    fn shift_words_left(self, bits: u32) -> Self;
    fn shift_words_right(self, bits: u32) -> Self;

    /// For each word `0x0100 + 0x0202 * n`, which is the places of its two bytes, `table[n]`.
    fn look_up(self, table: [i16; 8]) -> Self;
    /// Adds the products of each pair of words, as an `i32`.
    fn dot_words(self, other: Self) -> Self;
    /// Adds the products of each pair of bytes, as a word. Those of `self` are from 0 to 127.
    fn dot_bytes(self, other: Self) -> Self;
    /// Words from `self` and `other` by turns.
    fn interleave(self, other: Self) -> [Self; 2];
    /// The `i32`s of `self` and then `other` as words, saturated.
    fn narrow(self, other: Self) -> Self;
    /// Each float as the nearest `i32`, with ties to even. One that does not fit gives an extreme.
    fn round(self) -> Self;

    /// As `narrow`, with words from `self` and `other` by turns.
    #[inline(always)]
    fn narrow_by_turns(self, other: Self) -> Self {
        self.narrow(self).interleave(other.narrow(other))[0]
    }

    #[inline(always)]
    fn splat_integer(value: i32) -> Self {
        Self::splat(f32::from_bits(value as u32))
    }

    /// # Safety
    /// `from` must be readable for `WORDS` words.
    #[inline(always)]
    unsafe fn read_words(from: *const i16) -> Self {
        // SAFETY: the caller promises the bytes, and a vector load needs no alignment.
        unsafe { Self::read(from.cast()) }
    }

    /// # Safety
    /// `to` must be writable for `WORDS` words.
    #[inline(always)]
    unsafe fn write_words(self, to: *mut i16) {
        // SAFETY: the caller promises the bytes, and a vector store needs no alignment.
        unsafe { self.write(to.cast()) }
    }

    #[inline(always)]
    fn load_words(from: &[i16]) -> Self {
        assert!(from.len() >= Self::WORDS);
        // SAFETY: the length was just checked.
        unsafe { Self::read_words(from.as_ptr()) }
    }

    #[inline(always)]
    fn store_words(self, to: &mut [i16]) {
        assert!(to.len() >= Self::WORDS);
        // SAFETY: the length was just checked.
        unsafe { self.write_words(to.as_mut_ptr()) }
    }

    #[inline(always)]
    fn load_widened(from: &[i16]) -> Self {
        assert!(from.len() >= Self::LANES);
        // SAFETY: the length was just checked.
        unsafe { Self::read_widened(from.as_ptr()) }
    }

    #[inline(always)]
    fn load_integers(from: &[i32]) -> Self {
        assert!(from.len() >= Self::LANES);
        // SAFETY: the length was just checked, and an `i32` has the size and alignment of a float.
        unsafe { Self::read(from.as_ptr().cast()) }
    }

    #[inline(always)]
    fn store_integers(self, to: &mut [i32]) {
        assert!(to.len() >= Self::LANES);
        // SAFETY: the length was just checked, and any bits are an `i32`.
        unsafe { self.write(to.as_mut_ptr().cast()) }
    }
}
