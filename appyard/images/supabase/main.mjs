// The `supabase` service.
import { once } from "node:events";
import { applySql, startPostgres } from "./postgres.mjs";
import { serve, tell } from "./service.mjs";

const LACKS = {
  "Edge Functions": /^\/functions\//,
  GraphQL: /^\/graphql\//,
  "Auth's admin API": /^\/auth\/v1\/(admin|invite)/,
  "sign-in through another provider": /^\/auth\/v1\/(authorize|sso|user\/identities)/,
  "multi-factor sign-in": /^\/auth\/v1\/factors/,
  "resumable uploads": /^\/storage\/v1\/(upload\/resumable|s3)/,
  "Realtime broadcasts": /^\/realtime\/v1\/api/,
};

function claimsOf(token) {
  try {
    return JSON.parse(Buffer.from(token.split(".")[1], "base64url")) ?? {};
  } catch {
    return {};
  }
}

/** An app may hold the keys of its author's project. Each stands for our key of the same role. */
function withOurKeys(request, keys) {
  const headers = new Headers(request.headers);
  const key = headers.get("apikey");
  const bearer = headers.get("authorization")?.replace(/^bearer\s+/i, "") ?? key;
  const { role, sub } = claimsOf(bearer ?? "");
  if (!bearer || sub || (bearer !== key && !role)) return request;
  const isSecret = role === "service_role" || bearer.startsWith("sb_secret_");
  headers.set("authorization", `Bearer ${isSecret ? keys.service_role : keys.anon}`);
  return new Request(request.url, { method: request.method, headers, body: request.body, duplex: "half" });
}

async function whatIsLacking(request) {
  const { pathname } = new URL(request.url);
  if (request.method === "POST" && /^\/auth\/v1\/(signup|otp)$/.test(pathname)) {
    const body = await request.clone().json().catch(() => null);
    if (body?.phone) return "sign-in by phone";
    if (body && !("email" in body || "password" in body)) return "anonymous sign-in";
  }
  return Object.keys(LACKS).find((name) => LACKS[name].test(pathname));
}

function refuse(gap) {
  tell({ gap });
  return Response.json({ message: `This sandbox's Supabase lacks ${gap}.` }, { status: 501 });
}

/** Lite forgets `.single()` on a write whose `select` has a join or a JSON path. */
async function asAsked(request, response) {
  const wantsOne = request.headers.get("accept")?.includes("vnd.pgrst.object") && !request.url.includes("/rpc/");
  const rows = wantsOne && response.ok && (await response.clone().json().catch(() => null));
  if (!Array.isArray(rows)) return response;
  if (rows.length === 1) return Response.json(rows[0], { status: response.status });
  const message = "Cannot coerce the result to a single JSON object";
  return Response.json({ code: "PGRST116", message, details: `The result contains ${rows.length} rows` }, { status: 406 });
}

/** As a hosted project's gateway does, it lets any page ask for anything. */
const forAnyOrigin = (answer) => async (request) => {
  const response = request.method === "OPTIONS" ? new Response(null, { status: 204 }) : await answer(request);
  const headers = new Headers(response.headers);
  for (const name of ["Allow-Origin", "Allow-Methods", "Expose-Headers"]) headers.set(`Access-Control-${name}`, "*");
  headers.set("Access-Control-Allow-Headers", "*, authorization");
  return new Response(response.body, { status: response.status, headers });
};

await serve(async ({ port, sql, keys, mail_port, ...options }) => {
  // The packages load while the database starts.
  const started = startPostgres(options.database_port);
  const [{ createApp }, { SmtpEmailDriver }, hono] = await Promise.all(["./lite.mjs", "@supabase/lite", "@hono/node-server"].map((name) => import(name)));
  await started;
  applySql(sql);

  const email = mail_port && new SmtpEmailDriver({ host: "127.0.0.1", port: mail_port, from: "auth@example.com" });
  const app = await createApp({ ...options, email }).init();
  await app.connection.driver.listen("pgrst", () => app.connection.clearSchemaCache());
  let lastAuth = Promise.resolve();
  async function fetch(request) {
    const gap = await whatIsLacking(request);
    if (gap) return refuse(gap);
    const answer = async () => asAsked(request, await app.fetch(withOurKeys(request, keys)));
    // Lite's Auth keeps the current transaction in a field, which two requests at once would share.
    return request.url.includes("/auth/v1/") ? (lastAuth = lastAuth.then(answer, answer)) : answer();
  }
  const server = hono.serve({ port, hostname: "0.0.0.0", fetch: forAnyOrigin(fetch) });
  server.on("upgrade", (_, socket) => {
    tell({ gap: "Realtime" });
    socket.on("error", () => {}).end("HTTP/1.1 501 Not Implemented\r\n\r\n");
  });
  await once(server, "listening");
});
