//! wasmit's own certificates, and the steps of rotating them.
//!
//! Each certificate has a CA of its own, whose key is thrown away once it has signed. So there is
//! one way to rotate, in three steps: trust the next CA too, serve the next certificate, and stop
//! trusting the old CA.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::ByteString;
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa,
    KeyUsagePurpose, date_time_ymd,
};
use sha2::{Digest, Sha256};
use wasmit_server::{Tls, new_key};

use crate::object::Object;

pub(crate) const SECRET: &str = "wasmit-tls";

const DAY: SignedDuration = SignedDuration::from_hours(24);
const LIFETIME: SignedDuration = SignedDuration::from_hours(365 * 24);
const RENEW_BEFORE: SignedDuration = SignedDuration::from_hours(120 * 24);

const NEXT: &str = "next-";
const PREVIOUS_CA: &str = "previous-ca.crt";

#[derive(Clone, PartialEq)]
pub(crate) struct Keyring {
    pub current: Issued,
    next: Option<Issued>,
    previous_ca: Option<String>,
}

/// The three are PEM.
#[derive(Clone, PartialEq)]
pub(crate) struct Issued {
    ca: String,
    pub certificate: String,
    pub key: String,
    host: String,
    expires: Timestamp,
}

impl Keyring {
    pub fn new(host: &str, now: Timestamp) -> Result<Self> {
        Ok(Self {
            current: Issued::new(host, now)?,
            next: None,
            previous_ca: None,
        })
    }

    /// None unless the Secret holds one.
    pub fn read(secret: &Object) -> Option<Self> {
        let data: BTreeMap<String, ByteString> = secret.part(&["data"])?;
        let text = |key: &str| String::from_utf8(data.get(key)?.0.clone()).ok();
        let issued = |prefix: &str| {
            let text = |key| text(&format!("{prefix}{key}"));
            let (certificate, key) = (text("tls.crt")?, text("tls.key")?);
            Tls::from_pem(certificate.as_bytes(), key.as_bytes(), None).ok()?;
            Some(Issued {
                ca: text("ca.crt")?,
                certificate,
                key,
                host: text("host")?,
                expires: text("expires")?.parse().ok()?,
            })
        };
        Some(Self {
            current: issued("")?,
            next: issued(NEXT),
            previous_ca: text(PREVIOUS_CA),
        })
    }

    /// The Secret's `data`.
    pub fn data(&self) -> BTreeMap<String, ByteString> {
        let issued = [("", Some(&self.current)), (NEXT, self.next.as_ref())];
        let entries = issued.into_iter().flat_map(|(prefix, issued)| {
            (issued.into_iter().flat_map(Issued::entries))
                .map(move |(key, text)| (format!("{prefix}{key}"), text))
        });
        let previous = (self.previous_ca.clone()).map(|ca| (PREVIOUS_CA.to_owned(), ca));
        (entries.chain(previous))
            .map(|(key, text)| (key, ByteString(text.into())))
            .collect()
    }

    /// Every CA that a replica may be using, or may be about to.
    pub fn ca_bundle(&self) -> String {
        let next = self.next.as_ref().map(|next| &next.ca);
        let all = [self.previous_ca.as_ref(), Some(&self.current.ca), next];
        all.into_iter().flatten().cloned().collect()
    }

    /// The keyring after its next step, which may be none. `has_settled` says that every API
    /// server trusts the bundle and every replica serves the current certificate.
    pub fn advanced(self, host: &str, now: Timestamp, has_settled: bool) -> Result<Self> {
        if self.current.host != host || self.current.expires <= now {
            // No call succeeds as it is, so there is nothing to wait for.
            return Self::new(host, now);
        }
        Ok(match self {
            Self {
                previous_ca: Some(_),
                ..
            } if has_settled => Self {
                previous_ca: None,
                ..self
            },
            Self {
                next: Some(next),
                current,
                ..
            } if has_settled => Self {
                current: next,
                next: None,
                previous_ca: Some(current.ca),
            },
            Self { next: None, .. } if self.current.expires - RENEW_BEFORE <= now => {
                self.rotating(now)?
            }
            _ => self,
        })
    }

