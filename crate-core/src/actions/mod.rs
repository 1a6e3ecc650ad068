//! From options and toolchains to the host/device DAG.

mod graph;

pub(crate) use graph::{Action, ActionId, ActionKind, BoundArch, Graph, Kinds, Target};
