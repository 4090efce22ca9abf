//! Keeps a replica serving the certificate that the leader has made current.

use anyhow::{Context, Result};
use tracing::info;
use wasmit_server::Tls;

use crate::Certificates;
use crate::failure::FailureLog;
use crate::installation::Installation;
use crate::keyring::{Issued, Keyring};

#[derive(Default)]
pub(crate) struct ServedCertificate {
    /// With the CAs for clients. It stays while the Secret is missing or bad.
    served: Option<(Issued, Option<Vec<u8>>)>,
    log: FailureLog,
}

impl ServedCertificate {
    /// Whether the replica has a certificate.
    pub fn refresh(&mut self, installation: &Installation) -> bool {
        let Certificates::Managed { client_ca } = &installation.config.certificates else {
            return true;
        };
        let secret = installation.watches.secret();
        if let Some(keyring) = secret.and_then(|secret| Keyring::read(&secret)) {
            let client_ca = (client_ca.as_ref())
                .map(|path| std::fs::read(path).with_context(|| path.display().to_string()))
                .transpose();
            let result = client_ca.and_then(|ca| self.serve(installation, keyring.current, ca));
            if self.log.record("load the certificate", &result) || matches!(result, Ok(true)) {
                (installation.state).record_load("certificate", result.is_ok());
            }
        }
        self.served.is_some()
    }

    pub fn fingerprint(&self) -> Option<String> {
        self.served.as_ref().map(|(issued, _)| issued.fingerprint())
    }

    /// Whether it is new.
    fn serve(
        &mut self,
        installation: &Installation,
        issued: Issued,
        client_ca: Option<Vec<u8>>,
    ) -> Result<bool> {
        let wanted = (issued, client_ca);
        if self.served.as_ref() == Some(&wanted) {
            return Ok(false);
        }
        let (issued, client_ca) = &wanted;
        let (certificate, key) = (issued.certificate.as_bytes(), issued.key.as_bytes());
        (installation.state).set_tls(Tls::from_pem(certificate, key, client_ca.as_deref())?);
        info!(
            fingerprint = issued.fingerprint(),
            "serving a new certificate"
        );
        self.served = Some(wanted);
        Ok(true)
    }
}
