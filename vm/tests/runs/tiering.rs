//! Each knob moves code between the tiers as it says, by the VM's own evidence.

use crate::programs::{Program, text};
use jitfuzz_classfile::{Opcode, instructions};
use jitfuzz_vm::Tier::{Baseline, Optimized};
use jitfuzz_vm::{Ending, MethodEvidence, Outcome, Pass, Reason, Tier, coverage};

/// Runs a part of `Tiers.java`, which must print what it does when interpreted.
fn run(part: &str, knobs: &str) -> Option<Outcome> {
    let mut program = Program::new(&format!("Tiers {part}"))?;
    let (outcome, reference) = (program.run(knobs), program.run("DISABLE_JIT=1"));
    assert_eq!(
        (&outcome.ending, text(&outcome.stdout)),
        (&Ending::Exit(0), text(&reference.stdout))
    );
    Some(outcome)
}

fn method<'a>(outcome: &'a Outcome, name: &str) -> &'a MethodEvidence {
    outcome.evidence.method("Tiers", name).unwrap()
}

/// The compiler of each compilation of a method, and whether it was for OSR.
fn compiled(outcome: &Outcome, name: &str) -> Vec<(Tier, bool)> {
    let own = outcome
        .evidence
        .compilations
        .iter()
        .filter(|it| it.method.method().name == name);
    own.map(|it| (it.tier, it.osr.is_some())).collect()
}

fn exits(outcome: &Outcome, name: &str, reason: Reason) -> u64 {
    method(outcome, name)
        .deoptimizations
        .iter()
        .filter(|it| it.1 == reason)
        .map(|it| it.2)
        .sum()
}

const NO_INLINING: &str = "JIT_DISABLE_PASSES=inline";

#[test]
fn one_tier_alone_runs_before_the_first_call() {
    let where_it_ran = |knobs: &str| {
        let outcome = run("sums", &format!("JIT_THRESHOLD=1 {knobs}"))?;
        let sum = method(&outcome, "sum");
        Some([sum.interpreted, sum.ran_baseline, sum.ran_optimized])
    };
    let Some(interpreted) = where_it_ran("DISABLE_JIT=1") else {
        return;
    };
    assert_eq!(interpreted, [true, false, false]);
    assert_eq!(where_it_ran("NO_VERIFY=1"), Some([true, false, false]));
    assert_eq!(where_it_ran("JIT_NO_IR=1"), Some([false, true, false]));
    assert_eq!(where_it_ran("JIT_FORCE_C2=1"), Some([false, false, true]));
}

#[test]
fn both_compilers_stay_off_the_methods_that_are_named() {
    for tiering in [
        "JIT_FORCE_C2=1",
        "JIT_NO_IR=1",
        "JIT_OSR_EAGER=1 TIER_OSR_BACKEDGE=1",
    ] {
        let knobs = format!("JIT_THRESHOLD=1 {tiering} JIT_INTERPRETED_METHODS=other,Sum");
        let Some(outcome) = run("sums", &knobs) else {
            return;
        };
        assert_eq!(compiled(&outcome, "sum"), [], "{tiering}");
        let sum = method(&outcome, "sum");
        assert!(sum.interpreted && !sum.ran_optimized, "{tiering}");

        let unnamed = run("sums", &format!("JIT_THRESHOLD=1 {tiering} {NO_INLINING}")).unwrap();
        assert_ne!(compiled(&unnamed, "sum"), [], "{tiering}");
    }
}

#[test]
fn the_optimizer_stays_off_the_methods_that_are_named() {
    for tiering in ["JIT_FORCE_C2=1", "TIER_C2_THRESHOLD=2"] {
        let Some(outcome) = run(
            "sums",
            &format!("JIT_THRESHOLD=1 {tiering} JIT_BASELINE_METHODS=other,Sum"),
        ) else {
            return;
        };
        assert_eq!(compiled(&outcome, "sum"), [(Baseline, false)]);
        assert!(
            !method(&outcome, "sum").ran_optimized && method(&outcome, "main").ran_optimized,
            "{tiering}"
        );
    }
}

