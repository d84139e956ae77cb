// Usage: node three_vertices.mjs FILE CLIP t0 t1 ...
// Prints, for each time, every vertex in the world as three.js skins and morphs it.
import fs from 'node:fs';
import path from 'node:path';
import { AnimationMixer, LoopOnce, Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';

const [file, clip, ...times] = process.argv.slice(2);
const raw = fs.readFileSync(file);
const binary = raw.toString('latin1', 0, 4) === 'glTF';
const end = binary ? 20 + raw.readUInt32LE(12) : raw.length;
const doc = JSON.parse(raw.toString('utf8', binary ? 20 : 0, end));
// Pictures need a browser.
for (const mesh of doc.meshes) for (const each of mesh.primitives) delete each.material;

const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).register((parser) => {
  parser.loadBuffer = async (index) => {
    const { uri } = doc.buffers[index];
    if (uri === undefined) return new Uint8Array(raw.subarray(end + 8)).buffer;
    if (uri.startsWith('data:')) return new Uint8Array(Buffer.from(uri.split(',')[1], 'base64')).buffer;
    return new Uint8Array(fs.readFileSync(path.join(path.dirname(file), uri))).buffer;
  };
  return { name: 'local_buffers' };
});
const { scene, animations } = await loader.parseAsync(JSON.stringify(doc), '');
const mixer = new AnimationMixer(scene);
console.log(JSON.stringify({
  vertices: times.map((time) => {
    const action = mixer.clipAction(animations[clip]).reset().setLoop(LoopOnce, 1).play();
    Object.assign(action, { clampWhenFinished: true, time: Number(time) });
    mixer.update(0);
    scene.updateMatrixWorld(true);
    const found = [];
    scene.traverse((mesh) => {
      for (let i = 0; mesh.isMesh && i < mesh.geometry.attributes.position.count; i++)
        found.push(mesh.getVertexPosition(i, new Vector3()).applyMatrix4(mesh.matrixWorld).toArray());
    });
    return found;
  }),
}));
