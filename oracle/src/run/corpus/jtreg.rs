//! The tags of a jtreg test: what to compile it with, and how to run its `main`.
//!
//! A comment that has `@test` describes one test, and a file may have several. Only `@run main` is a
//! program whose modes can be compared. A test with any other action is skipped, since that action may
//! prepare what a later one needs. `@requires` is kept for the VM to answer.

use std::fs;
use std::path::{Path, PathBuf};

use super::source::Source;
use crate::reduce::Tokens;

/// What marks the folder from which a suite's absolute names start.
const ROOT_FILE: &str = "TEST.ROOT";

/// Words in a test's code that show it to need more than one plain JVM, each with what that is.
const NEEDS: [(&str, &str); 5] = [
    ("WhiteBox", "WhiteBox"),
    ("TestFramework", "the IR framework"),
    ("ProcessTools", "other processes"),
    ("ProcessBuilder", "other processes"),
    ("JVMCI", "JVMCI"),
];

/// The flags that take their value as the next word.
const WITH_VALUE: [&str; 6] = [
    "--add-modules",
    "--add-exports",
    "--add-opens",
    "--add-reads",
    "--limit-modules",
    "--enable-native-access",
];

/// What the flags start with that would make a mode something else than its name says, or that print
/// beside the program. `-XX` flags are given by their names.
const DROPPED: [&str; 24] = [
    "-Xint",
    "-Xcomp",
    "-Xmixed",
    "-Xbatch",
    "-Xlog",
    "-verbose",
    "-client",
    "-server",
    "Tier",
    "CompileThreshold",
    "CompilationMode",
    "BackgroundCompilation",
    "UseCompiler",
    "UseInterpreter",
    "UseJVMCI",
    "CICompilerCount",
    "NeverActAsServerClassMachine",
    "OmitStackTraceInFastThrow",
    "hashCode",
    "Print",
    "Trace",
    "Log",
    "DisplayVMOutput",
    "CITime",
];

/// One comment's test.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Test {
    /// Its own folders first, and then those of `@library`.
    pub(super) source_path: Vec<PathBuf>,
    /// The libraries that are jars.
    pub(super) jars: Vec<PathBuf>,
    /// The libraries that were not found. `--class-path` may stand in for them.
    pub(super) missing: Vec<String>,
    pub(super) sources: Vec<PathBuf>,
    pub(super) javac_flags: Vec<String>,
    pub(super) enables_preview: bool,
    /// The expression of each `@requires`.
    pub(super) requirements: Vec<String>,
    pub(super) runs: Vec<MainRun>,
}

/// One `@run main`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct MainRun {
    /// Its internal name.
    pub(super) class: String,
    pub(super) flags: Vec<String>,
    pub(super) arguments: Vec<String>,
}

/// The folder of the suite that a file is in.
pub(super) fn suite_of(file: &Path) -> Option<PathBuf> {
    let real = file.canonicalize().ok()?;
    real.ancestors()
        .find(|it| it.join(ROOT_FILE).is_file())
        .map(PathBuf::from)
}

/// The tests of a source, or for each what it needs that we lack. A plain program has none.
pub(super) fn tests(source: &Source) -> Vec<Result<Test, String>> {
    let tokens = Tokens::of(&source.text);
    let need =
        (0..tokens.len()).find_map(|at| NEEDS.iter().find(|(word, _)| *word == tokens.word(at)));
    let test = |tags: Vec<Vec<&str>>| match need {
        Some((_, what)) => Err(format!("it needs {what}")),
        None => Reader::new(source).read(&tags),
    };
    descriptions(source, &tokens).map(test).collect()
}

/// The libraries and modules of a source's first test, and one run of its own `main` with these flags. Its actions are
/// left out.
pub(super) fn without_actions(source: &Source, flags: &[String]) -> Result<Test, String> {
    let first = descriptions(source, &Tokens::of(&source.text)).next();
    let mut tags = first.unwrap_or_default();
    tags.retain(|tag| ["@library", "@modules", "@enablePreview", "@ignore"].contains(&tag[0]));
    let class = source.class_name();
    let mut run = vec!["@run", "main"];
    run.extend(flags.iter().chain([&class]).map(String::as_str));
    tags.push(run);
    Reader::new(source).read(&tags)
}

