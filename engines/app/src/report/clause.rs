//! Turns English sentences into instructions.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex};

use super::document::patterns;
use super::lexicon::{self, Act};
use super::{Instruction, Value, Verb};
use crate::script::Direction;

/// Stand for the quotations of a line while it is cut up, so that nothing inside them counts as grammar.
const FIRST_QUOTE: u32 = 0xe000;
/// What "several times" is taken to mean.
const SEVERAL: usize = 4;
const MAX_TIMES: usize = 10;
/// Each of its instructions has a copy.
const MAX_SENTENCE_BYTES: usize = 400;

patterns! {
    QUOTATION = r#""([^"]*)"|“([^”]*)”|``(.*?)``|`([^`]*)`|‘([^’]*)’|«([^»]*)»|\B'([^']+)'\B"#;
    THAT_IS = r"(?i)\bi\.e\.";
    /// A state that is asked for, in place of the step that brings it about.
    STATE = r"(?i)^(?:make sure|make|ensure|have|with)(?: that)? (.+?) (?:is |are )?(?:turned |switched )?(?:(enabled|checked|active|is on)|disabled|unchecked|off)\b";
    QUOTE = r"\p{Co}";
    EXAMPLE = r"(?i)[,(]?\s*\b(?:e\.?g\b\.?|(?:for example|for instance|such as|say|like)\b)[,:]?\s*";
    /// What an example has become.
    GIVEN = r"\s*¶\s*(.*)$";
    ASIDE = r"\(([^()]*)\)";
    SENTENCE_END = r"[.!?;]+(?:\s+|$)";
    ARROW = r"\s*(?:-+>|=+>|→|»|>+)\s*";
    JOINT = r"(?i)\s*(,|\b(?:and|then|but|after that|afterwards|so that|so|while|when|whenever|if|after|before|until)\b)\s*";
    COMPLAINT = r"(?i)\b(?:crash\w*|force[ds]?[ -]?(?:clos|quit|stop)\w*|fc|npe|anr|\w*exception|freez\w*|hangs?|has stopped|closes|stops|can'?t|cannot|error|bug|fails?)\b";
    /// What the app does, and what is not to be done.
    NOT_AN_ORDER = r"(?i)^(?:the |this )?(?:app|application|it|nothing|dialog|screen)\b|\b(?:don'?t|not|never|cannot|can'?t|won'?t|asked|should|would|may|will|tested|is|are|was|were|has)\b";
    THE_APP = r"(?i)^(?:up )?(?:the |this |a |new )*(?:app|application|program|it)?(?: again| up)?$";
    REPEAT = r"(?i)^repeat\b(?:\D*?steps? (\d+)(?:\s*(?:-|–|to|and|through)\s*(\d+))?)?";
    TIMES = r"(?i)\b(?:(twice)|(\d+|two|three|four|five|six|several|multiple|many|a few|a couple of) (?:more )?times|(repeatedly|multiple|several))\b";
    COUNT = r"(?i)^(?:at least )?(\d|two|three|four|five) \w+";
    SELECTION = r"(?i)\b(?:select|mark|highlight)(?:ing)? ((?:[\w-]+ ){0,2}?(?:\d+|two|three|four|five|all|both|several|multiple|many|some|few)(?: [a-z]+){0,3} [a-z]+s)\b";
    QUICKLY = r"(?i)\b(?:very |really )?(?:quickly|fast|immediately|rapidly|right away)\b";
    /// Only announces the steps, or a value.
    PREAMBLE = r"(?i)\bthe following\b|^in (?:my|this|that) case$";
    PLACE = r"(?i)\s(?:in|from|on|under|inside|within|at) (?:the )?(.+)$";
    PLACE_FIRST = r"(?i)^(?:in|from|on|under|inside|within|at) (?:the )?(.+)$";
    INTO = r"(?i)(?:^|\s)(?:in|into|for|as|to|on|inside|with|=)\s";
    WITH = r"(?i)\s(?:with|named|called)\s[^\p{Co}]{0,20}(\p{Co})";
    FIELD = r"(?i)\b(?:value|text|field|input|content|edittext|box)\b";
    DIGITS = r"(?i)\b(\d+)[ -]digit";
    NUMBER = r"^-?\d+(?:[.,]\d+)?\b";
}

pub(super) fn is_complaint(text: &str) -> bool {
    COMPLAINT.is_match(text)
}

