//! Finds the VMs in a folder, an archive or a tree of branches and builds, and registers them.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use drover_common::archive::{Archive, unpack_tar};
use drover_common::engine::Engines;
use drover_common::fault::Fault;
use drover_common::refuse;
use drover_common::store::{BlockingBlobs, Store, StoredBuild, check_name};
use drover_common::target::{Build, DEFAULT_VM, Description, Location};
use flate2::read::MultiGzDecoder;
use itertools::Itertools;
use tempfile::TempDir;
use tokio::runtime::Handle;

const DEFAULT_BRANCH: &str = "main";
const ARCHIVE_ENDINGS: [&str; 3] = [".tar.gz", ".tgz", ".tar"];
/// BRANCH/BUILD/VARIANT/out/host/linux-x86.
const MAX_DEPTH: usize = 6;

/// What the user says about the builds. The paths say the rest.
pub struct Naming {
    pub name: Option<String>,
    pub branch: Option<String>,
    pub order: Option<String>,
}

pub struct Import {
    engines: Engines,
    store: Store,
    blobs: BlockingBlobs,
    runtime: Handle,
    naming: Naming,
    tell: fn(&str),
}

struct Vm {
    folder: PathBuf,
    description: Description,
    _unpacked: Option<TempDir>,
}

impl Import {
    /// `tell` gets remarks on the progress.
    pub fn new(engines: &Engines, store: &Store, naming: Naming, tell: fn(&str)) -> Result<Self> {
        naming.name.iter().try_for_each(|name| check_name("build", name))?;
        naming.branch.iter().try_for_each(|branch| check_name("branch", branch))?;
        let (blobs, runtime) = (store.blocking_blobs(), Handle::current());
        Ok(Self { engines: engines.clone(), store: store.clone(), blobs, runtime, naming, tell })
    }

    /// Returns the names of the builds at `path`, those that were there already included. Blocks.
    pub fn add(&self, path: &Path) -> Result<BTreeSet<String>> {
        let root = std::path::absolute(path).ok().filter(|root| root.exists());
        let Some(root) = root else { refuse!("there is no {}", path.display()) };
        if root.is_file() && !is_archive(&root) {
            refuse!("{} is neither a folder nor an archive ({})", path.display(), ARCHIVE_ENDINGS.join(", "));
        }
        let sources = self.search(&root, MAX_DEPTH)?;
        if sources.len() > 1 && self.naming.order.is_some() && self.naming.name.is_none() {
            refuse!("{} has several builds, and --order is for one", path.display());
        }
        let mut names = BTreeSet::new();
        for source in &sources {
            match self.open(source) {
                Ok(vm) => _ = names.insert(self.register(&root, source, &vm, &names)?),
                // A tree may hold other archives too, such as those of symbols.
                Err(error) if *source != root && error.is::<Fault>() => {
                    (self.tell)(&format!("Skipped: {error:#}"));
                }
                Err(error) => return Err(error),
            }
        }
        if names.is_empty() {
            let why = self.describe(&root).err().map(|error| format!(": {error:#}")).unwrap_or_default();
            refuse!("found no VM in {}{why}", path.display());
        }
        Ok(names)
    }

    fn describe(&self, folder: &Path) -> Result<Description> {
        Ok(self.engines.inspect(&Location::Path(folder.to_owned()))?.remove(0).1)
    }

    /// The archives, and the outermost folders that are VMs.
    fn search(&self, path: &Path, depth: usize) -> Result<Vec<PathBuf>> {
        if is_archive(path) || path.is_dir() && self.describe(path).is_ok() {
            return Ok(vec![path.to_owned()]);
        }
        if depth == 0 || !path.is_dir() {
            return Ok(Vec::new());
        }
        let entries = fs::read_dir(path).with_context(|| format!("cannot read {}", path.display()))?;
        let children: Vec<_> = entries.map_ok(|entry| entry.path()).try_collect()?;
        // A link such as `latest` would register its build twice.
        let is_alias = |child: &Path| {
            child.is_symlink()
                && child.canonicalize().is_ok_and(|real| {
                    children.iter().any(|other| {
                        !other.is_symlink() && other.canonicalize().is_ok_and(|other| other == real)
                    })
                })
        };
        let visible = children.iter().filter(|child| !label(child).starts_with('.') && !is_alias(child));
        visible.sorted().map(|child| self.search(child, depth - 1)).flatten_ok().collect()
    }

