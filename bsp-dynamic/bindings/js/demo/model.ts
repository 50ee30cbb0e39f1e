// The visitor's own glTF file. It never leaves the browser.

import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const SIZE = 6;

/** A model, scaled to fit the pond, and the player of its first animation. */
export interface Model {
  readonly name: string;
  readonly object: THREE.Object3D;
  readonly mixer: THREE.AnimationMixer;
}

/** Loads the glTF among some files. Whatever it refers to must be among them too. */
export async function loadModel(files: readonly File[]): Promise<Model> {
  const main = files.find((file) => /\.(glb|gltf)$/i.test(file.name));
  if (!main) throw new Error("there is no .glb or .gltf file among these");
  const urls = new Map(files.map((file) => [file.name, URL.createObjectURL(file)]));
  const manager = new THREE.LoadingManager().setURLModifier((url) => {
    if (/^(data|blob):/.test(url)) return url;
    const name = decodeURIComponent(url.slice(url.lastIndexOf("/") + 1));
    const found = urls.get(name);
    if (!found) throw new Error(`${main.name} needs ${name}: drop them together`);
    return found;
  });
  const draco = new DRACOLoader();
  try {
    const loader = new GLTFLoader(manager).setDRACOLoader(draco).setMeshoptDecoder(MeshoptDecoder);
    const { scene, animations } = await loader.parseAsync(await main.arrayBuffer(), "");
    const mixer = new THREE.AnimationMixer(scene);
    if (animations.length > 0) mixer.clipAction(animations[0]).play();
    return { name: main.name, object: fitted(scene), mixer };
  } finally {
    draco.dispose();
    for (const url of urls.values()) URL.revokeObjectURL(url);
  }
}

function fitted(model: THREE.Object3D): THREE.Object3D {
  const { center, radius } = new THREE.Box3().setFromObject(model).getBoundingSphere(new THREE.Sphere());
  if (!(radius > 0)) throw new Error("the model is empty");
  const holder = new THREE.Group().add(model);
  holder.scale.setScalar(SIZE / (2 * radius));
  holder.position.copy(center).multiply(holder.scale).negate();
  return new THREE.Group().add(holder);
}

/** A glTF mesh has one material. */
type Mesh = THREE.Mesh<THREE.BufferGeometry, THREE.Material>;

function meshesOf(object: THREE.Object3D): Mesh[] {
  return object.getObjectsByProperty("isMesh", true).filter((found): found is Mesh => found instanceof THREE.Mesh);
}

const ownMaterials = new WeakMap<THREE.Mesh, THREE.Material>();

/** Makes every mesh half transparent, or gives each its own material back. */
export function glaze(object: THREE.Object3D, isGlass: boolean): void {
  for (const mesh of meshesOf(object)) {
    const own = ownMaterials.get(mesh) ?? mesh.material;
    ownMaterials.set(mesh, own);
    mesh.material.dispose();
    const glass = { transparent: true, opacity: 0.55, depthWrite: false, side: THREE.DoubleSide };
    mesh.material = isGlass ? Object.assign(own.clone(), glass, "transmission" in own && { transmission: 0 }) : own;
  }
}

/** Frees what a model has on the GPU. */
export function dispose(object: THREE.Object3D): void {
  for (const { geometry, material } of meshesOf(object)) {
    for (const value of Object.values(material)) if (value instanceof THREE.Texture) value.dispose();
    geometry.dispose();
    material.dispose();
  }
}
