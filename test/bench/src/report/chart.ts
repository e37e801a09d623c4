import { type Figures, ranking } from './figures.js';

const colours = { kit: '#e0234e', peer: '#57606a', route: '#8c959f', floor: '#c4ccd4' };
const [panelWidth, labelWidth, barWidth, rowHeight, titleHeight] = [460, 190, 215, 20, 44];

function panel(figures: Figures) {
  const rows = ranking(figures);
  const bars = rows.map((row, index) => {
    const y = titleHeight + index * rowHeight;
    const width = Math.max(1, Math.round((row.cpuMicros / rows.at(-1).cpuMicros) * barWidth));
    return `<text x="${labelWidth - 8}" y="${y + 11}" text-anchor="end">${row.label}</text>
<rect x="${labelWidth}" y="${y}" width="${width}" height="14" fill="${colours[row.role]}"/>
<text x="${labelWidth + width + 6}" y="${y + 11}">${row.cpuMicros.toFixed(0)}</text>`;
  });
  return [
    `<text x="${labelWidth}" y="34" font-size="14" font-weight="bold">${figures.name}</text>`,
    ...bars,
  ].join('\n');
}

/** Bars of CPU time, in a panel with its own scale for each workload. */
export function renderChart(results: Figures[], title: string) {
  const panelHeight =
    titleHeight + rowHeight * Math.max(...results.map((figures) => ranking(figures).length));
  const [width, height] = [2 * panelWidth, 40 + panelHeight * Math.ceil(results.length / 2)];
  const panels = results.map((result, index) => {
    const [x, y] = [(index % 2) * panelWidth, 28 + Math.floor(index / 2) * panelHeight];
    return `<g transform="translate(${x} ${y})">\n${panel(result)}\n</g>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#1f2328">
<rect width="100%" height="100%" fill="#fff"/>
<text x="50%" y="26" text-anchor="middle" font-size="16">${title}</text>
${panels.join('\n')}
</svg>
`;
}
