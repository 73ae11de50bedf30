//! Whether a run without failures proves anything. Agreement means nothing if no compiled code ran.

use crate::backend::Plan;
use crate::report::{Summary, Tally, advice};

impl Summary {
    /// Notes in it what it leaves unproven.
    pub(crate) fn weighed(mut self, plan: &Plan, required_percent: Option<f64>) -> Self {
        let Plan { backend, choices } = plan;
        let compared = self.modes.iter().filter(|(_, tally)| tally.runs > 0);
        let (provable, mute): (Vec<_>, Vec<_>) = (compared.clone())
            .filter(|(mode, _)| backend.compiles(mode, &choices.reference))
            .partition(|(mode, _)| backend.can_confirm(mode));
        let names = |modes: &[(&String, &Tally)]| {
            let names: Vec<_> = modes.iter().map(|(mode, _)| mode.as_str()).collect();
            names.join(", ")
        };
        let warning = (!mute.is_empty()).then(|| {
            format!(
                "there is no evidence that {} ran compiled code; give the profile a `confirmed_by`",
                names(&mute)
            )
        });
        let warning = warning.or_else(|| {
            provable
                .iter()
                .find_map(|(mode, it)| advice(plan, mode, it.confirmed, it.runs))
        });
        let shortfall = if self.judged == 0 {
            self.why_nothing_was_judged()
        } else if !provable.is_empty() && provable.iter().all(|(_, tally)| tally.confirmed == 0) {
            Some(format!(
                "no program ran compiled code as {} should, so agreement proves nothing",
                names(&provable)
            ))
        } else {
            // At the usual thresholds a short program rightly compiles nothing.
            let is_exempt = |mode: &str| choices.file_modes.iter().any(|it| it == mode);
            let mut others =
                compared.filter(|(mode, _)| **mode != choices.reference && !is_exempt(mode));
            required_percent
                .and_then(|percent| others.find_map(|(mode, tally)| too_few(mode, *tally, percent)))
        };
        self.warning = warning;
        let missed = self.aim.as_mut().and_then(|it| {
            (*it.programs() == 0).then(|| format!("the aim was never reached: {it}"))
        });
        self.shortfall = shortfall.or(missed);
        self
    }

    /// There is nothing to say of the inputs of `mutate`, most of which are not meant to load.
    fn why_nothing_was_judged(&self) -> Option<String> {
        if self.programs == 0 {
            return Some("no program was run".into());
        }
        let first = self.notes.first()?;
        let cause = first.details.first().and_then(|it| it.lines().next());
        Some(format!(
            "nothing was judged; {} is {}: {}",
            first.program,
            first.kind,
            cause.unwrap_or_default()
        ))
    }
}

fn too_few(mode: &str, tally: Tally, percent: f64) -> Option<String> {
    let Tally { runs, confirmed } = tally;
    (100.0 * (confirmed as f64) < percent * runs as f64).then(|| {
        format!(
            "{mode} is confirmed for {confirmed} of {runs} programs, and {percent}% are required"
        )
    })
}
