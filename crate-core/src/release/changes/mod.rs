//! The table of changes, one file for each part of the driver.

use super::Change;

/// Declares rows of `Name: [first..last] "sentence";`. A change that still holds has no last.
macro_rules! changes {
    (@last) => { u8::MAX };
    (@last $last:literal) => { $last };
    ($area:literal; $($name:ident: [$first:literal .. $($last:literal)?] $sentence:literal;)*) => {
        use crate::release::Change;

        #[allow(non_upper_case_globals)]
        impl Change {
            $(pub(crate) const $name: Change = Change(&crate::release::Entry {
                name: stringify!($name),
                area: $area,
                first: $first,
                last: changes!(@last $($last)?),
                sentence: $sentence,
            });)*
        }

        pub(super) const ALL: &[Change] = &[$(Change::$name),*];
    };
}

mod cc1;
mod driver;
mod gpu;
mod host;
mod inner;

pub(super) const AREAS: [&[Change]; 5] = [driver::ALL, gpu::ALL, inner::ALL, cc1::ALL, host::ALL];
