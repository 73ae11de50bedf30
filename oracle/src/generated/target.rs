//! The fuzz targets: what each makes of an input, and which runs it compares.

use std::fmt;
use std::sync::Arc;

use jitfuzz_classfile::ClassFile;
use jitfuzz_classgen::Program;

use super::bench::{Bench, lower};
use crate::embedded::Compilers;
use crate::examination::{Examination, Fault};
use crate::executor::Setting;
use crate::tuning::Tuning;
use crate::{
    Classes, Error, Executor, Judge, Kind, Limits, Lineup, ModeDefinition, Plan, TestProgram,
    Verdict,
};

/// What the runs of all stages of one `optimizer` input may spend together. A program that needs more gets a sample of its
/// stages, or libFuzzer would report it as a timeout.
const STAGES_FUEL: u64 = 2_000_000;

/// What a class of `mutate` may spend. Nothing keeps it small, as the generator does its own programs.
const CLASS_FUEL: u64 = 20_000;
const CLASS_LIMITS: [(&str, &str); 2] = [("MAX_HEAP", "4194304"), ("MAX_OUTPUT", "1048576")];

/// A fuzz target. It displays as its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// A generated program, in the modes of the plan that it draws.
    #[default]
    Jitfuzz,
    /// A generated program, with its IR interpreted after translation and after each pass that changed it.
    Optimizer,
    /// A generated program, with each method compiled by a reused compiler and by a fresh one.
    Recompile,
    /// The input as a class file, in every mode of the plan if it loads.
    Mutate,
}

impl Target {
    /// Every target.
    pub const ALL: &[Target] = &[
        Self::Jitfuzz,
        Self::Optimizer,
        Self::Recompile,
        Self::Mutate,
    ];

    /// Its name, which is also that of its folders under `fuzz/`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Jitfuzz => "jitfuzz",
            Self::Optimizer => "optimizer",
            Self::Recompile => "recompile",
            Self::Mutate => "mutate",
        }
    }

    /// The modes that it compares first, under the options that a program draws.
    pub(crate) fn lineup(self, plan: &Plan, program: Option<&Program>) -> Lineup {
        let mut lineup = plan.tuned_lineup(program);
        let fixed = |(knob, value): (&'static str, &'static str)| -> Setting {
            (knob.into(), value.into())
        };
        match self {
            Self::Jitfuzz => {}
            Self::Optimizer => {
                let mode = ModeDefinition::named("ir-interp").expect("it is a mode");
                let mut knobs = Vec::new();
                if let Some(program) = program {
                    let tuning = Tuning::of(program, plan.control_fuel());
                    knobs = tuning.knobs(mode);
                    // The passes that speculate need the profile of some interpreted calls.
                    knobs.extend(tuning.threshold());
                }
                lineup.modes = vec![plan.mode(mode, knobs)];
            }
            Self::Recompile => {
                lineup.modes.retain(|it| {
                    ModeDefinition::named(it.name()).is_ok_and(|it| it.compilers != Compilers::None)
                });
                lineup
                    .modes
                    .iter_mut()
                    .for_each(|mode| mode.knobs.push(fixed(("JIT_CHECK_REUSE", "1"))));
            }
            Self::Mutate => {
                let modes = lineup.modes.iter_mut().chain([&mut lineup.reference]);
                modes.for_each(|mode| mode.knobs.extend(CLASS_LIMITS.map(fixed)));
            }
        }
        lineup
    }
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

/// Which of a plan's modes a fuzz input runs in.
#[derive(Clone, Copy)]
pub(super) enum Modes {
    Drawn,
    All,
}

