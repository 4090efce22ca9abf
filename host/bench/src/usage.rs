//! What a process has used, from `/proc`.

use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use wasmit_testkit::Cap;

const MEMORY_SAMPLING_PERIOD: Duration = Duration::from_millis(5);

/// The milliseconds that a command takes, and its output.
pub fn timed(command: &mut Command) -> Result<(f64, Bytes)> {
    let start = Instant::now();
    let output = Cap::DEFAULT.output(command, Stdio::null())?;
    let elapsed = start.elapsed();
    ensure!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok((elapsed.as_secs_f64() * 1e3, output.stdout.into()))
}

/// Runs a command to its end, and gives its seconds and its peak memory in MiB.
pub fn of_command(command: &mut Command) -> Result<(f64, f64)> {
    let (start, mut peak) = (Instant::now(), 0.0);
    let mut child = command.stderr(Stdio::null()).spawn()?;
    let _watch = Cap::DEFAULT.watch(&child, format!("{command:?}"));
    while let Ok(so_far) = peak_resident_mib(child.id()) {
        peak = so_far;
        std::thread::sleep(MEMORY_SAMPLING_PERIOD);
    }
    ensure!(child.wait()?.success(), "{command:?} failed");
    Ok((start.elapsed().as_secs_f64(), peak))
}

/// User and system time of all threads.
pub fn cpu_seconds(process: u32) -> Result<f64> {
    let stat = fs::read_to_string(format!("/proc/{process}/stat"))?;
    let (_, after_name) = stat
        .rsplit_once(") ")
        .context("an unknown form of /proc/PID/stat")?;
    let times = after_name.split(' ').skip(11).take(2);
    let ticks: f64 = times.map(str::parse::<f64>).sum::<Result<_, _>>()?;
    Ok(ticks / rustix::param::clock_ticks_per_second() as f64)
}

pub fn resident_mib(process: u32) -> Result<f64> {
    mib(process, "VmRSS")
}

pub fn peak_resident_mib(process: u32) -> Result<f64> {
    mib(process, "VmHWM")
}

pub fn descriptors(process: u32) -> Result<usize> {
    Ok(fs::read_dir(format!("/proc/{process}/fd"))?.count())
}

fn mib(process: u32, name: &str) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status"))?;
    let size = field(&status, name).context("the process has ended")?;
    Ok(size.trim_end_matches(" kB").parse::<f64>()? / 1024.0)
}

/// The value of the first `name: value` line.
pub fn field<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let mut fields = text.lines().filter_map(|line| line.split_once(':'));
    fields
        .find(|(key, _)| key.trim() == name)
        .map(|(_, value)| value.trim())
}
