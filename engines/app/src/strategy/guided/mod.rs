//! The default strategy. It learns a model of the app, and always goes for the move that promises most for the
//! events that it takes to get there.

mod atlas;
mod compass;
mod decide;
mod encore;
mod follower;
mod moves;
mod origins;
mod route;
mod steps;
#[cfg(test)]
mod tests;
mod trail;
mod worth;

use std::collections::{BTreeSet, VecDeque};

use drover_analysis::Model;
use drover_android::ui::Screen;
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashSet;

pub(crate) use self::atlas::Atlas;
use self::atlas::Yield;
use self::compass::Compass;
use self::encore::Encore;
use self::follower::Follower;
use self::moves::{Key, Kind, Move, Scene};
use self::origins::Origins;
use self::trail::Trail;
use super::look::{Role, fingerprint};
use super::{Death, Outcome, Strategy};
use crate::knowledge::Knowledge;
use crate::script::Step;

/// Where a move leads if the app dies of it.
const NOWHERE: Key = 2;

pub(crate) struct Guided<'a> {
    atlas: &'a mut Atlas,
    constants: &'a [String],
    has_coverage: bool,
    dice: ChaCha8Rng,
    compass: Compass<'a>,
    follower: Option<Follower<'a>>,
    trail: Trail,
    origins: Origins,
    route: VecDeque<Key>,
    current: Option<Attempt>,
    encore: Encore,
    /// The families that have run the wanted crash's method, and the views on which each has been tried for that.
    hot: FxHashSet<Key>,
    probed: FxHashSet<(Key, Key)>,
    /// Whether the follower has a language model's steps, and not the report's own.
    is_proposed: bool,
}

/// What the steps of a move have brought.
#[derive(Default)]
struct Sum {
    own_methods: usize,
    library_methods: usize,
    is_new_activity: bool,
    has_switched: bool,
    effect: u64,
    distance: Option<u32>,
    death: Option<Death>,
}

/// A move that is being made.
struct Attempt {
    one: Move,
    view: Key,
    place: Key,
    /// Made in another app, which may hand this one a photo or a file.
    is_foreign: bool,
    /// The length of the trail before it.
    depth: usize,
    steps: Vec<Step>,
    done: usize,
    /// The screen's texts before the last step.
    texts: u64,
    outcome: Sum,
}

impl<'a> Guided<'a> {
    pub(crate) fn new(
        atlas: &'a mut Atlas,
        knowledge: &'a Knowledge,
        model: Option<Model>,
        dice: ChaCha8Rng,
    ) -> Self {
        atlas.trim();
        atlas.stretches += 1;
        let goal = knowledge.goal.as_ref();
        let proposal = goal.and_then(|goal| goal.proposal.as_ref()).filter(|_| atlas.stretches % 2 == 1);
        let report = proposal.or(goal.and_then(|goal| goal.report.as_ref()));
        Self {
            atlas,
            constants: &knowledge.constants,
            has_coverage: knowledge.has_coverage(),
            dice,
            compass: Compass::new(knowledge, model),
            follower: report.map(|report| Follower::new(report, &knowledge.labels)),
            trail: Trail::default(),
            origins: Origins::default(),
            route: VecDeque::new(),
            current: None,
            encore: Encore::default(),
            hot: FxHashSet::default(),
            probed: FxHashSet::default(),
            is_proposed: proposal.is_some(),
        }
    }

    fn begin(&mut self, one: Move, scene: &Scene, steps: Vec<Step>) {
        let (view, place) = (scene.view, scene.place);
        self.current = Some(Attempt {
            one,
            view,
            place,
            is_foreign: scene.is_foreign,
            depth: self.trail.depth(),
            steps,
            done: 0,
            texts: 0,
            outcome: Sum::default(),
        });
    }

    /// The current move's next step, unless the screen no longer allows it.
    fn proceed(&mut self, screen: &Screen) -> Option<Step> {
        let attempt = self.current.as_mut()?;
        if attempt.one.kind == Kind::ToEnd {
            let texts = fingerprint(screen.widgets.iter().map(|widget| &widget.text).collect::<Vec<_>>());
            if std::mem::replace(&mut attempt.texts, texts) == texts {
                return None;
            }
        }
        attempt.done += 1 + attempt.steps[attempt.done..].iter().position(|step| step.action.fits(screen))?;
        Some(attempt.steps[attempt.done - 1].clone())
    }

