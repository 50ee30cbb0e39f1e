// The software painter's shading, so that the two pictures can be compared. Nothing here knows depth.

struct Camera {
    to_clip: mat4x4f,
    eye: vec4f,
    light: vec4f,
    right: vec4f,
    up: vec4f,
}

struct Material {
    front: vec4f,
    back: vec4f,
    lit: f32,
    // That of a particle, or zero.
    diameter: f32,
    // 1, 2, or 0 for none.
    texture: f32,
}

struct Placement {
    to_world: mat4x4f,
    normal_to_world: mat4x4f,
}

@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var<storage> placements: array<Placement>;
@group(1) @binding(0) var<storage> materials: array<Material>;
@group(1) @binding(1) var first_image: texture_2d<f32>;
@group(1) @binding(2) var second_image: texture_2d<f32>;
@group(1) @binding(3) var trilinear: sampler;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) color: vec4f,
    @location(2) uv: vec2f,
    @location(3) normal: vec3f,
    @location(4) @interpolate(flat) mirrored: u32,
    @location(5) @interpolate(flat) material: u32,
}

@vertex
fn vertex(
    @location(0) position: vec3f,
    @location(1) owner: u32,
    @location(2) color: vec4f,
    @location(3) uv: vec2f,
    @location(4) normal: vec3f,
    @location(5) material_number: f32,
) -> Varyings {
    let placement = placements[owner];
    let material = u32(round(material_number));
    // A particle's four corners are all at its centre until they are moved apart here.
    let corner = camera.right * (uv.x - 0.5) + camera.up * (0.5 - uv.y);
    let world = placement.to_world * vec4f(position, 1.0) + corner * materials[material].diameter;
    return Varyings(
        camera.to_clip * world,
        world.xyz - camera.eye.xyz,
        color,
        uv,
        (placement.normal_to_world * vec4f(normal, 0.0)).xyz,
        u32(determinant(placement.normal_to_world) < 0.0),
        material,
    );
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) anticlockwise: bool) -> @location(0) vec4f {
    let material = materials[in.material];
    let first = textureSample(first_image, trilinear, in.uv);
    let second = textureSample(second_image, trilinear, in.uv);
    let texel = select(vec4f(1.0), select(first, second, material.texture == 2.0), material.texture > 0.0);
    let side = select(material.back, material.front, anticlockwise != (in.mirrored == 1u));
    let color = side * in.color * texel;

    let flat_normal = cross(dpdy(in.from_eye), dpdx(in.from_eye));
    let smooth_normal = in.normal * sign(dot(in.normal, flat_normal));
    let normal = normalize(select(smooth_normal, flat_normal, all(in.normal == vec3f())));
    let exposure = dot(normal, camera.light.xyz) * 0.5 + 0.5;
    let brightness = select(1.0, 0.3 + 0.7 * exposure * exposure, material.lit == 1.0);

    if material.diameter > 0.0 && distance(in.uv, vec2f(0.5)) > 0.5 {
        discard;
    }
    return vec4f(color.rgb * brightness, color.a);
}
