//! Our own VM as a [`Backend`].

mod blame;
mod compilation_report;
mod coverage;
mod executor;
mod features;
mod knobs;
mod mode_draw;
mod modes;
mod simplify;
mod stages;
mod tuning;
mod witness;

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use jitfuzz_classfile::ClassFile;
use jitfuzz_classgen::{Library, Program, Shape};

use crate::backend::{
    Backend, Blame, Blamer, Choices, Coverage, Draw, Frontend, Place, Plan, Sampler, StoredKnobs,
    Traits, Worker,
};
use crate::compare::{Assessment, Failure, Interpreter, Predicate};
use crate::model::{Error, Executor, Kind, KnobValue, Lineup, Mode, ModeName, Target, Testcase};
use crate::process::{ShellCommand, Stop};

pub use compilation_report::write_compilation_report;
pub(crate) use coverage::{Row, Sites, sites};
pub use executor::Embedded;
pub(crate) use jitfuzz_vm::library_class;
pub use knobs::apply_environment;
use mode_draw::ModeDraw;
pub(crate) use modes::Compilers;
pub use modes::ModeDefinition;
use tuning::{BASELINE_ALONE, OPTIMIZER_ALONE, Tuning, fixed};
pub(crate) use witness::Witness;

/// The embedded VM has some later methods too, but `--hotspot` must work with the JDK that builds its library.
const LIBRARY_RELEASE: u16 = 17;

#[derive(Debug)]
struct EmbeddedBackend;

/// The default modes that this machine has, against `nojit`.
pub(super) fn plan() -> Plan {
    let available = ModeDefinition::DEFAULT
        .iter()
        .filter(|it| it.is_available());
    let modes = available.map(|mode| mode.name().into()).collect();
    let mut choices = Choices::new(ModeDefinition::DEFAULT[0].name().into(), modes);
    choices.library = Library::small(LIBRARY_RELEASE);
    Plan {
        backend: Arc::new(EmbeddedBackend),
        choices,
    }
}

/// Takes those knobs from an environment that cannot make two modes alike. It gives the variables that it left.
pub(super) fn inherit(
    choices: &mut Choices,
    variables: &[(OsString, OsString)],
) -> Result<Vec<String>, Error> {
    let mut left = Vec::new();
    for (knob, variable, value) in knobs::knob_variables(variables.iter().cloned()) {
        let setting = knobs::checked(&variable, &value)?;
        if knob.is_inherited() {
            choices.common_knobs.push(setting)
        } else {
            left.push(variable)
        }
    }
    Ok(left)
}

/// Answers a [`Worker`]'s requests on stdin and stdout. The process exits when stdin closes, even in the
/// midst of a run.
pub fn serve_worker(gives_features: bool) -> Result<(), Error> {
    let mut vm = Embedded::new()?;
    vm.gives_features = gives_features;
    super::worker::serve(&mut vm)
}

/// Our interpreter, in this process.
pub(crate) fn interpreter() -> Result<Option<Interpreter>, Error> {
    Ok(Some(Interpreter {
        vm: Box::new(Embedded::new()?),
        mode: Mode::new(ModeDefinition::DEFAULT[0].name()),
    }))
}

/// The usual spelling of a mode, even of one that this machine lacks.
pub(super) fn spelling(mode: &str) -> Option<ModeName> {
    Some(ModeDefinition::named(mode).ok()?.name().into())
}

fn has_compiler(mode: &str) -> bool {
    ModeDefinition::named(mode).is_ok_and(|it| it.compilers != Compilers::None)
}

/// The knobs of each run of a mode.
fn knob_sets(mode: &ModeDefinition, draw: Draw<'_>, control_fuel: u16) -> Vec<Vec<KnobValue>> {
    let tuning = |program| Tuning::of(program, control_fuel);
    match draw {
        _ if mode.compilers == Compilers::None => vec![Vec::new()],
        Draw::Input(target, program, _) => {
            let tuning = tuning(program);
            let mut knobs = tuning.knobs(mode);
            match target {
                // The passes that speculate need the profile of some interpreted calls.
                Target::Optimizer => knobs.extend(tuning.threshold()),
                Target::Recompile => knobs.push(fixed("JIT_CHECK_REUSE", "1")),
                Target::Jitfuzz | Target::Mutate | Target::HotSpot => {}
            }
            vec![knobs]
        }
        // Classic seeds are the regression gate, which runs each mode exactly as its table row says.
        Draw::Seed(_, program) if program.shape() != Shape::Classic => {
            vec![tuning(program).knobs(mode)]
        }
        _ if mode.compilers == Compilers::Each => {
            vec![vec![BASELINE_ALONE], vec![OPTIMIZER_ALONE]]
        }
        _ => vec![Vec::new()],
    }
}

impl Backend for EmbeddedBackend {
    fn name(&self) -> Option<&str> {
        None
    }

    fn mode_named(&self, name: &str) -> Result<ModeName, Error> {
        let mode = ModeDefinition::named(name)?;
        if !mode.is_available() {
            let cause = format!("mode `{name}` is missing: the compilers need x86-64 Linux");
            return Err(Error::Unavailable(cause));
        }
        Ok(mode.name().into())
    }

    fn executor(&self, choices: &Choices, stop: &Stop) -> Result<Box<dyn Executor>, Error> {
        let worker = Worker::started_with(choices.executable.clone(), &[Worker::ARGUMENT], stop);
        Ok(Box::new(worker))
    }

