//! Static analysis, on the app that `scripts/tools/maze.sh` builds from `tests/data/maze`, and on ApiDemos.

mod aiming;
mod graph;
mod instrumenting;

use std::path::PathBuf;

use drover_analysis::{Graph, Settings};
use drover_android::ui::{Screen, Widget};
use drover_testing::{Site, site, tool};
use serde_json::Value;

const TRACE: &str = include_str!("../../../tests/data/maze/crash.txt");

fn maze() -> PathBuf {
    tool("maze").join("maze.apk")
}

/// With `maze.apk` and `crash.txt` in it.
fn maze_site() -> Site {
    let site = site!();
    site.write("maze.apk", std::fs::read(maze()).unwrap());
    site.write("crash.txt", TRACE);
    site
}

fn maze_graph() -> Graph {
    Graph::build(&[std::fs::read(maze()).unwrap()], &Settings::default()).unwrap()
}

/// An activity of the maze that shows one widget.
fn showing(activity: &str, id: &str, text: &str) -> Screen {
    let widgets = vec![Widget { id: id.into(), text: text.into(), ..Widget::default() }];
    Screen { activity: Some(format!("test.maze.{activity}")), widgets, ..Screen::default() }
}

/// `Hall.onClick` for `test.maze.Hall.onClick(…)V`.
fn short(name: &Value) -> &str {
    name.as_str().unwrap().trim_start_matches("test.maze.").split('(').next().unwrap()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}
