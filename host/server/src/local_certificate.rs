//! A certificate for trying the webhook on one's own machine.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

use rcgen::CertificateParams;

use crate::{TlsFiles, new_key};

/// The last is how an API server in Docker, as kind runs it, reaches the machine.
const NAMES: [&str; 4] = ["localhost", "127.0.0.1", "::1", "host.docker.internal"];
const CERTIFICATE: &str = "tls.crt";
const KEY: &str = "tls.key";

/// The self-signed certificate in `folder`, made first if it is not there. It is its own CA bundle,
/// and signs nothing else.
pub fn local_certificate(folder: &Path) -> io::Result<TlsFiles> {
    let files = TlsFiles {
        certificate: folder.join(CERTIFICATE),
        key: folder.join(KEY),
        client_ca: None,
    };
    if !files.certificate.exists()
        && let Err(error) = create(folder)
        // Another server may have made it at the same moment.
        && !files.certificate.exists()
    {
        return Err(error);
    }
    Ok(files)
}

/// Renames a finished folder into place, so that nobody sees one server's key with another's
/// certificate.
fn create(folder: &Path) -> io::Result<()> {
    let signing_key = new_key().map_err(io::Error::other)?;
    let certificate = CertificateParams::new(NAMES.map(String::from))
        .and_then(|parameters| parameters.self_signed(&signing_key))
        .map_err(io::Error::other)?;
    let parent = folder.parent().unwrap_or(folder);
    fs::create_dir_all(parent)?;
    let draft = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o700))
        .tempdir_in(parent)?;
    let mut key = File::options()
        .write(true)
        .create_new(true)
        .mode(0o600)
        .open(draft.path().join(KEY))?;
    key.write_all(signing_key.serialize_pem().as_bytes())?;
    fs::write(draft.path().join(CERTIFICATE), certificate.pem())?;
    fs::rename(draft.path(), folder)
}
