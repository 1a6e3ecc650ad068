changes! {
    "Inside the linker wrapper";
}
