//! The user's block list: widgets that are never touched, and activities that are left at once.

use std::borrow::Cow;
use std::collections::BTreeSet;

use anyhow::Result;
use drover_android::phone::Input;
use drover_android::ui::{Ability, Bounds, Screen};
use drover_common::refuse;

use crate::script::{Action, Selector};
use crate::strategy::look;

enum Rule {
    Widget(Selector),
    /// By its class, with or without the package.
    Activity(String),
}

#[derive(Default)]
pub(crate) struct BlockList {
    /// Each with its line as it was written.
    rules: Vec<(String, Rule)>,
    pub matched: BTreeSet<String>,
    /// On the last screen.
    areas: Vec<Bounds>,
}

impl BlockList {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let mut list = Self::default();
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let Some(words) = shlex::split(line) else { refuse!("line {number}: a quotation is not closed") };
            // A rule is one term, so spaces need no quotes here.
            let term = words.join(" ");
            let Some(sign) = term.find(['=', '~']) else {
                if term.is_empty() {
                    continue;
                }
                refuse!(
                    "line {number}: write a rule as text=\"Log out\", id~delete or activity=PaymentActivity"
                );
            };
            let (key, value) = (term[..sign].trim(), term[sign + 1..].trim());
            let rule = match key.parse() {
                _ if value.is_empty() => refuse!("line {number}: the rule has no value"),
                Ok(key) => Rule::Widget(Selector {
                    key,
                    value: value.to_owned(),
                    is_part: term[sign..].starts_with('~'),
                    nth: 1,
                }),
                Err(_) if key.eq_ignore_ascii_case("activity") => Rule::Activity(value.to_lowercase()),
                Err(_) => {
                    refuse!("line {number}: `{key}` is none of text, desc, hint, id, class and activity")
                }
            };
            list.rules.push((term, rule));
        }
        Ok(list)
    }

    pub(crate) fn rules(&self) -> impl Iterator<Item = &String> {
        self.rules.iter().map(|(line, _)| line)
    }

    /// The screen as a strategy gets it: what is blocked can do nothing.
    pub(crate) fn censor<'a>(&mut self, screen: &'a Screen) -> Cow<'a, Screen> {
        self.areas.clear();
        let mut censored = Cow::Borrowed(screen);
        let activity = screen.activity.as_deref().unwrap_or_default().to_lowercase();
        for (line, rule) in &self.rules {
            let before = self.areas.len();
            match rule {
                Rule::Activity(name) => {
                    let rest = activity.strip_suffix(name.trim_start_matches('.'));
                    if rest.is_some_and(|rest| rest.is_empty() || rest.ends_with(['.', '$'])) {
                        censored.to_mut().is_foreign = true;
                        self.areas.push(screen.bounds);
                    }
                }
                Rule::Widget(selector) => self.areas.extend(
                    selector.matches(screen).map(|index| screen.widgets[look::taker(screen, index)].bounds),
                ),
            }
            if self.areas.len() > before {
                self.matched.insert(line.clone());
            }
        }
        for (index, widget) in screen.widgets.iter().enumerate() {
            let is_blocked = |area: &Bounds| {
                area.contains(widget.bounds.centre())
                    && (!widget.can(Ability::Scroll) || area.contains(widget.bounds.at(50, 1)))
            };
            if self.areas.iter().any(is_blocked) {
                censored.to_mut().widgets[index].abilities = 0;
            }
        }
        censored
    }

    /// Whether the action would land on something blocked on the screen that was censored last.
    pub(crate) fn forbids(&self, action: &Action, screen: &Screen) -> bool {
        let points = match (!self.areas.is_empty()).then_some(action).and_then(|action| action.input(screen))
        {
            Some(Input::Tap { points } | Input::DoubleTap { points } | Input::LongPress { points }) => points,
            Some(Input::Type { points, .. }) => points.to_vec(),
            // Across a row, it may delete or open that.
            Some(Input::Swipe { points: [from, to] }) if from.1 == to.1 => vec![from],
            _ => return false,
        };
        points.iter().any(|point| self.areas.iter().any(|area| area.contains(*point)))
    }
}

#[cfg(test)]
mod tests {
    use drover_android::ui::Widget;

    use super::*;

    #[test]
    fn a_label_blocks_its_row_and_nothing_else() {
        let widget = |depth, text: &str, abilities, top| Widget {
            depth,
            text: text.into(),
            abilities,
            bounds: Bounds(0, top, 100, top + 10),
            ..Widget::default()
        };
        let widgets = vec![widget(1, "", 1, 0), widget(2, "Log  out", 0, 0), widget(1, "About", 1, 10)];
        let screen = Screen { activity: Some("a.Main".into()), widgets, ..Screen::default() };
        let mut list =
            BlockList::parse("\u{feff}# Keep the session\r\n\r\nText = log out\r\nactivity=ain\r\n").unwrap();
        let abilities: Vec<_> = list.censor(&screen).widgets.iter().map(|widget| widget.abilities).collect();
        assert_eq!(abilities, [0, 0, 1]);
        assert_eq!(Vec::from_iter(list.matched), ["Text = log out"]);
        assert!(BlockList::parse("activity=.Main").unwrap().censor(&screen).is_foreign);
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        let error = |line: &str| BlockList::parse(&format!("id=a\n{line}")).err().unwrap().to_string();
        assert!(error("Log out").starts_with("line 2: write a rule as"));
        assert!(error("label=x").contains("`label` is none of"));
        assert!(error("text=").contains("no value"));
    }
}
