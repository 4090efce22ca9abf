//! Credentials from Docker's config, its helpers, and pull secrets, which have the same form.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use docker_credential::{CredentialRetrievalError, DockerCredential, get_credential_from_reader};
use encoding_rs_io::DecodeReaderBytes;
use oci_client::secrets::RegistryAuth;
use serde_json::Value;

use crate::{Error, Prefix, Reference};

/// What Docker files its Hub's credentials under.
const DOCKER_HUB: &str = "https://index.docker.io/v1/";

/// The first file's credentials for a repository. It blocks while a helper runs.
pub(crate) fn find(files: &[PathBuf], reference: &Reference) -> Result<RegistryAuth, Error> {
    for file in files {
        let found = in_file(file, reference).map_err(|cause| {
            let (host, file) = (&reference.host, file.display());
            Error::Refused(format!(
                "cannot get the credentials for {host} from {file}: {cause}"
            ))
        })?;
        if let Some(credentials) = found {
            return Ok(credentials);
        }
    }
    Ok(RegistryAuth::Anonymous)
}

fn in_file(file: &Path, reference: &Reference) -> Result<Option<RegistryAuth>, String> {
    let config = match File::open(file)
        .map(DecodeReaderBytes::new)
        .and_then(io::read_to_string)
    {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.map_err(|error| error.to_string())?,
    };
    let config = config.as_bytes();
    if config.trim_ascii().is_empty() {
        return Ok(None);
    }
    let parsed = serde_json::from_slice(config).map_err(|error| format!("not JSON: {error}"))?;
    match get_credential_from_reader(config, &server_name(&parsed, reference)) {
        Ok(DockerCredential::UsernamePassword(user, password)) => {
            Ok(Some(RegistryAuth::Basic(user, password)))
        }
        Ok(DockerCredential::IdentityToken(_)) => {
            Err("identity tokens are not supported: log in with a password".to_owned())
        }
        Err(CredentialRetrievalError::NoCredentialConfigured) => Ok(None),
        Err(CredentialRetrievalError::HelperFailure { stdout, .. })
            if stdout.contains("credentials not found") =>
        {
            Ok(None)
        }
        // What it printed may hold the secret.
        Err(CredentialRetrievalError::HelperFailure { helper, .. }) => {
            Err(format!("{helper} failed"))
        }
        Err(error) => Err(error.to_string().to_lowercase()),
    }
}

/// A pull secret may file credentials under a path, as in `registry.example.com/team`.
fn server_name(config: &Value, reference: &Reference) -> String {
    let keys = config["auths"].as_object().into_iter().flatten();
    let entries: Vec<(Prefix, _)> = keys
        .filter_map(|(key, _)| Some((key.parse().ok()?, key)))
        .filter(|(prefix, _): &(Prefix, _)| !prefix.is_everything())
        .collect();
    match Prefix::closest(&entries, &reference.name()).first() {
        Some((_, key)) => key.to_string(),
        None if reference.host == "docker.io" => DOCKER_HUB.to_owned(),
        None => reference.host.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn credentials_go_only_to_the_closest_name_they_are_filed_under() {
        let entry = |user: &str| json!({"username": user, "password": "secret"});
        let config = json!({"auths": {
            "r.example": entry("host"),
            "r.example/team": entry("team"),
            "https://s.example/v2/": entry("url"),
            DOCKER_HUB: entry("hub"),
        }});
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("\u{feff}{config:#}\r\n")).unwrap();
        let files = ["missing.json".into(), file.path().to_owned()];
        for (name, expected) in [
            ("r.example/team/label", Some("team")),
            ("r.example/team-b/label", Some("host")),
            ("s.example/label", Some("url")),
            ("docker.io/team/label", Some("hub")),
            ("r.example:5000/team/label", None),
            ("r.example.net/team/label", None),
        ] {
            let expected = expected.map(|user| RegistryAuth::Basic(user.into(), "secret".into()));
            let found = find(&files, &name.parse().unwrap()).unwrap();
            assert_eq!(found, expected.unwrap_or(RegistryAuth::Anonymous), "{name}");
        }
    }
}
