//! `cargo xtask check-example`: takes the bugs of `examples/toy-vm` from its two fuzz targets to reduced findings.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde::Deserialize;

use crate::folders;
use crate::process::{self, Finished, pasted};
use crate::reports::{self, Statistics, Totals};

/// A division by a constant and its operand need no more.
const MAX_INSTRUCTIONS: u64 = 12;

/// Find the bugs of the toy VM and the toy compiler with cargo-fuzz, reduce them, and run the findings' commands
#[derive(Args)]
pub struct CheckExample {}

#[derive(Deserialize)]
struct Sweep {
    rows: Vec<Row>,
}

#[derive(Deserialize)]
struct Row {
    opcode: String,
    grade: String,
    detail: String,
}

/// One target of the example, and the folder of its runs.
struct Example {
    target: &'static str,
    folder: PathBuf,
}

impl Example {
    fn new(target: &'static str) -> Result<Self> {
        let folder = folders::fresh(Path::new("check-example").join(target))?;
        fs::create_dir(folder.join("corpus"))?;
        Ok(Self { target, folder })
    }

    /// `HERE` in a flag stands for its folder. cargo-fuzz exits with 1 whether the target or its build failed, so each step
    /// must leave a file too.
    fn run(&self, name: &str, code: i32, flags: &str) -> Result<Finished> {
        let here = self.folder.to_string_lossy();
        let mut command = process::command("cargo", &folders::checkout().join("examples/toy-vm"));
        // A backtrace would make each panic take as long as fifty programs.
        command
            .env_remove("RUST_BACKTRACE")
            .args([
                "fuzz",
                "run",
                "--sanitizer=none",
                "--release",
                "--no-trace-compares",
                self.target,
            ])
            .arg(self.folder.join("corpus"))
            .arg("--")
            .args(flags.split(' ').map(|it| it.replace("HERE", &here)))
            .arg(format!("--json={here}/{name}.json"));
        process::run(&mut command, &self.folder.join(format!("{name}.log")))?.must_exit(code)
    }

    fn report<T: for<'a> Deserialize<'a>>(&self, name: &str, code: i32, flags: &str) -> Result<T> {
        self.run(name, code, flags)?;
        reports::read(&self.folder.join(format!("{name}.json")))
    }

    /// There is a small finding whose signature starts so, and its command shows the split.
    fn has_reduced(&self, totals: &Totals, signature: &str) -> Result<()> {
        let mut findings = totals.findings.iter();
        let finding = findings
            .find(|it| it.signature.starts_with(signature) && it.instructions <= MAX_INSTRUCTIONS);
        let finding = finding.with_context(|| {
            format!(
                "no reduced finding of {signature} in {}",
                self.folder.display()
            )
        })?;
        let finished = process::run(
            &mut pasted(&finding.repro, &self.folder),
            &self.folder.join("repro.log"),
        )?
        .must_exit(1)?;
        ensure!(
            finished.output().contains("SPLIT"),
            "{} shows no split",
            finding.repro
        );
        println!(
            "{}: {} instructions outside main",
            finding.signature, finding.instructions
        );
        Ok(())
    }
}

impl CheckExample {
    pub fn execute(self) -> Result<()> {
        check_vm(&Example::new("toy")?)?;
        let compiler = &Example::new("calculator")?;
        check_sweep(compiler)?;
        check_hunt(compiler)?;
        check_keep_going(compiler)
    }
}

fn check_vm(toy: &Example) -> Result<()> {
    // Without the filter the toy lacks what most programs need, and an unoptimized build may take minutes to meet its bug.
    toy.run(
        "fuzz",
        1,
        "-seed=1 --ops=idiv -max_total_time=120 -artifact_prefix=HERE/",
    )?;
    let artifact = folders::artifact(&toy.folder)
        .with_context(|| format!("no artifact; see {}/fuzz.log", toy.folder.display()))?;
    fs::rename(artifact, toy.folder.join("input"))?;
    toy.has_reduced(
        &toy.report("replay", 1, "--replay=HERE/input --out=HERE/findings")?,
        "optimized:division",
    )?;
    toy.run(
        "hurried",
        1,
        "--replay=HERE/input --out=HERE/hurried --time-to-reduce=0.000001",
    )?;
    let totals: Totals = reports::read(&toy.folder.join("hurried.json"))?;
    let hurried = totals
        .findings
        .first()
        .context("a reduction that ran out of time left no finding")?;
    let report = fs::read_to_string(hurried.folder.join("report.txt"))?;
    ensure!(report.contains("not reduced to the end"), "{report}");
    Ok(())
}

