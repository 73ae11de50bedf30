//! The comment that makes a class a jtreg test.

use super::Jtreg;
use super::trials::{COMPILE_TIME, Fault, Test};
use crate::model::ENABLE_PREVIEW;

/// Whether jtreg takes a word as it is, inside a comment.
pub(super) fn fits_tag(word: &str) -> bool {
    let is_plain = |letter: char| letter.is_ascii_graphic() && !"\"\\@$".contains(letter);
    !word.is_empty() && word.chars().all(is_plain) && !word.contains("*/")
}

/// The tag that stands for a flag, since javac needs it too.
fn tag_of(flag: &str) -> Option<String> {
    let package = |start| flag.strip_prefix(start)?.strip_suffix("=ALL-UNNAMED");
    if flag == ENABLE_PREVIEW {
        Some("@enablePreview".into())
    } else if let Some(modules) = flag
        .strip_prefix("--add-modules=")
        .filter(|it| !it.contains("ALL-"))
    {
        Some(format!("@modules {}", modules.replace(',', " ")))
    } else if let Some(exported) = package("--add-exports=") {
        Some(format!("@modules {exported}"))
    } else {
        package("--add-opens=").map(|opened| format!("@modules {opened}:open"))
    }
}

impl Test<'_> {
    pub(in super::super) fn with_tags(&self, title: &str) -> Jtreg {
        let title = title.replace('"', "'");
        let summary = Vec::from_iter(title.split(' ').filter(|word| fits_tag(word)));
        let mut tags = vec!["@test".into(), format!("@summary {}", summary.join(" "))];
        tags.extend(self.requirements.iter().map(|it| format!("@requires {it}")));
        tags.extend(self.common.iter().filter_map(|flag| tag_of(flag)));
        let common = self.common.iter().filter(|flag| tag_of(flag).is_none());
        let words = common
            .chain(&self.flags)
            .chain([&self.text.class])
            .chain(self.arguments);
        let timeout = (self.fault == Fault::CompileTime)
            .then(|| format!("/timeout={}", COMPILE_TIME.as_secs()));
        tags.push(words.fold(
            format!("@run main/othervm{}", timeout.unwrap_or_default()),
            |tag, word| format!("{tag} {word}"),
        ));
        Jtreg {
            file_name: self.file_name(),
            javac_flags: self.javac_flags(self.release),
            arguments: [
                &self.common[..],
                &self.flags,
                std::slice::from_ref(&self.text.class),
                self.arguments,
            ]
            .concat(),
            text: format!("/*\n * {}\n */\n\n{}", tags.join("\n * "), self.text.java),
        }
    }
}
