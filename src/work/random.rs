//! Random numbers that are the same on every platform and in every release, as lockstep games need.

/// Mixes numbers into one that looks random. This is the output function of SplitMix64 (Steele, Lea
/// and Flood, 2014).
pub fn hash<const N: usize>(numbers: [u64; N]) -> u64 {
    numbers.into_iter().fold(0, |state: u64, number| {
        let mut bits = (state ^ number).wrapping_add(0x9e37_79b9_7f4a_7c15);
        bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    })
}

/// A sequence of random numbers.
#[derive(Default)]
pub struct Random(u64);

impl Random {
    /// A number from 0 to one less than `count`.
    pub fn below(&mut self, count: usize) -> usize {
        self.0 += 1;
        (hash([self.0]) % count as u64) as usize
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, self.below(last + 1));
        }
    }
}
