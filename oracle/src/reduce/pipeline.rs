//! The order of the reduction's steps, which is the same for every command and every VM.

use std::collections::BTreeSet;

use jitfuzz_classgen::Program;

use super::bytecode::{Metered, reduce_classes, shrink_constants};
use super::options::fewest_options;
use super::source::{indented, reduce_source};
use super::tree;
use crate::backend::{Blame, Plan, embedded_interpreter};
use crate::compare::{Examiner, Failure, Interpreter, Predicate, Process, Rigor};
use crate::model::{Error, Mode, Testcase};
use crate::process::{Jdk, Stop};
use crate::reduce::{JavacSetup, SourceCompiler};

/// How often a simpler mode is looked for. A smaller program may fail in one that a larger did not.
const SIMPLIFYING_ROUNDS: usize = 2;

/// A failing program, and what is known of its failure.
#[derive(Clone)]
pub(crate) struct Reproducer {
    pub(crate) testcase: Testcase,
    pub(crate) failure: Failure,
    /// The generated program. Once the bytecode is reduced, it is an earlier form of the testcase.
    pub(crate) tree: Option<Program>,
    /// The text that the classes were compiled from, where that is what is reduced.
    pub(crate) source: Option<String>,
    pub(crate) blame: Option<Blame>,
    pub(crate) is_reduced: bool,
    /// The modes in which the program shows this bug.
    pub(crate) modes: BTreeSet<String>,
    /// Why it has no blame, and so no signature, though its VM gives them.
    pub(crate) unblamed: Option<&'static str>,
    /// Why a generated program has no `source`, once that has been tried.
    pub(crate) why_no_source: Option<&'static str>,
}

impl Reproducer {
    pub(crate) fn new(testcase: Testcase, failure: Failure) -> Self {
        Self {
            modes: [failure.mode.name().into()].into(),
            unblamed: None,
            why_no_source: None,
            testcase,
            failure,
            tree: None,
            source: None,
            blame: None,
            is_reduced: false,
        }
    }

    /// What its blame says. Two failures that differ in this are taken for two bugs.
    pub(crate) fn identity(&self) -> Option<(&str, &BTreeSet<String>)> {
        self.blame.as_ref().map(|it| (&*it.signature, &it.needs))
    }

    /// Whether a reduction of a program that was blamed as it was `found` has come to another bug.
    pub(crate) fn has_slipped_from(&self, found: &Self) -> bool {
        found
            .identity()
            .is_some_and(|it| self.identity() != Some(it))
    }

    fn cure(&self) -> &[String] {
        self.blame.as_ref().map_or(&[], |it| &it.cure)
    }
}

/// Reduces and blames failures of one VM.
pub(crate) struct Reducer<'a> {
    pub(crate) plan: &'a Plan,
    pub(crate) examiner: Examiner<'a>,
}

