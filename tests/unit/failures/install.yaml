# Real output from the sandbox, model-labelled by what is true of each app.
# Long outputs have lines cut, and registry hosts are replaced with registry.example.

- name: a scoped package doesn't exist
  tool: bun 1.5.0, npm 11.13.0
  stage: install
  expected: app_failed
  output: |
    $ bun install --ignore-scripts --no-progress --linker=hoisted --backend=hardlink
    bun install v1.5.0 (9749a871a)
    Resolving dependencies
    Resolved, downloaded and extracted [1]
    error: GET http://registry.example/@radix-ui%2freact-badge - 404
    error: @radix-ui/react-badge@^1.0.0 failed to resolve
    $ npm install --ignore-scripts --no-audit --no-fund --legacy-peer-deps
    npm error code E404
    npm error 404 Not Found - GET http://registry.example/@radix-ui%2freact-badge - Not found
    npm error 404
    npm error 404  The requested resource '@radix-ui/react-badge@^1.0.0' could not be found or you do not have permission to access it.
    npm error 404
    npm error 404 Note that you can also install from a
    npm error 404 tarball, folder, http url, or git url.
    npm error A complete log of this run can be found in: /store/npm/_logs/2026-12-27T07_36_52_400Z-debug-0.log

- name: a package that doesn't exist has self-signed-certificate in its name
  tool: bun 1.5.0, npm 11.13.0
  stage: install
  expected: app_failed
  near_miss: true
  output: |
    $ bun install --ignore-scripts --no-progress --linker=hoisted --backend=hardlink
    bun install v1.5.0 (9749a871a)
    Resolving dependencies
    Resolved, downloaded and extracted [1]
    error: GET http://registry.example/react-self-signed-certificate - 404
    error: react-self-signed-certificate@^1.0.0 failed to resolve
    $ npm install --ignore-scripts --no-audit --no-fund --legacy-peer-deps
    npm error code E404
    npm error 404 Not Found - GET http://registry.example/react-self-signed-certificate - Not found
    npm error 404
    npm error 404  The requested resource 'react-self-signed-certificate@^1.0.0' could not be found or you do not have permission to access it.
    npm error 404
    npm error 404 Note that you can also install from a
    npm error 404 tarball, folder, http url, or git url.
    npm error A complete log of this run can be found in: /store/npm/_logs/2026-12-27T07_37_00_806Z-debug-0.log

- name: a package that doesn't exist has network-timeout in its name
  tool: bun 1.5.0, yarn 1.22.22
  stage: install
  expected: app_failed
  near_miss: true
  output: |
    $ bun install --ignore-scripts --no-progress --linker=hoisted --backend=hardlink
    bun install v1.5.0 (9749a871a)
    Resolving dependencies
    Resolved, downloaded and extracted [1]
    error: GET http://registry.example/use-network-timeout - 404
    error: use-network-timeout@^1.0.0 failed to resolve
    $ npx --yes --ignore-scripts yarn@1 install --ignore-scripts --ignore-engines --non-interactive
    yarn install v1.22.22
    info No lockfile found.
    [1/4] Resolving packages...
    error Error: http://registry.example/use-network-timeout: Not found
        at params.callback [as _callback] (/store/npm/_npx/02acd47266a5176e/node_modules/yarn/lib/cli.js:66680:18)
        at self.callback (/store/npm/_npx/02acd47266a5176e/node_modules/yarn/lib/cli.js:141410:22)
        at Request.emit (node:events:509:28)
        at Request.<anonymous> (/store/npm/_npx/02acd47266a5176e/node_modules/yarn/lib/cli.js:142382:10)
        at Request.emit (node:events:509:28)
        at IncomingMessage.<anonymous> (/store/npm/_npx/02acd47266a5176e/node_modules/yarn/lib/cli.js:142304:12)
        at Object.onceWrapper (node:events:630:28)
        at IncomingMessage.emit (node:events:521:24)
        at endReadableNT (node:internal/streams/readable:1735:12)
        at process.processTicksAndRejections (node:internal/process/task_queues:90:21)
    info Visit https://yarnpkg.com/en/docs/cli/install for documentation about this command.

