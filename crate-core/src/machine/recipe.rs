//! Builds a machine from a few choices: a distribution, an LLVM and the SDKs.

use super::tree::{Tree, check_path};
use super::{Entry, Machine, MachineError};
use crate::Release;
use crate::prelude::*;
use alloc::sync::Arc;

const PROJECT: &str = "/home/user/project";
const SAMPLE_INPUTS: &str =
    "a.cu b.cu a.hip b.hip a.c b.c a.cpp b.cpp a.o b.o a.bc b.bc a.ll a.s a.cubin";
const LLVM_TOOLS: &str = "clang lld opt llc llvm-ar llvm-link llvm-mc llvm-objcopy llvm-spirv llvm-offload-binary \
    clang-linker-wrapper clang-nvlink-wrapper clang-offload-bundler clang-offload-packager clang-offload-wrapper \
    amdgpu-arch nvptx-arch offload-arch";
const AMD_ISAS: &str = "700 701 702 801 802 803 810 900 902 904 906 908 909 90a 90c 940 941 942 950 1010 1011 1012 \
    1030 1031 1032 1100 1101 1102 1103 1150 1151 1200 1201 9-generic 10-3-generic 11-generic";
const START_FILES: &str = "crt1.o Scrt1.o crti.o crtn.o";
const GCC_START_FILES: &str = "crtbegin.o crtbeginS.o crtbeginT.o crtend.o crtendS.o";

/// The choices that make a machine. The default is Ubuntu with LLVM in `/opt/llvm` and no SDK.
///
/// ```
/// use offplan_core::machine::{Recipe, Sdk};
///
/// let mut recipe = Recipe::default();
/// recipe.cuda = Some(Sdk::new("12.4", None));
/// let machine = recipe.build(Default::default()).unwrap();
/// assert!(machine.entry("/usr/local/cuda/bin/ptxas").is_some());
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recipe {
    pub distribution: Distribution,
    /// The host processor, as a triple spells it: `x86_64` or `aarch64`.
    pub arch: String,
    /// The directory whose `bin` holds clang. `{release}` in it stands for the release.
    pub llvm_prefix: String,
    pub cuda: Option<Sdk>,
    pub rocm: Option<Sdk>,
    pub gpus: Vec<String>,
    /// Environment variables. `PATH` is LLVM's `bin` and `/usr/bin` unless it is here.
    pub vars: Vec<(String, String)>,
}

/// A CUDA or ROCm installation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sdk {
    /// Such as `12.8` or `6.4.3`.
    pub version: String,
    /// Without one, it lies in its vendor's usual versioned directory, with the usual link to it.
    pub prefix: Option<String>,
}

/// Decides where GCC and the C library lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Distribution {
    Ubuntu,
    Debian,
    Fedora,
    Rocky,
    Arch,
}

impl Distribution {
    pub fn all() -> impl Iterator<Item = Distribution> {
        [
            Distribution::Ubuntu,
            Distribution::Debian,
            Distribution::Fedora,
            Distribution::Rocky,
            Distribution::Arch,
        ]
        .into_iter()
    }

    /// Such as `Ubuntu 24.04`.
    pub fn name(self) -> &'static str {
        match self {
            Distribution::Ubuntu => "Ubuntu 24.04",
            Distribution::Debian => "Debian 12",
            Distribution::Fedora => "Fedora 41",
            Distribution::Rocky => "Rocky Linux 9",
            Distribution::Arch => "Arch Linux",
        }
    }
}

impl Sdk {
    pub fn new(version: &str, prefix: Option<&str>) -> Sdk {
        Sdk { version: version.into(), prefix: prefix.map(String::from) }
    }

    fn major_and_minor(&self, name: &str) -> Result<(u32, u32), MachineError> {
        let numbers: Option<Vec<u16>> =
            self.version.parts(b'.').map(|number| number.parse().ok()).collect();
        match numbers.as_deref() {
            Some(&[major, minor, ..]) => Ok((major.into(), minor.into())),
            _ => Err(MachineError::new(
                name,
                format!("'{}' is not a version such as 6.4", self.version),
            )),
        }
    }
}

