//! A scene: what it holds, how it is edited, and how it becomes a frame.

mod deform;
mod objects;
mod origin;
mod particles;
mod query;
mod state;
mod update;

pub use query::Hit;
pub use state::Scene;
