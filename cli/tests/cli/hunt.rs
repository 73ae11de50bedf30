//! `jitfuzz hunt`, and the folder that is its state.

use std::collections::BTreeSet;
use std::fs;

use crate::sandbox::Sandbox;

const PLANT: &str = "JITFUZZ_PLANT=baseline-f2i-nan";
/// Most of its programs meet that plant.
const EMBEDDED: &str = "jitfuzz hunt --vm embedded --modes direct-emit --kinds fp-to-int --jobs 1";
/// With this flag every program is wrong, and for one reason.
const COMMAS: &str =
    "jitfuzz hunt --modes c1 --vm-flag=-Dline.separator=, --kinds statements --jobs 1";

fn names(sandbox: &Sandbox, folder: &str) -> BTreeSet<String> {
    let entries = fs::read_dir(sandbox.path(folder)).into_iter().flatten();
    let names = entries.map(|it| it.unwrap().file_name().into_string().unwrap());
    names.filter(|it| !it.starts_with('.')).collect()
}

#[test]
fn a_bug_is_red_once_and_again_when_it_comes_back() {
    let sandbox = Sandbox::new();
    let hunt = |code, plant: &str, seed: u32| {
        sandbox.shell(
            code,
            &format!("{plant} {EMBEDDED} --count 30 --seed {seed} --json hunt.json"),
        )
    };
    hunt(1, PLANT, 1).has("group baseline:float-to-integer: 1 finding");
    let json = sandbox.json("hunt.json");
    assert_eq!(
        (&json["programs"], &json["findings"][0]["reduced"]),
        (&30.into(), &true.into())
    );
    assert_eq!(json["failures"][0]["folder"], json["findings"][0]["folder"]);
    let (findings, corpus) = (
        names(&sandbox, "hunt/findings"),
        names(&sandbox, "hunt/corpus"),
    );
    assert!(findings.len() == 1 && !corpus.is_empty());

    hunt(0, PLANT, 2).has("known baseline:float-to-integer");
    assert_eq!(names(&sandbox, "hunt/findings"), findings);
    assert!(names(&sandbox, "hunt/corpus").is_superset(&corpus));
    let repeats = format!("hunt/repeats/{}", findings.first().unwrap());
    assert!((1..=8).contains(&names(&sandbox, &repeats).len()));

    hunt(0, "", 3);
    sandbox.read("hunt/index.html").has("passing now");
    assert_eq!(names(&sandbox, &repeats).len(), 0);
    hunt(1, PLANT, 4).has("group baseline:float-to-integer: 1 finding");
}

#[test]
fn a_folder_can_be_moved_and_merged_and_its_page_repeats_each_bug() {
    let sandbox = Sandbox::new();
    sandbox.shell(
        1,
        &format!("{PLANT} {EMBEDDED} --count 20 --seed 1 --out one"),
    );
    sandbox.shell(
        0,
        &format!("{EMBEDDED} --count 20 --seed 2 --out 'other & co'"),
    );
    sandbox.shell(0, "cp -r one/. 'other & co' && rm -r one");
    sandbox.shell(
        0,
        &format!("{PLANT} {EMBEDDED} --count 20 --seed 3 --out 'other & co'"),
    );

    let page = sandbox.read("other & co/index.html");
    page.has("Found before").has("expected").has("f2i");
    let link = page
        .0
        .split("href='")
        .nth(1)
        .unwrap()
        .split('\'')
        .next()
        .unwrap();
    assert!(link.starts_with("findings/") && sandbox.path("other & co").join(link).is_file());
    let command = page
        .0
        .split("this page:</p><pre>")
        .nth(1)
        .unwrap()
        .split("</pre>")
        .next()
        .unwrap();
    sandbox.shell(
        1,
        &format!("cd 'other & co' && {}", command.replace("&amp;", "&")),
    );
}

