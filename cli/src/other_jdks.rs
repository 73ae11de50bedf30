//! The flag that names further JDKs.

use std::path::PathBuf;

use clap::Args;
use jitfuzz_oracle::{Error, Jdk, Settings};

use crate::judging::jdk_at;

#[derive(Args)]
pub struct OtherJdks {
    /// Run the test of each reduced finding on this JDK too, and report whether it fails; may be repeated
    #[arg(long, value_name = "PATH")]
    also_java: Vec<PathBuf>,
}

impl OtherJdks {
    /// Each has been seen to run.
    pub fn locate(&self, settings: &Settings) -> Result<Vec<Jdk>, Error> {
        let is_hotspot = settings.plan.vm_name() == Some("hotspot");
        if !is_hotspot && !self.also_java.is_empty() {
            return Err(Error::Usage("--also-java needs --vm hotspot".into()));
        }
        let locate = |path: &PathBuf| {
            let jdk = jdk_at(Some(path))?;
            jdk.version()?;
            Ok(jdk)
        };
        self.also_java.iter().map(locate).collect()
    }
}
