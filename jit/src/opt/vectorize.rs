//! Vectorizes a counted loop of one block that steps by 1 through arrays of one element size, with its checks gone.
//!
//! Each parameter of its header must be the index, memory, or an integer reduction. Lanes narrower than an `int` only get
//! operations whose low bits depend on low bits alone. Where a dependence between accesses cannot be ruled out here, a
//! test before the loop leaves all iterations to the scalar loop.

use super::alias::are_distinct;
use super::iteration::MainLoop;
use crate::Pass;
use crate::pass_context::PassContext;
use crate::decision::words;
use crate::ir::Binary::{self, *};
use crate::ir::{Args, Cell, Condition, Counted, Graph, Lanewise, Loop, Op, Type, Unary, ValueId};
use crate::linker::Storage;
use crate::planted;
use rustc_hash::FxHashMap;

const MAX_SIZE: usize = 100;

pub(super) fn run(g: &mut Graph, cx: &mut PassContext<'_>) {
    let avx2 = cx.options.features.on_host().avx2;
    for cycle in g.loops() {
        let Some(counted) = cycle.counted(g) else {
            cx.refuse(Pass::Vectorize, words::why_uncounted(g, &cycle));
            continue;
        };
        match Plan::of(g, &cycle, &counted, avx2) {
            Err(refusal) => cx.note(Pass::Vectorize, "refused", &refusal),
            Ok(plan) if cx.fire(Pass::Vectorize) => {
                plan.note(g, cx);
                plan.carry_out(g);
            }
            Ok(_) => {}
        }
    }
}

/// Why a loop is not vectorized: a reason, and a word for what is in the way.
type Refusal = [&'static str; 2];

/// An element access at the loop's index, plus an invariant, plus a constant.
struct Access {
    node: ValueId,
    storage: Storage,
    invariant: Option<ValueId>,
    constant: i64,
}

struct Plan<'a> {
    cycle: &'a Loop,
    counted: &'a Counted,
    avx2: bool,
    lane_size: u8,
    /// In the order in which they run.
    accesses: Vec<Access>,
    /// The position of a parameter, how it accumulates, and what.
    reductions: Vec<(usize, Binary, ValueId)>,
    /// The nodes of the loop that can be computed for all lanes at once.
    lanewise: Vec<ValueId>,
}

impl Access {
    fn of(
        g: &Graph,
        cycle: &Loop,
        counted: &Counted,
        node: ValueId,
        storage: Storage,
    ) -> Option<Self> {
        let (base, mut constant) = g.displaced(g.arg(node, 2));
        let mut invariant = None;
        if base != counted.index {
            let (left, right) = g.operands(base, Add)?;
            let (varying, fixed) = if cycle.is_invariant(g, left) {
                (right, left)
            } else {
                (left, right)
            };
            let (base, more) = g.displaced(varying);
            (base == counted.index && cycle.is_invariant(g, fixed)).then_some(())?;
            (invariant, constant) = (Some(fixed), constant + more);
        }
        (storage != Storage::Ref && cycle.is_invariant(g, g.arg(node, 1))).then_some(Self {
            node,
            storage,
            invariant,
            constant,
        })
    }

    fn index(&self, g: &mut Graph, loop_index: ValueId) -> ValueId {
        let base = self
            .invariant
            .map_or(loop_index, |invariant| g.binary(Add, loop_index, invariant));
        g.binary_with(Add, base, self.constant)
    }
}

