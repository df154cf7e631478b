#include "cli/commands/evaluate_report.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/terminal/table.hpp"
#include "conventions/text.hpp"

namespace recsys::cli {
namespace {

using Cells = std::vector<std::string>;

void print_lines(const LabelledLines& lines) {
  Table table;
  for (const auto& [label, text] : lines) table.add({label, text});
  table.print();
}

// The first metric leads: it gets its interval, and its difference from the baseline.
void print_metrics(const Json& models, const Cells& metrics) {
  Cells heading{"model", metrics[0], "against " + cell_text(models[0]["name"])};
  heading.insert(heading.end(), metrics.begin() + 1, metrics.end());
  Table table;
  table.add(heading);
  for (const Json& model : models) {
    if (model.contains("error")) continue;
    const Json& lead = model["metrics"][metrics[0]];
    Cells row{model["name"], with_margin(lead, false),
              lead.contains("difference") ? with_margin(lead["difference"], true) : ""};
    for (std::size_t i = 1; i < metrics.size(); ++i) {
      row.push_back(fmt::format("{:.4f}", model["metrics"][metrics[i]]["value"].get<double>()));
    }
    table.add(row);
  }
  fmt::print("\n");
  table.print();
}

void print_writing(const Json& writing) {
  Table table;
  for (const Cells& row : writing_rows(writing)) table.add(row);
  fmt::print("\n");
  table.print();
}

void print_costs(const Json& models, bool of_lists) {
  const auto microseconds = [](double seconds) { return fmt::format("{:.1f} us", seconds * 1e6); };
  const auto percent = [](double share) { return fmt::format("{:.1f}%", 100 * share); };
  Cells heading{"model", "training", "median query", "99th percentile"};
  if (of_lists) heading.insert(heading.end(), {"coverage", "from the model"});
  Table table;
  table.add(heading);
  for (const Json& model : models) {
    if (model.contains("error")) continue;
    Cells row{model["name"], fmt::format("{:.2f} s", model["train_seconds"].get<double>()),
              microseconds(model["latency"]["median"]), microseconds(model["latency"]["p99"])};
    if (of_lists) row.insert(row.end(), {percent(model["coverage"]), percent(model["from_model"])});
    table.add(row);
  }
  fmt::print("\n");
  table.print();
}

}  // namespace

void print_evaluation(const Json& report) {
  LabelledLines protocol = evaluation_protocol(report);
  protocol.emplace_back("", "± is a 95% confidence interval; the JSON has one for every metric");
  print_lines(protocol);
  for (const Cells& metrics : metric_names(report)) print_metrics(report["models"], metrics);
  if (report.contains("writing")) print_writing(report["writing"]);
  print_costs(report["models"], report.contains("at"));
  const LabelledLines notes = evaluation_notes(report);
  if (!notes.empty()) fmt::print("\n");
  print_lines(notes);
}

LabelledLines evaluation_protocol(const Json& report) {
  const Json& split = report["split"];
  const Json& counts = report["counts"];
  LabelledLines lines;
  lines.emplace_back(
      "split", fmt::format("{}: {} ({} to train on, {} to test)", cell_text(split["name"]), cell_text(split["summary"]),
                           count_of(split["train_events"], "event"), cell_text(split["test_events"])));
  lines.emplace_back("task",
                     fmt::format("{}: {}", cell_text(report["task"]["name"]), cell_text(report["task"]["summary"])));
  if (report.contains("candidates")) {
    lines.emplace_back(
        "candidates", fmt::format("{}, under the rules {}", cell_text(report["candidates"]), to_text(report["rules"])));
  }
  lines.emplace_back("asked", fmt::format("{} ({} unknown, {} more skipped), {}, {} ({} unknown, {} seen before)",
                                          count_of(counts["visitors"], "visitor"),
                                          cell_text(counts["unknown_visitors"]), cell_text(counts["skipped_visitors"]),
                                          count_of(counts["cases"], "case"), count_of(counts["targets"], "target"),
                                          cell_text(counts["unknown_targets"]), cell_text(counts["seen_targets"])));
  lines.emplace_back("metrics", cell_text(report["variants"]));
  return lines;
}

LabelledLines evaluation_notes(const Json& report) {
  LabelledLines lines;
  for (const Json& note : report["notes"]) lines.emplace_back("note", cell_text(note));
  for (const Json& model : report["models"]) {
    const std::string name = model["name"];
    for (const Json& note : model.value("notes", Json::array())) lines.emplace_back(name, cell_text(note));
    if (model.contains("error")) lines.emplace_back(name + " failed", cell_text(model["error"]));
  }
  return lines;
}

std::vector<Cells> metric_names(const Json& report) {
  if (!report.contains("at")) return {Cells{"rmse", "mae", "mse"}};
  std::vector<Cells> names;
  for (const Json& cutoff : report["at"]) {
    names.push_back({"ndcg", "recall", "capped_recall", "map", "mrr", "precision", "hit_rate"});
    for (std::string& metric : names.back()) metric += '@' + cell_text(cutoff);
  }
  return names;
}

std::vector<Cells> writing_rows(const Json& writing) {
  std::vector<Cells> rows{Cells{"against " + count_of(writing["cases"], "held-out review")}};
  for (const Json& writer : writing["writers"]) rows[0].push_back(writer["name"]);
  for (const char* metric :
       {"bleu1", "bleu4", "precision4", "rouge1", "rouge2", "rougeL", "rougeSU4", "feature_coverage", "feature_match",
        "distinct", "features_used", "feature_overlap", "words", "answered"}) {
    Cells& row = rows.emplace_back(Cells{metric});
    for (const Json& writer : writing["writers"])
      row.push_back(fmt::format("{:.3g}", writer["metrics"][metric].get<double>()));
  }
  return rows;
}

std::string with_margin(const Json& estimate, bool with_sign) {
  const double value = estimate["value"];
  const std::string text = with_sign ? fmt::format("{:+.4f}", value) : fmt::format("{:.4f}", value);
  return estimate["margin"].is_null() ? text : fmt::format("{} ±{:.4f}", text, estimate["margin"].get<double>());
}

}  // namespace recsys::cli