/// The tags of each comment that describes a test.
fn descriptions<'s>(
    source: &'s Source,
    tokens: &Tokens<'_>,
) -> impl Iterator<Item = Vec<Vec<&'s str>>> {
    let places = tokens.comments.iter();
    let comments = places.filter_map(|place| source.text[place.clone()].strip_prefix("/*"));
    comments
        .map(tags)
        .filter(|tags| tags.first().is_some_and(|tag| tag[0] == "@test"))
}

/// Each tag of a comment, with the words up to the next one.
fn tags(comment: &str) -> Vec<Vec<&str>> {
    let lines = comment
        .trim_end_matches('/')
        .trim_end_matches('*')
        .split(['\r', '\n']);
    let words = lines.flat_map(|line| line.trim_start().trim_start_matches('*').split_whitespace());
    let mut tags: Vec<Vec<&str>> = Vec::new();
    for word in words {
        match tags.last_mut() {
            _ if word.starts_with('@') => tags.push(vec![word]),
            Some(tag) => tag.push(word),
            None => {}
        }
    }
    tags
}

struct Reader<'s> {
    source: &'s Source,
    /// Where the file really is. A link to a test has the test's neighbours.
    folder: PathBuf,
    /// Those of `@modules`, for every run.
    module_flags: Vec<String>,
    test: Test,
}

impl<'s> Reader<'s> {
    fn new(source: &'s Source) -> Self {
        let real = source.file.canonicalize().unwrap_or(source.file.clone());
        let folder = real.parent().unwrap_or(&real).to_owned();
        let root = super::package_root(&folder, &source.package).unwrap_or(&folder);
        let test = Test {
            source_path: vec![root.into(), folder.clone()],
            sources: vec![real.clone()],
            ..Test::default()
        };
        Self {
            source,
            folder,
            module_flags: Vec::new(),
            test,
        }
    }

    fn read(mut self, tags: &[Vec<&str>]) -> Result<Test, String> {
        let mut has_action = false;
        for tag in tags {
            let (name, words) = (tag[0], &tag[1..]);
            match name {
                "@library" => words.iter().for_each(|word| self.library(word)),
                "@modules" => words.iter().for_each(|word| self.module(word)),
                "@requires" => self.test.requirements.push(words.join(" ")),
                "@enablePreview" => self.test.enables_preview = words != ["false"],
                "@run" => self.action(
                    words.first().unwrap_or(&""),
                    words.get(1..).unwrap_or_default(),
                )?,
                "@build" | "@ignore" => self.action(&name[1..], words)?,
                _ if name.starts_with("@compile") => self.action(&name[1..], words)?,
                _ => {}
            }
            has_action |= name == "@run" || name.starts_with("@compile");
        }
        if !has_action {
            self.main(&[&self.source.class_name()])?;
        }
        if self.test.runs.is_empty() {
            return Err("it has no `@run main`".into());
        }
        for run in &mut self.test.runs {
            run.flags.extend_from_slice(&self.module_flags);
        }
        Ok(self.test)
    }

    fn action(&mut self, action: &str, words: &[&str]) -> Result<(), String> {
        if let Some(word) = words
            .iter()
            .find(|word| word.contains("${") || word.contains("whitebox"))
        {
            return Err(format!("it needs jtreg for `{word}`"));
        }
        let mut parts = action.split('/');
        let kind = parts.next();
        let is_plain = parts.all(|option| option == "othervm" || option.starts_with("timeout="));
        match kind {
            Some("main") if is_plain => self.main(words),
            Some("build") if is_plain => words.iter().try_for_each(|class| self.build(class)),
            Some("compile") if is_plain => self.compile(words),
            Some("ignore") => Err("it is marked `@ignore`".into()),
            _ => Err(format!("it needs jtreg for `@run {action}`")),
        }
    }

