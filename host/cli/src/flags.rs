//! Parsers for the values of flags.

use std::net::SocketAddr;
use std::time::Duration;

pub fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let host = if text.starts_with(':') { "0.0.0.0" } else { "" };
    format!("{host}{text}")
        .parse()
        .map_err(|_| "expected IP:PORT or :PORT, such as 127.0.0.1:8443")
}

pub fn duration(text: &str) -> Result<Duration, &'static str> {
    (text.parse::<jiff::SignedDuration>().ok())
        .and_then(|duration| duration.try_into().ok())
        .ok_or("expected a duration, such as 5s")
}
