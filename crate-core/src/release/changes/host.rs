changes! {
    "The host toolchain";
}
