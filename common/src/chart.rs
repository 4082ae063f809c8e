//! What a planner shows on its campaign's page, beside the counters.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Chart {
    Curves(Curves),
    Map(Map),
}

/// Counts that share two axes, such as coverage by generation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Curves {
    /// Says what is counted.
    pub title: String,
    /// What the horizontal axis counts, such as `generation` or `seconds`.
    pub along: String,
    pub curves: Vec<Curve>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Curve {
    pub name: String,
    /// From left to right.
    pub points: Vec<(u64, u64)>,
}

impl Curve {
    /// A plot is about 500 pixels wide, and every checkpoint carries its points.
    const MAX_POINTS: usize = 256;

    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), points: Vec::new() }
    }

    /// Adds a point on the right. A full curve gives up the inner point whose neighbours are closest.
    pub fn push(&mut self, x: u64, y: u64) {
        self.points.pop_if(|last| last.0 == x);
        self.points.push((x, y));
        if self.points.len() > Self::MAX_POINTS {
            let gap = |&at: &usize| self.points[at + 1].0.abs_diff(self.points[at - 1].0);
            let densest = (1..self.points.len() - 1).min_by_key(gap).expect("it has inner points");
            self.points.remove(densest);
        }
    }
}

/// Places and the ways between them, such as an app's screens. It is laid out from its first node.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Map {
    pub title: String,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Node {
    pub label: String,
    /// A second line, such as how often it was visited.
    pub note: String,
    /// Whether something failed there.
    pub has_failed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edge {
    /// Places in [`Map::nodes`].
    pub from: usize,
    pub to: usize,
    pub label: String,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_curve_keeps_its_ends_and_stays_even() {
        let mut curve = Curve::new("blocks");
        (0..=10_000).for_each(|x| curve.push(x, x * 2));
        assert_eq!(curve.points.len(), Curve::MAX_POINTS);
        assert_eq!((curve.points[0], curve.points[255]), ((0, 0), (10_000, 20_000)));
        assert!(curve.points.windows(2).all(|pair| pair[1].0 - pair[0].0 < 100));
    }
}
