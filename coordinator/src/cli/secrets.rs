//! Keeps credentials from the programs under test, whose output and crash logs end up in findings.

use std::collections::BTreeMap;
use std::ffi::OsStr;

const CLOUD_PREFIXES: [&str; 3] = ["AWS_", "AZURE_", "GOOGLE_"];

/// Removes and returns the clouds' variables, and those of the flags that have `hide_env_values`.
#[expect(unsafe_code)]
pub(super) fn take_from_environment(command: &clap::Command) -> BTreeMap<String, String> {
    let mut taken = BTreeMap::new();
    for (name, value) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if CLOUD_PREFIXES.iter().any(|prefix| text.starts_with(prefix)) || hides(command, &name) {
            taken.insert(text.into_owned(), value.to_string_lossy().into_owned());
            // SAFETY: the process has only one thread so far.
            unsafe { std::env::remove_var(&name) };
        }
    }
    taken
}

fn hides(command: &clap::Command, variable: &OsStr) -> bool {
    command.get_arguments().any(|flag| flag.is_hide_env_values_set() && flag.get_env() == Some(variable))
        || command.get_subcommands().any(|subcommand| hides(subcommand, variable))
}
