//! Exact back-to-front order of polygons, lines and points with a BSP tree.