    /// The keyring at the first step of a rotation.
    pub fn rotating(self, now: Timestamp) -> Result<Self> {
        Ok(Self {
            next: Some(Issued::new(&self.current.host, now)?),
            ..self
        })
    }
}

impl Issued {
    fn new(host: &str, now: Timestamp) -> Result<Self> {
        let midnight = |time: Timestamp| {
            let date = time.to_zoned_datetime(TimeZone::UTC).date();
            date_time_ymd(date.year().into(), date.month() as u8, date.day() as u8)
        };
        let parameters = |hosts: Vec<String>, name: String| {
            let mut parameters = CertificateParams::new(hosts)?;
            parameters.distinguished_name.push(DnType::CommonName, name);
            // The API server's clock may be behind.
            parameters.not_before = midnight(now - DAY);
            parameters.not_after = midnight(now + LIFETIME);
            anyhow::Ok(parameters)
        };
        let mut ca = parameters(Vec::new(), format!("wasmit CA of {now:.3}"))?;
        ca.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        ca.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        let ca = CertifiedIssuer::self_signed(ca, new_key()?)?;

        let mut server = parameters(vec![host.to_owned()], "wasmit".to_owned())?;
        server.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        server.use_authority_key_identifier_extension = true;
        let key = new_key()?;
        Ok(Self {
            ca: ca.pem(),
            certificate: server.signed_by(&key, &ca)?.pem(),
            key: key.serialize_pem(),
            host: host.to_owned(),
            expires: Timestamp::from_second(server.not_after.unix_timestamp())?,
        })
    }

    pub fn fingerprint(&self) -> String {
        hex::encode(&Sha256::digest(&self.certificate)[..8])
    }

    fn entries(&self) -> [(&'static str, String); 5] {
        [
            ("ca.crt", self.ca.clone()),
            ("tls.crt", self.certificate.clone()),
            ("tls.key", self.key.clone()),
            ("host", self.host.clone()),
            ("expires", self.expires.to_string()),
        ]
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const HOST: &str = "wasmit.wasmit.svc";

    /// One step, by way of the Secret.
    fn step(keyring: &Keyring, now: Timestamp, has_settled: bool) -> Keyring {
        let data = keyring
            .clone()
            .advanced(HOST, now, has_settled)
            .unwrap()
            .data();
        Keyring::read(&serde_json::from_str(&json!({"data": data}).to_string()).unwrap()).unwrap()
    }

    #[test]
    fn an_aging_certificate_is_replaced_in_steps_that_each_wait() {
        let start = Timestamp::now();
        let first = Keyring::new(HOST, start).unwrap();
        assert!(step(&first, start + 200 * DAY, true) == first);

        let now = start + 250 * DAY;
        let trusting = step(&first, now, false);
        assert!(trusting.current == first.current && step(&trusting, now, false) == trusting);

        let serving = step(&trusting, now, true);
        assert!(serving.current != first.current && step(&serving, now, false) == serving);
        assert_eq!(serving.ca_bundle(), trusting.ca_bundle());
        assert_eq!(serving.ca_bundle(), first.ca_bundle() + &serving.current.ca);

        let done = step(&serving, now, true);
        assert_eq!(done.ca_bundle(), serving.current.ca);
        assert!(step(&done, now, true) == done);
    }

    #[test]
    fn a_certificate_that_cannot_work_is_replaced_at_once() {
        let now = Timestamp::now();
        for unusable in [
            Keyring::new(HOST, now - 400 * DAY).unwrap(),
            Keyring::new("127.0.0.1", now).unwrap(),
        ] {
            let Issued { host, expires, .. } = step(&unusable, now, false).current;
            assert!(host == HOST && expires > now);
        }
    }
}
