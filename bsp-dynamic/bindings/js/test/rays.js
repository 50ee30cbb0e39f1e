// Judges an order by casting rays with three.js, which shares nothing with the library.

import { Ray, Vector3 } from "three";

/** Each three indices as three points. `place` moves a vertex into the world. */
export function triangles(positions, indices, place = (point) => point) {
  const corner = (vertex) => place(new Vector3().fromArray(positions, 3 * vertex), vertex);
  return Array.from({ length: indices.length / 3 }, (_, i) => [0, 1, 2].map((k) => corner(indices[3 * i + k])));
}

export function area(all) {
  return all.reduce((sum, [a, b, c]) => sum + b.clone().sub(a).cross(c.clone().sub(a)).length() / 2, 0);
}

/** Aims rays at some of the triangles, and counts those along which a later triangle is farther. */
export function wrongRays(all, view) {
  const hit = new Vector3();
  let [overlapping, wrong] = [0, 0];
  for (let i = 0; i < all.length; i += Math.ceil(all.length / 100)) {
    const [a, b, c] = all[i];
    const target = a.clone().multiplyScalar(0.31).addScaledVector(b, 0.42).addScaledVector(c, 0.27);
    const origin = view.direction
      ? target.clone().addScaledVector(new Vector3(...view.direction), -50)
      : new Vector3(...view);
    const ray = new Ray(origin, target.sub(origin).normalize());
    const depths = all.flatMap((corners) =>
      ray.intersectTriangle(...corners, false, hit) ? [hit.distanceTo(origin)] : [],
    );
    overlapping += depths.length > 1;
    wrong += depths.some((depth, k) => depth > depths[k - 1] + 1e-4);
  }
  if (overlapping < 20) throw new Error("too few rays met two triangles to judge the order");
  return wrong;
}

/** Brings a copy of a buffer up to date from changed ranges alone, as a GPU's would be. */
export function patch(copy, values, ranges, itemSize = 1) {
  copy.length = values.length;
  for (const { start, count } of ranges) {
    for (let i = start * itemSize; i < (start + count) * itemSize; i++) copy[i] = values[i];
  }
  return copy;
}
