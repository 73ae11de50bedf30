//! A session's statistics as JSON, for `--json=FILE`.

use std::path::PathBuf;

use jitfuzz_classgen::SearchStatistics;
use jitfuzz_oracle::Error;
use jitfuzz_oracle::private::{Statistics, read_json};
use serde_json::{Value, json};

/// What a search holds, which the next process takes over. Any other number counts events.
const SIZES: [&str; 3] = ["corpus", "waiting", "features"];

pub(crate) fn of(
    inputs: &Statistics,
    search: Option<SearchStatistics>,
    replay_command: String,
) -> Value {
    let modes = inputs
        .modes()
        .map(|it| json!({"name": it.name, "drawn": it.drawn, "confirmed": it.confirmed}));
    json!({
        "inputs": inputs.inputs(),
        "discards": inputs.discards(),
        "known": inputs.known(),
        "modes": modes.collect::<Vec<_>>(),
        "search": search.map(of_search),
        "replay_command": replay_command,
    })
}

/// The statistics of several processes, as those of one.
pub(crate) fn sum(parts: &[PathBuf]) -> Result<Value, Error> {
    let mut sum = Value::Null;
    for part in parts {
        add("", &mut sum, read_json(part)?);
    }
    Ok(sum)
}

/// All processes list the same modes and sources, in the same order.
fn add(key: &str, sum: &mut Value, part: Value) {
    match (sum, part) {
        (Value::Object(sum), Value::Object(part)) => {
            for (key, part) in part {
                add(&key, sum.entry(&key).or_insert(Value::Null), part);
            }
        }
        (Value::Array(sum), Value::Array(part)) => {
            for (sum, part) in sum.iter_mut().zip(part) {
                add(key, sum, part);
            }
        }
        (Value::Number(sum), Value::Number(part)) => {
            let [a, b] = [&*sum, &part].map(|it| it.as_u64().unwrap_or_default());
            *sum = if SIZES.contains(&key) {
                a.max(b)
            } else {
                a + b
            }
            .into();
        }
        (sum, part) => *sum = part,
    }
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
