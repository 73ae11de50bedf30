//! Runs one program in its modes and decides what agrees. A difference is a split once it has happened twice.
//!
//! One run is enough for a timeout after another mode has been seen to hang, and under a quick judge for a crash that
//! the JVM reports itself or that took place in a fork. It is also enough where a failure is known to be rare, once the reference has proved steady.

use std::time::{Duration, Instant};

use super::differences::{Frames, agree, compare};
use crate::compare::{Difference, Symptom};
use crate::model::{Ending, Error, Executor, Limits, Lineup, Mode, Observation, Run, TestProgram};

/// A mode may burn this many times the reference's fuel, and [`SPARE_FUEL`] more, before it counts as hung. Correct tiers
/// differ by far less: at worst a deoptimization makes a call or a back edge pay twice.
const FUEL_FACTOR: u64 = 4;
const SPARE_FUEL: u64 = 10_000;
/// A mode that runs out of time gets this many times as much, before it counts as hung.
const PATIENCE: u32 = 4;
/// A generated program compiles in well under a second, and a hunt cannot wait the whole limit for each mode that
/// hangs. So a mode's first run gets this long, beyond what the reference's time calls for.
const SPARE_TIME: Duration = Duration::from_secs(10);

/// The time for a run that is like one which `took` so long, within the user's limits.
pub(super) fn time_after(took: Duration, spare: Duration, limits: Limits) -> Duration {
    const FACTOR: u32 = 10;
    limits.time.min(took * FACTOR + spare * limits.slowness)
}

/// What became of a program.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[expect(
    clippy::large_enum_variant,
    reason = "its fields are public, and nearly every verdict is the large one"
)]
pub enum Verdict {
    /// Each mode was compared with the reference.
    Judged {
        /// The reference's run.
        reference: Run,
        /// The modes, in the lineup's order.
        modes: Vec<ModeVerdict>,
    },
    /// The reference disagreed with itself.
    Nondeterministic(Vec<Difference>),
    /// The reference did not reach an exit.
    Unfinished(Observation),
}

/// What became of a program in one mode.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModeVerdict {
    /// The mode.
    pub mode: Mode,
    /// Its first run.
    pub run: Run,
    /// How that compares with the reference.
    pub agreement: Agreement,
    /// The reference's run in a process of its own, if `run` is from such a one.
    pub(crate) expected_alone: Option<Observation>,
}

/// How a mode compares with the reference.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Agreement {
    /// No dimension moved.
    Same,
    /// These moved, and a second run differed too.
    Split(Vec<Difference>),
    /// These moved, but a second run agreed.
    Flaky(Vec<Difference>),
    /// The reference is another VM, and has something that this one lacks. Or the mode did not start.
    Unsupported,
    /// It ran out of time. With more it agreed, or at least got further and was right so far.
    Slow,
}

/// How much is checked before there is a reason to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rigor {
    /// The reference always runs twice, and a difference must show again where each run has a process to itself.
    Thorough,
    /// It runs again only after a difference.
    Quick,
    /// A mode runs up to so many times, and one difference counts. The reference must then repeat itself twice as often.
    Repeated(u32),
}

/// Judges programs on one VM.
pub struct Judge<'a> {
    vm: &'a mut dyn Executor,
    /// The VM that runs the reference, if it is another.
    foreign: Option<&'a mut dyn Executor>,
    limits: Limits,
    rigor: Rigor,
}

/// How long the next mode of a program is waited for.
#[derive(Clone, Copy)]
struct Wait {
    first_run: Duration,
    /// Once one mode is known to hang, the program is a finding, and no other needs a longer run.
    has_hung: bool,
    /// Once one compilation is known to blow up, no other needs a second run.
    has_blown_up: bool,
}

impl<'a> Judge<'a> {
    /// Compares a VM with itself, under the default limits.
    pub fn new(vm: &'a mut dyn Executor) -> Self {
        Self {
            vm,
            foreign: None,
            limits: Limits::default(),
            rigor: Rigor::Thorough,
        }
    }

    /// Takes the reference from another VM. Only the program's own frames then count in a stack trace.
    pub fn against(self, reference: &'a mut dyn Executor) -> Self {
        Self {
            foreign: Some(reference),
            ..self
        }
    }