#[test]
fn a_hot_method_climbs_through_both_compilers() {
    let Some(outcome) = run("sums", "JIT_THRESHOLD=3 TIER_C2_THRESHOLD=30 JIT_OSR=0") else {
        return;
    };
    assert_eq!(
        compiled(&outcome, "sum"),
        [(Baseline, false), (Optimized, false)]
    );
    assert_eq!(exits(&outcome, "sum", Reason::TierUp), 1);
    assert_eq!(
        compiled(&run("sums", "JIT_THRESHOLD=10").unwrap(), "sum"),
        [(Baseline, false)]
    );
    assert_eq!(
        compiled(&run("sums", "JIT_THRESHOLD=11").unwrap(), "sum"),
        []
    );
}

#[test]
fn eager_osr_enters_each_call_through_the_compilers_in_turn() {
    let Some(outcome) = run(
        "sums",
        "JIT_THRESHOLD=1 JIT_OSR_EAGER=1 TIER_OSR_BACKEDGE=3 JIT_OSR_TIER=alternate",
    ) else {
        return;
    };
    let sum = method(&outcome, "sum");
    assert_eq!(
        (
            sum.baseline_osr_entries,
            sum.optimized_osr_entries,
            sum.interpreted_back_edges
        ),
        (5, 5, 30)
    );
    assert_eq!(
        compiled(&outcome, "sum"),
        [(Baseline, true), (Optimized, true)]
    );
}

#[test]
fn osr_code_leaves_at_the_given_visit_of_its_loop() {
    let Some(outcome) = run(
        "sums",
        "JIT_NO_IR=1 JIT_OSR_EAGER=1 TIER_OSR_BACKEDGE=1 OSR_EXIT_AFTER=5",
    ) else {
        return;
    };
    // Of each five trips of the twenty, one is interpreted.
    assert_eq!(
        (
            method(&outcome, "sum").interpreted_back_edges,
            exits(&outcome, "sum", Reason::Forced)
        ),
        (40, 40)
    );
}

#[test]
fn forced_exits_keep_the_code_for_later_calls() {
    for (knob, tier) in [("JIT_NO_IR=1", Baseline), ("JIT_FORCE_C2=1", Optimized)] {
        for exit in [
            "DEOPT_EAGER=1",
            "DEOPT_EAGER_BCI=2",
            "DEOPT_STRESS=every-safepoint",
        ] {
            let Some(outcome) = run(
                "sums",
                &format!("JIT_THRESHOLD=1 {NO_INLINING} {knob} {exit}"),
            ) else {
                return;
            };
            assert_eq!(
                method(&outcome, "sum").deoptimizations,
                [(tier, Reason::Forced, 10)],
                "{knob} {exit}"
            );
            assert_eq!(compiled(&outcome, "sum"), [(tier, false)]);
        }
    }
}

#[test]
fn a_failed_speculation_is_not_made_again() {
    for (part, reason) in [
        ("branch", Reason::BranchProfile),
        ("receiver", Reason::TypeProfile),
    ] {
        let Some(outcome) = run(part, "JIT_FORCE_C2=1 JIT_THRESHOLD=10") else {
            return;
        };
        assert_eq!(
            (
                exits(&outcome, part, reason),
                compiled(&outcome, part).len()
            ),
            (1, 2),
            "{part}"
        );
    }
}

#[test]
fn a_new_class_invalidates_a_frame_on_the_stack() {
    let Some(outcome) = run(
        "hierarchy",
        &format!("JIT_FORCE_C2=1 JIT_THRESHOLD=1 DBG_IR_COMPILES=1 {NO_INLINING}"),
    ) else {
        return;
    };
    assert_eq!(exits(&outcome, "hierarchy", Reason::Invalidated), 1);
    assert!(
        outcome
            .log
            .contains("[ir] invalidated Tiers.hierarchy(LTiers$Base;)I for Tiers$Late"),
        "{}",
        outcome.log
    );
}

