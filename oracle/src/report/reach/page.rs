//! A [`Reach`] as one HTML page, which needs no script and no other file.

use std::fmt;

use html_escape::encode_text;

use super::{Edges, Reach, topic};
use crate::backend::Point;
use crate::report::page::write_head;

/// The size of the curve's plot, in the units of its picture.
const WIDTH: f64 = 720.0;
const HEIGHT: f64 = 220.0;

pub(super) struct Page<'a>(pub(super) &'a Reach);

impl Page<'_> {
    /// Edges where there are any, and else events, against time.
    fn curve(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has_edges = self.0.edges.is_some();
        let what = if has_edges { "Edges" } else { "Events" };
        let value = |point: &Point| if has_edges { point.edges } else { point.events };
        let last = self.0.curve.last().copied().unwrap_or_default();
        let (seconds, most) = (last.seconds.max(0.001), value(&last).max(1));
        writeln!(out, "<h2>{what} reached over time</h2>")?;
        writeln!(
            out,
            "<svg viewBox='-64 -12 {} {}' role='img' aria-label='{what} over time'>",
            WIDTH + 96.0,
            HEIGHT + 40.0
        )?;
        for quarter in 0..=4u8 {
            let part = f64::from(quarter) / 4.0;
            let (x, y) = (WIDTH * part, HEIGHT * (1.0 - part));
            writeln!(out, "<line x2='{WIDTH}' y1='{y}' y2='{y}'/>")?;
            writeln!(
                out,
                "<text x='-8' y='{}' text-anchor='end'>{:.0}</text>",
                y + 4.0,
                most as f64 * part
            )?;
            writeln!(
                out,
                "<text x='{x}' y='{}' text-anchor='middle'>{:.1} s</text>",
                HEIGHT + 20.0,
                seconds * part
            )?;
        }
        write!(out, "<path d='M0 {HEIGHT}")?;
        for point in &self.0.curve {
            let y = HEIGHT * (1.0 - value(point) as f64 / most as f64);
            write!(out, "H{:.1}V{y:.1}", WIDTH * point.seconds / seconds)?;
        }
        writeln!(out, "'/></svg>")
    }

    fn events(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "<h2>Programs that reached each event</h2>")?;
        let mut events = Vec::from_iter(&self.0.events);
        events.sort_by_key(|&(event, &programs)| (topic(event), std::cmp::Reverse(programs)));
        for group in events.chunk_by(|a, b| topic(a.0) == topic(b.0)) {
            let name = encode_text(topic(group[0].0));
            let open = if name == "intrinsic" { " open" } else { "" };
            writeln!(
                out,
                "<details{open}><summary>{name} ({})</summary><table>",
                group.len()
            )?;
            for (event, programs) in group {
                row(out, event, **programs as usize, self.0.programs as usize)?;
            }
            writeln!(out, "</table></details>")?;
        }
        Ok(())
    }
}

fn edges(edges: &Edges, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    writeln!(
        out,
        "<h2>Edges by source file</h2><p>The files with the most edges left come first. Open one for the functions that were never entered.</p>"
    )?;
    for (file, share) in edges.files_by_gap() {
        let (reached, total) = (share.reached, share.total);
        write!(
            out,
            "<details><summary><meter value='{reached}' max='{total}'></meter> {}",
            encode_text(file)
        )?;
        writeln!(out, " <span>{share}</span></summary><table>")?;
        for function in edges.never_entered.iter().filter(|it| it.file == *file) {
            writeln!(
                out,
                "<tr><td class='count'>{} edges</td><td>{}</td></tr>",
                function.edges,
                encode_text(&function.function)
            )?;
        }
        writeln!(out, "</table></details>")?;
    }
    Ok(())
}

fn row(out: &mut fmt::Formatter<'_>, name: &str, count: usize, of: usize) -> fmt::Result {
    let meter = format!("<meter value='{count}' max='{of}'></meter>");
    writeln!(
        out,
        "<tr><td class='count'>{count}</td><td>{meter} {}</td></tr>",
        encode_text(name)
    )
}

impl fmt::Display for Page<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_head(out, &format!("Reach on {}", self.0.vm))?;
        writeln!(out, "<p>{}.</p>", self.0.headline())?;
        self.curve(out)?;
        self.events(out)?;
        match &self.0.edges {
            Some(found) => edges(found, out),
            None => writeln!(
                out,
                "<p>This JDK has no edge counters. <code>fuzz/build-jdk</code> makes one that has.</p>"
            ),
        }
    }
}
