//! The optimizer's IR: SSA over basic blocks with parameters.
//!
//! Memory is a value like any other, and one chain of it orders the effects. A frame state is a run
//! of ordinary arguments at the end of the node that may leave, so a pass keeps it right without
//! knowing of it. [`verify`] lists the invariants.

pub(crate) mod eval;
mod loops;
mod op;
mod ssa;
mod state;
mod text;
mod tidy;
pub(crate) mod verify;

pub(crate) use loops::{Counted, Loop};
pub(crate) use op::{Binary, Cell, Condition, Lanewise, Op, Type, Unary, Work};
pub(crate) use ssa::Variable;

use crate::code::{ObjectShape, Positions, Shape};
use crate::linker::Storage;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

macro_rules! arenas {
    ($($(#[$doc:meta])* $id:ident => $arena:ident: $item:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $id(pub u32);

        impl $id {
            pub fn index(self) -> usize {
                self.0 as usize
            }

            /// Adds an item to its arena.
            pub fn of(graph: &mut Graph, item: $item) -> Self {
                graph.$arena.push(item);
                Self(graph.$arena.len() as u32 - 1)
            }
        }

        impl Index<$id> for Graph {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$arena[id.index()]
            }
        }

        impl IndexMut<$id> for Graph {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$arena[id.index()]
            }
        }
    )*};
}

arenas! {
    /// A node, and the value that it defines.
    ValueId => nodes: Node;
    BlockId => blocks: Block;
    StateId => states: Arc<Shape>;
    OriginId => origins: Positions;
    ObjectId => objects: ObjectShape;
    /// A switch's keys in ascending order, each with the index of its successor.
    TableId => tables: Vec<(i32, usize)>;
}

impl BlockId {
    pub const ENTRY: Self = Self(0);
}

pub(crate) type Args = SmallVec<[ValueId; 4]>;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub op: Op,
    pub ty: Type,
    pub block: BlockId,
    /// Between a replacement and the next [`Graph::tidy`] these may be stale; [`Graph::arg`] never
    /// is.
    pub args: Args,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    pub params: Vec<ValueId>,
    pub body: Vec<ValueId>,
    /// `None` only while it is being built, or is unreachable.
    pub end: Option<ValueId>,
    pub successors: SmallVec<[BlockId; 2]>,
    pub predecessors: SmallVec<[BlockId; 2]>,
    /// It only runs when something has been thrown.
    pub cold: bool,
    /// It heads a loop that has been unrolled or vectorized, or what is left of one.
    pub settled: bool,
    /// Its place in a preorder walk of the dominator tree, and the number of blocks that it
    /// dominates.
    dominance: (u32, u32),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Graph {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    pub states: Vec<Arc<Shape>>,
    origins: Vec<Positions>,
    objects: Vec<ObjectShape>,
    tables: Vec<Vec<(i32, usize)>>,
    constants: FxHashMap<(Type, u64), ValueId>,
    /// The block that [`Graph::emit`] appends to.
    pub cursor: BlockId,
    /// An argument that is known not to be null.
    pub receiver: Option<ValueId>,
    /// The width of its vectors, or 0 if it has none.
    pub vector_bytes: u8,
    pub plant: Option<crate::Plant>,
    /// Whether the order and the dominators are out of date.
    edges_changed: bool,
    /// An empty list whose memory [`Graph::edit_block`] reuses.
    spare_body: Vec<ValueId>,
}

/// Reading.
impl Graph {
    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// A block's body and its end.
    pub fn nodes_of(&self, block: BlockId) -> impl DoubleEndedIterator<Item = ValueId> {
        self[block].body.iter().copied().chain(self[block].end)
    }

    pub fn end(&self, block: BlockId) -> ValueId {
        self[block].end.expect("the block is complete")
    }

    /// What a value has been replaced by, or itself.
    #[inline(always)]
    pub fn resolve(&self, mut value: ValueId) -> ValueId {
        while matches!(self[value].op, Op::Replaced) {
            value = self[value].args[0];
        }
        value
    }

    #[inline(always)]
    pub fn arg(&self, node: ValueId, index: usize) -> ValueId {
        self.resolve(self[node].args[index])
    }

    pub fn args(&self, node: ValueId) -> Args {
        let mut args = Args::from_slice(&self[node].args);
        for arg in &mut args {
            *arg = self.resolve(*arg);
        }
        args
    }

