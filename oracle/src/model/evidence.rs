//! The result of one run: what it showed, and what the VM says of how it ran.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::{Ending, Feature, Observation};

/// The result of one run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// What is judged.
    pub observation: Observation,
    /// What the VM says of itself.
    pub evidence: Evidence,
}

impl Run {
    /// A run that printed nothing.
    pub(crate) fn ended(ending: Ending) -> Self {
        Observation::new(ending, Vec::new(), Vec::new()).into()
    }
}

impl From<Observation> for Run {
    /// A run without evidence. It is judged all the same, and its mode is unconfirmed.
    fn from(observation: Observation) -> Self {
        Self {
            observation,
            evidence: Evidence::default(),
        }
    }
}

/// What a VM knows about how a run went.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The program's own test code ran in the way that the mode promises. After a call of [`compiled`](Self::compiled) or
    /// [`declined`](Self::declined), the oracle decides this.
    pub confirmed: bool,
    /// The back edges and calls that it took, if the VM counts them.
    pub fuel_used: Option<u64>,
    /// It saw something that may rightly differ by tier: a full stack or heap, a NaN's bits, or a clock.
    pub tier_dependent: bool,
    /// What the compiler's own verifier rejected.
    pub rejections: Vec<String>,
    /// How many exceptions of each class were thrown.
    pub exceptions: BTreeMap<String, u64>,
    /// What the VM was asked to log.
    pub log: String,
    /// What its compilers did. A fuzz target keeps an input that shows a new one.
    pub features: Vec<Feature>,
    /// What its compilers logged, such as `intrinsic _dsqrt`. The first word is the topic.
    #[serde(skip)]
    pub(crate) events: Vec<String>,
    /// The edges of its compilers that it took, in their order, if it runs in another process and has counters.
    #[serde(skip)]
    pub(crate) edges: Vec<u32>,
    /// Its machine code, if a switch is aimed at and the code could be read.
    #[serde(skip)]
    pub(crate) code: Option<CodePrint>,
    /// What a user's VM says of each method that it gave to its compiler.
    pub(crate) compilations: Vec<Compilation>,
    /// Whether it crashed in a fork of its own, which nothing else can have caused.
    pub(crate) has_crashed_alone: bool,
    /// How an earlier attempt at the same run died.
    #[serde(skip)]
    pub(crate) earlier_death: Option<String>,
    /// How many rewrites the optimizer made.
    pub(crate) rewrites: u32,
    /// The pass whose rewrite used up the limit on them.
    pub(crate) last_pass: Option<String>,
    /// For each row of the matrix, the paths on which it ran, as the embedded VM's coverage bits.
    pub(crate) coverage: BTreeMap<String, u8>,
    /// Where the IR is interpreted, the optimizer's stages that changed something, with their passes.
    pub(crate) stages: BTreeMap<u16, String>,
}

/// Hashes of all that one run compiled. None depends on an address or a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CodePrint {
    /// Of the sizes of the graphs that the parser made.
    pub(crate) parsed: u64,
    /// Of the instructions, in their order.
    pub(crate) sequence: u64,
    /// Of how many there are of each operation that no order of a graph's nodes adds or removes.
    pub(crate) operations: u64,
}

impl CodePrint {
    /// Whether an optimization was at work in one of two runs. A switch that only has the parser prepare for one
    /// renumbers the nodes, and that alone gives other registers and another order.
    pub(crate) fn differs_from(self, other: Self) -> bool {
        self.operations != other.operations
            || self.parsed == other.parsed && self.sequence != other.sequence
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Compilation {
    /// Its internal name.
    pub(crate) class: String,
    pub(crate) method: String,
    pub(crate) declined: Option<String>,
}

impl Evidence {
    /// Notes that a method ran compiled. Note each, and the oracle picks out the test's own.
    pub fn compiled(&mut self, class: &str, method: &str) {
        self.note(class, method, None);
    }

    /// Notes that the compiler declined a method.
    pub fn declined(&mut self, class: &str, method: &str, reason: impl ToString) {
        self.note(class, method, Some(reason.to_string()));
    }

    fn note(&mut self, class: &str, method: &str, declined: Option<String>) {
        self.compilations.push(Compilation {
            class: class.replace('.', "/"),
            method: method.into(),
            declined,
        });
    }

    /// The reason for each method that was declined.
    pub(crate) fn declines(&self) -> impl Iterator<Item = &str> {
        self.compilations
            .iter()
            .filter_map(|it| it.declined.as_deref())
    }
}
