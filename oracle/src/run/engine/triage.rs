//! What is done with a failing program before its findings are written.

use std::time::Instant;

use super::{Engine, Judged};
use crate::backend::Against;
use crate::compare::Examiner;
use crate::model::{Error, GENERATED, Kind};
use crate::process::Stop;
use crate::reduce::{Filing, NOT_CONFINED, Reducer};
use crate::report::{Finding, Origin};
use crate::run::Reduction;
use crate::run::vms::Vms;

/// The bugs of one program.
#[derive(Default)]
struct Sorted {
    new: Vec<Finding>,
    /// Each with its note.
    known: Vec<(Finding, String)>,
}

impl Engine {
    /// Takes a finding for each failure of a program, and leaves one for each of its bugs. The report then says which
    /// mode shows which. After Ctrl-C what is left has no blame, and is still a finding.
    pub(super) fn sort(
        &self,
        mut examiner: Examiner<'_>,
        failing: Vec<Finding>,
        judged: &mut Judged,
    ) -> Result<(), Error> {
        let mut plan = self.plan().clone();
        plan.choices.known = self.known.signatures();
        let reducer = &mut Reducer {
            plan: &plan,
            examiner: examiner.reborrow(),
        };
        let mut sorted = Sorted::default();
        let outcome = if plan.backend.blamer().blames_by_experiment() {
            self.sort_by_blame(reducer, &failing, &mut sorted)
        } else {
            self.sort_by_mode(reducer, &failing, &mut sorted)
        };
        let why = match outcome {
            Ok(why) => why,
            Err(Error::Interrupted) if self.settings().stop().check().is_ok() => {
                Some("its runs take too long")
            }
            Err(Error::Interrupted) => Some("the run was stopped first"),
            Err(error) => return Err(error),
        };
        if why.is_some() {
            let mut finding = failing[0].clone();
            finding.reduced.unblamed = why;
            finding.reduced.modes = failing
                .iter()
                .flat_map(|it| it.reduced.modes.clone())
                .collect();
            sorted = Sorted::default();
            sorted.new.push(finding);
        }
        for finding in &mut sorted.new {
            finding.found_as = finding.reduced.signature();
        }
        let new: Vec<_> = sorted.new.iter().map(|it| &it.reduced).collect();
        let known: Vec<_> = sorted
            .known
            .iter()
            .map(|(bug, note)| (&bug.reduced, &**note))
            .collect();
        judged.report.attribute(&new, &known);
        (judged.findings, judged.repeats) = (sorted.new, sorted.known);
        Ok(())
    }

