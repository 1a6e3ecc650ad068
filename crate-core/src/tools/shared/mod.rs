//! What several tools read in the same way.

pub(crate) mod numbers;
