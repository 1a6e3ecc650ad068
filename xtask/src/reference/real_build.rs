//! `cargo xtask real-build`: runs the jobs of plans one by one in place of clang's driver, and looks
//! for the requested arches in the results.

use super::workshop::{MACHINE_FILE, Workshop};
use crate::shell;
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs;

const CUDA_SOURCE: &str = "\
__global__ void scale(float *x) { x[threadIdx.x] = sqrtf(x[threadIdx.x]); }
int main() { scale<<<1, 32>>>(nullptr); }
";

/// No HIP runtime is packaged, so the source declares what it needs of one.
pub const HIP_SOURCE: &str = r#"
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, struct Stream *);
extern "C" __attribute__((device)) float __ocml_sqrt_f32(float);
__attribute__((global)) void scale(float *x) { *x = __ocml_sqrt_f32(*x); }
"#;

const CUDA_LIBRARIES: &str = "-Lcuda/lib64 -lcudart_static -ldl -lrt -pthread";

pub fn run() -> Result<()> {
    let workshop = Workshop::new("real-build", "dev")?;
    fs::write(workshop.folder.join("scale.cu"), CUDA_SOURCE)?;
    fs::write(workshop.folder.join("scale.hip"), HIP_SOURCE)?;
    for driver in ["--no-offload-new-driver", "--offload-new-driver"] {
        let cuda = format!("{driver} scale.cu {CUDA_LIBRARIES}");
        build(&workshop, &cuda, ["sm_80", "sm_90"])?;
        build(&workshop, &format!("{driver} -nogpuinc -c scale.hip"), ["gfx1100", "gfx90a"])?;
    }
    Ok(())
}

fn build(workshop: &Workshop, arguments: &str, arches: [&str; 2]) -> Result<()> {
    let result = workshop.folder.join("result");
    let arguments = format!("-O2 --offload-arch={} -o result {arguments}", arches.join(","));
    println!("clang++ {arguments}");
    let mut offplan = workshop.command(&workshop.offplan);
    offplan.args(["--machine", MACHINE_FILE, "--format", "json", "--"]).arg(&workshop.clang);
    offplan.args(["--no-default-config", "--target=x86_64-unknown-linux-gnu"]);
    let plan: Value = serde_json::from_str(&shell::read(offplan.args(arguments.split(' ')))?)?;
    ensure!(list(&plan["unmodelled"]).is_empty(), "not modelled: {}", plan["unmodelled"]);
    ensure!(plan["exit_status"] == 0, "clang would refuse: {}", plan["diagnostics"]);
    for job in list(&plan["jobs"]) {
        let words = list(&job["args"]).iter().flat_map(|group| list(&group["words"]));
        let program = job["program"].as_str().context("a job has no program")?;
        shell::run(workshop.command(program).args(words.filter_map(Value::as_str)))?;
        println!("  ran {}", job["tool"]);
    }
    let found = gpu_code(&fs::read(&result)?);
    println!("  the result holds code for {found:?}");
    ensure!(found.iter().eq(arches), "it should hold code for {arches:?}");
    Ok(fs::remove_file(result)?)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The arch of each GPU ELF file inside `bytes`, read from its header.
fn gpu_code(bytes: &[u8]) -> BTreeSet<String> {
    const NVIDIA: [u8; 2] = 190u16.to_le_bytes();
    const AMD: [u8; 2] = 224u16.to_le_bytes();
    let arch = |header: &[u8]| match ([header[18], header[19]], header[48]) {
        (NVIDIA, number) => Some(format!("sm_{number}")),
        (AMD, 0x3f) => Some("gfx90a".into()),
        (AMD, 0x41) => Some("gfx1100".into()),
        (AMD, other) => Some(format!("AMD processor {other:#x}")),
        _ => None,
    };
    bytes.windows(64).filter(|header| header.starts_with(b"\x7fELF\x02")).filter_map(arch).collect()
}