impl Default for Recipe {
    fn default() -> Recipe {
        Recipe {
            distribution: Distribution::Ubuntu,
            arch: "x86_64".into(),
            llvm_prefix: "/opt/llvm".into(),
            cuda: None,
            rocm: None,
            gpus: Vec::new(),
            vars: Vec::new(),
        }
    }
}

impl Recipe {
    /// The machine, with this release of LLVM installed. It takes named inputs to exist.
    pub fn build(&self, release: Release) -> Result<Machine, MachineError> {
        let mut machine = Machine::new(&format!("{}-unknown-linux-gnu", self.arch));
        let mut disk = Installer(Arc::make_mut(&mut machine.tree));
        disk.base()?;
        match self.distribution {
            Distribution::Ubuntu => disk.ubuntu(&self.arch)?,
            Distribution::Debian => disk.debian(&self.arch)?,
            Distribution::Fedora => disk.fedora(&self.arch)?,
            Distribution::Rocky => disk.rocky(&self.arch)?,
            Distribution::Arch => disk.arch_linux(&self.arch)?,
        }
        let prefix =
            &self.llvm_prefix.trim_end_matches('/').replace("{release}", &release.to_string());
        disk.llvm(prefix, &machine.target, release)?;
        self.cuda.iter().try_for_each(|sdk| disk.cuda(sdk))?;
        self.rocm.iter().try_for_each(|sdk| disk.rocm(sdk))?;
        machine.cwd = PROJECT.into();
        machine.assumes_inputs = true;
        machine.gpus = self.gpus.clone();
        machine.set_var("PATH", &format!("{prefix}/bin:/usr/bin"));
        self.vars.iter().for_each(|(name, value)| machine.set_var(name, value));
        Ok(machine)
    }
}

impl Machine {
    /// Adds a clang at `program`. In a `bin` that has no clang yet, the rest of an LLVM comes with it.
    pub(crate) fn install_clang(
        &mut self,
        program: &str,
        release: Release,
    ) -> Result<(), MachineError> {
        let program = self.absolute(program);
        let (folder, name) = crate::path::split_last(&program).unwrap_or_default();
        let clang = format!("{folder}/clang");
        if let (None, Some(prefix)) = (self.lookup(&clang), folder.strip_suffix("/bin")) {
            Installer(Arc::make_mut(&mut self.tree)).llvm(prefix, &self.target, release)?;
        }
        let is_beside = name != "clang" && self.find_program(&clang).is_some();
        self.insert(
            &program,
            if is_beside { Entry::Link("clang".into()) } else { Entry::program() },
        )
    }
}

type Installed = Result<(), MachineError>;

struct Installer<'a>(&'a mut Tree);

