//! Copies the shape of real paths into a machine. Of the files' contents it keeps only what the driver reads.

use offplan_core::Machine;
use offplan_core::machine::Entry;
use std::collections::BTreeSet;
use std::fs::{self, File, Metadata};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

/// Linux follows no more links in one path.
const MAX_LINKS: u8 = 40;
/// The most that is read of any file. `cuda.h` names its version well within it.
const MAX_READ: u64 = 1 << 20;
/// The keys of os-release and lsb-release that tell clang the distribution.
const RELEASE_KEYS: [&str; 4] = ["ID=", "VERSION_ID=", "VERSION_CODENAME=", "DISTRIB_CODENAME="];

pub struct Disk {
    machine: Machine,
    /// Real paths.
    seen: BTreeSet<PathBuf>,
}

impl Disk {
    pub fn new(mut machine: Machine, cwd: &str) -> Result<Disk, String> {
        machine.set_cwd(cwd).map_err(|error| error.to_string())?;
        Ok(Disk { machine, seen: BTreeSet::new() })
    }

    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    pub fn into_machine(self) -> Machine {
        self.machine
    }

    pub fn recorded(&self) -> usize {
        self.seen.len()
    }

    /// Records what matches each of the spaced `patterns` under `root`.
    pub fn record_matches(&mut self, root: &str, patterns: &str) {
        patterns
            .split_whitespace()
            .flat_map(|pattern| matches(root, pattern))
            .for_each(|path| self.record(&path));
    }

    /// Records a path if it exists, with every link and directory on the way to it.
    pub fn record(&mut self, path: &str) {
        if Path::new(path).exists() {
            self.walk(
                self.machine.cwd().into(),
                Path::new(path),
                MAX_LINKS,
                path.ends_with(".cfg"),
            );
        }
    }

    /// Gives the real path.
    fn walk(
        &mut self,
        mut real: PathBuf,
        path: &Path,
        links: u8,
        is_config: bool,
    ) -> Option<PathBuf> {
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => drop(real.pop()),
                _ => real.push(component),
            }
            let metadata = fs::symlink_metadata(&real).ok()?;
            let target = metadata.is_symlink().then(|| fs::read_link(&real).ok()).flatten();
            if self.seen.insert(real.clone()) {
                self.add(&real, &metadata, target.as_deref(), is_config)?;
            }
            if let Some(target) = target {
                real.pop();
                real = self.walk(real, &target, links.checked_sub(1)?, is_config)?;
            }
        }
        Some(real)
    }

    fn add(
        &mut self,
        real: &Path,
        metadata: &Metadata,
        target: Option<&Path>,
        is_config: bool,
    ) -> Option<()> {
        let entry = match target {
            Some(target) => Entry::Link(target.to_str()?.into()),
            None if metadata.is_dir() => Entry::Directory,
            None if !metadata.is_file() => Entry::text(""),
            None if is_config => Entry::text(self.read_config(real)),
            None => Entry::File { text: kept_text(real), executable: is_executable(metadata) },
        };
        self.machine.insert(real.to_str()?, entry).ok()
    }

    /// A config file's text. The files that it includes are recorded too.
    fn read_config(&mut self, real: &Path) -> String {
        let (text, folder) = (read(real, MAX_READ), real.parent().unwrap_or(real));
        for word in text
            .lines()
            .filter(|line| !line.trim_start().starts_with('#'))
            .flat_map(str::split_whitespace)
        {
            if let Some(included) = word.strip_prefix('@').or(word.strip_prefix("--config=")) {
                let included = included.replace("<CFGDIR>", &folder.to_string_lossy());
                self.walk(folder.into(), Path::new(&included), MAX_LINKS, true);
            }
        }
        text
    }
}

/// The paths under `root` that match a pattern.
pub fn matches(root: &str, pattern: &str) -> Vec<String> {
    let paths =
        glob::glob(&format!("{}/{pattern}", glob::Pattern::escape(root.trim_end_matches('/'))));
    paths
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|path| path.into_os_string().into_string().ok())
        .collect()
}

fn kept_text(path: &Path) -> String {
    let lines = |wanted: fn(&str) -> bool| {
        read(path, MAX_READ).split_inclusive('\n').filter(|line| wanted(line)).collect()
    };
    match path.file_name().and_then(|name| name.to_str()).unwrap_or_default() {
        "cuda.h" => lines(|line| line.split_whitespace().take(2).eq(["#define", "CUDA_VERSION"])),
        "os-release" | "lsb-release" => {
            lines(|line| RELEASE_KEYS.iter().any(|key| line.starts_with(key)))
        }
        ".hipVersion" | "version" => lines(|line| line.starts_with("HIP_VERSION_")),
        name if name.ends_with(".a") => {
            Some(read(path, 8)).filter(|magic| magic.starts_with("!<")).unwrap_or_default()
        }
        name if name.ends_with("-release")
            || name == "debian_version"
            || path.starts_with("/etc/env.d/gcc") =>
        {
            read(path, MAX_READ)
        }
        _ => String::new(),
    }
}

fn read(path: &Path, limit: u64) -> String {
    let mut bytes = Vec::new();
    // To the driver, a file that cannot be read says nothing.
    File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes)).ok();
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(unix)]
fn is_executable(metadata: &Metadata) -> bool {
    std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o111 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &Metadata) -> bool {
    false
}
