#include "data/terms.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "text/words.hpp"

namespace recsys::data {
namespace {

constexpr size_t kMostTermsOfAttribute = 64;
constexpr size_t kLongestText = 1024;
/// A string up to this long may be a label, such as "C++" or "Home & Garden", which its words would not tell apart.
constexpr size_t kLongestLabel = 24;
/// Numbers within about a quarter of each other share a term.
constexpr double kSizesPerDoubling = 3;

std::string rough_size(double number) {
  if (number == 0) return "0";
  return fmt::format("{}2^{}/{}", number < 0 ? "-" : "", std::lround(kSizesPerDoubling * std::log2(std::abs(number))),
                     kSizesPerDoubling);
}

}  // namespace

void for_each_term(const Json& attributes, FunctionRef<void(std::string_view)> visit) {
  std::string term;
  for (const auto& attribute : attributes.get_ref<const Json::object_t&>()) {
    const Json& value = attribute.second;
    size_t count = 0;
    const auto add = [&](char kind, std::string_view what) {
      term.assign(attribute.first).append(1, kind).append(what);
      std::ranges::replace(term, '\0', ' ');
      visit(term);
      return ++count < kMostTermsOfAttribute;
    };
    if (value.is_boolean()) add('?', value.get<bool>() ? "true" : "false");
    if (value.is_number()) add('~', rough_size(value));
    for (size_t i = 0; value.is_array() && i < std::min(value.size(), kMostTermsOfAttribute); ++i) {
      add('=', value[i].get<std::string_view>().substr(0, kLongestText));
    }
    if (!value.is_string()) continue;

    const auto string = value.get<std::string_view>();
    size_t bytes_in_words = 0;
    text::for_each_word(string.substr(0, kLongestText), [&](std::string_view word) {
      bytes_in_words += word.size();
      return add(':', word);
    });
    if (string.size() <= kLongestLabel && bytes_in_words != string.size()) add('=', string);
  }
}

}  // namespace recsys::data
