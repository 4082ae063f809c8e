//! The English that reports and labels are written in.

use itertools::Itertools;

use super::Value;
use crate::strategy::look;

/// What a verb does, before its object is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Act {
    Tap,
    Open,
    Hold,
    Type,
    Change,
    Add,
    Clear,
    Enable,
    Disable,
    Turn,
    Swipe,
    Rotate,
    Leave,
    Wait,
    /// The verb is itself the label, as "share" is.
    Named,
    /// Nothing that is done in the app.
    Idle,
}

const ACTS: [(Act, &str); 16] = [
    (
        Act::Tap,
        "tap click press hit touch push choose chose select pick toggle use double-tap double-click doubletap expand",
    ),
    (Act::Open, "open go goto navigate launch start run visit access view browse return reopen switch come"),
    (
        Act::Hold,
        "hold touch-hold tap-hold press-hold click-hold long-press long-tap long-click longpress longtap longclick",
    ),
    (Act::Type, "type enter input insert write paste fill put provide"),
    (Act::Change, "change set"),
    (Act::Add, "add append"),
    (Act::Clear, "clear delete remove erase empty"),
    (Act::Enable, "enable activate tick check"),
    (Act::Disable, "disable deactivate untick uncheck deselect"),
    (Act::Turn, "turn"),
    (Act::Swipe, "swipe scroll slide drag fling pull"),
    (Act::Rotate, "rotate tilt"),
    (Act::Leave, "leave exit minimize minimise background kill restart relaunch"),
    (Act::Wait, "wait"),
    (
        Act::Named,
        "create edit modify rename save share send search export import backup restore refresh sync play pause stop \
         sort filter copy move login register confirm accept cancel submit attach undo reset record skip allow deny",
    ),
    (Act::Idle, "install download upgrade update see observe notice note watch get build expect"),
];

/// Words that labels and reporters use for each other. The first stands for all.
const SYNONYMS: [&str; 17] = [
    "add new create plus fab insert compose",
    "delete remove trash erase bin discard",
    "setting preference pref config configuration gear cog",
    "edit modify editor pencil rename",
    "ok okay confirm yes accept done apply tick checkmark",
    "drawer sidebar hamburger navigation nav burger",
    "search find magnifier magnify",
    "refresh reload sync",
    "next continue proceed forward",
    "login signin",
    "register signup",
    "about info information",
    "url address link",
    "picture image photo",
    "folder directory",
    "favorite favourite star bookmark",
    "email mail",
];

const DETERMINERS: &str = "a an the any some this that these those my your its their every each another one";
/// They name no widget.
const FILLERS: &str =
    "to on in into of at for from with as or and it them then now again i you we there here up";
/// They say what kind of widget is meant, or repeat the verb.
const KINDS: &str = "button btn icon option item entry field box checkbox screen page view tab section feature activity \
                     dialog link text value edittext textview action menu row list fragment element";

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

/// With `forgives`, one slip of a finger is overlooked.
pub(super) fn act(word: &str, forgives: bool) -> Option<Act> {
    let word = word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    // These are nouns far more often.
    if is_in("browser settings setting types records views notes filters backups imports exports", &word) {
        return None;
    }
    let find = |is_it: &dyn Fn(&str) -> bool| {
        ACTS.iter().find(|(_, verbs)| verbs.split(' ').any(is_it)).map(|(act, _)| *act)
    };
    let is_slip = |verb: &str| {
        let is_swap = verb.chars().sorted().eq(word.chars().sorted());
        strsim::osa_distance(verb, &word) == 1
            && (verb.len() >= 6 || verb.len() >= 4 && is_swap || verb == "click")
    };
    let root = stem(&word);
    find(&|verb| verb == word || stem(verb) == root).or_else(|| find(&is_slip).filter(|_| forgives))
}

fn stem(word: &str) -> String {
    let cut = |word: &str, ending: &str| {
        word.strip_suffix(ending).filter(|rest| rest.len() >= 3 || *rest == "go").map(str::to_owned)
    };
    let mut root = cut(word, "ies")
        .map(|rest| rest + "y")
        .or_else(|| cut(word, "s").filter(|rest| !rest.ends_with('s')))
        .unwrap_or_else(|| word.to_owned());
    root = ["ing", "ed", "ally", "ly", "e"].iter().find_map(|ending| cut(&root, ending)).unwrap_or(root);
    if root.len() > 3 && root.chars().rev().take(2).all_equal() {
        root.pop();
    }
    root
}

pub(super) fn is_determiner(word: &str) -> bool {
    // In capitals it is mostly a name: "account A".
    word != "A" && is_in(DETERMINERS, word)
}

pub(super) fn is_indefinite(word: &str) -> bool {
    is_in("a an any some another", word)
}

pub(super) fn is_idle(text: &str) -> bool {
    text.split(' ').any(|word| act(word, false).is_some()) || trimmed(text).is_empty()
}

pub(super) fn number(word: &str) -> Option<usize> {
    let named =
        ["two", "three", "four", "five", "six"].iter().position(|name| name.eq_ignore_ascii_case(word));
    named.map(|at| at + 2).or(word.parse().ok())
}

