//! Apps on the `jvm` device. `scripts/tools/apps.sh` builds them from `tests/data/apps`.

mod exploring;
mod phone;
mod reproducing;
mod sandbox;
mod steering;

use drover_testing::{Ran, Site, tool};
use serde_json::Value;

fn app(name: &str) -> String {
    tool("apps").join(name).display().to_string()
}

fn replay(site: &Site, name: &str, script: &str, flags: &str) -> Ran {
    site.write("script.txt", script);
    site.run(&format!("app replay script.txt --json --apk '{}' {flags}", app(name)))
}

/// The texts on the last screen of a replay.
fn texts(replayed: &Value) -> Vec<&str> {
    let widgets = replayed["widgets"].as_array().unwrap().iter();
    let labels = widgets.filter_map(|widget| widget.as_str()?.strip_prefix("text=")?.split(" nth=").next());
    labels.map(|label| label.trim_matches('"')).collect()
}