#[test]
fn what_a_kill_leaves_is_taken_up_and_a_removed_finding_is_found_again() {
    let sandbox = Sandbox::new();
    let hunt = format!("{PLANT} {EMBEDDED} --seed 1");
    let is_written = "ls hunt/findings/*/summary.json >/dev/null 2>&1";
    sandbox.shell(
        0,
        &format!("{hunt} >/dev/null 2>&1 & until {is_written}; do sleep 0.05; done; kill -9 $!"),
    );
    // Under this filter no new program meets the plant.
    let again =
        format!("{PLANT} jitfuzz hunt --vm embedded --modes direct-emit --ops iadd --count 1");
    sandbox
        .shell(1, &again)
        .has("group baseline:float-to-integer");
    sandbox.shell(0, &again);

    sandbox.shell(
        0,
        "mkdir -p hunt/pending && cp hunt/findings/*/input hunt/pending/ && rm -r hunt/findings",
    );
    sandbox
        .shell(1, &format!("{again} --jobs 1"))
        .has("group baseline:float-to-integer");
    assert_eq!(names(&sandbox, "hunt/pending").len(), 0);
}

#[test]
fn bad_flags_and_a_damaged_folder_are_refused() {
    let sandbox = Sandbox::new();
    sandbox
        .shell(2, &format!("{EMBEDDED} --aim x"))
        .has("--aim");
    sandbox
        .shell(2, &format!("{EMBEDDED} --minutes 0"))
        .has("--minutes");
    sandbox.write("file", "");
    sandbox
        .shell(3, &format!("{EMBEDDED} --out file/hunt"))
        .has("file/hunt");
    for file in ["hunt/findings/Old/summary.json", "hunt/known.json"] {
        sandbox.write(file, "{");
        sandbox.shell(2, &format!("{EMBEDDED} --count 1")).has(file);
    }
}

#[test]
fn hotspot_is_searched_in_every_mode_and_its_corpus_has_no_flags() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    // The JDK may have a bug, which is not for a public log.
    sandbox.shell(0, "jitfuzz hunt --count 180 --jobs 1 --seed 1 --no-minimize --json hunt.json >/dev/null; [ $? -le 1 ]");
    let json = sandbox.json("hunt.json");
    let modes = json["modes"].as_object().unwrap();
    let count = |it: &serde_json::Value, key| it[key].as_u64().unwrap();
    assert!(
        modes.len() == 5
            && modes
                .values()
                .all(|it| 10 * count(it, "confirmed") > 7 * count(it, "runs")),
        "{modes:?}"
    );
    let corpus = names(&sandbox, "hunt/corpus");
    assert!(corpus.len() > 20);
    sandbox.shell(1, "grep -rl 'jitfuzz flags' hunt/corpus");
    sandbox
        .shell(2, "jitfuzz hunt --modes xint")
        .has("a mode that compiles");
    sandbox.shell(2, "jitfuzz hunt --aim '('").has("--aim");
}

#[test]
fn a_finding_on_hotspot_is_written_at_once_and_reduced_by_a_later_run() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    let hunt = format!("{COMMAS} --json hunt.json --count");
    sandbox.shell(1, &format!("{hunt} 2 --seed 1 --no-minimize"));
    let found = sandbox.json("hunt.json");
    assert_eq!(
        (&found["findings"][0]["reduced"], &found["known"]["c1"]),
        (&false.into(), &1.into())
    );
    sandbox.shell(1, found["findings"][0]["regenerate"].as_str().unwrap());

    sandbox
        .shell(0, &format!("{hunt} 1 --seed 2"))
        .has("the reduction of");
    let name = found["findings"][0]["program"].as_str().unwrap();
    let reduced = sandbox.json(&format!("hunt/findings/{name}/summary.json"));
    assert!(
        reduced["finding"]["instructions"].as_u64() < found["findings"][0]["instructions"].as_u64()
    );
    sandbox
        .read("hunt/index.html")
        .has("public class Test")
        .has("draft.txt")
        .lacks("not reduced");
}

#[test]
fn variants_are_hunted_and_stored() {
    let sandbox = Sandbox::new();
    sandbox.write_class("tests");
    let hunt = "jitfuzz hunt --vm embedded --modes ir-jit --from tests --count 12 --jobs 1";
    sandbox.shell(0, hunt).has("ok: 12 programs");
    sandbox.shell(0, "grep -rq 'jitfuzz variant 1' hunt/corpus");
    sandbox
        .shell(2, &format!("{hunt} --out tests/hunt"))
        .has("inside");
}
