//! Markdown tables, ready for the documentation.

use std::fmt::Display;

/// A figure to about three significant digits.
pub(crate) fn figure(value: f64) -> String {
    let decimals = (2.0 - value.abs().log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{value:.decimals$}")
}

/// Rows under a title, printed with their columns lined up.
pub(crate) struct Table {
    title: String,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// `header` has its cells separated by ` | `, as has each row.
    pub(crate) fn new(title: impl Display, header: &str) -> Self {
        let mut table = Self {
            title: title.to_string(),
            rows: Vec::new(),
        };
        table.row(header);
        table
    }

    pub(crate) fn row(&mut self, cells: impl Display) {
        let cells = cells.to_string();
        self.rows.push(cells.split(" | ").map(Into::into).collect());
    }

    /// Prints nothing if it has only its header.
    pub(crate) fn print(&self) {
        if self.rows.len() < 2 {
            return;
        }
        let cell = |row: usize, column: usize| self.rows[row].get(column).map_or("", |cell| cell);
        let rows = 0..self.rows.len();
        let width = |column| {
            rows.clone()
                .map(|row| cell(row, column).chars().count())
                .max()
        };
        let widths: Vec<_> = (0..self.rows[0].len()).filter_map(width).collect();
        println!("\n### {}\n", self.title);
        for row in rows {
            for (column, width) in widths.iter().enumerate() {
                print!("| {:width$} ", cell(row, column));
            }
            println!("|");
            if row == 0 {
                let rules: Vec<_> = widths.iter().map(|width| "-".repeat(width + 2)).collect();
                println!("|{}|", rules.join("|"));
            }
        }
    }
}

/// What a measure should come to.
#[derive(Clone, Copy)]
pub(crate) enum Goal {
    AtLeast(f64),
    AtMost(f64),
    None,
}

impl Goal {
    /// Two cells: the goal, and whether all `values` meet it.
    pub(crate) fn verdict(self, values: &[f64]) -> String {
        let (goal, is_met) = match self {
            Self::AtLeast(goal) => (format!("≥ {goal}"), values.iter().all(|&v| v >= goal)),
            Self::AtMost(goal) => (format!("≤ {goal}"), values.iter().all(|&v| v <= goal)),
            Self::None => return " | ".into(),
        };
        format!("{goal} | {}", if is_met { "met" } else { "MISSED" })
    }
}

/// A table of ratios and their goals. Goals are judged on all cores.
pub(crate) struct Ratios(Table);

impl Ratios {
    pub(crate) fn new(title: impl Display) -> Self {
        let header = "measure | all cores | one thread | goal | result";
        Self(Table::new(title, header))
    }

    /// A ratio of times, on all cores and on one thread.
    pub(crate) fn timed(&mut self, measure: &str, [all, one]: [f64; 2], goal: Goal) {
        let (verdict, all, one) = (goal.verdict(&[all]), figure(all), figure(one));
        self.0.row(format!("{measure} | {all} | {one} | {verdict}"));
    }

    /// A figure that is measured once.
    pub(crate) fn counted(&mut self, measure: &str, value: f64, goal: Goal) {
        let (verdict, rounded) = (goal.verdict(&[value]), (value * 1e3).round() / 1e3);
        self.0.row(format!("{measure} | {rounded} |  | {verdict}"));
    }

    pub(crate) fn print(&self) {
        self.0.print();
    }
}