/// A phrase without the small words before and after it.
pub(super) fn trimmed(phrase: &str) -> String {
    let is_small = |word: &&str| is_determiner(word) || is_in(FILLERS, word) || is_in("off", word);
    let mut words = phrase.trim_matches([':', ' ']).split_whitespace().skip_while(is_small).collect_vec();
    while words.pop_if(|word| is_small(&&**word)).is_some() {}
    words.join(" ")
}

/// Whether the phrase has one of `names`, and nothing else but `besides`.
fn is_only(phrase: &str, names: &str, besides: &str) -> bool {
    let words = look::words(phrase);
    let is_allowed = |word: &String| {
        [names, besides, DETERMINERS, FILLERS, "button key icon"].iter().any(|list| is_in(list, word))
    };
    words.iter().any(|word| is_in(names, word)) && words.iter().all(is_allowed)
}

pub(super) fn is_menu(phrase: &str) -> bool {
    is_only(phrase, "menu overflow dots dot", "three 3 options option top right main") || phrase == "⋮"
}

pub(super) fn is_back(phrase: &str) -> bool {
    is_only(phrase, "back previous", "arrow hardware device phone system android screen page")
}

pub(super) fn is_home(phrase: &str) -> bool {
    is_only(phrase, "home launcher android", "screen main view phone device")
        && !phrase.contains("home screen of")
}

/// Whether it names a part of an app, which has to be opened first.
pub(super) fn is_place(phrase: &str) -> bool {
    look::words(phrase)
        .iter()
        .any(|word| is_in("settings preferences drawer sidebar screen page tab section menu", word))
}

pub(super) fn kind_of_value(phrase: &str) -> Option<Value> {
    const TEXTS: [(&str, &str); 12] = [
        ("empty blank nothing", ""),
        ("apostrophe apostrophes", "it's"),
        ("quote quotes quotation", "a\"b'c"),
        ("comma commas", "1,5"),
        ("space spaces whitespace", " "),
        ("slash slashes backslash", "a/b\\c"),
        ("special symbols symbol", "!@#$%^&*(['\"\\/"),
        ("emoji emojis unicode accented", "é中😀"),
        ("negative", "-1"),
        ("zero", "0"),
        ("decimal fraction", "1.5"),
        ("dot period", "."),
    ];
    let words = look::words(phrase);
    let has = |names: &str| words.iter().any(|word| is_in(names, word));
    let text = TEXTS.iter().find(|(names, _)| has(names)).map(|(_, text)| Value::Text((*text).to_owned()));
    let long = has("long large big huge high").then_some(Value::Long);
    text.or(long)
        .or(has("invalid wrong incorrect bad malformed illegal garbage random").then_some(Value::Invalid))
}

/// A phrase or a label, as the words that it is matched by, each with its weight.
#[derive(Clone, Debug, Default)]
pub(crate) struct Terms(Vec<Term>);

#[derive(Clone, Debug)]
struct Term {
    root: String,
    /// Its line in [`SYNONYMS`].
    sense: Option<usize>,
    weight: f32,
}

impl Terms {
    pub(crate) fn of(text: &str) -> Self {
        let text = if text.trim() == "+" || text.starts_with("+ ") {
            text.replacen('+', "add ", 1)
        } else {
            text.to_owned()
        };
        let joined = look::words(&text)
            .join(" ")
            .replace("log in", "login")
            .replace("sign in", "signin")
            .replace("sign up", "signup");
        let term = |word: &str| {
            let root = stem(word);
            let sense = SYNONYMS.iter().position(|line| {
                line.split(' ')
                    .any(|known| known[..1] == root[..root.ceil_char_boundary(1)] && stem(known) == root)
            });
            let weight = match word {
                _ if is_determiner(word) || is_in(FILLERS, word) => 0.05,
                _ if is_in(KINDS, word) => 0.2,
                _ => 1.0,
            };
            Term { root, sense, weight }
        };
        Self(joined.split_whitespace().map(term).collect())
    }

    /// Whether it names nothing in particular.
    pub(crate) fn is_vague(&self) -> bool {
        self.0.iter().all(|term| term.weight < 1.0)
    }

    /// The share of these words that `other` has too, from 0 to 1.
    pub(crate) fn share_in(&self, other: &Self) -> f32 {
        let found =
            |term: &Term| other.0.iter().map(|candidate| term.likeness(candidate)).fold(0.0, f32::max);
        let total: f32 = self.0.iter().map(|term| term.weight).sum();
        self.0.iter().map(|term| term.weight * found(term)).sum::<f32>() / total.max(0.2)
    }

    /// How well a label fits this phrase, from 0 to 1. Reporters add more words than they leave out.
    pub(crate) fn fit(&self, label: &Self) -> f32 {
        label.share_in(self).powf(0.5) * self.share_in(label).powf(0.4)
    }
}

impl Term {
    fn likeness(&self, other: &Self) -> f32 {
        let (short, long) = if self.root.len() < other.root.len() {
            (&self.root, &other.root)
        } else {
            (&other.root, &self.root)
        };
        match () {
            () if short == long => 1.0,
            () if self.sense.is_some() && self.sense == other.sense => 0.8,
            () if short.len() >= 5
                && long.len() - short.len() <= 1
                && strsim::osa_distance(short, long) == 1 =>
            {
                0.8
            }
            () if short.len() >= 4 && (long.starts_with(short) || long.ends_with(short)) => 0.6,
            () => 0.0,
        }
    }
}
