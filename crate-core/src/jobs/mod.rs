//! From the DAG to jobs: actions bound to tools, with file names.

mod step;

pub(crate) use step::{File, Step, Tool};
