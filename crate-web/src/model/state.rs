//! All that a share link restores.

use super::machine::MachineChoice;
use offplan_core::Release;
use offplan_core::export::graph::View;
use std::rc::Rc;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    /// One command, or a log or database that holds many.
    pub text: Rc<str>,
    /// Which of the text's commands is shown.
    pub pick: usize,
    pub release: Release,
    pub machine: MachineChoice,
    pub other: Other,
    /// The id of the open tab; empty for the first.
    pub tab: String,
    pub view: View,
}

/// The second side of a comparison. What it leaves out, it shares with the first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Other {
    pub text: Option<Rc<str>>,
    pub release: Option<Release>,
    pub machine: Option<MachineChoice>,
}

impl State {
    /// Whether both states read and plan the same commands.
    pub fn same_build(&self, other: &State) -> bool {
        self.text == other.text && self.release == other.release && self.machine == other.machine
    }
}

/// Text with the line ends that a text area gives it, so that places in both agree.
pub fn with_plain_line_ends(text: &str) -> Rc<str> {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}
