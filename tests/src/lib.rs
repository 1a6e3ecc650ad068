//! What the tests share with the tasks that ask real clang: the format of cases and answers,
//! random commands, and offplan's own answer to a case.

pub mod answers;
pub mod case;
pub mod random;
pub mod transcript;

pub use case::Case;
