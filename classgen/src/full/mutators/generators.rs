//! Fresh inputs: one case of one generator, with no more calls than it needs.

use super::Vocabulary;
use crate::driver::Input;
use crate::full::Kind;
use crate::full::builder::Builder;
use crate::full::records::build;
use crate::full::tree::Stmt;
use crate::input::{Header, Record, Stream, TreeInput};
use crate::{ClassVersion, Focus, Library, Shape};

/// The lengths of the shared arrays. Most are just enough for two trips of a vector loop over ints,
/// and the long ones for one over bytes.
const LENGTHS: [i32; 12] = [16, 17, 19, 20, 24, 33, 35, 36, 41, 48, 67, 131];

/// The same for a production compiler, whose unrolled vector loop takes up to 256 bytes a trip.
const LONG_LENGTHS: [i32; 8] = [33, 67, 100, 131, 131, 200, 260, 300];

/// About how many statements all calls of `t` should run together.
const WORK: usize = 2000;

/// A new input of one generator.
pub(crate) fn fresh(vocabulary: &Vocabulary, kind: Kind, random: &mut Stream) -> TreeInput {
    let Vocabulary {
        filter,
        focus,
        library,
    } = *vocabulary;
    let mut header = Header::from_noise(random.bytes(), Shape::Full).for_tree();
    header.redraw_mode_tuning(random);
    // Most of the library needs a newer version.
    let is_old = random.one_in(8) && kind.is_in(Library::default());
    let version = if is_old {
        ClassVersion::V49
    } else {
        ClassVersion::V52
    };
    header.set_class_version(filter.class_version(version));

    let length = match focus {
        Focus::Even => random.pick(&LENGTHS),
        Focus::Loops => random.pick(&LONG_LENGTHS),
    };
    let b = Builder::sketching(&header, length, filter.opcodes).with_library(library);
    b.improvise(random.word());
    let sketch = b.sketch(|| {
        let case = || {
            // A snippet is stored as the record that it was read from.
            if let Kind::Snippet(_) = kind {
                b.read(&b.draw(|fields| Record(fields.bytes())));
            }
            b.push(Stmt::Idiom(kind, b.block(|| build(&b, kind))));
        };
        if filter.opcodes.is_some() {
            case()
        } else {
            place(&b, case)
        }
    });
    let mut input = TreeInput {
        header,
        rounds: 1,
        arguments: Vec::new(),
        sketch,
    };
    draw_calls(&mut input, random);
    input
}

/// Puts a case into `t`, or sometimes into a loop or a method of its own. Half of the cases that
/// may throw get a handler, which changes how their checks are compiled.
fn place(b: &Builder, case: impl FnOnce()) {
    b.contain(b.flag(), || match b.below(12) {
        0..=2 => b.outline(case),
        3 => b.few_trips(|_| case()),
        _ => case(),
    });
}

/// Draws the arguments and the rounds. A cheap program gets more arguments.
pub(super) fn draw_calls(input: &mut TreeInput, random: &mut Stream) {
    // The last quarter of the passes is what follows the warm-up.
    input.rounds = random.within(2..=3) as u32;
    let calls = WORK / (input.sketch.work() + 1);
    let count = (calls / (input.rounds as usize + 1)).clamp(3, 8);
    input.arguments = (0..count)
        .map(|_| Input::decode(&random.record()))
        .collect();
}
