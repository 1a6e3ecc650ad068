//! The headers of CUDA and HIP.

use crate::jobs::Step;
use crate::prelude::*;
use crate::session::{Args, Cx, Line};
use crate::toolchain::{Family, Toolchain};
use crate::{Change, path};

fn wants_headers(cx: Cx) -> bool {
    cx.enabled("--offload-inc", "--no-offload-inc", true)
}

/// `has_wrappers` tells whether the SDK works with clang's versions of the standard headers.
fn wrapper_folder(line: &mut Line, has_wrappers: &dyn Fn() -> bool) {
    let cx = line.cx;
    line.rule(
        "gpu/wrapper-headers",
        "Clang's wrappers come before the C++ library's headers, to make parts of it usable on the GPU.",
        |args| {
            let inside = if has_wrappers() { "include/cuda_wrappers" } else { "" };
            if !cx.given("-nobuiltininc") {
                args.add(&["-internal-isystem", &path::join(&[cx.driver.resource_dir.get(cx), inside])]);
            }
        },
    );
}

/// CUDA's wrapper folder and forced header, for any family.
pub(crate) fn cuda_includes(line: &mut Line, step: &Step) {
    let (cx, toolchain) = (line.cx, step.toolchain);
    if !matches!(toolchain.family, Family::Linux | Family::Cuda) {
        return;
    }
    cx.uncited(|| {
        let cuda = toolchain.cuda(cx);
        if toolchain.family == Family::Cuda
            && wants_headers(cx)
            && !cx.given("--no-cuda-version-check")
        {
            cuda.check_arch(cx, cx.value("-march=").unwrap_or_default());
        }
    });
    wrapper_folder(line, &|| true);
    line.rule(
        "cuda/runtime-header",
        "Like nvcc, clang includes CUDA's runtime headers unasked, through a wrapper that adapts them.",
        |args| match wants_headers(cx) {
            true if toolchain.cuda(cx).is_valid => args.add(&["-include", "__clang_cuda_runtime_wrapper.h"]),
            true => cx.error(
                "cannot find CUDA installation; provide its path via '--cuda-path', or pass \
                 '-nocudainc' to build without CUDA includes",
            ),
            false => {}
        },
    );
}

/// What a device toolchain adds after its host's system folders.
pub(crate) fn sdk_system_includes(line: &mut Line, toolchain: &Toolchain) {
    let cx = line.cx;
    line.rule("cuda/headers", "The headers of the CUDA that was found.", |args| {
        if toolchain.family == Family::Cuda && wants_headers(cx) && toolchain.cuda(cx).is_valid {
            cx.cite(&toolchain.causes);
            args.add(&["-internal-isystem", &toolchain.cuda(cx).include_dir()]);
        }
    });
}

/// HIP's include folders and forced header, for any family.
pub(crate) fn hip_includes(line: &mut Line, step: &Step) {
    let (cx, toolchain) = (line.cx, step.toolchain);
    let is_unified_amd = toolchain.triple.is_amdgcn() && cx.has(Change::OneAmdToolchain);
    if !is_unified_amd && !matches!(toolchain.family, Family::Linux | Family::Hip) {
        return;
    }
    let rocm = cx.fact(|| toolchain.rocm(cx));
    let uses_wrapper = || rocm.get(cx).has_wrapper_header(cx) && !cx.given("-nohipwrapperinc");
    wrapper_folder(line, &uses_wrapper);
    cx.claim("--hipstdpar");
    let can_go_on = line.scope(|line| {
        if !wants_headers(cx) {
            return true;
        }
        if !rocm.get(cx).has_runtime {
            cx.error(
                "cannot find HIP runtime; provide its path via '--rocm-path', or pass '-nogpuinc' \
                 to build without HIP runtime",
            );
            return false;
        }
        line.add(
            "hip/headers",
            "HIP's headers are searched last, so that they cannot hide the system's.",
            &["-idirafter", &rocm.value.folder("include")],
        );
        line.add_if(
            "hip/runtime-header",
            "This header gives device code the maths functions and keywords that HIP takes for granted.",
            &["-include", "__clang_hip_runtime_wrapper.h"],
            uses_wrapper,
        );
        true
    });
    line.rule(
        "hip/stdpar-headers",
        "These headers forward C++ parallel algorithms to rocThrust, which is built on rocPRIM.",
        |args| {
            if can_go_on && cx.given("--hipstdpar") {
                let include = rocm.get(cx).folder("include");
                if let Err((what, option)) = stdpar(cx.with(&toolchain.options), &include, args) {
                    cx.error(format!(
                        "cannot find {what}HIP Standard Parallelism Acceleration library; provide it via '{option}'"
                    ));
                }
            }
        },
    );
}

/// A failure gives the start of the error's subject, and the option that would mend it.
fn stdpar(cx: Cx, include: &str, args: &mut Args) -> Result<(), (&'static str, &'static str)> {
    let named = |option, proof: &str| {
        let folder = cx.value(option).filter(|folder| !folder.is_empty())?;
        Some(cx.exists(&format!("{folder}/{proof}")).then(|| folder.to_owned()))
    };
    let installed = |name| Some(format!("{include}/{name}")).filter(|folder| cx.exists(folder));
    let library = match named("--hipstdpar-path=", "hipstdpar_lib.hpp") {
        Some(folder) => folder.map(Some),
        None => installed("thrust/system/hip/hipstdpar/hipstdpar_lib.hpp").map(|_| None),
    };
    let library = library.ok_or(("", "--hipstdpar-path"))?;
    let thrust =
        (named("--hipstdpar-thrust-path=", "thrust").flatten().or_else(|| installed("thrust")))
            .ok_or(("rocThrust, which is required by the ", "--hipstdpar-thrust-path"))?;
    let prim =
        (named("--hipstdpar-prim-path=", "rocprim").flatten().or_else(|| installed("rocprim")))
            .ok_or(("rocPrim, which is required by the ", "--hipstdpar-prim-path"))?;
    let library = library.unwrap_or_else(|| format!("{thrust}/system/hip/hipstdpar"));
    for folder in [thrust, prim, library] {
        args.add(&["-idirafter", &folder]);
    }
    args.add(&["-include", "hipstdpar_lib.hpp"]);
    Ok(())
}
