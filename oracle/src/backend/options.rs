//! The flags that choose a VM and what is compared on it. The command and the fuzz targets take the same ones.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use jitfuzz_classfile::class_path::expand;
use jitfuzz_classgen::{Filter, KindSet, OpcodeSet, Subset};

use super::{embedded, filter, hotspot, profile};
use crate::backend::{CustomVm, Plan, Settings};
use crate::model::{ENABLE_PREVIEW, Error, Mode};
use crate::process::Jdk;

/// The time that a run of a search may take.
const SEARCH_TIME: Duration = Duration::from_secs(20);

/// A process's environment.
type Variables = [(OsString, OsString)];

/// The flags that name a VM.
#[derive(Args, Clone, Debug)]
pub struct VmName {
    /// The JVM to judge: embedded, hotspot (that of --java), cratonvm, or a profile's .json file [default: embedded; hotspot for hunt and reach]
    #[arg(long, value_name = "NAME|PROFILE")]
    pub vm: Option<PathBuf>,
    /// A `java` executable or a JDK's folder [default: JAVA_HOME, then PATH]
    #[arg(long, value_name = "PATH")]
    pub java: Option<PathBuf>,
}

/// The JDK at a path, or else that of the environment.
pub fn locate_jdk(path: Option<&Path>, variables: &Variables) -> Result<Jdk, Error> {
    let value =
        |name: &str| -> Option<&OsStr> { Some(&variables.iter().find(|it| it.0 == name)?.1) };
    Jdk::locate(path, value("JAVA_HOME"), value("PATH"))
}

impl VmName {
    /// The VM, with its usual modes.
    pub fn plan(&self, variables: &Variables) -> Result<Plan, Error> {
        let Some(name) = &self.vm else {
            return Ok(Plan::default());
        };
        let jdk = || locate_jdk(self.java.as_deref(), variables);
        match name.to_string_lossy().to_lowercase().as_str() {
            "embedded" => Ok(Plan::default()),
            "hotspot" => hotspot::plan(&jdk()?),
            "cratonvm" => profile::cratonvm(variables),
            _ if name.extension().is_some() || name.is_file() => {
                profile::from_file(name, variables, jdk)
            }
            _ => Err(Error::Usage(format!(
                "unknown VM `{}`: expected embedded, hotspot, cratonvm or a profile's .json file",
                name.display()
            ))),
        }
    }
}

/// The flags that make [`Settings`].
#[derive(Args, Clone, Debug)]
#[command(about = None, long_about = None)]
pub struct Options {
    /// The VM
    #[command(flatten)]
    pub name: VmName,
    /// Give another JVM this flag in every mode but the reference; may be repeated
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    vm_flag: Vec<String>,
    /// Give another JVM this flag in every mode, the reference too; may be repeated
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    common_flag: Vec<String>,
    /// Switch preview features on in every mode, the reference too, and in javac
    #[arg(long)]
    enable_preview: bool,
    /// Folders and jars that your programs use, as for `java -cp`; may be repeated
    #[arg(long, value_name = "PATH")]
    class_path: Vec<OsString>,
    /// Give javac this flag; may be repeated
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    javac_flag: Vec<String>,
    /// Generate only these idioms, as JITFUZZ_ALLOWED_KINDS does
    #[arg(long, value_name = "LIST")]
    kinds: Option<KindSet>,
    /// Generate only code around these opcodes, as JITFUZZ_ALLOWED_OPS does
    #[arg(long, value_name = "LIST")]
    ops: Option<OpcodeSet>,
    /// Generate tests for a young compiler: no calls, no handlers, no objects, and one type for each local slot
    #[arg(long)]
    leaf: bool,
    /// Generate only calls that this release of Java has [default: that of the VM]
    #[arg(long, value_name = "RELEASE", value_parser = clap::value_parser!(u16).range(8..))]
    library: Option<u16>,
    /// The modes to compare, separated by commas [default: the first eight of `jitfuzz modes`, or all of --vm]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub modes: Option<Vec<String>>,
    /// The mode whose result is taken as right [default: nojit, or the first of --vm]
    #[arg(long, value_name = "MODE")]
    pub reference: Option<String>,
    /// Set a knob, or a variable of another JVM, on top of every mode but the reference; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    extra_env: Vec<(String, String)>,
    /// How many of the embedded optimizer's heuristic decisions an input may perturb in each compilation
    #[arg(long, value_name = "N", default_value_t = Plan::CONTROL_FUEL)]
    fuel: u16,
    /// The time that one run may take [default: 60, or 20 in a search]
    #[arg(long, value_name = "SECONDS", value_parser = |text: &str| duration(text, 1.0))]
    pub timeout: Option<Duration>,
    /// The CPU time that one compilation of HotSpot may take [default: 10, or 40 on a debug build]
    #[arg(long, value_name = "SECONDS", value_parser = |text: &str| duration(text, 1.0))]
    compile_timeout: Option<Duration>,
    #[arg(skip)]
    is_search: bool,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text
        .split_once('=')
        .ok_or("expected KEY=VALUE, such as JITFUZZ_DEOPT_EAGER=1")?;
    Ok((key.into(), value.into()))
}

