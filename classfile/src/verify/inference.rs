//! Verification by type inference (JVMS 4.10.2): a forward data-flow analysis, for code without a
//! stack map.
//!
//! A [`State`] is stored only at the method's entry and at *leaders*: jump targets, handlers, and
//! each `jsr` and `ret`. A worklist holds the places whose state has changed. The verifier takes
//! one, applies instructions up to the next leader or the end of the path, and merges its state
//! into that of every successor on the way, handlers included.
//!
//! Merging gives each slot a type that both paths fit. Two classes merge to their nearest common
//! superclass. A local with incompatible types, such as `int` and `float`, becomes `Top`, which is
//! an error only if it is loaded later. Stacks with incompatible types or different depths are an
//! error at once.
//!
//! A merge only ever makes a type more general, and that can happen only a finite number of times,
//! so the worklist empties. By then every reachable instruction has been checked against a state
//! that covers all paths to it. Unreachable code is never looked at.
//!
//! # Subroutines
//!
//! A subroutine is analysed once for all its callers, so their locals are merged at its entry. If
//! one caller has an `int` in local 1 and another a `float`, the subroutine sees `Top` there, yet
//! each caller may use its own value after the return.
//!
//! To allow that, each state lists the subroutines that it is inside, with the locals read or
//! written since each was entered. At a `ret`, the state after each `jsr` takes those locals from
//! the subroutine, and all others from the state stored at that `jsr`. This is sound because a
//! local that no path through the subroutine touches still holds the caller's value. When the state
//! at a `jsr` changes, its `ret` goes back on the worklist.

use std::collections::BTreeSet;

use super::frame::TypeFrame;
use super::operands::{Listing, locals_used};
use super::types::Type;
use super::{Checked, STORAGE_COST, UnplacedError, Verifier, ensure};
use crate::{Bci, Instruction, Opcode, Operand};

#[derive(Clone)]
struct Subroutine {
    entry: Bci,
    used: BTreeSet<usize>,
}

#[derive(Clone)]
struct State {
    frame: TypeFrame,
    /// Outermost first.
    subroutines: Vec<Subroutine>,
}

impl State {
    fn slots(&self) -> usize {
        1 + self.frame.slots()
            + self
                .subroutines
                .iter()
                .map(|subroutine| 4 + subroutine.used.len())
                .sum::<usize>()
    }

    fn mark_used(&mut self, local: usize) {
        for subroutine in &mut self.subroutines {
            subroutine.used.insert(local);
        }
    }

    /// An unconstructed object passes neither into nor out of a subroutine.
    fn forget_new_objects(&mut self) {
        self.frame.replace(|slot| {
            if matches!(slot, Type::Uninitialized(_)) {
                Type::Top
            } else {
                slot
            }
        });
    }
}

/// What is known at one instruction.
#[derive(Clone, Default)]
struct Point {
    /// Whether a state is kept here: where paths join, and at each `jsr` and `ret`.
    is_leader: bool,
    state: Option<Box<State>>,
    /// For a `jsr`, the position of the one `ret` that returns to it.
    returned_by: Option<usize>,
}

struct Flow<'l> {
    listing: &'l Listing,
    caught: &'l [Type],
    points: Vec<Point>,
    /// The positions of the leaders whose state changed.
    pending: BTreeSet<usize>,
}

fn is_jsr(instruction: &Instruction) -> bool {
    matches!(instruction.opcode, Opcode::Jsr | Opcode::JsrW)
}

