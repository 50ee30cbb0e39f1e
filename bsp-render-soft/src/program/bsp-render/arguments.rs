//! The command line.

use std::path::PathBuf;

use bsp_dynamic::Placement;
use bsp_geom::Precision;
use bsp_render_soft::import::{Limit, Limits};
use bsp_render_soft::{Color, DebugView, Demo, RasterOptions};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, ValueEnum, value_parser};
use glam::DVec3;

use crate::measures::{self, PIXELS_PER_INCH, Size, length};
use crate::views::{NamedView, SectionPlane, named_axis, parse_scale};

const ABOUT: &str = "\
Draws 3D models in exact back-to-front order, with no depth buffer.

Examples:
  bsp-render model.glb -o model.png
  bsp-render part.stl --up z -o part.png                      CAD files mostly have z up
  bsp-render part.stl --frames 90 --orbit 4 -o turn.gif       a turntable needs both options
  bsp-render motor.glb --list-parts
  bsp-render motor.glb --opacity housing=0.3 -o motor.svg     a glass housing over solid parts
  bsp-render part.stl --up z --view front --lines-only --size A4 --scale 1:2 -o part.pdf";

#[derive(Parser)]
#[command(
    name = "bsp-render",
    version,
    about = ABOUT,
    arg_required_else_help = true,
    allow_negative_numbers = true
)]
#[command(
    after_help = "Exit status: 0 on success, 1 for bad input or a failed check, 2 for a wrong call."
)]
pub(crate) struct Arguments {
    /// Models that make one scene: .obj, .stl, .ply, .gltf or .glb
    #[arg(value_name = "FILE", required_unless_present = "demo")]
    pub(crate) files: Vec<PathBuf>,
    /// Add a built-in scene
    #[arg(long, value_name = "NAME", value_parser = demo())]
    pub(crate) demo: Option<Demo>,
    /// Write .png, .apng, .gif, .svg, .pdf or ordered .obj; %04d in the name gives a file per frame
    #[arg(short, long, value_name = "OUT")]
    pub(crate) output: Option<PathBuf>,
    /// Open a live viewer (needs the `window` feature)
    #[arg(long, conflicts_with_all = ["output", "check", "stats", "frames", "section"])]
    pub(crate) window: bool,
    /// Print the time that each step takes, on standard error
    #[arg(short, long)]
    pub(crate) verbose: bool,
    /// Let models take materials, textures and buffers from this folder too
    #[arg(long, value_name = "DIR")]
    pub(crate) allow_dir: Vec<PathBuf>,
    #[command(
        flatten,
        next_help_heading = "Camera (by default it frames the whole scene)"
    )]
    pub(crate) view: ViewArguments,
    #[command(
        flatten,
        next_help_heading = "Parts (PARTS: names with * for any text, or numbers, as in 'bolt*,7,9-12')"
    )]
    pub(crate) parts: PartArguments,
    #[command(flatten, next_help_heading = "Picture")]
    pub(crate) look: LookArguments,
    #[command(flatten, next_help_heading = "Outlines and layers")]
    pub(crate) figure: FigureArguments,
    #[command(flatten, next_help_heading = "Motion")]
    pub(crate) motion: MotionArguments,
    #[command(flatten, next_help_heading = "Order")]
    pub(crate) order: OrderArguments,
    #[command(flatten, next_help_heading = "Limits")]
    pub(crate) limits: LimitArguments,
}

#[derive(Args)]
pub(crate) struct PartArguments {
    /// Print each part's number, name, size and materials
    #[arg(long, conflicts_with_all = ["output", "window", "check", "stats"])]
    pub(crate) list_parts: bool,
    /// Multiply the opacity of these parts, or of all others, by A from 0 to 1
    #[arg(long, value_name = "[PARTS=]A", value_parser = |text: &str| ForParts::parse(text, share))]
    pub(crate) opacity: Vec<ForParts<f64>>,
    /// Give these parts, or all, a CSS colour
    #[arg(long, value_name = "[PARTS=]COLOUR", value_parser = |text: &str| ForParts::parse(text, color))]
    pub(crate) color: Vec<ForParts<Color>>,
    /// Leave these parts out
    #[arg(long, value_name = "PARTS")]
    pub(crate) hide: Vec<String>,
    /// Leave all other parts out
    #[arg(long, value_name = "PARTS")]
    pub(crate) only: Vec<String>,
}

/// A value, and the parts that it is for, if any are named.
#[derive(Clone)]
pub(crate) struct ForParts<T> {
    pub(crate) parts: Option<String>,
    pub(crate) value: T,
}

