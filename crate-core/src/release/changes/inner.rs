changes! {
    Inner;
    FirstWrappers: [14..14] "The nvlink wrapper only unpacks archives, and the linker wrapper is an experiment for OpenMP.";
    WrapperRunsLto: [17..19] "The linker wrapper runs LTO on device bitcode itself, where later releases leave it to the device linker.";
    WrapperSetsUpDeviceLink: [17..20] "The linker wrapper chooses the device link's optimisation level, -O2 by default, and its other settings; later the driver forwards the user's own flags.";
    WrapperChecksNvptxSymbols: [17..18] "The device link for NVIDIA is asked to reject undefined symbols, as that for AMD always is.";
    WrapperSharesCompatibleImages: [18..] "An image for a less specific target, such as gfx90a, also joins the link of a more specific one, such as gfx90a:xnack+.";
    WrapperObjectNamesItsModel: [18..] "The object that registers device code has the offloading model in its name, so that several models can meet in one link.";
    WrapperBundlesAsHipV4: [17..18] "The linker wrapper names the entries of a HIP fat binary hipv4 rather than hip.";
    WrapperLinksRelocatably: [19..] "With -r the linker wrapper finishes the device link, and hides the result from later links.";
    WrapperBundleHostHasEnvironment: [20..] "The empty host entry of the linker wrapper's HIP fat binary has a triple of four parts.";
    WrapperRespellsTargetIds: [21..21] "The files that the linker wrapper extracts have dashes for the colons of a target ID.";
    WrapperUsesImage3: [22..] "The linker wrapper gives fatbinary its images with --image3, the only form that CUDA 13 takes.";
    WrapperLinksSpecificTargetsFirst: [23..] "An image gets no device link of its own if it can join the link of a more specific target ID.";
    WrapperBundlesForTheRealHost: [23..] "The host entry of the linker wrapper's HIP fat binary names the real host, no longer always x86-64.";
    WrapperSavesBesideOutput: [23..] "Under -save-temps the linker wrapper keeps its files beside the output rather than in the working directory.";
    WrapperShowsItsOwnSteps: [23..] "Under -v with -save-temps the linker wrapper starts tools for the steps that it otherwise does itself.";
    DeviceLinkerOptionsSplitAtCommas: [17..17] "An -Xoffload-linker option reaches the device link behind -Wl, so it is split at its commas.";
    DeviceLinkerOptionsMayHoldEquals: [20..] "An -Xoffload-linker option with an equals sign reaches the device link, instead of being mistaken for one with a triple.";
    DeviceLinkGetsLlvmOptions: [18..] "The device link gets the command's -mllvm options.";
    DeviceLinkSkipsConfigFiles: [19..] "The clang that links device code reads no default config file.";
    DeviceLinkIsAlwaysLto: [20..20] "Every device link runs with -flto.";
    AmdDeviceLinkIsLto: [21..22] "The linker wrapper adds -flto to the device link for AMD GPUs alone.";
    DeviceLinkHasDumpDirectory: [22..] "The device link names its side files after the program and the arch.";
    HostImageGetsArchives: [18..] "Code that is offloaded to the host is linked with the archives and shared libraries that the command names, and not only with its -l options.";
    OneSectionOfOffloadEntries: [21..] "All offloading models list their kernels and variables in one section.";
    NvlinkWrapperKnowsLinkerOptions: [20..] "The nvlink wrapper understands -r, -u and -plugin, which it used to pass to nvlink without their values.";
    NvlinkWrapperKeepsDebugInfo: [22..] "After LTO with -g, ptxas is asked for debug information too.";
}
