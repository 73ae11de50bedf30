//! Fresh inputs. One for the search is one case of one generator, with no more calls than it needs. That of a seed
//! has several cases and a few edits.

use super::routes::direct;
use super::{Edit, Vocabulary, mutate};
use crate::driver::Input;
use crate::full::builder::Builder;
use crate::full::tree::{Directives, Expr, Method, Op, Purpose, Stmt, Term};
use crate::full::{Idiom, Kind};
use crate::input::{Header, Record, Stream, TreeInput};
use crate::library::Requirement;
use crate::number::Prim;
use crate::{CONFIG, ClassVersion, Filter, Focus, Library, SeedOptions, Shape};

/// The lengths of the shared arrays. Most are just enough for two trips of a vector loop over ints,
/// and the long ones for one over bytes.
const LENGTHS: [i32; 12] = [16, 17, 19, 20, 24, 33, 35, 36, 41, 48, 67, 131];

/// The same for a production compiler, whose unrolled vector loop takes up to 256 bytes a trip.
const LONG_LENGTHS: [i32; 8] = [33, 67, 100, 131, 131, 200, 260, 300];

/// About how many statements all calls of `t` should run together.
const WORK: usize = 2000;

/// A new input of one generator.
pub(crate) fn fresh(vocabulary: &Vocabulary, kind: Kind, random: &mut Stream) -> TreeInput {
    let header = new_header(random);
    // Most of the library needs a newer version.
    let is_old = random.one_in(8) && kind.is_in(Library::default());
    let version = if is_old {
        ClassVersion::V49
    } else {
        ClassVersion::V52
    };
    compose(vocabulary, header, version, |_| {}, &[kind], random)
}

/// The input of a full seed. It is within the limits of the format.
pub(crate) fn seeded(seed: u64, options: &SeedOptions, filter: &Filter) -> TreeInput {
    let random = &mut Stream::new(seed);
    let version = filter.class_version(options.class_version);
    let vocabulary = &Vocabulary {
        filter: *filter,
        focus: options.focus,
        library: match version {
            ClassVersion::V52 => options.library,
            ClassVersion::V49 => Library::default(),
        },
    };
    let mut idioms = Vec::from(Idiom::ALL.map(Kind::Idiom));
    idioms.retain(|&it| vocabulary.has(it));
    loop {
        let count = random.within(match options.focus {
            Focus::Even => CONFIG.seed_idioms,
            Focus::Loops => CONFIG.loop_idioms,
        });
        let mut kinds = Vec::from_iter((0..count).map(|_| vocabulary.pick_generator(random)));
        if options.focus == Focus::Even && !filter.names_generators() {
            // So a short run of seeds has every idiom.
            kinds[0] = idioms[(seed % idioms.len() as u64) as usize];
        }
        // A seed runs in every mode of the embedded VM, and must give a moving collector something to do.
        let opening = |b: &Builder| {
            if options.focus == Focus::Even
                && filter.opcodes.is_none()
                && filter.subset.has_all_code()
            {
                hold_over_allocation(b);
            }
        };
        let mut input = compose(
            vocabulary,
            new_header(random),
            version,
            opening,
            &kinds,
            random,
        );
        let donor = &input.clone();
        let count = random.within(CONFIG.seed_edits) * usize::from(filter.opcodes.is_none());
        let edit = &mut Edit {
            input: &mut input,
            donor,
            vocabulary,
            random,
        };
        mutate(edit, count);
        input.arguments = draw_arguments(CONFIG.full_seed_inputs, random);
        if input.header.class_version() == version && input.encode().is_some() {
            return input;
        }
    }
}

fn new_header(random: &mut Stream) -> Header {
    let mut header = Header::from_noise(random.bytes(), Shape::Full).for_tree();
    header.redraw_mode_tuning(random);
    header
}

/// An input with an opening, and then a case of each generator.
fn compose(
    vocabulary: &Vocabulary,
    mut header: Header,
    version: ClassVersion,
    opening: impl FnOnce(&Builder),
    kinds: &[Kind],
    random: &mut Stream,
) -> TreeInput {
    let filter = vocabulary.filter;
    header.set_class_version(filter.class_version(version));
    if filter.opcodes.is_some() {
        // The scaffolding does not know of the filter, and would tame the arguments with other operators.
        header.switch_all_on();
    }
    let length = match vocabulary.focus {
        Focus::Even => random.pick(&LENGTHS),
        Focus::Loops => random.pick(&LONG_LENGTHS),
    };
    let b = Builder::sketching(&header, length, filter.opcodes)
        .within(vocabulary.library, filter.subset);
    if vocabulary.focus == Focus::Loops {
        b.spare_throws.set(Some(CONFIG.loop_throws));
    }
    b.improvise(random.word());
    let mut sketch = b.sketch(|| {
        opening(&b);
        for &kind in kinds {
            let idiom = if let Kind::Idiom(idiom) = kind {
                Some(idiom)
            } else {
                None
            };
            if idiom.is_some_and(Idiom::takes_classes) && b.one_in(4) {
                b.declare_family(b.may_need(Requirement::VALUES) && b.flag());
            }
            let case = || {
                // A snippet is stored as the record that it was read from.
                if let Kind::Snippet(_) = kind {
                    b.read(&b.draw(|fields| Record(fields.bytes())));
                }
                b.push(Stmt::Idiom(kind, b.block(|| kind.build(&b))));
            };
            if filter.opcodes.is_some() {
                case()
            } else if vocabulary.focus == Focus::Loops
                && idiom.is_some_and(Idiom::needs_profile)
                && b.flag()
            {
                b.contain(true, || b.profiled(case))
            } else {
                place(&b, kinds.len() > 1, case)
            }
            if kinds.len() > 1 {
                b.improvise(random.word());
            }
        }
    });
    let is_open = |it: &&mut Method| {
        it.signature.purpose == Purpose::Helper && it.signature.directives == Directives::default()
    };
    for method in sketch
        .methods
        .values_mut()
        .filter(is_open)
        .filter(|_| b.one_in(4))
    {
        direct(&b, method);
    }
    let mut input = TreeInput {
        header,
        rounds: 1,
        arguments: Vec::new(),
        sketch,
    };
    input.fit(filter.subset, random);
    draw_calls(&mut input, random);
    input
}

/// Keeps a reference in a variable while an array is allocated.
fn hold_over_allocation(b: &Builder) {
    let held = b.value(b.shared_array(Prim::Int, 0));
    b.observe(Expr::new(Op::CloneArray, held.ty, [held.into()]).at(1));
    b.observe(held.at(0));
}

/// Puts a case into `t`, or sometimes into a loop or a method of its own. Half of the cases that
/// may throw get a handler, which changes how their checks are compiled. One among others always does, so that those run.
fn place(b: &Builder, is_among_others: bool, case: impl FnOnce()) {
    b.contain(b.flag() || is_among_others, || match b.below(12) {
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
    input.arguments = draw_arguments(count, random);
}

fn draw_arguments(count: usize, random: &mut Stream) -> Vec<Input> {
    Vec::from_iter((0..count).map(|_| Input::decode(&random.record())))
}
