//! Image references, read as container runtimes read them.

/// A reference with Docker Hub's defaults filled in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub registry: String,
    pub repository: String,
    pub tag: Option<String>,
    pub digest: Option<String>,
}

const DOCKER_HUB: &str = "docker.io";
const MAX_NAME_LENGTH: usize = 255;
const MAX_TAG_LENGTH: usize = 128;

impl Image {
    /// None if no runtime would accept the reference.
    pub fn parse(reference: &str) -> Option<Self> {
        let (rest, digest) = reference
            .split_once('@')
            .map_or((reference, None), |(rest, digest)| (rest, Some(digest)));
        // A colon before the last slash starts a port, not a tag.
        let (name, tag) = match rest.rsplit_once(':') {
            Some((name, tag)) if !tag.contains('/') => (name, Some(tag)),
            _ => (rest, None),
        };
        let (registry, path) = match name.split_once('/') {
            Some(("index.docker.io", path)) => (DOCKER_HUB, path),
            Some((first, path)) if names_a_host(first) => (first, path),
            _ => (DOCKER_HUB, name),
        };
        let is_valid = path.len() <= MAX_NAME_LENGTH
            && is_host(registry)
            && path.split('/').all(is_path_component)
            && tag.is_none_or(is_tag)
            && digest.is_none_or(is_digest);
        let prefix = if registry == DOCKER_HUB && !path.contains('/') {
            "library/"
        } else {
            ""
        };
        is_valid.then(|| Self {
            registry: registry.to_owned(),
            repository: [prefix, path].concat(),
            tag: tag.map(str::to_owned),
            digest: digest.map(str::to_owned),
        })
    }
}

fn names_a_host(first: &str) -> bool {
    first == "localhost" || first.contains(|c: char| c == '.' || c == ':' || c.is_ascii_uppercase())
}

fn consists_of(text: &str, is_allowed: impl Fn(u8) -> bool) -> bool {
    !text.is_empty() && text.bytes().all(is_allowed)
}

fn is_host(registry: &str) -> bool {
    let host = match registry.rsplit_once(':') {
        Some((host, port)) if consists_of(port, |byte| byte.is_ascii_digit()) => host,
        _ => registry,
    };
    match host.strip_circumfix('[', ']') {
        Some(address) => consists_of(address, |byte| byte.is_ascii_hexdigit() || byte == b':'),
        None => host
            .split('.')
            .all(|label| consists_of(label, |byte| byte.is_ascii_alphanumeric() || byte == b'-')),
    }
}

fn is_path_component(component: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_separator =
        |text: &str| matches!(text, "." | "_" | "__") || text.bytes().all(|byte| byte == b'-');
    component.starts_with(is_plain)
        && component.ends_with(is_plain)
        && component.split(is_plain).all(is_separator)
}

fn is_tag(tag: &str) -> bool {
    tag.len() <= MAX_TAG_LENGTH
        && !tag.starts_with(['.', '-'])
        && consists_of(tag, |byte| {
            byte.is_ascii_alphanumeric() || b"_.-".contains(&byte)
        })
}

fn is_digest(digest: &str) -> bool {
    digest.split_once(':').is_some_and(|(algorithm, hex)| {
        consists_of(algorithm, |byte| {
            byte.is_ascii_alphanumeric() || b"+._-".contains(&byte)
        }) && hex.len() >= 32
            && consists_of(hex, |byte| byte.is_ascii_hexdigit())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(reference: &str) -> Option<String> {
        let Image {
            registry,
            repository,
            tag,
            digest,
        } = Image::parse(reference)?;
        Some(format!(
            "{registry} {repository} {} {}",
            tag.as_deref().unwrap_or("-"),
            digest.as_deref().unwrap_or("-")
        ))
    }

    #[test]
    fn short_names_and_ports_are_read_as_runtimes_read_them() {
        let digest = format!("sha256:{}", "0".repeat(64));
        for (reference, expected) in [
            ("nginx", "docker.io library/nginx - -"),
            ("nginx:1.27", "docker.io library/nginx 1.27 -"),
            ("bitnami/redis", "docker.io bitnami/redis - -"),
            ("docker.io/nginx", "docker.io library/nginx - -"),
            (
                "index.docker.io/library/nginx",
                "docker.io library/nginx - -",
            ),
            ("localhost/app", "localhost app - -"),
            ("registry:5000/app", "registry:5000 app - -"),
            ("registry:5000", "docker.io library/registry 5000 -"),
            ("[::1]:5000/a/b--c:v1", "[::1]:5000 a/b--c v1 -"),
            (
                &format!("ghcr.io/a/b:v1@{digest}"),
                &format!("ghcr.io a/b v1 {digest}"),
            ),
        ] {
            assert_eq!(parts(reference).as_deref(), Some(expected), "{reference}");
        }
    }

    #[test]
    fn what_no_runtime_accepts_is_no_image() {
        for reference in [
            "",
            " nginx",
            "Nginx",
            "nginx:",
            "a//b",
            "a.io/../b",
            "a.io/b@sha256:12",
            "a.io:x/b",
            "a@b.io/c",
        ] {
            assert_eq!(parts(reference), None, "{reference}");
        }
    }
}
