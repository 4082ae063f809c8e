//! The flags of a `java` campaign, which are also the keys of its file.

use std::path::PathBuf;

use serde::Deserialize;

#[derive(Clone, Debug, Default, clap::Args, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Options {
    /// A VM to test: a folder, or the name of a build. Repeat it for a matrix [default: the JDK on PATH]
    #[arg(long, value_name = "PATH|NAME")]
    pub vm: Vec<String>,

    /// A device whose ART is tested over adb. Repeat it for a matrix
    #[arg(long, value_name = "SERIAL")]
    pub device: Vec<String>,

    /// The VM whose interpreter gives the expected results [default: the VM under test]
    #[arg(long, value_name = "PATH|NAME")]
    pub reference: Option<String>,

    /// How many programs to generate for each VM and mode
    #[arg(long, value_name = "N")]
    pub tests: Option<u64>,

    /// The first program's seed [default: random]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,

    /// An extra flag for the VM under test. Repeat it for more
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    pub vm_flag: Vec<String>,

    /// Run your own programs: each folder in DIR has sources with a class Test, and maybe a file `flags`
    #[arg(long, value_name = "DIR")]
    pub programs: Option<PathBuf>,

    /// Run the store's findings again, to see which are fixed
    #[arg(long)]
    pub rerun: bool,
}
