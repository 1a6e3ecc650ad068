//! The command's inputs, each with the language that `-x` or its name gives it.

use crate::Change;
use crate::file_type::FileType;
use crate::limits::{SUGGESTIONS, Stop};
use crate::options::parse::is_for_driver;
use crate::options::{Attribute, Opt, suggest};
use crate::prelude::*;
use crate::session::{Cx, Mode};
use crate::trace::Fact;

/// Extensions and `-x` names of the languages that clang knows and offplan does not model.
const OTHER_EXTENSIONS: &str = "m M mi mm mii cli clcpp clii hlsl iih ifs adb ads rs cir \
    f F for FOR fpp FPP f90 F90 f95 F95 f03 F03 f08 F08";
const OTHER_LANGUAGES: &str = "objective-c objc cl hlsl ada f95 java treelang renderscript cir ifs header-unit \
    c++-header-unit c++-system-header c++-user-header c++-std-module api-information dx-container";

/// A file, or an option such as `-lm` that stands among the linker's files.
pub(crate) struct Input {
    pub opt: Opt,
    pub file_type: Fact<FileType>,
}

pub(crate) fn inputs(cx: Cx) -> Result<Vec<Input>, Stop> {
    warn_of_late_language(cx);
    let mut inputs = Vec::new();
    let mut language = Fact::plain(FileType::Nothing);
    for opt in cx.options.iter() {
        if opt.is("<input>") {
            let file_type = cx.fact(|| file_type(cx, opt, &language));
            let file_type = Fact { value: file_type.value?, causes: file_type.causes };
            if cx.about(&opt.causes, || exists(cx, opt.value())) {
                inputs.push(Input { opt: opt.clone(), file_type });
            }
        } else if opt.has(Attribute::LinkerInput) {
            inputs.push(Input { opt: opt.clone(), file_type: Fact::plain(FileType::Object) });
        } else if opt.is("-x") {
            opt.claim();
            language = Fact {
                value: cx.about(&opt.causes, || named(cx, opt.value()))?,
                causes: opt.causes.clone(),
            };
        } else if opt.is("-U") && opt.value().contains(['/', '\\']) {
            cx.warn("slash-u-filename", format!("'/U{}' treated as the '/U' option", opt.value()));
            cx.note("use '--' to treat subsequent arguments as filenames");
        }
    }
    if cx.driver.mode.value == Mode::Preprocessor && inputs.is_empty() {
        let opt = cx.make("<input>", &["-"], &Default::default());
        opt.claim();
        inputs.push(Input { opt, file_type: Fact::plain(FileType::C) });
    }
    Ok(inputs)
}

fn warn_of_late_language(cx: Cx) {
    if let Some(last) = cx.options.matching(&["-x", "<input>"]).next_back()
        && last.is("-x")
        && cx.options.contains("<input>")
        && cx.has(Change::WarnsOfLateLanguage)
    {
        let message = format!("'-x {}' after last input file has no effect", last.value());
        cx.about(&last.causes, || cx.warn("unused-command-line-argument", message));
    }
}

fn named(cx: Cx, name: &str) -> Result<FileType, Stop> {
    if let Some(file_type) = FileType::named(name) {
        return Ok(file_type);
    }
    if OTHER_LANGUAGES.parts(b' ').any(|other| name.starts_with(other)) {
        return Err(cx.refuse(format!("the language {name}")));
    }
    cx.error(format!("language not recognized: '{name}'"));
    Ok(FileType::Object)
}

fn file_type(cx: Cx, opt: &Opt, language: &Fact<FileType>) -> Result<FileType, Stop> {
    cx.cite(&opt.causes);
    let file_type = match *language.get(cx) {
        FileType::Nothing => by_name(cx, opt.value())?,
        named => named,
    };
    if file_type.is_opencl() && !cx.driver.target.value.is_amdgcn() {
        return Err(cx.refuse("OpenCL, other than for AMDGPU,"));
    }
    let is_parallel =
        matches!(file_type, FileType::C | FileType::Cxx) && cx.peek("--hipstdpar").is_some();
    Ok(if is_parallel { FileType::Hip } else { file_type })
}

fn by_name(cx: Cx, name: &str) -> Result<FileType, Stop> {
    let mode = cx.driver.mode.value;
    if name == "-" {
        if cx.peek("-E").is_none() && mode != Mode::Preprocessor {
            cx.error("-E or -x required when input is from standard input");
        }
        return Ok(FileType::C);
    }
    let extension = name.rsplit_once('.').map_or("", |split| split.1);
    let plain = match FileType::of_extension(extension, cx.release) {
        Some(known) => known,
        None if is_among(extension, OTHER_EXTENSIONS) => {
            return Err(cx.refuse(format!("the language of {name}")));
        }
        None if mode == Mode::Preprocessor => FileType::C,
        None => FileType::Object,
    };
    let as_cxx = match plain {
        FileType::Object if cx.peek("-fthinlto-index=").is_some() => return Ok(FileType::Bitcode),
        FileType::C => FileType::Cxx,
        FileType::PreprocessedC => FileType::PreprocessedCxx,
        FileType::CHeader => FileType::CxxHeader,
        other => return Ok(other),
    };
    if *cx.driver.mode.get(cx) != Mode::Cxx {
        return Ok(plain);
    }
    let (from, to) = (plain.name(), as_cxx.name());
    cx.warn(
        "deprecated",
        format!("treating '{from}' input as '{to}' when in C++ mode, this behavior is deprecated"),
    );
    Ok(as_cxx)
}

fn exists(cx: Cx, name: &str) -> bool {
    // A response file that is still here was not found, so it is no input either.
    if name == "-" || if name.starts_with('@') { cx.exists(name) } else { cx.input_exists(name) } {
        return true;
    }
    let suggests = cx.error_count() < SUGGESTIONS;
    if !suggests {
        cx.not_modelled("suggestions for hundreds of missing files");
    }
    let near = suggests.then(|| suggest::nearest(name, 1, cx.release, is_for_driver));
    cx.error(match near.flatten() {
        Some(near) => format!("no such file or directory: '{name}'; did you mean '{near}'?"),
        None => format!("no such file or directory: '{name}'"),
    });
    false
}
