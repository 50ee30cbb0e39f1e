import { init, Tree } from "/node_modules/bsp3d/dist/index.js";

await init();
const order = new Tree([0, 0, 1, 1, 0, 1, 0, 1, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0]).order();
order.update([0, 0, 5]);
postMessage(order.indices, [order.indices.buffer]);
