// The `mail` service. It takes any message, with any password or none, and sends nothing on.
import { launch, listening, serve } from "./service.mjs";

await serve(async ({ port, api_port }) => {
  const lenient = ["--smtp-auth-accept-any", "--smtp-auth-allow-insecure", "--smtp-disable-rdns"];
  const places = [`--smtp=0.0.0.0:${port}`, `--listen=0.0.0.0:${api_port}`, "--database=/tmp/mail.db"];
  launch("mailpit", ...lenient, ...places, "--max=5000", "--disable-version-check");
  await Promise.all([port, api_port].map(listening));
});
