//! How a search on a production compiler shares its time: between fresh inputs and mutants, and among the generators.
//!
//! Fresh inputs meet more kinds of bug than mutants do, so they keep most of the time whatever the features say. Every
//! generator keeps a share too, because one that has met a bug often has another.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use crate::full::Kind;

/// The share of the inputs that are mutants.
const MUTANT_SHARE: RangeInclusive<f64> = 0.1..=0.35;
/// The same once an aim has been reached.
const AIMED_SHARE: RangeInclusive<f64> = 0.35..=0.8;
/// Under an aim, a generator's weight is multiplied by the square of the share of its inputs that got there, within these
/// bounds and times the upper one.
const AIMED_FACTOR: RangeInclusive<f64> = 0.02..=16.0;
/// A source is taken to have started with one input, which got there with this chance.
const AIMED_PRIOR: f64 = 0.1;
/// The least and the most by which a generator's weight is multiplied.
const GENERATOR_FACTOR: RangeInclusive<f64> = 0.125..=3.0;
/// A failure that starts no new group counts as so many inputs of the usual cost, which is what its blame takes.
pub(super) const REPEAT_COST: f64 = 100.0;
/// One that takes longer than this, as a hang does, counts as several.
const USUAL_BLAME: Duration = Duration::from_secs(3);
/// A longer run has started a JVM or met a busy machine, which says nothing of its generator.
const LONGEST_RUN: Duration = Duration::from_millis(400);
/// A source is taken to have started with so many inputs of the usual yield and cost.
const PRIOR: f64 = 64.0;
/// After so many inputs of all sources, the earlier ones count half.
const HALF_LIFE: u32 = 4096;

/// What an input cost, and what came of it. The default is a run that took no time and passed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// How long its runs took.
    pub time: Duration,
    /// If it failed and started no new group, how long it took to learn that.
    pub repeat: Option<Duration>,
    /// Whether it started a new group. Bugs come in clusters, so its generator then gets more inputs.
    pub is_new_bug: bool,
    /// Whether it reached what the search aims at.
    pub is_on_aim: bool,
}

#[derive(Clone, Copy, Default)]
struct Totals {
    inputs: f64,
    finds: f64,
    seconds: f64,
    repeats: f64,
    bugs: f64,
    on_aim: f64,
}

impl Totals {
    /// One of its totals for each input, as a multiple of that of `all`.
    fn relative(&self, total: fn(&Self) -> f64, all: &Self) -> f64 {
        let inputs_worth = match total(all) {
            0.0 => self.inputs,
            of_all => total(self) / of_all * all.inputs,
        };
        (inputs_worth + PRIOR) / (self.inputs + PRIOR)
    }

    /// The share of its inputs that reach the aim.
    fn accuracy(&self) -> f64 {
        (self.on_aim + AIMED_PRIOR) / (self.inputs + 1.0)
    }

    /// What the blame of its repeats adds to the cost of each input.
    fn blame_cost(&self) -> f64 {
        self.repeats * REPEAT_COST / (self.inputs + PRIOR)
    }
}

#[derive(Default)]
pub(super) struct Schedule {
    pub(super) is_aimed: bool,
    all: Totals,
    fresh: Totals,
    mutants: Totals,
    /// By [`Kind::index`].
    generators: BTreeMap<usize, Totals>,
    since_decay: u32,
}

impl Schedule {
    /// Counts an input of a generator, or with `None` a mutant.
    pub(super) fn count(&mut self, generator: Option<Kind>, is_find: bool, cost: Cost) {
        let own = generator.map(|it| self.generators.entry(it.index()).or_default());
        let class = match generator {
            Some(_) => &mut self.fresh,
            None => &mut self.mutants,
        };
        for totals in own.into_iter().chain([class, &mut self.all]) {
            totals.inputs += 1.0;
            totals.bugs += f64::from(cost.is_new_bug);
            totals.finds += f64::from(is_find);
            totals.on_aim += f64::from(cost.is_on_aim);
            totals.seconds += cost.time.min(LONGEST_RUN).as_secs_f64();
            totals.repeats += cost
                .repeat
                .map_or(0.0, |it| it.div_duration_f64(USUAL_BLAME).max(1.0));
        }
        self.since_decay = (self.since_decay + 1) % HALF_LIFE;
        if self.since_decay == 0 {
            let classes = [&mut self.all, &mut self.fresh, &mut self.mutants];
            for it in self.generators.values_mut().chain(classes) {
                for total in [
                    &mut it.inputs,
                    &mut it.finds,
                    &mut it.seconds,
                    &mut it.repeats,
                    &mut it.on_aim,
                ] {
                    *total /= 2.0;
                }
            }
        }
    }

