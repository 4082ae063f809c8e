//! Learns about a build by running its tools on the support classes alone.

use anyhow::Result;
use drover_common::engine::Stop;
use drover_common::process::Finished;

use super::machine::{SHORT_LIMIT, Tool};
use super::passes::Passes;
use super::recipe::OURS;
use super::support::HARNESS_CLASS;
use super::{Art, flags, report};

impl Art {
    fn probe(&self, tool: Tool, options: &[String]) -> Result<Finished> {
        let support = self.support_path(true);
        let input = match tool {
            Tool::Vm => vec!["-cp".to_owned(), support, HARNESS_CLASS.to_owned()],
            Tool::Dex2oat => vec![
                format!("--dex-file={support}"),
                format!("--oat-file={}/probe.odex", self.machine.run_folder()),
            ],
        };
        self.machine.run(
            &self.machine.command(tool, &[options, &input].concat()),
            SHORT_LIMIT,
            &Stop::default(),
        )
    }

    /// Why the tool does not start with these options, if it does not.
    pub(super) fn objection(&self, tool: Tool, options: &[String]) -> Result<Option<String>> {
        if let Some(known) = self.objections.borrow().get(options) {
            return Ok(known.clone());
        }
        let finished = self.probe(tool, options)?;
        // After some bad options the VM exits with 0, so it has to show that it ran the harness.
        let works = finished.succeeded() && (tool == Tool::Dex2oat || finished.stdout.contains("ready\n"));
        let objection = (!works).then(|| report::complaint(&finished));
        self.objections.borrow_mut().insert(options.to_vec(), objection.clone());
        Ok(objection)
    }

    /// Those that this build accepts and that leave the user's alone. A machine that does not answer accepts none.
    pub(super) fn usable(&self, mut drawn: Vec<String>, users: &[String]) -> Vec<String> {
        drawn.retain(|flag| {
            let tool = if flag.starts_with("--") { Tool::Dex2oat } else { Tool::Vm };
            !users.iter().any(|own| flags::clash(own, flag))
                && (flag.starts_with(OURS)
                    || matches!(self.objection(tool, std::slice::from_ref(flag)), Ok(None)))
        });
        drawn
    }

    /// Those that dex2oat runs on a method that inlines another.
    pub(super) fn passes(&self) -> &Passes {
        let dump = || -> Result<String> {
            let file = format!("{}/graphs", self.machine.run_folder());
            let dump_to = format!("--dump-cfg={file}");
            let options = [
                "-j1",
                "--compiler-filter=speed",
                "--verbose-methods=Bits.mix",
                &self.machine.cpu_option,
                &dump_to,
            ];
            self.probe(Tool::Dex2oat, &options.map(str::to_owned))?;
            Ok(String::from_utf8_lossy(&self.machine.read(&file, &Stop::default())?).into_owned())
        };
        self.passes.get_or_init(|| {
            let dump =
                dump().inspect_err(|error| tracing::warn!("dex2oat did not name its passes: {error:#}"));
            Passes::from_dump(&dump.unwrap_or_default())
        })
    }
}
