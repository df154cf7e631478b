#include "cli/page/findings.hpp"

#include <nlohmann/json.hpp>

#include "cli/commands/evaluate_report.hpp"
#include "cli/page/style.hpp"

namespace recsys::cli {

Html Findings::Model::tag() const { return html(R"(<span><i class="dot {}"></i>{}</span>)", colour, name); }

Findings::Findings(const Json& report)
    : report(report), of_lists(report.contains("at")), metrics(metric_names(report).front()) {
  for (const Json& row : report["models"]) {
    if (row.contains("error")) continue;
    const std::size_t place = models.size();
    models.push_back(
        {row, row["name"], place == 0 ? "baseline" : fmt::format("model-{}", (place - 1) % kModelColours + 1)});
  }
}

const Json& Findings::lead(const Model& model) const { return model.row["metrics"][metrics[0]]; }

Html Findings::legend() const {
  Html tags;
  for (const Model& model : models) tags += model.tag();
  return html(R"(<div class="legend">{}</div>)", tags);
}

Html section(std::string_view title, std::string_view caption, const Html& content, bool is_wide) {
  return html("<section class=\"{}\"><h2>{}</h2><p class=\"caption\">{}</p>\n{}</section>\n", is_wide ? "wide" : "",
              title, caption, content);
}

std::string duration_text(double seconds) {
  const auto in = [&](double unit, const char* name) {
    const double count = seconds / unit;
    return count < 10 ? fmt::format("{:.2g} {}", count, name) : fmt::format("{:.0f} {}", count, name);
  };
  return seconds < 0.9995e-3 ? in(1e-6, "µs") : seconds < 0.9995 ? in(1e-3, "ms") : in(1, "s");
}

std::string grouped(std::uint64_t number) {
  return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

}  // namespace recsys::cli