impl<'a> Plan<'a> {
    fn of(g: &Graph, cycle: &'a Loop, counted: &'a Counted, avx2: bool) -> Result<Self, Refusal> {
        if counted.step != 1 {
            return Err(["stride", words::stride(counted.step)]);
        }
        if cycle.blocks.len() != 2 {
            return Err(["blocks", words::count(cycle.blocks.len())]);
        }
        if cycle.nodes(g).count() > MAX_SIZE {
            return Err(["too-large", ""]);
        }
        let mut accesses = Vec::new();
        for node in cycle.nodes(g) {
            match g[node].op {
                Op::Load(Cell::Element(storage)) | Op::Store(Cell::Element(storage))
                    if g[node].block != cycle.header =>
                {
                    let access = Access::of(g, cycle, counted, node, storage);
                    accesses.push(access.ok_or(["address", words::storage(storage)])?);
                }
                Op::Fuel(_) | Op::Mark { .. } | Op::Entered(_) | Op::Jump | Op::Branch => {}
                op if op.is_removable() => {}
                op => return Err(["effect", words::operation(op)]),
            }
        }
        let lane_size = accesses.first().ok_or(["no-arrays", ""])?.storage.size();
        if accesses
            .iter()
            .any(|access| access.storage.size() != lane_size)
        {
            return Err(["mixed-sizes", ""]);
        }
        let mut plan = Self {
            cycle,
            counted,
            avx2,
            lane_size,
            accesses,
            reductions: Vec::new(),
            lanewise: Vec::new(),
        };
        for &node in &g[counted.body].body {
            if plan.is_lanewise(g, node) {
                plan.lanewise.push(node);
            } else if let Op::Store(_) = g[node].op {
                return Err(["stored-value", plan.first_scalar(g, g.arg(node, 3))]);
            }
        }

        for (position, &param) in g[cycle.header].params.iter().enumerate() {
            if position != counted.position && g[param].ty != Type::Memory {
                let next = g.arg(g.end(counted.latch), position);
                let Op::Binary(op) = g[next].op else {
                    return Err(["not-a-reduction", words::ty(g[param].ty)]);
                };
                let (left, right) = (g.arg(next, 0), g.arg(next, 1));
                let term = if left == param {
                    right
                } else if right == param {
                    left
                } else {
                    return Err(["not-a-reduction", words::ty(g[param].ty)]);
                };
                let fills_lane =
                    g[param].ty.is_integer() && g[param].ty.bits() == 8 * u32::from(lane_size);
                if !fills_lane {
                    return Err(["reduction-type", words::ty(g[param].ty)]);
                }
                let regroups =
                    op.is_associative() || (planted!(g.plant, ReductionOfDifferences) && op == Sub);
                if !regroups || !plan.supports(op, g[param].ty) {
                    return Err(["reduction-operation", words::binary(op)]);
                }
                if !plan.has_vector(g, term) {
                    return Err(["reduction-term", plan.first_scalar(g, term)]);
                }
                plan.reductions.push((position, op, term));
            }
        }
        let certain = |(a, b): (&Access, &Access)| {
            a.invariant == b.invariant && g.arg(a.node, 1) == g.arg(b.node, 1)
        };
        if let Some((earlier, _)) = plan.hazards(g).find(|&pair| certain(pair)) {
            return Err(["dependence", words::operation(g[earlier.node].op)]);
        }
        Ok(plan)
    }

