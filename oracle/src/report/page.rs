//! What the pages of a hunt and of a reach have in common.

use std::fmt;

use html_escape::encode_text;

const STYLE: &str = include_str!("page.css");

pub(super) fn write_head(out: &mut fmt::Formatter<'_>, title: &str) -> fmt::Result {
    let title = encode_text(title);
    writeln!(
        out,
        "<!DOCTYPE html>\n<html lang='en'><meta charset='utf-8'>"
    )?;
    writeln!(out, "<meta name='viewport' content='width=device-width'>")?;
    writeln!(
        out,
        "<title>{title}</title><style>{STYLE}</style><h1>{title}</h1>"
    )
}
