//! Follows a report's steps in order, and leaves what they do not say to the strategy.
//!
//! An episode is one attempt at all the steps. The first takes the best match for each. Later ones draw their
//! matches, their patience and a gap for a step that the reporter left out, which is how the search backtracks.

mod acts;

use std::collections::BTreeSet;

use drover_analysis::Label;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashMap;

use super::atlas::{Atlas, Control};
use super::moves::{Key, Kind, Move};
use super::steps::Speller;
use crate::report::lexicon::Terms;
use crate::report::matching::{FAIR, Use, Wish};
use crate::report::{BugReport, Verb};
use crate::script::{Selector, Step, Touch};
use crate::strategy::look::{self, Role, fingerprint};

/// The worth of a perfect match for the next step. Nothing that exploring offers comes near it.
const MATCH: f32 = 60.0;
/// A fit from which a widget is almost surely the one that is meant.
const GOOD: f32 = 0.65;
/// For how many moves a step is looked for before it is skipped, by episode.
const PATIENCE: [u32; 6] = [25, 50, 8, 100, 25, 3];

/// For so many moves a step is looked for further down the screen of the last one.
const NEARBY: u32 = 6;

pub(super) enum Advice {
    Make(Move, Vec<Step>),
    Explore,
    Reinstall,
}

pub(super) struct Follower<'a> {
    wishes: Vec<Wish<'a>>,
    /// For each step, the words of the screens and widgets that lead to its widget, going by the APK.
    waypoints: Vec<Vec<Terms>>,
    /// For each step, the best fit that is known to exist.
    ceilings: Vec<f32>,
    /// All the words of the report.
    topic: Terms,
    ratings: FxHashMap<Key, Rating>,
    episode: Episode,
    /// The steps that have ever been carried out.
    pub followed: BTreeSet<usize>,
}

/// Of a control, with a figure for each step.
struct Rating {
    fits: Vec<f32>,
    lures: Vec<f32>,
}

#[derive(Default)]
struct Episode {
    number: u32,
    salt: u64,
    next: usize,
    /// Moves since the last step.
    stall: u32,
    /// Before this step, so many moves are left to the strategy.
    gap: (usize, u32),
    /// How many more dialogs or forms may be confirmed on behalf of the last step.
    credit: u32,
    /// The next step's setting has been opened, and awaits its value.
    is_open: bool,
    /// The fields that have the report's values.
    typed: Vec<Selector>,
    /// Whether the last step typed a value, which exploring must not overwrite yet.
    has_typed: bool,
    /// Whether the list has been scrolled to its end for the next step.
    is_at_end: bool,
    /// The control that the last step was made with.
    used: Option<Key>,
}

impl Episode {
    /// From 0 to 1, fixed for the episode. In the first it is always a half.
    fn luck(&self, about: impl std::hash::Hash) -> f32 {
        if self.number == 0 { 0.5 } else { (fingerprint((self.salt, about)) >> 40) as f32 / (1 << 24) as f32 }
    }
}

