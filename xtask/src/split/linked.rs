//! Finds the data and the table slots that the first plan cannot reach.
//!
//! In finished wasm an address is a number like any other. Only the linker's relocations say what
//! refers to what, and no later tool moves an address or a slot.

use super::module::Module;
use anyhow::{Context, Result, ensure};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use wasmparser::{KnownCustom, Linking, Parser, Payload, SymbolInfo};

/// A `core::panic::Location`: a file's name, a line and a column.
const LOCATION_BYTES: usize = 16;

pub struct Unneeded {
    pub slots: BTreeSet<usize>,
    /// Ranges of addresses, in order.
    pub data: Vec<Range<usize>>,
}

pub fn unneeded(bytes: &[u8]) -> Result<Unneeded> {
    let module = Module::read(bytes)?;
    let Links { symbols, references } = Links::read(bytes)?;
    ensure!(!references.is_empty(), "the wasm has no relocations; see crate-web/build.rs");

    // The nodes are the functions and then the data symbols, each with its place in the file.
    let mut places = vec![0..0; module.imports];
    places.extend(module.bodies.iter().map(|body| body.range()));
    let functions = places.len();
    let mut addresses = Vec::new();
    let mut node_of = |symbol: &SymbolInfo| match *symbol {
        SymbolInfo::Func { index, .. } => Some(index as usize),
        SymbolInfo::Data { symbol: Some(data), .. } => {
            // Variables that start as zero lie in no segment.
            let segment = module.segments.get(data.index as usize)?;
            let (offset, size) = (data.offset as usize, data.size as usize);
            let start = segment.bytes.start + offset;
            (size > 0 && start + size <= segment.bytes.end).then(|| {
                addresses.push(segment.address + offset..segment.address + offset + size);
                places.push(start..start + size);
                places.len() - 1
            })
        }
        _ => None,
    };
    let nodes: Vec<Option<usize>> = symbols.iter().map(&mut node_of).collect();

    let targets = |place: &Range<usize>| references.range(place.clone()).map(|(_, to)| to);
    let mut edges: Vec<Vec<usize>> = (places.iter())
        .map(|place| targets(place).filter_map(|to| nodes[to.symbol]).collect())
        .collect();
    // Only a panic reads these, and until the rest has loaded it finds an empty name and line 0.
    let is_location = |node: usize| {
        let names_source = |file: usize| bytes[places[file].clone()].ends_with(b".rs\0");
        node >= functions
            && places[node].len() == LOCATION_BYTES
            && matches!(edges[node][..], [file] if names_source(file))
    };
    let locations: BTreeSet<usize> = (0..edges.len()).filter(|&node| is_location(node)).collect();
    edges.iter_mut().for_each(|targets| targets.retain(|node| !locations.contains(node)));
    let is_needed = super::reached(&edges, module.entries.clone());

    let needed_places = places.iter().zip(&is_needed).filter(|(_, is_needed)| **is_needed);
    let pointed_at: BTreeSet<usize> = (needed_places.flat_map(|(place, _)| targets(place)))
        .filter(|to| !to.is_call)
        .filter_map(|to| nodes[to.symbol])
        .collect();
    let slots = module.slots.iter().filter(|(_, function)| !pointed_at.contains(function));
    Ok(Unneeded {
        slots: slots.map(|&(slot, _)| slot).collect(),
        data: unneeded_ranges(&addresses, &is_needed[functions..]),
    })
}

/// Symbols may overlap, and a byte stays if any of its symbols is needed.
fn unneeded_ranges(addresses: &[Range<usize>], is_needed: &[bool]) -> Vec<Range<usize>> {
    let mut can_wait = vec![false; addresses.iter().map(|range| range.end).max().unwrap_or(0)];
    for needed in [false, true] {
        let symbols = addresses.iter().zip(is_needed).filter(|(_, it)| **it == needed);
        symbols.for_each(|(range, _)| can_wait[range.clone()].fill(!needed));
    }
    let mut start = 0;
    let range = |run: &[bool]| {
        start += run.len();
        run[0].then_some(start - run.len()..start)
    };
    can_wait.chunk_by(|one, other| one == other).filter_map(range).collect()
}

struct Reference {
    symbol: usize,
    is_call: bool,
}

struct Links<'a> {
    symbols: Vec<SymbolInfo<'a>>,
    /// By their offsets in the file.
    references: BTreeMap<usize, Reference>,
}

impl<'a> Links<'a> {
    fn read(bytes: &'a [u8]) -> Result<Links<'a>> {
        use wasmparser::RelocationType::{FunctionIndexLeb, TypeIndexLeb};
        let mut links = Links { symbols: Vec::new(), references: BTreeMap::new() };
        let mut section_starts = Vec::new();
        for payload in Parser::new(0).parse_all(bytes) {
            let payload = payload?;
            section_starts.extend(payload.as_section().map(|(_, range)| range.start));
            let Payload::CustomSection(custom) = payload else { continue };
            match custom.as_known() {
                KnownCustom::Linking(parts) => {
                    for part in parts {
                        if let Linking::SymbolTable(table) = part? {
                            links.symbols = table.into_iter().collect::<Result<_, _>>()?;
                        }
                    }
                }
                KnownCustom::Reloc(section) => {
                    let start = section_starts.get(section.section_index() as usize);
                    let start = start.context("relocations for a section that is not there")?;
                    for entry in section.entries() {
                        let entry = entry?;
                        if entry.ty != TypeIndexLeb {
                            let (symbol, is_call) =
                                (entry.index as usize, entry.ty == FunctionIndexLeb);
                            links.references.insert(
                                start + entry.offset as usize,
                                Reference { symbol, is_call },
                            );
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(links)
    }
}
