//! A campaign as a YAML file. Its keys become flags, so both are checked by the same code.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::{CommandFactory, Parser};
use drover_common::fault::Fault;
use drover_common::input;
use itertools::Itertools;
use serde_json::Value;

use super::campaign::{Draft, Machine, Terms};
use crate::kind::Kinds;

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true, disable_help_subcommand = true)]
struct Flags<K: Kinds> {
    #[command(subcommand)]
    kind: K,
    #[command(flatten)]
    terms: Terms,
    #[command(flatten)]
    machine: Machine,
}

pub(super) fn read<K: Kinds>(file: &Path) -> Result<Draft> {
    let parsed = parse::<K>(&input::text(file, 1)?);
    let Flags { kind, terms, mut machine } =
        parsed.map_err(|error| Fault::BadInput(format!("{}: {error:#}", file.display())))?;
    let file = std::path::absolute(file)?;
    let folder = file.parent().expect("a file lies in a folder");
    let mut options = kind.into_options();
    options.relative_to(folder);
    machine.work_dir = machine.work_dir.map(|work_dir| folder.join(work_dir));
    Ok(Draft { options, terms, machine })
}

fn parse<K: Kinds>(text: &str) -> Result<Flags<K>> {
    let mut command = Flags::<K>::command();
    command.build();
    let kinds = command.get_subcommands().map(clap::Command::get_name).join(", ");
    // Text that was copied from a web page has no-break spaces.
    let Value::Object(typed) = serde_saphyr::from_str(&text.replace('\u{a0}', " "))? else {
        bail!("a campaign file is lines of `key: value`, with a `kind` ({kinds})");
    };
    let mut fields = BTreeMap::new();
    for (key, value) in typed {
        let earlier = fields.insert(key.trim_start_matches('-').to_lowercase().replace('_', "-"), value);
        ensure!(earlier.is_none(), "the key `{key}` is there twice");
    }
    let kind = fields.remove("kind").with_context(|| format!("the key `kind` is missing ({kinds})"))?;
    let kind = word("kind", kind)?.to_lowercase();
    let flags = command
        .find_subcommand(&kind)
        .with_context(|| format!("`{kind}` is no kind of campaign ({kinds})"))?;

    let mut words = vec![kind.clone()];
    for (key, value) in fields {
        let Some(flag) = flags.get_arguments().find(|flag| flag.get_long() == Some(&key)) else {
            let keys = flags.get_arguments().filter_map(clap::Arg::get_long).sorted().join(", ");
            bail!("unknown key `{key}`; a {kind} campaign takes {keys}");
        };
        match (flag.get_action().takes_values(), value) {
            (false, Value::Bool(is_set)) => words.extend(is_set.then(|| format!("--{key}"))),
            (false, _) => bail!("`{key}` is true or false"),
            (true, Value::Array(values)) => {
                for value in values {
                    words.push(format!("--{key}={}", word(&key, value)?));
                }
            }
            (true, value) => words.push(format!("--{key}={}", word(&key, value)?)),
        }
    }
    Flags::try_parse_from(words).map_err(|error| {
        let message = error.to_string();
        let without_usage = message.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        anyhow!("{without_usage}")
    })
}

fn word(key: &str, value: Value) -> Result<String> {
    match value {
        Value::String(text) => Ok(text),
        Value::Number(number) if !number.is_f64() => Ok(number.to_string()),
        // YAML has made 17.1 of 17.10, and true of `on`.
        Value::Number(_) | Value::Bool(_) => bail!("put the value of `{key}` in quotes"),
        Value::Null => bail!("`{key}` has no value"),
        Value::Array(_) | Value::Object(_) => bail!("`{key}` takes a value or a list of values"),
    }
}
