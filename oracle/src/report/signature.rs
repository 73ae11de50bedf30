//! The signature of a finding: the same for findings of one bug, and without names or values.
//!
//! It is the culprit, and one word that tells two bugs of that culprit apart. More words would split one bug's findings
//! by what their reductions happened to keep. HotSpot's blame finds that word itself, by experiment.

use std::collections::BTreeSet;

use jitfuzz_classfile::{Opcode, instructions};

use crate::compare::Symptom;
use crate::model::{FAMILIES, Kind, Testcase, family};
use crate::reduce::Reproducer;

/// What stands for the signature of a finding that has no blame, and so none.
pub(crate) const UNBLAMED: &str = "unblamed";

fn most_telling(testcase: &Testcase) -> Option<&'static str> {
    let in_test = testcase
        .test_code()
        .filter_map(|(instruction, _)| family(instruction.opcode))
        .min();
    // The bug may show in `main` itself, whose one static field is `System.out`.
    let bodies = testcase
        .classes
        .iter()
        .flat_map(|class| &class.methods)
        .flat_map(|method| &method.code);
    let anywhere = bodies
        .flat_map(|code| instructions(&code.bytes).flatten())
        .filter(|it| it.opcode != Opcode::Getstatic);
    in_test
        .or_else(|| anywhere.filter_map(|it| family(it.opcode)).min())
        .map(|it| FAMILIES[it].0)
}

impl Reproducer {
    /// What tells it from other bugs of its signature. Without a blame that is every kind of instruction in it, unless its
    /// VM has said where it crashed.
    pub(crate) fn needs(&self) -> BTreeSet<String> {
        match (&self.blame, &self.failure.symptom) {
            (Some(blame), _) => blame.needs.clone(),
            (None, Symptom::ReportedCrash(_)) => BTreeSet::new(),
            (None, _) => (self.testcase.test_code())
                .filter_map(|(instruction, _)| Some(FAMILIES[family(instruction.opcode)?].0.into()))
                .collect(),
        }
    }

    pub(crate) fn signature(&self) -> String {
        let failure = &self.failure;
        if !matches!(failure.kind, Kind::Split | Kind::IrVerifyReject) {
            return failure.signature();
        }
        // Without a blame, the mode stands for the culprit.
        let (start, needs_refinement) = match (&self.blame, &failure.symptom) {
            (Some(blame), _) => (&*blame.signature, blame.needs_refinement),
            (None, crash @ Symptom::ReportedCrash(_)) => return crash.to_string(),
            (None, _) if self.unblamed.is_some() => return UNBLAMED.into(),
            (None, _) => (failure.mode.name(), true),
        };
        match most_telling(&self.testcase).filter(|_| needs_refinement) {
            Some(instructions) => format!("{start}:{instructions}"),
            None => start.into(),
        }
    }
}