    /// Takes in the screen that the current move has led to.
    fn arrive(&mut self, screen: &Screen) -> Scene {
        let opener = self.current.as_ref().and_then(|attempt| self.atlas.controls.get(&attempt.one.key));
        let mut scene = Scene::of(screen, self.origins.enter(screen, opener));
        self.add_hazards(screen, &mut scene);
        let is_new_view = !self.atlas.views.contains_key(&scene.view);
        let fresh = self.atlas.see(screen, &scene);
        self.rate(screen, &scene, &fresh);
        let Some(attempt) = self.current.take() else { return scene };
        let fresh = fresh.iter().map(|key| &self.atlas.controls[key]);
        let is_content = |kind| matches!(kind, Kind::Tap | Kind::Send);
        let opened = fresh.filter(|new| is_content(new.kind) && !screen.is_foreign);
        let opened = opened.map(|new| worth::of(self.atlas, new)).fold(0.0, f32::max);
        // A switch that shows its other state has opened nothing.
        let is_toggle = attempt.place == scene.place && attempt.one.kind == Kind::Tap;
        let gain = worth::gain(&attempt.outcome, if is_toggle { opened / 4.0 } else { opened });
        self.record(&attempt, (scene.view, scene.place), gain);
        let was_overlaid = self.atlas.controls.get(&attempt.one.key).is_some_and(|it| it.face.is_overlaid);
        self.trail.follow(&attempt, was_overlaid, &scene);
        if let Some(control) = self.atlas.controls.get_mut(&attempt.one.key) {
            let turns_page = control.role == Role::Confirm && scene.find(attempt.one.key).is_some();
            // Once a permission is granted, the same tap goes further.
            let asks = screen.is_foreign && scene.moves.len() > 1;
            control.pages = is_new_view && (turns_page || asks);
            control.exit = (scene.place != attempt.place).then_some(scene.view);
        }
        if attempt.one.kind == Kind::Onward && scene.view != attempt.view {
            let back =
                scene.moves.iter().find(|one| one.kind == Kind::Backward && one.widget == attempt.one.widget);
            back.into_iter().for_each(|back| self.atlas.link(scene.view, back.key, attempt.view));
        }
        if attempt.is_foreign && attempt.outcome.own_methods > 0 {
            self.atlas.fed_at = self.atlas.clock;
        }
        self.encore.note(attempt, self.trail.depth(), &scene, self.atlas);
        if gain > 0.0 && self.route.len() > 1 {
            self.route.clear();
        }
        scene
    }

    /// The analysis is asked about what is new, and again about the rest now and then, as coverage grows.
    fn rate(&mut self, screen: &Screen, scene: &Scene, fresh: &[Key]) {
        let is_due =
            |key: Key| fresh.contains(&key) || key.wrapping_add(self.atlas.clock.into()).is_multiple_of(4);
        let due: Vec<_> = scene.moves.iter().filter(|one| is_due(one.key)).collect();
        for one in due {
            let lure = self.compass.lure(screen, scene, *one);
            self.atlas.controls.entry(one.key).and_modify(|control| control.lure = lure);
        }
    }

    /// Taps that are known to do something can also be doubled, paired, raced, and made with other options.
    fn add_hazards(&self, screen: &Screen, scene: &mut Scene) {
        for index in 0..scene.moves.len() {
            let one = scene.moves[index];
            let Some(control) = self.atlas.controls.get(&one.key).filter(|_| !screen.is_foreign) else {
                continue;
            };
            if one.kind == Kind::Tap && (control.exit.is_some() || control.gain > 0.5) {
                let family = fingerprint(&screen.activity);
                let key = if control.face.is_row { one.family } else { one.key };
                for kind in [Kind::DoubleTap, Kind::TwoFingers, Kind::Race] {
                    scene.add(kind, one.widget, key, family);
                }
            }
            let is_button = !control.face.is_row && one.widget.is_some_and(|it| !scene.options.contains(&it));
            let does_much = control.gain > 2.0 || control.is_promising() && control.exit.is_none();
            if one.kind == Kind::Tap
                && control.tries > 0
                && is_button
                && does_much
                && !scene.options.is_empty()
            {
                scene.add(Kind::Gather, one.widget, one.key, one.family);
            }
        }
    }