impl Verifier<'_, '_> {
    /// Gives, by position, the frame at each reachable place where paths join or a subroutine returns.
    pub(super) fn infer_types(
        &mut self,
        listing: &Listing,
        entry: TypeFrame,
        caught: &[Type],
    ) -> Checked<Vec<Option<TypeFrame>>> {
        let mut points = vec![Point::default(); listing.instructions.len()];
        let handlers = self.code.handlers.iter().map(|handler| handler.target);
        ensure!(
            handlers.clone().all(|target| target != Bci(0)),
            "a handler starts at the method's entry"
        );
        let linked = listing
            .instructions
            .iter()
            .filter(|it| is_jsr(it) || it.opcode == Opcode::Ret)
            .map(|it| it.bci);
        let leaders = listing
            .instructions
            .iter()
            .flat_map(Instruction::targets)
            .chain(handlers)
            .chain(linked);
        for position in leaders.filter_map(|bci| listing.position(bci)) {
            points[position].is_leader = true;
        }

        let mut flow = Flow {
            listing,
            caught,
            points,
            pending: BTreeSet::new(),
        };
        self.join(
            &mut flow,
            Bci(0),
            &State {
                frame: entry,
                subroutines: Vec::new(),
            },
            None,
        )?;
        // Sweeping forwards settles a loop's body before its header is visited again.
        let mut cursor = 0;
        while let Some(&position) = flow.pending.range(cursor..).next().or(flow.pending.first()) {
            flow.pending.remove(&position);
            self.run_block(&mut flow, position)?;
            cursor = position + 1;
        }
        Ok(flow
            .points
            .into_iter()
            .map(|point| point.state.map(|state| state.frame))
            .collect())
    }

    fn run_block(&mut self, flow: &mut Flow<'_>, start: usize) -> Checked {
        let listing = flow.listing;
        let mut state = State::clone(
            flow.points[start]
                .state
                .as_ref()
                .expect("a pending point has a state"),
        );
        let mut locals_changed = true;
        for (position, instruction) in listing.instructions.iter().enumerate().skip(start) {
            if position > start && flow.points[position].is_leader {
                return self.join(flow, instruction.bci, &state, None);
            }
            self.at = instruction.bci;
            self.join_handlers(flow, &state, locals_changed)?;
            let before = self
                .is_construction(instruction)
                .then(|| state.frame.locals.clone());
            self.step(&mut state.frame, instruction, listing)?;
            let used = locals_used(instruction);
            if let Some((first, slots)) = used {
                for local in first..first + slots {
                    state.mark_used(local);
                }
            }
            locals_changed = used.is_some();
            if let Some(before) = before {
                for (local, &old) in before.iter().enumerate() {
                    if old != state.frame.slot(local) {
                        state.mark_used(local);
                    }
                }
                // A constructor may throw before or after it has done its work, and a handler must take both.
                self.join_handlers(flow, &state, true)?;
            }
            match instruction.operand {
                Operand::Target(entry) if is_jsr(instruction) => {
                    return self.enter(flow, position, entry, state);
                }
                Operand::Local(local) if instruction.opcode == Opcode::Ret => {
                    return self.ret(flow, position, local, state);
                }
                _ => {
                    for target in instruction.targets() {
                        self.join(flow, target, &state, None)?;
                    }
                }
            }
            if !instruction.opcode.falls_through() {
                return Ok(());
            }
        }
        Err(UnplacedError::rejected(
            "control falls off the end of the code",
        ))
    }

    fn join_handlers(
        &mut self,
        flow: &mut Flow<'_>,
        state: &State,
        locals_changed: bool,
    ) -> Checked {
        self.charge(1 + state.subroutines.len())?;
        self.each_handler(locals_changed, |this, row| {
            this.join(
                flow,
                this.code.handlers[row].target,
                state,
                Some(flow.caught[row]),
            )
        })
    }

    fn enter(&mut self, flow: &mut Flow<'_>, jsr: usize, entry: Bci, mut state: State) -> Checked {
        ensure!(
            state.subroutines.iter().all(|open| open.entry != entry),
            "the subroutine at {entry} calls itself"
        );
        state.subroutines.push(Subroutine {
            entry,
            used: BTreeSet::new(),
        });
        state.forget_new_objects();
        // The state after the return includes this caller's locals, so the `ret` must run again.
        flow.pending.extend(flow.points[jsr].returned_by);
        self.join(flow, entry, &state, None)
    }

