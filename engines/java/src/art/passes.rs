//! The compiler's optimisation passes. ART has no flag that switches one off, but dex2oat takes a list of
//! those to run, and its dump of control flow graphs names those that it ran.

use itertools::Itertools;

/// Not optimisations: later passes or the code generator depend on them.
const NEEDED: [&str; 6] = [
    "side_effects",
    "induction_var_analysis",
    "load_store_analysis",
    "reference_type_propagation",
    "pc_relative_fixups_x86",
    "pc_relative_fixups_mips",
];

/// `--run-passes` aborts on these, so every list goes without them.
const UNLISTED: [&str; 2] = ["instruction_simplifier_x86", "instruction_simplifier_x86_64"];

/// In order, as `--run-passes` reads them. A repeated pass has a suffix, as in `GVN$after_arch`.
pub(super) struct Passes(Vec<String>);

impl Passes {
    /// From the output of `--dump-cfg`. Some passes run only after inlining, so the longest list is taken.
    pub(super) fn from_dump(dump: &str) -> Self {
        let of_method = |method: &str| -> Vec<String> {
            let names =
                method.lines().filter_map(|line| line.trim().strip_prefix("name \"")?.split_once(" (after"));
            let optimisations = names.map(|(name, _)| name).filter(|&name| name != "builder");
            optimisations
                .take_while(|&name| name != "prepare_for_register_allocation")
                .map(str::to_owned)
                .collect()
        };
        Self(dump.split("begin_compilation").map(of_method).max_by_key(Vec::len).unwrap_or_default())
    }

    /// Those that can be switched off, each once.
    pub(super) fn optimisations(&self) -> Vec<String> {
        self.0
            .iter()
            .map(|pass| kind(pass))
            .filter(|kind| !NEEDED.contains(kind))
            .unique()
            .map(str::to_owned)
            .collect()
    }

    pub(super) fn unlisted(&self) -> impl Iterator<Item = String> {
        self.optimisations().into_iter().filter(|pass| UNLISTED.contains(&&**pass))
    }

    /// The text of a `--run-passes` file that leaves out every run of these optimisations.
    pub(super) fn without(&self, optimisations: &[String]) -> String {
        let stays = |pass: &&String| {
            !UNLISTED.contains(&kind(pass)) && !optimisations.iter().any(|name| name == kind(pass))
        };
        self.0.iter().filter(stays).map(|pass| format!("{pass}\n")).collect()
    }
}

fn kind(pass: &str) -> &str {
    pass.split('$').next().unwrap_or(pass)
}
