//! The pages of a store. The server and `coord report` make the same files at the same relative paths.

mod campaigns;
mod finding;
mod findings;
mod folder;
mod frame;
mod guard;
mod listing;
mod map;
mod mirror;
mod plot;
mod server;
mod site;

pub(crate) use folder::Folder;
pub(crate) use guard::Guard;
pub(crate) use server::routes;
