//! Runs optimized IR without the back end, so that a wrong pass can be told from wrong machine code.

use super::transition::perform;
use super::{Activation, CodeId, Completion, Deoptimization, FailedCheck, Host, Request};
use crate::abi::{ClassId, Context, MethodId, Selector, object};
use crate::code::{Location, Service, Tier};
use crate::ir::{BlockId, Cell, Graph, Lanewise, Op, OriginId, Type, Unary, ValueId, Work, eval};
use crate::linker::{Dispatch, Storage};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::ControlFlow::{self, Break, Continue};

type Words = SmallVec<[u64; 8]>;
/// Ends the call without a result, because an exception is pending or the run is halted.
const UNWOUND: ControlFlow<Completion, u64> = Break(Completion::Returned(0));

/// What a safepoint calls.
enum Callee {
    Service(Service),
    Method(MethodId),
}

struct Interpreter<'a, H> {
    host: &'a mut H,
    context: *mut Context,
    code: CodeId,
    g: &'a Graph,
    arguments: &'a [u64],
    /// The value of each node. Every reference in it is a root, live or not.
    values: Vec<u64>,
    /// The lanes of each vector value.
    vectors: FxHashMap<ValueId, Words>,
    /// What the latest safepoint gave.
    result: u64,
}

/// # Safety
/// As for [`call`](super::call).
pub(super) unsafe fn run<H: Host>(
    host: &mut H,
    code: CodeId,
    g: &Graph,
    is_osr: bool,
    arguments: &[u64],
) -> Completion {
    let context = host.machine().context_pointer();
    let values = g
        .nodes
        .iter()
        .map(|node| {
            if let Op::Constant(bits) = node.op {
                bits
            } else {
                0
            }
        })
        .collect();
    let mut it = Interpreter {
        host,
        context,
        code,
        g,
        arguments,
        values,
        vectors: FxHashMap::default(),
        result: 0,
    };
    if !is_osr {
        if (psm::stack_pointer() as usize) < it.context().stack_limit {
            // SAFETY: this call is the innermost one, and the request holds no reference.
            unsafe { it.host.serve(Request::Throw(FailedCheck::StackOverflow)) };
            return Completion::Returned(0);
        }
        if let Break(halted) = it.charge_fuel(1) {
            return halted;
        }
    }
    let mut block = BlockId::ENTRY;
    loop {
        // SAFETY: the caller's promise, and control has reached this block from the entry.
        match unsafe { it.block(block) } {
            Continue(next) => block = next,
            Break(completion) => return completion,
        }
    }
}

/// # Safety
/// A value of this storage must be at the address.
unsafe fn read(address: u64, storage: Storage) -> u64 {
    let mut bytes = [0; 8];
    // SAFETY: the caller's promise.
    unsafe {
        std::ptr::copy(
            address as *const u8,
            bytes.as_mut_ptr(),
            storage.size().into(),
        )
    };
    let bits = u64::from_le_bytes(bytes);
    let ty = Type::from(storage);
    eval::unary(Unary::Narrow(storage), ty, ty, bits)
}

/// # Safety
/// As for [`read`].
unsafe fn write(address: u64, storage: Storage, bits: u64) {
    // SAFETY: the caller's promise.
    unsafe {
        std::ptr::copy(
            bits.to_le_bytes().as_ptr(),
            address as *mut u8,
            storage.size().into(),
        )
    };
}

