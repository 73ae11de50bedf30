//! The oracle's folders are layers, and each may use only those before it.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

const LAYERS: [&str; 7] = [
    "model", "process", "compare", "backend", "reduce", "report", "run",
];

/// The paths in a file of `layer` that lead anywhere else. `depth` is how many modules deep the file is.
fn strays(text: &str, layer: usize, depth: usize) -> Vec<String> {
    let mut found = Vec::new();
    for line in text
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"))
    {
        // The crate's own exports come from any layer, so a path must name its layer.
        for (at, _) in line.match_indices("crate::") {
            let mut words =
                line[at + "crate::".len()..].split(|letter: char| !letter.is_alphanumeric());
            if !words
                .next()
                .is_some_and(|first| LAYERS[..=layer].contains(&first))
            {
                found.push(line.trim().to_owned());
            }
        }
        // An indented `use` is in a module of tests, one deeper.
        let depth = depth + usize::from(line.starts_with(' ') && line.contains("use "));
        if line.contains(&"super::".repeat(depth)) {
            found.push(line.trim().to_owned());
        }
    }
    found
}

#[test]
fn no_layer_uses_a_later_one() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut found = Vec::new();
    for entry in WalkDir::new(&source) {
        let file = entry.unwrap().into_path();
        if file.extension().is_none_or(|it| it != "rs") || file == source.join("lib.rs") {
            continue;
        }
        let path = file.strip_prefix(&source).unwrap();
        let layer = LAYERS.iter().position(|layer| path.starts_with(layer));
        let layer = layer.unwrap_or_else(|| panic!("{} is in no layer", path.display()));
        let depth = path.components().count() - usize::from(path.ends_with("mod.rs"));
        for line in strays(&fs::read_to_string(&file).unwrap(), layer, depth) {
            found.push(format!("{}: {line}", path.display()));
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn every_way_out_of_a_layer_is_caught() {
    for line in [
        "use crate::run::Corpus;",
        "use crate::Corpus;",
        "use crate::{run, model};",
        "use super::super::run;",
    ] {
        assert_eq!(strays(line, 2, 2), [line]);
    }
    assert!(strays("use crate::model::Mode;\nuse super::judge;", 2, 2).is_empty());
}

#[test]
fn the_manual_has_the_layers_in_this_order() {
    let page = include_str!("../../docs/architecture.md");
    let places = LAYERS.map(|layer| page.find(&format!("| `{layer}/` |")).expect(layer));
    assert!(places.is_sorted());
}
