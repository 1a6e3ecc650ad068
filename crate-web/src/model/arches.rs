//! The arch explorer: search, and which releases and SDKs accept an arch.

use super::flags::has_all_words;
use offplan_core::Release;
use offplan_core::catalog::GpuArch;
use offplan_core::machine::{Recipe, Sdk};
use offplan_core::plan::Severity;

pub const CUDA_VERSIONS: [&str; 10] =
    ["10.2", "11.0", "11.4", "11.8", "12.0", "12.4", "12.6", "12.8", "12.9", "13.0"];
pub const ROCM_VERSIONS: [&str; 5] = ["5.7.1", "6.0.2", "6.2.4", "6.4.3", "7.0.2"];

pub fn describe(arch: &GpuArch) -> String {
    match arch.products.as_slice() {
        [] => arch.family.into(),
        products => format!("{}: {}", arch.family, products.join(", ")),
    }
}

pub fn matches(arch: &GpuArch, query: &str) -> bool {
    has_all_words(query, &[arch.name, arch.vendor, &describe(arch)])
}

#[derive(PartialEq)]
pub struct MatrixRow {
    pub sdk: String,
    /// For each release, clang's first error, if it has one.
    pub errors: Vec<Option<String>>,
}

/// Plans a compile for the arch with each release and each SDK.
pub fn matrix(arch: &GpuArch) -> Vec<MatrixRow> {
    let flag = format!("--offload-arch={}", arch.name);
    let row = |sdk: String, recipe: Recipe, more: &[&str]| {
        let words = [&["clang++", "-c", &flag], more].concat();
        let words: Vec<String> = words.into_iter().map(String::from).collect();
        let error = |release| {
            let plan = offplan_core::plan(&words, &recipe.build(release).ok()?, release);
            let mut said = plan.diagnostics.into_iter();
            said.find(|said| said.severity >= Severity::Error).map(|said| said.message)
        };
        MatrixRow { sdk, errors: Release::all().map(error).collect() }
    };
    if arch.vendor == "AMD" {
        // The driver ties no arch to a ROCm version: it only looks for the arch's bitcode library.
        return vec![row(
            "any ROCm".into(),
            Recipe::default(),
            &["a.hip", "-nogpulib", "-nogpuinc"],
        )];
    }
    let with_cuda = |version: &&str| {
        let mut recipe = Recipe::default();
        recipe.cuda = Some(Sdk::new(version, None));
        row(format!("CUDA {version}"), recipe, &["a.cu"])
    };
    CUDA_VERSIONS.iter().map(with_cuda).collect()
}
