//! The offplan playground, the `<offload-plan>` element and the JavaScript API.
