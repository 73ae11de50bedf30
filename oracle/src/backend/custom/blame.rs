//! Blame on a user's VM, whose parts we do not know: the place of a panic, or else the operator without which the
//! failure goes. That takes a few runs, so a known bug is told before any reduction.

use std::collections::BTreeSet;
use std::sync::Arc;

use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::{Kind, Step, instructions};

use jitfuzz_classgen::OpcodeTest;

use crate::backend::cures::first_cure;
use crate::backend::{Blame, Blamer, shims};
use crate::compare::{Failure, Predicate, Symptom, TEST_METHOD};
use crate::model::{Ending, Error, FAMILIES, PANIC_AT, SCAFFOLDING, Testcase, family};

pub(super) struct Operators;

fn is_operator(opcode: Opcode) -> bool {
    (Iadd..=Dcmpg).contains(&opcode) && opcode != Iinc
}

/// Its word in a signature: its family, where that says more than its own name.
fn word(opcode: Opcode) -> &'static str {
    let name = family(opcode).map(|it| FAMILIES[it].0);
    name.filter(|&it| it != "arithmetic")
        .unwrap_or(opcode.mnemonic())
}

/// Whether a method holds some of the test. A reduction may have moved all of that into its caller.
fn is_test(testcase: &Testcase, method: &str) -> bool {
    let mut methods = testcase.classes.iter().flat_map(|it| &it.methods);
    !SCAFFOLDING.contains(&method) || methods.all(|it| it.name != TEST_METHOD)
}

/// Those of a program's test. One that is there only to give another its operand tends to come later.
fn operators_of(testcase: &Testcase) -> Vec<Opcode> {
    let methods = testcase.classes.iter().flat_map(|it| &it.methods);
    let bodies = methods
        .filter(|it| is_test(testcase, &it.name))
        .flat_map(|it| &it.code);
    let all = bodies
        .flat_map(|code| instructions(&code.bytes).flatten())
        .map(|it| it.opcode);
    let mut operators = Vec::from_iter(BTreeSet::from_iter(all.filter(|&it| is_operator(it))));
    operators.sort_by_key(|&it| {
        (
            family(it).unwrap_or(FAMILIES.len()),
            !matches!(it, Frem | Drem),
        )
    });
    operators
}

/// What gives the first operand, or 1 if the result has another type.
fn stand_in(opcode: Opcode) -> Option<Vec<Step>> {
    let (popped, pushed) = opcode.effect()?;
    let keeps_first = popped.first().copied() == pushed;
    let drops = popped[usize::from(keeps_first)..]
        .iter()
        .rev()
        .map(|it| if it.slots() == 2 { Pop2 } else { Pop });
    let one = match pushed? {
        _ if keeps_first => None,
        Kind::Long => Some(Lconst1),
        Kind::Float => Some(Fconst1),
        Kind::Double => Some(Dconst1),
        _ => Some(Iconst1),
    };
    let mut steps = Vec::from_iter(drops.chain(one).map(Step::from));
    if steps.is_empty() {
        steps.push(Nop.into());
    }
    Some(steps)
}

fn without(testcase: &Testcase, operators: &[Opcode]) -> Testcase {
    let mut changed = testcase.clone();
    for class in changed.classes.iter_mut().map(Arc::make_mut) {
        shims::replace(class, |_, method, step| {
            (operators.contains(&step.opcode) && is_test(testcase, method))
                .then(|| stand_in(step.opcode))?
        });
    }
    changed
}

fn blame(signature: String, culprit: &str, needs: &[Opcode]) -> Blame {
    Blame {
        culprit: culprit.into(),
        explanation: format!("blame: {culprit}"),
        listings: String::new(),
        signature,
        needs_refinement: false,
        cure: Vec::new(),
        needs: needs.iter().map(ToString::to_string).collect(),
    }
}

fn of_panic(failure: &Failure) -> Option<Blame> {
    match &failure.actual.as_ref()?.ending {
        Ending::Crash(cause) if cause.starts_with(PANIC_AT) => Some(blame(
            format!("{}:{cause}", failure.mode.name()),
            cause,
            &[],
        )),
        _ => None,
    }
}

fn signature(failure: &Failure, culprit: Opcode) -> String {
    let start = format!("{}:{}", failure.mode.name(), word(culprit));
    match &failure.symptom {
        Symptom::Differs(_) => start,
        Symptom::Crash(signal) if signal.starts_with("SIG") => format!("{start}:{signal}"),
        other => format!("{start}:{other}"),
    }
}

fn of_operators(failure: &Failure, needs: &[Opcode]) -> Option<Blame> {
    let &culprit = needs.first()?;
    Some(blame(
        signature(failure, culprit),
        culprit.mnemonic(),
        needs,
    ))
}

impl Blamer for Operators {
    fn is_quick(&self) -> bool {
        true
    }

    fn blame(
        &self,
        predicate: &mut Predicate<'_>,
        testcase: &Testcase,
        failure: &Failure,
        known: &[String],
    ) -> Result<Option<Blame>, Error> {
        if let Some(blame) = of_panic(failure) {
            return Ok(Some(blame));
        }
        let mut operators = operators_of(testcase);
        operators.sort_by_key(|&it| !known.contains(&signature(failure, it)));
        let fails_without =
            &mut |some: &[Opcode]| Ok(!predicate.is_cured(&without(testcase, some))?);
        // Without its last operators a loop may never end, so they go only if the others are no cure.
        let telling = operators
            .iter()
            .take_while(|&&it| word(it) != it.mnemonic() || known.contains(&signature(failure, it)))
            .count();
        let cure = match first_cure(&operators[..telling], fails_without)? {
            Some(cure) => Some(cure),
            None => first_cure(&operators, fails_without)?,
        };
        Ok(of_operators(failure, cure.copied().as_slice()))
    }

    /// A reduced program needs each operator that is a cure by itself. Some only give another its operand, so if one fails in
    /// the sweep's test too, it alone is to blame.
    fn explain(
        &self,
        predicate: &mut Predicate<'_>,
        testcase: &Testcase,
        failure: &Failure,
        _found: Option<&Blame>,
    ) -> Result<Option<Blame>, Error> {
        if let Some(blame) = of_panic(failure) {
            return Ok(Some(blame));
        }
        let mut needs = Vec::new();
        for operator in operators_of(testcase) {
            if predicate.is_cured(&without(testcase, &[operator]))? {
                needs.push(operator);
            }
        }
        for &operator in needs.iter().filter(|_| needs.len() > 1) {
            let test = OpcodeTest::of(operator);
            let alone = Testcase::new(
                test.name(),
                test.build(0..test.cases()).into_iter().flatten(),
            );
            let again = predicate.failure_in(&alone, &failure.mode)?;
            if again.is_some_and(|it| it.is_crash() == failure.is_crash()) {
                return Ok(of_operators(failure, &[operator]));
            }
        }
        Ok(of_operators(failure, &needs))
    }
}
