//! One program, from its origin to its report and its findings.

use std::path::Path;

use jitfuzz_classfile::ClassFile;
use jitfuzz_classgen::Program;

use super::{Engine, Judged};
use crate::backend::{Draw, Plan, Settings};
use crate::compare::{Assessment, Examiner, Failure, Rigor, Symptom};
use crate::model::{Error, Kind, PathologyKind, Target, Testcase};
use crate::reduce::{Reducer, Reproducer};
use crate::report::{Derivation, Finding, Origin, ProgramReport};
use crate::run::corpus::ProgramFile;
use crate::run::inputs::{Modes, examine_input};
use crate::run::variants::Examined;

/// A program, and what its runs showed.
pub(super) struct Outcome {
    name: String,
    assessment: Assessment,
    /// Its classes, unless it is generated.
    stored: Option<Testcase>,
    tree: Option<Program>,
    derivation: Option<Derivation>,
}

impl Outcome {
    /// Whether it did anything but agree, or get discarded.
    pub(super) fn is_suspect(&self) -> bool {
        let mut kinds = self.assessment.failures.iter().map(|it| it.kind);
        kinds.any(|it| !matches!(it, Kind::Discarded | Kind::Unsupported))
    }

    /// Whether the JDK of `--against` has all of its failures.
    pub(super) fn is_excused(&self) -> bool {
        self.assessment
            .failures
            .iter()
            .all(|it| it.kind == Kind::Known)
    }

    fn testcase(&self) -> Option<Testcase> {
        (self.stored.clone()).or_else(|| self.tree.as_ref().map(Testcase::of_generated))
    }

    fn throws_on_every_call(&self) -> bool {
        let thrown: u64 = self.assessment.exceptions.values().sum();
        // A program of the record format has many idioms, each under a handler of its own.
        (self.tree.as_ref()).is_some_and(|it| it.mode_tuning().is_some() && thrown >= it.calls())
    }
}

impl Engine {
    /// The result of a program that gets no further runs.
    pub(super) fn untriaged(&self, origin: Origin, outcome: Outcome) -> Judged {
        let Plan { backend, choices } = self.plan();
        let is_compiled = (outcome.assessment.runs.iter()).any(|(mode, is_confirmed)| {
            *is_confirmed && backend.compiles(mode.name(), &choices.reference)
        });
        Judged {
            origin,
            report: ProgramReport::of(
                &outcome.assessment,
                &outcome.name,
                self.settings().fail_on_rejection,
            ),
            is_worth_mutating: is_compiled
                && !outcome.is_suspect()
                && !outcome.throws_on_every_call(),
            assessment: outcome.assessment,
            findings: Vec::new(),
            repeats: Vec::new(),
            was_flaky: false,
        }
    }

    /// Makes known ones of the failures that the JDK of `--against` has too. Those of a file are seen to as it is examined.
    pub(super) fn excuse_shared(
        &self,
        mut examiner: Examiner<'_>,
        origin: &Origin,
        outcome: &mut Outcome,
        is_final: bool,
    ) -> Result<(), Error> {
        let against = self
            .settings()
            .against
            .as_ref()
            .filter(|_| !matches!(origin, Origin::File(_)));
        match against.and_then(|it| Some((it, outcome.testcase()?))) {
            Some((against, testcase)) => against.excuse(
                &mut outcome.assessment.failures,
                &testcase.program(),
                &mut examiner,
                is_final,
            ),
            None => Ok(()),
        }
    }