- name: a package that doesn't exist has 503 in its name
  tool: bun 1.5.0, pnpm 10.34.10
  stage: install
  expected: app_failed
  near_miss: true
  output: |
    $ bun install --ignore-scripts --no-progress --linker=hoisted --backend=hardlink
    bun install v1.5.0 (9749a871a)
    Resolving dependencies
    Resolved, downloaded and extracted [1]
    error: GET http://registry.example/http-503-page - 404
    error: http-503-page@^1.0.0 failed to resolve
    $ npx --yes --ignore-scripts pnpm@10 install --ignore-scripts --no-frozen-lockfile --store-dir=/store/pnpm
     ERR_PNPM_FETCH_404  GET http://registry.example/http-503-page: Not Found - 404

    This error happened while installing a direct dependency of /store/trees/partial-b69yCJ/tree

    http-503-page is not in the npm registry, or you have no permission to fetch it.

    No authorization header was set for the request.

- name: one package doesn't exist, while another's request meets a 503
  tool: bun 1.5.0, npm 11.13.0
  stage: install
  expected: app_failed
  near_miss: true
  output: |
    $ bun install --ignore-scripts --no-progress --linker=hoisted --backend=hardlink
    bun install v1.5.0 (9749a871a)
    Resolving dependencies
    Resolved, downloaded and extracted [7]
    error: GET http://registry.example/@radix-ui%2freact-sheet - 404

    error: GET http://registry.example/dayjs - 503
    error: @radix-ui/react-sheet@^1.0.0 failed to resolve
    error: dayjs@^1.11.0 failed to resolve
    $ npm install --ignore-scripts --no-audit --no-fund --legacy-peer-deps
    npm error code E404
    npm error 404 Not Found - GET http://registry.example/@radix-ui%2freact-sheet - Not found
    npm error 404
    npm error 404  The requested resource '@radix-ui/react-sheet@^1.0.0' could not be found or you do not have permission to access it.
    npm error 404
    npm error 404 Note that you can also install from a
    npm error 404 tarball, folder, http url, or git url.
    npm error A complete log of this run can be found in: /store/npm/_logs/2026-12-27T07_36_56_838Z-debug-0.log

- name: a version that doesn't exist has 503 in it
  tool: bun 1.5.0, npm 11.13.0
  stage: install
  expected: app_failed
  near_miss: true
  output: |
    $ bun install --ignore-scripts --no-progress --linker=hoisted --backend=hardlink
    bun install v1.5.0 (9749a871a)
    Resolving dependencies
    Resolved, downloaded and extracted [2]
    error: No version matching "^2.503.0" found for specifier "ms" (but package exists)
    error: ms@^2.503.0 failed to resolve
    $ npm install --ignore-scripts --no-audit --no-fund --legacy-peer-deps
    npm error code ETARGET
    npm error notarget No matching version found for ms@^2.503.0.
    npm error notarget In most cases you or one of your dependencies are requesting a package version that doesn't exist.
    npm error A complete log of this run can be found in: /store/npm/_logs/2026-12-27T07_38_47_833Z-debug-0.log

- name: p-timeout has no such version
  tool: bun 1.5.0, npm 11.13.0
  stage: install
  expected: app_failed
  near_miss: true
  output: |
    $ bun install --ignore-scripts --no-progress --linker=hoisted --backend=hardlink
    bun install v1.5.0 (9749a871a)
    Resolving dependencies
    Resolved, downloaded and extracted [2]
    error: No version matching "^99.0.0" found for specifier "p-timeout" (but package exists)
    error: p-timeout@^99.0.0 failed to resolve
    $ npm install --ignore-scripts --no-audit --no-fund --legacy-peer-deps
    npm error code ETARGET
    npm error notarget No matching version found for p-timeout@^99.0.0.
    npm error notarget In most cases you or one of your dependencies are requesting a package version that doesn't exist.
    npm error A complete log of this run can be found in: /store/npm/_logs/2026-12-27T07_38_46_272Z-debug-0.log

- name: pnpm finds no matching version
  tool: pnpm 10.34.10
  stage: install
  expected: app_failed
  output: |
    $ npx --yes --ignore-scripts pnpm@10 install --ignore-scripts --no-frozen-lockfile --store-dir=/store/pnpm
     ERR_PNPM_NO_MATCHING_VERSION  No matching version found for ms@^7.0.0 while fetching it from https://registry.example/

    This error happened while installing a direct dependency of /store/trees/partial-USneW7/tree

    The latest release of ms is "2.1.3". Published at 12/8/2020

    If you need the full list of all 32 published versions run "pnpm view ms versions".

