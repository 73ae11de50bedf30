//! Calls from the VM into compiled code, and from compiled code back.

use super::stubs::{Door, ExitFrame};
use super::{
    Activation, Arguments, CodeId, Deoptimization, FailedCheck, Host, Machine, Request,
    ir_interpreter,
};
use crate::abi::{ClassId, Context, MethodId, Position, object};
use crate::code::{Action, Check, Form, Location, Service};
use std::marker::PhantomData;

/// How a call into compiled code ended.
#[derive(Debug)]
pub enum Completion {
    /// The method is over. This is its result, unless the context holds an exception or is halted. A synchronized method
    /// has released its lock, also where it was entered by OSR.
    Returned(u64),
    /// The called frame left. The VM rebuilds it and goes on; after OSR, in place of the frame that it came from.
    Deoptimized(Box<Deoptimization>),
}

/// Runs installed code. It charges the fuel for the call itself, except at an OSR entry, where it also trusts that the
/// stack has room.
///
/// # Safety
/// The arguments must be those that the code takes (see [`abi`](crate::abi)), its bytecode must be verified, and the
/// context must describe the heap, classes and methods that it was compiled against. The host must give the same
/// machine every time, and must serve each request as [`Request`] describes.
pub unsafe fn call<H: Host>(host: &mut H, code: CodeId, arguments: &[u64]) -> Completion {
    let machine = host.machine();
    if let Form::Interpreted(_) = machine.code(code).form {
        let compiled = machine.installed[code.0 as usize].clone();
        // SAFETY: the caller's promise.
        return unsafe {
            ir_interpreter::run(
                host,
                code,
                compiled.graph(),
                compiled.code.osr.is_some(),
                arguments,
            )
        };
    }
    let context = machine.context_pointer();
    let address = machine.installed[code.0 as usize].address;
    machine
        .activations
        .push(Activation::Native(std::ptr::null()));
    // SAFETY: the stub has this signature. `host` is not used here again until the code has returned, and an enclosing
    // activation gets its own pointer back.
    let result = unsafe {
        let outer = std::mem::replace(&mut (*context).host, std::ptr::from_mut(host).cast());
        (*context).serve = serve::<H> as *const () as usize;
        let enter: unsafe extern "C" fn(*mut Context, usize, *const u64, usize) -> u64 =
            std::mem::transmute((*context).stubs.enter);
        let result = enter(context, address, arguments.as_ptr(), arguments.len());
        (*context).host = outer;
        result
    };
    let machine = host.machine();
    machine.activations.pop();
    machine
        .leaving
        .take()
        .map_or(Completion::Returned(result), Completion::Deoptimized)
}

/// The one function that the stubs call.
///
/// # Safety
/// Only a stub may call it, with its own exit frame and the host that [`call`] stored in the context.
unsafe extern "C" fn serve<H: Host>(
    host: *mut H,
    door: Door,
    exit: *const ExitFrame,
    method: MethodId,
) -> u64 {
    // SAFETY: `call` stored the pointer and is suspended.
    let host = unsafe { &mut *host };
    // The outgoing arguments lie just above the exit frame.
    let arguments = Arguments {
        first: exit.wrapping_add(1).cast(),
        frame: PhantomData,
    };
    let machine = host.machine();
    let activation = machine.activations.last_mut();
    *activation.expect("compiled code runs in an activation") = Activation::Native(exit);
    // SAFETY: the innermost activation is stopped at `exit`, and its site has stored the operands that the door takes.
    unsafe {
        match door {
            Door::Interpret => host.serve(Request::Invoke(method, arguments)),
            Door::StackOverflow => host.serve(Request::Throw(FailedCheck::StackOverflow)),
            Door::Resume => {
                let state = machine.leaving.take().expect("a frame is leaving");
                host.serve(Request::Resume(state))
            }
            Door::Runtime => {
                let frame = machine.frames(exit).next();
                let site = frame
                    .expect("the runtime is called from a compiled frame")
                    .site;
                let Action::Service(service) = site.action else {
                    unreachable!("the site calls the runtime")
                };
                let at = site.positions[0];
                perform(host, service, at, arguments)
            }
            Door::Deoptimize => u64::from(read_leaving_frame(machine, exit)),
        }
    }
}

