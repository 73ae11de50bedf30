//! Raw access to objects.
//!
//! What must hold: an [`Object`] is the address of a live object, which stays true only until the next allocation; and
//! each access fits its class. Verification guarantees that for bytecode. Array indexes are checked here.

use jitfuzz_jit::Storage;
use jitfuzz_jit::abi::{ClassId, Context, StaticSlot, object};
use std::num::NonZeroU64;

const IDENTITY_HASH: u32 = 8;

/// A reference that is not null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Object(NonZeroU64);

/// A type for which any bits are a value.
pub trait Plain: Copy {}

impl Plain for u8 {}
impl Plain for i8 {}
impl Plain for u16 {}
impl Plain for i16 {}
impl Plain for u32 {}
impl Plain for i32 {}
impl Plain for u64 {}

impl Object {
    /// The object that a reference names, unless it is null.
    #[inline(always)]
    pub fn at(reference: u64) -> Option<Self> {
        NonZeroU64::new(reference).map(Self)
    }

    /// Takes `size` zeroed bytes from the top of the heap, if they are ready.
    #[inline(always)]
    pub fn bump(context: &mut Context, class: ClassId, size: u64, length: u32) -> Option<Self> {
        let end = context.heap_top + size;
        let new = Self::at(context.heap_top).filter(|_| end <= context.heap_limit)?;
        context.heap_top = end;
        new.set(object::CLASS as u32, class.0);
        new.set(object::LENGTH as u32, length);
        Some(new)
    }

    /// A static's word, to be accessed as the field at offset 0.
    #[inline(always)]
    pub fn of_static(context: &mut Context, slot: StaticSlot) -> Self {
        let address = std::ptr::from_mut(&mut context.statics[slot.index()]).expose_provenance();
        Self::at(address as u64).expect("a reference is not null")
    }

    #[inline(always)]
    pub fn reference(self) -> u64 {
        self.0.get()
    }

    #[inline(always)]
    fn pointer<T>(self, offset: usize) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.0.get() as usize + offset)
    }

    #[inline(always)]
    pub fn get<T: Plain>(self, offset: u32) -> T {
        // SAFETY: the object has an aligned field there (see above).
        unsafe { *self.pointer(offset as usize) }
    }

    #[inline(always)]
    pub fn set<T: Plain>(self, offset: u32, value: T) {
        // SAFETY: as in `get`.
        unsafe { *self.pointer(offset as usize) = value }
    }

    /// Stores the low bits of a value.
    pub fn set_bits(self, offset: u32, storage: Storage, bits: u64) {
        match storage.size() {
            1 => self.set(offset, bits as u8),
            2 => self.set(offset, bits as u16),
            4 => self.set(offset, bits as u32),
            _ => self.set(offset, bits),
        }
    }

    #[inline(always)]
    pub fn class(self) -> ClassId {
        ClassId(self.get(object::CLASS as u32))
    }

    /// An array's length. It is 0 for any other object.
    #[inline(always)]
    pub fn length(self) -> u32 {
        self.get(object::LENGTH as u32)
    }

    #[inline(always)]
    pub fn monitor(self) -> u32 {
        self.get(object::MONITOR as u32)
    }

    /// Counts the monitor up or down, unchecked.
    #[inline(always)]
    pub fn add_to_monitor(self, change: i32) {
        self.set(
            object::MONITOR as u32,
            self.monitor().wrapping_add_signed(change),
        );
    }

    /// Its identity hash, which `draw` supplies the first time. That must not be 0.
    pub fn identity_hash(self, draw: impl FnOnce() -> u32) -> u32 {
        if self.get::<u32>(IDENTITY_HASH) == 0 {
            self.set(IDENTITY_HASH, draw());
        }
        self.get(IDENTITY_HASH)
    }

    /// An array's element, unless the index is out of bounds.
    #[inline(always)]
    pub fn element<T: Plain>(self, index: i32) -> Option<T> {
        self.elements().get(index as u32 as usize).copied()
    }

    /// Stores an array's element, unless the index is out of bounds.
    #[inline(always)]
    pub fn set_element<T: Plain>(self, index: i32, value: T) -> Option<()> {
        // SAFETY: the element is within the array.
        ((index as u32) < self.length())
            .then(|| unsafe { *self.data::<T>().add(index as u32 as usize) = value })
    }

    /// An array's elements. The borrow must end before anything allocates or stores to the array.
    #[inline(always)]
    pub fn elements<T: Plain>(&self) -> &[T] {
        // SAFETY: the array holds this many `T`s.
        unsafe { std::slice::from_raw_parts(self.data(), self.length() as usize) }
    }

    /// Fills an array that has just the length of `values`.
    pub fn fill<T: Plain>(self, values: &[T]) {
        assert_eq!(values.len(), self.length() as usize);
        // SAFETY: the array holds this many `T`s.
        unsafe { self.data::<T>().copy_from(values.as_ptr(), values.len()) }
    }

    /// Copies bytes of fields or elements, counted from the first. The two ranges may overlap.
    pub fn copy_data(self, from: usize, target: Object, to: usize, bytes: usize) {
        // SAFETY: callers keep both ranges within their objects.
        unsafe {
            target
                .data::<u8>()
                .add(to)
                .copy_from(self.data::<u8>().add(from), bytes)
        }
    }

    #[inline(always)]
    fn data<T>(self) -> *mut T {
        self.pointer(object::DATA as usize)
    }
}
