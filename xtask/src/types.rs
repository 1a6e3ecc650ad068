//! Writes the TypeScript types of the JSON that the core's Rust types serialise to.
//!
//! It reads the source, so the published crate needs no feature or attribute for it. A form that it
//! does not know is an error, and a test holds real plans to the result.

use crate::shell;
use anyhow::{Context, Result, bail, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use syn::{Attribute, Data, DataEnum, DeriveInput, Expr, Fields, GenericArgument, Item, Lit};
use syn::{PathArguments, Type, Visibility};

/// What the JavaScript API returns, with its name there.
const ROOTS: [(&str, &str); 3] =
    [("Planned", "Plan"), ("Comparison", "Comparison"), ("Report", "Report")];

/// A public type that derives `Serialize`, and its file.
type Definition = (DeriveInput, PathBuf);

pub fn write() -> Result<()> {
    let mut all = Vec::new();
    gather(&shell::root().join("crate-core/src"), &mut all)?;
    let mut writer = Writer { all: &all, wanted: ROOTS.map(|root| root.0.into()).into() };
    let mut out = String::from("// Generated from the Rust types by xtask/src/types.rs.\n");
    let mut done = 0;
    while let Some(name) = writer.wanted.get(done).cloned() {
        out += &writer.declare(&name).with_context(|| format!("cannot give {name} a type"))?;
        done += 1;
    }
    Ok(fs::write(shell::root().join("www/lib/types.d.ts"), out)?)
}

fn gather(folder: &Path, all: &mut Vec<Definition>) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            gather(&path, all)?;
        }
        let text = fs::read_to_string(&path).unwrap_or_default();
        if path.extension().is_none_or(|it| it != "rs") || !text.contains("Serialize") {
            continue;
        }
        for item in syn::parse_file(&text)?.items {
            let item: DeriveInput = match item {
                Item::Struct(item) => item.into(),
                Item::Enum(item) => item.into(),
                _ => continue,
            };
            let serialises = settings(&item.attrs, "derive")?.iter().any(|it| it.0 == "Serialize");
            if serialises && matches!(item.vis, Visibility::Public(_)) {
                all.push((item, path.clone()));
            }
        }
    }
    Ok(())
}

/// The names inside `#[outer(…)]`, each with its text if it has one.
fn settings(attributes: &[Attribute], outer: &str) -> Result<Vec<(String, String)>> {
    let mut found = Vec::new();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident(outer)) {
        attribute.parse_nested_meta(|meta| {
            let name = meta.path.segments.last().map(|last| last.ident.to_string());
            let value = meta.value().and_then(|value| value.parse::<syn::LitStr>());
            found.push((name.unwrap_or_default(), value.map(|it| it.value()).unwrap_or_default()));
            Ok(())
        })?;
    }
    Ok(found)
}

/// The values of serde's settings, in the order of `known`, which must name them all.
fn serde<const N: usize>(
    attributes: &[Attribute],
    known: [&str; N],
) -> Result<[Option<String>; N]> {
    let found = settings(attributes, "serde")?;
    if let Some((name, _)) = found.iter().find(|row| !known.contains(&row.0.as_str())) {
        bail!("#[serde({name})] is not understood here");
    }
    Ok(known.map(|name| found.iter().find(|row| row.0 == name).map(|row| row.1.clone())))
}

fn comment(attributes: &[Attribute], indent: &str) -> String {
    let line = |attribute: &Attribute| match &attribute.meta.require_name_value().ok()?.value {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    };
    let text: String = attributes.iter().filter_map(line).collect();
    let text = text.replace("[`", "`").replace("`]", "`").replace("::", ".").replace("*/", "* /");
    if text.is_empty() { text } else { format!("{indent}/**{text} */\n") }
}

struct Writer<'a> {
    all: &'a [Definition],
    /// The roots, and each type that they lead to.
    wanted: Vec<String>,
}

