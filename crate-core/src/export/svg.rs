//! A graph as an SVG file. It uses attributes alone, so it shows under any content policy.

use super::graph::{Graph, INNER_HEADING, NODE_HEIGHT};
use super::visible;
use crate::prelude::*;
use core::fmt::Write;

const INK: &str = "#1b2130";
const FAINT: &str = "#566074";

/// The strong and the pale colour of a lane.
fn colours(tone: &str) -> (&'static str, &'static str) {
    match tone {
        "nvidia" => ("#2f7a1f", "#f1f8ec"),
        "amd" => ("#b8421b", "#fdf3ee"),
        "merge" => ("#7443c9", "#f6f2fd"),
        _ => ("#2a5db8", "#f0f5fd"),
    }
}

fn text(out: &mut String, (x, y): (u32, u32), attributes: &str, content: &str) {
    let _ = write!(out, r#"<text x="{x}" y="{y}" {attributes}>"#);
    for c in visible(content) {
        match c {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            c => out.push(c),
        }
    }
    out.push_str("</text>\n");
}

impl Graph {
    pub fn to_svg(&self) -> String {
        let (width, height) = (self.margin + self.width, self.height.max(1));
        let mut out = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" role=\"img\" font-size=\"12\" fill=\"{INK}\" \
             font-family=\"ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace\">\n\
             <title>The steps of a clang build</title>\n"
        );
        for band in &self.bands {
            let ((strong, pale), y) = (colours(band.tone()), band.y);
            let size = format!(r#"width="{width}" height="{}""#, band.height);
            let _ = writeln!(out, r##"<rect y="{y}" {size} fill="{pale}" stroke="#fff"/>"##);
            let bold = format!(r#"fill="{strong}" font-weight="bold""#);
            text(&mut out, (14, y + 21), &bold, &band.title());
            text(&mut out, (14, y + 35), &small(), &band.subtitle());
        }
        if let Some(y) = self.heading {
            text(&mut out, (14, y), &small(), INNER_HEADING);
        }
        let _ = writeln!(out, r#"<g transform="translate({})">"#, self.margin);
        for edge in self.edges.iter().filter(|edge| !edge.path.is_empty()) {
            let line = format!(r#"fill="none" stroke="{FAINT}"{}"#, dashes(edge.starts));
            let _ = writeln!(out, r#"<path d="{}" {line}/>"#, edge.path);
        }
        for node in &self.nodes {
            let stroke =
                if node.is_file() { FAINT } else { colours(self.bands[node.band].tone()).0 };
            let radius = if node.is_file() { NODE_HEIGHT / 2 } else { 6 };
            let _ = writeln!(
                out,
                r##"<rect x="{}" y="{}" width="{}" height="{NODE_HEIGHT}" rx="{radius}" fill="#fff" stroke="{stroke}"{}/>"##,
                node.x,
                node.y - NODE_HEIGHT / 2,
                node.width,
                dashes(node.inner),
            );
            let centre = (node.x + node.width / 2, node.y + 4);
            text(&mut out, centre, r#"text-anchor="middle""#, &node.label());
            if !node.caption.is_empty() {
                text(&mut out, (node.x + node.width + 5, node.y - 5), &small(), &node.caption);
            }
        }
        out + "</g>\n</svg>\n"
    }
}

fn small() -> String {
    format!(r#"font-size="10" fill="{FAINT}""#)
}

fn dashes(dashed: bool) -> &'static str {
    if dashed { r#" stroke-dasharray="4 3""# } else { "" }
}
