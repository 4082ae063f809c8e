//! What is typed into a field: values that it should take, and values at and beyond its bounds.

use drover_android::ui::Screen;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::look;

/// Android's `InputType`: a class in the lowest four bits, and a variation in the next eight.
const CLASS: u32 = 0xf;
const CLASS_AND_VARIATION: u32 = 0xfff;

/// In the order in which they are tried: those that break most programs come first.
const ODD_NUMBERS: [&str; 11] =
    ["", "111111111111", "0", "-1", ".", "3.5", "2147483647", "1000", "-", "99999999999999999999", "007"];
const ODD_ADDRESSES: [&str; 8] =
    ["xyz", "http:", "", "http://example.com", "a b", "https://[", "ftp://a:99999/%", "a@b.2"];
const ODD_TEXTS: [&str; 10] =
    ["", "a'b\"c\\/%s(*", "111111111111", " ", "x", "http:", "é中😀", "-1", "<b>&amp;{0}", "../a.b"];
const LONG_TEXT: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sort {
    Number,
    Pin,
    Port,
    Phone,
    Date,
    Time,
    Email,
    Address,
    Host,
    Password,
    Text,
}

/// A text field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Field(Sort);

impl Field {
    pub(crate) fn at(screen: &Screen, index: usize) -> Self {
        const NAMES: [(Sort, &str); 12] = [
            (Sort::Port, "port"),
            (Sort::Pin, "pin"),
            (Sort::Password, "password passphrase pass pwd"),
            (Sort::Email, "email mail"),
            (Sort::Address, "url uri link website"),
            (Sort::Host, "host hostname domain ip"),
            (Sort::Text, "name title"),
            (Sort::Address, "server feed"),
            (Sort::Phone, "phone mobile"),
            (Sort::Date, "date birthday"),
            (Sort::Time, "time"),
            (Sort::Number, "amount number count price quantity age size weight height year"),
        ];
        let widget = &screen.widgets[index];
        let words = look::words(&format!("{} {}", look::label(screen, index), widget.id));
        let is_named = |names: &str| names.split(' ').any(|name| words.iter().any(|word| word == name));
        let named = NAMES.iter().find(|(_, names)| is_named(names)).map(|(sort, _)| *sort);
        Self(match (widget.input_type & CLASS, widget.input_type & CLASS_AND_VARIATION) {
            (_, 0x12) => Sort::Pin,
            (2, _) => named.filter(|sort| matches!(sort, Sort::Port | Sort::Pin)).unwrap_or(Sort::Number),
            (3, _) => named.filter(|sort| *sort == Sort::Phone).unwrap_or(Sort::Number),
            (_, 0x24) => Sort::Time,
            (4, _) => Sort::Date,
            (_, 0x11) => named.filter(|sort| *sort == Sort::Host).unwrap_or(Sort::Address),
            (_, 0x21 | 0xd1) => Sort::Email,
            (_, 0x81 | 0x91 | 0xe1) => Sort::Password,
            _ if widget.text.contains("://") => Sort::Address,
            _ if widget.text.parse::<f64>().is_ok() && named.is_none() => Sort::Number,
            _ => named.unwrap_or(Sort::Text),
        })
    }

    /// A password is always the same, so that it can be confirmed, and used to log in later. Names differ from
    /// round to round, and numbers mostly grow, as readings do.
    pub(crate) fn valid(self, round: usize, dice: &mut ChaCha8Rng) -> String {
        let values: &[&str] = match self.0 {
            Sort::Number if round < 3 || dice.random() => return (10 * (round % 9 + 1)).to_string(),
            Sort::Number => &["1", "2", "5"],
            Sort::Pin => &["1234"],
            Sort::Port => &["8080"],
            Sort::Phone => &["2025550123"],
            Sort::Date => &["2025-05-14", "05/14/2025"],
            Sort::Time => &["10:30"],
            Sort::Email => &["ada@example.com"],
            Sort::Address => &["https://example.com", "https://example.com", "example.com"],
            Sort::Host => &["example.com"],
            Sort::Password => &["Passw0rd!2345"],
            Sort::Text => return format!("Test{}", round + 1),
        };
        values[dice.random_range(0..values.len())].to_owned()
    }

    /// Another value in each round. Every third is one of the app's `constants`, if it has any.
    pub(crate) fn odd(self, round: usize, constants: &[String], dice: &mut ChaCha8Rng) -> String {
        let is_numeric = self.is_numeric();
        // A script has one step a line.
        let fits =
            |text: &str| !text.contains(char::is_control) && (!is_numeric || text.parse::<f64>().is_ok());
        let mut fitting: Vec<_> = constants.iter().filter(|text| fits(text)).collect();
        fitting.sort_by_key(|text| text.parse::<f64>().is_ok());
        if round % 3 == 2 && !fitting.is_empty() {
            // The likeliest come first, in turn with any.
            let rank = if round.is_multiple_of(2) { round / 6 } else { dice.random_range(0..fitting.len()) };
            return fitting[rank % fitting.len()].clone();
        }
        let round = if fitting.is_empty() { round } else { round - round / 3 };
        let values: &[&str] = match self.0 {
            _ if is_numeric => &ODD_NUMBERS,
            Sort::Address | Sort::Host | Sort::Email => &ODD_ADDRESSES,
            _ => &ODD_TEXTS,
        };
        values.get(round % (values.len() + 1)).map_or_else(|| self.long(1), |text| (*text).to_owned())
    }

    pub(crate) fn is_numeric(self) -> bool {
        matches!(self.0, Sort::Number | Sort::Pin | Sort::Port | Sort::Phone)
    }

    /// Beyond an `int` or a line in even rounds, and beyond any number or screen in odd ones.
    pub(crate) fn long(self, round: usize) -> String {
        let (character, length) = if self.is_numeric() { ("9", 12) } else { ("w", 100) };
        character.repeat(if round.is_multiple_of(2) { length } else { LONG_TEXT })
    }

    pub(crate) fn any(self, constants: &[String], dice: &mut ChaCha8Rng) -> String {
        if dice.random() {
            self.valid(dice.random_range(0..9), dice)
        } else {
            self.odd(dice.random_range(0..1000), constants, dice)
        }
    }
}

#[cfg(test)]
mod tests {
    use drover_android::ui::{Ability, Widget};
    use rand::SeedableRng;

    use super::*;

    fn field(hint: &str, input_type: u32) -> Field {
        let widget =
            Widget { hint: hint.into(), input_type, abilities: Ability::Edit as u8, ..Widget::default() };
        Field::at(&Screen { widgets: vec![widget], ..Screen::default() }, 0)
    }

    #[test]
    fn a_field_is_known_by_its_type_or_else_by_its_label() {
        let sorts = [("Name", 0x21), ("Your E-Mail", 1), ("Server port", 2), ("Report", 1), ("Mail", 0x2002)];
        let expected = [Sort::Email, Sort::Email, Sort::Port, Sort::Text, Sort::Number];
        assert_eq!(sorts.map(|(hint, input_type)| field(hint, input_type).0), expected);
    }

    #[test]
    fn the_rounds_go_through_every_bound_and_the_constants_that_fit() {
        let (mut dice, constants) =
            (ChaCha8Rng::seed_from_u64(1), ["open sesame".to_owned(), "4711".to_owned()]);
        let typed: Vec<_> = (0..18).map(|round| field("", 2).odd(round, &constants, &mut dice)).collect();
        assert!(ODD_NUMBERS.iter().chain(&["4711"]).all(|value| typed.iter().any(|text| text == value)));
        assert!(!typed.contains(&constants[0]));
    }
}
