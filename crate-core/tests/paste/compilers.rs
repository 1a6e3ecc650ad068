use crate::*;

#[test]
fn a_versioned_name_selects_its_release() {
    assert_eq!(only("/usr/bin/clang++-19 a.cu").release, Release::new(19));
    assert_eq!(only("x86_64-linux-gnu-clang-21 a.c").release, Release::new(21));
    assert_eq!(only("clang++ a.cu").release, None);
    assert!(
        notes(&only("clang-15 a.c").notes, NoteKind::Unknown)[0]
            .contains("the releases are 14, 17")
    );
}

#[test]
fn hipcc_is_expanded() {
    for (hipcc, clang) in [
        ("hipcc -c k.cpp", "clang++ --offload-arch=gfx90a -O3 -c -x hip k.cpp"),
        (
            "hipcc -O1 -c -x hip k.cpp --amdgpu-target=gfx908,gfx942",
            "clang++ --offload-arch=gfx908 --offload-arch=gfx942 -O1 -c -x hip k.cpp",
        ),
        ("hipcc k.o -o app", "clang++ --driver-mode=g++ -O3 --hip-link k.o -o app"),
        (
            "hipcc -fgpu-rdc k.o",
            "clang++ --driver-mode=g++ -O3 --hip-link --offload-arch=gfx90a -fgpu-rdc k.o",
        ),
        (
            "HCC_AMDGPU_TARGET=gfx1100 HIPCC_COMPILE_FLAGS_APPEND=-g hipcc --genco k.cu",
            "clang++ --offload-arch=gfx1100 -O3 --cuda-device-only -x hip k.cu -g",
        ),
        ("hipcc -c m.c", "clang++ -O3 -c -x c m.c"),
        ("hipcc -M m.c", "clang++ -O3 -M -x c m.c"),
        (
            "HCC_AMDGPU_TARGET= hipcc -M k.hip",
            "clang++ --offload-arch=gfx90a --cuda-host-only -O3 -M -x hip k.hip",
        ),
        (
            "HCC_AMDGPU_TARGET=gfx000,gfx908 hipcc -c k.hip",
            "clang++ --offload-arch=gfx908 -O3 -c -x hip k.hip",
        ),
    ] {
        assert_eq!(lines(hipcc), [clang]);
        assert_eq!(notes(&only(hipcc).notes, NoteKind::Approximate).len(), 1);
    }
}

#[test]
fn hipccs_own_expansion_replaces_ours() {
    let log = "cd /a && hipcc -c a.hip\ncd /b && hipcc -c b.hip\nhipcc-args: -c a.hip\n\
        hipcc-cmd: \"/r/clang++\" -DA -c -x hip a.hip\nhipcc-cmd: /r/clang++ -DB -c -x hip b.hip\n";
    assert_eq!(lines(log), ["/r/clang++ -DA -c -x hip a.hip", "/r/clang++ -DB -c -x hip b.hip"]);
    let first = &commands(log)[0];
    assert_eq!((first.cwd.as_deref(), first.is_translated()), (Some("/a"), false));
}

#[test]
fn wrappers_are_planned_as_upstream_clang_and_say_so() {
    for (wrapper, clang) in [
        ("/opt/rocm/bin/amdclang++ -c k.hip", "clang++ -c k.hip"),
        ("amdclang -c a.c", "clang -c a.c"),
        ("mpicc -c a.c", "clang -c a.c"),
        ("mpicxx -cxx=clang++-19 -c a.cpp", "clang++-19 -c a.cpp"),
        ("OMPI_CXX=/x/clang++ mpic++ -c a.cpp", "/x/clang++ -c a.cpp"),
    ] {
        assert_eq!(lines(wrapper), [clang]);
        assert!(notes(&only(wrapper).notes, NoteKind::Approximate)[0].contains("upstream clang"));
    }
}

#[test]
fn nvcc_is_translated() {
    for (nvcc, clang) in [
        (
            "nvcc -O3 -arch=sm_86 -c k.cu",
            "clang++ --offload-arch=sm_86 --cuda-include-ptx=sm_86 -O3 -c k.cu",
        ),
        (
            "nvcc -c -x cu k.cpp -gencode arch=compute_70,code=sm_70 '--generate-code=arch=compute_90,code=[compute_90,sm_90]'",
            "clang++ --offload-arch=sm_70 --offload-arch=sm_90 --no-cuda-include-ptx=all --cuda-include-ptx=sm_90 \
             -c -x cuda k.cpp -O3",
        ),
        (
            "nvcc -G -c k.cu -Xcompiler -fPIC,-Wall -Xptxas=-v --std c++17 -DA=1 -I inc",
            "clang++ -g --cuda-noopt-device-debug -c k.cu -fPIC -Wall -Xcuda-ptxas -v -std=c++17 -DA=1 -Iinc",
        ),
        ("nvcc -O3 -dc -arch sm_80 k.cu", "clang++ --offload-arch=sm_80 -O3 -fgpu-rdc -c k.cu"),
        ("nvcc k.o --cudart shared -o app", "clang++ k.o -o app -L/usr/local/cuda/lib64 -lcudart"),
    ] {
        assert_eq!(lines(nvcc), [clang]);
    }
    let command =
        only("nvcc -c k.cu -Xcudafe --display_error_number --novel --expt-relaxed-constexpr");
    let said = notes(&command.notes, NoteKind::Approximate);
    assert!(command.is_translated() && said[0].contains("translation"));
    assert_eq!(
        said[1..],
        [
            "clang has no equivalent of -Xcudafe --display_error_number, --novel",
            "clang does not need --expt-relaxed-constexpr"
        ]
    );
}

#[test]
fn words_are_taken_as_they_are() {
    let command =
        Command::from_words(&["ccache", "clang++", "$x", "*.cu", "–c"], &workstation()).unwrap();
    assert_eq!(command.words, ["clang++", "$x", "*.cu", "–c"]);
    assert!(
        Command::from_words(&["g++", "a.cpp"], &workstation())
            .unwrap_err()
            .message
            .ends_with("starts with 'g++'")
    );
}