impl Reducer<'_> {
    /// The failure as its testcase shows it now, if it does.
    pub(crate) fn failure_again(&mut self, it: &Reproducer) -> Result<Option<Failure>, Error> {
        match self.predicate(it)? {
            Some(mut predicate) => predicate.confirm(&it.testcase, &it.failure.mode),
            None => Ok(None),
        }
    }

    /// Whether it shows in the process that runs other programs too, which is quicker to ask.
    pub(crate) fn seems_to_fail(&mut self, it: &Reproducer) -> Result<bool, Error> {
        match self.predicate(it)? {
            Some(mut predicate) => Ok(predicate.same(&it.testcase, &it.failure.mode)?.is_some()),
            None => Ok(false),
        }
    }

    /// Finds what is at fault, and leaves the program as it is.
    pub(crate) fn blame(&mut self, it: &mut Reproducer) -> Result<(), Error> {
        let Plan { backend, choices } = self.plan;
        if it.failure.is_unrepeated() {
            it.unblamed = Some("it did not show again");
        } else if let Some(mut predicate) = self.predicate(it)? {
            it.blame = backend.blamer().blame(
                &mut predicate,
                &it.testcase,
                &it.failure,
                &choices.known,
            )?;
        }
        Ok(())
    }

    /// Why a split may be one that the specification allows.
    pub(super) fn legal_difference(
        &self,
        testcase: &Testcase,
        split: &mut Failure,
    ) -> Result<Option<&'static str>, Error> {
        let Examiner { limits, stop, .. } = self.examiner;
        self.plan
            .legal_difference(testcase.program(), split, limits, stop)
    }

    /// Takes what it can out of a generated program's tree. `progress` is told each new size. After an error on a VM without
    /// a launcher, `best` is the best so far.
    pub(crate) fn shrink_tree(
        &mut self,
        best: &mut Reproducer,
        progress: &mut dyn FnMut(usize),
    ) -> Result<(), Error> {
        let Some(program) = &best.tree else {
            return Ok(());
        };
        let mut latest = None;
        let outcome = tree::shrink(
            self.examiner.reborrow(),
            program,
            &self.plan.reference(),
            &best.failure,
            best.cure(),
            &mut |program, failure| {
                progress(Testcase::of_generated(program).size());
                latest = Some((program.clone(), failure));
            },
        );
        let unconfirmed = latest.filter(|_| !self.plan.backend.traits().has_launcher);
        if let Some((program, failure)) = outcome.as_ref().ok().cloned().or(unconfirmed) {
            best.testcase = Testcase::of_generated(&program);
            (best.failure, best.tree) = (failure, Some(program));
            best.is_reduced |= outcome.is_err();
        }
        outcome.map(drop)
    }

    /// Goes on with a generated program's Java form, if javac takes it and it fails too. It gives the
    /// javac for the further steps, or notes why there is none.
    pub(crate) fn turn_to_java(
        &mut self,
        best: &mut Reproducer,
        jdk: Option<&Jdk>,
    ) -> Result<Option<SourceCompiler>, Error> {
        let Some(tree) = &best.tree else {
            return Ok(None);
        };
        let Some(source) = tree.java_source() else {
            best.why_no_source = Some("it has code that Java cannot express");
            return Ok(None);
        };
        let Some(jdk) = jdk else {
            best.why_no_source =
                Some("there is no javac; name a JDK that has one with --also-java");
            return Ok(None);
        };
        let file = format!("{}.java", best.testcase.main_class);
        let setup = JavacSetup::for_classes(&best.testcase);
        let mut javac = SourceCompiler::start(jdk, file.as_ref(), &setup, self.examiner.stop)?;
        let testcase = best.testcase.with_classes(javac.compile(&source)?);
        if testcase.classes.is_empty() {
            best.why_no_source = Some("javac refuses the source that jitfuzz printed");
            return Ok(None);
        }
        let Some(mut predicate) = self.predicate(best)? else {
            return Ok(None);
        };
        let Some(failure) = predicate.confirm(&testcase, &best.failure.mode)? else {
            best.why_no_source = Some("javac's code for its source does not fail");
            return Ok(None);
        };
        best.testcase = testcase;
        best.failure = failure;
        best.source = Some(source);
        Ok(Some(javac))
    }

    /// Runs the steps after the tree's. With a `javac` the source is reduced, and else the classes. `progress`
    /// is told each new size. After an error, `best` is the best so far, with the blame that it had.
    pub(crate) fn reduce(
        &mut self,
        best: &mut Reproducer,
        javac: Option<&mut SourceCompiler>,
        progress: &mut dyn FnMut(usize),
    ) -> Result<(), Error> {
        let plan = self.plan;
        let backend = &*plan.backend;
        let stop = self.examiner.stop;
        let Some(mut predicate) = self.predicate(best)? else {
            return Ok(());
        };
        // Our interpreter tells an endless candidate by fuel, where the VM would need a timeout.
        if !backend.traits().counts_fuel
            && let Some(interpreter) = embedded_interpreter()?
            && !predicate.screen_with(interpreter, &best.testcase)?
            && backend.traits().has_launcher
        {
            let vm = Box::new(Metered::new(plan.executor(stop)?));
            predicate.screen_with(
                Interpreter {
                    vm,
                    mode: plan.reference(),
                },
                &best.testcase,
            )?;
        }
        predicate.cure = best.cure().into();
        let mut steps = Steps {
            plan,
            predicate,
            javac,
            progress,
            stop,
        };
        steps.run_and_confirm(best)?;
        steps.predicate.cure.clear();
        if best.tree.is_some() {
            best.source = best.source.as_deref().map(indented);
        }
        best.blame = backend.blamer().explain(
            &mut steps.predicate,
            &best.testcase,
            &best.failure,
            best.blame.as_ref(),
        )?;
        if let Some(frequency) = best.failure.frequency {
            // The reduction may have taken out what made it rare.
            let may_share = frequency.process == Process::Shared;
            let again =
                self.examiner
                    .measure(&best.testcase, &best.failure, Vec::new(), may_share)?;
            if !again.is_unrepeated() {
                best.failure = again;
            }
        }
        Ok(())
    }

    pub(super) fn predicate(&mut self, it: &Reproducer) -> Result<Option<Predicate<'_>>, Error> {
        Predicate::new(self.examiner.reborrow(), &it.testcase, &it.failure)
    }
}

