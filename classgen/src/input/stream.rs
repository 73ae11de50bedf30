//! The frozen random stream. SplitMix64's output is fixed by its definition, whatever the version of the crate.

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use super::Record;

pub(crate) struct Stream(SplitMix64);

impl Stream {
    pub(crate) fn new(seed: u64) -> Self {
        Self(SplitMix64::from_seed(seed.to_le_bytes()))
    }

    pub(crate) fn word(&mut self) -> u64 {
        self.0.next_u64()
    }

    pub(crate) fn byte(&mut self) -> u8 {
        self.word() as u8
    }

    pub(crate) fn below(&mut self, count: usize) -> usize {
        (self.word() % count as u64) as usize
    }

    pub(crate) fn within(&mut self, range: std::ops::RangeInclusive<usize>) -> usize {
        *range.start() + self.below(range.count())
    }

    pub(crate) fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub(crate) fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    /// One of the options, unless there is none.
    pub(crate) fn choose<T>(&mut self, options: impl Iterator<Item = T> + Clone) -> Option<T> {
        let count = options.clone().count();
        options.clone().nth(self.below(count.max(1)))
    }

    /// The position of one of the weights, each as likely as it is large. They must not all be 0.
    pub(crate) fn weighted(&mut self, weights: impl Iterator<Item = usize> + Clone) -> usize {
        let mut left = self.below(weights.clone().sum());
        let reached = |weight| {
            let is_reached = left < weight;
            left = left.saturating_sub(weight);
            is_reached
        };
        weights
            .clone()
            .position(reached)
            .expect("the draw is less than the sum")
    }

    pub(crate) fn bytes<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        for chunk in bytes.chunks_mut(8) {
            chunk.copy_from_slice(&self.word().to_le_bytes()[..chunk.len()]);
        }
        bytes
    }

    pub(crate) fn record(&mut self) -> Record {
        Record(self.bytes())
    }
}