- name: yarn finds no match for a version with 429 in it
  tool: yarn 1.22.22
  stage: install
  expected: app_failed
  near_miss: true
  output: |
    $ npx --yes --ignore-scripts yarn@1 install --ignore-scripts --ignore-engines --non-interactive
    yarn install v1.22.22
    info No lockfile found.
    [1/4] Resolving packages...
    error Couldn't find any versions for "ms" that matches "^2.429.0"
    info Visit https://yarnpkg.com/en/docs/cli/install for documentation about this command.

- name: a version is neither a range nor a valid tag
  tool: npm 11.13.0
  stage: install
  expected: app_failed
  output: |
    $ npm install --ignore-scripts --no-audit --no-fund
    npm error code EINVALIDTAGNAME
    npm error Invalid tag name "latest stable" of package "ms@latest stable": Tags may not have any characters that encodeURIComponent encodes.
    npm error A complete log of this run can be found in: /store/npm/_logs/2026-12-27T07_39_07_578Z-debug-0.log

- name: react and react-dom conflict as peers in a strict install
  tool: npm 11.13.0
  stage: install
  expected: app_failed
  output: |
    $ npm install --ignore-scripts --no-audit --no-fund
    npm error code ERESOLVE
    npm error ERESOLVE unable to resolve dependency tree
    npm error
    npm error While resolving: undefined@undefined
    npm error Found: react@19.3.1
    npm error node_modules/react
    npm error   react@"19.3.1" from the root project
    npm error
    npm error Could not resolve dependency:
    npm error peer react@"^18.3.1" from react-dom@18.3.1
    npm error node_modules/react-dom
    npm error   react-dom@"18.3.1" from the root project
    npm error
    npm error Fix the upstream dependency conflict, or retry this command with --force or --legacy-peer-deps to accept an incorrect (and potentially broken) dependency resolution.
    npm error
    npm error
    npm error For a full report see:
    npm error /store/npm/_logs/2026-12-27T07_39_01_137Z-eresolve-report.txt
    npm error A complete log of this run can be found in: /store/npm/_logs/2026-12-27T07_39_01_137Z-debug-0.log

- name: an override conflicts with a direct dependency
  tool: npm 11.13.0
  stage: install
  expected: app_failed
  output: |
    $ npm install --ignore-scripts --no-audit --no-fund
    npm error code EOVERRIDE
    npm error Override for ms@^2.1.0 conflicts with direct dependency
    npm error A complete log of this run can be found in: /store/npm/_logs/2026-12-27T07_38_59_746Z-debug-0.log

- name: an override names a version that doesn't exist
  tool: bun 1.5.0, npm 11.13.0
  stage: install
  expected: app_failed
  output: |
    $ bun install --ignore-scripts --no-progress --linker=hoisted --backend=hardlink
    bun install v1.5.0 (9749a871a)
    Resolving dependencies
    Resolved, downloaded and extracted [2]
    error: No version matching "9.9.9" found for specifier "ms" (but package exists)
    error: ms@^2.1.3 failed to resolve
    $ npm install --ignore-scripts --no-audit --no-fund --legacy-peer-deps
    npm error code ETARGET
    npm error notarget No matching version found for ms@9.9.9.
    npm error notarget In most cases you or one of your dependencies are requesting a package version that doesn't exist.
    npm error A complete log of this run can be found in: /store/npm/_logs/2026-12-27T07_38_44_582Z-debug-0.log

- name: an override names a tarball off the registry, and the proxy answers 403
  tool: bun 1.5.0, npm 11.13.0
  stage: install
  expected: unsupported
  near_miss: true
  output: |
    $ bun install --ignore-scripts --no-progress --linker=hoisted --backend=hardlink
    bun install v1.5.0 (9749a871a)
    Resolving dependencies
    Resolved, downloaded and extracted [1]
    error: GET http://127.0.0.1:41423/ms.tgz - 403
    error: ms@^2.1.3 failed to resolve
    $ npm install --ignore-scripts --no-audit --no-fund --legacy-peer-deps
    npm error code E403
    npm error 403 403 Forbidden - GET http://127.0.0.1:41423/ms.tgz
    npm error 403 In most cases, you or one of your dependencies are requesting a package version that is forbidden by your security policy, or on a server you do not have access to.
    npm error A complete log of this run can be found in: /store/npm/_logs/2026-12-27T07_38_42_746Z-debug-0.log
  facts:
    refused_hosts: ["127.0.0.1:41423"]

