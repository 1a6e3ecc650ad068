//! The table of changes, one file for each part of the driver.

use super::Change;

/// Declares rows of `Name: [first..last] "sentence";`. A change that still holds has no last.
macro_rules! changes {
    (@last) => { u8::MAX };
    (@last $last:literal) => { $last };
    ($area:ident; $($name:ident: [$first:literal .. $($last:literal)?] $sentence:literal;)*) => {
        use crate::release::Change;

        enum Row { $($name),* }

        #[allow(non_upper_case_globals)]
        impl Change {
            $(pub(crate) const $name: Change = Change {
                area: super::Area::$area as u8,
                row: Row::$name as u8,
                first: $first,
                last: changes!(@last $($last)?),
            };)*
        }

        pub(super) const ROWS: &[super::Row] = &[$((Change::$name, stringify!($name), $sentence)),*];
        const _: () = assert!(ROWS.len() <= 256, "a row's number must fit in a byte");
    };
}

mod cc1;
mod driver;
mod gpu;
mod host;
mod inner;

/// A change with its name and sentence. A plan holds only the change, so the page can load the
/// words after its first plan.
pub(super) type Row = (Change, &'static str, &'static str);

/// A position in [`AREAS`].
enum Area {
    Driver,
    Gpu,
    Inner,
    Compiler,
    Host,
}

pub(super) static AREAS: [(&str, &[Row]); 5] = [
    ("The driver and its pipelines", driver::ROWS),
    ("GPU toolchains and tools", gpu::ROWS),
    ("Inside the linker wrapper", inner::ROWS),
    ("The compiler's command line", cc1::ROWS),
    ("The host toolchain", host::ROWS),
];
