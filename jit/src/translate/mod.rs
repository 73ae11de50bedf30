//! Bytecode to IR, by abstract interpretation of each block once, in reverse postorder.
//!
//! The [`Translator`] keeps the SSA value of each local, of each operand and of memory. An
//! instruction such as `iload` or `dup` only changes that state, and the others also emit nodes.
//! Where control flow meets, the values that differ become block parameters (`paths`). A loop
//! header is translated before its back edges, so it gets a parameter for everything that the loop
//! may assign (`schedule`), and tidying drops those that were not needed.
//!
//! The passes that need the bytecode or its profile work here, as it is read:
//!
//! | pass | module |
//! |---|---|
//! | `inline` | `inline` |
//! | `hierarchy`, `type-profile` | `devirtualize` |
//! | `intrinsics` | `intrinsics` |
//! | `branch-profile` | `branches` |
//!
//! Those that speculate emit a guard, with a frame state from `frame_states`.

mod arithmetic;
mod branches;
mod calls;
mod devirtualize;
mod exceptions;
mod frame_states;
mod inline;
mod intrinsics;
mod objects;
mod paths;
mod schedule;

use crate::Bailout;
use crate::abi::{MethodId, Position, coverage};
use crate::code::FrameShape;
use crate::flow::{Access, Body, FlowBlock, FlowBlockId, OsrEntry, Signature, Step};
use crate::ir::{Args, Binary, Cell, Graph, Op, OriginId, Type, ValueId};
use crate::linker::{Lock, MethodInfo};
use crate::pass_context::PassContext;
use crate::planted;
use jitfuzz_classfile::{Instruction, Kind, Operand};
use paths::{Arrivals, Path};
use smallvec::SmallVec;

/// Each handler that covers a block becomes a test and a branch there, so nested handlers give a graph
/// that grows with the square of their number. This many take a fraction of a second.
const MAX_HANDLER_EDGES: usize = 1 << 15;

fn has_too_many_handlers(body: &crate::Body) -> bool {
    let edges = body.blocks.iter().map(|block| block.handlers.len());
    edges.sum::<usize>() > MAX_HANDLER_EDGES
}

pub(crate) fn translate(cx: &mut PassContext<'_>) -> Result<Graph, Bailout> {
    let task = cx.task;
    let info = cx.linker.method(task.method);
    let body = info.body.as_deref().ok_or(Bailout::Declined(
        "the method has no bytecode that can be compiled",
    ))?;
    if has_too_many_handlers(body) {
        return Err(Bailout::Declined(
            "its blocks have more than 32,768 edges to handlers",
        ));
    }
    let mut g = Graph::default();
    g.cursor = g.add_block(false);
    g.plant = cx.options.plant;
    let memory = g.emit(Op::Start, Type::Memory, &[]);

    let mut translator = Translator::new(&mut g, cx, task.method, &info, None, memory);
    let start = match task.osr {
        Some(entry) => translator.enter_from_loop(entry),
        None => {
            let kinds = body
                .parameters
                .iter()
                .map(|parameter| body.variables[parameter.index()].kind);
            let arguments: Args = kinds
                .enumerate()
                .map(|(word, kind)| translator.argument(word, kind, false))
                .collect();
            translator.g.receiver = (!body.is_static()).then(|| arguments[0]);
            translator.enter_from_call(&arguments)
        }
    };
    let outcome = translator.run(start);
    for (op, paths) in [(Op::Return, outcome.returned), (Op::Throw, outcome.thrown)] {
        for path in paths {
            let args: Args = [path.memory].into_iter().chain(path.stack).collect();
            g.set_end(path.block, op, &args, &[]);
        }
    }
    Ok(g)
}

/// The translation of one method, which may be inlined.
struct Translator<'a, 'c> {
    g: &'a mut Graph,
    cx: &'a mut PassContext<'c>,
    method: MethodId,
    info: &'a MethodInfo,
    body: &'a Body,
    caller: Option<&'a Callers>,
    lock: Option<ValueId>,

    block: &'a FlowBlock,
    step: &'a Step,
    /// Whether control reaches the cursor. If it does, the next three fields are its state.
    reachable: bool,
    memory: ValueId,
    /// By variable. Only the live ones mean anything.
    locals: Vec<ValueId>,
    stack: SmallVec<[ValueId; 4]>,

