//! Turns a plan's actions or jobs into nodes and the links between them.

use super::{Band, Graph, Item, Link, Node, lane_tone, short_name};
use crate::Plan;
use crate::plan::{Job, Lane};
use crate::prelude::*;
use alloc::collections::BTreeMap;

#[derive(Default)]
struct Builder<'a> {
    graph: Graph,
    bands: BTreeMap<&'a Lane, usize>,
    /// The node that last wrote each file.
    writers: BTreeMap<&'a str, usize>,
}

pub(super) fn of_actions(plan: &Plan) -> Graph {
    let mut builder = Builder::default();
    for (index, action) in plan.actions.iter().enumerate() {
        let link = |&from: &usize| {
            let input = plan.actions.get(from).filter(|_| from < index)?;
            Some(Link { from, file: Some(input.output_type.into()) })
        };
        let node = Node {
            items: vec![Item::Action(index)],
            title: action.file.as_deref().map_or_else(|| action.kind.into(), short_name),
            shape: [action.kind, action.output_type].join(" "),
            caption: action.output_type.trim_end_matches("-cpp-output").into(),
            inputs: action.inputs.iter().filter_map(link).collect(),
            outputs: vec![action.output_type.into()],
            ..Node::default()
        };
        // An input's name shows its type, and a preprocessor keeps it.
        let shown = action.file.is_none() && action.kind != "preprocessor";
        builder.push(&action.lane, if shown { node } else { Node { caption: "".into(), ..node } });
    }
    builder.graph
}

pub(super) fn of_jobs(plan: &Plan, inner: bool) -> Graph {
    let mut builder = Builder::default();
    for (index, job) in plan.jobs.iter().enumerate() {
        builder.add_job(job, vec![index], None, inner);
    }
    let mut is_read = vec![false; builder.graph.nodes.len()];
    for link in builder.graph.nodes.iter().flat_map(|node| &node.inputs) {
        is_read[link.from] |= link.file.is_some();
    }
    for job in &plan.jobs {
        for file in &job.outputs {
            let writer = builder.writers.get(file.as_str()).filter(|&&from| !is_read[from]);
            if let Some(&from) = writer {
                builder.graph.nodes[from].caption.clear();
                builder.add_file(file, &job.lane, vec![Link { from, file: Some(file.clone()) }]);
            }
        }
    }
    builder.graph
}

/// The job that starts the one being added, and the outermost job around it.
#[derive(Clone, Copy)]
struct Starter {
    parent: usize,
    root: usize,
}

impl<'a> Builder<'a> {
    fn push(&mut self, lane: &'a Lane, mut node: Node) -> usize {
        let bands = &mut self.graph.bands;
        node.band = *self.bands.entry(lane).or_insert_with(|| {
            // Steps spell one lane in several ways: with or without its triple, say.
            let same = |band: &Band| {
                let known = &band.lanes[0];
                known.arch == lane.arch
                    && lane_tone(known) == lane_tone(lane)
                    && (lane.arch.is_some() || known.device == lane.device)
            };
            bands.iter().position(same).unwrap_or_else(|| {
                bands.push(Band { lanes: vec![lane.clone()], y: 0, height: 0 });
                bands.len() - 1
            })
        });
        let columns = node.inputs.iter().map(|link| self.graph.nodes[link.from].column + 1);
        node.column = columns.max().unwrap_or(0);
        self.graph.nodes.push(node);
        self.graph.nodes.len() - 1
    }

    fn add_file(&mut self, path: &str, lane: &'a Lane, inputs: Vec<Link>) -> usize {
        let title = short_name(path);
        let shape = title.rfind('.').map_or("", |dot| &title[dot..]).into();
        let items = vec![Item::File(path.into())];
        self.push(lane, Node { items, title, shape, inputs, ..Node::default() })
    }

    fn add_job(&mut self, job: &'a Job, place: Vec<usize>, starter: Option<Starter>, inner: bool) {
        let mut inputs = Vec::new();
        for file in &job.inputs {
            let from = match (self.writers.get(file.as_str()), starter) {
                (Some(&writer), None) => writer,
                (None, None) => self.add_file(file, &job.lane, Vec::new()),
                (Some(&writer), Some(by)) if writer > by.parent => writer,
                // What reaches an inner job through the job that starts it needs no second edge.
                _ => continue,
            };
            inputs.push(Link { from, file: Some(file.clone()) });
        }
        if let Some(by) = starter.filter(|_| inputs.is_empty()) {
            let earlier = job.inputs.iter().filter_map(|file| {
                let from = *self.writers.get(file.as_str()).filter(|&&from| from > by.root)?;
                Some(Link { from, file: Some(file.clone()) })
            });
            inputs.extend(earlier.filter(|link| link.from != by.parent));
            inputs.push(Link { from: by.parent, file: None });
        }
        let unfolds = inner && !job.inner.is_empty();
        let node = Node {
            items: vec![Item::Job(place.clone())],
            title: job.tool.into(),
            shape: job.tool.into(),
            inner: starter.is_some(),
            caption: job.outputs.first().filter(|_| !unfolds).map_or("".into(), |f| short_name(f)),
            outputs: job.outputs.clone(),
            inputs,
            ..Node::default()
        };
        let parent = self.push(&job.lane, node);
        self.writers.extend(job.outputs.iter().map(|file| (file.as_str(), parent)));
        let starter = Starter { parent, root: starter.map_or(parent, |by| by.root) };
        for (index, child) in job.inner.iter().enumerate().filter(|_| unfolds) {
            self.add_job(child, [place.as_slice(), &[index]].concat(), Some(starter), inner);
        }
    }
}
