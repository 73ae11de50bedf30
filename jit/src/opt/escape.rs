//! Escape analysis with scalar replacement and lock removal.
//!
//! An object is removed if it is only read, written and named in frame states. Each field, the monitor count among them,
//! becomes an SSA variable, and each frame state gets a snapshot from which deoptimization can rebuild the object.

use super::alias::Place;
use crate::Pass;
use crate::abi::object;
use crate::code::ObjectShape;
use crate::pass_context::PassContext;
use crate::decision::words;
use crate::ir::{Cell, Graph, ObjectId, Op, Type, ValueId, Variable, Work};
use crate::linker::Storage;
use crate::planted;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The longest array that is removed.
const MAX_LENGTH: i64 = 16;

struct Candidate {
    allocation: ValueId,
    /// With the fields that the code uses.
    shape: ObjectShape,
    /// Its size in bytes, and what an array holds.
    size: u32,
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
    let mut allocations = Vec::new();
    for (
        object,
        Candidate {
            allocation, shape, ..
        },
    ) in confined_objects(g, cx)
    {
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
            allocations.push((object, allocation));
        }
    }
    if removed.is_empty() {
        return;
    }
    record_assignments(g, &mut removed);
    replace_uses(g, &mut removed);
    let allocations: FxHashMap<ValueId, ValueId> = allocations
        .into_iter()
        .map(|(object, node)| (node, object))
        .collect();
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
                (
                    class,
                    object::DATA as u32 + length as u32 * u32::from(element.size()),
                    Some(length as i32),
                    Some(element),
                )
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

    /// Notes an access. `None` if it does not fit the object, which only code behind a check that always fails can do.
    fn accept(&mut self, g: &Graph, place: &Place) -> Option<()> {
        let (offset, storage) = field(g, place)?;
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
            (apart && end(offset, storage) <= self.size).then_some(())?;
            self.shape.fields.push((offset, storage));
        }
        of_its_kind.then_some(())
    }
}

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
                Some(place) => {
                    index == 1
                        && !place.address().is_empty()
                        && candidate.accept(g, &place).is_some()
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
            fields
                .iter_mut()
                .zip(zeros(g, *shape))
                .for_each(|(field, zero)| field.assign(g.cursor, zero));
        } else if let (Op::Store(cell), Some((object, index))) =
            (g[node].op, accessed(g, removed, node))
        {
            let last = g[node].args.len() - 1;
            let storage = if planted!(g.plant, EscapeFieldUnnarrowed) {
                Storage::Int
            } else {
                cell.storage()
            };
            g[node].args[last] = g.narrow(storage, g.arg(node, last));
            removed.get_mut(&object).expect("it was just found").fields[index]
                .assign(g.cursor, g[node].args[last]);
        }
    });
}

fn replace_uses(g: &mut Graph, removed: &mut FxHashMap<ValueId, Removed>) {
    for block in g.block_ids() {
        // The fields that this block has assigned so far, and the snapshots that the next frame state shares.
        let mut assigned: FxHashMap<(ValueId, usize), ValueId> = FxHashMap::default();
        let mut snapshots: FxHashMap<ValueId, ValueId> = FxHashMap::default();
        g.edit_block(block, |g, node| {
            let access = accessed(g, removed, node);
            if let Some(it) = removed.get(&node) {
                return assigned.extend(
                    zeros(g, it.shape)
                        .into_iter()
                        .enumerate()
                        .map(|(index, zero)| ((node, index), zero)),
                );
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
                    if let Some(monitor) =
                        monitor(&g[it.shape]).filter(|_| planted!(g.plant, EscapeRebuildsUnlocked))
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
