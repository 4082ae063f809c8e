//! Reads DEX files.
