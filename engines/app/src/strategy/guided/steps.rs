//! Spells a move out in steps.

use drover_android::phone::Pace;
use drover_android::ui::{Screen, Widget};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::moves::{Kind, Move, Scene};
use crate::script::{Action, Direction, Plain, Selector, Step, Touch};
use crate::strategy::choices::{self, PAUSE};
use crate::strategy::values::Field;

/// A list that goes on for longer than this is taken to have no end.
const MAX_SCROLLS: usize = 30;
const MAX_GATHERED: usize = 8;

pub(crate) struct Speller<'a> {
    /// How often the move has been tried before.
    pub round: usize,
    pub screen: &'a Screen,
    pub scene: &'a Scene,
    pub constants: &'a [String],
    pub dice: &'a mut ChaCha8Rng,
}

impl Speller<'_> {
    pub(crate) fn steps(&mut self, one: Move) -> Vec<Step> {
        use Plain::{Back, DestroyActivities, Enter, Home, Kill, Launch, Menu, Rotate};
        let (screen, round, index) = (self.screen, self.round, one.widget.unwrap_or_default());
        let keys =
            |keys: &[Plain]| keys.iter().map(|key| Step::from(Action::Plain(*key))).collect::<Vec<_>>();
        let touch = |how, widgets: &[usize]| vec![Step::from(choices::touch(how, screen, widgets))];
        let swipe = |way| vec![Action::Swipe(way, one.widget.map(|row| Selector::of(screen, row))).into()];
        match one.kind {
            Kind::Launch => keys(&[Launch]),
            Kind::Tap => touch(Touch::Tap, &[index]),
            Kind::LongPress => touch(Touch::LongPress, &[index]),
            Kind::Send => [self.fill(), touch(Touch::Tap, &[index])].concat(),
            Kind::SendByEnter => [self.fill(), keys(&[Enter])].concat(),
            Kind::SendByBack => [self.fill(), keys(&[Back])].concat(),
            Kind::Spoil => {
                let text = Field::at(screen, index).odd(round, self.constants, self.dice);
                [self.fill_blanks(Some(index)), vec![self.typing(index, text), self.sending()]].concat()
            }
            Kind::Gather => {
                let choosing =
                    self.options().into_iter().flat_map(|option| touch(Touch::Tap, &[option])).collect();
                [self.fill_blanks(None), choosing, touch(Touch::Tap, &[index])].concat()
            }
            Kind::Onward => vec![choices::scroll(screen, index, true).into()],
            Kind::Backward => vec![choices::scroll(screen, index, false).into()],
            Kind::ToEnd => vec![choices::scroll(screen, index, true).into(); MAX_SCROLLS],
            Kind::SwipeLeft => swipe(Direction::Left),
            Kind::SwipeRight => swipe(Direction::Right),
            Kind::Pull => [swipe(Direction::Down), swipe(Direction::Up)].concat(),
            Kind::Drawer => swipe(Direction::FromEdge),
            Kind::Menu => keys(&[Menu]),
            Kind::Back => keys(&[Back]),
            Kind::Wait => vec![Action::Wait(PAUSE).into()],
            Kind::Rotate => keys(&[Rotate, Rotate]),
            Kind::Leave => keys(&[Home, Launch]),
            Kind::Destroy => keys(&[Home, DestroyActivities, Launch]),
            Kind::Kill => keys(&[Home, Kill, Launch]),
            Kind::DoubleTap => touch(Touch::DoubleTap, &[index]),
            Kind::TwoFingers => touch(Touch::Tap, &[self.partner(one), index]),
            Kind::Race => {
                let ways: [&[Plain]; 3] = [&[Rotate, Rotate], &[Back], &[Home, Launch]];
                let tap = Step { action: choices::touch(Touch::Tap, screen, &[index]), pace: Pace::Hurried };
                let filling = if self.scene.senders.contains(&index) { self.fill() } else { Vec::new() };
                [filling, vec![tap], keys(ways[(one.key as usize % 3 + round) % 3])].concat()
            }
        }
    }

    pub(crate) fn typing(&self, field: usize, text: String) -> Step {
        Action::Type { text, field: Selector::of(self.screen, field) }.into()
    }

    /// Gives each empty field a valid value.
    pub(super) fn fill_blanks(&mut self, spared: Option<usize>) -> Vec<Step> {
        let is_blank = |Widget { text, hint, .. }: &Widget| text.trim().is_empty() || text == hint;
        let (screen, scene) = (self.screen, self.scene);
        let blanks =
            scene.fields.iter().filter(|field| Some(**field) != spared && is_blank(&screen.widgets[**field]));
        blanks.map(|field| self.valid(*field)).collect()
    }

    /// In a form with no blank, one field or all get new values: what is there may be what spoilt it.
    fn fill(&mut self) -> Vec<Step> {
        let (steps, all) = (self.fill_blanks(None), &self.scene.fields);
        if !steps.is_empty() {
            return steps;
        }
        let count = if self.dice.random() { all.len() } else { 1 };
        let fields: Vec<_> = all.sample(self.dice, count).copied().collect();
        fields.into_iter().map(|field| self.valid(field)).collect()
    }

    fn valid(&mut self, field: usize) -> Step {
        let text = Field::at(self.screen, field).valid(self.round, self.dice);
        self.typing(field, text)
    }

    /// At first the last rows in sight, and later any.
    fn options(&mut self) -> Vec<usize> {
        let options = &self.scene.options;
        if self.scene.is_selecting && self.round < 2 {
            return options[options.len().saturating_sub(MAX_GATHERED)..].to_vec();
        }
        let count = self.dice.random_range(1..=MAX_GATHERED.min(2 + self.round));
        options.sample(self.dice, count).copied().collect()
    }

    /// Mostly with the likeliest button.
    fn sending(&mut self) -> Step {
        let senders = &self.scene.senders;
        let has_back = self.scene.moves.iter().any(|one| one.kind == Kind::SendByBack);
        let is_likeliest = !has_back && (self.round == 0 || self.dice.random_bool(0.6));
        let way = if is_likeliest { 0 } else { self.dice.random_range(0..=senders.len()) };
        match senders.get(way) {
            Some(button) => choices::touch(Touch::Tap, self.screen, &[*button]).into(),
            None => {
                Action::Plain(if has_back && self.dice.random() { Plain::Back } else { Plain::Enter }).into()
            }
        }
    }

    /// Another widget for a second finger, at best one of the same kind.
    fn partner(&mut self, one: Move) -> usize {
        let index = one.widget.unwrap_or_default();
        let taps =
            self.scene.moves.iter().filter(|other| other.kind == Kind::Tap && other.widget != one.widget);
        let others: Vec<_> = taps.filter_map(|other| other.widget).collect();
        let name = |index: usize| (&self.screen.widgets[index].class, self.screen.widgets[index].depth);
        let weight = |other: &usize| if name(*other) == name(index) { 20 } else { 1 };
        others.choose_weighted(self.dice, weight).copied().unwrap_or(index)
    }
}