    /// The operation that keeps a value from having a vector: the first on the way to it that has none.
    fn first_scalar(&self, g: &Graph, mut value: ValueId) -> &'static str {
        while matches!(g[value].op, Op::Unary(_) | Op::Binary(_))
            && let Some(operand) = g
                .args(value)
                .into_iter()
                .find(|&it| !self.cycle.is_invariant(g, it) && !self.has_vector(g, it))
        {
            value = operand;
        }
        words::operation(g[value].op)
    }

    fn note(&self, g: &Graph, cx: &mut PassContext<'_>) {
        let mut note = |topic, details: &[_]| cx.note(Pass::Vectorize, topic, details);
        let element = words::storage(self.accesses[0].storage);
        let hazards = words::count(self.hazards(g).count());
        note(
            "lanes",
            &[element, if self.avx2 { "avx2" } else { "sse2" }, hazards],
        );
        let reductions = words::count(self.reductions.len());
        note(
            "accesses",
            &[element, words::count(self.accesses.len()), reductions],
        );
        let limit = words::loop_end(g, g.resolve(self.counted.limit));
        let first = words::loop_end(g, g.resolve(self.counted.first));
        note(
            "range",
            &[first, words::condition(self.counted.condition), limit],
        );
        for access in &self.accesses {
            let offset = match access.constant {
                ..0 => "behind",
                0 => "",
                1.. => "ahead",
            };
            let invariant = words::flag(access.invariant.is_some(), "invariant");
            note(
                words::operation(g[access.node].op),
                &[words::storage(access.storage), offset, invariant],
            );
        }
        for &node in &self.lanewise {
            let operand = |index| match g.arg(node, index) {
                value if self.cycle.is_invariant(g, value) => "invariant",
                _ => "lanes",
            };
            let [left, right] = match g[node].op {
                Op::Binary(op) if op.is_shift() => [
                    operand(0),
                    words::shift_count(g, g.arg(node, 1), g[node].ty),
                ],
                Op::Binary(_) => [operand(0), operand(1)],
                Op::Unary(_) => [""; 2],
                _ => continue,
            };
            note(
                "operation",
                &[element, words::operation(g[node].op), left, right],
            );
        }
        for &(_, op, _) in &self.reductions {
            note("reduction", &[element, words::binary(op), reductions]);
        }
    }

    fn bytes(&self) -> u8 {
        if self.avx2 { 32 } else { 16 }
    }

    fn lanes(&self) -> i64 {
        (self.bytes() / self.lane_size).into()
    }

    /// How lanes hold a value of this type, if they can.
    fn element(&self, ty: Type) -> Option<Storage> {
        Some(match (ty, self.lane_size) {
            (Type::Int, 1) => Storage::Byte,
            (Type::Int, 2) => Storage::Short,
            (Type::Int, 4) => Storage::Int,
            (Type::Float, 4) => Storage::Float,
            (Type::Long, 8) => Storage::Long,
            (Type::Double, 8) => Storage::Double,
            _ => return None,
        })
    }

    /// Whether the instruction set has the operation.
    fn supports(&self, op: Binary, ty: Type) -> bool {
        match (op, self.element(ty)) {
            (_, None) => false,
            (Add | Sub | And | Or | Xor, _)
            | (Mul | Div, Some(Storage::Float | Storage::Double)) => true,
            (Mul | Shl, Some(Storage::Short))
            | (Shl | Shr | Ushr, Some(Storage::Int))
            | (Shl | Ushr, Some(Storage::Long)) => true,
            (Mul | Min | Max, Some(Storage::Int)) => self.avx2,
            _ => false,
        }
    }

    fn has_vector(&self, g: &Graph, value: ValueId) -> bool {
        self.lanewise.contains(&value)
            || (self.cycle.is_invariant(g, value) && self.element(g[value].ty).is_some())
    }

    fn is_lanewise(&self, g: &Graph, node: ValueId) -> bool {
        let operand = |index| self.has_vector(g, g.arg(node, index));
        match g[node].op {
            Op::Load(Cell::Element(_)) => true,
            Op::Store(_) => operand(3),
            Op::Unary(Unary::Narrow(storage)) => {
                (storage.size() >= self.lane_size || planted!(g.plant, VectorNarrowingDropped))
                    && operand(0)
            }
            Op::Binary(Ushr) if planted!(g.plant, VectorShortUshr) && self.lane_size == 2 => {
                operand(0) && g.bits(g.arg(node, 1)).is_some()
            }
            Op::Binary(op) if op.is_shift() => {
                self.supports(op, g[node].ty) && operand(0) && g.bits(g.arg(node, 1)).is_some()
            }
            Op::Binary(op) => self.supports(op, g[node].ty) && operand(0) && operand(1),
            _ => false,
        }
    }

    /// The pairs of an earlier and a later access that may be swapped by running all lanes of the first before the second:
    /// those where the later one reaches an element in an earlier iteration of the same group.
    fn hazards<'b>(&'b self, g: &'b Graph) -> impl Iterator<Item = (&'b Access, &'b Access)> {
        let pairs = self
            .accesses
            .iter()
            .enumerate()
            .flat_map(|(index, a)| self.accesses[index + 1..].iter().map(move |b| (a, b)));
        pairs.filter(|(a, b)| {
            let writes = [a, b][usize::from(planted!(g.plant, VectorIgnoresLaterLoads))..]
                .iter()
                .any(|access| g[access.node].ty == Type::Memory);
            let distance = i64::from((b.constant - a.constant) as i32);
            let may_be_close = (a.invariant != b.invariant
                && !planted!(g.plant, VectorIgnoresVariableOffsets))
                || (1..self.lanes() - i64::from(planted!(g.plant, VectorDistanceOffByOne)))
                    .contains(&distance);
            writes
                && may_be_close
                && a.storage == b.storage
                && !are_distinct(g, g.arg(a.node, 1), g.arg(b.node, 1))
        })
    }

    /// The main loop's bound, which no index is short of if a hazard turns out to be real.
    fn bound(&self, g: &mut Graph) -> ValueId {
        let mut bound = MainLoop::bound(g, self.counted, self.lanes());
        let (zero, never) = (g.int(0), g.int(i32::MIN));
        let position = |access: &Access| self.accesses.iter().position(|it| it.node == access.node);
        let hazards: Vec<_> = self
            .hazards(g)
            .filter_map(|(a, b)| position(a).zip(position(b)))
            .collect();
        for (a, b) in hazards
            .into_iter()
            .map(|(a, b)| (&self.accesses[a], &self.accesses[b]))
        {
            let (from, to) = (a.index(g, zero), b.index(g, zero));
            let distance = g.binary(Sub, to, from);
            let beyond_one = g.binary_with(Sub, distance, 1);
            let close = g.compare_with(Condition::Below, beyond_one, self.lanes() - 1);
            let (array, other) = (g.arg(a.node, 1), g.arg(b.node, 1));
            let same_array = if planted!(g.plant, VectorArraysNeverAlias) {
                g.int((array == other).into())
            } else {
                g.compare(Condition::Eq, array, other)
            };
            let dependent = g.binary(And, close, same_array);
            bound = g.select(dependent, never, bound);
        }
        bound
    }

    fn lanewise(&self, g: &mut Graph, op: Lanewise, of: Type, args: &[ValueId]) -> ValueId {
        g.emit(
            Op::Vector(op, self.element(of).expect("the plan has checked the type")),
            Type::Vector,
            args,
        )
    }

    /// The vector of a value. An invariant is spread over the lanes before the loop.
    fn vector(
        &self,
        g: &mut Graph,
        vectors: &mut FxHashMap<ValueId, ValueId>,
        value: ValueId,
    ) -> ValueId {
        *vectors.entry(value).or_insert_with(|| {
            let cursor = std::mem::replace(&mut g.cursor, self.counted.entry);
            let splat = self.lanewise(g, Lanewise::Splat, g[value].ty, &[value]);
            g.cursor = cursor;
            splat
        })
    }

    fn carry_out(&self, g: &mut Graph) {
        let (counted, mut vectors) = (self.counted, FxHashMap::default());
        (g.vector_bytes, g.cursor) = (self.bytes(), counted.entry);
        let bound = self.bound(g);
        let scalars = g.args(g.end(counted.entry));
        let mut inputs = scalars.clone();
        for &(position, op, term) in &self.reductions {
            let identity = match op {
                Mul => 1,
                And => -1,
                Min => i32::MAX,
                Max if !planted!(g.plant, ReductionMaxFromZero) => i32::MIN,
                _ => 0,
            };
            let identity = g.constant(g[term].ty, i64::from(identity) as u64);
            inputs[position] = self.vector(g, &mut vectors, identity);
            if planted!(g.plant, ReductionsShareIdentity) {
                let first = self.reductions[0].0;
                let stores = self
                    .accesses
                    .iter()
                    .fold(false, |stores, it| stores | (g[it.node].ty == Type::Memory));
                if stores & (inputs[first] != inputs[position]) {
                    inputs[position] = inputs[first];
                }
            }
        }
        let main = MainLoop::insert(g, self.cycle, counted, bound, &inputs);

        g.cursor = main.body;
        let mut next = main.params.clone();
        let memory_param = inputs.iter().position(|&input| g[input].ty == Type::Memory);
        let mut memory = memory_param.map_or(g.arg(self.accesses[0].node, 0), |position| {
            main.params[position]
        });
        for node in self.cycle.nodes(g).collect::<Vec<_>>() {
            let (op, ty) = (g[node].op, g[node].ty);
            if let Some(access) = self.accesses.iter().find(|access| access.node == node) {
                let mut args = Args::from_slice(&[
                    memory,
                    g.arg(node, 1),
                    access.index(g, main.params[counted.position]),
                ]);
                if ty == Type::Memory {
                    args.push(self.vector(g, &mut vectors, g.arg(node, 3)));
                    memory = g.emit(Op::Vector(Lanewise::Store, access.storage), ty, &args);
                } else {
                    vectors.insert(
                        node,
                        g.emit(
                            Op::Vector(Lanewise::Load, access.storage),
                            Type::Vector,
                            &args,
                        ),
                    );
                }
            } else if self.lanewise.contains(&node) {
                let left = self.vector(g, &mut vectors, g.arg(node, 0));
                let vector = match (
                    op,
                    g[node]
                        .args
                        .get(1)
                        .and_then(|&right| g.bits(g.resolve(right))),
                ) {
                    (Op::Binary(op), Some(count)) if op.is_shift() => {
                        let width = if planted!(g.plant, VectorShiftMaskedByLane) {
                            8 * self.lane_size
                        } else {
                            ty.bits() as u8
                        };
                        self.lanewise(g, Lanewise::Shift(op, count as u8 % width), ty, &[left])
                    }
                    (Op::Binary(op), _) => {
                        let right = self.vector(g, &mut vectors, g.arg(node, 1));
                        let mut operands = [left, right];
                        if planted!(g.plant, VectorMinuendSwapped) {
                            let [minuend, subtrahend] = [0, 1].map(|it| &g[g.arg(node, it)]);
                            let is_invariant = (minuend.block != counted.body)
                                & !matches!(minuend.op, Op::Constant(_));
                            let is_computed = (subtrahend.block == counted.body)
                                & !matches!(subtrahend.op, Op::Load(_));
                            if (op == Sub)
                                & (self.lane_size < 4)
                                & is_invariant
                                & is_computed
                                & (self.accesses.len() > 2)
                            {
                                operands.reverse();
                            }
                        }
                        self.lanewise(g, Lanewise::Binary(op), ty, &operands)
                    }
                    _ => left,
                };
                vectors.insert(node, vector);
            } else if matches!(op, Op::Mark { .. } | Op::Entered(_)) {
                g.emit(op, ty, &[]);
            }
        }
        for &(position, op, term) in &self.reductions {
            let terms = self.vector(g, &mut vectors, term);
            next[position] = self.lanewise(
                g,
                Lanewise::Binary(op),
                g[term].ty,
                &[main.params[position], terms],
            );
        }
        memory_param
            .into_iter()
            .for_each(|position| next[position] = memory);
        next[counted.position] = g.binary_with(Add, main.params[counted.position], self.lanes());
        g.emit(Op::Fuel(self.lanes() as i8), Type::Void, &[]);
        g.jump(main.body, main.header, &next);

        g.cursor = main.exit;
        let mut rest = main.params;
        for &(position, op, term) in &self.reductions {
            let element = self
                .element(g[term].ty)
                .expect("the plan has checked the type");
            let total = g.emit(
                Op::Vector(Lanewise::Reduce(op), element),
                g[term].ty,
                &[rest[position]],
            );
            rest[position] = if planted!(g.plant, ReductionDropsStart) {
                total
            } else {
                g.binary(op, scalars[position], total)
            };
        }
        g.emit(Op::EndVectors, Type::Void, &[]);
        g.jump(main.exit, self.cycle.header, &rest);
    }
}
