//! Loop vectorization, with 128-bit vectors on SSE2 and 256-bit ones on AVX2.
//!
//! A [`MainLoop`] runs as many iterations at once as a vector has lanes, and the original loop runs
//! what is left. With four lanes:
//!
//! ```text
//!                                     sums = [0, 0, 0, 0]
//! for (; i < n; i++) {                for (; i < n - 3; i += 4) {
//!     a[i] = b[i] + k          =>         a[i..i+4] = b[i..i+4] + [k, k, k, k]
//!     sum += b[i]                         sums += b[i..i+4]
//! }                                   }
//!                                     sum += sums[0] + sums[1] + sums[2] + sums[3]
//!                                     the original loop, from this i and this sum
//! ```
//!
//! [`Plan::of`] decides whether a loop qualifies, without changing it. [`Plan::carry_out`] then
//! builds the main loop.
//!
//! # What qualifies
//!
//! The loop counts up by 1, and is a header and one more block. It has no checks, guards or
//! safepoints, so nothing can stop a group halfway. Each array access is to an invariant array of
//! primitives, at the loop's index plus an invariant and a constant, and all elements have one
//! size. Each stored value is computed from such loads and from invariants, by operations that the
//! instruction set has.
//!
//! Each parameter of the header is the index, memory, or a *reduction*: an integer as wide as a
//! lane, updated by an associative and commutative operation. Each lane accumulates its own part,
//! starting from the operation's identity. Floats do not qualify, since regrouping changes their
//! rounding.
//!
//! # Narrow lanes
//!
//! Java computes on `byte`, `char` and `short` elements as `int`s, but a lane keeps only the low 8
//! or 16 bits. So these lanes get only operations whose low bits depend on low bits alone. A sum is
//! one; a right shift or a minimum is not.
//!
//! # Dependences
//!
//! The vector loop runs one access for all lanes before the next access for any. That is wrong if a
//! later access reaches an element which an earlier access reaches 1 to `lanes - 1` iterations
//! later, and one of them is a store, as in `a[i + 1] = a[i]`. Such a pair is a *hazard*. If it is
//! certain, the loop is refused. If it depends on whether two references are one array, or on
//! offsets that are known only at run time, a test before the loop finds out, and leaves all
//! iterations to the original loop if the hazard is real.

use super::alias::are_distinct;
use super::iteration::MainLoop;
use crate::Pass;
use crate::decision::words;
use crate::ir::Binary::{self, *};
use crate::ir::{Args, Cell, Condition, Counted, Graph, Lanewise, Loop, Op, Type, Unary, ValueId};
use crate::linker::Storage;
use crate::pass_context::PassContext;
use crate::planted;
use rustc_hash::FxHashMap;

/// The largest loop that is vectorized, in nodes.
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

/// A parameter of the header that each iteration updates as `sum = sum op term`.
#[derive(Clone, Copy)]
struct Reduction {
    /// Its position among the parameters.
    position: usize,
    op: Binary,
    term: ValueId,
}

/// By scalar value: the vector that holds it for a group of iterations.
type Vectors = FxHashMap<ValueId, ValueId>;

/// A loop that can be vectorized, and how.
struct Plan<'a> {
    cycle: &'a Loop,
    counted: &'a Counted,
    avx2: bool,
    lane_size: u8,
    /// In the order in which they run.
    accesses: Vec<Access>,
    reductions: Vec<Reduction>,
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
            if base != counted.index || !cycle.is_invariant(g, fixed) {
                return None;
            }
            invariant = Some(fixed);
            if !planted!(g.plant, VectorDropsInnerOffset) {
                constant += more;
            }
        }
        if storage == Storage::Ref || !cycle.is_invariant(g, g.arg(node, 1)) {
            return None;
        }
        Some(Self {
            node,
            storage,
            invariant,
            constant,
        })
    }

    fn array(&self, g: &Graph) -> ValueId {
        g.arg(self.node, 1)
    }

    fn is_store(&self, g: &Graph) -> bool {
        g[self.node].ty == Type::Memory
    }

    /// Emits the element's index for a value of the loop's index.
    fn index(&self, g: &mut Graph, loop_index: ValueId) -> ValueId {
        let base = self
            .invariant
            .map_or(loop_index, |invariant| g.binary(Add, loop_index, invariant));
        g.binary_with(Add, base, self.constant)
    }
}

