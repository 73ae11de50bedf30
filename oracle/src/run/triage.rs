//! What a campaign does with a failing program before its findings are written.

use super::known_bugs::KnownBugs;
use super::variants::Tests;
use crate::backend::Subject;
use crate::compare::Examiner;
use crate::model::{Error, GENERATED, Kind};
use crate::reduce::{Filing, NOT_CONFINED, Reducer, Reproducer};
use crate::report::{Finding, Origin, ProgramReport};
use crate::run::Campaign;

#[derive(Clone, Copy)]
pub(super) struct Triage<'a> {
    pub(super) campaign: &'a Campaign,
    pub(super) subject: &'a Subject,
    pub(super) known: &'a KnownBugs,
    /// What variants are made of.
    pub(super) tests: Option<&'a Tests>,
}

/// The bugs of one program.
#[derive(Default)]
struct Sorted<'k> {
    new: Vec<Finding>,
    /// Each with its note.
    known: Vec<(Reproducer, &'k str)>,
}

impl<'a> Triage<'a> {
    /// Takes a finding for each failure of a program, and gives one for each of its bugs that is not known. The report
    /// then says which mode shows which. After Ctrl-C what is left has no blame, and is still written.
    pub(super) fn sort(
        self,
        mut examiner: Examiner<'_>,
        failing: Vec<Finding>,
        report: &mut ProgramReport,
    ) -> Result<Vec<Finding>, Error> {
        let subject = self.subject;
        let reducer = &mut Reducer {
            subject,
            examiner: examiner.reborrow(),
        };
        let mut sorted = Sorted::default();
        let outcome = if subject.backend.blames_by_experiment() {
            self.sort_by_blame(reducer, &failing, &mut sorted)
        } else {
            self.sort_by_mode(reducer, &failing, &mut sorted)
        };
        let why = match outcome {
            Ok(why) => why,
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
            .map(|(bug, note)| (bug, *note))
            .collect();
        report.attribute(&new, &known);
        Ok(sorted.new)
    }

    /// It gives the reason if nothing can be blamed.
    fn sort_by_blame(
        self,
        reducer: &mut Reducer<'_>,
        failing: &[Finding],
        sorted: &mut Sorted<'a>,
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
            match note {
                Some(note) => sorted.known.push((bug, note)),
                None => sorted.new.push(failing[0].of_bug(bug)),
            }
        }
        Ok(None)
    }

    /// Where a signature needs a reduction, or says little, only the first failure that is not known becomes a finding.
    /// It stands for all that follow.
    fn sort_by_mode(
        self,
        reducer: &mut Reducer<'_>,
        failing: &[Finding],
        sorted: &mut Sorted<'a>,
    ) -> Result<Option<&'static str>, Error> {
        for (position, finding) in failing.iter().enumerate() {
            let mut finding = finding.clone();
            if self.campaign.minimize && !self.subject.backend.runs_are_costly() {
                self.reduce(reducer.examiner.reborrow(), &mut finding)?;
            } else {
                reducer.blame(&mut finding.reduced)?;
            }
            match self
                .known
                .note_of(&finding.reduced, reducer, &self.campaign.settings)?
            {
                Some(note) => {
                    let signature = finding.reduced.signature();
                    match sorted
                        .known
                        .iter_mut()
                        .find(|(it, _)| it.signature() == signature)
                    {
                        Some((earlier, _)) => earlier.modes.extend(finding.reduced.modes),
                        None => sorted.known.push((finding.reduced, note)),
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

    /// The finding changes only to what has been confirmed. If the reduction has come to another bug, that is the
    /// result, and the finding stays as it was.
    pub(super) fn reduce(
        self,
        mut examiner: Examiner<'_>,
        finding: &mut Finding,
    ) -> Result<Option<Finding>, Error> {
        let Self {
            campaign,
            subject,
            tests,
            ..
        } = self;
        if finding.reduced.unblamed.is_some() || finding.reduced.failure.is_unrepeated() {
            return Ok(None);
        }
        let found = finding.clone();
        let stop = examiner.stop;
        let mut reducer = Reducer {
            subject,
            examiner: examiner.reborrow(),
        };
        if let Some((tests, derivation)) = tests.zip(finding.derivation.as_mut()) {
            tests.undo_edits(&mut reducer, derivation, &mut finding.reduced)?;
        }
        reducer.shrink_tree(&mut finding.reduced)?;
        let mut best = finding.reduced.clone();
        let is_split = best.failure.kind == Kind::Split;
        let mut javac = None;
        if subject.backend.has_launcher() && is_split {
            javac = reducer.turn_to_java(&mut best, campaign.compiler())?;
        }
        reducer.reduce(&mut best, javac.as_mut(), &mut |_| ())?;
        finding.reduced = best;
        if is_split {
            let signature = finding.reduced.signature();
            finding.filing = Filing::of(
                &finding.reduced,
                &signature,
                subject,
                &campaign.other_jdks,
                stop,
            )?;
        }
        if !subject.backend.blames_by_experiment()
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
