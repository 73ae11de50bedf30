//! The mutator of the target whose inputs are class files.

use jitfuzz_classfile::ClassFile;
use jitfuzz_oracle::private::edit_class;

/// libFuzzer's own mutator. It takes the data, how much of it is used, and the most that may be.
pub type MutateBytes = fn(&mut [u8], usize, usize) -> usize;

/// How many classes that reached compiled code are remembered.
const REMEMBERED: usize = 512;
/// How many of them are tried for one edit.
const ATTEMPTS: usize = 4;

/// One way to make the next input.
#[derive(Clone, Copy)]
enum Change {
    /// An edit of a variant, whose result is verified.
    Edit,
    /// A few bytes of one method's code, for the verifiers.
    Code,
    /// Any bytes, for the reader.
    Bytes,
}

const CHANGES: [Change; 8] = {
    use Change::*;
    [Edit, Edit, Edit, Edit, Edit, Edit, Code, Bytes]
};

/// libFuzzer stores each input that is refused in a new way, so most of its corpus does not load. An edit therefore
/// starts from a class that is known to run.
#[derive(Default)]
pub(crate) struct ClassMutator {
    running: Vec<Vec<u8>>,
    seen: usize,
}

impl ClassMutator {
    /// Takes note of a class that was judged and reached compiled code.
    pub(crate) fn remember(&mut self, class: &[u8]) {
        match self.running.get_mut(self.seen % REMEMBERED) {
            Some(oldest) => class.clone_into(oldest),
            None => self.running.push(class.into()),
        }
        self.seen += 1;
    }

    /// Writes the next input over the first `size` bytes of `data`, and gives its length.
    pub(crate) fn mutate(
        &self,
        data: &mut [u8],
        size: usize,
        max_size: usize,
        seed: u32,
        mutate_bytes: MutateBytes,
    ) -> usize {
        let choice = seed as usize / CHANGES.len();
        let mutant = match CHANGES[seed as usize % CHANGES.len()] {
            Change::Edit => self.edited(choice, max_size),
            Change::Code => with_other_code(&data[..size], choice, mutate_bytes),
            Change::Bytes => None,
        };
        match mutant.filter(|bytes| bytes.len() <= max_size) {
            Some(mutant) => hand_over(&mutant, data),
            None => mutate_bytes(data, size, max_size),
        }
    }

    fn edited(&self, choice: usize, max_size: usize) -> Option<Vec<u8>> {
        let start = choice.checked_rem(self.running.len())?;
        let parents = self.running.iter().cycle().skip(start).take(ATTEMPTS);
        parents
            .zip(choice as u64..)
            .find_map(|(parent, seed)| edit_class(parent, seed).filter(|it| it.len() <= max_size))
    }
}

fn with_other_code(parent: &[u8], choice: usize, mutate_bytes: MutateBytes) -> Option<Vec<u8>> {
    let mut class = ClassFile::parse(parent).ok()?;
    let method = choice.checked_rem(class.methods.len())?;
    let code = &mut class.methods[method].code.as_mut()?.bytes;
    let start = (choice >> 6).checked_rem(code.len())?;
    let length = (code.len() - start).min(4);
    mutate_bytes(&mut code[start..start + length], length, length);
    class.to_bytes().ok()
}

pub(crate) fn hand_over(input: &[u8], out: &mut [u8]) -> usize {
    out[..input.len()].copy_from_slice(input);
    input.len()
}
