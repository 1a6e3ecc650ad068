//! The clang releases, and the named changes that tell them apart.

pub(crate) mod changes;
mod versions;

use crate::prelude::*;
use core::fmt;
use core::str::FromStr;
use serde::{Serialize, Serializer};
use versions::VERSIONS;

/// A clang release that offplan models. The default is the newest.
///
/// ```
/// let release: offplan_core::Release = "19".parse().unwrap();
/// assert_eq!(release.version(), "19.1.7");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Release {
    index: u8,
    #[cfg(feature = "testing")]
    flipped: &'static [Change],
}

impl Release {
    const fn at(index: usize) -> Release {
        Release {
            index: index as u8,
            #[cfg(feature = "testing")]
            flipped: &[],
        }
    }

    /// Oldest first.
    pub fn all() -> impl DoubleEndedIterator<Item = Release> + Clone {
        (0..VERSIONS.len()).map(Release::at)
    }

    pub fn new(major: u8) -> Option<Release> {
        Release::all().find(|release| release.major() == major)
    }

    pub fn major(self) -> u8 {
        VERSIONS[usize::from(self.index)].0
    }

    /// The exact version that is modelled, such as `22.1.0`.
    pub fn version(self) -> &'static str {
        VERSIONS[usize::from(self.index)].1
    }

    pub fn has(self, change: Change) -> bool {
        let present = self.is_within(change.first, change.last);
        #[cfg(feature = "testing")]
        let present = present != self.flipped.contains(&change);
        present
    }

    /// This release with some changes undone or applied, to show that they matter.
    #[cfg(feature = "testing")]
    #[doc(hidden)]
    pub fn with_flipped(self, flipped: &'static [Change]) -> Release {
        Release { flipped, ..self }
    }

    /// For tables of facts whose rows carry their own releases, such as arches. Rules ask `has`.
    pub(crate) fn is_within(self, first: u8, last: u8) -> bool {
        (first..=last).contains(&self.major())
    }

    /// Whether its real linker wrappers are packaged, so that their jobs could be recorded.
    #[doc(hidden)]
    pub fn has_recorded_wrappers(self) -> bool {
        self.is_within(17, 22)
    }

    /// This release's bit in the option table.
    pub(crate) fn bit(self) -> u8 {
        1 << self.index
    }
}

impl Default for Release {
    fn default() -> Release {
        Release::at(VERSIONS.len() - 1)
    }
}

impl fmt::Display for Release {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.major().fmt(out)
    }
}

impl Serialize for Release {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_u8(self.major())
    }
}

impl FromStr for Release {
    type Err = UnknownRelease;

    /// Reads `19` or `19.1.7`.
    fn from_str(text: &str) -> Result<Release, UnknownRelease> {
        let major = text.trim().parts(b'.').next().and_then(|major| major.parse().ok());
        major.and_then(Release::new).ok_or_else(|| UnknownRelease(text.to_owned()))
    }
}

/// A release that is not modelled. Its message names those that are.
#[derive(Clone, Debug, PartialEq)]
pub struct UnknownRelease(String);

impl fmt::Display for UnknownRelease {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let known: Vec<String> = Release::all().map(|release| release.to_string()).listed();
        write!(out, "clang {} is not modelled; the releases are {}", self.0, known.join(", "))
    }
}

impl core::error::Error for UnknownRelease {}

/// One named difference between releases of the driver.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(align(4))]
pub struct Change {
    area: u8,
    row: u8,
    first: u8,
    last: u8,
}

impl Change {
    pub fn all() -> impl Iterator<Item = Change> {
        changes::AREAS.iter().flat_map(|area| area.1.iter().map(|row| row.0))
    }

    fn row(self) -> &'static changes::Row {
        &changes::AREAS[usize::from(self.area)].1[usize::from(self.row)]
    }

    pub fn name(self) -> &'static str {
        self.row().1
    }

    /// The part of the driver that it concerns.
    pub fn area(self) -> &'static str {
        changes::AREAS[usize::from(self.area)].0
    }

    /// What the releases that have it do.
    pub fn sentence(self) -> &'static str {
        self.row().2
    }

    /// The releases that have it, oldest first.
    pub fn releases(self) -> impl DoubleEndedIterator<Item = Release> {
        Release::all().filter(move |release| release.has(self))
    }
}

impl fmt::Debug for Change {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl Serialize for Change {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self.name())
    }
}
