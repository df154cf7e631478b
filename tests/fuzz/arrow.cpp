// The input describes an Arrow stream: its options, its types, and then its batches. Anything in it may be wrong but
// the sizes of the buffers, which no consumer can check. So any read out of bounds is the reader's fault.

#include <array>
#include <cerrno>
#include <cstring>

#include "base/random.hpp"
#include "support/arrow_stream.hpp"
#include "target.hpp"

namespace recsys::test {
namespace {

constexpr auto kNames = std::to_array<std::string_view>(
    {"user", "item", "time", "value", "rating", "text", "context", "session", "type", "id", "tags", "", "\xFF"});

constexpr auto kFormats = std::to_array<std::string_view>(
    {"u", "U", "vu",       "c",         "C",       "s",           "S",    "i",    "I",    "l",       "L",   "e",
     "f", "g", "d:9,0,32", "d:18,2,64", "d:38,30", "d:76,-9,256", "tdD",  "tdm",  "tss:", "tsn:UTC", "tDu", "b",
     "n", "z", "+l",       "+L",        "+vl",     "+vL",         "+w:2", "+w:0", "+m",   "+s"});

constexpr auto kOptions = std::to_array<const char*>(
    {"{}", R"({"what": "items"})", R"({"what": "users"})", R"({"exact_ids": true, "type": "search"})"});

class Generator {
 public:
  explicit Generator(std::string_view input) : input_(input) {}

  template <class Array>
  auto one_of(const Array& choices) {
    return choices[byte() % choices.size()];
  }

  /// A fault takes the one highest byte, so most inputs get far.
  bool faults() { return byte() == 255; }

  Column table_type() {
    Column table{.format = "+s"};
    for (int count = 2 + byte() % 4; count > 0; --count) table.children.push_back(type(0));
    return table;
  }

  Column array(Column column, int64_t rows) {
    column.length = faults() ? static_cast<int8_t>(byte()) : rows;
    column.offset = faults() ? static_cast<int8_t>(byte()) : byte() % 2;
    const int64_t slots = std::max<int64_t>(column.offset + column.length, 0);
    column.buffers = {std::nullopt};
    if (byte() % 4 == 3) column.buffers[0] = bytes((slots + 7) / 8);
    column.null_count = faults() ? static_cast<int8_t>(byte()) : -1;
    add_buffers(column, slots);
    if (faults()) column.buffers[byte() % column.buffers.size()].reset();
    if (faults() || !is_listed(column.format)) column.buffers.clear();

    const int64_t child_rows = std::min(column.format == "+s" ? slots : 2 * slots, kMostRows);
    for (Column& child : column.children) child = array(child, child_rows);
    for (Column& values : column.dictionary) values = array(values, 3);
    return column;
  }

  uint8_t byte() { return pop_byte(input_); }

 private:
  static constexpr int64_t kMostRows = 200;

  static bool is_listed(std::string_view format) { return std::ranges::count(kFormats, format) > 0; }

  Column type(int depth) {
    Column column{std::string(one_of(kNames)), std::string(one_of(kFormats))};
    const bool nests = depth < 3 && column.format.starts_with('+');
    if (nests && column.format == "+m") {
      column.children.push_back({"entries", "+s", {type(depth + 1), type(depth + 1)}});
    } else if (nests) {
      for (int count = column.format == "+s" ? byte() % 3 : 1; count > 0; --count) {
        column.children.push_back(type(depth + 1));
      }
    }
    if (depth < 3 && byte() % 8 == 7) column.dictionary.push_back(type(depth + 1));
    if (faults()) column.format = bytes(byte() % 16).c_str();  // NOLINT(readability-redundant-string-cstr): to a NUL
    return column;
  }

  std::string bytes(int64_t count) {
    std::string taken(input_.substr(0, count));
    input_.remove_prefix(taken.size());
    taken.resize(count, '1');
    return taken;
  }

  /// A sound number, or now and then any.
  std::string integer(int64_t sound, int width) {
    if (faults()) return bytes(width);
    std::string number(width, '\0');
    std::memcpy(number.data(), &sound, std::min<size_t>(width, sizeof sound));
    return number;
  }

