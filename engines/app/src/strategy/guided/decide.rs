//! Which move comes next.

use std::collections::VecDeque;

use drover_android::ui::Screen;
use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::follower::Advice;
use super::moves::{Key, Kind, Move, Scene};
use super::steps::Speller;
use super::{Guided, route, worth};
use crate::script::Step;

/// Chance changes a control's worth by up to this share, so that seeds and instances go different ways.
const JITTER: f32 = 0.3;
/// After so many moves that found nothing, every third spell of so many is left to chance.
const DROUGHT: u32 = 300;
const ROAM: u32 = 80;

impl Guided<'_> {
    /// `None` asks for a fresh install.
    pub(super) fn decide(&mut self, screen: &Screen, scene: &Scene) -> Option<(Move, Vec<Step>)> {
        let (constants, mut choice) = (self.constants, None);
        if let Some(follower) = &mut self.follower {
            let (stage, round) = (follower.stage(), self.atlas.clock as usize % 3);
            let advice = follower
                .advise(&mut Speller { round, screen, scene, constants, dice: &mut self.dice }, self.atlas);
            if stage != follower.stage() || !matches!(advice, Advice::Explore) {
                self.route.clear();
            }
            match advice {
                Advice::Make(one, steps) => return Some((one, steps)),
                Advice::Reinstall => return None,
                Advice::Explore => {}
            }
        } else if let Some((one, same_steps)) = self.encore.next(scene) {
            self.route.clear();
            if let Some(steps) = same_steps {
                return Some((one, steps));
            }
            choice = Some(one);
        }
        let one = choice
            .or_else(|| self.probe(scene))
            .or_else(|| self.roam(scene))
            .or_else(|| self.steer(scene))?;
        let one = self.prelude(one, scene).unwrap_or(one);
        let round = self.atlas.controls[&one.key].tries as usize;
        Some((one, Speller { round, screen, scene, constants, dice: &mut self.dice }.steps(one)))
    }

    /// Every other selection is made at the end of its list, where positions run out.
    fn prelude(&mut self, one: Move, scene: &Scene) -> Option<Move> {
        let is_due = one.kind == Kind::Gather
            && scene.is_selecting
            && self.atlas.controls[&one.key].tries.is_multiple_of(2);
        let to_end = *scene.moves.iter().find(|other| is_due && other.kind == Kind::ToEnd)?;
        let is_there = self.atlas.controls[&to_end.key].tried_at == self.atlas.clock;
        self.route.extend((!is_there).then_some(one.key));
        (!is_there).then_some(to_end)
    }

    /// What has run the crashing method and lived only lacks the right state, so it is tried on each view that has it.
    fn probe(&mut self, scene: &Scene) -> Option<Move> {
        let is_due =
            |one: &&Move| self.hot.contains(&one.family) && !self.probed.contains(&(scene.view, one.family));
        let due = scene
            .moves
            .iter()
            .filter(is_due)
            .filter(|one| self.atlas.controls[&one.key].deaths == 0)
            .collect_vec();
        let one = **due.choose(&mut self.dice).filter(|_| self.route.is_empty())?;
        self.probed.insert((scene.view, one.family));
        Some(one)
    }

    /// The model takes some things for alike that are not. When it has long brought nothing, chance gets turns.
    fn roam(&mut self, scene: &Scene) -> Option<Move> {
        let atlas = &*self.atlas;
        let is_due =
            atlas.clock.saturating_sub(atlas.gained_at) > DROUGHT && (atlas.clock / ROAM).is_multiple_of(3);
        let moves = (is_due && self.follower.is_none()).then_some(&scene.moves)?;
        let weight = |one: &Move| {
            let control = &atlas.controls[&one.key];
            worth::at_first_sight(atlas, control) * self.compass.factor(control, atlas.clock)
        };
        self.route.clear();
        moves.choose_weighted(&mut self.dice, weight).ok().copied()
    }

    /// The next control on the route, which is planned anew when it has ended or broken off.
    fn steer(&mut self, scene: &Scene) -> Option<Move> {
        if let Some(&target) = self.route.back() {
            if scene.find(target).is_some() {
                self.route = VecDeque::from([target]);
            } else if scene.find(self.route[0]).is_none() {
                self.atlas.controls.entry(target).and_modify(|control| control.misses += 1);
                self.route.clear();
            }
        }
        if self.route.is_empty() {
            let (atlas, salt) = (&*self.atlas, self.dice.random::<u64>() | 1);
            let luck = |key: Key| 1.0 + JITTER * (key.wrapping_mul(salt) >> 56) as f32 / 256.0;
            self.route = route::best(atlas, &self.trail.views(), |key, control| {
                let usual = worth::of(atlas, control) * self.compass.factor(control, atlas.clock) * luck(key);
                self.follower.as_mut().map_or(usual, |follower| follower.worth(key, control, usual))
            });
        }
        scene.find(self.route.pop_front()?)
    }
}