/// Whether it starts with a verb, as a step does and a heading does not.
pub(super) fn is_order(text: &str) -> bool {
    let first = text.split_whitespace().next().filter(|word| !word.ends_with("ed") && !word.ends_with("ing"));
    first.is_some_and(|word| lexicon::act(word, false).is_some())
}

#[derive(Default)]
pub(super) struct Reader {
    pub instructions: Vec<Instruction>,
    /// For each line, its first instruction.
    starts: Vec<usize>,
    quotations: Vec<String>,
    sentence: String,
    /// Named by "In X," for the clause that follows.
    place: Option<String>,
    is_quick: bool,
    has_left: bool,
}

impl Reader {
    /// In a list of steps, a line with no verb names what to tap.
    pub(super) fn line(&mut self, line: &str, is_step: bool) {
        if self.instructions.len() >= super::MAX_INSTRUCTIONS {
            return;
        }
        self.starts.push(self.instructions.len());
        let line = QUOTATION.replace_all(line, |found: &Captures| {
            self.quotations.push(found.iter().skip(1).flatten().map(|part| part.as_str()).collect());
            char::from_u32(FIRST_QUOTE + self.quotations.len() as u32 - 1).unwrap_or(' ').to_string()
        });
        let line = THAT_IS.replace_all(&line, "");
        let marked = EXAMPLE.replace_all(
            &line,
            |found: &Captures| {
                if found[0].starts_with('(') { " (¶ " } else { " ¶ " }
            },
        );
        for sentence in SENTENCE_END.split(&marked).filter(|sentence| !sentence.trim().is_empty()) {
            self.sentence = self.unquoted(sentence.trim(), "\"").replace('¶', "e.g.");
            self.sentence.truncate(self.sentence.floor_char_boundary(MAX_SENTENCE_BYTES));
            let sentence = ASIDE.replace_all(sentence, |found: &Captures| match found[1].trim() {
                inner if inner.starts_with('¶') => format!(" {inner}"),
                inner if ARROW.is_match(inner) && !inner.contains(',') => format!(" > {inner}"),
                inner if inner.contains("empty") && is_order(inner) => format!(", {inner}"),
                _ => String::new(),
            });
            let links = ARROW.split(sentence.trim()).collect_vec();
            for (index, link) in links.iter().enumerate() {
                let is_name = links.len() > 1 && (index > 0 || link.split(' ').count() <= 4);
                self.link(link.trim(), is_name || is_step && link.split(' ').count() <= 3 && index == 0);
            }
        }
    }

    fn unquoted(&self, text: &str, mark: &str) -> String {
        let quotation = |found: &Captures| {
            let index = found[0].chars().next().map_or(0, |c| (c as u32).wrapping_sub(FIRST_QUOTE) as usize);
            format!("{mark}{}{mark}", self.quotations.get(index).map_or("", String::as_str))
        };
        QUOTE.replace_all(text, quotation).into_owned()
    }

    /// A sentence, or what stands between two arrows.
    fn link(&mut self, text: &str, may_be_name: bool) {
        let text = &*text.replace(" and hold", "-hold");
        let (before, mut start) = (self.instructions.len(), 0);
        let (mut joint, mut mark) = ("", before);
        for next in JOINT.captures_iter(text).map(Some).chain([None]) {
            let end = next.as_ref().map_or(text.len(), |next| next.get_match().start());
            let (clause, first) = (text[start..end].trim(), self.instructions.len());
            let is_understood = self.clause(clause);
            let last = self.instructions.last().filter(|last| first > before && last.verb.needs_widget());
            if let Some(last) = last.filter(|_| {
                !is_understood
                    && QUOTE.is_match(clause)
                    && ["", "also"].contains(&QUOTE.replace(clause, "").trim())
            }) {
                // The verb holds for each name of a list.
                self.add(last.verb.clone(), clause);
            }
            // "A while in B" and "A after B" happen the other way round.
            if ["while", "after"].contains(&joint.to_lowercase().as_str()) && first > mark {
                self.instructions[mark..].rotate_left(first - mark);
            }
            if !clause.is_empty() {
                mark = first;
            }
            if let Some(next) = next {
                (joint, start) = (next.get(1).map_or("", |joint| joint.as_str()), next.get_match().end());
            }
        }
        if let Some(place) = self.place.take().filter(|_| may_be_name) {
            self.add(Verb::GoTo, &place);
        }
        let is_name = !is_complaint(text) && !lexicon::is_idle(text) && !text.starts_with('¶');
        if self.instructions.len() == before && may_be_name && is_name && !NOT_AN_ORDER.is_match(text) {
            self.add(if lexicon::is_menu(text) { Verb::Menu } else { Verb::Tap }, text);
        }
    }

