//! `jitfuzz run`: the embedded VM behind a launcher that behaves like `java`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;
use std::{env, io, process, thread};

use clap::Args;
use jitfuzz_oracle::Error;
use jitfuzz_oracle::private::{ModeDefinition, apply_environment, write_compilation_report};
use jitfuzz_vm::{ClassPath, Ending, JIT_SUPPORTED, Options, Vm};

use crate::console::{Status, warn};
use jitfuzz_oracle::private::duration;

/// The exit code after a timeout, as `timeout` has it.
const TIMED_OUT: i32 = 124;

/// Run a class on the embedded VM, and exit as `java` would
///
/// Knobs in the environment, such as JITFUZZ_DEOPT_EAGER=1, are set on top of the mode.
#[derive(Args)]
#[command(after_help = "Example: jitfuzz run --mode ir-jit --print-ir -cp classes Main 10")]
pub struct Run {
    /// The mode, from `jitfuzz modes`
    #[arg(long, default_value = "jit-on")]
    mode: String,
    /// Folders and jars; also spelled -cp and -classpath [default: CLASSPATH, then the current folder]
    #[arg(long, value_name = "PATH")]
    class_path: Option<OsString>,
    /// The largest heap; also spelled -Xmx [default: 256m]
    #[arg(long, value_name = "SIZE")]
    max_heap: Option<String>,
    /// Accept missing or wrong stack maps, and only interpret; ill-typed code is still refused
    #[arg(long)]
    noverify: bool,
    /// Write what was compiled, declined and deoptimized as JSON
    #[arg(long, value_name = "FILE")]
    dump_compilation_report: Option<PathBuf>,
    /// Print the IR after each pass, to stderr
    #[arg(long)]
    print_ir: bool,
    /// Print the machine code, to stderr
    #[arg(long)]
    print_code: bool,
    /// The time that the run may take
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = |text: &str| duration(text, 1.0))]
    timeout: Duration,
    /// The class that has `main`, then its arguments
    #[arg(required = true, value_names = ["CLASS", "ARG"], num_args = 1.., trailing_var_arg = true)]
    program: Vec<String>,
}

/// Respells `java`'s flags of one dash, which clap cannot express. The program's own arguments stay as they are.
pub fn with_long_flags(arguments: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut arguments: Vec<_> = arguments.into_iter().collect();
    if arguments.get(1).is_none_or(|command| command != "run") {
        return arguments;
    }
    let command = Run::augment_args(clap::Command::new("run"));
    let takes_value = |flag: &str| {
        command
            .get_arguments()
            .any(|it| it.get_long() == flag.strip_prefix("--") && it.get_action().takes_values())
    };
    let mut rest = arguments.iter_mut().skip(2);
    while let Some(argument) = rest.next() {
        let flag = match argument.to_str() {
            Some("-cp" | "-classpath") => "--class-path".into(),
            Some("-noverify") => "--noverify".into(),
            Some("-Xmx") => "--max-heap".into(),
            Some(flag) if flag.starts_with("-Xmx") => flag.replacen("-Xmx", "--max-heap=", 1),
            Some(flag) if flag.starts_with('-') && flag != "--" => flag.into(),
            _ => break,
        };
        if flag.starts_with("--") && takes_value(&flag) {
            rest.next();
        }
        *argument = flag.into();
    }
    arguments
}

impl Run {
    pub fn execute(self) -> Result<Status, Error> {
        let options = self.options()?;
        let list = self
            .class_path
            .clone()
            .or(env::var_os("CLASSPATH"))
            .unwrap_or_default();
        let class_path = match ClassPath::parse(list) {
            Ok(class_path) => class_path,
            Err(error) => return Ok(failed(error)),
        };
        let mut vm = Vm::new()
            .map_err(|cause| Error::Unavailable(format!("the VM did not start: {cause}")))?;
        vm.load(class_path);
        let time = self.timeout;
        thread::spawn(move || {
            thread::sleep(time);
            warn(format_args!(
                "error: the run took over {} s; --timeout sets the limit",
                time.as_secs_f64()
            ));
            process::exit(TIMED_OUT);
        });
        let (class, arguments) = self.program.split_first().expect("clap requires the class");
        let outcome = vm.run_streaming(
            &options,
            class,
            arguments,
            Box::new(io::stdout()),
            Box::new(io::stderr()),
        );
        self.dump_compilation_report
            .iter()
            .try_for_each(|file| write_compilation_report(&outcome.evidence, file))?;
        Ok(match outcome.ending {
            Ending::Exit(code) => Status::Program(code as u8),
            ending => failed(ending),
        })
    }

    fn options(&self) -> Result<Options, Error> {
        let mut options = ModeDefinition::named(&self.mode)?.options();
        apply_environment(&mut options, env::vars_os())?;
        self.max_heap
            .iter()
            .try_for_each(|size| options.set("MAX_HEAP", size))?;
        if options.compiles() && (self.noverify || !JIT_SUPPORTED) {
            let why = if self.noverify {
                "the compilers take only verified code"
            } else {
                "the compilers need x86-64 Linux"
            };
            warn(format_args!("interpreting only: {why}"));
            options.disable_jit = true;
        }
        options.no_verify |= self.noverify;
        options.compile.print_ir |= self.print_ir;
        options.compile.print_code |= self.print_code;
        Ok(options)
    }
}

/// `java` exits with 1 when it cannot run a program.
fn failed(cause: impl std::fmt::Display) -> Status {
    warn(format_args!("error: {cause}"));
    Status::Program(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_flags_before_the_class_are_respelled() {
        let respell =
            |line: &str| with_long_flags(line.split(' ').map(OsString::from)).join(" ".as_ref());
        assert_eq!(
            respell("jitfuzz run --mode nojit -cp -Xmx -Xmx8m --noverify -Xmx 9m Main -cp -Xmx1"),
            "jitfuzz run --mode nojit --class-path -Xmx --max-heap=8m --noverify --max-heap 9m Main -cp -Xmx1"
        );
        assert_eq!(respell("jitfuzz gate -cp x"), "jitfuzz gate -cp x");
    }
}
