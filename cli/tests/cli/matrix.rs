//! `jitfuzz gen-opcodes` and `matrix`.

use serde_json::Value;

use crate::sandbox::Sandbox;

/// The state or the gap of a row on each axis.
fn states(matrix: &Value, name: &str) -> [String; 7] {
    let row = matrix["rows"]
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["name"] == name)
        .unwrap();
    let cells = [
        "fast",
        "decoded",
        "baseline",
        "ir",
        "osr",
        "deopt",
        "exception",
    ]
    .map(|axis| &row["axes"][axis]);
    cells.map(|cell| {
        cell["gap"]
            .as_str()
            .or(cell["state"].as_str())
            .unwrap()
            .into()
    })
}

#[test]
fn gen_opcodes_writes_the_same_202_programs_every_time() {
    let sandbox = Sandbox::new();
    sandbox.shell(
        0,
        "jitfuzz gen-opcodes --out a && jitfuzz gen-opcodes --out b && diff -r a b",
    );
    assert_eq!(
        sandbox
            .shell(0, "ls a/*.java | wc -l; ls a/*.class | wc -l")
            .0,
        "197\n5\n"
    );
    let printed = sandbox.shell(
        0,
        "jitfuzz gen-opcodes --out c --dry-run --no-large --source-only && test ! -e c",
    );
    printed
        .has("would write 195 programs")
        .has("skipped goto_w")
        .has("skipped jsr_w");
}

#[test]
fn an_opcode_on_a_branch_never_taken_stays_unconfirmed() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write_java(
        "corpus/Cold.java",
        "long sum = 1;
         try {
             for (int i = 1; i < 100 + args.length; i++) {
                 if (sum == args.length) sum = sum >>> i; else sum = sum * 3 | i;
             }
         } catch (RuntimeException e) {}
         System.out.println(sum ^ args.length);",
    );
    let printed = sandbox.shell(
        0,
        "jitfuzz matrix --corpus corpus --show-gaps --out run.json",
    );
    printed
        .has("lushr [fast,decoded,baseline,ir,osr,deopt,exception] covered")
        .lacks("RECONCILE");
    let matrix = sandbox.json("run.json");
    assert_eq!(states(&matrix, "lor"), ["confirmed"; 7]);
    assert_eq!(states(&matrix, "lushr"), ["covered"; 7]);
    assert_eq!(states(&matrix, "lxor")[6], "no-handler-site");
    assert_eq!(states(&matrix, "frem"), ["not-in-corpus-but-generated"; 7]);
    assert_eq!(states(&matrix, "swap"), ["unreachable-by-construction"; 7]);
}

#[test]
fn a_static_matrix_confirms_nothing_and_only_a_baseline_fails() {
    let sandbox = Sandbox::new();
    sandbox.write_class("corpus");
    sandbox.shell(
        0,
        "jitfuzz matrix --corpus corpus --static --out static.json",
    );
    assert_eq!(sandbox.json("static.json")["cells"]["confirmed"], 0);
    sandbox.shell(
        0,
        "jitfuzz matrix --corpus corpus --out all.json --baseline static.json",
    );
    sandbox.shell(0, "jitfuzz matrix --corpus corpus --baseline all.json");
    let printed = sandbox.shell(
        1,
        "jitfuzz matrix --corpus corpus --modes nojit --show-gaps --baseline all.json",
    );
    printed
        .has("no-mode-drives-axis: add ir-jit to --modes")
        .has("FAILED");
}

#[test]
fn the_page_has_every_cell_and_each_fix_and_a_file_name_stays_text() {
    let sandbox = Sandbox::new();
    sandbox.write_class("corpus");
    sandbox.write("corpus/<b>.class", "no class");
    sandbox.shell(
        0,
        "jitfuzz matrix --corpus corpus --out matrix.json --html page.html",
    );
    let (page, cells) = (
        sandbox.read("page.html"),
        &sandbox.json("matrix.json")["cells"],
    );
    page.has("data-gap=\"not-in-corpus-but-generated: add the output")
        .has("&lt;b&gt;.class")
        .lacks("<b>.class");
    for state in ["confirmed", "covered", "uncovered"] {
        assert_eq!(
            page.0.matches(&format!("<td class={state}")).count(),
            cells[state]
        );
    }
}
