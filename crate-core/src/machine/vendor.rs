//! The defaults that a vendor chose when it built clang.

use crate::Release;
use crate::prelude::*;

/// How a build of clang differs from one with upstream's defaults, which is this type's default.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Vendor {
    /// The first line of `--version`.
    pub banner: Option<String>,
    /// Whether the linker is given `--build-id`.
    pub build_id: bool,
    /// Whether programs are position-independent unless a flag says otherwise.
    pub pie: Option<bool>,
    /// The default of `-fuse-ld=`.
    pub linker: Option<String>,
    /// The default of `--rtlib=`.
    pub rtlib: Option<String>,
    /// The default of `--unwindlib=`.
    pub unwindlib: Option<String>,
    /// The default of `-stdlib=`.
    pub stdlib: Option<String>,
    /// The default of `--sysroot=`.
    pub sysroot: Option<String>,
    /// The default of `-resource-dir`.
    pub resource_dir: Option<String>,
    /// The default of `--config-system-dir=`.
    pub system_config_dir: Option<String>,
    /// The default of `--config-user-dir=`.
    pub user_config_dir: Option<String>,
    /// Differences that no other field describes. Every plan lists them as not modelled.
    pub unmodelled: Vec<String>,
}

impl Vendor {
    /// The banner, with the version changed if the machine is planned with another release than its own.
    pub(crate) fn banner_for(&self, release: Release) -> Option<String> {
        let banner = self.banner.as_ref()?;
        Some(match banner.split_once("clang version ") {
            Some((vendor, version))
                if version.parse().map(Release::major) != Ok(release.major()) =>
            {
                format!("{vendor}clang version {}", release.version())
            }
            _ => banner.clone(),
        })
    }

    /// The default of one of the options that choose a library.
    pub(crate) fn default_of(&self, option: &str) -> Option<&str> {
        match option {
            "-stdlib=" => self.stdlib.as_deref(),
            "-rtlib=" => self.rtlib.as_deref(),
            "-unwindlib=" => self.unwindlib.as_deref(),
            _ => None,
        }
    }

    /// The fields that hold text, by their names in the machine file.
    pub(super) fn texts(&mut self) -> [(&'static str, &mut Option<String>); 9] {
        [
            ("banner", &mut self.banner),
            ("linker", &mut self.linker),
            ("rtlib", &mut self.rtlib),
            ("unwindlib", &mut self.unwindlib),
            ("stdlib", &mut self.stdlib),
            ("sysroot", &mut self.sysroot),
            ("resource_dir", &mut self.resource_dir),
            ("system_config_dir", &mut self.system_config_dir),
            ("user_config_dir", &mut self.user_config_dir),
        ]
    }
}
