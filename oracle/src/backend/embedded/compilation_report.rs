//! The embedded VM's evidence of one run, as a JSON file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use jitfuzz_vm::{Bailout, Compilation, Evidence, MethodEvidence, Pass, PassCounts};
use serde_json::{Value, json};

use crate::model::Error;
use crate::process::files;

/// Writes what was compiled, what was declined and why, and where each method ran.
pub fn write_compilation_report(evidence: &Evidence, file: &Path) -> Result<(), Error> {
    let report = json!({
        "compilations": evidence.compilations.iter().map(compilation).collect::<Vec<_>>(),
        "methods": evidence.methods.iter().map(method).collect::<Vec<_>>(),
        "rewrites": rewrites(&evidence.rewrites),
        "pass_at_limit": evidence.pass_at_limit.map(Pass::name),
        "collections": evidence.collections,
        "moved_under_compiled_frames": evidence.moved_under_compiled_frames,
        "rebuilt_objects": evidence.rebuilt_objects,
        "exceptions": evidence.exceptions,
    });
    files::write(file, &report)
}

/// A variant's name as the report spells it: `NullCheck` is `null-check`.
fn spelt(variant: impl std::fmt::Debug) -> String {
    heck::AsKebabCase(format!("{variant:?}")).to_string()
}

fn rewrites(counts: &PassCounts) -> BTreeMap<&'static str, u32> {
    Pass::ALL
        .iter()
        .map(|&pass| (pass.name(), counts.get(pass)))
        .filter(|&(_, count)| count > 0)
        .collect()
}

fn compilation(compilation: &Compilation) -> Value {
    json!({
        "method": compilation.method.to_string(),
        "tier": spelt(compilation.tier),
        "osr_bci": compilation.osr.map(|bci| bci.0),
        "result": match compilation.result {
            Ok(_) => "compiled",
            Err(Bailout::Rejected { .. }) => "rejected",
            Err(_) => "declined",
        },
        "reason": compilation.result.as_ref().err().map(Bailout::to_string),
        "code_bytes": compilation.result.as_ref().ok(),
        "rewrites": rewrites(&compilation.rewrites),
        "decisions": compilation.decisions.iter().map(ToString::to_string).collect::<BTreeSet<_>>(),
    })
}

fn method(method: &MethodEvidence) -> Value {
    let exits = method.deoptimizations.iter();
    let exits =
        exits.map(|(tier, reason, count)| json!({"tier": spelt(tier), "reason": spelt(reason), "count": count}));
    json!({
        "method": method.method.to_string(),
        "built_in": method.method.is_built_in(),
        "interpreted": method.interpreted,
        "baseline": method.ran_baseline,
        "optimized": method.ran_optimized,
        "osr_entries": {"baseline": method.baseline_osr_entries, "optimized": method.optimized_osr_entries},
        "deoptimizations": exits.collect::<Vec<_>>(),
        "moved_under_compiled_frames": method.moved_under_compiled_frames,
    })
}