    fn add(&mut self, verb: Verb, phrase: &str) {
        // What is quoted is the label, and the rest only describes it.
        let quotes = QUOTE.find_iter(phrase).map(|quote| self.unquoted(quote.as_str(), "")).join(" or ");
        let target = if quotes.is_empty() { lexicon::trimmed(&phrase.replace('¶', "")) } else { quotes };
        let is_any = phrase.split_whitespace().take(2).any(lexicon::is_indefinite) && !QUOTE.is_match(phrase);
        let is_any = is_any && !matches!(verb, Verb::Type(_)) && target.split(' ').count() == 1;
        let target = if is_any { format!("any {target}") } else { target };
        let target = if verb.needs_widget() { target } else { String::new() };
        let is_quick = std::mem::take(&mut self.is_quick);
        self.instructions.push(Instruction { verb, target, is_quick, sentence: self.sentence.clone() });
    }

    fn clause(&mut self, clause: &str) -> bool {
        if let Some(example) = clause.strip_prefix('¶') {
            let value = Value::Text(self.literal(example));
            let last = self.instructions.last_mut().filter(|last| match &last.verb {
                Verb::Type(Value::Text(_)) => QUOTE.is_match(example),
                verb => matches!(verb, Verb::Type(_)),
            });
            return last.map(|last| last.verb = Verb::Type(value)).is_some();
        }
        let times = TIMES.captures(clause).map(|found| match (found.get(1), found.get(2)) {
            (Some(_), _) => 2,
            (_, count) => count.and_then(|count| lexicon::number(count.as_str())).unwrap_or(SEVERAL),
        });
        if let Some(found) = REPEAT.captures(clause) {
            self.repeat(&found, times.unwrap_or(1));
            return true;
        }
        if PREAMBLE.is_match(clause) && !QUOTE.is_match(clause) {
            return false;
        } else if let Some(found) = SELECTION.captures(clause) {
            self.add(Verb::Select, &found[1]);
            return true;
        }
        let is_quick = QUICKLY.is_match(clause);
        let clause = STATE.replace(clause, |found: &Captures| {
            format!("{} {}", if found.get(2).is_some() { "enable" } else { "disable" }, &found[1])
        });
        let clause = QUICKLY.replace_all(&clause, "");
        let clause = TIMES.replace_all(&clause, "");
        let words = clause.split_whitespace().collect_vec();
        let is_verb = |at: usize| at == 0 || !lexicon::is_determiner(words[at - 1]);
        let found = (0..words.len())
            .filter(|at| is_verb(*at))
            .find_map(|at| Some((at, lexicon::act(words[at], at == 0)?)));
        let place = PLACE_FIRST.captures(clause.trim()).map(|found| found[1].to_owned());
        let Some((at, act)) = found.filter(|(at, _)| !NOT_AN_ORDER.is_match(&words[..*at].join(" "))) else {
            self.place = place.filter(|_| words.len() <= 6).or(self.place.take());
            return self.place.is_some();
        };
        let lead = words[..at].join(" ").to_lowercase();
        if place.is_some() && at > 1 {
            self.place = PLACE_FIRST.captures(&words[..at].join(" ")).map(|found| found[1].to_owned());
        }
        // Neither its purpose nor a complaint is a part of the step.
        let is_purpose =
            |next: &usize| words[*next] == "to" && words.get(next + 1).is_some_and(|word| is_order(word));
        let end = (at + 2..words.len()).find(is_purpose).filter(|_| act == Act::Tap).unwrap_or(words.len());
        let rest = words[at + 1..end].join(" ");
        let rest = COMPLAINT
            .find(&rest)
            .filter(|found| found.start() > 0)
            .map_or(&*rest, |found| rest[..found.start()].trim());
        let first = self.instructions.len();
        self.is_quick = is_quick && times.is_none();
        self.act(act, words[at], &lead, rest);
        let counted = COUNT.captures(rest).filter(|_| matches!(act, Act::Named | Act::Add));
        let times = times.or_else(|| lexicon::number(&counted?[1])).unwrap_or(1).min(MAX_TIMES);
        if let Some(last) = self.instructions[first..].last().cloned() {
            self.instructions
                .extend(std::iter::repeat_n(Instruction { is_quick, ..last }, times.saturating_sub(1)));
        }
        true
    }

