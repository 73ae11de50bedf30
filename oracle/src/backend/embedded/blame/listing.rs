//! What the compilers made in one run, read from the VM's log.

use std::collections::BTreeSet;

use jitfuzz_vm::Pass;

use super::{Inquiry, Knobs, first_where};
use crate::model::{Ending, Error, Run, Testcase};

#[derive(Default)]
struct ListedMethod {
    method: String,
    /// After the last pass. The baseline compiler has none.
    ir: String,
    /// The heading and the text.
    code: Option<(String, String)>,
}

pub(super) struct Listing {
    compilations: Vec<ListedMethod>,
    pub(super) rewrites: u32,
    /// The pass whose rewrite used up the budget.
    pub(super) last_pass: Option<Pass>,
}

impl Inquiry<'_, '_> {
    /// A VM that dies takes its log along. Then the run is stopped after the last compilation that it survives.
    pub(super) fn listing(&mut self, knobs: Knobs<'_>) -> Result<Listing, Error> {
        let mut run = |more: Knobs<'_>| {
            let mode =
                self.with(&[knobs, more, &[("PRINT_IR", "1"), ("PRINT_CODE", "1")]].concat());
            self.predicate.observe(self.testcase, &mode)
        };
        let has_died = |run: &Run| {
            run.evidence.log.is_empty()
                && matches!(run.observation.ending, Ending::Crash(_) | Ending::Timeout)
        };
        let mut last = run(&[])?;
        if has_died(&last) {
            let mut stopped_after =
                |count: u32| run(&[("STOP_AFTER_COMPILES", &count.to_string())]);
            if let Some(fatal @ 2..) = first_where(|count| Ok(has_died(&stopped_after(count)?)))? {
                last = stopped_after(fatal - 1)?;
            }
        }
        let last_pass = Pass::ALL
            .iter()
            .copied()
            .find(|it| last.evidence.last_pass.as_deref() == Some(it.name()));
        Ok(Listing {
            compilations: parse(&last.evidence.log),
            rewrites: last.evidence.rewrites,
            last_pass,
        })
    }
}

fn parse(log: &str) -> Vec<ListedMethod> {
    let mut compilations: Vec<ListedMethod> = Vec::new();
    // What `DBG_IR_COMPILES` adds starts with a bracket.
    let log: String = log
        .lines()
        .filter(|line| !line.starts_with('['))
        .flat_map(|line| ["\n", line])
        .collect();
    for section in log.split("\n== ").skip(1) {
        let (heading, text) = section.split_once('\n').unwrap_or((section, ""));
        let (method, what) = heading.rsplit_once(": ").unwrap_or_default();
        if compilations.is_empty() || what == "IR after translation" || what.starts_with("Baseline")
        {
            compilations.push(ListedMethod {
                method: method.into(),
                ..ListedMethod::default()
            });
        }
        let current = compilations.last_mut().expect("one was just added");
        if what.starts_with("IR ") {
            current.ir = format!("{text}\n");
        } else {
            current.code = Some((heading.into(), format!("{text}\n")));
        }
    }
    compilations
}

impl Listing {
    /// The code of one compilation, or else each version of the program's own methods. `main` is there only if it is alone.
    pub(super) fn machine_code(&self, testcase: &Testcase, only: Option<usize>) -> String {
        let main = format!("{}.main(", testcase.main_class);
        let is_test = |method: &str| {
            let class = method.rsplit_once('.').unwrap_or_default().0;
            testcase.classes.iter().any(|it| it.name == class)
                && (testcase.size() == 0 || !method.starts_with(&main))
        };
        let compilations = self.compilations.iter().enumerate();
        let chosen = compilations
            .filter(|(index, it)| only.map_or_else(|| is_test(&it.method), |only| only == *index));
        let mut seen = BTreeSet::new();
        let versions = chosen
            .filter_map(|(_, it)| it.code.as_ref())
            .filter(|&code| seen.insert(code));
        versions
            .map(|(heading, text)| format!("\n==== {heading}\n{text}"))
            .collect()
    }
}

/// What one more rewrite did to the IR.
#[derive(Clone, Debug)]
pub(super) struct Change {
    /// Its position in the listing.
    pub(super) compilation: usize,
    pub(super) method: String,
    pub(super) before: String,
    pub(super) after: String,
}

impl Change {
    pub(super) fn between(before: &Listing, after: &Listing) -> Option<Self> {
        let mut pairs = before
            .compilations
            .iter()
            .zip(&after.compilations)
            .enumerate();
        let (compilation, (old, new)) =
            pairs.find(|(_, (old, new))| old.method != new.method || old.ir != new.ir)?;
        let change = Self {
            compilation,
            method: new.method.clone(),
            before: old.ir.clone(),
            after: new.ir.clone(),
        };
        Some(change).filter(|_| old.method == new.method)
    }

    /// The first operation of which there are fewer afterwards.
    pub(super) fn removed_operation(&self) -> Option<&str> {
        fn operations(ir: &str) -> impl Iterator<Item = &str> {
            let nodes = ir.lines().filter_map(|line| line.strip_prefix("  "));
            nodes.filter_map(|node| {
                node.split_once(" = ")
                    .map_or(node, |(_, operation)| operation)
                    .split(' ')
                    .next()
            })
        }
        let count = |ir, name| operations(ir).filter(|&other| other == name).count();
        operations(&self.before).find(|&name| count(&self.after, name) < count(&self.before, name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listing(last: &str) -> Listing {
        let log = format!(
            "== A.g()V: Baseline machine code\nret\n[baseline] compiled\n== A.f(I)I: IR after translation\nb0():\n  old\n\
             == A.f(I)I: IR after fold\nb0():\n{last}\n== A.f(I)I: Optimized machine code\nnop\n"
        );
        Listing {
            compilations: parse(&log),
            rewrites: 0,
            last_pass: None,
        }
    }

    #[test]
    fn a_change_names_its_method_and_what_it_removed() {
        let (before, after) = (
            listing("  v1: int = add v0, 1\n  v2: int = shl v1, 33"),
            listing("  v1: int = add v0, 1"),
        );
        let change = Change::between(&before, &after).unwrap();
        assert_eq!(
            (&*change.method, change.removed_operation()),
            ("A.f(I)I", Some("shl"))
        );
        assert_eq!(change.after, "b0():\n  v1: int = add v0, 1\n");
        let testcase = Testcase::new("A", Vec::<jitfuzz_classfile::ClassFile>::new());
        assert_eq!(
            after.machine_code(&testcase, Some(change.compilation)),
            "\n==== A.f(I)I: Optimized machine code\nnop\n"
        );
        assert!(Change::between(&after, &after).is_none());
    }
}
