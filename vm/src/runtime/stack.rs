//! The interpreters' stack.
//!
//! ```text
//! | locals | lock | operands ... arguments |
//!                              | locals    | lock | operands |  <- top
//! ```
//!
//! A call's arguments become the callee's first locals where they lie.
//!
//! The collector needs no map of these frames, because a slot's value shows whether it is a reference. A reference is an
//! address, and no object lies below 4 GiB. Every other value has 32 bits: a `long` or `double` is split over its two
//! slots, the low half first. This works as long as no slot below `top` is left over from an earlier frame, so opening a
//! frame zeroes its other locals.

use crate::heap::LOWEST_ADDRESS;
use crate::metadata::{Handle, Method, Site};
use jitfuzz_classfile::{Bci, Kind};
use memmap2::{MmapMut, MmapOptions};
use std::io;

/// Calls overflow the stack at this many frames or slots.
const MAX_FRAMES: usize = 1 << 15;
const MAX_SLOTS: usize = 1 << 20;
/// The size of the mapping. A deoptimization cannot throw, so the frames that it rebuilds may lie past `MAX_SLOTS`.
const RESERVED_SLOTS: usize = 1 << 24;

pub struct Stack {
    _mapping: MmapMut,
    bottom: *mut u64,
    /// The first free slot.
    pub top: usize,
    pub frames: Vec<InterpreterFrame>,
}

/// A call of an interpreted or native method.
#[derive(Clone, Copy)]
pub struct InterpreterFrame {
    pub method: Handle<Method>,
    /// The slot of its first local.
    pub base: u32,
    /// The instruction that it is in, or starts next.
    pub bci: Bci,
    /// Whether a deoptimization made it.
    pub rebuilt: bool,
}

impl InterpreterFrame {
    pub fn site(self) -> Site {
        Site {
            method: self.method,
            bci: self.bci,
        }
    }

    pub fn local(self, slot: u16) -> usize {
        self.base as usize + usize::from(slot)
    }

    /// The slot of the object that a synchronized method has locked. The operands follow it.
    pub fn lock(self) -> usize {
        (self.base + self.method.local_slots) as usize
    }
}

impl Stack {
    pub fn new() -> io::Result<Self> {
        let mut mapping = MmapOptions::new()
            .len(RESERVED_SLOTS * size_of::<u64>())
            .no_reserve_swap()
            .map_anon()?;
        let bottom = mapping.as_mut_ptr().cast();
        Ok(Self {
            _mapping: mapping,
            bottom,
            top: 0,
            frames: Vec::with_capacity(MAX_FRAMES),
        })
    }

    /// The address of slot 0. Any frame that [`Stack::has_room`] admits is followed by plenty of mapped slots.
    #[inline(always)]
    pub fn bottom(&self) -> *mut u64 {
        self.bottom
    }

    #[inline(always)]
    pub fn slots(&mut self) -> &mut [u64] {
        // SAFETY: the mapping has this many aligned words, and the borrow of `self` keeps out any other view.
        unsafe { std::slice::from_raw_parts_mut(self.bottom, RESERVED_SLOTS) }
    }

    /// Whether a call may open a frame at `base`.
    #[inline(always)]
    pub fn has_room(&self, method: &Method, base: usize) -> bool {
        self.frames.len() < MAX_FRAMES && base + method.frame_slots as usize <= MAX_SLOTS
    }

    /// Whether a frame on top of the stack would lie within the mapping, even if it is past the limit for calls.
    pub fn can_rebuild(&self, method: &Method) -> bool {
        self.top + method.frame_slots as usize <= RESERVED_SLOTS
    }

    /// The innermost frame.
    #[inline(always)]
    pub fn frame(&mut self) -> &mut InterpreterFrame {
        self.frames.last_mut().expect("an interpreter is running")
    }

    /// Opens a frame. The slots from its base to the top become its first locals, and the other locals are zeroed.
    pub fn open(&mut self, frame: InterpreterFrame) {
        let written = self.top;
        let operands = frame.lock() + 1;
        self.slots()[written..operands].fill(0);
        self.top = operands;
        self.frames.push(frame);
    }

    /// Drops the innermost frame with its slots.
    pub fn close(&mut self) {
        self.top = self.frames.pop().expect("a frame is open").base as usize;
    }

    #[inline]
    pub fn read(&mut self, slot: usize, kind: Kind) -> u64 {
        let slots = self.slots();
        if kind.slots() == 2 {
            slots[slot] | slots[slot + 1] << 32
        } else {
            slots[slot]
        }
    }

    /// Stores a value by its bits. Those beyond its kind are ignored.
    #[inline]
    pub fn write(&mut self, slot: usize, kind: Kind, bits: u64) {
        let slots = self.slots();
        slots[slot] = if kind == Kind::Ref {
            bits
        } else {
            bits % LOWEST_ADDRESS
        };
        if kind.slots() == 2 {
            slots[slot + 1] = bits >> 32;
        }
    }

    #[inline]
    pub fn push(&mut self, kind: Kind, bits: u64) {
        self.write(self.top, kind, bits);
        self.top += usize::from(kind.slots());
    }

    #[inline]
    pub fn pop(&mut self, kind: Kind) -> u64 {
        self.top -= usize::from(kind.slots());
        self.read(self.top, kind)
    }

    /// The slot `depth` places below the top one.
    #[inline]
    pub fn peek(&mut self, depth: usize) -> u64 {
        self.read(self.top - 1 - depth, Kind::Ref)
    }

    /// The references that are not null.
    pub fn roots(&mut self) -> impl Iterator<Item = &mut u64> {
        let top = self.top;
        self.slots()[..top]
            .iter_mut()
            .filter(|slot| **slot >= LOWEST_ADDRESS)
    }
}
