//! The flags on top of a mode: drawn by seed for generated programs, and a fixed matrix for all others.
//!
//! Defaults hide bugs. A draw has two steps. The first takes a choice from each row of some tables, and is the same on
//! every JVM, which then leaves out the flags that it lacks. The second [adapts](Variations::adapted) the result to the
//! JVM's own table of flags. A stored input without flags of its own gets only the first step, so a row of that step
//! never changes.

mod tables;

use super::flags::{chooses_collector, name_of};
use super::jvm::Jvm;
use super::modes::BaseMode;
use super::warm_up;
use crate::model::{Ending, Error};
pub(super) use tables::ALIGNED;
use tables::*;

/// This many seeds in a row share their flags, and so their runner JVMs.
const BLOCK: u64 = 128;

/// Up to 20 numbers below a count, which depend on a text alone.
fn noise(text: &str) -> impl FnMut(usize) -> usize + use<> {
    let mut bytes = sha1_smol::Sha1::from(text).digest().bytes().into_iter();
    move |count| usize::from(bytes.next().expect("a digest outlasts the choices")) % count
}

/// One choice of each row, or none.
fn choose<'r>(
    rows: impl IntoIterator<Item = &'r Row>,
    below: &mut impl FnMut(usize) -> usize,
) -> Vec<String> {
    let choices = rows.into_iter().filter_map(|&(before, choices, after)| {
        choices.get(below(before + choices.len() + after).checked_sub(before)?)
    });
    choices
        .flat_map(|it| it.split_whitespace())
        .map(String::from)
        .collect()
}

/// Whether a flag only bears on programs with value classes.
pub(super) fn is_for_values(flag: &str) -> bool {
    FOR_VALUES
        .iter()
        .flat_map(|row| row.1)
        .any(|it| is_overridden(it, flag))
}

/// The flags that one JVM can be run under.
#[derive(Clone, Debug)]
pub(crate) struct Variations {
    pub(super) jvm: Jvm,
    /// Those that it starts with. A build may have a collector's flag and not the collector.
    collectors: Vec<&'static str>,
    /// The most of [`GVN_CHECKS`] that it takes.
    gvn_checks: Option<&'static str>,
}

impl Variations {
    pub(crate) fn of(jvm: Jvm) -> Result<Self, Error> {
        let starts_with = |flag: &str| {
            Ok::<_, Error>(
                jvm.flags.has(flag) && {
                    let run = jvm.start(&["-Xmx256m".into(), flag.into()])?;
                    run.ending == Ending::Exit(0) && run.stdout.is_empty()
                },
            )
        };
        let mut collectors = COLLECTORS[..3].to_vec();
        for collector in &COLLECTORS[3..] {
            collectors.extend(starts_with(collector)?.then_some(collector));
        }
        let mut gvn_checks = None;
        for checks in GVN_CHECKS {
            if gvn_checks.is_none() && starts_with(checks)? {
                gvn_checks = Some(checks);
            }
        }
        Ok(Self {
            jvm,
            collectors,
            gvn_checks,
        })
    }

    /// The flags of a seed, with those that warm its test up.
    pub(super) fn of_seed(&self, base: BaseMode, seed: u64) -> Vec<String> {
        [warm_up(base), self.drawn(base, seed / BLOCK)].concat()
    }

    /// What a block of seeds, inputs or variants draws.
    pub(super) fn drawn(&self, base: BaseMode, block: u64) -> Vec<String> {
        self.adapted(
            base,
            self.first_step(base, block),
            &format!("block {block}"),
        )
    }

    fn first_step(&self, base: BaseMode, block: u64) -> Vec<String> {
        if matches!(base, BaseMode::Interpreter | BaseMode::Default) {
            return Vec::new();
        }
        let below = &mut noise(&format!("{} {block}", base.name()));
        // Under a collector that Graal lacks, the JVM may fall back to C2.
        let collectors = if base.uses_graal() { 8 } else { 10 };
        let mut flags =
            vec![COLLECTORS[[0, 0, 0, 1, 1, 1, 2, 2, 3, 4][below(collectors)]].to_owned()];
        let for_c2 = FOR_C2.iter().filter(|_| base.uses_c2());
        flags.extend(choose(FOR_BOTH_COMPILERS.iter().chain(for_c2), below));
        self.completed(base, &warm_up(base), flags, 1 + below(256))
    }

