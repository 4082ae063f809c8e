//! Finds out from an APK which code lies behind each widget, and which can lead to a crash.
