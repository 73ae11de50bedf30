//! The memory of the context, and executable memory.

use crate::abi::Context;
use std::alloc::Layout;
use std::io;

/// A zeroed context at a fixed address.
pub(super) struct ContextMemory(*mut Context);

impl ContextMemory {
    const LAYOUT: Layout = Layout::new::<Context>();

    pub fn new() -> Self {
        // SAFETY: the layout is not empty, and zero is a valid value of every field.
        let pointer = unsafe { std::alloc::alloc_zeroed(Self::LAYOUT) };
        if pointer.is_null() {
            std::alloc::handle_alloc_error(Self::LAYOUT);
        }
        Self(pointer.cast())
    }

    #[inline]
    pub fn pointer(&self) -> *mut Context {
        self.0
    }
}

impl Drop for ContextMemory {
    fn drop(&mut self) {
        // SAFETY: it was allocated in `new` with this layout.
        unsafe { std::alloc::dealloc(self.0.cast(), Self::LAYOUT) }
    }
}

/// One arena mapped twice, writable and executable, so that installing code takes no system call.
pub(super) struct CodeMemory {
    writable: memmap2::MmapMut,
    executable: memmap2::Mmap,
    used: usize,
    /// The stubs end here, and stay when the rest is cleared.
    permanent: usize,
}

impl CodeMemory {
    const SIZE: usize = 128 << 20;
    /// Each piece of code starts on a cache line.
    const ALIGNMENT: usize = 64;

    pub fn new() -> io::Result<Self> {
        let file = anonymous_file()?;
        file.set_len(Self::SIZE as u64)?;
        // SAFETY: nothing else has the file, and the executable view is never read as a Rust slice.
        let (writable, executable) = unsafe {
            (
                memmap2::MmapMut::map_mut(&file)?,
                memmap2::MmapOptions::new().map_exec(&file)?,
            )
        };
        Ok(Self {
            writable,
            executable,
            used: 0,
            permanent: 0,
        })
    }

    /// Copies code in and returns the address to run it at.
    pub fn append(&mut self, code: &[u8]) -> Option<usize> {
        let start = self.used.next_multiple_of(Self::ALIGNMENT);
        self.writable
            .get_mut(start..start + code.len())?
            .copy_from_slice(code);
        // Leave a byte free. If the code ends in a call, its return address must not be the start of the next piece.
        self.used = start + code.len() + 1;
        Some(self.executable.as_ptr() as usize + start)
    }

    pub fn make_permanent(&mut self) {
        self.permanent = self.used;
    }

    pub fn clear(&mut self) {
        self.used = self.permanent;
    }
}

#[cfg(target_os = "linux")]
fn anonymous_file() -> io::Result<std::fs::File> {
    Ok(rustix::fs::memfd_create("jitfuzz-code", rustix::fs::MemfdFlags::CLOEXEC)?.into())
}

#[cfg(not(target_os = "linux"))]
fn anonymous_file() -> io::Result<std::fs::File> {
    Err(io::ErrorKind::Unsupported.into())
}
