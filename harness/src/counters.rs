//! libFuzzer's extra counters, which it reads beside edge coverage after each input and zeroes before the next.

use jitfuzz_oracle::Guidance;

/// libFuzzer goes through the section a word at a time.
#[repr(align(8))]
struct Counters([u8; Guidance::COUNTERS.next_multiple_of(8)]);

#[used]
#[cfg_attr(
    target_os = "linux",
    unsafe(link_section = "__libfuzzer_extra_counters")
)]
static mut COUNTERS: Counters = Counters([0; Guidance::COUNTERS.next_multiple_of(8)]);

pub(crate) fn publish(guidance: &Guidance) {
    // SAFETY: there is room, and only this thread, which is libFuzzer's, touches the counters.
    unsafe {
        (&raw mut COUNTERS.0)
            .cast::<u8>()
            .copy_from(guidance.counters().as_ptr(), Guidance::COUNTERS)
    }
}
