//! Times five Java kernels on the embedded VM and on `java`, side by side: `cargo bench -p jitfuzz --bench kernels`.
//!
//! Each kernel times itself after a warm-up, so start-up is not counted. The run fails if two VMs' results differ.

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

const KERNELS: [&str; 5] = [
    "IntegerArithmetic",
    "Fibonacci",
    "Sieve",
    "MatrixProduct",
    "BinaryTrees",
];

/// The table's columns. A name that is not a `java` command is a mode of the embedded VM.
const VMS: [&str; 5] = ["java", "java -Xint", "jit-on", "direct-emit", "nojit"];

/// The columns whose geometric means are divided.
const RATIOS: [(usize, usize); 3] = [(2, 0), (3, 2), (4, 1)];

fn jdk_tool(name: &str) -> Command {
    Command::new(env::var_os("JAVA_HOME").map_or(name.into(), |home| {
        PathBuf::from(home).join("bin").join(name)
    }))
}

fn launcher(vm: &str) -> Command {
    let (mut command, flags) = match vm.strip_prefix("java") {
        Some(flags) => (jdk_tool("java"), flags.split_whitespace().collect()),
        None => (
            Command::new(env!("CARGO_BIN_EXE_jitfuzz")),
            vec!["run", "--mode", vm],
        ),
    };
    command.args(flags);
    command
}

fn stdout(command: &mut Command) -> Result<String, Box<dyn Error>> {
    let output = command
        .output()
        .map_err(|error| format!("{command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!(
            "{command:?}: {}: {}",
            output.status,
            String::from_utf8_lossy(&output.stderr)
        )
        .into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// The milliseconds that a round of the kernel takes on each VM.
fn measure(kernel: &str, classes: &Path) -> Result<[f64; VMS.len()], Box<dyn Error>> {
    let (mut times, mut expected) = ([0.0; VMS.len()], None);
    for (vm, time) in VMS.iter().zip(&mut times) {
        let line = stdout(launcher(vm).arg("-cp").arg(classes).arg(kernel))?;
        let (checksum, nanoseconds) = line
            .trim()
            .split_once(' ')
            .ok_or(format!("{kernel} printed {line:?} on {vm}"))?;
        let expected = expected.get_or_insert(checksum.to_owned());
        if checksum != expected {
            return Err(format!(
                "{kernel} gives {checksum} on {vm}, but {expected} on {}",
                VMS[0]
            )
            .into());
        }
        *time = nanoseconds.parse::<f64>()? / 1e6;
    }
    Ok(times)
}

fn print_row(label: &str, cells: [String; VMS.len()]) {
    println!(
        "{label:<18}{}",
        cells.map(|cell| format!("{cell:>13}")).concat()
    );
}

fn main() -> Result<(), Box<dyn Error>> {
    let (sources, classes) = (
        concat!(env!("CARGO_MANIFEST_DIR"), "/benches/kernels"),
        tempfile::tempdir()?,
    );
    let files = KERNELS.map(|kernel| format!("{kernel}.java"));
    stdout(
        jdk_tool("javac")
            .current_dir(sources)
            .arg("-d")
            .arg(classes.path())
            .args(files)
            .arg("Timer.java"),
    )?;
    println!(
        "{}\n",
        stdout(jdk_tool("java").arg("--version"))?
            .lines()
            .next()
            .unwrap_or_default()
    );

    print_row("ms a round", VMS.map(String::from));
    let mut means = [1.0; VMS.len()];
    for kernel in KERNELS {
        let times = measure(kernel, classes.path())?;
        print_row(kernel, times.map(|time| format!("{time:.3}")));
        means
            .iter_mut()
            .zip(times)
            .for_each(|(mean, time)| *mean *= time.powf(1.0 / KERNELS.len() as f64));
    }
    print_row("geometric mean", means.map(|mean| format!("{mean:.3}")));
    println!();
    for (over, under) in RATIOS {
        println!(
            "{} takes {:.2} times as long as {}",
            VMS[over],
            means[over] / means[under],
            VMS[under]
        );
    }
    Ok(())
}
