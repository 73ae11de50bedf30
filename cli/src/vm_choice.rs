//! The flags that choose a VM.

use std::env;
use std::path::{Path, PathBuf};

use clap::Args;
use jitfuzz_oracle::{Error, ExternalVm, Jdk};

const EMBEDDED: &str = "embedded";

#[derive(Args)]
pub struct VmChoice {
    /// The JVM to judge: embedded, hotspot (that of --java), cratonvm, or a profile's .json file [default: embedded]
    #[arg(long, value_name = "NAME|PROFILE")]
    pub vm: Option<PathBuf>,
    /// A `java` executable or a JDK's folder [default: JAVA_HOME, then PATH]
    #[arg(long, value_name = "PATH")]
    java: Option<PathBuf>,
}

impl VmChoice {
    fn name(&self) -> &Path {
        self.vm.as_deref().unwrap_or(EMBEDDED.as_ref())
    }

    fn is_named(&self, name: &str) -> bool {
        self.name().as_os_str().eq_ignore_ascii_case(name)
    }

    pub fn is_embedded(&self) -> bool {
        self.is_named(EMBEDDED)
    }

    /// The VM, which is not the embedded one.
    pub fn external(&self) -> Result<ExternalVm, Error> {
        let variables: Vec<_> = env::vars_os().collect();
        let is_file = |path: &Path| path.extension().is_some() || path.is_file();
        match self.name() {
            _ if self.is_named("hotspot") => ExternalVm::hotspot(&self.jdk()?),
            _ if self.is_named("cratonvm") => ExternalVm::cratonvm(&variables),
            file if is_file(file) => ExternalVm::from_profile(file, &variables, || self.jdk()),
            other => {
                let choices = "embedded, hotspot, cratonvm or a profile's .json file";
                Err(Error::Usage(format!(
                    "unknown VM `{}`: expected {choices}",
                    other.display()
                )))
            }
        }
    }

    pub fn jdk(&self) -> Result<Jdk, Error> {
        Jdk::locate(
            self.java.as_deref(),
            env::var_os("JAVA_HOME").as_deref(),
            env::var_os("PATH").as_deref(),
        )
    }
}
