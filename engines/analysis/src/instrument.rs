//! Rewrites an app so that its irrelevant callbacks do nothing, and all of them log as Mole's do.

use std::collections::HashSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use drover_android::apk;
use drover_android::dex::Dex;
use drover_android::java::jdk::{Jdk, TOOL_FLAGS};
use drover_android::jvm;
use drover_common::engine::Stop;
use drover_common::{process, refuse};
use itertools::Itertools;

use crate::aim::Callback;
use crate::graph::{Graph, NodeId};
use crate::package::{HOME, Key};

const SOURCES: [(&str, &str); 3] = [
    ("Hooks.java", include_str!("../../../agents/instrument/Hooks.java")),
    ("Instrument.java", include_str!("../../../agents/instrument/Instrument.java")),
    ("Prologue.java", include_str!("../../../agents/instrument/Prologue.java")),
];
const HOOKS: &str = "drover.Hooks";
const TIME_LIMIT: Duration = Duration::from_secs(20 * 60);

/// Which calls of a callback go through: all but those for `ids` if it is open, and else only those.
struct Gate {
    is_open: bool,
    ids: Vec<u32>,
}

impl Gate {
    fn of(graph: &Graph, callback: &Callback, selector: Option<&str>) -> Self {
        let ids = |inputs: &[NodeId]| {
            let ids = inputs.iter().map(|input| match graph.input(*input)?.key {
                Some(Key::Id(id)) => Some(id),
                _ => None,
            });
            ids.collect_vec()
        };
        let (mut necessary, irrelevant) = (ids(&callback.necessary), ids(&callback.irrelevant));
        match selector {
            // The arrow in the corner also opens the drawer.
            Some(descriptor) if descriptor.ends_with("/MenuItem;") => necessary.push(Some(HOME)),
            Some(_) => {}
            None => return Self { is_open: !necessary.is_empty(), ids: Vec::new() },
        }
        let has_others =
            |inputs: &[NodeId]| inputs.iter().any(|it| graph.input(*it).is_some_and(|it| it.key.is_none()));
        let is_open =
            necessary.contains(&None) || !callback.necessary.is_empty() && !has_others(&callback.irrelevant);
        let listed = if is_open {
            irrelevant.into_iter().filter(|id| !necessary.contains(id)).collect()
        } else {
            necessary
        };
        Self { is_open, ids: listed.into_iter().flatten().unique().collect() }
    }
}

/// What `agents/instrument` is to do.
pub(crate) struct Plan(String);

impl Plan {
    pub(crate) fn new(graph: &Graph, callbacks: &[Callback], with_coverage: bool) -> Result<Self> {
        let (program, mut rows) = (&graph.flow.program, String::new());
        if program.class_named(HOOKS).is_some() {
            refuse!("the APK is instrumented already: name the original");
        }
        for callback in
            callbacks.iter().filter(|it| !matches!(program.signature(it.method).returns(), "J" | "D"))
        {
            let selector = callback.listener.selector(program.signature(callback.method));
            let selector =
                selector.filter(|(_, it)| !it.ends_with("/String;") && !it.ends_with("/Preference;"));
            let Gate { is_open, ids } = Gate::of(graph, callback, selector.map(|(_, descriptor)| descriptor));
            let (slot, kind) = selector.unwrap_or_default();
            let getter = if kind.ends_with("/MenuItem;") { "getItemId" } else { "getId" };
            // False would keep the preference from changing, which the framework does by itself.
            let result = u8::from(callback.listener.name == "onPreferenceChange");
            let (name, ids) = (program.full_name(callback.method), ids.iter().map(|id| *id as i32).join(","));
            writeln!(rows, "{name}\t{is_open}\t{ids}\t{}\t{kind}\t{getter}\t{result}", slot + 1)?;
        }
        program
            .own_methods()
            .filter(|_| with_coverage)
            .try_for_each(|method| writeln!(rows, "{}", program.full_name(method)))?;
        Ok(Self(rows))
    }

    /// The signed APKs, in the same order.
    pub(crate) fn apply(&self, apks: &[Vec<u8>], stop: &Stop) -> Result<Vec<Vec<u8>>> {
        let folder = tempfile::tempdir()?;
        let file = |apk: usize, dex: &str| folder.path().join(format!("{apk}-{dex}"));
        let classes = self.0.lines().filter_map(|row| Some(row.split('(').next()?.rsplit_once('.')?.0));
        let classes: HashSet<_> = classes.collect();
        let (mut files, mut names) = (Vec::new(), Vec::new());
        for (index, apk) in apks.iter().enumerate() {
            let dexes = Dex::all_in(apk)?;
            // The first gets the hooks, since old versions of Android load the others late.
            for dex in &dexes {
                if files.is_empty() || dex.classes().any(|class| classes.contains(class.name().as_str())) {
                    fs::write(file(index, &dex.name), dex.raw())?;
                    files.push(file(index, &dex.name));
                }
            }
            names.push(dexes.into_iter().map(|dex| dex.name).collect_vec());
        }
        fs::write(folder.path().join("plan"), &self.0)?;
        rewrite(&folder.path().join("plan"), &files, stop)?;
        let sign = |(index, (apk, names)): (usize, (&Vec<u8>, Vec<String>))| {
            let read = |name: &str| fs::read(file(index, name)).ok();
            let rewritten = names.iter().filter_map(|name| Some((name.clone(), read(name)?)));
            let halves = names.iter().filter_map(|name| read(&format!("{name}.more")));
            let added = (names.len() + 1..).map(|number| format!("classes{number}.dex")).zip(halves);
            apk::sign(&apk::with_files(apk, &rewritten.chain(added).collect())?, stop)
        };
        apks.iter().zip(names).enumerate().map(sign).collect()
    }
}

fn rewrite(plan: &Path, files: &[PathBuf], stop: &Stop) -> Result<()> {
    let (jdk, mut class_path) = (Jdk::host()?, jvm::jars("dexlib", stop)?);
    class_path.push(jdk.agent_with(&SOURCES, &class_path)?);
    let mut java = jdk.java();
    java.args(TOOL_FLAGS)
        .arg("-cp")
        .arg(std::env::join_paths(class_path)?)
        .arg("Instrument")
        .arg(plan)
        .args(files);
    let finished = process::run(java, TIME_LIMIT, stop)?;
    ensure!(
        finished.succeeded(),
        "dexlib2 cannot rewrite the app ({}): {}",
        finished.ending,
        finished.stderr.trim()
    );
    Ok(())
}
