//! A PLY header: how the body is encoded, and the elements that it holds.

use crate::import::problem::{Fault, quoted};
use crate::import::text;

/// Bounds the text that is searched for the header's end, and so the elements and properties.
const MOST_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Ascii,
    LittleEndian,
    BigEndian,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scalar {
    Signed(usize),
    Unsigned(usize),
    Float,
    Double,
}

pub(super) struct Column {
    pub(super) name: String,
    /// The type of a list's length, if it is a list.
    pub(super) length: Option<Scalar>,
    pub(super) scalar: Scalar,
}

pub(super) struct Element {
    pub(super) name: String,
    pub(super) count: usize,
    pub(super) properties: Vec<Column>,
}

pub(super) struct Header {
    pub(super) encoding: Encoding,
    pub(super) elements: Vec<Element>,
    pub(super) texture_files: Vec<String>,
    /// The number of the `end_header` line.
    pub(super) last_line: usize,
}

impl Header {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self, Fault> {
        let start = text::decode(&bytes[..bytes.len().min(MOST_BYTES)]);
        let mut lines = text::lines(&start);
        if !lines
            .next()
            .is_some_and(|(_, magic)| magic.eq_ignore_ascii_case("ply"))
        {
            return Err(Fault::malformed("it does not begin with \"ply\""));
        }
        let (mut encoding, mut elements, mut texture_files) = (None, Vec::new(), Vec::new());
        for (line, statement) in lines {
            let lower = statement.to_ascii_lowercase();
            let words: Vec<&str> = lower.split_whitespace().collect();
            let parsed = match words[..] {
                ["end_header", ..] => {
                    let encoding =
                        encoding.ok_or_else(|| Fault::malformed("the header names no format"))?;
                    return Ok(Self {
                        encoding,
                        elements,
                        texture_files,
                        last_line: line,
                    });
                }
                ["format", name, ..] => Encoding::named(name).map(|it| encoding = Some(it)),
                ["element", ref rest @ ..] => Element::parse(rest).map(|it| elements.push(it)),
                ["property", ref rest @ ..] => match elements.last_mut() {
                    Some(element) => Column::parse(rest).map(|it| element.properties.push(it)),
                    None => Err(Fault::malformed("a property comes before any element")),
                },
                ["comment", "texturefile", _, ..] => {
                    let name = text::first_word(text::first_word(statement).1).1;
                    texture_files.push(name.to_owned());
                    Ok(())
                }
                // Comments, with or without their keyword.
                _ => Ok(()),
            };
            parsed.map_err(|fault| fault.at_line(line))?;
        }
        Err(Fault::malformed(
            "it is truncated: \"end_header\" is missing",
        ))
    }

    /// The bytes after the header's last line.
    pub(super) fn binary_body<'a>(&self, mut bytes: &'a [u8]) -> &'a [u8] {
        let mut bare_returns = false;
        for line in 1..=self.last_line {
            let end = bytes
                .iter()
                .position(|byte| b"\r\n".contains(byte))
                .unwrap_or(bytes.len());
            bytes = match bytes[end..] {
                // Where lines end in CR alone, an LF after the last one is the body's first byte.
                [b'\r', b'\n', ..] if !(bare_returns && line == self.last_line) => {
                    &bytes[end + 2..]
                }
                [ending, ..] => {
                    bare_returns = ending == b'\r';
                    &bytes[end + 1..]
                }
                [] => &[],
            };
        }
        bytes
    }
}

impl Encoding {
    fn named(name: &str) -> Result<Self, Fault> {
        match name {
            "ascii" => Ok(Self::Ascii),
            "binary_little_endian" => Ok(Self::LittleEndian),
            "binary_big_endian" => Ok(Self::BigEndian),
            _ => Err(Fault::unsupported(format_args!(
                "the format {}",
                quoted(name)
            ))),
        }
    }
}

impl Element {
    fn parse(words: &[&str]) -> Result<Self, Fault> {
        let [name, count, ..] = words else {
            return Err(Fault::malformed("an element needs a name and a count"));
        };
        let not_a_count = |_| Fault::malformed(format_args!("{} is not a count", quoted(count)));
        let name = name.escape_debug().to_string();
        Ok(Self {
            name,
            count: count.parse().map_err(not_a_count)?,
            properties: Vec::new(),
        })
    }

    /// The place of the first of `names` that is a property: a list if `list`, else a scalar.
    pub(super) fn find(&self, names: &[&str], list: bool) -> Option<usize> {
        let named = |name: &&str| {
            self.properties
                .iter()
                .position(|it| it.name == *name && it.length.is_some() == list)
        };
        names.iter().find_map(named)
    }

    /// The places of several scalars, if all are there. Each goes by one of several names.
    pub(super) fn find_all<const N: usize>(&self, names: [&[&str]; N]) -> Option<[usize; N]> {
        let places = names.map(|names| self.find(names, false));
        places
            .iter()
            .all(Option::is_some)
            .then(|| places.map(Option::unwrap_or_default))
    }
}

impl Column {
    fn parse(words: &[&str]) -> Result<Self, Fault> {
        let (length, scalar, name) = match *words {
            ["list", length, scalar, name, ..] => (Some(Scalar::named(length)?), scalar, name),
            [scalar, name, ..] => (None, scalar, name),
            _ => return Err(Fault::malformed("a property needs a type and a name")),
        };
        Ok(Self {
            name: name.to_owned(),
            length,
            scalar: Scalar::named(scalar)?,
        })
    }
}

impl Scalar {
    fn named(name: &str) -> Result<Self, Fault> {
        Ok(match name {
            "char" | "int8" => Self::Signed(1),
            "short" | "int16" => Self::Signed(2),
            "int" | "int32" => Self::Signed(4),
            "int64" => Self::Signed(8),
            "uchar" | "uint8" => Self::Unsigned(1),
            "ushort" | "uint16" => Self::Unsigned(2),
            "uint" | "uint32" => Self::Unsigned(4),
            "uint64" => Self::Unsigned(8),
            "float" | "float32" => Self::Float,
            "double" | "float64" => Self::Double,
            _ => {
                return Err(Fault::unsupported(format_args!(
                    "the type {}",
                    quoted(name)
                )));
            }
        })
    }

    pub(super) fn bytes(self) -> usize {
        match self {
            Self::Signed(bytes) | Self::Unsigned(bytes) => bytes,
            Self::Float => 4,
            Self::Double => 8,
        }
    }
}
