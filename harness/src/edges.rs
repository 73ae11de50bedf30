//! The edge counters that the compiler has put into this process, which libFuzzer zeroes before each input.

/// Copies them, since the code that reads them may be instrumented too.
#[cfg(all(fuzzing, target_os = "linux"))]
pub(crate) fn copy_into(copy: &mut Vec<u8>) {
    // The linker marks both ends of their section.
    unsafe extern "C" {
        static mut __start___sancov_cntrs: u8;
        static mut __stop___sancov_cntrs: u8;
    }
    let start = &raw const __start___sancov_cntrs;
    let length = (&raw const __stop___sancov_cntrs).addr() - start.addr();
    copy.resize(length, 0);
    // SAFETY: the section holds so many bytes, and only this thread runs instrumented code.
    unsafe { copy.as_mut_ptr().copy_from_nonoverlapping(start, length) }
}

/// A build without instrumentation has none, and only Linux has the compilers.
#[cfg(not(all(fuzzing, target_os = "linux")))]
pub(crate) fn copy_into(_: &mut Vec<u8>) {}
