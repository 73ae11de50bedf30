//! Reduces a program that has no seed behind it: a class with its helpers, a jar, or Java source.

use std::collections::BTreeSet;
use std::io::{self, Cursor, Write};
use std::path::{self, Component, Path, PathBuf};
use std::time::Instant;
use std::{env, fs};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::corpus::{FileKind, ProgramFile, Runnable};
use crate::backend::{Settings, Subject};
use crate::compare::{Assessment, Examiner, Failure, Rigor};
use crate::model::{Error, Executor, Kind, Lineup, Testcase};
use crate::process::{Jdk, ShellCommand, Stop, files};
use crate::reduce::{Filing, JdkVerdict, Reducer, Reproducer, SourceCompiler};
use crate::report::{Commands, ProgramOptions, ProgramReport, Remark, Summary, write_crash};

/// Reduces one file. It never changes that file, or any other that the program is made of.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Minimizer {
    /// What is compared. Once its `stop` is set, the reduction ends and the best so far is written.
    pub settings: Settings,
    /// The folder that gets the result, under the input's name.
    pub out: PathBuf,
    /// The reduction ends then, and the best so far is written.
    pub deadline: Option<Instant>,
    /// The JDKs that run the test of a failure on HotSpot too.
    pub other_jdks: Vec<Jdk>,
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
    /// For HotSpot, lines that say where its jtreg test is and what each JDK does with it, or why there is none.
    pub filing: Option<String>,
    /// What each JDK does with that test.
    pub jdks: Vec<JdkVerdict>,
}

impl Minimizer {
    /// One that runs to its end.
    pub fn new(settings: Settings, out: PathBuf) -> Self {
        Self {
            settings,
            out,
            deadline: None,
            other_jdks: Vec::new(),
        }
    }