impl<T> ForParts<T> {
    fn parse(text: &str, parse_value: fn(&str) -> Parsed<T>) -> Parsed<Self> {
        let (parts, value) = text.rsplit_once('=').unzip();
        Ok(Self {
            parts: parts.map(str::to_owned),
            value: parse_value(value.unwrap_or(text))?,
        })
    }
}

#[derive(Args)]
pub(crate) struct ViewArguments {
    /// Where the camera stands
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true)]
    pub(crate) eye: Option<DVec3>,
    /// What it looks at [default: the scene's centre]
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true)]
    pub(crate) target: Option<DVec3>,
    /// Which way is up: y, z as in most CAD files, -z, or X,Y,Z [default: y]
    #[arg(long, value_name = "AXIS", value_parser = axis, allow_hyphen_values = true)]
    pub(crate) up: Option<DVec3>,
    /// The angle from the picture's bottom to its top [default: 40]
    #[arg(long, value_name = "DEG", value_parser = field_of_view)]
    pub(crate) fov: Option<f64>,
    /// Project in parallel, along the direction from eye to target
    #[arg(long)]
    pub(crate) ortho: bool,
    /// Look in parallel from the front, back, left, right, top, bottom or iso
    #[arg(
        long,
        value_name = "SIDE",
        hide_possible_values = true,
        conflicts_with = "eye"
    )]
    pub(crate) view: Option<NamedView>,
    /// Draw in parallel and to scale, such as 1:2, where a unit of the model is a millimetre
    #[arg(long, value_name = "RATIO", value_parser = parse_scale, conflicts_with = "fov")]
    pub(crate) scale: Option<f64>,
    /// Look through a glTF camera, by name or by number from 0
    #[arg(long, value_name = "NAME", conflicts_with_all = ["eye", "target", "up", "fov", "ortho", "view", "scale"])]
    pub(crate) camera: Option<String>,
}

#[derive(Args)]
pub(crate) struct LookArguments {
    /// In pixels, or on paper, such as 297x210mm, A4 or A3-landscape
    #[arg(long, value_name = "WxH", default_value = "800x600", value_parser = Size::parse)]
    pub(crate) size: Size,
    /// Pixels to the inch in a PNG or GIF; lines keep their width on paper [default: 96]
    #[arg(long, value_name = "N", value_parser = positive)]
    pub(crate) dpi: Option<f64>,
    /// Cut away the camera's side of a plane: x, y or z through the centre, z=1.5, or A,B,C=D
    #[arg(long, value_name = "PLANE", value_parser = SectionPlane::parse, allow_hyphen_values = true)]
    pub(crate) section: Option<SectionPlane>,
    /// Hatch the cut faces, as --lines-only always does
    #[arg(long, requires = "section")]
    pub(crate) hatch: bool,
    /// A CSS colour, such as black or '#336699', or none
    #[arg(long, value_name = "COLOUR", default_value = "white", value_parser = color)]
    pub(crate) background: Color,
    /// Show colours as they are, without light
    #[arg(long)]
    pub(crate) unlit: bool,
    /// Give each face one colour, which keeps SVG and PDF small
    #[arg(long, conflicts_with = "smooth")]
    pub(crate) flat: bool,
    /// Compute smooth normals for meshes that have none
    #[arg(long)]
    pub(crate) smooth: bool,
    /// Draw the backs of faces that a glTF material leaves out
    #[arg(long)]
    pub(crate) double_sided: bool,
    /// Draw the backs of faces, in this colour
    #[arg(long, value_name = "COLOUR", value_parser = color)]
    pub(crate) back_color: Option<Color>,
    /// The width of lines and outlines, in pixels or such as 0.35mm or 1pt
    #[arg(long, value_name = "LENGTH", value_parser = width)]
    pub(crate) line_width: Option<f64>,
    /// The diameter of point markers
    #[arg(long, value_name = "LENGTH", value_parser = width)]
    pub(crate) point_size: Option<f64>,
    /// Show lines and markers that are within this depth behind a surface
    #[arg(long, value_name = "LENGTH", default_value_t = 0.0, value_parser = depth)]
    pub(crate) lift: f64,
    /// Sample each pixel at its centre only
    #[arg(long)]
    pub(crate) no_antialias: bool,
    /// Show how the picture was put together
    #[arg(long, value_name = "VIEW")]
    pub(crate) debug: Option<Debug>,
}

impl LookArguments {
    /// The picture's pixels for each pixel of a length.
    pub(crate) fn magnification(&self) -> f64 {
        self.dpi.map_or(1.0, |dpi| dpi / PIXELS_PER_INCH)
    }
}

