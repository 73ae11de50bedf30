//! Runs compiled code: the context, code memory, the ways in and out, and stack walking.
//!
//! Each [`call`] starts an *activation*, a run of compiled frames that ends where one of them asks the VM for something.
//! Whenever the VM has control, every activation is stopped at such a request. Each of its frames is then at a *site*: a
//! call for which the compiler recorded a stack map and the bytecode positions. Walking the stack follows the saved frame
//! pointers, and finds each site by its return address.

mod deoptimization;
mod ir_interpreter;
mod memory;
mod request;
mod stubs;
mod transition;

pub use deoptimization::{Deoptimization, FrameImage, ObjectImage, Reason, Value};
pub use request::{Arguments, FailedCheck, Host, Request};
pub use transition::{Completion, call};

use crate::abi::{Context, MethodEntry, MethodId, Position};
use crate::code::{CompiledCode, Form, Site};
use crate::ir::{Graph, OriginId, Type};
use memory::{CodeMemory, ContextMemory};
use std::sync::Arc;
use stubs::ExitFrame;

/// Whether compiled code can run on this platform. Elsewhere a [`Machine`] only holds the context.
pub const SUPPORTED: bool = cfg!(all(target_arch = "x86_64", target_os = "linux"));

/// Installed code. It is valid until [`Machine::clear`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CodeId(u32);

/// Why code could not be installed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InstallError {
    /// There is no room.
    #[error("the code cache is full")]
    Full,
    /// The system refused executable memory, or the platform is not [`SUPPORTED`].
    #[error("no executable memory: {0}")]
    Memory(#[from] std::io::Error),
}

/// The context and the installed code of one VM. It is made once and cleared between runs.
pub struct Machine {
    context: ContextMemory,
    /// `None` where the platform is not supported.
    memory: Option<CodeMemory>,
    /// In the order of their addresses.
    installed: Vec<Installed>,
    activations: Vec<Activation>,
    /// The state of a frame that is on its way out.
    leaving: Option<Box<Deoptimization>>,
}

#[derive(Clone)]
struct Installed {
    address: usize,
    code: Arc<CompiledCode>,
}

impl Installed {
    fn graph(&self) -> &Graph {
        let Form::Interpreted(graph) = &self.code.form else {
            unreachable!("only IR is interpreted")
        };
        graph
    }
}

enum Activation {
    /// Machine code, with the frame through which it last called the runtime.
    Native(*const ExitFrame),
    /// Interpreted IR that is stopped at a safepoint, with the value of each node.
    Interpreted {
        code: CodeId,
        origin: OriginId,
        values: Vec<u64>,
    },
}

/// A compiled frame on the native stack.
struct CompiledFrame<'a> {
    code: CodeId,
    site: &'a Site,
    base: *mut u64,
}

impl CompiledFrame<'_> {
    fn slot(&self, slot: u32) -> *mut u64 {
        self.base.wrapping_sub(slot as usize + 1)
    }
}

impl Machine {
    /// A machine with a zeroed context and no code.
    pub fn new() -> std::io::Result<Self> {
        let mut machine = Self {
            context: ContextMemory::new(),
            memory: None,
            installed: Vec::new(),
            activations: Vec::new(),
            leaving: None,
        };
        if SUPPORTED {
            let mut memory = CodeMemory::new()?;
            machine.context_mut().stubs = stubs::install(&mut memory);
            machine.memory = Some(memory);
        }
        machine.reset_method(MethodId::UNLINKED);
        Ok(machine)
    }

    /// The context.
    #[inline]
    pub fn context(&self) -> &Context {
        // SAFETY: compiled code, the only other user, is stopped whenever Rust code runs.
        unsafe { &*self.context.pointer() }
    }

    /// The context.
    #[inline]
    pub fn context_mut(&mut self) -> &mut Context {
        // SAFETY: as in `context`.
        unsafe { &mut *self.context.pointer() }
    }

    /// The address of the context, which never changes.
    #[inline]
    pub fn context_pointer(&self) -> *mut Context {
        self.context.pointer()
    }

    /// Zeroes a method's entry and sends its calls to the VM. Each method needs this once it has an id, and again after
    /// a run that touched its entry.
    pub fn reset_method(&mut self, method: MethodId) {
        let context = self.context_mut();
        context.methods[method.index()] = MethodEntry {
            code: context.stubs.interpret,
            budget: 0,
            epoch: 0,
            ran_baseline: false,
            ran_optimized: false,
        };
    }

    /// Forgets all code. Every method that has an entry must be reset too.
    pub fn clear(&mut self) {
        assert!(
            self.activations.is_empty(),
            "code is cleared only between runs"
        );
        self.installed.clear();
        if let Some(memory) = &mut self.memory {
            memory.clear();
        }
    }