    /// In thousandths. Mutants get half of the most if they find as much for their cost as fresh inputs do.
    pub(super) fn mutant_share(&self) -> usize {
        if self.is_aimed && self.all.on_aim > 0.0 {
            let [fresh, mutants] = [self.fresh, self.mutants].map(|it| it.accuracy());
            let share =
                (mutants / (mutants + fresh)).clamp(*AIMED_SHARE.start(), *AIMED_SHARE.end());
            return (1000.0 * share) as usize;
        }
        let [fresh, mutants] = [self.fresh, self.mutants].map(|it| {
            let cost = it.relative(|it| it.seconds, &self.all) + it.blame_cost();
            it.relative(|it| it.finds, &self.all) / cost
        });
        let share = MUTANT_SHARE.end() * mutants / (mutants + fresh);
        (1000.0 * share.max(*MUTANT_SHARE.start())) as usize
    }

    /// In thousandths, by what a generator's weight is multiplied. A slow one pays for only a part of its time, since
    /// the code that takes a compiler longest also has most of its bugs.
    pub(super) fn factor(&self, generator: Kind) -> usize {
        let own = self
            .generators
            .get(&generator.index())
            .copied()
            .unwrap_or_default();
        let cost = own.relative(|it| it.seconds, &self.fresh).sqrt() + own.blame_cost();
        let factor = (1.0 + own.bugs.min(2.0) / 2.0) / cost;
        let mut factor = factor.clamp(*GENERATOR_FACTOR.start(), *GENERATOR_FACTOR.end());
        if self.is_aimed {
            factor *= (AIMED_FACTOR.end() * own.accuracy().powi(2)).max(*AIMED_FACTOR.start());
        }
        (1000.0 * factor) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cost(millis: u64, is_repeat: bool) -> Cost {
        Cost {
            time: Duration::from_millis(millis),
            repeat: is_repeat.then_some(Duration::ZERO),
            ..Cost::default()
        }
    }

    #[test]
    fn an_aim_favours_the_generators_that_reach_it_and_rules_none_out() {
        let kinds = Vec::from_iter(Kind::all().take(3));
        let mut schedule = Schedule {
            is_aimed: true,
            ..Schedule::default()
        };
        for _ in 0..20 {
            schedule.count(
                Some(kinds[0]),
                false,
                Cost {
                    is_on_aim: true,
                    ..cost(10, false)
                },
            );
            schedule.count(Some(kinds[1]), false, cost(10, false));
        }
        let [reaching, missing, untried] = [0, 1, 2].map(|it| schedule.factor(kinds[it]));
        assert!(reaching > 50 * untried && untried > 4 * missing && missing > 0);
    }

    #[test]
    fn a_generator_gets_less_if_it_is_slow_or_repeats_a_bug_but_never_nothing() {
        let kinds = Vec::from_iter(Kind::all().take(6));
        let mut schedule = Schedule::default();
        for input in 0..1000 {
            let is_find = input % 10 == 0;
            schedule.count(Some(kinds[0]), is_find, cost(10, false));
            schedule.count(Some(kinds[1]), is_find, cost(40, false));
            schedule.count(Some(kinds[2]), is_find, cost(4000, false));
            schedule.count(Some(kinds[3]), is_find, cost(10, input % 50 == 0));
            schedule.count(Some(kinds[4]), is_find, cost(10, true));
        }
        let factors = Vec::from_iter(kinds.iter().map(|&it| schedule.factor(it)));
        assert!(
            factors[1..4].iter().all(|&it| it < factors[0]),
            "{factors:?}"
        );
        assert_eq!(factors[4..], [125, 1000]);
        schedule.count(
            Some(kinds[5]),
            false,
            Cost {
                is_new_bug: true,
                ..cost(90, false)
            },
        );
        assert!(schedule.factor(kinds[5]) > 1400);
    }

    #[test]
    fn mutants_earn_their_share_within_bounds() {
        let share = |fresh_finds, mutants_find| {
            let mut schedule = Schedule::default();
            for _ in 0..20_000 {
                schedule.count(Kind::all().next(), fresh_finds, cost(10, false));
                schedule.count(None, mutants_find, cost(10, false));
            }
            schedule.mutant_share()
        };
        assert_eq!([share(true, false), share(true, true)], [100, 175]);
        assert!((330..=350).contains(&share(false, true)));
    }
}
