//! Runs of seeds, and what can be done with them without a VM.

use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Instant;

use jitfuzz_classgen::{Census, Program, SeedOptions, Shape, seed_bytes};

use crate::backend::Settings;
use crate::compare::{Assessment, Rigor, lower};
use crate::model::{Error, Target};
use crate::process::files;
use crate::report::{ProgramReport, Summary};

/// A run of seeds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Seeds {
    /// The seeds.
    pub range: RangeInclusive<u64>,
    /// How each becomes a program.
    pub options: SeedOptions,
    /// No seed is started after this, and on another JVM no reduction goes on.
    pub deadline: Option<Instant>,
}

impl Seeds {
    /// These seeds, however long they take.
    pub fn new(range: RangeInclusive<u64>, options: SeedOptions) -> Self {
        Self {
            range,
            options,
            deadline: None,
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = u64> + Send {
        self.blocks(1).flatten()
    }

    /// The seeds, cut before each multiple of `size`. No block is started after the deadline.
    pub(super) fn blocks(&self, size: u64) -> impl Iterator<Item = RangeInclusive<u64>> + Send {
        let (first, last) = self.range.clone().into_inner();
        let blocks = (first / size..=last / size).map(move |block| {
            let start = block * size;
            start.max(first)..=start.saturating_add(size - 1).min(last)
        });
        blocks.take_while(|_| {
            self.deadline
                .is_none_or(|deadline| Instant::now() < deadline)
        })
    }
}

/// Generates and checks the classes of each seed, and runs nothing. With `dump`, it writes them flat into that folder.
///
/// It also gives what the programs are made of.
pub fn dry_run(
    seeds: &Seeds,
    settings: &Settings,
    dump: Option<&Path>,
    mut progress: impl FnMut(&ProgramReport),
) -> Result<(Summary, Census), Error> {
    let mut summary = Summary::default();
    let mut census = Census::default();
    let reference = settings.plan.reference();
    for seed in seeds.iter().take_while(|_| settings.stop().check().is_ok()) {
        let program =
            Program::from_seed_within(seed, &seeds.options, &settings.plan.choices.filter);
        let assessment = match lower(&program, Rigor::Thorough) {
            Ok(classes) => {
                if let Some(folder) = dump {
                    for class in &classes {
                        files::write_class(folder, class)?;
                    }
                }
                census.add(&program, &classes);
                Assessment::default()
            }
            Err(cause) => Assessment::unbuildable(&reference, cause),
        };
        let report = ProgramReport::of(&assessment, program.name(), false);
        progress(&report);
        summary.add(report);
    }
    Ok((summary.ended(settings, Ok(()))?, census))
}

/// Writes the inputs that a target starts from, and says how many there are.
///
/// There is one for each classic category, since the search starts with fresh programs anyway. `mutate` has no generator, so
/// it gets the classes of those, and of the full seeds that have only one.
pub fn write_seed_corpus(target: Target, folder: &Path) -> Result<usize, Error> {
    let mut written = 0;
    let full = if target == Target::Mutate { 36 } else { 0 };
    for (shape, count) in [(Shape::Classic, 16), (Shape::Full, full)] {
        for seed in 0..count {
            let mut bytes = seed_bytes(seed, shape);
            if target == Target::Mutate {
                let classes = Program::from_bytes(&bytes).build().expect("a seed builds");
                let [class] = &classes[..] else { continue };
                bytes = class.to_bytes().expect("a generated class can be written");
            }
            files::write_whole(&folder.join(format!("seed-{shape}-{seed:02}")), &bytes)?;
            written += 1;
        }
    }
    Ok(written)
}
