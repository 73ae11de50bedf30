//! The heap: two semispaces, bump allocation, and when to collect.
//!
//! ```text
//! start          heap_top        heap_limit       trigger
//! | objects      | zeroed        | not yet zeroed | beyond here, collect first
//! ```
//!
//! `heap_top` and `heap_limit` are in the context, so compiled code and the fast interpreter can allocate without a
//! call. When an object does not fit below `heap_limit`, they ask the runtime. It zeroes more memory
//! ([`Heap::extend`]) or, past the trigger, collects ([`Heap::collect`]) and sets a new trigger ([`Heap::admit`]).
//!
//! The stress options only move the trigger closer, and poison the old space after each collection. [`collector`]
//! describes the collection itself.

mod collector;
mod object;
mod space;

pub use collector::Collection;
pub use object::Object;
pub use space::LOWEST_ADDRESS;

use crate::Options;
use crate::metadata::FindClass;
use jitfuzz_jit::abi::Context;
use space::Space;
use std::io;

/// The least that is allocated between ordinary collections.
const LEAST_WINDOW: u64 = 8 << 20;
/// Memory is zeroed in steps that grow with use, up to a size that stays in the first-level cache.
const ZEROING_STEPS: std::ops::RangeInclusive<u64> = 512..=16 << 10;
/// Room past the limit, for making an `OutOfMemoryError` and for the objects of a rebuilt frame.
const OVERDRAFT: u64 = 1 << 20;
/// With poisoning on, each use of a space starts where its last use ended, and wraps around after this many bytes. A
/// stale reference therefore points to poison for many collections, and not just for one.
const ROTATION: u64 = 1 << 20;
/// Fills the old space. Repeated, it is neither a valid class id nor a valid address.
const POISON: u8 = 0xdb;
/// `GC_MOVE_OFTEN` collects at every allocation this many times before it backs off. Collections with and without
/// compiled frames on the stack are counted separately.
const EAGER_COLLECTIONS: u64 = 24;
/// Beyond this many live bytes, `GC_MOVE_OFTEN` lets them grow by half between collections.
const SMALL_LIVE_SET: u64 = 32 << 10;

pub struct Heap {
    active: Space,
    idle: Space,
    trigger: u64,
    limit: u64,
    move_often: bool,
    stress: Option<u64>,
    /// Collections so far in this run, without and with compiled frames on the stack.
    collections: [u64; 2],
}

/// A collection met a reference that an earlier one should have updated.
pub struct StaleReference;

impl Heap {
    /// # Safety
    /// No [`Object`] may be used after the heap has been dropped.
    pub unsafe fn new(limit: u64) -> io::Result<Self> {
        let size = Self::ceiling(limit) + OVERDRAFT + ROTATION;
        let active = Space::reserve(size)?;
        let idle = Space::reserve(size)?;
        Ok(Self {
            trigger: active.start,
            active,
            idle,
            limit,
            move_often: false,
            stress: None,
            collections: [0; 2],
        })
    }

    /// The most bytes of objects, live or not. The margin keeps a nearly full heap from collecting at each step.
    fn ceiling(limit: u64) -> u64 {
        (limit + limit / 8).next_multiple_of(8)
    }

    /// Empties the heap for a run. If the run needs a larger heap, this maps one.
    ///
    /// # Safety
    /// No [`Object`] of an earlier run may be used again.
    pub unsafe fn reset(&mut self, options: &Options, context: &mut Context) -> io::Result<()> {
        let limit = options.max_heap.min(Options::LARGEST_HEAP);
        if Self::ceiling(limit) + OVERDRAFT + ROTATION > self.active.size() {
            // SAFETY: the new heap takes this one's place, so the promise made for this one covers it.
            *self = unsafe { Self::new(limit) }?;
        }
        self.active.start = self.active.base();
        self.idle.start = self.idle.base();
        self.limit = limit;
        self.move_often = options.gc_move_often;
        self.stress = options.gc_stress;
        self.collections = [0; 2];
        context.heap_top = self.active.start;
        context.heap_limit = self.active.start;
        self.schedule(context, 0, false);
        Ok(())
    }

    pub fn collections(&self) -> u64 {
        self.collections.iter().sum()
    }

    /// Whether an object of this size could fit even in an empty heap.
    pub fn could_hold(&self, size: u64) -> bool {
        size <= self.limit
    }

