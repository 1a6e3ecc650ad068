changes! {
    "GPU toolchains and tools";
}
