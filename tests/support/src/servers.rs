//! Real NATS and S3 servers, which a test can stop and start again.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::process::Command;

use tempfile::TempDir;

use crate::{Running, tool, wait_until};

/// A loopback address of its own, so that nobody takes the port of a server while it is stopped.
fn unused_address() -> SocketAddr {
    let host = Ipv4Addr::new(127, rand::random_range(1..255), rand::random(), rand::random_range(1..255));
    TcpListener::bind((host, 0)).unwrap().local_addr().unwrap()
}

pub struct Nats {
    server: Option<Running>,
    pub address: SocketAddr,
    folder: TempDir,
}

impl Nats {
    pub fn start() -> Self {
        Self::configured(|_| String::new())
    }

    /// `config` gives the text of the server's configuration file.
    pub fn configured(config: impl FnOnce(SocketAddr) -> String) -> Self {
        let mut nats = Self { server: None, address: unused_address(), folder: TempDir::new().unwrap() };
        fs::write(nats.folder.path().join("config"), format!("jetstream: on\n{}\n", config(nats.address)))
            .unwrap();
        nats.restart();
        nats
    }

    pub fn url(&self) -> String {
        format!("nats://{}", self.address)
    }

    /// As by `kill -9`.
    pub fn stop(&mut self) {
        self.server = None;
    }

    pub fn restart(&mut self) {
        self.stop();
        let mut command = Command::new(tool("nats").join("nats-server"));
        command.current_dir(&self.folder).args(["--config", "config", "--store_dir", "data"]);
        command.args(["--addr", &self.address.ip().to_string(), "--port", &self.address.port().to_string()]);
        self.server.insert(Running::start(&command)).wait_for("Server is ready");
    }

    /// Restarts it with no streams, consumers or messages.
    pub fn wipe(&mut self) {
        self.stop();
        fs::remove_dir_all(self.folder.path().join("data")).unwrap();
        self.restart();
    }
}

pub struct S3 {
    server: Option<Running>,
    address: SocketAddr,
    folder: TempDir,
}

impl S3 {
    pub const STORE: &str = "s3://bucket/drover";
    pub const SECRET: &str = "s3-secret-5f1c";

    pub fn start() -> Self {
        let mut s3 = Self { server: None, address: unused_address(), folder: TempDir::new().unwrap() };
        fs::create_dir_all(s3.folder.path().join("data/bucket")).unwrap();
        s3.restart();
        s3
    }

    /// What a client needs beside [`Self::STORE`].
    pub fn environment(&self) -> BTreeMap<String, String> {
        let settings = [
            ("AWS_ENDPOINT", &*format!("http://{}", self.address)),
            ("AWS_ALLOW_HTTP", "true"),
            ("AWS_ACCESS_KEY_ID", "drover"),
            ("AWS_SECRET_ACCESS_KEY", Self::SECRET),
        ];
        settings.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
    }

    /// As by `kill -9`.
    pub fn stop(&mut self) {
        self.server = None;
    }

    pub fn restart(&mut self) {
        self.stop();
        let mut command = Command::new(tool("s3").join("bin/minio"));
        command.args(["server", "--quiet", "--address", &self.address.to_string(), "data"]);
        command.current_dir(&self.folder).env("HOME", self.folder.path());
        command.envs([("MINIO_ROOT_USER", "drover"), ("MINIO_ROOT_PASSWORD", Self::SECRET)]);
        command.envs(["MINIO_BROWSER", "MINIO_UPDATE", "MINIO_CALLHOME_ENABLE"].map(|name| (name, "off")));
        let server = self.server.insert(Running::start(&command));
        wait_until("MinIO", || {
            assert!(server.is_alive(), "MinIO has ended");
            takes_writes(self.address).unwrap_or(false)
        });
    }
}

fn takes_writes(address: SocketAddr) -> std::io::Result<bool> {
    let (mut connection, mut answer) = (TcpStream::connect(address)?, String::new());
    write!(connection, "GET /minio/health/cluster HTTP/1.0\r\nHost: {address}\r\n\r\n")?;
    connection.read_to_string(&mut answer)?;
    Ok(answer.starts_with("HTTP/1.0 200"))
}
