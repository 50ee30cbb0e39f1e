// Scenes as existing apps have them. Each function makes a new copy. Unless it says otherwise, it is
// sorted by `sortScene(scene)` and has one frame.

import { sortMesh, sortScene } from "bsp3d/three";
import * as THREE from "three";
import { MarchingCubes } from "three/addons/objects/MarchingCubes.js";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { glass, gradient, mesh, ownShader, skinned } from "./scenes.js";

const COLORS = [0xff2000, 0x00ff40, 0x2040ff, 0xffff00];
const unlit = (color, opacity = 0.6, more = {}) => glass(color, opacity, more, THREE.MeshBasicMaterial);
const at = (object, x, y, z) => (object.position.set(x, y, z), object);
const pane = (color, z, more) => at(mesh(new THREE.PlaneGeometry(4, 3), unlit(color, 0.6, more)), 0, 0, z);
const ball = (radius = 1) => new THREE.SphereGeometry(radius, 10, 7);
const times = (length, make) => Array.from({ length }, (_, i) => make(i));
const label = (more) => new THREE.Sprite(new THREE.SpriteMaterial({ map: gradient(), ...more }));
const scaled = (object, ...scale) => (object.scale.set(...scale), object);

/** A mesh that `sortScene` leaves to three.js. */
const skipped = (object) => Object.assign(object, { onBeforeRender() {} });

/** Two panes through each other, which three.js draws wrongly from anywhere. */
const cross = () => new THREE.Group().add(pane(COLORS[0], 0).rotateY(0.7), pane(COLORS[1], 0).rotateY(-0.7));

function app(objects, more = {}) {
  const camera = at(new THREE.PerspectiveCamera(45, 4 / 3, 2, 40), 0.4, 0.7, 8);
  camera.lookAt(0, 0, 0);
  const sun = at(new THREE.DirectionalLight(0xffffff, 1.6), 2, 5, 6);
  const scene = new THREE.Scene().add(new THREE.AmbientLight(0xffffff, 0.8), sun, ...objects);
  return { scene, camera, sun, frames: 1, step() {}, sort: () => sortScene(scene), ...more };
}

export function withUpdateMethods() {
  const blob = scaled(new MarchingCubes(10, unlit(COLORS[2], 0.6, { side: THREE.FrontSide })), 3, 3, 3);
  const later = pane(COLORS[0], -3.5);
  const made = app([blob, later], { frames: 3 });
  made.step = (frame) => {
    if (frame === 1) later.update = (seconds) => later.translateX(seconds);
    blob.reset();
    blob.addBall(0.4 + 0.1 * frame, 0.5, 0.5, 1.2, 12);
    made.scene.traverse((object) => object.update?.(0.5));
  };
  return made;
}

export function aModelAndItsClone() {
  const model = scaled(at(cross(), -1.8, 0, 0), 0.7, 0.7, 0.7);
  const made = app([model], { frames: 2 });
  const clone = model.clone();
  made.scene.add(at(clone, 1.8, 0.5, -1).rotateZ(1));
  const sort = () => [sortScene(model), sortScene(clone)];
  return { ...made, sort, step: () => clone.rotateY(0.3) };
}

export function twoSortingsInTurn() {
  const groups = [0, 1].map((first) => new THREE.Group().add(...[first, first + 2].map((i) => pane(COLORS[i], i - 2))));
  return app(groups, { sort: () => groups.map((group) => sortScene(group)) });
}

function onAMap(eye) {
  at(eye, -2, 3, -7).lookAt(0, 0, 0);
  eye.updateMatrixWorld();
  const camera = new THREE.Camera();
  camera.projectionMatrix.multiplyMatrices(eye.projectionMatrix, eye.matrixWorldInverse);
  return app([cross()], { camera });
}

export const viewInTheProjection = () => onAMap(new THREE.PerspectiveCamera(45, 4 / 3, 2, 40));
export const parallelViewInTheProjection = () => onAMap(new THREE.OrthographicCamera(-4, 4, 3, -3, 1, 30));

