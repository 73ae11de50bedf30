//! The flags that name further JDKs.

use std::path::PathBuf;

use clap::Args;
use jitfuzz_oracle::private::Against;
use jitfuzz_oracle::{Error, Jdk, Settings};

use crate::judging::{Judging, jdk_at};

#[derive(Args)]
pub struct AgainstFlag {
    /// Fail only for what this other JDK does not have, such as a build without your change
    #[arg(long, value_name = "PATH")]
    against: Option<PathBuf>,
}

impl AgainstFlag {
    /// Notes it in the settings, and gives the JDK.
    pub fn apply(&self, settings: &mut Settings) -> Result<Option<Jdk>, Error> {
        let Some(path) = &self.against else {
            return Ok(None);
        };
        let jdk = jdk_at(Some(path))?;
        settings.against = Some(Against::new(&jdk, &settings.plan)?);
        Ok(Some(jdk))
    }

    /// Only HotSpot can be judged against another JDK, so that is then the VM unless the user has named one.
    pub fn choose_vm(&self, judging: &mut Judging) {
        if self.against.is_some() {
            judging.default_to_hotspot();
        }
    }
}

#[derive(Args)]
pub struct OtherJdks {
    /// Look for each reduced finding on this JDK too; may be repeated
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
