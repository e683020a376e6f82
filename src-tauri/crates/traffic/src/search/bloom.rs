//! Which runs of four bytes a text holds, in little room. It may say yes wrongly, but never no.
//!
//! Logs store these bits, so the hash cannot change without a migration.

/// A shorter word is searched for everywhere.
pub const SHORTEST_WORD: usize = 4;
const FEWEST_BYTES: usize = 64;

/// For texts of `length` bytes in all. It takes at most an eighth of that.
pub fn of<'t>(texts: impl Iterator<Item = &'t [u8]>, length: usize) -> Vec<u8> {
    let mut bits = vec![0; 1 << (length / 8).max(FEWEST_BYTES).ilog2()];
    for hash in texts.flat_map(hashes) {
        let (byte, bit) = place(&bits, hash);
        bits[byte] |= bit;
    }
    // Text that repeats itself needs far less. Halving keeps every place, since sizes are powers of 2.
    while bits.len() > FEWEST_BYTES && is_sparse(&bits) {
        let upper = bits.split_off(bits.len() / 2);
        bits.iter_mut().zip(upper).for_each(|(low, high)| *low |= high);
    }
    bits
}

pub fn may_hold(bits: &[u8], word: &str) -> bool {
    let is_set = |hash| {
        let (byte, bit) = place(bits, hash);
        bits[byte] & bit != 0
    };
    bits.is_empty() || hashes(word.as_bytes()).all(is_set)
}

fn is_sparse(bits: &[u8]) -> bool {
    let ones: usize = bits.iter().map(|byte| byte.count_ones() as usize).sum();
    ones * 16 < bits.len() * 8
}

fn place(bits: &[u8], hash: usize) -> (usize, u8) {
    ((hash / 8) & (bits.len() - 1), 1 << (hash % 8))
}

/// Folds ASCII letters, as the search itself does.
fn hashes(text: &[u8]) -> impl Iterator<Item = usize> {
    let mut last_four = 0u32;
    let each = text.iter().map(move |byte| {
        last_four = (last_four << 8) | u32::from(byte.to_ascii_lowercase());
        (u64::from(last_four).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 37) as usize
    });
    each.skip(SHORTEST_WORD - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_of_a_text_is_held_and_few_other_words_are() {
        let text: String = (0..2000).map(|number| format!("Call {number} 的天气 ")).collect();
        let bits = of([text.as_bytes()].into_iter(), text.len());
        assert!(bits.len() * 8 <= text.len());
        for word in ["天气", "CALL 1999", "all 7 的", "的"] {
            assert!(may_hold(&bits, word), "{word}");
        }
        let wrong = (0..1000).filter(|number| may_hold(&bits, &format!("tiger{number}")));
        assert!(wrong.count() < 10);
    }

    #[test]
    fn the_stored_hash_stays_as_it_is() {
        assert_eq!(hashes(b"Tiger").collect::<Vec<_>>(), [96795889, 53776701]);
    }
}
