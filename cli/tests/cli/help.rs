//! `--help`, `--version`, `completions` and the listings.

use crate::sandbox::Sandbox;

#[test]
fn every_command_has_an_example_and_is_completed() {
    let sandbox = Sandbox::new();
    let (help, script) = (
        sandbox.shell(0, "jitfuzz --help").0,
        sandbox.shell(0, "jitfuzz completions Bash"),
    );
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed
        .filter_map(|line| line.split_whitespace().next())
        .filter(|it| *it != "help")
        .collect();
    assert!(commands.contains(&"fuzz-jit"), "{help}");
    for command in commands {
        sandbox
            .shell(0, &format!("jitfuzz {command} --help"))
            .has("Example: ");
        script.has(command);
    }
    sandbox
        .shell(0, "jitfuzz --version")
        .has(env!("CARGO_PKG_VERSION"));
}

#[test]
fn a_listing_has_the_same_entries_as_json() {
    let sandbox = Sandbox::new();
    for listing in ["modes", "plants"] {
        let table = sandbox.shell(0, &format!("jitfuzz {listing}")).0;
        let names: Vec<_> = table.lines().flat_map(|it| it.split(' ').next()).collect();
        sandbox.shell(0, &format!("jitfuzz {listing} --json >listing.json"));
        let json = sandbox.json("listing.json");
        let entries = json[listing].as_array().unwrap();
        assert_eq!(Vec::from_iter(entries.iter().map(|it| &it["name"])), names);
    }
}
