// Each function makes a new copy of a scene, with `step(frame)` to move it and `sort()` to sort it.

import { sortMesh, sortScene } from "bsp3d/three";
import * as THREE from "three";

export const glass = (color, opacity = 0.6, more = {}, Type = THREE.MeshPhongMaterial) =>
  new Type({ color, opacity, transparent: true, depthWrite: false, side: THREE.DoubleSide, ...more });
export const mesh = (geometry, material, name = "") => Object.assign(new THREE.Mesh(geometry, material), { name });
const knot = () => new THREE.TorusKnotGeometry(1.3, 0.5, 40, 7);
const box = () => new THREE.BoxGeometry(2.2, 2.2, 2.2);
const ring = () => new THREE.TorusGeometry(1.4, 0.5, 7, 14);

function water() {
  const geometry = new THREE.PlaneGeometry(9, 9, 10, 10).rotateX(-Math.PI / 2);
  ripple(geometry, 0);
  return geometry;
}

function ripple(geometry, phase) {
  const { position } = geometry.attributes;
  for (let i = 0; i < position.count; i++)
    position.setY(i, 0.25 * Math.sin(1.3 * position.getX(i) + phase) * Math.cos(position.getZ(i)));
  position.needsUpdate = true;
  geometry.computeVertexNormals();
}

export function gradient() {
  const texels = new Uint8Array([255, 40, 0, 255, 0, 255, 60, 120, 40, 0, 255, 200, 255, 255, 0, 255]);
  return Object.assign(new THREE.DataTexture(texels, 2, 2), { magFilter: THREE.LinearFilter, needsUpdate: true });
}

/** Colours by position, stored in bytes as glTF often has them. */
function painted(geometry, itemSize) {
  const { position } = geometry.attributes;
  const bytes = new Uint8Array(position.count * itemSize).map((_, i) =>
    i % itemSize === 3 ? 200 : 128 + 127 * Math.sin(position.getComponent(Math.floor(i / itemSize), i % itemSize)),
  );
  return geometry.setAttribute("color", new THREE.BufferAttribute(bytes, itemSize, true));
}

export const ownShader = () =>
  new THREE.ShaderMaterial({
    transparent: true,
    depthWrite: false,
    side: THREE.DoubleSide,
    vertexShader:
      "varying vec3 at; void main() { at = position; gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0); }",
    fragmentShader:
      "varying vec3 at; void main() { gl_FragColor = vec4(0.5 + 0.5 * sin(at), gl_FrontFacing ? 0.7 : 0.4); }",
  });

/** Lights, a circling camera, and `movers` that tumble through each other. */
function world(movers, still = [], camera = new THREE.PerspectiveCamera(45, 4 / 3, 2, 30)) {
  const root = new THREE.Group().add(...movers, ...still);
  const sun = new THREE.DirectionalLight(0xffffff, 1.6);
  sun.position.set(2, 5, 3);
  const scene = new THREE.Scene().add(new THREE.AmbientLight(0xffffff, 1.2), sun, root);
  const step = (frame) => {
    movers.forEach((mover, i) => {
      const angle = 0.35 * frame + 2.1 * i;
      mover.position.set(1.2 * Math.cos(angle), 0.6 * Math.sin(1.7 * angle), 1.2 * Math.sin(angle));
      mover.rotation.set(0.3 * frame + i, 0.5 * i + 0.1, 0.2 * frame);
    });
    camera.position
      .set(7 * Math.sin(0.6 * frame + 0.2), 4 * Math.cos(0.45 * frame) + 0.7, 7 * Math.cos(0.6 * frame + 0.2))
      .add(root.position);
    camera.lookAt(root.position);
  };
  step(0);
  return { scene, root, sun, camera, step, sort: () => sortScene(root) };
}

/** Adds to what happens in each frame. */
function also(made, change) {
  const step = (frame) => {
    change(frame);
    made.step(frame);
  };
  return { ...made, step };
}

const orthographicCamera = () => new THREE.OrthographicCamera(-4, 4, 3, -3, 0.1, 30);

