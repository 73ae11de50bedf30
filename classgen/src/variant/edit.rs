//! One edit as data: drawing it, applying it, and its line of text.

use std::cmp::Reverse;
use std::fmt;
use std::sync::Arc;

use jitfuzz_classfile::ClassFile;

use super::body::Body;
use super::classes::{Classes, FindClass, MethodAt};
use super::mutators::{MUTATORS, Mutator, Site};
use crate::full::mutators::{Vocabulary, fresh};
use crate::input::Stream;

/// How many mutators are tried on a method before it is given up.
const DRAWS: usize = 12;

/// A mutator, its place in the unedited program, and its choices. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// Its position in [`MUTATORS`].
    mutator: usize,
    method: MethodAt,
    /// The position of an instruction.
    at: usize,
    choices: u64,
    /// For a splice, the fuzz input of the generated code.
    input: Vec<u8>,
}

impl Edit {
    fn mutator(&self) -> &'static Mutator {
        &MUTATORS[self.mutator]
    }

    pub(super) fn method(&self) -> MethodAt {
        self.method
    }

    /// Changes the body, or gives `None` and leaves its instructions as they are.
    fn change(&self, program: &mut Classes<'_>, body: &mut Body) -> Option<()> {
        if self.at >= body.len() {
            return None;
        }
        (self.mutator().edit)(&mut Site {
            program,
            body,
            at: self.at,
            random: Stream::new(self.choices),
            input: &self.input,
        })
    }

    /// Makes the change if the result verifies, and describes it.
    fn apply(&self, program: &mut Classes<'_>) -> Option<String> {
        let mut edited = program.clone();
        let mut body = edited.body(self.method)?;
        let place = match body.draft.steps.get(self.at)?.line {
            Some(line) => format!("line {line}"),
            None => format!("instruction {}", self.at),
        };
        let class = body.class.name.replace('/', ".");
        let method = body.method().name.clone();
        self.change(&mut edited, &mut body)?;
        edited.commit(body)?;
        let is_old = |class| program.own.iter().any(|old| Arc::ptr_eq(old, class));
        if !edited
            .own
            .iter()
            .all(|it| is_old(it) || edited.is_sound(it))
        {
            return None;
        }
        *program = edited;
        Some(format!(
            "{} in {class}.{method}, {place}",
            self.mutator().name
        ))
    }

    /// Reads the line that it displays as.
    pub(super) fn parse(line: &str) -> Option<Self> {
        let mut words = line.split_whitespace();
        let name = words.next()?;
        let mut number = || words.next()?.parse::<usize>().ok();
        let edit = Self {
            mutator: MUTATORS.iter().position(|it| it.name == name)?,
            method: MethodAt {
                class: number()?,
                method: number()?,
            },
            at: number()?,
            choices: u64::from_str_radix(words.next()?, 16).ok()?,
            input: hex::decode(words.next().unwrap_or_default()).ok()?,
        };
        words.next().is_none().then_some(edit)
    }
}

impl fmt::Display for Edit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let MethodAt { class, method } = self.method;
        let name = self.mutator().name;
        write!(
            out,
            "{name} {class} {method} {} {:x}",
            self.at, self.choices
        )?;
        if !self.input.is_empty() {
            write!(out, " {}", hex::encode(&self.input))?;
        }
        Ok(())
    }
}

/// Applies those that fit, and describes them. An edit moves only the instructions from its own place on. So the
/// last place goes first, and each edit finds its instruction whichever others there are.
pub(super) fn apply_all(program: &mut Classes<'_>, edits: &[Edit]) -> Vec<String> {
    let mut edits = Vec::from_iter(edits);
    edits.sort_by_key(|edit| (edit.mutator().changes_all(), Reverse(edit.at)));
    edits.iter().filter_map(|it| it.apply(program)).collect()
}

/// An edit that fits a method.
pub(super) fn draw(
    program: &Classes<'_>,
    method: MethodAt,
    vocabulary: &Vocabulary,
    random: &mut Stream,
) -> Option<Edit> {
    (0..DRAWS).find_map(|_| {
        let mutator = random.weighted(MUTATORS.iter().map(|it| it.weight));
        let mut edit = Edit {
            mutator,
            method,
            at: 0,
            choices: random.word(),
            input: Vec::new(),
        };
        if edit.mutator().needs_input() {
            let mut input = fresh(vocabulary, vocabulary.pick_generator(random), random);
            input.sketch.hide_magnitudes();
            edit.input = input.encode()?;
        }
        let mut scratch = program.clone();
        let mut body = scratch.body(method)?;
        for at in places(&body, random) {
            edit.at = at;
            if edit.change(&mut scratch, &mut body).is_some() {
                return edit.apply(&mut program.clone()).map(|_| edit);
            }
        }
        None
    })
}

/// Every position, in random order. Mostly those in loops come first.
fn places(body: &Body, random: &mut Stream) -> Vec<usize> {
    let prefers_loops = !random.one_in(3);
    let mut places = Vec::from_iter(0..body.len());
    places.sort_by_cached_key(|&at| (prefers_loops && !body.is_in_loop(at), random.word()));
    places
}

/// A class after one edit that needs no other class. `None` if the seed finds none.
pub fn mutate_class(class: ClassFile, seed: u64, library: FindClass<'_>) -> Option<ClassFile> {
    let random = &mut Stream::new(seed);
    let mut program = Classes {
        own: vec![Arc::new(class)],
        library,
    };
    let method = random.choose(program.methods().into_iter())?;
    let edit = draw(&program, method, &Vocabulary::default(), random)?;
    edit.apply(&mut program)?;
    let [class] = <[_; 1]>::try_from(program.own).ok()?;
    let mut class = Arc::unwrap_or_clone(class);
    class.compact_pool().ok()?;
    Some(class)
}