impl<E: Executor> Bench<E> {
    /// Examines a generated program as a target does.
    pub(super) fn examine_for(
        &mut self,
        target: Target,
        program: &Program,
        plan: &Plan,
        modes: Modes,
    ) -> Result<Examination, Error> {
        let classes = lower(program, self.rigor);
        let lineup = match (modes, &classes) {
            (Modes::Drawn, Ok(classes)) => {
                target.lineup(&plan.drawn_by(program, classes), Some(program))
            }
            _ => target.lineup(plan, Some(program)),
        };
        let mut whole = self.examine_lowered(program, classes, &lineup)?;
        if target != Target::Optimizer || !whole.judged {
            return Ok(whole);
        }
        let later = whole
            .stages
            .iter()
            .filter(|(stage, _)| **stage > 0)
            .map(|(&stage, pass)| (stage, pass.as_str()));
        let stages: Vec<(u16, &str)> = [(0, "translation")].into_iter().chain(later).collect();
        let stride =
            (whole.fuel_used.unwrap_or(0) * stages.len() as u64).div_ceil(STAGES_FUEL) as usize;
        if whole.faults.is_empty() && stride > 1 {
            let sample: Vec<_> = stages.iter().copied().step_by(stride).collect();
            if self.first_wrong_stage(program, &lineup, &sample)?.is_none() {
                return Ok(whole);
            }
        }
        if let Some(fault) = self.first_wrong_stage(program, &lineup, &stages)? {
            whole.faults = vec![fault];
        }
        Ok(whole)
    }

    /// Runs the lineup's one mode with the optimizer stopped after each of these stages, which come with their passes.
    fn first_wrong_stage(
        &mut self,
        program: &Program,
        lineup: &Lineup,
        stages: &[(u16, &str)],
    ) -> Result<Option<Fault>, Error> {
        let mut lineup = Lineup::new(
            lineup.reference.clone(),
            vec![lineup.modes[0].clone(); stages.len()],
        );
        for (mode, (stage, _)) in lineup.modes.iter_mut().zip(stages) {
            mode.knobs
                .push(("JIT_STAGE_LIMIT".into(), stage.to_string().into()));
        }
        let Some(mut first) = self.examine(program, &lineup)?.faults.into_iter().next() else {
            return Ok(None);
        };
        let culprit = lineup
            .modes
            .iter()
            .zip(stages)
            .find(|(mode, _)| **mode == first.mode);
        first.details.extend(culprit.map(|(_, (stage, pass))| {
            format!("the IR is first wrong after {pass} (stage {stage})")
        }));
        Ok(Some(first))
    }

    /// Examines bytes as a class file. One that does not load, does not finish, or sees something that may differ by tier
    /// is not judged, and has no fault.
    pub(super) fn examine_class(
        &mut self,
        bytes: &[u8],
        plan: &Plan,
    ) -> Result<Examination, Error> {
        let Ok(class) = ClassFile::parse(bytes) else {
            return Ok(Examination::default());
        };
        let program = TestProgram::new(class.name.clone(), Classes::Memory(vec![Arc::new(class)]));
        let (lineup, limits) = (
            Target::Mutate.lineup(plan, None),
            Limits {
                fuel: Some(CLASS_FUEL),
                ..self.limits
            },
        );
        self.subject.load(&program)?;
        // Only the reference is sure to stop: once it has seen a full stack, the other modes get no limit.
        if self
            .subject
            .run(&lineup.reference, limits)?
            .evidence
            .tier_dependent
        {
            return Ok(Examination::default());
        }
        let verdict = Judge::new(&mut self.subject)
            .within(limits)
            .with_rigor(self.rigor)
            .judge(&program, &lineup)?;
        if matches!(&verdict, Verdict::Judged { modes, .. } if modes.iter().any(|it| it.run.evidence.tier_dependent))
        {
            return Ok(Examination::default());
        }
        let mut examination = Examination::of(verdict, &lineup);
        let is_excused = |kind: Kind, symptom: &str| {
            matches!(kind, Kind::Unsupported | Kind::BadInput | Kind::Discarded)
                || (kind, symptom) == (Kind::Invalid, "output-limit")
        };
        examination
            .faults
            .retain(|fault| !is_excused(fault.kind, &fault.symptom));
        Ok(examination)
    }
}
