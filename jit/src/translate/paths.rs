//! Splitting and merging the abstract state.

use super::Translator;
use super::schedule::{Cycle, Turn};
use crate::Pass;
use crate::flow::FlowBlockId;
use crate::ir::{Args, BlockId, Op, Type, ValueId};
use smallvec::SmallVec;

/// The state at the end of a block that has no end yet.
pub(super) struct Path {
    pub block: BlockId,
    pub memory: ValueId,
    pub locals: Vec<ValueId>,
    pub stack: SmallVec<[ValueId; 4]>,
}

/// How control gets to a block of bytecode.
pub(super) enum Arrivals {
    Waiting(Vec<Path>),
    /// It has been translated, as a loop header whose parameters are memory, these variables, and
    /// the operands.
    Header(BlockId, Vec<usize>),
}

impl Translator<'_, '_> {
    /// A copy of the current state, at the end of another block.
    pub(super) fn path_at(&self, block: BlockId) -> Path {
        Path {
            block,
            memory: self.memory,
            locals: self.locals.clone(),
            stack: self.stack.clone(),
        }
    }

    /// Takes the current state, so that nothing reaches the cursor.
    pub(super) fn suspend(&mut self) -> Path {
        self.reachable = false;
        let locals = std::mem::take(&mut self.locals);
        let stack = std::mem::take(&mut self.stack);
        Path {
            block: self.g.cursor,
            memory: self.memory,
            locals,
            stack,
        }
    }

    pub(super) fn resume(&mut self, path: Path) {
        self.reachable = true;
        self.g.cursor = path.block;
        self.memory = path.memory;
        self.locals = path.locals;
        self.stack = path.stack;
    }

    /// Goes on where a condition holds, and returns the path on which it does not.
    pub(super) fn fork(&mut self, condition: ValueId) -> Path {
        let from = self.g.cursor;
        let cold = self.g[from].cold;
        let (if_true, if_false) = (self.g.add_block(cold), self.g.add_block(cold));
        self.g
            .set_end(from, Op::Branch, &[condition], &[if_true, if_false]);
        self.g.cursor = if_true;
        self.path_at(if_false)
    }

    /// Goes on from all of these paths. Of the variables, only the `live` ones keep their meaning.
    pub(super) fn merge(&mut self, mut paths: Vec<Path>, live: impl Iterator<Item = usize>) {
        let Some(mut merged) = paths.pop() else {
            self.reachable = false;
            return;
        };
        if !paths.is_empty() {
            let cold = paths
                .iter()
                .chain([&merged])
                .all(|path| self.g[path.block].cold);
            let block = self.g.add_block(cold);
            paths
                .iter()
                .chain([&merged])
                .for_each(|path| self.g.jump(path.block, block, &[]));
            let last_jump = self.g.end(std::mem::replace(&mut merged.block, block));
            let mut join = |value: &mut ValueId, read: &dyn Fn(&Path) -> ValueId| {
                if paths.iter().any(|path| read(path) != *value) {
                    for (jump, input) in paths.iter().map(|path| (path.block, read(path))) {
                        let jump = self.g.end(jump);
                        self.g[jump].args.push(input);
                    }
                    self.g[last_jump].args.push(*value);
                    *value = self.g.add_param(block, self.g[*value].ty);
                }
            };
            join(&mut merged.memory, &|path| path.memory);
            for variable in live {
                join(&mut merged.locals[variable], &|path| path.locals[variable]);
            }
            for (depth, value) in merged.stack.iter_mut().enumerate() {
                join(value, &|path| path.stack[depth]);
            }
        }
        self.resume(merged);
    }

    /// Sends the current path to a block of bytecode.
    pub(super) fn go_to(&mut self, target: FlowBlockId) {
        let path = self.suspend();
        match &mut self.arrivals[target.index()] {
            Arrivals::Waiting(paths) => paths.push(path),
            Arrivals::Header(header, variables) => {
                let locals = variables.iter().map(|&variable| path.locals[variable]);
                let args: Args = [path.memory]
                    .into_iter()
                    .chain(locals)
                    .chain(path.stack)
                    .collect();
                self.g.jump(path.block, *header, &args);
            }
        }
    }

    /// Starts the current block of bytecode.
    pub(super) fn open(&mut self, turn: &Turn) {
        let Arrivals::Waiting(paths) = &mut self.arrivals[turn.block.index()] else {
            unreachable!("a block has one turn")
        };
        let paths = std::mem::take(paths);
        self.merge(paths, self.block.live().iter());
        if let Some(cycle) = turn
            .cycle
            .as_ref()
            .filter(|cycle| self.reachable || cycle.is_irreducible)
        {
            self.open_header(turn.block, cycle);
        }
    }

    fn open_header(&mut self, id: FlowBlockId, cycle: &Cycle) {
        let header = self
            .g
            .add_block(self.reachable && self.g[self.g.cursor].cold);
        let variables: Vec<usize> = self
            .block
            .live()
            .iter()
            .filter(|&it| cycle.assigned.contains(it))
            .collect();
        let mut path = self.path_at(header);
        path.locals
            .resize(self.body.variables.len(), ValueId::default());
        path.memory = self.g.add_param(header, Type::Memory);
        for &variable in &variables {
            path.locals[variable] = self
                .g
                .add_param(header, self.body.variables[variable].kind.into());
        }
        path.stack = self
            .block
            .stack
            .iter()
            .map(|&kind| self.g.add_param(header, kind.into()))
            .collect();
        self.arrivals[id.index()] = Arrivals::Header(header, variables);
        if self.reachable {
            self.go_to(id);
        }
        self.resume(path);
        if self.cx.allows(Pass::Predicates) && !self.cx.linker.has_trapped(self.position()) {
            self.emit_with_state(Op::Anchor, None);
        }
    }
}