impl<'a> Follower<'a> {
    pub(super) fn new(report: &'a BugReport, labels: &[Label]) -> Self {
        let wishes: Vec<_> = report.instructions.iter().map(Wish::new).collect();
        let words: Vec<_> =
            labels.iter().map(|label| [Terms::of(&label.text), Terms::of(&label.id)]).collect();
        let (mut waypoints, mut ceilings) = (Vec::new(), Vec::new());
        for wish in &wishes {
            let fit = |[text, id]: &[Terms; 2]| wish.fit_of_words(text).max(0.85 * wish.fit_of_words(id));
            let fits: Vec<_> = words.iter().map(fit).collect();
            let best = fits.iter().copied().fold(0.0, f32::max);
            let likely = labels.iter().zip(fits).filter(|(_, fit)| *fit >= (0.9 * best).max(GOOD));
            let screens: BTreeSet<_> = likely.flat_map(|(label, _)| &label.activities).collect();
            let doors = labels.iter().filter(|label| label.opens.iter().any(|it| screens.contains(it)));
            let doors = doors
                .map(|door| if door.text.is_empty() { &door.id } else { &door.text })
                .map(String::as_str);
            let names: BTreeSet<_> =
                doors.chain(screens.iter().filter_map(|it| it.rsplit('.').next())).collect();
            waypoints.push(names.into_iter().map(Terms::of).collect());
            // The APK does not have the user's own entries.
            ceilings.push(if wish.is_for_data() { 0.0 } else { 0.9 * best });
        }
        let sentences = report.instructions.iter().map(|instruction| instruction.sentence.as_str());
        let topic = Terms::of(&sentences.chain([report.title.as_str()]).collect::<Vec<_>>().join(" "));
        let (ratings, episode, followed) = Default::default();
        Self { wishes, waypoints, ceilings, topic, ratings, episode, followed }
    }

    pub(super) fn start_episode(&mut self, atlas: &mut Atlas, dice: &mut ChaCha8Rng) {
        let number = atlas.episodes;
        atlas.episodes += 1;
        let has_gap = number > 1 && dice.random_bool(0.6);
        let gap =
            (dice.random_range(0..self.wishes.len()), if has_gap { dice.random_range(1..=8) } else { 0 });
        self.episode = Episode { number, salt: dice.random(), gap, ..Episode::default() };
    }

    /// Changes whenever what it looks for does.
    pub(super) fn stage(&self) -> (u32, usize, bool) {
        (self.episode.number, self.episode.next, self.is_in_gap())
    }

    fn rating(&mut self, key: Key, control: &Control) -> &Rating {
        let Self { wishes, waypoints, ceilings, topic, ratings, .. } = self;
        ratings.entry(key).or_insert_with(|| {
            let how = match control.kind {
                Kind::Tap | Kind::Drawer => Some(Use::Touch(Touch::Tap)),
                Kind::LongPress => Some(Use::Touch(Touch::LongPress)),
                Kind::Spoil => Some(Use::Type),
                Kind::Gather => Some(Use::Gather),
                _ => None,
            };
            let how = how.filter(|_| !control.is_trivial);
            let fits: Vec<_> =
                wishes.iter().map(|wish| how.map_or(0.0, |how| wish.fit(&control.face, how))).collect();
            ceilings.iter_mut().zip(&fits).for_each(|(ceiling, fit)| *ceiling = ceiling.max(*fit));
            let words =
                Terms::of(if control.face.label.is_empty() { &control.face.id } else { &control.face.label });
            let usual = match (control.kind, control.role) {
                (Kind::Tap, Role::Reveal) | (Kind::Menu | Kind::Onward, _) => 6.0,
                (Kind::Tap, Role::Confirm) | (Kind::Drawer, _) => 2.0,
                (Kind::Tap | Kind::Send | Kind::SendByBack | Kind::Back | Kind::Launch, _) => 1.0,
                _ => 0.4,
            };
            let usual = usual * (1.0 + 2.0 * if words.is_vague() { 0.0 } else { words.share_in(topic) });
            let lure = |names: &Vec<Terms>| names.iter().map(|name| name.fit(&words)).fold(0.0, f32::max);
            // An entry has to be made before it can be tapped.
            let makes_data = control.kind == Kind::Send || Terms::of("add").share_in(&words) > 0.5;
            let lures = wishes.iter().zip(waypoints.iter()).map(|(wish, names)| match wish.is_for_data() {
                true if makes_data => usual * 5.0,
                true if control.kind == Kind::LongPress && control.face.is_row && control.tries == 0 => 2.0,
                true => usual,
                false => usual * (1.0 + 6.0 * lure(names).powi(2)),
            });
            Rating { fits, lures: lures.collect() }
        })
    }

