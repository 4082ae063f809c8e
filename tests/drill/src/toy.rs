//! The targets of `sleep` campaigns.

use std::path::Path;

use anyhow::Result;
use drover_common::refuse;
use drover_common::target::{Description, Location};

/// A folder whose file `toy` holds a version and then CPU features. Empty files beside it set its state:
/// `broken`, `exclusive`, `full`, and `fixed-BUG`.
pub(crate) struct Toy<'a>(&'a Path);

impl<'a> Toy<'a> {
    pub(crate) fn at(location: &'a Location) -> Result<Self> {
        match location {
            Location::Path(folder) if folder.join("toy").is_file() => Ok(Self(folder)),
            _ => refuse!("{location:?} is not a toy"),
        }
    }

    pub(crate) fn is(&self, state: &str) -> bool {
        self.0.join(state).exists()
    }

    pub(crate) fn has_bug(&self, bug: &str) -> bool {
        bug != "-" && !self.is(&format!("fixed-{bug}"))
    }

    pub(crate) fn describe(&self) -> Result<Description> {
        let text = std::fs::read_to_string(self.0.join("toy"))?;
        let mut words = text.split_whitespace().map(str::to_owned);
        let version = words.next().unwrap_or_default();
        Ok(Description { family: "toy".to_owned(), version, bits: 64, cpu_features: words.collect() })
    }
}
