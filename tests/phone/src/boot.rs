//! Starts a phone: its files, its adbd, and the loop that answers its commands.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use drover_common::testing::tool;

use crate::client::{COMMANDS, SOCKET};
use crate::handset::Handset;

const AVD: &str = "base";

/// Gives adbd a root with Android's folders and little of the host's, and a list of processes that ends with it.
const ADBD: &str = r#"cd "$0/root"
    for name in bin dev etc lib lib64 proc sbin usr; do
        [ ! -d /$name ] || { mkdir -p $name; mount --rbind /$name $name; }
    done
    mount --bind "$1" adbd
    mount --bind "$2" system/bin/phone
    exec env -i ADBD_PORT="$3" PATH=/system/bin:/usr/bin:/bin /usr/sbin/chroot . /adbd/adbd"#;

pub(crate) fn phone(port: &str) -> Result<()> {
    let connect = format!("host:connect:127.0.0.1:{port}");
    serve(port.parse()?, connect, false)
}

pub(crate) fn emulator(words: &[&str]) -> Result<()> {
    let (mut words, mut port, mut avd, mut is_read_only) = (words.iter(), 5554, None, false);
    while let Some(word) = words.next() {
        match *word {
            "-list-avds" => {
                println!("INFO    | Storing crashdata in: /tmp/android\n{AVD}");
                return Ok(());
            }
            "-avd" => avd = words.next(),
            "-port" => port = words.next().context("-port takes a port")?.parse()?,
            "-read-only" => is_read_only = true,
            "-no-window" | "-no-audio" | "-no-boot-anim" => {}
            _ => return crate::unknown(&[word]),
        }
    }
    ensure!(avd == Some(&AVD), "Unknown AVD name");
    ensure!(port % 2 == 0 && (5554..=5682).contains(&port), "the port must be even, from 5554 to 5682");
    ensure!(is_read_only, "Running multiple emulators with the same AVD needs -read-only");
    serve(port + 1, format!("host:emulator:{}", port + 1), true)
}

/// `announcement` is what tells the adb server of the device.
fn serve(port: u16, announcement: String, is_emulator: bool) -> Result<()> {
    let has_routes = fs::read_to_string("/proc/self/net/route")?.lines().count() > 1;
    ensure!(
        std::env::var_os("DROVER_ADBD_PID").is_some() && !has_routes,
        "adbd gives a shell to anyone: run this inside scripts/with-device"
    );
    let home = PathBuf::from(std::env::var("PHONE_HOME").context("PHONE_HOME")?).join(port.to_string());
    let root = home.join("root");
    // An earlier emulator may have had this port.
    fs::remove_dir_all(&home).ok();
    for folder in ["adbd", "data/local/tmp", "sdcard", "system/bin", "tmp"] {
        fs::create_dir_all(root.join(folder))?;
    }
    fs::write(root.join("system/bin/phone"), "")?;
    COMMANDS.iter().try_for_each(|command| symlink("phone", root.join("system/bin").join(command)))?;
    if home.with_file_name("endless").exists() {
        fs::write(root.join("data/endless"), "")?;
    }
    fs::write(home.join("pid"), std::process::id().to_string())?;
    let listener = UnixListener::bind(root.join(&SOCKET[1..]))?;
    let mut handset = Handset::new(&home, is_emulator)?;
    std::thread::spawn(move || keep_adbd(&home, port, &announcement).expect("adbd runs"));

    for stream in listener.incoming() {
        let mut stream = stream?;
        // A command that was killed asks nothing, and takes no answer.
        let Ok(words) = serde_json::from_reader::<_, Vec<String>>(&stream) else { continue };
        let answer = handset.answer(&words.iter().map(String::as_str).collect::<Vec<_>>());
        stream.write_all(&serde_json::to_vec(&answer.map_err(|error| format!("{error:#}")))?).ok();
    }
    Ok(())
}

/// Starts adbd again whenever it ends, as `init` does.
fn keep_adbd(home: &Path, port: u16, announcement: &str) -> Result<()> {
    loop {
        let mut command = Command::new("setpriv");
        command.args("--pdeathsig KILL unshare --mount-proc --pid --kill-child sh -ec".split(' ')).arg(ADBD);
        command.arg(home).arg(tool("android")).arg(std::env::current_exe()?).arg(port.to_string());
        let mut adbd =
            command.stdout(Stdio::null()).stderr(fs::File::create(home.join("adbd.log"))?).spawn()?;
        fs::write(home.join("adbd.pid"), adbd.id().to_string())?;
        while TcpStream::connect(("127.0.0.1", port)).is_err() && adbd.try_wait()?.is_none() {
            std::thread::sleep(Duration::from_millis(20));
        }
        let mut server = TcpStream::connect("127.0.0.1:5037")?;
        write!(server, "{:04x}{announcement}", announcement.len())?;
        _ = server.read(&mut [0; 256])?;
        eprintln!("adbd is up");
        adbd.wait()?;
        std::thread::sleep(Duration::from_millis(500));
    }
}
