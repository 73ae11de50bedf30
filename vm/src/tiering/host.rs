//! Serves the requests of compiled code.

use crate::heap::Object;
use crate::metadata::{LinkResult, Metadata, Site};
use crate::runtime::{Flow, Next, Runtime};
use jitfuzz_classfile::Opcode::*;
use jitfuzz_jit::abi::MethodId;
use jitfuzz_jit::{Arguments, Host, Machine, Request};

impl Host for Runtime {
    fn machine(&mut self) -> &mut Machine {
        &mut self.metadata.machine
    }

    unsafe fn serve(&mut self, request: Request<'_>) -> u64 {
        let result = match request {
            // SAFETY: the caller promises that compiled code is making this call.
            Request::Invoke(method, arguments) => unsafe {
                self.invoke_for_compiled_code(method, arguments)
            },
            Request::Resume(state) => {
                let method = self.metadata.method(state.method());
                // SAFETY: the code has just left, and its outermost frame is one of `method`.
                unsafe {
                    self.complete(method, |runtime| {
                        runtime.rebuild(state).map(|()| Next::Frame)
                    })
                }
            }
            Request::Allocate(class) => self
                .allocate(self.metadata.class(class), 0)
                .map(Object::reference),
            Request::AllocateArray(class, length) => self
                .allocate_array(self.metadata.class(class), length)
                .map(Object::reference),
            Request::AllocateMultiArray(class, lengths) => self
                .allocate_nested(self.metadata.class(class), &lengths)
                .map(Object::reference),
            Request::Initialize(class) => self.initialize(self.metadata.class(class)).map(|()| 0),
            Request::MakeConstant(slot) => {
                // SAFETY: compiled code only names slots that the linker gave it for constants.
                unsafe { self.constant_object(slot) }.map(Object::reference)
            }
            Request::Throw(check) => Err(self.throw(check)),
            Request::ThrowLinkageError(at) => {
                let site = self.metadata.site(at);
                let error = link(&mut self.metadata, site)
                    .expect_err("it did not link when it was compiled");
                Err(self.linkage_error(error))
            }
        };
        result.unwrap_or(0)
    }
}

impl Runtime {
    /// # Safety
    /// The innermost compiled frame must be making this call, with these arguments.
    unsafe fn invoke_for_compiled_code(
        &mut self,
        method: MethodId,
        arguments: Arguments<'_>,
    ) -> Flow<u64> {
        let method = if method == MethodId::UNLINKED {
            let caller = self
                .metadata
                .machine
                .caller()
                .expect("compiled code made the call");
            let site = self.metadata.site(caller);
            // SAFETY: only a call with a receiver goes through a table.
            let receiver = unsafe { self.non_null(arguments.first(1)[0]) }?;
            self.linked(|metadata| {
                let call = metadata.call_at(site)?;
                metadata.select(call, metadata.class_of(receiver))
            })?
        } else {
            self.metadata.method(method)
        };
        // SAFETY: the call has the descriptor of its target, and linking does not collect.
        unsafe { self.invoke(method, arguments.first(method.arguments.len())) }
    }
}

/// Resolves whatever the instruction names.
fn link(metadata: &mut Metadata, site: Site) -> LinkResult<()> {
    match site.opcode() {
        Ldc | LdcW | Ldc2W => metadata.constant_at(site).map(drop),
        Getstatic | Putstatic | Getfield | Putfield => metadata.field_at(site).map(drop),
        Invokevirtual | Invokespecial | Invokestatic | Invokeinterface | Invokedynamic => {
            metadata.call_at(site).map(drop)
        }
        _ => metadata.class_at(site).map(drop),
    }
}
