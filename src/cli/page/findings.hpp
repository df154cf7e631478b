#pragma once

#include <string>
#include <vector>

#include "cli/json.hpp"
#include "cli/page/html.hpp"

namespace recsys::cli {

// The report of recsys_evaluate, as the sections of the page need it. The report must outlive it.
struct Findings {
  struct Model {
    // Its dot and its name.
    Html tag() const;

    const Json& row;
    std::string name;
    std::string colour;  // a class of the style sheet
  };

  explicit Findings(const Json& report);

  // The estimate of the leading metric.
  const Json& lead(const Model& model) const;
  Html legend() const;

  const Json& report;
  bool of_lists;
  std::vector<std::string> metrics;  // the leading one first
  std::vector<Model> models;         // those that did not fail, the baseline first
};

// A card of the page.
Html section(std::string_view title, std::string_view caption, const Html& content, bool is_wide = false);

// "4.2 µs", "130 ms".
std::string duration_text(double seconds);

// "1,234,567".
std::string grouped(std::uint64_t number);

// "1 event", "1,234 events".
std::string counted(std::uint64_t count, std::string_view noun);

}  // namespace recsys::cli
