//! A JDK's HotSpot as a [`Backend`].

mod blame;
mod code;
mod cpu;
mod directives;
mod edges;
mod events;
mod executor;
mod flags;
mod graal;
mod jvm;
mod legal;
mod log;
mod modes;
mod pathology;
mod requires;
mod runner;
mod sampler;
mod scope;
mod setups;
mod switch;
mod variation;
mod vocabulary;
mod warm_up;
mod watchdog;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::find_mode;
use crate::backend::{
    Backend, Blame, Blamer, Choices, Coverage, Frontend, Launcher, Place, Plan, Platform,
    Portability, Sampler, Switch, Traits,
};
use crate::compare::{Examiner, Failure, Predicate};
use crate::model::{
    EdgeMap, Ending, Error, Executor, Limits, Lineup, Mode, ModeName, TestProgram, Testcase,
};
use crate::process::{Jdk, Launch, ShellCommand, Stop, release_of};
use blame::Inquiry;
pub(crate) use executor::HotSpot;
pub(crate) use flags::name_of as flag_name;
use jvm::Jvm;
use modes::BaseMode;
use requires::Properties;
use scope::Scope;
use variation::{ALIGNED, Variations, is_overridden};

const NAME: &str = "hotspot";

/// How long the reference of a program with hash tables may take while all its identity hashes are 1.
const COLLIDING_TIME: Duration = Duration::from_secs(3);
/// Identity hashes count up. They then depend on what the JVM has hashed before, and so on its flags.
const COUNTING_HASHES: &str = "-XX:hashCode=3";

#[derive(Debug)]
struct HotSpotBackend {
    jvm: Jvm,
    variations: Variations,
    /// They cost a JVM, so they are asked for when a test first needs them.
    properties: OnceLock<Properties>,
}

/// The JDK's HotSpot, with all of its modes against its interpreter.
pub(crate) fn plan(jdk: &Jdk) -> Result<Plan, Error> {
    let jvm = Jvm::probe(jdk)?.with_library()?;
    if !jvm.has_compilers() {
        let java = jdk.java().display();
        return Err(Error::Unavailable(format!(
            "{java} is no HotSpot with C1 and C2; describe it in a profile"
        )));
    }
    let variations = Variations::of(jvm.clone())?;
    let mut modes = Vec::from_iter(jvm.modes().map(|mode| mode.name().into()));
    let file_modes = Vec::from_iter(modes.pop());
    let mut choices = Choices::new(modes.remove(0), modes);
    choices.file_modes = file_modes;
    choices.release = release_of(&jvm.version);
    choices.library = jvm.library;
    Ok(Plan {
        backend: Arc::new(HotSpotBackend {
            jvm,
            variations,
            properties: OnceLock::new(),
        }),
        choices,
    })
}

impl HotSpotBackend {
    /// Only its own interpreter as the reference leaves the compilers to blame.
    fn inquiry<'i, 'p>(
        &'i self,
        predicate: &'i mut Predicate<'p>,
        testcase: &'i Testcase,
        failure: &'i Failure,
    ) -> Option<Inquiry<'i, 'p>> {
        let (reference, _) = failure.expected.as_ref()?;
        (reference.name() == BaseMode::Interpreter.name())
            .then(|| Inquiry::new(&self.jvm, predicate, testcase, failure))
    }
}

impl Backend for HotSpotBackend {
    fn name(&self) -> Option<&str> {
        Some(NAME)
    }

    fn mode_named(&self, name: &str) -> Result<ModeName, Error> {
        find_mode(name, NAME, self.jvm.modes().map(BaseMode::name))
    }

    fn executor(&self, _: &Choices, stop: &Stop) -> Result<Box<dyn Executor>, Error> {
        Ok(Box::new(HotSpot::on(self.jvm.clone(), stop.clone())))
    }

    fn frontend(&self) -> Frontend {
        Frontend::Command {
            variables: Vec::new(),
            options: vec![
                "--vm".into(),
                NAME.into(),
                "--java".into(),
                self.jvm.jdk.java().into(),
            ],
        }
    }

