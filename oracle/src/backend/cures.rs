//! Finds which of some remedies cure a failure, in few runs.

use crate::model::Error;

/// Whether the program still fails with these remedies applied.
pub(super) type Trial<'t, T> = &'t mut dyn FnMut(&[T]) -> Result<bool, Error>;

/// The last remedy of the shortest start of the list that cures the failure.
pub(super) fn first_cure<'r, T>(
    remedies: &'r [T],
    fails_with: Trial<'_, T>,
) -> Result<Option<&'r T>, Error> {
    if remedies.is_empty() || fails_with(remedies)? {
        return Ok(None);
    }
    let mut failing = 0;
    let mut curing = remedies.len();
    while curing - failing > 1 {
        let middle = (failing + curing) / 2;
        if fails_with(&remedies[..middle])? {
            failing = middle;
        } else {
            curing = middle;
        }
    }
    Ok(Some(&remedies[failing]))
}

/// The same in fewer runs, if it is the remedy at a position that is suspected.
pub(super) fn first_cure_suspecting<'r, T>(
    remedies: &'r [T],
    suspect: Option<usize>,
    fails_with: Trial<'_, T>,
) -> Result<Option<&'r T>, Error> {
    let Some(suspect) = suspect else {
        return first_cure(remedies, fails_with);
    };
    if fails_with(&remedies[..=suspect])? {
        return first_cure(remedies, fails_with);
    }
    let earlier = first_cure(&remedies[..suspect], fails_with)?;
    Ok(earlier.or(Some(&remedies[suspect])))
}

/// Each remedy that is a cure by itself. A group under which the failure stays holds none.
pub(super) fn all_cures<T: Clone>(
    remedies: &[T],
    fails_with: Trial<'_, T>,
) -> Result<Vec<T>, Error> {
    if remedies.is_empty() || fails_with(remedies)? {
        return Ok(Vec::new());
    } else if remedies.len() == 1 {
        return Ok(remedies.into());
    }
    let (first, second) = remedies.split_at(remedies.len().div_ceil(2));
    Ok([
        all_cures(first, fails_with)?,
        all_cures(second, fails_with)?,
    ]
    .concat())
}
