//! Jumps, switches and returns, and the pass `branch-profile`.
//!
//! That pass replaces a conditional branch that the interpreter has only seen go one way by a guard
//! that it goes that way again. The other side is not translated unless something else leads to it:
//!
//! ```text
//! if (n < 0) rare();    =>    guard n >= 0
//! usual();                    usual();
//! ```
//!
//! This removes a merge, so later passes know more: an object that escaped only in `rare()` no
//! longer escapes.
//!
//! The profile is only a guess, and correctness does not depend on it. The guard's frame state is
//! taken before the branch pops its operands, so if the guard fails, the interpreter runs the
//! branch itself. The VM then discards the code and remembers the position, and the next
//! compilation keeps both sides.
//!
//! A branch is pruned only if its method has run often enough to have a profile, and the branch
//! itself has run at least once. Switches are never pruned.

use super::Translator;
use crate::decision::words;
use crate::flow::FlowBlockId;
use crate::ir::{Binary, BlockId, Condition, Op, TableId, Type, ValueId};
use crate::linker::Storage;
use crate::machine::Reason;
use crate::planted;
use crate::{Decision, Pass};
use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::Switch;
use rustc_hash::FxHashMap;

impl Translator<'_, '_> {
    /// Takes a branch, which costs a unit of fuel if it goes backward.
    pub(super) fn branch_to(&mut self, target: FlowBlockId) {
        if self.body.block(target).bci <= self.instruction().bci {
            self.g.emit(Op::Fuel(1), Type::Void, &[]);
        }
        self.go_to(target);
    }

    pub(super) fn branch(&mut self, opcode: Opcode) {
        let target = self.block.successors[0];
        let test = match opcode {
            Goto | GotoW => return self.branch_to(target),
            Jsr | JsrW => {
                let address = self.g.int(self.instruction().next().0.into());
                self.stack.push(address);
                return self.branch_to(target);
            }
            Ifeq | IfIcmpeq | IfAcmpeq | Ifnull => Condition::Eq,
            Ifne | IfIcmpne | IfAcmpne | Ifnonnull => Condition::Ne,
            Iflt | IfIcmplt => Condition::Lt,
            Ifle | IfIcmple => Condition::Le,
            Ifgt | IfIcmpgt => Condition::Gt,
            Ifge | IfIcmpge => Condition::Ge,
            _ => unreachable!("{opcode} has no target"),
        };
        let always = self.profiled_outcome();
        let test = if always == Some(false) {
            test.negated(Type::Int)
        } else {
            test
        };
        let condition = match self.stack[self.stack.len() - self.signature().pops().len()..] {
            [left, right] => self.g.compare(test, left, right),
            ref only => self.g.compare_with(test, only[0], 0),
        };
        if always.is_some() {
            self.guard(condition, Reason::BranchProfile);
        }
        self.pop_operands();
        match always {
            Some(true) => self.branch_to(target),
            Some(false) => {}
            None => {
                let not_taken = self.fork(condition);
                self.branch_to(target);
                self.resume(not_taken);
            }
        }
    }

    /// Whether the branch is taken, if it has only ever gone one way.
    fn profiled_outcome(&mut self) -> Option<bool> {
        let at = self.position();
        if !self.info.profiled {
            return None;
        }
        let profile = self.cx.linker.branch_profile(at);
        let one_sided = (profile.taken == 0) != (profile.not_taken == 0);
        if !one_sided || self.cx.linker.has_trapped(at) || !self.cx.fire(Pass::BranchProfile) {
            return None;
        }
        Some(profile.taken > 0)
    }

    pub(super) fn switch(&mut self, switch: &Switch) {
        let key = self.pop();
        let from = self.g.cursor;
        let mut targets = Vec::new();
        let mut indexes = FxHashMap::default();
        let mut index_of = |target: FlowBlockId| {
            *indexes.entry(target).or_insert_with(|| {
                targets.push(target);
                targets.len() - 1
            })
        };
        let default = index_of(self.block.successors[0]);
        let cases = switch
            .cases
            .iter()
            .zip(&self.block.successors[1..])
            .map(|(case, &target)| (case.0, index_of(target)));
        let table = TableId::of(self.g, cases.filter(|case| case.1 != default).collect());
        self.note_switch(table, targets.len());
        let edges: Vec<BlockId> = targets
            .iter()
            .map(|_| self.g.add_block(self.g[from].cold))
            .collect();
        self.g.set_end(from, Op::Switch(table), &[key], &edges);
        let paths: Vec<_> = edges.iter().map(|&edge| self.path_at(edge)).collect();
        for (path, target) in paths.into_iter().zip(targets) {
            self.resume(path);
            self.branch_to(target);
        }
    }

    fn note_switch(&mut self, table: TableId, targets: usize) {
        let cases = &self.g[table];
        let (Some(&(low, _)), Some(&(high, _))) = (cases.first(), cases.last()) else {
            return;
        };
        let is_dense = (low.abs_diff(high) as usize) < 3 * cases.len();
        let details = [
            words::count(cases.len()),
            if is_dense { "dense" } else { "sparse" },
            words::flag(low < 0, "negative-keys"),
            words::flag(targets <= cases.len(), "shared-targets"),
        ];
        self.cx
            .record(Decision::new("translation", "switch", &details));
    }

    /// Pops a method's result, cut to its declared type (JVMS 6.5, `ireturn`).
    fn pop_result(&mut self, storage: Storage) -> ValueId {
        let value = self.pop();
        if storage == Storage::Boolean {
            return self.g.binary_with(Binary::And, value, 1);
        }
        if planted!(self.g.plant, ReturnUnnarrowed) {
            return value;
        }
        self.g.narrow(storage, value)
    }

    /// Translates a return.
    pub(super) fn leave(&mut self) {
        let result = self.body.result.map(|storage| self.pop_result(storage));
        self.stack = result.into_iter().collect();
        let path = self.unlock();
        self.outcome.returned.push(path);
    }
}
