//! A test program as plain data: decoded from bytes or a seed, edited by the shrinker, lowered to class files.

use std::fmt::{self, Write};

use arbitrary::{Arbitrary, Unstructured};
use jitfuzz_classfile::{Access, ClassFile};

use crate::asm::Assembler;
use crate::classic::{self, Snippet};
use crate::driver::{self, Input};
use crate::input::{self, Header, MAX_INPUT_LEN, Stream};
use crate::sequences::{FNV_OFFSET, FNV_PRIME};
use crate::{BuildError, ClassVersion, SeedOptions, Shape};

/// A terminating, deterministic Java program whose `main` prints results and a checksum. `Debug` prints its listing.
#[derive(Clone, PartialEq)]
pub struct Program {
    name: String,
    version: ClassVersion,
    rounds: u32,
    tuning: [u8; 16],
    inputs: Vec<Input>,
    body: Body,
}

#[derive(Clone, PartialEq)]
enum Body {
    Classic(Vec<Snippet>),
}

/// The fuzz input that a seed stands for. [`Program::from_bytes`] makes the same `t` and the same inputs of it as
/// [`Program::from_seed`] does of the seed.
pub fn seed_bytes(seed: u64, shape: Shape) -> Vec<u8> {
    let mut stream = Stream::new(seed);
    let header = Header::from_noise(stream.bytes(), shape);
    let mut records: Vec<_> =
        (0..header.input_count()).map(|_| stream.record().with_kind(classic::INPUT_KIND)).collect();
    records.extend(match shape {
        Shape::Classic => classic::seed_records(seed, &mut stream),
    });
    input::join(&header, &records)
}

impl Program {
    /// The program of a seed. Its main class is `JitFuzz_<seed>`.
    pub fn from_seed(seed: u64, options: &SeedOptions) -> Self {
        Self::decode(format!("JitFuzz_{seed}"), &seed_bytes(seed, options.shape), Some(options))
    }

    /// The program of a fuzz input. Every byte string is one. Its main class is `JitFuzz_x<hash of the bytes>`.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let bytes = &bytes[..bytes.len().min(MAX_INPUT_LEN)];
        let hash = bytes.iter().fold(FNV_OFFSET, |hash, &byte| (hash ^ i64::from(byte)).wrapping_mul(FNV_PRIME));
        Self::decode(format!("JitFuzz_x{hash:016x}"), bytes, None)
    }

    fn decode(name: String, bytes: &[u8], options: Option<&SeedOptions>) -> Self {
        let (header, records) = input::split(bytes);
        let drawn =
            SeedOptions { shape: header.shape(), class_version: header.class_version(), rounds: header.rounds() };
        let options = options.unwrap_or(&drawn);
        let inputs = Input::decode_all(&header, records.iter().filter(|record| classic::is_input(record)));
        let body = match options.shape {
            Shape::Classic => Body::Classic(classic::decode(&header, &records)),
        };
        Self { name, version: options.class_version, rounds: options.rounds, tuning: header.tuning(), inputs, body }
    }

    /// The name of the main class.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Which generator made it.
    pub fn shape(&self) -> Shape {
        match self.body {
            Body::Classic(_) => Shape::Classic,
        }
    }

    /// The version of its class files.
    pub fn class_version(&self) -> ClassVersion {
        self.version
    }

    /// How often `main` calls `t` on every input, after printing each result once.
    pub fn rounds(&self) -> u32 {
        self.rounds
    }

    /// Bytes of the input that the generator leaves to the VM under test, to draw its options from. Zero should mean
    /// the default.
    pub fn tuning(&self) -> [u8; 16] {
        self.tuning
    }

    /// Its class files, the main class first.
    pub fn build(&self) -> Result<Vec<ClassFile>, BuildError> {
        let access = Access::PUBLIC | Access::STATIC;
        let mut main = Assembler::new(self.version, &self.name, "java/lang/Object");
        match &self.body {
            Body::Classic(snippets) => {
                main.method(access, "t", driver::T_DESCRIPTOR, |code| classic::emit_t(code, snippets))?;
            }
        }
        main.method(access, "main", driver::MAIN_DESCRIPTOR, |code| {
            driver::emit_main(code, &self.name, &self.inputs, self.rounds);
        })?;
        Ok(vec![main.finish()])
    }

    /// What it does, its exact arguments and its bytecode, for a person to read.
    pub fn listing(&self) -> String {
        format!("{self:?}")
    }

    /// Smaller programs to try, the most promising first: with a snippet less, with an input less, with fewer rounds.
    ///
    /// Take the first that still fails and start again from it. That always ends.
    pub fn shrink_steps(&self) -> impl Iterator<Item = Program> + '_ {
        let bodies = match &self.body {
            Body::Classic(snippets) => each_without_one(snippets).map(Body::Classic),
        };
        let inputs = each_without_one(&self.inputs).filter(|inputs| !inputs.is_empty());
        let rounds = (self.rounds > 0).then_some(self.rounds / 2);
        (bodies.map(|body| Self { body, ..self.clone() }))
            .chain(inputs.map(|inputs| Self { inputs, ..self.clone() }))
            .chain(rounds.map(|rounds| Self { rounds, ..self.clone() }))
    }
}

fn each_without_one<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    (0..items.len()).map(|index| [&items[..index], &items[index + 1..]].concat())
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: shape {}, class version {}, {} rounds", self.name, self.shape(), self.version, self.rounds)?;
        writeln!(f, "tuning: {:?}\n", self.tuning)?;
        match &self.body {
            Body::Classic(snippets) => {
                writeln!(f, "snippets of t(int a, long b, float f, double d):")?;
                snippets.iter().try_for_each(|snippet| writeln!(f, "  {snippet:?}"))?;
            }
        }
        writeln!(f, "\ninputs:")?;
        self.inputs.iter().try_for_each(|input| writeln!(f, "  {input:?}"))?;
        f.write_char('\n')?;
        match self.build() {
            Ok(classes) => classes.iter().try_for_each(|class| writeln!(f, "{}", class.disassemble())),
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
