//! The machine file.

use super::{Entry, MAX_VARIABLE_BYTES, Machine, MachineError, Vendor, tree};
use crate::json::{Object, Value};
use crate::prelude::*;
use crate::text::{json_cause, relax_json};
use alloc::sync::Arc;
use core::cell::OnceCell;

const FORMAT: u64 = 1;
/// Bounds the memory that very deep paths take.
const MAX_DIRECTORIES: usize = 200_000;

impl Machine {
    /// The size of the largest machine file that is read.
    pub const MAX_BYTES: usize = 8 << 20;

    /// Reads a machine file. Fields that this version does not know are ignored.
    pub fn from_json(text: &str) -> Result<Machine, MachineError> {
        let relaxed = OnceCell::new();
        let fields = parse(text, &relaxed)?;
        check_format(&fields)?;
        let required =
            |name| fields.get(name).ok_or_else(|| MachineError::new(name, "this field is missing"));
        let optional = |name| fields.get(name).filter(|value| !value.is_null());

        let mut machine = Machine::new(string(required("target")?, "target")?);
        if machine.target.trim().is_empty() {
            return Err(MachineError::new(
                "target",
                "expected a triple, such as x86_64-unknown-linux-gnu",
            ));
        }
        machine.read_files(object(required("files")?, "files")?)?;
        if let Some(cwd) = optional("cwd") {
            let cwd = string(cwd, "cwd")?;
            tree::check_path(cwd).map_err(|cause| MachineError::new("cwd", cause))?;
            machine.set_cwd(cwd).map_err(|error| MachineError::new("cwd", error.cause))?;
        }
        if let Some(vars) = optional("env") {
            for (name, value) in object(vars, "env")?.iter() {
                let place = format!("env.{name}");
                let value = string(value, &place)?;
                if value.len() > MAX_VARIABLE_BYTES {
                    return Err(MachineError::new(
                        &place,
                        format!("over the limit of {} KiB", MAX_VARIABLE_BYTES >> 10),
                    ));
                }
                machine.set_var(name, value);
            }
        }
        if let Some(gpus) = optional("gpus") {
            machine.gpus = strings(gpus, "gpus")?;
        }
        if let Some(tools) = optional("failing_tools") {
            machine.failing_tools = strings(tools, "failing_tools")?;
        }
        if let Some(release) = optional("release") {
            let text =
                scalar_text(release).ok_or_else(|| mismatch("release", "a number", release))?;
            machine.release = Some(
                text.parse().map_err(|error| MachineError::new("release", format!("{error}")))?,
            );
        }
        if let Some(assumes) = optional("assume_inputs") {
            machine.assumes_inputs = boolean(assumes, "assume_inputs")?;
        }
        if let Some(compiler) = optional("compiler") {
            machine.set_compiler(Some(string(compiler, "compiler")?));
        }
        if let Some(vendor) = optional("vendor") {
            machine.set_vendor(read_vendor(object(vendor, "vendor")?)?);
        }
        Ok(machine)
    }

    fn read_files(&mut self, files: &Object) -> Result<(), MachineError> {
        let tree = Arc::make_mut(&mut self.tree);
        // A path may lead through a link to a directory that a later path implies.
        let mut postponed = Vec::new();
        for (path, value) in files.iter() {
            if tree.insert(path, entry(path, value)?).is_err() {
                postponed.push((path, value));
            }
            if tree.directory_count() > MAX_DIRECTORIES {
                return Err(MachineError::new(
                    "files",
                    format!("over the limit of {MAX_DIRECTORIES} directories"),
                ));
            }
        }
        postponed.into_iter().try_for_each(|(path, value)| {
            tree.insert(path, entry(path, value)?)
                .map_err(|cause| MachineError::new(&file_place(path), cause))
        })
    }

    /// The machine file, with one line for each path.
    pub fn to_json(&self) -> String {
        let vars: Vec<String> =
            self.vars().map(|(name, value)| field(name, &quote(value))).listed();
        let files: Vec<String> =
            self.entries().iter().map(|(path, entry)| entry_json(path, entry)).listed();
        let mut fields = vec![field("format", &FORMAT.to_string())];
        fields.extend(self.release.map(|release| field("release", &release.to_string())));
        fields.extend(self.compiler().map(|path| field("compiler", &quote(path))));
        let vendor = vendor_fields(self.vendor());
        fields.extend((!vendor.is_empty()).then(|| field("vendor", &block(&vendor, "  "))));
        let failing = &self.failing_tools;
        fields.extend((!failing.is_empty()).then(|| field("failing_tools", &list(failing))));
        fields.extend(self.assumes_inputs.then(|| field("assume_inputs", "true")));
        fields.extend([
            field("target", &quote(&self.target)),
            field("cwd", &quote(&self.cwd)),
            field("env", &block(&vars, "  ")),
            field("gpus", &list(&self.gpus)),
            field("files", &block(&files, "  ")),
        ]);
        block(&fields, "") + "\n"
    }
}

/// `relaxed` keeps the mended text, where one is needed.
fn parse<'a>(text: &'a str, relaxed: &'a OnceCell<String>) -> Result<Object<'a>, MachineError> {
    const WHOLE: &str = "the machine file";
    if text.len() > Machine::MAX_BYTES {
        return Err(MachineError::new(
            WHOLE,
            format!("over the limit of {} MiB", Machine::MAX_BYTES >> 20),
        ));
    }
    let read = serde_json::from_str::<Value>;
    match read(text).or_else(|_| read(relaxed.get_or_init(|| relax_json(text)))) {
        Ok(Value::Object(fields)) => Ok(fields),
        Err(_) if text.trim().is_empty() => Err(MachineError::new(WHOLE, "it is empty")),
        Ok(other) => Err(mismatch(WHOLE, "an object", &other)),
        Err(error) => {
            let place = format!("line {}, column {}", error.line(), error.column());
            Err(MachineError::new(&place, format!("not valid JSON: {}", json_cause(&error))))
        }
    }
}

