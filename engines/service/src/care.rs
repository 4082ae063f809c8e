//! The methods that are not called unless the user lists them.

use std::sync::LazyLock;

use regex::Regex;

/// Matched against whole words in the names of a service and of its methods.
const HAZARDS: [&str; 4] = [
    // They wipe.
    "wipe|erase|format|partition|factory|master clear|uninstall|recovery|ota|flash (lock|image|firmware)|firmware\
     |(delete|remove|destroy) (package|user|account)s?|clear \\w+ user data|persistent data|dynamic system",
    // They reboot.
    "reboot|shutdown|shut down|restart|power off|bootloader|safe mode|crash|hang|kill (all|uid|pids?)",
    // They cut off adb, which may go over Wi-Fi.
    "adb|usb|debugging|set (wifi enabled|airplane)|firewall|disconnect",
    // They lock the owner out.
    "oem (un)?lock|(set|change|reset) (lock|\\w*\\s?password)|device owner|encrypt",
];

static HAZARD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!(r"\b({})\b", HAZARDS.join("|"))).expect("a valid pattern"));

pub(crate) fn is_hazard(service: &str, method: &str) -> bool {
    HAZARD.is_match(&words(service)) || HAZARD.is_match(&words(method))
}

/// `oem unlock enabled` for `OEMUnlock_enabled`.
fn words(name: &str) -> String {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("([A-Z]?[a-z]+)|[^A-Za-z]+").expect("a valid pattern"));
    let spaced = WORD.replace_all(name, " $1 ").to_lowercase();
    spaced.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hazards_are_known_by_whole_words() {
        let hazards = "power.rebootSafeMode power.shutdown power.crash device_policy.wipeDataWithReason \
            mount.format mount.partitionPublic adb.clearKeys usb.setCurrentFunctions wifi.setWifiEnabled \
            wifi.factoryReset activity.hang activity.clearApplicationUserData lock_settings.setLockCredential \
            persistent_data_block.write oem_lock.isDeviceOemUnlocked package.deletePackageAsUser x.doOTAUpdate \
            user.removeUser device_policy.resetPassword recovery.setupBcb";
        let harmless = "window.getInformation display.onChanged notification.enqueueToast alarm.set \
            audio.loadBank phone.getQuota clipboard.clearPrimaryClip";
        for (names, expected) in [(hazards, true), (harmless, false)] {
            for (service, method) in names.split_whitespace().filter_map(|name| name.split_once('.')) {
                assert_eq!(is_hazard(service, method), expected, "{service}.{method}");
            }
        }
    }
}
