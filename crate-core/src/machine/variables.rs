//! The environment variables that can change a plan.

/// Those that clang's driver reads on Linux.
const DRIVER: &str = "PATH COMPILER_PATH LIBRARY_PATH CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH OBJC_INCLUDE_PATH \
    OBJCPLUS_INCLUDE_PATH ROCM_PATH HIP_PATH HIP_DEVICE_LIB_PATH TMPDIR TMP TEMP TEMPDIR CCC_OVERRIDE_OPTIONS \
    CLANG_NO_DEFAULT_CONFIG CLANG_CONFIG_PATH CLANG_MODULE_CACHE_PATH SOURCE_DATE_EPOCH RC_DEBUG_OPTIONS \
    RC_DEBUG_PREFIX_MAP HOME XDG_CACHE_HOME";

/// Those that hipcc, nvcc and the MPI wrappers read.
const WRAPPERS: &str = "HIP_PLATFORM HIP_CLANG_PATH HIP_COMPILE_CXX_AS_HIP HCC_AMDGPU_TARGET \
    HIPCC_COMPILE_FLAGS_APPEND HIPCC_LINK_FLAGS_APPEND NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS OMPI_CC OMPI_CXX \
    MPICH_CC MPICH_CXX";

/// The names of the environment variables that can change a plan.
pub fn relevant_variables() -> impl Iterator<Item = &'static str> {
    DRIVER.split(' ').chain(WRAPPERS.split(' '))
}