    fn repeat(&mut self, found: &Captures, times: usize) {
        let line = |group| found.get(group)?.as_str().parse::<usize>().ok();
        let start = |line: usize| self.starts.get(line).copied().unwrap_or(self.instructions.len());
        let range = match line(1) {
            Some(first) => start(first.saturating_sub(1))..start(line(2).unwrap_or(first)),
            None => 0..self.instructions.len(),
        };
        let again = self.instructions.get(range).unwrap_or_default().to_vec();
        for _ in 0..times.min(MAX_TIMES) {
            let room = super::MAX_INSTRUCTIONS.saturating_sub(self.instructions.len());
            self.instructions.extend(again.iter().take(room).cloned());
        }
    }

    fn act(&mut self, act: Act, verb: &str, lead: &str, rest: &str) {
        let object = lexicon::trimmed(&self.unquoted(rest, "")).to_lowercase();
        let has = |word: &str| {
            format!("{lead} {verb} {rest}").to_lowercase().split([' ', '-']).any(|it| it == word)
        };
        let act = if act == Act::Leave && (has("empty") || has("blank")) { Act::Clear } else { act };
        let is_typing = match act {
            Act::Type | Act::Change => !has("orientation") && !has("landscape") && !has("tab"),
            Act::Add => has("prefix") || has("suffix") || QUOTE.is_match(rest) && FIELD.is_match(rest),
            Act::Clear => FIELD.is_match(rest) || has("empty") || has("blank"),
            _ => false,
        };
        if is_typing {
            return self.typing(act, rest);
        }
        if let Some(place) = self.place.take() {
            self.add(Verb::GoTo, &place);
        }
        let key = match act {
            Act::Tap | Act::Open if lexicon::is_menu(&object) => Some(Verb::Menu),
            Act::Tap | Act::Open if lexicon::is_back(&object) => Some(Verb::Back),
            Act::Tap | Act::Open if lexicon::is_home(&object) => Some(Verb::Home),
            Act::Tap if ["enter", "return"].contains(&object.as_str()) => Some(Verb::Enter),
            Act::Leave if has("device") || has("phone") => return,
            Act::Leave if has("kill") || has("restart") || has("relaunch") || has("force") => {
                Some(Verb::Restart)
            }
            Act::Leave if has("minimize") || has("minimise") || has("background") || has("app") => {
                Some(Verb::Home)
            }
            Act::Leave => Some(Verb::Back),
            Act::Rotate => Some(Verb::Rotate),
            _ if has("orientation")
                || has("landscape")
                || act == Act::Turn && (has("phone") || has("device")) =>
            {
                Some(Verb::Rotate)
            }
            Act::Wait => Some(Verb::Wait),
            Act::Swipe => {
                let ways = [
                    ("up", Direction::Up),
                    ("down", Direction::Down),
                    ("left", Direction::Left),
                    ("right", Direction::Right),
                ];
                // A list that scrolls down is pushed up.
                let is_scroll = verb.to_lowercase().starts_with("scroll");
                let way =
                    ways.iter().position(|(name, _)| has(name)).map(|at| ways[at ^ usize::from(is_scroll)].1);
                Some(Verb::Swipe(way))
            }
            _ => None,
        };
        if let Some(key) = key {
            self.has_left = key == Verb::Home;
            return self.add(key, "");
        }
        // The app is opened without being told, at the start and after it was left.
        let is_start = ["launch", "start", "run"].iter().any(|it| verb.to_lowercase().starts_with(it));
        let is_opening = act == Act::Open && (THE_APP.is_match(&object) || has("app") || has("application"));
        let is_named_app =
            is_start && (self.instructions.is_empty() || self.has_left) && !object.contains(' ');
        if is_opening || is_named_app || act == Act::Idle {
            return;
        }
        let kind = match act {
            Act::Hold => Verb::LongPress,
            Act::Tap | Act::Open
                if has("long") && !object.contains("long") || has("hold") || has("longer") =>
            {
                Verb::LongPress
            }
            Act::Tap if has("double") && !object.contains("double") => Verb::DoubleTap,
            Act::Disable => Verb::TurnOff,
            Act::Turn if has("off") => Verb::TurnOff,
            Act::Enable => Verb::TurnOn,
            Act::Turn if has("on") => Verb::TurnOn,
            Act::Open if !is_start => Verb::GoTo,
            _ => Verb::Tap,
        };
        self.touching(
            kind,
            if matches!(act, Act::Named | Act::Add | Act::Clear) || is_start { verb } else { "" },
            rest,
        );
    }

