//! Strategies choose the next step. All choose among the same [`choices`].

mod choices;
mod random;

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::Result;
use drover_android::ui::Screen;
use drover_common::wire::Payload;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::script::Step;

pub(crate) trait Strategy {
    fn choose(&mut self, screen: &Screen) -> Step;

    /// What it has learnt, for the instance's next stretch.
    fn memory(&self) -> Payload;
}

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StrategyName {
    /// Any input, but none twice until all on that screen are used
    #[default]
    Random,
}

impl StrategyName {
    pub(crate) fn start(self, memory: Option<&Payload>, dice: ChaCha8Rng) -> Result<Box<dyn Strategy>> {
        let memory = memory.map(Payload::read).transpose()?.unwrap_or_default();
        match self {
            Self::Random => Ok(Box::new(random::Random { used: memory, dice })),
        }
    }
}

/// Equal for screens that offer the same kinds of widget, whatever their texts and however many of each.
pub(crate) fn likeness(screen: &Screen) -> u64 {
    let widgets = screen.widgets.iter().filter(|widget| widget.takes_touches() || widget.depth == 0);
    let kinds: BTreeSet<_> = widgets.map(|widget| (&widget.class, &widget.id)).collect();
    fingerprint((&screen.activity, kinds))
}

fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
