//! Jumps, switches and returns, and the pruning of branches that the profile has never seen taken.

use super::Translator;
use crate::decision::words;
use crate::flow::FlowBlockId;
use crate::ir::{Binary, BlockId, Condition, Op, TableId, Type};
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
        let profile = self
            .info
            .profiled
            .then(|| self.cx.linker.branch_profile(at))?;
        let one_sided = (profile.taken == 0) != (profile.not_taken == 0);
        (one_sided && !self.cx.linker.has_trapped(at) && self.cx.fire(Pass::BranchProfile))
            .then_some(profile.taken > 0)
    }

    pub(super) fn switch(&mut self, switch: &Switch) {
        let (key, from) = (self.pop(), self.g.cursor);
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

    pub(super) fn leave(&mut self) {
        let result = self.body.result.map(|storage| match (storage, self.pop()) {
            (Storage::Boolean, value) => self.g.binary_with(Binary::And, value, 1),
            (_, value) if planted!(self.g.plant, ReturnUnnarrowed) => value,
            (_, value) => self.g.narrow(storage, value),
        });
        self.stack = result.into_iter().collect();
        let path = self.unlock();
        self.outcome.returned.push(path);
    }
}