/// Deciding whether a loop can be vectorized.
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
                let reduction = plan.reduction(g, position, param)?;
                plan.reductions.push(reduction);
            }
        }
        // A hazard on one array at a known distance would always fail the test before the loop.
        let is_certain =
            |(a, b): &(&Access, &Access)| a.invariant == b.invariant && a.array(g) == b.array(g);
        if let Some((earlier, _)) = plan.hazards(g).find(is_certain) {
            return Err(["dependence", words::operation(g[earlier.node].op)]);
        }
        Ok(plan)
    }

    /// Recognizes a parameter of the header as a reduction.
    fn reduction(&self, g: &Graph, position: usize, param: ValueId) -> Result<Reduction, Refusal> {
        let ty = g[param].ty;
        let next = g.arg(g.end(self.counted.latch), position);
        let Op::Binary(op) = g[next].op else {
            return Err(["not-a-reduction", words::ty(ty)]);
        };
        let (left, right) = (g.arg(next, 0), g.arg(next, 1));
        let term = if left == param {
            right
        } else if right == param {
            left
        } else {
            return Err(["not-a-reduction", words::ty(ty)]);
        };
        let fills_lane = ty.is_integer() && ty.bits() == 8 * u32::from(self.lane_size);
        if !fills_lane {
            return Err(["reduction-type", words::ty(ty)]);
        }
        let mut regroups = op.is_associative();
        if planted!(g.plant, ReductionOfDifferences) && op == Sub {
            regroups = true;
        }
        if !regroups || !self.supports(op, ty) {
            return Err(["reduction-operation", words::binary(op)]);
        }
        if !self.has_vector(g, term) {
            return Err(["reduction-term", self.first_scalar(g, term)]);
        }
        Ok(Reduction { position, op, term })
    }

    /// Names the operation that keeps a value from having a vector, by following the operands that
    /// have none.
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
        for &Reduction { op, .. } in &self.reductions {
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
        let has_constant_count = || g.bits(g.arg(node, 1)).is_some();
        let op = g[node].op;
        if planted!(g.plant, VectorNarrowingDropped) && matches!(op, Op::Unary(Unary::Narrow(_))) {
            return operand(0);
        }
        if planted!(g.plant, VectorShortUshr) && op == Op::Binary(Ushr) && self.lane_size == 2 {
            return operand(0) && has_constant_count();
        }
        match op {
            Op::Load(Cell::Element(_)) => true,
            Op::Store(_) => operand(3),
            // A cast that is at least as wide as a lane changes none of the lane's bits.
            Op::Unary(Unary::Narrow(storage)) => storage.size() >= self.lane_size && operand(0),
            Op::Binary(op) if op.is_shift() => {
                self.supports(op, g[node].ty) && operand(0) && has_constant_count()
            }
            Op::Binary(op) => self.supports(op, g[node].ty) && operand(0) && operand(1),
            _ => false,
        }
    }

    /// The pairs of an earlier and a later access whose order vectors may change.
    fn hazards<'b>(&'b self, g: &Graph) -> impl Iterator<Item = (&'b Access, &'b Access)> {
        let pairs = self
            .accesses
            .iter()
            .enumerate()
            .flat_map(|(index, a)| self.accesses[index + 1..].iter().map(move |b| (a, b)));
        pairs.filter(move |(earlier, later)| self.is_hazard(g, earlier, later))
    }

    /// Whether `later` may reach an element that `earlier` reaches in a later iteration of the same
    /// group, with one of the two a store.
    fn is_hazard(&self, g: &Graph, earlier: &Access, later: &Access) -> bool {
        let mut writes = earlier.is_store(g) || later.is_store(g);
        let mut is_distance_unknown = earlier.invariant != later.invariant;
        let mut too_close = 1..self.lanes();
        if planted!(g.plant, VectorIgnoresLaterLoads) {
            writes = later.is_store(g);
        }
        if planted!(g.plant, VectorIgnoresVariableOffsets) {
            is_distance_unknown = false;
        }
        if planted!(g.plant, VectorDistanceOffByOne) {
            too_close.end -= 1;
        }
        // Indexes wrap around as `int`s do.
        let distance = i64::from((later.constant - earlier.constant) as i32);
        writes
            && (is_distance_unknown || too_close.contains(&distance))
            && earlier.storage == later.storage
            && !are_distinct(g, earlier.array(g), later.array(g))
    }
}