/** More cameras than are kept between frames. */
export function arrayCamera() {
  const cameras = times(12, (i) => {
    const camera = at(new THREE.PerspectiveCamera(35, 1, 2, 40), 7 * Math.sin(i / 2), 2, 7 * Math.cos(i / 2));
    camera.viewport = new THREE.Vector4(50 * (i % 4), 50 * Math.floor(i / 4), 50, 50);
    camera.lookAt(0, 0, 0);
    camera.updateMatrixWorld();
    return camera;
  });
  const camera = at(new THREE.ArrayCamera(cameras), 0, 0, 9);
  return app([cross(), scaled(label(), 2, 1, 1)], { camera, frames: 2 });
}

const scattered = (count) =>
  new THREE.BufferGeometry().setFromPoints(
    times(count, (i) => new THREE.Vector3(2 * Math.sin(1.1 * i), 1.5 * Math.sin(2.3 * i), 0.8 * Math.cos(3.7 * i))),
  );
const ink = { color: COLORS[3], transparent: true, opacity: 0.9, depthWrite: false };
const dots = (more) => new THREE.Points(scattered(40), new THREE.PointsMaterial({ ...ink, size: 0.7, ...more }));
const strokes = (Type, count = 60) => new Type(scattered(count), new THREE.LineBasicMaterial(ink));
const betweenPanes = (object) => app([pane(COLORS[0], 1), object, pane(COLORS[1], -1)]);

export const spriteBetweenPanes = () => betweenPanes(scaled(label(), 3, 2, 1));
export const pointsBetweenPanes = () => betweenPanes(dots());
export const linesBetweenPanes = () => betweenPanes(strokes(THREE.LineSegments));
export const skippedMeshBetweenPanes = () => betweenPanes(skipped(pane(COLORS[2], 0, { depthWrite: true })));
export const overlayBetweenPanes = () => betweenPanes(pane(COLORS[2], 0, { depthTest: false }));

export function meshOfAnotherRootBetweenPanes() {
  const root = new THREE.Group().add(pane(COLORS[0], 1), pane(COLORS[1], -1));
  return app([root, pane(COLORS[2], 0)], { sort: () => sortScene(root) });
}

/** Near and far balls side by side, which an order for them alone may take either way. */
export function wideSkippedMeshBetweenBalls() {
  const balls = times(4, (i) => at(mesh(ball(0.7), unlit(COLORS[i])), 1.8 * i - 2.7, 0, i % 2 ? 0.9 : -0.9));
  return app([...balls, skipped(scaled(pane(0xffffff, 0, { depthWrite: true }), 2, 1, 1))]);
}

export function skippedMeshInABall() {
  const inner = skipped(scaled(pane(COLORS[2], 0, { depthWrite: true }), 0.4, 0.4, 1));
  return app([mesh(ball(2.4), unlit(COLORS[0])), inner]);
}

export function linesThroughPanes() {
  const dashed = strokes(THREE.Line, 20).translateX(0.1).computeLineDistances();
  dashed.material = new THREE.LineDashedMaterial({ ...ink, color: 0xffffff, dashSize: 0.5, gapSize: 0.2 });
  return app([cross(), strokes(THREE.LineSegments), strokes(THREE.LineLoop, 5).translateY(0.2), dashed]);
}

export function pointsThroughAPane() {
  const clouds = [dots({ size: 0.3 }), dots({ size: 0.5, color: COLORS[2] }).rotateY(3)];
  const made = app([pane(COLORS[0], 0.01), ...clouds]);
  at(made.camera, 0, 0, 8).lookAt(0, 0, 0);
  return made;
}

export function labelsOnAModel() {
  const model = new THREE.Group().add(mesh(ball(2), unlit(COLORS[0])), cross());
  const labels = [label({ rotation: 0.4 }), label({ sizeAttenuation: false }), label(), label()];
  labels.forEach((each, i) => scaled(at(each, Math.sin(2 * i), 1 - 0.7 * i, 2.1 * Math.cos(i)), 2.5, 0.8, 1));
  labels[1].scale.multiplyScalar(0.15);
  labels[2].center.set(0, 1);
  const made = app([model, ...labels], { frames: 3, sort: () => sortScene(model) });
  return { ...made, step: (frame) => at(made.camera, 8 * Math.sin(frame), 1, 8 * Math.cos(frame)).lookAt(0, 0, 0) };
}