/// Stores the state of the innermost compiled frame in `machine.leaving`. Returns whether its caller is compiled too.
///
/// # Safety
/// `exit` must be the frame of the deoptimization stub, with the compiled frame still below it.
unsafe fn read_leaving_frame(machine: &mut Machine, exit: *const ExitFrame) -> bool {
    // SAFETY: the caller's promise.
    let mut frames = unsafe { machine.frames(exit) };
    let frame = frames
        .next()
        .expect("an exit is taken from a compiled frame");
    let Action::Exit(description) = &frame.site.action else {
        unreachable!("the site is an exit")
    };
    // SAFETY: the stub saved the registers, and the frame is still on the stack.
    let bits = |location| unsafe {
        match location {
            Location::Register(r) => (*exit).registers[usize::from(r)],
            Location::FloatRegister(x) => (*exit).float_registers[usize::from(x)],
            Location::Slot(slot) => *frame.slot(slot),
            Location::Constant(bits) => bits,
            Location::Removed(_) => unreachable!("a removed object has no bits"),
        }
    };
    let state = Deoptimization::read(description, machine.code(frame.code).tier, frame.code, bits);
    let has_compiled_caller = frames.next().is_some();
    drop(frames);
    machine.leaving = Some(state);
    has_compiled_caller
}

/// Carries out a service for the instruction `at`.
///
/// # Safety
/// As for [`Host::serve`]. `arguments` must hold the operands that the service takes, and references among them must be
/// live objects.
pub(crate) unsafe fn perform(
    host: &mut impl Host,
    service: Service,
    at: Position,
    arguments: Arguments<'_>,
) -> u64 {
    // SAFETY: the caller's promise.
    let word = |index: usize| unsafe { arguments.first(index + 1)[index] };
    // SAFETY: the caller's promise.
    let class_of =
        |index: usize| unsafe { *((word(index) + object::CLASS as u64) as *const ClassId) };
    let int = |index: usize| word(index) as i32;
    let request = match service {
        Service::FloatRemainder => {
            return (f32::from_bits(word(0) as u32) % f32::from_bits(word(1) as u32))
                .to_bits()
                .into();
        }
        Service::DoubleRemainder => {
            return (f64::from_bits(word(0)) % f64::from_bits(word(1))).to_bits();
        }
        Service::Allocate(class) => Request::Allocate(class),
        Service::AllocateArray(class) => Request::AllocateArray(class, int(0)),
        Service::AllocateMultiArray(class, count) => {
            Request::AllocateMultiArray(class, (0..usize::from(count)).map(int).collect())
        }
        Service::Initialize(class) => Request::Initialize(class),
        Service::MakeConstant(slot) => Request::MakeConstant(slot),
        Service::ThrowLinkageError => Request::ThrowLinkageError(at),
        Service::Throw(check) => Request::Throw(match check {
            Check::Null => FailedCheck::NullPointer,
            Check::Zero => FailedCheck::DivideByZero,
            Check::Bounds => FailedCheck::IndexOutOfBounds {
                index: int(0),
                length: int(1),
            },
            Check::ArraySize => FailedCheck::NegativeArraySize(int(0)),
            Check::Cast(to) => FailedCheck::ClassCast {
                from: class_of(0),
                to,
            },
            Check::ArrayStore => FailedCheck::ArrayStore(class_of(0)),
            Check::Monitor => FailedCheck::IllegalMonitorState,
        }),
    };
    // SAFETY: the caller's promise.
    unsafe { host.serve(request) }
}
