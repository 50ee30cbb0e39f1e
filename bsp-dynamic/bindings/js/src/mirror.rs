//! Handing buffers to JavaScript.

use std::ops::Range;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const RECEIVER: &str = "
export interface Receiver<T> {
    receive(values: T, changed: Uint32Array, itemSize: number): void;
}";

#[wasm_bindgen]
extern "C" {
    /// A copy of a buffer in JavaScript's own memory: `Mirror` in `lib/mirror.ts`.
    #[wasm_bindgen(typescript_type = "Receiver<Uint32Array>")]
    pub type IntegerMirror;

    #[wasm_bindgen(method)]
    pub fn receive(this: &IntegerMirror, values: &[u32], changed: &[u32], item_size: usize);

    /// The same for floats.
    #[wasm_bindgen(typescript_type = "Receiver<Float32Array>")]
    pub type FloatMirror;

    #[wasm_bindgen(method)]
    pub fn receive(this: &FloatMirror, values: &[f32], changed: &[u32], item_size: usize);
}

/// Lists ranges as a mirror takes them: the start and the end of each.
pub(crate) fn list(ranges: impl IntoIterator<Item = Range<usize>>, bounds: &mut Vec<u32>) {
    bounds.clear();
    for range in ranges {
        bounds.extend([range.start as u32, range.end as u32]);
    }
}
