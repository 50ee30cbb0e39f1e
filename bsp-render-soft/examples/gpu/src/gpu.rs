//! The wgpu plumbing: one alpha-blending pipeline, an off-screen target, and no depth buffer.

use std::error::Error;
use std::ops::Range;

use bsp_geom::glam::{DMat4, DVec3};
use bsp_render_soft::{Camera, Color, Material, PointStyle, Projection, Texture};
use bytemuck::{Pod, cast_slice};
use wgpu::util::DeviceExt;

/// Colour (4), texture coordinates (2), normal (3; zero for flat shading) and material.
pub type Look = [f32; 10];

/// An object's transform to the world, and the one for its normals.
pub type Placement = [[f32; 16]; 2];

/// Colours blend as sRGB values, as in the software painter, so the format does not convert them.
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// The shader has this many. An engine with more would use an atlas or an array.
const TEXTURES: usize = 2;

/// The GPU's copies of a frame's buffers.
#[derive(Default)]
pub struct Buffers {
    pub positions: Option<wgpu::Buffer>,
    pub owners: Option<wgpu::Buffer>,
    pub looks: Option<wgpu::Buffer>,
    pub indices: Option<wgpu::Buffer>,
}

pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::RenderPipeline,
    materials: Option<wgpu::BindGroup>,
    target: wgpu::Texture,
}

impl Gpu {
    pub fn new(
        adapter: &wgpu::Adapter,
        materials: &[Material],
        size: [u32; 2],
    ) -> Result<Self, Box<dyn Error>> {
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let shader = device.create_shader_module(wgpu::include_wgsl!("shader.wgsl"));
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module: &shader,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[
                    layout::<[f32; 3]>(&wgpu::vertex_attr_array![0 => Float32x3]),
                    layout::<u32>(&wgpu::vertex_attr_array![1 => Uint32]),
                    layout::<Look>(&wgpu::vertex_attr_array![2 => Float32x4, 3 => Float32x2, 4 => Float32x3, 5 => Float32]),
                ],
            },
            fragment: Some(wgpu::FragmentState {
                module: &shader,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState {
                    blend: Some(wgpu::BlendState::ALPHA_BLENDING),
                    ..FORMAT.into()
                })],
            }),
            // The order alone decides what is in front.
            depth_stencil: None,
            primitive: Default::default(),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let target = device.create_texture(&texture_descriptor(size, 1, usage));
        let mut gpu = Self {
            device,
            queue,
            pipeline,
            materials: None,
            target,
        };
        gpu.materials = Some(gpu.bind_materials(materials)?);
        Ok(gpu)
    }

    /// Brings a buffer up to date with the ranges of `data` that have changed, and returns the bytes sent.
    pub fn upload<T: Pod>(
        &self,
        buffer: &mut Option<wgpu::Buffer>,
        data: &[T],
        changed: &[Range<usize>],
    ) -> usize {
        let all = 0..data.len();
        let is_too_small = buffer
            .take_if(|held| held.size() < size_of_val(data) as u64)
            .is_some()
            || buffer.is_none();
        let buffer = buffer.get_or_insert_with(|| {
            self.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: 2 * size_of_val(data) as u64,
                usage: wgpu::BufferUsages::VERTEX
                    | wgpu::BufferUsages::INDEX
                    | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        });
        let write = |range: &Range<usize>| {
            let bytes: &[u8] = cast_slice(&data[range.clone()]);
            self.queue
                .write_buffer(buffer, (range.start * size_of::<T>()) as u64, bytes);
            bytes.len()
        };
        if is_too_small {
            write(&all)
        } else {
            changed.iter().map(write).sum()
        }
    }

    fn buffer(&self, contents: &[impl Pod], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let contents = cast_slice(contents);
        (self.device).create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    }

    fn bind<const N: usize>(
        &self,
        group: u32,
        resources: [wgpu::BindingResource<'_>; N],
    ) -> wgpu::BindGroup {
        let entries = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.pipeline.get_bind_group_layout(group),
            entries: &entries.collect::<Vec<_>>(),
        })
    }

    fn bind_materials(&self, materials: &[Material]) -> Result<wgpu::BindGroup, Box<dyn Error>> {
        let (mut textures, mut table) = (Vec::new(), Vec::new());
        for material in materials {
            let back = if material.double_sided {
                material.back_color.unwrap_or(material.color)
            } else {
                Color::TRANSPARENT
            };
            let diameter = match material.point_style {
                PointStyle::Disc { diameter } => diameter as f32,
                _ => 0.0,
            };
            let texture = material.texture.as_ref().map_or(0, |texture| {
                let known = textures
                    .iter()
                    .position(|known: &&Texture| known.rgba() == texture.rgba());
                textures.extend(known.is_none().then_some(texture));
                known.map_or(textures.len(), |index| index + 1)
            });
            let flags = [f32::from(!material.unlit), diameter, texture as f32, 0.0];
            table.push([material.color.to_array(), back.to_array(), flags]);
        }
        let [first, second]: [&Texture; TEXTURES] =
            (textures.try_into()).map_err(|_| "this example takes two textures")?;
        let [first, second] = [first, second].map(|texture| {
            let (size, usage) = (texture.size(), wgpu::TextureUsages::TEXTURE_BINDING);
            let descriptor = texture_descriptor(size, size[0].ilog2() + 1, usage);
            let texels = with_mipmaps(texture.rgba(), size[0] as usize);
            let image = (self.device).create_texture_with_data(
                &self.queue,
                &descriptor,
                Default::default(),
                &texels,
            );
            image.create_view(&Default::default())
        });
        let sampler = self.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        let table = self.buffer(&table, wgpu::BufferUsages::STORAGE);
        let resources = [
            table.as_entire_binding(),
            wgpu::BindingResource::TextureView(&first),
            wgpu::BindingResource::TextureView(&second),
            wgpu::BindingResource::Sampler(&sampler),
        ];
        Ok(self.bind(1, resources))
    }

    /// Draws so many indices over white, in one call, and returns the picture as RGBA bytes.
    pub fn render(
        &self,
        camera: &Camera,
        placements: &[Placement],
        buffers: &Buffers,
        index_count: u32,
    ) -> Result<Vec<u8>, Box<dyn Error>> {
        let aspect = f64::from(self.target.width()) / f64::from(self.target.height());
        let camera = self.buffer(
            &camera_uniform(camera, aspect)?,
            wgpu::BufferUsages::UNIFORM,
        );
        let placements = self.buffer(placements, wgpu::BufferUsages::STORAGE);
        let Buffers {
            positions: Some(positions),
            owners: Some(owners),
            looks: Some(looks),
            indices: Some(indices),
        } = buffers
        else {
            return Err("nothing has been uploaded".into());
        };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.target.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color::WHITE),
                    store: wgpu::StoreOp::Store,
                },
            })],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(
            0,
            &self.bind(
                0,
                [camera.as_entire_binding(), placements.as_entire_binding()],
            ),
            &[],
        );
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.set_bind_group(1, self.materials.as_ref(), &[]);
        for (slot, buffer) in (0..).zip([positions, owners, looks]) {
            pass.set_vertex_buffer(slot, buffer.slice(..));
        }
        pass.draw_indexed(0..index_count, 0, 0..1);
        drop(pass);
        self.read_back(encoder)
    }

    /// The target's width must be a multiple of 64, for its rows to need no padding.
    fn read_back(&self, mut encoder: wgpu::CommandEncoder) -> Result<Vec<u8>, Box<dyn Error>> {
        let row = 4 * self.target.width();
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(row * self.target.height()),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(row),
            ..Default::default()
        };
        let destination = wgpu::TexelCopyBufferInfo {
            buffer: &buffer,
            layout,
        };
        encoder.copy_texture_to_buffer(
            self.target.as_image_copy(),
            destination,
            self.target.size(),
        );
        self.queue.submit([encoder.finish()]);
        // If mapping fails, so does getting the range.
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(buffer.get_mapped_range(..)?.to_vec())
    }
}