    /// Adds what only this JVM's table can tell: each stress that it has, and the other side of each switch that is
    /// on already. `salt` chooses.
    fn adapted(&self, base: BaseMode, mut flags: Vec<String>, salt: &str) -> Vec<String> {
        if matches!(base, BaseMode::Interpreter | BaseMode::Default) {
            return flags;
        }
        let below = &mut noise(&format!("adapted {} {salt}", base.name()));
        let for_c2 = ADAPTED_FOR_C2.iter().filter(|_| base.uses_c2());
        flags.extend(choose(ADAPTED_FOR_BOTH.iter().chain(for_c2), below));
        let rows = FOR_C2.iter().filter(|_| base.uses_c2()).map(|row| row.1);
        let mut switches: Vec<_> = rows
            .chain([&[OTHER_HEADERS][..]])
            .flat_map(|row| row.iter().map(move |switch| (row, switch)))
            .filter_map(|(row, switch)| {
                let opposite = self.jvm.flags.against_default(switch)?;
                (!row.contains(&&*opposite)).then_some(opposite)
            })
            .collect();
        switches.dedup();
        for opposite in switches.into_iter().filter(|_| below(4) == 0) {
            flags.retain(|flag| !is_overridden(flag, &opposite));
            flags.push(opposite);
        }
        for own in choose(
            for_cpu(self.jvm.cpu()),
            &mut noise(&format!("cpu {} {salt}", base.name())),
        ) {
            flags.retain(|flag| !is_overridden(flag, &own));
            flags.push(own);
        }
        if base.uses_graal() {
            flags.extend(self.jvm.graal_flags(choose(FOR_GRAAL, below)));
        }
        if matches!(base.with_c2(), BaseMode::C2Profile | BaseMode::C2Stress) && below(3) == 0 {
            flags.push(warm_up::LONG_PROFILE.into());
        }
        flags.extend(choose(
            FOR_VALUES,
            &mut noise(&format!("values {} {salt}", base.name())),
        ));
        self.with_own_checks(base, flags)
    }

    fn with_own_checks(&self, base: BaseMode, mut flags: Vec<String>) -> Vec<String> {
        if let Some(checks) = self.gvn_checks {
            for flag in flags
                .iter_mut()
                .filter(|it| GVN_CHECKS.contains(&it.as_str()))
            {
                *flag = checks.into();
            }
        }
        if base == BaseMode::C2Stress {
            for stress in self.jvm.flags.c2_stresses() {
                if !flags.contains(&stress) && !DRAWN_STRESSES.contains(&&*stress) {
                    flags.push(stress);
                }
            }
        }
        self.known(flags)
    }

    /// The flags of an input that has stored none, in its setup.
    pub(super) fn of_setup(&self, base: BaseMode, setup: &[&str]) -> Vec<String> {
        let scaffolding = warm_up::flags(base, &warm_up::SCAFFOLDING);
        let flags = setup.iter().map(|&it| it.into()).collect();
        aligned(base, self.completed(base, &scaffolding, flags, 1))
    }

    /// All flags of a variant, given those that it has stored and those of its tests. Of the last, a later one outranks
    /// an earlier.
    pub(super) fn of_variant(
        &self,
        base: BaseMode,
        draw: u64,
        stored: Option<&[String]>,
        own: &[String],
    ) -> Vec<String> {
        let block = draw.wrapping_mul(BLOCK) / BLOCK;
        let drawn = stored.map_or_else(|| aligned(base, self.first_step(base, block)), Vec::from);
        let mut flags = [warm_up(base), drawn].concat();
        // Its test is called only as often as the usual threshold needs.
        flags.retain(|it| it != warm_up::LONG_PROFILE);
        // A test may have all its loops in a method that is called once.
        for flag in flags.iter_mut().filter(|it| *it == warm_up::NO_OSR) {
            *flag = warm_up::LATE_OSR.into();
        }
        let undoes_mode =
            |flag: &str| base.with_c2() == BaseMode::TieredOsr && flag == warm_up::NO_OSR;
        for own in own
            .iter()
            .filter(|it| suits_variants(it) && !undoes_mode(it))
        {
            flags.retain(|earlier| !is_overridden(earlier, own));
            flags.push(own.clone());
        }
        flags
    }

