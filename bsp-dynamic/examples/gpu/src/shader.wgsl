// The software painter's shading, so that the two pictures can be compared. Nothing here knows depth.

struct Camera {
    to_clip: mat4x4f,
    eye: vec4f,
    light: vec4f,
}

struct Material {
    front: vec4f,
    back: vec4f,
    lit: u32,
    round: u32,
}

struct Placement {
    to_world: mat4x4f,
    normal_to_world: mat4x4f,
}

@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var<storage> placements: array<Placement>;
@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var image: texture_2d<f32>;
@group(1) @binding(2) var trilinear: sampler;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) color: vec4f,
    @location(2) uv: vec2f,
    @location(3) normal: vec3f,
    @location(4) @interpolate(flat) mirrored: u32,
}

@vertex
fn vertex(
    @builtin(instance_index) instance: u32,
    @location(0) position: vec3f,
    @location(1) color: vec4f,
    @location(2) uv: vec2f,
    @location(3) normal: vec3f,
) -> Varyings {
    let placement = placements[instance];
    let world = placement.to_world * vec4f(position, 1.0);
    return Varyings(
        camera.to_clip * world,
        world.xyz - camera.eye.xyz,
        color,
        uv,
        (placement.normal_to_world * vec4f(normal, 0.0)).xyz,
        u32(determinant(placement.normal_to_world) < 0.0),
    );
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) anticlockwise: bool) -> @location(0) vec4f {
    let side = select(material.back, material.front, anticlockwise != (in.mirrored == 1u));
    let color = side * in.color * textureSample(image, trilinear, in.uv);

    let flat_normal = cross(dpdy(in.from_eye), dpdx(in.from_eye));
    let smooth_normal = in.normal * sign(dot(in.normal, flat_normal));
    let normal = normalize(select(smooth_normal, flat_normal, all(in.normal == vec3f())));
    let exposure = dot(normal, camera.light.xyz) * 0.5 + 0.5;
    let brightness = select(1.0, 0.3 + 0.7 * exposure * exposure, material.lit == 1u);

    if material.round == 1u && distance(in.uv, vec2f(0.5)) > 0.5 {
        discard;
    }
    return vec4f(color.rgb * brightness, color.a);
}
