// A viewer links here with "#next=" or "#previous=" and its own name. Past either end lies the index.
const { index, stems, suffix } = JSON.parse(one("#given").textContent);
const [way, from] = location.hash.slice(1).split("=");
const at = stems.indexOf(from);
const neighbour = at >= 0 && stems[at + { previous: -1, next: 1 }[way]];
location.replace(neighbour ? `../${neighbour}${suffix}` : `../${index}#page-${from}`);
