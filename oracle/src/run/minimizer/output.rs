//! Writes what a reduction has come to.

use std::collections::BTreeSet;
use std::io::{self, Cursor, Write};
use std::path::{self, Component, Path, PathBuf};
use std::{env, fs};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::backend::Plan;
use crate::compare::Assessment;
use crate::model::{Error, Testcase};
use crate::process::{Jdk, ShellCommand, files};
use crate::reduce::{Filing, Reproducer};
use crate::report::{Commands, ProgramOptions, ProgramReport, Summary, write_crash};
use crate::run::corpus::{FileKind, ProgramFile, Runnable};

use super::input::Input;
use super::{Minimized, Minimizer};

impl Minimizer {
    /// Writes one bug, given as it is now and as it was found, whose reduction had this outcome.
    pub(super) fn conclude(
        &self,
        input: &Input<'_>,
        plan: &Plan,
        [best, found]: [&Reproducer; 2],
        outcome: Result<(), Error>,
    ) -> Result<Minimized, Error> {
        let &Input { program, jdk, .. } = input;
        let stop = &self.settings.stop();
        let original = program.testcase(plan)?;
        let result = self.destination(input.file, input.opened, &original)?;
        self.write(program, &result, best)?;
        files::write(
            &result.with_extension("json"),
            &ProgramOptions::of_finding(best, plan),
        )?;
        let is_partial = matches!(outcome, Err(Error::Interrupted));
        if !is_partial {
            outcome?;
        }
        let mut filing = None;
        if stop.check().is_ok() {
            filing = Filing::of(best, found, &best.signature(), plan, &self.other_jdks, stop)?;
        }
        if let Some(filing) = &filing {
            filing.write(&self.out)?;
        }

        let assessment = Assessment {
            judged: input.assessment.judged,
            runs: input.assessment.runs.clone(),
            ..best.failure.clone().into()
        };
        let mut report =
            ProgramReport::of(&assessment, &original.main_class.replace('/', "."), true);
        for remark in &mut report.remarks {
            remark.annotate(best);
        }
        let mut summary = Summary {
            jdk: plan.backend.traits().jdk_version.map(String::from),
            ..Summary::default()
        };
        summary.add(report);
        let commands = Commands {
            settings: &self.settings,
            plan,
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
            command: self.launcher_command(commands, best, program, &result, jdk)?,
            filing: filing.as_ref().map(|it| it.describe(&self.out)),
            default_flags: filing.as_ref().and_then(|it| it.default_flags.clone()),
            jdks: filing.map(|it| it.jdks).unwrap_or_default(),
            file: result,
            others: Vec::new(),
        })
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
        let Some(run) = run.filter(|_| commands.plan.backend.traits().has_launcher) else {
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
    pub(super) fn destination(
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
