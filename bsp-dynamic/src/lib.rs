//! Exact back-to-front order for scenes with moving objects.
