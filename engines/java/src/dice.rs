//! Random choices that are the same on every machine and with every version of `rand`.

use std::ops::RangeInclusive;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Independent sequences from one seed, so that drawing more of one thing does not shift another.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Program,
    Schedule,
    Flags,
}

/// Only ChaCha's raw output is stable, so ranges are derived here.
pub(crate) struct Dice(ChaCha8Rng);

impl Dice {
    pub(crate) fn new(seed: u64, stream: Stream) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        key[8] = stream as u8;
        Self(ChaCha8Rng::from_seed(key))
    }

    pub(crate) fn any(&mut self) -> i64 {
        self.0.next_u64().cast_signed()
    }

    pub(crate) fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.0.next_u64()) * bound as u128) >> 64) as usize
    }

    pub(crate) fn between(&mut self, least: i64, most: i64) -> i64 {
        least + self.below((most - least + 1) as usize) as i64
    }

    pub(crate) fn count(&mut self, range: RangeInclusive<u32>) -> u32 {
        self.between((*range.start()).into(), (*range.end()).into()) as u32
    }

    pub(crate) fn chance(&mut self, percent: u32) -> bool {
        self.below(100) < percent as usize
    }

    pub(crate) fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    pub(crate) fn pick_any<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items: Vec<_> = items.into_iter().collect();
        (!items.is_empty()).then(|| items.swap_remove(self.below(items.len())))
    }

    /// One of the allowed entries, in proportion to its weight.
    pub(crate) fn weighted<T: Copy>(&mut self, table: &[(T, u32)], allowed: impl Fn(T) -> bool) -> Option<T> {
        let entries = || table.iter().filter(|(entry, _)| allowed(*entry));
        let roll = self.below(entries().map(|(_, weight)| *weight as usize).sum());
        let mut reached = 0;
        let chosen = entries().find(|(_, weight)| {
            reached += *weight as usize;
            roll < reached
        });
        chosen.map(|(entry, _)| *entry)
    }
}
