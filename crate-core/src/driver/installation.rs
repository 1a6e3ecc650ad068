//! Where this clang lives, and the settings that hold for the whole command.

use crate::command::Word;
use crate::limits::Stop;
use crate::prelude::*;
use crate::session::{Cx, Installation, Mode, SaveTemps, Session};
use crate::toolchain::lto;
use crate::trace::Fact;
use crate::triple::Triple;
use crate::{Change, path};

/// Finds clang from the command's first word, before any option is parsed.
pub(super) fn locate(session: &Session, program: &str, words: &[Word]) -> Installation {
    let prefixes = ["-canonical-prefixes", "-no-canonical-prefixes"];
    let choice = words.iter().rfind(|word| prefixes.contains(&word.text.as_str()));
    let follows_links = choice.is_none_or(|word| word.text == prefixes[0]);
    let found = session.find_on_path(program).filter(|path| session.is_file(path));
    let found = found.unwrap_or_else(|| {
        session.not_modelled(format!("a compiler that the machine lacks ({program})"));
        session.find_on_path("clang").unwrap_or_default()
    });
    let clang = match session.real_path(&found) {
        Some(real) if follows_links => real,
        _ => found.clone(),
    };
    let dir = path::parent(&clang).to_owned();
    let installed_dir = match (session.has(Change::InstalledDirIsReal), follows_links) {
        (true, _) => dir.clone(),
        (false, true) => path::parent(&session.absolute(&found)).to_owned(),
        (false, false) => path::parent(&found).to_owned(),
    };
    let resource_dir = session.fact(|| {
        if let Some(fixed) = &session.machine.vendor().resource_dir {
            return fixed.clone();
        }
        let release = session.release;
        let version = match session.has(Change::ResourceDirByMajorVersion) {
            true => release.to_string(),
            false => release.version().to_owned(),
        };
        path::join(&[path::parent(&dir), "lib/clang", &version])
    });
    Installation { clang, dir, installed_dir, resource_dir, ..Installation::default() }
}

/// The last word that starts with `--driver-mode=` counts, even if it is another option's value.
pub(super) fn mode(session: &Session, words: &[Word]) -> Result<Fact<Mode>, Stop> {
    let named =
        words.iter().rev().find_map(|word| Some((word, word.text.strip_prefix("--driver-mode=")?)));
    let Some((word, name)) = named else { return Ok(Fact::default()) };
    let value = match name {
        "gcc" | "" => Mode::C,
        "g++" => Mode::Cxx,
        "cpp" => Mode::Preprocessor,
        "cl" | "flang" | "dxc" => return Err(session.refuse(format!("the driver mode {name}"))),
        _ => {
            session.error(format!("unsupported argument '{name}' to option '--driver-mode='"));
            Mode::C
        }
    };
    Ok(Fact { value, causes: word.causes() })
}

/// Applies the options that the driver reads once, for all jobs.
pub(super) fn configure(cx: Cx) -> Installation {
    let mut driver = cx.driver.clone();
    cx.claim([
        "-canonical-prefixes",
        "-no-canonical-prefixes",
        "-fintegrated-cc1",
        "-fno-integrated-cc1",
    ]);
    cx.claim(["-pipe", "-ccc-gcc-name", "-fproc-stat-report", "-fproc-stat-report="]);
    if cx.has(Change::DriverReadsLanguageStandard) {
        cx.claim(["-std=", "-fmodules", "-MJ"]);
    }
    if cx.peek("-gen-reproducer=").is_some_and(|when| !matches!(when.value(), "off" | "crash")) {
        cx.not_modelled("a reproducer made without a crash");
    }
    let text = |option| cx.fact(|| cx.value(option).unwrap_or_default().to_owned());
    driver.target = cx.fact(|| Triple::new(cx.value("--target=").unwrap_or(cx.machine.target())));
    if let Some(dir) = cx.value("-ccc-install-dir") {
        (driver.dir, driver.installed_dir) = (dir.into(), dir.into());
    }
    driver.prefix_dirs = prefix_dirs(cx);
    driver.sysroot = cx.fact(|| {
        cx.value("--sysroot=")
            .or_else(|| cx.var("CONDA_BUILD_SYSROOT"))
            .or(cx.machine.vendor().sysroot.as_deref())
            .unwrap_or_default()
            .into()
    });
    driver.dyld_prefix = text("--dyld-prefix=");
    if cx.options.contains("-resource-dir") {
        driver.resource_dir = text("-resource-dir");
    }
    driver.save_temps = cx.fact(|| match cx.value("-save-temps=") {
        None => SaveTemps::Off,
        Some("obj") => SaveTemps::BesideOutput,
        Some(_) => SaveTemps::InCwd,
    });
    let sides = ["--offload-host-only", "--offload-device-only", "--offload-host-device"];
    let side = cx.fact(|| match cx.has(Change::OffloadSidesForEveryModel) {
        true => cx.last(sides),
        false => cx.peek(sides),
    });
    let is_side = |key| side.with(side.value.is_some_and(|opt| opt.is(key)));
    (driver.host_only, driver.device_only) = (is_side(sides[0]), is_side(sides[1]));
    (driver.lto, driver.offload_lto) = lto::requested(cx);
    let embedded = cx.fact(|| embedded_bitcode(cx));
    driver.embeds_bitcode = embedded.with(matches!(embedded.value, "all" | "bitcode"));
    driver.embeds_bitcode_marker = embedded.with(embedded.value == "marker");
    driver
}

fn prefix_dirs(cx: Cx) -> Vec<Fact<String>> {
    let typed = cx.matching("-B").into_iter().inspect(|opt| opt.claim());
    let typed = typed.map(|opt| Fact { value: opt.value().to_owned(), causes: opt.causes.clone() });
    let variable = cx.fact(|| cx.var("COMPILER_PATH").unwrap_or_default());
    typed.chain(variable.value.split_terminator(':').map(|dir| variable.with(dir.into()))).listed()
}

fn embedded_bitcode(cx: Cx<'_>) -> &str {
    let Some(opt) = cx.last("-fembed-bitcode=") else { return "off" };
    if !matches!(opt.value(), "off" | "all" | "bitcode" | "marker") {
        cx.invalid_value(opt, opt.value());
    }
    opt.value()
}

/// The folder that `-working-directory` moves the driver to.
pub(super) fn working_directory(cx: Cx) -> Option<String> {
    let folder = cx.value("-working-directory")?;
    let real = cx.real_path(folder).filter(|_| cx.is_directory(folder));
    if real.is_none() {
        cx.error(format!("unable to set working directory: {folder}"));
    }
    real
}

pub(super) fn check_include_dirs(cx: Cx) {
    const GROUP: &str = "missing-include-dirs";
    if cx.has(Change::WarnsOfMissingIncludeDirs) && cx.is_switched_on(GROUP) {
        for folder in cx.values("I_Group").into_iter().filter(|folder| !cx.exists(folder)) {
            cx.warn_as(None, GROUP, format!("no such include directory: '{folder}'"));
        }
    }
}
