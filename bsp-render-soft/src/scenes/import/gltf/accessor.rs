//! Typed views of a glTF file's buffers: strided, sparse and quantised, and checked once when opened.

use super::buffers::{self, Buffers};
use super::grid::Grid;
use super::schema::{self, Root, item};
use crate::import::limits::Limit;
use crate::import::problem::{Fault, Within, quoted};
use crate::import::reading::Reading;

/// A file's JSON with its buffers.
pub(super) struct Document<'a> {
    pub(super) root: &'a Root,
    buffers: &'a Buffers<'a>,
}

/// A list of vectors that lies within its buffer. Reading from it allocates nothing, so a primitive
/// costs only the vertices that it uses, however large a list it shares with others.
pub(super) struct Accessor<'a> {
    pub(super) count: usize,
    pub(super) width: usize,
    pub(super) grid: Grid,
    normalized: bool,
    /// Without it, every vector that is not replaced is zero.
    dense: Option<Rows<'a>>,
    sparse: Option<Sparse<'a>>,
}

struct Sparse<'a> {
    count: usize,
    indices: Rows<'a>,
    values: Rows<'a>,
}

struct Rows<'a> {
    bytes: &'a [u8],
    stride: usize,
    component: Component,
}

#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl<'a> Document<'a> {
    pub(super) fn new(
        root: &'a Root,
        buffers: &'a Buffers<'a>,
        reading: &mut Reading<'_>,
    ) -> Result<Self, Fault> {
        let document = Self { root, buffers };
        document.check_sparse_indices(reading)?;
        Ok(document)
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub(super) fn view(&self, index: Option<usize>) -> Result<(&[u8], Option<usize>), Fault> {
        let view = item(&self.root.buffer_views, "buffer view", index)?;
        let bytes = buffers::slice(
            self.buffers,
            view.buffer,
            view.byte_offset,
            view.byte_length,
        );
        Ok((
            bytes.within("buffer view", index.unwrap_or_default())?,
            view.byte_stride,
        ))
    }

    /// Opens an accessor whose type must be one of `types`, such as `VEC3`.
    pub(super) fn accessor(
        &self,
        index: impl Into<Option<usize>>,
        types: &[&str],
    ) -> Result<Accessor<'_>, Fault> {
        let index = index.into();
        let accessor = item(&self.root.accessors, "accessor", index)?;
        self.open(accessor, types)
            .within("accessor", index.unwrap_or_default())
    }

    fn open(&self, accessor: &schema::Accessor, types: &[&str]) -> Result<Accessor<'_>, Fault> {
        let width = match accessor.r#type.as_str() {
            other if !types.contains(&other) => {
                return Err(Fault::malformed(format_args!(
                    "its type is {}, not {}",
                    quoted(other),
                    types.join(" or ")
                )));
            }
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            _ => 16,
        };
        let count = accessor
            .count
            .ok_or_else(|| Fault::malformed("it has no count"))?;
        let component = Component::numbered(accessor.component_type)?;
        let dense = accessor
            .buffer_view
            .map(|view| self.rows(Some(view), accessor.byte_offset, component, width, count));
        let sparse = accessor.sparse.as_deref().map(
            |schema::Sparse {
                 count,
                 indices,
                 values,
             }| {
                let index_type = Component::numbered(indices.component_type)?;
                Ok::<_, Fault>(Sparse {
                    count: *count,
                    indices: self.rows(
                        indices.buffer_view,
                        indices.byte_offset,
                        index_type,
                        1,
                        *count,
                    )?,
                    values: self.rows(
                        values.buffer_view,
                        values.byte_offset,
                        component,
                        width,
                        *count,
                    )?,
                })
            },
        );
        let sparse = sparse.transpose().map_err(|fault| fault.at("sparse"))?;
        let view = accessor
            .buffer_view
            .and_then(|view| self.root.buffer_views.get(view));
        let grid = match component {
            Component::F32 => view.map_or(Grid::None, |view| view.grid),
            _ if accessor.normalized => Grid::Step(component.normalize(1.0)),
            _ => Grid::Step(1.0),
        };
        Ok(Accessor {
            count,
            width,
            grid,
            normalized: accessor.normalized,
            dense: dense.transpose()?,
            sparse,
        })
    }

    fn rows(
        &self,
        view: Option<usize>,
        offset: usize,
        component: Component,
        width: usize,
        count: usize,
    ) -> Result<Rows<'_>, Fault> {
        let (bytes, stride) = self.view(view)?;
        let row_bytes = width * component.bytes();
        let stride = stride.filter(|&stride| stride != 0).unwrap_or(row_bytes);
        if stride < row_bytes {
            return Err(Fault::malformed(format_args!(
                "a stride of {stride} is less than its {row_bytes} bytes"
            )));
        }
        let length = count.checked_sub(1).map_or(0, |last| {
            last.saturating_mul(stride).saturating_add(row_bytes)
        });
        let bytes = bytes
            .get(offset..)
            .and_then(|rest| rest.get(..length))
            .ok_or_else(|| {
                Fault::malformed(format_args!(
                    "its count of {count} runs past the end of its buffer view"
                ))
            })?;
        Ok(Rows {
            bytes,
            stride,
            component,
        })
    }

    /// Checks that every sparse accessor's indices ascend within range, as [`Accessor::get`] relies on.
    fn check_sparse_indices(&self, reading: &mut Reading<'_>) -> Result<(), Fault> {
        for (index, accessor) in self.root.accessors.iter().enumerate() {
            let Some(schema::Sparse { count, indices, .. }) = accessor.sparse.as_deref() else {
                continue;
            };
            let mut check = || {
                let index_type = Component::numbered(indices.component_type)?;
                let rows = self.rows(
                    indices.buffer_view,
                    indices.byte_offset,
                    index_type,
                    1,
                    *count,
                )?;
                reading.spend(Limit::AnimationValues, *count)?;
                let end = accessor.count.unwrap_or(0) as f64;
                let places = (0..*count).map(|row| rows.value(row, 0)).chain([end]);
                if places.is_sorted_by(|a, b| a < b) {
                    Ok(())
                } else {
                    Err(Fault::malformed(
                        "its sparse indices are out of order or out of range",
                    ))
                }
            };
            check().within("accessor", index)?;
        }
        Ok(())
    }
}