    fn record(&mut self, attempt: &Attempt, (to, place): (Key, Key), gain: f32) {
        let Move { key, family, kind, .. } = attempt.one;
        let atlas = &mut *self.atlas;
        atlas.clock += 1;
        atlas.link(attempt.view, key, to);
        let Some(control) = atlas.controls.get_mut(&key) else { return };
        let has_news = attempt.outcome.own_methods > 0 || attempt.outcome.is_new_activity;
        let dry_spell = atlas.dry_spells.entry(control.area).or_default();
        if has_news || gain > 0.0 && !self.has_coverage {
            (*dry_spell, atlas.gained_at) = (0, atlas.clock);
        } else {
            *dry_spell += u32::from(self.route.is_empty());
        }
        if control.tries == 0 {
            let is_wasted = attempt.outcome.death == Some(Death::Known);
            let effect = fingerprint((attempt.outcome.effect, place));
            let add = |family: &mut Yield| {
                let weight = match family.effect == effect {
                    true => 1.5,
                    false if gain > 0.0 || is_wasted => 1.0,
                    false => 0.4,
                };
                family.add(gain, weight, is_wasted);
            };
            atlas.families.entry(family).and_modify(add).or_default().effect = effect;
            atlas.kinds.entry(kind).or_default().add(gain, 1.0, false);
        }
        control.tries += 1;
        control.warmth = attempt.outcome.distance.map_or(0.0, |calls| 0.6_f32.powi(calls as i32));
        if attempt.outcome.distance == Some(0) && matches!(kind, Kind::Tap | Kind::LongPress) {
            self.hot.insert(family);
            self.probed.insert((attempt.view, family));
        }
        control.deaths += u32::from(to == NOWHERE);
        (control.tried_at, control.misses, control.gain) = (atlas.clock, 0, gain);
        control.stirs = to != attempt.view || attempt.outcome.effect != 0;
    }
}

impl Strategy for Guided<'_> {
    fn restart(&mut self) {
        let scene = Scene::of(&Screen::default(), 0);
        self.atlas.see(&Screen::default(), &scene);
        self.route.pop_front_if(|control| *control == route::FRESH);
        (self.trail, self.origins, self.encore) = Default::default();
        self.follower.iter_mut().for_each(|follower| follower.start_episode(self.atlas, &mut self.dice));
        self.atlas.installed_at = self.atlas.clock;
        self.begin(scene.moves[0], &scene, Vec::new());
    }

    fn choose(&mut self, screen: &Screen) -> Option<Step> {
        loop {
            if let Some(step) = self.proceed(screen) {
                return Some(step);
            }
            let scene = self.arrive(screen);
            let (one, steps) = self.decide(screen, &scene)?;
            self.compass.visit(screen, one, self.atlas.controls.get(&one.key));
            self.begin(one, &scene, steps);
        }
    }

    fn followed(&self) -> BTreeSet<usize> {
        self.follower
            .as_ref()
            .filter(|_| !self.is_proposed)
            .map(|follower| follower.followed.clone())
            .unwrap_or_default()
    }

    fn observe(&mut self, outcome: &Outcome) {
        if let Some(model) = &mut self.compass.model {
            outcome.new_methods.iter().for_each(|method| model.cover(method));
        }
        let Some(Attempt { outcome: sum, .. }) = &mut self.current else { return };
        sum.own_methods += outcome.own_methods;
        sum.library_methods += outcome.new_methods.len().saturating_sub(outcome.own_methods);
        sum.distance = sum.distance.into_iter().chain(outcome.distance).min();
        sum.is_new_activity |= outcome.is_new_activity;
        sum.has_switched |= outcome.has_switched;
        sum.effect = sum.effect.wrapping_add(outcome.effect);
        sum.death = outcome.death;
        if let Some(attempt) = self.current.take_if(|attempt| attempt.outcome.death.is_some()) {
            self.record(&attempt, (NOWHERE, NOWHERE), worth::gain(&attempt.outcome, 0.0));
            self.route.clear();
        }
    }
}
