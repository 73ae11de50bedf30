//! The tree format: an input that holds its program itself, so that an edit means the same in the
//! bytes and in the program.
//!
//! | part | encoding |
//! |---|---|
//! | header | 48 bytes, with the magic |
//! | rounds | a byte: one less than their number |
//! | arguments | a byte for one less than their number; for each, a flag and the four values |
//! | sketch | the length of the arrays, the declarations of classes, then the methods: see [`Sketch`] |

use super::{HEADER_LEN, Header, MAX_TREE_INPUT_LEN, Reader, Stream, TreeFormat, Writer};
use crate::CONFIG;
use crate::Filter;
use crate::driver::Input;
use crate::full::Sketch;
use crate::number::Num;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TreeInput {
    pub(crate) header: Header,
    /// `main` passes over the arguments once more than this.
    pub(crate) rounds: u32,
    /// One for each call of `t` in a pass.
    pub(crate) arguments: Vec<Input>,
    pub(crate) sketch: Sketch,
}

impl TreeInput {
    /// Any bytes give a sound program.
    pub(crate) fn decode(bytes: &[u8]) -> Self {
        let mut reader = Reader::new(&bytes[..bytes.len().min(MAX_TREE_INPUT_LEN)]);
        let header = Header(reader.bytes::<HEADER_LEN>());
        let format = header.tree_format().unwrap_or(TreeFormat::Declaring);
        let rounds = 1 + reader.count(CONFIG.max_tree_rounds - 1) as u32;
        let count = 1 + reader.count(CONFIG.max_tree_arguments - 1);
        let arguments = (0..count).map(|_| Input {
            vary: reader.flag(),
            arguments: Num::ALL.map(|num| reader.number(num)),
        });
        Self {
            header: header.for_tree(),
            rounds,
            arguments: arguments.collect(),
            sketch: Sketch::decode(&mut reader, format, header.class_version()),
        }
    }

    /// The bytes that decode to it, unless it is past a limit of the format. Its sketch must be repaired.
    pub(crate) fn encode(&self) -> Option<Vec<u8>> {
        let mut writer = Writer::default();
        writer.bytes(&self.header.0);
        writer.count(self.rounds as usize - 1);
        writer.count(self.arguments.len() - 1);
        for input in &self.arguments {
            writer.flag(input.vary);
            for number in input.arguments {
                writer.number(number);
            }
        }
        self.sketch.encode(&mut writer)?;
        Some(writer.0).filter(|bytes| bytes.len() <= MAX_TREE_INPUT_LEN)
    }

    /// An input of either format, as one to edit. That of records keeps its statements, arguments and
    /// tuning, and gets the tree format's scaffolding.
    pub(crate) fn of_any(bytes: &[u8]) -> Self {
        if super::is_tree(bytes) {
            return Self::decode(bytes);
        }
        Self::of_records(bytes, &Filter::default())
    }

    pub(crate) fn of_records(bytes: &[u8], filter: &Filter) -> Self {
        let (mut header, records) = super::split(bytes);
        header.set_class_version(filter.class_version(header.class_version()));
        let given = records
            .iter()
            .filter(|record| crate::classic::is_input(record));
        let mut input = Self {
            header: header.for_tree(),
            rounds: header.rounds(),
            arguments: Input::decode_all(&header, given),
            sketch: Sketch::of_records(&header, &records, filter),
        };
        input.fit(filter.subset, &mut Stream::new(header.filler_seed()));
        input
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::full::mutators::{Edit, MUTATORS, Vocabulary, fresh};

    use crate::{Focus, Library, Program};

    /// For the embedded VM, or for the newest JDK.
    fn vocabulary(seed: u64) -> Vocabulary {
        if seed.is_multiple_of(2) {
            return Vocabulary::default();
        }
        Vocabulary {
            focus: Focus::Loops,
            library: Library::of_jdk(28, ["jdk.unsupported", "jdk.incubator.vector"])
                .with_value_classes(),
            ..Vocabulary::default()
        }
    }

    fn any_fresh(vocabulary: &Vocabulary, random: &mut Stream) -> TreeInput {
        fresh(vocabulary, vocabulary.pick_generator(random), random)
    }

    /// It says whether the input is within the format's limits.
    fn assert_round_trip(input: &TreeInput) -> bool {
        let Some(bytes) = input.encode() else {
            return false;
        };
        let decoded = TreeInput::decode(&bytes);
        assert!(decoded == *input, "{input:#?}\ndecodes as\n{decoded:#?}");
        true
    }

    #[test]
    fn decoding_undoes_encoding_after_any_mutations() {
        let mut fitting = 0;
        for seed in 0..400 {
            let vocabulary = vocabulary(seed);
            let random = &mut Stream::new(seed);
            let mut input = any_fresh(&vocabulary, random);
            let donor = any_fresh(&vocabulary, random);
            for _ in 0..16 {
                fitting += usize::from(assert_round_trip(&input));
                let mutator = &MUTATORS[random.below(MUTATORS.len())];
                mutator.apply(&mut Edit {
                    input: &mut input,
                    donor: &donor,
                    vocabulary: &vocabulary,
                    random,
                });
            }
        }
        assert!(fitting > 6000, "{fitting}");
    }

    #[test]
    fn what_any_bytes_decode_to_builds_and_survives_a_round_trip() {
        let mut fitting = 0;
        for seed in 0..4000 {
            let random = &mut Stream::new(seed);
            let mut bytes = any_fresh(&vocabulary(seed), random)
                .encode()
                .unwrap_or_default();
            // Small values are the ids that have a meaning.
            let most = random.pick(&[4, 16, 40, 256]);
            for _ in 0..random.pick(&[1, 3, 10, 1000]).min(bytes.len()) {
                let position = random.within(HEADER_LEN..=bytes.len() - 1);
                bytes[position] = random.below(most) as u8;
            }
            let program = Program::from_bytes(&bytes);
            program
                .build()
                .unwrap_or_else(|error| panic!("seed {seed}: {error}\n{program:?}"));
            fitting += usize::from(assert_round_trip(&TreeInput::decode(&bytes)));
        }
        assert!(fitting > 3000, "{fitting}");
    }

    #[test]
    fn inputs_of_the_record_format_convert() {
        let seeds = (0..300).map(|seed| Stream::new(seed).bytes::<208>());
        let fitting = seeds
            .filter(|bytes| assert_round_trip(&TreeInput::of_any(bytes)))
            .count();
        assert!(fitting > 270, "{fitting}");
    }
}
