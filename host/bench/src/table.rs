//! Markdown tables, and the figures in them.

use std::fmt;

/// Aligned, so that it reads well in a terminal too. Columns of numbers lean right.
pub struct Table {
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new<'a>(headings: impl IntoIterator<Item = &'a str>) -> Self {
        Self {
            rows: vec![headings.into_iter().map(str::to_owned).collect()],
        }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_number =
            |cell: &str| cell.trim_end_matches('%').parse::<f64>().is_ok() || cell.is_empty();
        let columns: Vec<_> = (0..self.rows[0].len())
            .map(|column| {
                let cells = || self.rows.iter().map(|row| &row[column]);
                let width = cells().map(|cell| cell.chars().count()).max().unwrap_or(0);
                (width, cells().skip(1).all(|cell| is_number(cell)))
            })
            .collect();
        for (index, row) in self.rows.iter().enumerate() {
            for (cell, &(width, is_numeric)) in row.iter().zip(&columns) {
                match is_numeric {
                    true => write!(f, "| {cell:>width$} ")?,
                    false => write!(f, "| {cell:<width$} ")?,
                }
            }
            writeln!(f, "|")?;
            if index == 0 {
                for &(width, is_numeric) in &columns {
                    write!(
                        f,
                        "|-{}{}",
                        "-".repeat(width),
                        if is_numeric { ':' } else { '-' }
                    )?;
                }
                writeln!(f, "|")?;
            }
        }
        Ok(())
    }
}

/// With no more decimals than the noise deserves.
pub fn figure(value: f64) -> String {
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$}")
}

pub fn share(part: f64, whole: f64) -> String {
    format!("{:.0}%", 100.0 * part / whole)
}

pub fn median(samples: impl IntoIterator<Item = f64>) -> f64 {
    percentile(&mut Vec::from_iter(samples), 50)
}

pub fn percentile(samples: &mut [f64], percent: usize) -> f64 {
    *samples
        .select_nth_unstable_by(samples.len() * percent / 100, f64::total_cmp)
        .1
}
