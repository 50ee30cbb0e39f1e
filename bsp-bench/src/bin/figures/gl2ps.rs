//! gl2ps 1.4, fed with projected triangles and no OpenGL context.
#![expect(unsafe_code, reason = "gl2ps is a C library")]

use std::ffi::{CString, c_char, c_int, c_void};
use std::io;
use std::path::Path;
use std::ptr;

use bsp_bench::Workload;
use bsp_geom::{MaterialId, PrimitiveId};
use bsp_render_soft::{Drawing, Vertex, Viewport};

const SVG: c_int = 4;
const BSP_SORT: c_int = 3;
const SILENT: c_int = 1 << 2;
const BEST_ROOT: c_int = 1 << 3;
const OCCLUSION_CULL: c_int = 1 << 4;
const NO_BLENDING: c_int = 1 << 11;
const NO_OPENGL_CONTEXT: c_int = 1 << 13;
const GL_RGBA: c_int = 0x1908;
const TRIANGLE: i16 = 5;
const SUCCESS: c_int = 0;
/// gl2ps stretches OpenGL's depths to this range, and its tolerances assume it.
const DEPTH_RANGE: f64 = 1000.0;

#[repr(C)]
#[derive(Clone, Copy)]
struct Corner {
    xyz: [f32; 3],
    rgba: [f32; 4],
}

#[link(name = "gl2ps")]
unsafe extern "C" {
    fn gl2psBeginPage(
        title: *const c_char,
        producer: *const c_char,
        viewport: *mut c_int,
        format: c_int,
        sort: c_int,
        options: c_int,
        color_mode: c_int,
        color_size: c_int,
        color_map: *mut [f32; 4],
        reds: c_int,
        greens: c_int,
        blues: c_int,
        buffer_size: c_int,
        stream: *mut c_void,
        file_name: *const c_char,
    ) -> c_int;
    fn gl2psAddPolyPrimitive(
        kind: i16,
        count: i16,
        corners: *mut Corner,
        offset: c_int,
        offset_factor: f32,
        offset_units: f32,
        pattern: u16,
        factor: c_int,
        width: f32,
        cap: c_int,
        join: c_int,
        boundary: c_char,
    );
    fn gl2psEndPage() -> c_int;
    fn fopen(path: *const c_char, mode: *const c_char) -> *mut c_void;
    fn fclose(stream: *mut c_void) -> c_int;
}

/// Shaded triangles in window coordinates, as OpenGL's feedback would hand them to gl2ps.
pub(crate) struct Feedback {
    viewport: [c_int; 4],
    triangles: Vec<[Corner; 3]>,
}

impl Feedback {
    /// The camera must see all of `workload`.
    pub(crate) fn new(workload: &Workload, viewport: &Viewport) -> Self {
        let project = |position| viewport.project(position).expect("the model is in view");
        let nearnesses = workload
            .positions
            .iter()
            .map(|&position| project(position).nearness);
        let nearest = nearnesses.clone().fold(f64::MIN, f64::max);
        let farthest = nearnesses.fold(f64::MAX, f64::min);
        let mut unsorted = Drawing::default();
        for triangle in 0..workload.count() {
            let corners = workload.primitive(triangle).map(Vertex::new);
            unsorted.push(PrimitiveId(triangle as u32).into(), MaterialId(0), corners);
        }
        let triangles = unsorted.shapes().filter_map(|shape| {
            let rgba = shape.flat_color(viewport.camera())?.to_array();
            Some([0, 1, 2].map(|k| {
                let point = project(shape.vertices[k].position);
                let depth = DEPTH_RANGE * (nearest - point.nearness) / (nearest - farthest);
                let xyz = [
                    point.position.x,
                    viewport.size().y - point.position.y,
                    depth,
                ];
                Corner {
                    xyz: xyz.map(|value| value as f32),
                    rgba,
                }
            }))
        });
        Self {
            viewport: [0, 0, viewport.size().x as c_int, viewport.size().y as c_int],
            triangles: triangles.collect(),
        }
    }

    /// Writes SVG with BSP sorting and occlusion culling; `best_root` has it weigh its planes.
    /// gl2ps keeps its page in a global, so only one thread may call this.
    pub(crate) fn write_svg(&mut self, path: &Path, best_root: bool) -> io::Result<()> {
        let name = CString::new(path.as_os_str().as_encoded_bytes())?;
        // SAFETY: the strings end in NUL, the arrays have the lengths that gl2ps.h gives, gl2ps
        // copies the corners, and the stream stays open until the page has ended.
        let status = unsafe {
            let stream = fopen(name.as_ptr(), c"wb".as_ptr());
            if stream.is_null() {
                return Err(io::Error::last_os_error());
            }
            let options = SILENT
                | OCCLUSION_CULL
                | NO_BLENDING
                | NO_OPENGL_CONTEXT
                | if best_root { BEST_ROOT } else { 0 };
            let (title, viewport) = (c"figure".as_ptr(), self.viewport.as_mut_ptr());
            let mut status = gl2psBeginPage(
                title,
                title,
                viewport,
                SVG,
                BSP_SORT,
                options,
                GL_RGBA,
                0,
                ptr::null_mut(),
                0,
                0,
                0,
                0,
                stream,
                name.as_ptr(),
            );
            if status == SUCCESS {
                for corners in &mut self.triangles {
                    gl2psAddPolyPrimitive(
                        TRIANGLE,
                        3,
                        corners.as_mut_ptr(),
                        0,
                        0.0,
                        0.0,
                        0xffff,
                        1,
                        1.0,
                        0,
                        0,
                        0,
                    );
                }
                status = gl2psEndPage();
            }
            fclose(stream);
            status
        };
        match status {
            SUCCESS => Ok(()),
            _ => Err(io::Error::other(format!(
                "gl2ps failed with status {status}"
            ))),
        }
    }
}