/// A time above zero, as a number of units of this many seconds.
pub fn duration(text: &str, unit: f64) -> Result<Duration, &'static str> {
    let time = text
        .parse::<f64>()
        .ok()
        .and_then(|count| Duration::try_from_secs_f64(count * unit).ok());
    // Much more would overflow the clock that it is added to.
    time.filter(|time| !time.is_zero() && time.as_secs() <= u32::MAX.into())
        .ok_or("expected a number above 0 and under 100 years")
}

impl Options {
    /// Takes a shorter time limit, unless the user has set one. A search's input takes milliseconds, or a second on a
    /// debug build.
    pub fn default_to_search(&mut self) {
        self.is_search = true;
    }

    /// Checks the flags and the environment. It also gives the knobs of the environment that it left out, since modes
    /// set their own tiers. `executable` is this program, which has the `custom` VM in it if there is one.
    pub fn settings(
        &self,
        custom: Option<CustomVm>,
        variables: &Variables,
        executable: PathBuf,
    ) -> Result<(Settings, Vec<String>), Error> {
        let mut given = Filter::default();
        (given.kinds, given.opcodes) = (self.kinds, self.ops);
        if self.leaf {
            given.subset = Subset::LEAF;
        }
        let filter = given.or(&filter::read(variables)?);
        let mut plan = match custom {
            Some(vm) => vm.inside(executable.clone(), &filter)?,
            None => self.name.plan(variables)?,
        };
        plan.choices.filter = filter.or(&plan.choices.filter);
        plan.choices.control_fuel = self.fuel;
        self.modes.iter().try_for_each(|it| plan.set_modes(it))?;
        self.reference
            .iter()
            .try_for_each(|it| plan.set_reference(it))?;
        self.library
            .iter()
            .try_for_each(|&it| plan.set_library(it))?;
        for (knob, value) in &self.extra_env {
            plan.set_knob(knob, value)?;
        }
        self.set_flags(&mut plan)?;
        let left = match plan.vm_name() {
            None => embedded::inherit(&mut plan.choices, variables)?,
            Some(_) => Vec::new(),
        };
        let mut settings = Settings::new(plan, executable);
        if self.is_search {
            settings.limits = settings.plan.limits(SEARCH_TIME);
        }
        settings.limits.time = self.timeout.unwrap_or(settings.limits.time);
        if self.compile_timeout.is_some() {
            let refusal = Error::Usage("--compile-timeout needs --vm hotspot".into());
            settings.limits.compilation = settings
                .limits
                .compilation
                .and(self.compile_timeout)
                .map(Some)
                .ok_or(refusal)?;
        }
        settings.class_path = self.class_path()?;
        settings.javac_flags.clone_from(&self.javac_flag);
        settings.refuses_other_findings =
            self.name.vm.is_none() && settings.plan.vm_name().is_none();
        Ok((settings, left))
    }

