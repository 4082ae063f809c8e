//! The machinery, through the command line of `drill`, with real NATS and S3 servers.

mod access;
mod builds;
mod cluster;
mod faults;
mod findings;
mod local;
mod queues;
mod scheduling;
mod stores;
mod storm;

use drover_testing::{Site, eventually, site};
use serde_json::Value;

/// A site that has a target in the folder `toy`.
fn toy_site() -> Site {
    let site = site!("drill");
    site.write("toy/toy", "1.0");
    site
}

/// Waits until a campaign's status is as wanted, and returns it.
#[track_caller]
fn status_when(site: &Site, campaign: &str, is_wanted: impl Fn(&Value) -> bool) -> Value {
    eventually(&format!("a change in {campaign}"), || {
        let ran = site.run(&format!("status {campaign} --json"));
        (ran.status == 0).then(|| ran.json()).filter(&is_wanted)
    })
}

fn has_results(status: &Value) -> bool {
    status["tests"].as_u64() > Some(0)
}

#[track_caller]
fn assert_each_counted_once(status: &Value, tests: u64) {
    let figures = ["tests", "sum", "sum_of_squares"].map(|name| status[name].as_u64().unwrap());
    assert_eq!(figures, [tests, (0..tests).sum(), (0..tests).map(|test| test * test).sum()], "{status:#}");
    assert_eq!(status["state"], "finished");
}

/// One field of each object in a list, sorted.
fn column(list: &Value, field: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let mut column: Vec<_> = list.as_array().unwrap().iter().map(|row| text(&row[field])).collect();
    column.sort();
    column
}

/// What `--journal journal` has recorded.
struct Journal(String);

impl Journal {
    fn of(site: &Site) -> Self {
        Self(std::fs::read_to_string(site.path("journal")).unwrap_or_default())
    }

    fn lines(&self, words: &str) -> impl Iterator<Item = bool> {
        let matching = self.0.lines().filter(move |line| format!("{line} ").contains(&format!(" {words} ")));
        matching.map(|line| line.starts_with('+'))
    }

    /// How many units have started whose line holds these whole words.
    fn started(&self, words: &str) -> usize {
        self.lines(words).filter(|is_start| *is_start).count()
    }

    fn running(&self, words: &str) -> usize {
        2 * self.started(words) - self.lines(words).count()
    }

    fn most_at_once(&self, words: &str) -> i32 {
        let levels = self.lines(words).scan(0, |level, is_start| {
            *level += if is_start { 1 } else { -1 };
            Some(*level)
        });
        levels.max().unwrap_or(0)
    }
}