    /// Judges one program thoroughly, and gives a finding with its blame for each of its bugs. `screened` is what it
    /// has shown already.
    pub(super) fn judge(
        &self,
        mut examiner: Examiner<'_>,
        origin: Origin,
        screened: Option<Outcome>,
    ) -> Result<Judged, Error> {
        if matches!(origin, Origin::Input(..) | Origin::File(_)) {
            // A JVM's library keeps its profile, which could hide what the input once showed.
            examiner.vm.renew();
        }
        let was_suspect = screened.is_some();
        let is_out_of_time = |error: &Error| {
            matches!(error, Error::Interrupted) && self.settings().stop().check().is_ok()
        };
        let mut outcome = match (self.examine(examiner.reborrow(), &origin), screened) {
            (Ok(mut again), Some(first)) if !again.is_suspect() => {
                // What was wrong once is still a bug.
                let failures = first.assessment.failures.into_iter();
                // The screening's limit on a compilation was a shorter one.
                let is_slow =
                    |it: &Failure| it.symptom == Symptom::Pathology(PathologyKind::CompileTime);
                let once = failures
                    .filter(|it| matches!(it.kind, Kind::Split | Kind::Flaky) && !is_slow(it));
                (again.assessment.failures).extend(once.map(|it| Failure {
                    kind: Kind::Flaky,
                    ..it
                }));
                again
            }
            (Err(error), Some(first)) if is_out_of_time(&error) => first,
            (outcome, _) => outcome?,
        };
        let fail_on_rejection = self.settings().fail_on_rejection;
        let is_finding = |it: &Failure| it.fails(fail_on_rejection) && it.kind != Kind::BadInput;
        let mut failures = outcome.assessment.failures.iter();
        let may_fail = failures.any(|it| is_finding(it) || it.is_wrong_once());
        let Some(testcase) = may_fail.then(|| outcome.testcase()).flatten() else {
            let mut kinds = outcome.assessment.failures.iter().map(|it| it.kind);
            let was_flaky = was_suspect && kinds.all(|it| it == Kind::Flaky);
            return Ok(Judged {
                was_flaky,
                ..self.untriaged(origin, outcome)
            });
        };
        let mut reducer = Reducer {
            plan: self.plan(),
            examiner: examiner.reborrow(),
        };
        for failure in &mut outcome.assessment.failures {
            match reducer.establish(&testcase, failure) {
                Err(error) if is_out_of_time(&error) => failure.kind = Kind::Split,
                established => established?,
            }
        }
        match self.excuse_shared(examiner.reborrow(), &origin, &mut outcome, true) {
            Err(error) if is_out_of_time(&error) => {}
            excused => excused?,
        }
        let (tree, derivation) = (outcome.tree.clone(), outcome.derivation.take());
        let mut judged = self.untriaged(origin, outcome);
        let finding = |failure: &Failure| {
            let original = Reproducer {
                tree: tree.clone(),
                ..Reproducer::new(testcase.clone(), failure.clone())
            };
            Finding {
                derivation: derivation.clone(),
                ..Finding::new(&judged.report, judged.origin.clone(), original)
            }
        };
        let failures = judged
            .assessment
            .failures
            .iter()
            .filter(|it| is_finding(it));
        let failing = Vec::from_iter(failures.map(finding));
        judged.was_flaky = was_suspect && failing.is_empty();
        if !failing.is_empty() && (self.campaign.writes_findings || !self.known.is_empty()) {
            self.campaign.announce.inspect(|it| it(&judged.report));
            self.sort(examiner, failing, &mut judged)?;
        }
        Ok(judged)
    }

    /// A quick examiner runs an input in the modes that it draws, and a thorough one in all.
    pub(super) fn examine(
        &self,
        mut examiner: Examiner<'_>,
        origin: &Origin,
    ) -> Result<Outcome, Error> {
        let plan = self.plan();
        if let Some(tests) = &self.tests
            && let Some(examined) = tests.examine_origin(&mut examiner, origin)?
        {
            let Examined {
                mut assessment,
                testcase,
                derivation,
            } = examined;
            for failure in assessment
                .failures
                .iter_mut()
                .filter(|it| it.kind != Kind::Split)
            {
                failure.details.push(derivation.recipe.test.clone());
            }
            return Ok(Outcome {
                name: origin.name(),
                assessment,
                stored: testcase,
                tree: None,
                derivation: Some(derivation),
            });
        }
        let (assessment, stored, tree) = match origin {
            Origin::Seed(seed, options) => {
                let program = Program::from_seed_within(*seed, options, &plan.choices.filter);
                let lineup = plan.lineup_of(Draw::Seed(*seed, &program));
                (
                    examiner.examine_generated(&program, &lineup)?,
                    None,
                    Some(program),
                )
            }
            Origin::Input(Target::Mutate, bytes) => {
                let assessment = examiner.examine_raw_class(bytes, &plan.raw_class_lineup()?)?;
                let class = ClassFile::parse(bytes).ok();
                (
                    assessment,
                    class.map(|it| Testcase::new(&it.name.clone(), [it])),
                    None,
                )
            }
            Origin::Input(target, bytes) => {
                let (program, flags) = plan.read_input(*target, bytes)?;
                let runs_all = self.search.as_ref().is_some_and(|it| it.runs_all_modes);
                let modes = match examiner.rigor {
                    Rigor::Quick if !runs_all => Modes::Drawn,
                    _ => Modes::All,
                };
                let assessment =
                    examine_input(&mut examiner, plan, *target, &program, &flags, modes)?;
                (assessment, None, Some(program))
            }
            Origin::File(file) => {
                let (assessment, stored) =
                    examine_file(self.settings(), plan, &mut examiner, file)?;
                (assessment, stored, None)
            }
            Origin::Variant(_) => unreachable!("a variant has tests"),
        };
        let name = match (&tree, &stored) {
            (Some(program), _) => program.name().into(),
            (None, Some(testcase)) => testcase.main_class.replace('/', "."),
            (None, None) => origin.name(),
        };
        Ok(Outcome {
            name,
            assessment,
            stored,
            tree,
            derivation: None,
        })
    }
}

/// A file that cannot be used is reported, and the rest go on.
fn examine_file(
    settings: &Settings,
    plan: &Plan,
    examiner: &mut Examiner<'_>,
    file: &Path,
) -> Result<(Assessment, Option<Testcase>), Error> {
    let read = || {
        let programs =
            ProgramFile::open(file, settings, || unreachable!("source is not replayed"))?;
        Ok::<_, Error>((programs.first().testcase(plan)?, programs))
    };
    match read() {
        Ok((testcase, programs)) => Ok((
            programs
                .first()
                .examine_as_stored(examiner.reborrow(), settings, plan)?,
            Some(testcase),
        )),
        Err(error) if error.is_usage() => Ok((Assessment::bad_input(error.to_string()), None)),
        Err(error) => Err(error),
    }
}