    /// The bits of a constant.
    pub fn bits(&self, value: ValueId) -> Option<u64> {
        if let Op::Constant(bits) = self[value].op {
            Some(bits)
        } else {
            None
        }
    }

    /// The value of an `int` or `long` constant.
    pub fn integer(&self, value: ValueId) -> Option<i64> {
        let ty = self[value].ty;
        self.bits(value)
            .filter(|_| ty.is_integer())
            .map(|bits| eval::signed(ty, bits))
    }

    /// The operands of a value, if it is this operation.
    pub fn operands(&self, value: ValueId, op: Binary) -> Option<(ValueId, ValueId)> {
        matches!(self[value].op, Op::Binary(it) if it == op)
            .then(|| (self.arg(value, 0), self.arg(value, 1)))
    }

    /// The test that holds when a comparison comes out as `truth`.
    pub fn comparison(&self, value: ValueId, truth: bool) -> Option<(Condition, ValueId, ValueId)> {
        let Op::Compare(condition) = self[value].op else {
            return None;
        };
        let (left, right) = (self.arg(value, 0), self.arg(value, 1));
        Some((
            if truth {
                condition
            } else {
                condition.negated(self[left].ty)
            },
            left,
            right,
        ))
    }

    /// A value as a base and the constant that is added to it.
    pub fn displaced(&self, value: ValueId) -> (ValueId, i64) {
        let sum = self.operands(value, Binary::Add);
        sum.and_then(|(base, constant)| Some((base, self.integer(constant)?)))
            .unwrap_or((value, 0))
    }

    /// The safepoint that a value is the result of, and its work.
    pub fn producer(&self, value: ValueId) -> Option<(ValueId, Work)> {
        let source = matches!(self[value].op, Op::Result).then(|| self.arg(value, 0))?;
        if let Op::Runtime { work, .. } = self[source].op {
            Some((source, work))
        } else {
            None
        }
    }

    /// The class of an object that was allocated here.
    pub fn allocated_class(&self, value: ValueId) -> Option<crate::abi::ClassId> {
        match self.producer(value)?.1 {
            Work::New { class, .. } | Work::NewArray { class, .. } => Some(class),
            _ => None,
        }
    }

    /// What each predecessor passes to a parameter.
    pub fn incoming(&self, param: ValueId) -> impl Iterator<Item = ValueId> {
        let block = &self[self[param].block];
        let index = block
            .params
            .iter()
            .position(|&it| it == param)
            .expect("a parameter is in its block");
        block
            .predecessors
            .iter()
            .map(move |&from| self.arg(self.end(from), index))
    }
}

/// Editing.
impl Graph {
    pub fn add_block(&mut self, cold: bool) -> BlockId {
        self.edges_changed = true;
        BlockId::of(
            self,
            Block {
                cold,
                ..Block::default()
            },
        )
    }

    pub fn add_param(&mut self, block: BlockId, ty: Type) -> ValueId {
        let param = ValueId::of(
            self,
            Node {
                op: Op::Param,
                ty,
                block,
                args: Args::new(),
            },
        );
        self[block].params.push(param);
        param
    }

    /// Appends a node to the body of the cursor's block.
    pub fn emit(&mut self, op: Op, ty: Type, args: &[ValueId]) -> ValueId {
        let block = self.cursor;
        let value = ValueId::of(
            self,
            Node {
                op,
                ty,
                block,
                args: Args::from_slice(args),
            },
        );
        self[block].body.push(value);
        value
    }

    /// Appends a node that has been taken out of its block.
    pub fn adopt(&mut self, value: ValueId) {
        let block = self.cursor;
        self[value].block = block;
        self[block].body.push(value);
    }

    /// Ends a block, in place of any end that it had.
    pub fn set_end(&mut self, block: BlockId, op: Op, args: &[ValueId], successors: &[BlockId]) {
        self.edges_changed = true;
        for old in std::mem::replace(
            &mut self[block].successors,
            SmallVec::from_slice(successors),
        ) {
            self[old].predecessors.retain(|from| *from != block);
        }
        for &to in successors {
            self[to].predecessors.push(block);
        }
        self[block].end = Some(ValueId::of(
            self,
            Node {
                op,
                ty: Type::Void,
                block,
                args: Args::from_slice(args),
            },
        ));
    }

