//! The soak: millions of reviews while policies and certificates change, and then SIGTERM. It fails
//! on the first wrong or lost reply, and if memory or descriptors grow.

mod caller;
mod versions;

use std::cell::{Cell, RefCell};
use std::fs;
use std::num::NonZero;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use futures::future::try_join_all;
use tokio::time::{sleep, timeout};
use wasmit_testkit::{Cap, Client, Identity, Server};

use self::caller::Caller;
use self::versions::Versions;
use crate::table::{Table, figure};
use crate::{Settings, usage};

const BUDGET_MIB: f64 = 256.0;
const STAGES: u64 = 10;
/// What the allocator's caches may add after the first stage. A leak of four bytes in each of five
/// million reviews is more.
const MEMORY_SLACK_MIB: f64 = 16.0;
const PAUSE: Duration = Duration::from_millis(10);

#[derive(clap::Args)]
pub struct Args {
    /// The fewest reviews to send
    #[arg(long, default_value = "5000000")]
    reviews: u64,

    /// How often the policies change. Each change takes about 0.6 s to be noticed
    #[arg(long, default_value = "1000")]
    reloads: NonZero<u64>,

    /// How often the certificate changes
    #[arg(long, default_value = "100")]
    swaps: u64,

    /// Fail if it has not ended by then
    #[arg(long, default_value = "45")]
    minutes: u64,
}

/// What the callers and the changes know of each other.
struct Soak<'a> {
    server: &'a Server,
    reviews: Cell<u64>,
    /// The newest version of the policies that a reply has shown.
    version: Cell<u64>,
    /// The certificate in force, and then the one that is replacing it, if any.
    identities: RefCell<Vec<Identity>>,
    reviews_at_sigterm: Cell<Option<u64>>,
}

pub async fn run(args: &Args, settings: &Settings) -> Result<()> {
    let versions = Versions::start()?;
    let budget = format!("--memory-budget={BUDGET_MIB}Mi");
    let options = [&budget, "--log-level=warn", "--shutdown-delay=3s", "-p"];
    let arguments = (options.iter().map(AsRef::as_ref)).chain([versions.folder().as_os_str()]);
    let mut server = Server::start(&settings.wasmit, arguments).await;
    let limit = Duration::from_secs(args.minutes * 60);
    server.process.set_cap(Cap {
        time: limit + Cap::DEFAULT.time,
        ..Cap::DEFAULT
    });
    let soak = Soak {
        server: &server,
        reviews: Cell::new(0),
        version: Cell::new(0),
        identities: RefCell::new(vec![server.identity.clone()]),
        reviews_at_sigterm: Cell::new(None),
    };

    let connections = settings.connections.get();
    let calling = try_join_all((0..connections).map(|number| Caller::new(&soak, number).run()));
    let both = async { tokio::try_join!(calling, soak.change(args, &versions, connections)) };
    let ended = (timeout(limit, both).await).unwrap_or_else(|_| Err(anyhow!("out of time")));
    let (reviews, before_sigterm) = (soak.reviews.get(), soak.reviews_at_sigterm.get());
    let (_, table) =
        ended.with_context(|| format!("after {reviews} reviews\n{}", server.process.log()))?;

    let status = server.process.wait_for_exit().await;
    ensure!(status.success(), "after SIGTERM, {status}");
    let log = server.process.log();
    ensure!(log.is_empty(), "the server complained:\n{log}");
    let after_sigterm = reviews - before_sigterm.unwrap_or(reviews);
    println!(
        "# Soak\n\n{table}\nAll {reviews} replies were right, {after_sigterm} of them after SIGTERM."
    );
    Ok(())
}

impl Soak<'_> {
    /// Spreads the reloads and swaps over the reviews, and ends with SIGTERM.
    async fn change(&self, args: &Args, versions: &Versions, connections: usize) -> Result<Table> {
        let (process, started) = (self.server.process.id(), Instant::now());
        let mut table = Table::new([
            "Seconds",
            "Reviews",
            "Reloads",
            "Certificate swaps",
            "Resident, MiB",
            "Descriptors",
        ]);
        let (mut swaps, mut first) = (0, None);
        for version in 1..=args.reloads.get() {
            let share = |total: u64, version: u64| total * version / args.reloads;
            versions.publish(version)?;
            while swaps < share(args.swaps, version) {
                self.swap_certificate().await?;
                swaps += 1;
            }
            while self.version.get() < version || self.reviews.get() < share(args.reviews, version)
            {
                sleep(PAUSE).await;
            }
            if share(STAGES, version) == share(STAGES, version - 1) {
                continue;
            }

            let (resident, open) = (usage::resident_mib(process)?, usage::descriptors(process)?);
            let (seconds, reviews) = (started.elapsed().as_secs(), self.reviews.get());
            let counts = [seconds, reviews, version, swaps].map(|count| count.to_string());
            let cells = [&counts[..], &[figure(resident), open.to_string()]].concat();
            eprintln!("{}", cells.join("\t"));
            table.row(cells);
            let (first_resident, first_open) = *first.get_or_insert((resident, open));
            ensure!(
                resident <= first_resident + MEMORY_SLACK_MIB,
                "memory grows:\n{table}"
            );
            // A caller may be between two connections.
            ensure!(
                open <= first_open + connections,
                "descriptors leak:\n{table}"
            );
        }
        let peak = usage::peak_resident_mib(process)?;
        ensure!(peak <= BUDGET_MIB, "memory reached {peak:.0} MiB");
        self.reviews_at_sigterm.set(Some(self.reviews.get()));
        self.server.process.terminate();
        Ok(table)
    }

    async fn swap_certificate(&self) -> Result<()> {
        let next = Identity::generate();
        self.identities.borrow_mut().push(next.clone());
        // Written in place, a file may stay empty on a busy disk until the server complains.
        let folder = self.server.process.folder();
        let draft = tempfile::tempdir_in(folder)?;
        for file in <[_; 2]>::from(next.write(draft.path())) {
            fs::rename(&file, folder.join(file.strip_prefix(&draft)?))?;
        }
        while Client::connect(self.server.address, &next).await.is_err() {
            sleep(PAUSE * 10).await;
        }
        self.identities.borrow_mut().remove(0);
        Ok(())
    }

    /// Trusts both certificates during a swap, as the API server would.
    async fn connect(&self) -> Result<Client> {
        let trusted = self.identities.borrow().clone();
        let certificates = trusted.iter().map(|identity| identity.certificate.as_str());
        let bundle = Identity {
            certificate: certificates.collect(),
            key: String::new(),
        };
        let connected = Client::connect(self.server.address, &bundle).await;
        connected.map_err(anyhow::Error::from_boxed)
    }
}
