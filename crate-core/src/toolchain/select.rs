//! The toolchain for the command's own target.

use super::{Family, Toolchain};
use crate::Change;
use crate::limits::Stop;
use crate::session::Cx;
use crate::triple::{Cpu, Triple};
use alloc::rc::Rc;

/// The command's target, normalised.
pub(crate) fn host_triple(cx: Cx) -> Triple {
    let triple = Triple::new(cx.value("--target=").unwrap_or(cx.machine.target())).normalized();
    let changes_order = match cx.peek(["-mlittle-endian", "-mbig-endian"]) {
        Some(order) if order.is("-mlittle-endian") || !cx.has(Change::ByteOrderNeedsAVariant) => {
            cx.claim(["-mlittle-endian", "-mbig-endian"]);
            order.is("-mbig-endian") && triple.is_aarch64()
        }
        order => order.is_some() && triple.is_aarch64(),
    };
    if cx.has(Change::TripleClaimsArchAndAbi) {
        cx.claim(["-march=", "-mabi="]);
    }
    if changes_order {
        cx.not_modelled("a big-endian target");
    }
    if let Some(opt) = cx.last(["-m64", "-m32", "-mx32", "-m16"]).filter(|opt| !opt.is("-m64")) {
        cx.not_modelled(format!("a 32-bit target ({})", opt.text()));
    }
    if cx.enabled("-miamcu", "-mno-iamcu", false) {
        cx.not_modelled("the Intel MCU target");
    }
    triple
}

/// Whether `triple` is one of the Linux systems that offplan models.
pub(super) fn is_modelled_linux(triple: &Triple) -> bool {
    matches!(triple.cpu, Cpu::X86_64 | Cpu::AArch64)
        && triple.os() == "linux"
        && matches!(triple.environment(), "gnu" | "musl" | "")
}

pub(crate) fn host(cx: Cx) -> Result<Rc<Toolchain>, Stop> {
    let triple = cx.fact(|| host_triple(cx));
    let family = match (triple.value.cpu, triple.value.os()) {
        _ if is_modelled_linux(&triple.value) => Family::Linux,
        (Cpu::Nvptx64 | Cpu::Nvptx, "cuda") if cx.has(Change::NvptxAsOwnTarget) => Family::Nvptx,
        (Cpu::Nvptx64 | Cpu::Nvptx, "cuda") => Family::Generic,
        (Cpu::Amdgcn, "amdhsa" | "amdpal" | "mesa3d") => Family::Amdgpu,
        (Cpu::Spirv64, "amdhsa") => Family::Amdgpu,
        // With no system named, the jobs differ. A command that is already refused shows none.
        (Cpu::Amdgcn, "") if cx.is_halted() && cx.options.contains(["-E", "-S", "-c"]) => {
            Family::Amdgpu
        }
        _ => return Err(cx.refuse(format!("the target {}", triple.value))),
    };
    match triple.value.environment() {
        "opencl" if cx.has(Change::OpenClIsNoEnvironment) => {
            cx.error(format!("version 'opencl' in target triple '{}' is invalid", triple.value));
            cx.halt();
        }
        "" | "gnu" | "musl" | "opencl" => {}
        _ => return Err(cx.refuse(format!("the target {}", triple.value))),
    }
    Ok(Toolchain::new(cx, family, triple.value, triple.causes, None))
}
