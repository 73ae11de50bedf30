//! How much of a JVM's compilers a set of programs reaches.

mod page;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::backend::{Plan, Point, Recorder, Settings};
use crate::model::{EdgeMap, Error, Function};
use crate::process::files;

/// The topics of events whose lines the text has. The others are many, and are in the JSON and the page.
const PRINTED_TOPICS: [&str; 6] = [
    "intrinsic",
    "inline",
    "removed",
    "call",
    "phase",
    "trap-taken",
];
/// How many files, and functions that were never entered, the text names.
const PRINTED_ROWS: usize = 25;

/// Records what the compilers do in the work that is run under some settings.
#[derive(Clone, Debug)]
pub struct ReachRecorder {
    pub(crate) recorder: Recorder,
    vm: String,
    pub(crate) edge_map: Option<Arc<EdgeMap>>,
}

/// The optimizations and intrinsics that programs reached, and on an instrumented JDK the edges. It displays as text.
#[derive(Clone, Debug, Serialize)]
pub struct Reach {
    vm: String,
    programs: u64,
    /// How many programs reached each.
    events: BTreeMap<String, u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    edges: Option<Edges>,
    curve: Vec<Point>,
}

#[derive(Clone, Debug, Default, Serialize)]
struct Edges {
    #[serde(flatten)]
    all: Share,
    folders: BTreeMap<String, Share>,
    files: BTreeMap<String, Share>,
    /// The largest first.
    never_entered: Vec<Unentered>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
struct Share {
    reached: usize,
    total: usize,
}

#[derive(Clone, Debug, Serialize)]
struct Unentered {
    function: String,
    file: String,
    edges: usize,
}

/// What one of several processes has reached.
#[derive(Serialize, Deserialize)]
struct Part {
    start: SystemTime,
    end: SystemTime,
    programs: u64,
    events: BTreeMap<String, u64>,
    /// The number of each.
    edges: Vec<usize>,
}

impl ReachRecorder {
    /// Makes the settings record every run. Their VM must be HotSpot.
    pub fn attach(settings: &mut Settings) -> Result<Self, Error> {
        let reach = Self::of(&settings.plan)?;
        settings.plan.choices.recorder = Some(reach.recorder.clone());
        Ok(reach)
    }

    pub(crate) fn of(plan: &Plan) -> Result<Self, Error> {
        let coverage = plan
            .backend
            .coverage()
            .filter(|_| plan.backend.traits().has_events);
        let problem = || Error::Usage("only HotSpot logs what its compilers reach".into());
        Ok(Self {
            recorder: Recorder::new(),
            vm: plan.description().unwrap_or_default(),
            edge_map: coverage.ok_or_else(problem)?.edge_map()?.map(Arc::new),
        })
    }

    /// What has been reached so far.
    pub fn reach(&self) -> Reach {
        let record = self.recorder.record();
        Reach {
            vm: self.vm.clone(),
            programs: record.programs,
            events: record.events.clone(),
            edges: self
                .edge_map
                .as_ref()
                .map(|map| Edges::of(map, &record.edges)),
            curve: [&record.curve[..], &[record.now()]].concat(),
        }
    }

    /// Stores what has been reached so far, for [`Self::sum`].
    #[doc(hidden)]
    pub fn write_part(&self, file: &Path) -> Result<(), Error> {
        let (record, end) = (self.recorder.record(), SystemTime::now());
        let edges = (0..record.edges.len()).filter(|&it| record.edges[it] != 0);
        let part = Part {
            start: end - record.start.elapsed(),
            end,
            programs: record.programs,
            events: record.events.clone(),
            edges: edges.collect(),
        };
        files::write(file, &part)
    }