    /// Reduces a file that fails on the VM of the settings, and finds what is at fault. `progress` is told each new size.
    pub fn run(
        &self,
        file: &Path,
        jdk: impl Fn() -> Result<Jdk, Error>,
        mut progress: impl FnMut(usize),
    ) -> Result<Minimized, Error> {
        let subject = self.settings.subject()?;
        let mut vm = subject.executor(&self.settings.stop())?;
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
        let opened = ProgramFile::open(file, &self.settings, jdk)?;
        let result = self.destination(file, &opened, &opened.first().testcase(subject)?)?;
        let (program, mut assessment, failure) =
            self.first_split(&opened, &mut examiner, subject, file)?;
        let original = program.testcase(subject)?;
        let mut best = Reproducer::new(original.clone(), failure);
        let mut reducer = Reducer { subject, examiner };
        if reducer.failure_again(&best)?.is_none() {
            return Err(Error::damaged(
                file,
                "it splits from disk, but not from its classes alone",
            ));
        }
        let mut javac = None;
        if let Some(setup) = &program.javac {
            let text = fs::read(file).map_err(Error::at(file))?;
            best.source = Some(String::from_utf8_lossy(&text).into());
            // javac gives only the classes that it compiles.
            best.testcase.invocation.libraries = setup.class_path.iter().map(Into::into).collect();
            javac = Some(SourceCompiler::start(&jdk()?, file, setup, stop)?);
        }
        // The blame comes first, so that a reduction which is stopped has one too.
        reducer.blame(&mut best)?;
        let timed_stop = Stop {
            deadline: self.deadline,
            ..stop.clone()
        };
        reducer.examiner.stop = &timed_stop;
        let outcome = reducer.reduce(&mut best, javac.as_mut(), progress);
        self.write(program, &result, &best)?;
        files::write(
            &result.with_extension("json"),
            &ProgramOptions::of_finding(&best, subject),
        )?;
        let is_partial = matches!(outcome, Err(Error::Interrupted));
        if !is_partial {
            outcome?;
        }
        let mut filing = None;
        if stop.check().is_ok() {
            filing = Filing::of(&best, &best.signature(), subject, &self.other_jdks, stop)?;
        }
        if let Some(filing) = &filing {
            filing.write(&self.out)?;
        }

        assessment.failures = vec![best.failure.clone()];
        let mut report =
            ProgramReport::of(&assessment, &original.main_class.replace('/', "."), true);
        for remark in &mut report.remarks {
            remark.annotate(&best);
        }
        let mut summary = Summary {
            jdk: subject.backend.jdk_version().map(String::from),
            ..Summary::default()
        };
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
            command: self.launcher_command(commands, &best, program, &result, jdk)?,
            filing: filing.as_ref().map(|it| it.describe(&self.out)),
            jdks: filing.map(|it| it.jdks).unwrap_or_default(),
            file: result,
        })
    }

    /// The first way to run the file that splits, with that split.
    fn first_split<'p>(
        &self,
        opened: &'p ProgramFile,
        examiner: &mut Examiner<'_>,
        subject: &Subject,
        file: &Path,
    ) -> Result<(&'p Runnable, Assessment, Failure), Error> {
        let mut assessment = Assessment::default();
        for program in opened.runs() {
            assessment = program.examine(examiner, &self.settings, subject)?;
            let mut failures = assessment.failures.iter();
            if let Some(split) = failures
                .find(|it| matches!(it.kind, Kind::Split | Kind::IrVerifyReject))
                .cloned()
            {
                return Ok((program, assessment, split));
            }
        }
        Err(no_split(file, &assessment))
    }

    /// What shows the failure with the VM's own launcher, if it has one.
    fn launcher_command(
        &self,
        commands: Commands<'_>,
        best: &Reproducer,
        program: &Runnable,
        result: &Path,
        jdk: &dyn Fn() -> Result<Jdk, Error>,
    ) -> Result<Option<String>, Error> {
        let out = path::absolute(&self.out).map_err(Error::at(&self.out))?;
        let class_path = if FileKind::of(result) == Some(FileKind::Jar) {
            result
        } else {
            &out
        };
        let run = commands.run(&best.failure.mode, class_path, &best.testcase)?;
        let Some(run) = run.filter(|_| commands.subject.backend.has_launcher()) else {
            return Ok(None);
        };
        let Some(setup) = &program.javac else {
            return Ok(Some(run.to_string()));
        };
        let mut compile = ShellCommand::default()
            .arg(jdk()?.javac()?)
            .option("-encoding", "UTF-8")
            .args(&setup.flags);
        if !setup.class_path.is_empty() {
            compile = compile.option(
                "-cp",
                env::join_paths(&setup.class_path).unwrap_or_default(),
            );
        }
        // The folder may have a colon in its name, which no list of paths can hold.
        let compile = compile
            .option("-sourcepath", ".")
            .option("-d", ".")
            .arg(result)
            .inside(&out);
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
        let folder = whole.parent().unwrap_or(&whole);
        let root = match (program.kind, &program.first().javac) {
            (FileKind::Class, _) => program.first().class_path(),
            (_, Some(setup)) if whole.starts_with(&setup.source_path[0]) => &setup.source_path[0],
            _ => folder,
        };
        let mut own = whole.strip_prefix(root).unwrap_or(&whole).to_owned();
        // The JDK's tools know an extension only in lower case.
        own.set_extension(own.extension().unwrap_or_default().to_ascii_lowercase());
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
            .chain([own.clone(), own.with_extension("json")]);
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

    fn write(
        &self,
        program: &Runnable,
        result: &Path,
        reproducer: &Reproducer,
    ) -> Result<(), Error> {
        let testcase = &reproducer.testcase;
        write_crash(&self.out, &reproducer.failure)?;
        let Some(source) = &reproducer.source else {
            return match FileKind::of(result) {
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
            let mut roots = program.javac.iter().flat_map(|setup| &setup.source_path);
            // A class of a jar has no source.
            if let Some(from) = roots.find_map(|root| files::beside(&root.join(&sibling), "java")) {
                files::write_whole(
                    &self.out.join(sibling),
                    &fs::read(&from).map_err(Error::at(&from))?,
                )?;
            }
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