    /// By block.
    arrivals: Vec<Arrivals>,
    /// The ways in which the current block throws, each with the exception as its one operand.
    raised: Vec<Path>,
    outcome: Outcome,
}

/// The frames that a method is inlined into, outermost first.
#[derive(Clone, Default)]
struct Callers {
    frames: Vec<FrameShape>,
    values: Vec<ValueId>,
    /// Whether one of them has something to do when an exception passes.
    catches: bool,
}

/// The ways out of a method, with its lock released. Each has the result or the exception as its
/// operand.
#[derive(Default)]
struct Outcome {
    returned: Vec<Path>,
    thrown: Vec<Path>,
}

impl<'a, 'c> Translator<'a, 'c> {
    fn new(
        g: &'a mut Graph,
        cx: &'a mut PassContext<'c>,
        method: MethodId,
        info: &'a MethodInfo,
        caller: Option<&'a Callers>,
        memory: ValueId,
    ) -> Self {
        let body = info
            .body
            .as_deref()
            .expect("a method that is translated has a body");
        let block = body.block(FlowBlockId::ENTRY);
        Self {
            g,
            cx,
            method,
            info,
            body,
            caller,
            lock: None,
            block,
            step: &block.steps[0],
            reachable: true,
            memory,
            locals: vec![ValueId::default(); body.variables.len()],
            stack: SmallVec::new(),
            arrivals: body
                .blocks
                .iter()
                .map(|_| Arrivals::Waiting(Vec::new()))
                .collect(),
            raised: Vec::new(),
            outcome: Outcome::default(),
        }
    }