#[derive(Args)]
pub(crate) struct FigureArguments {
    /// Stroke every edge, or only silhouettes, borders and creases
    #[arg(long, value_name = "WHICH")]
    pub(crate) outline: Option<OutlineKind>,
    /// The colour of outlines [default: black]
    #[arg(long, value_name = "COLOUR", value_parser = color)]
    pub(crate) outline_color: Option<Color>,
    /// The least bend that makes an edge a crease [default: 30]
    #[arg(long, value_name = "DEG", value_parser = bend)]
    pub(crate) crease: Option<f64>,
    /// What becomes of lines behind opaque faces [default: remove]
    #[arg(long, value_name = "HOW")]
    pub(crate) hidden_lines: Option<Hidden>,
    /// Draw outlines and no faces, as for a technical drawing or a pen plotter
    #[arg(long)]
    pub(crate) lines_only: bool,
    /// Group an SVG by part, as named layers
    #[arg(long)]
    pub(crate) layers: bool,
}

#[derive(Args)]
pub(crate) struct MotionArguments {
    /// The time of the first frame, in seconds
    #[arg(long, value_name = "T", default_value_t = 0.0, value_parser = finite, allow_hyphen_values = true)]
    pub(crate) time: f64,
    /// How many frames; frame k shows the time T + k/F
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u64).range(1..))]
    pub(crate) frames: u64,
    /// Frames per second
    #[arg(long, value_name = "F", default_value_t = 30.0, value_parser = positive)]
    pub(crate) fps: f64,
    /// Turn the camera around the target by this much in each of the --frames
    #[arg(long, value_name = "DEG", default_value_t = 0.0, value_parser = finite, allow_hyphen_values = true)]
    pub(crate) orbit: f64,
    /// Start each animation over at its last key, instead of stopping there
    #[arg(long = "loop")]
    pub(crate) looping: bool,
    /// Play only this animation, by name or by number from 0
    #[arg(long, value_name = "NAME")]
    pub(crate) animation: Option<String>,
}

#[derive(Args)]
pub(crate) struct OrderArguments {
    /// Place moving objects exactly, or more quickly as points
    #[arg(long, value_name = "HOW", default_value = "exact")]
    pub(crate) containers: Containers,
    /// How hard to try for few cuts; every preset is exact
    #[arg(long, value_name = "NAME", default_value = "default")]
    pub(crate) preset: Preset,
    /// How coordinates were rounded: a step such as 0.01, f32 or exact [default: as shown]
    #[arg(long, value_name = "STEP", value_parser = precision)]
    pub(crate) precision: Option<Precision>,
    /// How many threads to use; the output is the same [default: one per core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub(crate) threads: Option<u16>,
    /// Cast rays through each frame, and fail if one is out of order
    #[arg(long)]
    pub(crate) check: bool,
    /// End standard output with a line of JSON: counts and times
    #[arg(long)]
    pub(crate) stats: bool,
}

#[derive(Args)]
pub(crate) struct LimitArguments {
    /// Bytes in a model and the files it refers to
    #[arg(long, value_name = "N", default_value_t = Limits::default().file_bytes)]
    max_bytes: usize,
    /// Files that a model refers to
    #[arg(long, value_name = "N", default_value_t = Limits::default().references)]
    max_references: usize,
    /// Triangles, segments and points in the scene, each instance counted
    #[arg(long, value_name = "N", default_value_t = Limits::default().primitives)]
    pub(crate) max_primitives: usize,
    /// Nodes and instances in a model
    #[arg(long, value_name = "N", default_value_t = Limits::default().nodes)]
    max_nodes: usize,
    /// Nodes in a chain of parents
    #[arg(long, value_name = "N", default_value_t = Limits::default().depth)]
    max_depth: usize,
    /// Texels in a model's textures
    #[arg(long, value_name = "N", default_value_t = Limits::default().texels)]
    max_texels: usize,
    /// Fragments that cuts may make [default: five million, or 8 for each primitive]
    #[arg(long, value_name = "N")]
    pub(crate) max_fragments: Option<usize>,
    /// Pixels in a picture
    #[arg(long, value_name = "N", default_value_t = RasterOptions::default().max_pixels)]
    pub(crate) max_pixels: u64,
    /// Frames in a run
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    pub(crate) max_frames: u32,
}

impl LimitArguments {
    pub(crate) fn for_import(&self) -> Limits {
        Limits::default()
            .file_bytes(self.max_bytes)
            .references(self.max_references)
            .primitives(self.max_primitives)
            .nodes(self.max_nodes)
            .depth(self.max_depth)
            .texels(self.max_texels)
    }

