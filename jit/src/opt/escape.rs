//! Escape analysis, with scalar replacement and lock removal.
//!
//! The candidates are new instances, and new arrays of a small constant length. A candidate is
//! *confined* if every use of it is the address of a load or a store (at a constant index, for an
//! array) or is part of a frame state. Any other use, on any path, lets it escape. That includes
//! being stored, compared or passed to a block's parameter, so the simplifiers must have removed
//! its null checks first.
//!
//! No other reference can point to a confined object, so its own loads and stores are all that
//! touch its fields. Each field therefore becomes an SSA [`Variable`], which is zero at the
//! allocation:
//!
//! ```text
//! box = new Box
//! if (c) box.x = n       =>    x = c ? n : 0       (a block parameter)
//! guard ... box                guard ... virtual Box [x]
//! return box.x                 return x
//! ```
//!
//! The pass finds the confined objects, records every assignment to their fields, replaces their
//! uses, and at last removes the allocations. The assignments come first because a load in a loop
//! may see a store that comes after it.
//!
//! What must be preserved:
//!
//! - If a guard fails, the interpreter needs a real object. So each frame state gets a `Virtual`
//!   snapshot of the fields as they are at that point, from which deoptimization rebuilds it. All
//!   mentions of an object in one state share a snapshot, so that it is rebuilt once.
//! - The VM has one thread, so locking only counts up a field. That count is replaced like any
//!   other field, which removes the locks, and a rebuilt object is locked as often as it should be.
//! - A store to a `byte`, `char` or `short` field cuts its value, so the variable gets the narrowed
//!   value.
//!
//! An object that is stored in another one escapes in this run. If the holder is removed, the next
//! run may remove it too.

use super::alias::Place;
use crate::Pass;
use crate::abi::object;
use crate::code::ObjectShape;
use crate::decision::words;
use crate::ir::{Cell, Graph, ObjectId, Op, Type, ValueId, Variable, Work};
use crate::linker::Storage;
use crate::pass_context::PassContext;
use crate::planted;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The longest array that is removed.
const MAX_LENGTH: i64 = 16;

/// An allocation for which no use has been seen yet that lets it escape.
struct Candidate {
    allocation: ValueId,
    /// It lists only the fields that the code uses.
    shape: ObjectShape,
    /// In bytes.
    size: u32,
    /// What it holds, if it is an array.
    element: Option<Storage>,
}

/// An object that is being removed.
struct Removed {
    shape: ObjectId,
    /// In the order of the shape.
    fields: Vec<Variable>,
}

pub(super) fn run(g: &mut Graph, cx: &mut PassContext<'_>) {
    let mut removed = FxHashMap::default();
    // By safepoint: the object that it allocates.
    let mut allocations = FxHashMap::default();
    for (object, candidate) in confined_objects(g, cx) {
        let shape = candidate.shape;
        if (monitor(&shape).is_none() || cx.fire(Pass::Locks)) && cx.fire(Pass::Escape) {
            note_shape(cx, &shape);
            let fields = shape
                .fields
                .iter()
                .map(|field| Variable::new(field.1.into()))
                .collect();
            removed.insert(
                object,
                Removed {
                    shape: ObjectId::of(g, shape),
                    fields,
                },
            );
            allocations.insert(candidate.allocation, object);
        }
    }
    if removed.is_empty() {
        return;
    }
    record_assignments(g, &mut removed);
    replace_uses(g, &mut removed);
    // The allocations go last. One that is gone throws nothing, so its `Pending` is null.
    g.edit(|g, node| {
        if g[node].op == Op::Pending && allocations.contains_key(&g[node].args[0]) {
            let null = g.constant(Type::Ref, 0);
            g.replace(node, null);
        } else if let Some(&object) = allocations.get(&node) {
            g.remove(object);
            g.remove(node);
        }
    });
}

fn note_shape(cx: &mut PassContext<'_>, shape: &ObjectShape) {
    let kind = if shape.length.is_some() {
        "array"
    } else {
        "object"
    };
    let locked = words::flag(monitor(shape).is_some(), "locked");
    let fields = words::count(shape.fields.len());
    cx.note(Pass::Escape, "removes", &[kind, fields, locked]);
    for &(_, storage) in &shape.fields {
        cx.note(
            Pass::Escape,
            "field",
            &[kind, words::storage(storage), fields],
        );
    }
}

