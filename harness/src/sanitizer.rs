//! AddressSanitizer's defaults for these targets. `ASAN_OPTIONS` outranks them.

use std::ffi::c_char;

/// The sanitizer keeps every distinct stack that has allocated, and a compiler has no end of deep ones. With its default of
/// 30 frames the process grows by megabytes an input, until libFuzzer reports that as a bug.
#[unsafe(no_mangle)]
extern "C" fn __asan_default_options() -> *const c_char {
    c"malloc_context_size=2:quarantine_size_mb=32".as_ptr()
}
