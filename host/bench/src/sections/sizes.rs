//! How the time grows from a tenth of the largest object to the largest. A ratio of 10 is linear and
//! 100 is quadratic. The time of a tiny object shows how much of each figure is starting up.

use std::fs;
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;
use wasmit_testkit::sizes::LargePod;

use crate::table::{Table, figure, median};
use crate::{Settings, usage};

pub fn tenth_and_full(settings: &Settings) -> Result<Table> {
    let headings = ["Tiny, ms", "A tenth, ms", "Full, ms", "Full / tenth"];
    let mut table = Table::new(["Object", "Through"].into_iter().chain(headings));
    let at_sizes = |make: fn(usize) -> LargePod, full: usize| [1, full / 10, full].map(make);
    for (shape, pods) in [
        ("27 MiB", at_sizes(LargePod::long, 27 << 20)),
        ("10,000 levels", at_sizes(LargePod::deep, 10_000)),
        ("200,000 keys", at_sizes(LargePod::wide, 200_000)),
    ] {
        let (merging, evaluating) = (LargePod::merging(), pods[0].evaluating());
        for (feature, arguments, policies) in [
            ("merge", "run -o patch", &merging),
            ("merge, diff", "run -o diff", &merging),
            ("CEL", "run -o patch", &evaluating),
            (
                "merge, CEL, explain",
                "explain",
                &(merging.clone() + &evaluating),
            ),
        ] {
            let time = |index: usize| milliseconds(settings, arguments, policies, &pods[index]);
            // Fills the compile cache.
            time(0)?;
            let (tiny, tenth, full) = (time(0)?, time(1)?, time(2)?);
            let names = [shape, feature].map(str::to_owned);
            let figures = [tiny, tenth, full, full / tenth].map(figure);
            table.row(names.into_iter().chain(figures));
        }
    }
    Ok(table)
}

fn milliseconds(
    settings: &Settings,
    arguments: &str,
    policies: &str,
    pod: &LargePod,
) -> Result<f64> {
    let folder = TempDir::new()?;
    fs::write(folder.path().join("p.json"), policies)?;
    fs::write(folder.path().join("pod.json"), pod.manifest())?;
    let mut command = Command::new(&settings.wasmit);
    command.current_dir(&folder).args(arguments.split(' '));
    command.args(["-p", "p.json", "pod.json"]);
    let rounds = (0..settings.rounds.get()).map(|_| Ok(usage::timed(&mut command)?.0));
    Ok(median(rounds.collect::<Result<Vec<_>>>()?))
}
