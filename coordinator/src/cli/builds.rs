//! `coord builds`.

use std::path::PathBuf;

use anyhow::Result;

use super::blocking;
use super::context::{Context, remark};
use crate::builds::{Import, Naming};
use crate::view::builds::BuildList;

#[derive(clap::Subcommand)]
pub(super) enum Builds {
    /// Copy a VM into the store: a folder, an archive (.tar.gz, .tgz, .tar), or a tree BRANCH/BUILD/... of them
    Add {
        path: PathBuf,

        /// PATH is one build, and this is its name [default: that of PATH]
        #[arg(long)]
        name: Option<String>,

        /// PATH is a build of this branch, or a folder of them [default: main, or as the tree says]
        #[arg(long)]
        branch: Option<String>,

        /// Its place in the branch, such as 7 or 17.0.3 [default: a JDK's version, or else the name]
        #[arg(long, value_name = "NUMBER")]
        order: Option<String>,
    },
    /// List the registered builds, oldest first in each branch
    List,
}

impl Builds {
    pub(super) async fn run(self, context: &Context) -> Result<()> {
        let Self::Add { path, name, branch, order } = self else {
            return context.answer(&BuildList::of(context.existing_store().await?.builds().await?));
        };
        let store = context.working_store().await?;
        let import =
            Import::new(&context.engines, &store, Naming { name, branch, order }, |text| remark(text))?;
        let names = blocking(move || import.add(&path)).await?;
        let mut builds = store.builds().await?;
        builds.retain(|build| names.contains(&build.name));
        context.answer(&BuildList::of(builds))
    }
}
