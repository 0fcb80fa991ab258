// The `stripe` service.
import { launch, listening, serve } from "./service.mjs";

await serve(async ({ port }) => {
  launch("python", "/opt/appyard/server.py", String(port));
  await listening(port);
});
