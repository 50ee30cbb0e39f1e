//! How a finished tree is stored, and how it is written.

pub(crate) mod branch;
pub(crate) mod data;
pub(crate) mod layout;
pub(crate) mod links;
pub(crate) mod node;
pub(crate) mod packed_box;
pub(crate) mod parts;
pub(crate) mod writer;