    /// `verb` is given if it is a part of the label.
    fn touching(&mut self, kind: Verb, verb: &str, rest: &str) {
        let value =
            WITH.captures(rest).map(|found| (found.get_match().start(), self.unquoted(&found[1], "")));
        let rest = value.as_ref().map_or(rest, |(start, _)| &rest[..*start]);
        let mut object = rest;
        if let Some(found) = PLACE
            .captures(rest)
            .filter(|found| !lexicon::trimmed(&rest[..found.get_match().start()]).is_empty())
        {
            let place = lexicon::trimmed(&found[1]);
            if lexicon::is_menu(&place) {
                self.add(Verb::Menu, "");
            } else if QUOTE.is_match(&place) || lexicon::is_place(&found[1]) {
                self.add(Verb::GoTo, &found[1]);
            }
            if lexicon::is_menu(&place) || lexicon::is_place(&found[1]) || QUOTE.is_match(rest) {
                object = &rest[..found.get_match().start()];
            }
        } else if rest.to_lowercase().starts_with("menu ") && rest.split(' ').count() > 2 {
            self.add(Verb::Menu, "");
        }
        let is_named = !verb.is_empty() && QUOTE.is_match(object);
        self.add(
            kind,
            &format!("{verb} {}", if is_named { self.unquoted(object, "") } else { object.to_owned() }),
        );
        if let Some((_, value)) = value {
            self.add(Verb::Type(Value::Text(value)), "");
        }
    }

    fn typing(&mut self, act: Act, rest: &str) {
        let example = GIVEN.captures(rest).map(|found| (found.get_match().start(), self.literal(&found[1])));
        let rest = example.as_ref().map_or(rest, |(start, _)| &rest[..*start]);
        let rest = rest.strip_prefix("in ").or(rest.strip_prefix("out ")).unwrap_or(rest);
        let parts = INTO
            .find(rest)
            .map(|joint| (&rest[..joint.start()], &rest[joint.end()..], joint.as_str().trim()));
        let (what, field) = match parts {
            // "Change B to A" and "fill B with A" name the field first.
            Some((field, what, joint)) if act == Act::Change || joint == "with" && !field.is_empty() => {
                (what, field)
            }
            Some((what, field, _)) => (what, field),
            None if act == Act::Change => ("", rest),
            None if QUOTE.is_match(rest) || NUMBER.is_match(rest) => (rest, ""),
            None => (rest, rest),
        };
        let value = match (example, act) {
            (_, Act::Clear) => Value::Text(String::new()),
            (Some((_, text)), _) => Value::Text(text),
            _ => self.value(what, what != field && !field.is_empty()),
        };
        let field =
            if act == Act::Clear { QUOTE.replace_all(field, "").into_owned() } else { field.to_owned() };
        let field = self.place.take().filter(|_| field.is_empty()).unwrap_or(field);
        let field = if act == Act::Clear && field.is_empty() {
            QUOTE.replace_all(rest, "").into_owned()
        } else {
            field
        };
        self.add(Verb::Type(value), &field);
        // One thing is often said twice: "delete the value (leave it empty)".
        if let [.., before, last] = &self.instructions[..]
            && before.verb == last.verb
            && before.sentence == last.sentence
            && act == Act::Clear
        {
            self.instructions.pop();
        }
    }

    fn literal(&self, text: &str) -> String {
        let first = QUOTE.find(text).map(|quote| quote.as_str()).or(text.split_whitespace().next());
        self.unquoted(first.unwrap_or_default(), "")
    }

    /// `may_be_bare` if a single word without quotes is the value itself.
    fn value(&self, phrase: &str, may_be_bare: bool) -> Value {
        if let Some(quote) = QUOTE.find(phrase) {
            return Value::Text(self.unquoted(quote.as_str(), ""));
        }
        if let Some(count) = DIGITS.captures(phrase).and_then(|found| found[1].parse::<usize>().ok()) {
            return Value::Text("9".repeat(count.min(300)));
        }
        let is_bare =
            may_be_bare && !phrase.is_empty() && !phrase.contains(' ') && !lexicon::is_determiner(phrase);
        let bare = NUMBER.find(phrase).map(|number| number.as_str()).or(is_bare.then_some(phrase));
        lexicon::kind_of_value(phrase).or(bare.map(|text| Value::Text(text.to_owned()))).unwrap_or_default()
    }
}
