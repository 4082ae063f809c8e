//! The ways to choose calls.

mod genetic;
mod guided;

use anyhow::Result;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use self::genetic::Community;
pub(crate) use self::genetic::{Fitness, Selection};
use self::guided::Guided;
use crate::interface::Method;
use crate::phone::{Code, Reply};
use crate::value::{Call, Maker, Seeds, Shapes};

/// How many calls a generation has for each method, and how many individuals a population starts with.
const POPULATION: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Strategy {
    Guided,
    /// Chizpurfle's.
    Genetic(Fitness, Selection),
    BlackBox,
}

/// The service, as a search sees it.
pub(crate) trait Lab {
    /// False while a method rests after failures, and for all once the search is over.
    fn is_open(&self, member: &str) -> bool;

    fn call(&mut self, call: &Call) -> Result<Reply>;

    /// The blocks that have been found to bring the service down, since this was last asked.
    fn take_harmful(&mut self) -> Vec<u32>;
}

/// All that a search works with.
pub(crate) struct Arena<'a> {
    pub lab: &'a mut dyn Lab,
    pub methods: &'a [Method],
    pub shapes: &'a Shapes,
    pub code: &'a Code,
    pub seeds: Option<Seeds>,
    pub rng: ChaCha8Rng,
}

impl<'a> Arena<'a> {
    fn maker(&mut self) -> Maker<'_> {
        Maker::new(self.shapes, self.seeds.as_ref(), &mut self.rng)
    }

    fn call(&mut self, call: &Call) -> Result<Reply> {
        let reply = self.lab.call(call)?;
        self.seeds.iter_mut().for_each(|seeds| seeds.remember(&reply.results));
        Ok(reply)
    }

    /// Has new values favour the constants of this block's method.
    fn look_at(&mut self, block: u32) {
        self.seeds
            .iter_mut()
            .for_each(|seeds| seeds.nearby.clone_from(&self.code.routine_of(block).constants));
    }

    fn open_methods(&self) -> Vec<&'a Method> {
        self.methods.iter().filter(|method| self.lab.is_open(&method.member.key)).collect()
    }
}

/// What islands exchange: one call, or a few in a row.
pub(crate) type Individual = Vec<Call>;

#[derive(Serialize, Deserialize)]
pub(crate) enum Search {
    Guided(Box<Guided>),
    Genetic(Community),
    BlackBox,
}

impl Search {
    pub(crate) fn new(strategy: Strategy) -> Self {
        match strategy {
            Strategy::Guided => Self::Guided(Box::default()),
            Strategy::Genetic(fitness, selection) => Self::Genetic(Community::new(fitness, selection)),
            Strategy::BlackBox => Self::BlackBox,
        }
    }

    /// Makes one plain call of each method.
    pub(crate) fn start(&mut self, arena: &mut Arena) -> Result<()> {
        for method in arena.methods {
            let call = arena.maker().plain_step(&method.member);
            let reply = arena.call(&call)?;
            if let Self::Guided(guided) = self {
                guided.learn(&[call], &reply, arena);
            }
        }
        Ok(())
    }

    pub(crate) fn generation(&mut self, arena: &mut Arena) -> Result<()> {
        match self {
            Self::Guided(guided) => guided.generation(arena),
            Self::Genetic(community) => community.generation(arena),
            Self::BlackBox => {
                std::iter::repeat_n(arena.methods, POPULATION).flatten().try_for_each(|method| {
                    let call = arena.maker().step(&method.member);
                    arena.call(&call).map(drop)
                })
            }
        }
    }

    /// The best of each method.
    pub(crate) fn emigrants(&self) -> Vec<Individual> {
        match self {
            Self::Guided(guided) => guided.emigrants(),
            Self::Genetic(community) => community.emigrants(),
            Self::BlackBox => Vec::new(),
        }
    }

    pub(crate) fn welcome(&mut self, immigrant: Individual, arena: &mut Arena) -> Result<()> {
        match self {
            Self::Guided(guided) => guided.run(&immigrant, arena)?,
            Self::Genetic(community) => immigrant.into_iter().for_each(|call| community.welcome(call)),
            Self::BlackBox => {}
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::interface::Service;
    use crate::phone::Outcome;
    use crate::value::Primitive;

    const SECRET: i64 = 0x5ec2e7;

    /// Its one method runs a second block only for a secret, which no trace gives away.
    #[derive(Default)]
    struct Safe {
        calls: Vec<Call>,
        is_traced: bool,
    }

    impl Lab for Safe {
        fn is_open(&self, _: &str) -> bool {
            true
        }

        fn call(&mut self, call: &Call) -> Result<Reply> {
            let mut reply = Reply { outcome: Outcome::Returned, ..Reply::default() };
            let opens = call.arguments[0].form == Primitive::Long.with_bits(SECRET);
            let blocks = (1..=1 + u32::from(opens)).filter(|_| self.is_traced);
            reply.trace.branches = blocks.map(|block| ((block - 1, block), 1)).collect();
            self.calls.push(call.clone());
            Ok(reply)
        }

        fn take_harmful(&mut self) -> Vec<u32> {
            Vec::new()
        }
    }

    /// Runs two generations with the secret coming in between. Returns the calls, and whether the secret goes out.
    fn with_immigrant(strategy: Strategy, is_traced: bool, seed: u64) -> (Vec<Call>, bool) {
        let methods = Service::parse("safe", "method void a.ISafe open long").methods;
        let shapes = Shapes::for_tests(&methods[0].member.parameters);
        let code = Code::parse("method La; open(J)V\nblock 2\nblock", |_| Default::default()).unwrap();
        let (mut lab, mut search) = (Safe { is_traced, ..Safe::default() }, Search::new(strategy));
        let rng = ChaCha8Rng::seed_from_u64(seed);
        let mut arena =
            Arena { lab: &mut lab, methods: &methods, shapes: &shapes, code: &code, seeds: None, rng };
        let mut secret = arena.maker().plain_step(&methods[0].member);
        secret.arguments[0].form = Primitive::Long.with_bits(SECRET);
        search.generation(&mut arena).unwrap();
        search.welcome(vec![secret.clone()], &mut arena).unwrap();
        search.generation(&mut arena).unwrap();
        (lab.calls, search.emigrants().contains(&vec![secret]))
    }

    #[test]
    fn a_fit_immigrant_is_called_and_passed_on() {
        let seed = drover_common::testing::seed();
        for strategy in [Strategy::Guided, Strategy::Genetic(Fitness::Blocks, Selection::Tournament)] {
            assert!(with_immigrant(strategy, true, seed).1, "{strategy:?}");
        }
    }

    #[test]
    fn black_box_is_blind() {
        let seed = drover_common::testing::seed();
        let [traced, untraced] =
            [true, false].map(|is_traced| with_immigrant(Strategy::BlackBox, is_traced, seed));
        assert_eq!((traced.0.len(), traced.1), (2 * POPULATION, false));
        assert_eq!(traced, untraced);
    }
}