/** Puffs of one texture, one of them mirrored, before two panes. */
export function smoke() {
  const map = gradient();
  const puffs = times(12, (i) => {
    const puff = label({ map, color: COLORS[i % 4], opacity: 0.3 + 0.05 * i, rotation: i, depthWrite: false });
    return scaled(at(puff, Math.sin(3 * i), Math.cos(2 * i), 2.5 + 0.1 * i), i === 5 ? -1.5 : 1.5, 1, 1);
  });
  return app([cross(), ...puffs]);
}

function withOneLifted(lift) {
  const caption = Object.assign(scaled(label({ depthTest: false }), 3, 2, 1), { renderOrder: 1 });
  return app([pane(COLORS[0], 1), caption, lift(scaled(pane(COLORS[1], -1), 0.3, 1, 1))]);
}

export const meshWithRenderOrder = () => withOneLifted((one) => Object.assign(one, { renderOrder: 2 }));
export const groupWithRenderOrder = () =>
  withOneLifted((one) => Object.assign(new THREE.Group().add(one), { renderOrder: 2 }));

export function ownTransparentSort() {
  const overlays = times(2, (i) => pane(COLORS[i], i, { depthTest: false }));
  return app([at(pane(COLORS[2], 0), 4.5, 0, 0), ...overlays], { comparison: (a, b) => a.z - b.z, warmUp: 1 });
}

export function particlesBehindASolid() {
  const [behind, later] = [dots().translateZ(-2), Object.assign(dots().translateZ(-4), { renderOrder: 1 })];
  return app([pane(COLORS[0], 0, { opacity: 1, depthWrite: true }), behind, later]);
}

/** Points that are drawn whole, as those with a shader of their own are, before and behind a ball. */
function aroundASolid(z) {
  const cloud = scaled(at(skipped(dots({ size: 0.5 })), 0, 0, z), 1, 1, 4);
  return app([mesh(ball(1.8), unlit(COLORS[0], 1, { depthWrite: true })), cloud]);
}

export const skippedPointsAroundASolid = () => aroundASolid(0.5);
export const skippedPointsMostlyBeforeASolid = () => aroundASolid(2.5);

/** three.js compiles a material that has two passes anew for each, so it needs no `needsUpdate`. */
export function textureThatArrivesLate() {
  const only = pane(0xffffff, 0, { map: gradient() });
  return app([only], { frames: 2, step: (frame) => (only.material.alphaMap = frame ? gradient() : null) });
}

/** 3D Tiles give each vertex an integer, which no stock shader reads. */
export function unreadIntegerAttribute() {
  const model = cross();
  for (const { geometry } of model.children) geometry.setAttribute("feature", new THREE.Uint32BufferAttribute(4, 1));
  return app([model]);
}

/** A highlight that comes and goes, with another `renderOrder` each time. */
export function comingAndGoing() {
  const highlight = mesh(ball(2), glass(COLORS[0], 0.5, { dithering: true }));
  const made = app([pane(COLORS[1], -3, { transparent: false })], { frames: 6 });
  made.step = (frame) => {
    highlight.renderOrder = frame;
    if (frame === 2) highlight.removeFromParent();
    else made.scene.add(highlight);
  };
  return made;
}

export function highlightOnAnOpaqueMesh() {
  const geometry = new THREE.TorusKnotGeometry(1.5, 0.5, 24, 5);
  const pair = [mesh(geometry, new THREE.MeshBasicMaterial()), mesh(geometry, unlit(COLORS[0]))];
  return app([new THREE.Group().add(...pair).rotateX(0.4)]);
}

/** A copy that writes only depth lets only the nearest layer show. */
export function maskedByItsOwnDepth() {
  const geometry = new THREE.TorusKnotGeometry(1.5, 0.5, 24, 5);
  const mask = mesh(geometry, unlit(0, 1, { colorWrite: false, depthWrite: true }));
  return app([mask, mesh(geometry, unlit(COLORS[0]))]);
}

export function flattened() {
  const [flat, gone] = [pane(COLORS[2], 0), pane(COLORS[3], 0)];
  const made = app([pane(COLORS[0], 1), flat, scaled(gone, 0, 0, 0)], { frames: 3 });
  return { ...made, step: (frame) => (flat.scale.z = frame % 2) };
}

