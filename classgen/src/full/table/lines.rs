//! Reads a file of the table as rows, with its macros expanded.
//!
//! | line | meaning |
//! |---|---|
//! | `// text` | A comment |
//! | `[traits]` | The traits of the rows up to the next such heading |
//! | `row \| traits` | A row, with more traits. A line that ends in `\` goes on in the next |
//! | `for T n = int 4, long 8` … `end` | Repeats the rows between, with `${T}` and `${n}` replaced. Loops nest |
//!
//! In a row, `{min,max}` makes a row of each alternative. Each is a family of its own, while the
//! repetitions of a `for` share one.

pub(super) struct Row {
    pub(super) family: usize,
    pub(super) text: String,
    /// Those of its section, and then its own.
    pub(super) traits: String,
}

/// The names of a `for`, and the values that they take on each trip.
struct Repetition<'t> {
    names: Vec<&'t str>,
    trips: Vec<Vec<&'t str>>,
}

/// The rows in the order of the file, with all repetitions of one before the next.
pub(super) fn rows(file: &str) -> Vec<Row> {
    let joined = file.replace("\\\n", " ");
    let mut rows = Vec::new();
    let mut open = Vec::new();
    let mut section = "";
    let mut family = 0;
    for line in joined.lines().map(str::trim) {
        if line.is_empty() || line.starts_with("//") {
            continue;
        } else if let Some(heading) = line.strip_prefix('[') {
            section = heading.trim_end_matches(']');
        } else if let Some(header) = line.strip_prefix("for ") {
            open.push(repetition(header));
        } else if line == "end" {
            open.pop().expect("an `end` has its `for`");
        } else {
            for alternative in alternatives(line) {
                family += 1;
                for line in repeated(alternative, &open) {
                    let (text, traits) = line.rsplit_once(" | ").unwrap_or((&line, ""));
                    rows.push(Row {
                        family,
                        text: text.into(),
                        traits: format!("{section} {traits}"),
                    });
                }
            }
        }
    }
    rows
}

fn repetition(header: &str) -> Repetition<'_> {
    let (names, trips) = header.split_once('=').expect("a `for` has its `=`");
    let words = |text| Vec::from_iter(str::split_whitespace(text));
    Repetition {
        names: words(names),
        trips: trips.split(',').map(words).collect(),
    }
}

fn alternatives(line: &str) -> Vec<String> {
    let is_list = |&(at, _): &(usize, &str)| !line[..at].ends_with('$');
    let Some((start, _)) = line.match_indices('{').find(is_list) else {
        return vec![line.into()];
    };
    let (list, rest) = line[start + 1..]
        .split_once('}')
        .expect("a `{` has its `}`");
    let choose = |word| alternatives(&format!("{}{word}{rest}", &line[..start]));
    list.split(',').flat_map(choose).collect()
}

/// A row is not repeated by a loop that it takes nothing from.
fn repeated(line: String, open: &[Repetition<'_>]) -> Vec<String> {
    let Some((outer, inner)) = open.split_first() else {
        return vec![line];
    };
    let mut lines: Vec<String> = Vec::new();
    for values in &outer.trips {
        let mut line = line.clone();
        for (name, value) in outer.names.iter().zip(values) {
            line = line.replace(&format!("${{{name}}}"), value);
        }
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    lines
        .into_iter()
        .flat_map(|line| repeated(line, inner))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alternatives_are_families_and_repetitions_are_not() {
        let file =
            "[small]\nfor T = int, long\n// no row\n{min,max}(${T}) | throws\nplain \\\nrow\nend";
        let rows: Vec<_> = rows(file)
            .into_iter()
            .map(|row| (row.family, row.text, row.traits))
            .collect();
        let expected = [
            (1, "min(int)", "small throws"),
            (1, "min(long)", "small throws"),
            (2, "max(int)", "small throws"),
            (2, "max(long)", "small throws"),
            (3, "plain  row", "small "),
        ];
        assert_eq!(
            rows,
            expected.map(|(family, text, traits)| (family, text.to_owned(), traits.to_owned()))
        );
    }
}
