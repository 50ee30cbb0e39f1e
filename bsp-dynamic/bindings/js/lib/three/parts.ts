// Keeps a `Scene` equal to some of three.js's meshes.

import { Color, Matrix4, Vector3, type BufferGeometry, type InstancedMesh, type Material, type Mesh } from "three";
import { Scene, type SceneObject } from "../scene.js";
import { materialsOf } from "./geometry.js";
import { lookOf, type Look } from "./looks.js";
import { hasMoved } from "./matrices.js";
import { Stretch } from "./normals.js";
import { isSorted } from "./obstacles.js";
import { isPosed } from "./pose.js";
import { give, Shapes, type Content } from "./shapes.js";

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

const WHITE = new Color();
const meshMatrix = new Matrix4();
const partMatrix = new Matrix4();
const worldMatrix = new Matrix4();
const instanceColor = new Color();

/** Meshes share the shapes of their geometry, unless they have a pose of their own. */
function holderOfShapes(mesh: Mesh): Mesh | BufferGeometry {
  return isPosed(mesh) ? mesh : mesh.geometry;
}

/** The parts of some meshes. For each frame call `begin`, `show` each visible mesh, and call `end`. */
export class Parts {
  readonly scene = new Scene();
  /** In this frame. */
  readonly shown: Part[] = [];
  /** For each mesh, by instance and then by material. */
  readonly #parts = new Map<Mesh, (Part | undefined)[]>();
  readonly #shapes = new Map<Mesh | BufferGeometry, Shapes>();
  /** The shapes that have been checked for changes in this frame, and the materials. */
  readonly #followed = new Set<Shapes>();
  readonly #looks = new Map<Material, Look>();
  readonly #toRoot = new Matrix4();
  readonly #toWorld = new Matrix4();
  #hasRootMoved = false;
  #frame = 0;

  begin(rootMatrixWorld: Matrix4): void {
    this.#hasRootMoved = !this.#toWorld.equals(rootMatrixWorld);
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
    const holders = new Set<Mesh | BufferGeometry>();
    for (const [mesh, parts] of this.#parts) {
      const isKept = kept.has(mesh);
      for (const part of parts) {
        if (part && !isKept) this.scene.remove(part.object);
        else if (part && part.shownIn !== this.#frame) this.scene.setVisible(part.object, false);
      }
      if (isKept) holders.add(holderOfShapes(mesh));
      else this.#parts.delete(mesh);
    }
    for (const [holder, shapes] of this.#shapes) {
      if (holders.has(holder)) continue;
      shapes.free();
      this.#shapes.delete(holder);
    }
  }

  free(): void {
    this.end(new Set());
    this.shown.length = 0;
    this.scene.free();
  }

  #show(mesh: Mesh): void {
    let parts = this.#parts.get(mesh);
    if (!parts) this.#parts.set(mesh, (parts = []));
    const shapes = this.#shapesOf(mesh);
    const instanced = "isInstancedMesh" in mesh ? (mesh as InstancedMesh) : undefined;
    const [materials, count] = [materialsOf(mesh), instanced?.count ?? 1];
    meshMatrix.multiplyMatrices(this.#toRoot, mesh.matrixWorld);

    materials.forEach((material, index) => {
      if (!isSorted(material) || !material.visible) return;
      let look = this.#looks.get(material);
      if (!look) this.#looks.set(material, (look = lookOf(material)));
      const isTinted = look.key !== undefined;
      if (instanced && !isTinted) throw new Error("it is instanced, and has a shader of its own");
      // A draw call has one rule for which side is the front, so a mirrored mesh in it is wound the other way.
      const isReversed = isTinted && meshMatrix.determinant() < 0;
      const content = shapes.content(Array.isArray(mesh.material) ? [index] : undefined, isReversed, look, count);

      for (let instance = 0; instance < count; instance++) {
        instanced?.getMatrixAt(instance, partMatrix);
        const matrix = instanced ? partMatrix.premultiply(meshMatrix) : meshMatrix;
        const slot = instance * materials.length + index;
        const part = (parts[slot] ??= this.#add(mesh, material, look, content, matrix));
        part.material = material;
        part.look = look;
        this.#place(part, matrix, content);
        part.color.copy(isTinted ? (material as Material & { color: Color }).color : WHITE);
        if (instanced?.instanceColor)
          part.color.multiply(instanceColor.fromBufferAttribute(instanced.instanceColor, instance));
      }
    });
  }

  #shapesOf(mesh: Mesh): Shapes {
    const holder = holderOfShapes(mesh);
    let shapes = this.#shapes.get(holder);
    if (!shapes?.serve(mesh)) {
      shapes?.free();
      this.#shapes.set(holder, (shapes = new Shapes(mesh)));
    }
    if (!this.#followed.has(shapes)) {
      this.#followed.add(shapes);
      shapes.follow();
      if (!mesh.geometry.boundingSphere) mesh.geometry.computeBoundingSphere();
    }
    return shapes;
  }

  #add(mesh: Mesh, material: Material, look: Look, content: Content, matrix: Matrix4): Part {
    return {
      object: this.scene.add(content.tree, matrix.elements),
      mesh,
      material,
      look,
      // It gets its attributes and positions as it would get new ones.
      content: { ...content },
      matrix: matrix.clone(),
      stretch: undefined,
      center: new Vector3(),
      color: new Color(),
      shownIn: 0,
    };
  }

  #place(part: Part, matrix: Matrix4, content: Content): void {
    const wasShown = part.shownIn !== 0 && part.shownIn === this.#frame - 1;
    const isMoved = hasMoved(part.matrix, matrix);
    const isTinted = part.look.key !== undefined;
    if (isMoved || !wasShown || this.#hasRootMoved || part.content !== content || isTinted !== Boolean(part.stretch)) {
      this.#fill(part, content, worldMatrix.multiplyMatrices(this.#toWorld, matrix));
      if (isMoved) {
        this.scene.setTransform(part.object, matrix.elements);
        part.matrix.copy(matrix);
      }
      if (!wasShown) this.scene.setVisible(part.object, true);
      const center = part.mesh.geometry.boundingSphere?.center;
      if (center && Number.isFinite(center.lengthSq())) part.center.copy(center).applyMatrix4(matrix);
    }
    part.shownIn = this.#frame;
    this.shown.push(part);
  }

  #fill(part: Part, content: Content, matrixWorld: Matrix4): void {
    const stretch = part.look.key === undefined ? undefined : (part.stretch ?? new Stretch());
    const isStretchNew = stretch?.follow(matrixWorld) === true || stretch !== part.stretch;
    if (isStretchNew || part.content !== content) {
      const attributes = stretch?.apply(content.attributes) ?? content.attributes;
      give(this.scene, part.object, part.content.tree, { ...content, attributes });
      part.content = content;
      part.stretch = stretch;
    }
  }
}
