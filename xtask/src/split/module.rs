//! What the cut needs to know of a wasm module: its functions, calls, table and data.

use anyhow::{Result, bail};
use std::collections::BTreeSet;
use std::ops::Range;
use wasmparser::{
    ConstExpr, DataKind, ElementItems, ElementKind, ExternalKind, FunctionBody, Operator, Parser,
    Payload, TypeRef,
};

/// Data that lies in memory from the start.
pub struct Segment {
    pub address: usize,
    /// Where it is in the file.
    pub bytes: Range<usize>,
}

#[derive(Default)]
pub struct Module<'a> {
    /// How many functions are imported. They come first in every index.
    pub imports: usize,
    pub bodies: Vec<FunctionBody<'a>>,
    /// The functions that the page may call before the rest has loaded.
    pub entries: Vec<usize>,
    /// The function in each slot of the table.
    pub slots: Vec<(usize, usize)>,
    pub segments: Vec<Segment>,
}

impl<'a> Module<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Module<'a>> {
        let mut module = Module::default();
        for payload in Parser::new(0).parse_all(bytes) {
            module.add(payload?)?;
        }
        Ok(module)
    }

    fn add(&mut self, payload: Payload<'a>) -> Result<()> {
        match payload {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    self.imports += usize::from(matches!(import?.ty, TypeRef::Func(_)));
                }
            }
            Payload::ExportSection(exports) => {
                for export in exports {
                    let export = export?;
                    if export.kind == ExternalKind::Func && !super::is_later(export.name) {
                        self.entries.push(export.index as usize);
                    }
                }
            }
            Payload::StartSection { func, .. } => self.entries.push(func as usize),
            Payload::ElementSection(elements) => {
                for element in elements {
                    let element = element?;
                    let (ElementKind::Active { offset_expr, .. }, ElementItems::Functions(items)) =
                        (element.kind, element.items)
                    else {
                        bail!("the table is not filled from a plain list of functions");
                    };
                    for (slot, function) in (constant(&offset_expr)?..).zip(items) {
                        self.slots.push((slot, function? as usize));
                    }
                }
            }
            Payload::CodeSectionEntry(body) => self.bodies.push(body),
            Payload::DataSection(segments) => {
                for segment in segments {
                    let segment = segment?;
                    let DataKind::Active { offset_expr, .. } = segment.kind else {
                        bail!("a data segment has no fixed address");
                    };
                    let end = segment.range.end;
                    let bytes = end - segment.data.len()..end;
                    self.segments.push(Segment { address: constant(&offset_expr)?, bytes });
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The positions in `bodies` of the functions that neither an entry nor a needed slot leads to.
    pub fn later_functions(&self, unneeded_slots: &BTreeSet<usize>) -> Vec<usize> {
        let called = |body: &FunctionBody| {
            let operators = body.get_operators_reader().into_iter().flatten().flatten();
            let callee = |operator| match operator {
                Operator::Call { function_index }
                | Operator::ReturnCall { function_index }
                | Operator::RefFunc { function_index } => Some(function_index as usize),
                _ => None,
            };
            operators.filter_map(callee).collect()
        };
        let mut calls = vec![Vec::new(); self.imports];
        calls.extend(self.bodies.iter().map(called));
        let needed = self.slots.iter().filter(|(slot, _)| !unneeded_slots.contains(slot));
        let roots = needed.map(|&(_, function)| function).chain(self.entries.clone()).collect();
        let is_needed = super::reached(&calls, roots);
        (0..self.bodies.len()).filter(|index| !is_needed[self.imports + index]).collect()
    }
}

/// Where in the file the byte at an address is. Runs of zeros are in no segment.
pub fn offset_of(segments: &[Segment], address: usize) -> Option<usize> {
    let segment = segments[..segments.partition_point(|it| it.address <= address)].last()?;
    Some(segment.bytes.start + address - segment.address).filter(|&at| at < segment.bytes.end)
}

fn constant(expression: &ConstExpr) -> Result<usize> {
    match expression.get_operators_reader().read()? {
        Operator::I32Const { value } => Ok(value.try_into()?),
        other => bail!("expected a constant, found {other:?}"),
    }
}
