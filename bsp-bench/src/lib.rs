//! Benchmark scenes, peers and profiling.
