//! The guided search: which input to try next, and which to keep.
//!
//! A fuzzer runs what the search proposes and tells it which features the run showed. An input that
//! shows a new one is a *find*. The fuzzer stores a small find at once. Any other is first shrunk for
//! as long as its new features hold, so that the next mutation is likely to hit the part that
//! matters, unless runs are too costly for that. A parent is chosen by how seldom its features have
//! been seen since.

mod corpus;
mod features;
mod novelty;
mod schedule;
mod shrinking;
mod statistics;
mod strategy;

pub use schedule::Cost;
pub use statistics::{SearchStatistics, SourceKind, SourceStatistics};

use crate::full::Kind;
use crate::full::mutators::{Edit, Vocabulary, fresh, mutate, shrinking_step};
use crate::input::{self, Stream, TreeInput};
use crate::{Filter, Focus, Library};
use corpus::{Corpus, EntryId};
use features::Feature;
use novelty::Novelty;
use schedule::Schedule;
use shrinking::{Queue, Step};
use statistics::Source;
use strategy::Strategy;

/// After so many inputs, the warm-up of fresh ones is half over.
const WARM_UP: u64 = 4096;
/// After the warm-up, one input in this many is fresh.
const FRESH_ODDS: usize = 6;
/// While finds wait to be shrunk, one input in this many is a step of that.
const SHRINKING_ODDS: usize = 6;
/// A fresh find of up to this many statements and expressions is not shrunk.
const SMALL: usize = 80;
/// No mutant grows beyond this many. A compiler's time grows faster than its method.
const LARGE: usize = 200;
/// How often a proposal is drawn again because it changed nothing or was too large.
const DRAWS: usize = 16;
/// For a production compiler, a fresh input is the most novel of so many.
const CANDIDATES: usize = 12;
/// One in this many is taken as it comes, so that nothing that a generator writes is ever ruled out.
const UNCHOSEN_ODDS: usize = 8;
/// A fuzzer may never run a proposal, so the oldest is forgotten when more than this many are open.
const MOST_OPEN: usize = 1024;

/// Proposes fuzz inputs of the tree format, and learns from what they did. It knows nothing of the VM.
///
/// ```
/// use jitfuzz_classgen::{Filter, Program, Search};
///
/// let mut search = Search::new(Filter::default());
/// for seed in 0..100 {
///     let input = search.propose(seed, 4096);
///     // A real fuzzer runs the program. Here its one feature is how many classes it has.
///     let mut counters = [0; 16];
///     counters[Program::from_bytes(&input).build()?.len()] = 1;
///     search.learn(&input, &[&counters]);
/// }
/// assert!(search.statistics().corpus > 1);
/// # Ok::<(), jitfuzz_classgen::BuildError>(())
/// ```
pub struct Search {
    vocabulary: Vocabulary,
    is_blind: bool,
    corpus: Corpus,
    /// The finds that the fuzzer gets only when they have been shrunk.
    waiting: Queue,
    /// The inputs that have been proposed, until they have run.
    open: Vec<(Vec<u8>, Proposal)>,
    /// The input that ran last, which libFuzzer runs again under `-detect_leaks=1`.
    latest: Vec<u8>,
    /// Inputs so far. It is `None` if the search goes on from the corpus of an earlier one.
    age: Option<u64>,
    schedule: Schedule,
    novelty: Novelty,
    statistics: SearchStatistics,
}

enum Proposal {
    Trial(Trial),
    /// A smaller form of a find.
    Smaller(EntryId, TreeInput),
    /// A find that has been shrunk. It runs once more, so that the fuzzer stores it.
    Shrunk,
}

struct Trial {
    input: TreeInput,
    parent: Parent,
    sources: Vec<Source>,
    /// If it is a find and larger than this, it is shrunk.
    small_size: usize,
}

enum Parent {
    Generator(Kind),
    /// An entry, unless the corpus had none.
    Input(Option<EntryId>),
}

impl Search {
    /// How many neighbouring counters are a family. Each family gets about the same attention,
    /// however many features it has, so put the features of one topic into one.
    pub const FAMILY: usize = 512;

    /// A search with an empty corpus, whose programs are made of what the filter allows.
    pub fn new(filter: Filter) -> Self {
        Self {
            vocabulary: Vocabulary {
                filter,
                ..Vocabulary::default()
            },
            is_blind: false,
            corpus: Corpus::default(),
            waiting: Queue::default(),
            open: Vec::new(),
            latest: Vec::new(),
            age: Some(0),
            schedule: Schedule::default(),
            novelty: Novelty::default(),
            statistics: SearchStatistics::new(),
        }
    }

    /// The control for [`Search::new`]: it keeps nothing, so it has no parents, and every input is a
    /// fresh one of the same generators.
    pub fn blind(filter: Filter) -> Self {
        Self {
            is_blind: true,
            ..Self::new(filter)
        }
    }

    /// The same search for a production compiler. With [`Focus::Loops`] fresh programs get longer arrays.
    /// Each run also tries more, since such a compiler takes few inputs a second.
    pub fn with_focus(mut self, focus: Focus) -> Self {
        self.vocabulary.focus = focus;
        self
    }