impl<H: Host> Interpreter<'_, H> {
    fn context(&mut self) -> &mut Context {
        self.host.machine().context_mut()
    }

    /// Runs a block, and gives the next one.
    ///
    /// # Safety
    /// As for [`run`], and control must have reached this block.
    unsafe fn block(&mut self, block: BlockId) -> ControlFlow<Completion, BlockId> {
        let g = self.g;
        // Only an exit reads a frame state, which is often far longer than the operands before it.
        let gather = |this: &Self, node: ValueId, words: &mut Words| {
            let operands = g[node]
                .op
                .state()
                .map_or(&g[node].args[..], |(_, first)| &g[node].args[..first]);
            words.clear();
            for arg in operands {
                words.push(this.values[arg.index()]);
            }
        };
        let mut args = Words::new();
        for &node in &g[block].body {
            gather(self, node, &mut args);
            // SAFETY: the graph is that of verified bytecode, so its checks come before its accesses.
            self.values[node.index()] = unsafe { self.node(node, &args) }?;
        }
        let end = g.end(block);
        let successors = &g[block].successors;
        gather(self, end, &mut args);
        match g[end].op {
            Op::Jump => {
                let params = || g[successors[0]].params.iter().copied();
                let passed = params()
                    .zip(&g[end].args)
                    .filter(|&(param, _)| g[param].ty == Type::Vector);
                let vectors: Vec<_> = passed
                    .map(|(param, arg)| (param, self.vectors[arg].clone()))
                    .collect();
                self.vectors.extend(vectors);
                for (param, word) in params().zip(args) {
                    self.values[param.index()] = word;
                }
                Continue(successors[0])
            }
            Op::Branch if args[0] != 0 => Continue(successors[0]),
            Op::Branch => Continue(successors[1]),
            Op::Switch(table) => {
                let case = g[table].binary_search_by_key(&(args[0] as i32), |case| case.0);
                Continue(successors[case.map_or(0, |case| g[table][case].1)])
            }
            Op::Throw => {
                self.context().exception = args[1];
                Break(Completion::Returned(0))
            }
            _ => Break(Completion::Returned(args.get(1).copied().unwrap_or(0))),
        }
    }

    /// # Safety
    /// The references among `args` must be what the operation requires.
    unsafe fn node(&mut self, node: ValueId, args: &[u64]) -> ControlFlow<Completion, u64> {
        let op = self.g[node].op;
        let ty = self.g[node].ty;
        // SAFETY: the caller's promise.
        unsafe {
            match op {
                Op::Argument { word, split } => {
                    let words = &self.arguments[word as usize..];
                    return Continue(eval::truncate(
                        ty,
                        if split {
                            words[0] | words[1] << 32
                        } else {
                            words[0]
                        },
                    ));
                }
                Op::Length => return Continue(read(args[0] + object::LENGTH as u64, Storage::Int)),
                Op::ClassOf => return Continue(class_of(args[0]).0.into()),
                Op::Instance { null_passes, .. } if args[0] == 0 => {
                    return Continue(null_passes.into());
                }
                Op::Instance { class, .. } => {
                    return Continue(self.is_instance(args[0], class).into());
                }
                Op::Storable => {
                    let component = self.context().classes[class_of(args[0]).index()].component;
                    return Continue((args[1] == 0 || self.is_instance(args[1], component)).into());
                }
                Op::Load(cell) => {
                    return Continue(read(self.address(cell, &args[1..]), cell.storage()));
                }
                Op::Result => return Continue(eval::truncate(ty, self.result)),
                Op::Pending => return Continue(std::mem::take(&mut self.context().exception)),
                Op::Vector(lanewise, element) => {
                    return Continue(self.vector(node, lanewise, element, args));
                }

                Op::Store(cell) => write(
                    self.address(cell, &args[1..]),
                    cell.storage(),
                    args[args.len() - 1],
                ),
                Op::Copy => std::ptr::copy(
                    (args[1] + args[2]) as *const u8,
                    (args[3] + args[4]) as _,
                    args[5] as usize,
                ),
                Op::Runtime {
                    work,
                    origin,
                    catches,
                } => {
                    self.result = self.safepoint(work, origin, &args[1..])?;
                    if self.context().exception != 0 {
                        if !catches {
                            return UNWOUND;
                        }
                        self.result = 0;
                    }
                }
                Op::Check(service, origin) if args[1] == 0 => {
                    self.safepoint(Work::Service(service), origin, &args[2..])?;
                    return UNWOUND;
                }
                Op::Guard(..) if args[1] == 0 => return self.leave(node),
                Op::Poll(_) => {
                    self.context().exit_countdown -= 1;
                    if self.context().exit_countdown < 0 {
                        return self.leave(node);
                    }
                }
                Op::Fuel(units) => return self.charge_fuel(units),
                Op::Mark { index, bits } => *self.context().coverage.add(index as usize) |= bits,
                Op::Entered(method) => self.context().methods[method.index()].ran_optimized = true,
                Op::Start
                | Op::Check(..)
                | Op::Guard(..)
                | Op::Anchor(_)
                | Op::Virtual(_)
                | Op::EndVectors => {}
                _ => {
                    return Continue(
                        eval::node(self.g, node, args)
                            .expect("a divisor is checked before it is used"),
                    );
                }
            }
        }
        Continue(0)
    }

    fn charge_fuel(&mut self, units: i8) -> ControlFlow<Completion, u64> {
        let context = self.context();
        context.fuel -= i64::from(units);
        context.halted |= context.fuel < 0;
        if context.halted { UNWOUND } else { Continue(0) }
    }

    fn leave(&self, node: ValueId) -> ControlFlow<Completion, u64> {
        let exit = self
            .g
            .exit(node, |value| Location::Constant(self.values[value.index()]));
        let bits = |location| {
            if let Location::Constant(bits) = location {
                bits
            } else {
                unreachable!("all are known")
            }
        };
        Break(Completion::Deoptimized(Deoptimization::read(
            &exit,
            Tier::Optimized,
            self.code,
            bits,
        )))
    }

    fn address(&self, cell: Cell, address: &[u64]) -> u64 {
        use crate::abi::offset;
        match cell {
            Cell::Field(offset, _) => address[0] + u64::from(offset),
            Cell::Element(storage) => {
                address[0] + object::DATA as u64 + address[1] * u64::from(storage.size())
            }
            Cell::Static(slot, _) => self.context as u64 + offset::static_slot(slot) as u64,
            Cell::Epoch(method) => {
                self.context as u64 + (offset::method(method) + offset::EPOCH) as u64
            }
        }
    }

    /// # Safety
    /// `object` must be the address of a live object.
    unsafe fn is_instance(&mut self, object: u64, class: ClassId) -> bool {
        // SAFETY: the class of an instance has its entry filled, and the list ends in `NONE`.
        unsafe {
            let first = self.context().classes[class_of(object).index()].supertypes;
            (0..)
                .map(|index| *first.add(index))
                .take_while(|&it| it != ClassId::NONE)
                .any(|it| it == class)
        }
    }

    /// # Safety
    /// A virtual or interface call must have a receiver that understands it.
    unsafe fn select(&mut self, dispatch: Dispatch, arguments: &[u64]) -> MethodId {
        let classes = &self.context().classes;
        // SAFETY: the caller's promise, and the tables are as `ClassEntry` says.
        unsafe {
            match dispatch {
                Dispatch::Direct(method) => method,
                Dispatch::Virtual(index) => *classes[class_of(arguments[0]).index()]
                    .virtual_table
                    .add(index as usize),
                Dispatch::Interface(selector) => {
                    let mut row = classes[class_of(arguments[0]).index()].interface_table;
                    while ![selector, Selector::END].contains(&(*row).selector) {
                        row = row.add(1);
                    }
                    (*row).method
                }
            }
        }
    }

    /// # Safety
    /// The operands must be those that the work takes.
    unsafe fn safepoint(
        &mut self,
        work: Work,
        origin: OriginId,
        operands: &[u64],
    ) -> ControlFlow<Completion, u64> {
        let callee = match work {
            Work::Service(Service::Initialize(class))
                if self.context().classes[class.index()].ready =>
            {
                return Continue(0);
            }
            Work::Service(Service::MakeConstant(slot))
                if self.context().statics[slot.index()] != 0 =>
            {
                return Continue(self.context().statics[slot.index()]);
            }
            Work::Service(service) => Callee::Service(service),
            Work::New { class, .. } => Callee::Service(Service::Allocate(class)),
            Work::NewArray { class, .. } => Callee::Service(Service::AllocateArray(class)),
            // SAFETY: the caller's promise.
            Work::Call(dispatch) => Callee::Method(unsafe { self.select(dispatch, operands) }),
        };
        // The machine holds the values meanwhile, so that the collector can update the references among them.
        let values = std::mem::take(&mut self.values);
        self.host
            .machine()
            .activations
            .push(Activation::Interpreted {
                code: self.code,
                origin,
                values,
            });
        // SAFETY: the caller vouches for the operands, and the activation that was just pushed is the innermost.
        let result = unsafe {
            match callee {
                Callee::Service(service) => {
                    perform(self.host, service, self.g[origin][0], operands.into())
                }
                Callee::Method(method) => self.host.serve(Request::Invoke(method, operands.into())),
            }
        };
        let Some(Activation::Interpreted { values, .. }) = self.host.machine().activations.pop()
        else {
            unreachable!("activations nest")
        };
        self.values = values;
        if self.context().halted {
            UNWOUND
        } else {
            Continue(result)
        }
    }

    /// # Safety
    /// Every lane of a load or a store must be within its array.
    unsafe fn vector(
        &mut self,
        node: ValueId,
        op: Lanewise,
        element: Storage,
        args: &[u64],
    ) -> u64 {
        let size = u64::from(element.size());
        let ty = Type::from(element);
        let lanes = 0..u64::from(self.g.vector_bytes) / size;
        let vector = |index: usize| self.vectors[&self.g[node].args[index]].iter().copied();
        let address = |lane: u64| self.address(Cell::Element(element), &args[1..]) + lane * size;
        let combine = |op, left, right| {
            eval::binary(op, ty, left, right).expect("vectors do not divide integers")
        };
        let result = match op {
            // SAFETY: the caller's promise.
            Lanewise::Load => lanes
                .map(|lane| unsafe { read(address(lane), element) })
                .collect(),
            Lanewise::Store => {
                for (lane, bits) in lanes.zip(vector(3)) {
                    // SAFETY: the caller's promise.
                    unsafe { write(address(lane), element, bits) };
                }
                return 0;
            }
            Lanewise::Splat => lanes.map(|_| args[0]).collect(),
            Lanewise::Binary(op) => vector(0)
                .zip(vector(1))
                .map(|(left, right)| combine(op, left, right))
                .collect(),
            Lanewise::Shift(op, count) => vector(0)
                .map(|lane| combine(op, lane, count.into()))
                .collect(),
            Lanewise::Reduce(op) => {
                return vector(0)
                    .reduce(|sum, lane| combine(op, sum, lane))
                    .expect("there are lanes");
            }
        };
        self.vectors.insert(node, result);
        0
    }
}

/// # Safety
/// `object` must be the address of a live object.
unsafe fn class_of(object: u64) -> ClassId {
    // SAFETY: the caller's promise.
    ClassId(unsafe { read(object + object::CLASS as u64, Storage::Int) } as u32)
}
