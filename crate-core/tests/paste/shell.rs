use crate::*;

fn var(name: &str, value: &str) -> (String, Option<String>) {
    (name.into(), Some(value.into()))
}

#[test]
fn quotes_and_escapes_are_the_shells() {
    let command = only(
        r#"clang -DA=\"1\" "-DB=\"a b\"" '-DC=$x' -Wl,-rpath,"\$ORIGIN" "" a\ b.c $'x\ty' -DF(x)=x"#,
    );
    let expected = [
        "-DA=\"1\"",
        "-DB=\"a b\"",
        "-DC=$x",
        "-Wl,-rpath,$ORIGIN",
        "",
        "a b.c",
        "x\ty",
        "-DF(x)=x",
    ];
    assert_eq!(command.words[1..], expected);
}

#[test]
fn a_compilers_path_may_hold_spaces() {
    assert_eq!(
        lines("\"/my llvm/clang\" -c a.c\n/my\\ llvm/clang -c a.c"),
        ["'/my llvm/clang' -c a.c"; 2]
    );
}

#[test]
fn quoting_survives_a_round_trip() {
    let words = [
        "clang",
        "",
        "a b",
        "it's",
        "$x`y`",
        "*.c",
        "#",
        "~",
        "–c",
        "“a”",
        "a\\",
        "{a,b}",
        "<a>",
        "...",
        "a\nb",
        "a\\\n-b\r\n\x1b[0m'",
        "é;|&",
    ];
    assert_eq!(only(&paste::join(&words)).words, words);
}

#[test]
fn launchers_pipes_and_other_commands_are_set_aside() {
    for text in [
        "ccache clang -c a.c",
        "/usr/bin/sccache clang -c a.c 2>&1 | tee log",
        ": && clang -c a.c && :",
        "mkdir -p out; time nice -n 5 clang -c a.c >log 2>/dev/null || true",
        "clang &>log -c a.c < /dev/null # note",
        "cmake -E env A=1 clang -c a.c",
        "sh -c 'clang -c a.c'",
        "if true; then clang -c a.c; fi",
    ] {
        assert_eq!(lines(text), ["clang -c a.c"], "{text}");
        assert!(!notes(&only(text).notes, NoteKind::Tidied).is_empty(), "{text}");
    }
}

#[test]
fn assignments_take_effect_as_in_a_shell() {
    let command = only("ROCM_PATH=/r HIP_PATH=\"$ROCM_PATH/hip\" SECRET=1 clang -c a.hip");
    assert_eq!(command.vars, [var("ROCM_PATH", "/r"), var("HIP_PATH", "/r/hip")]);

    let script = "FLAGS='-O2  -g'\nCXX=clang++\nCPATH=/unexported\nexport PATH=/new:$PATH\n$CXX $FLAGS \"$FLAGS\" -c a.cu\n\
        env -u PATH LIBRARY_PATH=/l ${CXX} a.o\n$CXX b.o";
    let commands = commands(script);
    assert_eq!(commands[0].words, ["clang++", "-O2", "-g", "-O2  -g", "-c", "a.cu"]);
    assert_eq!(commands[0].vars, [var("PATH", "/new:/opt/llvm/bin:/usr/bin")]);
    assert_eq!(commands[1].vars, [("PATH".into(), None), var("LIBRARY_PATH", "/l")]);
    assert_eq!(commands[2].vars, commands[0].vars);
}

#[test]
fn cd_lasts_in_a_script_or_at_a_prompt_but_not_in_a_subshell() {
    let directories = |text| {
        commands(text)
            .into_iter()
            .map(|command| command.cwd.unwrap_or_default())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        directories("mkdir /b && cd /b\nclang a.c\n(cd sub && clang a.c); clang a.c"),
        ["/b", "/b/sub", "/b"]
    );
    assert_eq!(
        directories("$ cd /b && clang a.c\n$ cd ../c; clang a.c\n$ cd -\n$ clang a.c"),
        ["/b", "/c", "/b",]
    );
    assert_eq!(directories("pushd /b\nclang a.c\npopd\nclang a.c"), ["/b", ""]);
}

#[test]
fn braces_expand_except_in_macros() {
    assert_eq!(
        lines("clang --offload-arch=sm_{80,90} -DA={1,2} a.cu"),
        ["clang --offload-arch=sm_80 --offload-arch=sm_90 '-DA={1,2}' a.cu"]
    );
}

#[test]
fn what_cannot_be_known_is_named() {
    let command = only(
        "$(llvm-config --bindir)/clang++ $CXXFLAGS --offload-arch=`gpu | head -1` -I$INC -x $LANG src/*.cu -o $OUT",
    );
    assert_eq!(command.words, ["clang++", "-I$INC", "src/*.cu", "-o", "$OUT"]);
    assert_eq!(
        notes(&command.notes, NoteKind::Unknown),
        [
            "$(llvm-config --bindir) is not evaluated, so the compiler is taken to be the machine's clang++",
            "$CXXFLAGS is not set, so it is left out",
            "`gpu | head -1` is not evaluated, so --offload-arch=`gpu | head -1` is left out",
            "$INC is not set, so -I$INC is planned as written",
            "$LANG is not set, so it is left out",
            "src/*.cu is a pattern for files that offplan cannot see, so it is planned as written",
            "$OUT is not set, so it is planned as written",
        ]
    );
    for (text, cause) in [
        ("clang++ a.cu --cuda-gpu-arch=<GPU arch>", "<GPU arch> is a placeholder"),
        ("clang++ ~/a.cu", "~ stands for $HOME"),
        ("cd $BUILD && clang++ a.cu", "$BUILD is not set, so the working directory"),
        ("CPATH=$(pwd) clang++ a.cu", "$(pwd) is not evaluated, so CPATH"),
        ("ARCH=$(gpu)\nclang++ a.cu --offload-arch=$ARCH", "$(gpu) is not evaluated"),
    ] {
        assert!(notes(&only(text).notes, NoteKind::Unknown)[0].starts_with(cause), "{text}");
    }
    assert_eq!(lines("$(dir)/-X-clang $FLAG a.c"), ["-X-clang a.c"]);
    assert!(refusal("$CXX -c a.cu").contains("the compiler cannot be known: $CXX is not set"));
}

#[test]
fn an_open_quote_is_located() {
    let text = "clang++ -c a.cu -DA='x";
    let error = paste::read(text, &workstation()).unwrap_err();
    assert_eq!(&text[error.span.unwrap()], "'x");
    assert_eq!(refusal("clang++ $(echo"), "line 1: the substitution $( is never closed");
}
