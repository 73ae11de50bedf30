//! The seeds of one day, and a shard's part of them.

use std::fmt;
use std::num::NonZeroU64;
use std::str::FromStr;

use chrono::{DateTime, NaiveDate};
use jitfuzz_oracle::Error;
use serde::{Deserialize, Serialize};

/// The seeds below this are left to the gate and to people.
const FIRST_DATED_SEED: u64 = 1_000_000;
pub const SEEDS_A_DAY: NonZeroU64 = NonZeroU64::new(10_000).unwrap();

/// A run of seeds that is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Window {
    pub first: u64,
    pub last: u64,
}

impl Window {
    pub fn starting_at(first: u64, count: NonZeroU64) -> Result<Self, Error> {
        let last = first.checked_add(count.get() - 1);
        let last = last.ok_or_else(|| {
            Error::Usage(format!(
                "{count} seeds from {first} would pass {}",
                u64::MAX
            ))
        })?;
        Ok(Self { first, last })
    }

    pub fn of_day(day: NaiveDate, count: NonZeroU64) -> Result<Self, Error> {
        if count > SEEDS_A_DAY {
            return Err(Error::Usage(format!(
                "--count {count} would reach into the next day's seeds: a day has {SEEDS_A_DAY}. For more, give --seed"
            )));
        }
        let days =
            u64::try_from((day - DateTime::UNIX_EPOCH.date_naive()).num_days()).map_err(|_| {
                Error::Usage(format!(
                    "--date {day} is before 1970-01-01, the first day with a window"
                ))
            })?;
        Self::starting_at(FIRST_DATED_SEED + SEEDS_A_DAY.get() * days, count)
    }

    pub fn count(self) -> u64 {
        self.last - self.first + 1
    }

    /// The parts of all shards are disjoint, make up the window, and differ in length by at most one.
    pub fn part(self, shard: Shard) -> Result<Self, Error> {
        let count = self.count();
        // An empty part would be a green run that judged nothing.
        if shard.of > count {
            return Err(Error::Usage(format!(
                "{count} seeds are too few for {} shards",
                shard.of
            )));
        }
        let before = |index: u64| index * (count / shard.of) + index.min(count % shard.of);
        Ok(Self {
            first: self.first + before(shard.number - 1),
            last: self.first + (before(shard.number) - 1),
        })
    }
}

impl fmt::Display for Window {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "seeds {} to {}", self.first, self.last)
    }
}

/// One of several machines, counted from 1.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    number: u64,
    of: u64,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(number, of): (&str, &str)| {
            Some(Self {
                number: number.parse().ok()?,
                of: of.parse().ok()?,
            })
        };
        let shard = text
            .split_once('/')
            .and_then(parse)
            .filter(|it| (1..=it.of).contains(&it.number));
        shard.ok_or("expected I/N with I from 1 to N, such as 1/4")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shards_of_a_window_hold_each_seed_once() {
        for (first, count, of) in [
            (5, 10, 1),
            (5, 10, 3),
            (0, 10, 10),
            (7, 10_000, 7),
            (u64::MAX - 4, 5, 2),
        ] {
            let window = Window::starting_at(first, NonZeroU64::new(count).unwrap()).unwrap();
            let parts: Vec<_> = (1..=of)
                .map(|number| window.part(Shard { number, of }).unwrap())
                .collect();
            assert!(
                parts
                    .iter()
                    .flat_map(|part| part.first..=part.last)
                    .eq(window.first..=window.last)
            );
            assert!(
                parts
                    .iter()
                    .all(|part| part.count().abs_diff(count / of) <= 1)
            );
        }
    }

    #[test]
    fn one_day_begins_where_the_last_ended() {
        let window = |day: &str| Window::of_day(day.parse().unwrap(), SEEDS_A_DAY).unwrap();
        assert_eq!(window("1970-01-01").first, 1_000_000);
        assert_eq!(window("2028-02-29").last + 1, window("2028-03-01").first);
    }
}
