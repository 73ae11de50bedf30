//! Each planted bug that the classic shape reaches is found, minimized, and shown again by the command in its report.

use std::fs;

use crate::sandbox::Sandbox;

#[test]
fn each_plant_gives_a_minimized_finding_whose_repro_works() {
    let plants = Sandbox::new().shell(0, "jitfuzz plants | grep -F '[classic]'").0;
    assert!(plants.lines().count() >= 8);
    for plant in plants.lines().filter_map(|line| line.split(' ').next()) {
        let sandbox = Sandbox::new();
        sandbox.shell(1, &format!("JITFUZZ_PLANT={plant} jitfuzz fuzz-jit --count 400 --rounds 16 --max-failures 1"));
        let folder = fs::read_dir(sandbox.path("findings")).unwrap().next().unwrap().unwrap().path();
        sandbox.read(folder.join("program.txt")).has("==== minimized");
        let report = sandbox.read(folder.join("report.txt"));
        let repro = report.has("SPLIT").line_after("repro");
        Sandbox::new().shell(1, repro).has("SPLIT");
        Sandbox::new().shell(0, &repro.replacen(&format!("JITFUZZ_PLANT={plant}"), "", 1));
    }
}
