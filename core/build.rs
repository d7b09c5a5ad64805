//! Tells the portable kernel when the target has a fused multiply-add instruction.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(cortex_m_fma)");
    // Every Cortex-M floating-point unit has VFMA, but stable Rust exposes no `cfg` for it.
    let target = std::env::var("TARGET").unwrap_or_default();
    if (target.starts_with("thumbv7em") || target.starts_with("thumbv8m"))
        && target.ends_with("eabihf")
    {
        println!("cargo::rustc-cfg=cortex_m_fma");
    }
}
