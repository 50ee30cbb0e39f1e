import { BufferAttribute, BufferGeometry, DynamicDrawUsage, type Camera, type Mesh } from "three";
import type { View } from "../input.js";
import { messageOf, requireInit } from "../module.js";
import { Tree, type Order } from "../tree.js";
import { PerCamera, viewOf } from "./cameras.js";
import { cornersOf, materialsOf, stampAttributes, stampShape, upload, valuesOf } from "./geometry.js";
import { intercept, isTaken, keepOrder, release, remainder, standIn } from "./interception.js";
import { hasSortedTriangles, isSorted, obstacleAlone } from "./obstacles.js";
import { Warnings, type Sorting } from "./sorting.js";
import { Stamp } from "./stamp.js";

/**
 * Makes a mesh draw its own transparent triangles from far to near, for whichever camera renders it.
 * Its geometry and materials stay as they are, and changes to them are followed.
 *
 * three.js still sorts it as a whole among other meshes. Where they can cross, use `sortScene`.
 *
 * @throws If it is not a mesh, is sorted already, or has invalid geometry.
 */
export function sortMesh(mesh: Mesh): Sorting {
  requireInit();
  if (!(mesh as Partial<Mesh> | null | undefined)?.isMesh) {
    throw new TypeError("sortMesh needs a Mesh; for a group or a loaded scene, use sortScene");
  }
  if (isTaken(mesh)) throw new Error("the mesh is sorted already: restore it first");
  return new MeshSorting(mesh);
}

class MeshSorting implements Sorting {
  readonly skipped = new Map<Mesh, string>();
  readonly #mesh: Mesh;
  readonly #warnings = new Warnings();
  readonly #shapeStamp = new Stamp();
  readonly #attributeStamp = new Stamp();
  #tree: Tree | undefined;
  #attributes: BufferGeometry["attributes"] = {};
  readonly #copies = new PerCamera(() => new SortedCopy(this.#mesh));
  #isRestored = false;

  constructor(mesh: Mesh) {
    this.#mesh = mesh;
    this.#follow();
    this.#warnings.tell(this.skipped);
    intercept(mesh, (camera) => this.#draw(camera));
  }

  restore(): void {
    if (this.#isRestored) return;
    this.#isRestored = true;
    release(this.#mesh);
    this.#dropTree();
  }

  #draw(camera: Camera): Mesh[] {
    const mesh = this.#mesh;
    // An error must not unwind through the renderer, which would be left in the middle of a frame.
    try {
      this.#follow();
      const view = viewOf(camera, mesh.matrixWorld);
      if (this.#tree && view) {
        const copy = this.#copies.get(camera).update(this.#tree, this.#attributes, view);
        return [copy, ...remainder(mesh, isSorted)];
      }
    } catch (error) {
      this.skipped.set(mesh, messageOf(error));
    }
    this.#warnings.tell(this.skipped);
    return [standIn(mesh)];
  }

  /** Builds again whatever the mesh has outdated. */
  #follow(): void {
    const mesh = this.#mesh;
    const { geometry } = mesh;
    const isWanted = hasSortedTriangles(mesh);
    const obstacle = isWanted ? obstacleAlone(mesh) : undefined;
    if (isWanted && !obstacle) {
      stampShape(this.#shapeStamp, geometry);
      this.#shapeStamp.add(Array.isArray(mesh.material));
      for (const material of materialsOf(mesh)) this.#shapeStamp.add(isSorted(material));
    }
    this.#shapeStamp.add(obstacle);
    if (this.#shapeStamp.hasChanged()) {
      this.#dropTree();
      this.skipped.clear();
      if (obstacle) this.skipped.set(mesh, obstacle);
      else if (isWanted) this.#tree = treeOf(mesh);
    }
    if (!this.#tree) return;
    this.#attributeStamp.add(this.#tree);
    stampAttributes(this.#attributeStamp, geometry);
    if (this.#attributeStamp.hasChanged()) {
      this.#copies.dispose();
      this.#attributes = extended(geometry, this.#tree);
    }
  }

  #dropTree(): void {
    this.#copies.dispose();
    this.#tree?.free();
    this.#tree = undefined;
  }
}

function treeOf(mesh: Mesh): Tree {
  const { geometry, material } = mesh;
  const lists = materialsOf(mesh).map((each, index) =>
    isSorted(each) ? cornersOf(geometry, Array.isArray(material) ? index : undefined) : new Uint32Array(),
  );
  const corners = new Uint32Array(lists.reduce((sum, list) => sum + list.length, 0));
  const materials = new Uint32Array(corners.length / 3);
  let at = 0;
  lists.forEach((list, index) => {
    corners.set(list, at);
    materials.fill(index, at / 3, (at + list.length) / 3);
    at += list.length;
  });
  const { position } = geometry.attributes;
  return new Tree(valuesOf(position, position.count), corners, { materials });
}

/** A geometry's attributes at all of its tree's vertices. */
function extended({ attributes }: BufferGeometry, tree: Tree): BufferGeometry["attributes"] {
  const entries = Object.entries(attributes).map(([name, attribute]): [string, BufferAttribute] => {
    const { itemSize } = attribute;
    const values =
      name === "position" ? tree.vertices : tree.interpolate(valuesOf(attribute, tree.inputVertices), itemSize);
    return [name, new BufferAttribute(values, itemSize)];
  });
  return Object.fromEntries(entries);
}

/** What is drawn in the mesh's place for one camera. It serves one tree. */
class SortedCopy {
  readonly #geometry = new BufferGeometry();
  readonly #standIn: Mesh;
  #sorted: { order: Order; index: BufferAttribute } | undefined;

  constructor(mesh: Mesh) {
    let putBack: () => void;
    this.#standIn = standIn(mesh, {
      geometry: this.#geometry,
      onBeforeRender(...draw) {
        mesh.onBeforeRender(...draw);
        putBack = keepOrder(draw[4]);
      },
      onAfterRender(...draw) {
        putBack();
        mesh.onAfterRender(...draw);
      },
    });
  }

  update(tree: Tree, attributes: BufferGeometry["attributes"], view: View): Mesh {
    const geometry = this.#geometry;
    if (!this.#sorted) {
      const order = tree.order();
      this.#sorted = { order, index: new BufferAttribute(order.indices, 1).setUsage(DynamicDrawUsage) };
      geometry.setIndex(this.#sorted.index).attributes = attributes;
    }
    const { order, index } = this.#sorted;
    if (order.update(view)) {
      upload(index, order.changedRanges);
      geometry.groups = order.runs.map(({ start, count, material }) => ({ start, count, materialIndex: material }));
    }
    return this.#standIn;
  }

  dispose(): void {
    this.#geometry.dispose();
    this.#sorted?.order.free();
  }
}
