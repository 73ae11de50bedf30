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

    /// Shows libFuzzer the counters of a fork of this process, in the place of our own.
    pub(crate) fn take_from_fork(&mut self, counters: &[u8]) {
        counters.clone_into(&mut self.latest);
        self.show();
    }

    fn show(&self) {
        assert_eq!(self.latest.len(), count());
        // SAFETY: the section holds so many bytes, and only this thread runs instrumented code.
        unsafe {
            let counters = section().cast::<u8>();
            counters.copy_from_nonoverlapping(self.latest.as_ptr(), self.latest.len());
        }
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
        self.show();
    }
}

pub(crate) fn count() -> usize {
    section().len()
}

pub(crate) fn clear() {
    // SAFETY: the section holds so many bytes, and only this thread runs instrumented code.
    unsafe { section().cast::<u8>().write_bytes(0, count()) }
}

/// Visits each run of counters that are not all zero, with its position. It gets a copy, since this very code changes counters.
fn each_chunk(mut visit: impl FnMut(usize, &[u8])) {
    const CHUNK: usize = 64;
    let (first, count) = (section().cast::<[u8; CHUNK]>(), count());
    for index in 0..count / CHUNK {
        // SAFETY: the chunk is inside the section, and bytes need no alignment.
        let chunk = unsafe { first.add(index).read() };
        if chunk
            .as_chunks()
            .0
            .iter()
            .fold(0, |any, &word| any | u64::from_ne_bytes(word))
            != 0
        {
            visit(index * CHUNK, &chunk);
        }
    }
    let start = count / CHUNK * CHUNK;
    // SAFETY: so is each of the last few.
    visit(
        start,
        &Vec::from_iter((start..count).map(|it| unsafe { section().cast::<u8>().add(it).read() })),
    );
}

/// As [`clear`], but it writes to few pages. After a fork each costs a fault.
pub(crate) fn clear_taken() {
    // SAFETY: a chunk is inside the section, and only this thread runs instrumented code.
    each_chunk(|start, chunk| unsafe {
        section()
            .cast::<u8>()
            .add(start)
            .write_bytes(0, chunk.len())
    });
}

/// The positions of the counters that are not zero.
pub(crate) fn taken() -> Vec<u32> {
    let mut positions = Vec::with_capacity(1 << 14);
    each_chunk(|start, chunk| {
        positions.extend(
            (start as u32..)
                .zip(chunk)
                .filter(|it| *it.1 != 0)
                .map(|it| it.0),
        )
    });
    positions
}

#[cfg(all(fuzzing, target_os = "linux"))]
fn section() -> *mut [u8] {
    // The linker marks both of its ends. The instrumentation declares those symbols too, and would rename its own if it met
    // ours, which leaves libFuzzer with no counters. To LLVM a name that starts with \x01 is another, for the same symbol.
    unsafe extern "C" {
        #[link_name = "\x01__start___sancov_cntrs"]
        static mut __start___sancov_cntrs: u8;
        #[link_name = "\x01__stop___sancov_cntrs"]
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
