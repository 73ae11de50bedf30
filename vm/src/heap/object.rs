//! Raw access to objects.
//!
//! An [`Object`] is a bare address. It is *live* from its allocation until the next collection, which any service of the
//! runtime may start. After that the address is still inside the heap's mapping, but no longer names the object.
//!
//! So reading the header is always safe, and at worst gives nonsense. Making an `Object`, writing through one, and
//! reading its fields or elements are `unsafe`. For bytecode, verification shows that each access fits the object's
//! class. Array indexes are checked here.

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
    ///
    /// # Safety
    /// `reference` must be 0, or an aligned address in the heap with room for a header after it.
    #[inline(always)]
    pub unsafe fn at(reference: u64) -> Option<Self> {
        NonZeroU64::new(reference).map(Self)
    }

    /// Takes `size` zeroed bytes from the top of the heap, if they are ready.
    ///
    /// # Safety
    /// The context's marks must be those that the heap has set, and `size` must be the size of an object of this class
    /// and length.
    #[inline(always)]
    pub unsafe fn bump(
        context: &mut Context,
        class: ClassId,
        size: u64,
        length: u32,
    ) -> Option<Self> {
        let end = context.heap_top + size;
        if end > context.heap_limit {
            return None;
        }
        // SAFETY: the bytes between the two marks are in the heap and unused, and `size` includes the header.
        unsafe {
            let new = Self::at(context.heap_top)?;
            context.heap_top = end;
            new.set(object::CLASS as u32, class.0);
            new.set(object::LENGTH as u32, length);
            Some(new)
        }
    }

    /// A static's word, which stands in for a live object whose only field is at offset 0.
    ///
    /// # Safety
    /// The result has no header. It may only be used to access that field, while the context exists.
    #[inline(always)]
    pub unsafe fn of_static(context: &mut Context, slot: StaticSlot) -> Self {
        let address = std::ptr::from_mut(&mut context.statics[slot.index()]).expose_provenance();
        Self(NonZeroU64::new(address as u64).expect("a reference is not null"))
    }

    #[inline(always)]
    pub fn reference(self) -> u64 {
        self.0.get()
    }

    #[inline(always)]
    fn pointer<T>(self, offset: usize) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.0.get() as usize + offset)
    }

    /// Reads a field.
    ///
    /// # Safety
    /// The object must have an aligned `T` at `offset`.
    #[inline(always)]
    pub unsafe fn get<T: Plain>(self, offset: u32) -> T {
        // SAFETY: the caller's promise.
        unsafe { *self.pointer(offset as usize) }
    }

    /// Writes a field.
    ///
    /// # Safety
    /// The object must be live and have an aligned `T` at `offset`, and the value must be of the field's type.
    #[inline(always)]
    pub unsafe fn set<T: Plain>(self, offset: u32, value: T) {
        // SAFETY: the caller's promise.
        unsafe { *self.pointer(offset as usize) = value }
    }

    /// Writes the low bits of a value to a field.
    ///
    /// # Safety
    /// As for [`Object::set`], with a field of this storage.
    pub unsafe fn set_bits(self, offset: u32, storage: Storage, bits: u64) {
        // SAFETY: the caller's promise.
        unsafe {
            match storage.size() {
                1 => self.set(offset, bits as u8),
                2 => self.set(offset, bits as u16),
                4 => self.set(offset, bits as u32),
                _ => self.set(offset, bits),
            }
        }
    }

    #[inline(always)]
    pub fn class(self) -> ClassId {
        // SAFETY: the header is in the heap's mapping, even if the object has moved.
        ClassId(unsafe { self.get(object::CLASS as u32) })
    }

    /// An array's length. It is 0 for any other object.
    #[inline(always)]
    pub fn length(self) -> u32 {
        // SAFETY: as in `class`.
        unsafe { self.get(object::LENGTH as u32) }
    }

    /// How many times its monitor is held.
    #[inline(always)]
    pub fn monitor(self) -> u32 {
        // SAFETY: as in `class`.
        unsafe { self.get(object::MONITOR as u32) }
    }

    /// Counts the monitor up or down. The count wraps around.
    ///
    /// # Safety
    /// The object must be live.
    #[inline(always)]
    pub unsafe fn add_to_monitor(self, change: i32) {
        let count = self.monitor().wrapping_add_signed(change);
        // SAFETY: the count is in the header of a live object.
        unsafe { self.set(object::MONITOR as u32, count) };
    }

    /// Its identity hash. The first time, `draw` supplies one, which must not be 0.
    ///
    /// # Safety
    /// The object must be live, and `draw` must not collect.
    pub unsafe fn identity_hash(self, draw: impl FnOnce() -> u32) -> u32 {
        // SAFETY: the hash is in the header of a live object.
        unsafe {
            if self.get::<u32>(IDENTITY_HASH) == 0 {
                self.set(IDENTITY_HASH, draw());
            }
            self.get(IDENTITY_HASH)
        }
    }

    /// An array's element, unless the index is out of bounds.
    ///
    /// # Safety
    /// The object must be a live array whose elements have the size of `T`.
    #[inline(always)]
    pub unsafe fn element<T: Plain>(self, index: i32) -> Option<T> {
        // SAFETY: the caller's promise, and the borrow ends here.
        let elements = unsafe { self.elements() };
        elements.get(index as u32 as usize).copied()
    }

    /// Stores an array's element, unless the index is out of bounds.
    ///
    /// # Safety
    /// As for [`Object::element`], and the value must be of the array's component type.
    #[inline(always)]
    pub unsafe fn set_element<T: Plain>(self, index: i32, value: T) {
        if (index as u32) < self.length() {
            // SAFETY: the element is within the array.
            unsafe { *self.data::<T>().add(index as u32 as usize) = value };
        }
    }

    /// An array's elements.
    ///
    /// # Safety
    /// As for [`Object::element`], and the borrow must end before anything collects or stores to the array.
    #[inline(always)]
    pub unsafe fn elements<T: Plain>(&self) -> &[T] {
        // SAFETY: the array holds this many `T`s.
        unsafe { std::slice::from_raw_parts(self.data(), self.length() as usize) }
    }

    /// Fills an array that has exactly the length of `values`.
    ///
    /// # Safety
    /// As for [`Object::set_element`], for each value.
    pub unsafe fn fill<T: Plain>(self, values: &[T]) {
        assert_eq!(values.len(), self.length() as usize);
        // SAFETY: the array holds this many `T`s.
        unsafe { self.data::<T>().copy_from(values.as_ptr(), values.len()) }
    }

    /// Copies `bytes` bytes of fields or elements to `target`. The offsets count from the first field or element, and
    /// the two ranges may overlap.
    ///
    /// # Safety
    /// Both objects must be live, each range must lie within its object, and the values must be of the types that
    /// `target` holds there.
    pub unsafe fn copy_data(self, from: usize, target: Object, to: usize, bytes: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            let source = self.data::<u8>().add(from);
            target.data::<u8>().add(to).copy_from(source, bytes);
        }
    }

    #[inline(always)]
    fn data<T>(self) -> *mut T {
        self.pointer(object::DATA as usize)
    }
}
