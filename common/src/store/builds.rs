//! The VMs that `coord builds add` has registered.

use anyhow::Result;
use futures::{StreamExt, TryStreamExt};
use serde::{Deserialize, Serialize};

use super::{PARALLEL_REQUESTS, Store, check_name};
use crate::archive::Archive;
use crate::target::Build;
use crate::wire;

/// It never changes, so a build's name means the same files on every worker.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredBuild {
    /// Its `order` is worked out when builds are listed, so that an older one can be added later.
    pub build: Build,
    /// A version, date or number, by which the builds of a branch are sorted.
    pub place: String,
    pub archive: Archive,
}

impl Store {
    /// Returns false if the name is taken.
    pub async fn add_build(&self, stored: &StoredBuild) -> Result<bool> {
        self.create_or_match(&format!("builds/{}", stored.build.name), wire::encode(stored)).await
    }

    pub async fn build(&self, name: &str) -> Result<Option<StoredBuild>> {
        check_name("build", name)?;
        self.get_record(&format!("builds/{name}")).await
    }

    /// By branch, and in order within each.
    pub async fn builds(&self) -> Result<Vec<Build>> {
        let names = futures::stream::iter(self.list("builds").await?);
        let stored = names.map(|name| async move { self.build(&name).await }).buffered(PARALLEL_REQUESTS);
        let stored: Vec<_> = stored.try_collect().await?;
        let mut stored: Vec<_> = stored.into_iter().flatten().collect();
        stored.sort_by_cached_key(|StoredBuild { build, place, .. }| {
            (build.branch.clone(), numbers(place), place.clone(), numbers(&build.name), build.name.clone())
        });
        let branches = stored.chunk_by(|a, b| a.build.branch == b.build.branch);
        let ranked = branches.flat_map(|branch| (1..).zip(branch));
        Ok(ranked.map(|(order, stored)| Build { order, ..stored.build.clone() }).collect())
    }
}

/// The dotted numbers in a text, so that WW9 comes before WW10, and 17+35 before 17.0.1+12.
fn numbers(text: &str) -> Vec<Vec<u64>> {
    let runs = text.split(|c: char| !c.is_ascii_digit() && c != '.');
    let runs = runs.map(|run| run.split('.').filter_map(|number| number.parse().ok()).collect::<Vec<_>>());
    runs.filter(|run| !run.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn places_sort_as_people_read_them() {
        let versions = ["1.8.0_402-b06", "11.0.2+9", "11.0.10+9", "17+35", "17.0.1+12", "21-ea+3", "21+35"];
        assert!(versions.map(super::numbers).is_sorted());
        assert!(["WW9", "WW10", "WW10.2"].map(super::numbers).is_sorted());
    }
}