    fn instruction(&self) -> &'a Instruction {
        &self.body.instructions[self.step.instruction]
    }

    fn signature(&self) -> &'a Signature {
        &self.body.signatures[self.step.instruction]
    }

    fn position(&self) -> Position {
        Position {
            method: self.method,
            bci: self.instruction().bci,
        }
    }

    fn pop(&mut self) -> ValueId {
        self.stack.pop().expect("verified code does not underflow")
    }

    /// Pops all that the instruction takes.
    fn pop_operands(&mut self) -> Args {
        self.stack
            .drain(self.stack.len() - self.signature().pops().len()..)
            .collect()
    }

    fn argument(&mut self, word: usize, kind: Kind, split: bool) -> ValueId {
        self.g.emit(
            Op::Argument {
                word: word as u32,
                split,
            },
            kind.into(),
            &[],
        )
    }

    fn enter_from_call(&mut self, arguments: &[ValueId]) -> FlowBlockId {
        self.g.emit(Op::Entered(self.method), Type::Void, &[]);
        for (variable, &value) in self.body.parameters.iter().zip(arguments) {
            self.locals[variable.index()] = value;
        }
        self.lock = match self.info.lock {
            Lock::None => None,
            Lock::Receiver => Some(arguments[0]),
            Lock::Class(slot) => Some(self.constant_object(slot)),
        };
        // No handler of this method covers its entry, and nothing is locked yet.
        self.outcome.thrown.append(&mut self.raised);
        if let Some(lock) = self.lock {
            self.count_monitor(lock, 1);
        }
        FlowBlockId::ENTRY
    }

    fn enter_from_loop(&mut self, entry: OsrEntry) -> FlowBlockId {
        let block = self.body.block(entry.block);
        for variable in block.live().iter() {
            let local = self.body.variables[variable];
            self.locals[variable] =
                self.argument(local.slot.into(), local.kind, local.kind.slots() == 2);
            if planted!(self.g.plant, OsrOddDoubleInTry)
                & block.in_try
                & (local.kind == Kind::Double)
                & (local.slot % 2 == 1)
                & (self.info.lock != Lock::None)
            {
                self.locals[variable] = self.argument(local.slot.into(), local.kind, false);
            }
        }
        let mut word = self.body.max_locals();
        for &kind in &block.stack {
            let operand = self.argument(word, kind, kind.slots() == 2);
            self.stack.push(operand);
            let mut slots = usize::from(kind.slots());
            if planted!(self.g.plant, OsrOperandsOneSlotEach) {
                slots = 1;
            }
            word += slots;
        }
        self.lock = (self.info.lock != Lock::None).then(|| self.argument(word, Kind::Ref, false));
        self.g.emit(Op::Entered(self.method), Type::Void, &[]);
        entry.block
    }

    fn run(mut self, start: FlowBlockId) -> Outcome {
        self.go_to(start);
        for turn in schedule::of(self.body, start) {
            self.block = self.body.block(turn.block);
            self.step = &self.block.steps[0];
            self.open(&turn);
            self.translate_block();
            self.dispatch_raised();
        }
        self.outcome
    }

    fn translate_block(&mut self) {
        let block = self.block;
        for (index, step) in block.steps.iter().enumerate() {
            if !self.reachable {
                return;
            }
            self.step = step;
            if self
                .body
                .offers_exit(self.cx.options.forced_exits, block, index)
            {
                self.emit_with_state(Op::Poll, None);
            }
            if self.cx.options.coverage {
                let mut bits = coverage::OPTIMIZED;
                if self.cx.task.osr.is_some() {
                    bits |= coverage::OSR;
                }
                if block.in_try {
                    bits |= coverage::IN_TRY;
                }
                let index = self.info.coverage_base + u32::from(self.instruction().bci.0);
                self.g.emit(Op::Mark { index, bits }, Type::Void, &[]);
            }
            self.bytecode();
        }
        if self.reachable {
            self.go_to(
                *block
                    .successors
                    .last()
                    .expect("a block that falls through has a successor"),
            );
        }
    }

    fn bytecode(&mut self) {
        let instruction = self.instruction();
        match (self.step.access, &instruction.operand) {
            (Some((Access::Load, variable)), _) => self.stack.push(self.locals[variable.index()]),
            (Some((Access::Store, variable)), _) => self.locals[variable.index()] = self.pop(),
            (Some((_, variable)), &Operand::Iinc { delta, .. }) => {
                let local = &mut self.locals[variable.index()];
                *local = self.g.binary_with(Binary::Add, *local, delta.into());
            }
            // A `ret`, whose one successor is where the block falls through to.
            (Some(_), _) => {}
            (_, Operand::Switch(switch)) => self.switch(switch),
            (_, Operand::Target(_)) => self.branch(instruction.opcode),
            _ if instruction.opcode.is_return() => self.leave(),
            _ if !matches!(self.signature(), Signature::Typed { .. }) => {
                let kind = |value: &ValueId| {
                    self.g[*value]
                        .ty
                        .kind()
                        .expect("an operand is a Java value")
                };
                self.signature().apply(
                    &mut self.stack,
                    |_| unreachable!("a shuffle makes no value"),
                    kind,
                );
            }
            _ if self.compute(instruction) => {}
            _ => self.heap_bytecode(instruction.opcode),
        }
    }

    /// The current instruction and the calls that it is inlined into, for stack traces.
    fn origin(&mut self) -> OriginId {
        if planted!(self.g.plant, TraceOmitsCallers) {
            let positions = [self.position()].into_iter().collect();
            return OriginId::of(self.g, positions);
        }
        let outer = self
            .caller
            .iter()
            .flat_map(|it| it.frames.iter().rev().map(|frame| frame.position));
        let positions = [self.position()].into_iter().chain(outer).collect();
        OriginId::of(self.g, positions)
    }

    fn load(&mut self, cell: Cell, address: &[ValueId]) -> ValueId {
        let args: Args = [self.memory].iter().chain(address).copied().collect();
        self.g.emit(Op::Load(cell), cell.storage().into(), &args)
    }

    fn store(&mut self, cell: Cell, address: &[ValueId], value: ValueId) {
        let args: Args = [self.memory]
            .iter()
            .chain(address)
            .copied()
            .chain([value])
            .collect();
        self.memory = self.g.emit(Op::Store(cell), Type::Memory, &args);
    }

    fn count_monitor(&mut self, object: ValueId, change: i64) {
        let count = self.load(Cell::MONITOR, &[object]);
        let count = self.g.binary_with(Binary::Add, count, change);
        self.store(Cell::MONITOR, &[object], count);
    }
}
