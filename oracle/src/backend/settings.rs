//! The VM to judge and the limits of the work.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use jitfuzz_classgen::{Library, SeedOptions, Shape};

use crate::backend::{ExternalVm, Plan, Recorder, Subject};
use crate::model::{ENABLE_PREVIEW, Error, Limits};
use crate::process::Stop;

/// What every command that judges many programs needs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// What to compare.
    pub plan: Plan,
    /// The JVM to judge in place of the embedded one. Of the plan only the filter then counts.
    pub vm: Option<ExternalVm>,
    /// Once this is set, the work ends and no process of it is left.
    pub stop: Arc<AtomicBool>,
    /// The `jitfuzz` executable. Workers run it, and printed commands name it.
    pub executable: PathBuf,
    /// The limits of one run.
    pub limits: Limits,
    /// How many programs are judged at a time. The result does not depend on it.
    pub jobs: NonZeroUsize,
    /// Whether a rejection by the IR verifier is a failure, and not only reported.
    pub fail_on_rejection: bool,
    /// The percentage of its programs for which each mode must be confirmed. See [`Summary::shortfall`](crate::Summary::shortfall).
    pub require_confirmed: Option<f64>,
    /// Whether the finding of another VM is an error, as it should be if the user has not chosen this one.
    pub refuses_other_findings: bool,
    /// Folders and jars that follow the classes of a user's program, for javac too.
    pub class_path: Vec<PathBuf>,
    /// Flags for javac.
    pub javac_flags: Vec<String>,
    /// The release of Java whose library generated programs call, in place of the VM's own.
    pub library_release: Option<u16>,
    /// Runs each mode of a corpus's program up to so many times, and takes one difference for a split.
    pub repeat: Option<NonZeroU32>,
    pub(crate) recorder: Option<Recorder>,
}

impl Settings {
    /// One job, under the default limits.
    pub fn new(plan: Plan, executable: PathBuf) -> Self {
        Self {
            plan,
            vm: None,
            stop: Arc::default(),
            executable,
            limits: Limits::default(),
            jobs: NonZeroUsize::MIN,
            fail_on_rejection: false,
            require_confirmed: None,
            refuses_other_findings: false,
            class_path: Vec::new(),
            javac_flags: Vec::new(),
            library_release: None,
            repeat: None,
            recorder: None,
        }
    }

    /// What generated programs may call. It is an error if the filter asks for more.
    pub fn library(&self) -> Result<Library, Error> {
        let library = self.subject()?.choices.library;
        match library.lacks_for(self.plan.filter()) {
            Some(idiom) => Err(Error::Usage(format!(
                "the library of this VM has nothing for `{idiom}`; use --vm hotspot with a newer JDK"
            ))),
            None => Ok(library),
        }
    }

    /// How many rounds a seed's program needs for this VM to compile it.
    #[doc(hidden)]
    pub fn seed_rounds(&self, shape: Shape) -> u32 {
        let own = self
            .vm
            .as_ref()
            .and_then(|vm| vm.subject.backend.full_seed_rounds());
        own.filter(|_| shape == Shape::Full)
            .unwrap_or(SeedOptions::of(shape).rounds)
    }

    /// The flags for javac. It takes preview features if the VM does.
    pub(crate) fn all_javac_flags(&self) -> Vec<String> {
        let mut flags = self.javac_flags.clone();
        let common = self
            .vm
            .iter()
            .flat_map(|vm| &vm.subject.choices.common_flags);
        flags.extend(
            common
                .filter(|it| *it == ENABLE_PREVIEW && !self.javac_flags.contains(it))
                .cloned(),
        );
        flags
    }

    pub(crate) fn stop(&self) -> Stop {
        Stop {
            flag: self.stop.clone(),
            ..Stop::default()
        }
    }

    /// The VM to judge.
    pub(crate) fn subject(&self) -> Result<Subject, Error> {
        let mut subject = match &self.vm {
            Some(vm) => vm.subject.clone(),
            None => self.plan.subject(&self.executable)?,
        };
        subject.choices.recorder.clone_from(&self.recorder);
        if let Some(release) = self.library_release {
            subject.choices.library = subject
                .backend
                .library_as_of(subject.choices.library, release)?;
        }
        Ok(subject)
    }
}
