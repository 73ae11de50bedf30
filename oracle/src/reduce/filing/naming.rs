//! A title for a finding, and a name and a package for its test, from its signature.

use heck::ToUpperCamelCase;

use crate::compare::Symptom;
use crate::model::PathologyKind;
use crate::reduce::Reproducer;

/// The package of the JDK's tests for the first of these words that a signature holds.
const PACKAGES: [(&[&str], &str); 9] = [
    (&["graal"], "graal"),
    (&[":values"], "valhalla.inlinetypes"),
    (&["c1"], "c1"),
    (&["SuperWord"], "loopopts.superword"),
    (&["Vector"], "vectorapi"),
    (&["StringConcat", "StringOpts"], "stringopts"),
    (
        &["Eliminate", "Escape", "AllocationMerges", "ConnectionGraph"],
        "escapeAnalysis",
    ),
    (
        &[
            "Loop",
            "RangeCheck",
            "SplitIf",
            "Invariants",
            "OptimizeFill",
        ],
        "loopopts",
    ),
    (&["LibraryCallKit"], "intrinsics"),
];
/// So many words of a signature, or so many needs, make a name.
const WORDS: usize = 3;

pub(super) struct Naming {
    /// Such as `C2: wrong result with UseSuperWord, bitCount`.
    pub(super) title: String,
    pub(super) package: String,
    pub(super) class: String,
}

impl Naming {
    pub(super) fn of(it: &Reproducer, signature: &str) -> Self {
        let needs = Vec::from_iter(
            it.blame
                .iter()
                .flat_map(|it| &it.needs)
                .filter(|it| !it.starts_with('-'))
                .cloned(),
        );
        let blames_intrinsic = it
            .blame
            .as_ref()
            .is_some_and(|it| it.explanation.contains("the intrinsic"));
        Self::new(
            it.failure.mode.name(),
            &it.failure.symptom,
            signature,
            &needs,
            blames_intrinsic,
        )
    }

    fn new(
        mode: &str,
        symptom: &Symptom,
        signature: &str,
        needs: &[String],
        blames_intrinsic: bool,
    ) -> Self {
        let (what, ending) = match symptom {
            Symptom::Differs(_) => ("wrong result".into(), ""),
            Symptom::Timeout => ("hang".into(), "Hang"),
            Symptom::Pathology(PathologyKind::CompileTime) => {
                ("excessive compile time".into(), "CompileTime")
            }
            Symptom::Pathology(PathologyKind::CompileMemory) | Symptom::MemoryLimit => {
                ("excessive memory use".into(), "Memory")
            }
            Symptom::Pathology(PathologyKind::Bailout(reason)) => {
                (format!("bailout \"{reason}\""), "Bailout")
            }
            Symptom::Pathology(PathologyKind::DeoptLoop(reason)) => (
                format!("endless deoptimization at a {reason} trap"),
                "DeoptLoop",
            ),
            Symptom::ReportedCrash(cause) => (cause.clone(), "Crash"),
            _ => ("crash".into(), "Crash"),
        };
        let (compiler, mut words) = match signature.strip_prefix("crash:") {
            Some(_) => (mode, Vec::new()),
            None => {
                let is_symptom = |it: &&str| symptom.to_string().starts_with(*it);
                let mut words = signature.split(':');
                (
                    words.next().unwrap_or(mode),
                    Vec::from_iter(words.take_while(|it| !is_symptom(it))),
                )
            }
        };
        let operators = needs
            .iter()
            .filter_map(|it| it.strip_prefix("VectorOperators."));
        words.extend(operators);
        if words.is_empty() {
            words.extend(needs.iter().map(String::as_str));
        }
        words.truncate(WORDS);
        let compiler = [("c1", "C1"), ("graal", "Graal")]
            .iter()
            .find(|it| compiler.starts_with(it.0))
            .map_or("C2", |it| it.1);
        let with = if words.is_empty() { "" } else { " with " };
        let title = format!("{compiler}: {what}{with}{}", words.join(", "));

        // `SIGSEGV in Node::clone at node.cpp`
        let function = signature
            .strip_prefix("crash:")
            .and_then(|it| it.rsplit_once(" in ")?.1.split(' ').next());
        let stem = String::from_iter(
            words
                .iter()
                .copied()
                .chain(function)
                .map(|it| it.trim_start_matches("Use").to_upper_camel_case()),
        );
        let stem = String::from_iter(stem.chars().filter(char::is_ascii_alphanumeric)) + ending;
        let place = format!("{}:{signature}", compiler.to_lowercase());
        let package = PACKAGES
            .iter()
            .find(|it| it.0.iter().any(|word| place.contains(word)));
        Self {
            title,
            package: format!(
                "compiler.{}",
                package.map_or(if blames_intrinsic { "intrinsics" } else { "c2" }, |it| it
                    .1)
            ),
            class: format!(
                "Test{}",
                if stem.is_empty() {
                    "WrongResult"
                } else {
                    &stem
                }
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_says_what_is_at_fault_and_how_it_fails() {
        let named = |mode, symptom, signature: &str, needs: &[&str]| {
            let it = Naming::new(
                mode,
                &symptom,
                signature,
                &Vec::from_iter(needs.iter().map(|&it| it.into())),
                false,
            );
            format!("{}.{} {}", it.package, it.class, it.title)
        };
        let wrong = || Symptom::Differs(Vec::new());
        assert_eq!(
            named(
                "c2-stress",
                wrong(),
                "c2:UseSuperWord:bitCount",
                &["Integer.bitCount"]
            ),
            "compiler.loopopts.superword.TestSuperWordBitCount C2: wrong result with UseSuperWord, bitCount"
        );
        assert_eq!(
            named("tiered-osr", wrong(), "c1", &["static field"]),
            "compiler.c1.TestStaticField C1: wrong result with static field"
        );
        let cause = "SIGSEGV in PhaseIdealLoop::split_if";
        assert_eq!(
            named(
                "c2",
                Symptom::ReportedCrash(cause.into()),
                &format!("crash:{cause}"),
                &[]
            ),
            "compiler.loopopts.TestPhaseIdealLoopSplitIfCrash C2: SIGSEGV in PhaseIdealLoop::split_if"
        );
        assert_eq!(
            named(
                "c2",
                Symptom::Pathology(PathologyKind::CompileMemory),
                "c2:OptimizeStringConcat:memory",
                &[]
            ),
            "compiler.stringopts.TestOptimizeStringConcatMemory C2: excessive memory use with OptimizeStringConcat"
        );
    }
}