    /// The same search for a VM with this library. Its programs call nothing else.
    pub fn with_library(mut self, library: Library) -> Self {
        self.vocabulary.library = library;
        self
    }

    /// The same search, if its first table of counters holds what the user aims at. The generators and the parents that
    /// [get there](Cost::is_on_aim) then make most inputs.
    pub fn aimed(mut self) -> Self {
        self.schedule.is_aimed = true;
        self
    }

    fn strategy(&self) -> &'static Strategy {
        Strategy::of(self.vocabulary.focus)
    }

    /// The next input to run, of at most `max_len` bytes. The same calls give the same inputs. Several may be
    /// proposed before any has run.
    pub fn propose(&mut self, seed: u64, max_len: usize) -> Vec<u8> {
        // A fuzzer's seeds may have few bits, and repeat.
        let random = &mut Stream::new(seed ^ self.statistics.proposals << 32);
        self.statistics.proposals += 1;
        for _ in 0..DRAWS {
            if let Some((bytes, proposal)) = self
                .draw(random)
                .filter(|(bytes, _)| bytes.len() <= max_len)
            {
                self.open.drain(..self.open.len().saturating_sub(MOST_OPEN));
                self.open.push((bytes.clone(), proposal));
                return bytes;
            }
        }
        // Only the record format has programs that are so short.
        random.bytes::<64>()[..max_len.min(64)].into()
    }

    fn draw(&mut self, random: &mut Stream) -> Option<(Vec<u8>, Proposal)> {
        // The queue takes one step at a time.
        let is_shrinking = |(_, open): &(_, Proposal)| matches!(open, Proposal::Smaller(..));
        let trial = if self.is_time_for_fresh(random) {
            self.fresh(random)
        } else if self.waiting.len() > 0
            && random.one_in(SHRINKING_ODDS)
            && !self.open.iter().any(is_shrinking)
        {
            return self.shrink();
        } else {
            self.mutant(random)?
        };
        Some((trial.input.encode()?, Proposal::Trial(trial)))
    }

    fn is_time_for_fresh(&self, random: &mut Stream) -> bool {
        if self.is_blind {
            return true;
        } else if self.strategy().adapts {
            return random.below(1000) >= self.schedule.mutant_share();
        }
        // At first nearly every fresh program does something new, and fresh ones meet the shallow bugs sooner than
        // mutants do. So all inputs are fresh at the start, and then ever fewer.
        let half = WARM_UP.pow(2);
        let is_warming_up =
            |age: u64| random.word() % age.saturating_pow(2).saturating_add(half) < half;
        self.age.is_some_and(is_warming_up) || random.one_in(FRESH_ODDS)
    }

    fn fresh(&self, random: &mut Stream) -> Trial {
        // The control learns nothing, not even what each generator costs.
        let (kind, mut input) = if self.strategy().adapts && !self.is_blind {
            let kind = (self.vocabulary).pick_scaled(random, |kind| self.schedule.factor(kind));
            let count = if random.one_in(UNCHOSEN_ODDS) {
                1
            } else {
                CANDIDATES
            };
            let candidates = (0..count).map(|_| fresh(&self.vocabulary, kind, random));
            (
                kind,
                self.novelty.best(candidates).expect("there is a candidate"),
            )
        } else {
            let kind = self.vocabulary.pick_generator(random);
            (kind, fresh(&self.vocabulary, kind, random))
        };
        input.sketch.hide_magnitudes();
        Trial {
            input,
            parent: Parent::Generator(kind),
            sources: vec![Source::generator(kind)],
            small_size: SMALL,
        }
    }

    fn mutant(&mut self, random: &mut Stream) -> Option<Trial> {
        let entry = self.corpus.choose_parent(random);
        if let Some(entry) = entry {
            self.waiting.hurry(entry);
        }
        let parent = self.entry_or_fresh(entry, random);
        let donor = self.entry_or_fresh(self.corpus.choose_donor(random), random);
        let mut input = parent.clone();
        let count = random.pick(self.strategy().edits);
        let mut edit = Edit {
            input: &mut input,
            donor: &donor,
            vocabulary: &self.vocabulary,
            random,
        };
        let sources = mutate(&mut edit, count).into_iter().map(Source::mutator);
        let small_size = parent.sketch.size();
        let is_worth_a_run = input != parent && input.sketch.size() <= LARGE.max(small_size);
        is_worth_a_run.then_some(Trial {
            input,
            parent: Parent::Input(entry),
            sources: sources.collect(),
            small_size,
        })
    }

    fn entry_or_fresh(&self, entry: Option<EntryId>, random: &mut Stream) -> TreeInput {
        match entry {
            Some(entry) => TreeInput::decode(self.corpus.bytes(entry)),
            None => fresh(
                &self.vocabulary,
                self.vocabulary.pick_generator(random),
                random,
            ),
        }
    }

    fn shrink(&mut self) -> Option<(Vec<u8>, Proposal)> {
        Some(match self.waiting.next_step(&self.corpus)? {
            Step::Try(entry, smaller) => (smaller.encode()?, Proposal::Smaller(entry, smaller)),
            Step::Done(entry) => (self.corpus.bytes(entry).into(), Proposal::Shrunk),
        })
    }

    /// Takes note of what a run of any input showed, and says whether the fuzzer should store it.
    ///
    /// Each counter that is not zero is a feature. Pass the same tables, in the same order, every time,
    /// or none for a run that should not count. Most parents are chosen for the first table's features.
    pub fn learn(&mut self, input: &[u8], counters: &[&[u8]]) -> bool {
        self.learn_at(input, counters, Cost::default())
    }

    /// The same with what the input cost, by which a search for a production compiler shares its time.
    pub fn learn_at(&mut self, input: &[u8], counters: &[&[u8]], cost: Cost) -> bool {
        let position = self.open.iter().rposition(|(bytes, _)| bytes == input);
        let proposal = position.map(|it| self.open.remove(it));
        // libFuzzer repeats an input when it looks for a leak. Do not take the repeat for a stored
        // input.
        if proposal.is_none() && input == self.latest {
            return false;
        }
        input.clone_into(&mut self.latest);
        self.age = self.age.map(|age| age + 1);
        match proposal.map(|(_, proposal)| proposal) {
            Some(Proposal::Trial(trial)) => {
                let new = self.corpus.count(counters);
                self.learn_from_trial(trial, new, cost)
            }
            Some(Proposal::Smaller(entry, smaller)) => {
                let holds = self.corpus.is_matched(entry, counters);
                if holds {
                    self.corpus.replace(entry, &smaller, input);
                    self.waiting.accept();
                }
                self.statistics.count(Source::SHRINKING, holds);
                false
            }
            Some(Proposal::Shrunk) => true,
            // libFuzzer never stores the empty input.
            None if input.is_empty() => false,
            None => self.adopt(input, counters),
        }
    }

    fn learn_from_trial(&mut self, trial: Trial, new: Vec<Feature>, cost: Cost) -> bool {
        for &source in &trial.sources {
            self.statistics.count(source, !new.is_empty());
        }
        if self.strategy().adapts && !self.is_blind {
            self.novelty
                .count(&trial.input.sketch, cost.repeat.is_some());
        }
        match trial.parent {
            Parent::Generator(kind) => self.schedule.count(Some(kind), !new.is_empty(), cost),
            Parent::Input(entry) => {
                self.schedule.count(None, !new.is_empty(), cost);
                if let Some(entry) = entry.filter(|_| cost.repeat.is_some()) {
                    self.corpus.demote(entry);
                }
            }
        }
        if new.is_empty() || self.is_blind {
            return false;
        }
        let is_large = trial.input.sketch.size() > trial.small_size;
        match self.corpus.add(&trial.input, new) {
            Some(entry) if is_large && self.strategy().shrinks => {
                self.waiting.push(entry);
                false
            }
            _ => true,
        }
    }

    /// Learns from an input that the fuzzer had stored, or that another process has found.
    fn adopt(&mut self, bytes: &[u8], counters: &[&[u8]]) -> bool {
        if self.is_blind {
            return false;
        }
        let new = self.corpus.count(counters);
        if new.is_empty() {
            return false;
        }
        // So a job of `-fork`, or a run on yesterday's corpus, does not start with fresh inputs again.
        if input::is_tree(bytes) {
            self.age = None;
        }
        let parent = TreeInput::of_any(bytes);
        if parent.sketch.is_within(&self.vocabulary.filter) {
            self.corpus.add(&parent, new);
        }
        true
    }

    /// What it has tried and found so far.
    pub fn statistics(&self) -> SearchStatistics {
        SearchStatistics {
            corpus: self.corpus.len(),
            features: self.corpus.features(),
            waiting: self.waiting.len(),
            ..self.statistics.clone()
        }
    }
}

/// An input of at most `max_len` bytes with a little less in it, for a fuzzer that minimizes a crash.
///
/// It keeps its format. The same arguments give the same result.
pub fn smaller_input(input: &[u8], max_len: usize, seed: u64) -> Vec<u8> {
    let random = &mut Stream::new(seed);
    if !input::is_tree(input) {
        let (header, mut records) = input::split(input);
        if !records.is_empty() {
            records.remove(random.below(records.len()));
        }
        let mut smaller = input::join(&header, &records);
        smaller.truncate(max_len);
        return smaller;
    }
    let original = TreeInput::decode(input);
    let smaller = (0..DRAWS).find_map(|_| {
        let smaller = if random.one_in(4) && original.arguments.len() > 1 {
            let mut smaller = original.clone();
            smaller
                .arguments
                .remove(random.below(original.arguments.len()));
            smaller
        } else {
            let step = random.below(original.sketch.size() / 4 + 1);
            shrinking_step(&original, step)?
        };
        smaller.encode().filter(|bytes| bytes.len() <= max_len)
    });
    smaller.unwrap_or_else(|| input[..input.len().min(max_len)].into())
}
