//! The [events](super::events) that a JVM can log, by which an aim that would match none is refused.

use std::fs;
use std::path::Path;

use jitfuzz_classfile::Opcode;

use super::events::{ELEMENTS, LOOP_KINDS, PLACEHOLDERS};
use super::jvm::Jvm;

const TRAP_REASONS: &str = "none|null_check|null_assert|null_assert_or_unreached0|range_check|class_check|array_check|intrinsic|\
    intrinsic_or_type_checked_inlining|bimorphic|bimorphic_or_optimized_type_check|unloaded|uninitialized|initialized|unreached|\
    unhandled|constraint|div0_check|age|speculate_class_check|speculate_null_check|speculate_null_assert|unstable_if|\
    unstable_fused_if|receiver_constraint|not_compiled_exception_handler|tenured";
const TRAP_ACTIONS: &str = "none|maybe_recompile|reinterpret|make_not_entrant|make_not_compilable";
const INLINING: &str = "accessor|inline|inline (hot)|intrinsic|many throws|force inline by CompileCommand|force inline by annotation|\
    receiver is statically known|late inline succeeded";
const NOT_INLINING: &str = "too big|hot method too big|callee is too large|callee is synchronized|callee uses too much stack|\
    callee has exception handlers|callee's klass not initialized yet|callee's klass not linked yet|callee's monitors do not match|\
    already compiled into a big method|already compiled into a medium method|call site not reached|never executed|\
    too cold to inline|low call site frequency|executed < MinInliningThreshold times|inlining too deep|\
    recursive inlining is too deep|recursive inlining too deep|inlining prohibited by policy|disallowed by CompileCommand|\
    exception method|don't inline Throwable constructors|native method|native call|no static binding|virtual call|\
    not inlineable|not an accessor|not compilable (disabled)|not compilable (unbalanced monitors)|unloaded signature classes|\
    receiver not constant|member_name not constant|not static or statically bindable|receiver is always null|MemberName not constant|signatures mismatch|failed initial checks|\
    don't inline by annotation|failed to inline (intrinsic)|size > DesiredMethodLimit|\
    total inlining greater than DesiredMethodLimit|NodeCountInliningCutoff|MaxForceInlineLevel";
const ASSUMPTIONS: &str = "evol_method|leaf_type|abstract_with_unique_concrete_subtype|unique_concrete_method|\
    unique_concrete_method_2|unique_concrete_method_4|unique_implementor|no_finalizable_subclasses|call_site_target_value|\
    monomorphic_array|return|field|checkcast|checkcast source|instanceof|!need_range_check|has_exception_handlers|\
    trap_action_change|must_throw";
const PHASES: &str = "setup|buildIR|parse_hir|gvn|optimize_blocks|optimize_null_checks|rangeCheckElimination|emit_lir|\
    linearScan|lirGeneration|codeemit|codeinstall";
const LOCKS: &str = "Regular|NonEscObj|Coarsened|Nested|NonEscObj lock|NonEscObj unlock|Coarsened lock|Coarsened unlock|Nested lock|Nested unlock";
const DISCARDS: &str = "uncommon trap|not used|marked for deoptimization|OSR invalidation of lower level|C1 deoptimized|C1 code patch|\
    C1 deoptimize for patching|C1 predicate failed trap|missing exception handler";
const COUNTS: &str = "0|1|2|3|4|5|6|7|8|9";

/// The ids of its intrinsics, as `-XX:DisableIntrinsic` takes them. The JVM keeps them in one run of strings.
pub(super) fn intrinsics(jvm: &Jvm) -> Option<Vec<String>> {
    const FIRST: &[u8] = b"_hashCode\0_getClass\0";
    let library = format!(
        "{}jvm{}",
        std::env::consts::DLL_PREFIX,
        std::env::consts::DLL_SUFFIX
    );
    let bytes = fs::read(
        Path::new(jvm.property("sun.boot.library.path")?)
            .join("server")
            .join(library),
    )
    .ok()?;
    let start = memchr::memmem::find(&bytes, FIRST)?;
    let ids = bytes[start..]
        .split(|&it| it == 0)
        .take_while(|it| it.starts_with(b"_"));
    Some(ids.map(|it| String::from_utf8_lossy(it).into()).collect())
}

/// `None` if there is no telling, as with Graal, whose events are its own.
pub(super) fn events(jvm: &Jvm) -> Option<Vec<String>> {
    let intrinsics = intrinsics(jvm).filter(|_| jvm.graal.is_none())?.join("|");
    let with_a_bit =
        |values: &str| String::from_iter(values.split('|').map(|it| format!("{it} 0|{it} 1|")));
    let [throws, builders] = [TRAP_REASONS, COUNTS].map(with_a_bit);
    let mut events = Vec::new();
    let mut add = |start: &str, values: &str| {
        events.extend(
            values
                .split('|')
                .map(|it| format!("{start} {it}").trim().to_owned()),
        )
    };
    for (element, words, attributes) in ELEMENTS {
        add(
            words,
            match element {
                _ if attributes.is_empty() => "",
                "intrinsic" | "predicate_intrinsic" => &intrinsics,
                "inline_success" => INLINING,
                "inline_fail" => NOT_INLINING,
                "dependency" | "cast_up" | "assert_null" | "observe" => ASSUMPTIONS,
                "eliminate_lock" => LOCKS,
                "hot_throw" => &throws,
                "replace_string_concat" => &builders,
                "phase" => PHASES,
                "make_not_entrant" => DISCARDS,
                "task" => "|1|2|3|4|osr|osr 2|osr 3|osr 4",
                _ => COUNTS,
            },
        );
        add(words, "");
    }
    let places = Vec::from_iter(Opcode::ALL.iter().map(|it| it.mnemonic())).join("|") + "|entry";
    for reason in TRAP_REASONS.split('|') {
        add(&format!("trap {reason} at"), &places);
    }
    for reason in TRAP_REASONS.split('|').chain(PLACEHOLDERS) {
        add(&format!("trap-taken {reason}"), TRAP_ACTIONS);
    }
    let powers = Vec::from_iter((0..20).map(|it| (1 << it).to_string()));
    for depth in 1..=4 {
        for chosen in 0..1 << LOOP_KINDS.len() {
            let kinds = (0..).zip(LOOP_KINDS).filter(|it| chosen >> it.0 & 1 == 1);
            let kinds = String::from_iter(kinds.flat_map(|it| [" ", it.1]));
            add(
                &format!("loop depth {depth}{kinds} in round"),
                &powers[..7].join("|"),
            );
        }
    }
    add("size", &(powers.join(" bytes|") + " bytes"));
    Some(events)
}