impl Installer<'_> {
    fn add(&mut self, path: &str, entry: Entry) -> Installed {
        self.0.insert(path, entry).map_err(|cause| MachineError::new(path, cause))
    }

    /// Adds a copy of `entry` for each of the spaced `names`, which replace the `*` that `pattern` ends with or holds.
    fn add_each(&mut self, pattern: &str, names: &str, entry: &Entry) -> Installed {
        let (directory, file) = crate::path::split_last(pattern).unwrap_or_default();
        let (before, after) = file.split_once('*').unwrap_or_default();
        let made = check_path(directory).and_then(|()| self.0.make_directories(directory));
        let id = made.map_err(|cause| MachineError::new(directory, cause))?;
        for name in names.parts(b' ') {
            self.0.put(id, [before, name, after].concat().into(), entry.clone());
        }
        Ok(())
    }

    fn files(&mut self, pattern: &str, names: &str) -> Installed {
        self.add_each(pattern, names, &Entry::text(""))
    }

    fn programs(&mut self, directory: &str, names: &str) -> Installed {
        self.add_each(&format!("{directory}/*"), names, &Entry::program())
    }

    fn directories(&mut self, parent: &str, names: &str) -> Installed {
        names
            .parts(b' ')
            .try_for_each(|name| self.add(&[parent, "/", name].concat(), Entry::Directory))
    }

    fn link(&mut self, path: &str, target: &str) -> Installed {
        self.add(path, Entry::Link(target.into()))
    }

    fn base(&mut self) -> Installed {
        self.directories("", "tmp usr/lib usr/lib64")?;
        self.files("/dev/*", "null")?;
        self.link("/lib", "usr/lib")?;
        self.link("/lib64", "usr/lib64")?;
        self.programs("/usr/bin", "ld as ar objcopy")?;
        self.files(&format!("{PROJECT}/*"), SAMPLE_INPUTS)?;
        self.add(&format!("{PROJECT}/libk.a"), Entry::text("!<arch>\n"))
    }

    fn ubuntu(&mut self, arch: &str) -> Installed {
        self.add("/etc/os-release", Entry::text("ID=ubuntu\nVERSION_CODENAME=noble\n"))?;
        self.add("/etc/lsb-release", Entry::text("DISTRIB_ID=Ubuntu\nDISTRIB_CODENAME=noble\n"))?;
        self.multiarch_gcc(arch, 13)
    }

    fn debian(&mut self, arch: &str) -> Installed {
        self.add("/etc/os-release", Entry::text("ID=debian\nVERSION_CODENAME=bookworm\n"))?;
        self.add("/etc/debian_version", Entry::text("12.9\n"))?;
        self.multiarch_gcc(arch, 12)
    }

    fn multiarch_gcc(&mut self, arch: &str, gcc: u8) -> Installed {
        self.link("/bin", "usr/bin")?;
        let multiarch = format!("{arch}-linux-gnu");
        self.directories(
            "/usr",
            &format!("local/include include/{multiarch}/c++/{gcc} include/c++/{gcc}/backward"),
        )?;
        self.files(&format!("/usr/lib/{multiarch}/*"), &format!("{START_FILES} rcrt1.o"))?;
        self.files(
            &format!("/usr/lib/gcc/{multiarch}/{gcc}/*"),
            &format!("{GCC_START_FILES} crtfastmath.o"),
        )
    }

    fn fedora(&mut self, arch: &str) -> Installed {
        self.add("/etc/os-release", Entry::text("ID=fedora\nVERSION_ID=41\n"))?;
        self.add("/etc/redhat-release", Entry::text("Fedora release 41 (Forty One)\n"))?;
        self.gcc(&format!("{arch}-redhat-linux"), "14", "/usr/lib64")
    }

    fn rocky(&mut self, arch: &str) -> Installed {
        self.add("/etc/os-release", Entry::text("ID=\"rocky\"\nVERSION_ID=\"9.4\"\n"))?;
        self.add("/etc/redhat-release", Entry::text("Rocky Linux release 9.4 (Blue Onyx)\n"))?;
        self.gcc(&format!("{arch}-redhat-linux"), "11", "/usr/lib64")
    }

    fn arch_linux(&mut self, arch: &str) -> Installed {
        self.add("/etc/os-release", Entry::text("ID=arch\n"))?;
        self.add("/etc/arch-release", Entry::text(""))?;
        let usr =
            self.0.make_directories("/usr").map_err(|cause| MachineError::new("/usr", cause))?;
        self.0.put(usr, "lib64".into(), Entry::Link("lib".into()));
        self.gcc(&format!("{arch}-pc-linux-gnu"), "14.2.1", "/usr/lib")
    }

    fn gcc(&mut self, triple: &str, version: &str, libraries: &str) -> Installed {
        self.directories(&format!("/usr/include/c++/{version}"), &format!("backward {triple}"))?;
        self.files(&format!("{libraries}/*"), START_FILES)?;
        self.files(&format!("/usr/lib/gcc/{triple}/{version}/*"), GCC_START_FILES)
    }

    fn llvm(&mut self, prefix: &str, target: &str, release: Release) -> Installed {
        self.programs(&format!("{prefix}/bin"), LLVM_TOOLS)?;
        self.link(&format!("{prefix}/bin/clang++"), "clang")?;
        self.link(&format!("{prefix}/bin/ld.lld"), "lld")?;
        // How LLVM installs itself is no rule of the driver, so these two are facts and not changes.
        let resource =
            if release.is_within(14, 14) { release.version().into() } else { release.to_string() };
        let runtimes = if release.is_within(14, 18) {
            format!("{prefix}/lib")
        } else {
            format!("{prefix}/lib/{target}")
        };
        self.directories(
            &format!("{prefix}/lib/clang/{resource}/include"),
            "cuda_wrappers openmp_wrappers",
        )?;
        self.files(
            &format!("{runtimes}/libomp*"),
            ".so target.so target.devicertl.a target-nvptx.bc target-amdgpu.bc",
        )?;
        self.files(&format!("{runtimes}/libomptarget-nvptx-sm_*.bc"), "35 52 60 70 75 80 86 90")?;
        self.files(&format!("{runtimes}/libomptarget-new-nvptx-sm_*.bc"), "35 52 60 70 75 80 86")?;
        self.files(&format!("{runtimes}/libomptarget-amdgpu-gfx*.bc"), AMD_ISAS)
    }

    /// The SDK's directory. One in the usual place gets the usual link.
    fn sdk_root(&mut self, sdk: &Sdk, parent: &str, name: &str) -> Result<String, MachineError> {
        if let Some(prefix) = &sdk.prefix {
            return Ok(prefix.trim_end_matches('/').into());
        }
        let versioned = format!("{name}-{}", sdk.version);
        self.link(&format!("{parent}/{name}"), &versioned)?;
        Ok(format!("{parent}/{versioned}"))
    }

    fn cuda(&mut self, sdk: &Sdk) -> Installed {
        let (major, minor) = sdk.major_and_minor("CUDA")?;
        let root = self.sdk_root(sdk, "/usr/local", "cuda")?;
        let header = format!("#define CUDA_VERSION {}\n", major * 1000 + minor * 10);
        self.add(&format!("{root}/include/cuda.h"), Entry::text(header))?;
        self.files(&format!("{root}/lib64/*"), "libcudart.so")?;
        self.files(&format!("{root}/nvvm/libdevice/*"), "libdevice.10.bc")?;
        self.programs(&format!("{root}/bin"), "ptxas fatbinary nvlink")
    }

    fn rocm(&mut self, sdk: &Sdk) -> Installed {
        let (major, minor) = sdk.major_and_minor("ROCm")?;
        let root = self.sdk_root(sdk, "/opt", "rocm")?;
        let stamp = format!(
            "HIP_VERSION_MAJOR={major}\nHIP_VERSION_MINOR={minor}\nHIP_VERSION_PATCH=43484\n"
        );
        self.add(&format!("{root}/bin/.hipVersion"), Entry::text(&stamp))?;
        self.add(&format!("{root}/share/hip/version"), Entry::text(stamp))?;
        self.files(&format!("{root}/include/hip/*"), "hip_runtime.h")?;
        self.files(&format!("{root}/lib/*"), "libamdhip64.so")?;
        let bitcode = format!("{root}/amdgcn/bitcode");
        let switches = "daz_opt unsafe_math finite_only correctly_rounded_sqrt wavefrontsize64";
        self.files(&format!("{bitcode}/*.bc"), "hip ocml ockl opencl asanrtl")?;
        self.files(&format!("{bitcode}/oclc_*_on.bc"), switches)?;
        self.files(&format!("{bitcode}/oclc_*_off.bc"), switches)?;
        self.files(&format!("{bitcode}/oclc_abi_version_*.bc"), "400 500 600")?;
        self.files(&format!("{bitcode}/oclc_isa_version_*.bc"), AMD_ISAS)
    }
}