/// Which field is the monitor count, if the object is ever locked.
fn monitor(shape: &ObjectShape) -> Option<usize> {
    shape
        .fields
        .iter()
        .position(|&(offset, storage)| Cell::Field(offset, storage) == Cell::MONITOR)
}

/// The offset and storage that an access uses, if it is a constant one.
fn field(g: &Graph, place: &Place) -> Option<(u32, Storage)> {
    match place.cell {
        Cell::Field(offset, storage) => Some((offset, storage)),
        Cell::Element(storage) => {
            let index = g
                .integer(place.address()[1])
                .filter(|index| (0..MAX_LENGTH).contains(index))?;
            Some((
                object::DATA as u32 + index as u32 * u32::from(storage.size()),
                storage,
            ))
        }
        Cell::Static(..) | Cell::Epoch(_) => None,
    }
}

impl Candidate {
    fn of(g: &Graph, object: ValueId) -> Option<Self> {
        let (allocation, work) = g.producer(object)?;
        let (class, size, length, element) = match work {
            Work::New { class, size } => (class, size, None, None),
            Work::NewArray { class, element } => {
                let length = g
                    .integer(g.arg(allocation, 1))
                    .filter(|length| (0..=MAX_LENGTH).contains(length))?;
                let size = object::DATA as u32 + length as u32 * u32::from(element.size());
                (class, size, Some(length as i32), Some(element))
            }
            _ => return None,
        };
        Some(Self {
            allocation,
            shape: ObjectShape {
                class,
                length,
                fields: Vec::new(),
            },
            size,
            element,
        })
    }

    /// Adds an accessed field to the shape. Returns false if the index is not a small constant, or
    /// if the access does not fit the object, as can happen behind a check that always fails.
    fn accept(&mut self, g: &Graph, place: &Place) -> bool {
        let Some((offset, storage)) = field(g, place) else {
            return false;
        };
        let end = |offset: u32, storage: Storage| offset + u32::from(storage.size());
        let of_its_kind = match place.cell {
            Cell::MONITOR => true,
            Cell::Element(element) => self.element == Some(element),
            _ => self.element.is_none(),
        };
        if !self.shape.fields.contains(&(offset, storage)) {
            let apart = self
                .shape
                .fields
                .iter()
                .all(|&(at, other)| end(at, other) <= offset || end(offset, storage) <= at);
            if !apart || end(offset, storage) > self.size {
                return false;
            }
            self.shape.fields.push((offset, storage));
        }
        of_its_kind
    }
}

/// The allocations that do not escape, by the value of the object.
fn confined_objects(g: &Graph, cx: &mut PassContext<'_>) -> BTreeMap<ValueId, Candidate> {
    let mut candidates = BTreeMap::new();
    for node in g.block_ids().flat_map(|block| g.nodes_of(block)) {
        if let Some(candidate) = Candidate::of(g, node) {
            candidates.insert(node, candidate);
        } else if let Some((_, Work::NewArray { .. })) = g.producer(node) {
            cx.refuse(Pass::Escape, "length");
        }
        for (index, arg) in g[node].args.iter().enumerate() {
            let Some(candidate) = candidates.get_mut(arg) else {
                continue;
            };
            let is_confined = match Place::of(g, node) {
                // Argument 1 is the object that is accessed. Any other is a value that is stored.
                Some(place) => {
                    index == 1 && !place.address().is_empty() && candidate.accept(g, &place)
                }
                None => matches!(g[node].op, Op::Virtual(_)) || g[node].op.state().is_some(),
            };
            if let Some((state, _)) = g[node].op.state() {
                let frames = words::count(g[state].frames.len());
                let locked = words::flag(monitor(&candidate.shape).is_some(), "locked");
                cx.note(
                    Pass::Escape,
                    "in-frame-state",
                    &[words::operation(g[node].op), frames, locked],
                );
            }
            if !is_confined {
                let kind = if candidate.element.is_some() {
                    "array"
                } else {
                    "object"
                };
                let user = words::operation(g[node].op);
                let is_access =
                    index == 1 && Place::of(g, node).is_some_and(|it| !it.address().is_empty());
                let reason = if is_access {
                    "unknown-index"
                } else {
                    "escapes"
                };
                cx.note(Pass::Escape, "refused", &[reason, kind, user]);
                candidates.remove(arg);
            }
        }
    }
    candidates
}