    /// The sets of flags of a program that has no seed. A row is left out if this JVM cannot tell it from an earlier one.
    pub(super) fn matrix(&self, base: BaseMode) -> Vec<Vec<String>> {
        let mut sets = Vec::new();
        for (row, stress_seed) in matrix(base).iter().zip(1..) {
            let spelled = |&flag: &&str| match self.jvm.flags.against_default(flag) {
                Some(opposite) if flag == OTHER_HEADERS => opposite,
                _ => flag.to_owned(),
            };
            let mut flags = self.known(row.iter().map(spelled).collect());
            if flags.is_empty() && !row.is_empty() {
                continue;
            } else if !matches!(base, BaseMode::Interpreter | BaseMode::Default) {
                flags = self.with_own_checks(base, self.completed(base, &[], flags, stress_seed));
            }
            sets.push(flags);
        }
        sets
    }

    /// The flags with the stresses and checks that they draw, and without those that the JVM lacks.
    fn completed(
        &self,
        base: BaseMode,
        warm_up: &[String],
        mut flags: Vec<String>,
        stress_seed: usize,
    ) -> Vec<String> {
        let all = [warm_up, &flags].concat();
        let below = &mut noise(&format!("{} {all:?} {stress_seed}", base.name()));
        flags.extend(choose(
            if base.uses_c2() {
                DEBUG_FOR_C2
            } else {
                DEBUG_FOR_C1
            },
            below,
        ));
        if base == BaseMode::C2Stress {
            flags.extend(STRESS.map(String::from));
            flags.push(format!("-XX:StressSeed={stress_seed}"));
        } else if base == BaseMode::GraalStress {
            flags.extend(self.jvm.graal_flags(choose(GRAAL_STRESS, below)));
        }
        self.known(flags)
    }

    /// Without those that the JVM lacks, or has broken.
    pub(super) fn known(&self, mut flags: Vec<String>) -> Vec<String> {
        let is_broken = |flag: &str| {
            (BROKEN_BEFORE.iter()).any(|&(it, fixed)| it == flag && self.jvm.release() < fixed)
        };
        flags.retain(|flag| !is_broken(flag));
        let is_missing = |flag: &str| COLLECTORS.contains(&flag) && !self.has_collector(flag);
        flags.retain(|flag| self.jvm.flags.has(flag) && !is_missing(flag));
        flags
    }

    /// `flag` is the one that chooses it.
    pub(super) fn has_collector(&self, flag: &str) -> bool {
        self.collectors.contains(&flag)
    }
}

/// A seed runs in `tiered-osr` even if its only loops are those that set up and hash its arrays.
fn warm_up(base: BaseMode) -> Vec<String> {
    match base {
        BaseMode::Interpreter => Vec::new(),
        BaseMode::TieredOsr | BaseMode::GraalOsr => warm_up::flags(base, &["main"]),
        _ => warm_up::flags(base, &warm_up::SCAFFOLDING),
    }
}

/// An input without flags of its own was stored when every mode of C2 had this alignment.
fn aligned(base: BaseMode, mut flags: Vec<String>) -> Vec<String> {
    flags.extend(base.uses_c2().then(|| ALIGNED.into()));
    flags
}

/// Whether a test's flag holds for another program than the test. Some make a JVM abort at a limit that only the test
/// is known to keep, switch a fix off, or let compiled code skip a call.
fn suits_variants(flag: &str) -> bool {
    const UNSUITED: [&str; 10] = [
        "abortvmon",
        "memlimit",
        "cicrash",
        "compiletasktimeout",
        "killpathsreachablebydeadtypenode",
        "blackhole",
        "useepsilongc",
        "repeatcompilation",
        "messagebox",
        "onerror",
    ];
    let flag = flag.to_lowercase();
    !UNSUITED.iter().any(|word| flag.contains(word))
}

/// Whether a flag of ours must give way to one of the user's. HotSpot refuses two collectors.
pub(crate) fn is_overridden(ours: &str, users: &str) -> bool {
    let name = name_of(ours).filter(|&name| name != "CompileCommand");
    ours == users
        || chooses_collector(ours) && chooses_collector(users)
        || name.is_some() && name == name_of(users)
}

#[cfg(test)]
mod tests;