    fn open(&self, source: &Path) -> Result<Vm> {
        if !is_archive(source) {
            return Ok(Vm {
                folder: source.to_owned(),
                description: self.describe(source)?,
                _unpacked: None,
            });
        }
        let (unpacked, file) = (tempfile::tempdir()?, File::open(source)?);
        let result = match source.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tar")) {
            true => unpack_tar(file, unpacked.path()),
            false => unpack_tar(MultiGzDecoder::new(file), unpacked.path()),
        };
        match result.map_err(Fault::from) {
            Err(fault) if fault.is_full_disk() => {
                anyhow::bail!("cannot unpack {}: {fault}", source.display())
            }
            Err(fault) => refuse!("cannot unpack {}: {fault}", source.display()),
            Ok(()) => {}
        }
        match &self
            .search(unpacked.path(), MAX_DEPTH)?
            .into_iter()
            .filter(|found| found.is_dir())
            .collect_vec()[..]
        {
            [folder] => Ok(Vm {
                folder: folder.clone(),
                description: self.describe(folder)?,
                _unpacked: Some(unpacked),
            }),
            [] => refuse!("{} holds no VM that runs on this machine", source.display()),
            _ => refuse!("{} holds several VMs: unpack it, and add the folder", source.display()),
        }
    }

    /// The build, and its place in its branch. `taken` are the names of the tree's earlier builds.
    fn name(&self, root: &Path, source: &Path, vm: &Vm, taken: &BTreeSet<String>) -> (Build, String) {
        let steps = source
            .strip_prefix(root)
            .expect("found below it")
            .iter()
            .map(|step| label(step.as_ref()))
            .collect_vec();
        let Naming { name, branch, order } = &self.naming;
        let given_branch = || branch.clone().unwrap_or_else(|| DEFAULT_BRANCH.to_owned());
        // Where the paths are not those of branches and builds, a JDK's version tells its age.
        let version = (vm.description.family == "hotspot").then(|| vm.description.version.clone());
        let (branch, mut name, place, variant) = match (name, &steps[..]) {
            (Some(name), variant) => (given_branch(), name.clone(), version, variant),
            (None, []) => (given_branch(), label(root), version, &[][..]),
            (None, [build]) if branch.is_none() => (given_branch(), build.clone(), version, &[][..]),
            (None, [branch, build, variant @ ..]) if self.naming.branch.is_none() => {
                (branch.clone(), format!("{branch}-{build}"), Some(build.clone()), variant)
            }
            (None, [build, variant @ ..]) => {
                (given_branch(), format!("{}-{build}", given_branch()), Some(build.clone()), variant)
            }
        };
        let place = order.clone().or(place).unwrap_or_else(|| name.clone());
        if source != root && vm.description.bits != 64 {
            name = format!("{name}-{}", vm.description.bits);
        }
        if taken.contains(&name) {
            name = [name].iter().chain(variant).join("-");
        }
        (Build { name, branch, order: 0, description: vm.description.clone() }, place)
    }

    fn register(&self, root: &Path, source: &Path, vm: &Vm, taken: &BTreeSet<String>) -> Result<String> {
        let (build, place) = self.name(root, source, vm, taken);
        let name = build.name.clone();
        if name == DEFAULT_VM {
            refuse!("`{DEFAULT_VM}` stands for the JDK on PATH: choose another name with --name");
        }
        let existing = || self.runtime.block_on(self.store.build(&name));
        // A tree is added again each time that it grows, so its old builds are not packed to be compared.
        let is_old = |old: StoredBuild| old.build.description.version == build.description.version;
        if source != root && !taken.contains(&name) && existing()?.is_some_and(is_old) {
            return Ok(name);
        }
        (self.tell)(&format!("Adding {name}, from {}", source.display()));
        let stored = StoredBuild { build, place, archive: Archive::pack(&vm.folder, &self.blobs)? };
        let is_same = |old: StoredBuild| {
            (&old.archive, &old.build.branch, &old.place)
                == (&stored.archive, &stored.build.branch, &stored.place)
        };
        if !self.runtime.block_on(self.store.add_build(&stored))? && !existing()?.is_some_and(is_same) {
            refuse!(
                "there is a different build named {name}, and builds never change: choose another name with --name"
            );
        }
        Ok(name)
    }
}

fn archive_stem(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?;
    let ending = ARCHIVE_ENDINGS.iter().find(|ending| name.to_ascii_lowercase().ends_with(**ending))?;
    Some(&name[..name.len() - ending.len()])
}

fn is_archive(path: &Path) -> bool {
    path.is_file() && archive_stem(path).is_some()
}

/// A file's name as part of a build's.
fn label(path: &Path) -> String {
    let name =
        archive_stem(path).map_or_else(|| path.file_name().unwrap_or_default().to_string_lossy(), Into::into);
    name.replace(|c: char| !c.is_ascii_alphanumeric() && !"._+-".contains(c), "-")
}
