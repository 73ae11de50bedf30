//! Builds the `jitfuzz` target and the `jitfuzz` command, unless the user names builds of them.

use std::env;
use std::path::{self, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::Value;

use crate::folders::checkout;
use crate::process::command;

/// The flags of the build that `fuzz/run` makes, but for its features.
const FAST: &[&str] = &["--sanitizer=none", "--release", "--no-trace-compares"];

#[derive(Args)]
#[command(next_help_heading = "Builds")]
pub struct Binaries {
    /// A build of the jitfuzz target, in place of that of fuzz/run
    #[arg(long, value_name = "PATH", value_parser = existing)]
    target_binary: Option<PathBuf>,
    /// Build the target with compare tracing, and so without fuzz/rustc-wrapper
    #[arg(long, conflicts_with = "target_binary")]
    trace_compares: bool,
    /// A build of the jitfuzz command, with the planted bugs in it
    #[arg(long, value_name = "PATH", value_parser = existing)]
    pub jitfuzz: Option<PathBuf>,
}

/// Parses a path for children that run in other folders.
pub fn existing(text: &str) -> std::io::Result<PathBuf> {
    std::fs::metadata(text)?;
    path::absolute(text)
}

/// The command is optimized only where its speed is measured, since that build takes minutes.
#[derive(Clone, Copy)]
pub enum Profile {
    Dev,
    Release,
}

/// Whether a build goes through `fuzz/rustc-wrapper`.
#[derive(Clone, Copy)]
pub enum Wrapper {
    Used,
    Bypassed,
}

impl Binaries {
    pub fn planted_target(&self) -> Result<PathBuf> {
        self.target("--features=mimalloc,planted-bugs")
    }

    pub fn clean_target(&self) -> Result<PathBuf> {
        self.target("--features=mimalloc")
    }

    fn target(&self, features: &str) -> Result<PathBuf> {
        match &self.target_binary {
            Some(binary) => Ok(binary.clone()),
            None if self.trace_compares => build_target(
                &["--sanitizer=none", "--release", features],
                Wrapper::Bypassed,
            ),
            None => build_target(&[FAST, &[features]].concat(), Wrapper::Used),
        }
    }

    pub fn planted_command(&self, profile: Profile) -> Result<PathBuf> {
        self.command(profile, &["--features=planted-bugs"])
    }

    pub fn clean_command(&self) -> Result<PathBuf> {
        self.command(Profile::Release, &[])
    }

    fn command(&self, profile: Profile, features: &[&str]) -> Result<PathBuf> {
        if let Some(jitfuzz) = &self.jitfuzz {
            return Ok(jitfuzz.clone());
        }
        let mut cargo = command("cargo", checkout());
        cargo
            .args(["build", "--package=jitfuzz"])
            .arg("--message-format=json-render-diagnostics")
            .args(features);
        if let Profile::Release = profile {
            cargo.arg("--release");
        }
        for message in stdout_of(&mut cargo)?.lines() {
            let message: Value = serde_json::from_str(message)?;
            if let Some(executable) = message["executable"].as_str() {
                return Ok(executable.into());
            }
        }
        anyhow::bail!("cargo built no executable")
    }
}

/// Builds the `jitfuzz` target with these flags of cargo-fuzz.
pub fn build_target(flags: &[&str], wrapper: Wrapper) -> Result<PathBuf> {
    let mut cargo = command("cargo", checkout());
    let builds = checkout().join(match wrapper {
        Wrapper::Used => env::var_os("CARGO_TARGET_DIR").unwrap_or("fuzz/target".into()),
        Wrapper::Bypassed => {
            // Cargo does not rebuild when only the wrapper changes, so this build needs its own folder.
            cargo.env("RUSTC_WRAPPER", "");
            "target/stock".into()
        }
    });
    cargo.args(["fuzz", "build", "--target-dir"]).arg(&builds);
    stdout_of(cargo.args(flags).arg("jitfuzz"))?;
    let host = stdout_of(command("rustc", checkout()).args(["--print", "host-tuple"]))?;
    Ok(builds.join(host.trim()).join("release/jitfuzz"))
}

/// Runs a tool that must succeed. The user sees its stderr.
pub fn stdout_of(tool: &mut Command) -> Result<String> {
    let output = tool.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("could not start: {tool:?}"))?;
    ensure!(output.status.success(), "{}: {tool:?}", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
