//! A service as the agent describes it.

use std::sync::Arc;

use itertools::Itertools;

/// A Java type such as `int[]` or `java.util.List<java.lang.String>`, or a kind of text such as `uri`.
pub(crate) type Type = Arc<str>;

/// A constructor, method or field, as `CLASS NAME PARAMETER…`. A parameter is `DECLARED` or `DECLARED=TYPE`, where
/// the agent needs the first to find the member, and the second says what to pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Member {
    /// The same with only the declared parameters.
    pub key: Arc<str>,
    pub parameters: Vec<Type>,
}

impl Member {
    pub(crate) fn parse(line: &str) -> Self {
        let words = || line.split_whitespace().map(|word| word.split_once('=').unwrap_or((word, word)));
        Self {
            key: words().map(|(declared, _)| declared).join(" ").into(),
            parameters: words().skip(2).map(|(_, passed)| passed.into()).collect(),
        }
    }
}

/// The name in a [`Member::key`].
pub(crate) fn name_in(key: &str) -> &str {
    key.split(' ').nth(1).unwrap_or_default()
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Method {
    pub member: Member,
    pub returns: Type,
}

impl Method {
    pub(crate) fn name(&self) -> &str {
        name_in(&self.member.key)
    }

    pub(crate) fn declared_parameters(&self) -> impl Iterator<Item = &str> {
        self.member.key.split(' ').skip(2)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Service {
    pub name: String,
    /// `None` if the service does not answer.
    pub interface: Option<String>,
    pub process: Option<String>,
    /// Whether the interface has a Java proxy, without which it cannot be called.
    pub is_java: bool,
    pub methods: Vec<Method>,
}

impl Service {
    pub(crate) fn parse(name: &str, description: &str) -> Self {
        let mut service = Self { name: name.to_owned(), ..Self::default() };
        for line in description.lines() {
            match line.split_once(' ').unwrap_or((line, "")) {
                ("interface", interface) => service.interface = Some(interface.to_owned()),
                ("process", process) if !process.is_empty() => service.process = Some(process.to_owned()),
                ("java", _) => service.is_java = true,
                ("method", method) => {
                    service.methods.extend(method.split_once(' ').map(|(returns, member)| Method {
                        member: Member::parse(member),
                        returns: returns.into(),
                    }));
                }
                _ => {}
            }
        }
        service.methods.sort_by(|one, other| one.member.key.cmp(&other.member.key));
        service
    }
}
