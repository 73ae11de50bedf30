//! Averages. A trial that missed enters a median as infinity, since all that is known is that it takes longer.

/// The middle value, or the mean of the middle two.
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    let upper = *values.get(values.len() / 2)?;
    let lower = values[(values.len() - 1) / 2];
    Some((lower + upper) / 2.0)
}

pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let logarithms: Vec<f64> = values.into_iter().map(f64::ln).collect();
    if logarithms.is_empty() {
        return None;
    }
    Some((logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    const MISS: f64 = f64::INFINITY;

    #[test]
    fn the_median_is_in_the_middle() {
        assert_eq!(median([]), None);
        assert_eq!(median([9.0, 1.0, 2.0]), Some(2.0));
        assert_eq!(median([9.0, 1.0, 2.0, 4.0]), Some(3.0));
    }

    #[test]
    fn a_median_is_known_only_if_most_trials_hit() {
        assert_eq!(median([MISS, 1.0, 2.0]), Some(2.0));
        assert_eq!(median([MISS, 1.0]), Some(MISS));
    }

    #[test]
    fn opposite_ratios_cancel() {
        assert_eq!(geometric_mean([]), None);
        assert!((geometric_mean([4.0, 0.25, 8.0]).unwrap() - 2.0).abs() < 1e-9);
    }
}
