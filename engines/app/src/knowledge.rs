//! What is known of an app before it runs.

use drover_android::trace::is_library;

#[derive(Default)]
pub(crate) struct Knowledge {
    /// What the app's own code compares its input with.
    pub constants: Vec<String>,
    pub launcher: Option<String>,
    /// As the device numbers them.
    is_own: Vec<bool>,
}

impl Knowledge {
    pub(crate) fn new(methods: &[String]) -> Self {
        Self { is_own: methods.iter().map(|method| !is_library(method)).collect(), ..Self::default() }
    }

    /// Whether a method is of the app's own code, and not of a library that it bundles.
    pub(crate) fn is_own(&self, method: u32) -> bool {
        self.is_own.get(method as usize) == Some(&true)
    }
}
