// Where Supabase Lite keeps uploaded files. The package doesn't export its own adapters.
import { createHash } from "node:crypto";

const nameOf = (bucket, key, version) => `${bucket}/${key}@${version ?? ""}`;

export class MemoryStorage {
  #objects = new Map();

  #get(...place) {
    const object = this.#objects.get(nameOf(...place));
    if (!object) throw Object.assign(new Error("Object not found"), { code: "ENOENT" });
    return object;
  }

  async uploadObject(bucket, key, version, content, mimetype, cacheControl) {
    const body = Buffer.from(await new Response(content).arrayBuffer());
    const eTag = `"${createHash("md5").update(body).digest("hex")}"`;
    const metadata = { mimetype, cacheControl, eTag, size: body.length, contentLength: body.length, lastModified: new Date() };
    this.#objects.set(nameOf(bucket, key, version), { body, metadata });
    return metadata;
  }

  async getObject(bucket, key, version) {
    return { ...this.#get(bucket, key, version), httpStatusCode: 200 };
  }

  async headObject(bucket, key, version) {
    return this.#get(bucket, key, version).metadata;
  }

  async copyObject(bucket, key, version, ...destination) {
    const object = this.#get(bucket, key, version);
    this.#objects.set(nameOf(...destination), object);
    return object.metadata;
  }

  async deleteObject(bucket, key, version) {
    this.#objects.delete(nameOf(bucket, key, version));
  }

  async deleteObjects(bucket, keys) {
    for (const name of this.#objects.keys()) {
      if (keys.some((key) => name.startsWith(nameOf(bucket, key)))) this.#objects.delete(name);
    }
  }

  async privateAssetUrl(bucket, key) {
    return `${bucket}/${key}`;
  }
}
