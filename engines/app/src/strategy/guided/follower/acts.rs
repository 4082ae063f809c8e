//! Carries out one step of a report, once it is decided where.

use drover_android::phone::Pace;

use super::{Advice, Follower};
use crate::report::lexicon::Terms;
use crate::report::matching::{FAIR, Face};
use crate::report::{Value, Verb};
use crate::script::{Action, Direction, Plain, Selector, Step, Touch};
use crate::strategy::choices::{self, PAUSE};
use crate::strategy::guided::atlas::Atlas;
use crate::strategy::guided::moves::{Kind, Move};
use crate::strategy::guided::steps::Speller;
use crate::strategy::look::{self, Role, fingerprint};
use crate::strategy::values::Field;

impl Follower<'_> {
    /// Sends the form, or accepts the dialog, that the last step has left open.
    pub(super) fn confirm(&mut self, speller: &mut Speller, atlas: &Atlas) -> Option<Advice> {
        self.episode.credit = std::mem::take(&mut self.episode.credit).checked_sub(1)?;
        let moves = &speller.scene.moves;
        let of_kind = |kind| moves.iter().find(|one| one.kind == kind);
        let button = moves.iter().find(|one| {
            let control = &atlas.controls[&one.key];
            one.kind == Kind::Tap
                && control.role == Role::Confirm
                && (control.face.is_overlaid || speller.screen.is_foreign)
        });
        let plain = of_kind(Kind::Send).filter(|one| atlas.controls[&one.key].role == Role::Confirm);
        let keys = if self.episode.typed.is_empty() == (self.episode.luck("key") <= 0.7) {
            of_kind(Kind::SendByBack)
        } else {
            of_kind(Kind::SendByEnter)
        };
        let Some(&one) = plain.or(button).or(keys) else {
            self.episode.credit = 0;
            return None;
        };
        let last = speller.steps(one).pop()?;
        let steps = [self.filling(speller), vec![last]].concat();
        self.episode.typed.clear();
        self.episode.stall += u32::from(self.episode.next < self.wishes.len());
        if one.kind != Kind::Tap {
            self.episode.credit =
                self.episode.credit.min(u32::from(plain.is_some() && self.episode.next == self.wishes.len()));
        }
        Some(Advice::Make(one, steps))
    }

    /// For the fields that the report says nothing about.
    fn filling(&self, speller: &mut Speller) -> Vec<Step> {
        let is_free = |step: &Step| !matches!(&step.action, Action::Type { field, .. } if self.episode.typed.contains(field));
        speller.fill_blanks(None).into_iter().filter(is_free).collect()
    }

    /// The choice that gives an opened setting its value.
    pub(super) fn option(&mut self, speller: &Speller, atlas: &Atlas) -> Option<(Move, f32)> {
        let Verb::Type(value) = &self.wishes[self.episode.next].instruction.verb else { return None };
        let wanted = Terms::of(if let Value::Text(text) = value { text } else { "" });
        let merit = |one: &Move| match (&atlas.controls[&one.key], one.kind) {
            (_, Kind::Spoil) => 3.0 + self.episode.luck(one.key),
            (control, Kind::Tap) if control.face.is_overlaid && control.face.is_row && !control.is_on => {
                0.1 + 2.0 * wanted.fit(&Terms::of(&control.face.label)) + self.episode.luck(one.key) / 2.0
            }
            _ => 0.0,
        };
        let is_asked = self.episode.stall == 0 && self.episode.typed.is_empty() && self.episode.next > 0;
        let is_open = self.episode.is_open
            || is_asked && speller.scene.fields.len() == 1 && look::overlay(speller.screen).is_some();
        let merits = speller.scene.moves.iter().filter(|_| is_open).map(|one| (*one, merit(one)));
        merits
            .filter(|(_, merit)| *merit > 0.0)
            .reduce(|best, other| if other.1 > best.1 { other } else { best })
    }

    /// `None` if things are already as the step wants them.
    pub(super) fn carry_out(&mut self, one: Move, speller: &mut Speller, atlas: &Atlas) -> Option<Advice> {
        let (next, screen) = (self.episode.next, speller.screen);
        let (verb, control) = (&self.wishes[next].instruction.verb, &atlas.controls[&one.key]);
        let touch =
            |how| Vec::from_iter(one.widget.map(|widget| Step::from(choices::touch(how, screen, &[widget]))));
        let steps = match (verb, one.widget) {
            (Verb::TurnOn | Verb::TurnOff, Some(widget))
                if control.is_on == (*verb == Verb::TurnOn)
                    && (control.is_on
                        || screen.widgets[widget..screen.below(widget).end].iter().any(look::is_switch))
                    && self.episode.luck((next, "toggle")) <= 0.6 =>
            {
                self.advance(true);
                return None;
            }
            (Verb::Type(value), Some(field)) if one.kind == Kind::Spoil => self.typing(value, field, speller),
            (Verb::Type(_), _) if !self.episode.is_open => {
                (self.episode.is_open, self.episode.used) = (true, Some(one.key));
                return Some(Advice::Make(one, speller.steps(one)));
            }
            (Verb::LongPress, Some(_)) => touch(Touch::LongPress),
            (Verb::DoubleTap, Some(_)) => touch(Touch::DoubleTap),
            (_, Some(button)) if speller.scene.senders.contains(&button) => {
                let fills =
                    self.episode.luck((next, "fill")) < if self.episode.typed.is_empty() { 0.4 } else { 0.7 };
                let filling = if fills { self.filling(speller) } else { Vec::new() };
                self.episode.typed.clear();
                [filling, touch(Touch::Tap)].concat()
            }
            _ => speller.steps(one),
        };
        Some(self.conclude(one, steps))
    }

    fn typing(&mut self, value: &Value, index: usize, speller: &mut Speller) -> Vec<Step> {
        let (field, number) = (Field::at(speller.screen, index), self.episode.number as usize);
        let text = match value {
            Value::Text(text) => text.clone(),
            Value::Long => field.long(number),
            // Reporters seldom know that their value mattered.
            Value::Any if number.is_multiple_of(2) => field.valid(number / 2, speller.dice),
            Value::Any => field.odd(number / 2, speller.constants, speller.dice),
            Value::Invalid => field.odd(number, speller.constants, speller.dice),
        };
        // A value that names no field is meant for all that take it, if it is a number.
        let face = Face::of(speller.screen, index);
        let is_unnamed = self.wishes[self.episode.next].fit_of_name(&face) < FAIR
            && Field::at(speller.screen, index).is_numeric();
        let is_alike =
            |other: &usize| *other == index || is_unnamed && Field::at(speller.screen, *other) == field;
        let fields: Vec<_> = speller.scene.fields.iter().copied().filter(is_alike).collect();
        let fields = if fields.is_empty() { vec![index] } else { fields };
        self.episode.typed.extend(fields.iter().map(|field| Selector::of(speller.screen, *field)));
        fields.into_iter().map(|field| speller.typing(field, text.clone())).collect()
    }

    /// Explores until rows can be selected, and then taps those in sight.
    pub(super) fn select(&mut self, speller: &mut Speller) -> Advice {
        let of_kind = |kind| speller.scene.moves.iter().find(|one| one.kind == kind).copied();
        let Some(gather) = of_kind(Kind::Gather) else {
            self.episode.stall += 1;
            if self.episode.stall > 3 * self.patience() {
                self.advance(false);
            }
            return Advice::Explore;
        };
        let target = look::words(&self.wishes[self.episode.next].instruction.target);
        let wants_end =
            !self.episode.is_at_end && target.iter().any(|word| word == "last" || word == "bottom");
        if let Some(to_end) = of_kind(Kind::ToEnd).filter(|_| wants_end) {
            self.episode.is_at_end = true;
            return Advice::Make(to_end, speller.steps(to_end));
        }
        speller.round = 0;
        let mut steps = speller.steps(gather);
        // The report says itself what is done with them.
        steps.pop();
        self.conclude(gather, steps)
    }

    /// Carries out a step that needs no widget.
    pub(super) fn press(&mut self, speller: &mut Speller) -> Advice {
        use Plain::{Back, DestroyActivities, Enter, Home, Kill, Launch, Menu, Rotate};
        let verb = &self.wishes[self.episode.next].instruction.verb;
        let keys = |keys: &[Plain]| keys.iter().map(|key| Action::Plain(*key)).collect();
        let scrolling =
            speller.scene.moves.iter().filter(|one| one.kind == Kind::Onward).filter_map(|one| one.widget);
        let (kind, actions): (_, Vec<_>) = match verb {
            Verb::Menu => (Kind::Menu, keys(&[Menu])),
            Verb::Back => (Kind::Back, keys(&[Back])),
            Verb::Enter => (Kind::SendByEnter, keys(&[Enter])),
            Verb::Rotate => (Kind::Pull, keys(&[Rotate])),
            Verb::Home if self.episode.luck("destroy") > 0.6 => {
                (Kind::Destroy, keys(&[Home, DestroyActivities, Launch]))
            }
            Verb::Home => (Kind::Leave, keys(&[Home, Launch])),
            Verb::Restart => (Kind::Kill, keys(&[Home, Kill, Launch])),
            Verb::Swipe(way) => {
                let onward = scrolling.min().map(|widget| choices::scroll(speller.screen, widget, true));
                let swipe = way
                    .map(|way| Action::Swipe(way, None))
                    .or(onward)
                    .unwrap_or(Action::Swipe(Direction::Left, None));
                // Reporters do not count their swipes.
                (Kind::Pull, vec![swipe; 1 + (self.episode.luck("swipes").powi(2) * 7.0) as usize])
            }
            _ => (Kind::Wait, vec![Action::Wait(PAUSE)]),
        };
        let known = speller
            .scene
            .moves
            .iter()
            .find(|one| one.kind == kind && matches!(kind, Kind::Menu | Kind::Back));
        let one = known.copied().unwrap_or(Move { key: fingerprint(kind), family: 0, kind, widget: None });
        let advice = self.conclude(one, actions.into_iter().map(Step::from).collect());
        self.episode.credit = 0;
        advice
    }

    fn conclude(&mut self, one: Move, mut steps: Vec<Step>) -> Advice {
        self.advance(true);
        (self.episode.credit, self.episode.used, self.episode.has_typed) =
            (2, Some(one.key), one.kind == Kind::Spoil);
        let is_chased = self.wishes.get(self.episode.next).is_some_and(|wish| wish.instruction.is_quick);
        let is_hasty = self.episode.number > 3 && self.episode.luck((self.episode.next, "haste")) > 0.9;
        if let Some(last) = steps.last_mut().filter(|_| is_chased || is_hasty) {
            last.pace = Pace::Hurried;
        }
        Advice::Make(one, steps)
    }
}
