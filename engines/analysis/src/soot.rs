//! Method signatures as Soot writes them, and so Mole, FlowDroid and DroidGraph.

/// `<a.Class: void method(int,java.lang.String)>`
pub(crate) struct Signature<'a> {
    pub class: &'a str,
    pub name: &'a str,
    returns: &'a str,
    parameters: &'a str,
}

impl<'a> Signature<'a> {
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let (class, rest) = text.trim().strip_prefix('<')?.split_once(':')?;
        let (returns, rest) = rest.trim().split_once(' ')?;
        let (name, rest) = rest.split_once('(')?;
        Some(Self {
            class,
            name: name.trim_matches([' ', '\'']),
            returns,
            parameters: rest.split_once(')')?.0,
        })
    }

    pub(crate) fn descriptor(&self) -> String {
        let parameters = self.parameters.split(',').map(str::trim).filter(|name| !name.is_empty());
        format!("({}){}", parameters.map(descriptor).collect::<String>(), descriptor(self.returns))
    }
}

fn descriptor(name: &str) -> String {
    match name {
        _ if name.ends_with("[]") => format!("[{}", descriptor(&name[..name.len() - 2])),
        "boolean" => "Z".to_owned(),
        "long" => "J".to_owned(),
        "byte" | "char" | "double" | "float" | "int" | "short" | "void" => name[..1].to_uppercase(),
        _ => format!("L{};", name.replace('.', "/")),
    }
}
