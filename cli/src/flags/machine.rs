//! What the job runs on.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use nrbm::base::Backend;
use nrbm::core::Kernel;
use nrbm::{Error, Result, Runtime};

#[derive(clap::Args)]
#[command(next_help_heading = "Machine")]
pub struct MachineFlags {
    /// Threads; the result is the same for any number [default: the cores allowed]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Instruction set; the result is the same for each [default: the fastest here]
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(["auto"].iter().chain(Kernel::NAMES).copied()))]
    kernel: Option<String>,
    /// Back end of the dense product [default: builtin]
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(Backend::ALL.iter().map(|backend| backend.name())).try_map(|name| name.parse::<Backend>()))]
    pub gemm: Option<Backend>,
}

impl MachineFlags {
    pub fn runtime(&self) -> Result<Runtime> {
        let kernel = match self.kernel.as_deref() {
            None | Some("auto") => Kernel::detect(),
            Some(name) => Kernel::named(name).ok_or_else(|| {
                let available: Vec<&str> = Kernel::available().map(Kernel::name).collect();
                Error::usage(format!(
                    "this CPU cannot run the {name} kernel; it has {}",
                    available.join(", ")
                ))
            })?,
        };
        Runtime::new(
            kernel,
            self.gemm.unwrap_or_default(),
            self.threads.unwrap_or_else(Runtime::allowed_threads),
        )
    }
}
