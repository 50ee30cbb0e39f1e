// Glass objects that move through water and through each other.

import * as THREE from "three";

function glass(color: THREE.ColorRepresentation, opacity: number): THREE.Material {
  // Without depth writes is three.js's best: with them, whatever it draws too late vanishes.
  return new THREE.MeshStandardMaterial({
    color,
    opacity,
    transparent: true,
    depthWrite: false,
    side: THREE.DoubleSide,
    roughness: 0.2,
  });
}

/** The surface of the pond. Move it with {@link ripple}. */
export function water(): THREE.Mesh {
  return new THREE.Mesh(new THREE.PlaneGeometry(8, 8, 32, 32).rotateX(-Math.PI / 2), glass(0x0a6cc4, 0.6));
}

/** Sends two trains of waves across the water. Marking the positions is all that the order needs. */
export function ripple({ geometry }: THREE.Mesh, seconds: number): void {
  const { position } = geometry.attributes;
  for (let i = 0; i < position.count; i++) {
    const [x, z] = [position.getX(i), position.getZ(i)];
    position.setY(i, 0.12 * Math.sin(1.6 * x + 0.5 * z - 1.5 * seconds) + 0.07 * Math.sin(2.3 * z - x + 2 * seconds));
  }
  position.needsUpdate = true;
  geometry.computeVertexNormals();
}

/** The pond's bed, and an opaque post that hides what is behind it. */
export function stonework(): THREE.Object3D {
  const stone = new THREE.MeshStandardMaterial({ color: 0xb9b2a4 });
  const bed = new THREE.Mesh(new THREE.BoxGeometry(8, 0.2, 8).translate(0, -2, 0), stone);
  const post = new THREE.Mesh(new THREE.CylinderGeometry(0.18, 0.18, 3.4).translate(2.1, -0.2, 1.4), stone);
  return new THREE.Group().add(bed, post);
}

/** The glass objects. Move them with {@link swim}. */
export function swimmers(): THREE.Object3D {
  return new THREE.Group().add(
    new THREE.Mesh(new THREE.TorusKnotGeometry(0.85, 0.26, 96, 12), glass(0xe8340c, 0.65)),
    new THREE.Mesh(new THREE.BoxGeometry(1.3, 1.3, 1.3), glass(0xffc400, 0.65)),
    new THREE.Mesh(new THREE.TorusGeometry(0.8, 0.25, 12, 36), glass(0x12b355, 0.65)),
    new THREE.Mesh(new THREE.SphereGeometry(0.8, 24, 16), glass(0xb02ad8, 0.6)),
    new THREE.Mesh(new THREE.ConeGeometry(0.7, 1.8, 24), glass(0xff6fa5, 0.65)),
  );
}

/** Puts the first object in the middle, and has the others circle and dive through it. */
export function swim({ children }: THREE.Object3D, seconds: number): void {
  children.forEach((object, i) => {
    const angle = 0.3 * seconds + (2 * Math.PI * i) / Math.max(children.length - 1, 1);
    const radius = i === 0 ? 0 : 1.9 + 0.7 * Math.sin(0.5 * seconds + 2 * i);
    object.position.set(radius * Math.cos(angle), 0.45 * Math.sin(0.8 * seconds + 1.3 * i), radius * Math.sin(angle));
    object.rotation.set(0.2 * i * seconds + i, 0.3 * seconds, 0);
  });
}
