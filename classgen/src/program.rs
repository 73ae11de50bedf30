//! A test program as plain data: decoded from bytes or a seed, edited by the shrinker, lowered to class files.

use std::fmt::{self, Write};

use arbitrary::{Arbitrary, Unstructured};
use jitfuzz_classfile::{Access, ClassFile};

use crate::asm::Assembler;
use crate::classic::{self, Snippet};
use crate::driver::{self, Driver, Input};
use crate::full::mutators::seeded;
use crate::full::{self, Kind, Setting, Source, Unit};
use crate::input::{self, Header, Stream, TreeInput};
use crate::library::Requirement;
use crate::sequences::fnv;
use crate::{BuildError, ClassVersion, Filter, Library, SeedOptions, Shape, Subset};

/// A terminating, deterministic Java program whose `main` prints results and a checksum. `Debug` prints its listing.
#[derive(Clone, PartialEq)]
pub struct Program {
    name: String,
    version: ClassVersion,
    /// The release of the JVM that runs it, which only a program with preview features depends on.
    release: u16,
    /// Whether each variable has a local slot of its own.
    keeps_slots: bool,
    rounds: u32,
    tuning: [u8; 16],
    /// Only the tree format has it.
    mode_tuning: Option<[u8; 10]>,
    inputs: Vec<Input>,
    body: Body,
}

#[derive(Clone, PartialEq)]
enum Body {
    Classic(Vec<Snippet>),
    Full(Unit),
}

/// The fuzz input that a seed stands for under the default options. [`Program::from_bytes`] makes the same code and
/// inputs of it as [`Program::from_seed`] does of the seed. The bytes choose their own rounds, and a classic one its class version.
pub fn seed_bytes(seed: u64, shape: Shape) -> Vec<u8> {
    if shape == Shape::Full {
        let input = seeded(seed, &SeedOptions::of(shape), &Filter::default());
        return input.encode().expect("a seed's input is within the limits");
    }
    let mut stream = Stream::new(seed);
    let header = Header::from_noise(stream.bytes(), shape);
    let mut records: Vec<_> = (0..header.input_count())
        .map(|_| stream.record().with_kind(classic::INPUT_KIND))
        .collect();
    records.extend(classic::seed_records(seed, &mut stream));
    input::join(&header, &records)
}

impl Program {
    /// The program of a seed. Its main class is `JitFuzz_<seed>`.
    pub fn from_seed(seed: u64, options: &SeedOptions) -> Self {
        Self::from_seed_within(seed, options, &Filter::default())
    }

    /// The program of a seed, made only of what a filter allows.
    pub fn from_seed_within(seed: u64, options: &SeedOptions, filter: &Filter) -> Self {
        let name = format!("JitFuzz_{seed}");
        let program = if options.shape == Shape::Full || filter.narrows() {
            Self::of_tree(name, seeded(seed, options, filter))
        } else {
            Self::of_records(name, &seed_bytes(seed, Shape::Classic), filter)
        };
        Self {
            version: filter.class_version(options.class_version),
            release: options.library.release(),
            rounds: options.rounds,
            ..program
        }
    }

