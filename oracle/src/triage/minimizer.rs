//! Reduces a program that has no seed behind it: a class with its helpers, a jar, or Java source.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Cursor, Write};
use std::path::{self, Component, Path, PathBuf};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::Diagnosis;
use super::layout::CRASH_REPORT;
use crate::corpus::{FileKind, ProgramFile, ProgramOptions, source_root};
use crate::examination::Examination;
use crate::reduce::{SourceCompiler, Specimen, Trial};
use crate::shell::ShellCommand;
use crate::{Error, Executor, Jdk, Judge, Kind, Lineup, Remark, Settings, Summary, stored};

/// Reduces one file. It never changes that file, or any other that the program is made of.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Minimizer {
    /// What is compared. Once its `stop` is set, the reduction ends and the best so far is written.
    pub settings: Settings,
    /// The folder that gets the result, under the input's name.
    pub out: PathBuf,
}

/// What a [`Minimizer`] has written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Minimized {
    /// The reduced program. Its options are beside it.
    pub file: PathBuf,
    /// How many instructions it had outside `main`.
    pub instructions_before: usize,
    /// How many it has now.
    pub instructions: usize,
    /// Whether the reduction was stopped before its end.
    pub is_partial: bool,
    /// The verdict on the reduced program, with its signature and blame.
    pub summary: Summary,
    /// A command that exits with 1 while it fails, if `jitfuzz` can drive the VM.
    pub repro: Option<String>,
    /// The plain command of another JVM that shows the failure. For Java source it starts with `javac`.
    pub command: Option<String>,
}

impl Minimizer {
    /// One that runs to its end.
    pub fn new(settings: Settings, out: PathBuf) -> Self {
        Self { settings, out }
    }

    /// Reduces a file that fails on the VM of the settings, and finds what is at fault. `progress` is told each new size.
    pub fn run(
        &self,
        file: &Path,
        jdk: impl Fn() -> Result<Jdk, Error>,
        mut progress: impl FnMut(usize),
    ) -> Result<Minimized, Error> {
        self.minimize(
            &mut self.settings.subject(),
            None,
            file,
            &jdk,
            &mut progress,
        )
    }

    /// Reduces a file on which the modes of any VM disagree.
    pub fn run_on(
        &self,
        vm: &mut dyn Executor,
        lineup: &Lineup,
        file: &Path,
        jdk: impl Fn() -> Result<Jdk, Error>,
        mut progress: impl FnMut(usize),
    ) -> Result<Minimized, Error> {
        self.minimize(vm, Some(lineup), file, &jdk, &mut progress)
    }

    fn minimize(
        &self,
        vm: &mut dyn Executor,
        other_lineup: Option<&Lineup>,
        file: &Path,
        jdk: &dyn Fn() -> Result<Jdk, Error>,
        progress: &mut dyn FnMut(usize),
    ) -> Result<Minimized, Error> {
        let settings = &self.settings;
        let external = settings.vm.as_ref().filter(|_| other_lineup.is_none());
        let is_embedded = other_lineup.is_none() && external.is_none();
        let lineup = other_lineup.cloned().unwrap_or_else(|| settings.lineup());
        let program = ProgramFile::open(file, jdk)?;
        let original = program.specimen()?;
        let result = self.destination(file, &program, &original)?;
        let examination =
            program.examine(Judge::new(vm).within(settings.limits), &lineup, settings);
        settings.stop().check()?;
        let examination = examination?;
        let fault = examination
            .faults
            .iter()
            .find(|it| matches!(it.kind, Kind::Split | Kind::IrVerifyReject));
        let fault = fault.ok_or_else(|| no_split(file, &examination))?;
        let mut trial =
            Trial::new(vm, None, settings.limits, &original, fault)?.expect("it is a comparison");
        trial.stop = Some(&settings.stop);
        if external.is_some() {
            trial.screen_by(&original)?;
        }
        if trial.confirm(&original, &fault.mode)?.is_none() {
            return Err(Error::damaged(
                file,
                "it splits from disk, but not from its classes alone",
            ));
        }

        let (mut diagnosis, mut javac) = (Diagnosis::new(original.clone(), fault.clone()), None);
        if program.kind == FileKind::Java {
            diagnosis.source =
                Some(String::from_utf8_lossy(&fs::read(file).map_err(Error::at(file))?).into());
            javac = Some(trial.unless_stopped(SourceCompiler::start(
                &jdk()?,
                file,
                &source_root(file)?,
            ))?);
        }
        let mut outcome =
            diagnosis.minimize(
                &mut trial,
                is_embedded,
                |diagnosis, trial| match &mut javac {
                    Some(javac) => diagnosis.reduce_source(javac, trial, progress),
                    None => diagnosis.reduce_classes(trial, progress),
                },
            );
        if outcome.is_ok() && is_embedded {
            outcome = diagnosis.blame(&mut trial);
        } else if let (Ok(()), Some(vm)) = (&outcome, external) {
            outcome = diagnosis.blame_flags(vm, &mut trial);
        }
        self.write(file, &result, &diagnosis)?;
        stored::write(
            &result.with_extension("json"),
            &ProgramOptions::of_finding(&diagnosis, lineup.reference.name(), external),
        )?;
        let is_partial = matches!(outcome, Err(Error::Interrupted));
        if !is_partial {
            outcome?;
        }
        let name = original.main_class.replace('/', ".");
        let mut report = Examination {
            faults: vec![diagnosis.fault.clone()],
            ..examination
        }
        .report(&name, true);
        report
            .remarks
            .iter_mut()
            .for_each(|remark| diagnosis.annotate(remark));
        let mut summary = Summary::default();
        summary.add(report);
        let repro = settings
            .judging_command("path-gate", &diagnosis.fault)
            .option("--corpus", &result)
            .to_string();
        let (instructions_before, instructions) = (original.size(), diagnosis.specimen.size());
        let repro = other_lineup.is_none().then_some(repro);
        let out = path::absolute(&self.out).map_err(Error::at(&self.out))?;
        let class_path = if program.kind == FileKind::Jar {
            &result
        } else {
            &out
        };
        let command =
            external.map(|vm| vm.command(&diagnosis.fault.mode, class_path, &diagnosis.specimen));
        let mut command = command.transpose()?.map(|it| it.to_string());
        if let Some(run) = command.as_mut().filter(|_| program.kind == FileKind::Java) {
            let compile = ShellCommand::default()
                .arg(jdk()?.javac()?)
                .option("-encoding", "UTF-8");
            *run = format!(
                "{} && {run}",
                compile.option("-sourcepath", &out).arg(&result)
            );
        }
        Ok(Minimized {
            file: result,
            instructions_before,
            instructions,
            is_partial,
            summary,
            repro,
            command,
        })
    }

