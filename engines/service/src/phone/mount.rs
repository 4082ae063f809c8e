//! All that is changed on a device. The jar with probes is mounted over the real one, so a reboot undoes it.

use anyhow::Result;
use drover_common::refuse;

use super::{Code, Phone};
use crate::interface::Service;

const TRACED_JAR: &str = "/data/local/tmp/drover-service/traced.jar";

/// A shell gets these from init.
const JARS: &str = r#"$(echo "$SYSTEMSERVERCLASSPATH:$STANDALONE_SYSTEMSERVER_JARS" | tr : ' ')"#;

/// The trace's path is also in `Trace.java`. The labels are for SELinux, and 1000 is the user `system`.
const PUT_IN: &str = r#"trace=/data/system/drover.trace
rm -f $trace && : > $trace && chmod 600 $trace || exit
{ chown 1000:1000 $trace; restorecon $trace; chcon u:object_r:system_file:s0 "$1"; } 2> /dev/null
echo "$2" > "$1.place" && mount -o bind "$1" "$2""#;

/// Prints a word if there was a mount.
const TAKE_OUT: &str = r#"[ -e "$1.place" ] || exit 0
place=$(cat "$1.place")
if [ "$place" -ef "$1" ]; then umount -l "$place" && echo mounted || exit; fi
rm -f "$1" "$1.place" /data/system/drover.trace"#;

/// After five restarts of system_server in a few minutes, Android resets settings, and in the end offers a wipe.
const NO_RESCUE: &str = "persist.sys.disable_rescue";

pub(super) fn cannot_trace(service: &str, why: &str) -> String {
    format!("cannot trace {service}: {why}. --black-box fuzzes it without coverage")
}

pub(super) fn find_code(phone: &Phone, service: &Service) -> Result<Code> {
    let interface = service.interface.as_deref().unwrap_or_default();
    for path in phone.device.script(&format!("echo {JARS}"), &[], &phone.stop)?.split_whitespace() {
        if let Some(code) = Code::of(path, &phone.device.pull(path, &phone.stop)?, interface, &phone.stop)? {
            return Ok(code);
        }
    }
    let why = format!("no DEX code in the jars of system_server implements {interface}");
    refuse!("{}", cannot_trace(&service.name, &why))
}

/// It takes effect when the process starts again.
pub(super) fn put_in(phone: &Phone, code: &Code) -> Result<()> {
    take_out(phone)?;
    phone.install(TRACED_JAR, &std::fs::read(&code.traced_jar)?)?;
    phone.as_root(PUT_IN, &[TRACED_JAR, &code.path]).map(drop)
}

/// Says whether there were probes.
pub(super) fn take_out(phone: &Phone) -> Result<bool> {
    Ok(phone.as_root(TAKE_OUT, &[TRACED_JAR])?.contains("mounted"))
}

/// Returns the setting as it was.
pub(super) fn hold_off_rescue(phone: &Phone) -> Result<String> {
    Ok(phone.as_root(r#"getprop "$1" && setprop "$1" true"#, &[NO_RESCUE])?.trim().to_owned())
}

pub(super) fn restore_rescue(phone: &Phone, setting: &str) -> Result<()> {
    phone.as_root(r#"setprop "$1" "$2""#, &[NO_RESCUE, setting]).map(drop)
}
