//! Reading DEX files. `DROVER_APKS` names a folder with further APKs to check against dexdump.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use drover_analysis::{Graph, Settings};
use drover_android::apk::Archive;
use drover_android::dex::insn::InsnKind;
use drover_android::dex::{Constant, Dex};
use drover_common::testing::{seed, tool};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn maze() -> PathBuf {
    tool("maze").join("maze.apk")
}

/// A line for each method with code, each instruction with what it refers to or jumps to, and each source line.
fn ours(apk: &Path) -> Vec<String> {
    let mut lines = Vec::new();
    for dex in Dex::all_in(&fs::read(apk).unwrap()).unwrap() {
        for (class, method) in
            dex.classes().flat_map(|class| class.methods().map(move |method| (class, method)))
        {
            let Some(code) = method.code() else { continue };
            lines.push(format!("{}.{}:{}", class.name(), method.name(), method.descriptor()));
            for instruction in code.insns.iter().filter(|instruction| instruction.op != 0) {
                let detail = match instruction.kind {
                    InsnKind::Invoke { method_idx, ref regs, .. } => {
                        let callee = dex.method(method_idx);
                        let (class, name) = (dex.type_name(callee.class_idx), dex.string(callee.name_idx));
                        let registers: Vec<_> = regs.iter().map(|register| format!("v{register}")).collect();
                        format!(
                            "{{{}}}, {class}.{name}:{}",
                            registers.join(", "),
                            dex.proto_desc(callee.proto_idx)
                        )
                    }
                    InsnKind::IGet { field_idx: index, .. }
                    | InsnKind::IPut { field_idx: index, .. }
                    | InsnKind::SGet { field_idx: index, .. }
                    | InsnKind::SPut { field_idx: index, .. } => format!("{index:04x}"),
                    InsnKind::If { target, .. } => format!("{target:04x}"),
                    InsnKind::NewInstance { dst, type_idx } => format!("v{dst}, {}", dex.type_name(type_idx)),
                    _ => String::new(),
                };
                lines.push(format!("{:04x} {:02x} {detail}", instruction.pc, instruction.op));
            }
            lines.extend(
                method.lines().iter().map(|(address, line)| format!("{address:#06x} line={}", *line as i32)),
            );
        }
    }
    lines
}

fn dexdumps(apk: &Path) -> Vec<String> {
    let dump = Command::new("dexdump").arg("-d").arg(apk).output().expect("dexdump is installed");
    assert!(dump.status.success(), "{}", String::from_utf8_lossy(&dump.stderr));
    let line = |line: &str| {
        if line.starts_with("        0x") && line.contains(" line=") {
            return Some(line.trim().to_owned());
        }
        let (bytes, text) =
            line.split_once('|').filter(|(bytes, _)| bytes.len() == 47 && &bytes[6..8] == ": ")?;
        if let Some((_, method)) = text.split_once("] ").filter(|_| text.starts_with('[')) {
            return Some(method.to_owned());
        }
        let (address, instruction) = text.split_once(": ")?;
        let (name, rest) = instruction.split_once(' ').unwrap_or((instruction, ""));
        let (operands, comment) = rest.split_once(" // ").unwrap_or_default();
        let detail = match name.split(['-', '/']).next()? {
            "invoke" if !name.contains("custom") => operands,
            "new" if name == "new-instance" => operands,
            "iget" | "iput" | "sget" | "sput" => comment.trim_start_matches("field@"),
            "if" => operands.rsplit(' ').next()?,
            _ => "",
        };
        (&bytes[8..10] != "00").then(|| format!("{address} {} {detail}", &bytes[8..10]))
    };
    String::from_utf8_lossy(&dump.stdout).lines().filter_map(line).collect()
}

#[test]
fn methods_instructions_and_lines_are_as_dexdump_has_them() {
    let further = std::env::var_os("DROVER_APKS").into_iter().flat_map(walkdir::WalkDir::new);
    let further = further
        .map(|entry| entry.unwrap().into_path())
        .filter(|file| file.extension() == Some("apk".as_ref()));
    for apk in [maze(), tool("apps").join("api-demos.apk")].into_iter().chain(further) {
        let (ours, theirs) = (ours(&apk), dexdumps(&apk));
        assert_eq!(ours.iter().zip(&theirs).find(|(ours, theirs)| ours != theirs), None, "{}", apk.display());
        assert!(ours.len() == theirs.len() && ours.len() > 100, "{}", apk.display());
        println!("{}: {} lines agree", apk.display(), ours.len());
    }
}

#[test]
fn a_class_gives_its_constants() {
    let dexes = Dex::all_in(&fs::read(maze()).unwrap()).unwrap();
    let hall = dexes[0].classes().find(|class| class.name() == "test.maze.Hall").unwrap();
    assert!(hall.constants().contains(&Constant::Number(-3)));
    let ring = hall.methods().find(|method| method.name() == "ring").unwrap();
    assert_eq!(ring.constants(), [Constant::Text("Rung".into())]);
}

#[test]
fn a_damaged_file_is_refused_or_read_but_never_fatal() {
    let apk = fs::read(maze()).unwrap();
    let sound = Archive::open(&apk).unwrap().read("classes.dex").unwrap().unwrap();
    let refusal = |bytes: &[u8]| Dex::all_in(bytes).err().unwrap().to_string();
    assert!(refusal(&sound[..sound.len() - 1]).ends_with("it was cut short"));
    assert!(
        refusal(&[&sound[..500], &[!sound[500]], &sound[501..]].concat()).ends_with("its checksum is wrong")
    );

    let mut random = ChaCha8Rng::seed_from_u64(seed());
    let read = (0..300).filter(|_| {
        let mut dex = sound.clone();
        for _ in 0..random.random_range(1..8) {
            dex[random.random_range(0x24..sound.len())] =
                if random.random() { 0xff } else { random.random() };
        }
        let (low, high) = dex[12..].iter().fold((1, 0), |(low, high), byte| {
            let low = (low + u32::from(*byte)) % 65521;
            (low, (high + low) % 65521)
        });
        dex[8..12].copy_from_slice(&(high << 16 | low).to_le_bytes());
        let code = drover_android::apk::with_files(&apk, &[("classes.dex".to_owned(), dex)].into()).unwrap();
        Graph::build(&[code], &Settings::default()).is_ok()
    });
    assert!((50..300).contains(&read.count()));
}
