//! A test that has been made fit to judge, and its variants.

use std::sync::Arc;

use jitfuzz_classfile::ClassFile;

use super::classes::{Classes, FindClass, MethodAt};
use super::edit::{self, Edit};
use super::flow::loops;
use super::gauge::{self, Work};
use super::narrowing::narrow_arguments;
use super::{prepare, runtime};
use crate::full::mutators::Vocabulary;
use crate::input::Stream;
use crate::{Focus, Library};

/// A cheap test runs again and again, until it has done this much work or has had [`MOST_ROUNDS`].
const ROUNDS_WORK: u64 = 100_000;
/// Enough for a method that is called once a round to be profiled, compiled, and compiled again after a trap.
const MOST_ROUNDS: u64 = 60;
/// One edit in this many goes to another method than the edit before. Edits that meet make new shapes.
const MOVING_ODDS: usize = 4;

/// A test that variants are made of.
#[derive(Clone)]
pub struct Original {
    /// The class of the test's `main` first.
    classes: Vec<Arc<ClassFile>>,
    rounds: i32,
    /// The methods to edit, each with how often it is drawn.
    targets: Vec<(MethodAt, usize)>,
}

/// The classes of one variant. [`MAIN_CLASS`](super::MAIN_CLASS) is the last.
#[derive(Clone)]
pub struct Variant {
    /// Its classes.
    pub classes: Vec<Arc<ClassFile>>,
    /// What each edit did and where, in words. One that no longer fits its place has no line.
    pub edits: Vec<String>,
}

impl Original {
    /// Prepares the program whose `main` is in the named class. The error says why that cannot be done.
    pub fn prepare(
        main_class: &str,
        classes: Vec<Arc<ClassFile>>,
        library: FindClass<'_>,
    ) -> Result<Self, String> {
        let program = Classes {
            own: classes,
            library,
        };
        Ok(Self {
            classes: prepare::prepare(program, main_class)?.own,
            rounds: 1,
            targets: Vec::new(),
        })
    }

    fn program<'l>(&self, library: FindClass<'l>) -> Classes<'l> {
        Classes {
            own: self.classes.clone(),
            library,
        }
    }

    /// The same test with its long loops cut short, the more so the higher the level. It is below
    /// [`SHORTENINGS`](super::SHORTENINGS), and level 0 changes nothing.
    pub fn shortened(&self, level: usize, library: FindClass<'_>) -> Self {
        let mut program = self.program(library);
        prepare::shorten(&mut program, level);
        Self {
            classes: program.own,
            ..self.clone()
        }
    }

    /// Learns from a gauged run without edits how many rounds to run, and which methods to edit. `None` if no method ran.
    pub fn measured(self, work: &Work, library: FindClass<'_>) -> Option<Self> {
        let program = self.program(library);
        let ran = program.methods().into_iter().zip(&work.0);
        let ran: Vec<_> = ran.filter(|&(_, &work)| work > 0).collect();
        let own_work: u64 = ran.iter().map(|&(_, work)| work).sum();
        let targets = ran
            .into_iter()
            .map(|(at, _)| (at, weight(&program, at)))
            .collect();
        (own_work > 0).then(|| Self {
            rounds: (ROUNDS_WORK / own_work).clamp(1, MOST_ROUNDS) as i32,
            targets,
            ..self
        })
    }

    /// Whether its `main` runs more than once.
    pub fn repeats(&self) -> bool {
        self.rounds > 1
    }

    /// The same with one round, for a test that cannot run twice.
    pub fn once(self) -> Self {
        Self { rounds: 1, ..self }
    }

    /// One more edit, to follow `earlier` ones. Spliced code calls only what `generated` has.
    pub fn draw(
        &self,
        seed: u64,
        earlier: &[Edit],
        generated: Library,
        library: FindClass<'_>,
    ) -> Option<Edit> {
        let random = &mut Stream::new(seed);
        let vocabulary = Vocabulary {
            focus: Focus::Loops,
            library: generated.checked(),
            ..Vocabulary::default()
        };
        let same = earlier.last().filter(|_| !random.one_in(MOVING_ODDS));
        let weights = self.targets.iter().map(|&(_, weight)| weight);
        let method = same.map_or_else(|| self.targets[random.weighted(weights)].0, Edit::method);
        edit::draw(&self.program(library), method, &vocabulary, random)
    }

    /// The test after some edits. `None` if a method would be too large.
    pub fn edited(&self, edits: &[Edit], library: FindClass<'_>) -> Option<Variant> {
        let mut program = self.program(library);
        let edits = edit::apply_all(&mut program, edits);
        narrow_arguments(&mut program, &self.program(library))?;
        let main = runtime::main_class(&program, self.classes.len(), self.rounds)?;
        program.own.push(Arc::new(main));
        Some(Variant {
            classes: program.own,
            edits,
        })
    }
}

impl Variant {
    /// The classes of a program that runs this one, stops it after so much work, and prints a
    /// [`Reading`](super::Reading). Its main class is [`GAUGE`](super::GAUGE).
    pub fn gauged(&self, limit: u64, library: FindClass<'_>) -> Option<Vec<Arc<ClassFile>>> {
        let mut program = Classes {
            own: self.classes.clone(),
            library,
        };
        gauge::add_to(&mut program, limit)?;
        Some(program.own)
    }
}

/// The shape that a test is about is mostly in a method with loops that neither drives nor checks.
fn weight(program: &Classes<'_>, at: MethodAt) -> usize {
    let class = &program.own[at.class];
    let Some(draft) = program.draft(at) else {
        return 1;
    };
    let size = draft.steps.len().isqrt();
    let name = &*class.methods[at.method].name;
    if name.starts_with('<') || name == "main" || prepare::reports(class, &draft) {
        size
    } else if loops(&draft).is_empty() {
        4 * size
    } else {
        10 * size
    }
}
