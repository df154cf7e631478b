// One import, through each of its two doors: arrays of recsys_event, and an Arrow table.

#include "../../tests/support/flat_table.hpp"
#include "driver.hpp"

namespace recsys::bench {
namespace {

struct Strings {
  void add(const char* text) { offsets.push_back(std::ssize(bytes += text)); }
  std::vector<const void*> buffers() const { return {nullptr, offsets.data(), bytes.data()}; }

  std::vector<int64_t> offsets{0};
  std::string bytes;
};

void import_arrays(const Engine& engine, std::span<const recsys_event> events) {
  constexpr size_t kBatch = 65536;
  recsys_import* import = nullptr;
  call(recsys_import_begin, engine.get(), nullptr, &import);
  for (size_t i = 0; i < events.size(); i += kBatch) {
    call(recsys_import_append, import, &events[i], std::min(kBatch, events.size() - i), sizeof(recsys_event));
  }
  call(recsys_import_commit, import, nullptr);
}

}  // namespace

Json tables(const Json& arguments) {
  Input input;
  input.interleave();
  Strings users;
  Strings items;
  std::vector<int64_t> times;
  for (const recsys_event& event : input.events) {
    users.add(event.user);
    items.add(event.item);
    times.push_back(std::llround(event.time * 1e6));
  }
  test::FlatTable table(
      std::ssize(times),
      {{"user", "U", users.buffers()}, {"item", "U", items.buffers()}, {"time", "tsu:", {nullptr, times.data()}}});

  std::string path = arguments.at("folder").get<std::string>() + "/table";
  const auto fresh = [&] { return open((path += "+").c_str(), arguments); };
  const auto import_table = [&] {
    ArrowArrayStream stream = table.stream();
    call(recsys_import_arrow, fresh().get(), &stream, nullptr, nullptr, nullptr, nullptr);
  };
  return {{"append", best_seconds([&] { import_arrays(fresh(), input.events); }, 5)},
          {"arrow", best_seconds(import_table, 5)},
          {"events", input.events.size()}};
}

}  // namespace recsys::bench
