//! One process's run of inputs: its set-up from flags and knobs, its search, its statistics, and its panic.

use std::cell::RefCell;
use std::env;
use std::error::Error;
use std::path::{self, Path, PathBuf};

use jitfuzz_classgen::{Search, smaller_input};
use jitfuzz_oracle::{FuzzInput, Fuzzer, Plan, Target};
use libfuzzer_sys::Corpus;

use crate::flags::Flags;
use crate::input::hand_over;

/// After how many inputs the statistics are reported again.
const STATISTICS_INTERVAL: u64 = 10_000;

thread_local! {
    static SESSION: RefCell<Option<Session>> = const { RefCell::new(None) };
}

/// A fuzzer that reports on stderr. It reports its statistics once more when it is dropped.
pub struct Session {
    fuzzer: Fuzzer,
    /// `None` where the inputs are no programs, and libFuzzer decides what to keep.
    search: Option<Search>,
    flags: Flags,
    /// The edge counters of the latest input.
    edges: Vec<u8>,
}

impl Session {
    /// Reads the flags and the knobs in the environment, and exits with 2 if one is wrong.
    ///
    /// That must happen before libFuzzer starts. Under `-merge` it would take the exit for a crash of
    /// each input in turn, and keep none.
    pub(crate) fn start(target: Target) {
        match Self::configure(target) {
            Ok(session) => SESSION.set(Some(session)),
            Err(error) => {
                eprintln!("error: {error}");
                std::process::exit(2);
            }
        }
    }

    /// Uses the session that [`initialize`](crate::initialize) has started.
    pub fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        SESSION
            .with_borrow_mut(|session| work(session.as_mut().expect("the target is initialized")))
    }

    fn configure(target: Target) -> Result<Self, Box<dyn Error>> {
        let flags = Flags::parse(env::args_os().skip(1))?;
        let mut plan = Plan::default();
        plan.set_control_fuel(flags.fuel.unwrap_or(Plan::CONTROL_FUEL));
        let left = plan.inherit(env::vars_os())?;
        for knob in plan.inherited() {
            eprintln!("== jitfuzz: inherited {knob}");
        }
        for variable in left {
            eprintln!("== jitfuzz: {variable} is ignored, since modes set their own tiers");
        }
        let search = match (target, flags.blind) {
            (Target::Mutate, true) => {
                return Err("--blind needs a target that generates its programs".into());
            }
            (Target::Mutate, false) => None,
            (_, true) => Some(Search::blind(*plan.filter())),
            (_, false) => Some(Search::new(*plan.filter())),
        };
        let mut fuzzer = Fuzzer::new(target, plan)?;
        if flags.all_modes {
            fuzzer.run_all_modes();
        }
        let session = Self {
            fuzzer,
            search,
            flags,
            edges: Vec::new(),
        };
        session.write_json()?;
        // A crash or a timeout in compiled code leaves no chance to say this later.
        eprintln!(
            "== jitfuzz: to minimize an artifact: {}",
            session.replay_command(Path::new("ARTIFACT"))
        );
        Ok(session)
    }

    /// Judges one input, and says whether libFuzzer may store it. It panics if the input shows a bug.
    pub fn test(&mut self, input: FuzzInput<'_>) -> Corpus {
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

        let is_kept = self.search.as_mut().is_none_or(|search| {
            if !self.fuzzer.is_worth_mutating() {
                return search.learn(input.0, &[]);
            }
            crate::edges::copy_into(&mut self.edges);
            search.learn(input.0, &[guidance.counters(), &self.edges])
        });
        // libFuzzer reads no counters after an input that it may not store.
        if is_kept {
            crate::counters::publish(guidance);
        }
        if self
            .fuzzer
            .statistics()
            .inputs()
            .is_multiple_of(STATISTICS_INTERVAL)
        {
            self.report();
        }
        if is_kept {
            Corpus::Keep
        } else {
            Corpus::Reject
        }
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
    ) -> usize {
        let next = match &mut self.search {
            Some(search) if !self.flags.is_minimizing => search.propose(seed.into(), max_size),
            _ => smaller_input(&data[..size], max_size, seed.into()),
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

    fn write_json(&self) -> Result<(), jitfuzz_oracle::Error> {
        let Some(file) = &self.flags.json else {
            return Ok(());
        };
        let search = self.search.as_ref().map(Search::statistics);
        crate::report::write(
            file,
            self.fuzzer.statistics(),
            search,
            self.replay_command(Path::new("ARTIFACT")),
        )
    }

    fn replay_command(&self, artifact: &Path) -> String {
        let workspace = Path::new(env!("CARGO_MANIFEST_DIR"))
            .parent()
            .expect("fuzz/ is in the checkout");
        self.fuzzer.replay_command(workspace, artifact)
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
