// Keeps a `Scene` equal to some of three.js's meshes.

import { Color, Matrix4, Vector3, type BufferGeometry, type InstancedMesh, type Material, type Mesh } from "three";
import { Scene, type SceneObject } from "../scene.js";
import { materialsOf } from "./geometry.js";
import { lookOf, type Look } from "./looks.js";
import { Stretch } from "./normals.js";
import { isSorted } from "./obstacles.js";
import { Shapes, type Content } from "./shapes.js";

/** One object of the scene: what one instance of a mesh draws with one material. */
export interface Part {
  readonly object: SceneObject;
  readonly mesh: Mesh;
  material: Material;
  look: Look;
  content: Content;
  /** Into the space of the root. */
  readonly matrix: Matrix4;
  /** What its normals are scaled for, if it is tinted. */
  stretch: Stretch | undefined;
  /** The middle of its geometry, in that space. */
  readonly center: Vector3;
  readonly color: Color;
  /** The last frame in which it was shown. */
  shownIn: number;
}

/**
 * Moving the root moves nothing within it, but disturbs the last bits of the matrices. A relative
 * change below this is taken for that, which spares merging the whole scene again.
 */
const ROUNDING = 1e-13;

const WHITE = new Color();
const meshMatrix = new Matrix4();
const partMatrix = new Matrix4();
const worldMatrix = new Matrix4();
const instanceColor = new Color();

function hasMoved(from: Matrix4, to: Matrix4): boolean {
  let [size, change] = [0, 0];
  for (let i = 0; i < 15; i++) {
    size += Math.abs(from.elements[i]);
    change += Math.abs(to.elements[i] - from.elements[i]);
  }
  return !(change <= ROUNDING * size);
}

/** The parts of some meshes. For each frame call `begin`, `show` each visible mesh, and call `end`. */
export class Parts {
  readonly scene = new Scene();
  /** In this frame. */
  readonly shown: Part[] = [];
  /** For each mesh, by instance and then by material. */
  readonly #parts = new Map<Mesh, (Part | undefined)[]>();
  readonly #shapes = new Map<BufferGeometry, Shapes>();
  /** The geometries that have been checked for changes in this frame, and the materials. */
  readonly #followed = new Set<BufferGeometry>();
  readonly #looks = new Map<Material, Look>();
  readonly #toRoot = new Matrix4();
  readonly #toWorld = new Matrix4();
  #frame = 0;

  begin(rootMatrixWorld: Matrix4): void {
    this.#toWorld.copy(rootMatrixWorld);
    this.#toRoot.copy(rootMatrixWorld).invert();
    this.#frame++;
    this.shown.length = 0;
    this.#followed.clear();
    this.#looks.clear();
  }

  /** @throws If the mesh is invalid. None of it is then shown. */
  show(mesh: Mesh): void {
    const before = this.shown.length;
    try {
      this.#show(mesh);
    } catch (error) {
      for (const part of this.shown.splice(before)) part.shownIn = 0;
      throw error;
    }
  }

  /** Hides what was not shown, and drops all that belongs to meshes that are not `kept`. */
  end(kept: ReadonlySet<Mesh>): void {
    const geometries = new Set<BufferGeometry>();
    for (const [mesh, parts] of this.#parts) {
      const isKept = kept.has(mesh);
      for (const part of parts) {
        if (part && !isKept) this.scene.remove(part.object);
        else if (part && part.shownIn !== this.#frame) this.scene.setVisible(part.object, false);
      }
      if (isKept) geometries.add(mesh.geometry);
      else this.#parts.delete(mesh);
    }
    for (const [geometry, shapes] of this.#shapes) {
      if (geometries.has(geometry)) continue;
      shapes.free();
      this.#shapes.delete(geometry);
    }
  }

  free(): void {
    this.end(new Set());
    this.shown.length = 0;
    this.scene.free();
  }

  #show(mesh: Mesh): void {
    const parts = this.#parts.get(mesh) ?? [];
    this.#parts.set(mesh, parts);
    const shapes = this.#shapesOf(mesh.geometry);
    const instanced = "isInstancedMesh" in mesh ? (mesh as InstancedMesh) : undefined;
    const materials = materialsOf(mesh);
    meshMatrix.multiplyMatrices(this.#toRoot, mesh.matrixWorld);

    materials.forEach((material, index) => {
      if (!isSorted(material) || !material.visible) return;
      const look = this.#looks.get(material) ?? lookOf(material);
      this.#looks.set(material, look);
      const isTinted = look.key !== undefined;
      if (instanced && !isTinted) throw new Error("it is instanced, and has a shader of its own");
      // A draw call has one rule for which side is the front, so a mirrored mesh in it is wound the other way.
      const isReversed = isTinted && meshMatrix.determinant() < 0;
      const content = shapes.content(Array.isArray(mesh.material) ? index : undefined, isReversed, look);

      for (let instance = 0; instance < (instanced?.count ?? 1); instance++) {
        instanced?.getMatrixAt(instance, partMatrix);
        const matrix = instanced ? partMatrix.premultiply(meshMatrix) : meshMatrix;
        const slot = instance * materials.length + index;
        const part = (parts[slot] ??= this.#add(mesh, material, look, content, matrix));
        part.material = material;
        part.look = look;
        this.#fill(part, content, instanced ? worldMatrix.multiplyMatrices(this.#toWorld, matrix) : mesh.matrixWorld);
        this.#place(part, matrix);
        part.color.copy(isTinted ? (Reflect.get(material, "color") as Color) : WHITE);
        if (instanced?.instanceColor)
          part.color.multiply(instanceColor.fromBufferAttribute(instanced.instanceColor, instance));
      }
    });
  }

  #shapesOf(geometry: BufferGeometry): Shapes {
    const shapes = this.#shapes.get(geometry) ?? new Shapes(geometry);
    if (!this.#followed.has(geometry)) {
      this.#followed.add(geometry);
      this.#shapes.set(geometry, shapes);
      shapes.follow();
      if (!geometry.boundingSphere) geometry.computeBoundingSphere();
    }
    return shapes;
  }

  #add(mesh: Mesh, material: Material, look: Look, content: Content, matrix: Matrix4): Part {
    const object = this.scene.add(content.tree, matrix.elements, content.attributes);
    return {
      object,
      mesh,
      material,
      look,
      content,
      matrix: matrix.clone(),
      stretch: undefined,
      center: new Vector3(),
      color: new Color(),
      shownIn: 0,
    };
  }

  #fill(part: Part, content: Content, matrixWorld: Matrix4): void {
    const stretch = part.look.key === undefined ? undefined : (part.stretch ?? new Stretch());
    const isStretchNew = stretch?.follow(matrixWorld) === true || stretch !== part.stretch;
    if (isStretchNew || part.content !== content) {
      this.scene.replace(part.object, content.tree, stretch?.apply(content.attributes) ?? content.attributes);
      part.content = content;
      part.stretch = stretch;
    }
  }

  #place(part: Part, matrix: Matrix4): void {
    if (hasMoved(part.matrix, matrix)) {
      this.scene.setTransform(part.object, matrix.elements);
      part.matrix.copy(matrix);
    }
    if (part.shownIn === 0 || part.shownIn !== this.#frame - 1) this.scene.setVisible(part.object, true);
    const center = part.mesh.geometry.boundingSphere?.center;
    if (center && Number.isFinite(center.lengthSq())) part.center.copy(center).applyMatrix4(matrix);
    part.shownIn = this.#frame;
    this.shown.push(part);
  }
}
