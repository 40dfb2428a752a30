export function split(text) {
  return text.split(/\s+/).filter(Boolean);
}

export function capitalize(word) {
  return word.slice(0, 1).toUpperCase() + word.slice(1);
}
