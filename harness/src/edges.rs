//! The edge counters that the compiler has put into this process, which libFuzzer zeroes before each input.

/// A copy of the counters, since the code that reads them may be instrumented too.
#[derive(Default)]
pub(crate) struct Edges {
    latest: Vec<u8>,
    /// For each edge, all bits if libFuzzer has stored an input with it, and else none.
    stored: Vec<u8>,
}

impl Edges {
    /// Takes the counters of the input that has just run.
    pub(crate) fn read(&mut self) -> &[u8] {
        let counters = section();
        self.latest.resize(counters.len(), 0);
        // SAFETY: the section holds so many bytes, and only this thread runs instrumented code.
        unsafe {
            let copy = self.latest.as_mut_ptr();
            copy.copy_from_nonoverlapping(counters.cast(), counters.len());
        }
        &self.latest
    }

    /// Leaves libFuzzer no edge, where the VM under test is not in this process.
    pub(crate) fn hide_all(&mut self) {
        let counters = section();
        // SAFETY: the section holds so many bytes, and only this thread runs instrumented code.
        unsafe { counters.cast::<u8>().write_bytes(0, counters.len()) }
    }

    /// Leaves libFuzzer only those edges of the latest input that no earlier one left it.
    ///
    /// For an input that it stores, libFuzzer looks up each edge in a tree, which takes a third as long
    /// as the input did. It must see every edge of an input that it loads or merges.
    pub(crate) fn hide_stored(&mut self) {
        self.stored.resize(self.latest.len(), 0);
        for (counter, stored) in self.latest.iter_mut().zip(&mut self.stored) {
            *counter &= !*stored;
            *stored |= if *counter == 0 { 0 } else { u8::MAX };
        }
        // SAFETY: the copy was made of the section, and only this thread runs instrumented code.
        unsafe {
            let counters = section().cast::<u8>();
            counters.copy_from_nonoverlapping(self.latest.as_ptr(), self.latest.len());
        }
    }
}

#[cfg(all(fuzzing, target_os = "linux"))]
fn section() -> *mut [u8] {
    // The linker marks both of its ends.
    unsafe extern "C" {
        static mut __start___sancov_cntrs: u8;
        static mut __stop___sancov_cntrs: u8;
    }
    let start = &raw mut __start___sancov_cntrs;
    let length = (&raw const __stop___sancov_cntrs).addr() - start.addr();
    std::ptr::slice_from_raw_parts_mut(start, length)
}

/// A build without instrumentation has none, and only Linux has the compilers.
#[cfg(not(all(fuzzing, target_os = "linux")))]
fn section() -> *mut [u8] {
    &mut []
}
