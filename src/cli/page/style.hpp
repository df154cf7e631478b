#pragma once

#include <string_view>

namespace recsys::cli {

// The classes "model-1" and up. Further models use them again.
inline constexpr std::size_t kModelColours = 8;

inline constexpr std::string_view kStyleSheet = R"(
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1c2330; --soft: #5d6778; --rule: #e3e6ec;
  --hit: #d9f3e3; --note: #fff6dd; }
.baseline { color: #7b8494 } .model-1 { color: #2266d1 } .model-2 { color: #d9640d } .model-3 { color: #0b9268 }
.model-4 { color: #c23a8a } .model-5 { color: #7a52cc } .model-6 { color: #a38200 } .model-7 { color: #1593b5 }
.model-8 { color: #cf3838 }
@media (prefers-color-scheme: dark) {
  :root { --page: #12151b; --card: #1b2029; --ink: #e6e9ef; --soft: #9aa4b5; --rule: #2e3542; --hit: #17432d;
    --note: #3a3217; }
  .baseline { color: #98a1b2 } .model-1 { color: #64a0ff } .model-2 { color: #ff9a4d } .model-3 { color: #39c99a }
  .model-4 { color: #f078bb } .model-5 { color: #ad8cf5 } .model-6 { color: #dcbb3a } .model-7 { color: #4cc5e6 }
  .model-8 { color: #ff7373 }
}
* { box-sizing: border-box; print-color-adjust: exact }
body { max-width: 1180px; margin: 0 auto; padding: 40px 20px; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 30px; letter-spacing: -.01em }
h2 { margin: 0; font-size: 18px }
h3 { margin: 0 0 6px; font-size: 13px }
header p { margin: 6px 0 24px; font-size: 18px }
main { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 440px), 1fr)); gap: 20px }
section { min-width: 0; padding: 20px 22px; background: var(--card); border: 1px solid var(--rule); border-radius: 10px;
  overflow-x: auto; break-inside: avoid }
.wide { grid-column: 1 / -1 }
.caption, footer { margin: 2px 0 14px; color: var(--soft); font-size: 13.5px }
footer { margin-top: 20px }
small { color: var(--soft); font-size: 12px; font-weight: 400 }
.note { margin: 10px 0 0; padding: 6px 12px; border-radius: 6px; background: var(--note); font-size: 13.5px }

table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: 7px 0 7px 14px; border-top: 1px solid var(--rule); text-align: right; white-space: nowrap }
thead th { border: 0; color: var(--soft); font-size: 12.5px; font-weight: 500; vertical-align: bottom }
tr > :first-child { min-width: 7em; padding-left: 0; text-align: left; white-space: normal }
table + table { margin-top: 18px }
details table { width: auto; min-width: 60% }
details td { padding-block: 3px }
.best { font-weight: 700 }
.dot { display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 50%; background: currentColor }
.swatch { display: inline-block; width: 14px; height: 10px; margin-right: 6px; border-radius: 2px }
.legend { display: flex; flex-wrap: wrap; gap: 2px 16px; margin-top: 8px; font-size: 13px }
.meter { width: 14%; min-width: 80px }
.meter div { height: 10px; border-radius: 2px; background: currentColor }
.bands { width: 62% }
.bands div { display: flex; overflow: hidden; border-radius: 3px; font-size: 11.5px; line-height: 22px; text-align: center }
.bands span { height: 22px }
.band-0 { background: #16326b; color: #fff } .band-1 { background: #3568bd; color: #fff }
.band-2 { background: #8db4ec; color: #10203d } .band-3 { background: #d7e4f7; color: #10203d }

svg { display: block; width: 100% }
svg text { fill: var(--soft); font-size: 12px; text-anchor: middle }
svg .start { text-anchor: start } svg .end { text-anchor: end } svg .detail { font-size: 10px }
svg .label { fill: currentColor; font-weight: 600; stroke: var(--card); stroke-width: 3; paint-order: stroke }
.grid { stroke: var(--rule) } .axis { stroke: var(--soft) }
.interval { stroke: currentColor; stroke-width: 1.5; opacity: .5 }
polyline { fill: none; stroke: currentColor; stroke-width: 2 }
circle { fill: currentColor; stroke: var(--card) }

details { padding: 9px 0; border-top: 1px solid var(--rule) }
summary { cursor: pointer; font-weight: 600 }
.sample { display: flex; flex-wrap: wrap; gap: 0 20px; margin: 10px 0 }
.sample ol, .sample ul { margin: 0 0 10px; padding-left: 24px; font-size: 13px }
.given h3 ~ h3 { margin-top: 8px }
.given { flex: 1 1 240px; padding: 10px 12px; border-radius: 6px; background: var(--page) }
.lists { flex: 4 1 600px; display: grid; grid-template-columns: repeat(auto-fit, minmax(220px, 1fr)); gap: 4px 16px;
  align-content: start; padding-top: 10px }
::marker { color: var(--soft) }
mark { padding: 1px 4px; border-radius: 3px; background: var(--hit); color: inherit; font-weight: 600 }
dl { display: grid; grid-template-columns: minmax(6em, 1fr) 6fr; gap: 6px 20px; margin: 12px 0 0; font-size: 14px }
dt { color: var(--soft) } dd { margin: 0 }
code { font-size: 12.5px }
)";

}  // namespace recsys::cli