/// The removed object that a load or a store goes to, and the index of the field.
fn accessed(
    g: &Graph,
    removed: &FxHashMap<ValueId, Removed>,
    node: ValueId,
) -> Option<(ValueId, usize)> {
    let place = Place::of(g, node)?;
    let object = *place.address().first()?;
    let fields = &g[removed.get(&object)?.shape].fields;
    Some((
        object,
        fields.iter().position(|&it| Some(it) == field(g, &place))?,
    ))
}

fn zeros(g: &mut Graph, shape: ObjectId) -> Vec<ValueId> {
    g[shape]
        .fields
        .clone()
        .into_iter()
        .map(|field| g.constant(field.1.into(), 0))
        .collect()
}

/// Tells each field's variable what it holds at the end of each block that assigns it.
fn record_assignments(g: &mut Graph, removed: &mut FxHashMap<ValueId, Removed>) {
    g.edit(|g, node| {
        if let Some(Removed { shape, fields }) = removed.get_mut(&node) {
            for (field, zero) in fields.iter_mut().zip(zeros(g, *shape)) {
                field.assign(g.cursor, zero);
            }
        } else if let (Op::Store(cell), Some((object, index))) =
            (g[node].op, accessed(g, removed, node))
        {
            let last = g[node].args.len() - 1;
            let mut storage = cell.storage();
            if planted!(g.plant, EscapeFieldUnnarrowed) {
                storage = Storage::Int;
            }
            g[node].args[last] = g.narrow(storage, g.arg(node, last));
            removed.get_mut(&object).expect("it was just found").fields[index]
                .assign(g.cursor, g[node].args[last]);
        }
    });
}

/// Removes the stores, replaces the loads by the fields' values, and gives frame states their
/// snapshots.
fn replace_uses(g: &mut Graph, removed: &mut FxHashMap<ValueId, Removed>) {
    for block in g.block_ids() {
        // By object and field: the value at the current node, for those that this block has used.
        let mut assigned: FxHashMap<(ValueId, usize), ValueId> = FxHashMap::default();
        // By object: its snapshot for the next frame state.
        let mut snapshots: FxHashMap<ValueId, ValueId> = FxHashMap::default();
        g.edit_block(block, |g, node| {
            let access = accessed(g, removed, node);
            if let Some(it) = removed.get(&node) {
                for (index, zero) in zeros(g, it.shape).into_iter().enumerate() {
                    assigned.insert((node, index), zero);
                }
                return;
            }
            if let (Op::Store(_), Some(access)) = (g[node].op, access) {
                assigned.insert(access, g.arg(node, g[node].args.len() - 1));
                return g.remove(node);
            }
            let mut read = |g: &mut Graph, object: &mut Removed, key: (ValueId, usize)| {
                *assigned
                    .entry(key)
                    .or_insert_with(|| object.fields[key.1].on_entry(g, block))
            };
            if let Some(access) = access {
                let value = read(
                    g,
                    removed.get_mut(&access.0).expect("it was just found"),
                    access,
                );
                return g.replace(node, value);
            }
            for index in 0..g[node].args.len() {
                let object = g[node].args[index];
                let Some(it) = removed.get_mut(&object) else {
                    continue;
                };
                g[node].args[index] = *snapshots.entry(object).or_insert_with(|| {
                    let mut fields: Vec<ValueId> = (0..it.fields.len())
                        .map(|index| read(g, it, (object, index)))
                        .collect();
                    if planted!(g.plant, EscapeRebuildsUnlocked)
                        && let Some(monitor) = monitor(&g[it.shape])
                    {
                        fields[monitor] = g.int(0);
                    }
                    g.emit(Op::Virtual(it.shape), Type::Ref, &fields)
                });
            }
            if !matches!(g[node].op, Op::Virtual(_)) {
                snapshots.clear();
            }
        });
    }
}