    /// A name that starts with a slash is looked up in the suite, and then in its `external.lib.roots`.
    fn library(&mut self, name: &str) {
        let candidates = match (name.strip_prefix('/'), suite_of(&self.folder)) {
            (None, _) => vec![self.folder.join(name)],
            (Some(name), Some(suite)) => library_roots(&suite)
                .iter()
                .map(|root| root.join(name))
                .collect(),
            (Some(_), None) => Vec::new(),
        };
        match candidates.into_iter().find_map(|it| it.canonicalize().ok()) {
            Some(folder) if folder.is_dir() => self.test.source_path.push(folder),
            Some(jar) => self.test.jars.push(jar),
            None => self.test.missing.push(name.into()),
        }
    }

    /// `module`, or `module/package` with an optional `:open` or `:+open`.
    fn module(&mut self, name: &str) {
        let (path, modifier) = name.split_once(':').unwrap_or((name, ""));
        let module = path.split('/').next().unwrap_or(path);
        let mut flags = Vec::new();
        if module != "java.base" {
            flags.push(format!("--add-modules={module}"));
        }
        if path != module && modifier != "open" {
            flags.push(format!("--add-exports={path}=ALL-UNNAMED"));
        }
        self.test.javac_flags.extend_from_slice(&flags);
        self.module_flags.extend(flags);
        if modifier.ends_with("open") {
            self.module_flags
                .push(format!("--add-opens={path}=ALL-UNNAMED"));
        }
    }

    /// Adds the source of a class, or of `package.*`. A class without a file of its own is in another.
    fn build(&mut self, class: &str) -> Result<(), String> {
        if class.contains('/') {
            return Err(format!("it needs jtreg to patch a module with `{class}`"));
        }
        let path = class.replace('.', "/");
        for root in &self.test.source_path {
            let file = root.join(&path);
            if ["jasm", "jcod"]
                .iter()
                .any(|it| file.with_extension(it).is_file())
            {
                return Err(format!("it needs an assembler for `{class}`"));
            }
            let mut found = vec![file.with_extension("java")];
            if let Some(package) = path.strip_suffix('*') {
                let entries = fs::read_dir(root.join(package))
                    .into_iter()
                    .flatten()
                    .flatten();
                found = entries.map(|entry| entry.path()).collect();
            }
            found.retain(|it| it.is_file() && it.extension().is_some_and(|it| it == "java"));
            if !found.is_empty() {
                self.test.sources.extend(found);
                break;
            }
        }
        Ok(())
    }

    fn compile(&mut self, words: &[&str]) -> Result<(), String> {
        for &word in words {
            if word.ends_with(".jasm") || word.ends_with(".jcod") {
                return Err(format!("it needs an assembler for `{word}`"));
            } else if word.ends_with(".java") {
                self.test.sources.push(self.folder.join(word));
            } else {
                self.test.javac_flags.push(word.into());
            }
        }
        Ok(())
    }

    /// Flags, a class, and its arguments.
    fn main(&mut self, words: &[&str]) -> Result<(), String> {
        let mut flags = Vec::new();
        let mut words = words.iter().copied();
        let class = loop {
            match words.next().ok_or("its `@run main` names no class")? {
                flag if WITH_VALUE.contains(&flag) => {
                    flags.push(format!("{flag}={}", words.next().unwrap_or_default()))
                }
                flag if names_a_file(flag) => return Err(format!("it needs jtreg for `{flag}`")),
                flag if flag.starts_with('-') => flags.push(flag.into()),
                class => break class.replace('/', "."),
            }
        };
        flags.retain(|flag| !undoes_a_mode(flag));
        if self.source.text.contains("test.src") {
            flags.push(format!("-Dtest.src={}", self.folder.display()));
        }
        self.build(&class)?;
        self.test.runs.push(MainRun {
            class: class.replace('.', "/"),
            flags,
            arguments: words.map(String::from).collect(),
        });
        Ok(())
    }
}

