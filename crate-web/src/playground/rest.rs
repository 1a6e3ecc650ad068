//! What the first plan can do without, and the page therefore loads after it.
//!
//! Only `Playground::add_rest` may name [`REST`]. `cargo xtask dist` moves all that the wasm
//! reaches through that export alone into a second file.

use super::{Page, exports, side, tabs};
use crate::explain;
use crate::model::complete::{Completer, Completion};
use crate::model::link;
use crate::model::state::State;
use crate::view::text;
use yew::Html;

type View = fn(&Page) -> Html;

pub struct Rest {
    pub advice: View,
    pub outputs: View,
    pub fates: View,
    pub searches: View,
    pub compare: View,
    pub commands: View,
    pub phases: View,
    pub bindings: View,
    pub why: View,
    pub flags: View,
    pub arches: View,
    pub machine: View,
    pub exports: View,
    pub completer: Completer,
    pub link: fn(&State) -> Option<String>,
    pub json: fn(&State) -> String,
}

pub static REST: Rest = Rest {
    advice: explain::advice::view,
    outputs: explain::outputs::view,
    fates: explain::flags::view,
    searches: explain::searches::view,
    compare: explain::compare::view,
    commands: |page| tabs::raw(page, "-###"),
    phases: |page| tabs::raw(page, "-ccc-print-phases"),
    bindings: |page| tabs::raw(page, "-ccc-print-bindings"),
    why: side::why::view,
    flags: side::flags::view,
    arches: side::arches::view,
    machine: side::machine::view,
    exports: exports::view,
    completer: Completion::at,
    link: link::encode,
    json: link::to_json,
};

impl Page<'_> {
    /// One of the rest's panels, or a line that stands in for it.
    pub fn later(&self, panel: fn(&Rest) -> View) -> Html {
        self.rest.map_or_else(
            || text("p", "empty", "This has not loaded yet."),
            |rest| panel(rest)(self),
        )
    }
}
