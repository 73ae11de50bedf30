//! The two nightly lanes. The gate repeats fixed seeds; the explorer takes new ones each day and reports what it finds.

pub mod axis;
pub mod exploration;
pub mod github;
pub mod window;
