//! `clang -cc1`, the compiler proper.

use crate::jobs::Step;
use crate::session::{Cx, Line};

pub(super) fn construct(cx: Cx, step: &Step) {
    cx.not_modelled("the compiler's command line");
    step.run(step.job("cc1", cx.driver.clang.clone(), Line::new(cx)));
}
