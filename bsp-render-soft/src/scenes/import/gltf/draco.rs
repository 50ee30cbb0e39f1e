//! `KHR_draco_mesh_compression`, which compresses a primitive's indices and attributes together.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use draco_core::{
    DataType, DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder, PointAttribute, PointIndex,
};

use super::buffers::{self, Buffers};
use super::grid::Grid;
use super::schema::{Accessor, BufferView, Draco, Primitive, Root, item};
use crate::import::limits::Limit;
use crate::import::problem::{Cause, Fault, Within, quoted};
use crate::import::reading::Reading;

/// Decodes each compressed primitive, and gives it ordinary accessors.
pub(super) fn expand(
    root: &mut Root,
    buffers: &mut Buffers<'_>,
    reading: &mut Reading<'_>,
) -> Result<(), Fault> {
    let mut meshes = std::mem::take(&mut root.meshes);
    let mut expansion = Expansion {
        root,
        buffers,
        streams: HashMap::new(),
        triangles: 0,
        vertices: 0,
    };
    for (index, mesh) in meshes.iter_mut().enumerate() {
        for (number, primitive) in mesh.primitives.iter_mut().enumerate() {
            if let Some(draco) = primitive.extensions.draco.take() {
                (expansion.primitive(primitive, &draco, reading))
                    .within("primitive", number)
                    .within("mesh", index)?;
            }
        }
    }
    root.meshes = meshes;
    Ok(())
}

struct Expansion<'a, 'b> {
    root: &'a mut Root,
    buffers: &'a mut Buffers<'b>,
    /// By their buffer view, which primitives may share.
    streams: HashMap<Option<usize>, DecodedStream>,
    /// In all streams so far. The limits count them again as they are shown.
    triangles: usize,
    vertices: usize,
}

/// The accessors that a compressed stream has become.
struct DecodedStream {
    indices: Option<usize>,
    /// By their ids in the stream.
    attributes: BTreeMap<usize, usize>,
}

impl Expansion<'_, '_> {
    fn primitive(
        &mut self,
        primitive: &mut Primitive,
        draco: &Draco,
        reading: &mut Reading<'_>,
    ) -> Result<(), Fault> {
        if !self.streams.contains_key(&draco.buffer_view) {
            let mesh = self.decode(draco.buffer_view, reading)?;
            let stream = self.store(&mesh, reading)?;
            self.streams.insert(draco.buffer_view, stream);
        }
        let stream = &self.streams[&draco.buffer_view];
        for (name, id) in &draco.attributes {
            let Some(declared) = primitive.attributes.get_mut(name) else {
                continue;
            };
            let &decoded = stream.attributes.get(id).ok_or_else(|| {
                Fault::malformed(format_args!("its Draco data lack {}", quoted(name)))
            })?;
            let accessors = &mut self.root.accessors;
            accessors[decoded].normalized = item(accessors, "accessor", *declared)?.normalized;
            *declared = decoded;
        }
        // Whatever strips it had, the stream holds separate triangles, or else points.
        primitive.indices = stream.indices;
        primitive.mode = Some(if stream.indices.is_some() { 4 } else { 0 });
        Ok(())
    }

    fn decode(&mut self, view: Option<usize>, reading: &Reading<'_>) -> Result<Mesh, Fault> {
        let view = item(&self.root.buffer_views, "buffer view", view)?;
        let stream = buffers::slice(
            self.buffers,
            view.buffer,
            view.byte_offset,
            view.byte_length,
        )?;
        let limits = DecodeLimits::default()
            .with_max_faces((reading.left(Limit::Primitives) - self.triangles) as u64)
            .with_max_points((reading.left(Limit::Vertices) - self.vertices) as u64)
            .with_max_decoded_bytes(reading.left(Limit::FileBytes) as u64);
        let mut mesh = Mesh::new();
        let mut source = DecoderBuffer::new(stream).with_limits(limits);
        MeshDecoder::new()
            .decode(&mut source, &mut mesh)
            .map_err(|error| {
                if error.kind() != ErrorKind::LimitExceeded {
                    return Fault::malformed(format_args!("its Draco data are corrupt: {error}"));
                }
                // Only its message tells which limit.
                let limit = match error.message() {
                    it if it.contains("bytes") => Limit::FileBytes,
                    it if it.contains("points") => Limit::Vertices,
                    _ => Limit::Primitives,
                };
                let most = reading.most(limit);
                Cause::OverLimit { limit, most }.into()
            })?;
        self.triangles += mesh.num_faces();
        self.vertices += mesh.num_points();
        reading.allow(Limit::Primitives, self.triangles)?;
        reading.allow(Limit::Vertices, self.vertices)?;
        Ok(mesh)
    }

    fn store(&mut self, mesh: &Mesh, reading: &mut Reading<'_>) -> Result<DecodedStream, Fault> {
        let corners = mesh.faces().as_flattened();
        reading.spend(Limit::FileBytes, 4 * corners.len())?;
        let indices = (!corners.is_empty()).then(|| {
            let bytes = corners.iter().flat_map(|it| it.0.to_le_bytes()).collect();
            self.accessor(bytes, corners.len(), 1, DataType::Uint32)
        });
        let mut attributes = BTreeMap::new();
        for attribute in (0..mesh.num_attributes()).map(|id| mesh.attribute(id)) {
            let (count, width) = (mesh.num_points(), attribute.num_components());
            let bytes = rows(attribute, count, reading)?;
            let accessor = self.accessor(bytes, count, width, attribute.data_type());
            attributes.insert(attribute.unique_id() as usize, accessor);
        }
        Ok(DecodedStream {
            indices,
            attributes,
        })
    }

    /// Adds an accessor. A type that glTF lacks is refused if the accessor is opened.
    fn accessor(&mut self, bytes: Vec<u8>, count: usize, width: u8, data: DataType) -> usize {
        let Root {
            accessors,
            buffer_views,
            ..
        } = self.root;
        accessors.push(Accessor {
            buffer_view: Some(buffer_views.len()),
            count: Some(count),
            r#type: match width {
                1 => "SCALAR".to_owned(),
                _ => format!("VEC{width}"),
            },
            component_type: match data {
                DataType::Int8 => 5120,
                DataType::Uint8 => 5121,
                DataType::Int16 => 5122,
                DataType::Uint16 => 5123,
                DataType::Uint32 => 5125,
                DataType::Float32 => 5126,
                _ => 0,
            },
            ..Accessor::default()
        });
        buffer_views.push(BufferView {
            buffer: Some(self.buffers.len()),
            byte_length: bytes.len(),
            grid: Grid::Unstated,
            ..BufferView::default()
        });
        self.buffers.push(Cow::Owned(bytes));
        accessors.len() - 1
    }
}

/// An attribute's value for each point. Draco keeps only those that differ.
fn rows(
    attribute: &PointAttribute,
    count: usize,
    reading: &mut Reading<'_>,
) -> Result<Vec<u8>, Fault> {
    let stride = attribute.byte_stride() as usize;
    reading.spend(Limit::FileBytes, count.saturating_mul(stride))?;
    let mut bytes = Vec::with_capacity(count * stride);
    for point in 0..count as u32 {
        let start = (attribute.mapped_index(PointIndex(point)).0 as usize).saturating_mul(stride);
        let rest = attribute.buffer().data().get(start..);
        let value = rest.and_then(|rest| rest.get(..stride));
        bytes.extend(value.ok_or_else(|| Fault::malformed("its Draco data lack a point's value"))?);
    }
    Ok(bytes)
}
