#include "cli/page/page.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/commands/evaluate_report.hpp"
#include "cli/page/charts.hpp"
#include "cli/page/samples.hpp"
#include "cli/page/style.hpp"

namespace recsys::cli {
namespace {

using Model = Findings::Model;

double value_of(const Model& model, const std::string& metric) { return model.row["metrics"][metric]["value"]; }

// Of equals, the first.
const Model& best_by(const Findings& findings, const std::string& metric) {
  return *std::ranges::max_element(findings.models, {}, [&](const Model& model) {
    return findings.of_lists ? value_of(model, metric) : -value_of(model, metric);
  });
}

Html verdict(const Findings& findings) {
  const std::string& metric = findings.metrics[0];
  const Model& baseline = findings.models[0];
  const Model& best = best_by(findings, metric);
  if (&best == &baseline) {
    return html("No model beats the baseline, <b>{}</b>, with its {} of {:.4f}.", best.name, metric,
                value_of(best, metric));
  }
  const Json& gain = findings.lead(best)["difference"];
  const bool is_clear = !gain["margin"].is_null() && std::abs(gain["value"].get<double>()) > gain["margin"];
  const Json& margin = findings.lead(best)["margin"];
  const bool has_rival = std::ranges::any_of(std::span(findings.models).subspan(1), [&](const Model& other) {
    return &other != &best && std::abs(value_of(other, metric) - value_of(best, metric)) < margin;
  });
  return html("<b>{}</b> has the best {}: {:.4f}, against {:.4f} for the baseline, {}.{}", best.name, metric,
              value_of(best, metric), value_of(baseline, metric), baseline.name,
              !is_clear   ? " That gap could be chance."
              : has_rival ? " Another model lies within its interval."
                          : "");
}

Html results_table(const Findings& findings, const std::vector<std::string>& metrics, bool with_costs) {
  const std::string& leading = metrics[0];
  Html rows = html("<thead><tr><th>model{}<th>{}<th>against {}", findings.of_lists ? html("<th>") : Html(), leading,
                   findings.models[0].name);
  for (const std::string& metric : std::span(metrics).subspan(1)) rows += html("<th>{}", metric);
  rows += with_costs ? html("<th>training<th>query<tbody>") : html("<tbody>");

  const double longest = value_of(best_by(findings, leading), leading);
  for (const Model& model : findings.models) {
    const auto cell = [&](const std::string& metric, const std::string& text) {
      const bool is_best = value_of(model, metric) == value_of(best_by(findings, metric), metric);
      return html(R"(<td class="{}">{})", is_best ? "best" : "", text);
    };
    const Json& lead = model.row["metrics"][leading];
    rows += html("\n<tr><td>{}", model.tag());
    if (findings.of_lists) {
      rows += html(R"(<td class="meter"><div class="{}" style="width:{:.1f}%"></div>)", model.colour,
                   longest > 0 ? 100 * value_of(model, leading) / longest : 0);
    }
    rows += cell(leading, with_margin(lead, false));
    rows += html("<td>{}", lead.contains("difference") ? with_margin(lead["difference"], true) : "");
    for (const std::string& metric : std::span(metrics).subspan(1)) {
      rows += cell(metric, fmt::format("{:.4f}", value_of(model, metric)));
    }
    if (with_costs) {
      rows += html("<td>{}<td>{}", duration_text(model.row["train_seconds"]),
                   duration_text(model.row["latency"]["median"]));
    }
  }
  return html("<table>{}</table>", rows);
}

Html results(const Findings& findings) {
  const Json& report = findings.report;
  Html content;
  for (std::vector<std::string> metrics : metric_names(report)) {
    // The rest would crowd the table, and say much the same.
    std::erase_if(metrics,
                  [](const std::string& name) { return name.starts_with("capped") || name.starts_with("map"); });
    content += results_table(findings, metrics, content.markup.empty());
  }
  for (const auto& [label, text] : evaluation_notes(report)) {
    content += html(R"(<p class="note"><b>{}:</b> {}</p>)", label, text);
  }
  return section(
      "Results",
      fmt::format("The task is {}; {}. ± is a 95% confidence interval, and the difference from the baseline "
                  "is paired by visitor.",
                  report["task"]["summary"].get<std::string>(), report["split"]["summary"].get<std::string>()),
      content, true);
}

Html written_text(const Json& writing) {
  Html rows;
  for (const std::vector<std::string>& row : writing_rows(writing)) {
    const bool is_heading = rows.markup.empty();
    rows += is_heading ? html("<thead><tr>") : html("\n<tr>");
    for (const std::string& cell : row) rows += is_heading ? html("<th>{}", cell) : html("<td>{}", cell);
    if (is_heading) rows += html("<tbody>");
  }
  return section("Generated text",
                 "What each model wrote, scored against what the visitor wrote. The first two writers are baselines.",
                 html("<table>{}</table>", rows), true);
}

Html method(const Findings& findings, bool is_wide) {
  Html terms;
  for (const auto& [label, text] : evaluation_protocol(findings.report)) terms += html("<dt>{}<dd>{}", label, text);
  for (const Model& model : findings.models) {
    terms += html("<dt>{}<dd><code>{}</code>", model.tag(), to_text(model.row["recipe"]));
  }
  return section("What was measured", "Every question went through the code that answers real queries.",
                 html("<dl>{}</dl>", terms), is_wide);
}

}  // namespace

std::string evaluation_page(const Json& report, const Engine& engine, std::string_view name) {
  const Findings findings(report);
  Html sections = results(findings);
  if (report.contains("writing")) sections += written_text(report["writing"]);
  bool row_is_full = true;
  for (const auto draw : {latency_chart, learning_chart, history_chart, popularity_chart}) {
    const Html chart = draw(findings);
    sections += chart;
    row_is_full ^= !chart.markup.empty();
  }
  // Charts stand two in a row, and the method fills a gap.
  const Html samples = sample_answers(findings, engine);
  sections +=
      row_is_full ? html("{}{}", samples, method(findings, true)) : html("{}{}", method(findings, false), samples);
  return html(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Evaluation of {0}</title>
<style>{1}</style>
<header><h1>Evaluation of {0}</h1><p>{2}</p></header>
<main>
{3}</main>
<footer>recsys {4}</footer>
</html>
)",
              name, Html{std::string(kStyleSheet)}, verdict(findings), sections, std::string_view(recsys_version()))
      .markup;
}

}  // namespace recsys::cli
