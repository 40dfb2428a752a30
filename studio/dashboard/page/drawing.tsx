/** @jsxImportSource preact */
import type { Drawing } from "../graph.js";

export const Graph = ({ drawing: { width, height, nodes, edges }, label }: { drawing: Drawing; label: string }) => (
  <div class="drawing">
    <svg width={width} height={height} viewBox={`0 0 ${width} ${height}`} aria-label={label}>
      <marker id="tip" viewBox="0 0 8 8" refX={7} refY={4} markerWidth={8} markerHeight={8} orient="auto">
        <path d="M2 1L7 4L2 7" />
      </marker>
      {edges.map(({ from, to, points, back }) => (
        <path key={`${from} ${to}`} d={curveThrough(points)} class={back ? "back" : undefined} marker-end="url(#tip)" />
      ))}
      {nodes.map(({ id, x, y, width, height, label, count, tone }) => (
        <g key={id} class={tone}>
          <rect x={x - width / 2} y={y - height / 2} width={width} height={height} rx={10} />
          <text x={x} y={y}>
            {count ? `${label} · ${count}` : label}
          </text>
        </g>
      ))}
    </svg>
  </div>
);

const curveThrough = (points: { x: number; y: number }[]): string =>
  points
    .map(({ x, y }, index) => {
      const next = points[index + 1];
      if (index === 0) return `M${x} ${y}`;
      return next ? `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}` : `L${x} ${y}`;
    })
    .join("");
