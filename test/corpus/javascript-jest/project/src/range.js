function range(from, to) {
  return Array.from({ length: to - from }, (_, index) => from + index);
}

module.exports = { range };
