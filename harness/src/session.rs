//! One process's run of inputs: its search, its statistics, and its panic.

use std::cell::RefCell;
use std::path::{self, Path, PathBuf};

use jitfuzz_classgen::smaller_input;
use jitfuzz_classgen::variant::Recipe;
use jitfuzz_oracle::private::{
    Campaign, FuzzFailure, FuzzInput, Fuzzer, SearchOptions, check_outside, check_writable,
    read_known, write_json, write_whole,
};
use jitfuzz_oracle::{Error, Settings, Target};

use crate::class_mutator::{ClassMutator, MutateBytes, hand_over};
use crate::commands::jdk;
use crate::edges::{self, Edges};
use crate::flags::Flags;
use crate::json;
use crate::parts::Parts;

/// After how many inputs the statistics are reported again.
const STATISTICS_INTERVAL: u64 = 10_000;
const HOTSPOT_STATISTICS_INTERVAL: u64 = 1000;

thread_local! {
    static SESSION: RefCell<Option<Session>> = const { RefCell::new(None) };
}

/// A fuzzer that reports on stderr. It reports its statistics once more when it is dropped.
pub struct Session {
    pub(crate) fuzzer: Fuzzer,
    /// Only where the inputs are classes, and libFuzzer decides what to keep.
    classes: Option<ClassMutator>,
    flags: Flags,
    /// The folder above the fuzz crate.
    checkout: PathBuf,
    edges: Edges,
    /// Whether the next input is one that the search has proposed.
    has_proposed: bool,
    /// Whether the VM is in another process, so that the edges of this one say nothing of it.
    is_remote: bool,
    /// How many inputs have failed under `--keep-going`.
    saved: u64,
    parts: Option<Parts>,
}

