//! What a program is, by its name.

use super::lexer::name_length;
use crate::Machine;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Program {
    Compiler(Compiler),
    Tool(Tool),
    /// Runs the command that follows its own arguments.
    Launcher,
    /// May be given a command line with `-c`.
    Shell,
}

/// A compiler that is planned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Compiler {
    Clang,
    AmdClang,
    Mpi,
    Hipcc,
    Nvcc,
}

/// A tool that is not planned, but may use what clang made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Tool {
    Archiver,
    OtherCompiler,
    Linker,
    DeviceLinker,
}

const LAUNCHERS: &[&str] = &[
    "ccache",
    "sccache",
    "distcc",
    "icecc",
    "buildcache",
    "gomacc",
    "rewrapper",
    "libtool",
    "time",
    "nice",
    "ionice",
    "nohup",
    "timeout",
    "stdbuf",
    "taskset",
    "sudo",
    "exec",
    "command",
    "bear",
    "cmake",
    "srun",
    "docker",
    "podman",
    "apptainer",
    "singularity",
    "conda",
    "strace",
    "gdb",
    "kokkos_launch_compiler",
];

/// The last part of a path, on any system.
pub(super) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Splits `clang++-19` into `clang++` and `19`.
pub(super) fn split_version(name: &str) -> (&str, &str) {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    match &name[stem.len()..] {
        version if version.starts_with(|c: char| c.is_ascii_digit()) => {
            (stem.strip_suffix('-').unwrap_or(stem), version)
        }
        _ => (name, ""),
    }
}

impl Program {
    pub(super) fn named(path: &str) -> Option<Program> {
        let name = file_name(path);
        let (name, _) = split_version(name.strip_suffix(".exe").unwrap_or(name));
        let after_triple = name.rsplit('-').next().unwrap_or(name);
        Some(match (name, after_triple) {
            _ if path.starts_with('-') || path[name_length(path)..].starts_with('=') => {
                return None;
            }
            ("clang-cl" | "clang-cpp", _) | (_, "clang" | "clang++") => {
                Program::Compiler(Compiler::Clang)
            }
            ("amdclang" | "amdclang++", _) => Program::Compiler(Compiler::AmdClang),
            ("hipcc" | "hipcc.bin" | "hipcc.pl" | "hipcc.bat", _) => {
                Program::Compiler(Compiler::Hipcc)
            }
            ("nvcc" | "nvcc_wrapper", _) => Program::Compiler(Compiler::Nvcc),
            ("nvlink", _) => Program::Tool(Tool::DeviceLinker),
            (_, "ar") => Program::Tool(Tool::Archiver),
            (_, "ld" | "ld.lld" | "ld.gold" | "ld.bfd") => Program::Tool(Tool::Linker),
            (
                _,
                "gcc" | "g++" | "cc" | "c++" | "CC" | "gfortran" | "flang" | "icx" | "icpx" | "nvc"
                | "nvc++" | "cl",
            )
            | ("crosstool_wrapper_driver_is_not_gcc" | "cc_wrapper.sh" | "mpif" | "mpifort", _) => {
                Program::Tool(Tool::OtherCompiler)
            }
            ("sh" | "bash" | "zsh" | "dash", _) => Program::Shell,
            _ if is_mpi_wrapper(name) => Program::Compiler(Compiler::Mpi),
            _ if LAUNCHERS.contains(&name) => Program::Launcher,
            _ => return None,
        })
    }

    /// Also knows a name such as `c++` that leads to clang on this machine.
    pub(super) fn on(machine: &Machine, path: &str) -> Option<Program> {
        const CLANG: Option<Program> = Some(Program::Compiler(Compiler::Clang));
        match Program::named(path) {
            None | Some(Program::Tool(Tool::OtherCompiler))
                if machine
                    .find_program(path)
                    .is_some_and(|real| Program::named(&real) == CLANG) =>
            {
                CLANG
            }
            named => named,
        }
    }
}

/// Debian's are called `mpicxx.openmpi` and the like.
fn is_mpi_wrapper(name: &str) -> bool {
    let name = name.strip_suffix(".openmpi").or(name.strip_suffix(".mpich")).unwrap_or(name);
    matches!(
        name,
        "mpicc"
            | "mpicxx"
            | "mpic++"
            | "mpiCC"
            | "mpiclang"
            | "mpiclang++"
            | "mpiamdclang"
            | "mpiamdclang++"
    )
}