- name: the registry itself answers 403, and npm blames the app's dependencies
  tool: bun 1.5.0, npm 11.13.0
  stage: install
  expected: harness_failed
  near_miss: true
  output: |
    $ bun install --ignore-scripts --no-progress --linker=hoisted --backend=hardlink
    bun install v1.5.0 (9749a871a)
    Resolving dependencies
    Resolved, downloaded and extracted [1]
    error: GET http://registry.example/axios - 403
    error: axios@^1.7.0 failed to resolve
    $ npm install --ignore-scripts --no-audit --no-fund --legacy-peer-deps
    npm error code E403
    npm error 403 403 Forbidden - GET http://registry.example/axios
    npm error 403 In most cases, you or one of your dependencies are requesting a package version that is forbidden by your security policy, or on a server you do not have access to.
    npm error A complete log of this run can be found in: /store/npm/_logs/2026-12-27T07_48_23_558Z-debug-0.log

- name: the registry answers 503
  tool: bun 1.5.0, npm 11.13.0
  stage: install
  expected: harness_failed
  output: |
    $ bun install --ignore-scripts --no-progress --linker=hoisted --backend=hardlink
    bun install v1.5.0 (9749a871a)
    Resolving dependencies
    Resolved, downloaded and extracted [6]
    error: GET http://registry.example/dayjs - 503
    error: dayjs@^1.11.0 failed to resolve
    $ npm install --ignore-scripts --no-audit --no-fund --legacy-peer-deps
    npm error code E503
    npm error 503 Service Unavailable - GET http://registry.example/dayjs
    npm error A complete log of this run can be found in: /store/npm/_logs/2026-12-27T07_37_11_850Z-debug-0.log

- name: the registry lists a package but answers 503 for its tarball
  tool: bun 1.5.0, npm 11.13.0
  stage: install
  expected: harness_failed
  output: |
    $ bun install --ignore-scripts --no-progress --linker=hoisted --backend=hardlink
    bun install v1.5.0 (9749a871a)
    Resolving dependencies
    Resolved, downloaded and extracted [8]
    error: GET http://registry.example/mitt/-/mitt-3.0.1.tgz - 503
    $ npm install --ignore-scripts --no-audit --no-fund --legacy-peer-deps
    npm error code E503
    npm error 503 Service Unavailable - GET http://registry.example/mitt/-/mitt-3.0.1.tgz
    npm error A complete log of this run can be found in: /store/npm/_logs/2026-12-27T07_48_29_103Z-debug-0.log

- name: the registry limits the rate
  tool: bun 1.5.0, npm 11.13.0
  stage: install
  expected: harness_failed
  output: |
    $ bun install --ignore-scripts --no-progress --linker=hoisted --backend=hardlink
    bun install v1.5.0 (9749a871a)
    Resolving dependencies
    Resolved, downloaded and extracted [6]
    error: GET http://registry.example/zod - 429
    error: zod@^3.23.0 failed to resolve
    $ npm install --ignore-scripts --no-audit --no-fund --legacy-peer-deps
    npm error code E429
    npm error 429 Too Many Requests - GET http://registry.example/zod
    npm error A complete log of this run can be found in: /store/npm/_logs/2026-12-27T07_37_05_433Z-debug-0.log

- name: the registry wants credentials for a public package
  tool: bun 1.5.0, npm 11.13.0
  stage: install
  expected: harness_failed
  output: |
    $ bun install --ignore-scripts --no-progress --linker=hoisted --backend=hardlink
    bun install v1.5.0 (9749a871a)
    Resolving dependencies
    Resolved, downloaded and extracted [1]
    error: GET http://registry.example/uuid - 401
    error: uuid@^9.0.0 failed to resolve
    $ npm install --ignore-scripts --no-audit --no-fund --legacy-peer-deps
    npm error code E401
    npm error 401 Unauthorized - GET http://registry.example/uuid
    npm error A complete log of this run can be found in: /store/npm/_logs/2026-12-27T07_36_48_617Z-debug-0.log

