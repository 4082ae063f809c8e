//! The default strategy. It learns a model of the app, and always goes for the move that promises most for the
//! events that it takes to get there.

mod atlas;
mod moves;
mod route;
mod steps;
#[cfg(test)]
mod tests;
mod worth;

use std::collections::VecDeque;

use drover_android::ui::Screen;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

pub(crate) use self::atlas::Atlas;
use self::atlas::Yield;
use self::moves::{Key, Kind, Move, Scene};
use self::steps::Speller;
use super::look::fingerprint;
use super::{Death, Outcome, Strategy};
use crate::script::Step;

/// Where a move leads if the app dies of it.
const NOWHERE: Key = 2;
/// Chance changes a control's worth by up to this share, so that seeds and instances go different ways.
const JITTER: f32 = 0.3;
const MAX_TRAIL: usize = 30;

pub(crate) struct Guided<'a> {
    atlas: &'a mut Atlas,
    constants: &'a [String],
    dice: ChaCha8Rng,
    /// The views that Back is expected to go through, and last the current one, each with its place.
    trail: Vec<(Key, Key)>,
    route: VecDeque<Key>,
    current: Option<Attempt>,
    /// The last tap that led to a form.
    opener: Option<Key>,
    encore: Option<Encore>,
}

/// A form that was accepted is sent twice more, since lists, charts and totals need several entries. The second time
/// that happens the entries are all the same.
struct Encore {
    controls: VecDeque<Key>,
    same_steps: Option<Vec<Step>>,
}

/// A move that is being made.
struct Attempt {
    one: Move,
    view: Key,
    place: Key,
    /// The length of the trail before it.
    depth: usize,
    steps: Vec<Step>,
    done: usize,
    /// The screen's texts before the last step.
    texts: u64,
    outcome: Outcome,
}

impl<'a> Guided<'a> {
    pub(crate) fn new(atlas: &'a mut Atlas, constants: &'a [String], dice: ChaCha8Rng) -> Self {
        atlas.trim();
        Self {
            atlas,
            constants,
            dice,
            trail: Vec::new(),
            route: VecDeque::new(),
            current: None,
            opener: None,
            encore: None,
        }
    }

