//! Searching eight bytes at a time. For the short runs between tokens, a call of `memchr` costs more than it saves.
//!
//! The bytes are loaded into one `u64`, and integer arithmetic tests all of them at once (SWAR, "SIMD within a
//! register"). The result is a mask with the top bit set in each byte that matches. The load is little-endian, so the
//! lowest set bit is the first match.

/// A 1 in every byte. Multiplying it by a byte repeats that byte eight times.
const ONES: u64 = u64::from_le_bytes([1; 8]);
/// All but the top bit of every byte.
const LOW_BITS: u64 = ONES * 0x7F;

/// The top bit of each byte of `word` that equals `byte`.
#[inline]
fn matching(word: u64, byte: u8) -> u64 {
    let difference = word ^ (ONES * u64::from(byte));
    // Adding 0x7F carries into the top bit of a byte unless its low bits are all zero, and never into the next byte. So
    // the top bit is clear in both that sum and `difference` only where the whole byte is zero.
    !(((difference & LOW_BITS) + LOW_BITS) | difference | LOW_BITS)
}

/// The first eight bytes of `text`, padded with zeros.
#[inline]
fn word(text: &[u8]) -> u64 {
    match text.first_chunk() {
        Some(&bytes) => u64::from_le_bytes(bytes),
        None => text.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

/// The first offset at which `marks` sets a bit of the mask, and which then passes `accepts`.
#[inline]
fn find(text: &[u8], marks: impl Fn(u64) -> u64, mut accepts: impl FnMut(usize) -> bool) -> Option<usize> {
    let mut start = 0;
    while start < text.len() {
        let mut marked = marks(word(&text[start..]));
        while marked != 0 {
            let offset = start + marked.trailing_zeros() as usize / 8;
            if accepts(offset) {
                return Some(offset);
            }
            // Clear the lowest set bit.
            marked &= marked - 1;
        }
        start += 8;
    }
    None
}

/// The offset of the first `<` or `>` that `accepts` takes.
#[inline]
pub(crate) fn find_angle(text: &[u8], accepts: impl FnMut(usize) -> bool) -> Option<usize> {
    // The two characters differ in one bit. With that bit set in every byte, one comparison finds both.
    find(text, |word| matching(word | (ONES * u64::from(b'<' ^ b'>')), b'>'), accepts)
}

/// The offset of the first quote, backslash or newline.
#[inline]
pub(crate) fn find_quote_or_escape(text: &[u8]) -> Option<usize> {
    find(text, |word| matching(word, b'"') | matching(word, b'\\') | matching(word, b'\n'), |_| true)
}

/// The number of spaces at the start of `text`, up to eight.
#[inline]
pub(crate) fn leading_spaces(text: &[u8]) -> usize {
    (word(text) ^ (ONES * u64::from(b' '))).trailing_zeros() as usize / 8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_search_agrees_with_a_plain_one() {
        for (byte, at) in (0..=255).flat_map(|byte| (0..19).map(move |at| (byte, at))) {
            let mut text = [b' '; 19];
            text[at] = byte;
            assert_eq!(find_angle(&text, |_| true), b"<>".contains(&byte).then_some(at));
            assert_eq!(find_quote_or_escape(&text), b"\"\\\n".contains(&byte).then_some(at));
            assert_eq!(leading_spaces(&text), if byte == b' ' { 8 } else { at.min(8) });
        }
    }
}
