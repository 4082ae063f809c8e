//! What the engine reads from compiled classes.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use cafebabe::attributes::AttributeData;
use cafebabe::bytecode::Opcode;
use cafebabe::{ParseOptions, parse_class_with_options};
use itertools::Itertools;

use crate::print::BITS_CLASS;
use drover_android::java::javac::Classes;

pub(crate) struct MethodCode {
    pub class: String,
    pub name: String,
    /// Of bytecode.
    pub bytes: u64,
    /// The kinds of thing that its code does, if they were asked for.
    pub operations: BTreeSet<String>,
    /// Those again, and each with the constant that it is given, if any.
    pub landmarks: BTreeSet<String>,
}

pub(crate) fn methods(classes: &Classes) -> Result<Vec<MethodCode>> {
    read(classes, false)
}

pub(crate) fn methods_with_operations(classes: &Classes) -> Result<Vec<MethodCode>> {
    read(classes, true)
}

/// Those of every method of a program.
pub(crate) fn landmarks(classes: &Classes) -> Result<BTreeSet<String>> {
    let own = read(classes, true)?.into_iter().filter(|method| method.class != BITS_CLASS);
    Ok(own.flat_map(|method| method.landmarks).collect())
}

fn read(classes: &Classes, with_operations: bool) -> Result<Vec<MethodCode>> {
    let mut methods = Vec::new();
    for (class, bytes) in classes {
        let parsed = parse_class_with_options(bytes, ParseOptions::default().parse_bytecode(with_operations));
        for method in parsed.map_err(|error| anyhow!("cannot read class {class}: {error}"))?.methods {
            for attribute in &method.attributes {
                if let AttributeData::Code(code) = &attribute.data {
                    let opcodes = code.bytecode.iter().flat_map(|bytecode| &bytecode.opcodes);
                    let opcodes = opcodes.map(|(_, opcode)| opcode);
                    let operations: BTreeSet<_> = opcodes.clone().filter_map(operation).collect();
                    let with_constants = opcodes.tuple_windows().filter_map(with_constant);
                    methods.push(MethodCode {
                        class: class.clone(),
                        name: method.name.to_string(),
                        bytes: code.code.len() as u64,
                        landmarks: with_constants.chain(operations.clone()).collect(),
                        operations,
                    });
                }
            }
        }
    }
    Ok(methods)
}

fn with_constant((before, opcode): (&Opcode, &Opcode)) -> Option<String> {
    let constant = match before {
        Opcode::Ldc(constant) | Opcode::LdcW(constant) | Opcode::Ldc2W(constant) => format!("{constant:?}"),
        _ => Some(format!("{before:?}")).filter(|text| text.contains("const") || text.contains("push"))?,
    };
    Some(format!("{} {constant}", operation(opcode)?))
}

/// What an instruction does, in terms that do not depend on names or on how the source was written.
fn operation(opcode: &Opcode) -> Option<String> {
    // They only move values, or come with any loop or call.
    const PLUMBING: [&str; 18] = [
        "const",
        "push",
        "Ldc",
        "Dup",
        "Pop",
        "Swap",
        "Nop",
        "Return",
        "return",
        "Goto",
        "If",
        "Iinc",
        "Iadd",
        "Isub",
        "Lcmp",
        "Getstatic",
        "Putstatic",
        "Invoke",
    ];
    if let Opcode::Invokestatic(member) | Opcode::Invokevirtual(member) = opcode {
        let is_library = member.class_name.starts_with("java/") && !member.class_name.starts_with("java/io/");
        return is_library.then(|| member.name_and_type.name.to_string());
    }
    let text = format!("{opcode:?}");
    let name = text.split(['(', ' ']).next()?;
    let moves_a_local = matches!(&name[1..], "load" | "store");
    (!moves_a_local && !PLUMBING.iter().any(|part| name.contains(part))).then(|| name.to_lowercase())
}

/// Writes classes where a class path entry `folder` has them.
pub(crate) fn write_all(classes: &Classes, folder: &Path) -> Result<()> {
    for (name, bytes) in classes {
        let path = folder.join(format!("{}.class", name.replace('.', "/")));
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&path, bytes))
            .with_context(|| format!("cannot write to {}", folder.display()))?;
    }
    Ok(())
}