    /// Where the result goes. No file that is written may be one that is read.
    fn destination(
        &self,
        file: &Path,
        program: &ProgramFile,
        original: &Specimen,
    ) -> Result<PathBuf, Error> {
        let out = path::absolute(&self.out).map_err(Error::at(&self.out))?;
        let whole = path::absolute(file).map_err(Error::at(file))?;
        let root = match program.kind {
            FileKind::Class => program.class_path().to_owned(),
            FileKind::Java => source_root(file)?,
            FileKind::Jar => whole.parent().unwrap_or(&whole).to_owned(),
        };
        let own = whole.strip_prefix(&root).unwrap_or(&whole);
        // `new/..` is nothing until `new` is made, and then it may be the input's own folder.
        if out.components().any(|part| part == Component::ParentDir) {
            fs::create_dir_all(&out).map_err(Error::at(&out))?;
        }
        let helpers = original
            .classes
            .iter()
            .map(|class| PathBuf::from(format!("{}.class", class.name)));
        let mut written = helpers
            .filter(|_| program.kind == FileKind::Class)
            .chain([own.into(), own.with_extension("json")]);
        let is_same =
            |it: &PathBuf| same_file::is_same_file(root.join(it), out.join(it)).unwrap_or(false);
        match written.find(is_same) {
            Some(it) => Err(Error::damaged(
                &root.join(it),
                "the result would replace it; choose another --out",
            )),
            None => Ok(out.join(own)),
        }
    }

    fn write(&self, input: &Path, result: &Path, diagnosis: &Diagnosis) -> Result<(), Error> {
        let specimen = &diagnosis.specimen;
        if let Some(report) = diagnosis.crash_report() {
            stored::write_whole(&self.out.join(CRASH_REPORT), report.as_bytes())?;
        }
        let Some(source) = &diagnosis.source else {
            return match FileKind::of(input) {
                Some(FileKind::Jar) => {
                    stored::write_whole(result, &jar(specimen).map_err(Error::at(result))?)
                }
                _ => specimen
                    .classes
                    .iter()
                    .try_for_each(|class| stored::write_class(&self.out, class)),
            };
        };
        // The siblings that it still needs go along as they are.
        let files = specimen
            .classes
            .iter()
            .filter_map(|it| Some(Path::new(&it.name).with_file_name(it.source_file.as_ref()?)));
        for sibling in files
            .filter(|it| it.file_name() != result.file_name())
            .collect::<BTreeSet<_>>()
        {
            let from = source_root(input)?.join(&sibling);
            stored::write_whole(
                &self.out.join(sibling),
                &fs::read(&from).map_err(Error::at(&from))?,
            )?;
        }
        stored::write_whole(result, source.as_bytes())
    }
}

fn no_split(file: &Path, examination: &Examination) -> Error {
    let remarks = examination
        .report(&file.display().to_string(), false)
        .remarks;
    let why = remarks.first().map_or(
        format!("{} runs agree with the reference", examination.runs.len()),
        Remark::to_string,
    );
    Error::damaged(
        file,
        format!("it does not split, so there is nothing to reduce: {why}"),
    )
}

fn jar(specimen: &Specimen) -> io::Result<Vec<u8>> {
    let mut jar = ZipWriter::new(Cursor::new(Vec::new()));
    jar.start_file("META-INF/MANIFEST.MF", SimpleFileOptions::DEFAULT)?;
    // A manifest's line holds 72 bytes, and goes on after a space.
    let header: Vec<char> = format!("Main-Class: {}", specimen.main_class.replace('/', "."))
        .chars()
        .collect();
    let width = if header.iter().all(char::is_ascii) {
        71
    } else {
        17
    };
    let lines: Vec<String> = header.chunks(width).map(String::from_iter).collect();
    write!(
        jar,
        "Manifest-Version: 1.0\r\n{}\r\n\r\n",
        lines.join("\r\n ")
    )?;
    for class in &specimen.classes {
        jar.start_file(format!("{}.class", class.name), SimpleFileOptions::DEFAULT)?;
        jar.write_all(&class.to_bytes().map_err(io::Error::other)?)?;
    }
    Ok(jar.finish()?.into_inner())
}
