#include "cli/files/json_row.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/json.hpp"
#include "conventions/text.hpp"

namespace recsys::cli {

// Takes the parser's events rather than its tree, which would round a long numeric id to a double.
class JsonRowParser::Handler {
 public:
  Handler(JsonRowParser& parser, std::vector<Cell>& cells) : parser_(parser), cells_(cells) {}

  bool null() { return nested() ? token("null") : value(Cell::Kind::kNull, ""); }
  bool boolean(bool truth) { return token(truth ? "true" : "false"); }
  bool number_integer(std::int64_t number) { return token(std::to_string(number)); }
  bool number_unsigned(std::uint64_t number) { return token(std::to_string(number)); }
  bool number_float(double, const std::string& written) { return token(written); }
  static bool binary(const Json::binary_t&) { return false; }

  bool string(const std::string& text) {
    if (text.find('\0') != std::string::npos) throw BadText("a string holds a NUL character");
    return nested() ? token(to_text(text)) : value(Cell::Kind::kString, text);
  }

  bool key(const std::string& name) {
    if (nested()) return token(to_text(name) + ':');
    column_ = parser_.column_of(name);
    cells_.resize(parser_.columns_.size());
    if (cells_[column_].kind != Cell::Kind::kText) throw BadText(fmt::format("the key {} is there twice", cite(name)));
    parser_.texts_[column_].clear();
    return true;
  }

  bool start_object(std::size_t) { return depth_++ == 0 || token("{"); }
  bool end_object() { return --depth_ == 0 || value(Cell::Kind::kJson, "}"); }

  bool start_array(std::size_t) {
    token("[");
    ++depth_;
    return true;
  }

  bool end_array() {
    --depth_;
    return value(Cell::Kind::kJson, "]");
  }

  static bool parse_error(std::size_t, const std::string&, const std::exception& error) {
    throw BadText(json_syntax_message(error));
  }

 private:
  bool nested() const { return depth_ > 1; }

  bool value(Cell::Kind kind, std::string_view text) {
    if (depth_ == 0) throw BadText("each line must be one JSON object; for an array of them, use jq -c '.[]'");
    cells_[column_].kind = kind;
    parser_.texts_[column_] += text;
    return true;
  }

  // Adds to the cell's JSON text, after a comma where one is due.
  bool token(std::string_view text) {
    if (nested()) {
      std::string& json = parser_.texts_[column_];
      if (!json.empty() && json.back() != '[' && json.back() != '{' && json.back() != ':') json += ',';
    }
    return value(Cell::Kind::kJson, text);
  }

  JsonRowParser& parser_;
  std::vector<Cell>& cells_;
  std::size_t column_ = 0;
  std::size_t depth_ = 0;
};

JsonRowParser::JsonRowParser(std::vector<std::string>& columns) : columns_(columns), texts_(columns.size()) {
  for (const std::string& name : columns) index_.emplace(name, index_.size());
}

void JsonRowParser::parse(std::string_view line, std::vector<Cell>& cells) {
  cells.assign(columns_.size(), {});
  Handler handler(*this, cells);
  Json::sax_parse(line, &handler);
  for (std::size_t column = 0; column < cells.size(); ++column) {
    if (cells[column].kind != Cell::Kind::kText) cells[column].text = texts_[column];
  }
}

std::size_t JsonRowParser::column_of(const std::string& key) {
  // Every row has a cell for every key, so keys that are data would make reading quadratic.
  constexpr std::size_t kMaxKeys = 10'000;
  const auto [place, is_new] = index_.try_emplace(key, columns_.size());
  if (is_new) {
    if (columns_.size() == kMaxKeys) throw BadText(fmt::format("the file has over {} different keys", kMaxKeys));
    columns_.push_back(key);
    texts_.emplace_back();
  }
  return place->second;
}

}  // namespace recsys::cli