/// Building the vector loop.
impl Plan<'_> {
    /// Emits the main loop's bound. If a hazard turns out to be real it is the least `int`, so that
    /// the main loop does not run.
    fn bound(&self, g: &mut Graph) -> ValueId {
        let mut bound = MainLoop::bound(g, self.counted, self.lanes());
        let zero = g.int(0);
        let never = g.int(i32::MIN);
        let hazards: Vec<_> = self.hazards(g).collect();
        for (a, b) in hazards {
            let (from, to) = (a.index(g, zero), b.index(g, zero));
            let distance = g.binary(Sub, to, from);
            // `1 <= distance < lanes`, as one unsigned test.
            let beyond_one = g.binary_with(Sub, distance, 1);
            let close = g.compare_with(Condition::Below, beyond_one, self.lanes() - 1);
            let same_array = is_same_array(g, a.array(g), b.array(g));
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
    fn vector(&self, g: &mut Graph, vectors: &mut Vectors, value: ValueId) -> ValueId {
        *vectors.entry(value).or_insert_with(|| {
            let cursor = std::mem::replace(&mut g.cursor, self.counted.entry);
            let splat = self.lanewise(g, Lanewise::Splat, g[value].ty, &[value]);
            g.cursor = cursor;
            splat
        })
    }

    fn carry_out(&self, g: &mut Graph) {
        let counted = self.counted;
        let mut vectors = Vectors::default();
        g.vector_bytes = self.bytes();
        g.cursor = counted.entry;
        let bound = self.bound(g);
        let scalars = g.args(g.end(counted.entry));
        let mut inputs = scalars.clone();
        for &Reduction { position, op, term } in &self.reductions {
            let identity = identity(g, op, g[term].ty);
            inputs[position] = self.vector(g, &mut vectors, identity);
            if planted!(g.plant, ReductionsShareIdentity) {
                let first = self.reductions[0].position;
                let stores = self
                    .accesses
                    .iter()
                    .fold(false, |stores, it| stores | it.is_store(g));
                if stores & (inputs[first] != inputs[position]) {
                    inputs[position] = inputs[first];
                }
            }
        }
        let main = MainLoop::insert(g, self.cycle, counted, bound, &inputs);
        self.emit_body(g, &main, &mut vectors);
        self.emit_exit(g, main, &scalars);
    }

    /// Emits one group of iterations, and the back edge.
    fn emit_body(&self, g: &mut Graph, main: &MainLoop, vectors: &mut Vectors) {
        let counted = self.counted;
        g.cursor = main.body;
        let mut next = main.params.clone();
        // Without a parameter for memory the loop stores nothing, and its loads share one state.
        let memory_param = main
            .params
            .iter()
            .position(|&param| g[param].ty == Type::Memory);
        let mut memory = memory_param.map_or(g.arg(self.accesses[0].node, 0), |position| {
            main.params[position]
        });
        for node in self.cycle.nodes(g).collect::<Vec<_>>() {
            let op = g[node].op;
            let ty = g[node].ty;
            if let Some(access) = self.accesses.iter().find(|access| access.node == node) {
                let index = access.index(g, main.params[counted.position]);
                let mut args = Args::from_slice(&[memory, access.array(g), index]);
                if access.is_store(g) {
                    args.push(self.vector(g, vectors, g.arg(node, 3)));
                    memory = g.emit(Op::Vector(Lanewise::Store, access.storage), ty, &args);
                } else {
                    let load = Op::Vector(Lanewise::Load, access.storage);
                    vectors.insert(node, g.emit(load, Type::Vector, &args));
                }
            } else if self.lanewise.contains(&node) {
                let vector = self.emit_operation(g, vectors, node);
                vectors.insert(node, vector);
            } else if matches!(op, Op::Mark { .. } | Op::Entered(_)) {
                g.emit(op, ty, &[]);
            }
        }
        for &Reduction { position, op, term } in &self.reductions {
            let terms = self.vector(g, vectors, term);
            next[position] = self.lanewise(
                g,
                Lanewise::Binary(op),
                g[term].ty,
                &[main.params[position], terms],
            );
        }
        if let Some(position) = memory_param {
            next[position] = memory;
        }
        next[counted.position] = g.binary_with(Add, main.params[counted.position], self.lanes());
        g.emit(Op::Fuel(self.lanes() as i8), Type::Void, &[]);
        g.jump(main.body, main.header, &next);
    }

    /// Emits the vector form of an arithmetic node that [`Self::is_lanewise`] has accepted.
    fn emit_operation(&self, g: &mut Graph, vectors: &mut Vectors, node: ValueId) -> ValueId {
        let ty = g[node].ty;
        let left = self.vector(g, vectors, g.arg(node, 0));
        let Op::Binary(op) = g[node].op else {
            // A cast, which leaves the lanes as they are.
            return left;
        };
        if op.is_shift()
            && let Some(count) = g.bits(g.arg(node, 1))
        {
            let mut width = ty.bits() as u8;
            if planted!(g.plant, VectorShiftMaskedByLane) {
                width = 8 * self.lane_size;
            }
            return self.lanewise(g, Lanewise::Shift(op, count as u8 % width), ty, &[left]);
        }
        let right = self.vector(g, vectors, g.arg(node, 1));
        let mut operands = [left, right];
        if planted!(g.plant, VectorMinuendSwapped) {
            let body = self.counted.body;
            let [minuend, subtrahend] = [0, 1].map(|it| &g[g.arg(node, it)]);
            let is_invariant = (minuend.block != body) & !matches!(minuend.op, Op::Constant(_));
            let is_computed = (subtrahend.block == body) & !matches!(subtrahend.op, Op::Load(_));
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

    /// Combines each reduction's lanes with its first value in `scalars`, and enters the scalar
    /// loop.
    fn emit_exit(&self, g: &mut Graph, main: MainLoop, scalars: &[ValueId]) {
        g.cursor = main.exit;
        let mut rest = main.params;
        for &Reduction { position, op, term } in &self.reductions {
            let element = self
                .element(g[term].ty)
                .expect("the plan has checked the type");
            let total = g.emit(
                Op::Vector(Lanewise::Reduce(op), element),
                g[term].ty,
                &[rest[position]],
            );
            if planted!(g.plant, ReductionDropsStart) {
                rest[position] = total;
                continue;
            }
            rest[position] = g.binary(op, scalars[position], total);
        }
        g.emit(Op::EndVectors, Type::Void, &[]);
        g.jump(main.exit, self.cycle.header, &rest);
    }
}

/// Emits the test of whether two references are one array.
fn is_same_array(g: &mut Graph, array: ValueId, other: ValueId) -> ValueId {
    if planted!(g.plant, VectorArraysNeverAlias) {
        return g.int((array == other).into());
    }
    g.compare(Condition::Eq, array, other)
}

/// The constant that a reduction's lanes start from. `Min` and `Max` are vectorized only for `int`.
fn identity(g: &mut Graph, op: Binary, ty: Type) -> ValueId {
    if planted!(g.plant, ReductionMaxFromZero) && op == Max {
        return g.constant(ty, 0);
    }
    let identity = match op {
        Mul => 1,
        And => -1,
        Min => i32::MAX,
        Max => i32::MIN,
        _ => 0,
    };
    g.constant(ty, i64::from(identity) as u64)
}