impl Accessor<'_> {
    /// The vector at `index`, which is below `count`. Components past its width are 1.
    pub(super) fn get<const N: usize>(&self, index: usize) -> [f64; N] {
        let replaced = self
            .sparse
            .as_ref()
            .and_then(|sparse| Some((&sparse.values, sparse.find(index)?)));
        let source = replaced.or(self.dense.as_ref().map(|rows| (rows, index)));
        std::array::from_fn(|column| match source {
            _ if column >= self.width => 1.0,
            Some((rows, row)) if self.normalized => {
                rows.component.normalize(rows.value(row, column))
            }
            Some((rows, row)) => rows.value(row, column),
            None => 0.0,
        })
    }

    /// As [`Self::get`], for attributes that are kept in single precision.
    pub(super) fn get_f32<const N: usize>(&self, index: usize) -> [f32; N] {
        self.get(index).map(|value| value as f32)
    }

    /// Refuses an accessor with fewer vectors than those it goes with.
    pub(super) fn at_least(self, count: usize) -> Result<Self, Fault> {
        if self.count < count {
            return Err(Fault::malformed(format_args!(
                "it has {} entries, but needs {count}",
                self.count
            )));
        }
        Ok(self)
    }
}

impl Sparse<'_> {
    fn find(&self, index: usize) -> Option<usize> {
        let mut range = 0..self.count;
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            match (self.indices.value(middle, 0) as usize).cmp(&index) {
                std::cmp::Ordering::Less => range.start = middle + 1,
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Greater => range.end = middle,
            }
        }
        None
    }
}

impl Rows<'_> {
    fn value(&self, row: usize, column: usize) -> f64 {
        let bytes = &self.bytes[row * self.stride + column * self.component.bytes()..];
        let (two, four) = (
            || [bytes[0], bytes[1]],
            || [bytes[0], bytes[1], bytes[2], bytes[3]],
        );
        match self.component {
            Component::I8 => (bytes[0] as i8).into(),
            Component::U8 => bytes[0].into(),
            Component::I16 => i16::from_le_bytes(two()).into(),
            Component::U16 => u16::from_le_bytes(two()).into(),
            Component::U32 => u32::from_le_bytes(four()).into(),
            Component::F32 => f32::from_le_bytes(four()).into(),
        }
    }
}

impl Component {
    fn numbered(number: u32) -> Result<Self, Fault> {
        Ok(match number {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => {
                return Err(Fault::malformed(format_args!(
                    "{number} is not a componentType"
                )));
            }
        })
    }

    fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn normalize(self, value: f64) -> f64 {
        let full = match self {
            Self::I8 => 127.0,
            Self::U8 => 255.0,
            Self::I16 => 32767.0,
            Self::U16 => 65535.0,
            Self::U32 | Self::F32 => return value,
        };
        (value / full).max(-1.0)
    }
}
