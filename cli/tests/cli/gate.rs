//! `jitfuzz gate`.

use crate::sandbox::Sandbox;

#[test]
fn an_uncaught_exception_and_an_exit_code_agree_with_hotspot() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write_java(
        "corpus/Parses.java",
        r#"System.out.println("é"); Integer.parseInt("x");"#,
    );
    sandbox.write_java("corpus/Null.java", "Object none = null; none.hashCode();");
    sandbox.write_java("corpus/Exits.java", "System.exit(259);");
    sandbox
        .shell(0, "jitfuzz gate --corpus corpus")
        .has("ok: 3 programs, 3 judged");
}

#[test]
fn the_ledger_accepts_a_difference_only_as_it_was() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    // Identity hashes repeat from run to run, and differ from VM to VM.
    let print = |text: &str| {
        sandbox.write_java("corpus/Hash.java", &format!("System.out.println({text});"))
    };
    let gate = "jitfuzz gate --corpus corpus --modes nojit --ledger ledger.json";
    print("new Object().hashCode()");
    sandbox.shell(1, gate).has("SPLIT Hash in nojit");
    sandbox.shell(0, &format!("{gate} --update-ledger"));
    assert_eq!(
        sandbox.json("ledger.json")["differences"][0]["program"],
        "Hash"
    );
    sandbox.shell(0, gate).has("accepted by the ledger");
    print("-new Object().hashCode()");
    sandbox
        .shell(1, gate)
        .has("the ledger accepts another difference");
    print("0");
    sandbox
        .shell(0, &format!("{gate} --update-ledger"))
        .has("resolved Hash");
    assert_eq!(
        sandbox.json("ledger.json")["differences"],
        serde_json::json!([])
    );
}