    /// How much the control is taken for a step in this episode; 0 if it is not good enough.
    fn merit(&mut self, step: usize, key: Key, control: &Control) -> f32 {
        let fit = self.rating(key, control).fits.get(step).copied().unwrap_or(0.0);
        let Some(ceiling) = self.ceilings.get(step).filter(|_| fit > 0.0) else { return 0.0 };
        // Two steps in other words are seldom made with one widget, and a setting is opened once.
        let target = |step: usize| &self.wishes[step].instruction.target;
        let is_typing = matches!(self.wishes[step].instruction.verb, Verb::Type(_));
        let is_other = is_typing || fit < GOOD && target(step) != target(step.saturating_sub(1));
        if self.episode.used == Some(key) && control.kind == Kind::Tap && is_other {
            return 0.0;
        }
        let doubt = (0.4 * self.episode.number as f32).min(1.6);
        let merit = fit
            * ((self.episode.luck((&self.wishes[step].instruction.target, key)) - 0.5) * doubt).exp()
            * super::worth::survival(control).max(0.7);
        // A better match elsewhere is waited for, but ever less.
        let hope = 0.8 * ceiling * (1.0 - self.episode.stall as f32 / self.patience() as f32);
        if merit >= hope.max(FAIR) { merit } else { 0.0 }
    }

    fn patience(&self) -> u32 {
        let is_there = self.ceilings.get(self.episode.next).is_some_and(|ceiling| *ceiling >= GOOD);
        PATIENCE[self.episode.number as usize % PATIENCE.len()] * if is_there { 3 } else { 1 }
    }

    fn is_in_gap(&self) -> bool {
        self.episode.gap.0 == self.episode.next && self.episode.gap.1 > 0
    }

    /// `usual` is what the control is worth to an explorer.
    pub(super) fn worth(&mut self, key: Key, control: &Control, usual: f32) -> f32 {
        let (next, last) = (self.episode.next, self.wishes.len() - 1);
        let merit = if self.is_in_gap() { 0.0 } else { self.merit(next, key, control) };
        let types = matches!(control.kind, Kind::Send | Kind::SendByEnter | Kind::SendByBack | Kind::Spoil);
        let usual = if types && self.episode.has_typed && self.episode.stall < 2 * NEARBY {
            usual / 20.0
        } else {
            usual
        };
        let rating = self.rating(key, control);
        // After the last step, its other matches are the likeliest way on.
        let again = if next > last { 1.0 + 8.0 * rating.fits[last].powi(2) } else { 1.0 };
        usual * rating.lures[next.min(last)] * again + MATCH * merit * merit
    }

    fn best_here(&mut self, step: usize, speller: &Speller, atlas: &Atlas) -> Option<(Move, f32)> {
        let merits = speller
            .scene
            .moves
            .iter()
            .map(|one| (*one, self.merit(step, one.key, &atlas.controls[&one.key])));
        merits
            .filter(|(_, merit)| *merit > 0.0)
            .reduce(|best, other| if other.1 > best.1 { other } else { best })
    }

    fn advance(&mut self, was_followed: bool) {
        let episode = &mut self.episode;
        self.followed.extend(was_followed.then_some(episode.next));
        (episode.next, episode.stall, episode.is_open, episode.is_at_end) =
            (episode.next + 1, 0, false, false);
    }

