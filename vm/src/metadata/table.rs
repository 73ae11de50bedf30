//! Storage for classes and methods that hands out plain pointers.
//!
//! Ids come from two ranges, so that a program's entries can be dropped while the library's stay.
//!
//! A [`Handle`] has no lifetime, since classes and methods refer to each other in cycles. Using one is safe, and the
//! duty lies with whoever frees the entries: [`Table::drop_program`] is `unsafe`, and so is [`Table::new`], which stands
//! for the table's `Drop`.

use std::ops::Deref;
use std::ptr::NonNull;

/// Whose lifetime an entry shares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// It lasts as long as the VM.
    Library,
    /// It lasts until the next class path is loaded.
    Program,
}

/// A shared reference to an entry of a [`Table`]. It is equal by identity.
pub struct Handle<T>(NonNull<T>);

impl<T> Clone for Handle<T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Deref for Handle<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: entries never move and are only ever shared, and whoever frees them has promised that no handle
        // is used afterwards.
        unsafe { self.0.as_ref() }
    }
}

/// Hands out ids: the library's from 1 up to `split`, the program's from there up to `limit`.
pub struct Ids {
    next_library: u32,
    next_program: u32,
    split: u32,
    limit: u32,
}

impl Ids {
    pub fn new(split: u32, limit: usize) -> Self {
        Self {
            next_library: 1,
            next_program: split,
            split,
            limit: limit as u32,
        }
    }

    /// The next id, unless the range is spent.
    pub fn take(&mut self, owner: Owner) -> Option<u32> {
        let (next, end) = match owner {
            Owner::Library => (&mut self.next_library, self.split),
            Owner::Program => (&mut self.next_program, self.limit),
        };
        let id = *next;
        if id >= end {
            return None;
        }
        *next += 1;
        Some(id)
    }

    pub fn drop_program(&mut self) {
        self.next_program = self.split;
    }
}

/// Entries by id.
pub struct Table<T> {
    ids: Ids,
    entries: Vec<Option<Handle<T>>>,
}

impl<T> Table<T> {
    /// # Safety
    /// No handle that the table gives out may be used after the table has been dropped.
    pub unsafe fn new(split: u32, limit: usize) -> Self {
        Self {
            ids: Ids::new(split, limit),
            entries: vec![None; split as usize],
        }
    }

    /// Adds the entry that `make` builds for the next id, unless the range is spent.
    pub fn add(&mut self, owner: Owner, make: impl FnOnce(u32) -> T) -> Option<Handle<T>> {
        let id = self.ids.take(owner)?;
        let handle = Handle(NonNull::from(Box::leak(Box::new(make(id)))));
        match owner {
            Owner::Library => self.entries[id as usize] = Some(handle),
            Owner::Program => self.entries.push(Some(handle)),
        }
        Some(handle)
    }

    #[inline(always)]
    pub fn get(&self, id: u32) -> Option<Handle<T>> {
        self.entries.get(id as usize).copied().flatten()
    }

    /// Frees the program's entries.
    ///
    /// # Safety
    /// No handle to one of them may be used again.
    pub unsafe fn drop_program(&mut self) {
        self.ids.drop_program();
        // SAFETY: the caller's promise.
        unsafe { self.drop_from(self.ids.split as usize) };
    }

    /// # Safety
    /// No handle to an entry with the id `first` or a later one may be used again.
    unsafe fn drop_from(&mut self, first: usize) {
        for handle in self.entries.drain(first..).flatten() {
            // SAFETY: `add` leaked the box, and the caller promises that no handle to it is used again.
            drop(unsafe { Box::from_raw(handle.0.as_ptr()) });
        }
    }
}

impl<T> Drop for Table<T> {
    fn drop(&mut self) {
        // SAFETY: the caller of `Table::new` promised that no handle is used from now on.
        unsafe { self.drop_from(0) };
    }
}
