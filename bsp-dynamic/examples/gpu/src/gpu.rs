//! The wgpu plumbing: one alpha-blending pipeline, an off-screen target, and no depth buffer.

use std::error::Error;
use std::ops::Range;

use bsp_geom::MaterialId;
use bsp_geom::glam::{DMat4, DVec3};
use bsp_render_soft::{Camera, Color, Material, PointStyle, Projection};
use bytemuck::{Pod, cast_slice};
use wgpu::util::DeviceExt;

/// Position (3), colour (4), texture coordinates (2) and normal (3; zero for flat shading).
pub type Vertex = [f32; 12];

/// An object's transform to the world, and the one for its normals.
pub type Placement = [[f32; 16]; 2];

/// Colours blend as sRGB values, as in the software painter, so the format does not convert them.
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// One draw call.
pub struct Draw<'a> {
    pub vertices: &'a wgpu::Buffer,
    pub indices: Range<u32>,
    pub placement: u32,
    pub material: MaterialId,
}

pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::RenderPipeline,
    materials: Vec<wgpu::BindGroup>,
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
                buffers: &[Some(wgpu::VertexBufferLayout {
                    array_stride: size_of::<Vertex>() as u64,
                    step_mode: wgpu::VertexStepMode::Vertex,
                    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x4, 2 => Float32x2, 3 => Float32x3],
                })],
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
            materials: Vec::new(),
            target,
        };
        gpu.materials = materials
            .iter()
            .map(|material| gpu.material(material))
            .collect();
        Ok(gpu)
    }

    pub fn vertex_buffer(&self, vertices: &[Vertex]) -> wgpu::Buffer {
        self.buffer(vertices, wgpu::BufferUsages::VERTEX)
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

    fn material(&self, material: &Material) -> wgpu::BindGroup {
        let back = if material.double_sided {
            material.back_color.unwrap_or(material.color)
        } else {
            Color::TRANSPARENT
        };
        let [front, back] = [material.color, back].map(|color| color.to_array().map(f32::to_bits));
        let round = matches!(material.point_style, PointStyle::Disc { .. });
        let flags = [!material.unlit, round, false, false].map(u32::from);
        let uniform = self.buffer(&[front, back, flags], wgpu::BufferUsages::UNIFORM);

        let texture = material.texture.as_ref();
        let (size, texels) = texture.map_or(([1; 2], &[255; 4][..]), |it| (it.size(), it.rgba()));
        let descriptor = texture_descriptor(
            size,
            size[0].ilog2() + 1,
            wgpu::TextureUsages::TEXTURE_BINDING,
        );
        let texels = with_mipmaps(texels, size[0] as usize);
        let image = (self.device).create_texture_with_data(
            &self.queue,
            &descriptor,
            Default::default(),
            &texels,
        );
        let sampler = self.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        self.bind(
            1,
            [
                uniform.as_entire_binding(),
                wgpu::BindingResource::TextureView(&image.create_view(&Default::default())),
                wgpu::BindingResource::Sampler(&sampler),
            ],
        )
    }

    /// Makes the calls in their order over white, and returns the picture as RGBA bytes.
    pub fn render(
        &self,
        camera: &Camera,
        placements: &[Placement],
        indices: &[u32],
        draws: &[Draw<'_>],
    ) -> Result<Vec<u8>, Box<dyn Error>> {
        let aspect = f64::from(self.target.width()) / f64::from(self.target.height());
        let camera = self.buffer(
            &camera_uniform(camera, aspect)?,
            wgpu::BufferUsages::UNIFORM,
        );
        let placements = self.buffer(placements, wgpu::BufferUsages::STORAGE);
        let indices = self.buffer(indices, wgpu::BufferUsages::INDEX);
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
        for draw in draws {
            pass.set_bind_group(1, &self.materials[draw.material.0 as usize], &[]);
            pass.set_vertex_buffer(0, draw.vertices.slice(..));
            pass.draw_indexed(draw.indices.clone(), 0, draw.placement..draw.placement + 1);
        }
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
fn camera_uniform(camera: &Camera, aspect: f64) -> Result<[[f32; 4]; 6], &'static str> {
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
    let light = up * 0.48 - right * 0.36 - forward * 0.8;
    let vectors = [
        to_clip.x_axis,
        to_clip.y_axis,
        to_clip.z_axis,
        to_clip.w_axis,
        eye.extend(1.0),
        light.extend(0.0),
    ];
    Ok(vectors.map(|vector| vector.as_vec4().to_array()))
}
