//! The run-time state that compiled code reads and writes.

use super::{ClassId, MethodId, Selector};

/// Classes that one VM can hold, array classes included.
pub const MAX_CLASSES: usize = 1 << 15;
/// Methods that one VM can hold.
pub const MAX_METHODS: usize = 1 << 18;
/// Static fields and constant objects that one VM can hold.
pub const MAX_STATICS: usize = 1 << 18;

/// What `r15` points to. It starts as all zero, in pages that cost nothing until they are touched.
#[repr(C)]
pub struct Context {
    /// Counts down by one for each call and taken back edge. Below zero, compiled code sets `halted` and stops.
    pub fuel: i64,
    /// The exception being thrown, or null. It is a root.
    pub exception: u64,
    /// When it is set on return from the VM, compiled frames are dropped up to the innermost entry, running no handler.
    pub halted: bool,
    /// A compiled method whose frame would reach below this address asks for a `StackOverflowError`.
    pub stack_limit: usize,
    /// The next free byte of the heap.
    pub heap_top: u64,
    /// Compiled code allocates up to here, and asks the VM beyond. The bytes from `heap_top` to here must be zero.
    pub heap_limit: u64,
    /// Each forced exit point counts it down, and leaves if it is then negative. The VM reloads it.
    pub exit_countdown: i64,
    /// A byte for each bytecode of each method, at its [`coverage_base`](crate::MethodInfo::coverage_base).
    pub coverage: *mut u8,
    pub(crate) stubs: Stubs,
    /// The innermost activation's stack pointer, to which a halt returns.
    pub(crate) entry_stack: usize,
    /// The Rust function that serves compiled code, and its first argument.
    pub(crate) serve: usize,
    pub(crate) host: *mut (),
    /// By [`ClassId`].
    pub classes: [ClassEntry; MAX_CLASSES],
    /// By [`MethodId`].
    pub methods: [MethodEntry; MAX_METHODS],
    /// By [`StaticSlot`](super::StaticSlot). A value narrower than a word sits at its start; the rest stays zero.
    pub statics: [u64; MAX_STATICS],
}

/// Addresses of the shared code.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Stubs {
    pub enter: usize,
    pub interpret: usize,
    pub runtime: usize,
    pub deoptimize: usize,
    pub stack_overflow: usize,
    pub out_of_fuel: usize,
}

/// What type tests and dispatch need of a class. The VM owns the tables, and fills the entry before any instance exists.
#[repr(C)]
pub struct ClassEntry {
    /// The class itself, then every other type that it is assignable to, then [`ClassId::NONE`].
    pub supertypes: *const ClassId,
    /// The methods selected for [`Dispatch::Virtual`](crate::Dispatch::Virtual).
    pub virtual_table: *const MethodId,
    /// The methods selected for [`Dispatch::Interface`](crate::Dispatch::Interface), up to [`Selector::END`].
    pub interface_table: *const InterfaceEntry,
    /// The component class of an array of references.
    pub component: ClassId,
    /// Whether the class is initialized or being initialized.
    pub ready: bool,
}

/// A row of an interface table.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct InterfaceEntry {
    /// The call.
    pub selector: Selector,
    /// Its target.
    pub method: MethodId,
}

/// A method's state in one run. [`Machine::reset_method`](crate::Machine::reset_method) prepares it.
#[repr(C)]
pub struct MethodEntry {
    /// Where a call from compiled code goes.
    pub(crate) code: usize,
    /// Baseline code built with `tier_up` counts it down at its entry and loop headers, and leaves once it is negative.
    pub budget: i32,
    /// Before optimized code relies on a dependency, it compares this with the value that it was compiled under, and
    /// leaves if they differ. The VM changes it when one of the method's dependencies breaks.
    pub epoch: u32,
    /// Set by baseline code of this method when it is entered.
    pub ran_baseline: bool,
    /// Set by optimized code of this method when it is entered, also where it is inlined.
    pub ran_optimized: bool,
}

/// Displacements from the context register.
pub(crate) mod offset {
    use super::{ClassEntry, Context, MethodEntry};
    use crate::abi::{ClassId, MethodId, StaticSlot};
    use std::mem::offset_of;

    macro_rules! offsets {
        ($($name:ident = $owner:ty: $($field:ident).+;)*) => {
            $(pub const $name: i32 = offset_of!($owner, $($field).+) as i32;)*
        };
    }

    offsets! {
        FUEL = Context: fuel;
        EXCEPTION = Context: exception;
        HALTED = Context: halted;
        STACK_LIMIT = Context: stack_limit;
        HEAP_TOP = Context: heap_top;
        HEAP_LIMIT = Context: heap_limit;
        EXIT_COUNTDOWN = Context: exit_countdown;
        COVERAGE = Context: coverage;
        RUNTIME = Context: stubs.runtime;
        DEOPTIMIZE = Context: stubs.deoptimize;
        STACK_OVERFLOW = Context: stubs.stack_overflow;
        OUT_OF_FUEL = Context: stubs.out_of_fuel;
        ENTRY_STACK = Context: entry_stack;
        SERVE = Context: serve;
        HOST = Context: host;
        CLASSES = Context: classes;
        METHODS = Context: methods;
        STATICS = Context: statics;
        SUPERTYPES = ClassEntry: supertypes;
        VIRTUAL_TABLE = ClassEntry: virtual_table;
        INTERFACE_TABLE = ClassEntry: interface_table;
        COMPONENT = ClassEntry: component;
        READY = ClassEntry: ready;
        CODE = MethodEntry: code;
        BUDGET = MethodEntry: budget;
        EPOCH = MethodEntry: epoch;
        RAN_BASELINE = MethodEntry: ran_baseline;
        RAN_OPTIMIZED = MethodEntry: ran_optimized;
    }

    pub const CLASS_SIZE: i32 = size_of::<ClassEntry>() as i32;
    pub const METHOD_SIZE: i32 = size_of::<MethodEntry>() as i32;

    pub fn class(class: ClassId) -> i32 {
        CLASSES + class.0 as i32 * CLASS_SIZE
    }

    pub fn method(method: MethodId) -> i32 {
        METHODS + method.0 as i32 * METHOD_SIZE
    }

    pub fn static_slot(slot: StaticSlot) -> i32 {
        STATICS + slot.0 as i32 * 8
    }
}
