//! What people and scripts see of a store. A view's fields are its JSON, and its `Display` is its text.

pub mod builds;
pub mod campaign;
pub mod finding;
pub mod markdown;
pub mod overview;
pub mod report;
pub mod text;
