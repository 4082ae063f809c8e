//! Evolves the arguments of calls to Android's system services.