fn library_roots(suite: &Path) -> Vec<PathBuf> {
    let text = fs::read_to_string(suite.join(ROOT_FILE)).unwrap_or_default();
    let mut properties = text.lines().filter_map(|line| line.split_once('='));
    let external = properties.find(|(key, _)| key.trim() == "external.lib.roots");
    let roots = external
        .into_iter()
        .flat_map(|(_, value)| value.split_whitespace());
    [""].into_iter()
        .chain(roots)
        .map(|root| suite.join(root))
        .collect()
}

/// Such a file is one that jtreg would have made in the test's working folder.
fn names_a_file(flag: &str) -> bool {
    const STARTS: [&str; 7] = [
        "-cp",
        "-classpath",
        "-Xbootclasspath",
        "-javaagent",
        "-agent",
        "--patch-module",
        "-jar",
    ];
    STARTS.iter().any(|start| flag.starts_with(start))
}

fn undoes_a_mode(flag: &str) -> bool {
    let name = flag
        .strip_prefix("-XX:")
        .map_or(flag, |it| it.trim_start_matches(['+', '-']));
    // A test often keeps one method interpreted, as its own reference. That leaves the mode what it is.
    let command = name
        .strip_prefix("CompileCommand=")
        .unwrap_or_default()
        .to_lowercase();
    let excludes_all = command.starts_with("exclude") && command.ends_with('*');
    excludes_all
        || command.starts_with("print")
        || DROPPED.iter().any(|start| name.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(tags: &str) -> Vec<Result<Test, String>> {
        tests(&Source {
            file: "/nowhere/p/T.java".into(),
            package: "p".into(),
            text: format!(
                "/* Licence. */\r{tags}\rpackage p; class T {{ String s = \"/* @test */\"; }}"
            ),
            is_plain_utf8: true,
        })
    }

    #[test]
    fn a_run_keeps_the_flags_that_leave_a_mode_what_it_is() {
        let tags = "/**\r * @test\r * @modules jdk.x/a.b:+open\r * @run main/othervm/timeout=9 -Xcomp -XX:-TieredCompilation\r \
                    *   -XX:-UseSuperWord --add-reads a=b -XX:CompileCommand=exclude,*::* -XX:CompileCommand=exclude,p.T::gold\r \
                    *   -XX:+PrintCompilation p.T one -2 */";
        let run = read(tags).remove(0).unwrap().runs.remove(0);
        let flags = "-XX:-UseSuperWord --add-reads=a=b -XX:CompileCommand=exclude,p.T::gold --add-modules=jdk.x \
                     --add-exports=jdk.x/a.b=ALL-UNNAMED --add-opens=jdk.x/a.b=ALL-UNNAMED";
        assert_eq!(run.flags.join(" "), flags);
        assert_eq!(
            (&*run.class, run.arguments.join(" ")),
            ("p/T", "one -2".into())
        );
    }

    #[test]
    fn without_an_action_the_class_of_the_file_runs_and_without_a_tag_there_is_no_test() {
        assert_eq!(
            read("/* @test @bug 1 */").remove(0).unwrap().runs[0].class,
            "p/T"
        );
        assert_eq!(read("/** @author test */"), []);
    }

    #[test]
    fn what_needs_jtreg_is_skipped_with_the_reason() {
        for (action, reason) in [
            ("@run driver p.T", "`@run driver`"),
            ("@run main/native p.T", "`@run main/native`"),
            ("@run main -Xbootclasspath/a:. p.T", "-Xbootclasspath"),
            ("@compile A.jasm", "an assembler"),
            ("@build java.base/java.lang.Helper", "patch a module"),
            ("@ignore 8000000", "@ignore"),
        ] {
            let cause = read(&format!("/* @test {action} */"))
                .remove(0)
                .unwrap_err();
            assert!(cause.contains(reason), "{cause}");
        }
    }
}
