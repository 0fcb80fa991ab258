export function loadSet(key) {
  return new Set(JSON.parse(localStorage.getItem(key) ?? "[]"));
}

export function saveSet(key, values) {
  localStorage.setItem(key, JSON.stringify([...values]));
}
