//! The Java of a test that checks itself. It is all Java 8.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::super::naming::Naming;
use crate::model::{GENERATED, Testcase};
use crate::reduce::Tokens;

/// How much of a class's Base64 stands on one line.
const WIDTH: usize = 100;

/// A test's class, without its tags.
pub(super) struct Text {
    /// The binary name.
    pub(super) class: String,
    pub(super) java: String,
    /// Whether its generated classes have the test's name in place of their own.
    pub(super) is_renamed: bool,
}

impl Text {
    /// A flag of the program as the test needs it.
    pub(super) fn flag(&self, flag: &str) -> String {
        match self.is_renamed {
            true => flag.replace(GENERATED, &self.class),
            false => flag.into(),
        }
    }
}

fn literal(text: &str) -> String {
    let escaped = text.encode_utf16().map(|unit| match u8::try_from(unit) {
        Ok(sign @ (b'"' | b'\\')) => format!("\\{}", char::from(sign)),
        Ok(b'\n') => "\\n".into(),
        Ok(plain @ b' '..=b'~') => char::from(plain).into(),
        Ok(control @ ..b' ') => format!("\\{control:03o}"),
        _ => format!("\\u{unit:04x}"),
    });
    format!("\"{}\"", String::from_iter(escaped))
}

/// The source with a check in place of each print. `None` if it has no class of that name.
pub(super) fn checking(source: &str, main_class: &str, expected: &str) -> Option<Text> {
    let simple = main_class.rsplit('/').next()?;
    let mut java = source
        .replace("System.out.println(", "check(")
        .replace("System.out.print(", "check(");
    let comments = Tokens::of(&java).comments;
    for comment in comments.into_iter().rev() {
        if java[comment.clone()].contains("@test") {
            java.replace_range(comment, "");
        }
    }
    let tokens = Tokens::of(&java);
    let heading = (0..tokens.len())
        .find(|&at| tokens.word(at) == "class" && tokens.word(at + 1) == simple)?;
    let body = (heading..tokens.len()).find(|&at| tokens.word(at) == "{")?;
    let end = tokens.bytes(&(body..tokens.after(body))).end - 1;
    let mut lines: Vec<_> = expected.lines().map(literal).collect();
    if lines.iter().all(|it| *it == lines[0]) {
        lines.truncate(1);
    }
    let (state, next) = match &lines[..] {
        [only] => (String::new(), only.clone()),
        all => (
            format!(
                "    static final String[] EXPECTED = {{{}}};\n    static int checks;\n\n",
                all.join(", ")
            ),
            "EXPECTED[checks++]".into(),
        ),
    };
    let check = format!(
        "\n{state}    static void check(Object actual) {{
        String expected = {next};
        if (!expected.equals(String.valueOf(actual))) {{
            throw new RuntimeException(\"expected \" + expected + \", but got \" + actual);
        }}
    }}\n"
    );
    // A program that crashes the JVM may print nothing.
    if source.contains("System.out.print") {
        java.insert_str(end, &check);
    }
    Some(Text {
        class: main_class.replace('/', "."),
        java: java.trim_start().into(),
        is_renamed: false,
    })
}

/// A class that holds the program's class files, runs them, and compares all that they print.
pub(super) fn loading(
    testcase: &Testcase,
    expected: &str,
    naming: Option<&Naming>,
) -> Option<Text> {
    let own = format!("{}Test", testcase.main_class.rsplit('/').next()?);
    let name = naming.map_or(own, |it| it.class.clone());
    let mut classes: Vec<_> = testcase.classes.iter().collect();
    classes.sort_by_key(|class| class.name != testcase.main_class);
    let mut rows = String::new();
    for class in classes {
        rows += &format!("        {{{}", literal(&class.name.replace('/', ".")));
        for part in STANDARD
            .encode(class.to_bytes().ok()?)
            .as_bytes()
            .chunks(WIDTH)
        {
            rows += &format!(",\n            \"{}\"", String::from_utf8_lossy(part));
        }
        rows += "},\n";
    }
    let java = include_str!("Loader.java.txt")
        .replace("@NAME@", &name)
        .replace("@CLASSES@", &rows)
        .replace("@EXPECTED@", &literal(expected));
    let (class, java) = match naming {
        Some(Naming { package, .. }) => (
            format!("{package}.{name}"),
            format!("package {package};\n\n{java}"),
        ),
        None => (name, java),
    };
    Some(Text {
        class,
        java,
        is_renamed: false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_program_printed_stays_text() {
        assert_eq!(
            literal("a\"\\u0022\r\n\u{e9}"),
            r#""a\"\\u0022\015\n\u00e9""#
        );
    }
}
