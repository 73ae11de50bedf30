//! Reduces a program that has no seed behind it: a class with its helpers, a jar, or Java source.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Cursor, Write};
use std::path::{self, Component, Path, PathBuf};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::corpus::{FileKind, ProgramFile, source_root};
use crate::backend::{Settings, Subject};
use crate::compare::{Assessment, Examiner, Rigor};
use crate::model::{Error, Executor, Kind, Lineup, Testcase};
use crate::process::{Jdk, ShellCommand, files};
use crate::reduce::{Reducer, Reproducer, SourceCompiler};
use crate::report::layout::CRASH_REPORT;
use crate::report::{Commands, ProgramOptions, ProgramReport, Remark, Summary};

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
        let subject = self.settings.subject()?;
        let mut vm = subject.backend.executor(&self.settings.stop())?;
        self.minimize(&subject, &mut *vm, file, &jdk, &mut progress)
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
        self.minimize(&Subject::lent(lineup), vm, file, &jdk, &mut progress)
    }

    fn minimize(
        &self,
        subject: &Subject,
        vm: &mut dyn Executor,
        file: &Path,
        jdk: &dyn Fn() -> Result<Jdk, Error>,
        progress: &mut dyn FnMut(usize),
    ) -> Result<Minimized, Error> {
        let stop = &self.settings.stop();
        let mut examiner = Examiner {
            vm,
            hotspot: None,
            limits: self.settings.limits,
            rigor: Rigor::Thorough,
            may_decline: subject.backend.may_decline(),
            stop,
        };
        let program = ProgramFile::open(file, jdk)?;
        let original = program.testcase()?;
        let result = self.destination(file, &program, &original)?;
        let mut assessment = program.examine(&mut examiner, subject)?;
        let mut failures = assessment.failures.iter();
        let failure = failures.find(|it| matches!(it.kind, Kind::Split | Kind::IrVerifyReject));
        let failure = failure.ok_or_else(|| no_split(file, &assessment))?;

        let mut best = Reproducer::new(original.clone(), failure.clone());
        let mut reducer = Reducer { subject, examiner };
        if !reducer.confirms(&best)? {
            return Err(Error::damaged(
                file,
                "it splits from disk, but not from its classes alone",
            ));
        }
        let mut javac = None;
        if program.kind == FileKind::Java {
            let text = fs::read(file).map_err(Error::at(file))?;
            best.source = Some(String::from_utf8_lossy(&text).into());
            let started = SourceCompiler::start(&jdk()?, file, &source_root(file)?);
            javac = Some(stop.check().and(started)?);
        }
        let outcome = reducer.reduce(&mut best, javac.as_mut(), progress);
        self.write(file, &result, &best)?;
        files::write(
            &result.with_extension("json"),
            &ProgramOptions::of_finding(&best, subject),
        )?;
        let is_partial = matches!(outcome, Err(Error::Interrupted));
        if !is_partial {
            outcome?;
        }

        assessment.failures = vec![best.failure.clone()];
        let mut report =
            ProgramReport::of(&assessment, &original.main_class.replace('/', "."), true);
        for remark in &mut report.remarks {
            remark.annotate(&best);
        }
        let mut summary = Summary::default();
        summary.add(report);
        let commands = Commands {
            settings: &self.settings,
            subject,
            hotspot: None,
        };
        Ok(Minimized {
            instructions_before: original.size(),
            instructions: best.testcase.size(),
            is_partial,
            summary,
            repro: commands
                .repro(&best.failure, &result)
                .map(|it| it.to_string()),
            command: self.launcher_command(commands, &best, program.kind, &result, jdk)?,
            file: result,
        })
    }

    /// What shows the failure with the VM's own launcher, if it has one.
    fn launcher_command(
        &self,
        commands: Commands<'_>,
        best: &Reproducer,
        kind: FileKind,
        result: &Path,
        jdk: &dyn Fn() -> Result<Jdk, Error>,
    ) -> Result<Option<String>, Error> {
        let out = path::absolute(&self.out).map_err(Error::at(&self.out))?;
        let class_path = if kind == FileKind::Jar { result } else { &out };
        let run = commands.run(&best.failure.mode, class_path, &best.testcase)?;
        let Some(run) = run.filter(|_| commands.subject.backend.has_launcher()) else {
            return Ok(None);
        };
        if kind != FileKind::Java {
            return Ok(Some(run.to_string()));
        }
        let compile = ShellCommand::default()
            .arg(jdk()?.javac()?)
            .option("-encoding", "UTF-8")
            .option("-sourcepath", &out)
            .arg(result);
        Ok(Some(format!("{compile} && {run}")))
    }

    /// Where the result goes. No file that is written may be one that is read.
    fn destination(
        &self,
        file: &Path,
        program: &ProgramFile,
        original: &Testcase,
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

    fn write(&self, input: &Path, result: &Path, reproducer: &Reproducer) -> Result<(), Error> {
        let testcase = &reproducer.testcase;
        if let Some(report) = reproducer.failure.crash_report() {
            files::write_whole(&self.out.join(CRASH_REPORT), report.as_bytes())?;
        }
        let Some(source) = &reproducer.source else {
            return match FileKind::of(input) {
                Some(FileKind::Jar) => {
                    files::write_whole(result, &jar(testcase).map_err(Error::at(result))?)
                }
                _ => testcase
                    .classes
                    .iter()
                    .try_for_each(|class| files::write_class(&self.out, class)),
            };
        };
        // The siblings that it still needs go along as they are.
        let sources = testcase
            .classes
            .iter()
            .filter_map(|it| Some(Path::new(&it.name).with_file_name(it.source_file.as_ref()?)));
        for sibling in sources
            .filter(|it| it.file_name() != result.file_name())
            .collect::<BTreeSet<_>>()
        {
            let from = source_root(input)?.join(&sibling);
            files::write_whole(
                &self.out.join(sibling),
                &fs::read(&from).map_err(Error::at(&from))?,
            )?;
        }
        files::write_whole(result, source.as_bytes())
    }
}

fn no_split(file: &Path, assessment: &Assessment) -> Error {
    let remarks = ProgramReport::of(assessment, &file.display().to_string(), false).remarks;
    let why = remarks.first().map_or(
        format!("{} runs agree with the reference", assessment.runs.len()),
        Remark::to_string,
    );
    Error::damaged(
        file,
        format!("it does not split, so there is nothing to reduce: {why}"),
    )
}

fn jar(testcase: &Testcase) -> io::Result<Vec<u8>> {
    let mut jar = ZipWriter::new(Cursor::new(Vec::new()));
    jar.start_file("META-INF/MANIFEST.MF", SimpleFileOptions::DEFAULT)?;
    // A manifest's line holds 72 bytes, and goes on after a space.
    let header: Vec<char> = format!("Main-Class: {}", testcase.main_class.replace('/', "."))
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
    for class in &testcase.classes {
        jar.start_file(format!("{}.class", class.name), SimpleFileOptions::DEFAULT)?;
        jar.write_all(&class.to_bytes().map_err(io::Error::other)?)?;
    }
    Ok(jar.finish()?.into_inner())
}
