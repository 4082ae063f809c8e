//! Compiles Java, and dexes it for Android.
