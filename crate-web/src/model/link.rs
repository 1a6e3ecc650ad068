//! Share links. The fragment is `1.` and then the state's JSON, in zlib and URL-safe base 64.
//!
//! Zlib's checksum tells a link that was cut or altered from one that is whole.

use super::machine::{Edit, EditKind, MachineChoice};
use super::state::{Other, State, with_plain_line_ends};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use offplan_core::export::graph::View;
use offplan_core::{Release, json};
use serde_json::{Map, Value};

const FORMAT: u32 = 1;
/// The most JSON that a link holds once it is inflated.
pub const MAX_BYTES: usize = 1 << 20;
const DAMAGED: &str = "This link is damaged: part of it was lost or changed on its way here.";

/// The fragment, without `#`. None if the state is over the limit.
pub fn encode(state: &State) -> Option<String> {
    let json = (state.text.len() <= MAX_BYTES).then(|| to_json(state))?;
    let pack = || BASE64.encode(compress_to_vec_zlib(json.as_bytes(), 6));
    (json.len() <= MAX_BYTES).then(|| format!("{FORMAT}.{}", pack()))
}

pub fn decode(fragment: &str) -> Result<State, String> {
    let (format, packed) = fragment.split_once('.').ok_or(DAMAGED)?;
    match format.parse::<u32>() {
        Ok(FORMAT) => {}
        Ok(newer) if newer > FORMAT => {
            return Err(format!("This link is in format {newer}, which needs a newer offplan."));
        }
        _ => return Err(DAMAGED.into()),
    }
    // Mail and chat programs take the punctuation after a link for part of it.
    let bytes = BASE64.decode(packed.trim_end_matches(['.', ',', ')', '>'])).or(Err(DAMAGED))?;
    let json = decompress_to_vec_zlib_with_limit(&bytes, MAX_BYTES).map_err(|error| {
        if error.status == TINFLStatus::HasMoreOutput {
            return format!("This link holds more than the limit of {} MiB.", MAX_BYTES >> 20);
        }
        DAMAGED.into()
    })?;
    from_json(str::from_utf8(&json).or(Err(DAMAGED))?)
}

/// An object without the fields that are absent.
fn object(fields: Vec<(&str, Option<Value>)>) -> Value {
    let mut map = Map::new();
    for (name, value) in fields {
        if let Some(value) = value {
            map.insert(name.into(), value);
        }
    }
    Value::Object(map)
}

pub fn to_json(state: &State) -> String {
    let set = |is_set: bool| is_set.then_some(Value::Bool(true));
    let other = object(vec![
        ("command", state.other.text.as_deref().map(Value::from)),
        ("release", state.other.release.map(|release| release.major().into())),
        ("machine", state.other.machine.as_ref().map(machine_json)),
    ]);
    let fields = object(vec![
        ("command", Some((*state.text).into())),
        ("release", Some(state.release.major().into())),
        ("machine", Some(machine_json(&state.machine))),
        ("pick", (state.pick > 0).then(|| state.pick.into())),
        ("other", (state.other != Other::default()).then_some(other)),
        ("tab", (!state.tab.is_empty()).then(|| state.tab.as_str().into())),
        ("actions", set(state.view.actions)),
        ("inner", set(state.view.inner)),
        ("unfolded", set(state.view.unfolded)),
    ]);
    serde_json::to_string(&fields).unwrap_or_default()
}

fn machine_json(choice: &MachineChoice) -> Value {
    if choice.is_plain_builtin() {
        return choice.name.as_str().into();
    }
    let edit = |edit: &Edit| Value::from(&[edit.kind.name(), &edit.name, &edit.value][..]);
    object(vec![
        ("name", Some(choice.name.as_str().into())),
        ("file", choice.file.as_deref().map(Value::from)),
        ("edits", Some(choice.edits.iter().map(edit).collect())),
    ])
}

/// Fields that this version does not know are ignored.
pub fn from_json(text: &str) -> Result<State, String> {
    let fields: json::Value = serde_json::from_str(text).or(Err(DAMAGED))?;
    let (own, other) = (read_side(&fields)?, read_side(fields.field("other"))?);
    let is_set = |name: &str| fields.field(name).as_bool() == Some(true);
    Ok(State {
        text: own.text.ok_or(DAMAGED)?,
        release: own.release.ok_or(DAMAGED)?,
        machine: own.machine.unwrap_or_default(),
        pick: fields.field("pick").as_u64().and_then(|pick| pick.try_into().ok()).unwrap_or(0),
        other,
        tab: fields.field("tab").as_str().unwrap_or_default().into(),
        view: View {
            actions: is_set("actions"),
            inner: is_set("inner"),
            unfolded: is_set("unfolded"),
        },
    })
}

fn read_side(fields: &json::Value) -> Result<Other, String> {
    let release =
        fields.field("release").as_u64().map(|major| major.to_string().parse::<Release>());
    let release =
        release.transpose().map_err(|error| format!("This link cannot open: {error}."))?;
    let machine =
        fields.get("machine").map(|value| read_machine(value).ok_or(DAMAGED)).transpose()?;
    if let Some(Err(error)) =
        machine.as_ref().map(|choice| choice.build(release.unwrap_or_default()))
    {
        return Err(format!("This link's machine cannot be used: {error}."));
    }
    Ok(Other { text: fields.field("command").as_str().map(with_plain_line_ends), release, machine })
}

fn read_machine(value: &json::Value) -> Option<MachineChoice> {
    if let Some(name) = value.as_str() {
        return Some(MachineChoice::builtin(name));
    }
    let edit = |edit: &json::Value| {
        let [kind, name, value, ..] = edit.as_array()? else { return None };
        Some(Edit::new(EditKind::named(kind.as_str()?)?, name.as_str()?, value.as_str()?))
    };
    Some(MachineChoice {
        name: value.field("name").as_str()?.into(),
        file: value.field("file").as_str().map(Into::into),
        edits: value.field("edits").as_array()?.iter().map(edit).collect::<Option<_>>()?,
    })
}

#[cfg(test)]
mod tests;
