changes! {
    "The driver and its pipelines";
    CudaNewDriverByDefault: [20..] "CUDA uses the new offload driver unless told otherwise, so the fat binary no longer holds PTX.";
}
