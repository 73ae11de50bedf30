//! `jitfuzz explore`, `file-issues` and the axes.

use serde_json::json;

use crate::sandbox::Sandbox;

/// Fails every compiled run by its output limit, so that an honest build has findings.
const SPLITTING: &str = "--modes direct-emit --extra-env JITFUZZ_MAX_OUTPUT=1 --no-minimize";

/// A `gh` that logs its arguments and its input, and answers from the files `open.json` and `private`.
const GH: &str = r#"#!/bin/sh
printf '[%s]' "$@" >>gh.log; echo >>gh.log; cat >>gh.log
case $2 in list) cat open.json;; view) cat private;; *) echo "done $2";; esac
"#;

fn with_gh(open: &serde_json::Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("bin/gh", GH);
    sandbox.write("open.json", open.to_string());
    sandbox.shell(0, "chmod +x bin/gh");
    sandbox
}

#[test]
fn a_window_depends_on_its_date_alone() {
    let sandbox = Sandbox::new();
    for zone in ["UTC", "AAA-14", "BBB+12"] {
        let printed = sandbox.shell(
            0,
            &format!("TZ={zone} jitfuzz explore --date 2026-09-16 --print-window"),
        );
        assert_eq!(printed.0, "208120000\n");
    }
    sandbox
        .shell(
            0,
            "jitfuzz explore --date 2026-09-16 --shard 3/4 --print-window",
        )
        .has("208125000");
    sandbox.shell(0, "jitfuzz explore --seed 5 --count 10001 --print-window");
}

#[test]
fn a_wrong_window_is_refused() {
    let sandbox = Sandbox::new();
    let refused = [
        ("--count 10001", "a day has 10000"),
        ("--date 2026-02-30", "expected a day"),
        ("--date 1969-12-31", "before 1970"),
        ("--shard 0/4", "from 1 to N"),
        ("--shard 1/4 --count 3", "too few"),
        ("--seed 18446744073709551615 --count 2", "would pass"),
    ];
    for (flags, cause) in refused {
        sandbox
            .shell(2, &format!("jitfuzz explore {flags}"))
            .has(cause);
    }
}

#[test]
fn every_axis_runs_its_own_modes_and_the_printed_command_repeats_the_window() {
    let sandbox = Sandbox::new();
    let on_github = "GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=job.md";
    let printed = sandbox.shell(
        0,
        &format!("{on_github} jitfuzz explore --count 4 --shard 2/2 --json \"it's 100%.json\""),
    );
    printed
        .has("::notice title=Exploring::window: seeds")
        .has("::notice title=Explored::")
        .has("100%25.json");
    sandbox
        .read("job.md")
        .has("### Exploring")
        .has("    window: seeds")
        .has("no-stack-maps: 2 programs, 2 judged");
    let first = sandbox.json("it's 100%.json");
    let runs = ["ir-jit", "interp-decoded", "no-osr"]
        .map(|mode| first["modes"][mode]["runs"].as_u64().unwrap());
    assert_eq!((&first["programs"], runs), (&json!(8), [8, 6, 4]));

    let repeat = printed.line_after("to repeat it");
    assert!(repeat.contains(" --date 2"), "{repeat}");
    sandbox
        .shell(0, &format!("rm ./*.json && {repeat}"))
        .lacks("::notice");
    assert_eq!(sandbox.json("it's 100%.json")["window"], first["window"]);
}

#[test]
fn an_axis_of_fuzz_jit_reaches_the_finding() {
    let sandbox = Sandbox::new();
    sandbox.shell(
        1,
        &format!("jitfuzz fuzz-jit --count 1 --rounds 4 --axis GC-stress {SPLITTING}"),
    );
    sandbox
        .read("findings/JitFuzz_1/JitFuzz_1.json")
        .has("DBG_GC_STRESS");
    sandbox.shell(
        0,
        "jitfuzz fuzz-jit --count 1 --axis no-stack-maps --dry-run --dump old",
    );
    assert_eq!(
        std::fs::read(sandbox.path("old/JitFuzz_1.class")).unwrap()[7],
        49
    );
}

