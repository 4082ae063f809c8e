//! Who may read the pages: findings can be unpublished vulnerabilities.

use std::net::{IpAddr, SocketAddr};

use anyhow::Result;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, header};
use drover_common::blob::Digest;
use drover_common::refuse;

/// Nothing limits the rate of guesses.
const SHORTEST_TOKEN: usize = 16;
const COOKIE: &str = "drover_key";
const COOKIE_SECONDS: u32 = 30 * 24 * 60 * 60;

pub(crate) enum Guard {
    /// Anyone on this machine.
    Loopback,
    /// Anyone with the token, or with this key made of it.
    Token { key: String },
}

/// What the cookie holds, so that a token can have any characters.
fn key_of(token: &str) -> String {
    Digest::of(format!("{COOKIE} {}", token.trim())).to_string()
}

impl Guard {
    pub(crate) fn new(address: SocketAddr, token: Option<&str>) -> Result<Self> {
        match token.map(str::trim) {
            None if address.ip().to_canonical().is_loopback() => Ok(Self::Loopback),
            None => refuse!(
                "others could read the findings on {address}: set DROVER_TOKEN, or listen on 127.0.0.1"
            ),
            Some(token) if token.len() < SHORTEST_TOKEN => {
                refuse!(
                    "DROVER_TOKEN has at least {SHORTEST_TOKEN} characters; `openssl rand -hex 24` makes one"
                )
            }
            Some(token) => Ok(Self::Token { key: key_of(token) }),
        }
    }

    pub(super) fn admits(&self, headers: &HeaderMap) -> bool {
        let values = |name| headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok());
        if let Self::Loopback = self {
            return values(header::HOST).any(names_loopback);
        }
        let bearers = values(header::AUTHORIZATION).filter_map(|value| value.split_once(' '));
        let bearers = bearers.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let cookies = values(header::COOKIE)
            .flat_map(|all| all.split(';'))
            .filter_map(|one| one.trim().split_once('='));
        let keys = cookies.filter(|(name, _)| *name == COOKIE).map(|(_, key)| key.to_owned());
        bearers.map(|(_, token)| key_of(token)).chain(keys).any(|key| self.fits(&key))
    }

    /// The `Set-Cookie` header for a reader who has typed the right token.
    pub(super) fn sign_in(&self, token: &str, headers: &HeaderMap) -> Option<String> {
        let key = Some(key_of(token)).filter(|key| self.fits(key))?;
        let is_https = headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https");
        let secure = if is_https { "; Secure" } else { "" };
        // Lax, so that a link in a mail works.
        Some(format!("{COOKIE}={key}; Path=/; Max-Age={COOKIE_SECONDS}; HttpOnly; SameSite=Lax{secure}"))
    }

    /// Compares digests, so that the time it takes tells nothing about the key.
    fn fits(&self, offered: &str) -> bool {
        matches!(self, Self::Token { key } if Digest::of(key) == Digest::of(offered))
    }
}

/// A web site can point a name of its own at 127.0.0.1, and its scripts could then read these pages.
fn names_loopback(host: &str) -> bool {
    let Ok(authority) = host.parse::<Authority>() else { return false };
    let name = authority.host().trim_matches(['[', ']']);
    name.eq_ignore_ascii_case("localhost")
        || name.parse().is_ok_and(|ip: IpAddr| ip.to_canonical().is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_goes_without_a_token() {
        let is_allowed = |address: &str, token| Guard::new(address.parse().unwrap(), token).is_ok();
        for address in ["127.0.0.1:80", "127.3.2.1:80", "[::1]:80"] {
            assert!(is_allowed(address, None) && names_loopback(address));
        }
        for address in ["0.0.0.0:80", "[::]:80", "192.0.2.1:80"] {
            assert!(
                !is_allowed(address, None)
                    && !is_allowed(address, Some(""))
                    && !is_allowed(address, Some("short"))
            );
            assert!(is_allowed(address, Some("0123456789abcdef")) && !names_loopback(address));
        }
    }
}
