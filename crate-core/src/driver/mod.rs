//! The pipeline, from words to a plan.

use crate::Plan;
use crate::prelude::*;
use crate::session::Session;

/// Plans `command` within `session`.
pub(crate) fn run(session: &Session, command: Vec<String>) -> Plan {
    Plan {
        format: 1,
        release: session.release,
        command,
        options: vec![],
        actions: vec![],
        jobs: vec![],
        diagnostics: vec![],
        searches: vec![],
        probes: vec![],
        assumed: vec![],
        unmodelled: vec!["the driver".into()],
        exit_status: 0,
        stderr: String::new(),
        stdout: String::new(),
    }
}
