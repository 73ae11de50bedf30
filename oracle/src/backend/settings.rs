//! The VM to judge and the limits of the work.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::backend::{Against, Plan};
use crate::model::{ENABLE_PREVIEW, Limits};
use crate::process::Stop;

/// What every command that judges many programs needs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// What to compare.
    pub plan: Plan,
    /// Once this is set, the work ends and no process of it is left.
    pub stop: Arc<AtomicBool>,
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
    /// Runs each mode of a corpus's program up to so many times, and takes one difference for a split.
    pub repeat: Option<NonZeroU32>,
    /// The JDK whose own failures do not fail a command.
    #[doc(hidden)]
    pub against: Option<Against>,
}

impl Settings {
    /// One job, under the default limits. Workers run the `jitfuzz` `executable`, and printed commands name it.
    pub fn new(mut plan: Plan, executable: PathBuf) -> Self {
        plan.choices.executable = executable;
        Self {
            limits: plan.limits(Limits::default().time),
            plan,
            stop: Arc::default(),
            against: None,
            jobs: NonZeroUsize::MIN,
            fail_on_rejection: false,
            require_confirmed: None,
            refuses_other_findings: false,
            class_path: Vec::new(),
            javac_flags: Vec::new(),
            repeat: None,
        }
    }

    /// The flags for javac. It takes preview features if the VM does.
    pub(crate) fn all_javac_flags(&self) -> Vec<String> {
        let common = self.plan.choices.common_flags.iter();
        let previews = common.filter(|it| *it == ENABLE_PREVIEW && !self.javac_flags.contains(it));
        self.javac_flags.iter().chain(previews).cloned().collect()
    }

    pub(crate) fn stop(&self) -> Stop {
        Stop {
            flag: self.stop.clone(),
            ..Stop::default()
        }
    }
}
