//! Takes from a list whatever a predicate can do without.

use crate::model::Error;

/// It tries to drop all items, then each half, each quarter and so on. That takes few trials where few
/// items matter.
pub(super) fn fewest<T: Clone>(
    mut items: Vec<T>,
    mut holds: impl FnMut(&[T]) -> Result<bool, Error>,
) -> Result<Vec<T>, Error> {
    let mut size = items.len();
    while size > 0 {
        let mut start = 0;
        while start < items.len() {
            let end = items.len().min(start + size);
            let rest = [&items[..start], &items[end..]].concat();
            if holds(&rest)? {
                items = rest;
            } else {
                start = end;
            }
        }
        size = if size == 1 {
            0
        } else {
            size.min(items.len()).div_ceil(2)
        };
    }
    Ok(items)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_needed_stays() {
        let mut trials = 0;
        let kept = fewest(Vec::from_iter(0..64), |items| {
            trials += 1;
            Ok(items.contains(&7) && items.contains(&40))
        });
        assert_eq!(kept.unwrap(), [7, 40]);
        assert!(trials < 32, "{trials}");
    }
}
