//! Runs the containers of rendered manifests as local processes, with their own command lines and environment.
//! Only places change: each pod has a loopback address for 0.0.0.0, and a folder for its mounts.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::process::Command;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use drover_testing::{Running, Site, tool, wait_until};
use itertools::Itertools;
use regex::{Captures, Regex};
use serde_json::Value;

use crate::{own_host, web};

pub(crate) struct Manifests<'a> {
    site: &'a Site,
    objects: Vec<Value>,
    nats: Ipv4Addr,
}

pub(crate) struct Pod {
    pub(crate) host: Ipv4Addr,
    root: PathBuf,
    container: Value,
    pub(crate) command: Command,
}

/// The programs that images would have.
pub(crate) fn search_path() -> std::ffi::OsString {
    let coord = Path::new(env!("CARGO_BIN_EXE_coord")).parent().unwrap().to_owned();
    let own = [coord, tool("nats"), tool("prometheus").join("usr/bin"), tool("operate").join("bin")];
    std::env::join_paths(own.into_iter().chain(std::env::split_paths(env!("PATH")))).unwrap()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text")).to_owned()
}

impl<'a> Manifests<'a> {
    pub(crate) fn parse(site: &'a Site, yaml: &str) -> Self {
        Self { site, objects: serde_saphyr::from_multiple(yaml).unwrap(), nats: own_host() }
    }

    pub(crate) fn object(&self, kinds: &[&str], name: &str) -> &Value {
        let is_wanted = |object: &&Value| {
            let metadata = &object["metadata"];
            kinds.iter().any(|kind| object["kind"] == *kind)
                && metadata["name"] == name
                && metadata["namespace"] == "drover"
        };
        self.objects.iter().find(is_wanted).unwrap_or_else(|| panic!("there is no {kinds:?} {name}"))
    }

    pub(crate) fn data(&self, kind: &str, name: &str) -> BTreeMap<String, String> {
        let decode = |value: String| match kind {
            "Secret" => String::from_utf8(BASE64_STANDARD.decode(value).unwrap()).unwrap(),
            _ => value,
        };
        let data = self.object(&[kind], name)["data"].as_object().into_iter().flatten();
        data.map(|(key, value)| (key.clone(), decode(text(value)))).collect()
    }

    fn environment(&self, container: &Value) -> BTreeMap<String, String> {
        let mut environment = BTreeMap::new();
        for source in items(&container["envFrom"]) {
            environment.extend(match source.get("secretRef") {
                Some(secret) => self.data("Secret", &text(&secret["name"])),
                None => self.data("ConfigMap", &text(&source["configMapRef"]["name"])),
            });
        }
        let reference = Regex::new(r"\$\((\w+)\)").unwrap();
        for variable in items(&container["env"]) {
            let value = match variable["valueFrom"].get("secretKeyRef") {
                Some(secret) => self.data("Secret", &text(&secret["name"]))[&text(&secret["key"])].clone(),
                None => reference
                    .replace_all(&text(&variable["value"]), |name: &Captures| environment[&name[1]].clone())
                    .into(),
            };
            environment.insert(text(&variable["name"]), value);
        }
        environment
    }

    /// A pod of a Deployment or CronJob.
    pub(crate) fn pod(&self, workload: &str) -> Pod {
        let spec = &self.object(&["Deployment", "CronJob"], workload)["spec"];
        let spec = &spec.pointer("/jobTemplate/spec").unwrap_or(spec)["template"]["spec"];
        let container = spec["containers"][0].clone();
        let host = if workload == "nats" { self.nats } else { own_host() };
        let root = self.site.path(format!("pods/{workload}-{host}"));
        let mounts = items(&container["volumeMounts"]).map(|mount| text(&mount["mountPath"])).join("|");
        let mounted = Regex::new(&format!(r#"(^|[=\["])({mounts})\b"#)).unwrap();
        let localise = |words: &str| {
            let words =
                mounted.replace_all(words, |at: &Captures| format!("{}{}{}", &at[1], root.display(), &at[2]));
            words.replace("0.0.0.0", &host.to_string()).replace("nats.drover.svc", &self.nats.to_string())
        };

        for mount in items(&container["volumeMounts"]) {
            let folder = root.join(&text(&mount["mountPath"])[1..]);
            std::fs::create_dir_all(&folder).unwrap();
            let volume = items(&spec["volumes"]).find(|volume| volume["name"] == mount["name"]).unwrap();
            for (name, content) in
                volume.get("configMap").iter().flat_map(|map| self.data("ConfigMap", &text(&map["name"])))
            {
                std::fs::write(folder.join(name), localise(&content)).unwrap();
            }
        }
        let words = items(&container["command"]).chain(items(&container["args"]));
        let words = words.map(|word| localise(&text(word))).collect_vec();
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(&root).env("PATH", search_path());
        command.envs([("HOME", root.join("tmp")), ("TMPDIR", root.join("tmp"))]);
        command.envs(self.environment(&container).iter().map(|(name, value)| (name, localise(value))));
        Pod { host, root, container, command }
    }
}

impl Pod {
    pub(crate) fn path(&self, inside: &str) -> PathBuf {
        self.root.join(inside.trim_start_matches('/'))
    }

    /// The address of one of its named ports.
    pub(crate) fn address(&self, port: &str) -> String {
        let port = items(&self.container["ports"]).find(|declared| declared["name"] == port).unwrap();
        format!("{}:{}", self.host, port["containerPort"])
    }

    /// Returns once all its probes pass.
    pub(crate) fn start(&self) -> Running {
        let mut running = Running::start(&self.command);
        for probe in ["startupProbe", "livenessProbe", "readinessProbe"]
            .iter()
            .filter_map(|name| self.container.get(name))
        {
            let (port, path) = (text(&probe["httpGet"]["port"]), text(&probe["httpGet"]["path"]));
            let url = format!("http://{}{path}", self.address(&port));
            wait_until(&url, || {
                assert!(running.is_alive(), "the pod has ended");
                web::is_up(&url)
            });
        }
        running
    }
}
