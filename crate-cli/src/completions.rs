//! `offplan completions SHELL`. The flags and verbs are read from the help, so they stay in step.

use crate::output::to_stdout;
use offplan_core::{Machine, Release};

const HELP: &str = include_str!("help.txt");
const SHELLS: &str = "bash zsh fish";
const FORMATS: &str = "summary json html svg dot mermaid shell";

pub fn run(words: &[String]) -> Result<u8, String> {
    to_stdout(&match words {
        [shell] if shell == "bash" => bash(),
        [shell] if shell == "zsh" => zsh(),
        [shell] if shell == "fish" => fish(),
        _ => return Err(format!("usage: offplan completions {}", SHELLS.replace(' ', "|"))),
    });
    Ok(0)
}

/// The long flags in some lines of the help.
fn flags<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let words = lines.flat_map(|line| line.split([' ', '[', ']', ',', '|']));
    let mut flags: Vec<_> = words.filter(|word| word.len() > 2 && word.starts_with("--")).collect();
    flags.sort_unstable();
    flags.dedup();
    flags.join(" ")
}

/// Each verb with the words that may follow it.
fn verbs() -> Vec<(&'static str, String)> {
    let usage = HELP.lines().skip_while(|line| !line.starts_with("usage:"));
    let verb = |line: &'static str| {
        let rest = line.split_once("offplan ")?.1.trim_start_matches("[OPTIONS] ");
        let verb = rest.split(' ').next().filter(|word| word.starts_with(char::is_lowercase))?;
        let own = if verb == "completions" { SHELLS.into() } else { flags([rest].into_iter()) };
        Some((verb, if rest.contains("OPTIONS") { format!("{own} {}", options()) } else { own }))
    };
    usage.take_while(|line| !line.is_empty()).filter_map(verb).collect()
}

fn options() -> String {
    let rows = HELP.lines().filter(|line| line.starts_with("  -"));
    flags(rows.filter_map(|line| line.trim_start().split("  ").next()))
}

fn first_words() -> String {
    verbs().iter().fold(options(), |words, verb| words + " " + verb.0)
}

/// The flags whose values are known.
fn values() -> [(&'static str, String); 5] {
    let releases = Vec::from_iter(Release::all().map(|release| release.to_string())).join(" ");
    let machines = Vec::from_iter(Machine::builtins().iter().map(|builtin| builtin.name)).join(" ");
    [
        ("--clang", releases.clone()),
        ("--to-clang", releases),
        ("--machine", machines.clone()),
        ("--to-machine", machines),
        ("--format", FORMATS.into()),
    ]
}

/// Sets `offered` from `previous` and `earlier`, in what bash and zsh have in common. It stays
/// empty after `--`, where only files are completed.
fn choice() -> String {
    let mut out =
        String::from("    case \"$earlier $previous\" in\n        *' -- '*) offered= ;;\n");
    for (flag, values) in values() {
        out += &format!("        *' {flag}') offered='{values}' ;;\n");
    }
    for (verb, words) in verbs() {
        out += &format!("        *' {verb} '*) offered='{words}' ;;\n");
    }
    out + &format!("        *) offered='{}' ;;\n    esac\n", first_words())
}

fn bash() -> String {
    format!(
        "_offplan() {{
    local offered earlier=\"${{COMP_WORDS[*]:0:COMP_CWORD}}\" previous=$3
{}    COMPREPLY=($(compgen -W \"$offered\" -- \"$2\"))
}}
complete -o default -F _offplan offplan
",
        choice()
    )
}

fn zsh() -> String {
    format!(
        "#compdef offplan
_offplan() {{
    local offered earlier=\"${{words[1,CURRENT-1]}}\" previous=${{words[CURRENT-1]}}
{}    compadd -- ${{=offered}} || _files
}}
if [ \"$funcstack[1]\" = _offplan ]; then _offplan \"$@\"; else compdef _offplan offplan; fi
",
        choice()
    )
}

fn fish() -> String {
    let line = |test: &str, words: &str| {
        format!(
            "complete -c offplan -n 'not contains -- -- (commandline -opc); and {test}' -a '{words}'\n"
        )
    };
    let (verbs, values) = (verbs(), values());
    let names = verbs.iter().map(|verb| verb.0).collect::<Vec<_>>().join(" ");
    let awaits = |flags: &str| format!("contains -- (commandline -opc)[-1] {flags}");
    let is_free = format!("not {}", awaits(&values.each_ref().map(|row| row.0).join(" ")));
    let mut out =
        line(&format!("{is_free}; and not __fish_seen_subcommand_from {names}"), &first_words());
    for (verb, words) in &verbs {
        out += &line(&format!("{is_free}; and __fish_seen_subcommand_from {verb}"), words);
    }
    for (flag, values) in &values {
        out += &line(&awaits(flag), values);
        // Only a machine may be a file.
        if !flag.ends_with("machine") {
            out += &format!("complete -c offplan -f -n '{}'\n", awaits(flag));
        }
    }
    out
}