    /// Copies code into executable memory.
    pub fn install(&mut self, code: Arc<CompiledCode>) -> Result<CodeId, InstallError> {
        let memory = self
            .memory
            .as_mut()
            .ok_or(std::io::Error::from(std::io::ErrorKind::Unsupported))?;
        let address = memory.append(code.bytes()).ok_or(InstallError::Full)?;
        self.installed.push(Installed { address, code });
        Ok(CodeId(self.installed.len() as u32 - 1))
    }

    /// Installed code.
    pub fn code(&self, code: CodeId) -> &CompiledCode {
        &self.installed[code.0 as usize].code
    }

    /// Makes compiled callers of `method` go straight to `code`, or with `None` to the VM. Code that is interpreted IR
    /// has no address, so its calls still arrive as [`Request::Invoke`], and the VM passes them to [`call`].
    pub fn set_entry(&mut self, method: MethodId, code: Option<CodeId>) {
        let native = code
            .map(|code| &self.installed[code.0 as usize])
            .filter(|it| !it.code.bytes().is_empty());
        let address = native.map_or(self.context().stubs.interpret, |installed| {
            installed.address
        });
        self.context_mut().methods[method.index()].code = address;
    }

    /// How many calls into compiled code are under way. The outermost is activation 0.
    pub fn activations(&self) -> usize {
        self.activations.len()
    }

    /// The Java frames of an activation, innermost first, inlined ones included. There may be none.
    pub fn positions(&self, activation: usize) -> Box<dyn Iterator<Item = Position> + '_> {
        match self.activations[activation] {
            Activation::Native(exit) => {
                // SAFETY: the activation is stopped at this exit frame, and cannot go on while the machine is borrowed.
                let frames = unsafe { self.frames(exit) };
                Box::new(frames.flat_map(|it| it.site.positions.iter().copied()))
            }
            Activation::Interpreted { code, origin, .. } => Box::new(
                self.installed[code.0 as usize].graph()[origin]
                    .iter()
                    .copied(),
            ),
        }
    }

    /// The instruction that sent the request being served.
    pub fn caller(&self) -> Option<Position> {
        self.positions(self.activations.len().checked_sub(1)?)
            .next()
    }

    /// Shows the collector every reference in a compiled frame that is not null, with the method that the frame's code
    /// was compiled for.
    pub fn visit_roots(&mut self, mut visit: impl FnMut(MethodId, &mut u64)) {
        for activation in 0..self.activations.len() {
            let exit = match &mut self.activations[activation] {
                Activation::Native(exit) => *exit,
                Activation::Interpreted { code, values, .. } => {
                    let installed = &self.installed[code.0 as usize];
                    for (value, node) in values.iter_mut().zip(&installed.graph().nodes) {
                        if node.ty == Type::Ref && *value != 0 {
                            visit(installed.code.method, value);
                        }
                    }
                    continue;
                }
            };
            // SAFETY: the activation is stopped at this exit frame while the VM has control.
            for frame in unsafe { self.frames(exit) } {
                let method = self.code(frame.code).method;
                for &slot in &frame.site.references {
                    // SAFETY: the slot is in a live frame, whose code is stopped.
                    let root = unsafe { &mut *frame.slot(slot) };
                    if *root != 0 {
                        visit(method, root);
                    }
                }
            }
        }
    }

    /// The frames under an exit frame, up to the entry stub.
    ///
    /// # Safety
    /// An activation of this machine must be stopped at `exit` for as long as the frames are used.
    unsafe fn frames(&self, exit: *const ExitFrame) -> impl Iterator<Item = CompiledFrame<'_>> {
        // SAFETY: the exit frame of a stopped activation is on the stack.
        let mut link = unsafe { &raw const (*exit).link }.cast::<u64>();
        std::iter::from_fn(move || {
            // SAFETY: `link` points at a saved `rbp` and its return address, in a frame that is still live.
            let (base, return_address) = unsafe { (*link as *mut u64, *link.add(1) as usize) };
            let (code, site) = self.site(return_address)?;
            link = base;
            Some(CompiledFrame { code, site, base })
        })
    }

    /// The site that returns to an address, or `None` for the entry stub.
    fn site(&self, return_address: usize) -> Option<(CodeId, &Site)> {
        let index = self
            .installed
            .partition_point(|installed| installed.address < return_address)
            .checked_sub(1)?;
        let Installed { address, code } = &self.installed[index];
        let Form::Native(native) = &code.form else {
            unreachable!("only machine code has an address")
        };
        let offset = (return_address - address) as u32;
        let site = native
            .sites
            .binary_search_by_key(&offset, |site| site.return_offset);
        Some((
            CodeId(index as u32),
            &native.sites[site.expect("every call in compiled code has a site")],
        ))
    }
}