    /// The JVM is started in each mode, to see that it takes them.
    fn set_flags(&self, plan: &mut Plan) -> Result<(), Error> {
        let preview = self.enable_preview.then(|| ENABLE_PREVIEW.into());
        let common = Vec::from_iter(self.common_flag.iter().cloned().chain(preview));
        let has_flags = !(common.is_empty() && self.vm_flag.is_empty());
        if has_flags && !plan.backend.traits().has_launcher {
            return Err(Error::Usage(
                "--vm-flag, --common-flag and --enable-preview are for another JVM; add --vm, or set a knob with --extra-env".into(),
            ));
        }
        let launcher = plan.backend.launcher();
        if !common.is_empty() {
            launcher.check_flags(&plan.reference(), &common)?;
        }
        if has_flags || !plan.choices.knobs.is_empty() {
            for name in &plan.choices.modes {
                let mode = Mode::new(name.clone()).with_knobs(plan.choices.knobs.clone());
                launcher.check_flags(&mode.with_flags(&self.vm_flag), &common)?;
            }
        }
        plan.choices.flags.clone_from(&self.vm_flag);
        plan.choices.common_flags = common;
        Ok(())
    }

    /// The full path of each entry. `java` would ignore one that is missing, and the program would then fail.
    fn class_path(&self) -> Result<Vec<PathBuf>, Error> {
        let mut entries = Vec::new();
        for list in &self.class_path {
            if Path::new(list).exists() {
                // It is one entry, even if it has a colon in its name.
                entries.push(list.into());
            } else {
                entries.extend(
                    expand(list).map_err(|cause| Error::Usage(format!("--class-path: {cause}")))?,
                );
            }
        }
        let whole = |entry: PathBuf| {
            entry.canonicalize().map_err(|cause| {
                Error::Usage(format!("--class-path: {}: {cause}", entry.display()))
            })
        };
        entries.into_iter().map(whole).collect()
    }
}

#[cfg(all(test, feature = "embedded"))]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Line {
        #[command(flatten)]
        options: Options,
    }

    fn settings(line: &str, variables: &[(&str, &str)]) -> Result<(Settings, Vec<String>), Error> {
        let variables = Vec::from_iter(variables.iter().map(|it| (it.0.into(), it.1.into())));
        Line::parse_from(line.split(' '))
            .options
            .settings(None, &variables, PathBuf::new())
    }

    #[test]
    fn a_stale_export_cannot_change_a_tier() {
        let variables = [
            ("JITFUZZ_DISABLE_JIT", "1"),
            ("CRATONVM_DBG_GC_STRESS", "64k"),
            ("JITFUZZ_OTHER", "x"),
        ];
        let (inheriting, left) = settings("jitfuzz", &variables).unwrap();
        assert_eq!(left, ["JITFUZZ_DISABLE_JIT"]);
        assert_eq!(
            Vec::from_iter(inheriting.plan.inherited()),
            ["JITFUZZ_DBG_GC_STRESS=65536"]
        );
        assert!(settings("jitfuzz", &[("JITFUZZ_JIT_THRESHOLD", "0")]).is_err());
    }

    #[test]
    fn extra_knobs_spare_the_reference_and_deoptimization_gets_both_compilers() {
        let line = "jitfuzz --modes=nojit,forced-deopt,deopt-stress,NOJIT --extra-env=CRATONVM_DEOPT_REAL=true";
        let lineup = settings(line, &[]).unwrap().0.plan.lineup();
        let knobs = |mode: &Mode| {
            let knobs = mode.knobs().map(|(name, value)| format!("{name}={value}"));
            Vec::from_iter(knobs).join(" ")
        };
        let both = ["JIT_NO_IR=1 DEOPT_REAL=1", "JIT_FORCE_C2=1 DEOPT_REAL=1"];
        assert_eq!(
            Vec::from_iter(lineup.modes.iter().map(knobs)),
            [&[""][..], &both, &both].concat()
        );
        assert_eq!(lineup.modes[0], lineup.reference);
    }
}
