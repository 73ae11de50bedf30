//! Reserved address space for objects. Pages cost nothing until they are touched.

use memmap2::{MmapMut, MmapOptions};
use std::io;
use std::ops::Range;

/// No object lies below this address, so a slot of an interpreter frame that holds less is not a reference.
pub const LOWEST_ADDRESS: u64 = 1 << 32;

/// One half of the heap.
pub(super) struct Space {
    _mapping: MmapMut,
    bounds: Range<u64>,
    /// Where its objects start.
    pub start: u64,
}

impl Space {
    pub fn reserve(size: u64) -> io::Result<Self> {
        let mut mapping = MmapOptions::new()
            .len(size as usize)
            .no_reserve_swap()
            .map_anon()?;
        let base = mapping.as_mut_ptr().expose_provenance() as u64;
        if base < LOWEST_ADDRESS {
            return Err(io::Error::other("the system placed the heap below 4 GiB"));
        }
        Ok(Self {
            _mapping: mapping,
            bounds: base..base + size,
            start: base,
        })
    }

    pub fn base(&self) -> u64 {
        self.bounds.start
    }

    pub fn size(&self) -> u64 {
        self.bounds.end - self.bounds.start
    }

    pub fn fill(&mut self, range: Range<u64>, byte: u8) {
        let start = self.pointer(&range);
        // SAFETY: the range is within the mapping, into which no borrow is held.
        unsafe { start.write_bytes(byte, (range.end - range.start) as usize) }
    }

    /// Copies `size` bytes of another space.
    #[inline]
    pub fn copy_from(&mut self, to: u64, source: &Space, from: u64, size: u64) {
        let to = self.pointer(&(to..to + size));
        let from = source.pointer(&(from..from + size));
        // SAFETY: each range is within its own mapping.
        unsafe {
            // Most objects are this small. Copying their first and last 16 bytes is faster than calling `memcpy`.
            if (16..=32).contains(&size) {
                let tail = size as usize - 16;
                to.copy_from_nonoverlapping(from, 16);
                to.add(tail).copy_from_nonoverlapping(from.add(tail), 16);
            } else {
                to.copy_from_nonoverlapping(from, size as usize);
            }
        }
    }

    #[inline]
    fn pointer(&self, range: &Range<u64>) -> *mut u8 {
        assert!(
            self.bounds.start <= range.start
                && range.start <= range.end
                && range.end <= self.bounds.end
        );
        std::ptr::with_exposed_provenance_mut(range.start as usize)
    }
}