impl<'a> Writer<'a> {
    fn find(&self, name: &str) -> Result<&'a DeriveInput> {
        match Vec::from_iter(self.all.iter().filter(|it| it.0.ident == name))[..] {
            [(found, _)] => Ok(found),
            [] => bail!("no public type named {name} derives Serialize"),
            [one, other, ..] => bail!("{name} is in {} and {}", one.1.display(), other.1.display()),
        }
    }

    fn declare(&mut self, name: &str) -> Result<String> {
        let item = self.find(name)?;
        let name = ROOTS.iter().find(|root| root.0 == name).map_or(name, |root| root.1);
        let about = comment(&self.find(name)?.attrs, "");
        Ok(match &item.data {
            Data::Struct(data) => {
                serde(&item.attrs, [])?;
                format!(
                    "\n{about}export interface {name} {{\n{}}}\n",
                    self.fields(&data.fields, "  ")?
                )
            }
            Data::Enum(data) => {
                format!("\n{about}export type {name} ={};\n", self.variants(&item.attrs, data)?)
            }
            Data::Union(_) => bail!("a union has no JSON"),
        })
    }

    fn fields(&mut self, fields: &Fields, indent: &str) -> Result<String> {
        let mut out = String::new();
        for field in fields {
            let [skip, flatten, skip_if] =
                serde(&field.attrs, ["skip", "flatten", "skip_serializing_if"])?;
            if flatten.is_some() {
                let Data::Struct(inner) = &self.find(&split(&field.ty)?.0)?.data else {
                    bail!("only a struct can be flattened");
                };
                out += &self.fields(&inner.fields, indent)?;
            } else if skip.is_none() {
                let name = field.ident.as_ref().context("a field needs a name")?;
                let (about, kind) = (comment(&field.attrs, indent), self.kind(&field.ty)?);
                let optional = if skip_if.is_some() { "?" } else { "" };
                out += &format!("{about}{indent}{name}{optional}: {kind};\n");
            }
        }
        Ok(out)
    }

    fn variants(&mut self, attributes: &[Attribute], data: &DataEnum) -> Result<String> {
        let [case, tag] = serde(attributes, ["rename_all", "tag"])?;
        ensure!(case.as_deref() == Some("lowercase"), "an enum's names must be in lowercase");
        let mut out = String::new();
        for variant in &data.variants {
            serde(&variant.attrs, [])?;
            let name = variant.ident.to_string().to_lowercase();
            ensure!(
                tag.is_some() || variant.fields.is_empty(),
                "a variant with fields needs a tag"
            );
            out += &format!("\n{}  | ", comment(&variant.attrs, "  "));
            out += &match &tag {
                Some(tag) => {
                    let fields = self.fields(&variant.fields, "      ")?;
                    format!("{{\n      {tag}: \"{name}\";\n{fields}    }}")
                }
                None => format!("\"{name}\""),
            };
        }
        Ok(out)
    }

    fn kind(&mut self, kind: &Type) -> Result<String> {
        let (name, inside) = split(kind)?;
        Ok(match (name.as_str(), inside) {
            ("Vec", Some(inside)) => format!("Array<{}>", self.kind(inside)?),
            ("Option", Some(inside)) => format!("{} | null", self.kind(inside)?),
            // `Change` and `Release` serialise by hand, as a name and as a major version.
            ("String" | "str" | "Change", _) => "string".into(),
            ("u8" | "u16" | "u32" | "usize" | "Release", _) => "number".into(),
            ("bool", _) => "boolean".into(),
            _ => {
                if !self.wanted.contains(&name) {
                    self.wanted.push(name.clone());
                }
                name
            }
        })
    }
}

/// A type's own name, and what it holds.
fn split(kind: &Type) -> Result<(String, Option<&Type>)> {
    let last = match kind {
        Type::Reference(reference) => return split(&reference.elem),
        Type::Path(path) => path.path.segments.last(),
        _ => None,
    };
    let last = last.context("a field's type must be a named one")?;
    let inside = match &last.arguments {
        PathArguments::AngleBracketed(arguments) => match arguments.args.first() {
            Some(GenericArgument::Type(inside)) => Some(inside),
            _ => None,
        },
        _ => None,
    };
    Ok((last.ident.to_string(), inside))
}
