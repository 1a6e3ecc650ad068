//! How long the CLI takes to refuse what is past a limit, under a cap on its memory.

use super::measure::medians;
use super::{Bench, row};
use anyhow::{Result, ensure};
use serde_json::json;
use std::time::Instant;

const ROUNDS: usize = 5;
const CAP: &str = "ulimit -v 1000000 && exec \"$@\"";

fn numbered(count: usize, word: fn(usize) -> String) -> String {
    (0..count).map(|number| word(number) + " ").collect()
}

impl Bench {
    pub(super) fn limits(&self) -> Result<()> {
        let sources = |count| numbered(count, |n| format!("unit{n}.cu"));
        let doubling = (0..30).map(|n| (format!("{n}"), format!("@{0} @{0}", n + 1)));
        let cases = [
            ("a million words", vec![("0".into(), "-w ".repeat(1_000_000))], "words"),
            ("a loop of response files", vec![("0".into(), "@0".into())], "recursive"),
            ("files that double at each level", doubling.collect(), "reads"),
            (
                "3,000 inputs with 3,000 flags",
                vec![("0".into(), numbered(3000, |n| format!("-DN{n}")) + &sources(3000))],
                "options times actions",
            ),
            ("a plan that grows too large", vec![("0".into(), sources(3000))], " MB"),
        ];
        for (name, files, cause) in cases {
            let mut machine = self.machine()?;
            for (file, text) in files {
                machine["files"][&*self.0.folder.join::<String>(file).to_string_lossy()] =
                    json!(text);
            }
            self.write("limit.json", &machine.to_string())?;
            let milliseconds = self.refusal(cause)?;
            let time = format!("{milliseconds:.0} ms");
            row(&format!("Refusing {name}"), &time, "", "", "1 s", milliseconds < 1000.0);
        }
        Ok(())
    }

    /// The median milliseconds until a message that holds `cause`.
    fn refusal(&self, cause: &str) -> Result<f64> {
        let offplan = self.imitation("limit.json", "@0");
        let mut capped = self.0.command("/bin/sh");
        capped.args(["-c", CAP, "sh"]).arg(offplan.get_program()).args(offplan.get_args());
        let [time] = medians(ROUNDS, || {
            let start = Instant::now();
            let output = capped.output()?;
            let time = start.elapsed().as_secs_f64() * 1000.0;
            let said = String::from_utf8_lossy(&output.stderr);
            ensure!(
                output.status.code() == Some(1) && said.contains(cause),
                "no refusal: {said:.500}"
            );
            Ok([time])
        })?;
        Ok(time)
    }
}
