//! What reading a crash log takes on every family of VMs.

use std::sync::LazyLock;

use regex::Regex;

/// Two frames tell bugs in one helper apart. More would split one bug by the path that led to it.
pub(crate) const FRAMES: usize = 2;

pub(crate) fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// What varies between two hits of one bug, and what stands for it.
static VARYING: LazyLock<[(Regex, &str); 3]> = LazyLock::new(|| {
    [
        // Addresses.
        (pattern(r"0x[0-9a-fA-F]+"), "ADDRESS"),
        // The program's own methods and classes.
        (pattern(r"\bTest[\w$.:]*"), "METHOD"),
        // Node ids, sizes and offsets, but not the digit of a name such as C2.
        (pattern(r"-?\b\d+\b"), "N"),
    ]
});

pub(crate) fn without_particulars(message: &str) -> String {
    let replace = |text: String, (regex, name): &(Regex, &str)| regex.replace_all(&text, *name).into_owned();
    VARYING.iter().fold(message.trim().to_owned(), replace)
}

/// Each log in `folder` has its expected signature beside it. `DROVER_UPDATE=1` rewrites those.
#[cfg(test)]
pub(crate) fn check_signatures(folder: &str, read: impl Fn(&str) -> crate::verdict::Symptom) {
    use std::fs;

    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let logs: Vec<_> = files.filter(|path| path.extension().is_some_and(|end| end == "log")).collect();
    assert!(!logs.is_empty());
    for log in logs {
        let signature = read(&fs::read_to_string(&log).unwrap()).signature();
        let expected = log.with_extension("expected");
        if std::env::var_os("DROVER_UPDATE").is_some() {
            fs::write(&expected, format!("{signature}\n")).unwrap();
        }
        assert_eq!(signature, fs::read_to_string(expected).unwrap().trim(), "{}", log.display());
    }
}