    /// Sets the limits. Their fuel is the reference's: other modes get a multiple of what it really used.
    pub fn within(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    pub(crate) fn with_rigor(self, rigor: Rigor) -> Self {
        Self { rigor, ..self }
    }

    /// Runs a program in every mode of a lineup.
    pub fn judge(&mut self, program: &TestProgram, lineup: &Lineup) -> Result<Verdict, Error> {
        self.vm.load(program)?;
        if let Some(foreign) = &mut self.foreign {
            foreign.load(program)?;
        }
        let start = Instant::now();
        let reference = self.run_reference(lineup)?;
        let mut wait = Wait {
            first_run: self.limits.time,
            has_hung: false,
            has_blown_up: false,
        };
        if program.test_method.is_some() && self.rigor == Rigor::Thorough {
            wait.first_run = time_after(start.elapsed(), SPARE_TIME, self.limits);
        }
        if !matches!(reference.observation.ending, Ending::Exit(_)) {
            return Ok(Verdict::Unfinished(reference.observation));
        }
        if self.rigor == Rigor::Thorough
            && let Some(verdict) = self.recheck(&reference, lineup)?
        {
            return Ok(verdict);
        }
        let mut modes = Vec::new();
        let mut blown_up = Vec::new();
        for mode in &lineup.modes {
            // Each further set of flags of that mode would cost the whole limit again.
            if blown_up.contains(&mode.name()) {
                continue;
            }
            let verdict = self.judge_mode(mode, &reference, lineup, wait)?;
            if verdict.run.observation.has_blown_up()
                && matches!(verdict.agreement, Agreement::Split(_))
            {
                blown_up.push(mode.name());
                wait.has_blown_up = true;
            }
            wait.has_hung |= verdict.run.observation.ending == Ending::Timeout
                && matches!(verdict.agreement, Agreement::Split(_));
            modes.push(verdict);
        }
        let rechecks = match self.rigor {
            _ if modes.iter().all(|mode| mode.agreement == Agreement::Same) => 0,
            Rigor::Thorough => 0,
            Rigor::Quick => 1,
            Rigor::Repeated(attempts) => attempts.saturating_mul(2),
        };
        for _ in 0..rechecks {
            if let Some(verdict) = self.recheck(&reference, lineup)? {
                return Ok(verdict);
            }
        }
        Ok(Verdict::Judged { reference, modes })
    }

    /// A VM that dies once may have been killed from outside, so it gets a second attempt.
    fn run_reference(&mut self, lineup: &Lineup) -> Result<Run, Error> {
        let vm = self.foreign.as_deref_mut().unwrap_or(&mut *self.vm);
        let first = vm.run(&lineup.reference, self.limits)?;
        if self.rigor == Rigor::Quick || !matches!(first.observation.ending, Ending::Crash(_)) {
            return Ok(first);
        }
        let mut second = vm.run(&lineup.reference, self.limits)?;
        second.evidence.earlier_death = Some(first.observation.ending.to_string());
        Ok(second)
    }

    /// The verdict, if a second run of the reference is unlike the first.
    fn recheck(&mut self, first: &Run, lineup: &Lineup) -> Result<Option<Verdict>, Error> {
        let moved = compare(
            &first.observation,
            &self.run_reference(lineup)?.observation,
            Frames::All,
        );
        Ok((!moved.is_empty()).then_some(Verdict::Nondeterministic(moved)))
    }

    /// Runs a mode that has run out of time once more, with more time.
    fn tell_slow_from_stuck(
        &mut self,
        mode: &Mode,
        mut limits: Limits,
        expected: &Observation,
        first: Run,
    ) -> Result<(Run, Agreement), Error> {
        limits.time = limits.time.saturating_mul(PATIENCE).max(self.limits.time);
        let printed_before = first.observation.stdout.len();
        let second = match self.vm.run_alone(mode, limits)? {
            Some(observation) => Run {
                observation,
                ..first
            },
            None => self.vm.run(mode, limits)?,
        };
        let run = &second.observation;
        let moved = compare(expected, run, Frames::Own);
        // A VM that keeps its output until the end has printed nothing before, which proves no progress.
        let is_progressing = run.ending == Ending::Timeout
            && (1..run.stdout.len()).contains(&printed_before)
            && expected.stdout.starts_with(&run.stdout);
        if moved.is_empty() || is_progressing {
            return Ok((second, Agreement::Slow));
        }
        Ok((second, Agreement::Split(moved)))
    }

    fn judge_mode(
        &mut self,
        mode: &Mode,
        reference: &Run,
        lineup: &Lineup,
        wait: Wait,
    ) -> Result<ModeVerdict, Error> {
        let verdict = |run, agreement| {
            Ok(ModeVerdict {
                mode: mode.clone(),
                run,
                agreement,
                expected_alone: None,
            })
        };
        let frames = match self.foreign {
            None if *mode == lineup.reference => {
                return verdict(reference.clone(), Agreement::Same);
            }
            None => Frames::All,
            Some(_) => Frames::Own,
        };
        // With smaller frames a program rightly recurses deeper, and so burns more.
        let yardstick = reference
            .evidence
            .fuel_used
            .filter(|_| !reference.evidence.tier_dependent);
        let fuel =
            yardstick.map(|used| used.saturating_mul(FUEL_FACTOR).saturating_add(SPARE_FUEL));
        let limits = Limits {
            fuel,
            ..self.limits
        };
        let first_limits = Limits {
            time: wait.first_run,
            ..limits
        };
        let mut run = self.vm.run(mode, first_limits)?;
        if let Rigor::Repeated(attempts) = self.rigor {
            for _ in 1..attempts {
                if compare(&reference.observation, &run.observation, frames).is_empty() {
                    run = self.vm.run(mode, first_limits)?;
                }
            }
        }
        match run.observation.ending {
            Ending::Unsupported(_) if self.foreign.is_some() => {
                return verdict(run, Agreement::Unsupported);
            }
            Ending::NotStarted(_) => return verdict(run, Agreement::Unsupported),
            _ if wait.has_hung && run.observation.ending == Ending::Timeout
                || wait.has_blown_up && run.observation.has_blown_up() =>
            {
                let moved = compare(&reference.observation, &run.observation, frames);
                return verdict(run, Agreement::Split(moved));
            }
            Ending::Timeout if self.rigor == Rigor::Thorough => {
                let (run, agreement) =
                    self.tell_slow_from_stuck(mode, first_limits, &reference.observation, run)?;
                return verdict(run, agreement);
            }
            _ => {}
        }
        let moved = compare(&reference.observation, &run.observation, frames);
        if moved.is_empty() {
            return verdict(run, Agreement::Same);
        }
        // Watching takes a log, which the plain command of a wrong result does not have.
        let limits = match Symptom::of(&run.observation, &moved) {
            Symptom::Pathology(_) => limits,
            _ => limits.unwatched(),
        };
        if self.rigor == Rigor::Thorough
            && let Some(alone) = self.vm.run_alone(mode, limits)?
        {
            let vm = self.foreign.as_deref_mut().unwrap_or(&mut *self.vm);
            let expected = vm.run_alone(&lineup.reference, self.limits)?;
            let expected = expected.as_ref().unwrap_or(&reference.observation);
            let again = compare(expected, &alone, frames);
            // A program may print what a long-lived process has of its own, such as the name of a class loader.
            let is_steady = agree(&reference.observation, expected)
                || (vm.run_alone(&lineup.reference, self.limits)?)
                    .is_some_and(|it| agree(expected, &it));
            return if is_steady && !again.is_empty() {
                Ok(ModeVerdict {
                    mode: mode.clone(),
                    run: Run {
                        observation: alone,
                        ..run
                    },
                    agreement: Agreement::Split(again),
                    expected_alone: Some(expected.clone()),
                })
            } else {
                verdict(run, Agreement::Flaky(moved))
            };
        }
        // A JVM's own report is proof enough for a quick judge, and another crash would cost another JVM.
        let is_reported = self.rigor == Rigor::Quick
            && (run.observation.crash_report.is_some()
                || run.observation.has_blown_up()
                || run.evidence.has_crashed_alone);
        let repeats = is_reported || matches!(self.rigor, Rigor::Repeated(_)) || {
            let again = self.vm.run(mode, limits)?.observation;
            !compare(&reference.observation, &again, frames).is_empty()
        };
        verdict(
            run,
            if repeats {
                Agreement::Split(moved)
            } else {
                Agreement::Flaky(moved)
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Classes;

    /// Prints the next of its texts at each run, and notes the fuel that it was given.
    struct Script(std::vec::IntoIter<&'static str>, Vec<Option<u64>>);

    impl Executor for Script {
        fn load(&mut self, _: &TestProgram) -> Result<(), Error> {
            Ok(())
        }

        fn run(&mut self, _: &Mode, limits: Limits) -> Result<Run, Error> {
            self.1.push(limits.fuel);
            let mut run = Run::from(Observation::new(
                Ending::Exit(0),
                self.0.next().unwrap().into(),
                Vec::new(),
            ));
            run.evidence.fuel_used = Some(100);
            Ok(run)
        }
    }

    /// The agreement of one mode, or `None` for a nondeterministic program. Every text must be used.
    fn judge(rigor: Rigor, texts: &[&'static str]) -> (Option<Agreement>, Vec<Option<u64>>) {
        let mut script = Script(Vec::from(texts).into_iter(), Vec::new());
        let lineup = Lineup::new(
            Mode::new("slow"),
            vec![Mode::new("slow"), Mode::new("fast")],
        );
        let program = TestProgram::new("Main", Classes::Memory(Vec::new()));
        let verdict = Judge::new(&mut script)
            .with_rigor(rigor)
            .judge(&program, &lineup)
            .unwrap();
        assert_eq!(script.0.len(), 0);
        match verdict {
            Verdict::Judged { mut modes, .. } => (modes.pop().map(|mode| mode.agreement), script.1),
            Verdict::Nondeterministic(_) => (None, script.1),
            Verdict::Unfinished(run) => panic!("{run:?}"),
        }
    }

    #[test]
    fn the_reference_runs_twice_and_sets_the_fuel() {
        assert_eq!(
            judge(Rigor::Thorough, &["a", "a", "a"]),
            (Some(Agreement::Same), vec![None, None, Some(10_400)])
        );
        assert_eq!(judge(Rigor::Thorough, &["a", "b"]).0, None);
    }

    #[test]
    fn a_difference_is_a_split_only_if_it_repeats() {
        assert!(matches!(
            judge(Rigor::Thorough, &["a", "a", "b", "c"]).0,
            Some(Agreement::Split(_))
        ));
        assert!(matches!(
            judge(Rigor::Thorough, &["a", "a", "b", "a"]).0,
            Some(Agreement::Flaky(_))
        ));
    }

    #[test]
    fn a_rare_difference_counts_once_the_reference_has_proved_steady() {
        let rare = |texts| judge(Rigor::Repeated(2), texts).0;
        assert_eq!(rare(&["a", "a", "a"]), Some(Agreement::Same));
        let found = rare(&["a", "a", "b", "a", "a", "a", "a"]);
        assert!(matches!(found, Some(Agreement::Split(_))));
        assert_eq!(rare(&["a", "b", "a", "a", "b"]), None);
    }

    /// Its mode `fast` is wrong in a shared process. By itself each mode prints its text.
    struct Shared([&'static str; 2]);

    impl Executor for Shared {
        fn load(&mut self, _: &TestProgram) -> Result<(), Error> {
            Ok(())
        }

        fn run(&mut self, mode: &Mode, _: Limits) -> Result<Run, Error> {
            Ok(Observation::new(Ending::Exit(0), mode.name().into(), Vec::new()).into())
        }

        fn run_alone(&mut self, mode: &Mode, _: Limits) -> Result<Option<Observation>, Error> {
            Ok(Some(Observation::new(
                Ending::Exit(0),
                self.0[usize::from(mode.name() == "fast")].into(),
                Vec::new(),
            )))
        }
    }

    #[test]
    fn a_split_must_show_between_processes_of_their_own() {
        let is_split = |alone| {
            let program = TestProgram::new("Main", Classes::Memory(Vec::new()));
            let lineup = Lineup::new(Mode::new("slow"), vec![Mode::new("fast")]);
            let verdict = Judge::new(&mut Shared(alone))
                .judge(&program, &lineup)
                .unwrap();
            matches!(verdict, Verdict::Judged { modes, .. } if matches!(modes[0].agreement, Agreement::Split(_)))
        };
        assert_eq!(
            [
                ["slow", "fast"],
                ["slow", "slow"],
                ["other", "fast"],
                ["other", "other"]
            ]
            .map(is_split),
            [true, false, true, false]
        );
    }

    /// Every mode but `slow` hangs. It notes the whole seconds that each of those runs was given.
    struct Stuck(Vec<u64>);

    impl Executor for Stuck {
        fn load(&mut self, _: &TestProgram) -> Result<(), Error> {
            Ok(())
        }

        fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error> {
            if mode.name() == "slow" {
                return Ok(Run::ended(Ending::Exit(0)));
            }
            self.0.push(limits.time.as_secs());
            Ok(Run::ended(Ending::Timeout))
        }
    }

    #[test]
    fn a_program_that_hangs_is_waited_for_once() {
        let waits = |test_method: Option<&str>| {
            let mut program = TestProgram::new("Main", Classes::Memory(Vec::new()));
            program.test_method = test_method.map(String::from);
            let modes = ["a", "b", "c"].map(Mode::new).into();
            let mut vm = Stuck(Vec::new());
            let verdict =
                Judge::new(&mut vm).judge(&program, &Lineup::new(Mode::new("slow"), modes));
            let Ok(Verdict::Judged { modes, .. }) = verdict else {
                panic!("{verdict:?}")
            };
            assert!(
                modes
                    .iter()
                    .all(|it| matches!(it.agreement, Agreement::Split(_)))
            );
            vm.0
        };
        assert_eq!(waits(None), [60, 240, 60, 60]);
        // The first wait depends on how long the reference took.
        let generated = waits(Some("t"));
        assert!(generated[1] > generated[0] && generated[2..] == [generated[0]; 2]);
        let after =
            |seconds| time_after(Duration::from_secs(seconds), SPARE_TIME, Limits::default());
        assert_eq!([0, 1, 6].map(|it| after(it).as_secs()), [10, 20, 60]);
    }

    /// Every mode but `slow` crashes, with this report. It counts those runs.
    struct Crashing(Option<String>, u32);

    impl Executor for Crashing {
        fn load(&mut self, _: &TestProgram) -> Result<(), Error> {
            Ok(())
        }

        fn run(&mut self, mode: &Mode, _: Limits) -> Result<Run, Error> {
            if mode.name() == "slow" {
                return Ok(Run::ended(Ending::Exit(0)));
            }
            self.1 += 1;
            let mut run = Run::ended(Ending::Crash("SIGSEGV".into()));
            run.observation.crash_report.clone_from(&self.0);
            Ok(run)
        }
    }

    #[test]
    fn only_a_quick_judge_takes_a_reported_crash_at_its_word() {
        let runs = |rigor, report: Option<&str>| {
            let mut vm = Crashing(report.map(String::from), 0);
            let program = TestProgram::new("Main", Classes::Memory(Vec::new()));
            let lineup = Lineup::new(Mode::new("slow"), vec![Mode::new("fast")]);
            let mut judge = Judge::new(&mut vm).with_rigor(rigor);
            judge.judge(&program, &lineup).unwrap();
            vm.1
        };
        assert_eq!(runs(Rigor::Quick, Some("report")), 1);
        assert_eq!(runs(Rigor::Quick, None), 2);
        assert_eq!(runs(Rigor::Thorough, Some("report")), 2);
    }

    #[test]
    fn a_quick_judge_doubts_the_reference_only_after_a_difference() {
        assert_eq!(judge(Rigor::Quick, &["a", "a"]).0, Some(Agreement::Same));
        assert!(matches!(
            judge(Rigor::Quick, &["a", "b", "b", "a"]).0,
            Some(Agreement::Split(_))
        ));
        assert_eq!(judge(Rigor::Quick, &["a", "b", "c", "d"]).0, None);
    }
}
