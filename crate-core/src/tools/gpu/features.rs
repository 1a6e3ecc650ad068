//! The processor and the target features of a GPU.

use crate::Change;
use crate::arch::Trait;
use crate::arch::target_id::{self, TargetId, sign};
use crate::plan::Search;
use crate::prelude::*;
use crate::session::Cx;
use crate::toolchain::gpu::Cuda;
use crate::trace::Fact;
use crate::triple::Triple;

/// The value of `-target-cpu` for a GPU triple.
pub(crate) fn cpu_name(cx: Cx, triple: &Triple) -> String {
    if triple.is_nvptx() {
        return cx.value("-march=").unwrap_or_default().to_owned();
    }
    if !triple.is_amdgcn() {
        return String::new();
    }
    let reads_march = || cx.has(Change::AmdgpuCpuFromMarch);
    if cx.release.has(Change::AmdgpuCpuFromMarch) {
        cx.claim("-march=");
    }
    let id = cx.value("-mcpu=").or_else(|| reads_march().then(|| cx.value("-march=")).flatten());
    id.and_then(|id| target_id::processor(id, cx.release)).unwrap_or_default().to_owned()
}

/// The features of a GPU triple, as `+name` and `-name`, in order and with repeats.
pub(crate) fn features(cx: Cx, triple: &Triple) -> Vec<Fact<String>> {
    if triple.is_amdgcn() {
        return amd_features(cx, triple);
    }
    let ptx = cx.fact(|| {
        if !triple.is_nvptx() || cx.has(Change::PtxFeatureWithLibdevice) {
            return None;
        }
        // Clang looks for CUDA afresh here, with this job's options.
        let installed = || Cuda::find(cx, &mut Search::default()).ptx_feature(cx);
        cx.value("--cuda-feature=").map(String::from).or_else(installed)
    });
    ptx.value.iter().map(|feature| ptx.with(feature.clone())).listed()
}

fn target_id_features(cx: Cx) -> Vec<Fact<String>> {
    let id = cx.fact(|| {
        if cx.release.has(Change::OneAmdToolchain) {
            return None;
        }
        let march = || cx.has(Change::AmdgpuFeaturesFromMarch).then(|| cx.value("-march="));
        TargetId::parse(cx.value("-mcpu=").or_else(|| march()?)?, cx.release)
    });
    let named = id.value.into_iter().flat_map(TargetId::features);
    named.map(|(name, on)| id.with(format!("{}{name}", sign(on)))).listed()
}

pub(super) fn amd_features(cx: Cx, triple: &Triple) -> Vec<Fact<String>> {
    let mut features = target_id_features(cx);
    for (on, off, feature) in [
        ("-mwavefrontsize64", "-mno-wavefrontsize64", "+wavefrontsize64"),
        ("-mamdgpu-precise-memory-op", "-mno-amdgpu-precise-memory-op", "+precise-memory"),
    ] {
        let is_on = cx.fact(|| cx.enabled(on, off, false));
        features.extend(is_on.value.then(|| is_on.with(feature.to_owned())));
    }
    let mut has_warned = false;
    for opt in cx.matching("m_amdgpu_Features_Group") {
        let feature = cx.fact(|| {
            cx.take(opt);
            if opt.is("-mno-cumode") && !runs_work_groups(cx, triple, &mut has_warned) {
                return None;
            }
            let name = opt.spelling().strip_prefix("-m")?;
            Some(
                name.strip_prefix("no-")
                    .map_or_else(|| format!("+{name}"), |off| format!("-{off}")),
            )
        });
        features.extend(feature.value.clone().map(|name| feature.with(name)));
    }
    features
}

/// Whether `-mno-cumode` can be honoured. If not, warns the first time.
fn runs_work_groups(cx: Cx, triple: &Triple, has_warned: &mut bool) -> bool {
    let processor = cpu_name(cx, triple);
    let arch = target_id::arch(&processor, cx.release);
    let can = arch.is_some_and(|arch| arch.has(Trait::WorkGroupProcessor))
        || !cx.has(Change::IgnoresNoCumodeWithoutWorkGroups);
    if !can && !core::mem::replace(has_warned, true) {
        let message = format!(
            "ignoring '-mno-cumode' option as it is not currently supported for processor '{processor}'"
        );
        cx.warn("option-ignored", message);
    }
    can
}

/// The features joined by commas, cited.
pub(super) fn joined(cx: Cx, features: &[Fact<String>]) -> String {
    features.iter().map(|feature| feature.get(cx).as_str()).listed().join(",")
}
