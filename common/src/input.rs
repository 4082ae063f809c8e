//! Files that people type or save. Each has a size limit, and is UTF-8 unless a byte order mark says otherwise.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::Result;

use crate::refuse;

pub fn text(file: &Path, max_mib: u64) -> Result<String> {
    match encoding_rs::UTF_8.decode(&bytes(file, max_mib)?) {
        (text, _, false) => Ok(text.into_owned()),
        _ => refuse!("{} is not UTF-8 text", file.display()),
    }
}

/// A log holds whatever bytes a program wrote to it.
pub fn log(file: &Path, max_mib: u64) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&bytes(file, max_mib)?).0.into_owned())
}

fn bytes(file: &Path, max_mib: u64) -> Result<Vec<u8>> {
    let (limit, mut bytes) = (max_mib << 20, Vec::new());
    // A pipe has no size until it is read.
    let size = File::open(file).and_then(|open| match open.metadata()?.len() {
        size if size > limit => Ok(size),
        _ => Ok(open.take(limit + 1).read_to_end(&mut bytes)? as u64),
    });
    match size {
        Ok(size) if size > limit => {
            refuse!("{} is too large: it may have at most {max_mib} MiB", file.display())
        }
        Ok(_) => Ok(bytes),
        Err(error) => refuse!("cannot read {}: {error}", file.display()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_save_a_text_reads_alike_and_the_rest_is_named() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let read = |content: &[u8]| {
            std::fs::write(&file, content).unwrap();
            text(file.path(), 1).map_err(|error| error.to_string())
        };
        for content in [&b"a\xc3\xa9"[..], b"\xef\xbb\xbfa\xc3\xa9", b"\xff\xfea\0\xe9\0"] {
            assert_eq!(read(content).unwrap(), "aé");
        }
        assert!(read(&vec![b'a'; (1 << 20) + 1]).unwrap_err().ends_with("at most 1 MiB"));
        assert!(read(b"a\xe9").unwrap_err().ends_with("is not UTF-8 text"));
        assert_eq!(log(file.path(), 1).unwrap(), "a\u{fffd}");
    }
}
