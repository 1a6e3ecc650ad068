changes! {
    "GPU toolchains and tools";
    AmdGenericProcessorNames: [23..] "The AMD processor names generic and generic-hsa stand for gfx600 and gfx700.";
}