    fn begin(&mut self, one: Move, scene: &Scene, steps: Vec<Step>) {
        let (view, place) = (scene.view, scene.place);
        self.current = Some(Attempt {
            one,
            view,
            place,
            depth: self.trail.len(),
            steps,
            done: 0,
            texts: 0,
            outcome: Outcome::default(),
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
        let mut scene = Scene::of(screen);
        self.add_hazards(screen, &mut scene);
        let is_new_view = !self.atlas.views.contains_key(&scene.view);
        let fresh = self.atlas.see(screen, &scene);
        let Some(attempt) = self.current.take() else { return scene };
        let fresh = fresh.iter().map(|key| &self.atlas.controls[key]);
        let is_content = |kind| matches!(kind, Kind::Tap | Kind::Send);
        let opened = fresh.filter(|new| is_content(new.kind) && !screen.is_foreign);
        let opened = opened.map(|new| worth::of(self.atlas, new)).fold(0.0, f32::max);
        // A switch that shows its other state has opened nothing.
        let is_toggle = attempt.place == scene.place && attempt.one.kind == Kind::Tap;
        let gain = worth::gain(&attempt.outcome, if is_toggle { opened / 4.0 } else { opened });
        self.record(&attempt, (scene.view, scene.place), gain);
        self.follow(&attempt, &scene);
        if let Some(control) = self.atlas.controls.get_mut(&attempt.one.key) {
            control.pages = is_new_view
                && control.role == super::look::Role::Confirm
                && scene.find(attempt.one.key).is_some();
            control.exit = (scene.place != attempt.place).then_some(scene.view);
        }
        if attempt.one.kind == Kind::Onward && scene.view != attempt.view {
            let back =
                scene.moves.iter().find(|one| one.kind == Kind::Backward && one.widget == attempt.one.widget);
            back.into_iter().for_each(|back| self.atlas.link(scene.view, back.key, attempt.view));
        }
        self.note_form(attempt, &scene);
        if gain > 0.0 && self.route.len() > 1 {
            self.route.clear();
        }
        scene
    }

    fn note_form(&mut self, attempt: Attempt, scene: &Scene) {
        let Move { kind, key, .. } = attempt.one;
        if kind == Kind::Tap && !scene.fields.is_empty() && self.trail.len() > attempt.depth {
            self.opener = Some(key);
        }
        let is_accepted = matches!(kind, Kind::Send | Kind::SendByBack) && self.trail.len() < attempt.depth;
        let Some(control) = self.atlas.controls.get_mut(&key).filter(|_| is_accepted) else { return };
        self.atlas.fed_at = self.atlas.clock;
        if self.encore.is_some() {
            return;
        }
        control.accepted += 1;
        // A row that opens a form is a setting or an old entry.
        let accepted = control.accepted;
        let is_addition =
            |opener: &Key| self.atlas.controls.get(opener).is_some_and(|it| !it.is_row || it.is_overlaid);
        if let Some(opener) = self.opener.filter(is_addition).filter(|_| accepted <= 2 || accepted % 4 == 0) {
            let same_steps = (accepted == 2).then_some(attempt.steps);
            self.encore = Some(Encore { controls: [opener, key].repeat(2).into(), same_steps });
        }
    }

    /// Taps that are known to do something can also be doubled, paired and raced.
    fn add_hazards(&self, screen: &Screen, scene: &mut Scene) {
        for index in 0..scene.moves.len() {
            let one = scene.moves[index];
            let Some(control) = self.atlas.controls.get(&one.key).filter(|_| !screen.is_foreign) else {
                continue;
            };
            if one.kind == Kind::Tap && (control.exit.is_some() || control.gain > 0.5) {
                let family = fingerprint(&screen.activity);
                let key = if control.is_row { one.family } else { one.key };
                for kind in [Kind::DoubleTap, Kind::TwoFingers, Kind::Race] {
                    scene.add(kind, one.widget, key, family);
                }
            }
        }
    }

    fn record(&mut self, attempt: &Attempt, (to, place): (Key, Key), gain: f32) {
        let Move { key, family, kind, .. } = attempt.one;
        let atlas = &mut *self.atlas;
        atlas.clock += 1;
        atlas.link(attempt.view, key, to);
        let Some(control) = atlas.controls.get_mut(&key) else { return };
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
        control.deaths += u32::from(to == NOWHERE);
        (control.tried_at, control.misses, control.gain) = (atlas.clock, 0, gain);
        control.stirs = to != attempt.view || attempt.outcome.effect != 0;
    }

    /// Keeps the trail as the app's back stack probably is.
    fn follow(&mut self, attempt: &Attempt, scene: &Scene) {
        let trail = &mut self.trail;
        let is_back = matches!(attempt.one.kind, Kind::Back | Kind::SendByBack) && scene.view != attempt.view;
        let same_view = trail.iter().rposition(|(view, _)| *view == scene.view);
        let same_place = trail.iter().rposition(|(_, place)| *place == scene.place);
        // One activity may open another of its own class.
        let is_nested =
            attempt.outcome.has_switched && attempt.one.kind == Kind::Tap && attempt.place == scene.place;
        let kept = match (same_view, same_place) {
            (Some(depth), _) => depth,
            _ if is_back => trail.len().saturating_sub(2),
            (_, Some(depth)) if !is_nested => depth,
            _ if matches!(attempt.one.kind, Kind::Onward | Kind::Backward | Kind::ToEnd) => {
                trail.len().saturating_sub(1)
            }
            _ => trail.len(),
        };
        trail.truncate(kept);
        // A menu or a dialog is gone once something in it has been chosen.
        if attempt.outcome.has_switched
            && self.atlas.controls.get(&attempt.one.key).is_some_and(|one| one.is_overlaid)
        {
            trail.pop_if(|(view, _)| *view == attempt.view);
        }
        trail.drain(..trail.len().saturating_sub(MAX_TRAIL));
        trail.push((scene.view, scene.place));
    }

    /// The next control on the route, which is planned anew when it has ended or broken off.
    fn steer(&mut self, scene: &Scene) -> Option<Move> {
        if let Some(one) = self.encore.as_mut().and_then(|encore| scene.find(encore.controls.pop_front()?)) {
            self.route.clear();
            return Some(one);
        }
        self.encore = None;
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
            let trail: Vec<_> = self.trail.iter().map(|(view, _)| *view).collect();
            self.route = route::best(atlas, &trail, |key, control| worth::of(atlas, control) * luck(key));
        }
        scene.find(self.route.pop_front()?)
    }
}

impl Strategy for Guided<'_> {
    fn restart(&mut self) {
        let scene = Scene::of(&Screen::default());
        self.atlas.see(&Screen::default(), &scene);
        self.route.pop_front_if(|control| *control == route::FRESH);
        self.trail.clear();
        (self.opener, self.encore) = (None, None);
        self.atlas.installed_at = self.atlas.clock;
        self.begin(scene.moves[0], &scene, Vec::new());
    }

    fn choose(&mut self, screen: &Screen) -> Option<Step> {
        loop {
            if let Some(step) = self.proceed(screen) {
                return Some(step);
            }
            let scene = self.arrive(screen);
            let one = self.steer(&scene)?;
            let round = self.atlas.controls[&one.key].tries as usize;
            let mut speller =
                Speller { round, screen, scene: &scene, constants: self.constants, dice: &mut self.dice };
            let same_steps =
                self.encore.as_ref().filter(|_| one.kind != Kind::Tap).and_then(|it| it.same_steps.clone());
            let steps = same_steps.unwrap_or_else(|| speller.steps(one));
            self.begin(one, &scene, steps);
        }
    }

    fn observe(&mut self, outcome: &Outcome) {
        let Some(Attempt { outcome: sum, .. }) = &mut self.current else { return };
        sum.own_methods += outcome.own_methods;
        sum.library_methods += outcome.library_methods;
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