fn check_format(fields: &Object) -> Result<(), MachineError> {
    let cause = match fields.get("format").map(whole_number) {
        Some(Some(FORMAT)) => return Ok(()),
        Some(Some(format)) if format > FORMAT => {
            format!("{format} is newer than this offplan reads, which is {FORMAT}; update offplan")
        }
        Some(_) => format!("expected the number {FORMAT}"),
        None => "this field is missing; `offplan snapshot` prints a machine file".into(),
    };
    Err(MachineError::new("format", cause))
}

/// Programs that rewrite JSON may turn 1 into 1.0 or "1".
fn whole_number(value: &Value) -> Option<u64> {
    scalar_text(value)?.trim_end_matches(".0").parse().ok()
}

fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::Number(number) => Some(number.to_string()),
        _ => value.as_str().map(String::from),
    }
}

fn entry(path: &str, value: &Value) -> Result<Entry, MachineError> {
    let wrong = || {
        let cause = r#"expected the file's text, {"link": "target"} or {"executable": true}"#;
        MachineError::new(&file_place(path), cause)
    };
    match value {
        Value::String(text) if text.is_empty() && path.ends_with('/') => Ok(Entry::Directory),
        Value::String(text) => Ok(Entry::text(&**text)),
        Value::Object(fields) => {
            match (fields.get("link"), fields.get("executable"), fields.get("text")) {
                (Some(Value::String(target)), None, None) => Ok(Entry::Link((**target).into())),
                (None, Some(&Value::Bool(executable)), text) => {
                    let text = text.map_or(Some(""), Value::as_str).ok_or_else(wrong)?;
                    Ok(Entry::File { text: text.into(), executable })
                }
                _ => Err(wrong()),
            }
        }
        _ => Err(wrong()),
    }
}

fn read_vendor(fields: &Object) -> Result<Vendor, MachineError> {
    let mut vendor = Vendor::default();
    for (name, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
        let place = &format!("vendor.{name}");
        match name {
            "build_id" => vendor.build_id = boolean(value, place)?,
            "pie" => vendor.pie = Some(boolean(value, place)?),
            "unmodelled" => vendor.unmodelled.extend(strings(value, place)?),
            _ => {
                let field = vendor.texts().into_iter().find(|(known, _)| *known == name);
                match field {
                    Some((_, text)) => *text = Some(string(value, place)?.into()),
                    // A later snapshot may record a default that this version cannot honour.
                    None => vendor.unmodelled.push(format!("the vendor's default '{name}'")),
                }
            }
        }
    }
    Ok(vendor)
}

fn vendor_fields(vendor: &Vendor) -> Vec<String> {
    let mut copy = vendor.clone();
    let texts = copy
        .texts()
        .into_iter()
        .filter_map(|(name, text)| Some(field(name, &quote(text.as_ref()?))));
    let others = [
        vendor.build_id.then(|| field("build_id", "true")),
        vendor.pie.map(|pie| field("pie", &pie.to_string())),
        (!vendor.unmodelled.is_empty()).then(|| field("unmodelled", &list(&vendor.unmodelled))),
    ];
    texts.chain(others.into_iter().flatten()).listed()
}

fn file_place(path: &str) -> String {
    format!("files[{}]", quote(path))
}

fn mismatch(place: &str, expected: &str, found: &Value) -> MachineError {
    let found = match found {
        Value::Null => "null",
        Value::Bool(_) => "true or false",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "a list",
        Value::Object(_) => "an object",
    };
    MachineError::new(place, format!("expected {expected}, found {found}"))
}

fn string<'a>(value: &'a Value, place: &str) -> Result<&'a str, MachineError> {
    value.as_str().ok_or_else(|| mismatch(place, "a string", value))
}

fn boolean(value: &Value, place: &str) -> Result<bool, MachineError> {
    value.as_bool().ok_or_else(|| mismatch(place, "true or false", value))
}

fn object<'a>(value: &'a Value, place: &str) -> Result<&'a Object<'a>, MachineError> {
    let Value::Object(fields) = value else { return Err(mismatch(place, "an object", value)) };
    Ok(fields)
}

fn strings(value: &Value, place: &str) -> Result<Vec<String>, MachineError> {
    let items = value.as_array().ok_or_else(|| mismatch(place, "a list", value))?;
    items
        .iter()
        .enumerate()
        .map(|(index, item)| string(item, &format!("{place}[{index}]")).map(String::from))
        .collect()
}

fn entry_json(path: &str, entry: &Entry) -> String {
    match entry {
        Entry::Directory => field(&format!("{path}/"), r#""""#),
        Entry::Link(target) => field(path, &format!(r#"{{"link": {}}}"#, quote(target))),
        Entry::File { text, executable: false } => field(path, &quote(text)),
        Entry::File { text, .. } if text.is_empty() => field(path, r#"{"executable": true}"#),
        Entry::File { text, .. } => {
            field(path, &format!(r#"{{"executable": true, "text": {}}}"#, quote(text)))
        }
    }
}

fn quote(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

fn field(name: &str, json: &str) -> String {
    format!("{}: {json}", quote(name))
}

fn list(items: &[String]) -> String {
    format!("[{}]", items.iter().map(|item| quote(item)).listed().join(", "))
}

fn block(fields: &[String], indent: &str) -> String {
    match fields {
        [] => "{}".into(),
        _ => format!("{{\n{indent}  {}\n{indent}}}", fields.join(&format!(",\n{indent}  "))),
    }
}
