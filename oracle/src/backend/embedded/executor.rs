//! Our own VM as an [`Executor`] in this process.

use jitfuzz_vm::{Bailout, ClassPath, ClassPathError, Options, Outcome, Pass, Vm};

use super::coverage::coverage_by_row;
use super::features::features;
use crate::backend::{ModeDefinition, Witness};
use crate::model::{
    Audit, Classes, Ending, Error, Evidence, Executor, Limits, Mode, Observation, Run, TestProgram,
};

/// The embedded VM in this process. It enforces fuel but not time, and a crash in compiled code takes the process down.
pub struct Embedded {
    vm: Vm,
    modes: Vec<(&'static str, Witness, Options)>,
    /// The loaded program, or why it cannot run.
    loaded: Result<Entry, String>,
    /// Whether the evidence of its runs has features. Only a search reads them.
    pub(super) gives_features: bool,
}

struct Entry {
    main_class: String,
    test_method: Option<String>,
    arguments: Vec<String>,
}

impl Embedded {
    /// Maps the VM's memory, which every later run reuses.
    pub fn new() -> Result<Self, Error> {
        let vm = Vm::new().map_err(|cause| {
            Error::Unavailable(format!("the embedded VM did not start: {cause}"))
        })?;
        let modes = ModeDefinition::ALL
            .iter()
            .map(|mode| (mode.name(), mode.witness, mode.checked_options()));
        Ok(Self {
            vm,
            modes: modes.collect(),
            loaded: Err("no program is loaded".into()),
            gives_features: false,
        })
    }
}

impl Executor for Embedded {
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        let mut class_path = ClassPath::new();
        let added = fill(&mut class_path, program).map_err(|error| error.to_string());
        self.vm.load(class_path);
        self.loaded = added.map(|()| Entry {
            main_class: program.main_class.clone(),
            test_method: program.test_method.clone(),
            arguments: program.arguments().into(),
        });
        Ok(())
    }

    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error> {
        let entry = match &self.loaded {
            Ok(entry) => entry,
            Err(cause) => return Ok(Run::ended(Ending::Refused(cause.clone()))),
        };
        let name = ModeDefinition::named(mode.name())?.name();
        let (_, witness, options) = self
            .modes
            .iter()
            .find(|row| row.0 == name)
            .expect("every mode has a row");
        let mut options = options.clone();
        options.fuel = limits.fuel;
        for (knob, value) in mode.knobs() {
            options.set(knob, value)?;
        }
        let outcome = self.vm.run(&options, &entry.main_class, &entry.arguments);
        let features = if self.gives_features {
            features(&outcome.evidence)
        } else {
            Vec::new()
        };
        let mut run = translate(outcome, *witness, entry, options.compile.interpret_ir);
        run.evidence.features = features;
        Ok(run)
    }
}

fn fill(class_path: &mut ClassPath, program: &TestProgram) -> Result<(), ClassPathError> {
    match &program.classes {
        Classes::Memory(classes) => {
            for class in classes {
                class_path.add_class(class.clone());
            }
        }
        Classes::Path(path) => class_path.add_path(path)?,
    }
    for library in &program.invocation.libraries {
        class_path.add_path(library)?;
    }
    if let Some(release) = program.invocation.release {
        class_path.set_release(release);
    }
    Ok(())
}

fn translate(outcome: Outcome, witness: Witness, entry: &Entry, with_stages: bool) -> Run {
    use jitfuzz_vm::Ending as Vm;
    let own = || {
        outcome
            .evidence
            .methods
            .iter()
            .filter(|it| !it.method.is_built_in())
    };
    let tested = |name: &String| {
        outcome
            .evidence
            .method(&entry.main_class, name)
            .is_some_and(|it| witness.is_met_by_test(it))
    };
    let rejections = outcome
        .evidence
        .bailouts()
        .filter(|(_, bailout)| matches!(bailout, Bailout::Rejected { .. }));
    let stages = outcome
        .evidence
        .compilations
        .iter()
        .filter(|_| with_stages)
        .flat_map(|it| &it.stages);
    let evidence = Evidence {
        stages: stages
            .map(|&(stage, pass)| (stage, pass.name().into()))
            .collect(),
        confirmed: own().any(|method| witness.is_in(method))
            && entry.test_method.as_ref().is_none_or(tested),
        fuel_used: Some(outcome.fuel_used),
        tier_dependent: outcome.observed.any(),
        rejections: rejections
            .map(|(compilation, bailout)| format!("{}: {bailout}", compilation.method))
            .collect(),
        rewrites: Pass::ALL.iter().fold(0, |sum, &pass| {
            outcome.evidence.rewrites.get(pass).saturating_add(sum)
        }),
        last_pass: outcome
            .evidence
            .pass_at_limit
            .map(|pass| pass.name().into()),
        coverage: coverage_by_row(own()),
        exceptions: outcome.evidence.exceptions,
        log: outcome.log,
        ..Evidence::default()
    };
    let ending = match outcome.ending {
        Vm::Exit(code) => Ending::Exit(code & 0xff),
        Vm::OutOfFuel => Ending::OutOfFuel,
        Vm::OutputLimit => Ending::OutputLimit,
        Vm::CouldNotLoad(cause) => Ending::Refused(cause),
        ending @ Vm::Unsupported(_) => Ending::Unsupported(ending.to_string()),
        ending => Ending::Crash(ending.to_string()),
    };
    let mut observation = Observation::new(ending, outcome.stdout, outcome.stderr);
    if !evidence.tier_dependent {
        observation.audit = outcome.audit.map(|audit| {
            Box::new(Audit {
                traces: audit.traces,
                held_monitors: audit.held_monitors,
            })
        });
    }
    Run {
        observation,
        evidence,
    }
}