    fn traits(&self) -> Traits<'_> {
        Traits {
            jdk_version: Some(&self.jvm.version),
            cpu: self.jvm.arch(),
            slowness: Some(self.jvm.slowness()),
            compilation_time: Some(self.jvm.compilation_time()),
            has_launcher: true,
            has_events: true,
            full_seed_rounds: Some(warm_up::SEED_ROUNDS),
            ..Traits::default()
        }
    }

    fn sampler(&self) -> &dyn Sampler {
        &self.variations
    }

    fn coverage(&self) -> Option<&dyn Coverage> {
        Some(self)
    }

    fn launcher(&self) -> &dyn Launcher {
        self
    }

    fn blamer(&self) -> &dyn Blamer {
        self
    }

    fn compiles(&self, mode: &str, _reference: &str) -> bool {
        mode != BaseMode::Interpreter.name()
    }

    fn run_command(
        &self,
        _: &Choices,
        mode: &Mode,
        class_path: &Path,
        testcase: &Testcase,
    ) -> Result<Option<ShellCommand>, Error> {
        let invocation = &testcase.invocation;
        let flags = self
            .jvm
            .arguments(mode, &Scope::of(testcase), &invocation.flags)?
            .into_iter()
            .map(OsString::from);
        let main_class = testcase.main_class.replace('/', ".");
        let launch = Launch {
            cleared: Vec::new(),
            variables: mode
                .knobs()
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
            executable: self.jvm.jdk.java().into(),
            arguments: flags
                .chain(["-cp".into(), class_path.into(), main_class.into()])
                .collect(),
        };
        Ok(Some(ShellCommand::from(launch).args(&invocation.arguments)))
    }
}

impl Coverage for HotSpotBackend {
    fn recording_executor(
        &self,
        choices: &Choices,
        _: Place,
        stop: &Stop,
    ) -> Result<Box<dyn Executor>, Error> {
        let mut vm = HotSpot::on(self.jvm.clone(), stop.clone());
        vm.records = true;
        vm.reads_code = choices.switch.is_some();
        Ok(Box::new(vm))
    }

    fn edge_map(&self) -> Result<Option<EdgeMap>, Error> {
        edges::map(&self.jvm)
    }

    fn possible_events(&self) -> Option<Vec<String>> {
        vocabulary::events(&self.jvm)
    }

    fn switch(&self, name: &str, users: &[String]) -> Result<Switch, Error> {
        switch::named(&self.jvm, name, users)
    }

    fn steady(&self, mode: &Mode, switch: &Switch) -> Mode {
        switch::steady(mode, switch)
    }
}

impl Launcher for HotSpotBackend {
    fn flags_of(&self, mode: &str) -> Vec<String> {
        let flags = BaseMode::named(mode).map_or(&[][..], BaseMode::flags);
        flags.iter().map(|&flag| flag.into()).collect()
    }

    fn takes_flag(&self, _flag: &str) -> bool {
        true
    }

    fn check_flags(&self, mode: &Mode, common: &[String]) -> Result<(), Error> {
        if let Some(stray) = common
            .iter()
            .chain(&mode.flags)
            .find(|flag| !flag.starts_with('-'))
        {
            return Err(Error::Usage(format!(
                "`{stray}` is no flag of `java`, which would run it as a class"
            )));
        }
        self.jvm.check(mode, common)
    }

    fn drop_unusable_flags(&self, flags: &mut Vec<String>, users: &[String]) {
        *flags = self.variations.known(std::mem::take(flags));
        flags.retain(|ours| !users.iter().any(|users| is_overridden(ours, users)));
    }

