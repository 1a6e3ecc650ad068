changes! {
    Compiler;
    // Offloading
    EveryDeviceCompileKnowsItsHost: [23..] "OpenMP compiles also get the other side's triple and the host's processor, as CUDA and HIP ones do.";
    CudaArchList: [22..] "CUDA compiles define __CUDA_ARCH_LIST__.";
    NvptxOffloadLto: [17..] "-foffload-lto works for NVIDIA GPUs under the new driver and OpenMP.";
    SpirvOffloadLto: [23..] "-foffload-lto works for SPIR-V under the legacy driver too.";
    AtomicsAreTunedOnEveryTarget: [21..] "-munsafe-fp-atomics becomes -fatomic-ignore-denormal-mode, which host compiles get too.";
    SpirvTakesAmdgpuOptions: [23..] "AMD's SPIR-V target takes -mcode-object-version and -mno-amdgpu-ieee.";
    HipAlwaysEmbedsPackage: [21..21] "Under the new driver a HIP host compile embeds a package even without -fgpu-rdc.";
    DeviceImagesArePackaged: [17..] "A host compile embeds one package that describes its own images, and is told -fgpu-rdc only once.";
    HipHostAloneListsDependencies: [21..] "HIP device compiles no longer write the dependency file, which they overwrote.";
    HipDefaultsToCxx11: [14..14] "HIP compiles get -std=c++11 unless the command names a standard.";
    DeviceLibc: [17..] "GPU compiles look for a GPU C library, and -nogpuinc also drops OpenMP's wrapper headers.";
    HostSeesLibcWrappers: [18..] "OpenMP host compiles get the C library's wrapper headers too.";
    DeviceLibcHeadersComeLate: [19..] "The GPU C library's headers come after the command's own folders, and lie under the triple.";
    ToolchainFindsGpuLibc: [22..] "A direct GPU target gets its C library's headers as system headers.";
    ApproximateMathOnBothSides: [18..] "-fgpu-approx-transcendentals, which -ffast-math implies, goes to every CUDA and HIP compile.";
    UniformBlocksForEveryLanguage: [18..] "OpenCL's switch for uniform work-groups becomes -foffload-uniform-block.";
    CompilerKnowsOfNoDeviceLibraries: [17..] "The compiler is told of -nogpulib, and of HIP's choice of rounding for division.";
    OpenMpDeviceOptionRenamed: [17..] "-fopenmp-is-device becomes -fopenmp-is-target-device.";
    OffloadTargetsOption: [21..] "An OpenMP host compile gets --offload-targets= instead of -fopenmp-targets=.";
    OpenMpRuntimeChoice: [14..14] "OpenMP compiles say which of two device runtimes they use.";
    OpenMpTargetFast: [23..] "-Ofast implies OpenMP's device assumptions, and the reduction buffer sizes itself.";
    OpenAccMacroOverride: [18..21] "The value of _OPENACC can be set from the command.";
    PtxHasComments: [17..] "PTX keeps its comments.";
    AmdgpuProfiling: [21..] "Profiling and coverage options apply to AMDGPU compiles.";
    AmdgpuUnwindTables: [23..] "AMDGPU code gets unwind tables.";
    GpuTargetsDoNotThrow: [23..] "C++ for a direct GPU target has no exceptions unless asked.";
    NonConvergentFunctionsForwarded: [20..] "-fno-convergent-functions reaches the compiler.";
    AmdgpuIeeeForwarded: [17..] "-mno-amdgpu-ieee reaches the compiler.";
    OnlyConvergentFunctionsForwarded: [17..19] "-fconvergent-functions reaches the compiler, but its opposite does not.";
    PltChoiceOnlyForCpus: [20..] "GPU compiles ignore -fno-plt.";

    // Order and spelling
    OptLevelComesEarly: [21..] "The -O level follows the triples instead of the header folders.";
    SanitizersComeLate: [20..] "Sanitizer options follow -Xclang and -mllvm.";
    DebugPathsStayTogether: [18..] "The compilation folder and prefix maps stand with the other debug options, and CodeView gets the object path.";
    DataSectionsFollowFunctionSections: [23..] "-fdata-sections stands before the basic block options.";
    ValuesJoinTheirOptions: [17..] "Visibility and limits are passed as -name=value instead of as two words.";
    CompilerTakesDriverSpellings: [17..] "The compiler's switches for tail calls and for Arm's conditional blocks are renamed.";
    LayoutCompatibilityOption: [22..] "-mms-bitfields becomes -fms-layout-compatibility=.";
    WindowsUnwindOptionRenamed: [23..] "-fwinx64-eh-unwindv2= is translated to -fwinx64-eh-unwind=.";
    CfiDirectivesOption: [22..] "-fdwarf2-cfi-asm replaces the definition of __GCC_HAVE_DWARF2_CFI_ASM.";
    OverridingWarningRenamed: [18..] "-Woverriding-t-option becomes -Woverriding-option.";
    BadColourIsInvalidArgument: [17..] "A bad -fdiagnostics-color= is an invalid argument instead of an unsupported feature.";
    NoColourForwarded: [23..] "Turning colours off reaches the compiler.";
    SarifDiagnostics: [17..] "Diagnostics in SARIF come with a warning that the format is unstable.";

    // Code generation
    TuneIsAlwaysClaimed: [14..14] "-mtune= counts as used on every target.";
    ScalableVectorErrorIsWarning: [14..14] "Every backend run is told to tolerate misuse of scalable vectors.";
    CodeModelCheckedByTarget: [18..] "-mcmodel= is checked against the target, and sets x86's threshold for large data.";
    AArch64AsksForTlsDescriptors: [21..] "AArch64 compiles and LTO links ask for TLS descriptors explicitly.";
    AArch64CodeModelsChecked: [17..] "AArch64 refuses the kernel and medium code models.";
    X86RefusesTinyCodeModel: [21..] "x86-64 refuses the tiny code model.";
    AArch64BlockSections: [19..] "AArch64 accepts -fbasic-block-sections=.";
    BlockLabelsDeprecated: [20..] "-fbasic-block-sections=labels becomes -fbasic-block-address-map, with a warning.";
    AArch64SplitsFunctions: [18..] "AArch64 accepts -fsplit-machine-functions, and every target its opposite.";
    AArch64Multiversioning: [17..] "AArch64 compiles turn function multiversioning off unless compiler-rt is used.";
    AArch64StackClashProtection: [18..] "AArch64 honours -fstack-clash-protection.";
    MoreGuardRegisters: [23..] "AArch64 may keep the stack canary behind more system registers.";
    LeavesMayReuseFramePointer: [22..] "Leaf functions without a frame may use the frame pointer's register.";
    XcoffVisibilityRefusedByCompile: [14..14] "The compile step reads AIX's options for visibility and packing on every target.";
    AixOptionsRefused: [17..] "-p, -b and -K are errors on Linux.";
    HiddenAllocatorsDeprecated: [18..] "-fvisibility-global-new-delete-hidden is translated, with a warning.";
    SymbolRewriteMaps: [14..14] "-frewrite-map-file= reaches the compiler.";
    FrameSizeChecked: [17..] "-Wframe-larger-than= must be a number.";
    StackAlignmentChecked: [21..] "-mstack-alignment= must be a power of two.";
    ZeroInitialisationNeedsConsent: [14..14] "Zeroing local variables needs a second flag.";
    DriverDecidesEmulatedTls: [17..] "-fno-emulated-tls stops at the driver.";
    VectorLibraryChecked: [17..] "-fveclib= is checked against the target.";
    MoreVectorLibrariesChecked: [21..] "The libmvec and AMDLIBM vector libraries are checked against the target.";
    VectoriserSwitchBeatsLevel: [22..] "-fno-vectorize holds even if an -O level follows it.";
    PointerTypesAliasStrictly: [20..] "Alias analysis tells pointer types apart by default.";
    PointerOverflowIsSeparate: [20..] "-fno-strict-overflow means -fwrapv and -fwrapv-pointer, and the last flag wins.";
    MsvcImpliesWrapping: [23..] "Microsoft's modes imply -fwrapv and -fms-anonymous-structs.";
    KernelsTruncateBools: [23..] "Kernel code reads only the lowest bit of a bool.";
    LoopRerolling: [14..18] "-freroll-loops reaches the compiler.";
    SpeculativeDevirtualisation: [22..] "-fdevirtualize-speculatively reaches the compiler.";
    InlineSwitchWins: [17..] "-finline and -fno-inline override the finer inlining options.";
    UnitAtATimeIsRead: [14..14] "-fno-unit-at-a-time is reported as unsupported.";
    PassManagerChoice: [14..14] "The legacy pass manager can still be chosen.";
    OfastDeprecated: [19..] "-Ofast gets a warning.";
    AnyOfastIsDeprecated: [23..] "-Ofast gets a reworded warning, even if a later level overrides it.";
    OgKeepsVariablesAlive: [21..] "-Og keeps variables alive for the debugger.";

    // Floating point
    UnsafeMathContracts: [17..] "Unsafe maths also fuses operations, and turning it off restores the earlier contraction.";
    FastMathDecidesDenormals: [14..18] "Fast maths on x86 tells the compiler that denormals are flushed.";
    DenormalModeCoversFloats: [17..] "-fdenormal-fp-math= also sets the mode of floats, and may be dynamic.";
    ExcessPrecisionHonoured: [17..] "-fexcess-precision= sets the precision of 16-bit arithmetic.";
    ContractionMayHonourPragmas: [18..] "-ffp-contract=fast-honor-pragmas is accepted.";
    FastModelHonoursNans: [20..] "-ffp-model=fast keeps infinities and NaNs, and overriding any implied contraction gets a warning.";
    FiniteMathFollowsItsParts: [20..] "Finite maths and its two halves imply each other, however they are asked for.";
    VectorLibraryDropsErrno: [20..] "The ArmPL and SLEEF vector libraries imply -fno-math-errno.";
    HalfPrecisionEstimates: [17..] "-mrecip= covers half precision.";
    ComplexRanges: [18..] "The range of complex arithmetic can be chosen, and fast maths narrows it.";
    ComplexArithmeticOption: [19..] "The complex ranges are named as in -fcomplex-arithmetic=.";
    NoFastMathResetsComplexRange: [21..] "-fno-fast-math also resets the complex range.";
    ComplexRangeWarning: [22..] "Overriding the complex range has a warning of its own.";

    // Debug info and profiles
    DefaultDwarfVersionAlwaysChecked: [14..14] "-fdebug-default-version= is checked even without debug info.";
    Dwarf6: [22..] "DWARF 6 can be asked for.";
    KeyInstructionsByDefault: [22..] "Optimised C and C++ with debug info get -gkey-instructions.";
    NewerDebuggerDefaults: [19..] "LLDB gets no name index with split DWARF, and Sony's debugger gets template aliases.";
    SceWantsAddressRanges: [14..19] "Tuning for Sony's debugger adds a table of address ranges.";
    SimpleTemplateNamesOffIsSilent: [23..] "-gno-simple-template-names gets no warning on NVPTX.";
    ZstdDebugSections: [17..] "Debug sections can be compressed with zstd.";
    SplitDwarfInCompilationDir: [14..14] "The name of a .dwo file starts with the compilation folder.";
    SplitDwarfFollowsEachOutput: [23..] "With -c and -o, a .dwo file is named after its own job's output.";
    EmptyCompilationDirIsCwd: [22..] "An empty compilation folder means the current one.";
    ObjectNameIsTidied: [17..] "The object path in CodeView has no dots, and uses backslashes if relative.";
    DriverReadsProfile: [22..] "The driver opens the profile of -fprofile-use to learn its kind.";
    SamplesAreRepaired: [21..] "Sampled profiles are completed by inference, and cold-function coverage has its own mode.";
    CoverageFilesImplyCoverage: [17..] "Naming gcov's files turns gcov on, also when the command links.";
    CoverageFilesJoin: [18..] "gcov's file names are joined to their options.";
    CoverageClaimsStopFlags: [14..19] "-c and -S count as used by any compile that could have coverage.";
    ThreadSanitizerNeedsAtomicCounters: [14..17] "ThreadSanitizer makes profile counters atomic.";
    PatchableEntrySection: [21..] "-fpatchable-function-entry= may name a section.";
    OrderFileDeprecated: [20..20] "-forder-file-instrumentation gets a warning.";

    // Languages, headers and modules
    AnalyzerNamesItsStore: [14..14] "The analyzer is told its memory model.";
    ObjcMigrator: [14..20] "The Objective-C migrator's options reach the compiler.";
    CheckNewHonoured: [17..] "-fcheck-new reaches the compiler.";
    PreprocessedOpenClKeepsDefaults: [21..] "Preprocessed OpenCL is compiled with the same defaults as its source.";
    ClangIrForwarded: [20..] "-fclangir reaches the compiler.";
    MsVolatileForwarded: [18..] "-fms-volatile reaches the compiler.";
    NewerCxxDefaults: [19..] "Sized deallocation and relaxed matching of template templates are on by default.";
    AsyncExceptionsEverywhere: [14..18] "-fasync-exceptions is honoured outside Windows too.";
    DelayedParsingDeprecated: [18..] "-fdelayed-template-parsing gets a warning from C++20 on.";
    SourceDateEpoch: [17..] "SOURCE_DATE_EPOCH sets __DATE__ and __TIME__.";
    BuiltinIncludeSwitchIsKept: [17..] "-ibuiltininc stops at the driver.";
    NamedCxxFoldersSurviveNostdinc: [17..] "-stdlib++-isystem still applies under -nostdinc.";
    GccHeadersAreChecked: [18..] "A .gch file beside a forced header is used only if clang made it.";
    LaterStandardsHaveModules: [17..] "Every standard from C++20 on, GNU dialects too, turns modules on, and only for C++.";
    Cxx23PreviewHasModules: [22..] "-std=c++23preview turns modules on.";
    Cxx29HasModules: [23..] "-std=c++2d turns modules on.";
    ModuleOptionsNeedModules: [17..] "Options for validating modules apply only with -fmodules, and CLANG_MODULE_CACHE_PATH is read.";
    GlobalFragmentIsTrusted: [18..] "Every compile gets -fskip-odr-check-in-gmf.";
    CompiledModulesAreCxx: [19..] "A compile that reads a .pcm file gets the options of C++.";
    ModuleOutputOnlyForModules: [19..] "-fmodule-output is unused unless the input is a module.";
    OverwrittenInterfaceWarning: [21..] "--precompile warns when it would overwrite a reduced module interface.";
    ModuleDependenciesHaveScope: [23..] "-module-file-deps says which modules to list.";

    // The integrated assembler
    UnoptimisedCodeRelaxesAll: [14..18] "Unoptimised compiles get -mrelax-all.";
    CompilerRelaxesByDefault: [17..] "Relaxable relocations are the compiler's default, so --mrelax-relocations is not passed.";
    NonIncrementalForwarded: [23..] "-mno-incremental-linker-compatible reaches the compiler.";
    AssemblerSecureLog: [17..] "The driver passes AS_SECURE_LOG_FILE on.";
    AssemblerOptionsByTarget: [20..] "-Wa,-mrelax-relocations= is for x86 alone, and AArch64 gains -Wa,-mmapsyms=.";
    CompactRelocations: [19..] "The assembler takes --crel, --defsym and -msse2avx.";
    SFrames: [22..] "The assembler takes --gsframe.";
    SectionSymbolChoice: [23..] "The assembler takes --reloc-section-sym=.";
    OpenMpTargetsAsTyped: [14..14] "The host compile gets the OpenMP targets as they were typed, without completing their triples.";
}
