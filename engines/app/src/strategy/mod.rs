//! Strategies choose the next step. All choose among the same [`choices`].

mod choices;
mod gains;
pub(crate) mod guided;
pub(crate) mod look;
mod rounds;
pub(crate) mod values;

use std::collections::BTreeSet;

use drover_analysis::Model;
use drover_android::ui::Screen;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use self::gains::Gains;
use self::guided::{Atlas, Guided};
pub(crate) use self::look::likeness;
use self::rounds::{Order, Rounds, Used};
use crate::knowledge::Knowledge;
use crate::script::Step;

pub(crate) trait Strategy {
    /// The app has been installed afresh, and is about to be launched and logged in to.
    fn restart(&mut self) {}

    /// `None` asks for a fresh install.
    fn choose(&mut self, screen: &Screen) -> Option<Step>;

    fn observe(&mut self, outcome: &Outcome);

    /// The steps of the goal's report that it has carried out.
    fn followed(&self) -> BTreeSet<usize> {
        BTreeSet::new()
    }
}

/// What a step brought that no instance had seen.
#[derive(Default)]
pub(crate) struct Outcome<'a> {
    pub new_methods: Vec<&'a str>,
    /// How many of them are the app's own.
    pub own_methods: usize,
    pub is_new_activity: bool,
    /// Whether any activity came to the front.
    pub has_switched: bool,
    /// Equal for steps that ran the same methods of the app; 0 if none ran, or the device cannot tell.
    pub effect: u64,
    /// How near the methods that ran are to the crash that is to be reproduced, in calls.
    pub distance: Option<u32>,
    pub death: Option<Death>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Death {
    New,
    /// A known bug, or a discard.
    Known,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum StrategyName {
    /// Learns a model of the app's screens, and goes where most is left to try
    #[default]
    Guided,
    /// Any input, but none twice until all on that screen are used
    Random,
    /// The first input on the screen that is unused
    Systematic,
    /// The input with the most unvisited code behind it
    Model,
}

/// What the strategies have learnt of one app.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Lessons {
    used: Used,
    atlas: Atlas,
}

impl Lessons {
    pub(crate) fn merge(&mut self, other: Self) {
        for (screen, inputs) in other.used {
            self.used.entry(screen).or_default().extend(inputs);
        }
        self.atlas.merge(other.atlas);
    }
}

impl StrategyName {
    pub(crate) fn start<'a>(
        self,
        lessons: &'a mut Lessons,
        knowledge: &'a Knowledge,
        model: Option<Model>,
        dice: ChaCha8Rng,
    ) -> Box<dyn Strategy + 'a> {
        let order = match self {
            Self::Guided => return Box::new(Guided::new(&mut lessons.atlas, knowledge, model, dice)),
            Self::Random => Order::Random,
            Self::Systematic => Order::Systematic,
            Self::Model => model.map(Gains::new).map_or(Order::Systematic, Order::Model),
        };
        Box::new(Rounds { order, used: &mut lessons.used, constants: &knowledge.constants, dice })
    }
}
