//! A session's statistics as JSON, for `--json=FILE`.

use std::path::Path;

use jitfuzz_classgen::SearchStatistics;
use jitfuzz_oracle::{Error, Statistics};
use serde_json::{Value, json};

pub(crate) fn write(
    file: &Path,
    inputs: &Statistics,
    search: Option<SearchStatistics>,
    replay_command: String,
) -> Result<(), Error> {
    let modes = inputs
        .modes()
        .map(|it| json!({"name": it.name, "drawn": it.drawn, "confirmed": it.confirmed}));
    let report = json!({
        "inputs": inputs.inputs(),
        "discards": inputs.discards(),
        "known": inputs.known(),
        "modes": modes.collect::<Vec<_>>(),
        "search": search.map(of_search),
        "replay_command": replay_command,
    });
    jitfuzz_oracle::private::write_json(file, &report)
}

fn of_search(search: SearchStatistics) -> Value {
    let sources = search.sources.iter().map(|it| {
        json!({"name": it.name, "kind": it.kind.to_string(), "tries": it.tries, "finds": it.finds})
    });
    json!({
        "corpus": search.corpus,
        "waiting": search.waiting,
        "features": search.features,
        "sources": sources.collect::<Vec<_>>(),
    })
}
