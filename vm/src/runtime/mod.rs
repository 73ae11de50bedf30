//! The state of a run, and the services that every tier asks of it: calls, allocation, initialization and throwing.
//!
//! # Roots
//!
//! Any service may collect, which moves every object. So whenever a service runs, each reference that will be used again
//! must be in a root: on the interpreter's [`Stack`], in a static, in a compiled frame's stack map, in the table of
//! interned strings, or the pending exception.
//!
//! # What the `unsafe` code relies on
//!
//! Roots and fields are untyped words, and no tier checks them. The runtime is *well typed* when each of them holds a
//! value of the type that the verified bytecode gives it, each reference among them is null or a live object, and the
//! context's heap marks are the heap's. A run starts well typed, and verified bytecode keeps it so.
//!
//! A function is `unsafe` if its caller chooses the words, objects or frames that it trusts. The runtime's fields are
//! open to the whole crate, so code that writes a root or a mark directly must keep the runtime well typed too.

mod allocation;
mod audit;
mod calls;
mod console;
mod constants;
mod exceptions;
mod initialization;
mod launch;
mod native_stack;
mod stack;
mod trace;

pub use calls::Next;
pub use console::{Console, Stream};
pub use stack::{InterpreterFrame, Stack};

use crate::heap::Heap;
use crate::metadata::{Class, Handle, Metadata};
use crate::tiering::Tiers;
use crate::{Ending, Evidence, Observed, Options, Transition};
use jitfuzz_jit::Machine;
use jitfuzz_jit::abi::{Context, MethodId, StaticSlot};
use rustc_hash::{FxHashMap, FxHashSet};
use std::io;
use std::rc::Rc;

/// An exception is pending in the context, or the run has been halted.
pub struct Abrupt;

pub type Flow<T = ()> = Result<T, Abrupt>;

pub struct Runtime {
    pub stack: Stack,
    pub options: Options,
    pub run: RunState,
    pub tiers: Tiers,
    pub heap: Heap,
    pub known: Known,
    pub metadata: Metadata,
}

/// What a run accumulates. It starts as the default.
#[derive(Default)]
pub struct RunState {
    pub console: Console,
    pub evidence: Evidence,
    pub observed: Observed,
    /// The transitions that the evidence has already.
    pub transitions: FxHashSet<(MethodId, Transition)>,
    /// The classes whose initialization has started.
    pub initialized: Vec<Handle<Class>>,
    /// Identity hashes that have been handed out.
    pub hashes: u32,
    /// Why the run was halted. It stays `None` when compiled code runs out of fuel.
    ending: Option<Ending>,
    /// The statics that hold references: fields, and the constants that have been made.
    static_roots: Vec<StaticSlot>,
    /// Indexes into `interned`.
    intern_table: FxHashMap<Rc<[u16]>, usize>,
    interned: Vec<u64>,
    exceptions: Vec<(Handle<Class>, u64)>,
    audit: audit::Records,
    /// For each activation of compiled code, how many interpreter frames are under it.
    activation_floors: Vec<usize>,
    /// Extensions of the native stack that are in use.
    stack_segments: u32,
}

/// The library's classes and fields that the VM itself uses.
pub struct Known {
    pub string: Handle<Class>,
    pub class: Handle<Class>,
    pub throwable: Handle<Class>,
    // The rest are offsets of fields.
    pub string_value: u32,
    pub class_id: u32,
    pub message: u32,
    pub cause: u32,
    pub backtrace: u32,
    pub stream_descriptor: u32,
}

impl Runtime {
    /// # Safety
    /// No [`Handle`] or object that it gives out may be used after it has been dropped.
    pub unsafe fn new() -> io::Result<Self> {
        // SAFETY: the metadata is dropped with the runtime, so this is the caller's promise.
        let mut metadata = unsafe { Metadata::new(Machine::new()?) };
        let [string, class, throwable, stream] = [
            "java/lang/String",
            "java/lang/Class",
            "java/lang/Throwable",
            "java/io/PrintStream",
        ]
        .map(|name| metadata.library_class(name));
        let known = Known {
            string,
            class,
            throwable,
            string_value: string.field_offset("value"),
            class_id: class.field_offset("id"),
            message: throwable.field_offset("detailMessage"),
            cause: throwable.field_offset("cause"),
            backtrace: throwable.field_offset("backtrace"),
            stream_descriptor: stream.field_offset("descriptor"),
        };
        let options = Options::default();
        let stack = Stack::new()?;
        // SAFETY: as for the metadata.
        let heap = unsafe { Heap::new(options.max_heap) }?;
        Ok(Self {
            stack,
            options,
            run: RunState::default(),
            tiers: Tiers::default(),
            heap,
            known,
            metadata,
        })
    }

    #[inline(always)]
    pub fn context(&mut self) -> &mut Context {
        self.metadata.machine.context_mut()
    }

    /// Ends the run. No handler sees it.
    #[cold]
    pub fn halt(&mut self, ending: Ending) -> Abrupt {
        self.run.ending.get_or_insert(ending);
        self.context().halted = true;
        Abrupt
    }

    #[inline]
    pub fn burn(&mut self, fuel: u64) -> Flow {
        self.context().fuel -= fuel as i64;
        if self.context().fuel < 0 {
            Err(self.halt(Ending::OutOfFuel))
        } else {
            Ok(())
        }
    }

    /// Charges fuel for allocating or copying many bytes at once.
    pub fn burn_for_bytes(&mut self, bytes: u64) -> Flow {
        // Up to this size, some tiers allocate or copy inline and charge nothing. So no tier may charge for it.
        const FREE: u64 = 32 << 10;
        self.burn(bytes.saturating_sub(FREE) / 256)
    }
}
