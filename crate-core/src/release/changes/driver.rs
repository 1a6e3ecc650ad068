changes! {
    "The driver and its pipelines";
    CudaNewDriverByDefault: [20..] "CUDA uses the new offload driver unless told otherwise, so the fat binary no longer holds PTX.";
    HipHasOwnSuffixes: [17..] "Preprocessed HIP files end in .hipi instead of .cui.";
    PchSuffix: [18..] "A precompiled header is named .pch instead of .gch.";
    CyanNotes: [18..] "With colours on, notes are cyan instead of black.";
    BadArgumentErrorSpellsOption: [17..] "The error about an unsupported argument gives the option with its dashes.";
}
