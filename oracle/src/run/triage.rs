//! What a campaign does with a failing program before its finding is written.

use super::variants::Tests;
use crate::backend::Subject;
use crate::compare::Examiner;
use crate::model::{Error, Kind};
use crate::reduce::{Filing, Reducer};
use crate::report::{Finding, ProgramReport};
use crate::run::Campaign;

#[derive(Clone, Copy)]
pub(super) struct Triage<'a> {
    pub(super) campaign: &'a Campaign,
    pub(super) subject: &'a Subject,
    /// What variants are made of.
    pub(super) tests: Option<&'a Tests>,
}

impl Triage<'_> {
    /// Blames a finding as it is. After Ctrl-C it has no blame, and is still written.
    pub(super) fn blame(
        self,
        mut examiner: Examiner<'_>,
        finding: &mut Finding,
    ) -> Result<(), Error> {
        let mut reducer = Reducer {
            subject: self.subject,
            examiner: examiner.reborrow(),
        };
        match reducer.blame(&mut finding.reduced) {
            Err(Error::Interrupted) => Ok(()),
            outcome => outcome,
        }
    }

    /// Says whether the known file has a blamed finding's signature, and if so makes the report say that.
    pub(super) fn excuse(self, finding: &Finding, report: &mut ProgramReport) -> bool {
        let signature = finding.reduced.signature();
        let note = self
            .campaign
            .known
            .note_of(&signature, self.subject.backend.jdk_version());
        if let Some(note) = note {
            report.excuse_all(signature, note);
        }
        note.is_some()
    }

    /// The finding changes only to what has been confirmed.
    pub(super) fn reduce(
        self,
        mut examiner: Examiner<'_>,
        finding: &mut Finding,
    ) -> Result<(), Error> {
        let Self {
            campaign,
            subject,
            tests,
        } = self;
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
        if let Some(jdk) = campaign
            .compiler()
            .filter(|_| subject.backend.has_launcher() && is_split)
        {
            javac = reducer.turn_to_java(&mut best, jdk)?;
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
        Ok(())
    }
}
