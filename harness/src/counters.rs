//! libFuzzer's extra counters, which it reads beside edge coverage after each input and zeroes before the next.

use jitfuzz_oracle::private::Guidance;

/// libFuzzer goes through the section a word at a time.
#[repr(align(8))]
#[cfg_attr(
    fuzzing,
    expect(dead_code, reason = "it is reached through its section")
)]
struct Counters([u8; Guidance::COUNTERS.next_multiple_of(8)]);

#[used]
#[cfg_attr(
    target_os = "linux",
    unsafe(link_section = "__libfuzzer_extra_counters")
)]
static mut COUNTERS: Counters = Counters([0; Guidance::COUNTERS.next_multiple_of(8)]);

/// Shows libFuzzer an input's features, and the edges of a VM in another process if there is room for them.
pub(crate) fn publish(guidance: &Guidance, edges: &[u8]) {
    // SAFETY: only this thread, which is libFuzzer's, touches the counters, and it holds no other reference to them.
    let section = unsafe { &mut *section() };
    let (features, rest) = section.split_at_mut(Guidance::COUNTERS);
    features.copy_from_slice(guidance.counters());
    // libFuzzer would make further features of the counts.
    for lap in edges.chunks(rest.len().max(1)) {
        for (shown, &counter) in rest.iter_mut().zip(lap) {
            *shown |= u8::from(counter != 0);
        }
    }
}

/// Ours, and any that the target has added.
#[cfg(all(fuzzing, target_os = "linux"))]
fn section() -> *mut [u8] {
    // The linker marks both of its ends.
    unsafe extern "C" {
        static mut __start___libfuzzer_extra_counters: u8;
        static mut __stop___libfuzzer_extra_counters: u8;
    }
    let start = &raw mut __start___libfuzzer_extra_counters;
    let length = (&raw const __stop___libfuzzer_extra_counters).addr() - start.addr();
    std::ptr::slice_from_raw_parts_mut(start, length)
}

#[cfg(not(all(fuzzing, target_os = "linux")))]
fn section() -> *mut [u8] {
    // SAFETY: no reference is made.
    unsafe { &raw mut COUNTERS.0 }
}
