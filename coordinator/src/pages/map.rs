//! Draws a campaign's map, with a column for each distance from its first node.

use askama::Template;
use drover_common::chart::{Map, Node};
use itertools::Itertools;

/// More could not be read. The nearest are drawn.
const MAX_NODES: usize = 120;
const BOX: (usize, usize) = (176, 42);
const CELL: (usize, usize) = (240, 56);
/// As many as fit in a box.
const LABEL_CHARS: usize = 24;

type Corner = (usize, usize);

#[derive(Template)]
#[template(path = "map.html")]
pub(super) struct Drawing<'a> {
    map: &'a Map,
    /// The top left corner of each node that is drawn.
    corners: Vec<Option<Corner>>,
}

struct Arrow {
    path: String,
    label: String,
    leads_on: bool,
}

impl<'a> Drawing<'a> {
    pub(super) fn of(map: &'a Map) -> Self {
        let count = map.nodes.len();
        let next = map.edges.iter().filter(|edge| edge.to < count).map(|edge| (edge.from, edge.to));
        let next = next.into_group_map();
        let (mut corners, mut rows, mut room) = (vec![None; count], vec![0; count], MAX_NODES);
        // What no edge leads to starts in the first column too.
        for start in 0..count {
            let mut queue = std::collections::VecDeque::from([(start, 0, 0)]);
            while let Some((node, column, parent_row)) = queue.pop_front() {
                if corners[node].is_none() && room > 0 {
                    let row = rows[column].max(parent_row);
                    (corners[node], rows[column]) = (Some((column * CELL.0, row * CELL.1)), row + 1);
                    room -= 1;
                    queue.extend(next.get(&node).into_iter().flatten().map(|&to| (to, column + 1, row)));
                }
            }
        }
        Self { map, corners }
    }

    fn boxes(&self) -> Vec<(&'a Node, Corner)> {
        self.map
            .nodes
            .iter()
            .zip(&self.corners)
            .filter_map(|(node, corner)| Some((node, (*corner)?)))
            .collect()
    }

    fn size(&self) -> (usize, usize) {
        let corners = self.corners.iter().flatten();
        corners.fold((0, 0), |(width, height), (x, y)| (width.max(x + CELL.0), height.max(y + BOX.1 + 2)))
    }

    /// One for each pair of nodes, with all its labels.
    fn arrows(&self) -> Vec<Arrow> {
        let corner = |node: usize| *self.corners.get(node)?;
        let edges = self.map.edges.iter().filter(|edge| edge.from != edge.to);
        let labels = edges.filter_map(|edge| Some(((corner(edge.from)?, corner(edge.to)?), &edge.label)));
        let arrow = |((from, to), labels): ((Corner, Corner), Vec<&String>)| {
            let (leads_on, bend) = (to.0 > from.0, (CELL.0 - BOX.0) as i64 / 2);
            let side =
                |x: usize, is_right| if is_right { ((x + BOX.0) as i64, bend) } else { (x as i64, -bend) };
            let ((x1, out), (x2, back)) = (side(from.0, to.0 >= from.0), side(to.0, !leads_on));
            let height = if leads_on { BOX.1 / 2 } else { BOX.1 * 3 / 4 };
            let (y1, y2) = (from.1 + height, to.1 + height);
            let path = format!("M{x1},{y1}C{},{y1} {},{y2} {x2},{y2}", x1 + out, x2 + back);
            Arrow { path, label: labels.into_iter().unique().join("\n"), leads_on }
        };
        labels.into_group_map().into_iter().sorted().map(arrow).collect()
    }
}

fn clipped(text: &str) -> String {
    match text.chars().count() {
        ..=LABEL_CHARS => text.to_owned(),
        _ => text.chars().take(LABEL_CHARS - 1).chain(['…']).collect(),
    }
}

#[cfg(test)]
mod tests {
    use drover_common::chart::Edge;

    use super::*;

    #[test]
    fn columns_are_distances_and_labels_stay_text() {
        let node = |label: &str| Node { label: label.into(), note: String::new(), has_failed: false };
        let edge = |(from, to)| Edge { from, to, label: "<i>".into() };
        let map = Map {
            title: "Screens".into(),
            nodes: ["<i>", "deep", "near", "apart"].map(node).into(),
            edges: [(0, 2), (2, 1), (1, 0), (1, 1), (0, 9), (9, 0)].map(edge).into(),
        };
        let drawing = Drawing::of(&map);
        assert_eq!(drawing.corners, [(0, 0), (480, 0), (240, 0), (0, 56)].map(Some));
        assert_eq!(drawing.arrows().len(), 3);
        assert!(!drawing.to_string().contains("<i>"));
    }
}
