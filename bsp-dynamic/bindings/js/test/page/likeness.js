const TOLERANCE = 3;

/** The share of pixels that are within `tolerance` in every colour. */
export function likeness(a, b, tolerance = TOLERANCE) {
  const isNear = (at) => Math.abs(a[at] - b[at]) <= tolerance;
  let alike = 0;
  for (let at = 0; at < a.length; at += 4) alike += isNear(at) && isNear(at + 1) && isNear(at + 2);
  return alike / (a.length / 4);
}
