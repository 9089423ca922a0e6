// The comparison as one HTML page. Names and messages are escaped, and the script reads none of them.
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include <warpath/compare.h>

#include "host/compare/heat_map.h"
#include "host/compare/pair.h"
#include "host/image/display/exposure.h"
#include "host/report/markup.h"
#include "host/system/files.h"

namespace warpath {
namespace {

using report::escape_markup;
using report::to_base64;

constexpr std::string_view style = R"css(
body { margin: 24px auto; max-width: 1280px; padding: 0 16px; font: 15px/1.5 system-ui, sans-serif;
       background: #1b1c1f; color: #e4e4e6; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 24px; }
.identical, .noise { color: #7fd48b; } .different { color: #ff8a7a; } .unknown, .warning { color: #f0c964; }
.row { display: flex; flex-wrap: wrap; gap: 8px 32px; margin: 8px 0; }
.names { justify-content: space-between; }
#stage { position: relative; margin: auto; cursor: ew-resize; touch-action: none; user-select: none; }
#stage canvas, #stage img { display: block; width: 100%; image-rendering: pixelated; pointer-events: none; }
#stage #test, #stage img, #divider, #region { position: absolute; top: 0; }
#divider { height: 100%; border-left: 1px solid white; }
#region { box-sizing: border-box; border: 2px solid #ff8a7a; }
input { vertical-align: middle; } input[type=range] { width: 220px; }
th { padding-right: 24px; text-align: left; font-weight: normal; color: #a0a2a8; }
)css";

constexpr std::string_view script = R"js(
const byId = id => document.getElementById(id);
const pictures = ['test', 'reference'].map(name => {
  const text = atob(byId(name + '-values').textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; ++at) bytes[at] = text.charCodeAt(at);
  return {canvas: byId(name), codes: new Uint16Array(bytes.buffer)};
});
const valueOfCode = new Float32Array(Uint32Array.from({length: 65536}, (_, code) => code << 16).buffer);

function expose() {
  const stops = byId('exposure').valueAsNumber;
  byId('stops').value = stops.toFixed(1) + ' EV';
  const shown = Uint8ClampedArray.from(valueOfCode, value => {
    const linear = value * 2 ** stops;
    return 255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * linear ** (1 / 2.4) - 0.055);
  });
  for (const {canvas, codes} of pictures) {
    const image = new ImageData(canvas.width, canvas.height);
    const texels = image.data.fill(255);
    for (let from = 0, to = 0; from < codes.length; from += 3, to += 4) {
      for (let channel = 0; channel < 3; ++channel) texels[to + channel] = shown[codes[from + channel]];
    }
    canvas.getContext('2d').putImageData(image, 0, 0);
  }
}

function wipe() {
  const share = byId('wipe').valueAsNumber;
  byId('test').style.clipPath = `inset(0 ${100 - share}% 0 0)`;
  byId('divider').style.left = share + '%';
}

function drag(event) {
  if (event.buttons !== 1) return;
  const box = byId('stage').getBoundingClientRect();
  byId('wipe').value = 100 * (event.clientX - box.left) / box.width;
  wipe();
}

function toggleHeat() { byId('heat').style.visibility = byId('show-heat').checked ? 'visible' : 'hidden'; }

byId('exposure').oninput = expose;
byId('wipe').oninput = wipe;
byId('show-heat').oninput = toggleHeat;
byId('stage').onpointerdown = byId('stage').onpointermove = drag;
expose();
wipe();
toggleHeat();
)js";

constexpr std::string_view layout = R"html(<h1 id="verdict" class="{verdict}">{verdict}</h1>
<p id="message">{message}</p>
{warnings}<div class="row">
<label>Wipe <input id="wipe" type="range" min="0" max="100" step="any" value="50"></label>
<label>Exposure <input id="exposure" type="range" min="{darkest}" max="{brightest}" step="0.1" value="{exposure:.1f}">
<output id="stops"></output></label>
<label><input id="show-heat" type="checkbox"> Heat map (orange: test brighter; blue: darker)</label>
</div>
<div class="row names"><span>Test: <b id="test-name">{test}</b></span><span>Reference: <b>{reference}</b></span></div>
<div id="stage" style="max-width: calc(70vh * {width} / {height})">
<canvas id="reference" width="{width}" height="{height}"></canvas>
<canvas id="test" width="{width}" height="{height}"></canvas>
<div id="divider"></div>
<img id="heat" alt="Heat map of the difference" src="data:image/png;base64,{heat}">
{region}</div>
<table id="metrics">
{rows}</table>
<script id="test-values" type="text/plain">{test_values}</script>
<script id="reference-values" type="text/plain">{reference_values}</script>
<script>{script}</script>
)html";

// As bfloat16, which keeps a float's range and is precise enough for an 8-bit display.
std::string encode_values(const ColourPlanes& planes) {
  std::vector<std::uint16_t> codes(3 * planes[0].size());
  for (std::size_t at = 0; at < codes.size(); ++at) {
    codes[at] = static_cast<std::uint16_t>((std::bit_cast<std::uint32_t>(planes[at % 3][at / 3]) + 0x8000U) >> 16);
  }
  return to_base64({reinterpret_cast<const char*>(codes.data()), codes.size() * sizeof(std::uint16_t)});
}

std::string outline_region(const Comparison& comparison, const ImagePair& pair) {
  if (comparison.verdict != Verdict::different || !comparison.evidence) return {};
  const Region& region = comparison.evidence->region;
  return fmt::format(R"(<div id="region" style="left: {:f}%; top: {:f}%; width: {:f}%; height: {:f}%"></div>)",
                     100.0 * region.corner.x / pair.width, 100.0 * region.corner.y / pair.height,
                     100.0 * region.width / pair.width, 100.0 * region.height / pair.height);
}

}  // namespace

void write_comparison_page(const NamedImage& test, std::span<const NamedImage> references, const Comparison& comparison,
                           const std::filesystem::path& file) {
  const ImagePair pair(test, references);
  std::string names;
  for (const NamedImage& reference : references) names += (names.empty() ? "" : ", ") + reference.name;
  std::string warnings;
  for (const std::string& warning : comparison.warnings) {
    warnings += fmt::format("<p class=\"warning\">{}</p>\n", escape_markup(warning));
  }
  std::string rows;
  for (const auto& [label, value] : tabulate(comparison)) rows += fmt::format("<tr><th>{}<td>{}\n", label, value);
  const float exposure = choose_exposure(references[0].image);

  using fmt::arg;
  const std::string body = fmt::format(
      layout, arg("script", script), arg("test", escape_markup(test.name)), arg("reference", escape_markup(names)),
      arg("verdict", name_of(comparison.verdict)), arg("message", escape_markup(comparison.message)),
      arg("warnings", warnings), arg("rows", rows), arg("width", pair.width), arg("height", pair.height),
      arg("exposure", exposure), arg("darkest", std::lrint(exposure) - 12), arg("brightest", std::lrint(exposure) + 12),
      arg("region", outline_region(comparison, pair)), arg("heat", to_base64(encode_heat_map(pair))),
      arg("test_values", encode_values(pair.test)), arg("reference_values", encode_values(pair.reference)));
  replace_file(file, report::html_page(fmt::format("{}: {}", name_of(comparison.verdict), test.name), style, body));
}

}  // namespace warpath