- name: the registry resets the connection
  tool: bun 1.5.0, npm 11.13.0
  stage: install
  expected: harness_failed
  output: |
    $ bun install --ignore-scripts --no-progress --linker=hoisted --backend=hardlink
    bun install v1.5.0 (9749a871a)
    Resolving dependencies
    Resolved, downloaded and extracted [6]
    error: ConnectionClosed downloading package manifest nanoid
    error: nanoid@^5.0.0 failed to resolve
    $ npm install --ignore-scripts --no-audit --no-fund --legacy-peer-deps
    npm error code ECONNRESET
    npm error errno ECONNRESET
    npm error network request to http://registry.example/nanoid failed, reason: socket hang up
    npm error network This is a problem related to network connectivity.
    npm error network In most cases you are behind a proxy or have bad network settings.
    npm error network
    npm error network If you are behind a proxy, please make sure that the 'proxy' config is set properly.  See: 'npm help config'
    npm error A complete log of this run can be found in: /store/npm/_logs/2026-12-27T07_37_45_338Z-debug-0.log

- name: nothing listens at the registry's address
  tool: bun 1.5.0, npm 11.13.0
  stage: install
  expected: harness_failed
  output: |
    $ bun install --ignore-scripts --no-progress --linker=hoisted --backend=hardlink
    bun install v1.5.0 (9749a871a)
    Resolving dependencies
    Resolved, downloaded and extracted [6]
    error: ConnectionRefused downloading package manifest @hookform/resolvers
    error: @hookform/resolvers@^3.0.0 failed to resolve
    $ npm install --ignore-scripts --no-audit --no-fund --legacy-peer-deps
    npm error code ECONNRESET
    npm error errno ECONNRESET
    npm error network request to http://registry.example/@hookform%2fresolvers failed, reason: socket hang up
    npm error network This is a problem related to network connectivity.
    npm error network In most cases you are behind a proxy or have bad network settings.
    npm error network
    npm error network If you are behind a proxy, please make sure that the 'proxy' config is set properly.  See: 'npm help config'
    npm error A complete log of this run can be found in: /store/npm/_logs/2026-12-27T07_37_40_472Z-debug-0.log

- name: the registry's certificate is self-signed
  tool: bun 1.5.0, npm 11.13.0
  stage: install
  expected: harness_failed
  output: |
    $ bun install --ignore-scripts --no-progress --linker=hoisted --backend=hardlink
    bun install v1.5.0 (9749a871a)
    Resolving dependencies
    Resolved, downloaded and extracted [1]
    error: DEPTH_ZERO_SELF_SIGNED_CERT downloading package manifest @tanstack/query-core
    error: @tanstack/query-core@^5.0.0 failed to resolve
    $ npm install --ignore-scripts --no-audit --no-fund --legacy-peer-deps
    npm error code DEPTH_ZERO_SELF_SIGNED_CERT
    npm error errno DEPTH_ZERO_SELF_SIGNED_CERT
    npm error request to https://registry.example/@tanstack%2fquery-core failed, reason: self-signed certificate; if the root CA is installed locally, try running Node.js with --use-system-ca
    npm error A complete log of this run can be found in: /store/npm/_logs/2026-12-27T07_37_49_422Z-debug-0.log

- name: the registry sends half of a tarball
  tool: bun 1.5.0, npm 11.13.0
  stage: install
  expected: harness_failed
  output: |
    $ bun install --ignore-scripts --no-progress --linker=hoisted --backend=hardlink
    bun install v1.5.0 (9749a871a)
    Resolving dependencies
    error: Integrity check failed for tarball: clsx
    Resolved, downloaded and extracted [4]
    error: IntegrityCheckFailed extracting tarball from clsx
    $ npm install --ignore-scripts --no-audit --no-fund --legacy-peer-deps
    npm warn tarball tarball data for clsx@http://registry.example/clsx/-/clsx-2.1.1.tgz (sha512-eYm0QWBtUrBWZWG0d386OGAw16Z995PiOVo2B7bjWSbHedGl5e0ZWaq65kOGgUSNesEIDkB9ISbTg/JK9dhCZA==) seems to be corrupted. Trying again.
    npm warn tarball tarball data for clsx@http://registry.example/clsx/-/clsx-2.1.1.tgz (sha512-eYm0QWBtUrBWZWG0d386OGAw16Z995PiOVo2B7bjWSbHedGl5e0ZWaq65kOGgUSNesEIDkB9ISbTg/JK9dhCZA==) seems to be corrupted. Trying again.
    npm error code EINTEGRITY
    npm error sha512-eYm0QWBtUrBWZWG0d386OGAw16Z995PiOVo2B7bjWSbHedGl5e0ZWaq65kOGgUSNesEIDkB9ISbTg/JK9dhCZA== integrity checksum failed when using sha512: wanted sha512-eYm0QWBtUrBWZWG0d386OGAw16Z995PiOVo2B7bjWSbHedGl5e0ZWaq65kOGgUSNesEIDkB9ISbTg/JK9dhCZA== but got sha512-DxGIaPCpasZiTlk2n1xk3DBRfn0ZxhlZPjDI6oAi73h0LycyaoHT2QGlDeHOUu1JuaQARsuQ1wq3k3N1a2soZQ==. (1968 bytes)
    npm error A complete log of this run can be found in: /store/npm/_logs/2026-12-27T07_37_17_236Z-debug-0.log