export function editedBeforeTheFirstFrame() {
  const only = pane(COLORS[0], 0);
  const step = () => only.geometry.attributes.position.setXY(0, -4, 3);
  return app([only], { step, sort: () => sortMesh(only) });
}

export function overriddenWithSortMesh() {
  const only = mesh(new THREE.TorusKnotGeometry(1.5, 0.5, 24, 5), unlit(COLORS[0]));
  const made = app([only, pane(COLORS[1], -1)], { sort: () => sortMesh(only) });
  made.scene.overrideMaterial = new THREE.MeshNormalMaterial();
  return made;
}

/** A shader that three.js has compiled for one side at a time. */
export function sortedAfterAPlainFrame() {
  const material = glass(COLORS[0]);
  material.onBeforeCompile = () => {};
  return app([mesh(ball(2), material)], { isDrawnFirst: true });
}

export function callbackThatSetsAColor() {
  const only = mesh(ball(2), unlit(0));
  only.onBeforeRender = () => only.material.color.set(COLORS[1]);
  only.onAfterRender = () => only.material.color.set(0);
  return app([only], { sort: () => sortMesh(only) });
}

export function transmissiveWithSortMesh() {
  const material = glass(COLORS[0], 0.9, { transmission: 0.8, side: THREE.FrontSide }, THREE.MeshPhysicalMaterial);
  const only = mesh(new THREE.BoxGeometry(2, 2, 2), material);
  const wall = at(mesh(new THREE.PlaneGeometry(4, 3), new THREE.MeshBasicMaterial({ map: gradient() })), 0, 0, -2);
  return app([only, wall], { sort: () => sortMesh(only) });
}

/** Balls in a row that overlap, each with the material that `make` gives. */
const row = (make, count = 4) =>
  times(count, (i) => at(mesh(ball(1.3), make(i)), 4 * (i / (count - 1) - 0.5), 0.3 * (i % 2), 0.1 * i));

export function foreignFields() {
  const balls = row((i) => Object.assign(unlit(COLORS[i % 4]), { __r3f: { i }, slot: i }), 12);
  return app(balls.map((each, i) => scaled(each, 0.6, 0.6, 0.6).translateY((i % 3) - 1)));
}

export function unlikePhongNumbers() {
  const envMap = Object.assign(new THREE.CubeTexture(times(6, gradient)), { needsUpdate: true });
  const [bumpMap, aoMap] = [gradient(), gradient()];
  const more = (i) => ({
    ...{ emissive: COLORS[3 - i], emissiveIntensity: 0.1 * i, specular: COLORS[i], shininess: 4 * i },
    ...{ envMap, reflectivity: 0.2 * i, bumpMap, bumpScale: 3 * i, aoMap, aoMapIntensity: 0.3 * i },
    ...{ alphaTest: 0.1 + 0.1 * i, map: aoMap },
  });
  return app(row((i) => glass(0xffffff, 0.7, more(i))));
}

export function unlikePhysicalNumbers() {
  const normalMap = gradient();
  const more = (i) => ({
    ...{ roughness: 0.3 + 0.2 * i, metalness: 0.2 * i, ior: 1.2 + 0.3 * i, specularColor: COLORS[i] },
    ...{ clearcoat: 0.2 + 0.2 * i, clearcoatRoughness: 0.6 - 0.1 * i, sheen: 1 - 0.2 * i, sheenColor: COLORS[3 - i] },
    ...{ iridescence: 0.3 + 0.2 * i, iridescenceIOR: 1.2 + 0.2 * i, normalMap, normalScale: new THREE.Vector2(i, 0.2) },
  });
  return app(row((i) => glass(0xffffff, 0.6, more(i), THREE.MeshPhysicalMaterial)));
}

export function everyKindOfMaterial() {
  const planes = [new THREE.Plane(new THREE.Vector3(0, -1, 0), 0.5)];
  const kinds = [
    [THREE.MeshLambertMaterial, { emissive: 0x400000, emissiveMap: gradient(), clippingPlanes: planes }],
    [THREE.MeshMatcapMaterial, { matcap: gradient(), side: THREE.BackSide, bumpMap: gradient(), bumpScale: 4 }],
    [THREE.MeshBasicMaterial, { alphaMap: gradient(), blending: THREE.AdditiveBlending, fog: false }],
    [THREE.MeshPhysicalMaterial, { anisotropy: 0.8, anisotropyRotation: 1, roughness: 0.4, premultipliedAlpha: true }],
    [THREE.MeshNormalMaterial, { flatShading: true }],
  ];
  const balls = kinds.map(([Type, more], i) => {
    const material = new Type({ transparent: true, opacity: 0.8, ...more });
    return at(mesh(ball(0.8), material), 1.7 * i - 3.4, 0, 0);
  });
  const made = app(balls);
  made.scene.fog = new THREE.Fog(0x4080ff, 4, 14);
  return made;
}

