//! One figure for the server's memory, and how it is shared out.

use std::fs;
use std::path::Path;

/// A connection's TLS and HTTP buffers while it is receiving.
const CONNECTION_BYTES: usize = 64 << 10;
const MAX_CONNECTIONS: usize = 4096;

/// Three eighths go to reviews, three eighths to running guests and an eighth to connections. The
/// rest is for the program and its compiled modules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryBudget {
    pub bytes: usize,
}

impl MemoryBudget {
    /// Where nothing limits the process. It has room for a guest of the largest size.
    const UNCONFINED: Self = Self { bytes: 4 << 30 };

    /// The container's limit.
    pub fn from_cgroup() -> Self {
        Self::container_limit().map_or(Self::UNCONFINED, |bytes| Self { bytes })
    }

    /// Past this the kernel kills the process, whatever the budget is.
    pub fn container_limit() -> Option<usize> {
        let membership = fs::read_to_string("/proc/self/cgroup").ok()?;
        cgroup_limit(Path::new("/sys/fs/cgroup"), &membership)
    }

    pub fn for_guests(self) -> usize {
        self.bytes / 8 * 3
    }

    pub(crate) fn for_reviews(self) -> usize {
        self.bytes / 8 * 3
    }

    pub(crate) fn connections(self) -> usize {
        (self.bytes / 8 / CONNECTION_BYTES).min(MAX_CONNECTIONS)
    }
}

/// The lowest limit on the process's group or any above it, under cgroup v2 or v1.
fn cgroup_limit(mount: &Path, membership: &str) -> Option<usize> {
    // Version 1 writes "no limit" as a number near the largest.
    const NO_LIMIT: usize = usize::MAX / 4;
    let groups =
        membership
            .lines()
            .filter_map(|line| match line.split_once(':')?.1.split_once(":/")? {
                ("", group) => Some((mount.to_owned(), group, "memory.max")),
                ("memory", group) => Some((mount.join("memory"), group, "memory.limit_in_bytes")),
                _ => None,
            });
    groups
        .flat_map(|(root, group, file)| {
            Path::new(group)
                .ancestors()
                .map(move |group| root.join(group).join(file))
        })
        .filter_map(|path| fs::read_to_string(path).ok()?.trim().parse().ok())
        .filter(|limit| *limit < NO_LIMIT)
        .min()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit(membership: &str, files: &[(&str, &str)]) -> Option<usize> {
        let mount = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = mount.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        cgroup_limit(mount.path(), membership)
    }

    #[test]
    fn the_lowest_limit_above_the_process_counts() {
        assert_eq!(limit("0::/\n", &[("memory.max", "512\n")]), Some(512));
        let nested = [
            ("a/b/memory.max", "max\n"),
            ("a/memory.max", "256\n"),
            ("memory.max", "512\n"),
        ];
        assert_eq!(limit("0::/a/b\n", &nested), Some(256));
        let version_1 = [("memory/memory.limit_in_bytes", "128\n")];
        assert_eq!(
            limit("4:memory:/docker/abc\n1:cpu:/\n", &version_1),
            Some(128)
        );
    }

    #[test]
    fn no_limit_is_not_a_limit() {
        assert_eq!(limit("0::/\n", &[("memory.max", "max\n")]), None);
        let version_1 = [("memory/memory.limit_in_bytes", "9223372036854771712\n")];
        assert_eq!(limit("4:memory:/\n", &version_1), None);
    }
}