#[test]
fn each_axis_keeps_one_open_issue_for_all_shards() {
    let sandbox =
        with_gh(&json!([{"number": 7, "title": "Explorer findings on the gc-stress axis"}]));
    for shard in 1..=2 {
        let flags = format!(
            "--shard {shard}/2 --axis default,gc-stress --json shards/{shard}/explore.json {SPLITTING}"
        );
        let printed = sandbox.shell(1, &format!("jitfuzz explore --seed 1 --count 2 {flags}"));
        printed
            .has("gc-stress: 1 programs, 1 judged; FAILED")
            .has(&format!("findings/default/JitFuzz_{shard}"));
    }
    sandbox.shell(
        0,
        "PATH=$PWD/bin:$PATH jitfuzz file-issues shards --link https://example.org/runs/1",
    );
    let log = sandbox.read("gh.log");
    log.has(
        "[issue][create][--title][Explorer findings on the default axis][--label][jit-explore]",
    );
    log.has("[issue][comment][7]")
        .has("<https://example.org/runs/1>")
        .has("    SPLIT JitFuzz_1 in direct-emit");
    assert_eq!(
        ["[issue][create]", "[issue][comment]"].map(|call| log.0.matches(call).count()),
        [1, 1]
    );
}

#[test]
fn a_finding_stays_text_and_a_clean_or_damaged_result_files_nothing() {
    let sandbox = with_gh(&json!([]));
    let result = |failures| {
        let axis = json!({"programs": 1, "judged": 1, "unconfirmed": [], "failures": failures});
        json!({"schema_version": 1, "window": {"first": 1, "last": 1}, "command": "x", "axes": {"default": axis}})
    };
    sandbox.write("clean.json", result(json!({})).to_string());
    sandbox.write(
        "odd.json",
        result(json!({"a": "$(touch run)\n```\r@someone", "b": "é".repeat(70_000)})).to_string(),
    );
    sandbox.write("cut.json", "{");
    let file = |code, files: &str| {
        sandbox.shell(
            code,
            &format!("PATH=$PWD/bin:$PATH jitfuzz file-issues {files}"),
        )
    };
    file(0, "clean.json").has("nothing to file");
    file(2, "odd.json cut.json").has("cut.json");
    file(3, "bin").has("holds no explore.json");
    assert!(!sandbox.path("gh.log").exists());

    file(0, "odd.json");
    let log = sandbox.read("gh.log");
    log.has("\n    $(touch run)\n    ```\n    @someone\n")
        .has("The rest is in the run's artifacts");
    assert!(log.0.chars().count() < 65_536 && !sandbox.path("run").exists());
    sandbox.write("bin/gh", "#!/bin/sh\nexit 4");
    file(3, "odd.json").has("`gh issue list` failed");
}

#[test]
fn a_bug_of_hotspot_is_filed_only_in_a_private_repository() {
    let sandbox = with_gh(&json!([]));
    let axis = json!({"programs": 1, "judged": 1, "unconfirmed": [], "failures": {"c2": "SPLIT"}});
    let file = "PATH=$PWD/bin:$PATH jitfuzz file-issues explore.json";
    for command in [
        "jitfuzz explore --vm hotspot",
        "jitfuzz explore '--vm=HotSpot'",
    ] {
        let result = json!({"schema_version": 1, "window": {"first": 1, "last": 1}, "command": command, "axes": {"default": axis}});
        sandbox.write("explore.json", result.to_string());
        sandbox.shell(3, &format!("rm -f private; {file}"));
        sandbox.write("private", "false");
        sandbox.shell(2, file).has("the repository is public");
        sandbox.read("gh.log").lacks("[issue]");
    }
    sandbox.write("private", "true");
    sandbox.shell(0, file);
    sandbox.read("gh.log").has("[issue][create]");
}

#[test]
fn the_nightly_hunt_in_a_jdk_needs_a_private_repository() {
    let sandbox = Sandbox::new();
    let workflow = include_str!("../../../examples/nightly-jdk.yml");
    let (guard, hunt) = workflow.split_once("\n  hunt:\n").unwrap();
    assert!(hunt.starts_with("    needs: refuse-in-public\n"));
    sandbox.write("guard.sh", guard.split_once("run: |\n").unwrap().1);
    for (answer, code) in [("echo true", 0), ("echo false", 1), ("exit 4", 1)] {
        sandbox.write("bin/gh", format!("#!/bin/sh\n{answer}"));
        sandbox.shell(
            code,
            "chmod +x bin/gh; PATH=$PWD/bin:$PATH bash -e guard.sh",
        );
    }
}
