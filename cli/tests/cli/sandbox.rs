//! A scratch folder to run commands in. Its name has a space, quotes and an accent, so every test meets them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const JITFUZZ: &str = env!("CARGO_BIN_EXE_jitfuzz");

/// No test needs the JDK to have a bug. A property that the reference lacks stands in for a wrong result.
pub const FAULTY: &str = "--vm hotspot --modes c1 --vm-flag=-Dfault=true";

pub struct Sandbox(TempDir);

/// What a command printed: stdout, then stderr.
pub struct Printed(pub String);

impl Printed {
    #[track_caller]
    pub fn has(&self, text: &str) -> &Self {
        assert!(self.0.contains(text), "no `{text}` in:\n{}", self.0);
        self
    }

    #[track_caller]
    pub fn lacks(&self, text: &str) -> &Self {
        assert!(!self.0.contains(text), "`{text}` in:\n{}", self.0);
        self
    }

    /// The line after the one that starts so.
    #[track_caller]
    pub fn line_after(&self, start: &str) -> &str {
        self.0
            .lines()
            .skip_while(|line| !line.starts_with(start))
            .nth(1)
            .unwrap_or_else(|| panic!("{}", self.0))
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Self(
            tempfile::Builder::new()
                .prefix("é it's \"$x\" ")
                .tempdir()
                .unwrap(),
        )
    }

    /// One for a test that needs `java` and `javac`. Without them there is none, which is an error in CI.
    pub fn with_jdk() -> Option<Self> {
        let found = Command::new("javac").arg("-version").output().is_ok();
        assert!(
            found || env::var_os("CI").is_none(),
            "this test needs a JDK"
        );
        if !found {
            eprintln!("skipped: this test needs a JDK");
        }
        found.then(Self::new)
    }

    pub fn path(&self, file: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), content).unwrap();
    }

    /// Writes a class whose `main` has this body.
    pub fn write_java(&self, file: &str, body: &str) {
        let name = Path::new(file).file_stem().unwrap().display();
        self.write(
            file,
            format!(
                "public class {name} {{ public static void main(String[] args) {{\n{body}\n}} }}\n"
            ),
        );
    }

    /// Writes `vm.json`, whose reference and whose mode `odd` each run a shell command before the program.
    pub fn write_profile(&self, reference: &str, odd: &str) {
        let script = "eval \"$0\"; exec jitfuzz run \"$@\"";
        let command = [
            "sh",
            "-c",
            script,
            "{flags}",
            "-cp",
            "{classpath}",
            "{main}",
        ];
        let modes =
            json!([{"name": "plain", "flags": [reference]}, {"name": "odd", "flags": [odd]}]);
        let profile =
            json!({"schema_version": 1, "name": "sh", "command": command, "modes": modes});
        self.write("vm.json", profile.to_string());
    }

    /// Writes `JitFuzz_1.class` into a folder, and gives its bytes.
    pub fn write_class(&self, folder: &str) -> Vec<u8> {
        self.shell(
            0,
            &format!("jitfuzz fuzz-jit --count 1 --rounds 8 --dry-run --dump {folder}"),
        );
        fs::read(self.path(folder).join("JitFuzz_1.class")).unwrap()
    }

    #[track_caller]
    pub fn read(&self, file: impl AsRef<Path>) -> Printed {
        Printed(fs::read_to_string(self.path(file)).unwrap())
    }

    #[track_caller]
    pub fn json(&self, file: &str) -> Value {
        let json: Value = serde_json::from_str(&self.read(file).0).unwrap();
        assert_eq!(json["schema_version"], 1);
        json
    }

    /// Runs a line as if it were pasted, and checks its exit code. `$CHECKOUT` is the root of the repository.
    #[track_caller]
    pub fn shell(&self, exit_code: i32, line: &str) -> Printed {
        let inherited = env::var_os("PATH").unwrap();
        let folders = Path::new(JITFUZZ)
            .parent()
            .map(PathBuf::from)
            .into_iter()
            .chain(env::split_paths(&inherited));
        let mut command = Command::new("sh");
        command
            .args(["-c", line])
            .current_dir(&self.0)
            .env("PATH", env::join_paths(folders).unwrap());
        command
            .env("CHECKOUT", concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
            .env("LC_ALL", "C.UTF-8");
        let is_knob = |name: &String| name.starts_with("JITFUZZ_") || name.starts_with("CRATONVM_");
        for name in env::vars_os()
            .filter_map(|(name, _)| name.into_string().ok())
            .filter(is_knob)
        {
            command.env_remove(name);
        }
        let output = command.env_remove("CLASSPATH").output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert_eq!(output.status.code(), Some(exit_code), "{line}\n{text}");
        Printed(text)
    }
}
