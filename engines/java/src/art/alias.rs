//! Gives a failure's earlier programs, which are all called `Test`, names under which they can share a VM.

use regex::bytes::{NoExpand, Regex};

use crate::print::BITS_CLASS;
use crate::vm::Subject;
use drover_android::java::javac::Classes;

pub(super) struct Alias {
    main_class: String,
    classes: Classes,
}

/// As long as `name`, so that no length in a class file changes: `T007` for `Test`.
pub(super) fn name(name: &str, number: usize) -> String {
    format!("{}{number:0digits$}", &name[..1], digits = name.len() - 1)
}

impl Alias {
    /// For the program at `index`, if a later one has its name.
    pub(super) fn of(batch: &[Subject], index: usize) -> Option<Self> {
        let Subject { classes, main_class, schedule, .. } = batch[index];
        if schedule.is_none() || batch[index + 1..].iter().all(|later| later.main_class != main_class) {
            return None;
        }
        let alias = name(main_class, index);
        let mut renamed = replace(classes, main_class, &alias);
        if let Some(bits) = renamed.remove(BITS_CLASS) {
            let own = name(BITS_CLASS, index);
            renamed.insert(own.clone(), bits);
            // Only the whole constant, behind its length: `floatToIntBits` keeps its name.
            renamed = replace(&renamed, &format!("\0\x04{BITS_CLASS}"), &format!("\0\x04{own}"));
        }
        Some(Self { main_class: alias, classes: renamed })
    }

    pub(super) fn apply<'a>(&'a self, subject: &Subject<'a>) -> Subject<'a> {
        Subject { classes: &self.classes, main_class: &self.main_class, ..*subject }
    }
}

fn replace(classes: &Classes, old: &str, new: &str) -> Classes {
    let pattern = Regex::new(&regex::escape(old)).expect("an escaped pattern");
    let class = |(name, bytes): (&String, &Vec<u8>)| {
        (name.replace(old, new), pattern.replace_all(bytes, NoExpand(new.as_bytes())).into_owned())
    };
    classes.iter().map(class).collect()
}
