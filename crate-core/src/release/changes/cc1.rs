changes! {
    "The compiler's command line";
}
