//! The action DAG, in an arena.

use crate::file_type::FileType;
use crate::options::Opt;
use crate::plan::OffloadKind;
use crate::prelude::*;
use crate::toolchain::Toolchain;
use crate::trace::{Causes, Fact};
use alloc::rc::Rc;
use core::ops::{Index, IndexMut};

pub(crate) type ActionId = usize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ActionKind {
    Input,
    /// Ties device work to a toolchain and an arch, and to the host work that embeds it.
    Offload,
    Preprocess,
    Precompile,
    Analyze,
    VerifyPch,
    Compile,
    Backend,
    Assemble,
    Link,
    StaticLib,
    Bundle,
    Unbundle,
    /// `clang-offload-wrapper`, of the legacy OpenMP builder.
    Wrap,
    Package,
    LinkerWrapper,
}

/// A GPU arch or target ID, with the flags that asked for it.
pub(crate) type BoundArch = Fact<String>;

/// Whom a piece of work is for.
#[derive(Clone)]
pub(crate) struct Target {
    pub toolchain: Rc<Toolchain>,
    pub arch: Option<BoundArch>,
    /// None for the host.
    pub device: Option<OffloadKind>,
}

/// A set of offloading models.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Kinds(u8);

impl Kinds {
    pub fn with(self, kind: OffloadKind) -> Kinds {
        Kinds(self.0 | 1 << kind as u8)
    }

    pub fn union(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }

    pub fn contains(self, kind: OffloadKind) -> bool {
        self.with(kind) == self
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

#[derive(Clone)]
pub(crate) struct Action {
    pub kind: ActionKind,
    pub inputs: Vec<ActionId>,
    pub file_type: FileType,
    /// The file or linker option of an `Input`.
    pub input: Option<Opt>,
    /// The compilation unit ID of an `Input`, or empty.
    pub cuid: Fact<String>,
    /// The model that it is device work for.
    pub device: Option<OffloadKind>,
    /// The models that it is host work for.
    pub host_kinds: Kinds,
    pub arch: Option<BoundArch>,
    pub toolchain: Option<Rc<Toolchain>>,
    /// For an `Offload`, the toolchain of its first input if that is host work.
    pub host_toolchain: Option<Rc<Toolchain>>,
    /// For an `Offload`, the targets of its device inputs; for an `Unbundle`, those of its outputs.
    pub targets: Vec<Target>,
    /// Whether its result is needed by itself, so that no job may merge it with the next action.
    pub stands_alone: bool,
    pub reason: &'static str,
    pub causes: Causes,
}

impl Action {
    pub fn is_device(&self, kind: OffloadKind) -> bool {
        self.device == Some(kind)
    }

    pub fn is_host(&self, kind: OffloadKind) -> bool {
        self.host_kinds.contains(kind)
    }

    /// Whether it is on either side of this model.
    pub fn is_offloading(&self, kind: OffloadKind) -> bool {
        self.is_device(kind) || self.is_host(kind)
    }
}

#[derive(Default)]
pub(crate) struct Graph {
    pub actions: Vec<Action>,
    /// The actions whose results the command asks for.
    pub roots: Vec<ActionId>,
}

impl Index<ActionId> for Graph {
    type Output = Action;

    fn index(&self, id: ActionId) -> &Action {
        &self.actions[id]
    }
}

impl IndexMut<ActionId> for Graph {
    fn index_mut(&mut self, id: ActionId) -> &mut Action {
        &mut self.actions[id]
    }
}