    fn ret(
        &mut self,
        flow: &mut Flow<'_>,
        position: usize,
        local: u16,
        mut state: State,
    ) -> Checked {
        let Type::ReturnAddress(entry) = state.frame.load(local) else {
            return Err(UnplacedError::rejected(format_args!(
                "local {local} holds no return address"
            )));
        };
        let Some(depth) = state
            .subroutines
            .iter()
            .rposition(|open| open.entry == entry)
        else {
            return Err(UnplacedError::rejected(format_args!(
                "ret is outside the subroutine at {entry}"
            )));
        };
        state.forget_new_objects();
        let used = std::mem::take(&mut state.subroutines[depth].used);
        state.subroutines.truncate(depth);
        let inner = state.frame.clone();
        let listing = flow.listing;
        self.charge(listing.instructions.len())?;
        for (jsr, call) in listing.instructions.iter().enumerate() {
            if !is_jsr(call) || call.operand != Operand::Target(entry) {
                continue;
            }
            ensure!(
                listing.at(call.next()).is_some(),
                "control falls off the end of the code"
            );
            let point = &mut flow.points[jsr];
            ensure!(
                *point.returned_by.get_or_insert(position) == position,
                "two rets return to the jsr at {}",
                call.bci
            );
            let Some(caller) = &point.state else { continue };
            let pick = |local| {
                if used.contains(&local) {
                    inner.slot(local)
                } else {
                    caller.frame.slot(local)
                }
            };
            state.frame.locals = (0..inner.locals.len().max(caller.frame.locals.len()))
                .map(pick)
                .collect();
            // A long or a double is unusable if the subroutine touched only one of its slots.
            for (local, slot) in state.frame.locals.iter_mut().enumerate() {
                if slot.is_wide() && used.contains(&local) != used.contains(&(local + 1)) {
                    *slot = Type::Top;
                }
            }
            self.join(flow, call.next(), &state, None)?;
        }
        Ok(())
    }

    /// Merges a state into the one at `target`. On an edge to a handler, the stack is just the exception.
    fn join(
        &mut self,
        flow: &mut Flow<'_>,
        target: Bci,
        state: &State,
        exception: Option<Type>,
    ) -> Checked {
        let position = flow
            .listing
            .position(target)
            .expect("targets were checked to be instructions");
        let stack = if exception.is_some() {
            exception.as_slice()
        } else {
            &state.frame.stack
        };
        let Some(known) = &mut flow.points[position].state else {
            self.charge(STORAGE_COST * state.slots())?;
            let mut first = Box::new(state.clone());
            first.frame.stack = stack.into();
            flow.points[position].state = Some(first);
            flow.pending.insert(position);
            return Ok(());
        };
        self.charge(state.slots() + known.slots())?;
        ensure!(
            stack.len() == known.frame.stack.len(),
            "paths reach {target} with stacks of different depths"
        );
        let mut changed = state.frame.unconstructed && !known.frame.unconstructed;
        known.frame.unconstructed |= state.frame.unconstructed;
        for &field in &state.frame.unset {
            changed |= known.frame.unset.insert(field);
        }
        for (old, &new) in known.frame.stack.iter_mut().zip(stack) {
            let merged = self.classes.merge(*old, new)?;
            ensure!(
                merged != Type::Top || *old == new,
                "paths reach {target} with different types on the stack"
            );
            changed |= std::mem::replace(old, merged) != merged;
        }
        for (local, old) in known.frame.locals.iter_mut().enumerate() {
            let new = state.frame.slot(local);
            if *old != new {
                let merged = self.classes.merge(*old, new)?;
                changed |= std::mem::replace(old, merged) != merged;
            }
        }
        changed |= merge_subroutines(&mut known.subroutines, &state.subroutines);
        if changed {
            flow.pending.insert(position);
        }
        Ok(())
    }
}

/// Keeps the subroutines that both paths are inside, with the locals that either used. Returns
/// whether `known` changed.
fn merge_subroutines(known: &mut Vec<Subroutine>, mut incoming: &[Subroutine]) -> bool {
    let mut changed = false;
    known.retain_mut(|ours| {
        let Some(index) = incoming
            .iter()
            .position(|theirs| theirs.entry == ours.entry)
        else {
            changed = true;
            return false;
        };
        for &local in &incoming[index].used {
            changed |= ours.used.insert(local);
        }
        incoming = &incoming[index + 1..];
        true
    });
    changed
}
