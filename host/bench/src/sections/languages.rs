//! The policy that `wasmit new` starts with, in each language: a default for every container.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use tempfile::TempDir;
use wasmit_testkit::{LANGUAGES, with_toolchains};

use crate::contender::{Contender, ensure_same_object};
use crate::inputs::pod_review;
use crate::load::{Figures, compare};
use crate::table::{Table, figure, share};
use crate::{Settings, usage};

pub async fn each(settings: &Settings) -> Result<Table> {
    let (folder, review) = (TempDir::new()?, pod_review("typical"));
    let (mut contenders, mut loading) = (Vec::new(), Vec::new());
    for language in LANGUAGES {
        let name = format!("in-{language}");
        run(settings, folder.path(), &["new", "--lang", language, &name])?;
        run(settings, folder.path(), &["build", &name])?;
        let (project, cache) = (
            folder.path().join(name),
            folder.path().join(format!("{language}-cache")),
        );
        let policy = project.join("policy.yaml");
        let (arguments, cache) = (
            [OsStr::new("-p"), policy.as_os_str()],
            cache.to_string_lossy(),
        );
        let start = async || {
            let began = Instant::now();
            let server = Contender::wasmit_with(
                settings,
                language,
                &arguments,
                &[("WASMIT_CACHE_DIR", &cache)],
            )
            .await;
            anyhow::Ok((server?, began.elapsed().as_secs_f64() * 1e3))
        };
        let (_, cold) = start().await?;
        let (contender, warm) = start().await?;
        let size = project.join("policy.wasm").metadata()?.len() as f64 / f64::from(1 << 20);
        loading.push([size, cold, warm].map(figure));
        contenders.push(contender);
    }
    ensure_same_object(&Vec::from_iter(&contenders), &review).await?;
    contenders.push(Contender::opa().await?);
    loading.push(Default::default());

    let entries: Vec<_> = contenders.iter().map(|one| (one, &review)).collect();
    let all = compare(settings, &entries).await?;
    let opa = all[LANGUAGES.len()].cpu_microseconds;
    let headings = [
        "Language",
        "Module, MiB",
        "First start, ms",
        "Cached start, ms",
    ];
    let mut table = Table::new(
        headings
            .into_iter()
            .chain(Figures::HEADINGS)
            .chain(["CPU of OPA's"]),
    );
    for ((contender, loading), figures) in contenders.iter().zip(loading).zip(all) {
        let cells = [contender.name.clone()]
            .into_iter()
            .chain(loading)
            .chain(figures.cells());
        table.row(cells.chain([share(figures.cpu_microseconds, opa)]));
    }
    Ok(table)
}

fn run(settings: &Settings, folder: &Path, arguments: &[&str]) -> Result<()> {
    let mut command = Command::new(&settings.wasmit);
    usage::timed(with_toolchains(command.current_dir(folder).args(arguments))).map(drop)
}