export function pond(camera) {
  const movers = [mesh(knot(), glass(0xff3010)), mesh(box(), glass(0xffe000, 0.5)), mesh(ring(), glass(0x10e060, 0.7))];
  movers[2].scale.set(-1, 1.2, 0.8);
  const post = mesh(new THREE.CylinderGeometry(0.3, 0.3, 7), new THREE.MeshPhongMaterial());
  return world(movers, [mesh(water(), glass(0x1060ff)), post], camera);
}

export const orthographic = () => pond(orthographicCamera());

export function mirroredAndSheared() {
  const sides = [THREE.FrontSide, THREE.FrontSide, THREE.BackSide, THREE.DoubleSide];
  const geometry = knot();
  const movers = sides.map((side, i) =>
    mesh(geometry, glass([0xff2000, 0x00ff40, 0x2040ff, 0xffff00][i], 0.6, { side })),
  );
  const made = world(movers, [], orthographicCamera());
  const stretched = new THREE.Group().add(movers[0], movers[3]);
  stretched.scale.set(1.3, 0.7, 1);
  made.root.add(stretched);
  return also(made, (frame) => {
    movers.forEach((mover, i) => (mover.scale.x = (frame + i) % 2 ? -1 : 1));
    made.root.scale.set(1, frame < 2 ? 1.1 : -1.1, 0.9);
    made.root.rotation.z = 0.3 * frame;
  });
}

export function farFromTheOrigin() {
  const made = pond();
  made.root.position.set(3e6, 0, -5e6);
  return { ...made, sort: () => sortScene(made.scene) };
}

export function manyMaterials() {
  const opaque = new THREE.MeshPhongMaterial({ color: 0x8080ff });
  const faces = [
    glass(0xff0000),
    glass(0x00ff00, 0.4),
    opaque,
    glass(0xffffff, 0.9, { map: gradient() }),
    ownShader(),
    glass(0x0000ff),
  ];
  const movers = [
    mesh(box(), faces),
    mesh(painted(knot(), 4), glass(0xffffff, 0.8, { vertexColors: true }, THREE.MeshStandardMaterial)),
    mesh(painted(ring().toNonIndexed(), 3), glass(0xffffff, 0.6, { vertexColors: true }, THREE.MeshBasicMaterial)),
    mesh(new THREE.IcosahedronGeometry(1.5).deleteAttribute("normal"), glass(0xff00ff)),
    mesh(new THREE.ConeGeometry(1, 4, 8), ownShader()),
  ];
  movers[4].scale.y = -1;
  return world(movers, [mesh(water(), glass(0xffffff, 0.7, { map: gradient() }, THREE.MeshLambertMaterial))]);
}

export function instanced() {
  const cubes = new THREE.InstancedMesh(new THREE.BoxGeometry(), glass(0xffffff), 80);
  const made = world([cubes], [mesh(water(), glass(0x1060ff))]);
  return also(made, (frame) => {
    cubes.count = 80 - 9 * frame;
    for (let i = 0; i < cubes.count; i++) {
      const turn = new THREE.Matrix4().makeRotationFromEuler(new THREE.Euler(i + frame, 2 * i, 0));
      cubes.setMatrixAt(i, turn.setPosition(2.5 * Math.sin(1.1 * i), 2 * Math.sin(2.3 * i), 2.5 * Math.cos(3.7 * i)));
      cubes.setColorAt(i, new THREE.Color().setHSL(i / 7, 1, 0.5));
    }
    cubes.instanceMatrix.needsUpdate = cubes.instanceColor.needsUpdate = true;
  });
}

