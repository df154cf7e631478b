#include "cli/page/samples.hpp"

#include <nlohmann/json.hpp>

namespace recsys::cli {
namespace {

constexpr std::size_t kOpenSamples = 2;

Html item_name(const Engine& engine, const std::string& item) {
  const std::string title = engine.title_of(item);
  return html(R"(<bdi title="{}">{}</bdi>)", item, title.empty() ? item : title);
}

Html given_list(const Engine& engine, const std::string& heading, const Json& items, const char* if_empty) {
  Html rows;
  for (const Json& item : items) rows += html("<li>{}", item_name(engine, item));
  return html(R"(<h3>{}</h3><ul>{}</ul><small>{}</small>)", heading, rows, items.empty() ? if_empty : "");
}

Html lists(const Findings& findings, const Engine& engine, std::size_t index) {
  const Json& sample = findings.report["samples"][index];
  const std::size_t more = sample["target_count"].get<std::size_t>() - sample["targets"].size();
  Html given = given_list(engine, "Liked last", sample["history"], "nothing yet");
  given += given_list(engine, more > 0 ? fmt::format("Held out (and {} more)", grouped(more)) : "Held out",
                      sample["targets"], "");
  Html columns;
  for (const Findings::Model& model : findings.models) {
    Html rows;
    for (const Json& pick : model.row["samples"][index]) {
      const Html name = item_name(engine, pick["item"]);
      rows += pick["hit"].get<bool>() ? html("<li><mark>{} ✓</mark>", name) : html("<li>{}", name);
      if (pick["source"] != model.row["recipe"]["model"]) {
        rows += html(" <small>{}</small>", pick["source"].get<std::string>());
      }
    }
    columns += html("<div><h3>{}</h3><ol>{}</ol></div>", model.tag(), rows);
  }
  return html(R"(<div class="sample"><div class="given">{}</div><div class="lists">{}</div></div>)", given, columns);
}

Html predictions(const Findings& findings, const Engine& engine, std::size_t index) {
  const Json& sample = findings.report["samples"][index];
  Html rows = html("<thead><tr><th>item<th>rated");
  for (const Findings::Model& model : findings.models) rows += html("<th>{}", model.tag());
  rows += html("<tbody>");
  for (std::size_t i = 0; i < sample["targets"].size(); ++i) {
    rows += html(R"(<tr><td>{}<td class="best">{:g})", item_name(engine, sample["targets"][i]),
                 sample["ratings"][i].get<double>());
    for (const Findings::Model& model : findings.models) {
      rows += html("<td>{:.2f}", model.row["samples"][index][i]["score"].get<double>());
    }
  }
  return html("<table>{}</table>", rows);
}

}  // namespace

Html sample_answers(const Findings& findings, const Engine& engine) {
  const Json& samples = findings.report["samples"];
  if (samples.empty()) return {};
  Html all;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    const char* const kind = samples[index].contains("user") ? "user" : "session";
    all += html("<details{}><summary>{} <bdi>{}</bdi> <small>{} before</small></summary>{}</details>\n",
                index < kOpenSamples ? " open" : "", kind, samples[index][kind].get<std::string>(),
                counted(samples[index]["events"], "event"),
                (findings.of_lists ? lists : predictions)(findings, engine, index));
  }
  return findings.of_lists
             ? section("Sample lists", "Visitors drawn at random. A tick marks a held-out item that they liked.", all,
                       true)
             : section("Sample predictions", "Visitors drawn at random, with some of their held-out ratings.", all,
                       true);
}

}  // namespace recsys::cli
