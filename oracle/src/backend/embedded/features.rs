//! The features of a run of the embedded VM. Compiled code has no edge coverage, so these stand in.
//!
//! They are the optimizer's decisions; roughly how often each pass fired, with and without OSR; the
//! outlines of frames that entered or left compiled code; roughly how many objects moved under each
//! compiler's frames; and the opcodes of methods that ran in each compiler's code, entered it by OSR,
//! or left it. The library and a generated program's scaffolding give none.

use jitfuzz_classfile::instructions;
use jitfuzz_vm::{Compilation, Evidence, MethodEvidence, MethodRef, Pass, Tier, Transition};

use super::mode_draw::is_scaffolding;
use crate::model::Feature;

pub(super) fn features(evidence: &Evidence) -> Vec<Feature> {
    let mut found = Collector(Vec::with_capacity(1024));
    found.add(evidence);
    found.0
}

struct Collector(Vec<Feature>);

impl Collector {
    fn set(&mut self, feature: Feature) {
        self.0.push(feature);
    }

    fn add(&mut self, evidence: &Evidence) {
        for compilation in &evidence.compilations {
            if is_under_test(&compilation.method) {
                self.add_compilation(compilation);
            }
        }
        for (method, transition) in &evidence.transitions_by_method {
            if is_under_test(method) {
                self.add_transition(transition);
            }
        }
        for method in &evidence.methods {
            if (method.ran_baseline || method.ran_optimized) && is_under_test(&method.method) {
                self.add_method(method);
            }
        }
    }

    fn add_compilation(&mut self, compilation: &Compilation) {
        for &pass in Pass::ALL {
            let count = compilation.rewrites.get(pass);
            if count > 0 {
                let fired = Feature::of("fired").word(pass.name());
                self.set(
                    fired
                        .number(compilation.osr.is_some().into())
                        .magnitude(count.into()),
                );
            }
        }
        for decision in &compilation.decisions {
            // A refusal is one step from a shape that works, and all refusals share one family.
            let topic = match decision.topic {
                "refused" => Feature::of("refused").word(decision.pass),
                topic => Feature::of(decision.pass).word(topic).into_family(),
            };
            self.set(decision.details.into_iter().fold(topic, Feature::word));
        }
    }

    /// Two features, since one with all the parts would have too many values.
    fn add_transition(&mut self, transition: &Transition) {
        let frames = transition.frames.min(4);
        let frame = Feature::of("frame")
            .number((transition.tier == Tier::Optimized).into())
            .word(transition.reason.map_or("osr", |reason| reason.name()))
            .number(frames)
            .number(transition.operand_slots.min(3))
            .number(transition.locks.min(1));
        self.set(frame);
        let objects = Feature::of("objects")
            .number(frames)
            .number(transition.locks.min(2))
            .number(transition.removed_objects.min(3))
            .number(transition.restored_lock.into())
            .number(transition.collected.into());
        self.set(objects);
    }

    fn add_method(&mut self, method: &MethodEvidence) {
        let moved = Feature::of("moved").number(method.ran_optimized.into());
        self.set(moved.magnitude(method.moved_under_compiled_frames));
        let Some(code) = &method.method.method().code else {
            return;
        };
        let entered = method.baseline_osr_entries + method.optimized_osr_entries > 0;
        let paths = [
            ("baseline", method.ran_baseline),
            ("optimized", method.ran_optimized),
            ("entered", entered),
            ("left", !method.deoptimizations.is_empty()),
        ];
        let paths = paths.map(|(name, taken)| taken.then(|| Feature::of("opcode").word(name)));
        for instruction in instructions(&code.bytes).flatten() {
            for path in paths.into_iter().flatten() {
                self.set(path.number(instruction.opcode as u8));
            }
        }
    }
}

fn is_under_test(method: &MethodRef) -> bool {
    !method.is_built_in() && !is_scaffolding(&method.method().name)
}

#[cfg(all(test, target_arch = "x86_64", target_os = "linux"))]
mod tests {
    use super::*;
    use crate::backend::ModeDefinition;
    use crate::model::Guidance;
    use jitfuzz_classfile::{Access, ClassFile, Code, Method, Opcode};
    use jitfuzz_vm::Vm;

    /// The evidence of a class whose initializer and `main` both have this code.
    fn run(code: &[Opcode]) -> Evidence {
        let method = |name, descriptor, code: &[Opcode]| {
            let bytes = code
                .iter()
                .chain(&[Opcode::Return])
                .map(|&it| it as u8)
                .collect();
            Method::new(
                Access::PUBLIC | Access::STATIC,
                name,
                descriptor,
                Some(Code::new(4, 1, bytes)),
            )
        };
        let mut class = ClassFile::new(52, "A", "java/lang/Object");
        class.methods.push(method("<clinit>", "()V", code));
        class
            .methods
            .push(method("main", "([Ljava/lang/String;)V", code));
        let mut vm = Vm::new().unwrap();
        vm.load([class].into_iter().collect());
        vm.run(
            &ModeDefinition::named("ir-jit").unwrap().options(),
            "A",
            &[],
        )
        .evidence
    }

    fn counters(evidence: &Evidence) -> Vec<u8> {
        let mut guidance = Guidance::default();
        guidance.extend(features(evidence));
        guidance.counters().to_vec()
    }

    #[test]
    fn the_int_and_the_long_form_of_a_rule_have_counters_of_their_own() {
        use Opcode::*;
        let [int, long] = [
            [Iconst1, Iconst1, Iadd, Pop],
            [Lconst1, Lconst1, Ladd, Pop2],
        ]
        .map(|code| {
            let mut evidence = run(&code);
            // Only the decisions are left to tell the two apart.
            evidence.methods.clear();
            evidence
                .compilations
                .iter_mut()
                .for_each(|it| it.rewrites = Default::default());
            counters(&evidence)
        });
        assert!(int.contains(&1) && long.contains(&1) && int != long);
    }

    #[test]
    fn scaffolding_gives_no_features() {
        let mut evidence = run(&[Opcode::Iconst1, Opcode::Ineg, Opcode::Pop]);
        evidence
            .methods
            .retain(|it| it.method.method().name == "main");
        evidence
            .compilations
            .retain(|it| it.method.method().name == "main");
        assert!(!evidence.compilations[0].decisions.is_empty());
        assert!(!counters(&evidence).contains(&1));
    }
}
