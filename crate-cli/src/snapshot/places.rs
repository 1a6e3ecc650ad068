//! Where the driver can look, as patterns. They cover what depends on a flag or on a directory's listing.

use super::compiler::{Compiler, locate};
use super::disk::{Disk, matches};
use std::path::Path;
use std::{env, fs};

const SYSTEM: &str = "tmp dev/null etc/*-release etc/debian_version usr/lib/os-release etc/env.d/gcc/* \
    include usr/include usr/local/include lib*/ld-*.so*";
const TOOLS: &str = "ld ld.* *-ld *-ld.* lld as *-as ar objcopy gcc ptxas fatbinary nvlink opt llc llvm-ar llvm-as llvm-link \
    llvm-mc llvm-objcopy llvm-spirv* amd-llvm-spirv spirv-as* spirv-link llvm-offload-binary clang-offload-* clang-*-wrapper \
    amdgpu-arch nvptx-arch offload-arch";
const GCC: &str = "lib/ lib32/ lib64/ libx32/ lib*/*crt*.o lib*/*-linux-*/ lib*/*-linux-*/*crt*.o \
    lib*/gcc*/*/*/*crt*.o lib*/gcc*/*/*/*/crt*.o lib*/gcc*/*/*/include/g++*/ lib*/gcc*/*/*/include/c++/ \
    include/c++/*/backward/ include/c++/*/*-linux*/ include/c++/v*/ include/*-linux-*/ include/*-linux-*/c++/*/ \
    *-linux*/bin/ld* *-linux*/bin/as *-linux*/lib*/ *-linux*/include/c++/*/";
const LLVM: &str = "lib*/libomp* lib*/LLVMgold.so lib*/libc++.* lib*/*-linux-*/libomp* lib*/*-linux-*/libc++.* \
    lib*/amdgcn-*/* lib*/nvptx64-*/* include/amdgcn-*/ include/nvptx64-*/ include/c++/v*/ include/*-linux-*/c++/v*/ bin/*.cfg";
const RESOURCES: &str =
    "include/*/ lib/*/* share/*.txt amdgcn/bitcode/*.bc lib/amdgcn/bitcode/*.bc";
const CUDA: &str = "bin/ptxas bin/fatbinary bin/nvlink include/cuda.h nvvm/libdevice/ nvvm/libdevice/*.bc lib64/ lib/";
const ROCM: &str = "bin/.hipVersion share/hip/version include/hip/hip_runtime.h include/thrust/ include/rocprim/ \
    include/hipstdpar/hipstdpar_lib.hpp include/thrust/system/hip/hipstdpar/hipstdpar_lib.hpp lib/libamdhip64.so \
    amdgcn/bitcode/*.bc lib*/amdgcn/bitcode/*.bc lib/bitcode/*.bc lib/*-linux-*/amdgcn/bitcode/*.bc";
const SDK_ROOTS: &str = "usr usr/local usr/local/cuda* usr/lib/cuda opt/cuda* opt/rocm* opt/nvidia/hpc_sdk/*/*/cuda/[0-9]*";
/// Clang reads only some of these, but commands name what the others point at.
const SDK_VARIABLES: [&str; 6] =
    ["ROCM_PATH", "HIP_PATH", "CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CONDA_PREFIX"];

pub fn record_all(disk: &mut Disk, compiler: &Compiler, sdks: &[String]) -> Result<(), String> {
    if let Some(missing) = sdks.iter().find(|sdk| !Path::new(sdk).is_dir()) {
        return Err(format!("--sdk {missing}: there is no such directory"));
    }
    let (vendor, prefix) = (disk.machine().vendor().clone(), parent(&compiler.bin));
    disk.record_matches("/", SYSTEM);
    record_programs(disk, compiler);
    disk.record_matches(prefix, LLVM);
    disk.record_matches(&compiler.resource_dir, RESOURCES);
    for folder in vendor.system_config_dir.iter().chain(&vendor.user_config_dir) {
        disk.record_matches(folder, "*.cfg");
    }
    let sysroots = vendor.sysroot.iter().flat_map(|root| [root.clone(), format!("{root}/usr")]);
    let toolsets = matches("/opt/rh", "*/root/usr").into_iter().chain(sysroots);
    for root in
        ["/", "/usr", prefix].map(String::from).into_iter().chain(toolsets).chain(sdks.to_vec())
    {
        disk.record_matches(&root, GCC);
    }
    for root in sdk_roots(compiler).iter().chain(sdks) {
        disk.record(root);
        disk.record_matches(root, CUDA);
        disk.record_matches(root, ROCM);
    }
    // -l finds device code in static libraries.
    for folder in
        folders("LIBRARY_PATH").iter().chain(&folders("HIP_DEVICE_LIB_PATH")).chain([&".".into()])
    {
        disk.record_matches(
            folder,
            "lib*.a ocml*.bc ockl*.bc oclc_*.bc hip*.bc asanrtl.bc opencl*.bc libomptarget*",
        );
    }
    Ok(())
}

/// The tools that clang may start, and every name of this same clang.
fn record_programs(disk: &mut Disk, compiler: &Compiler) {
    disk.record(&compiler.path);
    let itself = fs::canonicalize(&compiler.path).ok();
    for folder in [compiler.bin.clone(), parent(&compiler.path).into()]
        .into_iter()
        .chain(folders("PATH"))
        .chain(folders("COMPILER_PATH"))
    {
        disk.record_matches(&folder, TOOLS);
        let names =
            ["*clang*", "cc", "c++"].into_iter().flat_map(|pattern| matches(&folder, pattern));
        names
            .filter(|name| fs::canonicalize(name).ok() == itself)
            .for_each(|name| disk.record(&name));
    }
}

fn sdk_roots(compiler: &Compiler) -> Vec<String> {
    let mut roots: Vec<String> =
        SDK_ROOTS.split(' ').flat_map(|pattern| matches("/", pattern)).collect();
    roots.extend(
        SDK_VARIABLES
            .iter()
            .filter_map(|name| env::var(name).ok())
            .filter(|root| root.starts_with('/')),
    );
    let tools = ["ptxas", "nvcc", "hipcc"]
        .into_iter()
        .filter_map(locate)
        .filter_map(|tool| fs::canonicalize(tool).ok());
    roots.extend(tools.map(|tool| parent(parent(&tool.to_string_lossy())).into()));
    // ROCm keeps its clang in lib/llvm, and Spack keeps each package beside the others.
    let prefix = parent(&compiler.bin);
    roots.extend(
        [prefix, parent(prefix), parent(parent(prefix))]
            .map(String::from)
            .into_iter()
            .filter(|root| root.len() > 1),
    );
    roots.extend(
        ["hip-*", "rocm-device-libs-*"]
            .into_iter()
            .flat_map(|pattern| matches(parent(prefix), pattern)),
    );
    roots
}

fn folders(variable: &str) -> Vec<String> {
    env::var(variable)
        .unwrap_or_default()
        .split(':')
        .filter(|folder| !folder.is_empty())
        .map(String::from)
        .collect()
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}
