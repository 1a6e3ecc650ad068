//! A finished plan as a picture, a diagram's source or a script.
//!
//! ```
//! use offplan_core::{Machine, Release, export, plan};
//!
//! let release = Release::default();
//! let machine = Machine::builtin("workstation", release).unwrap();
//! let plan = plan(&["clang++", "-c", "a.cu", "--offload-arch=sm_80"], &machine, release);
//! assert!(export::dot(&plan).contains("ptxas"));
//! ```

mod diagram;
// The page draws from this; it is not part of the stable API.
#[doc(hidden)]
pub mod graph;
mod html;
mod outline;
mod script;
mod svg;

use crate::Plan;
use crate::prelude::*;
use graph::{Graph, View};
#[doc(hidden)]
pub use html::{element, escape};

/// The jobs in their lanes, as an SVG file. Lanes that are alike are folded into one.
pub fn svg(plan: &Plan) -> String {
    Graph::new(plan, View::default()).to_svg()
}

/// The command, its diagnostics, the picture and each job's line, as a static piece of HTML.
pub fn html(plan: &Plan) -> String {
    html::write(plan)
}

/// Every job and the files between them, for Graphviz.
pub fn dot(plan: &Plan) -> String {
    Graph::new(plan, View::WHOLE).to_dot()
}

/// Every job and the files between them, as a Mermaid flowchart.
pub fn mermaid(plan: &Plan) -> String {
    Graph::new(plan, View::WHOLE).to_mermaid()
}

/// Every job with what it reads and writes, one a line.
pub fn outline(plan: &Plan) -> String {
    Graph::new(plan, View::WHOLE).to_outline().iter().map(|line| format!("{line}\n")).collect()
}

/// A POSIX shell script that runs the jobs in place of the driver.
pub fn shell(plan: &Plan) -> String {
    script::write(plan)
}

/// User text for a label: on one line, with nothing that a terminal or an XML parser would act on.
pub(crate) fn visible(text: &str) -> impl Iterator<Item = char> {
    let unprintable = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.chars().map(move |c| if unprintable(c) { char::REPLACEMENT_CHARACTER } else { c })
}