    fn traits(&self) -> Traits<'_> {
        Traits {
            counts_fuel: true,
            ..Traits::default()
        }
    }

    fn sampler(&self) -> &dyn Sampler {
        self
    }

    fn coverage(&self) -> Option<&dyn Coverage> {
        Some(self)
    }

    fn blamer(&self) -> &dyn Blamer {
        self
    }

    fn frontend(&self) -> Frontend {
        Frontend::Command {
            variables: Vec::new(),
            options: Vec::new(),
        }
    }

    fn compiles(&self, mode: &str, _reference: &str) -> bool {
        has_compiler(mode)
    }

    fn checked_knob(&self, variable: &str, value: &str) -> Result<KnobValue, Error> {
        knobs::checked(variable, value)
    }

    fn variable(&self, knob: &str) -> String {
        knobs::variable(knob)
    }

    fn stored_knobs(&self, mode: &Mode) -> StoredKnobs {
        let knobs = mode
            .knobs()
            .map(|(knob, value)| (self.variable(knob), value.into()));
        let mut variables = std::collections::BTreeMap::from_iter(knobs);
        let plant = variables.remove(&self.variable("PLANT"));
        StoredKnobs { variables, plant }
    }

    fn run_command(
        &self,
        choices: &Choices,
        mode: &Mode,
        class_path: &Path,
        testcase: &Testcase,
    ) -> Result<Option<ShellCommand>, Error> {
        let assign =
            |command: ShellCommand, (knob, value)| command.assign(&self.variable(knob), value);
        let command = (mode.knobs().fold(ShellCommand::default(), assign))
            .arg(&choices.executable)
            .arg("run")
            .option("--mode", mode.name())
            .option("-cp", class_path)
            .arg(testcase.main_class.replace('/', "."))
            .args(&testcase.invocation.arguments);
        Ok(Some(command))
    }
}

impl Coverage for EmbeddedBackend {
    fn recording_executor(
        &self,
        choices: &Choices,
        place: Place,
        stop: &Stop,
    ) -> Result<Box<dyn Executor>, Error> {
        if place == Place::Worker {
            let arguments = &[Worker::ARGUMENT, "--features"];
            return Ok(Box::new(Worker::started_with(
                choices.executable.clone(),
                arguments,
                stop,
            )));
        }
        let mut vm = Embedded::new()?;
        vm.gives_features = true;
        Ok(Box::new(vm))
    }
}

impl Sampler for EmbeddedBackend {
    fn variations(&self, choices: &Choices, mode: &ModeName, draw: Draw<'_>) -> Vec<Mode> {
        let definition = ModeDefinition::named(mode).expect("it was checked when it was chosen");
        let with = |knobs| Mode {
            knobs,
            ..Mode::new(definition.name())
        };
        knob_sets(definition, draw, choices.control_fuel)
            .into_iter()
            .map(with)
            .collect()
    }

    fn narrow_to_target(&self, choices: &mut Choices, target: Target) {
        match target {
            Target::Optimizer => choices.modes = vec!["ir-interp".into()],
            Target::Recompile => choices.modes.retain(|mode| has_compiler(mode)),
            Target::Jitfuzz | Target::Mutate | Target::HotSpot => {}
        }
    }

    fn narrow_to_drawn(&self, choices: &mut Choices, program: &Program, classes: &[ClassFile]) {
        // An input of the record format draws them all.
        let Some(draw) = program.mode_tuning().map(ModeDraw) else {
            return;
        };
        let chosen: Vec<_> = choices
            .modes
            .iter()
            .flat_map(|name| ModeDefinition::named(name))
            .collect();
        let drawn = draw.choose(&chosen, classes);
        choices.modes.retain(|mode| drawn.contains(&&**mode));
        choices.knobs.extend(draw.shortcut());
    }

    fn raw_class_knobs(&self) -> Result<Vec<KnobValue>, Error> {
        Ok(vec![
            fixed("MAX_HEAP", "4194304"),
            fixed("MAX_OUTPUT", "1048576"),
        ])
    }

    fn follow_up(
        &self,
        target: Target,
        lineup: &Lineup,
        first: Assessment,
        examine: &mut dyn FnMut(&Lineup) -> Result<Assessment, Error>,
    ) -> Result<Assessment, Error> {
        if target == Target::Optimizer && first.judged {
            return stages::check_each(lineup, first, examine);
        }
        Ok(first)
    }
}

impl Blamer for EmbeddedBackend {
    fn simplify_mode(
        &self,
        predicate: &mut Predicate<'_>,
        testcase: &Testcase,
        failure: &Failure,
    ) -> Result<Failure, Error> {
        // What differs from HotSpot is the reference mode itself.
        if failure.kind == Kind::HotSpot {
            return Ok(failure.clone());
        }
        let failure = simplify::without_inlining(predicate, testcase, failure)?;
        simplify::simplest_mode(predicate, testcase, &failure)
    }

    fn smaller_values(&self, knob: &str, value: &str) -> Vec<String> {
        simplify::smaller_values(knob, value)
    }

    fn blame(
        &self,
        predicate: &mut Predicate<'_>,
        testcase: &Testcase,
        failure: &Failure,
        _known: &[String],
    ) -> Result<Option<Blame>, Error> {
        // Only one of our interpreters as the reference leaves the compilers to blame.
        let reference = failure.expected.as_ref().map(|(mode, _)| mode.name());
        if reference.is_none_or(|name| spelling(name).is_none() || has_compiler(name)) {
            return Ok(None);
        }
        let mode = simplify::simplest_mode(predicate, testcase, failure)?.mode;
        Ok(Some(
            blame::Diagnosis::find(predicate, testcase, &mode)?.into(),
        ))
    }
}
