# Real output from the sandbox, model-labelled by what is true of each app.
# Long outputs have lines cut, and registry hosts are replaced with registry.example.

- name: an imported package isn't listed
  tool: vite 5.4.11
  stage: build
  expected: app_failed
  output: |
    x Build failed in 135ms
    error during build:
    [vite]: Rollup failed to resolve import "date-fns" from "/app/src/main.js".
    This is most likely unintended because it can break your application at runtime.
    If you do want to externalize this module explicitly add it to
    `build.rollupOptions.external`
        at viteWarn (file:///app/node_modules/vite/dist/node/chunks/dep-CB_7IfJ-.js:65589:17)
        at onRollupWarning (file:///app/node_modules/vite/dist/node/chunks/dep-CB_7IfJ-.js:65621:5)
        at onwarn (file:///app/node_modules/vite/dist/node/chunks/dep-CB_7IfJ-.js:65284:7)
        at file:///app/node_modules/rollup/dist/es/shared/node-entry.js:23303:13
        at Object.logger [as onLog] (file:///app/node_modules/rollup/dist/es/shared/node-entry.js:25324:9)
        at ModuleLoader.handleInvalidResolvedId (file:///app/node_modules/rollup/dist/es/shared/node-entry.js:24043:26)
        at file:///app/node_modules/rollup/dist/es/shared/node-entry.js:24001:26

- name: a missing component has Certificate in its name
  tool: vite 8.4.5
  stage: build
  expected: app_failed
  near_miss: true
  output: |
    ✗ Build failed in 140ms
    error during build:
      Build failed with 1 error:

      [UNRESOLVED_IMPORT] Could not resolve './components/CertificateBadge' in src/main.js
         ╭─[ src/main.js:1:19 ]
         │
       1 │ import Badge from "./components/CertificateBadge";
         │                   ───────────────┬───────────────
         │                                  ╰───────────────── Module not found.
         │
         │ Help: 'src/main.js' is imported by the following path:
         │         - src/main.js
         │         - index.html
      ───╯

          at aggregateBindingErrorsIntoJsError (file:///app/node_modules/rolldown/dist/shared/error-CU4ae_tH.mjs:142:18)
          at unwrapBindingResult (file:///app/node_modules/rolldown/dist/shared/error-CU4ae_tH.mjs:110:128)
          at #build (file:///app/node_modules/rolldown/dist/shared/rolldown-B338efnl.mjs:120:26)
          at async buildEnvironment (file:///app/node_modules/vite/dist/node/chunks/node.js:36132:66)
          at async Object.build (file:///app/node_modules/vite/dist/node/chunks/node.js:36594:19)
          at async Object.buildApp (file:///app/node_modules/vite/dist/node/chunks/node.js:36591:153)
          at async CAC.<anonymous> (file:///app/node_modules/vite/dist/node/cli.js:1045:3) {
        errors: [Getter/Setter]
      }

- name: a missing export is named apiKey, in an app with a placeholder key
  tool: vite 8.4.5
  stage: build
  expected: app_failed
  near_miss: true
  output: |
    ✗ Build failed in 220ms
    error during build:
      Build failed with 1 error:

      [MISSING_EXPORT] "apiKey" is not exported by "src/config.js".
         ╭─[ src/main.js:1:10 ]
         │
       1 │ import { apiKey } from "./config.js";
         │          ───┬──
         │             ╰──── Missing export
      ───╯

          at aggregateBindingErrorsIntoJsError (file:///app/node_modules/rolldown/dist/shared/error-CU4ae_tH.mjs:142:18)
          at unwrapBindingResult (file:///app/node_modules/rolldown/dist/shared/error-CU4ae_tH.mjs:110:128)
          at #build (file:///app/node_modules/rolldown/dist/shared/rolldown-B338efnl.mjs:120:26)
          at async buildEnvironment (file:///app/node_modules/vite/dist/node/chunks/node.js:36132:66)
          at async Object.build (file:///app/node_modules/vite/dist/node/chunks/node.js:36594:19)
          at async Object.buildApp (file:///app/node_modules/vite/dist/node/chunks/node.js:36591:153)
          at async CAC.<anonymous> (file:///app/node_modules/vite/dist/node/cli.js:1045:3) {
        errors: [Getter/Setter]
      }
  facts:
    placeholders:
      VITE_API_KEY: placeholder000000000000000000000

- name: a JSX error's frame shows a placeholder attribute that asks for an API key
  tool: vite 5.4.11
  stage: build
  expected: app_failed
  near_miss: true
  output: |
    x Build failed in 138ms
    error during build:
    [vite:esbuild] Transform failed with 1 error:
    /app/src/main.jsx:4:58: ERROR: Unexpected closing "div" tag does not match opening "input" tag
    file: /app/src/main.jsx:4:58

    Unexpected closing "div" tag does not match opening "input" tag
    2  |  export const Form = () => (
    3  |    <form>
    4  |      <input placeholder="Enter your API key" value={key}></div>
       |                                                            ^
    5  |    </form>
    6  |  );

        at failureErrorWithLog (/app/node_modules/esbuild/lib/main.js:1472:15)
        at /app/node_modules/esbuild/lib/main.js:755:50
        at responseCallbacks.<computed> (/app/node_modules/esbuild/lib/main.js:622:9)
        at handleIncomingPacket (/app/node_modules/esbuild/lib/main.js:677:12)
        at Socket.readFromStdout (/app/node_modules/esbuild/lib/main.js:600:7)
        at Socket.emit (node:events:509:28)
        at addChunk (node:internal/streams/readable:563:12)
        at readableAddChunkPushByteMode (node:internal/streams/readable:514:3)
        at Readable.push (node:internal/streams/readable:394:5)
        at Pipe.onStreamRead (node:internal/stream_base_commons:189:23)
  facts:
    placeholders:
      VITE_GEMINI_API_KEY: placeholder000000000000000000000

- name: a handled fetch failure is printed before a syntax error
  tool: vite 5.4.11
  stage: build
  expected: app_failed
  near_miss: true
  output: |
    Using the saved posts: fetch failed getaddrinfo EAI_AGAIN cms.example.invalid
    x Build failed in 92ms
    error during build:
    src/main.js (1:19): Expected ',', got ';'
    file: /app/src/main.js:1:19

    1: const items = [1, 2;
                          ^

        at getRollupError (file:///app/node_modules/rollup/dist/es/shared/parseAst.js:356:41)
        at ParseError.initialise (file:///app/node_modules/rollup/dist/es/shared/node-entry.js:16669:28)
        at convertNode (file:///app/node_modules/rollup/dist/es/shared/node-entry.js:18146:10)
        at convertProgram (file:///app/node_modules/rollup/dist/es/shared/node-entry.js:17382:12)
        at Module.setSource (file:///app/node_modules/rollup/dist/es/shared/node-entry.js:19299:24)
        at async ModuleLoader.addModuleSource (file:///app/node_modules/rollup/dist/es/shared/node-entry.js:23821:9)

- name: a handled lack of git is printed before a syntax error
  tool: vite 5.4.11
  stage: build
  expected: app_failed
  near_miss: true
  output: |
    /bin/sh: 1: git: not found
    x Build failed in 199ms
    error during build:
    src/main.js (1:20): Identifier cannot follow number
    file: /app/src/main.js:1:20

    1: const total = [1, 2.reduce((a, b) => a + b);
                           ^

        at getRollupError (file:///app/node_modules/rollup/dist/es/shared/parseAst.js:356:41)
        at ParseError.initialise (file:///app/node_modules/rollup/dist/es/shared/node-entry.js:16669:28)
        at convertNode (file:///app/node_modules/rollup/dist/es/shared/node-entry.js:18146:10)
        at convertProgram (file:///app/node_modules/rollup/dist/es/shared/node-entry.js:17382:12)
        at Module.setSource (file:///app/node_modules/rollup/dist/es/shared/node-entry.js:19299:24)
        at async ModuleLoader.addModuleSource (file:///app/node_modules/rollup/dist/es/shared/node-entry.js:23821:9)

- name: an unlisted import's name contains a left-out dependency's name
  tool: vite 5.4.11
  stage: build
  expected: app_failed
  near_miss: true
  output: |
    x Build failed in 279ms
    error during build:
    [vite]: Rollup failed to resolve import "framer-motion" from "/app/src/main.js".
    This is most likely unintended because it can break your application at runtime.
    If you do want to externalize this module explicitly add it to
    `build.rollupOptions.external`
        at viteWarn (file:///app/node_modules/vite/dist/node/chunks/dep-CB_7IfJ-.js:65589:17)
        at onRollupWarning (file:///app/node_modules/vite/dist/node/chunks/dep-CB_7IfJ-.js:65621:5)
        at onwarn (file:///app/node_modules/vite/dist/node/chunks/dep-CB_7IfJ-.js:65284:7)
        at file:///app/node_modules/rollup/dist/es/shared/node-entry.js:23303:13
        at Object.logger [as onLog] (file:///app/node_modules/rollup/dist/es/shared/node-entry.js:25324:9)
        at ModuleLoader.handleInvalidResolvedId (file:///app/node_modules/rollup/dist/es/shared/node-entry.js:24043:26)
        at file:///app/node_modules/rollup/dist/es/shared/node-entry.js:24001:26
  facts:
    left_out:
      motion: git+https://git.example.invalid/a/motion.git

- name: a subpath of a left-out dependency can't be resolved
  tool: vite 5.4.11
  stage: build
  expected: unsupported
  near_miss: true
  output: |
    x Build failed in 168ms
    error during build:
    [vite]: Rollup failed to resolve import "party-kit/confetti" from "/app/src/main.js".
    This is most likely unintended because it can break your application at runtime.
    If you do want to externalize this module explicitly add it to
    `build.rollupOptions.external`
        at viteWarn (file:///app/node_modules/vite/dist/node/chunks/dep-CB_7IfJ-.js:65589:17)
        at onRollupWarning (file:///app/node_modules/vite/dist/node/chunks/dep-CB_7IfJ-.js:65621:5)
        at onwarn (file:///app/node_modules/vite/dist/node/chunks/dep-CB_7IfJ-.js:65284:7)
        at file:///app/node_modules/rollup/dist/es/shared/node-entry.js:23303:13
        at Object.logger [as onLog] (file:///app/node_modules/rollup/dist/es/shared/node-entry.js:25324:9)
        at ModuleLoader.handleInvalidResolvedId (file:///app/node_modules/rollup/dist/es/shared/node-entry.js:24043:26)
        at file:///app/node_modules/rollup/dist/es/shared/node-entry.js:24001:26
  facts:
    left_out:
      party-kit: https://files.example.invalid/party-kit.tgz

- name: Tailwind 4 is configured as Tailwind 3's PostCSS plugin
  tool: vite 5.4.11, tailwindcss 4.1.11
  stage: build
  expected: app_failed
  output: |
    x Build failed in 182ms
    error during build:
    [vite:css] [postcss] It looks like you're trying to use `tailwindcss` directly as a PostCSS plugin. The PostCSS plugin has moved to a separate package, so to continue using Tailwind CSS with PostCSS you'll need to install `@tailwindcss/postcss` and update your PostCSS configuration.
    file: /app/src/a.css:undefined:NaN
        at We (/app/node_modules/tailwindcss/dist/lib.js:35:2121)
        at LazyResult.runOnRoot (/app/node_modules/postcss/lib/lazy-result.js:367:16)
        at LazyResult.runAsync (/app/node_modules/postcss/lib/lazy-result.js:296:26)
        at LazyResult.async (/app/node_modules/postcss/lib/lazy-result.js:198:30)
        at LazyResult.then (/app/node_modules/postcss/lib/lazy-result.js:455:17)

- name: an undefined Tailwind class is named text-placeholder
  tool: vite 5.4.11, tailwindcss 3.4.17
  stage: build
  expected: app_failed
  near_miss: true
  output: |
    warn - No utility classes were detected in your source files. If this is unexpected, double-check the `content` option in your Tailwind CSS configuration.
    warn - https://tailwindcss.com/docs/content-configuration
    x Build failed in 1.46s
    error during build:
    [vite:css] [postcss] /app/src/a.css:2:22: The `text-placeholder` class does not exist. If `text-placeholder` is a custom class, make sure it is defined within a `@layer` directive.
    file: /app/src/a.css:2:21
        at Input.error (/app/node_modules/postcss/lib/input.js:135:16)
        at AtRule.error (/app/node_modules/postcss/lib/node.js:166:32)
        at processApply (/app/node_modules/tailwindcss/lib/lib/expandApplyAtRules.js:380:29)
        at /app/node_modules/tailwindcss/lib/lib/expandApplyAtRules.js:551:9
        at /app/node_modules/tailwindcss/lib/processTailwindFeatures.js:55:50
        at async plugins (/app/node_modules/tailwindcss/lib/plugin.js:38:17)
        at async LazyResult.runAsync (/app/node_modules/postcss/lib/lazy-result.js:299:11)
        at async compileCSS (file:///app/node_modules/vite/dist/node/chunks/dep-CB_7IfJ-.js:36897:21)
        at async Object.transform (file:///app/node_modules/vite/dist/node/chunks/dep-CB_7IfJ-.js:36170:11)
        at async transform (file:///app/node_modules/rollup/dist/es/shared/node-entry.js:23578:16)
  facts:
    placeholders:
      VITE_MAPS_API_KEY: placeholder000000000000000000000

- name: esbuild can't resolve a local file
  tool: esbuild 0.24.2
  stage: build
  expected: app_failed
  output: |
    ✘ [ERROR] Could not resolve "./db/connection"

        server.js:1:25:
          1 │ const { pool } = require("./db/connection");
            ╵                          ~~~~~~~~~~~~~~~~~

    1 error

- name: a type error names a property that is also a secret with a placeholder
  tool: typescript 5.9.3
  stage: build
  expected: app_failed
  near_miss: true
  output: |
    src/main.ts(2,25): error TS2551: Property 'OPENAI_API_KEY' does not exist on type '{ OPENAI_KEY: string; }'. Did you mean 'OPENAI_KEY'?
    src/main.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.
  facts:
    placeholders:
      OPENAI_API_KEY: placeholder000000000000000000000
      VITE_OPENAI_API_KEY: placeholder000000000000000000000

- name: the build calls a script that doesn't exist
  tool: npm 11.13.0
  stage: build
  expected: app_failed
  output: |
    npm error Missing script: "build:css"
    npm error
    npm error To see a list of scripts, run:
    npm error   npm run
    npm error A complete log of this run can be found in: /tmp/.npm/_logs/2026-12-27T07_43_25_651Z-debug-0.log

- name: the build calls rimraf, which the app forgot to list
  tool: sh
  stage: build
  expected: app_failed
  near_miss: true
  output: |
    sh: 1: rimraf: not found

- name: the build runs a Python script
  tool: sh
  stage: build
  expected: unsupported
  output: |
    sh: 1: python3: not found

- name: the build runs make
  tool: sh
  stage: build
  expected: unsupported
  output: |
    sh: 1: make: not found

- name: the Vite config needs git for the commit's hash
  tool: vite 5.4.11
  stage: build
  expected: unsupported
  output: |
    /bin/sh: 1: git: not found
    failed to load config from /app/vite.config.js
    error during build:
    Error: Command failed: git rev-parse --short HEAD
    /bin/sh: 1: git: not found

        at genericNodeError (node:internal/errors:985:15)
        at wrappedFn (node:internal/errors:539:14)
        at checkExecSyncError (node:child_process:925:11)
        at execSync (node:child_process:997:15)
        at file:///app/vite.config.js.timestamp-1798357349771-70b32eee6f72f.mjs:3:14
        at ModuleJob.run (node:internal/modules/esm/module_job:439:25)
        at async onImport.tracePromise.__proto__ (node:internal/modules/esm/loader:633:26)
        at async loadConfigFromBundledFile (file:///app/node_modules/vite/dist/node/chunks/dep-CB_7IfJ-.js:66691:15)
        at async loadConfigFromFile (file:///app/node_modules/vite/dist/node/chunks/dep-CB_7IfJ-.js:66532:24)
        at async resolveConfig (file:///app/node_modules/vite/dist/node/chunks/dep-CB_7IfJ-.js:66140:24)

- name: a build script fetches its content
  tool: node 24.16.0
  stage: build
  expected: unsupported
  output: |
    node:internal/modules/run_main:107
        triggerUncaughtException(
        ^

    [TypeError: fetch failed] {
      [cause]: Error: getaddrinfo EAI_AGAIN cms.example.invalid
          at GetAddrInfoReqWrap.onlookupall [as oncomplete] (node:dns:122:26) {
        errno: -3001,
        code: 'EAI_AGAIN',
        syscall: 'getaddrinfo',
        hostname: 'cms.example.invalid'
      }
    }

    Node.js v24.16.0

- name: an Astro page fetches its content during the build
  tool: astro 7.5.1
  stage: build
  expected: unsupported
  output: |
    07:44:35 [types] Generated 646ms
    07:44:35 [build] output: "static"
    07:44:35 [build] mode: "static"
    07:44:35 [build] directory: /app/dist/
    07:44:35 [build] Collecting build info...
    07:44:35 [build] ✓ Completed in 880ms.
    07:44:35 [build] Building static entrypoints...
    07:44:36 [vite] ✓ built in 921ms
    07:44:36 [vite] ✓ built in 112ms
    07:44:36 [build] Rearranging server assets...

     generating static routes
    07:44:36   ├─ /index.html07:44:36 [ERROR] TypeError: fetch failed
    07:44:36 [ERROR] [build] Caught error rendering /: TypeError: fetch failed
    fetch failed
      Stack trace:

      Caused by:
      getaddrinfo EAI_AGAIN cms.example.invalid
        at GetAddrInfoReqWrap.onlookupall [as oncomplete] (node:dns:122:26)

- name: a dynamic Astro route has no getStaticPaths
  tool: astro 7.5.1
  stage: build
  expected: app_failed
  output: |
    07:44:58 [types] Generated 1.45s
    07:44:58 [build] output: "static"
    07:44:58 [build] mode: "static"
    07:44:58 [build] directory: /app/dist/
    07:44:58 [build] Collecting build info...
    07:44:58 [build] ✓ Completed in 1.69s.
    07:44:58 [build] Building static entrypoints...
    07:44:59 [vite] ✓ built in 1.55s
    07:45:00 [vite] ✓ built in 85ms
    07:45:00 [build] Rearranging server assets...

     generating static routes
    [GetStaticPathsRequired] `getStaticPaths()` function is required for dynamic routes. Make sure that you `export` a `getStaticPaths()` function from your dynamic route.
      Hint:
        See https://docs.astro.build/en/guides/routing/#dynamic-routes for more information on dynamic routes.

        	If you meant for this route to be server-rendered, set `export const prerender = false;` in the page.
      Error reference:
        https://docs.astro.build/en/reference/errors/get-static-paths-required/
      Location:
        src/pages/[slug].astro:0:0
      Stack trace:
        at validateDynamicRouteModule (file:///app/node_modules/astro/dist/core/routing/validation.js:5:9)
        at callGetStaticPaths (file:///app/node_modules/astro/dist/core/render/route-cache.js:18:2)
        at #getPathsForRoute (file:///app/node_modules/astro/dist/runtime/prerender/static-paths.js:98:29)
        at async StaticPaths.getAll (file:///app/node_modules/astro/dist/runtime/prerender/static-paths.js:44:19)
        at async collectPrerenderMetadata (file:///app/node_modules/@astrojs/runtime/dist/internal/core/render-scope/collect.js:34:16)
        at async StaticPaths.getAllWithMetadata (file:///app/node_modules/astro/dist/runtime/prerender/static-paths.js:63:38)
        at async generatePagesInBuildScope (file:///app/node_modules/astro/dist/core/build/generate.js:100:23)
        at async BasicMinimalPluginContext.handler (file:///app/node_modules/astro/dist/core/build/static-build.js:162:7)
        at async Object.buildApp (file:///app/node_modules/vite/dist/node/chunks/node.js:36641:5)
        at async buildEnvironments (file:///app/node_modules/astro/dist/core/build/static-build.js:269:2)

- name: a server component uses useState, and the frame shows a secret's name
  tool: next 16.5.3
  stage: build
  expected: app_failed
  near_miss: true
  output: |
    ▲ Next.js 16.5.3 (Turbopack)
    ✓ Running next.config.mjs took 88ms
    - Experiments (use with caution):
      · cpus: 2
      ⨯ turbopackFileSystemCacheForBuild
      ⨯ turbopackMinify

      Creating an optimized production build ...

    > Build error occurred
    Error: Turbopack build failed with 1 error:
    ./app/page.js:1:10
    Error: You're importing a module that depends on `useState` into a React Server Component module. This API is only available in Client Components. To fix, mark the file (or its parent) with the `"use client"` directive.
        Learn more: https://nextjs.org/docs/app/api-reference/directives/use-client
    > 1 | import { useState } from "react";
        |          ^^^^^^^^
      2 | const key = process.env.NEXT_PUBLIC_API_KEY;
      3 | export default function Page() {
      4 |   const [q] = useState("");

    Ecmascript file had an error


        at printBuildErrors (/app/node_modules/next/dist/build/print-build-errors.js:134:15)
        at turbopackBuild (/app/node_modules/next/dist/build/turbopack-build/impl.js:160:69)
        at async Span.traceAsyncFn (/app/node_modules/next/dist/trace/trace.js:168:20)
        at async /app/node_modules/next/dist/build/index.js:994:99
        at async Span.traceAsyncFn (/app/node_modules/next/dist/trace/trace.js:168:20)
        at async build (/app/node_modules/next/dist/build/index.js:491:16)
  facts:
    placeholders:
      NEXT_PUBLIC_API_KEY: placeholder000000000000000000000

- name: a Next page fetches its content while it is prerendered
  tool: next 16.5.3
  stage: build
  expected: unsupported
  output: |
    ▲ Next.js 16.5.3 (Turbopack)
    ✓ Running next.config.mjs took 110ms
    - Experiments (use with caution):
      · cpus: 2
      ⨯ turbopackFileSystemCacheForBuild
      ⨯ turbopackMinify

      Creating an optimized production build ...
    ✓ Compiled successfully in 10.7s
      Skipping validation of types
      Finished TypeScript config validation in 22ms ...
      Collecting page data using 2 workers ...
      Generating static pages using 2 workers (0/3) ...
    Error occurred prerendering page "/". Read more: https://nextjs.org/docs/messages/prerender-error
    [TypeError: fetch failed] {
      digest: '3227098399',
      [cause]: Error: getaddrinfo EAI_AGAIN cms.example.invalid
          at ignore-listed frames {
        errno: -3001,
        code: 'EAI_AGAIN',
        syscall: 'getaddrinfo',
        hostname: 'cms.example.invalid'
      }
    }
    Export encountered an error on /page: /, exiting the build.

- name: prisma generate can't download its engine
  tool: prisma 6.19.0
  stage: build
  expected: unsupported
  output: |
    Error: request to https://binaries.prisma.sh/all_commits/2ba551f319ab1df4bc874a89965d8b3641056773/debian-openssl-3.0.x/schema-engine.gz.sha256 failed, reason: getaddrinfo EAI_AGAIN binaries.prisma.sh

- name: prisma generate rejects an invalid schema
  tool: prisma 7.10.1
  stage: build
  expected: app_failed
  near_miss: true
  output: |
    Prisma schema loaded from prisma/schema.prisma.
    Error: Prisma schema validation - (get-dmmf wasm)
    Error code: P1012
    error: Type "Strng" is neither a built-in type, nor refers to another model, composite type, or enum.
      -->  prisma/schema.prisma:11
       |
    10 |   id    Int    @id @default(autoincrement())
    11 |   title Strng
       |

    Validation Error Count: 1
    [Context: getDmmf]

    Prisma CLI Version : 7.10.1
