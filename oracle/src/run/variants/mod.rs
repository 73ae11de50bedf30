//! Variants of the user's own tests: which test and which edits a seed stands for, and how one is judged.
//!
//! `classgen` makes the classes. Here a test is compiled and [admitted](admission) when a seed first draws it, and each
//! variant runs once under the gauge before any mode sees it.

mod admission;
mod catalogue;
mod library;
mod lineup;
mod undo;

use std::collections::BTreeMap;
use std::path::{self, Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use jitfuzz_classgen::variant::{Edit, Recipe};
use sha1_smol::Sha1;

use super::corpus::{LazyCorpus, excuse_legal_differences};
use crate::backend::{Plan, Settings};
use crate::compare::{Assessment, Examiner, Rigor, Symptom};
use crate::model::{Error, InputFlags, Kind, Limits, Testcase};
use crate::process::{Jdk, lock};
use crate::report::{Derivation, Origin};
use admission::{Admission, Unfit};
use catalogue::{Catalogue, Place};
use library::LibraryClasses;

/// This many seeds in a row share a test and its flags, and so their JVMs. The first of them has no edit.
pub(super) const BLOCK: u64 = 16;
/// How many edits a seed has.
const EDIT_COUNTS: [u64; 8] = [1, 2, 2, 3, 3, 4, 6, 8];
/// A variant that the gauge has let through runs for well under a second. One that takes longer than this is judged
/// again, under the user's limit.
const QUICK_TIME: Duration = Duration::from_secs(15);
/// A test without edits gets this long, or a tenth of the user's limit if that is more. Some take a debug build minutes to
/// compile, and so would each of their variants.
const UNEDITED_TIME: Duration = Duration::from_secs(6);
/// Call sites would take most of an interpreter's time to link.
const PLAIN_CONCATENATION: &str = "-XDstringConcat=inline";

/// A folder of tests. All jobs share it.
pub(crate) struct Tests {
    /// Its full path.
    folder: PathBuf,
    plan: Plan,
    limits: Limits,
    /// The names of its files, shuffled.
    names: Vec<String>,
    catalogue: Mutex<Catalogue>,
    library: LibraryClasses,
    admitted: Mutex<BTreeMap<Place, Admission>>,
    /// By block, whether its test passes without edits.
    passing: Mutex<BTreeMap<u64, bool>>,
}

/// A variant, and what its runs showed.
pub(crate) struct Examined {
    pub(crate) assessment: Assessment,
    /// `None` if it was dropped.
    pub(crate) testcase: Option<Testcase>,
    pub(crate) derivation: Derivation,
}

/// A number that depends on a text alone, and is the same in every release.
fn noise(text: &str) -> u64 {
    let digest = Sha1::from(text).digest().bytes();
    u64::from_le_bytes(*digest.first_chunk().expect("a digest is longer"))
}

/// The same, as a position in a list that is not empty.
pub(super) fn position(text: &str, count: usize) -> usize {
    (noise(text) % count as u64) as usize
}

impl Tests {
    /// `jdk` has the library of a VM with a launcher, and `compiler` has javac.
    pub(crate) fn open(
        folder: &Path,
        settings: &Settings,
        jdk: Option<&Jdk>,
        compiler: Option<&Jdk>,
    ) -> Result<Self, Error> {
        let plan = &settings.plan;
        let mut compiling = settings.clone();
        compiling.javac_flags.insert(0, PLAIN_CONCATENATION.into());
        let no_javac = || {
            let advice =
                "its .java files need a JDK with javac; name one with --java or --also-java";
            Error::Unavailable(format!("{}: {advice}", folder.display()))
        };
        let corpus =
            LazyCorpus::open(folder, compiling, || compiler.cloned().ok_or_else(no_javac))?;
        // A recipe has one line for the name.
        let names = corpus.names().filter(|name| !name.contains(['\r', '\n']));
        let mut names: Vec<_> = names.cloned().collect();
        names.sort_by_cached_key(|name| noise(name));
        if names.is_empty() {
            return Err(Error::damaged(
                folder,
                "it has no .java, .class or .jar file",
            ));
        }
        let jdk = jdk.filter(|_| plan.backend.traits().has_launcher);
        let has_vectors = plan.choices.library.has_vectors();
        Ok(Self {
            folder: path::absolute(folder).map_err(Error::at(folder))?,
            plan: plan.clone(),
            limits: Limits {
                fuel: None,
                ..settings.limits
            },
            names,
            catalogue: Mutex::new(Catalogue::of(corpus)),
            library: LibraryClasses::of(jdk, has_vectors, &settings.stop())?,
            admitted: Mutex::default(),
            passing: Mutex::default(),
        })
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Each test that was drawn and cannot be used, with the reason, under a heading.
    pub(crate) fn passed_over(&self) -> Option<(&'static str, Vec<String>)> {
        let admitted = lock(&self.admitted);
        let refused = admitted.iter().filter_map(|(place, outcome)| {
            Some(format!("{} ({})", place.name, outcome.as_ref().err()?))
        });
        let mut refused: Vec<_> = refused.collect();
        refused.dedup();
        (!refused.is_empty()).then_some(("no variant can be made of it", refused))
    }

    /// A block's test, without edits. It is the first from a random place on that is admitted.
    pub(super) fn unedited(
        &self,
        examiner: &mut Examiner<'_>,
        block: u64,
    ) -> Result<Recipe, Error> {
        let first = position(&format!("test {block}"), self.names.len());
        for name in self.names[first..].iter().chain(&self.names[..first]) {
            if self.admit(examiner, name, block)?.is_ok() {
                return Ok(Recipe {
                    test: name.clone(),
                    draw: block,
                    edits: Vec::new(),
                });
            }
        }
        let reasons = self
            .passed_over()
            .map_or("none has a `main`".into(), |(_, it)| it.join("\n    "));
        let cause = format!("no variant can be made of any test:\n    {reasons}");
        Err(Error::damaged(&self.folder, cause))
    }

    /// Adds so many edits, or fewer if some find no place.
    pub(super) fn add_edits(
        &self,
        examiner: &mut Examiner<'_>,
        recipe: &mut Recipe,
        seed: u64,
        count: u64,
    ) -> Result<(), Error> {
        let Ok(test) = self.admit(examiner, &recipe.test, recipe.draw)? else {
            return Ok(());
        };
        for number in 0..count {
            let seed = noise(&format!("edit {seed} {number}"));
            let generated = self.plan.choices.library;
            let find = &|name: &str| self.library.find(name);
            let edit: Option<Edit> = test.original.draw(seed, &recipe.edits, generated, find);
            recipe.edits.extend(edit);
        }
        Ok(())
    }

    /// `None` if the origin is no variant.
    pub(crate) fn examine_origin(
        &self,
        examiner: &mut Examiner<'_>,
        origin: &Origin,
    ) -> Result<Option<Examined>, Error> {
        match origin {
            Origin::Variant(seed) => self.examine_seed(examiner, *seed).map(Some),
            Origin::Input(_, bytes) => {
                let (flags, program) = InputFlags::of(bytes);
                let recipe = Recipe::parse(program).ok();
                recipe
                    .map(|it| self.examine(examiner, it, flags))
                    .transpose()
            }
            Origin::Seed(..) | Origin::File(_) => Ok(None),
        }
    }

    fn examine_seed(&self, examiner: &mut Examiner<'_>, seed: u64) -> Result<Examined, Error> {
        let block = seed / BLOCK;
        let mut recipe = self.unedited(examiner, block)?;
        let flags = self.flags_for(block);
        let mut passes = lock(&self.passing).get(&block).copied();
        let is_first = seed.is_multiple_of(BLOCK);
        if is_first || passes.is_none() {
            let examined = self.examine(examiner, recipe.clone(), flags.clone())?;
            let Assessment {
                judged, failures, ..
            } = &examined.assessment;
            passes = Some(*judged && failures.is_empty());
            lock(&self.passing).insert(block, passes == Some(true));
            if is_first {
                return Ok(examined);
            }
        }
        if passes == Some(false) {
            let reason = format!(
                "its test does not pass without edits, which is seed {}",
                block * BLOCK
            );
            return Ok(self.dropped(recipe, Assessment::discarded(reason)));
        }
        let count = EDIT_COUNTS[position(&format!("edits {seed}"), EDIT_COUNTS.len())];
        self.add_edits(examiner, &mut recipe, seed, count)?;
        self.examine(examiner, recipe, flags)
    }

    fn derivation(&self, recipe: Recipe, flags: InputFlags, edits: Vec<String>) -> Derivation {
        Derivation {
            folder: self.folder.clone(),
            recipe,
            flags,
            edits,
            undone: None,
        }
    }

    fn dropped(&self, recipe: Recipe, assessment: Assessment) -> Examined {
        Examined {
            assessment,
            testcase: None,
            derivation: self.derivation(recipe, InputFlags::default(), Vec::new()),
        }
    }

    /// Makes a variant, and judges it unless the gauge drops it.
    pub(crate) fn examine(
        &self,
        examiner: &mut Examiner<'_>,
        recipe: Recipe,
        flags: InputFlags,
    ) -> Result<Examined, Error> {
        let test = match self.admit(examiner, &recipe.test, recipe.draw)? {
            Ok(test) => test,
            Err(cause) => return Ok(self.dropped(recipe, Assessment::skipped(cause))),
        };
        let (testcase, edits) = match self.make(examiner, &test, &recipe.edits)? {
            Ok(made) => made,
            Err(Unfit::Unverifiable(cause)) => {
                let assessment = Assessment::unbuildable(&self.plan.reference(), cause);
                return Ok(self.dropped(recipe, assessment));
            }
            Err(unfit) => return Ok(self.dropped(recipe, Assessment::discarded(unfit.reason()))),
        };
        let lineup = self.lineup(recipe.draw, &test.flags, &flags);
        let program = testcase.program();
        let time = match recipe.edits.is_empty() {
            true => UNEDITED_TIME.max(self.limits.time / 10),
            false => QUICK_TIME * self.limits.slowness,
        };
        let mut quick = Examiner {
            rigor: Rigor::Quick,
            limits: Limits {
                time: time.min(self.limits.time),
                ..self.limits
            },
            ..examiner.reborrow()
        };
        let mut assessment = quick.examine_file(recipe.test.as_ref(), &program, &lineup)?;
        let is_slow = assessment
            .failures
            .iter()
            .any(|it| it.symptom == Symptom::Timeout);
        if is_slow && recipe.edits.is_empty() {
            let reason = "it takes too long in a mode; raise --timeout, or judge it with path-gate";
            return Ok(self.dropped(recipe, Assessment::discarded(reason.into())));
        }
        let differs = (assessment.failures.iter()).any(|it| it.kind == Kind::Split);
        if differs && examiner.rigor == Rigor::Thorough {
            assessment = examiner.examine_file(recipe.test.as_ref(), &program, &lineup)?;
            excuse_legal_differences(&mut assessment, program, examiner, &self.plan)?;
        }
        Ok(Examined {
            assessment,
            testcase: Some(testcase),
            derivation: self.derivation(recipe, flags, edits),
        })
    }
}
