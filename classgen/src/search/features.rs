//! Features: the counters that a run left other than zero.

/// A counter, by its position in all tables together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Feature(pub(super) usize);

impl Feature {
    pub(super) fn is_in(self, counters: &[&[u8]]) -> bool {
        let mut index = self.0;
        for table in counters {
            match table.get(index) {
                Some(&counter) => return counter != 0,
                None => index -= table.len(),
            }
        }
        false
    }

    /// Visits the features of a run.
    pub(super) fn each_in(counters: &[&[u8]], mut visit: impl FnMut(Self)) {
        let mut start = 0;
        for table in counters {
            each_nonzero(table, |index| visit(Self(start + index)));
            start += table.len();
        }
    }
}

/// Visits the position of each counter that is not zero. This runs over some 100,000 counters for
/// each input, so it takes 64 of them at a time, and turns them into a mask with no branch.
fn each_nonzero(counters: &[u8], mut visit: impl FnMut(usize)) {
    /// A bit for each of eight counters that is not zero.
    fn mask(counters: [u8; 8]) -> u64 {
        const LOW_BITS: u64 = 0x7f7f_7f7f_7f7f_7f7f;
        /// Multiplying by it gathers the lowest bit of each byte in the highest byte.
        const GATHER: u64 = 0x0102_0408_1020_4080;
        let word = u64::from_le_bytes(counters);
        let high_bits = (((word & LOW_BITS) + LOW_BITS) | word) & !LOW_BITS;
        (high_bits >> 7).wrapping_mul(GATHER) >> 56
    }
    let (groups, rest) = counters.as_chunks::<64>();
    for (index, group) in groups.iter().enumerate() {
        if group.iter().fold(0, |any, counter| any | counter) == 0 {
            continue;
        }
        let words = group.as_chunks::<8>().0.iter();
        let mut bits = words.rev().fold(0, |bits, &word| bits << 8 | mask(word));
        while bits != 0 {
            visit(64 * index + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
    let first = counters.len() - rest.len();
    (first..counters.len())
        .filter(|&index| counters[index] != 0)
        .for_each(visit);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::Stream;

    #[test]
    fn each_counter_that_is_not_zero_is_visited_once() {
        let mut random = Stream::new(1);
        let counters: Vec<u8> = (0..1000)
            .map(|_| random.pick(&[0, 0, 0, 1, 2, 0x80, 0xff]))
            .collect();
        let mut visited = Vec::new();
        each_nonzero(&counters, |index| visited.push(index));
        assert!(
            visited
                .into_iter()
                .eq((0..1000).filter(|&index| counters[index] != 0))
        );
    }
}
