// A response that is left unread would count as a request that is still under way.
(urls) => Promise.all(urls.map((url) => fetch(url).then((response) => (response.body?.cancel(), response.status), () => 0)));
