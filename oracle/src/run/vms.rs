//! The VMs that one thread has started.

use crate::backend::{HotSpot, Plan};
use crate::compare::{Examiner, Interpreter, Rigor};
use crate::model::{Error, Executor, Limits};
use crate::process::{Jdk, Stop};

pub(super) struct Vms {
    vm: Box<dyn Executor>,
    hotspot: Option<Interpreter>,
    may_decline: bool,
    stop: Stop,
}

impl Vms {
    /// With a JDK, the VM under test is checked against its interpreter.
    pub(super) fn start(plan: &Plan, hotspot: Option<&Jdk>, stop: Stop) -> Result<Self, Error> {
        Ok(Self {
            vm: plan.executor(&stop)?,
            hotspot: hotspot
                .map(|jdk| HotSpot::interpreter(jdk, plan, &stop))
                .transpose()?,
            may_decline: plan.backend.traits().may_decline,
            stop,
        })
    }

    pub(super) fn examiner(&mut self, limits: Limits) -> Examiner<'_> {
        Examiner {
            vm: &mut *self.vm,
            hotspot: self.hotspot.as_mut(),
            limits,
            rigor: Rigor::Thorough,
            may_decline: self.may_decline,
            stop: &self.stop,
        }
    }
}
