//! Planes, convex polygons and tolerant splitting for exact back-to-front ordering.
