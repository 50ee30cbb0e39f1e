// The visitor's own glTF file.

import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { find, pathOf, type Files } from "./files.js";

const SIZE = 6;
const OPACITY = 0.55;

/** A model, scaled to fit the pond, and the player of its first animation. */
export interface Model {
  readonly name: string;
  readonly object: THREE.Object3D;
  readonly mixer: THREE.AnimationMixer;
  /** The textures that are missing or damaged. */
  readonly lacks: readonly string[];
}

/** Loads the glTF among some files. Whatever it refers to must be among them too. */
export async function loadModel(files: Files): Promise<Model> {
  const [path, main] = [...files].find(([name]) => /\.(glb|gltf)$/i.test(name)) ?? [];
  if (path === undefined || !main) throw new Error("there is no .glb or .gltf file among these");
  const [names, lacks] = [new Map<string, string>(), new Set<string>()];
  const manager = new THREE.LoadingManager().setURLModifier((address) => {
    if (/^(data|blob):/.test(address)) return address;
    const wanted = pathOf(address, path);
    const file = find(files, wanted);
    if (!file) lacks.add(wanted);
    const url = URL.createObjectURL(file ?? new Blob());
    names.set(url, wanted);
    return url;
  });
  const damaged = new Set<string>();
  manager.onError = (url) => damaged.add(names.get(url) ?? "an embedded image");
  const draco = new DRACOLoader();
  try {
    const loader = new GLTFLoader(manager).setDRACOLoader(draco).setMeshoptDecoder(MeshoptDecoder);
    const { scene, animations } = await loader.parseAsync(await main.arrayBuffer(), "").catch((cause: unknown) => {
      if (lacks.size > 0) throw new Error(`${main.name} needs ${[...lacks].join(", ")}: drop them together`);
      throw new Error(`${main.name} is damaged or cut short, or is a kind of glTF that this page cannot read`, {
        cause,
      });
    });
    const mixer = new THREE.AnimationMixer(scene);
    if (animations.length > 0) mixer.clipAction(animations[0]).play();
    return { name: main.name, object: fitted(scene), mixer, lacks: [...new Set([...lacks, ...damaged])] };
  } finally {
    draco.dispose();
    for (const url of names.keys()) URL.revokeObjectURL(url);
  }
}

function fitted(model: THREE.Object3D | undefined): THREE.Object3D {
  const { center, radius } = new THREE.Box3()
    .setFromObject(model ?? new THREE.Group())
    .getBoundingSphere(new THREE.Sphere());
  if (!model || !(radius > 0)) throw new Error("the model is empty");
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
    // A cut-out's threshold applies after the opacity, so it must fall with that.
    const alphaTest = (own.alphaTest * OPACITY) / (own.opacity || 1);
    const glass = { transparent: true, opacity: OPACITY, alphaTest, depthWrite: false, side: THREE.DoubleSide };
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
