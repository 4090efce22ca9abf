//! References to modules, and the prefixes that settings pick them by. Both spell a host one way,
//! so that another spelling does not slip past a setting.

use std::fmt;
use std::str::FromStr;

use crate::digest::Digest;

/// `HOST/REPOSITORY[:TAG][@DIGEST]`, with or without `oci://`. A digest outranks a tag.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    pub(crate) host: String,
    pub(crate) repository: String,
    pub(crate) tag: Option<String>,
    pub(crate) digest: Option<Digest>,
}

impl Reference {
    /// The last part of the repository.
    pub fn short_name(&self) -> &str {
        self.repository.rsplit('/').next().unwrap_or_default()
    }

    /// As `sha256:HEX`.
    pub fn digest(&self) -> Option<String> {
        self.digest.map(|digest| digest.to_string())
    }

    pub(crate) fn name(&self) -> String {
        format!("{}/{}", self.host, self.repository)
    }

    pub(crate) fn pinned_to(&self, digest: Digest) -> Self {
        Self {
            digest: Some(digest),
            ..self.clone()
        }
    }

    /// The same module under `to`, if this one is under `from`.
    pub(crate) fn moved(&self, from: &Prefix, to: &Prefix) -> Option<Self> {
        let name = format!("{to}/{}", from.remainder(&self.name())?);
        let (host, repository) = name.trim_end_matches('/').split_once('/')?;
        Some(Self {
            host: host.to_owned(),
            repository: repository.to_owned(),
            ..self.clone()
        })
    }
}

impl FromStr for Reference {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const FORM: &str = "expected oci://HOST/REPOSITORY:TAG or oci://HOST/REPOSITORY@sha256:HEX";
        let text = text.trim_prefix("oci://");
        let (host, rest) = text.split_once('/').ok_or(FORM)?;
        let host = canonical_host(host).ok_or(FORM)?;
        let parsed: oci_client::Reference = format!("{host}/{rest}")
            .parse()
            .map_err(|error| format!("{error}: {FORM}, with the repository in lower case"))?;
        let digest = parsed.digest().map(|it| Digest::parse(it).ok_or(FORM));
        Ok(Self {
            host,
            repository: parsed.repository().to_owned(),
            tag: parsed.tag().map(str::to_owned),
            digest: digest.transpose()?,
        })
    }
}

/// Without `oci://`, as other tools take it.
impl fmt::Display for Reference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name())?;
        if let Some(tag) = &self.tag {
            write!(formatter, ":{tag}")?;
        }
        if let Some(digest) = self.digest {
            write!(formatter, "@{digest}")?;
        }
        Ok(())
    }
}

/// `HOST`, `HOST/PATH`, or `*` for every registry. It covers whole parts of a name only.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prefix(String);

impl Prefix {
    /// Whether it is a host with no path.
    pub fn is_host(&self) -> bool {
        !self.is_everything() && !self.0.contains('/')
    }

    pub(crate) fn is_everything(&self) -> bool {
        self.0 == "*"
    }

    pub(crate) fn covers(&self, name: &str) -> bool {
        self.is_everything() || self.remainder(name).is_some()
    }

    /// Of the entries that cover a name, those with the longest prefix.
    pub(crate) fn closest<'a, T>(entries: &'a [(Self, T)], name: &str) -> Vec<&'a (Self, T)> {
        let mut covering: Vec<_> = entries.iter().filter(|it| it.0.covers(name)).collect();
        let longest = covering.iter().map(|(prefix, _)| prefix.0.len()).max();
        covering.retain(|(prefix, _)| Some(prefix.0.len()) == longest);
        covering
    }

    fn remainder<'a>(&self, name: &'a str) -> Option<&'a str> {
        match name.strip_prefix(&self.0)? {
            "" => Some(""),
            rest => rest.strip_prefix('/'),
        }
    }
}

impl FromStr for Prefix {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text == "*" {
            return Ok(Self(text.to_owned()));
        }
        let bare = text.trim_prefix("oci://");
        // With a further part, only a host and a path parse: no tag, digest or wildcard does.
        let inside = format!("{}/a/a", bare.trim_end_matches('/')).parse::<Reference>();
        let name = inside.map_or_default(|reference| reference.name());
        let prefix = name.strip_suffix("/a/a").map(|it| Self(it.to_owned()));
        prefix.ok_or_else(|| format!("{text:?} is not HOST or HOST/PATH, such as ghcr.io/acme"))
    }
}

impl fmt::Display for Prefix {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// None for a word that Docker would take for a user of its Hub.
fn canonical_host(host: &str) -> Option<String> {
    let url = reqwest::Url::parse(&format!("https://{host}")).ok()?;
    let is_host = host.contains(['.', ':']) || host.eq_ignore_ascii_case("localhost");
    (is_host && !host.contains(['@', '?', '#', '\\'])).then(|| match url.authority() {
        "index.docker.io" | "registry-1.docker.io" => "docker.io".to_owned(),
        // Without its port, this name would no longer read as a host.
        bare if !bare.contains(['.', ':']) && bare != "localhost" => format!("{bare}:443"),
        authority => authority.to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(prefix: &str, reference: &str) -> bool {
        let reference: Reference = reference.parse().unwrap();
        prefix.parse::<Prefix>().unwrap().covers(&reference.name())
    }

    #[test]
    fn a_prefix_covers_whole_parts_only() {
        assert!(covers("r.example/team", "r.example/team:1"));
        assert!(covers("oci://r.example/team/", "r.example/team/label:1"));
        assert!(covers("*", "r.example/team/label:1"));
        assert!(!covers("r.example/team", "r.example/team-b/label:1"));
        assert!(!covers("r.example", "r.example.net/label:1"));
        assert!(!covers("r.example", "r.example:5000/label:1"));
    }

    #[test]
    fn every_spelling_of_a_host_is_covered() {
        for host in ["R.Example", "r.example:443", "r.example:0443"] {
            assert!(covers("r.example/team", &format!("{host}/team/a:1")));
            assert!(covers(&format!("{host}/team"), "r.example/team/a:1"));
        }
        assert!(covers("docker.io/library", "registry-1.docker.io/label:1"));
        assert!(covers("docker.io", "index.docker.io/team/label:1"));
        assert!(covers("registry:443", "registry:443/label:1"));
    }

    #[test]
    fn malformed_names_are_refused_without_being_repeated() {
        for text in [
            "",
            "label:1",
            "team/label:1",
            "r.example./label:1",
            "r.example/Label:1",
            "r.example/team/../label:1",
            "r.example/label@sha256:abc",
            "https://r.example/label:1",
            "me:hunter2@r.example/label:1",
        ] {
            assert!(!text.parse::<Reference>().unwrap_err().contains("hunter2"));
        }
        for text in ["", "team", "r.example/*", "*.example", "r.example/a:1"] {
            assert!(text.parse::<Prefix>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_mirror_replaces_the_prefix() {
        let reference: Reference = "r.example/team/label:1".parse().unwrap();
        for (from, to, moved) in [
            ("r.example", "m.example/r", "m.example/r/team/label:1"),
            ("r.example/team", "m.example", "m.example/label:1"),
            ("r.example/team/label", "m.example/a", "m.example/a:1"),
        ] {
            let found = reference.moved(&from.parse().unwrap(), &to.parse().unwrap());
            assert_eq!(found.unwrap().to_string(), moved);
        }
    }
}
