// A response that is left unread would count as a request that is still under way.
(urls) => Promise.all(urls.map((url) => fetch(url, { headers: { accept: "text/html,*/*" } }).then((response) => (response.body?.cancel(), response.status), () => 0)));
