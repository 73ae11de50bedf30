//! The flags that say what is done with a generated program that fails.

use std::num::NonZeroU64;
use std::path::PathBuf;

use clap::Args;
use jitfuzz_oracle::private::{Campaign, check_writable, read_known};
use jitfuzz_oracle::{Error, Summary};

use crate::judging::Judging;
use crate::other_jdks::{AgainstFlag, OtherJdks};
use crate::progress::{announce, reducing};

/// Those that a hunt has too.
#[derive(Args)]
pub struct Triage {
    /// Keep a failing program as it was generated
    #[arg(long)]
    no_minimize: bool,
    /// Stop after this many failing programs
    #[arg(long, value_name = "F")]
    max_failures: Option<NonZeroU64>,
    /// Count the bugs in this known file or folder of findings, and neither reduce them nor fail on them
    #[arg(long, value_name = "PATH")]
    known: Option<PathBuf>,
    /// Make variants of the tests in this folder: .java, .class and .jar files, and jtreg tests
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
    #[command(flatten)]
    others: OtherJdks,
    #[command(flatten)]
    against: AgainstFlag,
}

impl Triage {
    pub fn campaign(&self, judging: &Judging, out: PathBuf) -> Result<Campaign, Error> {
        let mut campaign = Campaign::new(judging.interruptible_settings()?, out);
        campaign.minimize = !self.no_minimize;
        campaign.javac = judging.jdk().ok();
        campaign.from.clone_from(&self.from);
        campaign.max_failures = self.max_failures;
        campaign.reducing = Some(reducing);
        campaign.other_jdks = self.others.locate(&campaign.settings)?;
        campaign
            .other_jdks
            .extend(self.against.apply(&mut campaign.settings)?);
        if let Some(file) = &self.known {
            campaign.known = read_known(file, &campaign.settings)?;
        }
        Ok(campaign)
    }
}

/// Those of the commands that judge a list of programs.
#[derive(Args)]
pub struct Findings {
    /// The folder that gets a folder for each finding
    #[arg(long, value_name = "DIR", default_value = "findings")]
    out: PathBuf,
    /// Also compare the reference with `java -Xint`
    #[arg(long, conflicts_with = "from")]
    hotspot: bool,
    #[command(flatten)]
    triage: Triage,
    /// Write one page with each group, its smallest program and its JDKs
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Findings {
    pub fn campaign(&self, judging: &Judging) -> Result<Campaign, Error> {
        let mut campaign = self.triage.campaign(judging, self.out.clone())?;
        campaign.announce = Some(announce);
        if self.hotspot {
            // The interpreter that checks the programs must have their library too.
            let jdk = judging.jdk()?;
            campaign.settings.plan.limit_library(jdk.release()?)?;
            campaign.hotspot = Some(jdk);
        }
        if let Some(file) = &self.html {
            // A run may take long, so a page that cannot be written is refused before it.
            let folder = file.parent().filter(|it| !it.as_os_str().is_empty());
            check_writable(folder.unwrap_or(".".as_ref()))?;
        }
        Ok(campaign)
    }

    pub fn choose_vm(&self, judging: &mut Judging) {
        self.triage.against.choose_vm(judging);
    }

    /// Writes the page, if that was asked for.
    pub fn write_page(&self, summary: &Summary) -> Result<(), Error> {
        self.html
            .iter()
            .try_for_each(|file| summary.write_page(file))
    }
}