    pub(super) fn advise(&mut self, speller: &mut Speller, atlas: &mut Atlas) -> Advice {
        if speller.screen.activity.is_none() {
            return Advice::Explore;
        }
        loop {
            let next = self.episode.next;
            if self.is_in_gap() {
                self.episode.gap.1 -= 1;
                return Advice::Explore;
            }
            let Some(instruction) = self.wishes.get(next).map(|wish| wish.instruction) else {
                return self.finish(speller, atlas);
            };
            if !instruction.verb.needs_widget() {
                // Keys are often meant for the dialog that the last step opened, but seldom for one that awaits its OK.
                let is_blocked = !self.episode.typed.is_empty() && self.episode.luck("confirm") <= 0.7
                    || matches!(instruction.verb, Verb::Menu | Verb::Swipe(_));
                self.episode.credit += u32::from(next == 0 && self.episode.stall == 0);
                return is_blocked
                    .then(|| self.confirm(speller, atlas))
                    .flatten()
                    .unwrap_or_else(|| self.press(speller));
            }
            if instruction.verb == Verb::Select {
                return self.select(speller);
            }
            let after = self.best_here(next + 1, speller, atlas).map_or(0.0, |(_, merit)| merit);
            let found = self.option(speller, atlas).or_else(|| self.best_here(next, speller, atlas));
            // A field takes one value at a time, so the same field again is that of another entry.
            let is_taken = |one: &Move| {
                let field = one.widget.filter(|_| one.kind == Kind::Spoil);
                field.is_some_and(|field| self.episode.typed.contains(&Selector::of(speller.screen, field)))
            };
            let found = found.filter(|(one, _)| !is_taken(one) || self.episode.credit == 0);
            let (package, activity) =
                speller.screen.activity.as_deref().and_then(|name| name.rsplit_once('.')).unwrap_or_default();
            let is_the_app = next == 0 && self.wishes[0].names_app(package);
            let is_there = instruction.verb == Verb::GoTo
                && found.is_none_or(|(_, merit)| merit < GOOD)
                && (after >= GOOD
                    || is_the_app
                    || self.wishes[next].fit_of_words(&Terms::of(activity)) >= GOOD);
            if is_there {
                self.advance(true);
            } else if let Some((one, _)) = found {
                if let Some(advice) = self.carry_out(one, speller, atlas) {
                    return advice;
                }
            } else if after >= GOOD && self.episode.has_typed && self.episode.luck((next, "skip")) < 0.7 {
                self.advance(false);
            } else if let Some(advice) = self.confirm(speller, atlas).or_else(|| self.look_further(speller)) {
                return advice;
            } else if self.episode.stall >= self.patience()
                || after >= GOOD && self.ceilings[next] < GOOD && self.episode.luck((next, "skip")) <= 0.5
            {
                self.advance(false);
            } else {
                self.episode.stall += 1;
                return Advice::Explore;
            }
        }
    }

    fn look_further(&mut self, speller: &mut Speller) -> Option<Advice> {
        let Episode { next, stall, .. } = self.episode;
        let is_upright =
            |one: &&Move| one.widget.is_some_and(|it| !look::scrolls_sideways(&speller.screen.widgets[it]));
        let onward = *speller.scene.moves.iter().filter(|one| one.kind == Kind::Onward).find(is_upright)?;
        let is_worth_it = next > 0 && stall < NEARBY && self.episode.luck((next, "scroll")) <= 0.8;
        self.episode.stall += u32::from(is_worth_it);
        is_worth_it.then(|| Advice::Make(onward, speller.steps(onward)))
    }

    /// After the last step its dialogs are confirmed and the app is explored from there, for longer each time.
    fn finish(&mut self, speller: &mut Speller, atlas: &mut Atlas) -> Advice {
        if let Some(advice) = self.confirm(speller, atlas) {
            return advice;
        }
        let number = self.episode.number;
        self.episode.stall += 1;
        // Much only takes effect when its screen is left.
        let back = speller.scene.moves.iter().find(|one| one.kind == Kind::Back);
        if let Some(back) = back.filter(|_| self.episode.stall == 1 && self.episode.luck("leave") <= 0.5) {
            return Advice::Make(*back, speller.steps(*back));
        }
        if self.episode.stall <= if number % 6 == 5 { 150 } else { (8 + 4 * number).min(30) } {
            return Advice::Explore;
        }
        // Some crashes need the steps twice, or what the first round has entered.
        if number % 3 == 2 {
            return Advice::Reinstall;
        }
        self.start_episode(atlas, speller.dice);
        Advice::Explore
    }
}
