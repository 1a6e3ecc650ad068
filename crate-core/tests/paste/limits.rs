use crate::*;

#[test]
fn a_text_has_a_largest_size() {
    let text = " ".repeat(paste::MAX_BYTES + 1);
    assert_eq!(refusal(&text), "the text is over the limit of 128 MiB");
    assert!(paste::decode(text.as_bytes()).is_err());
}

#[test]
fn a_command_has_a_largest_size() {
    const TOO_LONG: &str = "line 1: the command is over the limit of 4 MiB or 200000 words";
    assert_eq!(refusal(&format!("clang {}", "-g ".repeat(1_000_000))), TOO_LONG);
    assert_eq!(refusal(&format!("clang -D{}", "x".repeat(5 << 20))), TOO_LONG);
    assert_eq!(
        refusal(&format!("[{{\"arguments\": [\"clang\"{}]}}]", ",\"-g\"".repeat(200_000))),
        TOO_LONG
    );
    assert_eq!(
        refusal(&format!("clang -c {}{{{}}}", "x".repeat(5000), ",".repeat(5000))),
        TOO_LONG
    );
    assert!(Command::from_words(&vec!["clang"; 200_001], &workstation()).is_err());
}

#[test]
fn variables_cannot_grow_without_end() {
    assert!(
        refusal(&format!("A=xy\n{}clang $A", "A=$A$A\n".repeat(60)))
            .ends_with("A is over the limit of 128 KiB for a variable")
    );
    let large = format!("A={}\n", "x".repeat(100_000));
    assert!(
        refusal(&(large + &"B=$A\n".repeat(2000)))
            .ends_with("variables expand to over the limit of 128 MiB")
    );
    let many: String = (0..=100_000).map(|n| format!("A{n}=\n")).collect();
    assert!(refusal(&many).ends_with("over the limit of 100000 variables"));
    assert!(refusal(&"cd deeper\n".repeat(600)).ends_with("longer than 4095 bytes"));
}

#[test]
fn shells_nest_three_deep() {
    let nested = |depth| {
        (0..depth)
            .fold("clang a.c".to_string(), |inner, _| format!("sh -c {}", paste::quote(&inner)))
    };
    assert_eq!(lines(&nested(3)), ["clang a.c"]);
    assert!(refusal(&nested(4)).contains("nested over the limit of 3"));
}

#[test]
fn reading_stops_after_too_many_commands_or_problems() {
    assert!(
        refusal(&format!("{}\n", "ar x;".repeat(50_000)).repeat(6))
            .contains("limit of 250000 commands")
    );
    let problems: Vec<_> = Reader::new(&"clang -c '\n".repeat(5000), &workstation()).collect();
    assert_eq!(problems.len(), 1002);
    assert!(problems[1001].as_ref().unwrap_err().message.contains("limit of 1000 problems"));
}
