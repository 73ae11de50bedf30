//! Calls into the runtime with their stack maps, exits, and exception handlers. What is rare goes
//! after the method.
//!
//! Between bytecodes every value is in its frame slot, so one list of the occupied slots (the live
//! variables, the operands and the lock) describes the frame. A stack map is the references in that
//! list. An exit to the interpreter is the whole list, and is a single call that never returns. The
//! interpreter resumes by running the current instruction, so an exit must be made before that
//! instruction pops anything.

use super::Baseline;
use crate::abi::offset;
use crate::code::{Action, Check, Exit, FrameShape, Location, Service, Shape, Site};
use crate::flow::{FlowBlock, FlowBlockId};
use crate::linker::Lock;
use crate::machine::Reason;
use crate::x64::{Label, RCX, asm, slot_offset};
use jitfuzz_classfile::Kind;
use smallvec::smallvec;
use std::sync::Arc;

pub(super) enum SlowPath<'a> {
    /// Passes registers to the runtime, then goes to `failed` if that threw, or else to `done`.
    Service {
        start: Label,
        site: Site,
        arguments: &'static [u8],
        failed: Label,
        done: Option<Label>,
    },
    Exit {
        start: Label,
        site: Site,
    },
    /// Looks for a handler of the pending exception.
    Catch {
        start: Label,
        block: &'a FlowBlock,
    },
    BackEdge {
        start: Label,
        block: FlowBlockId,
    },
    /// Returns without unlocking.
    Leave(Label),
}

impl Baseline<'_> {
    /// The frame slots in use before the current instruction, less the operands that it has popped
    /// so far.
    fn occupied(&self) -> impl Iterator<Item = (u32, Kind)> {
        let variables = self
            .step
            .live
            .iter()
            .map(|variable| (variable as u32, self.body.variables[variable].kind));
        let operands = self
            .stack
            .iter()
            .enumerate()
            .filter_map(|(depth, &kind)| Some((self.operand_slot(depth), kind?)));
        variables
            .chain(operands)
            .chain((self.info.lock != Lock::None).then(|| (self.lock_slot(), Kind::Ref)))
    }

    fn site(&self, action: Action) -> Site {
        let references = self
            .occupied()
            .filter(|&(_, kind)| kind == Kind::Ref)
            .map(|(slot, _)| slot)
            .collect();
        Site {
            return_offset: 0,
            positions: smallvec![self.position()],
            references,
            action,
        }
    }

    fn place(&mut self, site: Site) {
        self.sites.push(Site {
            return_offset: self.a.offset(),
            ..site
        });
    }

    /// Describes the call that was just emitted.
    pub(super) fn record(&mut self, action: Action) {
        self.place(self.site(action));
    }

    pub(super) fn call_service(&mut self, service: Service) {
        asm!(self.a; call QWORD [r15 + offset::RUNTIME]);
        self.record(Action::Service(service));
    }

    pub(super) fn propagate_exception(&mut self) {
        let catch = self.catch();
        asm!(self.a; cmp QWORD [r15 + offset::EXCEPTION], 0; jne =>catch);
    }

    /// The label to jump to for a service, and the label to bind where its result is wanted in
    /// `rax`.
    pub(super) fn slow_service(
        &mut self,
        service: Service,
        arguments: &'static [u8],
        failed: Label,
    ) -> (Label, Label) {
        let (start, done) = (self.a.label(), self.a.label());
        let site = self.site(Action::Service(service));
        self.slow_paths.push(SlowPath::Service {
            start,
            site,
            arguments,
            failed,
            done: Some(done),
        });
        (start, done)
    }

    /// The label to jump to when a check fails, with its operands in these registers.
    pub(super) fn throw(&mut self, check: Check, arguments: &'static [u8]) -> Label {
        let start = self.a.label();
        let failed = self.catch();
        let site = self.site(Action::Service(Service::Throw(check)));
        self.slow_paths.push(SlowPath::Service {
            start,
            site,
            arguments,
            failed,
            done: None,
        });
        start
    }

    /// The label to jump to with an exception pending.
    pub(super) fn catch(&mut self) -> Label {
        if self.block.handlers.is_empty() {
            return self.unwind;
        }
        *self.catch.get_or_insert_with(|| {
            let start = self.a.label();
            self.slow_paths.push(SlowPath::Catch {
                start,
                block: self.block,
            });
            start
        })
    }

    /// The label to jump to so that the interpreter runs the current instruction.
    pub(super) fn exit(&mut self, reason: Reason) -> Label {
        let frame = FrameShape {
            position: self.position(),
            locals: self.body.locals(&self.step.live),
            stack: self.stack.iter().flatten().copied().collect(),
            locked: self.info.lock != Lock::None,
        };
        let locations = self
            .occupied()
            .map(|(slot, _)| Location::Slot(slot))
            .collect();
        let exit = Exit {
            reason,
            shape: Arc::new(Shape {
                frames: vec![frame],
            }),
            objects: Vec::new(),
            locations,
        };
        let start = self.a.label();
        let site = self.site(Action::Exit(Box::new(exit)));
        self.slow_paths.push(SlowPath::Exit { start, site });
        start
    }

    pub(super) fn emit_slow_paths(&mut self) {
        for path in std::mem::take(&mut self.slow_paths) {
            match path {
                SlowPath::Service {
                    start,
                    site,
                    arguments,
                    failed,
                    done,
                } => {
                    asm!(self.a; =>start);
                    for (index, &register) in arguments.iter().enumerate() {
                        asm!(self.a; mov [rsp + 8 * index as i32], Rq(register));
                    }
                    asm!(self.a; call QWORD [r15 + offset::RUNTIME]);
                    self.place(site);
                    if let Some(done) = done {
                        asm!(self.a; cmp QWORD [r15 + offset::EXCEPTION], 0; je =>done);
                    }
                    asm!(self.a; jmp =>failed);
                }
                SlowPath::Exit { start, site } => {
                    asm!(self.a; =>start; call QWORD [r15 + offset::DEOPTIMIZE]);
                    self.place(site);
                }
                SlowPath::Catch { start, block } => self.search_handlers(start, block),
                SlowPath::BackEdge { start, block } => {
                    asm!(self.a; =>start);
                    self.a.charge_fuel(1, self.out_of_fuel);
                    asm!(self.a; jmp =>self.labels[block.index()]);
                }
                SlowPath::Leave(start) => asm!(self.a; =>start; leave; ret),
            }
        }
        asm!(self.a; =>self.unwind);
        self.unlock_and_leave();
        self.a.out_of_fuel(self.out_of_fuel);
    }

    fn search_handlers(&mut self, start: Label, block: &FlowBlock) {
        let operand = slot_offset(self.operand_slot(0));
        asm!(self.a; =>start; mov rcx, [r15 + offset::EXCEPTION]);
        for handler in &block.handlers {
            let (caught, next) = (self.a.label(), self.a.label());
            if !handler.catches_all {
                let Some(class) = self.linker.catch_type(self.task.method, handler.row) else {
                    continue;
                };
                self.a.jump_if_instance(RCX, class, caught);
                asm!(self.a; jmp =>next);
            }
            asm!(self.a; =>caught; mov [rbp + operand], rcx; mov QWORD [r15 + offset::EXCEPTION], 0);
            if self.body.block(handler.block).bci <= block.bci {
                self.a.charge_fuel(1, self.out_of_fuel);
            }
            asm!(self.a; jmp =>self.labels[handler.block.index()]; =>next);
        }
        asm!(self.a; jmp =>self.unwind);
    }
}