#[test]
fn a_removed_object_is_rebuilt_with_its_lock() {
    let Some(outcome) = run("removed", "JIT_FORCE_C2=1 JIT_THRESHOLD=10") else {
        return;
    };
    assert_eq!(
        (
            outcome.evidence.rebuilt_objects,
            text(&outcome.stdout).contains("locked true")
        ),
        (1, true)
    );
}

#[test]
fn objects_move_under_the_frames_of_both_compilers() {
    for knob in [
        "JIT_NO_IR=1",
        "JIT_FORCE_C2=1",
        "JIT_FORCE_C2=1 IR_INTERP=1",
    ] {
        let Some(outcome) = run(
            "allocate",
            &format!("JIT_THRESHOLD=1 GC_MOVE_OFTEN=1 {NO_INLINING} {knob}"),
        ) else {
            return;
        };
        assert!(
            method(&outcome, "allocate").moved_under_compiled_frames > 0,
            "{knob}"
        );
    }
    assert_eq!(
        run("allocate", "JIT_THRESHOLD=1")
            .unwrap()
            .evidence
            .collections,
        0
    );
    assert!(
        run("allocate", "DBG_GC_STRESS=1k")
            .unwrap()
            .evidence
            .collections
            > 2
    );
}

#[test]
fn coverage_tells_the_tier_and_leaves_out_what_never_ran() {
    let cases = [
        ("DISABLE_JIT=1", coverage::FAST),
        ("DISABLE_JIT=1 INTERP_DECODED=1", coverage::DECODED),
        ("JIT_NO_IR=1", coverage::BASELINE),
        ("JIT_FORCE_C2=1", coverage::OPTIMIZED),
        (
            "JIT_NO_IR=1 DEOPT_EAGER=1",
            coverage::FAST | coverage::REBUILT,
        ),
        (
            "JIT_NO_IR=1 JIT_OSR_EAGER=1 TIER_OSR_BACKEDGE=1",
            coverage::FAST | coverage::BASELINE | coverage::OSR,
        ),
    ];
    for (knobs, bits) in cases {
        let Some(outcome) = run("sums", &format!("COVERAGE=1 JIT_THRESHOLD=1 {knobs}")) else {
            return;
        };
        let sum = method(&outcome, "sum");
        let code = &sum.method.method().code.as_ref().unwrap().bytes;
        let of = |opcode| {
            sum.coverage[instructions(code)
                .flatten()
                .find(|it| it.opcode == opcode)
                .unwrap()
                .bci
                .index()]
        };
        assert_eq!((of(Opcode::Imul), of(Opcode::Ineg)), (bits, 0), "{knobs}");
    }
}

#[test]
fn the_evidence_counts_rewrites_and_names_the_one_at_the_limit() {
    let Some(outcome) = run("sums", "JIT_FORCE_C2=1 JIT_THRESHOLD=1") else {
        return;
    };
    assert!(
        outcome.evidence.rewrites.get(Pass::Inline) > 0 && outcome.evidence.pass_at_limit.is_none()
    );
    let limited = run("sums", "JIT_FORCE_C2=1 JIT_THRESHOLD=1 JIT_REWRITE_LIMIT=1")
        .unwrap()
        .evidence;
    assert!(limited.rewrites.get(limited.pass_at_limit.unwrap()) > 0);
}

#[test]
fn the_log_has_ir_and_machine_code_only_on_request() {
    let log =
        |knobs: &str| Some(run("sums", &format!("JIT_FORCE_C2=1 JIT_THRESHOLD=1 {knobs}"))?.log);
    let Some(quiet) = log("") else { return };
    assert_eq!(quiet, "");
    assert!(log("PRINT_IR=1").unwrap().contains("Tiers.main"));
    assert!(log("PRINT_CODE=1").unwrap().contains("push rbp"));
}
