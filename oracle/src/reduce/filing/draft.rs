//! The text of a bug report, for its reader to check and paste. It names no path of the machine that wrote it.

use super::Filing;
use super::jtreg::Subject;
use crate::backend::Platform;
use crate::process::ShellCommand;

/// So many lines of a crash report's stack are quoted.
const FRAMES: usize = 12;

fn indented(text: &str) -> String {
    text.lines()
        .map(|line| format!("    {line}").trim_end().to_owned() + "\n")
        .collect()
}

pub(super) fn of(filing: &Filing, subject: &Subject<'_>, platform: Option<Platform>) -> String {
    let &Subject {
        it,
        testcase,
        naming,
        flags,
        ..
    } = subject;
    let mut text = format!("{}\n\n", naming.title);
    if let Some(Platform { jdk, system, cpu }) = platform {
        text += &format!("JDK: {jdk}\nSystem: {system}\nCPU: {cpu}\n\n");
    }
    text += &format!(
        "Against the same JDK under -Xint:\n{}",
        indented(&it.failure.details.join("\n"))
    );
    if let Some(report) = it.failure.crash_report() {
        let stack = report
            .lines()
            .skip_while(|line| !line.starts_with("Native frames"))
            .skip(1);
        let frames = Vec::from_iter(stack.take_while(|line| !line.is_empty()).take(FRAMES));
        text += &format!(
            "\nThe top of the stack; attach hs_err.log:\n{}",
            indented(&frames.join("\n"))
        );
    }
    let analysis = it
        .blame
        .iter()
        .map(|it| it.explanation.clone())
        .chain(it.caveats());
    text += &format!(
        "\nWhat switching things off shows:\n{}",
        indented(&Vec::from_iter(analysis).join("\n"))
    );
    text += &format!("\n{}\n", filing.releases());
    let java = |words: &[String]| ShellCommand::default().arg("java").args(words);
    match &filing.test {
        Ok(test) => {
            let javac = ShellCommand::default()
                .arg("javac")
                .args(&test.javac_flags)
                .args(["-d", ".", &test.file_name]);
            text += &format!(
                "To reproduce, run the test below with jtreg, or:\n    {javac}\n    {}\n\n{}",
                java(&test.arguments),
                test.text
            );
        }
        Err(_) => {
            let main = [testcase.main_class.replace('/', ".")];
            let run = java(&[flags, &main, &testcase.invocation.arguments].concat());
            text += &format!("To reproduce, attach the program and run:\n    {run}\n");
            if it.failure.is_pathology() {
                text += "Add -XX:+PrintCompilation to see its compilations.\n";
            }
            text.extend(it.source.iter().map(|source| format!("\n{source}")));
        }
    }
    text
}
