//! The rows of a PLY body, as numbers, whatever their encoding.

use super::header::{Element, Encoding, Header, Scalar};
use crate::import::limits::Limit;
use crate::import::problem::Fault;
use crate::import::reading::Reading;
use crate::import::text;

/// One instance of an element.
#[derive(Default)]
pub(super) struct Row<'a> {
    /// Its line's number and text, in a text file.
    line: Option<(usize, &'a str)>,
    index: usize,
    values: Vec<f64>,
    /// Where each property's values begin, and then where the last one's end.
    starts: Vec<usize>,
}

impl<'a> Row<'a> {
    pub(super) fn scalar(&self, property: usize) -> f64 {
        self.values[self.starts[property]]
    }

    pub(super) fn list(&self, property: usize) -> &[f64] {
        &self.values[self.starts[property]..self.starts[property + 1]]
    }

    /// How a scalar was written, in a text file.
    pub(super) fn word(&self, element: &Element, property: usize) -> &'a str {
        let before = &element.properties[..property];
        let lengths = before.iter().filter(|it| it.length.is_some()).count();
        let mut words = self.line.unwrap_or_default().1.split_whitespace();
        words
            .nth(self.starts[property] + lengths)
            .unwrap_or_default()
    }

    /// Says that the fault is in this row.
    pub(super) fn place(&self, element: &Element, fault: Fault) -> Fault {
        let fault = fault.at(format_args!("{} {}", element.name, self.index));
        match self.line {
            Some((line, _)) => fault.at_line(line),
            None => fault,
        }
    }

    fn fill(
        &mut self,
        element: &Element,
        most_values: usize,
        mut next: impl FnMut(Scalar) -> Result<f64, Fault>,
    ) -> Result<(), Fault> {
        self.values.clear();
        self.starts.clear();
        for property in &element.properties {
            self.starts.push(self.values.len());
            let length = property.length.map_or(Ok(1.0), &mut next)?;
            if length as usize as f64 != length || length as usize > most_values - self.values.len()
            {
                return Err(Fault::malformed(format_args!(
                    "a list cannot have {length} entries"
                )));
            }
            for _ in 0..length as usize {
                self.values.push(next(property.scalar)?);
            }
        }
        self.starts.push(self.values.len());
        Ok(())
    }
}

pub(super) enum Body<'a> {
    Text {
        lines: Box<dyn Iterator<Item = (usize, &'a str)> + 'a>,
        bytes: usize,
    },
    Binary {
        rest: &'a [u8],
        big_endian: bool,
    },
}

impl<'a> Body<'a> {
    pub(super) fn text(header: &Header, text: &'a str) -> Self {
        let last_line = header.last_line;
        let lines = text::lines(text).skip_while(move |&(line, _)| line <= last_line);
        Self::Text {
            lines: Box::new(lines),
            bytes: text.len(),
        }
    }

    pub(super) fn binary(header: &Header, bytes: &'a [u8]) -> Self {
        let big_endian = header.encoding == Encoding::BigEndian;
        Self::Binary {
            rest: header.binary_body(bytes),
            big_endian,
        }
    }

    /// Refuses an element whose count is more than the file has room for.
    pub(super) fn check_room(&self, element: &Element) -> Result<(), Fault> {
        let least = element
            .properties
            .iter()
            .map(|it| it.length.unwrap_or(it.scalar).bytes());
        let (row_bytes, room) = match self {
            Self::Text { bytes, .. } => (2 * element.properties.len(), *bytes),
            Self::Binary { rest, .. } => (least.sum(), rest.len()),
        };
        if element.count.saturating_mul(row_bytes) <= room {
            return Ok(());
        }
        let Element { name, count, .. } = element;
        Err(Fault::malformed(format_args!(
            "it is truncated or its header is wrong: there is no room for {count} of \"{name}\""
        )))
    }

    /// Hands each row of `element` to `take`. Returns whether all had just the values declared.
    pub(super) fn rows(
        &mut self,
        element: &Element,
        reading: &mut Reading<'_>,
        mut take: impl FnMut(&Row<'_>, &mut Reading<'_>) -> Result<(), Fault>,
    ) -> Result<bool, Fault> {
        let (mut row, mut as_declared) = (Row::default(), true);
        let most_values = reading.most(Limit::Vertices).max(element.properties.len());
        let count = if element.properties.is_empty() {
            0
        } else {
            element.count
        };
        for index in 0..count {
            (row.index, row.line) = (index, None);
            match self {
                Self::Binary { rest, big_endian } => {
                    let filled = row.fill(element, most_values, |it| binary(rest, it, *big_endian));
                    filled
                        .and_then(|()| take(&row, reading))
                        .map_err(|it| row.place(element, it))?;
                }
                Self::Text { lines, .. } => {
                    row.line = lines.next();
                    let (_, values) = row.line.ok_or_else(|| row.place(element, truncated()))?;
                    let mut words = values.split_whitespace();
                    let too_few =
                        || Fault::malformed("it has fewer values than the header declares");
                    let filled = row.fill(element, most_values, |_| {
                        text::number(words.next().ok_or_else(too_few)?)
                    });
                    let place = |fault| row.place(element, fault);
                    filled.and_then(|()| take(&row, reading)).map_err(place)?;
                    if words.next().is_some() && std::mem::take(&mut as_declared) {
                        reading.warn(place(Fault::malformed(
                            "it has more values than the header declares",
                        )));
                    }
                }
            }
        }
        Ok(as_declared)
    }

    /// Refuses data after the last element, which a count that is too low would silently lose.
    pub(super) fn finish(self) -> Result<(), Fault> {
        let fault = Fault::malformed("it holds more data than the header declares");
        match self {
            Self::Text { mut lines, .. } => lines
                .next()
                .map_or(Ok(()), |(line, _)| Err(fault.at_line(line))),
            Self::Binary { rest, .. } if rest.iter().all(|byte| b"\0\r\n ".contains(byte)) => {
                Ok(())
            }
            Self::Binary { .. } => Err(fault),
        }
    }
}

fn truncated() -> Fault {
    Fault::malformed("the file is truncated here")
}

fn binary(rest: &mut &[u8], scalar: Scalar, big_endian: bool) -> Result<f64, Fault> {
    let bytes = rest.split_off(..scalar.bytes()).ok_or_else(truncated)?;
    let shift_in = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
    let bits = if big_endian {
        bytes.iter().fold(0, shift_in)
    } else {
        bytes.iter().rfold(0, shift_in)
    };
    let unused = 64 - 8 * bytes.len();
    Ok(match scalar {
        Scalar::Unsigned(_) => bits as f64,
        Scalar::Signed(_) => ((bits << unused) as i64 >> unused) as f64,
        Scalar::Float => f32::from_bits(bits as u32).into(),
        Scalar::Double => f64::from_bits(bits),
    })
}