fn check_sweep(calculator: &Example) -> Result<()> {
    let Sweep { rows } = calculator.report("sweep", 1, "--sweep --timeout=1")?;
    for (opcode, grade, detail) in [
        ("iadd", "right", ""),
        ("ishr", "wrong", "t(-1, 1): expected -1, got 2147483647"),
        (
            "idiv",
            "crashed",
            "t(0, 0): expected java.lang.ArithmeticException, got crash (SIGABRT)",
        ),
        (
            "irem",
            "crashed",
            "t(0, 0): expected java.lang.ArithmeticException, got crash (panic at ",
        ),
        ("i2s", "crashed", "t(1000000007): expected -13817, got hang"),
        ("nop", "declined", "nop at 0"),
        ("fadd", "declined", "it is outside the compiler's `Subset`"),
    ] {
        let row = rows.iter().find(|it| it.opcode == opcode).context(opcode)?;
        ensure!(
            row.grade == grade && row.detail.starts_with(detail),
            "{opcode} is {}: {}",
            row.grade,
            row.detail
        );
    }
    Ok(())
}

/// Each bug gets one finding, though many programs show it, and the next hunt knows them.
fn check_hunt(calculator: &Example) -> Result<()> {
    let hunt =
        "--hunt --seed=1 --jobs=1 --count=400 --timeout=2 --time-to-reduce=20 --out=HERE/hunt";
    let totals: Totals = calculator.report("hunt", 1, hunt)?;
    for signature in [
        "compiled:shift",
        "compiled:division:SIGABRT",
        "compiled:panic at ",
    ] {
        calculator.has_reduced(&totals, signature)?;
    }
    let (findings, repeats) = (
        totals.findings.len() as u64,
        totals.known.values().sum::<u64>(),
    );
    ensure!(
        findings <= 6 && repeats > findings,
        "{findings} findings, and {repeats} repeats"
    );
    ensure!(
        totals.judged * 10 >= totals.programs * 9,
        "only {} programs were judged",
        totals.judged
    );
    let again: Totals = calculator.report("again", 0, &hunt.replace("400", "40"))?;
    ensure!(
        again.findings.is_empty(),
        "the same programs gave new findings"
    );
    // As if an edit had moved the panic since its finding was written.
    let panic = totals
        .findings
        .iter()
        .find(|it| it.signature.contains("panic at "));
    let panic = panic.context("no finding is a panic")?;
    for file in folders::files(&panic.folder) {
        if file.extension().is_some_and(|it| it == "json") {
            let moved = format!("{}0", panic.signature);
            fs::write(
                &file,
                fs::read_to_string(&file)?.replace(&panic.signature, &moved),
            )?;
        }
    }
    let elsewhere = hunt
        .replace("400", "100")
        .replace("HERE/hunt", "HERE/other --known=HERE/hunt/findings");
    let known: Totals = calculator.report("known", 0, &elsewhere)?;
    ensure!(
        known.known.contains_key(&panic.signature),
        "a panic that has moved is not known: {:?}",
        known.known
    );
    Ok(())
}

/// Under libFuzzer a signal ends no run, and the compiler's edges guide the search.
fn check_keep_going(calculator: &Example) -> Result<()> {
    let flags = "-seed=1 -runs=400 --timeout=2 --keep-going=HERE/failed";
    let output = calculator.run("keep-going", 0, flags)?.output();
    let statistics: Statistics = reports::read(&calculator.folder.join("keep-going.json"))?;
    ensure!(
        statistics.inputs >= 399 && statistics.confirmed() * 10 >= statistics.inputs * 7,
        "{output}"
    );
    ensure!(output.contains("crash (SIGABRT)"), "no input crashed");
    ensure!(
        !folders::files(&calculator.folder.join("corpus")).is_empty(),
        "no input showed a new edge"
    );
    Ok(())
}
