//! The modes that an input of the tree format draws, and the options that keep its one run cheap.
//!
//! Running every mode would optimize the same program five times. So the fuzzer runs the reference
//! and one compiled mode, and `replay` runs them all with the same options. Zero is always the usual
//! choice. Stored inputs depend on this layout, so a byte never changes its meaning.
//!
//! | byte | draws |
//! |---|---|
//! | 0 | the compiled mode, from [`COMPILED`] |
//! | 1 | whether the decoded interpreter runs too (1 in 16) |
//! | 2 | whether every allocation collects (1 in 2), so that collections meet OSR and deoptimization |
//! | 3 | under `forced-deopt`: whether code leaves at each safepoint in turn (1 in 2) |
//! | 4 | whether the IR is verified after each pass (1 in 8), and not only after the last |
//! | 5 | whether the tuning may choose the slow register allocator (1 in 4) |
//! | 6 | whether the tuning may perturb heuristics (1 in 4) |
//! | 7 | whether the tuning may give the compilers the scaffolding (1 in 16) |
//! | 8 | whether inlining is off (1 in 8), without which a small program would make no real call |
//! | 9 | nothing here. The `hotspot` target draws its mode and flags from it |

use jitfuzz_classfile::{ClassFile, Instruction, Method, Opcode, Operand, instructions};
use jitfuzz_jit::{Pass, is_guarded};

use super::tuning::fixed;
use crate::backend::{Compilers, ModeDefinition, Witness};
use crate::model::KnobValue;

/// The methods that every program has, which test nothing.
const SCAFFOLDING: &str = "main,step,reset,digest";

/// Whether a method of this name only drives a generated test.
pub(crate) fn is_scaffolding(method: &str) -> bool {
    SCAFFOLDING.split(',').any(|name| name == method)
}

/// Each mode has as many slots as it has bugs of its own to find.
#[rustfmt::skip]
const COMPILED: [&str; 16] = [
    "ir-jit", "forced-deopt", "no-osr", "osr-eager", "moving-gc", "direct-emit", "ir-jit", "ir-jit",
    "ir-jit", "forced-deopt", "no-osr", "osr-eager", "moving-gc", "ir-jit", "ir-jit", "ir-jit",
];

#[derive(Clone, Copy)]
pub(crate) struct ModeDraw(pub(crate) [u8; 10]);

impl ModeDraw {
    /// True for one value of a byte in `odds`, and never for zero.
    fn one_in(self, byte: usize, odds: u8) -> bool {
        self.0[byte] % odds == odds - 1
    }

    /// Those of `modes` that it draws for a program, interpreters included.
    ///
    /// A mode in which the program could show nothing gives way to the next that suits it.
    pub(crate) fn choose(
        self,
        modes: &[&'static ModeDefinition],
        classes: &[ClassFile],
    ) -> Vec<&'static str> {
        let slots = COMPILED
            .iter()
            .cycle()
            .skip(usize::from(self.0[0]))
            .take(COMPILED.len());
        let mut offered = slots.filter_map(|&name| modes.iter().find(|mode| mode.name() == name));
        let Some(compiled) = offered.find(|mode| suits(mode, classes)) else {
            return modes.iter().map(|mode| mode.name()).collect();
        };
        let is_drawn = |name: &&str| match *name {
            "interp-decoded" => self.one_in(1, 16),
            // A mode that no slot names is there because the user asked for it.
            _ => *name == compiled.name() || !COMPILED.contains(name),
        };
        modes
            .iter()
            .map(|mode| mode.name())
            .filter(is_drawn)
            .collect()
    }

    /// The tuning bytes without the costly choices that it does not allow, and with thresholds that
    /// a program of few calls reaches during its warm-up. `tuning` has their layout.
    pub(crate) fn restrict(self, mut bytes: [u8; 16]) -> [u8; 16] {
        if !self.one_in(5, 4) {
            bytes[0] &= !4;
        }
        if !self.one_in(6, 4) {
            bytes[11..].fill(0);
        }
        if !self.one_in(7, 16) {
            bytes[3] %= 16;
        }
        if self.one_in(8, 8) {
            bytes[1] = Pass::Inline as u8 + 1;
        }
        bytes[5] = 2 + bytes[5] % 3;
        bytes[6] = 1 + bytes[6] % 3;
        // Using both compilers in turn would compile each loop twice.
        if bytes[7] % 4 < 2 {
            bytes[7] |= 3;
        }
        // A short loop may have no second back edge to be entered at.
        bytes[7] %= 4;
        bytes
    }

    /// The knob that keeps both compilers off the scaffolding. Compiled, it would take the forced
    /// exits that are meant for the test, and could confirm a mode that the test never reached.
    pub(crate) fn plain_scaffolding() -> KnobValue {
        fixed("JIT_INTERPRETED_METHODS", SCAFFOLDING)
    }

    /// The stresses that it adds to a compiled mode.
    pub(crate) fn stresses(self, mode: &ModeDefinition) -> impl Iterator<Item = KnobValue> {
        let collects = self.one_in(2, 2) && mode.witness != Witness::MovedObject;
        let leaves_everywhere = self.one_in(3, 2) && mode.compilers == Compilers::Each;
        let collection = collects.then_some(fixed("DBG_GC_STRESS", "1"));
        collection
            .into_iter()
            .chain(leaves_everywhere.then_some(fixed("DEOPT_STRESS", "every-safepoint")))
    }

    /// What the fuzzer adds to save time. `replay` leaves it out, and so names the pass that broke the IR.
    pub(crate) fn shortcut(self) -> Option<KnobValue> {
        (!self.one_in(4, 8)).then_some(fixed("JIT_VERIFY_LAST_ONLY", "1"))
    }
}

/// Whether a method outside the scaffolding has what a mode is about.
fn suits(mode: &ModeDefinition, classes: &[ClassFile]) -> bool {
    let is_test = |method: &&Method| !is_scaffolding(&method.name);
    let methods = classes
        .iter()
        .flat_map(|class| &class.methods)
        .filter(is_test);
    let mut bodies = methods
        .flat_map(|method| &method.code)
        .map(|code| instructions(&code.bytes).flatten());
    let is_back_edge = |it: &Instruction| it.targets().any(|target| target <= it.bci);
    match mode.witness {
        Witness::OsrEntry => bodies.any(|mut body| body.any(|it| is_back_edge(&it))),
        Witness::RebuiltFrame => {
            bodies.any(|mut body| body.any(|it| is_back_edge(&it) || is_guarded(it.opcode)))
        }
        Witness::MovedObject => bodies.any(holds_reference_over_allocation),
        _ => true,
    }
}

/// Whether a local is given a reference, and is read again after an allocation.
fn holds_reference_over_allocation(body: impl Iterator<Item = Instruction>) -> bool {
    use Opcode::*;
    let mut stored = Vec::new();
    let mut held = Vec::new();
    for instruction in body {
        match (instruction.opcode, instruction.operand) {
            (New | Newarray | Anewarray | Multianewarray, _) => held.append(&mut stored),
            (Astore | Astore0 | Astore1 | Astore2 | Astore3, Operand::Local(slot)) => {
                held.retain(|&other| other != slot);
                stored.push(slot);
            }
            (Aload | Aload0 | Aload1 | Aload2 | Aload3, Operand::Local(slot))
                if held.contains(&slot) =>
            {
                return true;
            }
            _ => {}
        }
    }
    false
}
