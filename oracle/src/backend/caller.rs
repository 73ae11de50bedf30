//! A VM whose executor a caller of the library brings, as a [`Backend`].

use std::sync::Arc;

use super::find_mode;
use crate::backend::{Backend, Choices, Frontend, Plan};
use crate::model::{Error, Executor, Lineup, ModeName};
use crate::process::Stop;

/// A VM of which only an executor is known, and the caller has that.
#[derive(Debug)]
struct CallersVm {
    modes: Vec<ModeName>,
}

impl Plan {
    /// The VM of a caller who brings its executor and its lineup.
    pub(crate) fn of_caller(lineup: &Lineup) -> Self {
        let modes: Vec<_> = lineup.modes.iter().map(|mode| mode.name.clone()).collect();
        Self {
            choices: Choices::new(lineup.reference.name.clone(), modes.clone()),
            backend: Arc::new(CallersVm { modes }),
        }
    }
}

impl Backend for CallersVm {
    fn name(&self) -> Option<&str> {
        Some("custom")
    }

    fn mode_named(&self, name: &str) -> Result<ModeName, Error> {
        find_mode(name, "the VM", self.modes.iter().map(|mode| &**mode))
    }

    fn executor(&self, _: &Choices, _: &Stop) -> Result<Box<dyn Executor>, Error> {
        Err(Error::Unavailable(
            "there is no VM to start: bring an executor, or build jitfuzz-oracle with its `embedded` feature".into(),
        ))
    }

    fn frontend(&self) -> Frontend {
        Frontend::Unknown
    }
}