  void add_buffers(Column& column, int64_t slots) {
    const std::string& format = column.format;
    if (!is_listed(format) || format == "n" || format == "+s" || format.starts_with("+w")) return;
    const int width = width_of(format);
    const auto add = [&](int64_t count, auto cell) {
      std::string buffer;
      for (int64_t slot = 0; slot < count; ++slot) buffer += cell(slot);
      column.buffers.emplace_back(buffer);
    };
    const auto small = [&](int64_t) { return integer(byte() % 3, width); };
    const auto rising = [&](int64_t slot) { return integer(2 * slot, width); };
    if (format == "b") {
      column.buffers.emplace_back(bytes((slots + 7) / 8));
    } else if (format == "u" || format == "U" || format == "z") {
      // The last offset is the size of the text, so it must be true.
      const int64_t step = byte() % 24;
      const int64_t size = step * slots;
      add(slots, [&](int64_t slot) { return integer(step * slot, width); });
      column.buffers.back()->append(reinterpret_cast<const char*>(&size), width);
      column.buffers.emplace_back(bytes(size));
    } else if (format == "vu") {
      add(slots, [&](int64_t) {
        const int size = byte() % 16;
        std::string view = integer(size, 4);
        if (size <= 12) return view += bytes(12);
        view += bytes(4);
        view += integer(0, 4);
        return view += integer(byte() % 4, 4);
      });
      std::string sizes;
      for (int count = byte() % 3; count > 0; --count) {
        const int64_t size = byte() % 32;
        column.buffers.emplace_back(bytes(size));
        sizes.append(reinterpret_cast<const char*>(&size), sizeof size);
      }
      column.buffers.emplace_back(sizes);
    } else if (format.starts_with("+v")) {
      add(slots, rising);
      add(slots, small);
    } else if (format.starts_with('+')) {
      add(slots + 1, rising);
    } else {
      add(slots, small);
    }
  }

  std::string_view input_;
};

void read(std::string_view input) {
  Generator generator(input);
  const Json options = Json::parse(generator.one_of(kOptions));
  const Column type = generator.table_type();
  Producer producer;
  for (int count = 1 + generator.byte() % 2; count > 0; --count) {
    producer.batches.push_back(generator.array(type, generator.byte() % 5));
  }
  producer.on_batch = [&](ArrowArray&) { return generator.faults() ? EIO : 0; };
  const std::string message(input.substr(input.size() / 2));
  producer.last_error = message.c_str();

  const Engine engine("", {{"threads", 1}});
  int64_t rows = 0;
  for (const Column& batch : producer.batches) rows += batch.length;
  Json report;
  const bool is_added = is_accepted([&] { report = producer.import(engine, options); });
  const Json stored = engine.scan({{"what", options.value("what", "events")}});
  if (!is_added && !stored.empty()) throw std::logic_error("a refused table left rows behind");
  if (is_added && (report["added"] != rows || (!options.contains("what") && std::ssize(stored) != rows))) {
    throw std::logic_error("rows were lost");
  }
}

/// Each format as each field of an event and as an attribute, beside sound ids.
std::vector<std::string> seeds() {
  constexpr char kUser = 0;
  constexpr char kItem = 1;
  constexpr char kInt8 = 3;
  Random random(1);
  std::vector<std::string> all;
  for (size_t format = 0; format < kFormats.size(); ++format) {
    for (char name = 2; name <= 7; ++name) {
      const char what = name == 4 ? 1 : 0;
      std::string seed{what, 1, kUser, kInt8, 0, 0, kItem, kInt8, 0, 0, name, static_cast<char>(format)};
      // Small bytes are ASCII, and no faults.
      while (seed.size() < 300) seed += static_cast<char>(1 + random.below(random.below(2) == 0 ? 2 : 14));
      all.push_back(seed);
    }
  }
  return all;
}

}  // namespace

const Target kArrowTarget{read, seeds};

}  // namespace recsys::test