    /// It gives the reason if nothing can be blamed.
    fn sort_by_blame(
        &self,
        reducer: &mut Reducer<'_>,
        failing: &[Finding],
        sorted: &mut Sorted,
    ) -> Result<Option<&'static str>, Error> {
        let mut bugs = Vec::new();
        for finding in failing {
            let mut it = finding.reduced.clone();
            let is_split = it.failure.kind == Kind::Split && !it.failure.is_unrepeated();
            let is_users = matches!(finding.origin, Origin::File(_))
                && !it.testcase.main_class.starts_with(GENERATED);
            if is_split && is_users && !reducer.fails_confined(&mut it, None)? {
                return Ok(Some(NOT_CONFINED));
            }
            reducer.separate(it, &mut bugs)?;
        }
        for mut bug in bugs {
            let settings = &self.campaign.settings;
            let mut note = self.known.note_of(&bug, reducer, settings)?;
            if note.is_none() {
                reducer.check_steadiness(&mut bug)?;
                note = self.known.note_of(&bug, reducer, settings)?;
            }
            // One of a program's bugs may be shared, now that the others are switched off.
            if let (None, Some(against)) = (&note, &settings.against)
                && against.has(&bug.testcase.program(), &bug.failure, &mut reducer.examiner)?
            {
                note = Some(Against::SHARED.into());
            }
            match note {
                Some(note) => sorted.known.push((failing[0].of_bug(bug), note)),
                None => sorted.new.push(failing[0].of_bug(bug)),
            }
        }
        Ok(None)
    }

    /// Where a signature needs a reduction, or says little, only the first failure that is not known becomes a finding.
    /// It stands for all that follow.
    fn sort_by_mode(
        &self,
        reducer: &mut Reducer<'_>,
        failing: &[Finding],
        sorted: &mut Sorted,
    ) -> Result<Option<&'static str>, Error> {
        for (position, finding) in failing.iter().enumerate() {
            let mut finding = finding.clone();
            match self.identify(reducer, &mut finding)? {
                Some(note) => {
                    let signature = finding.reduced.signature();
                    match sorted
                        .known
                        .iter_mut()
                        .find(|(it, _)| it.reduced.signature() == signature)
                    {
                        Some((earlier, _)) => earlier.reduced.modes.extend(finding.reduced.modes),
                        None => sorted.known.push((finding, note)),
                    }
                }
                None => {
                    let rest = failing[position..].iter();
                    finding.reduced.modes = rest.flat_map(|it| it.reduced.modes.clone()).collect();
                    sorted.new.push(finding);
                    break;
                }
            }
        }
        Ok(None)
    }

    /// Gives a finding its signature, which may take a reduction. It gives the note of the known bug that it is.
    fn identify(
        &self,
        reducer: &mut Reducer<'_>,
        finding: &mut Finding,
    ) -> Result<Option<String>, Error> {
        let settings = self.settings();
        let reduces = self.campaign.minimize && !self.reduces_later();
        if !reduces || !self.known.is_empty() && self.plan().backend.blamer().is_quick() {
            reducer.blame(&mut finding.reduced)?;
            let note = self.known.note_of(&finding.reduced, reducer, settings)?;
            if note.is_some() || !reduces {
                return Ok(note);
            }
        }
        let stop = &Stop {
            last_candidate: self.campaign.time_to_reduce.map(|it| Instant::now() + it),
            ..reducer.examiner.stop.clone()
        };
        self.reduce_until_stop(
            Examiner {
                stop,
                ..reducer.examiner.reborrow()
            },
            finding,
        )?;
        match stop.check() {
            Ok(()) => self.known.note_of(&finding.reduced, reducer, settings),
            Err(_) if finding.reduced.is_reduced => Ok(None),
            Err(stopped) => Err(stopped),
        }
    }

    /// Reduces a finding on VMs of its own. If the reduction has come to another bug, that is the result, and the finding stays
    /// as it was.
    pub(in crate::run) fn reduce(
        &self,
        finding: &mut Finding,
        stop: &Stop,
    ) -> Result<Option<Finding>, Error> {
        let mut vms = Vms::start(self.plan(), self.campaign.hotspot.as_ref(), stop.clone())?;
        self.reduce_until_stop(vms.examiner(self.limits(&finding.origin)), finding)
    }

    /// It notes in the finding if the examiner's stop came too soon.
    fn reduce_until_stop(
        &self,
        examiner: Examiner<'_>,
        finding: &mut Finding,
    ) -> Result<Option<Finding>, Error> {
        let (program, signature) = (&finding.name.clone(), &finding.reduced.signature());
        let listener = self
            .campaign
            .reducing
            .filter(|_| self.plan().vm_name().is_some());
        let tell = |instructions| {
            let reduction = Reduction {
                program,
                signature,
                instructions,
            };
            listener.inspect(|it| it(reduction));
        };
        tell(Some(finding.reduced.testcase.size()));
        let stop = examiner.stop;
        let outcome = self.reduce_on(examiner, finding, &mut |size| tell(Some(size)));
        tell(None);
        if outcome.is_err() && stop.check().is_err() {
            let is_unfinished =
                !finding.reduced.is_reduced || !self.plan().backend.traits().has_launcher;
            finding.unreduced = is_unfinished.then_some("the run ended first");
            return Ok(None);
        } else if !stop.allows_a_candidate() {
            finding
                .unreduced
                .get_or_insert("it had used its share of the run's time");
        }
        outcome
    }

    /// On a VM with a launcher, whose long-lived process may mislead, the finding changes only to what has been confirmed. On any
    /// other it is the best so far, even after an error. `progress` is told each new size.
    fn reduce_on(
        &self,
        mut examiner: Examiner<'_>,
        finding: &mut Finding,
        progress: &mut dyn FnMut(usize),
    ) -> Result<Option<Finding>, Error> {
        let (campaign, plan, tests) = (&self.campaign, self.plan(), self.tests.as_ref());
        if finding.reduced.unblamed.is_some() || finding.reduced.failure.is_unrepeated() {
            return Ok(None);
        }
        let found = finding.clone();
        let stop = examiner.stop;
        let mut reducer = Reducer {
            plan,
            examiner: examiner.reborrow(),
        };
        if let Some((tests, derivation)) = tests.zip(finding.derivation.as_mut()) {
            tests.undo_edits(&mut reducer, derivation, &mut finding.reduced)?;
        }
        reducer.shrink_tree(&mut finding.reduced, progress)?;
        let mut best = finding.reduced.clone();
        let is_split = best.failure.kind == Kind::Split;
        let mut javac = None;
        if plan.backend.traits().has_launcher && is_split {
            javac = reducer.turn_to_java(&mut best, campaign.compiler())?;
        }
        let outcome = reducer.reduce(&mut best, javac.as_mut(), progress);
        if outcome.is_ok() || !plan.backend.traits().has_launcher {
            best.is_reduced |= outcome.is_err();
            finding.reduced = best;
        }
        outcome?;
        if is_split {
            let signature = finding.reduced.signature();
            finding.filing = Filing::of(
                &finding.reduced,
                &finding.original,
                &signature,
                plan,
                &campaign.other_jdks,
                stop,
            )?;
        }
        if !plan.backend.blamer().blames_by_experiment()
            || !finding.reduced.has_slipped_from(&found.reduced)
        {
            return Ok(None);
        }
        let other = std::mem::replace(finding, found);
        finding.unreduced =
            Some("its reduction came to another bug, which has a folder of its own");
        Ok(Some(other))
    }
}