impl Session {
    /// Starts the VM and the search of this thread.
    pub(crate) fn start(
        target: Target,
        settings: Settings,
        flags: Flags,
        fuzz_folder: &Path,
    ) -> Result<(), Error> {
        let parts = Parts::join(flags.libfuzzer.delegates)?;
        let is_remote = target == Target::HotSpot;
        let mut campaign = Campaign::new(settings, PathBuf::new());
        let hotspot = &flags.hotspot;
        if let Some(file) = &flags.known {
            campaign.known = read_known(file, &campaign.settings)?;
        }
        campaign.javac = is_remote
            .then(|| jdk(flags.options.name.java.as_deref()))
            .transpose()?;
        campaign.other_jdks.extend(
            hotspot
                .also_java
                .as_deref()
                .map(|it| jdk(Some(it)))
                .transpose()?,
        );
        campaign.from.clone_from(&hotspot.from);
        let mut search = SearchOptions::default();
        (search.is_blind, search.runs_all_modes) = (flags.blind, flags.all_modes);
        search.aim.clone_from(&hotspot.aim);
        let fuzzer = Fuzzer::start(target, campaign, search)?;
        if let Some((out, tests)) = flags.keep_going.as_ref().zip(hotspot.from.as_ref()) {
            check_outside(out, tests)?;
        }
        if let Some(folder) = &flags.keep_going {
            check_writable(folder)?;
        }
        if is_remote {
            match fuzzer.coverage().1.len() {
                0 => eprintln!(
                    "== jitfuzz: guided by the compile log; this JDK has no edge counters"
                ),
                count => eprintln!(
                    "== jitfuzz: guided by the compile log and by {count} edges of C1 and C2"
                ),
            }
        }
        let session = Self {
            fuzzer,
            classes: (target == Target::Mutate).then(ClassMutator::default),
            flags,
            checkout: fuzz_folder.parent().unwrap_or(fuzz_folder).into(),
            edges: Edges::default(),
            has_proposed: false,
            is_remote,
            saved: 0,
            parts,
        };
        session.warn();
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

    /// Judges one input, and says whether libFuzzer may store it. It panics if the input shows a bug, unless
    /// it is to keep going.
    pub fn test(&mut self, input: FuzzInput<'_>) -> bool {
        let libfuzzer = &self.flags.libfuzzer;
        if libfuzzer.is_reproducing || libfuzzer.is_minimizing {
            self.fuzzer.renew().unwrap_or_else(|error| stop(&error));
        } else if !libfuzzer.is_merging && !self.has_proposed && self.fuzzer.defer(input) {
            return false;
        }
        let outcome = self.fuzzer.test(input);
        if let Err(failure) = &outcome {
            self.fail(input, failure);
        } else if self.fuzzer.was_flaky() {
            self.save_flaky(input);
        }
        let is_kept = self.learn(input) && outcome.is_ok();
        let interval = if self.is_remote {
            HOTSPOT_STATISTICS_INTERVAL
        } else {
            STATISTICS_INTERVAL
        };
        if self.fuzzer.statistics().inputs().is_multiple_of(interval) {
            self.report();
        }
        is_kept
    }

    fn fail(&mut self, input: FuzzInput<'_>, failure: &FuzzFailure) {
        if let FuzzFailure::Stopped(error) = failure {
            stop(error);
        }
        let Some(folder) = &self.flags.keep_going else {
            self.report();
            let artifact = format!(
                "{}{}",
                self.flags.libfuzzer.artifact_prefix,
                input.artifact_name()
            );
            panic!(
                "{failure}\nto minimize it and write a finding:\n    {}\n",
                self.replay_command(artifact.as_ref())
            );
        };
        let artifact = folder.join(input.artifact_name());
        if let Err(error) = write_whole(&artifact, input.0) {
            panic!("{failure}\nit could not be saved: {error}");
        }
        self.saved += 1;
        eprintln!("{failure}\n    saved as {}", artifact.display());
    }

    /// It is no finding yet, but may be the only trace of a bug.
    fn save_flaky(&self, input: FuzzInput<'_>) {
        let name = input.artifact_name().replace("crash-", "flaky-");
        let file = match &self.flags.keep_going {
            Some(folder) => folder.join(name),
            None => format!("{}{name}", self.flags.libfuzzer.artifact_prefix).into(),
        };
        if let Err(error) = write_whole(&file, input.0) {
            stop(&error);
        }
        eprintln!(
            "== jitfuzz: an input failed only once; saved as {}",
            file.display()
        );
    }

    /// Shows the search what the latest input did, and libFuzzer too if the input is to be stored.
    fn learn(&mut self, input: FuzzInput<'_>) -> bool {
        let is_proposal = std::mem::take(&mut self.has_proposed);
        if let Some(classes) = &mut self.classes {
            if !self.flags.libfuzzer.is_minimizing && self.fuzzer.is_worth_mutating() {
                classes.remember(input.0);
            }
        } else {
            let has_own_edges = !self.is_remote && self.fuzzer.coverage().1.is_empty();
            let edges = has_own_edges.then(|| self.edges.read());
            // libFuzzer reads no counters after an input that it may not store.
            if !self
                .fuzzer
                .learn(edges)
                .unwrap_or_else(|error| stop(&error))
            {
                return false;
            }
        }
        let (guidance, edges) = self.fuzzer.coverage();
        if self.is_remote {
            crate::counters::publish(guidance, edges);
            edges::clear();
            return true;
        }
        crate::counters::publish(guidance, &[]);
        if !edges.is_empty() {
            self.edges.take_from_fork(edges);
        }
        if is_proposal {
            self.edges.hide_stored();
        }
        true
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
        if let Some(classes) = &self.classes {
            return classes.mutate(data, size, max_size, seed, mutate_bytes);
        }
        let next = if self.flags.libfuzzer.is_minimizing {
            let (flags, program) =
                data[..size].split_at(size - FuzzInput(&data[..size]).program().len());
            let mut next = [
                flags,
                &smaller(program, max_size.saturating_sub(flags.len()), seed),
            ]
            .concat();
            next.truncate(max_size);
            next
        } else {
            self.has_proposed = true;
            (self.fuzzer.propose(seed.into(), max_size)).unwrap_or_else(|error| stop(&error))
        };
        hand_over(&next, data)
    }

    fn warn(&self) {
        for line in self.fuzzer.warning().unwrap_or_default().lines() {
            eprintln!("warning: {line}");
        }
    }

    fn report(&self) {
        eprintln!("{}", self.fuzzer.statistics());
        if let Some(search) = self.fuzzer.search_statistics() {
            eprintln!("{search}");
        }
        if let Some(recorder) = self.fuzzer.recorder() {
            eprintln!("   reach: {}", recorder.reach().headline());
        }
        if let Some((edges, inputs)) = self.fuzzer.aimed() {
            eprintln!("   aim: {inputs} inputs got there; it matches {edges} edges");
        }
        if let Some(folder) = self.flags.keep_going.as_ref().filter(|_| self.saved > 0) {
            eprintln!(
                "   failed: {} inputs; to minimize them: {}",
                self.saved,
                self.replay_command(folder)
            );
        }
        self.warn();
        if let Err(error) = self.write_json() {
            eprintln!("error: {error}");
        }
    }

    fn write_json(&self) -> Result<(), Error> {
        if let Some((file, recorder)) = self
            .flags
            .hotspot
            .reach
            .as_ref()
            .zip(self.fuzzer.recorder())
        {
            let reach = match &self.parts {
                Some(parts) => {
                    recorder.sum(&parts.share("reach", |it| recorder.write_part(it))?)?
                }
                None => recorder.reach(),
            };
            reach.write(file)?;
        }
        let Some(file) = &self.flags.json else {
            return Ok(());
        };
        let mut report = json::of(
            self.fuzzer.statistics(),
            self.fuzzer.search_statistics(),
            self.replay_command(Path::new("ARTIFACT")),
        );
        if let Some(parts) = &self.parts {
            report = json::sum(&parts.share("statistics", |it| write_json(it, &report))?)?;
        }
        write_json(file, &report)
    }

    fn replay_command(&self, artifact: &Path) -> String {
        // The word ARTIFACT stands for any, and stays as it is.
        let whole = path::absolute(artifact)
            .ok()
            .filter(|_| artifact != Path::new("ARTIFACT"));
        self.fuzzer
            .replay_command(&self.checkout, whole.as_deref().unwrap_or(artifact))
    }
}

/// A program with a part less, or a variant with an edit less.
fn smaller(program: &[u8], max_size: usize, seed: u32) -> Vec<u8> {
    let Ok(mut recipe) = Recipe::parse(program) else {
        return smaller_input(program, max_size, seed.into());
    };
    if let Some(position) = (seed as usize).checked_rem(recipe.edits.len()) {
        recipe.edits.remove(position);
    }
    recipe.to_string().into_bytes()
}

/// Ends the process for an error that is no input's fault, so that libFuzzer saves no crash.
fn stop(error: &Error) -> ! {
    eprintln!("error: {error}");
    crate::signals::exit_at_once(3)
}

impl Drop for Session {
    fn drop(&mut self) {
        // The process that directs `-merge` or `-fork` runs no input itself.
        if self.fuzzer.statistics().inputs() > 0 {
            self.report();
            // One job of `-fork` may rightly miss what the others reach.
            if self.parts.is_none()
                && self.saved == 0
                && self.fuzzer.aimed().is_some_and(|it| it.1 == 0)
            {
                stop(&Error::Unavailable(
                    "UNPROVEN: no input reached the aim".into(),
                ));
            }
        } else if self.flags.libfuzzer.delegates
            && let Err(error) = self.write_json()
        {
            eprintln!("error: {error}");
        }
    }
}
