// Requests and replies over stdin and stdout. A frame is two 32-bit lengths, a JSON header and
// a binary payload. Only the host starts an exchange; each reply carries its request's id.

function reply(header, payload = Buffer.alloc(0)) {
  const json = Buffer.from(JSON.stringify(header));
  const lengths = Buffer.alloc(8);
  lengths.writeUInt32BE(json.length, 0);
  lengths.writeUInt32BE(payload.length, 4);
  process.stdout.write(Buffer.concat([lengths, json, payload]));
}

async function answer(operations, { id, op, args }, payload) {
  try {
    const value = await operations[op](args, payload);
    if (Buffer.isBuffer(value)) reply({ id }, value);
    else reply({ id }, Buffer.from(JSON.stringify(value ?? null)));
  } catch (error) {
    reply({ id, error: String(error?.message ?? error) });
  }
}

/** Returns when stdin closes. */
export async function serveRequests(operations) {
  let buffer = Buffer.alloc(0);
  for await (const chunk of process.stdin) {
    buffer = Buffer.concat([buffer, chunk]);
    while (buffer.length >= 8) {
      const headerEnd = 8 + buffer.readUInt32BE(0);
      const end = headerEnd + buffer.readUInt32BE(4);
      if (buffer.length < end) break;
      answer(operations, JSON.parse(buffer.subarray(8, headerEnd)), buffer.subarray(headerEnd, end));
      buffer = buffer.subarray(end);
    }
  }
}
