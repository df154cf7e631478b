#include "arrow/type.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>

#include "arrow/decimal.hpp"
#include "arrow/malformed.hpp"
#include "base/strings.hpp"
#include "conventions/text.hpp"

namespace recsys::arrow {
namespace {

/// Columns and their nested fields together. It also ends a schema whose nodes share their children.
constexpr int64_t kMostFields = 65536;

struct Format {
  std::string_view code;  ///< Parameters follow one that ends in a colon.
  std::string_view label;
  Kind kind = Kind::kOpaque;
  int width = 0;
  int64_t ticks = 0;
};

constexpr auto kFormats = std::to_array<Format>({
    {"n", "null", Kind::kNull},
    {"b", "boolean", Kind::kBoolean},
    {"c", "int8", Kind::kInteger, 1},
    {"C", "uint8", Kind::kInteger, 1},
    {"s", "int16", Kind::kInteger, 2},
    {"S", "uint16", Kind::kInteger, 2},
    {"i", "int32", Kind::kInteger, 4},
    {"I", "uint32", Kind::kInteger, 4},
    {"l", "int64", Kind::kInteger, 8},
    {"L", "uint64", Kind::kInteger, 8},
    {"e", "float16", Kind::kFloat, 2},
    {"f", "float32", Kind::kFloat, 4},
    {"g", "float64", Kind::kFloat, 8},
    {"d:", "decimal", Kind::kDecimal},
    {"tdD", "date", Kind::kDate, 4},
    {"tdm", "date", Kind::kDate, 8, 1'000},
    {"tss:", "timestamp", Kind::kTimestamp, 8, 1},
    {"tsm:", "timestamp", Kind::kTimestamp, 8, 1'000},
    {"tsu:", "timestamp", Kind::kTimestamp, 8, 1'000'000},
    {"tsn:", "timestamp", Kind::kTimestamp, 8, 1'000'000'000},
    {"tDs", "duration", Kind::kDuration, 8, 1},
    {"tDm", "duration", Kind::kDuration, 8, 1'000},
    {"tDu", "duration", Kind::kDuration, 8, 1'000'000},
    {"tDn", "duration", Kind::kDuration, 8, 1'000'000'000},
    {"u", "string", Kind::kString, 4},
    {"U", "string", Kind::kString, 8},
    {"vu", "string", Kind::kStringView, 16},
    {"+l", "list", Kind::kList, 4},
    {"+L", "list", Kind::kList, 8},
    {"+vl", "list", Kind::kListView, 4},
    {"+vL", "list", Kind::kListView, 8},
    {"+w:", "list", Kind::kFixedList},
    {"+s", "struct", Kind::kStruct},
    {"+m", "map", Kind::kMap, 4},
    {"z", "binary"},
    {"Z", "binary"},
    {"vz", "binary"},
    {"w:", "binary"},
    {"tts", "time of day"},
    {"ttm", "time of day"},
    {"ttu", "time of day"},
    {"ttn", "time of day"},
    {"tiM", "interval"},
    {"tiD", "interval"},
    {"tin", "interval"},
    {"+ud:", "union"},
    {"+us:", "union"},
    {"+r", "run-end encoded"},
});

/// The numbers after the colon of "d:10,2"; none if there is anything else.
std::vector<int32_t> parameters_of(std::string_view format) {
  std::vector<int32_t> numbers;
  for (const std::string& part : split(format.substr(format.find(':') + 1), ',')) {
    const char* const end = part.data() + part.size();
    const auto [rest, error] = std::from_chars(part.data(), end, numbers.emplace_back());
    if (error != std::errc() || rest != end) return {};
  }
  return numbers;
}

Type parse_format(std::string_view format) {
  check_id(format, "the format of an Arrow type", RECSYS_INVALID_ARGUMENT);
  const auto* const known = std::ranges::find_if(kFormats, [&](const Format& entry) {
    return entry.code.ends_with(':') ? format.starts_with(entry.code) : format == entry.code;
  });
  if (known == kFormats.end()) return {.label = "unknown format " + cite(format)};

  Type type{.label = std::string(known->label),
            .kind = known->kind,
            .width = known->width,
            .is_signed = !known->label.starts_with("uint"),
            .scale = known->ticks};
  if (type.kind == Kind::kDecimal) {
    std::vector<int32_t> numbers = parameters_of(format);  // digits, places, bits
    if (numbers.size() == 2) numbers.push_back(128);
    if (numbers.size() != 3 || numbers[0] < 1 || std::abs(int64_t{numbers[1]}) > kMostDecimalPlaces ||
        std::ranges::count(std::array{32, 64, 128, 256}, numbers[2]) == 0) {
      malformed("{} is not the format of a decimal", cite(format));
    }
    type.scale = numbers[1];
    type.width = numbers[2] / 8;
  } else if (type.kind == Kind::kFixedList) {
    const std::vector<int32_t> numbers = parameters_of(format);
    if (numbers.size() != 1 || numbers[0] < 0) malformed("{} is not the format of a list", cite(format));
    type.scale = numbers[0];
  }
  return type;
}

class SchemaParser {
 public:
  Type parse(const ArrowSchema* schema, int depth) {
    if (schema == nullptr || schema->release == nullptr) malformed("a schema is NULL or was released");
    if (schema->format == nullptr) malformed("a schema has no format");
    if (depth > RECSYS_MAX_JSON_DEPTH) {
      fail(RECSYS_TOO_LARGE, "stream", "a type is nested deeper than the limit of {}", RECSYS_MAX_JSON_DEPTH);
    }
    if (++field_count_ > kMostFields) {
      fail(RECSYS_TOO_LARGE, "stream", "the table has more columns and nested fields than the limit of {}",
           kMostFields);
    }
    Type type = parse_format(schema->format);
    if (schema->name != nullptr) {
      check_text(schema->name, "the name of a column", RECSYS_INVALID_ARGUMENT, RECSYS_MAX_ID_BYTES);
      type.name = schema->name;
    }
    if (type.kind != Kind::kOpaque) add_children(type, *schema, depth);
    if (schema->dictionary != nullptr) {
      if (type.kind != Kind::kInteger) malformed("the dictionary {} is indexed by {}", cite(type.name), type.label);
      type.kind = Kind::kDictionary;
      type.label = "dictionary of " + type.children.emplace_back(parse(schema->dictionary, depth + 1)).label;
    }
    return type;
  }

 private:
  void add_children(Type& type, const ArrowSchema& schema, int depth) {
    const int64_t count = schema.n_children;
    const int64_t expected = type.is_list() || type.kind == Kind::kMap ? 1 : 0;
    if (type.kind == Kind::kStruct ? count < 0 : count != expected) {
      malformed("the {} {} cannot have {} children", type.label, cite(type.name), count);
    }
    if (count > 0 && schema.children == nullptr) malformed("the children of {} are NULL", cite(type.name));
    for (int64_t i = 0; i < count; ++i) type.children.push_back(parse(schema.children[i], depth + 1));

    if (type.is_list()) type.label += " of " + type.children[0].label;
    if (type.kind == Kind::kMap && (type.children[0].kind != Kind::kStruct || type.children[0].children.size() != 2)) {
      malformed("the entries of the map {} are not pairs", cite(type.name));
    }
  }

  int64_t field_count_ = 0;
};

}  // namespace

Type parse_schema(const ArrowSchema& schema) { return SchemaParser().parse(&schema, 0); }

}  // namespace recsys::arrow