    /// The program of a fuzz input. Every byte string is one. Its main class is `JitFuzz_x<hash of the bytes>`.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self::from_bytes_within(bytes, &Filter::default())
    }

    /// The program of a fuzz input, made only of what a filter allows. An input of the tree format
    /// holds its program whole, so there the filter applies when a [`Search`](crate::Search) makes it.
    pub fn from_bytes_within(bytes: &[u8], filter: &Filter) -> Self {
        let bytes = input::significant(bytes);
        let name = format!("JitFuzz_x{:016x}", fnv(bytes.iter().copied()));
        if input::is_tree(bytes) {
            Self::of_tree(name, TreeInput::decode(bytes))
        } else {
            Self::of_records(name, bytes, filter)
        }
    }

    fn of_tree(name: String, input: TreeInput) -> Self {
        let header = input.header;
        Self {
            name,
            version: header.class_version(),
            keeps_slots: header.conventions().keeps_slots,
            rounds: input.rounds,
            release: Library::OLDEST,
            tuning: header.tuning(),
            mode_tuning: Some(header.mode_tuning()),
            inputs: input.arguments,
            body: Body::Full(input.sketch.complete(&header)),
        }
    }

    fn of_records(name: String, bytes: &[u8], filter: &Filter) -> Self {
        let mut kinds = filter.allowed_kinds().into_iter().flatten();
        if filter.subset != Subset::ALL || kinds.any(Kind::needs_repair) {
            return Self::of_tree(name, TreeInput::of_records(bytes, filter));
        }
        let (header, records) = input::split(bytes);
        let inputs = Input::decode_all(
            &header,
            records.iter().filter(|record| classic::is_input(record)),
        );
        let body = match header.shape() {
            Shape::Classic if !filter.narrows() => {
                let snippets = classic::decode(&header, &records);
                Body::Classic(snippets.into_iter().map(|it| it.decoded).collect())
            }
            _ => Body::Full(full::decode(&header, &records, filter)),
        };
        Self {
            name,
            version: filter.class_version(header.class_version()),
            keeps_slots: false,
            rounds: header.rounds(),
            release: Library::OLDEST,
            tuning: header.tuning(),
            mode_tuning: None,
            inputs,
            body,
        }
    }

    /// The name of the main class.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Which generator made it.
    pub fn shape(&self) -> Shape {
        match self.body {
            Body::Classic(_) => Shape::Classic,
            Body::Full(_) => Shape::Full,
        }
    }

    /// The version of its class files. Calls of methods that are newer than Java 8 raise 52 to that of their release.
    pub fn class_version(&self) -> ClassVersion {
        self.version
    }

    /// What it needs of a VM's library.
    pub(crate) fn needs(&self) -> Requirement {
        match &self.body {
            Body::Classic(_) => Requirement::SMALL,
            Body::Full(unit) => unit.needs(),
        }
    }

    /// How often `main` calls `t` on every input, after printing each result once.
    pub fn rounds(&self) -> u32 {
        self.rounds
    }

    /// The same program with enough rounds that `main` calls `t` at least so often.
    pub fn with_calls(mut self, calls: u32) -> Self {
        let passes = calls.div_ceil(self.inputs.len().max(1) as u32);
        self.rounds = self.rounds.max(passes.saturating_sub(1));
        self
    }

    /// The same program for a JVM of this release. A JVM loads a class with preview features only if it is of its own.
    pub fn for_release(self, release: u16) -> Self {
        Self { release, ..self }
    }

    /// How often `main` calls `t` in all.
    pub fn calls(&self) -> u64 {
        (u64::from(self.rounds) + 1) * self.inputs.len() as u64
    }

    /// Bytes of the input that the generator leaves to the VM under test, to draw its options from. Zero should mean
    /// the default.
    pub fn tuning(&self) -> [u8; 16] {
        self.tuning
    }

    /// More such bytes, from which the VM under test draws the modes to run it in. Only a full seed and an input of
    /// the tree format have them.
    pub fn mode_tuning(&self) -> Option<[u8; 10]> {
        self.mode_tuning
    }

    /// Its class files, the main class first.
    pub fn build(&self) -> Result<Vec<ClassFile>, BuildError> {
        match &self.body {
            Body::Classic(snippets) => {
                let mut class = Assembler::new(self.version, &self.name, "java/lang/Object");
                let access = Access::PUBLIC | Access::STATIC;
                class.method(access, "t", driver::T_DESCRIPTOR, |code| {
                    classic::emit_t(code, snippets)
                })?;
                self.driver().add_main(&mut class)?;
                Ok(vec![class.finish()])
            }
            Body::Full(unit) => full::lower(
                unit,
                Setting {
                    driver: self.driver(),
                    version: self.version,
                    release: self.release,
                    keeps_slots: self.keeps_slots,
                },
            ),
        }
    }

    fn driver(&self) -> Driver<'_> {
        Driver {
            class: &self.name,
            inputs: &self.inputs,
            rounds: self.rounds,
            is_stepping: self.mode_tuning.is_some(),
        }
    }

    /// The kind of each of its snippets and idioms.
    pub(crate) fn kinds(&self) -> Vec<Kind> {
        match &self.body {
            Body::Classic(snippets) => snippets
                .iter()
                .map(|snippet| Kind::Snippet(snippet.category()))
                .collect(),
            Body::Full(unit) => unit.kinds(),
        }
    }

    /// What it does, its exact arguments and its bytecode, for a person to read.
    pub fn listing(&self) -> String {
        format!("{self:?}")
    }

    /// The program as one file of Java, or `None` if it has free control flow, a classic snippet or a class that cannot be linked.
    ///
    /// It prints the same, but javac writes its own bytecode, so a compiler may treat it differently.
    pub fn java_source(&self) -> Option<String> {
        let Body::Full(unit) = &self.body else {
            return None;
        };
        Source {
            unit,
            driver: self.driver(),
        }
        .java()
    }

    /// Smaller programs to try, the most promising first: with less code, with an input less, with fewer rounds.
    ///
    /// Take the first that still fails and start again from it. That always ends. Each is verifiable, ends and is
    /// deterministic, but a full one may have lost a handler, and so end in an exception.
    pub fn shrink_steps(&self) -> impl Iterator<Item = Program> + '_ {
        let bodies: Box<dyn Iterator<Item = Body>> = match &self.body {
            Body::Classic(snippets) => Box::new(each_without_one(snippets).map(Body::Classic)),
            Body::Full(unit) => Box::new(full::shrink_steps(unit).map(Body::Full)),
        };
        let inputs = each_without_one(&self.inputs).filter(|inputs| !inputs.is_empty());
        let rounds = (self.rounds > 0).then_some(self.rounds / 2);
        (bodies.map(|body| Self {
            body,
            name: self.name.clone(),
            inputs: self.inputs.clone(),
            ..*self
        }))
        .chain(inputs.map(|inputs| Self {
            inputs,
            ..self.clone()
        }))
        .chain(rounds.map(|rounds| Self {
            rounds,
            ..self.clone()
        }))
    }
}