/** Each frame has another ordinary edit. */
export function edited() {
  const made = pond();
  const [knotted, cube, torus, surface, post] = made.root.children;
  const holder = new THREE.Group();
  const edits = [
    () => {},
    () => (knotted.visible = false),
    () => made.root.add(holder.add(mesh(knot(), glass(0xff00ff)))),
    () => Object.assign(cube.material, { opacity: 0.8, color: new THREE.Color(0x00ffff) }),
    () => cube.material.emissive.set(0x602000),
    () => ripple(surface.geometry, 2),
    () => ((holder.visible = false), (knotted.visible = true)),
    () => (torus.geometry = new THREE.ConeGeometry(1.5, 4, 9)),
    () => Object.assign(post.material, { transparent: true, opacity: 0.5, needsUpdate: true }),
    () => Object.assign(torus.material, { transparent: false, opacity: 1, depthWrite: true, needsUpdate: true }),
    () => ((knotted.material = glass(0xffffff, 0.7, { map: gradient() })), cube.layers.set(1)),
    () => (made.camera.layers.enable(1), knotted.geometry.setDrawRange(300, 900)),
    () => (knotted.geometry.attributes.uv.array.reverse(), (knotted.geometry.attributes.uv.needsUpdate = true)),
    () => (cube.removeFromParent(), (holder.visible = true)),
    () => (made.root.add(cube), knotted.scale.setScalar(0), (holder.children[0].material.visible = false)),
  ];
  return also(made, (frame) => edits[frame]());
}

/** As a mirror does, an opaque mesh renders the scene for another camera in the middle of a frame. */
export function nestedRender() {
  const made = pond();
  const other = new THREE.PerspectiveCamera();
  const target = new THREE.WebGLRenderTarget(8, 8);
  const mirror = mesh(new THREE.PlaneGeometry(0.1, 0.1), new THREE.MeshBasicMaterial());
  mirror.onBeforeRender = (renderer, scene, camera) => {
    if (camera === other || renderer.getRenderTarget()) return;
    other.position.copy(camera.position).negate();
    other.lookAt(0, 0, 0);
    renderer.setRenderTarget(target);
    renderer.render(scene, other);
    renderer.setRenderTarget(null);
  };
  made.scene.add(mirror);
  return made;
}

function alone(only, camera) {
  only.scale.multiplyScalar(1.4);
  return { ...world([only], [], camera), sort: () => sortMesh(only) };
}

export function oneMesh() {
  const only = mesh(painted(knot(), 4), glass(0xffffff, 0.8, { vertexColors: true, map: gradient() }));
  return alone(only);
}

export function oneMeshWithGroups() {
  const geometry = knot();
  for (let group = 0; group < 8; group++) geometry.addGroup(210 * group, 210, group % 4);
  const only = mesh(geometry, [
    glass(0xff0000),
    ownShader(),
    glass(0x00ff00),
    new THREE.MeshPhongMaterial({ side: THREE.DoubleSide }),
  ]);
  only.scale.set(-1, 0.8, 1.1);
  return alone(only, orthographicCamera());
}

export function oneMeshEdited() {
  const only = mesh(painted(knot(), 3), glass(0xffffff, 0.7, { vertexColors: true }));
  const edits = [
    () => {},
    () => only.geometry.rotateX(1),
    () => (only.geometry.attributes.color.array.reverse(), (only.geometry.attributes.color.needsUpdate = true)),
    () => (only.geometry = painted(new THREE.TorusKnotGeometry(1.3, 0.5, 40, 6, 3, 4), 4)),
  ];
  return also(alone(only), (frame) => edits[frame]());
}

/** A ring that bulges and twists by two morph targets, with normals and colours to match. */
function morphing(isRelative) {
  const geometry = painted(ring(), 3);
  const targets = [ring().scale(0.6, 1.5, 2), ring().rotateY(1.4)].map((target) => painted(target, 3));
  for (const name of ["position", "normal", "color"]) {
    const rest = geometry.attributes[name];
    geometry.morphAttributes[name] = targets.map(({ attributes }) => {
      const values = new Float32Array(3 * rest.count).map((_, i) => {
        const at = [Math.floor(i / 3), i % 3];
        return attributes[name].getComponent(...at) - (isRelative ? rest.getComponent(...at) : 0);
      });
      return new THREE.BufferAttribute(values, 3);
    });
  }
  geometry.morphTargetsRelative = isRelative;
  return geometry;
}

