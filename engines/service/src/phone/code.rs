//! A service's code with probes in it, and what their numbers stand for.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use drover_android::dex::{Constant, Dex};
use drover_android::java::jdk::Jdk;
use drover_android::jvm;
use drover_common::blob::Digest;
use drover_common::engine::Stop;
use drover_common::{cache, process};
use itertools::Itertools;

use super::agent::{self, SOURCES};

/// Rewriting all of Android's services.jar takes about a minute.
const TRACER_LIMIT: Duration = Duration::from_secs(20 * 60);

#[derive(Default)]
pub(crate) struct Code {
    /// Where the jar is on the device.
    pub path: String,
    /// The jar with probes, on this host.
    pub traced_jar: PathBuf,
    /// By number. Number 0 of each stands for none.
    pub blocks: Vec<Block>,
    pub sites: Vec<Site>,
    /// In the order of their distance from the service's own class.
    pub methods: Vec<Routine>,
}

#[derive(Default)]
pub(crate) struct Routine {
    /// Its place among the classes.
    pub class: usize,
    /// Whether it is in the package of the service's own class, and not in a library that this uses.
    pub is_own: bool,
    pub constants: Vec<Constant>,
}

#[derive(Default)]
pub(crate) struct Block {
    pub method: usize,
    /// The blocks between which its last instruction decides.
    pub choices: Vec<u32>,
}

/// A place where values are compared or looked up.
#[derive(Default)]
pub(crate) struct Site {
    pub block: u32,
    pub kind: SiteKind,
}

#[derive(Default, PartialEq, Eq)]
pub(crate) enum SiteKind {
    #[default]
    Equal,
    Order,
    /// Of the bits of two doubles.
    Real,
    /// Of a bitwise and.
    Mask,
    /// With each key's block.
    Switch(Vec<(i32, u32)>),
    /// With the name of the method that compares, such as `startsWith`.
    Text(String),
    /// With the descriptor of what is looked for.
    Key(String),
}

impl SiteKind {
    /// Whether it is a call into the class library, whose result any later block may use.
    pub(crate) fn is_call(&self) -> bool {
        matches!(self, Self::Text(_) | Self::Key(_))
    }
}

impl Code {
    /// `None` if no class in the jar implements the interface.
    pub(super) fn of(path: &str, jar: &[u8], interface: &str, stop: &Stop) -> Result<Option<Self>> {
        let files = Dex::all_in(jar)?;
        let classes = || files.iter().flat_map(Dex::classes);
        let stub = format!("L{}$Stub;", interface.replace('.', "/"));
        let roots = classes().filter(|class| class.superclass() == Some(&stub));
        let roots = roots.map(|class| class.descriptor()).collect_vec();
        if roots.is_empty() {
            return Ok(None);
        }
        let folder = with_probes(jar, &roots, stop)?;
        let by_name: HashMap<_, _> = classes().map(|class| (class.descriptor(), class)).collect();
        let constants_in = |class: &str| {
            let methods = by_name.get(class).into_iter().flat_map(|class| class.methods());
            methods
                .map(|method| (format!("{}{}", method.name(), method.descriptor()), method.constants()))
                .collect()
        };
        let code = Self::parse(&fs::read_to_string(folder.join("blocks.txt"))?, constants_in);
        let code = code.with_context(|| format!("{} is damaged: remove it", folder.display()))?;
        Ok(Some(Self { path: path.to_owned(), traced_jar: folder.join("traced.jar"), ..code }))
    }

    /// Reads what `Table.java` writes.
    pub(crate) fn parse(
        table: &str,
        constants_in: impl Fn(&str) -> HashMap<String, Vec<Constant>>,
    ) -> Result<Self> {
        let mut code =
            Self { blocks: vec![Block::default()], sites: vec![Site::default()], ..Self::default() };
        let (mut class, mut classes, mut constants) = ("", 0, HashMap::new());
        let package = |class: &str| class[..class.rfind('/').unwrap_or(0)].to_owned();
        let mut own_package = None;
        for line in table.lines() {
            match line.split(' ').collect_vec()[..] {
                ["method", owner, name] => {
                    if owner != class {
                        (class, classes, constants) = (owner, classes + 1, constants_in(owner));
                    }
                    code.methods.push(Routine {
                        class: classes - 1,
                        is_own: *own_package.get_or_insert_with(|| package(owner)) == package(owner),
                        constants: constants.remove(name).unwrap_or_default(),
                    });
                }
                ["block", ref choices @ ..] => {
                    let choices = choices.iter().map(|choice| choice.parse()).try_collect()?;
                    code.blocks.push(Block { method: code.methods.len().saturating_sub(1), choices });
                }
                ["site", block, kind, ref words @ ..] => {
                    let case = |(key, block): (&&str, &&str)| anyhow::Ok((key.parse()?, block.parse()?));
                    let kind = match kind {
                        "equal" => SiteKind::Equal,
                        "order" => SiteKind::Order,
                        "mask" => SiteKind::Mask,
                        "real" => SiteKind::Real,
                        "switch" => SiteKind::Switch(words.iter().tuples().map(case).try_collect()?),
                        "text" => SiteKind::Text(words.concat()),
                        _ => SiteKind::Key(words.concat()),
                    };
                    code.sites.push(Site { block: block.parse()?, kind });
                }
                _ => anyhow::bail!("an unknown line: {line}"),
            }
        }
        Ok(code)
    }

    pub(crate) fn routine_of(&self, block: u32) -> &Routine {
        &self.methods[self.blocks[block as usize].method]
    }

    /// Those of the code nearest to the service.
    pub(crate) fn constants(&self) -> Vec<Constant> {
        const MOST: usize = 2000;
        self.methods.iter().flat_map(|method| &method.constants).unique().take(MOST).cloned().collect()
    }
}

/// The folder that `Tracer.java` has filled.
fn with_probes(jar: &[u8], roots: &[&str], stop: &Stop) -> Result<PathBuf> {
    let sources = agent::sources(SOURCES.get_dir("tracer").expect("the tracer is embedded"));
    let probe = agent::built(stop)?.join("probe.dex");
    let key =
        Digest::of(format!("{} {roots:?} {sources:?} {}", Digest::of(jar), Digest::of(fs::read(&probe)?)));
    cache::folder(&format!("service-traced-{}", key.short()), |folder| {
        tracing::info!("putting probes in the service's code");
        let (jdk, mut class_path) = (Jdk::host()?, jvm::jars("dexlib", stop)?);
        let sources = sources.iter().map(|(path, text)| (path.trim_start_matches("tracer/"), &**text));
        class_path.push(jdk.agent_with(&sources.collect_vec(), &class_path)?);
        fs::write(folder.join("plain.jar"), jar)?;
        let mut tracer = jdk.java();
        tracer.args(drover_android::java::jdk::TOOL_FLAGS).arg("-cp").arg(std::env::join_paths(class_path)?);
        tracer.args(["Tracer", "plain.jar"]).arg(probe).args(roots).current_dir(folder);
        let finished = process::run(tracer, TRACER_LIMIT, stop)?;
        ensure!(finished.succeeded(), "the tracer ended with {}: {}", finished.ending, finished.stderr);
        Ok(fs::remove_file(folder.join("plain.jar"))?)
    })
}
