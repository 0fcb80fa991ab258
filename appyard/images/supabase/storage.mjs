// Where Supabase Lite keeps uploaded files. The package doesn't export its own adapters.
import { createHash } from "node:crypto";

// Lite names a version when it reads and none when it writes, so there is only the latest.
const nameOf = (bucket, key) => `${bucket}/${key}`;

export class MemoryStorage {
  #objects = new Map();

  #get(...place) {
    const object = this.#objects.get(nameOf(...place));
    if (!object) throw Object.assign(new Error("Object not found"), { code: "ENOENT" });
    return object;
  }

  async uploadObject(bucket, key, _version, content, mimetype, cacheControl) {
    const body = Buffer.from(await new Response(content).arrayBuffer());
    const eTag = `"${createHash("md5").update(body).digest("hex")}"`;
    const metadata = { mimetype, cacheControl, eTag, size: body.length, contentLength: body.length, lastModified: new Date() };
    this.#objects.set(nameOf(bucket, key), { body, metadata });
    return metadata;
  }

  async getObject(bucket, key) {
    return { ...this.#get(bucket, key), httpStatusCode: 200 };
  }

  async headObject(bucket, key) {
    return this.#get(bucket, key).metadata;
  }

  async copyObject(bucket, key, _version, ...destination) {
    const object = this.#get(bucket, key);
    this.#objects.set(nameOf(...destination), object);
    return object.metadata;
  }

  async deleteObject(bucket, key) {
    this.#objects.delete(nameOf(bucket, key));
  }

  async deleteObjects(bucket, keys) {
    for (const key of keys) this.#objects.delete(nameOf(bucket, key));
  }

  async privateAssetUrl(bucket, key) {
    return `${bucket}/${key}`;
  }
}
