//! `coord app analyze`, and the model of what lies behind each widget.

use drover_analysis::{Gesture, Model};
use drover_android::dex::Constant;
use drover_testing::tool;
use serde_json::{Value, json};

use crate::{items, maze_graph, maze_site, short, showing};

fn exported(flags: &str) -> Value {
    let site = maze_site();
    site.write("callbacks.txt", "\u{feff}# Ours\r\n\r\n<test.maze.Hall: void neverCalled()> ID: 1\r\n");
    site.run(&format!("app analyze -o graph.json -o graph.dot {flags}")).exits(0);
    assert!(site.read("graph.dot").contains("[label=listens];"));
    serde_json::from_str(&site.read("graph.json")).unwrap()
}

fn has(graph: &Value, method: &str) -> bool {
    items(&graph["nodes"]).any(|node| short(&node["name"]) == method)
}

#[test]
fn live_code_is_in_the_graph_and_dead_code_is_not() {
    let graph = exported("maze.apk");
    for live in ["Hall.ring", "Vault$Fuse.run", "Garden$Watering.pour", "Settings.onPreferenceChange"] {
        assert!(has(&graph, live), "{live}");
    }
    for dead in ["Hall.neverCalled", "Hall.haunt", "Hall$NeverMade.onClick"] {
        assert!(!has(&graph, dead), "{dead}");
    }
    assert!(has(&exported("maze.apk --callbacks callbacks.txt --call-graph CHA"), "Hall$NeverMade.onClick"));
}

#[test]
fn each_widget_is_tied_to_its_own_listener() {
    let graph = exported("maze.apk");
    let node = |id: &Value| &graph["nodes"][id.as_u64().unwrap() as usize];
    let handled = items(&graph["edges"]).filter(|edge| edge["kind"] == "handles");
    let mut ties: Vec<_> = handled
        .map(|edge| format!("{}: {}", short(&node(&edge["from"])["name"]), short(&node(&edge["to"])["name"])))
        .collect();
    ties.sort();
    let expected = [
        "long-press weed: Garden$Bed$2.onLongClick",
        "tap about: Hall.onOptionsItemSelected",
        "tap any: Hall.onOptionsItemSelected",
        "tap arm: Vault$Arm.onClick",
        "tap bell: Hall.ring",
        "tap dark: Settings.onPreferenceChange",
        "tap fire: Vault$Fire.onClick",
        "tap garden: Hall.onClick",
        "tap leave: Garden$Bed$3.onClick",
        "tap polish: Vault$Polish.onClick",
        "tap settings: Hall.onOptionsItemSelected",
        "tap unlock: Hall$Lock.onCheckedChanged",
        "tap vault: Hall.onClick",
        "tap water: Garden$Bed$1.onClick",
    ];
    assert_eq!(ties, expected);
    let fire = items(&graph["nodes"]).find(|node| short(&node["name"]) == "Vault$Fire.onClick").unwrap();
    assert_eq!((&fire["activities"], items(&fire["blocks"]).count()), (&json!(["test.maze.Vault"]), 3));
}

#[test]
fn a_real_apps_activities_and_listeners_are_found() {
    let summary =
        maze_site().json(&format!("app analyze '{}'", tool("apps").join("api-demos.apk").display()));
    let count = |name: &str| summary[name].as_u64().unwrap();
    assert!(count("activities") > 250 && count("tied_inputs") > 300, "{summary}");
    assert!(count("reachable_app_methods") < count("app_methods"), "{summary}");
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let site = maze_site();
    site.run("app analyze crash.txt").exits(2).says("not an APK");
    site.run("app analyze maze.apk -o graph.png").exits(2).says(".json or .dot");
    site.run("app analyze maze.apk --level reach").exits(2).says("needs a crash");
    site.run("app analyze maze.apk --callbacks crash.txt").exits(2).says("line 1 of the callbacks");
}

#[test]
fn the_graph_knows_the_apps_words() {
    let graph = maze_graph();
    assert_eq!(
        (graph.launcher(), graph.screens_with("WATER")),
        (Some("test.maze.Hall"), vec!["test.maze.Garden"])
    );
    let labels = graph.labels();
    assert_eq!(labels.iter().find(|label| label.text == "Settings").unwrap().opens, ["test.maze.Settings"]);
    assert_eq!(
        graph.constants().iter().find(|it| matches!(it, Constant::Text(_))),
        Some(&Constant::Text("sesame".into()))
    );
}

#[test]
fn a_widgets_gain_is_the_code_behind_it_that_is_not_visited() {
    let mut model = Model::of(&maze_graph());
    let (garden, bell) = (showing("Hall", "garden", ""), showing("Hall", "bell", ""));
    let gain = |model: &mut Model, screen| model.gain(screen, 0, Gesture::Tap).unwrap();
    let (of_garden, of_bell) = (gain(&mut model, &garden), gain(&mut model, &bell));
    assert!(
        of_garden.now > of_bell.now && of_garden.later > 0 && of_bell.later == 0,
        "{of_garden:?} {of_bell:?}"
    );
    model.visit(&garden, 0, Gesture::Tap);
    assert_eq!((gain(&mut model, &garden).now, gain(&mut model, &garden).later), (0, of_garden.later));
    model.cover("test.maze.Hall.ring(Landroid/view/View;)V");
    assert_eq!(gain(&mut model, &bell).now, of_bell.now - 1);
    // A menu's item has only its title, and a widget of another screen is none that the graph knows.
    assert!(model.gain(&showing("Hall", "", "SETTINGS"), 0, Gesture::Tap).is_some());
    assert_eq!(model.gain(&showing("Vault", "bell", ""), 0, Gesture::Tap), None);
}

#[test]
fn a_graph_of_droidgraphs_gives_gains_too() {
    let listener = "<test.maze.Hall: void ring(android.view.View,int[])>";
    let graph = json!({
        "nodes": [
            {"id": "1", "type": "CONTROL", "control": "bell", "activity": "test.maze.Hall", "listeners": format!("[{listener}]")},
            {"id": "2", "type": "LISTENER", "method": listener},
            {"id": "3", "type": "UNIT", "method": listener, "unit": "return"},
        ],
        "edges": [{"source": "1", "target": "2"}, {"source": "2", "target": "3"}],
    });
    let (mut model, bell) =
        (Model::from_droidgraph(graph.to_string().as_bytes()).unwrap(), showing("Hall", "bell", ""));
    assert_eq!(model.gain(&bell, 0, Gesture::Tap).unwrap().now, 3);
    model.cover("test.maze.Hall.ring(Landroid/view/View;[I)V");
    assert_eq!(model.gain(&bell, 0, Gesture::Tap).unwrap().now, 1);
    assert!(Model::from_droidgraph(b"graph [").err().unwrap().to_string().contains("DroidGraph"));
}