/** A mesh whose left and right follow two bones, with weights in bytes as glTF often has them. */
export function skinned(geometry, material) {
  const { position } = geometry.attributes;
  const [indices, weights] = [0, 1].map(() => new Uint8Array(4 * position.count));
  for (let i = 0; i < position.count; i++) {
    const right = Math.round(255 * THREE.MathUtils.smoothstep(position.getX(i), -1, 1));
    indices.set([0, 1], 4 * i);
    weights.set([255 - right, right], 4 * i);
  }
  geometry.setAttribute("skinIndex", new THREE.BufferAttribute(indices, 4));
  geometry.setAttribute("skinWeight", new THREE.BufferAttribute(weights, 4, true));
  const [made, left, right] = [new THREE.SkinnedMesh(geometry, material), new THREE.Bone(), new THREE.Bone()];
  right.position.x = 0.5;
  made.position.y = 0.4;
  made.add(left.add(right)).updateMatrixWorld();
  made.bind(new THREE.Skeleton([left, right]));
  return made;
}

/** Each pose is kept for two frames. */
function strike(posed, frame) {
  posed.forEach((each, i) => {
    const time = (frame >> 1) + i + 1;
    each.morphTargetInfluences?.splice(0, 2, 0.5 + 0.5 * Math.sin(time), 0.2 * (time % 3));
    each.skeleton?.bones[1].rotation.set(0.5 * time, 0.3, 0.6 * Math.sin(time));
  });
}

export function posed() {
  const shared = morphing(false);
  const movers = [
    skinned(knot(), glass(0xff3010)),
    mesh(shared, glass(0xffffff, 0.6, { vertexColors: true })),
    mesh(shared, glass(0x10e060)),
    skinned(morphing(true), glass(0xffe000, 0.5, { side: THREE.FrontSide })),
  ];
  movers[3].scale.x = -1;
  return also(world(movers, [mesh(water(), glass(0x1060ff))]), (frame) => strike(movers, frame));
}

export function oneMeshPosed() {
  const geometry = morphing(true);
  for (let group = 0; group < 6; group++) geometry.addGroup(99 * group, 99, group % 3);
  const opaque = new THREE.MeshPhongMaterial({ side: THREE.DoubleSide });
  const only = skinned(geometry, [glass(0xffffff, 0.7, { vertexColors: true }), glass(0xff0000), opaque]);
  return also(alone(only), (frame) => strike([only], frame));
}

/** Water that moves in each frame and then rests, and a geometry that many meshes share. */
export function waves() {
  const made = pond();
  const surface = made.root.children[3];
  const flag = new THREE.PlaneGeometry(3, 2, 4, 3).rotateX(-Math.PI / 2);
  for (let i = 0; i < 4; i++)
    made.root.add(
      mesh(flag, glass(0xff00ff))
        .rotateZ(0.8 * i + 0.4)
        .translateZ(i - 1.5),
    );
  return also(made, (frame) => frame < 4 && [surface.geometry, flag].forEach((each) => ripple(each, frame)));
}

export function unposable() {
  const morphs = mesh(morphing(true), ownShader(), "morphing");
  const bent = Object.assign(skinned(ring(), glass(0x00ff00)), { name: "skinned" });
  bent.material.onBeforeCompile = () => {};
  return also(world([morphs, bent]), (frame) => strike([morphs, bent], frame));
}

export function invalid() {
  const broken = mesh(box(), glass(0xff0000), "broken");
  const made = world([broken]);
  return also(
    made,
    (frame) => ((broken.matrixWorldAutoUpdate = false), (broken.matrixWorld.identity().elements[3] = 0.1 * frame)),
  );
}

export function shadowed() {
  const caster = mesh(box(), glass(0xff0000, 0.6, { side: THREE.FrontSide }));
  const floor = mesh(new THREE.PlaneGeometry(12, 12).rotateX(-Math.PI / 2).translate(0, -2.6, 0), glass(0xffffff, 0.9));
  floor.renderOrder = -1;
  const made = world([caster], [floor]);
  made.sun.castShadow = caster.castShadow = floor.receiveShadow = true;
  return made;
}

export function decals() {
  const cards = [0xff0000, 0x00ff00, 0x0000ff].map((color, i) =>
    Object.assign(mesh(new THREE.PlaneGeometry(2 + i, 4 - i), glass(color)), { renderOrder: [2, 0, 1][i] }),
  );
  return world([new THREE.Group().add(...cards)]);
}

export function overridden() {
  const made = pond();
  made.scene.overrideMaterial = new THREE.MeshNormalMaterial();
  return made;
}