/// The steps that work on a comparison of a mode with a reference.
struct Steps<'p, 'a> {
    plan: &'a Plan,
    predicate: Predicate<'p>,
    javac: Option<&'a mut SourceCompiler>,
    progress: &'a mut dyn FnMut(usize),
    stop: &'a Stop,
}

fn is_legal(
    plan: &Plan,
    predicate: &Predicate<'_>,
    stop: &Stop,
    testcase: &Testcase,
    failure: &Failure,
) -> Result<bool, Error> {
    // A screen has vetted the candidates of a VM that does not find legal differences by experiment.
    if !plan.backend.blamer().blames_by_experiment() {
        return Ok(false);
    }
    let split = &mut failure.clone();
    let excuse = plan.legal_difference(testcase.program(), split, predicate.limits(), stop)?;
    Ok(excuse.is_some())
}

impl Steps<'_, '_> {
    fn run_and_confirm(&mut self, best: &mut Reproducer) -> Result<(), Error> {
        // What fails in a JVM that has run other programs may pass in a new one, and a candidate may come to print what
        // may rightly differ. Only then is each step checked for both.
        for rigor in [Rigor::Quick, Rigor::Thorough] {
            let start = best.clone();
            self.predicate.rigor = rigor;
            self.run(best)?;
            if let Some(failure) = self.predicate.confirm(&best.testcase, &best.failure.mode)?
                && !is_legal(
                    self.plan,
                    &self.predicate,
                    self.stop,
                    &best.testcase,
                    &failure,
                )?
            {
                best.failure = failure;
                best.is_reduced = true;
                break;
            }
            *best = start;
        }
        Ok(())
    }

    fn run(&mut self, best: &mut Reproducer) -> Result<(), Error> {
        let mut reduced_in = None;
        for _ in 0..SIMPLIFYING_ROUNDS {
            best.failure = (self.plan.backend).blamer().simplify_mode(
                &mut self.predicate,
                &best.testcase,
                &best.failure,
            )?;
            self.reduce_in_new_mode(best, &mut reduced_in)?;
        }
        // Options go last: fewer registers or lower thresholds let a smaller program fail.
        self.drop_options(best)?;
        self.reduce_in_new_mode(best, &mut reduced_in)?;
        self.drop_options(best)
    }

    fn drop_options(&mut self, best: &mut Reproducer) -> Result<(), Error> {
        best.failure = fewest_options(
            &*self.plan.backend,
            &mut self.predicate,
            &best.testcase,
            &best.failure,
        )?;
        Ok(())
    }

    /// Reduces the program, unless that has just been done in the same mode.
    fn reduce_in_new_mode(
        &mut self,
        best: &mut Reproducer,
        reduced_in: &mut Option<Mode>,
    ) -> Result<(), Error> {
        // Without its bounds checks a generated program could differ for a reason of its own.
        if best.tree.is_some() && best.testcase.uses_unsafe() {
            return Ok(());
        }
        let mode = best.failure.mode.clone();
        if reduced_in.replace(mode.clone()).as_ref() == Some(&mode) {
            return Ok(());
        }
        let Self {
            plan,
            predicate,
            progress,
            stop,
            ..
        } = self;
        let Reproducer {
            testcase,
            failure,
            source,
            ..
        } = best;
        let mut accept = |predicate: &mut Predicate<'_>, candidate: &Testcase| {
            if !stop.allows_a_candidate() {
                return Ok(false);
            }
            let Some(same) = predicate.same(candidate, &mode)? else {
                return Ok(false);
            };
            if predicate.rigor == Rigor::Thorough
                && is_legal(plan, predicate, stop, candidate, &same)?
            {
                return Ok(false);
            }
            *failure = same;
            progress(candidate.size());
            Ok(true)
        };
        let (Some(source), Some(javac)) = (source, &mut self.javac) else {
            if predicate.is_long_running() {
                shrink_constants(testcase, &mut |candidate| accept(predicate, candidate))?;
            }
            return reduce_classes(testcase, &mut |candidate| accept(predicate, candidate));
        };
        reduce_source(source, &mut |text| {
            if !stop.allows_a_candidate() {
                return Ok(false);
            }
            let classes = predicate.unless_stopped(javac.compile(text))?;
            let candidate = testcase.with_classes(classes);
            let is_accepted = !candidate.classes.is_empty() && accept(predicate, &candidate)?;
            if is_accepted {
                *testcase = candidate;
            }
            Ok(is_accepted)
        })
    }
}