fn layout<T>(attributes: &[wgpu::VertexAttribute]) -> Option<wgpu::VertexBufferLayout<'_>> {
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<T>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes,
    })
}

fn texture_descriptor(
    [width, height]: [u32; 2],
    mip_level_count: u32,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width,
            height,
            depth_or_array_layers: 1,
        },
        mip_level_count,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

/// A square image whose side is a power of two, followed by each halving of it.
fn with_mipmaps(rgba: &[u8], mut side: usize) -> Vec<u8> {
    let (mut levels, mut start) = (rgba.to_vec(), 0);
    while side > 1 {
        let end = levels.len();
        for (y, x) in (0..side / 2).flat_map(|y| (0..side / 2).map(move |x| (y, x))) {
            for channel in 0..4 {
                let first = start + 8 * (y * side + x) + channel;
                let block =
                    [0, 1, side, side + 1].map(|texel| u32::from(levels[first + 4 * texel]));
                levels.push(((block.iter().sum::<u32>() + 2) / 4) as u8);
            }
        }
        (start, side) = (end, side / 2);
    }
    levels
}

/// The shader's `Camera`. Clip z is there only to clip at the near plane.
fn camera_uniform(camera: &Camera, aspect: f64) -> Result<[[f32; 4]; 8], &'static str> {
    let Projection::Perspective { fov_degrees } = camera.projection() else {
        return Err("this example needs a perspective camera");
    };
    let ([right, up, forward], eye) = (camera.axes(), camera.eye());
    let zoom = (fov_degrees.to_radians() / 2.0).tan().recip();
    let row = |axis: DVec3, offset: f64| axis.extend(offset - axis.dot(eye));
    let rows = [
        row(right * zoom / aspect, 0.0),
        row(up * zoom, 0.0),
        row(forward, -camera.near()),
        row(forward, 0.0),
    ];
    let to_clip = DMat4::from_cols(rows[0], rows[1], rows[2], rows[3]).transpose();
    let light = up * 0.6 - right * 0.25 - forward * 0.76;
    let vectors = [
        to_clip.x_axis,
        to_clip.y_axis,
        to_clip.z_axis,
        to_clip.w_axis,
        eye.extend(1.0),
        light.extend(0.0),
        right.extend(0.0),
        up.extend(0.0),
    ];
    Ok(vectors.map(|vector| vector.as_vec4().to_array()))
}