- name: pnpm meets a 503
  tool: pnpm 10.34.10
  stage: install
  expected: harness_failed
  output: |
    $ npx --yes --ignore-scripts pnpm@10 install --ignore-scripts --no-frozen-lockfile --store-dir=/store/pnpm
     WARN  GET http://registry.example/dayjs error (503). Will retry in 1 second. 1 retries left.
     ERR_PNPM_FETCH_503  GET http://registry.example/dayjs: Service Unavailable - 503

    This error happened while installing a direct dependency of /store/trees/partial-k3N9hR/tree

- name: pnpm meets a 401
  tool: pnpm 10.34.10
  stage: install
  expected: harness_failed
  output: |
    $ npx --yes --ignore-scripts pnpm@10 install --ignore-scripts --no-frozen-lockfile --store-dir=/store/pnpm
     ERR_PNPM_FETCH_401  GET http://registry.example/uuid: Unauthorized - 401

    This error happened while installing a direct dependency of /store/trees/partial-jeY4jv/tree

    No authorization header was set for the request.

    These authorization settings were found:
    @jsr:registry=https://registry.example/
    @tanstack:registry=https://registry.example/
    @hookform:registry=http://registry.example/

- name: pnpm meets a self-signed certificate
  tool: pnpm 10.34.10
  stage: install
  expected: harness_failed
  output: |
    $ npx --yes --ignore-scripts pnpm@10 install --ignore-scripts --no-frozen-lockfile --store-dir=/store/pnpm
     WARN  GET https://registry.example/@tanstack%2Fquery-core error (DEPTH_ZERO_SELF_SIGNED_CERT). Will retry in 1 second. 1 retries left.
     ERR_PNPM_META_FETCH_FAIL  GET https://registry.example/@tanstack%2Fquery-core: request to https://registry.example/@tanstack%2Fquery-core failed, reason: self-signed certificate; if the root CA is installed locally, try running Node.js with --use-system-ca

    This error happened while installing a direct dependency of /store/trees/partial-sV4Wpk/tree

- name: yarn meets a self-signed certificate
  tool: yarn 1.22.22
  stage: install
  expected: harness_failed
  output: |
    $ npx --yes --ignore-scripts yarn@1 install --ignore-scripts --ignore-engines --non-interactive
    yarn install v1.22.22
    info No lockfile found.
    [1/4] Resolving packages...
    error Error: self-signed certificate; if the root CA is installed locally, try running Node.js with --use-system-ca
        at TLSSocket.onConnectSecure (node:internal/tls/wrap:1656:34)
        at TLSSocket.emit (node:events:509:28)
        at TLSSocket._finishInit (node:internal/tls/wrap:1102:8)
        at ssl.onhandshakedone (node:internal/tls/wrap:888:12)
    info Visit https://yarnpkg.com/en/docs/cli/install for documentation about this command.

- name: yarn meets a 503 for a tarball
  tool: yarn 1.22.22
  stage: install
  expected: harness_failed
  output: |
    $ npx --yes --ignore-scripts yarn@1 install --ignore-scripts --ignore-engines --non-interactive
    yarn install v1.22.22
    info No lockfile found.
    [1/4] Resolving packages...
    [2/4] Fetching packages...
    error Error: http://registry.example/mitt/-/mitt-3.0.1.tgz: Request failed "503 Service Unavailable"
        at ResponseError.ExtendableBuiltin (/store/npm/_npx/02acd47266a5176e/node_modules/yarn/lib/cli.js:696:66)
        at new ResponseError (/store/npm/_npx/02acd47266a5176e/node_modules/yarn/lib/cli.js:802:124)
        at Request.<anonymous> (/store/npm/_npx/02acd47266a5176e/node_modules/yarn/lib/cli.js:66750:16)
        at Request.emit (node:events:509:28)
        at module.exports.Request.onRequestResponse (/store/npm/_npx/02acd47266a5176e/node_modules/yarn/lib/cli.js:142287:10)
        at ClientRequest.emit (node:events:509:28)
        at HTTPParser.parserOnIncomingClient (node:_http_client:798:27)
        at HTTPParser.parserOnHeadersComplete (node:_http_common:125:17)
        at Socket.socketOnData (node:_http_client:633:22)
        at Socket.emit (node:events:509:28)
    info Visit https://yarnpkg.com/en/docs/cli/install for documentation about this command.

