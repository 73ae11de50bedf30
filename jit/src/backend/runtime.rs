//! Calls, allocation, checks and exits: the code that leaves the method or calls the runtime.
//!
//! Each such call has a [`Site`], which the runtime finds by the return address. The site says what
//! the call is for, which bytecode positions it stands for, and, at a safepoint, which frame slots
//! hold references. What is rare is a [`SlowPath`], emitted after the method's body.
//!
//! # Exits
//!
//! A guard jumps to a slow path that is a single call. A poll does the same when its countdown goes
//! below zero.
//!
//! ```text
//!     cmp ebx, 0
//!     jl  exit
//!     ...
//! exit:
//!     call [r15 + DEOPTIMIZE]       site: n is in rbx, a is in slot 0, ...
//! ```
//!
//! No value is moved. The frame state's values are inputs of the guard that may be anywhere, so the
//! allocator keeps them alive up to it, and the site's [`Exit`](crate::code::Exit) records where
//! they are. The stub saves the registers, the runtime copies the values out of those and the
//! frame, and the interpreter finishes the method in the frame's place. The call never returns.
//!
//! This is right only if the values are still in those places at the call, so the code of a guard
//! may change nothing but the flags and the scratch registers.
//!
//! # Exceptions
//!
//! A failed check calls the runtime to make the exception, and then returns from the method with it
//! pending. Neither a check nor an exit has a stack map, because the compiled frame is never
//! resumed. After a safepoint, the code tests for a pending exception and unwinds, unless the
//! safepoint `catches`; then a `Pending` node takes the exception.

use super::emit::{Emitter, register};
use crate::abi::{Position, offset};
use crate::code::{Action, Location, Positions, Service, Site};
use crate::ir::{Op, OriginId, ValueId, Work};
use crate::planted;
use crate::x64::{Label, RDX, asm};
use jitfuzz_classfile::Bci;
use smallvec::{SmallVec, smallvec};

pub(super) struct SlowPath {
    start: Label,
    site: Site,
    operands: SmallVec<[Location; 2]>,
    /// The label that it goes back to, and whether it also does so when the service has thrown.
    /// With `None` it never goes back.
    resume: Option<(Label, bool)>,
}

fn site(positions: Positions, action: Action) -> Site {
    Site {
        return_offset: 0,
        positions,
        references: SmallVec::new(),
        action,
    }
}