export function shaderThatPlacesItsMesh() {
  const tint = Object.assign(mesh(new THREE.PlaneGeometry(1, 1), ownShader()), { frustumCulled: false });
  tint.material.vertexShader =
    "varying vec3 at; void main() { at = position; gl_Position = vec4(position.xy * (1.0 + dot(position, position)), 0.0, 1.0); }";
  const caption = scaled(pane(COLORS[0], 0), 0.1, 1, 1).rotateY(1).translateZ(-0.1);
  return app([caption, tint]);
}

export function unlikeReceiveShadow() {
  const balls = row((i) => glass(COLORS[i], 0.8, { side: THREE.FrontSide }));
  const caster = at(mesh(new THREE.BoxGeometry(9, 1, 1), new THREE.MeshBasicMaterial()), 1, 2.5, 3);
  const made = app([...balls, caster], { hasShadows: true });
  made.sun.castShadow = caster.castShadow = balls[0].receiveShadow = balls[2].receiveShadow = true;
  made.sun.shadow.mapSize.set(64, 64);
  return made;
}

export function turntable() {
  const model = cross().add(mesh(ball(), unlit(COLORS[2])));
  const made = app([model, scaled(pane(COLORS[3], -3), 0.5, 0.5, 1)], { frames: 4 });
  return {
    ...made,
    step: (frame) =>
      at(model, 0.1 * frame, 0, 0)
        .rotateY(0.3)
        .scale.setScalar(1 + 0.1 * frame),
  };
}

export function fading() {
  const model = cross();
  const step = (frame) => {
    const isOpaque = frame > 0 && frame < 11;
    for (const { material } of model.children) {
      Object.assign(material, { transparent: !isOpaque, depthWrite: isOpaque, opacity: isOpaque ? 1 : 0.6 });
      material.needsUpdate = true;
    }
  };
  return app([model], { frames: 12, step });
}

/** It is opaque for long enough to be taken out of the order. */
export function partlyFading() {
  const made = fading();
  made.scene.add(pane(COLORS[2], -3));
  return made;
}

export function opaqueForOnePass() {
  const [inner, black] = [mesh(ball(1.5), unlit(COLORS[2])), new THREE.MeshBasicMaterial({ color: 0x202020 })];
  const materials = [inner.material, black];
  return app([cross(), inner], { frames: 5, step: (frame) => (inner.material = materials[frame % 2]) });
}

export function rigidSkin() {
  const bent = skinned(new THREE.TorusKnotGeometry(1.3, 0.5, 24, 5), glass(COLORS[0]));
  bent.skeleton.bones[1].rotation.z = 0.5;
  bent.frustumCulled = false;
  return app([bent], { frames: 3, step: () => bent.skeleton.bones[0].rotateY(0.5).translateX(0.2) });
}

/** Each box follows one bone. */
export function robot() {
  const boxes = [-1.8, 1.8].map((x) => new THREE.BoxGeometry(1.5, 3, 2).translate(x, 0, 0));
  const both = Object.assign(skinned(mergeGeometries(boxes), glass(COLORS[0])), { frustumCulled: false });
  const step = () => both.skeleton.bones[1].rotateX(0.5).translateX(-0.9);
  return app([both, pane(COLORS[1], 0)], { frames: 4, step });
}

export function mostlyOutOfView() {
  const [geometry, material] = [new THREE.OctahedronGeometry(0.6), unlit(COLORS[0])];
  const balls = times(1600, (i) => at(mesh(geometry, material), 1.5 * (i % 40) - 30, 1.5 * Math.floor(i / 40) - 30, 0));
  const made = app(balls, { frames: 11 });
  // It sees a great many at first, and then few.
  const step = (frame) => Object.assign(made.camera, { zoom: frame === 1 ? 0.2 : 1 }).updateProjectionMatrix();
  return { ...made, step };
}