    fn legal_difference(
        &self,
        program: &TestProgram,
        split: &mut Failure,
        limits: Limits,
        stop: &Stop,
    ) -> Result<Option<&'static str>, Error> {
        legal::difference(&self.jvm, program, split, limits, stop)
    }

    fn suit_lineup(
        &self,
        lineup: &mut Lineup,
        program: &TestProgram,
        examiner: &mut Examiner<'_>,
    ) -> Result<(), Error> {
        let has_tables = Testcase::read(program).is_ok_and(|it| {
            !Scope::of(&it).is_generated()
                && ["Map", "Set", "Hashtable", "distinct"]
                    .iter()
                    .any(|name| it.mentions(name))
        });
        if !has_tables {
            return Ok(());
        }
        let mut limits = examiner.limits;
        limits.time = limits.time.min(COLLIDING_TIME * limits.slowness);
        examiner.vm.load(program)?;
        if examiner
            .vm
            .run(&lineup.reference, limits)?
            .observation
            .ending
            == Ending::Timeout
        {
            for mode in lineup.modes.iter_mut().chain([&mut lineup.reference]) {
                mode.flags
                    .extend([jvm::UNLOCK_EXPERIMENTAL, COUNTING_HASHES].map(String::from));
            }
        }
        Ok(())
    }

    fn may_meet(&self, requirement: &str, users: &[String]) -> Result<bool, Error> {
        let properties = match self.properties.get() {
            Some(known) => known,
            None => {
                let asked = Properties::of(&self.jvm, &self.variations)?;
                self.properties.get_or_init(|| asked)
            }
        };
        Ok(properties.may_meet(requirement, users))
    }

    fn realigned(&self, mode: &Mode) -> Vec<Mode> {
        let aligned = |flag: &str| {
            let mut other = mode.clone();
            other.flags.retain(|it| !is_overridden(it, flag));
            other.with_flags([flag])
        };
        let flags = [
            ALIGNED,
            "-XX:ObjectAlignmentInBytes=8",
            "-XX:ObjectAlignmentInBytes=32",
        ];
        let own = mode
            .flags()
            .find(|it| is_overridden(it, ALIGNED))
            .unwrap_or(flags[1]);
        let uses_c2 = BaseMode::named(mode.name()).is_ok_and(BaseMode::uses_c2);
        let others = flags.into_iter().filter(|&flag| flag != own && uses_c2);
        others.map(aligned).collect()
    }

    fn plain_java(
        &self,
        mode: &Mode,
        testcase: &Testcase,
    ) -> Result<Option<(Jdk, Vec<String>)>, Error> {
        let flags = self
            .jvm
            .arguments(mode, &Scope::of(testcase), &testcase.invocation.flags)?;
        Ok(Some((self.jvm.jdk.clone(), flags)))
    }

    fn platform(&self) -> Result<Option<Platform>, Error> {
        let jvm = &self.jvm;
        let words = |names: &[&str]| {
            Vec::from_iter(names.iter().filter_map(|it| jvm.property(it))).join(" ")
        };
        let logged = jvm.cpu_log()?;
        let first = |start: &str| {
            logged
                .iter()
                .find_map(|it| Some(it.strip_prefix(start)?.split_once(':')?.1.trim()))
        };
        let extensions = logged
            .iter()
            .filter_map(|it| it.strip_prefix("Enabled RV64 feature ")?.split('"').nth(1));
        let features = first("CPU").into_iter().chain(extensions);
        Ok(Some(Platform {
            jdk: words(&["java.vm.name", "java.runtime.version", "jdk.debug"]),
            system: words(&["os.name", "os.arch"]),
            // An emulator shows the model of the machine that it runs on.
            cpu: Vec::from_iter(
                first("model name")
                    .filter(|_| jvm.cpu() == cpu::Cpu::X64)
                    .into_iter()
                    .chain(features),
            )
            .join(", "),
        }))
    }

    fn abort_on_bailout(&self, mode: &Mode) -> Vec<String> {
        match BaseMode::named(mode.name()).is_ok_and(BaseMode::uses_graal) {
            true => self.jvm.graal_flags(["CompilationFailureAction=ExitVM"]),
            false => self.variations.known(vec![
                jvm::UNLOCK.into(),
                "-XX:+AbortVMOnCompilationFailure".into(),
            ]),
        }
    }

    fn default_modes(&self) -> Vec<Mode> {
        let synchronous = Mode::new(BaseMode::Default.name());
        vec![
            synchronous.clone(),
            synchronous.with_flags(["-XX:+BackgroundCompilation"]),
        ]
    }

    fn portability(&self, mode: &Mode, flags: &[String]) -> Portability {
        requires::portability(&self.jvm, BaseMode::named(mode.name()).ok(), flags)
    }
}

impl Blamer for HotSpotBackend {
    fn blame(
        &self,
        predicate: &mut Predicate<'_>,
        testcase: &Testcase,
        failure: &Failure,
        known: &[String],
    ) -> Result<Option<Blame>, Error> {
        match self.inquiry(predicate, testcase, failure) {
            Some(inquiry) => inquiry.blame(known),
            None => Ok(None),
        }
    }

    fn blames_by_experiment(&self) -> bool {
        true
    }

    fn without(
        &self,
        testcase: &Testcase,
        mode: &Mode,
        needs: &BTreeSet<String>,
    ) -> Option<(Testcase, Vec<String>)> {
        // There the library is compiled too, wherever its calls come from.
        if mode.name() == BaseMode::Default.name() && needs.iter().any(|it| blame::is_call(it)) {
            return None;
        }
        blame::hiding(testcase, &Vec::from_iter(needs.iter().cloned()))
    }

    fn explain(
        &self,
        predicate: &mut Predicate<'_>,
        testcase: &Testcase,
        failure: &Failure,
        found: Option<&Blame>,
    ) -> Result<Option<Blame>, Error> {
        let inquiry = self.inquiry(predicate, testcase, failure);
        inquiry.map(|it| it.explain(found)).transpose()
    }
}
