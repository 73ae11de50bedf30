//! The mutator of the target whose inputs are class files.

use jitfuzz_classfile::ClassFile;

/// libFuzzer's own mutator. It takes the data, how much of it is used, and the most that may be.
pub type MutateBytes = fn(&mut [u8], usize, usize) -> usize;

/// Mutates a class file. Nearly any change to its raw bytes makes it malformed, so most changes are to a few bytes of code.
pub(crate) fn mutate_class(
    data: &mut [u8],
    size: usize,
    max_size: usize,
    seed: u32,
    mutate_bytes: MutateBytes,
) -> usize {
    let seed = seed as usize;
    let mutant = ClassFile::parse(&data[..size])
        .ok()
        .filter(|_| !seed.is_multiple_of(4))
        .and_then(|mut class| {
            let method = (seed >> 2).checked_rem(class.methods.len())?;
            let code = &mut class.methods[method].code.as_mut()?.bytes;
            let start = (seed >> 8).checked_rem(code.len())?;
            let length = (code.len() - start).min(4);
            mutate_bytes(&mut code[start..start + length], length, length);
            class
                .to_bytes()
                .ok()
                .filter(|bytes| bytes.len() <= max_size)
        });
    match mutant {
        Some(mutant) => hand_over(&mutant, data),
        None => mutate_bytes(data, size, max_size),
    }
}

pub(crate) fn hand_over(input: &[u8], out: &mut [u8]) -> usize {
    out[..input.len()].copy_from_slice(input);
    input.len()
}