fn each_without_one<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    (0..items.len()).map(|index| [&items[..index], &items[index + 1..]].concat())
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{}: shape {}, class version {}, {} rounds",
            self.name,
            self.shape(),
            self.version,
            self.rounds
        )?;
        writeln!(f, "tuning: {:?}", self.tuning)?;
        if let Some(bytes) = self.mode_tuning {
            writeln!(f, "mode tuning: {bytes:?}")?;
        }
        f.write_char('\n')?;
        match &self.body {
            Body::Classic(snippets) => {
                writeln!(f, "snippets of t(int a, long b, float f, double d):")?;
                for snippet in snippets {
                    writeln!(f, "  {snippet:?}")?;
                }
            }
            Body::Full(unit) => write!(
                f,
                "{}",
                Source {
                    unit,
                    driver: self.driver()
                }
            )?,
        }
        writeln!(f, "\ninputs:")?;
        for input in &self.inputs {
            writeln!(f, "  {input:?}")?;
        }
        f.write_char('\n')?;
        match self.build() {
            Ok(classes) => classes
                .iter()
                .try_for_each(|class| writeln!(f, "{}", class.disassemble())),
            Err(error) => writeln!(f, "{error}"),
        }
    }
}

/// Takes all of the input, as [`Program::from_bytes`] does, and never fails.
impl<'a> Arbitrary<'a> for Program {
    fn arbitrary(input: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        input.bytes(input.len()).map(Self::from_bytes)
    }
}
