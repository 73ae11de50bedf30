//! One process's run of inputs: its search, its statistics, and its panic.

use std::cell::RefCell;
use std::path::{self, Path, PathBuf};

use jitfuzz_classgen::{Search, smaller_input};
use jitfuzz_oracle::{Error, FuzzInput, Fuzzer, Settings, Target};

use crate::class_mutator::{MutateBytes, hand_over, mutate_class};
use crate::edges::Edges;
use crate::flags::Flags;

/// After how many inputs the statistics are reported again.
const STATISTICS_INTERVAL: u64 = 10_000;

thread_local! {
    static SESSION: RefCell<Option<Session>> = const { RefCell::new(None) };
}

/// A fuzzer that reports on stderr. It reports its statistics once more when it is dropped.
pub struct Session {
    pub(crate) fuzzer: Fuzzer,
    /// `None` where the inputs are no programs, and libFuzzer decides what to keep.
    search: Option<Search>,
    flags: Flags,
    /// The folder above the fuzz crate.
    checkout: PathBuf,
    edges: Edges,
    /// Whether the next input is one that the search has proposed.
    has_proposed: bool,
}

impl Session {
    /// Starts the VM and the search of this thread.
    pub(crate) fn start(
        target: Target,
        settings: Settings,
        flags: Flags,
        fuzz_folder: &Path,
    ) -> Result<(), Error> {
        let filter = *settings.plan.filter();
        let search = match (target, flags.blind) {
            (Target::Mutate, true) => {
                return Err(Error::Usage(
                    "--blind needs a target that generates its programs".into(),
                ));
            }
            (Target::Mutate, false) => None,
            (_, true) => Some(Search::blind(filter)),
            (_, false) => Some(Search::new(filter)),
        };
        let mut fuzzer = Fuzzer::on(target, settings)?;
        if flags.all_modes {
            fuzzer.run_all_modes();
        }
        let session = Self {
            fuzzer,
            search,
            flags,
            checkout: fuzz_folder.parent().unwrap_or(fuzz_folder).into(),
            edges: Edges::default(),
            has_proposed: false,
        };
        session
            .write_json()
            .map_err(|error| Error::Usage(error.to_string()))?;
        // A crash or a timeout in compiled code leaves no chance to say this later.
        eprintln!(
            "== jitfuzz: to minimize an artifact: {}",
            session.replay_command(Path::new("ARTIFACT"))
        );
        SESSION.set(Some(session));
        Ok(())
    }

    /// Uses the session that has been started.
    pub fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        SESSION
            .with_borrow_mut(|session| work(session.as_mut().expect("the target is initialized")))
    }

    /// Judges one input, and says whether libFuzzer may store it. It panics if the input shows a bug.
    pub fn test(&mut self, input: FuzzInput<'_>) -> bool {
        if let Err(failure) = self.fuzzer.test(input) {
            self.report();
            let artifact = PathBuf::from(format!(
                "{}{}",
                self.flags.artifact_prefix,
                input.artifact_name()
            ));
            let command = self.replay_command(&path::absolute(&artifact).unwrap_or(artifact));
            panic!("{failure}\nto minimize it and write a finding:\n    {command}\n");
        }
        let guidance = self.fuzzer.guidance();

        let is_proposal = std::mem::take(&mut self.has_proposed);
        let is_kept = match &mut self.search {
            Some(search) => {
                let counters = [guidance.counters(), self.edges.read()];
                let counts = self.fuzzer.is_worth_mutating();
                search.learn(input.0, if counts { &counters } else { &[] })
            }
            None => true,
        };
        // libFuzzer reads no counters after an input that it may not store.
        if is_kept {
            crate::counters::publish(guidance);
            if is_proposal {
                self.edges.hide_stored();
            }
        }
        if self
            .fuzzer
            .statistics()
            .inputs()
            .is_multiple_of(STATISTICS_INTERVAL)
        {
            self.report();
        }
        is_kept
    }

    /// libFuzzer's mutator: writes the next input over the first `size` bytes of `data`, and gives its length.
    ///
    /// The search chooses its own parents, so those bytes count only while a crash is minimized.
    pub fn next_input(
        &mut self,
        data: &mut [u8],
        size: usize,
        max_size: usize,
        seed: u32,
        mutate_bytes: MutateBytes,
    ) -> usize {
        let next = match &mut self.search {
            Some(search) if !self.flags.is_minimizing => {
                self.has_proposed = true;
                search.propose(seed.into(), max_size)
            }
            Some(_) => smaller_input(&data[..size], max_size, seed.into()),
            None => return mutate_class(data, size, max_size, seed, mutate_bytes),
        };
        hand_over(&next, data)
    }

    fn report(&self) {
        eprintln!("{}", self.fuzzer.statistics());
        if let Some(search) = &self.search {
            eprintln!("{}", search.statistics());
        }
        if let Err(error) = self.write_json() {
            eprintln!("error: {error}");
        }
    }

    fn write_json(&self) -> Result<(), Error> {
        let Some(file) = &self.flags.json else {
            return Ok(());
        };
        let search = self.search.as_ref().map(Search::statistics);
        crate::json::write(
            file,
            self.fuzzer.statistics(),
            search,
            self.replay_command(Path::new("ARTIFACT")),
        )
    }

    fn replay_command(&self, artifact: &Path) -> String {
        self.fuzzer.replay_command(&self.checkout, artifact)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // The process that directs `-merge` or `-fork` runs no input itself.
        if self.fuzzer.statistics().inputs() > 0 {
            self.report();
        }
    }
}