impl Emitter<'_> {
    /// Stores the outgoing arguments.
    pub(super) fn pass(&mut self, operands: &[Location]) {
        for (at, &operand) in (0..).step_by(8).zip(operands) {
            match operand {
                Location::Register(from) => asm!(self.a; mov [rsp + at], Rq(from)),
                _ => {
                    self.copy(Location::Register(RDX), operand);
                    asm!(self.a; mov [rsp + at], rdx);
                }
            }
        }
    }

    /// Describes the call that was just emitted.
    fn place(&mut self, site: Site) {
        self.sites.push(Site {
            return_offset: self.a.offset(),
            ..site
        });
    }

    fn call_runtime(&mut self, site: Site, operands: &[Location]) {
        self.pass(operands);
        asm!(self.a; call QWORD [r15 + offset::RUNTIME]);
        self.place(site);
    }

    /// Calls a service that neither throws nor collects, so that nothing asks where it was called
    /// from.
    pub(super) fn call_leaf(&mut self, service: Service, operands: &[Location]) {
        let start = Position {
            method: self.task.method,
            bci: Bci(0),
        };
        self.call_runtime(site(smallvec![start], Action::Service(service)), operands);
    }

    fn slow_path(
        &mut self,
        site: Site,
        operands: &[Location],
        resume: Option<(Label, bool)>,
    ) -> Label {
        let start = self.a.label();
        self.slow_paths.push(SlowPath {
            start,
            site,
            operands: operands.into(),
            resume,
        });
        start
    }

    /// The label to jump to so that the frame leaves. `values` has the places of what the state
    /// needs.
    fn exit(&mut self, node: ValueId, values: &[Location]) -> Label {
        let mut values = values.iter().map(|&value| {
            if planted!(self.g.plant, ExitHighFloatRegisters)
                && let Location::FloatRegister(number) = value
            {
                return Location::FloatRegister(number % 8);
            }
            value
        });
        let exit = self.g.exit(node, |_| {
            values
                .next()
                .expect("selection has listed each value of the state")
        });
        let positions = exit
            .shape
            .frames
            .iter()
            .rev()
            .map(|frame| frame.position)
            .collect();
        self.slow_path(site(positions, Action::Exit(Box::new(exit))), &[], None)
    }

    pub(super) fn runtime(&mut self, node: ValueId, inputs: &[Location], result: Location) {
        let g = self.g;
        match g[node].op {
            Op::Runtime {
                work,
                origin,
                catches,
            } => self.safepoint(node, work, origin, catches, inputs),
            Op::Pending => {
                asm!(self.a; mov Rq(register(result)), [r15 + offset::EXCEPTION]; mov QWORD [r15 + offset::EXCEPTION], 0);
            }
            Op::Poll(_) => {
                let exit = self.exit(node, inputs);
                asm!(self.a; sub QWORD [r15 + offset::EXIT_COUNTDOWN], 1; js =>exit);
            }
            op => {
                let failed = match op {
                    Op::Check(service, origin) => self.slow_path(
                        site(g[origin].clone(), Action::Service(service)),
                        &inputs[2..],
                        None,
                    ),
                    _ => self.exit(node, &inputs[2..]),
                };
                let flags = self.test(g.arg(node, 1), inputs);
                self.jump_unless(flags, failed);
            }
        }
    }

    /// Leaves the result in `rax`.
    fn safepoint(
        &mut self,
        node: ValueId,
        work: Work,
        origin: OriginId,
        catches: bool,
        operands: &[Location],
    ) {
        let action = match work {
            Work::Call(_) => Action::Invoke,
            Work::New { class, .. } => Action::Service(Service::Allocate(class)),
            Work::NewArray { class, .. } => Action::Service(Service::AllocateArray(class)),
            Work::Service(service) => Action::Service(service),
        };
        let mut site = Site {
            references: self.homes.maps[&node].clone(),
            ..site(self.g[origin].clone(), action)
        };
        if planted!(self.g.plant, StackMapMissesSlot) {
            site.references.pop();
        }
        let done = self.a.label();
        match work {
            Work::Call(dispatch) => {
                self.pass(operands);
                self.a.invoke(dispatch);
                self.place(site);
            }
            Work::Service(
                Service::AllocateMultiArray(..) | Service::Throw(_) | Service::ThrowLinkageError,
            ) => {
                self.call_runtime(site, operands);
            }
            _ => {
                let slow = self.slow_path(site, operands, Some((done, catches)));
                self.fast_path(work, operands, slow);
                return asm!(self.a; =>done);
            }
        }
        if !catches {
            asm!(self.a; cmp QWORD [r15 + offset::EXCEPTION], 0; jne =>self.unwind);
        }
    }

    fn fast_path(&mut self, work: Work, operands: &[Location], slow: Label) {
        match work {
            Work::New { class, size } => self.a.allocate(class, size, slow),
            Work::NewArray { class, element } => {
                self.a
                    .allocate_array(class, element, register(operands[0]), slow)
            }
            Work::Service(Service::Initialize(class)) => {
                asm!(self.a; cmp BYTE [r15 + offset::class(class) + offset::READY], 0; je =>slow);
            }
            Work::Service(Service::MakeConstant(slot)) => {
                asm!(self.a; mov rax, [r15 + offset::static_slot(slot)]; test rax, rax; jz =>slow);
            }
            _ => unreachable!("{work:?} has no fast path"),
        }
    }

    pub(super) fn emit_slow_paths(&mut self) {
        for SlowPath {
            start,
            site,
            operands,
            resume,
        } in std::mem::take(&mut self.slow_paths)
        {
            asm!(self.a; =>start);
            if let Action::Exit(_) = site.action {
                asm!(self.a; call QWORD [r15 + offset::DEOPTIMIZE]);
                self.place(site);
                continue;
            }
            self.call_runtime(site, &operands);
            match resume {
                Some((done, true)) => asm!(self.a; jmp =>done),
                Some((done, false)) => {
                    asm!(self.a; cmp QWORD [r15 + offset::EXCEPTION], 0; je =>done; leave; ret)
                }
                None => asm!(self.a; leave; ret),
            }
        }
        asm!(self.a; =>self.unwind; leave; ret);
    }
}