/** By the default limit, which 3,000 balls of 528 triangles are past. */
export function tooManyBalls() {
  const [geometry, material] = [
    new THREE.SphereGeometry(0.1, 24, 12),
    unlit(COLORS[0], 0.3, { side: THREE.FrontSide }),
  ];
  const balls = new THREE.InstancedMesh(geometry, material, 3000);
  const place = (i) => [0.19 * (i % 20) - 2, 0.19 * (Math.floor(i / 20) % 15) - 1.4, -0.19 * Math.floor(i / 300)];
  for (let i = 0; i < 3000; i++) balls.setMatrixAt(i, new THREE.Matrix4().setPosition(...place(i)));
  return app([balls]);
}

export function tooManyCuts() {
  const made = app(
    row((i) => unlit(COLORS[i % 4], 0.3), 12),
    { frames: 3 },
  );
  return { ...made, sort: () => sortScene(made.scene, { fragmentLimit: 2000 }) };
}

export function tooLittleMemory() {
  const made = tooManyCuts();
  return { ...made, sort: () => sortScene(made.scene, { memoryLimit: 1e6, fragmentLimit: 1e6 }) };
}

/** Each of its frames is rendered again until it is finished, as by an app that renders on demand. */
export function withABudget() {
  const balls = row((i) => unlit(COLORS[i + 1]), 2);
  const bent = Object.assign(skinned(new THREE.TorusKnotGeometry(1.3, 0.5, 24, 5), unlit(COLORS[0])), {
    frustumCulled: false,
  });
  const made = app([...balls, bent], { frames: 2 });
  const step = () => [balls[0], bent.skeleton.bones[1]].forEach((each) => each.rotateZ(0.3).translateX(0.3));
  return { ...made, step, sort: () => sortScene(made.scene, { budget: 1 }) };
}

/** Solids through each other, and one with a translucent texture before them, whose order never has the time to be exact. */
export function solidsInARoughOrder() {
  const solid = (color, more) => unlit(color, 1, { depthWrite: true, ...more });
  const knots = times(3, (i) => mesh(new THREE.TorusKnotGeometry(1.3, 0.5, 24, 5), solid(COLORS[i])).rotateY(i));
  const made = app([...knots, at(mesh(new THREE.PlaneGeometry(2, 2), solid(0xffffff, { map: gradient() })), 0, 0, 4)]);
  const step = () => knots.forEach((knot, i) => knot.rotateX(0.05 * i));
  return { ...made, step, sort: () => sortScene(made.scene, { budget: 0 }) };
}

/** Two stacks of cards on two bones. They cross while `tangle(true)`, and need too many cuts then. */
export function hairCards() {
  const corners = times(80, (i) => {
    const [side, offset] = [i % 2 ? 1 : -1, i / 80];
    const card = i % 2 ? [0, offset, -1, 2, offset, -1, 1, offset, 1] : [offset, -1, -1, offset, 2, -1, offset, 0.5, 1];
    return card.map((value, axis) => (axis % 3 === 0 ? side * (1.1 + value) : value));
  });
  // One that bends makes it all deform.
  corners.push([-2, -2, 0, 2, -2, 0, 0, -3, 0]);
  const geometry = new THREE.BufferGeometry().setAttribute(
    "position",
    new THREE.Float32BufferAttribute(corners.flat(), 3),
  );
  const hair = Object.assign(skinned(geometry, unlit(COLORS[0], 0.1)), { frustumCulled: false });
  const made = app([hair]);
  const tangle = (isTangled) => (hair.skeleton.bones[1].position.x = (isTangled ? -3.2 : 0.5) + 0.01 * Math.random());
  return { ...made, tangle, sort: () => sortScene(made.scene, { fragmentLimit: 400 }) };
}

export function toCompile() {
  const shaded = mesh(ball(), ownShader());
  shaded.material.fragmentShader += "// Compiled nowhere else.";
  return app([mesh(ball(), glass(COLORS[0], 0.5, {}, THREE.MeshToonMaterial)), shaded, strokes(THREE.Line, 3)]);
}

export const toExport = () => app([cross()]);