    /// What several processes have reached. Its curve has a point for each.
    #[doc(hidden)]
    pub fn sum(&self, parts: &[PathBuf]) -> Result<Reach, Error> {
        let parts = parts.iter().map(|file| files::read::<Part>(file));
        let mut parts = parts.collect::<Result<Vec<_>, _>>()?;
        parts.sort_by_key(|it| it.end);
        let start = parts.iter().map(|it| it.start).min();
        let all = Self {
            recorder: Recorder::new(),
            ..self.clone()
        };
        let mut record = all.recorder.record();
        for part in parts {
            record.programs += part.programs;
            for (event, programs) in part.events {
                *record.events.entry(event).or_default() += programs;
            }
            let length = part
                .edges
                .last()
                .map_or(0, |it| it + 1)
                .max(record.edges.len());
            record.edges.resize(length, 0);
            part.edges.iter().for_each(|&it| record.edges[it] = 1);
            let time = part.end.duration_since(start.unwrap_or(part.end));
            let point = Point {
                seconds: time.unwrap_or_default().as_secs_f64(),
                ..record.now()
            };
            record.curve.push(point);
        }
        drop(record);
        let mut reach = all.reach();
        // That point has the time of the sum itself.
        reach.curve.pop();
        Ok(reach)
    }
}

impl Edges {
    fn of(map: &EdgeMap, reached: &[u8]) -> Self {
        let mut edges = Self::default();
        for Function {
            file,
            name,
            counters,
        } in &map.functions
        {
            let own = counters.clone().filter_map(|it| reached.get(it));
            let share = Share {
                reached: own.filter(|&&it| it != 0).count(),
                total: counters.len(),
            };
            let folder = file.split('/').next().unwrap_or_default();
            edges.all.add(share);
            edges.folders.entry(folder.into()).or_default().add(share);
            edges.files.entry(file.clone()).or_default().add(share);
            if share.reached == 0 {
                edges.never_entered.push(Unentered {
                    function: name.clone(),
                    file: file.clone(),
                    edges: share.total,
                });
            }
        }
        edges
            .never_entered
            .sort_by_key(|it| std::cmp::Reverse(it.edges));
        edges
    }

    /// The files, those with the most edges left to reach first.
    fn files_by_gap(&self) -> Vec<(&String, &Share)> {
        let mut files = Vec::from_iter(&self.files);
        files.sort_by_key(|(_, share)| std::cmp::Reverse(share.total - share.reached));
        files
    }
}

impl Share {
    fn add(&mut self, other: Self) {
        self.reached += other.reached;
        self.total += other.total;
    }
}

impl fmt::Display for Share {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&format!("{} of {}", self.reached, self.total))
    }
}

impl Reach {
    /// The totals, in one line.
    pub fn headline(&self) -> String {
        let mut line = format!(
            "{} programs reached {} events",
            self.programs,
            self.events.len()
        );
        if let Some(edges) = &self.edges {
            line += &format!(" and {} edges", edges.all);
            for folder in ["opto", "c1"] {
                line += &format!(
                    "; {folder}/ {}",
                    edges.folders.get(folder).copied().unwrap_or_default()
                );
            }
        }
        line
    }

    /// Writes it as JSON, whole or not at all.
    pub fn write(&self, file: &Path) -> Result<(), Error> {
        files::write(file, self)
    }

    /// Writes it as an HTML page that needs no other file, whole or not at all.
    pub fn write_page(&self, file: &Path) -> Result<(), Error> {
        files::write_whole(file, page::Page(self).to_string().as_bytes())
    }
}

impl fmt::Display for Reach {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "programs  event")?;
        for (event, programs) in &self.events {
            if PRINTED_TOPICS.contains(&topic(event)) {
                writeln!(out, "{programs:8}  {event}")?;
            }
        }
        if let Some(edges) = &self.edges {
            writeln!(out, "\n{:>16}  the files with the most edges left", "edges")?;
            for (file, share) in edges.files_by_gap().into_iter().take(PRINTED_ROWS) {
                writeln!(out, "{share:>16}  {file}")?;
            }
            let count = edges.never_entered.len();
            writeln!(
                out,
                "\n   edges  the largest of {count} functions that were never entered"
            )?;
            for Unentered {
                function,
                file,
                edges,
            } in edges.never_entered.iter().take(PRINTED_ROWS)
            {
                writeln!(out, "{edges:8}  {function:.100} in {file}")?;
            }
        }
        write!(out, "\non {}, {}", self.vm, self.headline())
    }
}

fn topic(event: &str) -> &str {
    event.split(' ').next().unwrap_or(event)
}
