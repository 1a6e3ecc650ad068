//! The HTML that puts the playground's plan in another page.

use crate::model::Model;
use crate::model::machine::MachineChoice;
use offplan_core::Release;
use offplan_core::export::{element, escape};

/// The script and the element, where `site` is the address of the playground's folder.
pub fn element_code(model: &Model, site: &str) -> String {
    let attributes = attributes(model);
    let fallback = format!("<pre>{}</pre>", escape(&attributes[0].1));
    let script = format!("<script src=\"{}offplan.js\" defer></script>", escape(site));
    format!("{script}\n{}\n", element(&attributes, &fallback))
}

pub fn iframe_code(model: &Model, site: &str) -> String {
    let mut fields = Vec::new();
    for (name, value) in attributes(model).into_iter().filter(|row| !row.1.is_empty()) {
        let byte = |byte: u8| match byte {
            b' ' => "+".into(),
            b'-' | b'_' | b'.' | b'/' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => {
                char::from(byte).into()
            }
            _ => format!("%{byte:02X}"),
        };
        fields.push(format!("{name}={}", value.bytes().map(byte).collect::<String>()));
    }
    let address = escape(&format!("{site}embed.html#{}", fields.join("&")));
    format!(
        "<iframe src=\"{address}\" title=\"What clang would run\" width=\"100%\" height=\"560\"></iframe>\n"
    )
}

/// The command comes first.
fn attributes(model: &Model) -> Vec<(&'static str, String)> {
    let (state, release) = (&model.state, model.release());
    let mut attributes = vec![
        ("command", model.picked_text()),
        ("clang", release.to_string()),
        ("machine", machine(&state.machine, release)),
    ];
    if state.tab == "compare" {
        let (other, other_release) = (&state.other, state.other.release.unwrap_or(release));
        attributes.extend([
            ("view", "compare".into()),
            ("compare-command", other.text.as_deref().unwrap_or_default().into()),
            ("compare-clang", other_release.to_string()),
            (
                "compare-machine",
                other.machine.as_ref().map_or(String::new(), |it| machine(it, other_release)),
            ),
        ]);
    } else if state.view.actions {
        attributes.push(("view", "actions jobs".into()));
    }
    attributes
}

fn machine(choice: &MachineChoice, release: Release) -> String {
    if choice.is_plain_builtin() {
        return choice.name.clone();
    }
    choice.build(release).map(|machine| machine.to_json()).unwrap_or_default()
}