    /// The option that raises a limit.
    pub(crate) fn option_for(limit: Limit) -> &'static str {
        match limit {
            Limit::FileBytes => "--max-bytes",
            Limit::References => "--max-references",
            Limit::Nodes => "--max-nodes",
            Limit::Depth => "--max-depth",
            Limit::Texels => "--max-texels",
            _ => "--max-primitives",
        }
    }
}

// A doc comment on any of these values would make `--help` give every option several lines.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Containers {
    Exact,
    Point,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Preset {
    Default,
    Best,
    Shuffled,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Debug {
    Fragments,
    Order,
    Cuts,
    Containers,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum OutlineKind {
    Edges,
    Features,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Hidden {
    Remove,
    Dash,
}

impl From<Containers> for Placement {
    fn from(containers: Containers) -> Self {
        match containers {
            Containers::Exact => Self::Exact,
            Containers::Point => Self::Point,
        }
    }
}

impl From<Debug> for DebugView {
    fn from(debug: Debug) -> Self {
        match debug {
            Debug::Fragments => Self::Fragments,
            Debug::Order => Self::Order,
            Debug::Cuts => Self::Cuts,
            Debug::Containers => Self::Containers,
        }
    }
}

type Parsed<T> = Result<T, &'static str>;

fn demo() -> impl TypedValueParser<Value = Demo> {
    let names = PossibleValuesParser::new(Demo::ALL.iter().map(|demo| demo.name()));
    names.try_map(|name| Demo::named(&name).ok_or("there is no such demo"))
}

fn number(text: &str, allowed: impl Fn(f64) -> bool, expected: &'static str) -> Parsed<f64> {
    measures::number(text)
        .filter(|&value| allowed(value))
        .ok_or(expected)
}

fn finite(text: &str) -> Parsed<f64> {
    number(text, |_| true, "expected a finite number, such as -1.5")
}

fn bend(text: &str) -> Parsed<f64> {
    number(
        text,
        |value| (0.0..=180.0).contains(&value),
        "expected an angle from 0 to 180",
    )
}

fn positive(text: &str) -> Parsed<f64> {
    number(text, |value| value > 0.0, "expected a number above 0")
}

fn not_negative(text: &str) -> Parsed<f64> {
    number(text, |value| value >= 0.0, "expected a number, 0 or more")
}

fn width(text: &str) -> Parsed<f64> {
    let width = length(text).filter(|&it| it > 0.0);
    width.ok_or("expected a length above 0, in pixels or such as 0.35mm or 1pt")
}

fn depth(text: &str) -> Parsed<f64> {
    let depth = length(text).filter(|&it| it >= 0.0);
    depth.ok_or("expected a length of 0 or more, in pixels or such as 0.5mm")
}

fn axis(text: &str) -> Parsed<DVec3> {
    let (name, sign) = match text.strip_prefix('-') {
        Some(name) => (name, -1.0),
        None => (text.trim_start_matches('+'), 1.0),
    };
    let named = named_axis(name).map(|axis| axis * sign + 0.0);
    (named.or(vector(text).ok()))
        .ok_or("expected an axis, such as z or -y, or three numbers, such as 0,0.6,0.8")
}

fn share(text: &str) -> Parsed<f64> {
    number(
        text,
        |value| (0.0..=1.0).contains(&value),
        "expected a number from 0 to 1, such as 0.4",
    )
}

fn field_of_view(text: &str) -> Parsed<f64> {
    number(
        text,
        |value| value > 0.0 && value < 180.0,
        "expected an angle between 0 and 180",
    )
}

fn precision(text: &str) -> Parsed<Precision> {
    match text {
        "exact" | "f64" => Ok(Precision::Double),
        "f32" => Ok(Precision::Single),
        step => not_negative(step)
            .map(Precision::step)
            .map_err(|_| "expected a step in the file's own units, such as 0.01, or f32, or exact"),
    }
}

fn vector(text: &str) -> Parsed<DVec3> {
    match text
        .split(',')
        .map(finite)
        .collect::<Parsed<Vec<f64>>>()
        .as_deref()
    {
        Ok(&[x, y, z]) => Ok(DVec3::new(x, y, z)),
        _ => Err("expected three finite numbers with commas between them, such as -3,2,5.5"),
    }
}

fn color(text: &str) -> Parsed<Color> {
    if text.eq_ignore_ascii_case("none") {
        return Ok(Color::TRANSPARENT);
    }
    let parsed = csscolorparser::parse(text).map(|color| color.clamp().to_array().into());
    parsed.map_err(
        |_| "expected a CSS colour, such as black, '#336699' or 'rgb(51,102,153)', or none",
    )
}
