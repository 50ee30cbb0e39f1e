/// Why a tree was not built. None of these is a fault of the library.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is not valid.
    #[error(transparent)]
    Input(#[from] bsp_geom::Error),
    /// Exact order needs more cuts than [`BuildOptions`](crate::BuildOptions) allows.
    #[error(
        "ordering these {elements} primitives needs more than the fragment limit of {limit}: \
         too many of them cross each other"
    )]
    FragmentLimit {
        /// The number of convex parts given.
        elements: usize,
        /// The limit in force.
        limit: usize,
    },
    /// The progress callback asked to stop.
    #[error("the build was cancelled")]
    Cancelled,
    /// An attribute is not one value per input vertex.
    #[error("the attribute has {values} values, but the mesh has {vertices} vertices")]
    AttributeLength {
        /// The number of values given.
        values: usize,
        /// The number of input positions.
        vertices: usize,
    },
}