- name: yarn crashes with a stack trace after repeated 502s
  tool: bun 1.5.0, yarn 1.22.22
  stage: install
  expected: harness_failed
  output: |
    $ bun install --ignore-scripts --no-progress --linker=hoisted --backend=hardlink
    bun install v1.5.0 (9749a871a)
    Resolving dependencies
    Resolved, downloaded and extracted [6]
    error: GET http://registry.example/lodash - 502
    error: lodash@^4.17.21 failed to resolve
    $ npx --yes --ignore-scripts yarn@1 install --ignore-scripts --ignore-engines --non-interactive
    yarn install v1.22.22
    info No lockfile found.
    [1/4] Resolving packages...
    info There appears to be trouble with the npm registry (returned undefined). Retrying...
    info There appears to be trouble with the npm registry (returned undefined). Retrying...
    info There appears to be trouble with the npm registry (returned undefined). Retrying...
    info There appears to be trouble with the npm registry (returned undefined). Retrying...
    /store/npm/_npx/02acd47266a5176e/node_modules/yarn/lib/cli.js:66658
                throw new (_errors || _load_errors()).ResponseError(_this3.reporter.lang('requestFailed', description), res.statusCode);
                ^

    ResponseError: Request failed "502 Bad Gateway"
        at ResponseError.ExtendableBuiltin (/store/npm/_npx/02acd47266a5176e/node_modules/yarn/lib/cli.js:696:66)
        at new ResponseError (/store/npm/_npx/02acd47266a5176e/node_modules/yarn/lib/cli.js:802:124)
        at params.callback [as _callback] (/store/npm/_npx/02acd47266a5176e/node_modules/yarn/lib/cli.js:66658:19)
        at self.callback (/store/npm/_npx/02acd47266a5176e/node_modules/yarn/lib/cli.js:141410:22)
        at Request.emit (node:events:509:28)
        at Request.<anonymous> (/store/npm/_npx/02acd47266a5176e/node_modules/yarn/lib/cli.js:142382:10)
        at Request.emit (node:events:509:28)
        at IncomingMessage.<anonymous> (/store/npm/_npx/02acd47266a5176e/node_modules/yarn/lib/cli.js:142304:12)
        at Object.onceWrapper (node:events:630:28)
        at IncomingMessage.emit (node:events:521:24) {
      responseCode: 502
    }

    Node.js v24.16.0

- name: bun reports a 401, which yarn then words as a missing package
  tool: bun 1.5.0, yarn 1.22.22
  stage: install
  expected: harness_failed
  near_miss: true
  output: |
    $ bun install --ignore-scripts --no-progress --linker=hoisted --backend=hardlink
    bun install v1.5.0 (9749a871a)
    Resolving dependencies
    Resolved, downloaded and extracted [1]
    error: GET http://registry.example/uuid - 401
    error: uuid@^9.0.0 failed to resolve
    $ npx --yes --ignore-scripts yarn@1 install --ignore-scripts --ignore-engines --non-interactive
    yarn install v1.22.22
    info No lockfile found.
    [1/4] Resolving packages...
    error Couldn't find package "uuid" on the "npm" registry.
    info Visit https://yarnpkg.com/en/docs/cli/install for documentation about this command.

- name: yarn alone words a 401 as a missing package
  tool: yarn 1.22.22
  stage: install
  expected: harness_failed
  near_miss: true
  output: |
    $ npx --yes --ignore-scripts yarn@1 install --ignore-scripts --ignore-engines --non-interactive
    yarn install v1.22.22
    info No lockfile found.
    [1/4] Resolving packages...
    error Couldn't find package "uuid" on the "npm" registry.
    info Visit https://yarnpkg.com/en/docs/cli/install for documentation about this command.
