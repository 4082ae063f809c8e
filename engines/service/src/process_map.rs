//! Chizpurfle's `service_process_name.map`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use drover_common::{input, refuse};

/// The process of each service.
pub(crate) fn read(file: Option<&Path>) -> Result<BTreeMap<String, String>> {
    let Some(file) = file else { return Ok(BTreeMap::new()) };
    let map = parse(&input::text(file, 1)?);
    if map.is_empty() {
        refuse!("{} has no line of the form service,process", file.display());
    }
    Ok(map)
}

/// People mark their guesses, as in `system_server (??)`. A sure line wins over a guess, and else the last.
fn parse(text: &str) -> BTreeMap<String, String> {
    let lines =
        text.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim_start().starts_with('#'));
    let mut entries: Vec<_> = lines.filter_map(|line| line.split_once(',')).collect();
    entries.sort_by_key(|(_, process)| !process.contains('?'));
    let clean = |field: &str| field.split('(').next().unwrap_or_default().trim().trim_matches('"').to_owned();
    let entries = entries.into_iter().map(|(service, process)| (clean(service), clean(process)));
    entries.filter(|(service, process)| !service.is_empty() && !process.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_map_as_people_keep_it() {
        let map = parse(
            "\u{feff}My phone\r\n\r\nnfc, com.android.nfc \r\nnfc,system_server(?)\r\nuser,system_server (??)\r\nx,\r\n",
        );
        let expected = [("nfc", "com.android.nfc"), ("user", "system_server")];
        assert_eq!(map, expected.map(|(service, process)| (service.to_owned(), process.to_owned())).into());
    }
}
