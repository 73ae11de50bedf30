//! Prints the rows of Markdown tables.

pub fn header(titles: &[&str]) {
    println!("| {} |", titles.join(" | "));
    println!("|{}", "---|".repeat(titles.len()));
}

pub fn row(cells: &[String]) {
    println!("| {} |", cells.join(" | "));
}

/// A number, or `missing` in place of an infinite or absent one.
pub fn number(value: Option<f64>, decimals: usize, missing: &str) -> String {
    match value {
        Some(value) if value.is_finite() => format!("{value:.decimals$}"),
        _ => missing.into(),
    }
}
