#include "cli/page/charts.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/commands/evaluate_report.hpp"
#include "cli/page/plot.hpp"

namespace recsys::cli {
namespace {

Plot plot_of(const Findings& findings, std::string x_title) {
  return {.x_title = std::move(x_title),
          .y_title = findings.metrics[0] + (findings.of_lists ? "" : " (lower is better)")};
}

Plot::Point point_at(double x, const Json& estimate, const Findings::Model& model) {
  return {.x = x,
          .y = estimate["value"],
          .margin = estimate["margin"].is_null() ? 0 : estimate["margin"].get<double>(),
          .tip = fmt::format("{}: {}", model.name, with_margin(estimate, false))};
}

Html with_legend(const Plot& plot, const Findings& findings) { return html("{}{}", plot.draw(), findings.legend()); }

std::string history_text(const Json& group) {
  const std::uint64_t from = group["from"];
  if (group["to"].is_null()) return fmt::format("{}+", from);
  return from == 0 ? "none" : fmt::format("{}–{}", from, group["to"].get<std::uint64_t>());
}

Html band_row(const Html& name, const std::vector<double>& shares, std::string_view coverage) {
  constexpr double kRoomForText = 0.1;
  Html bar;
  for (std::size_t band = 0; band < shares.size(); ++band) {
    const double percent = 100 * shares[band];
    bar += html(R"(<span class="band-{0}" style="width:{1:.2f}%" title="{1:.1f}%">{2}</span>)", band, percent,
                shares[band] >= kRoomForText ? fmt::format("{:.0f}%", percent) : "");
  }
  return html(R"(<tr><td>{}<td class="bands"><div>{}</div><td>{})", name, bar, coverage);
}

}  // namespace

Html latency_chart(const Findings& findings) {
  constexpr double kClockTick = 1e-8;
  const auto place = [&](const Json& seconds) { return std::log10(std::max(kClockTick, seconds.get<double>())); };
  Plot plot = plot_of(findings, "time of one query");
  plot.left = INFINITY;
  plot.right = -INFINITY;
  for (const Findings::Model& model : findings.models) {
    const Json& latency = model.row["latency"];
    Plot::Point point = point_at(place(latency["median"]), findings.lead(model), model);
    point.reach = place(latency["p99"]) - point.x;
    point.tip += " in " + duration_text(latency["median"]);
    plot.left = std::min(plot.left, point.x - 0.35);
    plot.right = std::max(plot.right, point.x + point.reach + 0.35);
    plot.series.push_back({model.colour, model.name, {point}});
  }
  const bool is_narrow = plot.right - plot.left < 2.5;
  for (int power = static_cast<int>(std::floor(plot.left)); power < plot.right; ++power) {
    for (const double factor : is_narrow ? std::vector{1.0, 2.0, 5.0} : std::vector{1.0}) {
      const double x = power + std::log10(factor);
      if (x >= plot.left && x <= plot.right - 0.1) plot.ticks.push_back({x, duration_text(std::pow(10, x))});
    }
  }
  return section(
      "Accuracy against latency",
      "A dot is the median query, and its tail reaches the 99th percentile. Vertical lines are 95% intervals.",
      with_legend(plot, findings));
}

Html learning_chart(const Findings& findings) {
  if (!findings.models[0].row.contains("learning_curve")) return {};
  Plot plot = plot_of(findings, "share of the visitors that the model learned from");
  for (const Findings::Model& model : findings.models) {
    plot.series.push_back({model.colour});
    for (const Json& point : model.row["learning_curve"]) {
      const double share = point["share"];
      const double x = std::log2(share);
      // All points share the luck of who was asked, so their intervals would only hide the shape.
      plot.series.back().points.emplace_back(point_at(x, point, model)).margin = 0;
      plot.left = std::min(plot.left, x - 0.3);
      if (std::ranges::count(plot.ticks, x, &Plot::Tick::x) > 0) continue;
      plot.ticks.push_back(
          {x, share < 1 ? fmt::format("1/{:.0f}", 1 / share) : "all", counted(point["events"], "event")});
    }
  }
  plot.right = 0.3;
  return section("Learning curves",
                 "Each model is trained on fewer visitors, and tested on all. One that is still improving would gain "
                 "from more data. One that reads the events as it answers, such as session-knn, stays flat.",
                 with_legend(plot, findings));
}

Html history_chart(const Findings& findings) {
  Plot plot = plot_of(findings, "events in the visitor's history");
  for (const Json& group : findings.models[0].row["groups"]) {
    plot.ticks.push_back({plot.ticks.size() + 0.5, history_text(group), counted(group["visitors"], "visitor")});
  }
  plot.right = static_cast<double>(plot.ticks.size());
  const auto models = static_cast<double>(findings.models.size());
  const double spacing = std::min(0.02 * plot.right, 0.6 / models);
  for (const Findings::Model& model : findings.models) {
    // Side by side, so that their intervals do not hide each other.
    double x = 0.5 + spacing * (plot.series.size() - (models - 1) / 2);
    plot.series.push_back({model.colour});
    for (const Json& group : model.row["groups"]) plot.series.back().points.push_back(point_at(x++, group, model));
  }
  return section("New and active visitors",
                 "Compare models within a group. Between groups, the visitors and their targets differ too.",
                 with_legend(plot, findings));
}

Html popularity_chart(const Findings& findings) {
  if (!findings.of_lists) return {};
  std::vector<double> wanted;
  Html legend;
  for (const Json& band : findings.report["popularity"]) {
    legend += html(R"(<span><i class="swatch band-{}"></i>{}{}</span>)", wanted.size(),
                   wanted.empty() ? "top " : grouped(band["from"]) + "–", grouped(band["to"]));
    wanted.push_back(band["targets"]);
  }
  Html rows = band_row(html("<b>what was liked</b>"), wanted, "");
  for (const Findings::Model& model : findings.models) {
    rows +=
        band_row(model.tag(), model.row["exposure"], fmt::format("{:.1f}%", 100 * model.row["coverage"].get<double>()));
  }
  return section(
      "Coverage and popularity bias",
      "A bar that is darker than the first leans on best sellers more than the visitors did. Coverage is the "
      "share of the catalogue that is in some list.",
      html(R"(<table><thead><tr><th><th>listed items, by rank of popularity<th>coverage<tbody>{}</table>)"
           R"(<div class="legend">{}</div>)",
           rows, legend));
}

}  // namespace recsys::cli