    pub fn jump(&mut self, from: BlockId, to: BlockId, args: &[ValueId]) {
        self.set_end(from, Op::Jump, args, &[to]);
    }

    pub fn replace(&mut self, value: ValueId, by: ValueId) {
        self[value].op = Op::Replaced;
        self[value].args = Args::from_slice(&[by]);
    }

    /// Takes a node out. One that made a memory state gives way to the state before it.
    pub fn remove(&mut self, value: ValueId) {
        if self[value].ty == Type::Memory && self[value].op.takes_memory() {
            self.replace(value, self.arg(value, 0));
        } else {
            self[value].op = Op::Removed;
        }
    }

    /// Visits a block's body and end. What the visitor emits goes before the node that it is
    /// looking at.
    pub fn edit_block(&mut self, block: BlockId, mut visit: impl FnMut(&mut Self, ValueId)) {
        // The block keeps its own list, which has the right size, and the walk is over a copy.
        let mut waiting = std::mem::take(&mut self.spare_body);
        let end = self[block].end;
        waiting.append(&mut self[block].body);
        waiting.extend(end);
        for &value in &waiting {
            if !self[value].op.is_gone() {
                self.cursor = block;
                visit(self, value);
                if Some(value) != end && !self[value].op.is_gone() {
                    self[block].body.push(value);
                }
            }
        }
        waiting.clear();
        self.spare_body = waiting;
    }

    /// Visits every node in order, for a visitor that emits none. What it takes out stays listed
    /// until the next tidying.
    pub fn visit(&mut self, mut visit: impl FnMut(&mut Self, ValueId)) {
        for block in self.block_ids() {
            let body = std::mem::take(&mut self[block].body);
            for &value in &body {
                visit(self, value);
            }
            self[block].body = body;
            visit(self, self.end(block));
        }
    }

    /// Edits every block, in order.
    pub fn edit(&mut self, mut visit: impl FnMut(&mut Self, ValueId)) {
        for block in self.block_ids() {
            self.edit_block(block, &mut visit);
        }
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> ValueId {
        let bits = eval::truncate(ty, bits);
        *self.constants.entry((ty, bits)).or_insert_with(|| {
            self.nodes.push(Node {
                op: Op::Constant(bits),
                ty,
                block: BlockId::ENTRY,
                args: Args::new(),
            });
            ValueId(self.nodes.len() as u32 - 1)
        })
    }

    pub fn int(&mut self, value: i32) -> ValueId {
        self.constant(Type::Int, value as u64)
    }

    pub fn unary(&mut self, op: Unary, ty: Type, operand: ValueId) -> ValueId {
        self.emit(Op::Unary(op), ty, &[operand])
    }

    pub fn binary(&mut self, op: Binary, left: ValueId, right: ValueId) -> ValueId {
        self.emit(Op::Binary(op), self[left].ty, &[left, right])
    }

    /// An integer operation with a constant on its right.
    pub fn binary_with(&mut self, op: Binary, left: ValueId, right: i64) -> ValueId {
        let right = self.constant(
            if op.is_shift() {
                Type::Int
            } else {
                self[left].ty
            },
            right as u64,
        );
        self.binary(op, left, right)
    }

    pub fn compare(&mut self, condition: Condition, left: ValueId, right: ValueId) -> ValueId {
        self.emit(Op::Compare(condition), Type::Int, &[left, right])
    }

    /// A comparison with a constant on its right; 0 is also null.
    pub fn compare_with(&mut self, condition: Condition, left: ValueId, right: i64) -> ValueId {
        let right = self.constant(self[left].ty, right as u64);
        self.compare(condition, left, right)
    }

    pub fn select(&mut self, condition: ValueId, if_true: ValueId, if_false: ValueId) -> ValueId {
        self.emit(
            Op::Select,
            self[if_true].ty,
            &[condition, if_true, if_false],
        )
    }

    /// A value as it reads back from a cell that it was stored in.
    pub fn narrow(&mut self, storage: Storage, value: ValueId) -> ValueId {
        match storage {
            Storage::Byte | Storage::Char | Storage::Short => {
                self.unary(Unary::Narrow(storage), Type::Int, value)
            }
            _ => value,
        }
    }
}