    /// Whether a reference points among the objects.
    pub fn contains(&self, context: &Context, reference: u64) -> bool {
        (self.active.start..context.heap_top).contains(&reference) && reference.is_multiple_of(8)
    }

    /// The objects below `top`, live or not. The walk ends early at a header that miscompiled code has overwritten.
    ///
    /// # Safety
    /// `top` must be the context's `heap_top`.
    pub unsafe fn objects(
        &self,
        top: u64,
        classes: impl FindClass,
    ) -> impl Iterator<Item = Object> {
        let mut next = self.active.start;
        std::iter::from_fn(move || {
            if next >= top {
                return None;
            }
            // SAFETY: the address is among the objects, and is aligned because every size is.
            let object = unsafe { Object::at(next) }?;
            next += classes(object.class())?.layout.size(object.length());
            Some(object)
        })
    }

    /// Readies `size` bytes at the top, unless a collection is due first.
    pub fn extend(&mut self, context: &mut Context, size: u64) -> bool {
        let needed = context.heap_top + size;
        if needed > self.trigger {
            return false;
        }
        let step = (context.heap_top - self.active.start)
            .clamp(*ZEROING_STEPS.start(), *ZEROING_STEPS.end());
        let limit = (needed + step).min(self.trigger).max(context.heap_limit);
        self.active.fill(context.heap_limit..limit, 0);
        context.heap_limit = limit;
        true
    }

    /// Just after a collection, readies `size` bytes at the top if they fit beside what survived.
    pub fn admit(
        &mut self,
        context: &mut Context,
        size: u64,
        overdraw: bool,
        compiled_frames: bool,
    ) -> bool {
        let most = if overdraw {
            Self::ceiling(self.limit) + OVERDRAFT
        } else {
            self.limit
        };
        let fits = context.heap_top - self.active.start + size <= most;
        self.schedule(context, if fits { size } else { 0 }, compiled_frames);
        fits && self.extend(context, size)
    }

    /// Under `GC_MOVE_OFTEN`, makes the next allocation collect. Compiled code then gets its share of eager
    /// collections even if the interpreter has already backed off.
    #[inline]
    pub fn enter_compiled_code(&mut self, context: &mut Context) {
        if self.move_often && self.collections[1] < EAGER_COLLECTIONS {
            self.trigger = context.heap_top;
            context.heap_limit = context.heap_top;
        }
    }

    /// Sets the trigger, counting `size` bytes that are about to be allocated as live.
    fn schedule(&mut self, context: &Context, size: u64, compiled_frames: bool) {
        let live = context.heap_top - self.active.start + size;
        let mut allowance = (3 * live)
            .max(LEAST_WINDOW)
            .min(Self::ceiling(self.limit).saturating_sub(live));
        if self.move_often {
            // With the square, the count of collections grows as the cube root of all that is allocated.
            let late =
                self.collections[usize::from(compiled_frames)].saturating_sub(EAGER_COLLECTIONS);
            let for_size = if live > SMALL_LIVE_SET && late > 0 {
                live / 2
            } else {
                0
            };
            allowance = allowance.min((8 * late * late).max(for_size));
        }
        self.trigger = self.active.start + live + allowance.min(self.stress.unwrap_or(u64::MAX));
    }

    /// Moves the objects that `roots` relocates, and everything that they reach. Returns the new top, which the caller
    /// stores as both marks before it calls [`Heap::admit`].
    ///
    /// # Safety
    /// `top` must be the context's `heap_top`.
    pub unsafe fn collect<C: FindClass>(
        &mut self,
        top: u64,
        compiled_frames: bool,
        classes: C,
        roots: impl FnOnce(&mut Collection<'_, C>),
    ) -> Result<u64, StaleReference> {
        self.collections[usize::from(compiled_frames)] += 1;
        let used = self.active.start..top;
        let start = self.idle.start;
        let mut collection = Collection {
            from: &self.active,
            used: used.clone(),
            to: &mut self.idle,
            top: start,
            classes,
            met_stale: false,
        };
        roots(&mut collection);
        collection.finish();
        let Collection {
            top: new_top,
            met_stale,
            ..
        } = collection;
        if self.move_often || self.stress.is_some() {
            self.active.fill(used, POISON);
            self.active.start = if top - self.active.base() < ROTATION {
                top
            } else {
                self.active.base()
            };
        }
        std::mem::swap(&mut self.active, &mut self.idle);
        if met_stale {
            Err(StaleReference)
        } else {
            Ok(new_top)
        }
    }
}
